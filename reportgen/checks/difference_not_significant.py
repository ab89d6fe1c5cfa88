from collections.abc import Iterable

from reportgen.checks.base import (
    NEEDS_TWO_MODELS,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.metrics import without_classes
from reportgen.results import Analysis, Comparison, Estimate, Limits
from reportgen.wording import Prose, decimal, joined, model_name, plural, say, together

DECISIVE = ("balanced_accuracy", "roc_auc", "roc_auc_macro")


def is_real(comparison: Comparison, limits: Limits) -> bool:
    """Whether a difference is more than chance. Page one and the sections all go by this."""
    return comparison.p_adjusted is not None and comparison.p_adjusted < alpha(limits)


def alpha(limits: Limits) -> float:
    return limits[CHECK.id]["alpha"]


def close_calls(analysis: Analysis, limits: Limits) -> dict[str, Estimate]:
    """The rivals from which no decisive metric separates the leader, and its lead over each."""
    leads, separated = {}, set()
    for leader in analysis.ranked_by("balanced_accuracy")[:1]:
        for c in analysis.comparisons:
            if leader.name not in (c.a, c.b) or c.metric not in DECISIVE or c.p_adjusted is None:
                continue
            rival = c.b if c.a == leader.name else c.a
            if is_real(c, limits):
                separated.add(rival)
            if c.metric == "balanced_accuracy":
                leads[rival] = c.difference if c.a == leader.name else c.difference.negated()
    return {rival: lead for rival, lead in leads.items() if rival not in separated}


def not_shown_better(leader: str, rivals: Iterable[str]) -> Prose:
    return say(
        "{leader} is not shown to be better overall than {rivals}.",
        leader=model_name(leader),
        rivals=joined(map(model_name, rivals), 2),
    )


def run(given: CheckInput) -> Answer:
    analysis = given.analysis
    if not any(c.metric in DECISIVE and c.p_adjusted is not None for c in analysis.comparisons):
        return NotApplicable(NEEDS_TWO_MODELS)
    leader, close = (
        analysis.ranked_by("balanced_accuracy")[0],
        close_calls(analysis, given.all_limits),
    )
    if not close:
        return Passed(
            f"the leader, {leader.name}, differs from the models it is compared with by more "
            "than chance"
        )
    rival, lead = next(iter(close.items()))
    figures = say(
        "On {cases}, its lead over {rival} in {metric} is {lead} points, and could be "
        "anywhere from {low} to {high}.",
        cases=plural(analysis.pairing(leader.name, rival).shared or leader.rows, "case"),
        rival=model_name(rival),
        metric=without_classes("balanced accuracy", leader.stray_classes),
        lead=decimal(100 * lead.value, 1),
        low=decimal(100 * lead.low, 1),
        high=decimal(100 * lead.high, 1),
    )
    return Fired(
        severity="note",
        headline="The lead could be chance" if lead.value else "The best models are level",
        detail=together(not_shown_better(leader.name, close), figures),
        advice="Choose on other grounds, or test on more cases.",
        evidence={"leader": leader.name, "not_separated_from": list(close)},
    )


CHECK = Check(
    id="difference-not-significant",
    question="Could the best model's lead be chance?",
    explanation=(
        "Fires when the leader in balanced accuracy differs significantly from a rival in "
        "neither that nor ROC AUC."
    ),
    limits={
        "alpha": Limit(
            default=0.05,
            meaning="the Holm-adjusted p-value below which any difference counts as real",
        )
    },
    scope="report",
    run=run,
)
