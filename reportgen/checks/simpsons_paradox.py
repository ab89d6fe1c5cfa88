import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

from scipy.special import ndtri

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
from reportgen.checks.by_column import answer, by_slicing, unsettled
from reportgen.checks.doubt import Z_TO_PASS, cases_to_settle, z_to_fire
from reportgen.metrics import in_prose, told_apart
from reportgen.results import Analysis, Limits, Reversal
from reportgen.results.groups import MOST_VALUES
from reportgen.stats.significance import bonferroni, two_sided
from reportgen.wording import Prose, decimal, joined, model_name, say, together
from reportgen.wording.groups import where

NEAR_CHANCE = 0.55  # a ROC AUC below this is no skill worth the name
WORTH_A_NOTE = 0.05  # the p-value that a reversal between two of many groups needs to be shown


def _looks(analysis: Analysis) -> int:
    columns = {column for m in analysis.models for part in m.slices for column in part.by}
    return max(len(analysis.reversals), len(columns))


def _significant(p_value: float, analysis: Analysis, limits: Limits) -> bool:
    looks = _looks(analysis) * len(analysis.models)
    return bonferroni(p_value, looks) < limits[CHECK.id]["alpha"]


def _is_large(r: Reversal, limits: Limits) -> bool:
    """The ROC AUC falls within the values of any strong predictor, so that alone is nothing.

    It counts where the scores still vary within them, and that variation means next to nothing.
    """
    if r.kind != "auc":
        return abs(r.a - r.b) >= limits[CHECK.id]["gap"]
    fall = limits[CHECK.id]["auc_drop"]
    unexpected = r.expected is None or (r.b < NEAR_CHANCE and r.expected - r.b >= fall / 2)
    return r.a - r.b >= fall and unexpected


def _p_value(r: Reversal) -> float:
    """Of what makes a reversal more than chance: the mixes, or the ROC AUC's shortfall."""
    if r.expected is None or r.b_error is None:
        return r.mix_p_value
    return max(r.mix_p_value, two_sided(r.expected - r.b, r.b_error**2))


def real_reversals(analysis: Analysis, limits: Limits) -> list[Reversal]:
    """Those that are large and rest on mixes that clearly differ, the clearest first."""
    large = (r for r in analysis.reversals if _is_large(r, limits))
    likely = (r for r in large if r.kind != "groups" or r.p_value < WORTH_A_NOTE)
    real = [r for r in likely if _significant(_p_value(r), analysis, limits)]
    return sorted(real, key=lambda r: r.p_value)


def _vanishes(r: Reversal) -> tuple[str, str]:
    detail = say(
        "The ROC AUC of {model} is {pooled} overall but {within} within the {count} values of "
        "{column}, where 0.50 is chance. If its scores meant as much there as overall, that would "
        "be {expected}. It mostly tells the groups apart, not the cases in them.",
        model=model_name(str(r.model)),
        pooled=decimal(r.a),
        within=decimal(r.b),
        count=len(r.strata),
        column=r.column,
        expected=decimal(math.nan if r.expected is None else r.expected),
    )
    return f"Simpson's paradox: the skill vanishes within each {r.column}", detail


def _reverses(r: Reversal) -> tuple[str, str]:
    def pair(a: float, b: float) -> str:
        return " against ".join(told_apart(r.metric, max(a, b), min(a, b)))

    higher, lower = r.sides
    if r.kind == "models":
        subject, overall = "the ranking", Prose("Overall")
        higher, lower = model_name(higher), model_name(lower)
    else:
        subject = "a gap between groups"
        overall = say("For {model} overall", model=model_name(str(r.model)))
        higher, lower = f"the group with {higher}", f"the group with {lower}"
    within = (f"{pair(s.a, s.b)} {where({r.column: s.value})}" for s in r.strata)
    detail = say(
        "{overall}, {higher} has the higher {metric}, {pooled}. Yet {lower} has it for every "
        "value of {column} large enough to compare: {within}. The two differ in their mix of "
        "{column}.",
        overall=overall,
        higher=higher,
        lower=lower,
        metric=in_prose(r.metric),
        column=r.column,
        pooled=pair(r.a, r.b),
        within=joined(within, 2),
    )
    return f"Simpson's paradox: {subject} reverses within each {r.column}", detail


def _pairs_searched(analysis: Analysis) -> int:
    """Each pair of a column's groups is compared within every other column."""
    groups = {pair for m in analysis.models for part in m.slices for pair in part.by.items()}
    sizes = [n for n in Counter(column for column, _ in groups).values() if n <= MOST_VALUES]
    return sum(math.comb(n, 2) for n in sizes) * (len(sizes) - 1)


def _is_proven(given: CheckInput, r: Reversal) -> bool:
    if r.b_error is not None and r.b + Z_TO_PASS * r.b_error >= NEAR_CHANCE:
        return False
    looks = _looks(given.analysis)
    if r.kind == "groups":
        looks = max(looks, _pairs_searched(given.analysis))
        if fmean(abs(s.a - s.b) for s in r.strata) < given.limits["gap"]:
            return False
    return given.significant(r.p_value, looks=looks)


def _finding(given: CheckInput, real: Sequence[Reversal]) -> Fired:
    """For the reversals within one column."""
    proven = [r for r in real if _is_proven(given, r)]
    clearest, models = (proven or real)[0], sorted({r.model for r in proven or real if r.model})
    if clearest.kind == "auc":
        (headline, detail), caveat = _vanishes(clearest), "Some skill there is not ruled out."
    else:
        (headline, detail), caveat = _reverses(clearest), "The gaps themselves could be chance."
        if clearest.kind == "groups":
            caveat = "The gaps themselves are small, or could be chance."
    return Fired(
        severity="warning" if proven else "note",
        headline=headline,
        detail=detail if proven else together(detail, caveat),
        advice=f"Compare within each {clearest.column}, not on the pooled figure.",
        evidence={"reversals": [asdict(r) for r in real], "models": models},
        concerns=models,
        columns=[clearest.column],
    )


def _needed(given: CheckInput, r: Reversal) -> int | None:
    """The cases at which what was seen would either be shown or be ruled out."""
    errors = float(-ndtri(max(_p_value(r), r.p_value) / 2))
    z = z_to_fire(given, looks=_looks(given.analysis))
    return cases_to_settle(cases=given.model.distinct_cases, error=1, size=errors, z=z)


def _doubt(given: CheckInput, found: Sequence[str]) -> CannotTell | None:
    """About the columns that have no finding."""
    analysis = given.analysis
    seen = [
        r for r in analysis.reversals if r.column not in found and _is_large(r, given.all_limits)
    ]
    if seen:
        columns = joined(dict.fromkeys(r.column for r in seen), 3)
        return unsettled(
            f"an overall result does not hold within each {columns}, but that could be chance",
            (_needed(given, r) for r in seen),
        )
    slicings = by_slicing(part for model in analysis.models for part in model.slices)
    if not found and all(part.small for parts in slicings.values() for part in parts):
        return unsettled("every group is too small for a reversal to show", [])
    return None


def run(given: CheckInput) -> Answer:
    analysis = given.analysis
    if not any(by_slicing(model.slices) for model in analysis.models):
        return NotApplicable("needs slices")
    by_column: dict[str, list[Reversal]] = {}
    for reversal in real_reversals(analysis, given.all_limits):
        by_column.setdefault(reversal.column, []).append(reversal)
    found = [_finding(given, real) for real in by_column.values()]
    return answer(found, _doubt(given, list(by_column))) or Passed(
        "no overall result reverses or vanishes in the groups that are large enough to compare"
    )


CHECK = Check(
    id="simpsons-paradox",
    question="Does an overall result reverse or vanish within groups?",
    explanation=(
        "Looks for a ranking of two models that reverses in every value of a slice, a gap between "
        "two groups that reverses in every value of another slice, and a ROC AUC that falls under "
        "0.55 within a slice although the scores still vary there. The fall that any strong "
        "predictor or rating grade brings raises nothing. A note when the mixes clearly differ but "
        "the gaps could be chance. Each column has its own finding."
    ),
    limits={
        "gap": Limit(default=0.02, meaning="the overall gap that reverses"),
        "auc_drop": Limit(
            default=0.1,
            meaning="the fall in ROC AUC within groups; half as much must be unexplained",
        ),
        "alpha": SIGNIFICANCE,
    },
    scope="report",
    section="simpson",
    step="Read the results group by group, and not pooled.",
    run=run,
)
