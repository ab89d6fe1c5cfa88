"""A difference with its interval and its p-value.

Each method gives both, so the interval leaves out zero exactly when the p-value is below its level.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.stats import intervals, significance
from reportgen.stats.arrays import Array, Interval
from reportgen.stats.intervals import Level

UNPAIRED = "MOVER, unpaired"  # the method of `mover` without a correlation


@dataclass(frozen=True, kw_only=True)
class Difference:
    value: float
    interval: Interval
    p_value: float


def wald(value: float, variance: float, level: Level, *, freedom: float = math.inf) -> Difference:
    """The estimate, give or take some standard errors: Student's t, or z without `freedom`."""
    error = math.sqrt(variance)
    if math.isinf(freedom) or not error:
        quantile, p_value = level.z, significance.two_sided(value, variance)
    else:
        quantile, p_value = (
            level.t(freedom),
            float(2 * scipy.special.stdtr(freedom, -abs(value) / error)),
        )
    reach = quantile * error
    return Difference(value=value, interval=(value - reach, value + reach), p_value=p_value)


def tango(only_a: float, only_b: float, cases: float, level: Level) -> Difference:
    """Tango's (1998) score interval for two rates on the same cases. Its test is McNemar's.

    `only_a` and `only_b` count the cases that just one of the two gets right.
    """

    def variance(candidate: float, ahead: float, behind: float) -> float:
        """Of `ahead - behind`, at the likeliest table whose difference is `candidate`."""
        linear = (2 * cases - ahead + behind) * candidate - ahead - behind
        root = math.sqrt(max(linear**2 + 8 * cases * behind * candidate * (1 - candidate), 0))
        share_behind = (root - linear) / (4 * cases)
        return max(cases * (2 * share_behind + candidate * (1 - candidate)), 0)

    def lower_end(ahead: float, behind: float) -> float:
        def surplus(candidate: float) -> float:
            reach = level.z * math.sqrt(variance(candidate, ahead, behind))
            return cases * candidate + reach - (ahead - behind)

        # Where the variance is zero at the estimate, that is a root too, and not the one wanted.
        inside = (ahead - behind - 1e-3 * min(level.z**2, 1)) / cases
        return intervals.solve(surplus, -1, max(inside, -1))

    return Difference(
        value=(only_a - only_b) / cases,
        interval=(lower_end(only_a, only_b), -lower_end(only_b, only_a)),
        p_value=significance.two_sided(only_a - only_b, only_a + only_b),
    )


def mover(
    first: tuple[float, float, float],
    second: tuple[float, float, float],
    level: Level,
    *,
    correlation: float = 0.0,
) -> Difference:
    """From two estimates, each a value and its interval's ends (Zou and Donner 2008).

    The test's standard error is the one that the end facing zero implies.
    """
    value = first[0] - second[0]
    low, high = intervals.difference(
        first[0], first[1:], second[0], second[1:], correlation=correlation
    )
    reach = value - low if value > 0 else high - value
    p_value = significance.two_sided(value, (reach / level.z) ** 2)
    return Difference(value=value, interval=(low, high), p_value=p_value)


def resampled_variance(each_run: Array, test_to_training: float) -> float:
    """Of the mean of runs that share training cases (Nadeau and Bengio 2003)."""
    return (1 / len(each_run) + test_to_training) * float(np.var(each_run, ddof=1))
