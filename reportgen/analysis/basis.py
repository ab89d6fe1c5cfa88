"""The figure that chooses between the models: which it is, and the models' gaps in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import capacity
from reportgen.analysis.all_cases import COMPARED, suffixed
from reportgen.analysis.comparison import compare, usually_compared
from reportgen.analysis.cost_gaps import at_cost
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.recast import Evaluations, against_the_rest, at_the_stated_mix
from reportgen.data.sample import Dataset
from reportgen.metrics import METRICS, OF_ALL_CASES
from reportgen.results import (
    AT_CAPACITY,
    COST,
    IN_DEPLOYMENT,
    Basis,
    Comparison,
    Metrics,
    ModelResult,
    Task,
)
from reportgen.spec.model import Spec

WITH_NO_ANSWERS = {
    Task.BINARY: "balanced_accuracy",
    Task.MULTICLASS: "f1_macro",
    Task.ORDINAL: "kappa_quadratic",
}

Contested = tuple[Metrics, list[Comparison]]  # each model's figure, and the gaps between them


def basis(
    models: Sequence[ModelResult],
    *,
    tested: Evaluations,
    deployed: Evaluations,
    every: Evaluations,
    reviewed: Mapping[str, capacity.Reviewed],
    data: Dataset,
    spec: Spec,
) -> Basis:
    """`deployed` carry any weights from `deployment.shares`, and `every` has unanswered cases."""
    task = data.task
    metric, target = _metric(models, task, spec), None
    is_of_one_class = metric in METRICS and METRICS[metric].form(task) is None
    is_a_stated_metric = spec.primary and metric in METRICS
    mixed = at_the_stated_mix(deployed, data.class_shares) if is_a_stated_metric else {}
    # A model must not win by leaving the hard cases alone.
    counts_all = (
        metric in ("coverage", *OF_ALL_CASES[Task.BINARY if is_of_one_class else task])
        if every
        else False
    )
    if counts_all:
        tested, mixed = every, {}
    if is_of_one_class:
        assert data.target is not None
        target = data.classes[data.target]
        tested, mixed = (
            {name: against_the_rest(e, data.target) for name, e in own.items()}
            for own in (tested, mixed)
        )
    is_projected = any(_moves(metric, tested[name], mixed[name]) for name in mixed)
    named = suffixed(metric) if counts_all else metric + IN_DEPLOYMENT if is_projected else metric

    def contest(among: Sequence[ModelResult], champion: str | None) -> Contested:
        if metric == AT_CAPACITY:
            own = {m.name: reviewed[m.name] for m in among if m.name in reviewed}
            return {name: r.estimate for name, r in own.items()}, capacity.gaps(own, champion)
        if metric == COST:
            return at_cost(among, deployed, data.classes, champion)
        classes = data.classes if target is None else ("the rest", target)
        if not is_projected:
            standings, gaps = _on(
                metric, {m.name: tested[m.name] for m in among}, classes, champion
            )
            return standings, [replace(gap, metric=named) for gap in gaps]
        standings, gaps = _on(metric, {m.name: mixed[m.name] for m in among}, classes, champion)
        standings |= {m.name: m.at_deployment[metric] for m in among if metric in m.at_deployment}
        return standings, [replace(gap, metric=named) for gap in gaps]

    is_usual = not (target or is_projected or every) and metric in usually_compared(task)
    standings, comparisons = ({}, []) if is_usual else contest(models, spec.champion)
    if counts_all and not target and metric in COMPARED[task]:
        comparisons = []  # they are among the usual ones
    challengers = [model for model in models if spec.champion not in (None, model.name)]
    return Basis(
        metric=named,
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
    if models[0].answering:
        return WITH_NO_ANSWERS[task]
    if any(model.costs for model in models):
        return COST
    if task is Task.ORDINAL:
        return "kappa_quadratic"
    if task is Task.MULTILABEL:
        ranking, of_labels = "roc_auc_macro", "f1_micro"
        labels_say_little = any(model.threshold_assumed for model in models)
    elif task is Task.BINARY:
        ranking, of_labels = "roc_auc", "balanced_accuracy"
        labels_say_little = any(model.threshold_assumed for model in models)
    else:
        # The highest score is how such a model is used, unless that is always the same class.
        ranking, of_labels = "roc_auc_macro", "f1_macro"
        labels_say_little = any(m.threshold_assumed and m.names_one_class for m in models)
    all_rank = all(ranking in m.metrics and m.metrics[ranking].defined for m in models)
    return ranking if labels_say_little and all_rank else of_labels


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
