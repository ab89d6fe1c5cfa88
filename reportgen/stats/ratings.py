"""How far predictions lie from the truth, in steps between classes that have an order."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.stats import differences, intervals
from reportgen.stats.arrays import Array, Interval, dot, tally
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level
from reportgen.stats.linearised import Linearised, mean_of, share_of, unbiased, variance_of_a_loss

FAR = 0.75  # of the scale


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """Labels are positions among the `classes`, from the lowest."""

    truth: Array
    predicted: Array
    classes: int
    design: Design
    level: Level

    @cached_property
    def errors(self) -> Array:
        """Above 0 where a case is rated too high."""
        return np.subtract(self.predicted, self.truth, dtype=float)

    @cached_property
    def _cases(self) -> float:
        return self.design.effective_size(len(self.truth))

    def _step(self, power: int) -> float:
        """What one more large error adds to a mean loss.

        A few errors across the scale can hold much of that mean, and a sample may lack them. So
        it is no smaller than a far error.
        """
        losses = np.abs(self.errors) ** power
        usual = self.design.total(losses**2) / (self.design.total(losses) or 1)
        return float(max(usual, (FAR * (self.classes - 1)) ** power)) / self._cases

    def _of_a_loss(self, mean: float, influence: Array, step: float) -> Interval:
        variance = variance_of_a_loss(influence, self.design)
        return intervals.skewed_mean(mean, variance, step, self.level)

    def mean_error(self) -> Linearised:
        (mean, influence), step = mean_of(self.errors, self.design), self._step(1)
        variance = unbiased(self.design.variance(influence), self._cases)
        found = differences.wald(mean, variance + step**2, self.level)
        return Linearised(value=mean, interval=found.interval, influence=influence, step=step)

    def mean_absolute_error(self) -> Linearised:
        (mean, influence), step = mean_of(np.abs(self.errors), self.design), self._step(1)
        least, most = self._of_a_loss(mean, influence, step)
        interval = least, min(most, self.classes - 1)
        return Linearised(value=mean, interval=interval, influence=influence, step=step)

    def within_one(self) -> Linearised:
        """A prediction beyond the last class is no answer, and near to none."""
        is_near = (np.abs(self.errors) <= 1) & (self.predicted < self.classes)
        return share_of(is_near.astype(float), self.design, self.level)

    def kappa(self, power: int) -> Linearised | None:
        """Cohen's weighted kappa, times the share of the cases that have an answer.

        None if every label and every prediction is of one class.
        """
        is_answered = self.predicted < self.classes
        if is_answered.all():
            return self._kappa(power)
        rows = np.flatnonzero(is_answered)
        answered = replace(
            self,
            truth=self.truth[rows],
            predicted=self.predicted[rows],
            design=self.design.take(rows),
        )
        if not len(rows) or (found := answered._kappa(power)) is None:
            return None
        coverage, on_coverage = mean_of(is_answered.astype(float), self.design)
        influence = found.value * on_coverage
        influence[rows] += coverage * found.influence
        return self._as_kappa(coverage * found.value, influence, coverage * found.step)

    def _as_kappa(self, value: float, influence: Array, step: float) -> Linearised:
        least, most = self._of_a_loss(1 - value, influence, step)
        return Linearised(
            value=value, interval=(1 - most, 1 - least), influence=influence, step=step
        )

    def _kappa(self, power: int) -> Linearised | None:
        sizes = [tally(own, self.classes, self.design.mass) for own in (self.truth, self.predicted)]
        total, places = float(sizes[0].sum()), np.arange(self.classes)
        loss = np.abs(places[:, None] - places).astype(float) ** power
        # What each class would lose against the other side's labels, dealt at random.
        as_predicted, as_true = (np.einsum("ij,j->i", loss, own / total) for own in sizes)
        if not (by_chance := dot(as_true, sizes[0] / total)):
            return None
        seen, on_seen = mean_of(np.abs(self.errors) ** power, self.design)
        on_chance = (as_true[self.truth] + as_predicted[self.predicted] - 2 * by_chance) / total
        lost = 1.0 if math.isclose(seen, by_chance, rel_tol=1e-12) else seen / by_chance
        influence, step = (on_seen - lost * on_chance) / by_chance, self._step(power) / by_chance
        return self._as_kappa(1 - lost, -influence, step)
