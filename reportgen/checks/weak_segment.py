import math
from collections.abc import Sequence
from dataclasses import asdict, replace

from reportgen.checks import doubt, feature_leaks_label, weak_slice
from reportgen.checks.base import (
    ANY_TASK,
    Answer,
    CannotTell,
    Check,
    CheckInput,
    Fired,
    NotApplicable,
    Passed,
)
from reportgen.checks.by_column import by_slicing
from reportgen.checks.look import Look
from reportgen.checks.weak_labels import OF_LABELS
from reportgen.checks.weakness import count_looks, looks_at
from reportgen.results import Analysis, Limits, ModelResult, Segment
from reportgen.wording import capitalised, joined, plural, quoted, rough_percent, together
from reportgen.wording.groups import where
from reportgen.wording.segments import in_figures

ID = "weak-segment"
MOST_SEGMENTS = 5
LIKE_THE_WHOLE = 1.5  # times the overall calibration error
# A search is said to have found nothing only if it would have found a segment like this one.
SOUGHT_SHARE, SOUGHT_ODDS, FOUND_FROM = 0.05, 3, 7.0  # the last in standard errors


def _is_beyond_any_sound_model(given: CheckInput, segment: Segment) -> bool:
    """Whether it does worse there than guessing or, of several classes, than naming one."""
    metrics = segment.metrics
    if metrics["informedness"].high < 0:
        return True
    has_one_answer = not given.analysis.has_thresholds
    return (
        has_one_answer
        and metrics["accuracy"].high < metrics["majority_baseline"].value - given.limits["gap"]
    )


def _looks(given: CheckInput, segment: Segment) -> list[Look]:
    """The clearest first. Even the best model errs most where its inputs leave the class open."""
    assert given.model.segment_search
    each = count_looks([segment.held_out]) * given.model.segment_search.tried
    found = list(looks_at(given, [segment.held_out], looks=each))
    if segment.sorts_classes and not _is_beyond_any_sound_model(given, segment):
        found = [
            replace(look, result="explained")
            if look.kind in OF_LABELS and look.result == "weak"
            else look
            for look in found
        ]
    return sorted(found, key=lambda look: (look.result != "weak", look.figures.p_value, -look.size))


def confirmed(given: CheckInput) -> list[tuple[Segment, Look]]:
    """Those that the held-out cases bear out, the one with most mistakes to spare first."""
    each = ((segment, _looks(given, segment)[:1]) for segment in given.model.segments)
    found = [(segment, look) for segment, own in each for look in own if look.result == "weak"]
    return sorted(found, key=lambda pair: pair[0].share - pair[0].share_of_mistakes)[:MOST_SEGMENTS]


def only_confirmed(analysis: Analysis, limits: Limits) -> Analysis:
    """For the record. A rule that did not hold would only mislead those who read it."""

    def narrowed(model: ModelResult) -> ModelResult:
        found = confirmed(CheckInput.of(ID, analysis, model, limits))
        return replace(
            model, segments=tuple(replace(own, weakness=look.sentence) for own, look in found)
        )

    return replace(analysis, models=tuple(map(narrowed, analysis.models)))


def _is_like_the_whole(given: CheckInput, segment: Segment, look: Look) -> bool:
    """Whether its probabilities are off by little more than the model's are overall."""
    own, overall = segment.held_out.calibration, given.model.metrics.get("ece")
    if not (own and overall and look.kind in weak_slice.OPPOSITE):
        return False
    return abs(own.observed - own.expected) <= LIKE_THE_WHOLE * overall.value


def _causes(given: CheckInput, found: Sequence[tuple[Segment, Look]]) -> list[str]:
    """Besides a weak slice's: that very slice, a column that gives the answer, or the whole."""
    causes = set.intersection(*(weak_slice.causes_of(given, look) for _, look in found))
    of_slices = CheckInput.of("weak-slice", given.analysis, given.model, given.all_limits)
    looks = count_looks(given.model.slices)
    told = {
        "weak-slice": {
            columns[0]
            for columns, parts in by_slicing(given.model.slices).items()
            if len(columns) == 1
            and any(look.result == "weak" for look in looks_at(of_slices, parts, looks=looks))
        },
        "feature-leaks-label": set(feature_leaks_label.give_it_away(given.model, given.all_limits)),
    }
    causes |= {
        check
        for check, columns in told.items()
        if all(columns & {*own.columns} for own, _ in found)
    }
    if all(_is_like_the_whole(given, *each) for each in found):
        causes.add("miscalibrated")
    return sorted(causes)


def _fired(given: CheckInput, found: Sequence[tuple[Segment, Look]]) -> Fired:
    (first, look), others = found[0], len(found) - 1
    more = f", and in {plural(others, 'other segment')}" if others else ""
    weakness = look.sentence.replace(capitalised(where(first.held_out.by)), "There", 1)
    return Fired(
        severity="warning",
        headline=f"Served worse where {first.rule}{more}",
        detail=together(in_figures(first), weakness),
        advice="Find what the model lacks for those cases. Do not apply the overall figures there.",
        evidence={"segments": [{"rule": own.rule, **asdict(each.figures)} for own, each in found]},
        same_cause=_causes(given, found),
    )


def run(given: CheckInput) -> Answer:
    model, extent = given.model, given.model.segment_search
    if extent is None:
        return NotApplicable("needs features that vary, 200 cases or so, and the search left on")
    if found := confirmed(given):
        return _fired(given, found)
    for segment in model.segments:
        if any(look.result == "explained" for look in _looks(given, segment)):
            return CannotTell(
                f"it errs more where {segment.rule}, but so might a sound model, as the classes "
                "differ there; the scores behind its predictions would settle it"
            )
    if not model.mistakes:
        return Passed("it makes no mistake")
    if extent.passed_over:
        names = joined(map(quoted, extent.passed_over), 3)
        return CannotTell(
            f"no weak segment is shown, but the values of {names} are too many or too long to "
            "search; give dates and codes as numbers or wider groups"
        )
    wrong = model.mistakes / model.rows
    cases = min(extent.searched, sum(model.effective_cases.values()) / 2)
    evidence = math.log(SOUGHT_ODDS) * math.sqrt(SOUGHT_SHARE * cases * wrong * (1 - wrong))
    sought = (
        f"one of {rough_percent(SOUGHT_SHARE)} of the cases with {SOUGHT_ODDS} times the odds of a "
        "mistake"
    )
    if evidence >= FOUND_FROM:
        return Passed(f"no weak segment was found, and {sought} would probably have been")
    needed = (
        doubt.rounded_up(2 * extent.searched * max((FOUND_FROM / evidence) ** 2, 1.5))
        if evidence
        else None
    )
    return doubt.cannot_tell(
        f"no weak segment is shown, but {sought} could have been missed", needed
    )


CHECK = Check(
    id=ID,
    question="Do the features describe cases that the model serves clearly worse?",
    explanation=(
        "Searches single conditions on `features`, and pairs of them, on half of the cases. The "
        "best rules are put to the other half, where each is judged as `weak-slice` judges a "
        "group, and must also have more mistakes than the rest. Cases that are only "
        "harder, as the scores admit, raise nothing. `segments: false` skips the search."
    ),
    limits=weak_slice.LIMITS,
    explained_by=[
        *weak_slice.CHECK.explained_by,
        "weak-slice",
        "feature-leaks-label",
        "miscalibrated",
    ],
    section="segments",
    step="Find out why one kind of case is served worse, or handle it another way.",
    tasks=ANY_TASK,
    run=run,
)
