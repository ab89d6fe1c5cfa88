from collections.abc import Sequence

from reportgen.checks import doubt
from reportgen.checks.base import (
    SIGNIFICANCE,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
    first_of,
)
from reportgen.results import Answering, AnswerRate, Severity
from reportgen.stats import intervals
from reportgen.wording import capitalised, exact, plural, quoted, rough_percent, together
from reportgen.wording.groups import where

FEW_CASES = 30  # a class or group with fewer cannot rule a gap out, and is not asked to
TIMES = 2  # as often as elsewhere, for answers to be missing mostly in one place


def _whose(part: AnswerRate) -> str:
    return where(part.by) if part.label is None else f"for {quoted(part.label)} cases"


def _gap(part: AnswerRate) -> float:
    return part.elsewhere.value - part.coverage.value


def _is_uneven(given: CheckInput, part: AnswerRate, looks: int) -> bool:
    is_oftener = 1 - part.coverage.value >= TIMES * (1 - part.elsewhere.value)
    is_large = _gap(part) >= given.limits["gap"] * (1 if is_oftener else 3)
    return is_large and given.significant(part.p_value, looks=looks)


def _told(part: AnswerRate) -> str:
    own, rest = (rough_percent(1 - found.value) for found in (part.coverage, part.elsewhere))
    return f"{capitalised(_whose(part))}, {own} of {part.cases:,} get no answer; elsewhere {rest}."


def _overall(given: CheckInput, found: Answering) -> str:
    model, held = given.model, ""
    if found.held_back and found.abstain_below:
        whose = "All" if found.held_back == found.unanswered else f"Of those, {found.held_back:,}"
        held = f"{whose} have a confidence under {exact(found.abstain_below)}."
    answered, every = (
        rough_percent(own["accuracy"].value) for own in (model.metrics, model.all_cases)
    )
    return together(
        f"It gives no answer to {found.unanswered:,} of {plural(found.cases, 'case')}.",
        held,
        f"Its accuracy is {answered} on the answered ones and {every} on all.",
    )


def _fired(
    given: CheckInput, found: Answering, uneven: Sequence[AnswerRate], *, is_often: bool
) -> Fired:
    model, capacity = given.model, given.analysis.deployment.referral_capacity
    missing = 1 - model.metrics["coverage"].value
    severity: Severity = "warning"
    headline = f"No answer for {rough_percent(missing)} of the cases"
    advice = "Plan who handles those cases, and quote the figures on all cases."
    if uneven:
        worst = f"{rough_percent(1 - uneven[0].coverage.value)} {_whose(uneven[0])}"
        headline = (
            f"{headline}, and {worst}"
            if is_often
            else f"Answers are missing most often {_whose(uneven[0])}"
        )
        advice = "Find out why those go unanswered. The figures on answered cases say less of them."
    elif capacity and missing <= capacity:
        severity, advice = (
            "note",
            f"That is within the {rough_percent(capacity)} that people can review.",
        )
    is_undeclared = model.outside and not uneven and 2 * model.outside.cases > found.unanswered
    return Fired(
        severity=severity,
        headline=headline,
        detail=together(_overall(given, found), first_of(map(_told, uneven), most=2)),
        advice=advice,
        evidence={
            "coverage": 1 - missing,
            "uneven": [
                {"class": p.label, "by": p.by, "coverage": p.coverage.value} for p in uneven
            ],
        },
        same_cause=["over-capacity", *(["answers-outside-classes"] if is_undeclared else [])]
        if not uneven
        else [],
    )


def _widest(given: CheckInput, part: AnswerRate) -> float:
    """The most that its answers could be missing more often than elsewhere."""
    rest, own = (
        doubt.bounds(e, given.analysis.confidence) for e in (part.elsewhere, part.coverage)
    )
    return intervals.difference(part.elsewhere.value, rest, part.coverage.value, own)[1]


def run(given: CheckInput) -> Answer:
    if (found := given.model.answering) is None:
        return NotApplicable("needs no_answer or abstain_below")
    coverage, most = given.model.metrics["coverage"], given.limits["missing"]
    low, high = doubt.bounds(coverage, given.analysis.confidence)
    is_often = 1 - coverage.value >= most - 1e-12 and 1 - high >= most / 2
    parts = [*found.classes, *found.groups]
    uneven = sorted((p for p in parts if _is_uneven(given, p, len(parts))), key=lambda p: p.p_value)
    if is_often or uneven:
        return _fired(given, found, uneven, is_often=is_often)
    if not found.unanswered:
        return Passed("every case gets an answer")
    answers = f"it answers {rough_percent(coverage.value)} of the cases"
    error = doubt.error_of(given, coverage.low, coverage.high)
    if 1 - low >= most:
        could = f"{answers}, and {rough_percent(most)} without an answer is not ruled out"
        return doubt.near_the_limit(
            could, cases=found.cases, error=error, distance=most - 1 + coverage.value
        )
    gap = given.limits["gap"]
    if unsure := [p for p in parts if p.cases >= FEW_CASES and _widest(given, p) >= gap]:
        part = max(unsure, key=lambda p: _widest(given, p))
        error = (_widest(given, part) - _gap(part)) / doubt.Z_TO_PASS
        z = doubt.z_to_fire(given, looks=len(parts))
        needed = doubt.cases_to_settle(cases=found.cases, error=error, size=gap, z=z)
        return doubt.cannot_tell(f"{answers}, but may answer far fewer {_whose(part)}", needed)
    return Passed(f"{answers}, and about as many in every class and group of {FEW_CASES} or more")


CHECK = Check(
    id="low-coverage",
    question="Are answers missing often, or mostly for one class or group?",
    explanation=(
        "A model that leaves the hard cases alone looks better on the rest. It is a note where "
        "the unanswered cases are spread evenly and fit `deployment.capacity`."
    ),
    limits={
        "missing": Limit(default=0.05, meaning="the share of cases without an answer"),
        "gap": Limit(
            default=0.05,
            meaning="how much higher that is in one class or group, if it also doubles; else "
            "three times this",
        ),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["answers-outside-classes", "over-capacity"],
    section="answers",
    step="Decide what happens to the cases that get no answer.",
    run=run,
)
