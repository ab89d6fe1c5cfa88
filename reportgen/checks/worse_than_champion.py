from dataclasses import replace

from reportgen.checks import losses, rivalry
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
)
from reportgen.checks.losses import Excuse, Weighed
from reportgen.metrics import FIGURES
from reportgen.metrics.changes import loss
from reportgen.results import COST, Analysis, Limits, ModelChange, Movement
from reportgen.wording import plural, together

ID = "worse-than-champion"
APART = Excuse(
    remark="but on other cases",
    sentence="Different test sets alone could give such a gap.",
    advice="Score both models on one test set.",
)
OFFSET = Excuse(
    remark="with a gain in the other class",
    sentence="The group is flagged more or less often than before, as any refit can cause.",
    advice="Check that this trade of misses against false alarms suits the group.",
)
BLIND_TO_FALSE_ALARMS = ("recall", "fnr", "npv", "false_omission_rate")


def standing(analysis: Analysis, change: ModelChange) -> rivalry.Edge | None:
    """How far the challenger is ahead on the basis: the gap that the conclusion goes by."""
    model, champion = analysis.model(change.model), analysis.model(change.other)
    return rivalry.gap(analysis, analysis.basis.metric, model=model, rival=champion)


def _pays_for_its_false_alarms(analysis: Analysis, change: ModelChange, limits: Limits) -> bool:
    """Whether it is ahead on a basis that counts them, at the threshold in use."""
    basis, edge = analysis.basis, standing(analysis, change)
    counts_them = FIGURES[basis.metric].is_of_labels and basis.plain not in BLIND_TO_FALSE_ALARMS
    if not (edge and (counts_them or basis.metric == COST)):
        return False
    return rivalry.is_real(edge.comparison, limits) and edge.estimate.value > 0


def are_apart(analysis: Analysis, change: ModelChange) -> bool:
    return analysis.pairing(change.model, change.other).is_apart


def _looks(change: ModelChange) -> int:
    return len(change.classes) + len(change.groups)


def _with_offsets(given: CheckInput, found: list[Weighed]) -> list[Weighed]:
    """Any refit flags some groups more and some less, trading one mistake for the other."""
    of_classes = [each.moved for each in found if each.moved.by and each.moved.target]
    losses_in = {(tuple(m.by.items()), m.target): loss(m) for m in of_classes}
    other = dict(zip(given.analysis.classes, reversed(given.analysis.classes), strict=True))

    def is_offset(moved: Movement) -> bool:
        gain = -losses_in.get((tuple(moved.by.items()), other.get(str(moved.target))), 0)
        return 0 < loss(moved) < min(2 * gain, given.limits["offset"])

    return [replace(e, excuse=e.excuse or OFFSET) if is_offset(e.moved) else e for e in found]


def weighed(given: CheckInput, change: ModelChange) -> list[Weighed]:
    analysis, limits = given.analysis, given.all_limits
    found = _with_offsets(given, list(losses.parts(given, change, looks=_looks(change))))
    if _pays_for_its_false_alarms(analysis, change, limits):
        found = losses.with_trades(found, change, analysis)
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
    return [replace(each, excuse=APART) for each in found] if are_apart(analysis, change) else found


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
    if are_apart(analysis, change):
        return CannotTell("the two were tested on different cases; score both on one test set")
    pairing = analysis.pairing(change.model, change.other)
    if change.shared and (unscored := pairing.only_b + pairing.disagreements):
        left_out = plural(unscored, "case")
        return CannotTell(
            f"no loss is shown, but {left_out} of the champion's could not be compared"
        )
    return losses.without_a_loss(given, change, found, looks=_looks(change))


def _fired(given: CheckInput, change: ModelChange, lost: list[Weighed]) -> Fired:
    first, cases = lost[0], ""
    if change.broken is not None and change.fixed is not None and not change.threshold_assumed:
        among = (
            f"Of the {plural(change.shared, 'case')} that both have," if change.shared else "In all"
        )
        cases = (
            f"{among} it gets {plural(change.broken, 'case')} wrong that the champion gets right, "
            f"and fixes {change.fixed:,}."
        )
    advice = "Find out why before it replaces the champion, or waive this if the loss is accepted."
    # A loss in the groups of one column, and nowhere else, can be waived for that column.
    columns = {tuple(each.moved.by) for each in lost if bool(each.excuse) == bool(first.excuse)}
    return Fired(
        severity="note" if first.excuse else "warning",
        headline=losses.headline("Worse than the champion", first, given.analysis),
        detail=together(losses.told(lost, given.analysis), cases),
        advice=first.excuse.advice if first.excuse else advice,
        columns=columns.pop() if len(columns) == 1 else (),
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
        "cannot be matched, or where a challenger buys its finds with false alarms and is ahead on "
        "a measure that counts them."
    ),
    limits={
        **losses.OF_PARTS,
        "offset": Limit(
            default=0.15,
            meaning="under this, a group's loss is a note if its other class gains half as much",
        ),
        "alpha": SIGNIFICANCE,
    },
    section="champion",
    step="Find out why it does worse than the champion, or accept the loss with a waiver.",
    tasks=ANY_TASK,
    run=run,
)
