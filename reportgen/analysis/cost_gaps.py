"""What each model's mistakes cost, and the gaps between the models in that."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparison import compare, with_holm
from reportgen.analysis.costs import CASES_COSTED, OF_COSTS, by_stakes, with_interval
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.recast import Evaluations
from reportgen.results import COST, Comparison, Costs, Estimate, Metrics, ModelResult
from reportgen.stats import differences


def _flagging(evaluation: Evaluation, threshold: float | None, *rates: str) -> Evaluation:
    """The model at another threshold, or as it is without one, for comparing on `rates`."""
    sample = evaluation.sample
    if threshold is not None and sample.score is not None:
        sample = replace(sample, predicted=(sample.score >= threshold).view(np.uint8))
    return replace(evaluation, sample=replace(sample, score=None), compared=rates)


def at_cost(
    models: Sequence[ModelResult],
    deployed: Evaluations,
    classes: Sequence[str],
    champion: str | None,
    *,
    as_used: bool = False,
) -> tuple[Metrics, list[Comparison]]:
    """Where nobody chose a model's threshold it is costed at the cheapest, unless `as_used`."""
    costs = {model.name: model.costs for model in models if model.costs}
    test_sets = {model.name: model.test_set for model in models}
    moved, standings, optimism = {}, {}, {}
    for name, own in costs.items():
        is_free = deployed[name].sample.threshold_assumed and not as_used
        threshold = _cheapest(own) if is_free else None
        moved[name] = _flagging(by_stakes(deployed[name]), threshold, "recall", "specificity")
        optimism[name] = CASES_COSTED * own.optimism if is_free else 0
        value = CASES_COSTED * (own.cheapest if is_free else own.current) + optimism[name]
        standings[name] = with_interval(value, own, moved[name].headline)
    of_rates = compare(moved, champion, classes)[1]
    comparisons = []
    for found, spared in zip(of_rates[::2], of_rates[1::2], strict=True):
        if found.difference.defined and spared.difference.defined:
            a, b = standings[found.a], standings[found.b]
            gaps = {"recall": found.difference, "specificity": spared.difference}
            value = a.value - b.value
            if test_sets[found.a] != test_sets[found.b]:  # each has its own class mix and cases
                value = _of_rates(gaps, costs[found.a]) + optimism[found.a] - optimism[found.b]
            gap = with_interval(value, costs[found.a], gaps, least=-np.inf)
            tested = differences.mover(
                gap.with_ends, Estimate.exactly(0).with_ends, deployed[found.a].level
            )
            comparisons.append(replace(_by(found, tested, OF_COSTS), metric=COST))
    return standings, with_holm(comparisons)


def _of_rates(gaps: Metrics, costs: Costs) -> float:
    """The gap in cost that gaps in recall and specificity make."""
    saved = costs.flag_nobody * gaps["recall"].value
    return -CASES_COSTED * (saved + costs.flag_everybody * gaps["specificity"].value)


def _cheapest(costs: Costs) -> float:
    if costs.cheapest_threshold is not None:
        return costs.cheapest_threshold
    return np.inf if costs.simple_rule[0] == "nobody" else -np.inf


def _by(pair: Comparison, gap: differences.Difference, method: str) -> Comparison:
    estimate = Estimate.of(gap.value, gap.interval, method)
    return replace(pair, difference=estimate, test=method, p_value=gap.p_value)
