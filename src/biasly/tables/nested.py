"""Fields inside a cell, named with dots: snippet.text, messages.0.body."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from biasly.tables.schema import Cell

EVERY = "*"  # the step to each item of a list
FieldPath = tuple[str | int, ...]  # a column's key, then keys of objects and indices of lists


def get_nested(cell: Cell, steps: Sequence[str]) -> Cell:
    """The value at the end of `steps`, or None where there is none."""
    cell = parse_json(cell) if steps else cell
    for step in steps:
        if isinstance(cell, dict):
            cell = cell.get(step)
        elif isinstance(cell, list) and step.isdecimal() and int(step) < len(cell):
            cell = cell[int(step)]
        else:
            return None
    return cell


def walk_texts(cells: Mapping[str, Cell]) -> Iterator[tuple[FieldPath, str]]:
    """Every string in a row, at any depth, with its path."""
    queue: list[tuple[FieldPath, Cell]] = [((key,), cell) for key, cell in cells.items()]
    for path, cell in queue:
        if isinstance(cell, str):
            yield path, cell
        elif isinstance(cell, dict | list):
            items = cell.items() if isinstance(cell, dict) else enumerate(cell)
            queue.extend(((*path, step), inner) for step, inner in items)


def unread_texts(cells: Mapping[str, Cell], field: Sequence[str]) -> Iterator[FieldPath]:
    """Where a row has other texts under the same name as `field`, such as replies."""
    key, *steps = field
    if steps:
        cells = {**cells, key: parse_json(cells.get(key))}
    if not any(isinstance(cell, dict | list) for cell in cells.values()):
        return
    read = get_nested(cells.get(key), steps)
    name = next((step for step in reversed(steps) if not step.isdecimal()), key)
    for path, text in walk_texts(cells):
        # Exports often repeat parts of a text, such as its hashtags, under the same name.
        is_read = text.strip() in (read if isinstance(read, str) else "")
        if not is_read and leaf_name(path) == name:
            yield path


def leaf_name(path: FieldPath) -> str:
    return next(step for step in reversed(path) if isinstance(step, str))


def without_indices(path: FieldPath) -> FieldPath:
    """The same for every item of a list, so that items can be counted together."""
    return tuple(0 if isinstance(step, int) else step for step in path)


def dotted(path: FieldPath) -> str:
    """As --text-column takes it: data.*.text."""
    return ".".join(EVERY if isinstance(step, int) else step for step in path)


def parse_json(cell: Cell) -> Cell:
    """A flat table holds a nested value as JSON."""
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell
