"""Tweet2Vec's pre-training: guess the hashtag that was taken out of a text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Task

_HASHTAG = re.compile(r"(?<![&\w])#\w+")
_LEAST_USES = 5
_MOST_HASHTAGS = 2000


class Hashtags(Task):
    @classmethod
    def of(cls, name: TaskName, rows: Sequence[Example]) -> Self:
        uses = Counter(tag for row in rows for tag in _HASHTAG.findall(row.text.lower()))
        common = uses.most_common(_MOST_HASHTAGS)
        return cls(name, [tag for tag, count in common if count >= _LEAST_USES])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {tag: place for place, tag in enumerate(self.classes)}

    def admit(self, row: Example) -> Example | None:
        known = [tag for tag in _HASHTAG.findall(row.text.lower()) if tag in self._places]
        if not known:
            return None
        rarest = max(known, key=self._places.__getitem__)
        return replace(row, text=_HASHTAG.sub("", row.text), tags={"hashtag": rarest})

    def kind(self, row: Example) -> int | None:
        return self._places.get(row.tags.get("hashtag", ""))
