from reportgen.checks import doubt, rivalry, skill
from reportgen.checks.base import (
    NEEDS_TWO_MODELS,
    SIGNIFICANCE,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.checks.rivalry import Edge
from reportgen.metrics import best_first, in_prose, shown_figure
from reportgen.results import Analysis, ModelResult, Severity, Task
from reportgen.wording import Prose, cases_found, model_name, percent, say

OF_PREDICTIONS, OF_RATINGS = "balanced_accuracy", "kappa_quadratic"


def _of_skill(analysis: Analysis) -> str:
    """The metric that skill is compared on. A threshold that nobody chose does not decide."""
    if analysis.task is Task.ORDINAL:
        return OF_RATINGS
    models, ranking = best_first(analysis, OF_PREDICTIONS), rivalry.OF_RANKING[analysis.task]
    all_rank = len(best_first(analysis, ranking)) == len(analysis.models) == len(models)
    return ranking if all_rank and any(m.threshold_assumed for m in models) else OF_PREDICTIONS


def run(given: CheckInput) -> Answer:
    analysis, basis = given.analysis, _of_skill(given.analysis)
    by_skill = best_first(analysis, basis)
    if len(by_skill) < 2:
        return NotApplicable(NEEDS_TWO_MODELS)
    if any(model.rows < model.tested for model in analysis.models):
        return NotApplicable("needs models that answer every case")
    skilful = by_skill[0]
    accurate = max(by_skill, key=lambda m: m.metrics["accuracy"].value)
    if accurate is skilful:
        return Passed("accuracy and skill put the same model first")
    gap = rivalry.gap_of_any(analysis, basis, model=skilful, rival=accurate)
    # Skill runs from 0 to 1 as the metric runs from guessing to 1.
    evenly = 1 / max(len(skilful.judged_classes), 2)
    guessing = {OF_PREDICTIONS: evenly, OF_RATINGS: 0}.get(basis, 0.5)
    limit, lead = given.limits["gap"] * (1 - guessing), gap.estimate.value
    looks = (len(by_skill) - 1) / 2  # which makes every pair a look
    assert gap.comparison.p_value is not None
    is_clear = lead > 0 and given.significant(gap.comparison.p_value, looks=looks)
    if is_clear and lead >= limit:
        return _fired(given, gap, skill_gap=lead / (1 - guessing))

    behind = f"the most accurate model is {gap.amount} behind in {gap.metric}"
    ruled_out = f"choosing by accuracy would cost less than {gap.limit(limit)} in {gap.metric}"
    if gap.bounds[1] < limit:
        return Passed(f"{behind}, a small gap", small_gap=True) if is_clear else Passed(ruled_out)
    cases = rivalry.cases_behind(analysis, skilful.name, accurate.name)
    error = doubt.error_of(given, gap.estimate.low, gap.estimate.high)
    if is_clear:
        said = f"{behind}, and a gap of {gap.limit(limit)} is not ruled out"
        return doubt.near_the_limit(said, cases=cases, error=error, distance=limit - lead)
    z = doubt.z_to_fire(given, looks=looks)
    return doubt.cannot_tell(
        f"choosing by accuracy may or may not cost {gap.limit(limit)} in {gap.metric}",
        doubt.cases_to_settle(cases=cases, error=error, size=limit, z=z),
    )


def _fired(given: CheckInput, gap: Edge, *, skill_gap: float) -> Fired:
    skilful, accurate = given.analysis.model(gap.model), given.analysis.model(gap.rival)
    limits = given.all_limits
    causes = skill.causes_of_poor_predictions(accurate, limits)
    if _is_from_the_class_mix(skilful, accurate):
        causes.append("different-test-sets")
    severity: Severity = "warning"
    headline = "The most accurate model is not the most skilful"
    advice = f"Choose by {gap.metric}, or by the cost of mistakes."
    by_predictions = gap.comparison.metric == OF_PREDICTIONS
    if by_predictions and accurate.threshold is not None and skill.is_spared(accurate, limits):
        severity, headline = "note", f"{headline} at the assumed threshold"
        advice = "Choose a threshold for each model with scores, and compare them again."
    elif accurate in best_first(given.analysis, basis := given.analysis.basis.metric)[:1]:
        severity, advice = "note", f"The conclusion goes by {in_prose(basis)}, in which it leads."
    return Fired(
        severity=severity,
        headline=headline,
        detail=_detail(gap, skilful, accurate),
        advice=advice,
        evidence={
            "models": [accurate.name],
            "most_accurate": accurate.name,
            "most_skilful": skilful.name,
            "informedness_gap": skilful.skill.value - accurate.skill.value,
            "basis": gap.comparison.metric,
            "skill_gap": skill_gap,
        },
        concerns=[accurate.name],
        same_cause=causes,
    )


def _detail(gap: Edge, skilful: ModelResult, accurate: ModelResult) -> Prose:
    basis, rare = gap.comparison.metric, skill.rarest(skilful)
    accuracies = [model.metrics["accuracy"] for model in (accurate, skilful)]
    higher, lower = (shown_figure("accuracy", found) for found in accuracies)
    if higher == lower:
        higher, lower = (percent(found.value) for found in accuracies)
    shared = {
        "accurate": model_name(accurate.name),
        "skilful": model_name(skilful.name),
        "higher": higher,
        "lower": lower,
    }
    finds_fewer = accurate.per_class[rare]["recall"].value < skilful.per_class[rare]["recall"].value
    if basis == OF_PREDICTIONS and finds_fewer:
        return say(
            "{accurate} leads on accuracy, {higher} to {lower}, but finds {fewer}; {skilful} "
            "finds {more}.",
            fewer=cases_found(accurate, rare),
            more=cases_found(skilful, rare),
            **shared,
        )
    return say(
        "{accurate} leads on accuracy, {higher} to {lower}, but {skilful} leads on {metric}, "
        "{better} to {worse}.",
        metric=gap.metric,
        better=shown_figure(basis, skilful.judged_metrics[basis]),
        worse=shown_figure(basis, accurate.judged_metrics[basis]),
        **shared,
    )


def _is_from_the_class_mix(skilful: ModelResult, accurate: ModelResult) -> bool:
    """Whether the skilful model would be the more accurate too, on the other's mix of classes."""
    shares = {label: found["prevalence"].value for label, found in accurate.per_class.items()}
    at_that_mix = sum(
        share * skilful.per_class[label]["recall"].value for label, share in shares.items() if share
    )
    return at_that_mix > accurate.metrics["accuracy"].value


CHECK = Check(
    id="accuracy-ranks-wrongly",
    question="Would choosing by accuracy pick the less skilful model?",
    explanation=(
        "Accuracy rewards siding with the common class. Fires when another model's skill is "
        "clearly higher: its informedness or, where a threshold was assumed and every model has "
        "scores, twice its ROC AUC less 1; for ordered classes, its quadratic kappa."
    ),
    limits={"gap": Limit(default=0.1, meaning="the lead in skill"), "alpha": SIGNIFICANCE},
    explained_by=["accuracy-misleading", "different-test-sets"],
    scope="report",
    section="comparison",
    step="Do not choose by accuracy.",
    run=run,
)
