"""Counts what the model held and what moderators made of it, by day and by the group named."""

import time
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import select

from biasly.database.sql import AnyRow
from biasly.measures.intervals import newcombe_interval, wilson_interval
from biasly.review.store.database import DAY, ReviewStore
from biasly.review.store.records import Status
from biasly.review.store.schema import items

_MIN_DECIDED = 10  # on each side of a comparison between groups


@dataclass(slots=True)
class _Tally:
    held: int = 0
    upheld: int = 0
    overturned: int = 0
    waiting: int = 0
    seconds: "array[float]" = field(default_factory=lambda: array("f"))

    @property
    def decided(self) -> int:
        return self.upheld + self.overturned

    def add(self, item: AnyRow) -> None:
        self.held += 1
        self.waiting += item.is_waiting and item.decided is None
        if item.decided is not None:
            self.upheld += item.status == Status.REMOVED
            self.overturned += item.status == Status.APPROVED
            self.seconds.append(item.decided - item.created)

    def to_dict(self) -> dict[str, Any]:
        share = wilson_interval(self.overturned, self.decided)
        return {
            "held": self.held,
            "upheld": self.upheld,
            "overturned": self.overturned,
            "waiting": self.waiting,
            "overturned_share": share._asdict() if self.decided else None,
            "median_seconds": float(np.median(self.seconds)) if self.decided else None,
        }


def summarise(store: ReviewStore, days: int, utc_offset_seconds: int = 0) -> dict[str, Any]:
    """An item counts on the day that it was stored, with the decision that stands now."""
    today = int(time.time() + utc_offset_seconds) // DAY
    since = (today - days + 1) * DAY - utc_offset_seconds
    columns = "created", "decided", "status", "source", "groups", "is_waiting", "is_appealed"
    query = select(*items.c[columns]).where(items.c.created >= since)
    total, others = _Tally(), Counter[str]()
    by_day, by_group = defaultdict[int, _Tally](_Tally), defaultdict[str, _Tally](_Tally)
    with store.reading() as connection:
        for item in connection.execute(query.execution_options(yield_per=5000)):
            if item.source == "model":
                total.add(item)
                by_day[int(item.created + utc_offset_seconds) // DAY].add(item)
                for group in item.groups.split(","):
                    by_group[group].add(item)
            elif item.source == "report":
                others["reported"] += 1
                others["missed"] += item.status == Status.REMOVED
            if item.is_appealed:
                others["appealed"] += 1
                others["granted"] += item.status == Status.APPROVED
    return {
        "total": total.to_dict(),
        "days": [
            {"day": datetime.fromtimestamp(day * DAY, UTC).date().isoformat(), **tally.to_dict()}
            for day, tally in sorted(by_day.items(), reverse=True)
        ],
        "groups": [
            {"group": group or None, "stands_out": _stands_out(tally, total), **tally.to_dict()}
            for group, tally in sorted(by_group.items(), key=lambda pair: -pair[1].held)
        ],
        **{name: others[name] for name in ("reported", "missed", "appealed", "granted")},
    }


def _stands_out(group: _Tally, total: _Tally) -> bool:
    """Whether its holds are overturned more often than the rest, beyond chance."""
    rest = total.overturned - group.overturned, total.decided - group.decided
    if min(group.decided, rest[1]) < _MIN_DECIDED:
        return False
    own = wilson_interval(group.overturned, group.decided)
    return newcombe_interval(own, wilson_interval(*rest)).low > 0
