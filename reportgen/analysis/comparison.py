"""Is one model really better? Differences in the headline metrics, paired where possible.

Each interval joins the two models' own intervals (MOVER), narrowed by how strongly their errors
go together on shared rows.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.pairing import Match, pair
from reportgen.metrics import HEADLINE, METRICS
from reportgen.results import Comparison, Estimate, Pairing
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import CHUNK, Array, combine, dot, ratio, tally
from reportgen.stats.confusion import Confusion
from reportgen.stats.design import Design
from reportgen.stats.two_by_two import Cells

MCNEMAR = {"accuracy": None, "recall": 1, "specificity": 0}  # metric -> the class it is among
STEP = 1e-6
# The shares of an extra discordant case that the coverage study calls for.
DISCORD, AUC_DISCORD = 0.5, 0.15


@dataclass(frozen=True, kw_only=True)
class Side:
    """One model's influence functions, kept for all the pairs it is in."""

    evaluation: Evaluation

    @cached_property
    def gradients(self) -> dict[str, Array]:
        """For each label metric, its slope in every class's tp, fn and fp."""
        e, k = self.evaluation, self.evaluation.classes
        margins = np.array(e.confusion.cells[:3])
        step = _steps(e.confusion)
        moved = margins + (np.eye(3 * k).reshape(-1, 3, k) * step)
        tp, fn, fp = np.concatenate([margins[None], moved]).transpose(1, 0, 2)
        cells = Cells(tp=tp, fn=fn, fp=fp, tn=(tp + fn).sum(axis=1, keepdims=True) - tp - fn - fp)
        found = {}
        for metric in e.headline:
            if (values := e.values_of(metric, cells)) is not None:
                change = (values[1:] - values[0]).reshape(3, k)
                found[metric] = np.nan_to_num(np.where(step > 0, ratio(change, step), 0))
        return found

    @cached_property
    def _without_strays(self) -> "Side":
        return Side(evaluation=self.evaluation.without_strays)

    def without(self, classes: Array) -> "Side":
        """Without the cases of the classes that a mask selects."""
        e = self.evaluation
        if np.array_equal(classes, e.strays):
            return self._without_strays
        return Side(evaluation=e.without(classes[e.sample.truth]))

    def influence(self, metric: str, truth: Array, predicted: Array) -> Array:
        tp, fn, fp = self.gradients[metric]
        return np.asarray(np.where(truth == predicted, tp[truth], fn[truth] + fp[predicted]))


def _steps(confusion: Confusion) -> Array:
    """How far each class's tp, fn and fp are moved to find a slope.

    A class without cases gets no tp or fn: the least bit would add it to every average.
    """
    cells = confusion.cells
    margins = np.array(cells[:3])
    small = STEP * np.maximum(margins.sum(axis=0), margins.sum() / (1000 * confusion.classes))
    occurs = cells.positives > 0
    # Among several classes, one that is never predicted counts with a precision of 0, which leaps
    # to 1 with the lightest hit. That has no slope, so what a whole case does is taken instead.
    leaps = occurs & (cells.tp + cells.fp == 0) & (confusion.classes > 2)
    hit = np.where(leaps, ratio(cells.positives, confusion.class_rows), small * occurs)
    return np.stack([hit, small * occurs, small])


class Tested(NamedTuple):
    """A test of a difference, and the correlation of the two estimates that it compares."""

    name: str
    p_value: float
    correlation: float = 0.0


def compare(
    models: Mapping[str, Evaluation], champion: str | None, classes: Sequence[str]
) -> tuple[list[Pairing], list[Comparison]]:
    sides = {name: Side(evaluation=evaluation) for name, evaluation in models.items()}
    pairs = (
        [(name, champion) for name in models if name != champion]
        if champion
        else combinations(models, 2)
    )
    pairings = []
    comparisons: list[Comparison] = []
    for a, b in pairs:
        found = pair((a, b), models[a].sample, models[b].sample, models[a].classes)
        pairings.append(found.pairing)
        comparisons += _differences(found, sides[a], sides[b], classes)
    for metric in {c.metric for c in comparisons}:
        tested = {
            i: c.p_value
            for i, c in enumerate(comparisons)
            if c.metric == metric and c.p_value is not None
        }
        for i, adjusted in zip(tested, significance.holm(list(tested.values())), strict=True):
            comparisons[i] = replace(comparisons[i], p_adjusted=adjusted)
    return pairings, comparisons


def _differences(found: Match, a: Side, b: Side, classes: Sequence[str]) -> list[Comparison]:
    pairing = found.pairing
    if pairing.by and found.rows:
        a, b = (
            Side(evaluation=side.evaluation.of_rows(rows))
            for side, rows in zip((a, b), found.rows, strict=True)
        )
    metrics = [
        metric
        for metric in HEADLINE[a.evaluation.task]
        if metric != "top_2_accuracy" and all(metric in s.evaluation.headline for s in (a, b))
    ]
    compared = {c.metric: c for c in _compared(pairing, a, b, metrics)}
    strays = a.evaluation.strays | b.evaluation.strays
    if strays.any() and all(s.evaluation.confusion.class_rows[~strays].any() for s in (a, b)):
        # One case would hold as much of these averages as a whole class, and drown any lead.
        swayed = [metric for metric in metrics if METRICS[metric].by_class]
        for c in _compared(pairing, a.without(strays), b.without(strays), swayed):
            compared[c.metric] = replace(c, without=tuple(compress(classes, strays)))
    return list(compared.values())


def _compared(pairing: Pairing, a: Side, b: Side, metrics: Sequence[str]) -> Iterator[Comparison]:
    joint = _Joint.of(a.evaluation, b.evaluation) if pairing.by else None
    for metric in metrics:
        x, y = a.evaluation.headline[metric], b.evaluation.headline[metric]
        if x.defined and y.defined:
            tested = joint.test(metric, a, b) if joint else _unpaired(metric, a, b)
            interval = intervals.difference(
                x.value, (x.low, x.high), y.value, (y.low, y.high), correlation=tested.correlation
            )
            method = "MOVER, paired" if joint else "Newcombe hybrid score, unpaired"
            difference = Estimate.of(x.value - y.value, interval, method)
        else:
            name, cause = (pairing.b, y.reason) if x.defined else (pairing.a, x.reason)
            difference, tested = Estimate.undefined(f"for {name}, {cause}"), None
        yield Comparison(
            a=pairing.a,
            b=pairing.b,
            metric=metric,
            difference=difference,
            test=tested.name if tested else "none",
            p_value=tested.p_value if tested else None,
            p_adjusted=None,
        )


def _unpaired(metric: str, a: Side, b: Side) -> Tested:
    first, second = a.evaluation, b.evaluation
    if (x := first.rate(metric)) and (y := second.rate(metric)):
        p_value = significance.fisher(x.hits, x.cases, y.hits, y.cases)
        return Tested(name="Fisher's exact, unpaired", p_value=p_value)
    low, high = sorted((first.headline[metric], second.headline[metric]), key=lambda e: e.value)
    error = math.hypot(high.value - high.low, low.high - low.value) / first.level.z
    p_value = significance.two_sided(high.value - low.value, error**2)
    return Tested(name="z test from the two intervals, unpaired", p_value=p_value)


@dataclass(frozen=True, kw_only=True)
class _Joint:
    """Shared rows, merged by (truth, one prediction, the other) unless clusters keep them apart."""

    truth: Array
    a: Array
    b: Array
    design: Design
    squares: Array | None

    @classmethod
    def of(cls, a: Evaluation, b: Evaluation) -> "_Joint":
        first, second, k = a.sample, b.sample, a.classes
        if first.design.cluster is not None:
            return cls(
                truth=first.truth,
                a=first.predicted,
                b=second.predicted,
                design=first.design,
                squares=None,
            )
        keys = combine(combine(first.truth, k, first.predicted, k), k * k, second.predicted, k)
        cells, keys = (
            (np.arange(k**3), keys) if k**3 <= CHUNK else np.unique(keys, return_inverse=True)
        )
        squares = tally(keys, len(cells), first.design.squares)
        cells = cells[squares > 0].astype(int)
        return cls(
            truth=cells // (k * k),
            a=cells // k % k,
            b=cells % k,
            design=first.design,
            squares=squares[squares > 0],
        )

    def _variance(self, influence: Array) -> float:
        return (
            self.design.variance(influence)
            if self.squares is None
            else dot(influence**2, self.squares)
        )

    def test(self, metric: str, a: Side, b: Side) -> Tested:
        gap = a.evaluation.headline[metric].value - b.evaluation.headline[metric].value
        if metric not in a.gradients:
            u, v = a.evaluation.auc_influence, b.evaluation.auc_influence
            own, other, apart = map(self.design.variance, (u, v, u - v))
            # One more case that the models rank very differently.
            largest = max(float(np.abs(u).max()), float(np.abs(v).max()))
            extra = AUC_DISCORD * largest**2 * self._unit(a)
            correlation = _correlation(own, other, apart, extra)
            p_value = significance.two_sided(gap, apart)
            return Tested(name="DeLong", p_value=p_value, correlation=correlation)
        u, v = a.influence(metric, self.truth, self.a), b.influence(metric, self.truth, self.b)
        own, other, apart = map(self._variance, (u, v, u - v))
        # One more case, in the class where it matters most, that only one model gets right.
        tp, fn, fp = (a.gradients[metric] + b.gradients[metric]) / 2
        swing = tp - fn - fp[a.evaluation.confusion.possible].mean()
        extra = DISCORD * float(np.abs(swing).max()) ** 2 * self._unit(a)
        correlation = _correlation(own, other, apart, extra)
        if self.design.simple and metric in MCNEMAR and self.squares is not None:
            among = self.squares * (1 if MCNEMAR[metric] is None else self.truth == MCNEMAR[metric])
            right_a, right_b = self.a == self.truth, self.b == self.truth
            p_value = significance.mcnemar(
                among[right_a & ~right_b].sum(), among[right_b & ~right_a].sum()
            )
            return Tested(name="exact McNemar", p_value=p_value, correlation=correlation)
        p_value = significance.two_sided(gap, apart + extra)
        return Tested(name="paired z test", p_value=p_value, correlation=correlation)

    def _unit(self, side: Side) -> float:
        """The squared weight of one more case of the rarest class."""
        if self.design.simple:
            return 1.0
        confusion = side.evaluation.confusion
        sizes = confusion.cells.positives
        rarest = int(np.where(sizes > 0, sizes, np.inf).argmin())
        return float(confusion.against_rest(rarest).units[:2].min()) ** 2


def _correlation(own: float, other: float, apart: float, extra: float) -> float:
    """With `extra` disagreement added, so that a run of agreement cannot close the interval."""
    scale = 2 * math.sqrt((own + extra / 2) * (other + extra / 2))
    return float(np.clip((own + other - apart) / scale, -1, 1)) if scale else 0.0
