import math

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
from reportgen.results import SCORES, Change, Shift
from reportgen.wording import capitalised, decimal, joined, number, quoted


def _name(shift: Shift) -> str:
    return shift.subject if shift.subject == SCORES else quoted(shift.subject)


def _looks(given: CheckInput, change: Change) -> int:
    return changes.series(given.model) * len(change.inputs)


def _size(given: CheckInput, shift: Shift) -> str:
    """The limit is not on the index that is known by this name, so both figures are given."""
    return (
        f"the population stability index (PSI) is {decimal(shift.psi or 0)}, and "
        f"the shift beyond class mix and chance is {decimal(shift.size)}, against a limit of "
        f"{number(given.limits['stability_index'])}"
    )


def _clear(given: CheckInput, change: Change) -> list[Shift]:
    """The inputs that clearly moved: the furthest first, and those that follow the date last."""
    is_flattered = changes.is_flattered(given, change)  # its scores differ for that reason alone
    moved = [
        shift
        for shift in change.inputs
        if given.significant(shift.p_value, looks=_looks(given, change))
        and not (is_flattered and shift.subject == SCORES)
    ]
    return sorted(moved, key=lambda shift: (shift.follows_date, -shift.size))


def run(given: CheckInput) -> Answer:
    if not any(change.inputs for change in given.model.changes):
        return NotApplicable(f"{changes.NEEDS_HISTORY}, and scores or features")
    found = []
    for change in given.model.changes:
        if moved := [s for s in _clear(given, change) if s.size >= given.limits["stability_index"]]:
            found.append((_finding(given, change, moved), min(s.p_value for s in moved)))
    if not found:
        return _unmoved(given)
    return min(found, key=lambda pair: (pair[0].severity == "note", pair[1]))[0]


def _finding(given: CheckInput, change: Change, moved: list[Shift]) -> Fired:
    first = moved[0]
    skill = None if changes.is_flattered(given, change) else changes.skill(given, change)
    is_harmed = (
        skill is not None
        and skill.fall >= given.limits["harm"]
        and given.significant(skill.p_value, looks=changes.series(given.model))
    )
    sentences = [
        f"{changes.comparing(change)}, {joined(map(_name, moved), 3)} moved more than the class "
        "mix explains.",
        f"For {_name(first)}, {_size(given, first)}.",
    ]
    if first.follows_date:
        sentences[1] = "What moved is the same for all cases of a day, like the calendar itself."
    if skill and is_harmed:
        sentences.append(f"Meanwhile {skill.told}.")
    elif skill and skill.fall >= given.limits["harm"]:
        sentences.append(f"{capitalised(skill.told)}, which could be chance.")
    elif skill:
        sentences.append(f"{capitalised(skill.told)}.")
    warns = is_harmed and not first.follows_date
    only_scores = all(shift.subject == SCORES or shift.follows_date for shift in moved)
    drifted = concept_drift.drifted(concept_drift.own_limits(given))
    is_drift = only_scores and any(each.change is change for each in drifted)
    is_alone = [shift.subject for shift in moved] == [SCORES]
    advice = "If the change is a surprise, check how the data is collected."
    if warns and is_alone and changes.may_be_flattered(given, change):
        sentences.append(changes.MAY_BE_OVERFITTING)
        advice = changes.CHECK_THE_REFERENCE
    elif warns:
        advice = "Find out what changed upstream, and go by the later period's results."
    headline = "The scores have moved" if is_alone else "The incoming cases have changed"
    return Fired(
        severity="warning" if warns else "note",
        headline=f"{headline}, and the model does worse" if warns else headline,
        detail=" ".join(sentences),
        advice=advice,
        evidence={
            "before": change.before.label,
            "after": change.after.label,
            "stability_index": {s.subject: s.size for s in moved},
            "psi": {s.subject: s.psi for s in moved},
        },
        same_cause=[concept_drift.ID] if is_drift else [],
    )


def _unmoved(given: CheckInput) -> Passed | CannotTell:
    limit = given.limits["stability_index"]

    def reach(shift: Shift) -> float:
        return math.sqrt(shift.size) + doubt.Z_TO_PASS * (shift.error or math.inf)

    for change in changes.halves(given.model):
        is_flattered = changes.is_flattered(given, change)
        judged = [s for s in change.inputs if not (is_flattered and s.subject == SCORES)]
        if change.inputs and not judged:
            return CannotTell("the scores of training data are no standard for those of new cases")
        if judged and reach(shift := max(judged, key=reach)) ** 2 > limit:
            needed = doubt.cases_to_settle(
                cases=changes.cases(change),
                error=shift.error or math.inf,
                size=math.sqrt(limit),
                z=doubt.z_to_fire(given, looks=_looks(given, change)),
            )
            told = f"{_name(shift)} could have shifted {changes.when(change)}"
            return doubt.cannot_tell(told, needed, of=changes.cases_of(change))
    clear = [(change, shift) for change in given.model.changes for shift in _clear(given, change)]
    if not clear and any(changes.is_flattered(given, c) for c in given.model.changes):
        return CannotTell(
            "no feature has shifted by much, but the scores of training data are no standard for "
            "those of new cases"
        )
    if not clear:
        return Passed(
            "beyond what the class mix explains, a shift that matters in a feature or the scores "
            f"is ruled out {changes.between(given.model)}"
        )
    change, shift = max(clear, key=lambda pair: pair[1].size)
    return Passed(
        f"{_name(shift)} moved a little {changes.when(change)}: {_size(given, shift)}",
        small_gap=True,
    )


CHECK = Check(
    id="covariate-shift",
    question="Have the features or scores moved?",
    explanation=(
        "Compares each feature's distribution, and the scores', within each true class, so that "
        "a change of class mix alone does not count. It is a note unless the model also does "
        "clearly worse, and for a feature that only follows the date."
    ),
    limits={
        "stability_index": Limit(
            default=0.1,
            meaning="the shift beyond class mix and chance, which is less than the ordinary PSI",
        ),
        "harm": Limit(
            default=0.03, meaning="the fall in ROC AUC, or else in mean recall, for a warning"
        ),
        "alpha": SIGNIFICANCE,
    },
    explained_by=[concept_drift.ID],
    section="drift",
    step="Find out what changed in the incoming cases, and go by the later results.",
    run=run,
)
