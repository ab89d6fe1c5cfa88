"""The population stability index, and the deciles that it is usually taken on."""

import numpy as np
import scipy

from reportgen.stats import intervals
from reportgen.stats.arrays import Array, Interval, dot
from reportgen.stats.intervals import Level

TENTHS = np.arange(1, 10) / 10
NORMAL_FROM = 1e4  # a chi-square so large has a normal square root


def deciles(values: Array, mass: Array | None, cases: float) -> Array:
    """The distinct cut points. A value that spans several of them gets a bin to itself."""
    cuts, times = np.unique(_tenths(values, mass, cases), return_counts=True)
    return np.union1d(cuts, np.nextafter(cuts[times > 1], -np.inf))


def _tenths(values: Array, mass: Array | None, cases: float) -> Array:
    """Interpolated as numpy's quantiles are, with `mass` scaled to `cases`."""
    if mass is None:
        return np.asarray(np.quantile(values, TENTHS))
    order = np.argsort(values, kind="stable")
    passed = np.cumsum(mass[order]) * (cases / mass.sum())
    place = (cases - 1) * TENTHS
    lower, upper = (
        values[order[np.searchsorted(passed, rank + 0.5).clip(max=len(values) - 1)]]
        for rank in (np.floor(place), np.ceil(place))
    )
    return np.asarray(lower + (upper - lower) * (place - np.floor(place)))


def stability_index(before: Array, after: Array) -> float:
    """The population stability index of two rows of counts. An empty bin gets half a case."""
    used = before + after > 0
    then, now = (np.where(counts > 0, counts, 0.5)[used] for counts in (before, after))
    p, q = then / then.sum(), now / now.sum()
    return dot(q - p, np.log(q / p))


def stability_interval(index: float, *, unit: float, freedom: int, level: Level) -> Interval:
    """For the index of the two populations. `unit` is 1/n + 1/m.

    Counted in units, the index of two samples is a noncentral chi-square.
    """
    seen = index / unit
    if seen > NORMAL_FROM or not freedom:
        root = np.sqrt(seen) + np.array([-level.z, level.z])
        return unit * max(float(root[0]), 0) ** 2, unit * float(root[1]) ** 2

    def end(share_below: float) -> float:
        def surplus(true: float) -> float:
            below = (
                scipy.special.chndtr(seen, freedom, true)
                if true
                else scipy.special.chdtr(freedom, seen)
            )
            return share_below - float(below)

        return unit * intervals.solve(surplus, 0, (np.sqrt(seen) + 2 * level.z) ** 2)

    return end(1 - level.tail), end(level.tail)
