"""ROC AUC, average precision and KS, with each case's influence on them.

Only the order of the two classes matters, so the negatives between one positive score and the
next collapse into one step. With a rare class that leaves a short table.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats import intervals
from reportgen.stats.arrays import Array, Interval, dot, map_chunks, range_sums, ratio
from reportgen.stats.intervals import Level
from reportgen.stats.scores import Scores

# Set by the coverage study in benchmarks/.
AUC_PRIOR = 1.0  # the weight of the model-based variance, in misranked cases
AP_PRIOR = 0.7
KS_BIAS = (0.7, 0.7)  # how far the lower and the upper end move down


@dataclass(frozen=True, kw_only=True)
class Statistic:
    """A value, and the influence on it of a negative (row 0) or positive (row 1) at each step."""

    value: float
    influence: Array
    bias: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Steps in rising order of score. `mass` and `squares` have rows negative and positive."""

    scores: Scores
    lowest: Array
    mass: Array
    squares: Array

    @classmethod
    def of(cls, scores: Scores) -> "Ranking":
        negative, positive = scores.negative, scores.positive
        cuts = np.empty(2 * len(positive.values), int)
        cuts[0::2] = np.searchsorted(negative.values, positive.values, "left")
        cuts[1::2] = np.searchsorted(negative.values, positive.values, "right")
        starts = np.concatenate([[0], cuts])
        lowest = negative.values[np.minimum(starts, len(negative.values) - 1)]
        lowest[1::2] = positive.values
        filled = np.diff(starts, append=len(negative.values)) > 0
        filled[1::2] = True

        def steps(negatives: Array, positives: Array) -> Array:
            table = np.zeros((2, len(starts)))
            table[0], table[1, 1::2] = range_sums(negatives, cuts), positives
            return table[:, filled]

        mass = steps(negative.mass, positive.mass)
        weighted = scores.design.weight is not None
        return cls(
            scores=scores,
            lowest=lowest[filled],
            mass=mass,
            squares=steps(negative.squares, positive.squares) if weighted else mass,
        )

    def locate(self, outcome: Array, score: Array) -> Array:
        """Each row's position in a flattened influence table."""
        places = np.empty(len(score), np.intp)

        def fill(rows: slice) -> None:
            order = np.argsort(score[rows])  # a search is faster in order
            places[rows][order] = np.searchsorted(self.lowest, score[rows][order], "right") - 1
            places[rows] += outcome[rows] * len(self.lowest)

        map_chunks(fill, len(score))
        return places

    @cached_property
    def places(self) -> Array:
        return self.locate(self.scores.outcome, self.scores.score)

    @cached_property
    def flagged(self) -> Array:
        """The mass of each class at or above each step."""
        return np.cumsum(self.mass[:, ::-1], axis=1)[:, ::-1]

    @cached_property
    def sizes(self) -> Array:
        """The effective number of negatives and of positives."""
        return np.asarray(self.mass.sum(axis=1) ** 2 / self.squares.sum(axis=1))

    def variance(self, influence: Array) -> float:
        """DeLong's variance, for any influence table and any design."""
        if self.scores.design.cluster is not None:
            return self.scores.design.variance(influence.ravel()[self.places])
        return self.unclustered_variance(influence)

    def unclustered_variance(self, influence: Array) -> float:
        parts = np.einsum("cs,cs,cs->c", influence, influence, self.squares)
        return dot(parts, self.sizes / np.maximum(self.sizes - 1, 1))

    @cached_property
    def auc(self) -> Statistic:
        return auc(self.mass)

    @cached_property
    def average_precision(self) -> Statistic:
        (fp, tp), found = self.flagged, self.mass[1]
        precision, positives = tp / (tp + fp), tp[0]
        value = min(dot(found, precision) / positives, 1.0)
        weight = found / (tp + fp)
        influence = np.stack(
            [
                -np.cumsum(weight * precision),
                precision + np.cumsum(weight * (1 - precision)) - value,
            ]
        )
        # Each positive counts itself in its own precision, which flatters a short list.
        own = np.nan_to_num(ratio(self.squares[1], found))
        others = tp + fp - own
        without = np.where(others > own * 1e-9, ratio(tp - own, others), precision[-2:].min())
        return Statistic(
            value=value,
            influence=influence / positives,
            bias=max(value - dot(found, without) / positives, 0),
        )

    @cached_property
    def ks(self) -> tuple[Statistic, float, float]:
        """The largest gap between the classes' distributions, and the two rates there."""
        totals = self.flagged[:, :1]
        rates = self.flagged / totals
        step = int(np.argmax(np.abs(rates[1] - rates[0])))
        fpr, recall = rates[:, step]
        influence = ((np.arange(len(self.lowest)) >= step) - rates[:, step, None]) / totals
        return Statistic(value=abs(recall - fpr), influence=influence * [[-1], [1]]), fpr, recall

    def auc_interval(self, level: Level) -> Interval:
        return auc_interval(
            self.auc.value,
            level,
            variance=self.variance(self.auc.influence),
            sizes=self.sizes,
            freedom=2 * self.sizes.min(),
        )

    def delong_interval(self, level: Level) -> Interval:
        """As published: the AUC plus or minus z standard errors, kept within 0 and 1."""
        half = level.z * math.sqrt(self.variance(self.auc.influence))
        return max(self.auc.value - half, 0.0), min(self.auc.value + half, 1.0)

    def average_precision_interval(self, level: Level) -> Interval:
        precision = self.average_precision
        variance = self.variance(precision.influence)
        # A positive's cluster flatters its precision as the positive itself does.
        effect = max(variance / (self.unclustered_variance(precision.influence) or 1), 1)
        return precision_interval(
            precision.value,
            level,
            variance=variance,
            bias=precision.bias * effect,
            positives=self.sizes[1] / effect,
        )

    def ks_interval(self, level: Level) -> Interval:
        """Newcombe's interval at the best threshold, moved down for having picked the best."""
        statistic, fpr, recall = self.ks
        rates, sizes = (fpr, recall), self.sizes
        if self.scores.design.cluster is not None:
            plain = sum(r * (1 - r) / n for r, n in zip(rates, sizes, strict=True))
            sizes = sizes / max(self.variance(statistic.influence) / plain if plain else 1, 1)
        ranges = [intervals.proportion(r * n, n, level) for r, n in zip(rates, sizes, strict=True)]
        top = int(recall >= fpr)
        low, high = intervals.difference(rates[top], ranges[top], rates[1 - top], ranges[1 - top])
        # The bias of a maximum shrinks as n^(-2/3), so as n^(-1/6) in standard errors.
        bias = float((1 / sizes).sum()) ** (1 / 6) / level.z
        value = statistic.value
        return (
            max(value - (value - low) * (1 + KS_BIAS[0] * bias), 0),
            value + (high - value) * max(1 - KS_BIAS[1] * bias, 0),
        )


def auc(mass: Array) -> Statistic:
    """The chance that a positive outranks a negative, ties counting half."""
    totals = mass.sum(axis=1, keepdims=True)
    below = (np.cumsum(mass, axis=1) - mass / 2) / totals
    value = dot(mass[1], below[0]) / float(totals[1, 0])
    value = 1.0 if value > 1 - 1e-15 else value
    return Statistic(value=value, influence=(np.stack([1 - below[1], below[0]]) - value) / totals)


def auc_interval(
    value: float, level: Level, *, variance: float, sizes: Array, freedom: float
) -> Interval:
    """A score-type interval around DeLong's variance.

    The variance is let vary with the candidate AUC as Hanley and McNeil's does, in
    Newcombe's symmetric form. With few misranked cases DeLong's estimate is unreliable (zero at
    an AUC of 1), so their model's size is blended in, with a weight that fades as misranked
    cases accumulate.
    """
    n, m = sizes

    def model(a: float) -> float:
        return float(
            a * (1 - a) * (1 + ((n + m) / 2 - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (n * m)
        )

    evidence = 2 * min(n, m) * min(value, 1 - value)
    seen = variance / model(value) if evidence > 0 else 0.0
    scale = (evidence * seen + AUC_PRIOR) / (evidence + AUC_PRIOR)

    quantile = level.t(freedom + 2 * AUC_PRIOR)

    def reach(a: float) -> float:
        return quantile * math.sqrt(scale * model(a))

    return (
        intervals.solve(lambda a: a + reach(a) - value, 0, min(value, 1 - 1e-12)),
        intervals.solve(lambda a: a - reach(a) - value, max(value, 1e-12), 1),
    )


def precision_interval(
    value: float, level: Level, *, variance: float, bias: float, positives: float
) -> Interval:
    """For average precision: a proportion's interval at the matching effective size.

    As for the AUC, the variance seen is blended with a binomial one. The lower end starts from
    the value less its bias.
    """
    evidence = positives * min(value, 1 - value)
    seen = float(ratio(variance * positives, value * (1 - value))) if evidence > 0 else 0.0
    cases = positives * (evidence + AP_PRIOR) / (evidence * seen + AP_PRIOR)
    low, high = (
        intervals.proportion(v * cases, cases, level) for v in (max(value - bias, 0), value)
    )
    return low[0], high[1]
