from dataclasses import replace

from reportgen.checks import losses, rivalry
from reportgen.checks.base import (
    SIGNIFICANCE,
    Answer,
    Check,
    CheckInput,
    Fired,
    NotApplicable,
    Passed,
)
from reportgen.checks.losses import Weighed
from reportgen.metrics.changes import loss, went
from reportgen.results import Analysis, Limits, ModelChange
from reportgen.wording import plural, together

ID = "worse-than-champion"
APART = "The two were tested on different cases, which alone could give such a gap."
TRADED = "That is the price of finding more, and by the measure that decides it is worth paying."


def standing(analysis: Analysis, change: ModelChange) -> rivalry.Edge | None:
    """How far the challenger is ahead on the basis: the gap that the conclusion goes by."""
    model, champion = analysis.model(change.model), analysis.model(change.other)
    return rivalry.gap(analysis, analysis.basis.metric, model=model, rival=champion)


def _is_ahead(analysis: Analysis, change: ModelChange, limits: Limits) -> bool:
    edge = standing(analysis, change)
    return bool(edge and rivalry.is_real(edge.comparison, limits) and edge.estimate.value > 0)


def _looks(change: ModelChange) -> int:
    return len(change.classes) + len(change.groups)


def weighed(given: CheckInput, change: ModelChange) -> list[Weighed]:
    analysis, limits = given.analysis, given.all_limits
    found = list(losses.parts(given, change, looks=_looks(change)))
    if _is_ahead(analysis, change, limits):
        found = losses.with_trades(found, change, analysis, excuse=TRADED)
    if (moved := change.primary) and (edge := standing(analysis, change)):
        overall = Weighed(
            moved=moved,
            matters=edge.margin(limits),
            is_real=loss(moved) > 0 and rivalry.is_real(edge.comparison, limits),
            is_material=loss(moved) >= edge.margin(limits),
            is_overall=True,
        )
        # A primary metric that is one class's recall is told once.
        figure = (moved.metric, moved.target or analysis.positive)
        found = [e for e in found if e.moved.by or (e.moved.metric, e.moved.target) != figure]
        found.append(overall)
    pairing = analysis.pairing(change.model, change.other)
    if pairing.by or pairing.same_test_set:
        return found
    return [replace(each, excuse=APART) for each in found]


def run(given: CheckInput) -> Answer:
    analysis = given.analysis
    if (change := analysis.change(given.model.name, "champion")) is None:
        if any(each.against == "champion" for each in analysis.changes):
            return NotApplicable("it is the champion")
        return NotApplicable("needs a champion, and a second model")
    if not (found := weighed(given, change)):
        return NotApplicable("needs cases of a class that both models were tested on")
    if lost := losses.worst_first(found):
        return _fired(given, change, lost)
    if doubt := losses.in_doubt(given, found, looks=_looks(change)):
        return doubt
    if small := [each.moved for each in found if each.is_real]:
        told = went(max(small, key=loss), analysis)
        return Passed(f"{told}, which is clear but too small to matter", small_gap=True)
    return Passed(losses.ruled_out(given, found))


def _fired(given: CheckInput, change: ModelChange, lost: list[Weighed]) -> Fired:
    first, cases = lost[0], ""
    if change.broken is not None and change.fixed is not None and not change.threshold_assumed:
        cases = (
            f"In all it gets {plural(change.broken, 'case')} wrong that the champion gets right, "
            f"and fixes {change.fixed:,}."
        )
    advice = "Find out why before it replaces the champion, or waive this if the loss is accepted."
    if first.excuse == APART:
        advice = "Score both models on one test set."
    elif first.excuse == TRADED:
        advice = "Check that the added false alarms can be handled."
    elif first.excuse:
        advice = "State each model's threshold in the spec, and compare again."
    return Fired(
        severity="note" if first.excuse else "warning",
        headline=f"Worse than the champion: {went(first.moved, given.analysis)}",
        detail=together(losses.told(lost, given.analysis), cases),
        advice=advice,
        evidence={
            "champion": change.other,
            "broken": change.broken,
            "fixed": change.fixed,
            "losses": losses.evidence(lost),
        },
    )


CHECK = Check(
    id=ID,
    question="Does a challenger do worse than the champion, overall or in a class or group?",
    explanation=(
        "Fires on a real and material loss in the metric that chooses between the models, by the "
        "limits of `difference-not-significant`; in any class's recall; or in any group of "
        "`slices`. A challenger with this warning open is not chosen over a champion that is fit "
        "for use. It is a note where a threshold was only assumed, where the test sets differ and "
        "cannot be matched, or where a challenger that is ahead buys its finds with false alarms."
    ),
    limits={**losses.OF_PARTS, "alpha": SIGNIFICANCE},
    section="champion",
    step="Find out why it does worse than the champion before it replaces it.",
    run=run,
)
