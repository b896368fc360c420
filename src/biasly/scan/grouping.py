"""Reads the column, or the dotted field, by which a user groups rows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from biasly.tables.cells import as_text
from biasly.tables.nested import get_nested
from biasly.tables.schema import Cell
from biasly.tables.text_column import column_key, header_matches, normalise_name

BLANK, UNKNOWN_LANGUAGE = "(blank)", "(unknown)"
_MAX_LENGTH = 200  # characters of a value


class Field(NamedTuple):
    name: str
    path: tuple[str, ...] = ()  # a column's key, then any steps into its cells

    def value(self, cells: Mapping[str, Cell], language: str | None) -> str:
        if not self.path:
            return language or UNKNOWN_LANGUAGE
        return as_text(get_nested(cells.get(self.path[0]), self.path[1:])).strip()[:_MAX_LENGTH]


LANGUAGE = Field("detected language")  # it comes from the verdict


def find_field(file_name: str, keys: Sequence[str], name: str, flag: str) -> Field:
    is_column = any(header_matches(key, name) for key in keys)
    plain = normalise_name(name).replace(".", "")
    if plain == "biaslylanguage" or (plain in ("language", "detectedlanguage") and not is_column):
        return LANGUAGE
    first, *steps = [name] if is_column else name.split(".")
    path = column_key(file_name, keys, first, flag), *steps
    return Field(".".join(path), path)
