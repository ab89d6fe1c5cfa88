"""Deal a model's cases into those that are searched, and those that are held out to confirm."""

from dataclasses import replace

import numpy as np

from reportgen.analysis import features, lookalikes
from reportgen.data.keys import paired_hash
from reportgen.data.sample import Sample
from reportgen.stats.arrays import Array

MOST_SEARCHED, MOST_HELD_OUT = 40_000, 200_000  # cases, where that saves rows
KEY_FEATURES = 8  # enough to tell rows apart


def dealt(sample: Sample, seed: int) -> tuple[Sample, Sample]:
    """A subject or a copy is never on both sides. Subjects aside, the rows' order is immaterial."""
    searched, held_out = (min(0.5, most / len(sample)) for most in (MOST_SEARCHED, MOST_HELD_OUT))
    names = sorted(sample.features)
    keys = features.row_keys(sample.features[name] for name in names[:KEY_FEATURES])
    if len(names) > KEY_FEATURES and not _are_distinct(keys, sample):
        keys = features.row_keys(sample.features[name] for name in names)
    if sample.design.cluster is not None:
        keys = sample.design.cluster
    elif not _are_distinct(keys, sample):
        return _by_count(sample, keys, (searched, held_out), seed)
    luck = lookalikes.scrambled(keys, seed).view(np.uint64) / 2**64
    return sample.take(np.flatnonzero(luck < searched)), sample.take(
        np.flatnonzero(luck >= 1 - held_out)
    )


def _are_distinct(keys: Array, sample: Sample) -> bool:
    """Whether equal features mean a copy, and not just a common kind of case."""
    return 2 * len(np.unique(keys)) >= sample.cases


def _by_count(
    sample: Sample, keys: Array, shares: tuple[float, float], seed: int
) -> tuple[Sample, Sample]:
    """Cases that are alike in every way are interchangeable, so only their number is drawn."""
    sides = (own.reshape(len(sample), -1).T for own in (sample.truth, sample.predicted))
    for column in (*next(sides), *next(sides)):
        keys = paired_hash(keys, column)
    for numbers in (sample.score, sample.confidence, sample.design.weight):
        if numbers is not None:
            keys = paired_hash(keys, features.keys(numbers.reshape(len(sample), -1)[:, 0]))
    order = np.argsort(keys, kind="stable")
    count = np.ones(len(sample)) if sample.design.count is None else sample.design.count[order]
    _, starts, kind = np.unique(keys[order], return_index=True, return_inverse=True)
    totals, before = np.add.reduceat(count, starts), np.cumsum(count) - count
    before -= before[starts][kind]
    chances = [*shares, 1 - sum(shares)]
    first, second, _ = np.random.default_rng(seed).multinomial(totals.astype(np.int64), chances).T
    searched = (first[kind] - before).clip(0, count)
    held_out = ((first + second)[kind] - before).clip(0, count) - searched

    def part(cases: Array) -> Sample:
        some = sample.take(order[cases > 0])
        return (
            some
            if sample.design.count is None
            else replace(some, design=replace(some.design, count=cases[cases > 0]))
        )

    return part(searched), part(held_out)
