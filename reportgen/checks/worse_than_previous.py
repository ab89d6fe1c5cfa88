from collections.abc import Iterator
from dataclasses import replace

from reportgen.checks import losses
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
from reportgen.checks.losses import Weighed
from reportgen.metrics import FIGURES, HEADLINE, told_apart
from reportgen.metrics.changes import is_free_of_the_mix, loss, threshold_moved, went
from reportgen.results import COST, Analysis, ModelChange, Movement
from reportgen.wording import quoted, together

ID = "worse-than-previous"
MAIN = ("roc_auc", "roc_auc_macro", "balanced_accuracy")  # judged as the basis is
NEW_MIX = 0.05  # of a class's share, or of the rest: a smaller change moves no figure by much


def mix_moved(change: ModelChange) -> bool:
    if not change.same_classes or (mix := change.mix) is None:
        return not change.same_classes
    is_sizeable = abs(mix.change.value) >= NEW_MIX * min(mix.before, 1 - mix.before)
    return is_sizeable and losses.is_clear(mix)


def _overall(analysis: Analysis, change: ModelChange) -> list[Movement]:
    """The basis and the usual metrics, less a class's recall and a cost whose prices can move."""
    usual = [m for m in change.metrics if m.metric in HEADLINE[analysis.task]]
    found = {m.metric: m for m in (*filter(None, [change.primary]), *usual) if m.change.defined}
    unwanted = ("recall", "specificity", *([COST] if analysis.deployment.cost_columns else []))
    return [moved for metric, moved in found.items() if metric not in unwanted]


def _looks(analysis: Analysis, change: ModelChange) -> int:
    return len(_overall(analysis, change)) + len(change.classes)


def _weighed(given: CheckInput, change: ModelChange, moved: Movement) -> Weighed:
    """Figures such as precision only repeat the classes' recalls, so they need a larger fall."""
    metric, analysis = FIGURES[moved.metric], given.analysis
    is_main = metric.id == analysis.basis.metric or metric.id in MAIN
    matters = given.limits["fall" if is_main else "loss"]
    if not metric.is_best_at_one:
        matters = given.limits["share"] * abs(moved.before)
    found = Weighed(
        moved=moved,
        matters=matters,
        is_real=losses.is_a_real_loss(given, moved, looks=_looks(analysis, change)),
        is_material=loss(moved) >= matters,
        is_overall=True,
        must_hold=is_main,
    )
    return losses.excused(found, change)


def _like_for_like(analysis: Analysis, change: ModelChange, moved: Movement) -> Movement | None:
    """The movement without what a new class mix did to it. None where that is not known."""
    is_free = change.same_classes and is_free_of_the_mix(moved.metric, analysis)
    if is_free or not mix_moved(change):
        return moved
    alike = (m for m in change.at_same_mix if m.metric == moved.metric and m.change.defined)
    return next(alike, None)


def weighed(given: CheckInput, change: ModelChange) -> list[Weighed]:
    analysis = given.analysis
    overall = (_like_for_like(analysis, change, moved) for moved in _overall(analysis, change))
    found = [_weighed(given, change, moved) for moved in overall if moved]
    found += losses.parts(given, change, looks=_looks(analysis, change))
    is_deliberate = threshold_moved(change, given.model)
    return losses.with_trades(found, change, analysis) if is_deliberate else found


def _fallen_with_the_mix(given: CheckInput, change: ModelChange) -> Iterator[Movement]:
    for moved in _overall(given.analysis, change):
        own = _weighed(given, change, moved)
        if _like_for_like(given.analysis, change, moved) != moved and own.counts and not own.excuse:
            yield moved


def fell_with_the_mix(given: CheckInput, change: ModelChange) -> str:
    """Says so if a figure fell clearly beside a new class mix. It has no capital and no stop."""
    analysis, mix, fallen = given.analysis, change.mix, list(_fallen_with_the_mix(given, change))
    if not (fallen and mix):
        return ""
    moved = max(fallen, key=lambda m: (m == change.primary, FIGURES[m.metric].percent, loss(m)))
    if not change.same_classes:
        return f"{went(moved, analysis)}, but the two tests do not have the same classes"
    shares = " to ".join(told_apart("prevalence", mix.before, mix.after))
    told = f"{went(moved, analysis)} as {quoted(str(mix.target))} went from {shares} of the cases"
    if (alike := _like_for_like(analysis, change, moved)) is None:
        return f"{told}; how much of that is due to the class mix cannot be told"
    expected, _ = told_apart(moved.metric, alike.before, alike.after)
    return f"{told}; that change of class mix alone would give {expected}"


def run(given: CheckInput) -> Answer:
    analysis, name = given.analysis, given.model.name
    if (last := analysis.previous) is None:
        return NotApplicable("needs previous, an earlier report")
    if (change := analysis.change(name, "previous")) is None:
        why = "was of another task" if name in last.names else "has no model of this name"
        return NotApplicable(f"the last review {why}")
    if not (found := weighed(given, change)):
        return NotApplicable("needs cases of a class that both reviews were tested on")
    if lost := losses.worst_first(found):
        return _fired(given, change, lost)
    answer = losses.without_a_loss(given, change, found, looks=_looks(analysis, change))
    if not (with_the_mix := fell_with_the_mix(given, change)):
        return answer
    if isinstance(answer, CannotTell):
        return replace(answer, reason=f"{answer.reason}. Also, {with_the_mix}")
    fallen = _fallen_with_the_mix(given, change)
    if any(m == change.primary and not _like_for_like(analysis, change, m) for m in fallen):
        return CannotTell(with_the_mix)
    return Passed(with_the_mix, small_gap=True)


def _fired(given: CheckInput, change: ModelChange, lost: list[Weighed]) -> Fired:
    first, advice = lost[0], "Find out whether the model, its inputs or the cases changed."
    return Fired(
        severity="note" if first.excuse else "warning",
        headline=losses.headline("Worse than at the last review", first, given.analysis),
        detail=together(
            losses.told(lost, given.analysis),
            "A change of class mix does not explain it.",
            threshold_moved(change, given.model),
        ),
        advice=first.excuse.advice if first.excuse else advice,
        evidence={"losses": losses.evidence(lost)},
    )


CHECK = Check(
    id=ID,
    question="Does the model do worse than at the last review?",
    explanation=(
        "Fires on a real and material fall in a headline metric or in any class's recall. Where "
        "the class mix changed, a figure that it moves is judged at today's mix on both sides. A "
        "fall that the mix explains is told as that, and is no finding. It is a note where a "
        "threshold was only assumed, or was moved so that more is found for more false alarms."
    ),
    limits={
        "fall": Limit(
            default=0.02, meaning="the fall that matters in ROC AUC, balanced accuracy or the basis"
        ),
        "share": Limit(
            default=0.05, meaning="and in a cost or a loss, as a share of its earlier value"
        ),
        **losses.OF_PARTS,
        "alpha": SIGNIFICANCE,
    },
    section="previous",
    step="Find out why it does worse than at the last review.",
    tasks=ANY_TASK,
    run=run,
)
