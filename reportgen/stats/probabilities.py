"""Losses and calibration of two-class probabilities."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy

from reportgen.stats.arrays import Array, range_sums
from reportgen.stats.scores import Scores, Tally

EPSILON = float(np.finfo(float).eps)
ECE_BINS = 10
WARM_START = 4096  # scores in the rough fit that starts the exact one
NEWTON_STEPS = 60
SETTLED = 1e-6  # Newton's method squares the error, so the step after this one is below 1e-11
NEARER = 10  # a second fit of the slope takes scores of exactly 0 or 1 as so many times surer
STEADY_CASES = 5  # a score that so many cases hold would be in nearly any other sample too


class Fit(NamedTuple):
    value: float
    variance: float


@dataclass(frozen=True, kw_only=True)
class Bin:
    """`variance` is that of observed minus predicted; `cases` is the effective size."""

    rows: float
    mass: float
    predicted: float
    observed: float
    variance: float
    cases: float


@dataclass(frozen=True, kw_only=True)
class Probabilities:
    scores: Scores
    logits: bool = False
    margin: float = 0.5  # for the fits, 0 and 1 move this share of the way to their neighbours

    def chance(self, score: Any) -> Any:
        return scipy.special.expit(score) if self.logits else score

    def score_of(self, chance: Any) -> Any:
        return scipy.special.logit(chance) if self.logits else chance

    @cached_property
    def certain(self) -> bool:
        """Whether some probability is exactly 0 or 1."""
        low, high = self.scores.span
        return not self.logits and (low <= 0 or high >= 1)

    @cached_property
    def _neighbours(self) -> tuple[float, float]:
        """The scores nearest to 0 and to 1, other than those two."""
        low, high = 0.5, 0.5
        for tally in (self.scores.negative, self.scores.positive):
            ends = np.concatenate([tally.values[:2], tally.values[-2:]])
            low = ends[ends > 0].min(initial=low)
            high = ends[ends < 1].max(initial=high)
        return low, high

    @cached_property
    def _limits(self) -> tuple[float, float]:
        """Where scores of exactly 0 and 1 are put for the fits."""
        low, high = self._neighbours
        return max(low * self.margin, 1e-300), min(1 - (1 - high) * self.margin, 1 - EPSILON)

    @cached_property
    def limits_are_steady(self) -> bool:
        """Whether another sample would put scores of exactly 0 and 1 in the same place."""
        tallies = (self.scores.negative, self.scores.positive)
        return all(
            sum(t.rows[t.values == neighbour].sum() for t in tallies) >= STEADY_CASES
            for end, neighbour in zip(self.scores.span, self._neighbours, strict=True)
            if end in (0, 1)
        )

    def log_odds(self, score: Array) -> Array:
        if self.logits:
            return score
        p = np.clip(score, *self._limits)
        return np.asarray(np.log(p / (1 - p)))

    @cached_property
    def losses(self) -> tuple[Array, Array]:
        """Means and covariance of log loss, squared error, outcome and probability."""

        def terms(y: Any, score: Array) -> list[Array]:
            p = self.chance(score)
            given = np.clip((1 - y) + (2 * y - 1) * p, EPSILON, 1 - EPSILON)
            return [-np.log(given), (p - y) ** 2, y, p]

        return self.scores.moments(terms)

    @cached_property
    def unit(self) -> float:
        """The share of the whole that one more independent case would be."""
        tallies = (self.scores.negative, self.scores.positive)
        return float(sum(t.squares.sum() for t in tallies)) / self.scores.total**2

    @cached_property
    def rare_unit(self) -> float:
        """The same for one more case of the rarer class."""
        tallies = [t for t in (self.scores.negative, self.scores.positive) if t.total]
        rare = min(tallies, key=lambda t: t.total)
        return float(rare.squares.sum()) / rare.total / self.scores.total

    def bins(self, edges: Array) -> list[Bin]:
        """The filled bins between rising scores."""
        found = []
        for low, high in pairwise([-np.inf, *edges, np.inf]):
            part = self.scores.between(low, high)
            if part.total:
                found.append(self._bin(part))
        return found

    def _bin(self, part: Scores) -> Bin:
        (_, predicted), covariance = part.moments(lambda y, s: [y - self.chance(s), self.chance(s)])
        tallies = (part.negative, part.positive)
        cases = part.total**2 / sum(t.squares.sum() for t in tallies)
        observed = part.positive.total / part.total
        if part.design.cluster is not None:
            spread = observed * (1 - observed)
            cases = min(
                cases,
                spread / covariance[0, 0]
                if spread and covariance[0, 0] > 0
                else part.design.effective_size(len(part.score)),
            )
        rate = (observed * cases + predicted) / (cases + 1)
        variance = max(covariance[0, 0], rate * (1 - rate) / cases)
        return Bin(
            rows=sum(t.rows.sum() for t in tallies),
            mass=part.total,
            predicted=predicted,
            observed=observed,
            variance=variance,
            cases=cases,
        )

    @cached_property
    def equal_bins(self) -> list[Bin]:
        """Ten equal widths, each closed at its upper end."""
        edges = self.score_of(np.linspace(0, 1, ECE_BINS + 1)[1:-1])
        return self.bins(np.nextafter(edges, np.inf))

    @cached_property
    def intercept(self) -> Fit | None:
        """The shift in log-odds that makes the probabilities right on average."""
        low, high = self.scores.span
        if not self.scores.both_classes or (self.certain and low == high):
            return None
        return self._fit(with_slope=False)

    @cached_property
    def slope(self) -> Fit | None:
        """The unpenalised logistic slope on the log-odds; None where the classes do not overlap."""
        negative, positive = self.scores.negative.values, self.scores.positive.values
        if (
            not self.scores.both_classes
            or positive[0] >= negative[-1]
            or negative[0] >= positive[-1]
        ):
            return None
        return self._fit(with_slope=True)

    @cached_property
    def nearer_slope(self) -> Fit | None:
        """The slope with scores of exactly 0 and 1 put nearer to them; None without such scores."""
        return replace(self, margin=self.margin / NEARER).slope if self.certain else None

    @property
    def slopes(self) -> list[Fit]:
        """The fits that the slope's interval and its test must both allow for."""
        if self.slope is None:
            return []
        if self.nearer_slope is None or self.limits_are_steady:
            return [self.slope]
        return [self.slope, self.nearer_slope]

    def _fit(self, *, with_slope: bool) -> Fit | None:
        negative, positive = _thinned(self.scores.negative), _thinned(self.scores.positive)
        rough = replace(self.scores, negative=negative, positive=positive)
        start = np.array([math.log(self.scores.positive.total / self.scores.negative.total), 0.0])
        if not with_slope:
            start = np.array([0.0, 1.0])
        warm = self._newton(rough, start, with_slope=with_slope)
        found = self._newton(self.scores, start if warm is None else warm[0], with_slope=with_slope)
        if found is None:
            return None
        (a, b), inverse = found

        def influence(y: Any, score: Array) -> list[Array]:
            x = self.log_odds(score)
            return [
                (y - scipy.special.expit(a + b * x))
                * (inverse[-1, 0] + (inverse[1, 1] * x if with_slope else 0))
            ]

        variance = float(self.scores.moments(influence)[1][0, 0])
        # The sandwich variance runs small with few events; the model's own is its floor.
        return Fit(float(b if with_slope else a), max(variance, inverse[-1, -1] * self.unit))

    def _newton(self, scores: Scores, at: Array, *, with_slope: bool) -> tuple[Array, Array] | None:
        """The maximum-likelihood intercept and slope, and the inverse information per case."""
        size, reach = 1 + with_slope, 4.0
        previous = np.zeros(size)
        for _ in range(NEWTON_STEPS):

            def terms(y: Any, score: Array, at: Array = at) -> list[Array]:
                x = self.log_odds(score)
                p = scipy.special.expit(at[0] + at[1] * x)
                miss, spread = y - p, p * (1 - p)
                return (
                    [miss, spread, miss * x, spread * x, spread * x * x]
                    if with_slope
                    else [miss, spread]
                )

            m = scores.means(terms)
            information = np.array([[m[1], m[3]], [m[3], m[4]]]) if with_slope else m[None, 1:]
            if not np.isfinite(m).all() or not np.linalg.det(information) > 1e-200:
                return None
            inverse = np.linalg.inv(information)
            step = inverse @ m[0 : 2 * size : 2]
            length = float(np.abs(step).max())
            # Steps are capped, more tightly after each overshoot, so the search cannot run off.
            reach *= 0.5 if step @ previous < 0 else 1.2
            previous = step * min(1, max(reach, SETTLED) / max(length, SETTLED))
            at = at + np.pad(previous, (0, 2 - size))
            if length < SETTLED:
                return at, inverse
        return None


def _thinned(tally: Tally) -> Tally:
    """Neighbouring scores merged at their middle; it only shortens the search."""
    if len(tally.values) <= WARM_START:
        return tally
    # Finer at both ends, where log-odds change fastest.
    spots = (1 - np.cos(np.linspace(0, np.pi, WARM_START))) / 2 * len(tally.values)
    cuts = np.unique(spots.astype(int))[1:-1]
    mass = range_sums(tally.mass, cuts)
    middles = (np.concatenate([[0], cuts]) + np.append(cuts, len(tally.values)) - 1) // 2
    return Tally(values=tally.values[middles], rows=mass, mass=mass, squares=mass)
