"""What a review budget buys of each model, and whether it buys more of one than of another.

The threshold that fills the budget is itself found from the sample. Where positives are rare it
rests on a few negatives, and their noise can outweigh all else, so every variance here counts it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis import runs
from reportgen.analysis.comparison import Tested, pairs_of, recorded, with_holm
from reportgen.analysis.evaluation import BinaryEvaluation
from reportgen.analysis.pairing import pair
from reportgen.analysis.thresholds import operating_point, rates_of, within
from reportgen.results import AT_CAPACITY, Comparison, Estimate, Metrics, OperatingPoint
from reportgen.stats import differences, intervals
from reportgen.stats.arrays import Array
from reportgen.stats.ranking import Ranking
from reportgen.stats.scores import Scores

FILLED = 0.9  # of the capacity; a threshold that flags less stops short at a tie, which is split
METHOD = "threshold's noise included"


@dataclass(frozen=True, kw_only=True)
class Budget:
    capacity: float
    prevalence: float | None  # None: that of the sample


@dataclass(frozen=True, kw_only=True)
class Reviewed:
    """One model's cases that fit the budget. Labels alone are a score with two values."""

    evaluation: BinaryEvaluation
    budget: Budget

    @cached_property
    def _has_scores(self) -> bool:
        ranking = self.evaluation.ranking
        return bool(ranking and len(ranking.lowest) > 1)

    @cached_property
    def _score(self) -> Array:
        sample = self.evaluation.sample
        assert not self._has_scores or sample.score is not None
        return np.asarray(sample.score if self._has_scores else sample.predicted.astype(float))

    @cached_property
    def _ranking(self) -> Ranking:
        sample = self.evaluation.sample
        if self._has_scores and (own := self.evaluation.ranking):
            return own
        return Ranking.of(Scores.of(sample.truth == 1, self._score, sample.design))

    @cached_property
    def _sizes(self) -> Array:
        return np.asarray(self.evaluation.confusion.cells.positives, float)

    @cached_property
    def _loads(self) -> Array:
        """The share of all cases that a unit of each class's mass stands for."""
        share = self.budget.prevalence
        shares = self._sizes / self._sizes.sum() if share is None else np.array([1 - share, share])
        return np.asarray(shares / self._sizes)

    def _load(self, flags: Array) -> float:
        sample = self.evaluation.sample
        return sample.design.total(flags * self._loads[sample.truth])

    @cached_property
    def _cut(self) -> tuple[float | None, float | None, float]:
        """The threshold that fits; and any tied score below it, with the share of it reviewed."""
        score, capacity = self._score, self.budget.capacity
        if self._has_scores:
            threshold = within(self._ranking, self.budget.prevalence, capacity)
        else:
            threshold = 1.0 if self._load(score) <= capacity else None
        above = score >= (np.inf if threshold is None else threshold)
        spare = capacity - self._load(above)
        if spare <= (1 - FILLED) * capacity or above.all() or (threshold and not self._has_scores):
            return threshold, None, 0.0
        tie = float(score[~above].max())
        if threshold is not None and self.evaluation.sample.design.cases(score == tie) == 1:
            return threshold, None, 0.0
        return threshold, tie, spare / self._load(score == tie)

    def _flags(self) -> Array:
        """Each row's chance of being reviewed. It is not kept, to spare the memory."""
        threshold, tie, drawn = self._cut
        above = self._score >= (np.inf if threshold is None else threshold)
        return np.asarray(above + drawn * (self._score == tie))

    @cached_property
    def _rates(self) -> Array:
        """The share of each class that is reviewed."""
        sample, flags = self.evaluation.sample, self._flags()
        flagged = [sample.design.total(flags * (sample.truth == c)) for c in (0, 1)]
        return np.asarray(flagged / self._sizes)

    @property
    def recall(self) -> float:
        return float(self._rates[1])

    def _slope(self, reach: float) -> float:
        """The recall gained for each further share of cases reviewed, near the capacity."""
        negatives, positives = (np.append(0, own[::-1]) for own in self._ranking.flagged)
        loads = self._loads[0] * negatives + self._loads[1] * positives
        if not self._has_scores:  # nobody reviews what the model does not flag
            flagged = loads <= self._load(self._score) + 1e-12
            loads, positives = loads[flagged], positives[flagged]
        ends = np.clip(self.budget.capacity + np.array([-reach, reach]), 0, 1)
        return float(np.ptp(np.interp(ends, loads, positives)) / self._sizes[1] / np.ptp(ends))

    @cached_property
    def noise(self) -> tuple[Array, float]:
        """Each row's influence on the recall, and the variance that one more case would add."""
        sample, flags = self.evaluation.sample, self._flags()
        centred = flags - self._rates[sample.truth]
        from_the_mean = flags - self._load(flags) if self.budget.prevalence is None else centred
        on_load = from_the_mean * self._loads[sample.truth]
        units = self._sizes / [max(self.evaluation.effective_cases(c), 1) for c in (0, 1)]
        error = math.sqrt(sample.design.variance(on_load) + (units * self._loads).max() ** 2)
        slope = self._slope(self.evaluation.level.z * error)
        swings = units * (np.array([0, 1]) / self._sizes - slope * self._loads)
        influence = centred * sample.truth / self._sizes[1] - slope * on_load
        return influence, float((swings**2).max())

    @cached_property
    def estimate(self) -> Estimate:
        """Wilson's interval, for as many cases as would give the same variance."""
        e, recall, (influence, allowance) = self.evaluation, self.recall, self.noise
        variance = e.sample.design.variance(influence) + allowance
        cases = recall * (1 - recall) / variance if 0 < recall < 1 else e.effective_cases(1)
        cases = float(f"{cases:.10g}")  # the same whatever order the rows were summed in
        cases = min(cases, e.effective_cases(1))
        ends = intervals.proportion(recall * cases, cases, e.level)
        return Estimate.of(recall, ends, f"Wilson, {METHOD}")

    def point(self, untied: OperatingPoint | None) -> OperatingPoint:
        """`untied` is `Thresholds.capacity`, which a model with scores has."""
        e, prevalence, (threshold, tie, drawn) = self.evaluation, self.budget.prevalence, self._cut
        found = untied or OperatingPoint(threshold=None, metrics=rates_of(e.table, e, prevalence))
        if tie is not None:
            upper = found.metrics if threshold is not None else None
            found = operating_point(e, tie, prevalence) if self._has_scores else found
            found = replace(found, metrics=_mixed(upper, found.metrics, drawn), reviewed=drawn)
        return replace(found, metrics=found.metrics | {"recall": self.estimate})


def _mixed(upper: Metrics | None, lower: Metrics, drawn: float) -> Metrics:
    """Part of the way from one threshold's figures, or from no flags at all, to the next one's."""

    def between(metric: str, share: float, without_flags: float) -> Estimate:
        start, end = upper[metric] if upper else Estimate.exactly(without_flags), lower[metric]
        value, low, high = (
            (1 - share) * getattr(start, part) + share * getattr(end, part)
            for part in ("value", "low", "high")
        )
        return Estimate.of(value, (low, high), f"{end.method}, interpolated")

    flagged = between("selection_rate", drawn, 0).value
    return {
        "precision": between("precision", drawn * lower["selection_rate"].value / flagged, 0),
        "specificity": between("specificity", drawn, 1),
        "selection_rate": Estimate.exactly(flagged, "the capacity"),
    }


def reviewed(evaluation: BinaryEvaluation, budget: Budget) -> Reviewed | None:
    """None without cases of both classes."""
    has_both = evaluation.confusion.cells.positives.all()
    return Reviewed(evaluation=evaluation, budget=budget) if has_both else None


def gaps(models: Mapping[str, Reviewed], champion: str | None) -> list[Comparison]:
    found = (_gap((a, b), models[a], models[b]) for a, b in pairs_of(models, champion))
    return with_holm([comparison for comparison in found if comparison])


def _gap(names: tuple[str, str], a: Reviewed, b: Reviewed) -> Comparison | None:
    """On the cases that the two share, where they can be matched."""
    samples = a.evaluation.sample, b.evaluation.sample
    match, level = pair(names, *samples, 2), a.evaluation.level
    if not match.pairing.by:
        found = differences.mover(a.estimate.with_ends, b.estimate.with_ends, level)
        unpaired = Tested(method=differences.UNPAIRED, difference=found)
        return recorded(match.pairing, AT_CAPACITY, unpaired)
    if match.rows:
        own, other = (
            reviewed(side.evaluation.of_rows(rows), side.budget)
            for side, rows in zip((a, b), match.rows, strict=True)
        )
        if not (own and other):
            return None
        a, b = own, other
    (u, one), (v, another), design = a.noise, b.noise, a.evaluation.sample.design
    variance, method = design.variance(u - v), "paired Wald, modified"
    if split := runs.shared(*samples, match.rows):
        variance = split.corrected(variance, apart=split.apart(design).variance(u - v))
        method = "resampled Wald, modified"
    variance += (one + another) / 2
    gap, one_case = a.recall - b.recall, 1 / max(a.evaluation.effective_cases(1), 1)
    found = differences.wald(gap, variance, level)
    # The gap moves a whole case at a time, so it gets Edwards's continuity correction.
    nearer = differences.wald(max(abs(gap) - one_case, 0), variance, level)
    low, high = found.interval
    found = replace(found, interval=(low - one_case, high + one_case), p_value=nearer.p_value)
    return recorded(match.pairing, AT_CAPACITY, Tested(method=method, difference=found))
