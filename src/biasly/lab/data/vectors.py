"""Word vectors in GloVe's text format: a word, then its numbers, on each line."""

from collections.abc import Container, Generator
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biasly.errors import BiaslyError
from biasly.lab.config.base import NAMED_VECTORS
from biasly.lab.data.corpora.manifest import checked_folder
from biasly.tables.compression import open_compressed


class VectorFile:
    """Reads a line at a time, since the full GloVe file is 5 GB and few words are needed."""

    def __init__(self, name: str) -> None:
        named = NAMED_VECTORS.get(name)
        self._path = checked_folder("vectors") / named if named else Path(name)
        if not self._path.is_file():
            raise BiaslyError(
                f"{self._path} is missing, and is not among the downloads.\nGive a file in GloVe's "
                'text format, or "glove_sample", as model.vectors and variants.synonyms.'
            )
        with closing(self._lines()) as lines:
            self.width = len(next(lines, (0, ""))[1].split()) - 1
        if self.width < 1:
            raise self._not_glove(1)

    def read(self, first: int, also: Container[str] = ()) -> dict[str, NDArray[np.float32]]:
        """The vectors of the `first` words, which are the commonest, and of those in `also`."""
        found: dict[str, NDArray[np.float32]] = {}
        for position, (number, line) in enumerate(self._lines()):
            if position >= first and not also:
                break
            if position < first or line.split(maxsplit=1)[0] in also:
                found.setdefault(*self._parse(number, line))
        return found

    def _parse(self, number: int, line: str) -> tuple[str, NDArray[np.float32]]:
        # From the right, since a few of GloVe's words hold spaces.
        word, *numbers = line.replace("\t", " ").rsplit(" ", self.width)
        try:
            vector = np.array(numbers, np.float32)
        except ValueError:
            raise self._not_glove(number) from None
        if len(vector) != self.width or not np.isfinite(vector).all():
            raise self._not_glove(number)
        return word, vector

    def _lines(self) -> Generator[tuple[int, str]]:
        with open_compressed(self._path, "r", "utf-8-sig", "\n", "replace") as file:
            for number, line in enumerate(file, 1):
                # fastText and word2vec begin with the numbers of words and of columns.
                is_count = number == 1 and line.strip().replace(" ", "", 1).isdigit()
                if line.strip() and not is_count:
                    yield number, line.rstrip()

    def _not_glove(self, number: int) -> BiaslyError:
        return BiaslyError(
            f"{self._path.name}, line {number}, is not a word and then its numbers, parted by "
            "spaces.\nGive a file in GloVe's text format, with as many numbers on every line."
        )
