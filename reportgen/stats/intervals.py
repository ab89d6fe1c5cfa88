"""Confidence intervals from summary numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.stats.arrays import Array, Interval


@dataclass(frozen=True, kw_only=True)
class Level:
    """A confidence level, and the seed of the intervals that are simulated."""

    confidence: float = 0.95
    seed: int = 0

    @property
    def tail(self) -> float:
        return (1 - self.confidence) / 2

    @property
    def z(self) -> float:
        return float(-scipy.special.ndtri(self.tail))

    def t(self, freedom: float) -> float:
        return float(-scipy.special.stdtrit(freedom, self.tail))

    def generator(self) -> np.random.Generator:
        """A fresh stream each time, so equal tables get equal intervals in any order."""
        return np.random.default_rng(self.seed)


def wilson(hits: float, cases: float, level: Level) -> Interval:
    """Wilson's score interval for a proportion."""
    z = level.z
    centre = hits + z * z / 2
    half = z * math.sqrt(max(hits * (cases - hits), 0) / cases + z * z / 4)
    low = 0.0 if hits <= 0 else (centre - half) / (cases + z * z)
    return low, 1.0 if hits >= cases else (centre + half) / (cases + z * z)


def near_edge(hits: float, cases: float) -> bool:
    """Whether there are so few hits that Wilson's lower end covers too seldom."""
    return 0 < hits < min(2.5 if cases <= 50 else 3.5, cases / 2 + 0.01)


def proportion(hits: float, cases: float, level: Level) -> Interval:
    """Wilson's interval, with a one-sided Poisson bound within three cases of either end."""

    def lowest(x: float, bound: float) -> float:
        if not near_edge(x, cases):
            return bound
        return min(bound, float(scipy.special.gammaincinv(x, 2 * level.tail)) / cases)

    low, high = wilson(hits, cases, level)
    if near_edge(cases - hits, cases):
        high = 1 - lowest(cases - hits, 1 - high)
    return lowest(hits, low), high


def percentiles(draws: Array, level: Level) -> Array:
    """The central interval of draws along the first axis, leaving out undefined ones."""
    ordered = np.sort(draws, axis=0)
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
    cut = np.floor(level.tail * last).astype(int)
    return np.take_along_axis(ordered, np.stack([cut, last - cut]), axis=0)


def difference(
    a: float, a_range: Interval, b: float, b_range: Interval, *, correlation: float = 0.0
) -> Interval:
    """An interval for a - b from the two intervals (Newcombe's hybrid score, or MOVER)."""

    def reach(x: float, y: float) -> float:
        return math.sqrt(max(x * x + y * y - 2 * correlation * x * y, 0))

    return (
        a - b - reach(a - a_range[0], b_range[1] - b),
        a - b + reach(a_range[1] - a, b - b_range[0]),
    )


def quotient(a: float, a_range: Interval, b: float, b_range: Interval) -> Interval:
    """An interval for a / b from the intervals of two independent positive estimates."""
    b_low, b_high = b_range

    def gap(candidate: float) -> Interval:
        """The interval of a - candidate × b, which holds 0 for every quotient that fits."""
        return difference(a, a_range, candidate * b, (candidate * b_low, candidate * b_high))

    return (
        solve(lambda candidate: -gap(candidate)[0], 0, a / b),
        solve(lambda candidate: -gap(candidate)[1], a / b, a_range[1] / b_low),
    )


def solve(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function crosses zero, or the end nearest to that.

    Regula falsi (Illinois), since importing scipy.optimize would add a tenth to a small build.
    """
    below, above = rising(low), rising(high)
    if below >= 0 or above <= 0:
        return low if below >= 0 else high
    width, side = high - low, 0
    for step in range(200):
        share = 0.5 if step % 4 == 0 else below / (below - above)
        guess = low + share * (high - low)
        value = rising(guess)
        if value < 0:
            low, below, above = guess, value, above / 2 if side < 0 else above
        else:
            high, above, below = guess, value, below / 2 if side > 0 else below
        side = -1 if value < 0 else 1
        if value == 0 or high - low < 1e-11 * width:
            break
    return guess


def skewed_mean(mean: float, variance: float, step: float, level: Level) -> Interval:
    """A mid-p gamma interval for a mean of losses, most of them small and a few large.

    It mixes the data as seen with the data plus one more large loss, of size `step`.
    """
    parts = [(mean, variance), (mean + step, variance + step * step)]

    def below(x: float) -> float:
        shares = (
            scipy.special.gammainc(m * m / v, x * m / v) if m > 0 and v > 0 else x >= m
            for m, v in parts
        )
        return float(sum(shares)) / 2

    top = mean + step + 20 * math.sqrt(parts[1][1])
    return (
        solve(lambda x: below(x) - level.tail, 0, mean),
        solve(lambda x: below(x) - 1 + level.tail, mean, top),
    )


def absolute_sum_bound(gaps: Array, variances: Array, z: float) -> float:
    """One end of an interval for the sum of absolute gaps, which noise alone makes positive.

    It is the sum, with the gaps shrunk or stretched, that the one seen lies `z` deviations above.
    """
    sizes, errors = np.abs(gaps), np.sqrt(np.maximum(variances, 1e-300))
    seen = float(sizes.sum())

    def true_gaps(shift: float) -> Array:
        return np.asarray(np.maximum(sizes + shift * errors, 0))

    def surplus(shift: float) -> float:
        gap = true_gaps(shift)
        t = np.minimum(gap / errors, 30)
        bias = errors * math.sqrt(2 / math.pi) * np.exp(-t * t / 2) - 2 * gap * scipy.special.ndtr(
            -t
        )
        spread = np.maximum(variances - bias * (2 * gap + bias), 0).sum()
        return float((gap + bias).sum() + z * math.sqrt(spread)) - seen

    return float(true_gaps(solve(surplus, -10, 10)).sum())
