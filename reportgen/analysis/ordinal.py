"""The evaluation of several classes that have an order."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reportgen.analysis.contrasts import ClassCases
from reportgen.analysis.evaluation import SKILL_CONFIDENCE, Evaluation, MulticlassEvaluation
from reportgen.analysis.recast import at_the_stated_mix
from reportgen.metrics import METRICS, by_case, computed_from
from reportgen.metrics.base import OfCases
from reportgen.results import Metrics, Skill, Task
from reportgen.stats.arrays import Array, tally
from reportgen.stats.linearised import Linearised
from reportgen.stats.ratings import Ratings


def ratings_of(evaluation: Evaluation, classes: int) -> Ratings:
    sample = evaluation.sample
    return Ratings(
        truth=sample.truth,
        predicted=sample.predicted,
        classes=classes,
        design=sample.design,
        level=evaluation.level,
    )


class OrdinalEvaluation(MulticlassEvaluation):
    task = Task.ORDINAL

    @property
    def ratings(self) -> Ratings:
        return ratings_of(self, self.classes)

    def _of_the_order(self, only: Collection[str] | None) -> Metrics:
        return by_case.estimate(computed_from(OfCases, self.task, only), self.ratings, self.task)

    def metrics(self, only: Collection[str] | None = None) -> Metrics:
        return self._of_the_order(only) | super().metrics(only)

    def baseline(self, also: Collection[str] = (), *, always: int | None = None) -> Metrics:
        return super().baseline([*also, "mean_error"], always=always)

    def at_mix(self, shares: Array) -> Metrics:
        mixed = at_the_stated_mix({"": self}, shares).get("")
        in_order = mixed._of_the_order(None) if isinstance(mixed, OrdinalEvaluation) else {}
        return in_order | super().at_mix(shares)

    def linearised(self, metric: str) -> Linearised | None:
        form = METRICS[metric].ordinal
        return form.compute(self.ratings) if form else None

    @property
    def losses(self) -> Array:
        return np.abs(self.ratings.errors)

    def class_cases(self) -> dict[str, ClassCases]:
        (exact,), confusion = super().class_cases().values(), self.confusion
        is_near = np.abs(confusion.actual - confusion.predicted) <= 1
        near = tally(confusion.actual, self.classes, confusion.mass * is_near)
        scale = exact.cases.sum() / exact.mass.sum()
        return {"accuracy": exact, "within_one": replace(exact, right=near * scale)}

    def skill(self) -> Skill:
        """A model that is always one step off has skill, though it is never right."""
        at_level = replace(self, level=replace(self.level, confidence=SKILL_CONFIDENCE))
        (kappa,) = at_level.metrics(["kappa_quadratic"]).values()
        if len(self.judged_classes) < 2:
            return Skill(value=np.nan, low=np.nan, high=np.nan)
        return Skill(value=kappa.value, low=kappa.low, high=kappa.high)
