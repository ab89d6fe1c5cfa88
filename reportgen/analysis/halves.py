"""Deal a model's cases into those that are searched, and those that are held out to confirm."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import features, lookalikes
from reportgen.data.keys import paired_hash
from reportgen.data.sample import Sample
from reportgen.stats.arrays import Array

MOST_SEARCHED, MOST_HELD_OUT = 40_000, 200_000  # cases, where that saves rows
COMMON = 20  # cases with equal features, from which they are a kind of case and not copies
KEY_FEATURES = 8  # enough to tell rows apart


def dealt(sample: Sample, seed: int) -> tuple[Sample, Sample]:
    """A subject or a copy is never on both sides. Subjects aside, the rows' order is immaterial."""
    shares = [min(0.5, most / len(sample)) for most in (MOST_SEARCHED, MOST_HELD_OUT)]
    count = sample.row_cases
    if sample.design.cluster is None:
        keys, common = _keys(sample, count)
    else:
        keys, common = sample.design.cluster, np.zeros(0, int)
    luck = lookalikes.scrambled(keys, seed).view(np.uint64) / 2**64
    searched, held_out = count * (luck < shares[0]), count * (luck >= 1 - shares[1])
    if len(common):
        order, *cases = _by_count(sample.outcomes(common), keys[common], shares, seed)
        searched[common[order]], held_out[common[order]] = cases
    return _part(sample, searched), _part(sample, held_out)


def _part(sample: Sample, cases: Array) -> Sample:
    some = sample.take(np.flatnonzero(cases))
    if sample.design.count is None:
        return some
    return replace(some, design=replace(some.design, count=cases[cases > 0]))


def _keys(sample: Sample, count: Array) -> tuple[Array, Array]:
    """A key for each row's features, and the rows that are of a common kind, and not copies."""
    columns = [sample.features[name] for name in sorted(sample.features)]
    keys = features.row_keys(columns[:KEY_FEATURES])
    common = np.flatnonzero(_are_common(keys, count))
    if len(common) and len(columns) > KEY_FEATURES:
        keys[common] = features.row_keys(column[common] for column in columns)
        common = common[_are_common(keys[common], count[common])]
    return keys, common


def _are_common(keys: Array, count: Array) -> Array:
    _, kind = np.unique(keys, return_inverse=True)
    return np.asarray(np.bincount(kind, count)[kind] >= COMMON)


def _by_count(
    sample: Sample, keys: Array, shares: Sequence[float], seed: int
) -> tuple[Array, Array, Array]:
    """An order of the rows, and in that order each one's cases that are searched and held out.

    Cases that are alike in every way are interchangeable, so only their number is drawn.
    """
    sides = (own.reshape(len(sample), -1).T for own in (sample.truth, sample.predicted))
    for column in (*next(sides), *next(sides)):
        keys = paired_hash(keys, column)
    for numbers in (sample.score, sample.confidence, sample.design.weight):
        if numbers is not None:
            keys = paired_hash(keys, features.keys(numbers.reshape(len(sample), -1)[:, 0]))
    order = np.argsort(keys, kind="stable")
    count = sample.row_cases[order]
    _, starts, kind = np.unique(keys[order], return_index=True, return_inverse=True)
    totals, before = np.add.reduceat(count, starts), np.cumsum(count) - count
    before -= before[starts][kind]
    chances = [*shares, 1 - sum(shares)]
    first, second, _ = np.random.default_rng(seed).multinomial(totals.astype(np.int64), chances).T
    searched = (first[kind] - before).clip(0, count)
    return order, searched, ((first + second)[kind] - before).clip(0, count) - searched
