"""P-values. Counts may be fractions, as effective counts of a weighted sample are."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from reportgen.stats.arrays import Array, ratio

EXACT_BELOW = 5000  # above this many events the normal curve is as good as Fisher's sum
SMALLEST_EXPECTED = 5


def two_sided(difference: float, variance: float) -> float:
    if not variance > 0:
        return 1.0 if abs(difference) < 1e-12 or math.isnan(variance) else 0.0
    return float(2 * scipy.special.ndtr(-abs(difference) / math.sqrt(variance)))


def at_least(hits: float, cases: float, rate: float) -> float:
    """The exact binomial chance of `hits` or more."""
    return 1.0 if hits <= 0 else float(scipy.special.betainc(hits, max(cases - hits, 0) + 1, rate))


def binomial(hits: float, cases: float, rate: float) -> float:
    """The two-sided exact binomial test, by doubling the smaller tail."""
    return min(1.0, 2 * at_least(hits, cases, rate), 2 * at_least(cases - hits, cases, 1 - rate))


def jeffreys(hits: float, cases: float, rate: float) -> float:
    """The chance, under Jeffreys's prior, that the true rate is at most `rate`."""
    return float(
        scipy.special.betainc(hits + 0.5, max(cases - hits, 0) + 0.5, min(max(rate, 0), 1))
    )


def fisher_lower(hits: float, cases: float, other_hits: float, other_cases: float) -> float:
    """Fisher's one-sided test that the first rate is the lower one."""
    x, n, y, m = (round(v) for v in (hits, cases, other_hits, other_cases))
    events, total = x + y, n + m
    first, last = max(0, events - m), min(events, n)
    if first >= last:
        return 1.0
    if last - first > EXACT_BELOW:
        variance = n * m * events * (total - events) / (total * total * (total - 1))
        return float(scipy.special.ndtr((x + 0.5 - n * events / total) / math.sqrt(variance)))
    k = np.arange(first, last + 1, dtype=float)
    log = -(
        scipy.special.gammaln(k + 1)
        + scipy.special.gammaln(n - k + 1)
        + scipy.special.gammaln(events - k + 1)
        + scipy.special.gammaln(m - events + k + 1)
    )
    chance = np.exp(log - log.max())
    return min(1.0, float(chance[k <= x].sum() / chance.sum()))


def fisher(hits: float, cases: float, other_hits: float, other_cases: float) -> float:
    """Fisher's two-sided test, by doubling the smaller tail."""
    lower = fisher_lower(hits, cases, other_hits, other_cases)
    return min(1.0, 2 * lower, 2 * fisher_lower(other_hits, other_cases, hits, cases))


def stratified(
    hits: Array, cases: Array, other_hits: Array, other_cases: Array
) -> tuple[Array, Array]:
    """Mantel-Haenszel terms: each stratum's hits beyond expectation, and their variance."""
    total, events = cases + other_cases, hits + other_hits
    share, rate = np.nan_to_num(ratio(cases, total)), np.nan_to_num(ratio(events, total))
    finite = total / np.maximum(total - 1, 1)
    return hits - share * events, np.maximum(
        total * share * (1 - share) * rate * (1 - rate), 0
    ) * finite


def mantel_haenszel(excess: Array, variance: Array) -> float:
    """The two-sided test of a common direction, with a continuity correction."""
    return two_sided(max(abs(float(excess.sum())) - 0.5, 0), float(variance.sum()) or math.nan)


def homogeneity(a: Array, b: Array) -> float:
    """The chi-square test that two samples share one distribution over the last axis.

    Leading axes are strata. Categories too rare for the test are pooled.
    """
    statistic, freedom = 0.0, 0
    for x, y in zip(np.atleast_2d(a), np.atleast_2d(b), strict=True):
        n, m = x.sum(), y.sum()
        if min(n, m) < 2 * SMALLEST_EXPECTED:
            continue
        needed = SMALLEST_EXPECTED * (n + m) / min(n, m)
        rare = x + y < needed
        x, y = np.append(x[~rare], x[rare].sum()), np.append(y[~rare], y[rare].sum())
        kept = x + y >= needed
        statistic += float(((x * m - y * n)[kept] ** 2 / (x + y)[kept]).sum() / (n * m))
        freedom += max(int(kept.sum()) - bool((x + y)[~kept].sum() == 0), 0)
    return float(scipy.special.chdtrc(freedom, statistic)) if freedom else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted]


def bonferroni(p_value: float, looks: float) -> float:
    return min(1.0, p_value * max(looks, 1))
