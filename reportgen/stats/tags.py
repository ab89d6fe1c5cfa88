"""Several labels a case: each label's table, and averages whose intervals take a case as one unit.

The averaged metrics are all TP / (TP + a × FN + b × FP), where `Blend` gives a and b.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats import bits, intervals
from reportgen.stats.arrays import Array, dot, ratio
from reportgen.stats.confusion import Confusion
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level
from reportgen.stats.linearised import Linearised, as_a_share, share_of, unbiased
from reportgen.stats.two_by_two import Cells, TwoByTwo


class Blend(NamedTuple):
    """What a missed label and a wrongly given one each count for."""

    misses: float
    alarms: float

    def of(self, tp: Array, fn: Array, fp: Array) -> Array:
        return np.asarray(tp + self.misses * fn + self.alarms * fp)


@dataclass(frozen=True, kw_only=True)
class Tags:
    """`truth` and `predicted` are bits."""

    truth: Array
    predicted: Array
    labels: int
    design: Design
    level: Level

    @cached_property
    def kinds(self) -> tuple[Array, Array, Array]:
        """The bits of the labels that are found, missed and wrongly given."""
        found = self.truth & self.predicted
        return found, self.truth ^ found, self.predicted ^ found

    @cached_property
    def by_row(self) -> Array:
        """How many labels of each of those kinds a row has."""
        return np.stack([bits.sizes(kind) for kind in self.kinds])

    def _tables(self, weights: Array | None) -> Array:
        tp, fn, fp = (bits.by_label(kind, self.labels, weights) for kind in self.kinds)
        total = len(self.truth) if weights is None else weights.sum()
        rest = total - tp - fn - fp
        return np.stack([tp, fn, fp, np.where(rest > total * 1e-13, rest, 0)])

    @cached_property
    def _margins(self) -> tuple[Array, Array, Array]:
        """Each label's rows, mass and squares."""
        design, rows = self.design, self._tables(self.design.count)
        if design.weight is None:
            return rows, rows, rows
        return rows, self._tables(design.mass), self._tables(design.squares)

    @property
    def cells(self) -> Cells:
        return Cells(*self._margins[1])

    @property
    def class_rows(self) -> Array:
        return np.asarray(self._margins[0][:2].sum(axis=0))

    @property
    def flagged_rows(self) -> Array:
        return np.asarray(self._margins[0][::2].sum(axis=0))

    def against_rest(self, target: int) -> TwoByTwo:
        if self.design.cluster is not None:
            sides = (bits.has(own, target) for own in (self.truth, self.predicted))
            return Confusion.of(next(sides), next(sides), 2, self.design).against_rest(1)
        rows, mass, squares = (margin[:, target] for margin in self._margins)
        return TwoByTwo(rows=rows, mass=mass, squares=squares)

    def _influence(self, *slopes: Array) -> Array:
        """From the slopes in each label's tp, fn and fp."""
        each = (bits.by_row(kind, own) for kind, own in zip(self.kinds, slopes, strict=True))
        return np.asarray(sum(each))

    def exact_match(self) -> Linearised:
        return share_of((~self.by_row[1:].any(axis=0)).astype(float), self.design, self.level)

    def hamming_loss(self) -> Linearised:
        wrong = self.by_row[1:].sum(axis=0) / self.labels
        return share_of(wrong, self.design, self.level, parts=self.labels)

    def per_case(self, blend: Blend) -> Linearised:
        """A case for which the metric is 0 / 0 counts as 0."""
        values = np.nan_to_num(ratio(self.by_row[0], blend.of(*self.by_row)))
        return share_of(values, self.design, self.level)

    def worth(self, blend: Blend) -> float:
        """The independent cases that a unit of a micro average's mass is worth."""
        rows, mass = (float(blend.of(*margin[:3]).sum()) for margin in self._margins[:2])
        if (found := self.micro(blend)) is None:
            return 0.0
        variance, spread = self.design.variance(found.influence), found.value * (1 - found.value)
        return min(spread / variance if spread and variance else 1 / found.step, rows) / mass

    def micro(self, blend: Blend) -> Linearised | None:
        hits, counted = self.by_row[0].astype(float), blend.of(*self.by_row).astype(float)
        if not (total := self.design.total(counted)):
            return None
        value = min(self.design.total(hits) / total, 1.0)
        influence = (hits - value * counted) / total
        step = min(self.design.variance(counted / total), 1.0)
        variance = unbiased(self.design.variance(influence), 1 / step)
        interval = as_a_share(value, variance, step, self.level)
        return Linearised(value=value, interval=interval, influence=influence, step=step)

    def mean(self, blend: Blend, *, weighted: bool) -> Linearised | None:
        """Over the labels that occur. One that is never given has a precision of 0."""
        (tp, fn, fp, _), squares = self.cells, self._margins[2]
        counted, positives = blend.of(tp, fn, fp), tp + fn
        weights = positives if weighted else (positives > 0).astype(float)
        if not (is_known := (weights > 0) & (counted > 0)).any():
            return None
        weights, counted = weights / weights.sum(), np.where(is_known, counted, 1)
        each = tp / counted
        value = min(dot(weights, each), 1.0)
        slope = weights * is_known / counted
        through_weight = (each - value) / positives.sum() if weighted else 0
        influence = self._influence(
            slope * (1 - each) + through_weight,
            -slope * each * blend.misses + through_weight,
            -slope * each * blend.alarms,
        )
        spread = Blend(blend.misses**2, blend.alarms**2).of(*squares[:3])
        cases = np.where(is_known, ratio(counted**2, spread), 1)
        # A mean of many small ratios keeps their bias, while its noise dwindles.
        bias = dot(weights * is_known, (each * spread - squares[0]) / counted**2)
        known = _Labels(weights=weights[is_known], values=each[is_known], cases=cases[is_known])
        size = known.effective_cases(self.design.variance(influence))
        low, high = (
            intervals.proportion(float(np.clip(centre, 0, 1)) * size, size, self.level)[end]
            for end, centre in enumerate(sorted([value, value - bias]))
        )
        # On other cases, a label that is never given here could have any precision.
        interval = low, min(high + float(weights[~is_known].sum()), 1.0)
        return Linearised(value=value, interval=interval, influence=influence, step=known.step)

    def informedness(self) -> Linearised | None:
        """Each label's recall less its false positive rate, weighted by its cases."""
        cells = self.cells
        varies = (cells.positives > 0) & (cells.negatives > 0)
        if not (total := float(cells.positives[varies].sum())):
            return None
        odds, fpr = (
            np.where(varies, ratio(own, cells.negatives), 0) for own in (cells.positives, cells.fp)
        )
        value = dot(varies, cells.tp - cells.positives * fpr) / total
        # Slopes against a true negative's, which is the same for every row.
        as_negative, as_positive = odds * fpr, -(fpr + value) * varies
        slopes = (varies + as_positive - as_negative, as_positive - as_negative, -odds)
        influence = (self._influence(*slopes) + as_negative.sum()) / total
        step = min(self.design.variance(self.by_row[:2].sum(axis=0) / total), 1.0)
        variance = unbiased(self.design.variance(influence), 1 / step) + step**2
        reach = self.level.z * math.sqrt(variance)
        interval = value - reach, value + reach
        return Linearised(value=value, interval=interval, influence=influence, step=step)


@dataclass(frozen=True, kw_only=True)
class _Labels:
    """The labels of a mean: each one's weight in it, its figure, and its effective cases."""

    weights: Array
    values: Array
    cases: Array

    @property
    def step(self) -> float:
        return float((self.weights / self.cases).max())

    def effective_cases(self, variance: float) -> float:
        """Those of a proportion with the mean's variance.

        A label at 0 or 1 shows no spread, so it is given that of half a case more of each kind.
        """
        is_at_an_end = (self.values <= 0) | (self.values >= 1 - 1e-12)
        padded = (self.values * self.cases + 0.5) / (self.cases + 1)
        unseen = dot(self.weights**2 * is_at_an_end, padded * (1 - padded) / (self.cases + 1))
        noise = self.weights**2 / self.cases
        usual_cases = float(noise.sum() / (noise / self.cases).sum())
        centre = dot(self.weights, np.where(is_at_an_end, padded, self.values))
        return (
            centre * (1 - centre) / max(unbiased(variance, usual_cases) + unseen, self.step**2 / 2)
        )
