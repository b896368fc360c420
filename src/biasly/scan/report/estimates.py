"""From counts to shares and differences with intervals, corrected where the labels allow."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from biasly.measures.clusters import Clusters, effective_rows, intraclass_correlation
from biasly.measures.intervals import Estimate, newcombe_interval, widened, wilson_interval
from biasly.measures.prevalence import (
    Prevalence,
    Strata,
    Stratum,
    StratumKey,
    band_rate,
    estimate_prevalence,
)
from biasly.scan.report.aggregates import Count

MIN_LABELS = 20  # for a group to be corrected, unless all its rows are labelled
MAX_UNSAMPLED = 0.1  # the share of its rows that may lie in ranges of the score with no label


@dataclass(frozen=True, slots=True)
class Group:
    """Any set of a scan's rows, such as a source or a period."""

    name: str
    count: Count
    flag_rate: Estimate  # the share with the model's hate label
    corrected: Prevalence | None = None
    # The corrected share, allowing also for chance in which rows were collected.
    generalised: Estimate | None = None

    @property
    def share(self) -> Estimate:
        return self.corrected.share if self.corrected else self.flag_rate


class Difference(NamedTuple):
    group: Group
    baseline: Group
    estimate: Estimate
    is_corrected: bool

    @classmethod
    def of(cls, group: Group, baseline: Group) -> "Difference":
        """A corrected share is never compared with a flag rate."""
        if group.generalised and baseline.generalised:
            estimate = newcombe_interval(group.generalised, baseline.generalised)
            return cls(group, baseline, estimate, True)
        return cls(group, baseline, newcombe_interval(group.flag_rate, baseline.flag_rate), False)

    @property
    def is_clear(self) -> bool:
        return self.estimate.low > 0 or self.estimate.high < 0


class Estimator:
    def __init__(self, total: Count, *, corrects: bool, is_clustered: bool) -> None:
        self._total, self._corrects, self._is_clustered = total, corrects, is_clustered
        self._strata = _strata(total)
        self._band_rate = cache(partial(band_rate, self._strata))
        self._cluster_sizes = rows_by_cluster(total)

    def overall(self) -> Prevalence:
        """For all the rows, however few are labelled."""
        found = estimate_prevalence(self._strata, self._strata, self._total.rows)
        return self._group("", self._total, found, 0).corrected or found

    def groups(self, counts: Mapping[str, Count]) -> list[Group]:
        """These should be the parts of one breakdown, which share what is known of clustering."""
        correlation = 0.0
        if self._is_clustered:
            correlation = intraclass_correlation(map(_flags_by_cluster, counts.values()))
        return [
            self._group(name, count, self.supported(count), correlation)
            for name, count in counts.items()
        ]

    def share_of_all(self, count: int, rows: int, by_cluster: Mapping[int, int]) -> Estimate:
        if not self._is_clustered:
            return wilson_interval(count, rows)
        return _share(count / rows, effective_rows(_clusters(self._cluster_sizes, by_cluster), 0))

    def supported(self, count: Count) -> Prevalence | None:
        """What the labels say of these rows, if there are enough of them."""
        if not (self._corrects and count.labelled):
            return None
        strata = _strata(count)
        if count.labelled < min(MIN_LABELS, sum(stratum.rows for stratum in strata.values())):
            return None
        found = estimate_prevalence(strata, self._strata, count.rows)
        return found if found.unsampled <= MAX_UNSAMPLED * count.rows else None

    def _group(
        self, name: str, count: Count, found: Prevalence | None, correlation: float
    ) -> Group:
        rows: float = count.rows
        if self._is_clustered:
            rows = effective_rows(_flags_by_cluster(count), correlation)
        flag_rate = _share(count.hate / count.rows, rows)
        if not found:
            return Group(name, count, flag_rate)
        if self._is_clustered:
            # The model's errors blur the clusters, so its flags can understate how alike they are.
            rows = min(rows, effective_rows(self._hate_by_cluster(count), correlation))
        generalised = widened(found.share, _share(found.share.value, rows))
        found = found._replace(share=generalised) if self._is_clustered else found
        return Group(name, count, flag_rate, found, generalised)

    def _hate_by_cluster(self, count: Count) -> Clusters:
        """Each cluster's expected hate, corrected by the weighted errors of its labelled rows."""
        rates = {key: s.positive / s.labelled for key, s in _strata(count).items() if s.labelled}
        hate: defaultdict[int, float] = defaultdict(float)
        for (key, cluster), rows in (count.cells or {}).items():
            hate[cluster] += rows * rates.get(key, self._band_rate(key)) if key else 0
        noise = 0.0
        for (key, cluster), answer in count.labels or ():
            if key:
                weight, error = self._strata[key].weight, answer - rates[key]
                hate[cluster] += (weight + 1) * error
                noise += weight * (weight + 1) * error**2
        return _clusters(rows_by_cluster(count), hate)._replace(noise=noise)


def rows_by_cluster(count: Count) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for cell, rows in (count.cells or {}).items():
        sizes[cell.cluster] += rows
    return sizes


def _flags_by_cluster(count: Count) -> Clusters:
    flags: Counter[int] = Counter()
    for (key, cluster), rows in (count.cells or {}).items():
        flags[cluster] += rows * bool(key and key.has_label)
    return _clusters(rows_by_cluster(count), flags)


def _clusters(sizes: Mapping[int, int], positives: Mapping[int, float]) -> Clusters:
    return Clusters(*np.array([(n, positives.get(key, 0)) for key, n in sizes.items()], float).T)


def _share(value: float, rows: float) -> Estimate:
    return wilson_interval(value * rows, rows)._replace(value=value)


def _strata(count: Count) -> Strata:
    strata: defaultdict[StratumKey, Stratum] = defaultdict(Stratum)
    for (key, _), rows in (count.cells or {}).items():
        if key:
            strata[key].rows += rows
    for (key, _), answer in count.labels or ():
        if key:
            strata[key].labelled += 1
            strata[key].positive += answer
    return strata
