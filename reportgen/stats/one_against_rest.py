"""Scores by class: each class against the rest, and averages over them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats import ranking
from reportgen.stats.arrays import Array, Interval
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level
from reportgen.stats.ranking import Ranking, Statistic
from reportgen.stats.scores import Scores

EQUAL_WEIGHTS = ("macro", "ovo")  # the averages in which every class counts the same


class Bounded(NamedTuple):
    value: float
    interval: Interval


class OneClass(NamedTuple):
    auc: Bounded
    average_precision: Bounded


@dataclass(kw_only=True)
class RunningMean:
    """A mean over the classes, and each row's influence on it, added up class by class."""

    influence: Array
    value: float = 0.0
    bias: float = 0.0

    def add(self, share: float, value: float, influence: Array, bias: float = 0) -> None:
        self.bias += share * bias
        self.value += share * value
        self.influence += share * influence


@dataclass(frozen=True, kw_only=True)
class ByClass:
    """`each` lacks the classes that have no cases, or all of them. Means are by kind."""

    each: dict[int, OneClass]
    auc: dict[str, RunningMean]
    average_precision: dict[str, RunningMean]


@dataclass(frozen=True, kw_only=True)
class OneAgainstRest(ABC):
    truth: Array
    design: Design
    level: Level

    @abstractmethod
    def _by_true_class(self, weights: Array | None) -> Array:
        """The weight of each class's rows."""

    @abstractmethod
    def _column(self, target: int) -> tuple[Array, Array]:
        """Whether each row is of a class, and its score for that class."""

    @abstractmethod
    def _pairs(self) -> tuple[Array, Array]:
        """The same for all classes, with a column for each."""

    @property
    def _true_classes(self) -> Array | int:
        """How many each row has."""
        return 1

    def _against_each(self, steps: Ranking) -> tuple[float, Array] | None:
        return None

    def why_no_mean(self, kind: str) -> str:
        """Empty where that kind of average can be taken."""
        return "" if np.count_nonzero(self.totals) > 1 else "only one class occurs"

    @cached_property
    def totals(self) -> Array:
        return self._by_true_class(self.design.mass)

    def against_rest(self, target: int) -> Ranking | None:
        """None where the class has no cases, or all of them."""
        outcome, column = self._column(target)
        scores = Scores.of(outcome, np.ascontiguousarray(column), self.design)
        return Ranking.of(scores) if scores.both_classes else None

    @cached_property
    def by_class(self) -> ByClass:
        """One pass over the classes, since keeping every class's ranking would fill the memory."""

        def means(*kinds: str) -> dict[str, RunningMean]:
            return {kind: RunningMean(influence=np.zeros(len(self.truth))) for kind in kinds}

        auc, precision = means("macro", "weighted", "ovo"), means("macro", "weighted")
        each, equal_share, total = (
            {},
            1 / max(int(np.count_nonzero(self.totals)), 1),
            self.totals.sum(),
        )
        for target in range(len(self.totals)):
            if (steps := self.against_rest(target)) is None:
                continue
            each[target] = OneClass(
                Bounded(steps.auc.value, steps.auc_interval(self.level)),
                Bounded(
                    steps.average_precision.value, steps.average_precision_interval(self.level)
                ),
            )
            share = self.totals[target] / total
            for mean, own in ((auc, steps.auc), (precision, steps.average_precision)):
                influence = own.influence.ravel()[steps.places]
                mean["macro"].add(equal_share, own.value, influence, own.bias)
                # The class's share is an estimate too.
                through_share = (
                    own.value * (steps.scores.outcome / share - self._true_classes) / total
                )
                mean["weighted"].add(share, own.value, influence + through_share, own.bias)
            if pairwise := self._against_each(steps):
                auc["ovo"].add(equal_share, *pairwise)
        return ByClass(each=each, auc=auc, average_precision=precision)

    @cached_property
    def _micro(self) -> tuple[RunningMean, RunningMean]:
        """The AUC and the average precision, with every (row, class) pair as a two-class case."""
        outcome, scores = self._pairs()
        count, weight = (
            None if column is None else np.repeat(column, outcome.shape[1])
            for column in (self.design.count, self.design.weight)
        )
        design = Design(count=count, weight=weight)
        steps = Ranking.of(Scores.of(outcome.ravel(), scores.ravel(), design))

        def by_row(own: Statistic) -> RunningMean:
            influence = own.influence.ravel()[steps.places].reshape(len(self.truth), -1)
            return RunningMean(influence=influence.sum(axis=1), value=own.value, bias=own.bias)

        return by_row(steps.auc), by_row(steps.average_precision)

    def _uncertainty(self, mean: RunningMean, kind: str) -> tuple[float, float, float]:
        """An average's variance, its effective number of cases and its degrees of freedom."""
        squares = self._by_true_class(self.design.squares)[self.totals > 0]
        totals = self.totals[self.totals > 0]
        variance = self.design.variance(mean.influence)
        if kind not in EQUAL_WEIGHTS:
            size = totals.sum() ** 2 / squares.sum()
            return variance * (size / max(size - 1, 1)), size, size
        noise = squares / totals**2
        size = len(totals) ** 2 / noise.sum()
        # Satterthwaite's: one rare class can carry most of an average's variance.
        freedom = noise.sum() ** 2 / (noise**3).sum()
        return variance * (size / max(size - len(totals), 1)), size, freedom

    def mean_auc(self, kind: str) -> Bounded:
        mean = self._micro[0] if kind == "micro" else self.by_class.auc[kind]
        value, (variance, size, freedom) = min(mean.value, 1), self._uncertainty(mean, kind)
        interval = ranking.auc_interval(
            value, self.level, variance=variance, sizes=np.array([size, size]), freedom=freedom
        )
        return Bounded(value, interval)

    def mean_average_precision(self, kind: str) -> Bounded:
        mean = self._micro[1] if kind == "micro" else self.by_class.average_precision[kind]
        value, (variance, size, freedom) = min(mean.value, 1), self._uncertainty(mean, kind)
        if kind in EQUAL_WEIGHTS:
            variance *= (self.level.t(freedom) / self.level.z) ** 2
        interval = ranking.precision_interval(
            value, self.level, variance=variance, bias=mean.bias, positives=size
        )
        return Bounded(value, interval)
