"""Find the rows that two models were both tested on."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.data.keys import match, paired_hash, repeated
from reportgen.data.sample import Sample, same_labels
from reportgen.results import Pairing
from reportgen.stats.arrays import Array


@dataclass(frozen=True, kw_only=True)
class Match:
    """`rows` holds each side's shared rows in step; None if that is all of both, as they are."""

    pairing: Pairing
    rows: tuple[Array, Array] | None = None


def _equal(a: Array | None, b: Array | None) -> bool:
    return a is b or (a is not None and b is not None and np.array_equal(a, b))


def pair(names: tuple[str, str], a: Sample, b: Sample, classes: int) -> Match:
    by: Literal["id", "line"] | None = None
    rows = None
    if (
        a.source is not None
        and a.source == b.source
        and _equal(a.positions, b.positions)
        and len(a) == len(b)
    ):
        by = "id" if a.ids is not None else "line"
    elif a.source is not None and a.source == b.source and a.ids is None:
        own, other = (np.arange(len(s)) if s.positions is None else s.positions for s in (a, b))
        by, rows = "line", _shared(own, other)
    elif a.design.count is None and b.design.count is None:
        if a.ids is not None and b.ids is not None:
            by = "id"
            rows = None if _equal(a.ids, b.ids) else _shared(_keys(a, b), _keys(b, a))
        elif _equal(a.truth, b.truth) and _equal(a.positions, b.positions):
            by = "line"
    unmatched = Pairing(
        a=names[0],
        b=names[1],
        by=None,
        shared=0,
        only_a=a.cases,
        only_b=b.cases,
        disagreements=0,
        same_test_set=False,
    )
    if by is None:
        sizes = [s.class_sizes(classes) for s in (a, b)]
        return Match(pairing=replace(unmatched, same_test_set=_equal(*sizes)))
    if rows is None and _equal(a.truth, b.truth):
        return Match(
            pairing=replace(
                unmatched, by=by, shared=a.cases, only_a=0, only_b=0, same_test_set=True
            )
        )
    own, other = rows or (np.arange(len(a)), np.arange(len(b)))
    agree = same_labels(a.truth[own], b.truth[other])
    design = a.design.take(own)
    shared, disagreements = design.cases(agree), design.cases(~agree)
    only_a, only_b = (s.cases - shared - disagreements for s in (a, b))
    pairing = replace(
        unmatched,
        by=by if shared else None,
        shared=shared,
        only_a=only_a,
        only_b=only_b,
        disagreements=disagreements,
        same_test_set=not (only_a or only_b or disagreements),
    )
    return Match(pairing=pairing, rows=(own[agree], other[agree]))


def _keys(sample: Sample, other: Sample) -> Array:
    """A key for each row: its id, with its run, and its turn if the id still repeats."""
    assert sample.ids is not None
    keys = sample.ids
    if (
        sample.run
        and other.run
        and sample.design.cluster is not None
        and sample.run.levels == other.run.levels
        and len(repeated(keys))
    ):
        keys = paired_hash(keys, sample.run.codes)
    turn = np.zeros(len(keys), int)
    if len(repeated(keys)):
        order = np.argsort(keys, kind="stable")
        turn[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return paired_hash(keys, turn)


def _shared(own: Array, other: Array) -> tuple[Array, Array]:
    partners = match(own, other)
    return np.flatnonzero(partners >= 0), partners[partners >= 0]
