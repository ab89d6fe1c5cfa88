import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.checks import changes, doubt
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
from reportgen.metrics import movements
from reportgen.results import Change, Outcomes, Task
from reportgen.wording import joined, number, quoted, rough_percent

ID = "concept-drift"
# The two tests share the level four to one, as outcomes mostly move one way at every score.
LOOKS_AT_ODDS, LOOKS_AT_SEPARATION = 1.25, 5


@dataclass(frozen=True, kw_only=True)
class Drifted:
    change: Change
    outcomes: Outcomes | None  # None: what changed is how well the classes are separated
    p_value: float


def own_limits(given: CheckInput) -> CheckInput:
    """For another check, so that it reads a change as this one does."""
    return replace(given, limits=given.all_limits[ID])


def odds_moved(given: CheckInput, found: Outcomes) -> bool:
    """Whether the odds at the same outputs moved clearly and materially, for whatever cause."""
    looks = LOOKS_AT_ODDS * changes.series(given.model)
    is_material = changes.share_of(found.odds) >= given.limits["share"]
    return is_material and given.significant(found.p_value, looks=looks)


def drifted(given: CheckInput) -> Iterator[Drifted]:
    share, series = given.limits["share"], changes.series(given.model)
    for change in given.model.changes:
        for found in change.outcomes:
            if odds_moved(given, found) and _beyond_the_mix(given, change, found):
                yield Drifted(change=change, outcomes=found, p_value=found.p_value)
        shift, looks = change.concept, LOOKS_AT_SEPARATION * series
        if shift.size >= share and given.significant(shift.p_value, looks=looks):
            yield Drifted(change=change, outcomes=None, p_value=shift.p_value)


def _beyond_the_mix(given: CheckInput, change: Change, found: Outcomes) -> bool:
    """The clearest change is asked for its cause once, at 95%. Any other needs the full level."""
    alike = [c for c in given.model.changes if c.against_reference == change.against_reference]
    clearest = min((each for c in alike for each in c.outcomes), key=lambda each: each.p_value)
    is_certain = given.significant(found.within_p_value, looks=len(change.outcomes))
    if changes.cause(found) == "not the mix" and (found is clearest or is_certain):
        return True
    return is_certain and changes.share_of(found.odds_at_same_mix) >= given.limits["share"]


def run(given: CheckInput) -> Answer:
    if not given.model.changes:
        return NotApplicable(changes.NEEDS_HISTORY)
    if (passing := _odd_period(given)) and passing.severity == "warning":
        return passing
    if found := list(drifted(given)):
        # Of several classes, the one whose odds moved is easier to tell of than their separation.
        by_odds = given.analysis.task is not Task.BINARY and given.model.score_type
        found.sort(key=lambda each: (bool(by_odds) and not each.outcomes, each.p_value))
        fired = [_finding(given, each, found) for each in found]
        return min(fired, key=lambda finding: finding.severity == "note")
    moved = [(c, o) for c in given.model.changes for o in c.outcomes if odds_moved(given, o)]
    if moved:
        return _moved_with_the_mix(given, *min(moved, key=lambda pair: pair[1].p_value))
    return passing or _unchanged(given)


def _finding(given: CheckInput, found: Drifted, every: Sequence[Drifted]) -> Fired:
    change, outcomes, outputs = found.change, found.outcomes, changes.outputs(given.model)
    skill = changes.skill(given, change)
    evidence = {
        "before": change.before.label,
        "after": change.after.label,
        "share": changes.share_of(outcomes.odds) if outcomes else change.concept.size,
    }
    if skill and changes.is_flattered(given, change):
        holder = "sample" if any(each.training for each in given.model.samples) else "file"
        return Fired(
            severity="note",
            headline="The reference is training data, on which the model does better",
            detail=(
                f"{changes.comparing(change)}, {skill.told}. The training {holder} holds "
                f"{rough_percent(change.trained_on or 0)} of the reference. "
                "Overfitting alone gives such a gap, so it cannot show whether there is drift too."
            ),
            advice="To look for drift, give as the reference cases that the model never saw.",
            evidence=evidence,
        )
    advice = (
        "Find out if the world changed, or only how outcomes are recorded. If the change is real "
        "and lasts, refit on recent cases."
    )
    if outcomes:
        evidence |= {"class": outcomes.subject, "odds_ratio": outcomes.odds}
        sentences = [
            _new_odds(given, change, outcomes),
            back := _came_back(given, change, outcomes),
            _other_classes(found, every),
            f"Also, {skill.told}." if skill and skill.fell else "",
        ]
        detail = " ".join(filter(None, sentences))
        if back:
            advice = (
                "Find what makes the outcomes swing, such as a season, and add it to the model."
            )
    else:
        detail = _new_separation(given, change)
    fired = Fired(
        severity="warning" if outcomes or _does_worse(given, change) else "note",
        headline=f"The same {outputs} now mean different outcomes",
        detail=detail,
        advice=advice,
        evidence=evidence,
    )
    if changes.may_be_flattered(given, change):
        # New odds alone lower the recall of plain predictions.
        is_expected = outcomes is not None and not given.model.score_type
        return replace(
            fired,
            headline=fired.headline
            if is_expected
            else "The model does worse than on the reference",
            detail=f"{detail} {changes.MAY_BE_OVERFITTING}",
            advice=changes.CHECK_THE_REFERENCE,
            step="Find out whether the model was trained on the reference's cases.",
        )
    return fired


def _does_worse(given: CheckInput, change: Change) -> bool:
    """Overall, or in one of several classes."""
    skill, rates = changes.skill(given, change), change.rates
    of_several = len(given.model.judged_classes) > 2
    one_fell = of_several and rates.size < 0 and given.significant(rates.p_value)
    return one_fell or (skill is not None and skill.fell)


def _came_back(given: CheckInput, change: Change, found: Outcomes) -> str:
    last, later = changes.last_period(given.model, change, found.subject), change.after.forecast
    if not (last and later and later.expected > 0):
        return ""
    label, now = last
    halfway = (found.expected + found.after) / 2 * now.expected / later.expected
    return changes.came_back(label, now.observed, halfway=halfway, had_fallen=found.odds < 1)


def _other_classes(told: Drifted, every: Sequence[Drifted]) -> str:
    subjects = [each.outcomes.subject for each in (told, *every) if each.outcomes]
    others = list(dict.fromkeys(subjects))[1:]
    return f"The odds of {joined(map(quoted, others), 3)} changed too." if others else ""


def _new_odds(given: CheckInput, change: Change, found: Outcomes) -> str:
    outputs = changes.outputs(given.model)
    return (
        f"{changes.comparing(change)}, {quoted(found.subject)} went "
        f"{changes.from_to(found.before, found.after)} of the cases. Had the {outputs} kept their "
        f"earlier meaning, it would be {rough_percent(found.expected)}. {changes.NOT_THE_MIX}"
    )


def _new_separation(given: CheckInput, change: Change) -> str:
    model, skill = given.model, changes.skill(given, change)
    if given.analysis.task is Task.BINARY:
        moves = [skill.told] if skill and model.score_type else []
        if not (moves and model.threshold_assumed):
            moves += movements(change, ("recall", "precision"))
        moved: str = joined(moves)
    elif model.score_type and change.concept.error is not None:
        moved = (
            f"the odds of {quoted(change.concept.subject)} changed differently at its high and "
            f"its low scores, and {changes.rate_moved(given.analysis, change.rates)}"
        )
    else:
        moved = changes.rate_moved(given.analysis, change.rates)
    return f"{changes.comparing(change)}, {moved}. A change in class mix does not explain it."


def _moved_with_the_mix(given: CheckInput, change: Change, found: Outcomes) -> Answer:
    outputs = changes.outputs(given.model)
    moved = (
        f"the odds of {quoted(found.subject)} at the same {outputs} changed by a factor of "
        f"{number(found.odds, 2)} {changes.when(change)}"
    )
    if changes.cause(found) == "mix":
        return Passed(
            f"{moved}, but the {outputs} moved as a change of class mix implies", small_gap=True
        )
    needed = doubt.cases_to_settle(
        cases=changes.cases(change),
        error=found.move_error,
        size=abs(found.mix_move),
        z=changes.Z_FOR_THE_MIX,
    )
    told = f"{moved}, which may be a new class mix or changed outcomes"
    return doubt.cannot_tell(told, needed, of=changes.cases_of(change))


def _odd_period(given: CheckInput) -> Fired | None:
    odd = given.model.drift.odd_period if given.model.drift else None
    if odd is None or not odds_moved(given, found := odd.outcomes):
        return None
    outputs = changes.outputs(given.model)
    is_drift = odd.periods > 1 and changes.cause(found) == "not the mix" and _ended(given, found)
    when = f"From {odd.label}" if odd.periods > 1 else f"In {odd.label}"
    return Fired(
        severity="warning" if is_drift else "note",
        headline=f"For a time, the same {outputs} meant different outcomes"
        if is_drift
        else f"The outcomes of {odd.label} differ from those of the other periods",
        detail=(
            f"{when}, {quoted(found.subject)} was {rough_percent(found.after)} of the cases, where "
            f"the same {outputs} meant {rough_percent(found.expected)} at other times. "
            f"{changes.NOT_THE_MIX if is_drift else 'No lasting change is shown.'}"
        ),
        advice="Find out what was special then, such as a season, and whether it comes back.",
        evidence={"period": odd.label, "class": found.subject, "odds_ratio": found.odds},
    )


def _ended(given: CheckInput, passing: Outcomes) -> bool:
    """Whether a change that came and went fits clearly better than any that lasted."""

    def fit(found: Outcomes) -> float:
        return (math.log(found.odds) / (found.error or math.inf)) ** 2

    found = (each for change in given.model.changes for each in change.outcomes)
    best = max(map(fit, found), default=0)
    has_new_separation = any(each.outcomes is None for each in drifted(given))
    return fit(passing) - best > doubt.z_to_fire(given) ** 2 and not has_new_separation


def _unchanged(given: CheckInput) -> Passed | CannotTell:
    """Between halves, every interval must lie within the limit."""
    share, outputs = given.limits["share"], changes.outputs(given.model)
    limit = -math.log(1 - share) if share < 1 else math.inf
    looks = LOOKS_AT_ODDS * changes.series(given.model)
    for change in changes.halves(given.model):
        if not change.outcomes:
            return CannotTell("there are too many classes to follow the outcomes of each")
        sizes = [(o.subject, abs(math.log(o.odds)), o.error or math.inf) for o in change.outcomes]
        if (shift := change.concept).error is not None:
            sizes.append((shift.subject, -math.log1p(-min(shift.size, 1 - 1e-12)), shift.error))
        subject, size, error = max(sizes, key=lambda each: each[1] + doubt.Z_TO_PASS * each[2])
        if size + doubt.Z_TO_PASS * error > limit:
            z = doubt.z_to_fire(given, looks=looks)
            needed = doubt.cases_to_settle(
                cases=changes.cases(change), error=error, size=limit, z=z
            )
            return doubt.cannot_tell(
                f"the odds of {quoted(subject)} at the same {outputs} could have changed by a "
                f"factor of {number(math.exp(limit), 2)} {changes.when(change)}",
                needed,
                of=changes.cases_of(change),
            )
    pairs = [(c, found) for c in given.model.changes for found in c.outcomes]
    change, found = min(pairs, key=lambda pair: pair[1].p_value)
    if given.significant(found.p_value, looks=looks):
        return Passed(
            f"the odds of {quoted(found.subject)} at the same {outputs} changed by a factor of "
            f"{number(found.odds, 3)} {changes.when(change)}, which is clear but small",
            small_gap=True,
        )
    return Passed(
        f"a change that matters in the outcomes at the same {outputs} is ruled out "
        f"{changes.between(given.model)}"
    )


CHECK = Check(
    id=ID,
    question="Do the same scores now mean different outcomes?",
    explanation=(
        "Fires when the odds of a class at the same scores have changed, and the scores did not "
        "move as a change of class mix implies. Where weak scores or few cases cannot tell the two "
        "apart, it says so and `prevalence-shift` reports the change. It is a note if the classes "
        "are only separated differently and no worse, if one period alone stands out, or if the "
        "reference is the training data and the model does better on it."
    ),
    limits={
        "share": Limit(
            default=0.3,
            meaning=(
                "how far the lower odds at the same scores, or the lower error rate, is below the "
                "higher"
            ),
        ),
        "alpha": SIGNIFICANCE,
    },
    section="drift",
    step="Find out why the outcomes changed, and refit on recent cases if the change lasts.",
    run=run,
)
