"""An XML file as a stream of its elements' ends. Entities are refused, and no tree is built."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.parsers.expat import errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from biasly.tables.read.reader import open_text
from biasly.tables.schema import MAX_ROW_CHARACTERS, RowError, row_too_long
from biasly.tables.spool import InputFile

_CHUNK = 262_144
_MAX_DEPTH = 100
# XML forbids these, but people paste them into comments and WordPress exports them.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Element(NamedTuple):
    path: str  # of tags without their namespaces, such as "rss/channel/item"
    attributes: dict[str, str]
    text: str  # with any tags inside it, for an element whose content is wanted whole
    line: int  # where it starts


class _Collector:
    """The parser's target."""

    def __init__(self, path: InputFile, whole: str) -> None:
        self._path, self._whole = path, whole
        self.parser: Any = DefusedXMLParser(target=self)
        self.ended: list[Element] = []
        self.first_line = 1
        self._open: list[tuple[str, dict[str, str], int]] = []
        self._text: list[str] = []

    @property
    def line(self) -> int:
        return self.first_line - 1 + int(self.parser.parser.CurrentLineNumber)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) == _MAX_DEPTH:
            raise RowError(self._path, f"line {self.line}", "the XML is nested too deeply.")
        outer = self._open[-1][0] if self._open else ""
        if outer.startswith(self._whole):
            self._text.append(f"<{_local(tag)}>")
        else:
            self._text.clear()
        named = {_local(name): value for name, value in attributes.items()}
        self._open.append((f"{outer}/{_local(tag)}".lstrip("/"), named, self.line))

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        path, attributes, line = self._open.pop()
        if path.startswith(f"{self._whole}/"):
            self._text.append(f"</{_local(tag)}>")
        else:
            self.ended.append(Element(path, attributes, "".join(self._text).strip(), line))
            self._text.clear()

    def close(self) -> None:
        pass


def read_elements(path: InputFile, encoding: str, *, whole: str) -> Iterator[Element]:
    """`whole` is the path of the element that holds HTML, which some tools do not escape."""
    collector = _Collector(path, whole)
    waiting, has_begun = 0, False  # characters since an element last ended
    try:
        with open_text(path, encoding) as file:
            while chunk := file.read(_CHUNK):
                if not has_begun:  # a site's theme often prints blank lines above the declaration
                    above, chunk = chunk, chunk.lstrip()
                    collector.first_line += above.count("\n") - chunk.count("\n")
                    has_begun = bool(chunk)
                collector.parser.feed(_CONTROL_CHARACTER.sub(" ", chunk))
                waiting = 0 if collector.ended else waiting + len(chunk)
                if waiting > MAX_ROW_CHARACTERS:
                    raise row_too_long(path, f"line {collector.line}")
                yield from collector.ended
                collector.ended.clear()
        collector.parser.close()
        yield from collector.ended
    except DefusedXmlException:
        problem = "the XML defines an entity, which can expand without limit.\nRemove its DOCTYPE."
        raise RowError(path, f"line {collector.line}", problem) from None
    except ParseError as error:
        problem = (
            f"this is not valid XML ({errors.messages[error.code]}).\n"
            "Fix it there. If the file was cut short, export it again."
        )
        line = collector.first_line - 1 + error.position[0]
        raise RowError(path, f"line {line}", problem) from None


def _local(name: str) -> str:
    return name.rpartition("}")[2]
