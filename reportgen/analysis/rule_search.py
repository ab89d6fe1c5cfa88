"""Search single conditions and pairs for the cases that went worse than they should have."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.analysis.conditions import Binned
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.surprises import surprises
from reportgen.stats.arrays import Array, dot

MOST_RULES = 8
FEWEST_CASES, SMALLEST_SHARE, LARGEST_SHARE = 20, 0.01, 0.8
MARGIN = 0.2  # in log-odds: half of what matters, so that a wide and shallow gap does not lead
PROMISING = 1.5  # standard errors beyond the margin
# What more room to fit noise costs, in squared standard errors.
FOR_A_RANGE, FOR_A_PAIR = 4, 8
PAIRED = 10  # the best features alone, each of which is paired with every other
MOST_EXAMINED = 500
SHARED = 0.5  # of the smaller one's cases, from which two rules are near-repeats


@dataclass(frozen=True, kw_only=True)
class Rule:
    parts: tuple[tuple[Binned, int], ...]  # each feature, and the position of its condition
    merit: float

    @property
    def rows(self) -> Array:
        return np.asarray(np.all([feature.rows(own) for feature, own in self.parts], axis=0))

    def is_on(self, columns: Collection[str]) -> bool:
        return any(feature.column in columns for feature, _ in self.parts)


class Searcher:
    """Rules are scored from sums: of cases, of losses beyond the mean, and of each surprise."""

    def __init__(self, evaluation: Evaluation) -> None:
        design, losses = evaluation.sample.design, evaluation.losses
        self.count = count = evaluation.sample.row_cases
        self.surprises = list(surprises(evaluation, count))
        # Under weights, a few rows can stand for many cases.
        self.fewest = max(FEWEST_CASES, SMALLEST_SHARE * count.sum() * (design.weight is None))
        terms = [np.ones(len(count)), losses - dot(losses.astype(float), count) / count.sum()]
        terms += [term for own in self.surprises for term in (own.excess, own.variance)]
        self.terms = np.array(terms) * count
        self.totals = self.terms.sum(axis=1)
        self.loss_variance = dot(terms[1] ** 2, count) / count.sum()

    def _strength(self, sums: Array) -> Array:
        """The standard errors by which the clearest surprise exceeds the margin."""
        best = np.zeros(sums.shape[1:])
        for i, own in enumerate(self.surprises, 1):
            excess, variance = sums[2 * i], np.maximum(sums[2 * i + 1], 0)
            excess = np.abs(excess) if own.either_way else np.maximum(excess, 0)
            # Against the rest, and with Bernstein's term, since a few rare events are skewed.
            spread = variance * np.maximum(1 - variance / (self.totals[2 * i + 1] or 1), 0.05)
            best = np.maximum(best, (excess - MARGIN * spread) / np.sqrt(spread + excess / 3 + 0.1))
        return best

    def _merit(self, sums: Array) -> Array:
        """The surprise times the excess of losses, each in standard errors.

        Losses alone lead to cases that are only hard, and surprise alone to a few odd ones.
        """
        cases, total = sums[0], self.totals[0]
        fits = (cases >= self.fewest) & (cases <= LARGEST_SHARE * total)
        spread = self.loss_variance * cases * (1 - cases / total)
        merit = self._strength(sums) * sums[1] / np.sqrt(np.abs(spread) + 1e-12)
        return np.where(fits & (sums[1] > 0), merit, -np.inf)

    def _running(self, codes: Array, *shape: int) -> Array:
        """Each term's sum over all the bins before each one, along every axis."""
        sums = np.array([np.bincount(codes, term, np.prod(shape)) for term in self.terms])
        sums = np.pad(sums.reshape(-1, *shape), [(0, 0), *[(1, 0)] * len(shape)])
        for axis in range(1, sums.ndim):
            sums = sums.cumsum(axis=axis)
        return sums

    def singles(self, feature: Binned) -> list[Rule]:
        """The best few, since both ends of a number, or several categories, can be weak."""
        running, (starts, ends) = self._running(feature.codes, feature.size), feature.spans.T
        merit = self._merit(running[:, ends] - running[:, starts]) - FOR_A_RANGE * feature.is_range
        found: list[Rule] = []
        while len(found) < MOST_RULES and merit.max() > -np.inf:
            best = int(merit.argmax())
            found.append(Rule(parts=((feature, best),), merit=float(merit[best])))
            merit[(starts < ends[best]) & (ends > starts[best])] = -np.inf
        return found

    def pair(self, first: Binned, second: Binned) -> Rule:
        """Only the first may have a range."""
        running = self._running(first.codes * second.size + second.codes, first.size, second.size)
        simple = np.flatnonzero(~second.is_range)
        across = running[:, :, second.spans[simple, 1]] - running[:, :, second.spans[simple, 0]]
        merit = self._merit(across[:, first.spans[:, 1]] - across[:, first.spans[:, 0]])
        merit -= FOR_A_PAIR + FOR_A_RANGE * first.is_range[:, None]
        own, other = np.unravel_index(merit.argmax(), merit.shape)
        parts = (first, int(own)), (second, int(simple[other]))
        return Rule(parts=parts, merit=float(merit[own, other]))

    def rules(self, features: Sequence[Binned]) -> Iterator[Rule]:
        alone = [self.singles(feature) for feature in features]
        yield from (rule for own in alone for rule in own)
        order = sorted(
            range(len(features)), key=lambda i: -alone[i][0].merit if alone[i] else np.inf
        )
        for place, rank in product(range(min(PAIRED, len(order))), range(len(order))):
            if rank > place:
                yield self.pair(features[order[place]], features[order[rank]])

    def strength(self, rows: Array) -> float:
        return float(self._strength(self.terms[:, rows].sum(axis=1)))

    def distinct(
        self, rules: Sequence[Rule], *, is_only_hard: Callable[[Rule], bool]
    ) -> list[Rule]:
        """The best that each show something new."""
        kept: list[tuple[Rule, Array]] = []
        covered = np.zeros(len(self.count), bool)
        best_first = sorted((rule for rule in rules if rule.merit > 0), key=lambda r: -r.merit)
        hardest: list[Rule] = []
        for rule in best_first[:MOST_EXAMINED]:
            rows = rule.rows
            if any(self._repeat(rows, other) for _, other in kept):
                continue
            if self.strength(rows & ~covered) < PROMISING:
                continue
            if is_only_hard(rule):  # one is enough to show it, and it must crowd out no other
                hardest = hardest or [rule]
                continue
            kept.append((rule, rows))
            covered |= rows
            if len(kept) == MOST_RULES:
                break
        return [*(rule for rule, _ in kept), *hardest][:MOST_RULES]

    def _repeat(self, first: Array, second: Array) -> bool:
        shared, *sizes = (self.count[rows].sum() for rows in (first & second, first, second))
        return bool(shared > SHARED * min(sizes))
