"""Compare a later with an earlier stretch within strata, and allow for choosing where to split."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.stats import significance
from reportgen.stats.arrays import Array, dot, ratio

LEAST_VARIANCE = 2.5  # a count that varies less than this is too far from the normal curve


@dataclass(frozen=True, kw_only=True)
class Strata:
    """A two-by-two table for each stratum, in order. Counts may be fractions."""

    hits: Array
    misses: Array
    earlier_hits: Array
    earlier_misses: Array

    @property
    def cells(self) -> Array:
        return np.array([self.hits, self.misses, self.earlier_hits, self.earlier_misses])

    def only(self, kept: Array) -> "Strata":
        a, b, c, d = self.cells[:, kept]
        return Strata(hits=a, misses=b, earlier_hits=c, earlier_misses=d)

    @cached_property
    def informative(self) -> "Strata":
        """The strata with cases from both stretches, and with both outcomes."""
        a, b, c, d = self.cells
        return self.only((a + b > 0) & (c + d > 0) & (a + c > 0) & (b + d > 0))

    @cached_property
    def log_odds(self) -> tuple[float, float]:
        """Mantel and Haenszel's log odds ratio, with Robins, Breslow and Greenland's error."""
        a, b, c, d = self.informative.cells
        if not len(a):
            return 0.0, math.inf
        if not (dot(a, d) > 0 and dot(b, c) > 0):
            a, b, c, d = self.informative.cells + 0.5 / len(a)
        total = a + b + c + d
        rising, falling, alike = a * d / total, b * c / total, (a + d) / total
        r, s = float(rising.sum()), float(falling.sum())
        variance = (
            dot(alike, rising) / r**2
            + (dot(alike, falling) + dot(1 - alike, rising)) / (r * s)
            + dot(1 - alike, falling) / s**2
        ) / 2
        return math.log(r / s), math.sqrt(variance)

    def p_value(self) -> float:
        """The Mantel-Haenszel test, or a binomial one where a short stretch gives a long tail."""
        a, b, c, d = self.cells
        excess, variance = significance.stratified(a, a + b, c, c + d)
        if not variance.sum() > 0:
            return 1.0
        share = float(min((a + b).sum(), (c + d).sum()) / self.cells.sum())
        trials = float(variance.sum()) / (share * (1 - share))
        tail = significance.at_least(share * trials + abs(float(excess.sum())), trials, share)
        return min(max(significance.mantel_haenszel(excess, variance), tail), 1.0)

    def tilt(self) -> tuple[float, float, float]:
        """Whether the odds ratio differs from the first strata to the last.

        Gives half the gap in log odds ratio between the upper and the lower strata, its error,
        and the p-value of Breslow and Day's test for a trend.
        """
        used = self.informative
        if len(used.hits) < 2:
            return 0.0, math.inf, 1.0
        expected, variance = used._at_odds(math.exp(self.log_odds[0]))
        rank = np.arange(len(variance), dtype=float)
        centred = rank - dot(rank, variance) / max(float(variance.sum()), 1e-300)
        (upper, upper_error), (lower, lower_error) = (
            used.only(half).log_odds for half in (centred > 0, centred <= 0)
        )
        p_value = significance.two_sided(
            dot(centred, used.hits - expected), dot(centred**2, variance) or math.nan
        )
        return (
            (upper - lower) / 2,
            math.hypot(upper_error, lower_error) / 2,
            p_value if variance.sum() >= LEAST_VARIANCE else 1.0,
        )

    def _at_odds(self, odds: float) -> tuple[Array, Array]:
        """Each stratum's hits under one odds ratio and its own margins, and their variance."""
        a, b, c, d = self.cells
        later, events, total = a + b, a + c, a + b + c + d
        linear = total + (odds - 1) * (later + events)
        constant = odds * later * events
        root = np.sqrt(np.maximum(linear**2 - 4 * (odds - 1) * constant, 0))
        hits = 2 * constant / (linear + root)
        fitted = np.array([hits, later - hits, events - hits, total - later - events + hits])
        variance = 1 / (1 / np.maximum(fitted, 1e-12)).sum(axis=0)
        return hits, variance * total / np.maximum(total - 1, 1)


def steady_rates(hits: Array, cases: Array) -> Array:
    """The rates of ordered strata, pooled until they only rise or only fall (isotonic regression).

    Small strata would else have rates that are mostly noise. An empty one gets 0.
    """
    used, rates = cases > 0, np.zeros(len(cases))
    hits, cases = hits[used], cases[used]
    fits = _rising(hits, cases), _rising(hits[::-1], cases[::-1])[::-1]
    rates[used] = max(fits, key=lambda fit: dot(cases, fit**2))
    return rates


def _rising(hits: Array, cases: Array) -> Array:
    pools: list[tuple[float, float, int]] = []
    for own_hits, own_cases in zip(hits.tolist(), cases.tolist(), strict=True):
        pool = own_hits, own_cases, 1
        while pools and pools[-1][0] * pool[1] > pool[0] * pools[-1][1]:
            last = pools.pop()
            pool = last[0] + pool[0], last[1] + pool[1], last[2] + pool[2]
        pools.append(pool)
    return np.array([found / among for found, among, width in pools for _ in range(width)])


def mean_moves(before: Array, after: Array, values: Array) -> tuple[Array, Array]:
    """For each row of two tables: how far the later cases' total value is above its fair share.

    Columns hold the cases with each of `values`. The variance is that of dealing each row's cases
    between the two tables at random.
    """
    pooled, later = before + after, after.sum(axis=1)
    total = pooled.sum(axis=1)
    centred = values - np.nan_to_num(ratio((pooled * values).sum(axis=1), total))[:, None]
    spread = (pooled * centred**2).sum(axis=1) / np.maximum(total - 1, 1)
    return (after * centred).sum(axis=1), spread * np.nan_to_num(
        ratio(later * (total - later), total)
    )


def best_of_splits(p_value: float, sizes: Array) -> float:
    """A two-sided p-value, after trying each boundary between periods of these sizes.

    Neighbouring splits share most of their cases, which Worsley's (1982) bound allows for.
    """
    odds = sizes.cumsum()[:-1] / sizes[::-1].cumsum()[::-1][1:]
    correlation = np.minimum(np.sqrt(odds[:-1] / odds[1:]), 1)
    apart = np.sqrt((1 - correlation) / (1 + correlation))
    if not 0 < p_value < 1:
        return p_value
    return min(
        1.0,
        p_value + 4 * float(scipy.special.owens_t(-scipy.special.ndtri(p_value / 2), apart).sum()),
    )
