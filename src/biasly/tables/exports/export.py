"""The base classes of the exports' readers."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from biasly.tables.cells import as_json, as_text
from biasly.tables.read.json_documents import items_of, loaded
from biasly.tables.read.reader import Reader
from biasly.tables.schema import BadRow, Cell, ReadOptions, Row, RowError
from biasly.tables.spool import InputFile

Fields = dict[str, Cell]
NOTICES = "notices, such as that someone joined"


class LeftOut(NamedTuple):
    """Something in an export that is not read as a message."""

    kind: str  # in the plural
    amount: int = 1


Entry = Row | BadRow | LeftOut


class Export(Reader):
    is_export = True

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        if options.text_column in (None, "text"):
            self.text_key = "text"

    @abstractmethod
    def entries(self) -> Iterator[Entry]:
        """Everything in the export, from the start."""

    def rows(self) -> Iterator[Row | BadRow]:
        left_out: Counter[str] = Counter()
        for entry in self.entries():
            if isinstance(entry, LeftOut):
                left_out[entry.kind] += entry.amount
            else:
                yield entry
        self.left_out = +left_out


class JsonExport(Export):
    """An export whose documents, each a line of JSON Lines or an item of an array, are alike."""

    platform: ClassVar[str]

    def __init__(self, source: Reader) -> None:
        super().__init__(source.path, source.options)
        self._source, self.format = source, source.format

    @staticmethod
    @abstractmethod
    def recognises(document: Fields) -> bool: ...

    @abstractmethod
    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        """It may assume the documented shape, since `entries` reports any other."""

    def entries(self) -> Iterator[Entry]:
        for document in self._source.documents():
            if isinstance(document, BadRow):
                yield document
                continue
            line, is_empty = document.number, True
            try:
                for entry in self.read(document.cells, line):
                    line, is_empty = getattr(entry, "number", line), False
                    yield entry
            except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
                problem = (
                    f"what follows is not as {self.platform} writes it.\nFix it there, or read "
                    "the file as any other JSON by giving --text-column a path with * in it."
                )
                raise RowError(self.path, f"line {line}", problem) from None
            if is_empty and not self.recognises(document.cells):
                yield self.foreign(document.cells, line)

    def foreign(self, value: Cell, line: int) -> BadRow:
        problem = f"this is not as {self.platform} writes it.\nPut it in a file of its own."
        return BadRow(line, problem, as_json(loaded(value, self.path, line)))

    def objects(self, value: Cell, line: int) -> Iterator[tuple[int, Fields]]:
        """The items of a list of messages, with their lines, and with nothing lazy in them."""
        return ((n, loaded(item, self.path, n)) for n, item in items_of(value, line))


def message(line: int, fields: Fields, own: Fields | None = None) -> Row:
    """A row of the common fields, such as the author and the text, and the message's own."""
    if own is None:
        return Row(line, fields)
    return Row(line, own | {key: cell for key, cell in fields.items() if cell is not None})


def as_count(cell: Cell) -> int:
    """Zero for anything but a number, since no message should be lost over a count."""
    whole = as_text(cell).partition(".")[0]
    return int(whole) if whole.isdecimal() else 0


def unescaped(text: str) -> str:
    """X and Slack escape these three alone, so "&copy" in a text is as its author typed it."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
