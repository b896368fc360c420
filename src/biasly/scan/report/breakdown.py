"""The groups of one column, and the differences between them."""

from collections.abc import Mapping
from itertools import combinations

from biasly.scan.grouping import BLANK
from biasly.scan.report.aggregates import Count
from biasly.scan.report.estimates import Difference, Estimator, Group

_GROUPS_SHOWN = 15
OTHERS = "(all others)"


class Breakdown:
    def __init__(
        self,
        column: str,
        counts: Mapping[str | None, Count],
        estimator: Estimator,
        baseline: str | None,
    ) -> None:
        self.column = column
        named = {name: count for name, count in counts.items() if name is not None}
        self.groups = sorted(estimator.groups(_with_blank(named)), key=_rank)
        chosen = [group for group in self.groups if group.name == baseline] or [
            group
            for group in self.groups
            if baseline and group.name.casefold() == baseline.casefold()
        ]
        self.has_chosen_baseline = bool(chosen)
        self.shown = self.groups[:_GROUPS_SHOWN]
        self.shown += [group for group in chosen[:1] if group not in self.shown]
        self.baseline = next(iter(chosen), None) or max(
            self.shown, key=lambda g: (bool(g.corrected), g.name != BLANK, g.count.rows)
        )
        hidden = [
            group.count for group in self.groups[_GROUPS_SHOWN:] if group is not self.baseline
        ]
        others = Count.sum([*hidden, counts.get(None, Count())])
        self.others = estimator.groups({OTHERS: others}) if others.rows else []

    @property
    def from_baseline(self) -> list[Difference]:
        others = (group for group in self.shown if group is not self.baseline)
        return [Difference.of(group, self.baseline) for group in others]

    @property
    def differences(self) -> list[Difference]:
        """For every pair of the groups shown."""
        others = [group for group in self.shown if group is not self.baseline]
        return self.from_baseline + [Difference.of(*pair) for pair in combinations(others, 2)]


def _with_blank(counts: dict[str, Count]) -> dict[str, Count]:
    if "" in counts:
        counts[BLANK] = Count.sum([counts.pop(""), counts.get(BLANK, Count())])
    return counts


def _rank(group: Group) -> tuple[bool, float, int, str]:
    """Corrected groups come first, and then those with the most hate and threats."""
    count = group.count
    hate = round(group.share.value * count.rows, 6)
    return not group.corrected, -hate - count.threats, -count.rows, group.name
