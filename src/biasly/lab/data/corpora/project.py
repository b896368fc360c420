"""The project's own model-written rows and model-given labels, from the checkout's data folder."""

import csv
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.lab.data.corpora.implied import NOT_EXTREME, NOT_HATE
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example, read_rows, split_by_hash

_RUDENESS = ("profanity", "toxicity", "insult")
_UNCHECKED_FOR_RUDENESS = {"community.tsv", "twins.tsv"}
_MODEL_LABELS = {"threat", "sexually_explicit", "profanity", "insult", "not_hate"}


def data_folder() -> Path:
    """BIASLY_DATA, or `data` beside `experiments` in the source tree or the working directory."""
    if named := os.environ.get("BIASLY_DATA"):
        candidates = [Path(named).expanduser()]
    else:
        roots = (*Path(__file__).resolve().parents, Path.cwd())
        candidates = [root / "data" for root in roots if (root / "experiments").is_dir()]
    for folder in candidates:
        if (folder / "model_written").is_dir():
            return folder
    raise BiaslyError(
        f"Biasly's own training data is not in {named or 'the working directory'}.\n"
        "Set BIASLY_DATA to the data folder of a checkout of Biasly, which holds model_written."
    )


def data_digest() -> str:
    """A SHA-256 of every table in the data folder, which changes whenever a row does."""
    folder, digest = data_folder(), hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.tsv")):
        content = (folder / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()


def model_written(folder: Path) -> Iterator[Example]:
    """Harmless English text that a model wrote for this project."""
    return _written_rows(folder.glob("model_written/en/*.tsv"))


def model_written_multi(folder: Path) -> Iterator[Example]:
    """Harmless text in the other languages that a model wrote for this project."""
    paths = folder.glob("model_written/*/*.tsv")
    return _written_rows(path for path in paths if path.parent.name != "en")


def dynahate_labels() -> dict[str, tuple[set[str], set[str]]]:
    """The targets and labels that a model gave to DynaHate's hateful training rows, by row id."""
    path = data_folder() / "model_labelled" / "dynahate.tsv"
    rows = _read_table(path, ("id", "targets", "labels")) if path.is_file() else []
    return {
        row["id"]: (_names(row["targets"]), _label_names(row["labels"], _MODEL_LABELS, path))
        for row in rows
    }


def _written_rows(paths: Iterable[Path]) -> Iterator[Example]:
    for path in sorted(paths):
        language = path.parent.name
        for row in _read_table(path, ("kind", "labels", "text")):
            given = _label_names(row["labels"], _RUDENESS, path)
            labels = NOT_HATE | NOT_EXTREME | dict.fromkeys(given, 1.0)
            if path.name not in _UNCHECKED_FOR_RUDENESS:
                labels = dict.fromkeys(_RUDENESS, 0.0) | labels
                if given == {"profanity"}:  # raters disagree on whether friendly swearing is toxic
                    del labels["toxicity"]
            if "insult" in given:
                labels["toxicity"] = 1.0
            tags = {"kind": row["kind"], "file": path.stem}
            if language != "en":
                tags["language"] = language
            split = split_by_hash(text_key(row["text"]), with_test=False)
            if source := row.get("twin_of", "").strip("- "):
                tags["twin_of"], split = source, "train"
            yield Example(row["text"], split, labels, tags=tags)


def _read_table(path: Path, columns: tuple[str, ...]) -> list[dict[str, str]]:
    try:
        rows = read_rows(path, sep="\t", quoting=csv.QUOTE_NONE)
    except ValueError as error:
        raise BiaslyError(f"{path} is not a tab-separated table: {error}") from error
    if rows and not rows[0].keys() >= set(columns):
        raise BiaslyError(f"{path} needs a header with the columns {', '.join(columns)}.")
    return rows


def _names(cell: str) -> set[str]:
    return {name.strip() for name in cell.split(",")} - {"", "-"}


def _label_names(cell: str, allowed: Iterable[str], path: Path) -> set[str]:
    if unknown := _names(cell).difference(allowed):
        raise BiaslyError(
            f"{path} has the label {min(unknown)!r}. Use only: {', '.join(sorted(allowed))}."
        )
    return _names(cell)
