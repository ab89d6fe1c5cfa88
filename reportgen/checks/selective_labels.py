from dataclasses import asdict

from reportgen.checks import doubt
from reportgen.checks.base import (
    SIGNIFICANCE,
    Answer,
    CannotTell,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.results import Task, Unlabelled
from reportgen.stats import intervals
from reportgen.wording import plural, points, rough_percent

MOSTLY = 0.5  # critical where this share of one side has no label


def run(given: CheckInput) -> Answer:
    model, found = given.model, given.model.unlabelled
    if found is None:
        return NotApplicable(
            "needs rows with no true label, under missing: exclude or ignore_labels"
        )
    c = model.class_counts[given.positive]
    passed, flagged = found.unflagged + c.fn + c.tn, found.flagged + c.flagged
    among_passed, among_flagged = found.unflagged / max(passed, 1), found.flagged / max(flagged, 1)
    gap = among_passed - among_flagged
    if abs(gap) < given.limits["gap"] or not given.significant(found.p_value):
        return _no_gap_shown(given, found, passed=passed, flagged=flagged)
    counted = (
        f"The truth is unknown for {found.unflagged:,} of {plural(passed, 'unflagged case')} and "
        f"{found.flagged:,} of {flagged:,} flagged."
    )
    if model.weighted_confusion:
        return Fired(
            severity="note",
            headline="Which cases have a label depends on the model",
            detail=counted,
            advice=(
                "The figures hold if the labelled cases were drawn at random and the weights undo "
                "that draw."
            ),
            evidence=asdict(found),
        )
    low, high = found.recall_range
    side, unseen = ("unflagged", "Misses") if gap > 0 else ("flagged", "Hits")
    return Fired(
        severity="critical" if max(among_passed, among_flagged) >= MOSTLY else "warning",
        headline=f"Recall cannot be trusted: {side} cases were checked less often",
        detail=(
            f"{counted} {unseen} go unseen, so the true recall could be anywhere from "
            f"{rough_percent(low)} to {rough_percent(high)}."
        ),
        advice=f"Label a random sample of the {side} cases, and weight it.",
        evidence=asdict(found),
    )


def _no_gap_shown(
    given: CheckInput, found: Unlabelled, *, passed: int, flagged: int
) -> Passed | CannotTell:
    if not (passed and flagged):
        return Passed("the model says the same of every case, so no label can depend on that")
    limit, level = given.limits["gap"], intervals.Level(confidence=0.95)
    among_passed, among_flagged = found.unflagged / passed, found.flagged / flagged
    low, high = intervals.difference(
        among_passed,
        intervals.wilson(found.unflagged, passed, level),
        among_flagged,
        intervals.wilson(found.flagged, flagged, level),
    )
    seen = (
        f"the label is missing for {rough_percent(among_passed)} of unflagged cases and "
        f"{rough_percent(among_flagged)} of flagged ones"
    )
    if max(-low, high) >= limit:
        needed = doubt.cases_to_settle(
            cases=passed + flagged,
            error=(high - low) / (2 * level.z),
            size=limit,
            z=doubt.z_to_fire(given),
        )
        return doubt.cannot_tell(f"{seen}, and the true gap could be {points(limit)}", needed)
    return Passed(seen, small_gap=given.significant(found.p_value))


CHECK = Check(
    id="selective-labels",
    question="Does the truth go missing according to what the model said?",
    explanation=(
        "If only flagged cases are investigated, the misses are never found. The bounds take every "
        "unlabelled case to be, in turn, the worst and the best it could be. Critical when most "
        "cases on one side have no label; a note if weights are given."
    ),
    limits={
        "gap": Limit(default=0.1, meaning="how much more often the label is missing on one side"),
        "alpha": SIGNIFICANCE,
    },
    tasks=[Task.BINARY],
    section="drift",
    step="Label a random sample of the unchecked cases, and test again.",
    run=run,
)
