"""Fields inside a cell, named with dots: snippet.text, messages.0.body."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from biasly.tables.model import Cell

_DEEPEST_LISTED = 6


def dig(cell: Cell, steps: Sequence[str]) -> Cell:
    """The value at the end of `steps`, or None where there is none."""
    if steps and isinstance(cell, str) and cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):  # a flat table holds a nested value as JSON
            cell = json.loads(cell)
    for step in steps:
        if isinstance(cell, dict):
            cell = cell.get(step)
        elif isinstance(cell, list) and step.isdecimal() and int(step) < len(cell):
            cell = cell[int(step)]
        else:
            return None
    return cell


def texts_within(name: str, cell: Cell, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each text in a cell, with its dotted name. A list is known by its first item."""
    if isinstance(cell, str):
        yield name, cell
    elif isinstance(cell, dict | list) and depth < _DEEPEST_LISTED:
        for step, inner in cell.items() if isinstance(cell, dict) else enumerate(cell[:1]):
            yield from texts_within(f"{name}.{step}", inner, depth + 1)
