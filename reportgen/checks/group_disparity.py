import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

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
from reportgen.checks.by_column import answer, by_slicing, cases_needed, unsettled
from reportgen.checks.outcome_rates import Given, Pair, highest, lower_pairs, widest_pairs
from reportgen.results import Severity, Slice, Task
from reportgen.wording import decimal, exact, joined, plural, quoted, rough_percent, together
from reportgen.wording.groups import by_any, where

NO_VERDICT = "This is a measurement, not a legal verdict."


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The rates of one outcome in the groups of one column, at one threshold."""

    label: str
    groups: Sequence[Given]
    tabled: bool  # the impact ratios in the tables are these
    threshold: float | None  # where it is not the one in force


@dataclass(frozen=True, kw_only=True)
class Disparity:
    """`pairs` are all against one group, the lowest first."""

    outcome: Outcome
    pairs: Sequence[Pair]
    tabled: bool


def _outcomes(given: CheckInput, parts: Sequence[Slice], *, matching: bool) -> list[Outcome]:
    """The favourable outcome; where none is stated, either could be the one that people want."""
    selection, analysis = parts[0].selection, given.analysis
    assert selection
    if matching and selection.matching_threshold is None:
        return []
    threshold = selection.matching_threshold if matching else None
    groups = [Given.of(part, matching=matching) for part in parts]
    own = Outcome(label=selection.outcome, groups=groups, tabled=not matching, threshold=threshold)
    classes = analysis.classes if analysis.task is Task.BINARY else given.model.judged_classes
    if analysis.favourable:
        return [own]
    other = next(label for label in classes if label != selection.outcome)
    opposite = [group.opposite for group in groups]
    return [own, Outcome(label=other, groups=opposite, tabled=False, threshold=threshold)]


def _disparity(
    given: CheckInput, outcomes: Sequence[Outcome], *, under: float, looks: int
) -> Disparity | None:
    """The clear ratios below `under`, of the first outcome that has any."""
    for outcome in outcomes:
        top = highest(outcome.groups, given.analysis.small_group.rows)
        # A small group that is highest by luck must not hide a gap between large ones.
        surest = max(outcome.groups, key=lambda group: group.interval[0])
        for high in (top,) if surest is top else (top, surest):
            pairs = [
                pair
                for pair in lower_pairs(outcome.groups, high)
                if pair.ratio < under and given.significant(pair.p_value, looks=looks)
            ]
            if pairs:
                tabled = outcome.tabled and high is top
                return Disparity(outcome=outcome, pairs=pairs, tabled=tabled)
    return None


def _is_protected(given: CheckInput, columns: tuple[str, ...]) -> bool:
    """A mixed intersection counts only for a protected column that is not sliced alone."""
    own = [column for column in columns if column in given.analysis.protected]
    alone = {tuple(part.by) for part in given.model.slices}
    return len(own) == len(columns) or any((column,) not in alone for column in own)


def _predicted(given: CheckInput, found: Disparity) -> str:
    def told(group: Given) -> str:
        rate, cases = rough_percent(group.rate), plural(group.part.rows, "case")
        if given.model.weighted_confusion:
            return f"a weighted {rate} of {cases} {where(group.part.by)}"
        return f"{group.rows:,} of {cases} ({rate}) {where(group.part.by)}"

    pair, label = found.pairs[0], quoted(found.outcome.label)
    if (threshold := found.outcome.threshold) is not None:
        opening = (
            f"At a threshold of {exact(threshold)}, which flags about as many cases as are "
            f"{quoted(given.positive)}, it would predict"
        )
    elif given.model.threshold_assumed and given.model.threshold is not None:
        opening = f"At the assumed threshold of {exact(given.model.threshold)} it predicts"
    else:
        opening = "It predicts"
    return f"{opening} {label} for {told(pair.low)}, and for {told(pair.high)}."


def _rates(given: CheckInput, found: Disparity) -> str:
    low, high = (rough_percent(own.true_rate) for own in (found.pairs[0].low, found.pairs[0].high))
    label = quoted(found.outcome.label)
    return f"{_predicted(given, found)} The true {label} rates are {low} and {high}."


def _advice(given: CheckInput, pair: Pair, severity: Severity) -> str:
    analysis = given.analysis
    if not _is_protected(given, tuple(pair.low.part.by)):
        follows_truth = pair.low.true_rate < given.limits["impact_ratio"] * pair.high.true_rate
        return together(
            "A sound model does this too where the true rates differ." if follows_truth else "",
            "If the column is a protected attribute, list it under protected in the spec.",
        )
    return together(
        "Ask whether the difference is justified."
        if severity == "warning"
        else "Choose how scores become decisions, then look at this again.",
        "" if analysis.favourable else "Say in the spec which outcome people want (“favourable”).",
        NO_VERDICT,
    )


def _finding(given: CheckInput, found: Disparity, severity: Severity, *, remark: str = "") -> Fired:
    pair, label = found.pairs[0], quoted(found.outcome.label)
    columns, analysis = tuple(pair.low.part.by), given.analysis
    ratio = f"{'impact ratio' if found.tabled else 'ratio'} {decimal(pair.ratio)}"
    if not _is_protected(given, columns):
        headline = f"Flag rates differ by {joined(columns)}"
    elif found.outcome.threshold is not None:
        headline = f"Flag rates would differ by {joined(columns)} at another threshold"
    elif analysis.favourable:
        headline = f"Fewer are predicted {label} {where(pair.low.part.by)}: {ratio}"
    else:
        headline = f"Flag rates differ by {joined(columns)}: {ratio} for {label}"
    named = [column for column in columns if column in analysis.protected]
    by_name = analysis.protected_assumed and _is_protected(given, columns)
    more = len(found.pairs) - 1
    return Fired(
        severity=severity,
        headline=headline,
        detail=together(
            _rates(given, found),
            f"The ratio is low in {plural(more, 'other group')} too." if more else "",
            remark,
            f"Going by its name, {joined(named)} counts as protected." if by_name else "",
        ),
        advice=_advice(given, pair, severity),
        evidence={
            "columns": list(columns),
            "outcome": found.outcome.label,
            "protected": _is_protected(given, columns),
            "highest": pair.high.part.by,
            "impact_ratios": [{"by": p.low.part.by, "ratio": p.ratio} for p in found.pairs],
        },
        columns=columns,
    )


def _of_column(given: CheckInput, parts: Sequence[Slice], looks: int) -> Fired | None:
    limit = given.limits["impact_ratio"]
    found = _disparity(given, _outcomes(given, parts, matching=False), under=limit, looks=looks)
    if not _is_protected(given, tuple(parts[0].by)):
        is_idle = found and given.model.threshold_assumed and not _is_wide(given, found)
        return _finding(given, found, "note") if found and not is_idle else None
    if not given.model.threshold_assumed:
        return _finding(given, found, "warning") if found else None
    matching = _outcomes(given, parts, matching=True)
    would = _disparity(given, matching, under=limit, looks=looks)
    if not found:
        return _finding(given, would, "note") if would else None
    if matching and not _persists(given, found, matching):
        remark = (
            "The gap is small at a threshold that flags about as many cases as are "
            f"{quoted(given.positive)}."
        )
        return _finding(given, found, "note", remark=remark)
    if _is_wide(given, found):
        return _finding(given, found, "warning")
    if would and _is_wide(given, would):
        return _finding(given, found, "warning", remark=_predicted(given, would))
    return _finding(given, found, "note", remark="That gap affects few cases.")


def _is_wide(given: CheckInput, found: Disparity) -> bool:
    return any(pair.high.rate - pair.low.rate >= given.limits["gap"] for pair in found.pairs)


def _persists(given: CheckInput, found: Disparity, outcomes: Sequence[Outcome]) -> bool:
    """Whether two of its groups are as far apart in any of these outcomes."""
    for pair, outcome in product(found.pairs, outcomes):
        two = (pair.low.part.by, pair.high.part.by)
        rates = [group.rate for group in outcome.groups if group.part.by in two]
        if min(rates) < given.limits["impact_ratio"] * max(rates):
            return True
    return False


def _judged_outcomes(given: CheckInput, parts: Sequence[Slice]) -> list[Outcome]:
    """Those that a pass must hold for. One that nobody is given has no ratio."""
    both = [*_outcomes(given, parts, matching=False), *_outcomes(given, parts, matching=True)]
    return [outcome for outcome in both if any(group.rate for group in outcome.groups)]


def _needed(given: CheckInput, pair: Pair, looks: int) -> int | None:
    size = -math.log(given.limits["impact_ratio"])
    seen = -math.log(pair.ratio) if pair.ratio > 0 else math.inf
    return cases_needed(given, seen=seen, error=pair.error, size=size, looks=looks)


def _doubt(given: CheckInput, slicings: Sequence[Sequence[Slice]], looks: int) -> CannotTell | None:
    limit = given.limits["impact_ratio"]
    outcomes = (outcome for parts in slicings for outcome in _judged_outcomes(given, parts))
    pairs = (pair for outcome in outcomes for pair in widest_pairs(outcome.groups))
    if limit <= 0 or not (in_doubt := [pair for pair in pairs if not pair.is_at_least(limit)]):
        return None
    are_small = all(pair.low.part.small or pair.high.part.small for pair in in_doubt)
    slicings_in_doubt = by_any(pair.low.part.by for pair in in_doubt)
    return unsettled(
        f"{'a small group' if are_small else 'the groups'} {slicings_in_doubt} could give an "
        f"impact ratio under {decimal(limit)}",
        (_needed(given, pair, looks) for pair in in_doubt),
    )


def _passed(given: CheckInput, slicings: Sequence[Sequence[Slice]], looks: int) -> Passed:
    limit = decimal(given.limits["impact_ratio"])
    for parts in slicings:
        outcomes = _outcomes(given, parts, matching=False)
        if found := _disparity(given, outcomes, under=1, looks=looks):
            return Passed(
                f"flag rates differ by {joined(parts[0].by)}, but their ratio stays above {limit}. "
                f"{_rates(given, found)[:-1]}",
                small_gap=True,
            )
    return Passed(
        f"every impact ratio {by_any(parts[0].by for parts in slicings)} is above {limit}"
    )


def run(given: CheckInput) -> Answer:
    slicings = by_slicing(part for part in given.model.slices if part.selection)
    if not slicings:
        several = given.analysis.task is not Task.BINARY
        return NotApplicable(
            "needs slices with two or more values" + (", and favourable" if several else "")
        )
    # The highest group was picked from all of them, so every ordered pair was a look.
    looks = sum(len(parts) * (len(parts) - 1) for parts in slicings.values())
    found = {c: own for c, parts in slicings.items() if (own := _of_column(given, parts, looks))}
    told = [own for own in found.values() if not _repeats(own, list(found.values()))]
    told.sort(key=lambda own: own.severity != "warning")
    quiet = {
        columns: parts
        for columns, parts in slicings.items()
        if columns not in found and _is_protected(given, columns)
    }
    if said := answer(told, _doubt(given, list(quiet.values()), looks)):
        return said
    if not quiet:
        return NotApplicable("needs a column listed under protected")
    if not any(_judged_outcomes(given, parts) for parts in quiet.values()):
        return NotApplicable("needs some cases that are given the favourable outcome")
    return _passed(given, list(quiet.values()), looks)


def _repeats(own: Fired, found: Sequence[Fired]) -> bool:
    """Whether it is only a note on an intersection, one of whose columns has a finding."""
    return own.severity == "note" and any({*other.columns} < {*own.columns} for other in found)


CHECK = Check(
    id="group-disparity",
    question="Are some groups given an outcome much less often than others?",
    explanation=(
        "Reports groups that are given the favourable outcome under four fifths as often as the "
        "highest group; without `favourable`, either outcome. A warning for a `protected` column, "
        "whatever the groups' true rates, and a note for any other. Where no threshold was chosen, "
        "a warning also needs the gap to last at the threshold that flags as many cases as are "
        "positive. Each column has its own finding. It gives no legal verdict."
    ),
    limits={
        "impact_ratio": Limit(default=0.8, meaning="the ratio to the highest group's rate"),
        "gap": Limit(
            default=0.05,
            meaning="the gap between the rates that counts, where no threshold was chosen",
        ),
        "alpha": SIGNIFICANCE,
    },
    section="slices",
    step="Have the difference between the groups justified or removed.",
    tasks=ANY_TASK,
    run=run,
)
