"""Run every analysis that the data allows, for each model and across them."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from reportgen.analysis import answers, population, prevalence, scale, simpson, slices
from reportgen.analysis.all_cases import on_all_cases, suffixed
from reportgen.analysis.basis import basis
from reportgen.analysis.capacity import Budget, Reviewed, reviewed
from reportgen.analysis.comparison import compare
from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation
from reportgen.analysis.kinds import evaluated
from reportgen.analysis.one_model import (
    Slicings,
    capacity_for_flags,
    deployed_prevalence,
    model_result,
    with_answers,
)
from reportgen.analysis.rivals import against_champion
from reportgen.data.sample import Dataset
from reportgen.results import Analysis, Deployment, Pairing, Reversal, Task
from reportgen.spec.model import Spec
from reportgen.stats.arrays import series
from reportgen.stats.intervals import Level


def analyse(
    data: Dataset, spec: Spec, progress: Callable[[str], None] = lambda _: None
) -> Analysis:
    level = Level(confidence=spec.confidence, seed=spec.seed)
    evaluations, every = evaluated(data, level), on_all_cases(data, level)
    groups, deployed = {}, {}
    for name, evaluation in evaluations.items():
        progress(f"Analysing {name}")
        deployed[name] = population.reweighted(evaluation, data.population)
        groups[name] = _slicings(evaluation, deployed[name], data, spec)
    # Models that answer different cases can only be compared on all of them.
    pairings, comparisons = compare(every or evaluations, spec.champion, data.classes)
    if every:
        comparisons = [replace(c, metric=suffixed(c.metric)) for c in comparisons]
    featured = prevalence.featured_classes(list(deployed.values()), data)
    within_budget, models = _within_budget(deployed, data, spec), []
    for (name, evaluation), test_set in zip(
        evaluations.items(), _test_sets(list(evaluations), pairings), strict=True
    ):
        progress(f"Analysing {name}")
        models.append(
            model_result(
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
    outside = answers.outside(data)
    models = [
        replace(
            with_answers(model, every.get(model.name), data, spec), outside=outside.get(model.name)
        )
        for model in models
    ]
    task = data.task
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
            else {
                label: share
                for label, share in zip(data.classes, series(shares), strict=True)
                if share or task is not Task.MULTILABEL
            },
            false_positive_cost=fixed.get("false_positive"),
            false_negative_cost=fixed.get("false_negative"),
            capacity=capacity_for_flags(data, spec),
            cost_columns=columns,
            referral_capacity=None if capacity_for_flags(data, spec) else spec.deployment.capacity,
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
            every=every,
            reviewed=within_budget,
            data=data,
            spec=spec,
        ),
        featured_classes=tuple(data.classes[c] for c in featured),
        likely_task=data.likely_task,
    )
    if spec.champion is None:
        return analysis
    progress(f"Comparing with {spec.champion}")
    changes = against_champion(
        analysis, every or evaluations, champion=spec.champion, slicings=data.slicings
    )
    return replace(analysis, changes=tuple(changes))


def _slicings(evaluation: Evaluation, deployed: Evaluation, data: Dataset, spec: Spec) -> Slicings:
    """The stated slicings, and each column of an intersection alone, for Simpson's paradox."""
    gated = {gate.metric for gate in spec.gates if gate.slice and gate.metric}
    wanted = dict.fromkeys([*data.slicings, *((column,) for s in data.slicings for column in s)])
    present = [columns for columns in wanted if set(columns) <= evaluation.sample.slices.keys()]
    if not present:
        return {}
    followed = prevalence.followed_class(deployed, data)
    asked = slices.asked_of(evaluation, data, followed=followed, gated=gated)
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


def _within_budget(
    deployed: Mapping[str, Evaluation], data: Dataset, spec: Spec
) -> dict[str, Reviewed]:
    if not (capacity := capacity_for_flags(data, spec)):
        return {}
    budget = Budget(capacity=capacity, prevalence=deployed_prevalence(data))
    return {
        name: found
        for name, evaluation in deployed.items()
        if isinstance(evaluation, BinaryEvaluation) and (found := reviewed(evaluation, budget))
    }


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
