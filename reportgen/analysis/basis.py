"""The figure that chooses between the models: which it is, and the models' gaps in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import capacity
from reportgen.analysis.comparison import compare, usually_compared, with_holm
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Dataset
from reportgen.metrics import METRICS
from reportgen.results import (
    AT_CAPACITY,
    COST,
    IN_DEPLOYMENT,
    Basis,
    Comparison,
    Costs,
    Estimate,
    Metrics,
    ModelResult,
    Task,
)
from reportgen.spec.model import Spec
from reportgen.stats import differences, intervals
from reportgen.stats.arrays import ratio
from reportgen.stats.intervals import Level

Evaluations = Mapping[str, Evaluation]
Contested = tuple[Metrics, list[Comparison]]  # each model's figure, and the gaps between them
CASES_COSTED = 1000
OF_COSTS = "MOVER of recall and specificity"


def basis(
    models: Sequence[ModelResult],
    *,
    tested: Evaluations,
    deployed: Evaluations,
    reviewed: Mapping[str, capacity.Reviewed],
    data: Dataset,
    spec: Spec,
) -> Basis:
    """`deployed` carry any weights from `deployment.shares`."""
    task = Task.of(len(data.classes))
    metric, target = _metric(models, task, spec), None
    is_of_one_class = metric in METRICS and METRICS[metric].form(task) is None
    mixed = _at_the_stated_mix(deployed, data) if spec.primary and metric in METRICS else {}
    if is_of_one_class:
        assert data.target is not None
        target = data.classes[data.target]
        tested, mixed = (
            {name: _against_the_rest(e, data.target) for name, e in own.items()}
            for own in (tested, mixed)
        )
    is_projected = any(_moves(metric, tested[name], mixed[name]) for name in mixed)

    def contest(among: Sequence[ModelResult], champion: str | None) -> Contested:
        if metric == AT_CAPACITY:
            own = {m.name: reviewed[m.name] for m in among if m.name in reviewed}
            return {name: r.estimate for name, r in own.items()}, capacity.gaps(own, champion)
        if metric == COST:
            return _at_cost(among, deployed, data.classes, champion)
        classes = data.classes if target is None else ("the rest", target)
        if not is_projected:
            return _on(metric, {m.name: tested[m.name] for m in among}, classes, champion)
        standings, gaps = _on(metric, {m.name: mixed[m.name] for m in among}, classes, champion)
        standings |= {m.name: m.at_deployment[metric] for m in among if metric in m.at_deployment}
        return standings, [replace(gap, metric=metric + IN_DEPLOYMENT) for gap in gaps]

    is_usual = not (target or is_projected) and metric in usually_compared(task)
    standings, comparisons = ({}, []) if is_usual else contest(models, spec.champion)
    challengers = [model for model in models if spec.champion not in (None, model.name)]
    return Basis(
        metric=metric + IN_DEPLOYMENT if is_projected else metric,
        stated=spec.primary is not None,
        target=target,
        standings=standings,
        comparisons=tuple(comparisons),
        among_challengers=tuple(contest(challengers, None)[1]) if len(challengers) > 1 else (),
    )


def _metric(models: Sequence[ModelResult], task: Task, spec: Spec) -> str:
    if spec.primary in (None, "recall") and any(model.at_capacity for model in models):
        return AT_CAPACITY
    if spec.primary:
        return spec.primary
    if any(model.costs for model in models):
        return COST
    if task is Task.BINARY:
        ranking, of_labels = "roc_auc", "balanced_accuracy"
        labels_say_little = any(model.threshold_assumed for model in models)
    else:
        # The highest score is how such a model is used, unless that is always the same class.
        ranking, of_labels = "roc_auc_macro", "f1_macro"
        labels_say_little = any(m.threshold_assumed and m.names_one_class for m in models)
    all_rank = all(ranking in m.metrics and m.metrics[ranking].defined for m in models)
    return ranking if labels_say_little and all_rank else of_labels


def _at_the_stated_mix(deployed: Evaluations, data: Dataset) -> Evaluations:
    """Each class weighted to its share in deployment. Empty where that cannot be done."""
    shares, found = data.class_shares, {}
    for name, evaluation in deployed.items():
        sample, sizes = evaluation.sample, evaluation.confusion.cells.positives
        if shares is None or not np.array_equal(shares > 0, sizes > 0):
            return {}
        weight = ratio(shares * sizes.sum(), sizes)[sample.truth]
        weight = weight if sample.design.weight is None else weight * sample.design.weight
        found[name] = evaluation.on(replace(sample, design=replace(sample.design, weight=weight)))
    return found


def _moves(metric: str, *evaluations: Evaluation) -> bool:
    first, second = (evaluation.metrics([metric])[metric].value for evaluation in evaluations)
    return not np.isclose(first, second, equal_nan=True)


def _on(
    metric: str, evaluations: Evaluations, classes: Sequence[str], champion: str | None
) -> Contested:
    narrowed = {name: replace(e, compared=(metric,)) for name, e in evaluations.items()}
    judged = {n: e.without_strays if METRICS[metric].by_class else e for n, e in narrowed.items()}
    standings = {name: e.headline[metric] for name, e in judged.items() if metric in e.headline}
    return standings, compare(narrowed, champion, classes)[1]


def _against_the_rest(evaluation: Evaluation, target: int) -> Evaluation:
    sample = evaluation.sample
    two_classes = replace(
        sample,
        truth=(sample.truth == target).view(np.uint8),
        predicted=(sample.predicted == target).view(np.uint8),
        score=None if sample.score is None else np.ascontiguousarray(sample.score[:, target]),
        confidence=None,
    )
    return Evaluation.of(two_classes, 2, evaluation.level)


def _flagging(evaluation: Evaluation, threshold: float | None, *rates: str) -> Evaluation:
    """The model at another threshold, or as it is without one, for comparing on `rates`."""
    sample = evaluation.sample
    if threshold is not None and sample.score is not None:
        sample = replace(sample, predicted=(sample.score >= threshold).view(np.uint8))
    return replace(evaluation, sample=replace(sample, score=None), compared=rates)


def _at_cost(
    models: Sequence[ModelResult],
    deployed: Evaluations,
    classes: Sequence[str],
    champion: str | None,
) -> Contested:
    """A model is costed as it is used or, where nobody chose its threshold, at the cheapest."""
    costs = {model.name: model.costs for model in models if model.costs}
    test_sets = {model.name: model.test_set for model in models}
    moved, standings, optimism = {}, {}, {}
    for name, own in costs.items():
        is_free = deployed[name].sample.threshold_assumed
        threshold = _cheapest(own) if is_free else None
        moved[name] = _flagging(deployed[name], threshold, "recall", "specificity")
        optimism[name] = CASES_COSTED * own.optimism if is_free else 0
        value = CASES_COSTED * (own.cheapest if is_free else own.current) + optimism[name]
        standings[name] = _cost(value, own, moved[name].headline)
    of_rates = compare(moved, champion, classes)[1]
    comparisons = []
    for found, spared in zip(of_rates[::2], of_rates[1::2], strict=True):
        if found.difference.defined and spared.difference.defined:
            a, b = standings[found.a], standings[found.b]
            gaps = {"recall": found.difference, "specificity": spared.difference}
            value = a.value - b.value
            if test_sets[found.a] != test_sets[found.b]:  # each has its own class mix and cases
                value = _of_rates(gaps, costs[found.a]) + optimism[found.a] - optimism[found.b]
            gap = _cost(value, costs[found.a], gaps, least=-np.inf)
            tested = _minus(gap, Estimate.exactly(0), deployed[found.a].level)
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


def _cost(value: float, costs: Costs, rates: Metrics, *, least: float = 0) -> Estimate:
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


def _minus(a: Estimate, b: Estimate, level: Level) -> differences.Difference:
    return differences.mover((a.value, a.low, a.high), (b.value, b.low, b.high), level)


def _by(pair: Comparison, gap: differences.Difference, method: str) -> Comparison:
    estimate = Estimate.of(gap.value, gap.interval, method)
    return replace(pair, difference=estimate, test=method, p_value=gap.p_value)
