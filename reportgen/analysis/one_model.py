"""Put together all that is known of one model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from reportgen.analysis import (
    answers,
    drift,
    population,
    prevalence,
    reference,
    runs,
    samples,
    segments,
    slices,
)
from reportgen.analysis.all_cases import AllCases, suffixed
from reportgen.analysis.calibration import calibration
from reportgen.analysis.capacity import Reviewed
from reportgen.analysis.costs import costs
from reportgen.analysis.curves import curves
from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation
from reportgen.analysis.grades import grades
from reportgen.analysis.leakage import leakage
from reportgen.analysis.multilabel import MultilabelEvaluation
from reportgen.analysis.referral import referral
from reportgen.analysis.slices import Group
from reportgen.analysis.thresholds import thresholds
from reportgen.data import abstention
from reportgen.data.sample import Dataset, Sample
from reportgen.metrics import METRICS
from reportgen.metrics.caveats import with_caveats, with_label_caveats
from reportgen.results import Costs, Metrics, ModelResult, SampleResult, Series, Task, Thresholds
from reportgen.spec.model import Spec
from reportgen.stats.arrays import series
from reportgen.stats.intervals import Level

Slicings = dict[tuple[str, ...], list[Group]]


def model_result(
    name: str,
    evaluation: Evaluation,
    deployed: Evaluation,
    *,
    groups: Slicings,
    test_set: int,
    featured: Sequence[int],
    within_budget: Reviewed | None,
    data: Dataset,
    spec: Spec,
) -> ModelResult:
    sample, classes = evaluation.sample, data.classes
    tagging = evaluation.tagging() if isinstance(evaluation, MultilabelEvaluation) else None
    matrix, weighted_matrix = _matrices(evaluation)
    searched = (
        segments.search(evaluation, data, followed=prevalence.followed_class(deployed, data))
        if spec.segments
        else None
    )
    at_thresholds, at_costs = _at_other_thresholds(evaluation, deployed, data, spec)
    untied = at_thresholds.capacity if at_thresholds else None
    sensitivity = prevalence.sensitivities(deployed, data, featured)
    shown = {columns: groups[columns] for columns in data.slicings if columns in groups}
    earlier = data.references.get(name)
    target = featured[0] if featured else evaluation.classes - 1
    beside, judged_sample = samples.side_by_side(
        evaluation, data.beside.get(name, {}), data.training, classes
    )
    return ModelResult(
        name=name,
        rows=sample.cases,
        excluded_rows=sum(sample.exclusions.values()),
        exclusions=sample.exclusions,
        test_set=test_set,
        threshold=sample.threshold,
        threshold_assumed=sample.threshold_assumed,
        score_type=sample.score_type,
        lower_is_positive=sample.lower_is_positive,
        confusion=matrix,
        weighted_confusion=weighted_matrix,
        class_counts={label: evaluation.counts(c) for c, label in enumerate(classes)},
        effective_cases={label: evaluation.effective_cases(c) for c, label in enumerate(classes)},
        subjects=dict(zip(classes, evaluation.subjects, strict=True))
        if sample.design.clusters
        else None,
        classes_left_out=tuple(
            label
            for label, size in zip(classes, evaluation.tables.cells.positives, strict=True)
            if not size
        ),
        stray_classes=tuple(compress(classes, evaluation.strays)),
        metrics=_metrics(evaluation),
        without_strays=_without_strays(evaluation),
        per_class={label: evaluation.of_class(c) for c, label in enumerate(classes)},
        baseline=evaluation.baseline(_asked_for(spec)),
        skill=evaluation.skill(),
        majority_p_value=evaluation.majority_p_value(),
        at_deployment=prevalence.at_deployment(deployed, data)
        if sample.source or data.class_shares is not None
        else {},
        sensitivity=sensitivity,
        curves=curves(evaluation, classes[target], target),
        thresholds=at_thresholds,
        at_capacity=within_budget.point(untied) if within_budget else None,
        costs=at_costs,
        calibration=calibration(evaluation),
        slices=tuple(group.result for found in shown.values() for group in found),
        gaps=tuple(
            gap
            for columns, found in shown.items()
            for gap in slices.gaps(columns, found, evaluation.task)
        ),
        leakage=leakage(evaluation, data.training, classes),
        population=population.population(evaluation, deployed, data.population),
        drift=drift.drift(evaluation, earlier, classes, trained_on=_trained_on(name, data, beside)),
        unlabelled=drift.unlabelled(evaluation),
        runs=runs.spread(evaluation),
        repeats=runs.repeats(evaluation.sample),
        samples=beside,
        judged_sample=judged_sample,
        grades=grades(evaluation),
        tagging=tagging,
        segments=searched.segments if searched else (),
        segment_search=searched.extent if searched else None,
    )


def _matrices(
    evaluation: Evaluation,
) -> tuple[tuple[tuple[int, ...], ...], tuple[Series, ...] | None]:
    """As counted, and with any weights. Each of several labels has a row of tp, fn, fp and tn."""
    if isinstance(evaluation, MultilabelEvaluation):
        rows, mass = np.zeros((0, 0)), np.column_stack(evaluation.tables.cells)
    else:
        confusion = evaluation.confusion
        rows, mass = confusion.matrix(confusion.rows), confusion.matrix(confusion.mass)
    is_weighted = evaluation.sample.design.weight is not None
    return tuple(map(tuple, rows.astype(int).tolist())), tuple(
        map(series, mass)
    ) if is_weighted else None


def _metrics(evaluation: Evaluation) -> Metrics:
    found = evaluation.metrics()
    if isinstance(evaluation, MultilabelEvaluation):
        return with_label_caveats(found, evaluation.tables)
    return with_caveats(found, evaluation.confusion, has_scores=evaluation.sample.score is not None)


def with_answers(
    model: ModelResult, every: AllCases | None, data: Dataset, spec: Spec
) -> ModelResult:
    """The figures on all cases, and what handing some to people would do."""
    sample, k = data.samples[model.name], len(data.classes)
    if every or sample.gives_confidence or (spec.deployment.capacity and k > 2):
        asked = data.questioned.get(model.name) or abstention.questioned(sample, k)
        level = Level(confidence=spec.confidence, seed=spec.seed)
        model = replace(model, referral=referral(asked, k, level, spec.deployment.capacity))
    if every is None:
        return model
    figures = every.metrics()
    baseline = every.baseline(list(figures), always=data.classes.index(model.majority))
    return replace(
        model,
        metrics=model.metrics | {"coverage": figures["coverage"]},
        baseline=model.baseline | {suffixed(i): found for i, found in baseline.items()},
        all_cases=figures,
        answering=answers.answering(model.name, every, data, spec),
    )


def capacity_for_flags(data: Dataset, spec: Spec) -> float | None:
    is_for_flags = data.task is Task.BINARY and not data.questioned
    return spec.deployment.capacity if is_for_flags else None


def _trained_on(name: str, data: Dataset, beside: Sequence[SampleResult]) -> float | None:
    """The share of a model's reference that is training data: all, if it is that sample's file."""
    if (earlier := data.references.get(name)) is None:
        return None
    trained = (data.beside[name][each.name] for each in beside if each.training)
    if any(isinstance(own, Sample) and own.source == earlier.source for own in trained):
        return 1.0
    return reference.trained_on(earlier, data.samples[name], data.training)


def _asked_for(spec: Spec) -> list[str]:
    """The metrics that page one may show beyond the usual ones."""
    named = [spec.primary, *(spec.headline or ["average_precision"])]
    return [metric for metric in named if metric in METRICS]


def _without_strays(evaluation: Evaluation) -> Metrics:
    if not evaluation.strays.any():
        return {}
    return {i: e for i, e in evaluation.without_strays.headline.items() if METRICS[i].by_class}


def deployed_prevalence(data: Dataset) -> float | None:
    return None if data.class_shares is None else float(data.class_shares[1])


def _at_other_thresholds(
    tested: Evaluation, deployed: Evaluation, data: Dataset, spec: Spec
) -> tuple[Thresholds | None, Costs | None]:
    """Only two classes have a threshold."""
    if not (isinstance(tested, BinaryEvaluation) and isinstance(deployed, BinaryEvaluation)):
        return None, None
    share, stated = deployed_prevalence(data), spec.deployment
    return (
        thresholds(tested, deployed, prevalence=share, capacity=capacity_for_flags(data, spec)),
        costs(deployed, stated.costs, prevalence=share) if stated.costs else None,
    )
