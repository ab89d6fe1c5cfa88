"""What is said of each model: overall, and of its ranking, threshold and probabilities."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.checks import assumed, skill
from reportgen.checks.base import Answer, CannotTell, Fired, Passed
from reportgen.checks.runner import Answered
from reportgen.checks.skill import Measured
from reportgen.decision.fitness import doubts_about_the_test
from reportgen.decision.ratings import direction, most_often_near
from reportgen.metrics import without_classes
from reportgen.results import (
    Analysis,
    Aspect,
    Fates,
    Finding,
    GateOutcome,
    Limits,
    ModelResult,
    Place,
    Task,
    Verdict,
)
from reportgen.wording import (
    capitalised,
    cases_found,
    closed,
    decimal,
    lowered,
    plural,
    quoted,
    rough_percent,
)

FEW_FLAGS = 20  # under which a share of them is not given alone


def verdict(
    analysis: Analysis,
    model: ModelResult,
    *,
    answers: Sequence[Answered],
    findings: Sequence[Finding],
    gates: Sequence[GateOutcome],
    limits: Limits,
    place: Place,
    pictured: Fates | None,
) -> Verdict:
    own = [finding for finding in findings if model.name in finding.concerns]
    failed = {gate.model for gate in gates if not gate.passed}
    (calibration,) = (
        a.answer for a in answers if (a.check.id, a.model) == ("miscalibrated", model.name)
    )
    match analysis.task:
        case Task.BINARY:
            text = _of_two_classes(model, positive=analysis.classes[1])
            if analysis.deployment.capacity and any(f.check == "over-capacity" for f in own):
                text += " That takes more reviews than you have."
            if pictured and pictured.is_moved:
                recall = rough_percent(pictured.found / (pictured.found + pictured.missed))
                text += f" {capitalised(pictured.setting)} it would find {recall}."
        case Task.MULTICLASS:
            text = _of_several_classes(model)
        case Task.ORDINAL:
            text = _of_ratings(model)
        case Task.MULTILABEL:
            text = _of_labels(model)
    if model.rows < model.tested:
        answered = rough_percent(model.metrics["coverage"].value)
        right = rough_percent(model.all_cases["accuracy"].value)
        text = (
            f"It answers {answered} of the cases, and is right on {right} of all. Among the "
            f"answered, {lowered(text)}"
        )
    return Verdict(
        model=model.name,
        summary=_summary(model, own, limits, failed=failed),
        text=text,
        aspects=tuple(_aspects(analysis, model, calibration, limits)),
        place=place,
    )


def _summary(
    model: ModelResult,
    findings: Sequence[Finding],
    limits: Limits,
    *,
    failed: Collection[str | None],
) -> str:
    """`failed` names the models that fail a gate, and has None if the report as a whole does."""
    found, still_open = skill.that_counts(model, limits), [f for f in findings if f.is_open]
    if any(f.check == "inverted-scores" for f in findings):
        return "Scores run backwards."
    if not found.is_defined:
        return "Cannot be judged on this test set."
    if not found.is_shown:
        return _without_skill(model, found, limits)
    if doubts := doubts_about_the_test(findings):
        is_shown = doubts[0].severity == "critical"
        return (
            "Do not rely on these figures yet."
            if is_shown
            else "Rule out a leak before trusting it."
        )
    has = f"{capitalised(found.size)} skill"
    if skill.goes_by_ranking(model):
        has += " at ranking"
    elif (ranking := skill.of_ranking(model, limits)) and ranking.size != found.size:
        has += " as it is used"
    if model.name in failed:
        return f"{has}, but it fails a gate."
    if any(f.is_at_least("warning") for f in still_open):
        return f"{has}, but see the warnings."
    if None in failed:
        return f"{has}, but the report fails a gate."
    return f"{has}, and no open warning."


def _without_skill(model: ModelResult, found: Measured, limits: Limits) -> str:
    if not found.is_absent:
        return "Too little data to judge."
    if skill.runs_backwards(model, limits):
        return "Predictions run backwards."
    ranking = skill.of_ranking(model, limits)
    if ranking and not ranking.is_absent:
        return "No better than guessing as it is used."
    return "No better than guessing."


def _of_two_classes(model: ModelResult, *, positive: str) -> str:
    counts, found = model.class_counts[positive], cases_found(model, positive)
    it = assumed.rule(model)
    if not counts.positives:
        cases = plural(model.rows, "case")
        return (
            f"There is no {quoted(positive)} case to find. {it} flags {counts.fp:,} of the {cases}."
        )
    if not counts.flagged:
        return f"{it} flags nothing, so it finds {found}."
    right, deployed = (
        rough_percent(model.metrics["precision"].value),
        model.at_deployment.get("precision"),
    )
    said = f"{it} finds {found}, and {right} of its flags are right"
    if deployed and deployed.defined and (there := rough_percent(deployed.value)) != right:
        said += f" (about {there} in deployment)"
    if counts.flagged < FEW_FLAGS:
        return f"{said}. It flags only {plural(counts.flagged, 'case')}."
    return f"{said}."


def _of_several_classes(model: ModelResult) -> str:
    right, worst = rough_percent(model.metrics["accuracy"].value), model.weakest_first[0]
    baseline = rough_percent(model.baseline["accuracy"].value)
    labels = (
        f"{assumed.rule(model)} labels {right} of the cases correctly, against {baseline} for "
        f"always saying {quoted(model.majority)}"
    )
    if model.recalls[worst] == 1:
        return f"{labels}."
    lowest = without_classes("lowest recall", model.stray_classes)
    return f"{labels}; its {lowest} is {rough_percent(model.recalls[worst])}, for {quoted(worst)}."


def _of_ratings(model: ModelResult) -> str:
    right, near = (rough_percent(model.metrics[i].value) for i in ("accuracy", "within_one"))
    always, share = most_often_near(model)
    return (
        f"{assumed.rule(model)} rates {right} of the cases exactly right. It is within one step on "
        f"{near}, against {rough_percent(share)} for always saying {quoted(always)}. "
        f"{direction(model)}"
    )


def _of_labels(model: ModelResult) -> str:
    it, precision = assumed.rule(model), model.metrics["precision_micro"]
    if not precision.defined:
        return f"{it} never gives a label, so it finds none."
    found, exact_match = (
        rough_percent(model.metrics[i].value) for i in ("recall_micro", "subset_accuracy")
    )
    return (
        f"{it} finds {found} of the true labels, and {rough_percent(precision.value)} of those it "
        f"gives are right. It gets every label right in {exact_match} of the cases."
    )


def _aspects(
    analysis: Analysis, model: ModelResult, calibration: Answer, limits: Limits
) -> Iterator[Aspect]:
    ranking = skill.of_ranking(model, limits)
    if ranking and model.skill.roc_auc:
        auc = without_classes("ROC AUC", model.stray_classes)
        yield Aspect(
            of="ranking",
            title="Ranking",
            summary=_sized(ranking, limits),
            text=f"{auc} is {decimal(model.skill.roc_auc.value)}; guessing gets 0.5.",
        )
        yield _at_the_threshold(analysis, model, limits)
    if model.calibration:
        yield _of_probabilities(model, calibration)


def _sized(found: Measured, limits: Limits) -> str:
    if found.is_shown:
        return f"{capitalised(found.size)} skill."
    if found.high < -limits["no-skill"]["backwards"]:
        return "Worse than guessing."
    return "No better than guessing." if found.is_absent else "Can't tell."


def _at_the_threshold(analysis: Analysis, model: ModelResult, limits: Limits) -> Aspect:
    title = "Threshold" if model.threshold is not None else "Predictions"
    metric, own, guessing = skill.in_figures(analysis, model)
    summary = _sized(skill.of_predictions(model, limits), limits)
    text = f"{capitalised(metric)} is {own}; guessing gets {guessing}."
    if model.threshold_assumed:
        summary = (
            "Assumed, not chosen." if analysis.has_thresholds else "Assumed: the highest score."
        )
        text = (
            f"{text} {assumed.another(model, analysis.positive or model.weakest_first[0])}".rstrip()
        )
    return Aspect(of="threshold", title=title, summary=summary, text=text)


def _of_probabilities(model: ModelResult, calibration: Answer) -> Aspect:
    match calibration:
        case Fired(in_short=summary):
            pass
        case Passed(small_gap=True):
            summary = "slightly off"
        case CannotTell():
            summary = "can't tell if they hold"
        case _:
            summary = "close to what happened"
    brier = model.metrics.get("brier_skill")
    return Aspect(
        of="probabilities",
        title="Probabilities",
        summary=closed(capitalised(summary)),
        text=f"Brier skill is {decimal(brier.value)}; always giving the base rate gets 0."
        if brier and brier.defined
        else "",
    )
