"""How rows were sampled: repeated (count), weighted, or grouped in clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.stats.arrays import Array, dot, tally


@dataclass(frozen=True, kw_only=True)
class Design:
    """One entry for each row. None means one case, weight 1, independent of the others."""

    count: Array | None = None
    weight: Array | None = None
    cluster: Array | None = None  # codes from 0

    @property
    def simple(self) -> bool:
        return self.weight is None and self.cluster is None

    @cached_property
    def mass(self) -> Array | None:
        """How much of the population each row stands for."""
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        return np.asarray(self.count * self.weight)

    @cached_property
    def squares(self) -> Array | None:
        """Each row's sum of squared weights."""
        return self.count if self.weight is None else np.asarray(self.mass * self.weight)

    @cached_property
    def clusters(self) -> int:
        return 0 if self.cluster is None else int(self.cluster.max(initial=-1)) + 1

    def take(self, rows: Array) -> "Design":
        count, weight, cluster = (
            None if column is None else column[rows]
            for column in (self.count, self.weight, self.cluster)
        )
        if cluster is not None:
            cluster = np.unique(cluster, return_inverse=True)[1]
        return Design(count=count, weight=weight, cluster=cluster)

    def cases(self, rows: Array) -> int:
        """The number of cases that a mask over the rows selects."""
        return int(np.count_nonzero(rows) if self.count is None else self.count[rows].sum())

    def total(self, values: Array) -> float:
        return float(values.sum()) if self.mass is None else dot(self.mass, values)

    def cluster_totals(self, values: Array) -> Array:
        assert self.cluster is not None
        return tally(
            self.cluster, self.clusters, values if self.mass is None else values * self.mass
        )

    def variance(self, influence: Array) -> float:
        """The sampling variance of an estimate, from each row's influence on it."""
        if self.cluster is not None:
            totals = self.cluster_totals(influence)
            return dot(totals, totals) * few_clusters(self.clusters)
        return dot(influence, influence if self.squares is None else influence * self.squares)

    def effective_size(self, rows: int) -> float:
        """Kish's sample size, as if the rows of a cluster were copies of each other."""
        ones = np.ones(rows)
        if self.cluster is None:
            return self.total(ones) ** 2 / self.variance(ones)
        totals = self.cluster_totals(ones)
        return float(totals.sum()) ** 2 / dot(totals, totals)


def few_clusters(clusters: float) -> float:
    """Inflates a variance estimated from few clusters, as Student's t would at 95%."""
    freedom = max(clusters - 1, 1)
    return float(
        (scipy.special.stdtrit(freedom, 0.975) / scipy.special.ndtri(0.975)) ** 2
        * (freedom + 1)
        / freedom
    )
