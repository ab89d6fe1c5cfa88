"""Apply the waivers, and let one cause lead where several findings share it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.checks.base import Answer, CannotTell, Fired, NotApplicable, Passed
from reportgen.checks.runner import Answered
from reportgen.results import SEVERITIES, Analysis, CheckOutcome, Finding, Status, WaiverOutcome
from reportgen.spec.model import slicing
from reportgen.spec.rules import Response, Waiver
from reportgen.wording import closed, names_in

SIGNS_OF_A_LEAK = ("train-test-overlap", "feature-leaks-label", "too-good-to-be-true")
# A critical finding of these is about the test itself. Any other leaves its figures sound.
UNSOUND = (*SIGNS_OF_A_LEAK, "duplicate-rows", "time-leak", "selective-labels")
# Whether the figures hold comes first, then whether the model works, then how it is used.
URGENCY = (
    *UNSOUND,
    "inverted-scores",
    "answers-outside-classes",
    "accuracy-misleading",
    "no-skill",
    "different-test-sets",
    "worse-than-champion",
    "worse-than-previous",
    "worse-than-sample",
    "concept-drift",
    "over-capacity",
    "low-coverage",
    "class-never-predicted",
    "weak-class",
    "group-disparity",
    "precision-drops-in-deployment",
    "costly-threshold",
    "few-positives",
    "weak-slice",
    "weak-segment",
)


@dataclass(frozen=True, kw_only=True)
class Raised:
    """A finding, and the checks whose findings have been shown to share its cause."""

    finding: Finding
    same_cause: frozenset[str]


def findings(
    answers: Sequence[Answered], waivers: Sequence[Waiver], analysis: Analysis
) -> tuple[Finding, ...]:
    """The most severe first, then the most urgent, and the waived ones last."""
    raised = []
    for each in answers:
        for fired in _fired(each.answer):
            finding = _finding(each, fired, analysis)
            waiver = next((w.reason for w in waivers if matches(w, finding)), None)
            causes = frozenset(fired.same_cause) & frozenset(each.check.explained_by)
            raised.append(Raised(finding=replace(finding, waiver=waiver), same_cause=causes))
    raised.sort(key=lambda each: _rank(each.finding))
    return tuple(_with_causes(raised))


def _rank(finding: Finding) -> tuple[bool, int, int]:
    urgency = URGENCY.index(finding.check) if finding.check in URGENCY else len(URGENCY)
    return finding.waiver is not None, SEVERITIES.index(finding.severity), urgency


def _fired(answer: Answer) -> tuple[Fired, ...]:
    if isinstance(answer, Fired):
        return (answer,)
    return tuple(a for a in answer if isinstance(a, Fired)) if isinstance(answer, tuple) else ()


def _doubt_beside(answer: Answer) -> str:
    """What a check with findings for some columns can't tell of the others."""
    parts = answer if isinstance(answer, tuple) else ()
    return "; ".join(part.reason for part in parts if isinstance(part, CannotTell))


def _finding(answered: Answered, fired: Fired, analysis: Analysis) -> Finding:
    concerns = [answered.model] if answered.model else fired.concerns
    if concerns is None:
        concerns = [model.name for model in analysis.models]
    return Finding(
        check=answered.check.id,
        severity=fired.severity,
        model=answered.model,
        headline=str(fired.headline),
        detail=str(fired.detail),
        advice=fired.advice,
        evidence=fired.evidence,
        concerns=tuple(concerns),
        columns=tuple(fired.columns),
        names_in_detail=names_in(fired.detail),
        section=fired.section or answered.check.section,
        step=fired.step or answered.check.step,
    )


def outcomes(answers: Sequence[Answered], found: Sequence[Finding]) -> tuple[CheckOutcome, ...]:
    """One for each check and model, however many findings it has."""

    def outcome(each: Answered) -> CheckOutcome:
        status: Status
        match each.answer:
            case Passed(reason):
                status = "passed"
            case NotApplicable(reason) | CannotTell(reason):
                status = "not_applicable"
            case _:
                own = [f for f in found if (f.check, f.model) == (each.check.id, each.model)]
                headlines = [f.headline for f in own if not f.waiver]
                status = "fired" if headlines else "waived"
                reason = "; ".join(headlines or dict.fromkeys(str(f.waiver) for f in own))
        if doubt := _doubt_beside(each.answer):
            reason = f"{closed(reason)} Can't tell: {doubt}"
        return CheckOutcome(
            check=each.check.id,
            model=each.model,
            status=status,
            reason=reason,
            inconclusive=isinstance(each.answer, CannotTell),
            small_gap=isinstance(each.answer, Passed) and each.answer.small_gap,
            doubt=doubt,
        )

    return tuple(map(outcome, answers))


def waiver_outcomes(
    waivers: Sequence[Waiver], found: Sequence[Finding]
) -> tuple[WaiverOutcome, ...]:
    return tuple(
        WaiverOutcome(
            check=waiver.check,
            model=waiver.model,
            reason=waiver.reason,
            matched=sum(matches(waiver, finding) for finding in found),
            slice=slicing(waiver.slice) if waiver.slice else (),
        )
        for waiver in waivers
    )


def matches(rule: Waiver | Response, finding: Finding) -> bool:
    """A fact about the data is one finding, so a rule for any of its models is for it."""
    if rule.slice and {*slicing(rule.slice)} != {*finding.columns}:
        return False
    return rule.check == finding.check and (
        None in (rule.model, finding.model) or rule.model == finding.model
    )


def _explains(cause: Finding, finding: Finding) -> bool:
    """Whether `cause` is as severe, and about every model and column that `finding` is."""
    if cause.waiver or cause.severity == "note" or not cause.is_at_least(finding.severity):
        return False
    if cause.columns and not {*finding.columns} <= {*cause.columns}:
        return False
    return {*finding.concerns} <= {*cause.concerns}


def _with_causes(raised: Sequence[Raised]) -> Iterator[Finding]:
    def root(own: Raised, passed: tuple[Raised, ...]) -> Raised:
        for other in raised:
            is_named = other.finding.check in own.same_cause and other not in passed
            if is_named and _explains(other.finding, own.finding):
                return root(other, (*passed, own))
        return own

    for own in raised:
        cause = own if own.finding.waiver else root(own, ())
        yield own.finding if cause is own else replace(own.finding, covered_by=cause.finding.check)
