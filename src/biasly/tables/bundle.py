"""An export that is spread over many files, such as Slack's, as one input."""

import hashlib
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from biasly.tables.schema import file_changed
from biasly.tables.spool import FileStatus, InputFile, file_version

Files = Mapping[PurePath, InputFile]  # by location, in the order to read them


class Bundle:
    def __init__(self, name: str, platform: str, files: Files) -> None:
        """`files` are located from the export's own folder."""
        self.name, self.platform, self.files = name, platform, files
        self._versions = {location: file_version(file) for location, file in files.items()}
        self._status = next(iter(files.values())).stat()

    def matching(self, pattern: re.Pattern[str]) -> Iterator[tuple[PurePath, InputFile]]:
        """The files with such a location. Each is checked for changes once it has been read."""
        for location, file in self.files.items():
            if pattern.fullmatch(location.as_posix()):
                yield location, file
                if file_version(file) != self._versions[location]:
                    raise file_changed(file)

    def open(self, mode: str) -> io.BytesIO:
        """A bundle's own content is the list of its files, each with the digest of its content."""
        listing = io.BytesIO()
        for location, file in self.files.items():
            with file.open("rb") as content:
                digest = hashlib.file_digest(content, "sha256").hexdigest()
            listing.write(f"{digest} {location.as_posix()!a}\n".encode())
        listing.seek(0)
        return listing

    def stat(self) -> FileStatus:
        """It never changes, since `matching` watches each file."""
        return self._status
