from dataclasses import asdict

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
from reportgen.results import Contrast, Slice
from reportgen.wording import cases_of, group_name, how_many, plural, rough_percent, say

HEADLINES = {
    "recall": "Misses more in {groups}",
    "fpr": "More false alarms in {groups}",
    "accuracy": "More mistakes in {groups}",
}


def _sentence(given: CheckInput, part: Slice, c: Contrast) -> str:
    group, elsewhere = group_name(part.by), rough_percent(c.elsewhere)
    hits = how_many(given.model, hits=c.hits, cases=c.cases, rate=c.inside)
    if c.metric == "accuracy":
        cases = plural(c.cases, "case")
        return (
            f"In {group} it gets {hits} of {cases} right; the same classes elsewhere, {elsewhere}."
        )
    cases = (
        cases_of(given.model.followed, c.cases)
        if c.metric == "recall"
        else plural(c.cases, "other case")
    )
    counted = f"{hits} of {cases}"
    if c.hits and not given.model.weighted_confusion:
        counted = f"{counted} ({rough_percent(c.inside)})"
    if c.metric == "recall":
        return f"In {group} it finds {counted}; elsewhere {elsewhere}."
    return f"In {group} it wrongly flags {counted}; elsewhere {elsewhere}."


def _materially_worse(c: Contrast, limit: float) -> bool:
    if c.metric != "fpr":
        return c.elsewhere - c.inside >= limit
    doubled = c.inside >= 2 * c.elsewhere
    return c.inside - c.elsewhere >= (limit / 2 if doubled else limit)


def run(given: CheckInput) -> Answer:
    contrasts = [(part, c) for part in given.model.slices for c in part.contrasts]
    if not contrasts:
        return NotApplicable("needs slices with two or more values")
    weak = [
        (part, c)
        for part, c in contrasts
        if _materially_worse(c, given.limits["gap"])
        and given.significant(c.p_value, looks=len(contrasts))
    ]
    # An intersection that only repeats a weak group it lies in is the same finding.
    weak = [
        (part, c)
        for part, c in weak
        if not any(o.metric == c.metric and p.by.items() < part.by.items() for p, o in weak)
    ]
    if not weak:
        groups = plural(len(given.model.slices), "group")
        return Passed(f"none of {groups} is clearly and materially worse")
    weak.sort(key=lambda pair: (pair[1].metric == "fpr", -abs(pair[1].inside - pair[1].elsewhere)))
    metric = weak[0][1].metric
    named, *others = (group_name(part.by) for part, c in weak if c.metric == metric)
    if others:
        named = f"{named} and {plural(len(others), 'other group')}"
    # Each slicing's worst group is told before any second one.
    worst = {tuple(part.by): (part, c) for part, c in reversed(weak)}
    weak.sort(key=lambda pair: pair not in worst.values())
    columns = sorted({column for slicing in worst for column in slicing})
    return Fired(
        severity="warning",
        headline=say(HEADLINES[metric], groups=named),
        detail=first_of(
            (_sentence(given, *pair) for pair in weak), most=min(max(len(worst), 2), 4)
        ),
        advice=(
            "Do not apply the overall figures there; find the cause, or handle those cases "
            "another way."
        ),
        evidence={"columns": columns, "slices": [{"by": part.by, **asdict(c)} for part, c in weak]},
        columns=columns,
    )


CHECK = Check(
    id="weak-slice",
    question="Is there a group that the model serves clearly worse?",
    explanation=(
        "Compares each group's recall and false positive rate with everyone else's. With several "
        "classes it compares accuracy with what the same classes get elsewhere."
    ),
    limits={
        "gap": Limit(
            default=0.1, meaning="the gap in the rate; half of it where false alarms also double"
        ),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["inverted-scores", "no-skill"],
    run=run,
)
