"""Gives each item of a nested list a row of its own, with the fields of the thread around it."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice

from biasly.errors import BiaslyError
from biasly.tables.cells import as_json
from biasly.tables.nested import EVERY, get_nested, parse_json
from biasly.tables.read.json_documents import as_row, is_list, items_of, loaded
from biasly.tables.read.list_search import (
    PAGES,
    Steps,
    Survey,
    TextPath,
    is_in_pieces,
    joined,
    matches,
)
from biasly.tables.read.reader import Reader
from biasly.tables.schema import BadRow, Cell, ChoiceError, Row
from biasly.tables.text_column import header_matches, normalise_name

_MAX_INHERITED_LENGTH = 1000  # an article is not copied into each of its comments
_MAX_UNREAD_NAMED = 5


@dataclass(slots=True)
class _Node:
    """One step of the paths that lead to messages."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    to_text: Steps | None = None  # set where there are messages


@dataclass(frozen=True, slots=True)
class _Context:
    """What a message takes from the objects around it."""

    line: int
    threads: Iterator[int]  # numbers for those that have no id
    name: str = ""  # the last key on the way here
    is_repeated: bool = False  # whether this object is one of many, so that its fields tell
    is_item: bool = False
    fields: dict[str, Cell] = field(default_factory=dict)
    thread: Cell = None
    reply_to: Cell = None


class ListReader(Reader):
    def __init__(self, source: Reader, paths: Sequence[TextPath], survey: Survey) -> None:
        """`paths` lead to the messages and then to their replies."""
        super().__init__(source.path, source.options)
        self._source, self.format, self.unit = source, source.format, source.unit
        self.notes, self._root = source.notes, _Node()
        for path in paths:
            node = self._root
            for step in path.to_message:
                node = node.children.setdefault(step, _Node())
            node.to_text = path.to_text
        first, self._has_replies = paths[0], len(paths) > 1
        self.rows_path = first.to_message
        # Under a usual name, the commands that read a scan's output find the text unaided.
        keeps_name = len(first.to_text) == 1 and header_matches(first.name, None)
        self._text_key = self.text_key = first.name if keeps_name else "text"
        self.recognised = f'the texts in "{first}"' + ", with their replies" * self._has_replies
        # The table itself counts the texts that are left inside its rows under the same name.
        unread = [
            path
            for path in survey.unread(paths)
            if not (path.is_inside(first) and path.name == self._text_key)
        ]
        note_unread(self, survey, unread)

    def close(self) -> None:
        self._source.close()

    def rows(self) -> Iterator[Row | BadRow]:
        threads, is_repeated = count(1), not self._source.is_one_object
        for document in self._source.documents():
            if isinstance(document, BadRow):
                yield document
                continue
            context = _Context(document.number, threads, "", is_repeated, is_item=is_repeated)
            yield from self._walk(_parsed(self._source, document), self._root, context)

    def _walk(self, value: Cell, node: _Node, context: _Context) -> Iterator[Row | BadRow]:
        if node.to_text is not None:
            own_id = value.get("id") if isinstance(value, dict) else None
            if self._has_replies and context.thread is None:
                context = replace(context, thread=_thread_id(value, context))
            yield self._row(value, node, node.to_text, context)
            context = replace(context, reply_to=own_id)
        elif isinstance(value, dict) and context.is_repeated and context.reply_to is None:
            context = _enter(value, node, context)
        for step, child in node.children.items():
            if step == EVERY:
                members = value.values() if isinstance(value, dict) else ()
                items = items_of(list(members) or value, context.line)
                for line, item in items:
                    inner = replace(context, line=line, is_repeated=True, is_item=True)
                    yield from self._walk(item, child, inner)
            elif (member := _member(value, step)) is not None:
                yield from self._walk(member, child, replace(context, name=step, is_item=False))

    def _row(self, item: Cell, node: _Node, to_text: Steps, context: _Context) -> Row | BadRow:
        key, line = self._text_key, context.line
        if not to_text or isinstance(item, str):
            cells = {key: loaded(item, self.path, line)}
        elif not isinstance(item, dict):
            return as_row(line, item)
        else:
            cells = self._without_replies(item, node, line)
            text = get_nested(cells, to_text)
            holder = get_nested(cells, to_text[:-1])
            if is_list(text) and isinstance(holder, dict) and is_in_pieces(holder, to_text[-1]):
                text = joined(text)
            if to_text != (key,):
                if key in cells:
                    cells[f"{key}_2"] = cells[key]
                if len(to_text) == 1 and header_matches(to_text[0], None):
                    cells.pop(to_text[0], None)  # a reply's "text" goes under its post's "body"
            if text is not None or to_text != (key,):
                cells[key] = text
        for name, cell in (("thread", context.thread), ("reply_to", context.reply_to)):
            if cell is not None:
                cells.setdefault(name, cell)
        for name, cell in context.fields.items():
            is_taken = name in cells or name == "id" or header_matches(name, None)
            cells.setdefault(f"thread.{name}" if is_taken else name, cell)
        return Row(line, cells)

    def _without_replies(self, value: Cell, node: _Node, line: int) -> dict[str, Cell]:
        kept = {}
        for key, member in value.items():
            if not (child := node.children.get(key)):
                kept[key] = loaded(member, self.path, line)
            elif EVERY not in child.children and isinstance(member, dict):
                kept[key] = self._without_replies(member, child, line)
            elif not (is_list(member) or isinstance(member, dict)):
                kept[key] = member
        return kept


def read_named_list(source: Reader, wanted: str) -> Reader:
    """The reader for a path with * in it."""
    survey, steps = _survey(source), tuple(wanted.split("."))
    if source.headers:
        keys = (key for key, header in source.headers.items() if header_matches(header, steps[0]))
        steps = next(keys, steps[0]), *steps[1:]
    # A key may have a dot in it, and the * for a file's outermost array may be left out or not.
    spellings = [found.steps for found in survey.texts if str(found) == wanted]
    spellings += [steps[1:], steps] if source.is_array and steps[0] == EVERY else [steps]
    # A hint about the rows of {"data": [...]} leaves out the way to them.
    if len(longer := [f.steps for f in survey.texts if f.steps[2:] == steps]) == 1:
        spellings += longer
    for spelling in spellings:
        if any(matches(spelling, found.steps) for found in survey.texts):
            return ListReader(source, [TextPath.of(spelling)], survey)
    problem = f'{source.path.name} has no texts in "{wanted}".'
    if choices := survey.choices():
        problem += f" It has some in: {survey.describe(choices)}."
        raise ChoiceError(problem, list(map(str, choices)))
    raise BiaslyError(f"{problem}\nName a column or a field that it has with --text-column.")


def read_found_lists(source: Reader) -> Reader | None:
    """The reader for the lists that hold the file's messages, or None if its rows are those."""
    survey = _survey(source)
    paths = survey.find_messages(source.path.name, is_one_object=source.is_one_object)
    if paths and (paths[0].to_message or len(paths) > 1):
        return ListReader(source, paths, survey)
    if paths:
        note_unread(source, survey, [p for p in survey.unread(paths) if p.name != paths[0].name])
    return None


def note_unread(reader: Reader, survey: Survey, paths: Sequence[TextPath]) -> None:
    if paths := [path for path in paths if path.has_usual_name or path.to_text]:
        reader.note(
            f"Texts that were NOT read: {survey.describe(paths[:_MAX_UNREAD_NAMED])}. "
            f"To read a list, name it: --text-column {shlex.quote(str(paths[0]))}"
        )


def _survey(source: Reader) -> Survey:
    try:
        return Survey(_parsed(source, row) for row in source.documents() if isinstance(row, Row))
    except RecursionError:
        raise BiaslyError(f"{source.path.name} is nested too deeply.\nFlatten it first.") from None


def _parsed(source: Reader, document: Row) -> dict[str, Cell]:
    if source.format.is_nested:
        return document.cells
    return {key: parse_json(cell) for key, cell in document.cells.items()}


def _member(value: Cell, step: str) -> Cell:
    if is_list(value) and step.isdecimal():
        return next(islice(items_of(value), int(step), None), (0, None))[1]
    return value.get(step) if isinstance(value, dict) else None


def _enter(holder: dict[str, Cell], node: _Node, context: _Context) -> _Context:
    """The context inside an object that holds messages."""
    prefix = f"{context.name}." if context.name else ""
    own = {prefix + key: cell for key, cell in holder.items() if _is_small(cell)}
    is_page = not context.name and all(normalise_name(step) in PAGES for step in node.children)
    is_thread = context.is_item and (not is_page or "id" in holder)
    thread = _thread_id(holder, context) if is_thread else context.thread
    return replace(context, fields=context.fields | own, thread=thread)


def _thread_id(holder: Cell, context: _Context) -> Cell:
    own = holder.get("id") if isinstance(holder, dict) else None
    return next(context.threads) if own is None else own


def _is_small(cell: Cell) -> bool:
    members = cell.values() if isinstance(cell, dict) else [cell]
    is_flat = not any(isinstance(member, dict) or is_list(member) for member in members)
    return is_flat and len(as_json(cell)) <= _MAX_INHERITED_LENGTH
