from collections.abc import Sequence
from dataclasses import asdict

from reportgen.checks import skill
from reportgen.checks.base import (
    ANY_TASK,
    SIGNIFICANCE,
    Answer,
    CannotTell,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
    first_of,
)
from reportgen.checks.by_column import answer, by_slicing, unsettled
from reportgen.checks.harder import harder_groups
from reportgen.checks.look import Look
from reportgen.checks.weak_labels import OF_LABELS
from reportgen.checks.weakness import count_looks, looks_at
from reportgen.results import Severity
from reportgen.wording import plural, quoted, rough_percent
from reportgen.wording.groups import by_any, outside, where

LIMITS = {
    "odds_factor": Limit(
        default=1.5, meaning="the factor by which the odds at the same score differ"
    ),
    "auc_gap": Limit(default=0.05, meaning="the gap in ROC AUC, with the scores spread alike"),
    "gap": Limit(
        default=0.1,
        meaning="without scores, the gap in the rate; half of it where false alarms double",
    ),
    "alpha": SIGNIFICANCE,
}
OPPOSITE = {"higher odds": "lower odds", "lower odds": "higher odds"}


def _worst_first(weak: Sequence[Look]) -> list[Look]:
    """One group's odds being higher makes the others' lower, so only one direction is told.

    Of two groups that differ equally, the one whose own probabilities are further off leads, and
    without probabilities the smaller one. The rest are told of only if no one group of them is.
    """

    def order(look: Look) -> tuple[bool, float, float, int]:
        like = look.part.like_scores
        own_error = abs(like.shift.value) if like and like.shift else 0.0
        return look.kind == "fpr", -round(look.size, 6), -own_error, look.part.rows

    of_groups = {look.kind for look in weak if not look.of_the_rest}
    named = [look for look in weak if not (look.of_the_rest and look.kind in of_groups)]
    ordered = sorted(named, key=order)
    leading = next((look.kind for look in ordered if look.kind in OPPOSITE), "")
    return [look for look in ordered if look.kind != OPPOSITE.get(leading)]


def causes_of(given: CheckInput, look: Look) -> set[str]:
    """Scores that mean nothing must miss any difference between the groups' base rates."""
    if look.kind in OF_LABELS:
        return {*skill.causes_of_poor_predictions(given.model, given.all_limits)}
    if look.kind not in OPPOSITE:
        return {"inverted-scores"}
    ranking = skill.of_ranking(given.model, given.all_limits)
    return {"no-skill", "accuracy-misleading"} if ranking and ranking.is_absent else set()


def _finding(given: CheckInput, weak: Sequence[Look], severity: Severity) -> Fired:
    worst, *rest = weak
    place = outside if worst.of_the_rest else where
    headline = f"{worst.headline} {place(worst.part.by)}"
    if others := sum(look.kind == worst.kind for look in rest):
        headline = f"{headline}, and in {plural(others, 'other group')}"
    return Fired(
        severity=severity,
        headline=headline,
        detail=first_of((look.sentence for look in weak), most=2),
        advice=worst.advice,
        evidence={
            "columns": list(worst.part.by),
            "slices": [{"by": look.part.by, **asdict(look.figures)} for look in weak],
        },
        columns=tuple(worst.part.by),
        same_cause=sorted(set.intersection(*(causes_of(given, look) for look in weak))),
    )


def _repeats(look: Look, weak: Sequence[Look]) -> bool:
    """Whether it is of an intersection that lies in a group which is weak in the same way."""
    own = look.part.by.items()
    return any(other.kind == look.kind and other.part.by.items() < own for other in weak)


def _doubt(given: CheckInput, looks: Sequence[Look]) -> CannotTell | None:
    if explained := _worst_first([look for look in looks if look.result == "explained"]):
        part, rates = explained[0].part, explained[0].figures
        fault = "finds fewer" if rates.metric == "recall" else "wrongly flags more"
        return CannotTell(
            f"it {fault} {where(part.by)} ({rough_percent(rates.inside)} against "
            f"{rough_percent(rates.elsewhere)} elsewhere), but so might a sound model, as the "
            f"groups differ in how often they are {quoted(given.model.followed)}; the scores "
            "behind its predictions would settle it"
        )
    in_doubt = [look for look in looks if look.result == "open"]
    if not in_doubt:
        return None
    groups = {where(look.part.by): look.part for look in in_doubt}
    if len(groups) == 1:
        place = next(iter(groups))
    else:
        place = f"in {len(groups):,} of the groups {by_any(part.by for part in groups.values())}"
    text = f"a weakness is neither shown nor ruled out {place}"
    # One group of a few cases would ask for millions in all.
    sizeable = [look for look in in_doubt if not look.part.small and look.needed]
    doubt = unsettled(text, (look.needed for look in sizeable or in_doubt))
    if sizeable and any(look.part.small for look in in_doubt):
        return CannotTell(f"{doubt.reason}, small groups aside")
    return doubt


def _passed(looks: Sequence[Look]) -> Passed:
    if small := _worst_first([look for look in looks if look.result == "small"]):
        return Passed(f"one gap is clear, but small. {small[0].sentence[:-1]}", small_gap=True)
    return Passed("a weakness that matters is ruled out in every group")


def run(given: CheckInput) -> Answer:
    slicings, count = by_slicing(given.model.slices), count_looks(given.model.slices)
    looks = {
        columns: list(looks_at(given, parts, looks=count)) for columns, parts in slicings.items()
    }
    if not any(looks.values()):
        return NotApplicable("needs slices with two or more values")
    weak = {c: [look for look in own if look.result == "weak"] for c, own in looks.items()}
    every_weak = [look for own in weak.values() for look in own]
    told = {
        columns: new
        for columns, own in weak.items()
        if (new := [look for look in _worst_first(own) if not _repeats(look, every_weak)])
    }
    worst_first = sorted(told, key=lambda columns: -told[columns][0].size)
    found = [_finding(given, told[columns], "warning") for columns in worst_first]
    for columns, parts in slicings.items():
        is_told = weak[columns] or any({*other.columns} < {*columns} for other in found)
        if not is_told and (harder := list(harder_groups(given, parts, looks=count))):
            found.append(_finding(given, _worst_first(harder), "note"))
    others = [look for columns, own in looks.items() if not weak[columns] for look in own]
    return answer(found, _doubt(given, others)) or _passed(others)


CHECK = Check(
    id="weak-slice",
    question="Is there a group that the model serves clearly worse?",
    explanation=(
        "Compares each group with the other cases that have like scores: whether the same score "
        "goes with other odds, and whether the scores rank its cases worse. With several classes "
        "it compares how often the same confidence is right. A different base rate, a narrow "
        "spread of risk and an error that all groups share raise no warning; a group that is only "
        "much harder is a note. Without scores it compares recall and the false positive rate, "
        "beyond what the base rates could cause, or accuracy with what the same classes get "
        "elsewhere; for ordered classes also within-one accuracy, and for several labels a case "
        "recall and precision. Each column has its own finding."
    ),
    limits=LIMITS,
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading"],
    section="slices",
    step="Find out why one group is served differently, or handle its cases another way.",
    tasks=ANY_TASK,
    run=run,
)
