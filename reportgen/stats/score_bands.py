"""Compare a group with the other cases among those that have like scores.

Whatever a score means, it should mean the same in every group. Comparing within narrow bands of the
score takes out a group's base rate, its spread of risk, and any error that all groups share.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.stats import intervals, ranking, significance
from reportgen.stats.arrays import Array, dot, range_sums, ratio, sums_of_others
from reportgen.stats.probabilities import Probabilities
from reportgen.stats.scores import Scores

FEWEST_CUTS, MOST_CUTS = 5, 50  # at the quantiles of each outcome's scores
RARE_PER_CUT = 5
FEWEST_TO_RANK = 5  # effective cases of each outcome
SUREST = 1e-6  # a stated probability counts as no nearer than this to 0 or 1


class BandTest(NamedTuple):
    """A difference, with its standard error and two-sided p-value. NaN where it has none."""

    value: float
    error: float
    p_value: float


UNKNOWN = BandTest(value=math.nan, error=math.nan, p_value=1.0)


def _z_test(value: float, variance: float) -> BandTest:
    p_value = significance.two_sided(value, variance)
    return BandTest(value=value, error=math.sqrt(variance), p_value=p_value)


@dataclass(frozen=True, kw_only=True)
class Bands:
    """A column for each band. `mass` and `squares` have rows negative and positive."""

    mass: Array
    squares: Array
    expected: Array  # the positive mass that the probabilities promise; 0 for other scores

    @classmethod
    def of(
        cls, scores: Scores, edges: Array, stated: Probabilities | None, *, design_effect: float
    ) -> "Bands":
        mass, squares, expected = [], [], np.zeros(len(edges) + 1)
        for tally in (scores.negative, scores.positive):
            cuts = np.searchsorted(tally.values, edges)
            mass.append(range_sums(tally.mass, cuts))
            squares.append(range_sums(tally.squares, cuts) * design_effect)
            if stated:
                expected += range_sums(tally.mass * stated.chance(tally.values), cuts)
        return cls(mass=np.array(mass), squares=np.array(squares), expected=expected)

    @property
    def totals(self) -> Array:
        return np.asarray(self.mass.sum(axis=0))

    @property
    def rates(self) -> Array:
        return np.asarray(np.nan_to_num(ratio(self.mass[1], self.totals)))

    @property
    def stated_rates(self) -> Array:
        return np.asarray(np.nan_to_num(ratio(self.expected, self.totals)).clip(SUREST, 1 - SUREST))

    def cases(self, rates: Array) -> Array:
        """Each band's effective cases, where `rates` of it are positive.

        A thin band may lack the heavy rows, so a case has at least its outcome's usual weight.
        """
        usual = ratio(self.squares.sum(axis=1), self.mass.sum(axis=1))
        usual = np.where(np.isnan(usual), np.nanmax(usual), usual)
        negative, positive = np.fmax(ratio(self.squares, self.mass), usual[:, None])
        return np.asarray(self.totals / ((1 - rates) * positive + rates * negative))


def edges_of(scores: Scores) -> Array:
    """Where the bands meet: closely enough to follow both outcomes, however rare one is."""
    rare = min(scores.negative.rows.sum(), scores.positive.rows.sum())
    count = int(np.clip(rare // RARE_PER_CUT, FEWEST_CUTS, MOST_CUTS))
    return scores.quantiles(np.arange(1, count) / count)


def others_of(groups: list[Bands]) -> list[Bands]:
    """For each group, all the others together."""
    sums = (
        sums_of_others(np.array([getattr(group, name) for group in groups]))
        for name in ("mass", "squares", "expected")
    )
    return [Bands(mass=m, squares=s, expected=e) for m, s, e in zip(*sums, strict=True)]


def pooled_rates(own: Bands, rest: Bands) -> Array:
    return np.asarray(np.nan_to_num(ratio(own.mass[1] + rest.mass[1], own.totals + rest.totals)))


def _table(sizes: Array, rates: Array) -> Array:
    return np.stack([sizes * (1 - rates), sizes * rates])


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """A group and the rest in effective cases, and the weight that each band has in both."""

    rates: tuple[Array, Array]
    cases: tuple[Array, Array]
    weights: Array
    excess: Array  # this and the next are the Mantel-Haenszel terms
    variance: Array

    @classmethod
    def of(cls, own: Bands, rest: Bands) -> "Overlap":
        pooled = pooled_rates(own, rest)
        n, m = own.cases(pooled), rest.cases(pooled)
        excess, variance = significance.stratified(own.rates * n, n, rest.rates * m, m)
        return cls(
            rates=(own.rates, rest.rates),
            cases=(n, m),
            weights=np.nan_to_num(ratio(n * m, n + m)),
            excess=excess,
            variance=variance,
        )

    def log_odds_ratio(self) -> BandTest:
        """Mantel and Haenszel's, of the outcome in the group against the rest."""
        (own, rest), variance = self.rates, float(self.variance.sum())
        if variance < 1e-9:
            return UNKNOWN
        above, below = dot(self.weights, own * (1 - rest)), dot(self.weights, rest * (1 - own))
        padding = 0.0 if above and below else 0.5
        # The normal curve is too eager with few events. No such sum is more skewed than Poisson's.
        tail = float(scipy.special.gammainc(variance + abs(float(self.excess.sum())), variance))
        return BandTest(
            value=math.log((above + padding) / (below + padding)),
            error=variance**-0.5,
            p_value=min(2 * tail, 1.0),
        )

    def auc_difference(self) -> BandTest:
        """The group's ROC AUC less that of the rest, with the scores of both spread alike."""
        tables = [_table(self.weights, rates) for rates in self.rates]
        # The mass that one case of each side adds to a band.
        units = [np.nan_to_num(ratio(self.weights, cases)) for cases in self.cases]
        for table, unit in zip(tables, units, strict=True):
            sizes = ratio(table.sum(axis=1) ** 2, (table * unit).sum(axis=1))
            if not (sizes >= FEWEST_TO_RANK - 1e-9).all():
                return UNKNOWN
        own, rest = found = [ranking.auc(table) for table in tables]
        seen = sum(
            float((auc.influence**2 * table * unit).sum())
            for auc, table, unit in zip(found, tables, units, strict=True)
        )
        shared = ranking.auc(tables[0] * units[1] + tables[1] * units[0]).influence
        if_alike = dot((shared[1] - shared[0]) ** 2, self.variance)
        return _z_test(own.value - rest.value, max(seen, if_alike))


def shift(bands: Bands) -> BandTest:
    """The change in log-odds that would make the stated probabilities right on average."""
    stated, totals = scipy.special.logit(bands.stated_rates), bands.totals
    half = float(bands.squares.sum() / totals.sum()) / 2  # of a case, to keep the change finite
    seen = min(max(float(bands.mass[1].sum()), half), float(totals.sum()) - half)
    value = intervals.solve(
        lambda change: dot(totals, scipy.special.expit(stated + change)) - seen, -30, 30
    )
    rates = scipy.special.expit(stated + value)
    spread = totals * rates * (1 - rates)
    units = np.nan_to_num(ratio(totals, bands.cases(rates)))
    variance = dot(spread, units) / max(float(spread.sum()), 1e-100) ** 2
    return _z_test(value, variance)


def auc_beyond(bands: Bands, rates: Array) -> BandTest:
    """A group's ROC AUC less the one it would have if `rates` of each band were positive."""
    sizes = ratio(bands.mass.sum(axis=1) ** 2, bands.squares.sum(axis=1))
    promised = _table(bands.totals, rates)
    if not (sizes > 0).all() or not promised.sum(axis=1).all():
        return UNKNOWN
    seen, expected = ranking.auc(bands.mass), ranking.auc(promised)
    units = np.nan_to_num(ratio(bands.totals, bands.cases(rates)))
    variance = max(
        float((seen.influence**2 * bands.squares).sum()),
        float((expected.influence**2 * promised * units).sum()),
    )
    return _z_test(seen.value - expected.value, variance)
