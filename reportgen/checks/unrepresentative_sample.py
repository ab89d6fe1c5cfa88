import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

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
)
from reportgen.checks.by_column import answer, cases_needed, unsettled
from reportgen.checks.doubt import Z_TO_PASS, rounded_up
from reportgen.metrics import in_prose, told_apart
from reportgen.results import Population, Share
from reportgen.wording import capitalised, joined, plural, rough_percent, together
from reportgen.wording.groups import where


def _most_moved(found: Population) -> tuple[str, float]:
    """The headline metric that weighting changes most, and by how much. MCC is the last resort."""
    moves = {
        i: e.value - found.as_sampled[i].value
        for i, e in found.reweighted.items()
        if e.defined and found.as_sampled[i].defined
    }
    metric = max(moves, key=lambda i: (i != "mcc", abs(moves[i])))
    return metric, moves[metric]


def _effect(found: Population) -> str:
    metric, _ = _most_moved(found)
    before, after = told_apart(
        metric, found.as_sampled[metric].value, found.reweighted[metric].value
    )
    return f"{in_prose(metric)} goes from {before} to {after}"


def _matters(given: CheckInput, found: Population) -> bool:
    return abs(_most_moved(found)[1]) >= given.limits["effect"]


def _evidence(found: Population, shares: Sequence[Share]) -> dict[str, Any]:
    metric, change = _most_moved(found)
    return {"shares": [asdict(share) for share in shares], "metric": metric, "change": change}


def _misplaced(shares: Sequence[Share]) -> float:
    """The share of the cases that would have to change group."""
    return sum(abs(s.sample - s.population) for s in shares) / 2


def _clear(given: CheckInput, found: Population, shares: Sequence[Share]) -> list[Share]:
    """The groups whose share is clearly not the population's, the one most short of cases first."""
    clear = [s for s in shares if given.significant(s.p_value, looks=len(found.shares))]
    return sorted(clear, key=lambda s: (s.rows > 0, s.sample - s.population))


def _told(share: Share) -> str:
    return (
        f"cases {where({share.column: share.value})} are {rough_percent(share.population)} of the "
        f"population but {rough_percent(share.sample)} of the test set "
        f"({plural(share.rows, 'row')})"
    )


def _shortfall(given: CheckInput, short: Share) -> str:
    if short.population >= 1:
        return ""
    due = (given.model.rows - short.rows) * short.population / (1 - short.population)
    if due - short.rows < 1:
        return ""
    more = plural(rounded_up(round(due - short.rows)), "more case")
    return f"About {more} {where({short.column: short.value})} would give that group its share."


def _finding(given: CheckInput, found: Population, shares: Sequence[Share]) -> Fired | None:
    """For the groups of one column."""
    clear = _clear(given, found, shares)
    if not clear or (clear[0].rows and _misplaced(shares) < given.limits["mismatch"]):
        return None
    short = clear[0]
    if short.rows:
        consequence = f"Weighted to the population, {_effect(found)}."
    else:
        consequence = "No weighting can stand in for them."
    return Fired(
        severity="warning" if _matters(given, found) or not short.rows else "note",
        headline=f"The test set's mix of {short.column} is not the population's",
        detail=f"{capitalised(_told(short))}. {consequence}",
        advice=together(
            "Go by the re-weighted figures." if short.rows else "Do not apply the figures there.",
            _shortfall(given, short),
        ),
        evidence=_evidence(found, shares),
        columns=[short.column],
    )


def _doubt(
    given: CheckInput, found: Population, columns: Sequence[Sequence[Share]]
) -> CannotTell | None:
    """No share has a standard error above that of one half, nor has the share that is misplaced."""
    cases = min(sum(given.model.effective_cases.values()), given.model.rows)
    limit, error = given.limits["mismatch"], 0.5 / math.sqrt(cases)
    in_doubt = [own for own in columns if _misplaced(own) + Z_TO_PASS * error >= limit]
    if not in_doubt:
        return None
    return unsettled(
        f"the test set's mix of {joined(own[0].column for own in in_doubt)} could be far from the "
        "population's",
        (
            cases_needed(
                given, seen=_misplaced(own), error=error, size=limit, looks=len(found.shares)
            )
            for own in in_doubt
        ),
    )


def _weights_matter(given: CheckInput, found: Population) -> Fired:
    return Fired(
        severity="note",
        headline="The rows stand for the population only when weighted",
        detail=(
            f"With the weights applied to the {plural(given.model.rows, 'row')}, {_effect(found)}."
        ),
        advice="Quote the rates in this report, which are weighted, not ratios of the raw counts.",
        evidence=_evidence(found, found.shares),
    )


def run(given: CheckInput) -> Answer:
    model, found = given.model, given.model.population
    if found is None or not (found.shares or model.weighted_confusion):
        return NotApplicable("needs deployment.shares or a weight column")
    columns = [list(own) for _, own in groupby(found.shares, key=lambda share: share.column)]
    each = [_finding(given, found, own) for own in columns]
    fired = list(filter(None, each))
    if not fired and model.weighted_confusion and _matters(given, found):
        fired = [_weights_matter(given, found)]
    quiet = [own for own, finding in zip(columns, each, strict=True) if not finding]
    if said := answer(fired, _doubt(given, found, quiet)):
        return said
    if clear := _clear(given, found, found.shares):
        return Passed(
            f"the mix differs a little: {_told(clear[0])}; weighted, {_effect(found)}",
            small_gap=True,
        )
    if not columns:
        return Passed(f"the weights change little: at most, {_effect(found)}")
    return Passed("the test set's make-up is close to the population's")


CHECK = Check(
    id="unrepresentative-sample",
    question="Does the test set have the population's make-up?",
    explanation=(
        "A warning when the mix differs and that moves a headline metric, or when a group is "
        "absent; otherwise a note. Each column has its own finding."
    ),
    limits={
        "mismatch": Limit(
            default=0.1, meaning="the share of cases that would have to change group"
        ),
        "effect": Limit(default=0.02, meaning="the change in a headline metric that matters"),
        "alpha": SIGNIFICANCE,
    },
    section="population",
    step="Go by the figures that are weighted to the population.",
    tasks=ANY_TASK,
    run=run,
)
