"""Several tables as one, with every column that any of them has."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace

from biasly.errors import Advice, BiaslyError
from biasly.tables.hints import export_notes
from biasly.tables.inputs import Inputs
from biasly.tables.schema import Column, ColumnType, EmptyFileError, Layout, ReadOptions, Row
from biasly.tables.table import Table, open_table
from biasly.tables.text_column import normalise_name

_DIGITS_IN_A_FLOAT = 15


class ConcatTable:
    def __init__(self, names: dict[Table, str], inputs: Inputs) -> None:
        self.names, self.is_multi_file = names, inputs.is_multi_file
        self.tables = tables = list(names)
        self.bad_row_count = sum(table.bad_row_count for table in tables)
        left_out = sum((table.left_out for table in tables), Counter[str]())
        self.notes = [*export_notes((t.recognised for t in tables), left_out), *inputs.notes]
        for table, name in names.items():
            self.notes += [
                f"{name}: {note}" if inputs.is_multi_file else note for note in table.file_notes
            ]
        self._renames: list[dict[str, str]] = []  # for each table, the keys that change
        columns: dict[str, Column] = {}
        for table in tables:
            renames = _match_keys(table.layout, columns) | _text_keys(table, tables[0])
            self._renames.append(renames)
            for column in table.layout.columns:
                key = renames.get(column.key, column.key)
                columns[key] = _merge_columns(columns[key], column) if key in columns else column
        first = tables[0].layout
        schemas = [table.layout.arrow_schema for table in tables]
        alike = all(schema is not None and schema == first.arrow_schema for schema in schemas)
        self.layout = replace(
            first,
            columns=tuple(columns.values()),
            row_count=sum(table.layout.row_count for table in tables),
            characters=sum(table.layout.characters for table in tables),
            arrow_schema=first.arrow_schema if alike else None,
        )

    def rows(self, text_of: Callable[[Table, Row], str]) -> Iterator[tuple[Table, Row, str]]:
        """Each row under the shared column keys, with its table and its text."""
        for table, renames in zip(self.tables, self._renames, strict=True):
            for row in table.rows():
                text = text_of(table, row)
                if renames:
                    row.cells = {renames.get(key, key): cell for key, cell in row.cells.items()}
                yield table, row, text


def open_tables(
    inputs: Inputs, options: ReadOptions, on_progress: Callable[[int], None], stack: ExitStack
) -> ConcatTable:
    """Open and check every input. `stack` closes them."""
    names: dict[Table, str] = {}
    rows_before = 0
    for path, name in inputs.names.items():
        try:
            opening = open_table(path, options, lambda rows: on_progress(rows_before + rows))  # noqa: B023
            names[table := stack.enter_context(opening)] = name
            rows_before += table.layout.row_count
        except EmptyFileError:
            if len(inputs.names) == 1:
                raise
            inputs.notes.append(f"{name} is empty, and was left out.")
        except BiaslyError as error:
            if inputs.is_multi_file:
                remedy = "If it holds no comments, name only the files or folders that do."
                error.add_note(Advice(f"That is the file {name}. {remedy}"))
            raise
    if not names:
        raise BiaslyError("Every file is empty. Export them again, or name others.")
    return ConcatTable(names, inputs)


def _match_keys(layout: Layout, known: dict[str, Column]) -> dict[str, str]:
    """One file's `Text` goes under an earlier file's `text`."""
    own = {column.key for column in layout.columns}
    free = {normalise_name(key): key for key in known if key not in own}
    return {
        column.key: free.pop(normalise_name(column.key))
        for column in layout.columns
        if column.key not in known and normalise_name(column.key) in free
    }


def _text_keys(table: Table, first: Table) -> dict[str, str]:
    """All texts go in one column, or a later reader would find only some of them."""
    if len(table.text_field) != 1 or len(first.text_field) != 1:
        return {}
    is_taken = any(
        normalise_name(c.key) == normalise_name(first.text_name) for c in table.layout.columns
    )
    return {} if is_taken else {table.text_name: first.text_name}


def _merge_columns(first: Column, second: Column) -> Column:
    longer = max(first, second, key=lambda column: column.longest)
    kinds = {first.kind, second.kind} - {ColumnType.EMPTY}
    if kinds == {ColumnType.INTEGER, ColumnType.FLOAT}:
        whole = first if first.kind is ColumnType.INTEGER else second
        kinds = {ColumnType.FLOAT if whole.longest <= _DIGITS_IN_A_FLOAT else ColumnType.TEXT}
    return replace(
        first,
        kind=ColumnType.TEXT if len(kinds) > 1 else next(iter(kinds), ColumnType.EMPTY),
        longest=longer.longest,
        longest_at=longer.longest_at,
        first_nested_at=first.first_nested_at or second.first_nested_at,
        cell_count=first.cell_count + second.cell_count,
    )
