"""Whether a group's predictions are worse than its base rate explains. For `weak-slice`."""

import math

from reportgen.checks.base import CheckInput
from reportgen.checks.by_column import cases_needed
from reportgen.checks.doubt import Z_TO_PASS
from reportgen.checks.look import Figures, Look, result_of
from reportgen.results import Contrast, ModelResult, Slice
from reportgen.wording import capitalised, cases_of, how_many, plural, quoted, rough_percent
from reportgen.wording.groups import where

CLEARLY_WORSE = 0.025  # the one-sided p-value of a gap whose 95% interval excludes 0
OF_LABELS = {
    "recall": "Misses more {name} cases",
    "fpr": "Wrongly flags more {name} cases",
    "accuracy": "Makes more mistakes",
    "within_one": "Is more often far off",
    "recall_micro": "Misses more labels",
    "precision_micro": "Gives more wrong labels",
}
# For the rates that are set against what the same classes get elsewhere.
AT_THE_SAME_MIX = {
    "accuracy": ("case", "it gets {hits} of {cases} right; the same classes elsewhere"),
    "within_one": (
        "case",
        "it is within one step on {hits} of {cases}; the same classes elsewhere",
    ),
    "recall_micro": ("true label", "it finds {hits} of {cases}; the same labels elsewhere"),
    "precision_micro": ("label", "it gives {hits} of {cases} rightly; the same labels elsewhere"),
}


def _size_that_matters(c: Contrast, limit: float) -> float:
    """Half the limit will do for false alarms that also double."""
    return min(limit, max(limit / 2, c.elsewhere)) if c.metric == "fpr" else limit


def _worse_by(c: Contrast, other: float) -> float:
    return c.inside - other if c.metric == "fpr" else other - c.inside


def look_at_labels(given: CheckInput, part: Slice, c: Contrast, looks: int) -> Look:
    """A base rate trades one kind of mistake for the other, so it cannot make both more common."""
    size, gap = _size_that_matters(c, given.limits["gap"]), _worse_by(c, c.elsewhere)
    clear = given.significant(c.p_value, looks=looks)
    both_worse = sum(each.p_value < CLEARLY_WORSE for each in part.contrasts) > 1
    beyond_base_rate = (
        c.allowed is None
        or c.allowed_p_value is None
        or (_worse_by(c, c.allowed) >= size and given.significant(c.allowed_p_value, looks=looks))
    )
    at_most = math.inf if c.worse_by_at_most is None else c.worse_by_at_most
    large = clear and gap >= size - 1e-12
    weak = large and (both_worse or beyond_base_rate or c.allowed == c.elsewhere)
    result = result_of(weak=weak, ruled_out=at_most < size, clear=clear)
    error = (at_most - gap) / Z_TO_PASS
    return Look(
        part=part,
        kind=c.metric,
        result="explained" if large and not weak else result,
        size=gap / size if size else gap,
        headline=OF_LABELS[c.metric].format(name=quoted(_among(given.model, c.metric))),
        sentence=_of_labels(given, part, c),
        figures=Figures(
            metric=c.metric,
            hits=c.hits,
            cases=c.cases,
            inside=c.inside,
            elsewhere=c.elsewhere,
            p_value=c.p_value,
        ),
        needed=cases_needed(given, seen=gap, error=error, size=size, looks=looks),
    )


def _among(model: ModelResult, metric: str) -> str:
    """The class that a rate is of. Strays aside there are two, or the rate would be accuracy."""
    others = (label for label in model.judged_classes if label != model.followed)
    return model.followed if metric == "recall" else next(others, model.followed)


def _of_labels(given: CheckInput, part: Slice, c: Contrast) -> str:
    group, elsewhere = capitalised(where(part.by)), rough_percent(c.elsewhere)
    hits = how_many(given.model, hits=c.hits, cases=c.cases, rate=c.inside)
    if c.metric in AT_THE_SAME_MIX:
        unit, told = AT_THE_SAME_MIX[c.metric]
        share = (
            ""
            if c.metric == "accuracy" or given.model.weighted_confusion
            else f" ({rough_percent(c.inside)})"
        )
        return (
            f"{group}, {told.format(hits=hits, cases=plural(c.cases, unit) + share)}, {elsewhere}."
        )
    cases = cases_of(_among(given.model, c.metric), c.cases)
    counted = f"{hits} of {cases}"
    if c.hits and not given.model.weighted_confusion:
        counted = f"{counted} ({rough_percent(c.inside)})"
    if c.metric == "recall":
        return f"{group}, it finds {counted}; elsewhere {elsewhere}."
    return f"{group}, it wrongly flags {counted}; elsewhere {elsewhere}."
