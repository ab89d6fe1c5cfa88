"""The figure that chooses between the models: which it is, and the models' gaps in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparison import compare, usually_compared, with_holm
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Dataset
from reportgen.metrics import METRICS
from reportgen.results import (
    AT_CAPACITY,
    COST,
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
    data: Dataset,
    spec: Spec,
) -> Basis:
    """`deployed` carry any weights from `deployment.shares`."""
    task = Task.of(len(data.classes))
    metric, target = _metric(models, task, spec), None
    if metric in METRICS and METRICS[metric].form(task) is None:
        assert data.target is not None
        target = data.classes[data.target]
        tested = {name: _against_the_rest(e, data.target) for name, e in tested.items()}

    def contest(among: Sequence[ModelResult], champion: str | None) -> Contested:
        if metric == AT_CAPACITY:
            return _at_capacity(among, deployed, data.classes, champion)
        if metric == COST:
            return _at_cost(among, deployed, data.classes, champion)
        classes = data.classes if target is None else ("the rest", target)
        return _on(metric, {m.name: tested[m.name] for m in among}, classes, champion)

    is_usual = target is None and metric in usually_compared(task)
    standings, comparisons = ({}, []) if is_usual else contest(models, spec.champion)
    challengers = [model for model in models if spec.champion not in (None, model.name)]
    return Basis(
        metric=metric,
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


def _at_capacity(
    models: Sequence[ModelResult],
    deployed: Evaluations,
    classes: Sequence[str],
    champion: str | None,
) -> Contested:
    points = {model.name: model.at_capacity for model in models if model.at_capacity}
    standings = {name: point.metrics["recall"] for name, point in points.items()}
    moved = {name: _flagging(deployed[name], p.threshold, "recall") for name, p in points.items()}
    comparisons = []
    for c in compare(moved, champion if champion in moved else None, classes)[1]:
        if points[c.a].reviewed < 1 or points[c.b].reviewed < 1:
            gap = _minus(standings[c.a], standings[c.b], deployed[c.a].level)
            c = _by(c, gap, "MOVER, unpaired")
        comparisons.append(replace(c, metric=AT_CAPACITY))
    return standings, with_holm(comparisons)


def _at_cost(
    models: Sequence[ModelResult],
    deployed: Evaluations,
    classes: Sequence[str],
    champion: str | None,
) -> Contested:
    """A model is costed as it is used or, where nobody chose its threshold, at the cheapest."""
    costs = {model.name: model.costs for model in models if model.costs}
    moved, standings = {}, {}
    for name, own in costs.items():
        is_free = deployed[name].sample.threshold_assumed
        threshold = _cheapest(own) if is_free else None
        moved[name] = _flagging(deployed[name], threshold, "recall", "specificity")
        value = own.cheapest + own.optimism if is_free else own.current
        standings[name] = _cost(CASES_COSTED * value, own, moved[name].headline)
    of_rates = compare(moved, champion if champion in moved else None, classes)[1]
    comparisons = []
    for found, spared in zip(of_rates[::2], of_rates[1::2], strict=True):
        if found.difference.defined and spared.difference.defined:
            a, b = standings[found.a], standings[found.b]
            gaps = {"recall": found.difference, "specificity": spared.difference}
            gap = _cost(a.value - b.value, costs[found.a], gaps, least=-np.inf)
            tested = _minus(gap, Estimate.exactly(0), deployed[found.a].level)
            comparisons.append(replace(_by(found, tested, OF_COSTS), metric=COST))
    return standings, with_holm(comparisons)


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
