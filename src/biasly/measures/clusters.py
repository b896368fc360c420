"""How much less a share's rows say when they come in clusters, such as threads or authors."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biasly.measures.intervals import Z


class Clusters(NamedTuple):
    sizes: NDArray[np.float64]
    positives: NDArray[np.float64]  # in each cluster
    noise: float = 0  # if those are estimates, the variance that this adds to their sum

    @property
    def rows(self) -> float:
        return float(self.sizes.sum())

    @property
    def row_variance(self) -> float:
        share = float(np.clip(self.positives.sum() / self.rows, 0, 1))
        return share * (1 - share)

    @property
    def pairs(self) -> float:
        """Ordered pairs of rows that share a cluster."""
        return float(self.sizes @ (self.sizes - 1))

    @property
    def excess_variance(self) -> float:
        """The cluster-robust variance of the positives' sum, beyond that of independent rows."""
        residuals = self.positives - self.sizes * self.positives.sum() / self.rows
        # A large cluster pulls the mean towards itself, and so hides a part of its residual.
        robust = float((residuals**2 / (1 - self.sizes / self.rows)).sum())
        return robust - self.noise - self.rows * self.row_variance


def intraclass_correlation(groups: Iterable[Clusters]) -> float:
    """How alike two rows of one cluster are, from 0 to 1, pooled within the groups."""
    usable = [group for group in groups if len(group.sizes) > 1]
    possible = sum(group.row_variance * group.pairs for group in usable)
    found = sum(group.excess_variance for group in usable if group.pairs)
    return min(1, max(0, found / possible)) if possible else 0


def effective_rows(clusters: Clusters, correlation: float) -> float:
    """How many independent rows would say as much, after Korn and Graubard.

    A small group can look unclustered by luck, so it has at least the given correlation.
    """
    rows, correlation = clusters.rows, max(correlation, intraclass_correlation([clusters]))
    design_effect = 1 + correlation * clusters.pairs / rows
    fewest = rows**2 / (clusters.pairs + rows)  # if each cluster's rows were all alike
    # The design effect is itself estimated, from few clusters if a few hold most of the rows.
    penalty = (_t_quantile(fewest - 1) / _t_quantile(rows - 1)) ** 2
    return max(fewest, rows / design_effect / penalty)


def _t_quantile(degrees: float) -> float:
    """Student's 97.5% point, by its Cornish-Fisher expansion. The base install has no SciPy."""
    terms = [Z, (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96]
    terms.append((3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384)
    return sum(term / max(1, degrees) ** power for power, term in enumerate(terms))
