"""How much a difference between two models on the same rows varies from sample to sample."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.influences import influence
from reportgen.stats.arrays import CHUNK, Array, combine, dot, ratio, tally
from reportgen.stats.confusion import Confusion
from reportgen.stats.design import Design
from reportgen.stats.linearised import Linearised
from reportgen.stats.two_by_two import Cells

STEP = 1e-6
# The variance of the gap between two places in a ranking, each drawn evenly from 0 to 1.
RANDOM_PLACES = 1 / 6
MEANS_OF_ALL_CASES = ("brier", "log_loss", "ece", "top_2_accuracy")


@dataclass(frozen=True, kw_only=True)
class Side:
    """One model's influence functions, kept for all the pairs it is in."""

    evaluation: Evaluation

    @cached_property
    def gradients(self) -> dict[str, Array]:
        """For each label metric, its slope in every class's tp, fn and fp."""
        e, k = self.evaluation, self.evaluation.classes
        if all(e.values_of(metric, e.tables.cells) is None for metric in e.headline):
            return {}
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
    def by_case(self) -> dict[str, Linearised]:
        """The metrics that are made case by case."""
        e = self.evaluation
        return {metric: own for metric in e.headline if (own := e.linearised(metric))}

    @cached_property
    def _without_strays(self) -> "Side":
        return Side(evaluation=self.evaluation.without_strays)

    def without(self, classes: Array) -> "Side":
        """Without the cases of the classes that a mask selects."""
        e = self.evaluation
        if np.array_equal(classes, e.strays):
            return self._without_strays
        return Side(evaluation=e.without(classes[e.sample.truth]))

    def swing(self, metric: str) -> Array:
        """For each class, how far a label metric moves if a unit of its mass turns right."""
        tp, fn, fp = self.gradients[metric]
        return np.asarray(tp - fn - fp[self.evaluation.confusion.possible].mean())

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


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Rows by their truth and the two predictions. `squares` is there if equal rows are merged."""

    truth: Array
    a: Array
    b: Array
    squares: Array | None = None


@dataclass(frozen=True, kw_only=True)
class Paired:
    """Two models whose rows are in step."""

    a: Side
    b: Side
    design: Design

    def under(self, design: Design) -> "Paired":
        return replace(self, design=design)

    @cached_property
    def _cases(self) -> Cases:
        first, second = self.a.evaluation.sample, self.b.evaluation.sample
        if self.design.cluster is not None:
            return Cases(truth=first.truth, a=first.predicted, b=second.predicted)
        k = self.a.evaluation.classes
        keys = combine(combine(first.truth, k, first.predicted, k), k * k, second.predicted, k)
        cells, keys = (
            (np.arange(k**3), keys) if k**3 <= CHUNK else np.unique(keys, return_inverse=True)
        )
        squares = tally(keys, len(cells), self.design.squares)
        cells = cells[squares > 0].astype(int)
        return Cases(
            truth=cells // (k * k), a=cells // k % k, b=cells % k, squares=squares[squares > 0]
        )

    def discordant(self, among: int | None) -> tuple[float, float, float]:
        """Of one class's cases, or of all: those only `a` gets right, only `b`, and how many."""
        cases = self._cases
        assert self.design.simple and cases.squares is not None
        counts = cases.squares if among is None else cases.squares * (cases.truth == among)
        right_a, right_b = cases.a == cases.truth, cases.b == cases.truth
        only_a, only_b = counts[right_a & ~right_b].sum(), counts[right_b & ~right_a].sum()
        return float(only_a), float(only_b), float(counts.sum())

    def variance(self, metric: str) -> float:
        """The delta method's variance of the difference. For ROC AUC that is DeLong's."""
        if metric in self.a.gradients:
            own, other = self._influences(metric)
            return self._variance_of(own - other)
        if of_scores := self._of_scores(metric):
            return self.design.variance(of_scores[0] - of_scores[1])
        figures = (side.evaluation.headline[metric] for side in (self.a, self.b))
        return sum(((e.high - e.low) / (2 * self.a.evaluation.level.z)) ** 2 for e in figures)

    def correlation(self, metric: str) -> float | None:
        """Of the two estimates, with the allowance as a case on which they differ.

        None where the metric has no influences to tell it from.
        """
        if metric in self.a.gradients:
            u, v = self._influences(metric)
            own, other, apart = map(self._variance_of, (u, v, u - v))
        elif of_scores := self._of_scores(metric):
            u, v = of_scores
            own, other, apart = map(self.design.variance, (u, v, u - v))
        else:
            return None
        extra = self.allowance(metric) / 2
        scale = 2 * math.sqrt((own + extra) * (other + extra))
        return float(np.clip((own + other - apart) / scale, -1, 1)) if scale else 0.0

    def _of_scores(self, metric: str) -> tuple[Array, Array] | None:
        if metric in self.a.by_case:
            return self.a.by_case[metric].influence, self.b.by_case[metric].influence
        own, other = (influence(side.evaluation, metric) for side in (self.a, self.b))
        return None if own is None or other is None else (own, other)

    def _influences(self, metric: str) -> tuple[Array, Array]:
        cases = self._cases
        own = self.a.influence(metric, cases.truth, cases.a)
        return own, self.b.influence(metric, cases.truth, cases.b)

    def _variance_of(self, influence: Array) -> float:
        squares = self._cases.squares
        return self.design.variance(influence) if squares is None else dot(influence**2, squares)

    def allowance(self, metric: str) -> float:
        """The variance that one more case would add, in the class where it matters most.

        Without it, a small sample on which the models happen to agree would prove them equal. For
        a metric of labels, only one model gets the case right; for one of scores, both rank it
        at random.
        """
        if metric in self.a.gradients:
            squared = (self.a.swing(metric) ** 2 + self.b.swing(metric) ** 2) / 2
            return float((squared * self._units**2).max())
        if metric in self.a.by_case:
            return max(side.by_case[metric].step for side in (self.a, self.b)) ** 2
        sizes = self.a.evaluation.tables.cells.positives
        if metric in MEANS_OF_ALL_CASES:
            return RANDOM_PLACES * float(self._units.max() / sizes.sum()) ** 2
        occurs = sizes > 0
        averaged = 1 if occurs.sum() == 2 else int(occurs.sum())
        return RANDOM_PLACES * float((self._units[occurs] / sizes[occurs]).max() / averaged) ** 2

    @cached_property
    def _units(self) -> Array:
        """For each class, the mass of one more independent case."""
        e = self.a.evaluation
        if self.design.simple:
            return np.ones(e.classes)
        truth, mass = e.sample.truth, self.design.mass
        if truth.ndim > 1:
            cases = np.array([e.effective_cases(label) for label in range(e.classes)])
            return np.asarray(np.nan_to_num(ratio(e.tables.cells.positives, cases)))
        if self.design.cluster is None:
            squares = tally(truth, e.classes, self.design.squares)
        else:
            keys = combine(self.design.cluster, self.design.clusters, truth, e.classes)
            filled, keys = np.unique(keys, return_inverse=True)
            squares = tally(filled % e.classes, e.classes, tally(keys, len(filled), mass) ** 2)
        return np.asarray(np.nan_to_num(ratio(squares, e.confusion.cells.positives)))
