"""What is concluded of a change: against the champion, and since the last review."""

from collections.abc import Iterator, Sequence

from reportgen.checks import losses, rivalry, worse_than_champion, worse_than_previous
from reportgen.checks.base import CheckInput
from reportgen.checks.losses import Weighed
from reportgen.metrics.changes import loss, went
from reportgen.results import Analysis, Finding, Limits, Lost, ModelChange, ModelResult
from reportgen.wording import Prose, model_name, say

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
    pairing = analysis.pairing(change.model, change.other)
    if not (pairing.by or pairing.same_test_set):
        return f"Not comparable overall: {told}, but on other cases."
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
    analysis: Analysis, findings: Sequence[Finding], model: ModelResult, limits: Limits
) -> Prose:
    """For the conclusion: the worst fall, else one that came with a new mix, else the basis."""
    if analysis.previous is None:
        return Prose("")
    whose = say(" for {m}", m=model_name(model.name)) if len(analysis.models) > 1 else ""
    if (change := analysis.change(model.name, "previous")) is None:
        return say("The last review has no figures to compare{whose}.", whose=whose)
    given, own = _given(analysis, change, limits), [f for f in findings if f.model == model.name]
    opening = say("Since the review of {date}{whose}", date=analysis.previous.date, whose=whose)
    if any(f.check == worse_than_previous.ID and f.is_at_least("warning") for f in own):
        told = f"{went(_lost(analysis, change, limits)[0].moved, analysis)}, a real fall"
    elif not (told := worse_than_previous.fell_with_the_mix(given, change)):
        judged = worse_than_previous.weighed(given, change)
        if not judged:
            return say("The last review has no figures to compare{whose}.", whose=whose)
        first = next((each for each in judged if not each.excuse), judged[0])
        told = went(first.moved, analysis)
        if first.is_real and not first.is_material:
            told += ", too little to matter"
        elif not losses.is_clear(first.moved):
            told += ", and no real change is shown"
        elif loss(first.moved) > 0 and not first.is_real:
            told += ", which may be a real fall"
    return say("{opening}, {told}.", opening=opening, told=told)
