"""People's own labels, as they type them, read as yes or no."""

import re
from collections.abc import Collection

from biasly.detect.labels import Label
from biasly.tables.cells import as_text
from biasly.tables.model import Cell
from biasly.tables.text_column import folded

NAMES: dict[Label, tuple[str, ...]] = {
    "hate": ("hate", "hateful", "hatespeech"),
    "racism": ("racism", "racist"),
    "sexism": ("sexism", "sexist"),
    "toxicity": ("toxicity", "toxic"),
}
_YES, _NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f", "normal", "neither"}
_BLANK = {"", "?", "na", "n/a", "nan", "null"}
_SHARE = re.compile(r"0?[.,]\d+|0|1(?:[.,]0+)?")


class UnknownLabelError(ValueError):
    pass


def read_truth(cell: Cell, label: Label, positives: Collection[str] = ()) -> bool | None:
    """None for a row that is not labelled. With `positives`, all other values mean no."""
    text = as_text(cell).strip()
    word = folded(text)
    if word in _BLANK:
        return None
    if positives:
        return _plain(text) in map(_plain, positives)
    if _SHARE.fullmatch(text):  # of annotators
        return float(text.replace(",", ".")) >= 0.5
    if word in _YES or word in NAMES[label]:
        return True
    if word in _NO or re.sub("^no[nt]?", "", word) in NAMES[label]:
        return False
    raise UnknownLabelError(text)


def _plain(value: str) -> str:
    """A spreadsheet may have turned 2 into 2.0."""
    return re.sub(r"(?<=\d)[.,]0+$", "", value.strip().casefold())
