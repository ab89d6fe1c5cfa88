"""A score for each of several classes, of which each case has one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats import ranking
from reportgen.stats.arrays import Array, ratio, tally
from reportgen.stats.confusion import Confusion
from reportgen.stats.one_against_rest import OneAgainstRest
from reportgen.stats.probabilities import EPSILON, Probabilities
from reportgen.stats.ranking import Ranking
from reportgen.stats.scores import Scores
from reportgen.stats.two_by_two import TwoByTwo


@dataclass(frozen=True, kw_only=True)
class ClassScores(OneAgainstRest):
    scores: Array  # (rows, classes)

    def _by_true_class(self, weights: Array | None) -> Array:
        return tally(self.truth, self.scores.shape[1], weights)

    def _column(self, target: int) -> tuple[Array, Array]:
        return self.truth == target, self.scores[:, target]

    def _pairs(self) -> tuple[Array, Array]:
        present = np.flatnonzero(self.totals)
        scores = self.scores if len(present) == len(self.totals) else self.scores[:, present]
        return self.truth[:, None] == present, scores

    @cached_property
    def top_label(self) -> Probabilities:
        """The highest probability, as a forecast that its class is the true one."""
        right = self.scores.argmax(axis=1) == self.truth
        return Probabilities(scores=Scores.of(right, self.scores.max(axis=1), self.design))

    def _against_each(self, steps: Ranking) -> tuple[float, Array]:
        """The mean AUC against each other class, which is that against the rest, evened out."""
        weight, mass = 1 / self.totals[self.truth], self.design.mass
        table = tally(steps.places, steps.mass.size, weight if mass is None else weight * mass)
        auc = ranking.auc(table.reshape(2, -1))
        influence = auc.influence.ravel()[steps.places]
        sums = tally(self.truth, len(self.totals), influence if mass is None else influence * mass)
        return auc.value, (influence - ratio(sums, self.totals)[self.truth]) * weight

    @cached_property
    def _of_truth(self) -> Array:
        """The score that each row gives to its true class."""
        return np.asarray(self.scores[np.arange(len(self.truth)), self.truth])

    def among_top(self, places: int) -> TwoByTwo:
        """As tp, the cases whose true class has one of the highest scores; as fn, the others."""
        own, earlier = self._of_truth[:, None], np.arange(len(self.totals)) < self.truth[:, None]
        ahead = ((self.scores > own) | ((self.scores == own) & earlier)).sum(axis=1)
        confusion = Confusion.of(np.ones_like(self.truth), ahead < places, 2, self.design)
        return confusion.against_rest(1)

    @property
    def certain(self) -> bool:
        """Whether a class that occurs is ever given a probability of exactly 0."""
        return bool((self.scores.min(axis=0)[self.totals > 0] <= 0).any())

    @property
    def log_losses(self) -> Array:
        return np.asarray(-np.log(np.clip(self._of_truth, EPSILON, 1 - EPSILON)))

    @cached_property
    def squared_errors(self) -> Array:
        return np.asarray(np.einsum("nk,nk->n", self.scores, self.scores) - 2 * self._of_truth + 1)

    def mean(self, losses: Array) -> tuple[float, float]:
        """The mean of a loss for each row, and that mean's variance."""
        total = self.totals.sum()
        mean = max(self.design.total(losses) / total, 0)
        return mean, self.design.variance((losses - mean) / total)
