"""A few cases that lie apart from all the others, and must not decide what is said of them."""

from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Array, tally

STRAY_CLASS_CASES = 4  # the most that a stray class has
STRAY_CLASS_RATIO = 10  # unless it has just one, the proper classes are this many times its size
STRAY_CLASS_SHARE = 0.005  # the most that the stray classes hold together

# Slips of the hand are few, and may lie near. A placeholder such as 1970-01-01 can fill many rows,
# but lies far off. Shares are of all cases, at each end.
SLIPS, SLIP_SHARE, PLACEHOLDER_SHARE = 5, 0.001, 0.05
SLIP_DAYS, SLIP_SPANS = 31, 0.1  # the least gap: in days, and in lengths of the other dates' range
PLACEHOLDER_DAYS, PLACEHOLDER_SPANS = 5 * 365, 2
USUAL_GAPS = 10  # and in the widest gap nearer the bulk, since dates may be yearly or thin out


def stray_classes(cases: Array, mass: Array) -> Array:
    """Whether each class is a stray, from its independent cases and its mass."""
    proper = cases[cases > STRAY_CLASS_CASES]
    if len(proper) < 2:
        return np.zeros(len(cases), bool)
    most = np.clip(proper.min() // STRAY_CLASS_RATIO, 1, STRAY_CLASS_CASES)
    tiny = (cases > 0) & (cases <= most)
    return np.asarray(tiny & (mass[tiny].sum() <= STRAY_CLASS_SHARE * mass.sum()))


class Reach(NamedTuple):
    """The first and the last of some days, counted from 1970."""

    first: int
    last: int


def stray_dates(time: Array, count: Array | None) -> Array:
    """Whether each row's date is cut off from the bulk of the dates by a long, empty gap."""
    days = time.astype("datetime64[D]").view(np.int64)
    if count is None:
        distinct, cases = np.unique(days, return_counts=True)
    else:
        distinct, day = np.unique(days, return_inverse=True)
        cases = tally(day, len(distinct), count)
    total = cases.sum()
    placeholders = PLACEHOLDER_SHARE * total
    slips = min(max(SLIPS, SLIP_SHARE * total), placeholders)
    far = _reach(distinct, cases, few=placeholders, days=PLACEHOLDER_DAYS, spans=PLACEHOLDER_SPANS)
    left = (distinct >= far.first) & (distinct <= far.last)
    near = _reach(distinct[left], cases[left], few=slips, days=SLIP_DAYS, spans=SLIP_SPANS)
    return np.asarray((days < near.first) | (days > near.last))


def _reach(distinct: Array, cases: Array, *, few: float, days: int, spans: float) -> Reach:
    """From all but a `few` cases at each end, outwards as far as the first long gap."""
    start = int(np.searchsorted(np.cumsum(cases), few, "right"))
    end = len(cases) - 1 - int(np.searchsorted(np.cumsum(cases[::-1]), few, "right"))
    gaps, least = np.diff(distinct), max(days, spans * (distinct[end] - distinct[start]))
    usual = gaps[start:end].max(initial=0)

    def crossed(outwards: Array) -> int:
        widest_so_far = np.maximum.accumulate(np.append(usual, outwards))[:-1]
        long = outwards > np.maximum(least, USUAL_GAPS * widest_so_far)
        return int(np.flatnonzero(long).min(initial=len(outwards)))

    first, last = start - crossed(gaps[:start][::-1]), end + crossed(gaps[end:])
    return Reach(int(distinct[first]), int(distinct[last]))
