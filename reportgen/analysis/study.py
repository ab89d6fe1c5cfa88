"""Run every analysis that the data allows, for each model and across them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

from reportgen.analysis import (
    drift,
    group_scores,
    impact,
    population,
    prevalence,
    reference,
    runs,
    samples,
    scale,
    simpson,
    slices,
)
from reportgen.analysis.basis import basis
from reportgen.analysis.calibration import calibration
from reportgen.analysis.capacity import Budget, Reviewed, reviewed
from reportgen.analysis.comparison import compare
from reportgen.analysis.costs import costs
from reportgen.analysis.curves import curves
from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation
from reportgen.analysis.grades import grades
from reportgen.analysis.leakage import leakage
from reportgen.analysis.rivals import against_champion
from reportgen.analysis.slices import Group
from reportgen.analysis.thresholds import thresholds
from reportgen.data.sample import Dataset, Sample
from reportgen.metrics import METRICS
from reportgen.metrics.caveats import with_caveats
from reportgen.results import (
    Analysis,
    Costs,
    Deployment,
    Metrics,
    ModelResult,
    Pairing,
    Reversal,
    SampleResult,
    Task,
    Thresholds,
)
from reportgen.spec.model import Spec
from reportgen.stats.arrays import series
from reportgen.stats.intervals import Level

Slicings = dict[tuple[str, ...], list[Group]]


def analyse(
    data: Dataset, spec: Spec, progress: Callable[[str], None] = lambda _: None
) -> Analysis:
    level = Level(confidence=spec.confidence, seed=spec.seed)
    evaluations = {
        name: Evaluation.of(s, len(data.classes), level) for name, s in data.samples.items()
    }
    groups, deployed = {}, {}
    for name, evaluation in evaluations.items():
        progress(f"Analysing {name}")
        deployed[name] = population.reweighted(evaluation, data.population)
        groups[name] = _slicings(evaluation, deployed[name], data, spec)
    pairings, comparisons = compare(evaluations, spec.champion, data.classes)
    featured = prevalence.featured_classes(list(deployed.values()), data)
    within_budget, models = _within_budget(deployed, data, spec), []
    for (name, evaluation), test_set in zip(
        evaluations.items(), _test_sets(list(evaluations), pairings), strict=True
    ):
        progress(f"Analysing {name}")
        models.append(
            _model(
                name,
                evaluation,
                deployed[name],
                groups=groups[name],
                test_set=test_set,
                featured=featured,
                within_budget=within_budget.get(name),
                data=data,
                spec=spec,
            )
        )
    task = Task.of(len(data.classes))
    shares, columns = (
        data.class_shares,
        spec.deployment.costs.columns if spec.deployment.costs else {},
    )
    fixed = {kind: price for kind, price in spec.deployment.costs or () if kind not in columns}
    analysis = Analysis(
        task=task,
        classes=data.classes,
        positive=data.classes[1] if task is Task.BINARY else None,
        confidence=spec.confidence,
        deployment=Deployment(
            class_shares=None
            if shares is None
            else dict(zip(data.classes, series(shares), strict=True)),
            false_positive_cost=fixed.get("false_positive"),
            false_negative_cost=fixed.get("false_negative"),
            capacity=spec.deployment.capacity,
            cost_columns=columns,
        ),
        small_group=slices.SMALL,
        protected=data.protected,
        protected_assumed=bool(data.protected) and spec.protected is None,
        favourable=None if data.favourable is None else data.classes[data.favourable],
        models=tuple(map(scale.as_written, models)),
        pairings=tuple(pairings),
        comparisons=tuple(comparisons),
        reversals=_reversals(evaluations, groups, pairings),
        basis=basis(
            models,
            tested=evaluations,
            deployed=deployed,
            reviewed=within_budget,
            data=data,
            spec=spec,
        ),
        featured_classes=tuple(data.classes[c] for c in featured),
    )
    if spec.champion is None:
        return analysis
    progress(f"Comparing with {spec.champion}")
    changes = against_champion(
        analysis, evaluations, champion=spec.champion, slicings=data.slicings
    )
    return replace(analysis, changes=tuple(changes))


def _slicings(evaluation: Evaluation, deployed: Evaluation, data: Dataset, spec: Spec) -> Slicings:
    """The stated slicings, and each column of an intersection alone, for Simpson's paradox."""
    gated = {gate.metric for gate in spec.gates if gate.slice and gate.metric}
    wanted = dict.fromkeys([*data.slicings, *((column,) for s in data.slicings for column in s)])
    present = [columns for columns in wanted if set(columns) <= evaluation.sample.slices.keys()]
    if not present:
        return {}
    # A stray label or an unused class must not hide a group in which the rare class is missed.
    two = evaluation.task is Task.BINARY or len(evaluation.judged_classes) == 2
    positive = prevalence.followed_class(deployed, data) if two else None
    asked = slices.Asked(
        classes=data.classes,
        gated=gated,
        positive=positive,
        outcome=positive if data.favourable is None else data.favourable,
        matching_threshold=impact.matching_threshold(evaluation) if data.protected else None,
        band_edges=group_scores.band_edges(evaluation),
        scores_decide=group_scores.scores_decide(evaluation),
    )
    return {columns: slices.measure(evaluation, columns, asked) for columns in present}


def _test_sets(names: list[str], pairings: list[Pairing]) -> list[int]:
    """A number for each model, shared by those tested on the same cases."""
    number = {name: position for position, name in enumerate(names)}
    for pairing in pairings:
        if pairing.same_test_set:
            keep, drop = sorted((number[pairing.a], number[pairing.b]))
            number = {name: keep if n == drop else n for name, n in number.items()}
    distinct = sorted(set(number.values()))
    return [distinct.index(number[name]) + 1 for name in names]


def _model(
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
    sample, confusion, classes = evaluation.sample, evaluation.confusion, data.classes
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
        confusion=tuple(map(tuple, confusion.matrix(confusion.rows).astype(int).tolist())),
        weighted_confusion=None
        if sample.design.weight is None
        else tuple(map(series, confusion.matrix(confusion.mass))),
        class_counts={label: evaluation.counts(c) for c, label in enumerate(classes)},
        effective_cases={label: evaluation.effective_cases(c) for c, label in enumerate(classes)},
        subjects=dict(zip(classes, evaluation.subjects, strict=True))
        if sample.design.clusters
        else None,
        classes_left_out=tuple(
            label
            for label, size in zip(classes, confusion.cells.positives, strict=True)
            if not size
        ),
        stray_classes=tuple(compress(classes, evaluation.strays)),
        metrics=with_caveats(evaluation.metrics(), confusion, has_scores=sample.score is not None),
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
    )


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


def _deployed_prevalence(data: Dataset) -> float | None:
    return None if data.class_shares is None else float(data.class_shares[1])


def _within_budget(
    deployed: Mapping[str, Evaluation], data: Dataset, spec: Spec
) -> dict[str, Reviewed]:
    if not spec.deployment.capacity:
        return {}
    budget = Budget(capacity=spec.deployment.capacity, prevalence=_deployed_prevalence(data))
    return {
        name: found
        for name, evaluation in deployed.items()
        if isinstance(evaluation, BinaryEvaluation) and (found := reviewed(evaluation, budget))
    }


def _at_other_thresholds(
    tested: Evaluation, deployed: Evaluation, data: Dataset, spec: Spec
) -> tuple[Thresholds | None, Costs | None]:
    """Only two classes have a threshold."""
    if not (isinstance(tested, BinaryEvaluation) and isinstance(deployed, BinaryEvaluation)):
        return None, None
    share, stated = _deployed_prevalence(data), spec.deployment
    return (
        thresholds(tested, deployed, prevalence=share, capacity=stated.capacity),
        costs(deployed, stated.costs, prevalence=share) if stated.costs else None,
    )


def _reversals(
    evaluations: dict[str, Evaluation], groups: dict[str, Slicings], pairings: list[Pairing]
) -> tuple[Reversal, ...]:
    by = {
        name: {c[0]: found for c, found in own.items() if len(c) == 1}
        for name, own in groups.items()
    }
    found: list[Reversal] = []
    for p in pairings:
        found += simpson.between_models(
            (p.a, p.b), (evaluations[p.a], evaluations[p.b]), (by[p.a], by[p.b])
        )
    for name, evaluation in evaluations.items():
        found += simpson.between_groups(name, evaluation, by[name])
        found += simpson.vanishing_auc(name, evaluation, by[name])
    return tuple(found)
