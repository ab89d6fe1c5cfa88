from collections.abc import Iterator

from reportgen.checks import losses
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
from reportgen.checks.losses import Weighed
from reportgen.metrics import FIGURES, HEADLINE, told_apart
from reportgen.metrics.changes import loss, went
from reportgen.results import AT_CAPACITY, COST, IN_DEPLOYMENT, Analysis, ModelChange, Movement
from reportgen.wording import exact, quoted, together

ID = "worse-than-previous"
TRADED = "In return it finds more."
# Each rests on the rates within the true classes, so no class mix can move it.
FREE_OF_THE_MIX = (
    *("recall", "specificity", "fnr", "fpr", "balanced_accuracy", "recall_macro"),
    *("g_mean", "informedness", "roc_auc", "roc_auc_ovo", "gini", "ks"),
)


def _is_free_of_the_mix(analysis: Analysis, metric: str) -> bool:
    if metric in (COST, AT_CAPACITY):
        return analysis.deployment.class_shares is not None
    return metric in FREE_OF_THE_MIX or metric.endswith(IN_DEPLOYMENT)


def mix_moved(change: ModelChange) -> bool:
    return not change.same_classes or bool(change.mix and losses.is_clear(change.mix))


def _overall(analysis: Analysis, change: ModelChange) -> list[Movement]:
    """The basis and the usual metrics, less those that are one class's recall."""
    usual = [m for m in change.metrics if m.metric in HEADLINE[analysis.task]]
    found = {m.metric: m for m in (*filter(None, [change.primary]), *usual) if m.change.defined}
    return [moved for metric, moved in found.items() if metric not in ("recall", "specificity")]


def _looks(analysis: Analysis, change: ModelChange) -> int:
    return len(_overall(analysis, change)) + len(change.classes)


def _weighed(given: CheckInput, change: ModelChange, moved: Movement) -> Weighed:
    metric = FIGURES[moved.metric]
    has_scale = metric.better == "higher" and metric.range[1] == 1
    matters = given.limits["fall"] if has_scale else given.limits["share"] * abs(moved.before)
    found = Weighed(
        moved=moved,
        matters=matters,
        is_real=losses.is_a_real_loss(given, moved, looks=_looks(given.analysis, change)),
        is_material=loss(moved) >= matters,
        is_overall=True,
    )
    return losses.excused(found, change)


def _of_the_mix(analysis: Analysis, change: ModelChange) -> Iterator[Movement]:
    """The overall figures that a new class mix can move."""
    for moved in _overall(analysis, change):
        if not (change.same_classes and _is_free_of_the_mix(analysis, moved.metric)):
            yield moved


def weighed(given: CheckInput, change: ModelChange) -> list[Weighed]:
    """What is judged. A figure that the mix can move counts only where the mix held still."""
    analysis = given.analysis
    moving = list(_of_the_mix(analysis, change))
    overall = [moved for moved in _overall(analysis, change) if moved not in moving]
    if not mix_moved(change) and change.primary in moving:
        overall.insert(0, change.primary)
    parts = list(losses.parts(given, change, looks=_looks(analysis, change)))
    if _threshold_moved(given, change):
        parts = losses.with_trades(parts, change, analysis, excuse=TRADED)
    return [*(_weighed(given, change, moved) for moved in overall), *parts]


def _threshold_moved(given: CheckInput, change: ModelChange) -> str:
    """Says so, if it did."""
    then, now = change.earlier_threshold, given.model.threshold
    if then is None or now is None or then == now:
        return ""
    return f"The threshold moved from {exact(then)} to {exact(now)}."


def fell_with_the_mix(given: CheckInput, change: ModelChange) -> str:
    """Says so if a figure fell clearly beside a new class mix. It has no capital and no stop."""
    analysis, mix = given.analysis, change.mix
    moving = (_weighed(given, change, moved) for moved in _of_the_mix(analysis, change))
    fallen = [each.moved for each in moving if each.counts and not each.excuse]
    if not (fallen and mix and mix_moved(change)):
        return ""
    moved = max(fallen, key=lambda m: (FIGURES[m.metric].percent, loss(m)))
    if not change.same_classes:
        return f"{went(moved, analysis)}, but the two tests do not have the same classes"
    shares = " to ".join(told_apart("prevalence", mix.before, mix.after))
    told = f"{went(moved, analysis)} as {quoted(str(mix.target))} went from {shares} of the cases"
    alike = next((m for m in change.at_same_mix if m.metric == moved.metric), None)
    if alike is None or not alike.change.defined:
        return f"{told}, which alone can move it"
    expected, _ = told_apart(moved.metric, alike.before, alike.after)
    return f"{told}; that change of class mix alone would give {expected}"


def run(given: CheckInput) -> Answer:
    analysis, name = given.analysis, given.model.name
    if (last := analysis.previous) is None:
        return NotApplicable("needs previous, an earlier report")
    if (change := analysis.change(name, "previous")) is None:
        why = "was of other classes" if name in last.names else "has no model of this name"
        return NotApplicable(f"the last review {why}")
    if not (found := weighed(given, change)):
        return NotApplicable("needs cases of a class that both reviews were tested on")
    if lost := losses.worst_first(found):
        return _fired(given, change, lost)
    with_the_mix = fell_with_the_mix(given, change)
    if doubt := losses.in_doubt(given, found, looks=_looks(analysis, change)):
        return CannotTell(f"{with_the_mix}. Beyond that, {doubt.reason}") if with_the_mix else doubt
    if with_the_mix:
        return Passed(with_the_mix, small_gap=True)
    if small := [each.moved for each in found if each.is_real]:
        told = went(max(small, key=loss), analysis)
        return Passed(f"{told}, which is clear but too small to matter", small_gap=True)
    return Passed(losses.ruled_out(given, found))


def _fired(given: CheckInput, change: ModelChange, lost: list[Weighed]) -> Fired:
    first, advice = lost[0], "Find out whether the model, its inputs or the cases changed."
    if first.excuse == TRADED:
        advice = "Check that the added false alarms can be handled."
    elif first.excuse:
        advice = "State the threshold in the spec."
    return Fired(
        severity="note" if first.excuse else "warning",
        headline=f"Worse than at the last review: {went(first.moved, given.analysis)}",
        detail=together(
            losses.told(lost, given.analysis),
            "A change of class mix does not explain it.",
            _threshold_moved(given, change),
        ),
        advice=advice,
        evidence={"losses": losses.evidence(lost)},
    )


CHECK = Check(
    id=ID,
    question="Does the model do worse than at the last review?",
    explanation=(
        "Fires on a real and material fall in a figure that no class mix can move: ROC AUC, "
        "balanced accuracy or any class's recall. The metric that chooses between the models "
        "counts too, unless the mix changed and can move it. A fall in precision, accuracy or F1 "
        "that comes with a new mix is told as that, with the figure that the mix alone would give, "
        "and is no finding. It is a note where a threshold was only assumed, or was moved so "
        "that more is found for more false alarms."
    ),
    limits={
        "fall": Limit(default=0.02, meaning="the fall that matters in a metric that runs to 1"),
        "share": Limit(default=0.05, meaning="and in any other, as a share of its earlier value"),
        **losses.OF_PARTS,
        "alpha": SIGNIFICANCE,
    },
    section="previous",
    step="Find out why it does worse than at the last review.",
    run=run,
)
