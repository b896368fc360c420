"""Each corpus file's size, hash and pinned address."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from biasly.detect.folder import sha256
from biasly.errors import BiaslyError
from biasly.lab.config.paths import corpora_folder

_HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True, slots=True)
class PinnedFile:
    name: str  # relative to the corpora folder
    size: int
    sha256: str
    url: str

    @property
    def corpus(self) -> str:
        return self.folder.rpartition("/")[2]

    @property
    def folder(self) -> str:
        """Its corpus's folder. Those of other languages lie deeper, and have no subfolders."""
        is_nested = self.name.startswith("multilingual/")
        return self.name.rpartition("/")[0] if is_nested else self.name.partition("/")[0]

    def is_in(self, folder: Path) -> bool:
        return (folder / self.name).is_file() and sha256(folder / self.name) == self.sha256


def pinned_files(corpora: Collection[str] = ()) -> list[PinnedFile]:
    """The files of the named corpora, or of all of them."""
    with Path(__file__).with_name("manifest.tsv").open(encoding="utf-8") as manifest:
        files = [
            PinnedFile(
                row["file"],
                int(row["bytes"]),
                row["sha256"],
                f"{_HOST}/{row['repo']}/{row['commit']}/{quote(row['path_in_repo'])}",
            )
            for row in csv.DictReader(manifest, delimiter="\t")
        ]
    return [file for file in files if not corpora or file.corpus in corpora]


def checked_folder(corpus: str) -> Path:
    folder, files = corpora_folder(), pinned_files([corpus])
    # Some loaders take whichever files they find, and would quietly read part of a corpus.
    for pinned in files:
        if not pinned.is_in(folder):
            raise BiaslyError(
                f"{folder / pinned.name} is missing or is not the published file.\n"
                "Fetch the corpora with: biasly lab download\n"
                "Or set BIASLY_CORPORA to the folder that holds them."
            )
    return folder / files[0].folder
