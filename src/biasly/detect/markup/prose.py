"""A document's own words, with the way back to its source."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from biasly.detect.sentences import Offsets


class Marker(NamedTuple):
    """Markup that opens or closes something, so that removing it alone would break the rest."""

    start: int
    end: int
    partner: int = -1  # where the other marker of its pair starts, if that is known


class Prose:
    def __init__(self) -> None:
        self.markers: list[Marker] = []  # in order
        self.skipping: Counter[str] = Counter()  # the open quotes and code, by kind
        self.skipped: set[str] = set()  # the kinds, "quotation" and "code", that held some text
        self._pieces: list[str] = []
        self._sources: list[Offsets] = []
        self._starts = [0]

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add(self, piece: str, start: int, end: int) -> None:
        """Take `piece` as the meaning of source[start:end]."""
        if self.skipping.total():
            self.skipped.update(+self.skipping if piece.strip() else ())
        elif piece:
            self._pieces.append(piece)
            self._sources.append((start, end))
            self._starts.append(self._starts[-1] + len(piece))

    def locate(self, start: int, end: int) -> Offsets:
        """Where text[start:end] lies in the source."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def unpaired_markers(self, start: int, end: int) -> Iterator[Marker]:
        """The markers within source[start:end] whose partners may lie outside it."""
        first, last = (bisect_left(self.markers, (offset,)) for offset in (start, end))
        return (marker for marker in self.markers[first:last] if not start <= marker.partner < end)

    def _source_of(self, offset: int) -> Offsets:
        index = bisect_right(self._starts, offset) - 1
        start, end = self._sources[index]
        if end - start != len(self._pieces[index]):  # an entity, such as &amp;
            return start, end
        start += offset - self._starts[index]
        return start, start + 1
