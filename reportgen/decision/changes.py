"""What is concluded of a change: against the champion, and since the last review."""

from collections.abc import Iterator, Sequence

from reportgen.checks import losses, rivalry, worse_than_champion, worse_than_previous
from reportgen.checks.base import CheckInput
from reportgen.checks.losses import Weighed
from reportgen.metrics import FIGURES
from reportgen.metrics.changes import loss, threshold_moved, went
from reportgen.results import (
    Analysis,
    CheckOutcome,
    Finding,
    Limits,
    Lost,
    ModelChange,
    ModelResult,
)
from reportgen.wording import Prose, model_name, say, together

CHECKS = {"champion": worse_than_champion, "previous": worse_than_previous}


def _given(analysis: Analysis, change: ModelChange, limits: Limits) -> CheckInput:
    return CheckInput.of(CHECKS[change.against].ID, analysis, analysis.model(change.model), limits)


def _lost(analysis: Analysis, change: ModelChange, limits: Limits) -> list[Weighed]:
    given = _given(analysis, change, limits)
    return losses.worst_first(CHECKS[change.against].weighed(given, change))


def real_losses(analysis: Analysis, limits: Limits) -> Iterator[Lost]:
    for change in analysis.changes:
        yield from (Lost.of(change, each.moved) for each in _lost(analysis, change, limits))


def warned(findings: Sequence[Finding], check: str) -> list[Finding]:
    return [finding for finding in findings if finding.check == check and finding.needs_action]


def overall(analysis: Analysis, change: ModelChange, limits: Limits) -> str:
    """Whether a challenger is better or worse than the champion, by the conclusion's own rule."""
    edge = worse_than_champion.standing(analysis, change)
    if edge is None or change.primary is None:
        return "It cannot be compared overall."
    told, matters, (low, high) = went(change.primary, analysis), edge.margin(limits), edge.bounds
    if worse_than_champion.are_apart(analysis, change):
        return f"Not comparable overall: {told}, but on other cases."
    if not edge.estimate.value:
        return f"Level overall: {told}."
    is_real = rivalry.is_real(edge.comparison, limits)
    if is_real and abs(edge.estimate.value) >= matters:
        return f"{'Better' if edge.estimate.value > 0 else 'Worse'} overall: {told}."
    if is_real or -matters < low <= high < matters:
        return f"Much the same overall: {told}, a gap too small to matter."
    return (
        f"Neither better nor worse overall, as far as can be told: {told}, which could be chance."
    )


def against_champion(
    analysis: Analysis, findings: Sequence[Finding], ranked: Sequence[ModelResult], limits: Limits
) -> Prose:
    """For the conclusion: where the best challenger with a warning lost, unless only overall."""
    names = {finding.model for finding in warned(findings, worse_than_champion.ID)}
    for model in (model for model in ranked if model.name in names):
        change = analysis.change(model.name, "champion")
        assert change
        if not (worst := _lost(analysis, change, limits)[0]).is_overall:
            return say(
                "Against the champion, {model} has a real loss: {went}.",
                model=model_name(model.name),
                went=went(worst.moved, analysis),
            )
    return Prose("")


def since_last_review(
    analysis: Analysis,
    outcomes: Sequence[CheckOutcome],
    ranked: Sequence[ModelResult],
    limits: Limits,
) -> Prose:
    """For the conclusion: of the best model that fell, or else the best that can be compared."""
    if analysis.previous is None:
        return Prose("")
    found = [c for model in ranked if (c := analysis.change(model.name, "previous"))]
    found = [c for c in found if worse_than_previous.weighed(_given(analysis, c, limits), c)]
    if not found:
        return Prose("The last review has no figures to compare.")
    falls = ((c, e) for c in found for e in _lost(analysis, c, limits)[:1] if not e.excuse)
    change, worst = next(falls, (found[0], None))
    model, after = analysis.model(change.model), ""
    if worst:
        told = f"{went(worst.moved, analysis)}, a real loss"
        after = threshold_moved(change, model) if FIGURES[worst.moved.metric].is_of_labels else ""
    else:
        (outcome,) = (
            o for o in outcomes if (o.check, o.model) == (worse_than_previous.ID, model.name)
        )
        told = _without_a_fall(_given(analysis, change, limits), change, outcome)
        after = "That review had warned of a fall." if change.had_fallen else ""
    opening = "For {model}, since" if len(analysis.models) > 1 else "Since"
    sentence = say(
        opening + " the review of {date}, {told}.",
        model=model_name(model.name),
        date=analysis.previous.date,
        told=told,
    )
    return together(sentence, after)


def _without_a_fall(given: CheckInput, change: ModelChange, outcome: CheckOutcome) -> str:
    if with_the_mix := worse_than_previous.fell_with_the_mix(given, change):
        return with_the_mix
    judged = worse_than_previous.weighed(given, change)
    first = min(judged, key=lambda each: (bool(each.excuse), each.moved.is_projected))
    told = went(first.moved, given.analysis)
    if first.excuse and first.counts:
        return f"{told}, {first.excuse.remark}"
    if losses.is_clear(first.moved) and loss(first.moved) < 0:
        return told
    if outcome.inconclusive:
        return f"{told}; a loss that matters is neither shown nor ruled out"
    return f"{told}; a loss that matters is ruled out" if outcome.status == "passed" else told
