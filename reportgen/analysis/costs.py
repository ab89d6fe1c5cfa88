"""The expected cost of the model's mistakes, and whether another threshold would cost less."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.special import ndtr

from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation
from reportgen.analysis.thresholds import operating_point, score_axis
from reportgen.data.sample import MISTAKES, Sample
from reportgen.results import Costs, Estimate, Metrics, Series
from reportgen.spec.model import ErrorCosts
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import Array, drawn, range_sums
from reportgen.stats.confusion import Confusion
from reportgen.stats.ranking import Ranking
from reportgen.stats.two_by_two import gamma_draws

CASES_COSTED = 1000
OF_COSTS = "MOVER of recall and specificity"
RESAMPLES = 400
RESAMPLED_STEPS = 1000
NEARLY_FREE = 1e-12  # stands for a cost of 0, since every case needs some weight
AnyEvaluation = TypeVar("AnyEvaluation", bound=Evaluation)


def _mean_price(sample: Sample, kind: str) -> float:
    at_stake = sample.truth == MISTAKES.index(kind)
    return sample.design.total(sample.prices[kind]) / (sample.design.total(at_stake) or 1)


def by_stakes(evaluation: AnyEvaluation) -> AnyEvaluation:
    """Each case weighted by what a mistake on it costs, against the mean of its class.

    Its recall is then the share of the positives' worth that is found, so a cost that differs from
    case to case follows from the two rates as a fixed one does.
    """
    sample = evaluation.sample
    if not sample.prices:
        return evaluation
    weight = np.ones(len(sample)) if sample.design.weight is None else sample.design.weight.copy()
    for kind, price in sample.prices.items():
        at_stake = sample.truth == MISTAKES.index(kind)
        weight[at_stake] *= np.maximum(price[at_stake] / _mean_price(sample, kind), NEARLY_FREE)
    return evaluation.on(sample.weighted(weight))


def costs(by_cases: BinaryEvaluation, stated: ErrorCosts, prevalence: float | None) -> Costs | None:
    evaluation = by_stakes(by_cases)
    cells, sample = evaluation.table.cells, evaluation.sample
    if not (cells.positives and cells.negatives):
        return None
    share = float(cells.positives / cells.total) if prevalence is None else prevalence
    price = {k: _mean_price(by_cases.sample, k) if k in sample.prices else p for k, p in stated}
    nobody, everybody = share * price["false_negative"], (1 - share) * price["false_positive"]

    def cost(fpr: Array | float, recall: Array | float) -> Array:
        return np.asarray(everybody * fpr + nobody * (1 - recall))

    current = float(cost(cells.fp / cells.negatives, cells.tp / cells.positives))
    cheapest, threshold, optimism = min(nobody, everybody), None, 0.0
    curve: Series = ()
    flags = np.full(len(sample), everybody < nobody)
    if ranking := evaluation.ranking:
        by_step = cost(*(ranking.flagged / ranking.flagged[:, :1]))
        if by_step[step := int(by_step.argmin())] < cheapest * (1 - 1e-12):
            cheapest, threshold = (
                float(by_step[step]),
                ranking.scores.plain_threshold(ranking.lowest[step]),
            )
            flags = ranking.scores.score >= threshold
            optimism = _optimism(evaluation, ranking, np.array([everybody, -nobody]))
        axis, scores = score_axis(by_cases), ranking.scores
        curve = drawn(
            cost(*(t.at_least(axis) / t.total for t in (scores.negative, scores.positive)))
        )
    error = _error(evaluation, flags, np.array([everybody, -nobody]))
    p_value = float(ndtr((cheapest - current) / error))
    found = Costs(
        prevalence=share,
        current=current,
        flag_nobody=nobody,
        flag_everybody=everybody,
        cheapest_threshold=threshold,
        cheapest=cheapest,
        at_cheapest=None if threshold is None else operating_point(by_cases, threshold, share),
        optimism=optimism,
        saving=current - cheapest - optimism,
        error=error,
        p_value=significance.bonferroni(p_value, Costs.LOOKS if ranking else 1),
        curve=curve,
    )
    rates = evaluation.metrics(("recall", "specificity"))
    return replace(found, per_thousand=cost_of(rates, found))


def cost_of(rates: Metrics, costs: Costs) -> Estimate:
    """For 1,000 cases, of a model with this recall and specificity."""
    misses, alarms = (1 - rates[rate].value for rate in ("recall", "specificity"))
    value = CASES_COSTED * (costs.flag_nobody * misses + costs.flag_everybody * alarms)
    return with_interval(value, costs, rates)


def with_interval(value: float, costs: Costs, rates: Metrics, *, least: float = 0) -> Estimate:
    """`value` with an interval from those of the two rates, which rest on different cases."""
    misses, alarms = CASES_COSTED * costs.flag_nobody, CASES_COSTED * costs.flag_everybody
    found, spared = rates["recall"], rates["specificity"]
    below, above = intervals.difference(
        0,
        (misses * (found.value - found.high), misses * (found.value - found.low)),
        0,
        (alarms * (spared.low - spared.value), alarms * (spared.high - spared.value)),
    )
    return Estimate.of(value, (max(value + below, least), value + above), OF_COSTS)


def _optimism(evaluation: BinaryEvaluation, ranking: Ranking, stakes: Array) -> float:
    """Efron's bootstrap: how much better a resample's best threshold looks there than here."""
    shares = ranking.mass / ranking.mass.sum(axis=1, keepdims=True)
    travelled = np.cumsum(shares.sum(axis=0))
    cuts = np.unique(np.searchsorted(travelled, np.linspace(0, 2, RESAMPLED_STEPS)[1:-1]))
    cuts = cuts[cuts > 0]
    random = evaluation.level.generator()
    # Clusters widen the draws by as much as they widen the variance of the class's own rate.
    rates = (evaluation.table.rate("fp", "fp tn"), evaluation.table.rate("tp", "tp fn"))
    effects = np.maximum(ranking.sizes / [rate.cases for rate in rates], 1)
    here, there = np.zeros(len(cuts) + 2), np.zeros((RESAMPLES, len(cuts) + 2))
    for stake, mass, squares, effect in zip(
        stakes, ranking.mass, ranking.squares, effects, strict=True
    ):
        steps = range_sums(mass, cuts)[::-1]
        draws = gamma_draws(
            steps, effect * range_sums(squares, cuts)[::-1], RESAMPLES, random
        ).cumsum(axis=1)
        here += stake * np.append(0, steps.cumsum() / steps.sum())
        there += stake * np.pad(draws / np.maximum(draws[:, -1:], 1e-300), ((0, 0), (1, 0)))
    best = np.argmin(there, axis=1)
    return max(float((here[best] - np.min(there, axis=1)).mean()), 0)


def _error(evaluation: BinaryEvaluation, flags: Array, stakes: Array) -> float:
    """The standard error of what flagging `flags` would save, paired case by case."""
    sample = evaluation.sample
    variance = 0.0
    moved = Confusion.of(
        sample.truth, flags != (sample.predicted == 1), 2, sample.design
    ).against_rest(1)
    for stake, rate in zip(
        stakes, (moved.rate("fp", "fp tn"), moved.rate("tp", "tp fn")), strict=True
    ):
        share = (rate.hits + 1) / (rate.cases + 2)
        # A prediction column need not follow the score, so changes may go both ways.
        spread = (
            share if sample.threshold is None and sample.score is not None else share * (1 - share)
        )
        variance += stake**2 * spread / rate.cases
    return float(np.sqrt(variance))
