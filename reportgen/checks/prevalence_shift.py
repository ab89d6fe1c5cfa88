import math
from collections.abc import Iterator

from reportgen.checks import changes, concept_drift, doubt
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
from reportgen.results import Change, Outcomes, Shift, Task
from reportgen.wording import capitalised, number, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    if not given.model.changes:
        return NotApplicable(changes.NEEDS_HISTORY)

    def doubt_of(change: Change, shift: Shift) -> tuple[float, float]:
        """Where the odds moved too, the split is the one that concept drift is judged at."""
        found = _outcomes(change, _told(given, change, shift))
        moved = found and concept_drift.odds_moved(concept_drift.own_limits(given), found)
        return found.p_value if found and moved else 1.0, shift.p_value

    shifted = sorted(_shifted(given), key=lambda pair: doubt_of(*pair))
    if not shifted:
        return _unmoved(given)
    fired = [_finding(given, change, shift) for change, shift in shifted]
    return min(fired, key=lambda finding: finding.severity == "note")


def _shifted(given: CheckInput) -> Iterator[tuple[Change, Shift]]:
    """Shares that moved by the factor, or by enough to move the odds at the same outputs."""
    factor, looks = max(given.limits["factor"], 1), changes.series(given.model)
    as_drift = concept_drift.own_limits(given)
    for change in given.model.changes:
        shift = change.prevalence
        if not 1 / factor < shift.size < factor and given.significant(shift.p_value, looks=looks):
            yield change, shift
            continue
        for shift in change.shares:
            found = _outcomes(change, shift)
            if (
                found is not None
                and shift.p_value < changes.CLEAR
                and not 1 / factor < found.odds < factor
                and concept_drift.odds_moved(as_drift, found)
                and changes.cause(found) != "not the mix"
            ):
                yield change, shift


def _outcomes(change: Change, shift: Shift) -> Outcomes | None:
    return next((found for found in change.outcomes if found.subject == shift.subject), None)


def _told(given: CheckInput, change: Change, shift: Shift) -> Shift:
    """Of two classes the rarer one's share is judged, and the positive one's is told."""
    return change.shares[0] if len(given.model.judged_classes) <= 2 and change.shares else shift


def _finding(given: CheckInput, change: Change, shift: Shift) -> Fired:
    told = _told(given, change, shift)
    found, outputs = _outcomes(change, told), changes.outputs(given.model)
    drifted = [
        each.outcomes
        for each in concept_drift.drifted(concept_drift.own_limits(given))
        if each.change.against_reference == change.against_reference
    ]
    is_drift = any(
        each and each.subject == told.subject and (each.odds < 1) == (told.size < 1)
        for each in drifted
    )
    is_foreseen = found is not None and not is_drift and _is_foreseen(given, found)
    advice = "Update the deployment prevalence, and revisit the probabilities and the threshold."
    if found is None or changes.is_flattered(given, change):
        why = "Whether the class mix is all that changed cannot be told."
    elif is_foreseen:
        why = (
            f"The {outputs} foresaw it: they used to mean {rough_percent(found.expected)} for "
            "such cases."
        )
        advice = "Update the deployment prevalence, and expect another workload."
    elif is_drift or changes.cause(found) == "not the mix":
        why = changes.NOT_THE_MIX
    elif any(each is None or each.subject == told.subject for each in drifted):
        why = "The class mix is not all that changed."
    elif changes.cause(found) == "mix":
        why = f"The {outputs} moved with it, as a change of class mix implies."
    else:
        why = (
            f"These {outputs} and cases cannot tell whether only the class mix changed, or the "
            "outcomes of the same kinds of case."
        )
        advice = "Go by the later results, and find out why: the model may need refitting."
    rates, held = _rates(given, change.rates)
    way = "rarer" if told.size < 1 else "more common"
    headline = f"{quoted(told.subject)} has become {way}"
    if back := _came_back(given, change, told):
        headline = f"The share of {quoted(told.subject)} swings over time"
        advice = "Find what makes it swing, such as a season, and plan for the whole range."
    is_told = is_drift and not changes.is_flattered(given, change)  # by concept-drift's warning
    return Fired(
        severity="note" if is_foreseen or is_told else "warning",
        headline=headline,
        detail=" ".join(filter(None, (_moved(given, change, told), back, why, rates))),
        advice=advice,
        evidence={
            "before": change.before.label,
            "after": change.after.label,
            "class": shift.subject,
            "factor": shift.size,
            "rates_held": held,
        },
        same_cause=[concept_drift.ID] if is_drift else ["covariate-shift"] if is_foreseen else [],
    )


def _came_back(given: CheckInput, change: Change, shift: Shift) -> str:
    if not (last := changes.last_period(given.model, change, shift.subject)):
        return ""
    label, now = last
    halfway = ((shift.before or 0) + (shift.after or 0)) / 2
    return changes.came_back(label, now.observed, halfway=halfway, had_fallen=shift.size < 1)


def _is_foreseen(given: CheckInput, found: Outcomes) -> bool:
    """Whether the outputs went further than a new mix implies, and kept their meaning."""
    beyond = math.copysign(1, found.after - found.before) * found.further_move
    return (
        beyond > doubt.Z_TO_PASS * found.move_error
        and abs(found.after - found.expected) < abs(found.after - found.before) / 2
        and not concept_drift.odds_moved(concept_drift.own_limits(given), found)
    )


def _moved(given: CheckInput, change: Change, shift: Shift) -> str:
    share = changes.from_to(shift.before, shift.after)
    moved = f"{changes.comparing(change)}, {quoted(shift.subject)} went {share} of the cases"
    if given.analysis.task is Task.BINARY and not given.model.threshold_assumed:
        then, now = (period.metrics["precision"] for period in (change.before, change.after))
        if then.defined and now.defined:
            return f"{moved} and precision {changes.from_to(then.value, now.value)}."
    return f"{moved}."


def _rates(given: CheckInput, rates: Shift) -> tuple[str, bool]:
    """What became of the classes' rates of recognition, and whether they are shown to have held."""
    limit, is_binary = given.limits["rate_change"], given.analysis.task is Task.BINARY
    held = rates.reach is not None and rates.reach <= limit
    if given.model.threshold_assumed or rates.before is None:
        return "", held
    if held:
        subject = "Recall and specificity" if is_binary else "The recall of each class"
        return f"{subject} held to within {number(100 * limit)} points.", held
    moved = capitalised(changes.rate_moved(given.analysis, rates))
    if abs(rates.size) < limit:
        return "", held
    if given.significant(rates.p_value):
        return f"{moved} as well.", held
    return f"{moved} as well, but there are too few cases to tell if that is real.", held


def _unmoved(given: CheckInput) -> Passed | CannotTell:
    factor, looks = max(given.limits["factor"], 1), changes.series(given.model)

    def reach(shift: Shift) -> float:
        size = abs(math.log(shift.size)) if 0 < shift.size < math.inf else math.inf
        return size + doubt.Z_TO_PASS * (shift.error or 0)

    for change in changes.halves(given.model):
        shift = max((change.prevalence, *change.shares), key=reach)
        if reach(shift) > math.log(factor):
            needed = doubt.cases_to_settle(
                cases=changes.cases(change),
                error=shift.error or math.inf,
                size=math.log(factor),
                z=doubt.z_to_fire(given, looks=looks),
            )
            return doubt.cannot_tell(
                f"the share of {quoted(shift.subject)} could have changed by a factor of "
                f"{number(factor)} {changes.when(change)}",
                needed,
                of=changes.cases_of(change),
            )
    change = min(given.model.changes, key=lambda c: c.prevalence.p_value)
    if given.significant((shift := change.prevalence).p_value, looks=looks):
        return Passed(
            f"{quoted(shift.subject)} went {changes.from_to(shift.before, shift.after)} of the "
            f"cases {changes.when(change)}, which is less than a factor of {number(factor)}",
            small_gap=True,
        )
    return Passed(f"a change of class mix that matters is ruled out {changes.between(given.model)}")


CHECK = Check(
    id="prevalence-shift",
    question="Has the class mix changed?",
    explanation=(
        "When a class becomes rarer its precision falls and its probabilities are too high, even "
        "if the model treats each class as before. The finding says whether the scores moved as a "
        "change of mix implies, or that this cannot be told. It is a note if the scores foresaw "
        "the change, or if `concept-drift` tells of it."
    ),
    limits={
        "factor": Limit(
            default=1.4,
            meaning="the factor by which a class's share changed, or its odds at the same scores",
        ),
        "rate_change": Limit(
            default=0.03, meaning="the change in recall or specificity that matters"
        ),
        "alpha": SIGNIFICANCE,
    },
    explained_by=[concept_drift.ID, "covariate-shift"],
    section="drift",
    step="Update the expected share of each class, and revisit the threshold.",
    run=run,
)
