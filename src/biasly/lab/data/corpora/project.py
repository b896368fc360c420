"""The project's own model-written rows and model-given labels, from the checkout's data folder."""

import csv
import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.lab.data.corpora.implied import NOT_EXTREME, NOT_HATE
from biasly.lab.data.duplicates import row_id, text_key
from biasly.lab.data.example import Example, read_rows, split_by_hash
from biasly.lab.data.groups import kinds_of_hate

_TABLES = {
    "dynahate": "model_labelled/dynahate.tsv",
    "model_written": "model_written/en/*.tsv",
    "model_written_later": "model_written/later/*.tsv",
    "model_written_multi": "model_written/??/*.tsv",
    "relabelled": "model_labelled/relabelled.tsv",
    "relabelled_hate": "model_labelled/hate/*.tsv",
    "translations": "model_written/translations/*.tsv",
}
LEXICON = "lexicon/*.tsv"
_RUDENESS = ("profanity", "toxicity", "insult")
_UNCHECKED_FOR_RUDENESS = {"community.tsv", "twins.tsv"}
_RELABELLED = ("threat", "sexually_explicit", "profanity", "insult")
_MODEL_LABELS = {*_RELABELLED, "not_hate"}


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


def data_digest(corpora: Iterable[str], languages: Collection[str] = ()) -> str:
    """A SHA-256 of the project's tables that these corpora, and translations into these languages,
    read. It changes whenever a row does.
    """
    patterns = [*filter(None, map(_TABLES.get, sorted(corpora)))]
    patterns += [LEXICON] if languages else []
    digest = hashlib.sha256()
    for pattern in patterns:
        for path in sorted(data_folder().glob(pattern)):
            digest.update(path.name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def model_written(folder: Path) -> Iterator[Example]:
    """Harmless English text that a model wrote for this project."""
    return _written_rows(folder.glob(_TABLES["model_written"]), "en")


def model_written_later(folder: Path) -> Iterator[Example]:
    """More of that text, written for the kinds of false alarm that a trained model still gave."""
    return _written_rows(folder.glob(_TABLES["model_written_later"]), "en")


def model_written_multi(folder: Path) -> Iterator[Example]:
    """Harmless text in the other languages that a model wrote for this project."""
    for path in sorted(folder.glob(_TABLES["model_written_multi"])):
        if path.parent.name != "en":
            yield from _written_rows([path], path.parent.name)


def dynahate_labels() -> dict[str, tuple[set[str], set[str]]]:
    """The targets and labels that a model gave to DynaHate's hateful training rows, by row id."""
    path = data_folder() / _TABLES["dynahate"]
    rows = _read_table(path, ("id", "targets", "labels"))
    return {
        row["id"]: (_names(row["targets"]), _label_names(row["labels"], _MODEL_LABELS, path))
        for row in rows
    }


def relabelled_rows(load: Callable[[str], list[Example]]) -> Iterator[Example]:
    """Rows of public corpora that mention violence or sex, with the labels that a model gave."""
    path = data_folder() / _TABLES["relabelled"]
    table = _read_table(path, ("corpus", "id", "labels"))
    given = {row["id"]: _label_names(row["labels"], _RELABELLED, path) for row in table}
    for corpus in sorted({row["corpus"] for row in table}):
        for row in load(corpus):
            if row.split != "test" and (names := given.pop(row_id(row.text), None)) is not None:
                labels = {name: float(name in names) for name in _RELABELLED}
                implied = {"toxicity": 1.0} if names & {"threat", "insult"} else {}
                yield replace(row, labels={**row.labels, **labels, **implied})


def rows_relabelled_for_hate(load: Callable[[str], list[Example]]) -> Iterator[Example]:
    """Offensive rows of public corpora, with the targets and labels that a model gave."""
    for path in sorted(data_folder().glob(_TABLES["relabelled_hate"])):
        given = {row["id"]: row for row in _read_table(path, ("id", "targets", "labels"))}
        for row in load(path.stem):
            if row.split != "test" and (cells := given.pop(row_id(row.text), None)):
                names = _label_names(cells["labels"], _RELABELLED, path)
                yield _with_targets(row, _names(cells["targets"]), names)


def _with_targets(row: Example, targets: set[str], names: set[str]) -> Example:
    """The corpus's own labels stand, but the model has an equal vote on hate and threats."""
    votes = {"hate": float(bool(targets)), "threat": float("threat" in names)}
    votes = {label: (vote + row.labels.get(label, vote)) / 2 for label, vote in votes.items()}
    labels = {name: float(name in names) for name in _RELABELLED} | dict(row.labels) | votes
    if targets or not votes["hate"]:
        labels |= kinds_of_hate(targets, votes["hate"])
    groups = frozenset(targets - {"other race"}) if targets else row.groups
    return replace(row, labels=labels, groups=groups)


def translations(folder: Path) -> Iterator[Example]:
    """A model's translations of `model_written` rows. Each has its original's labels and split."""
    originals = {row_id(row.text): row for row in model_written(folder)}
    for path in sorted(folder.glob(_TABLES["translations"])):
        for row in _read_table(path, ("translation_of", "text")):
            if not (original := originals.get(row["translation_of"])):
                raise BiaslyError(f"{path} translates {row['translation_of']}, which is no row.")
            tags = {**original.tags, "language": path.stem, "original": original.text}
            yield replace(original, text=row["text"], tags=tags)


def _written_rows(paths: Iterable[Path], language: str) -> Iterator[Example]:
    for path in sorted(paths):
        for row in _read_table(path, ("kind", "labels", "text")):
            given = _label_names(row["labels"], _RUDENESS, path)
            labels = NOT_HATE | NOT_EXTREME | dict.fromkeys(given, 1.0)
            if language != "en" or path.name not in _UNCHECKED_FOR_RUDENESS:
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
