"""Tweet2Vec's pre-training: predict the hashtag that was removed from a text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Parents, Task

_HASHTAG = re.compile(r"(?<![&\w])#\w+")
_MIN_USES = 5
_MAX_HASHTAGS = 2000


class Hashtags(Task):
    @classmethod
    def from_rows(cls, name: TaskName, rows: Sequence[Example], labels: Parents) -> Self:
        uses = Counter(tag for row in rows for tag in _HASHTAG.findall(row.text.lower()))
        common = uses.most_common(_MAX_HASHTAGS)
        return cls(name, [tag for tag, count in common if count >= _MIN_USES])

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.classes)}

    def prepare(self, row: Example) -> Example | None:
        known = [tag for tag in _HASHTAG.findall(row.text.lower()) if tag in self._indices]
        if not known:
            return None
        rarest = max(known, key=self._indices.__getitem__)
        return replace(row, text=_HASHTAG.sub("", row.text), tags={"hashtag": rarest})

    def class_index(self, row: Example) -> int | None:
        return self._indices.get(row.tags.get("hashtag", ""))
