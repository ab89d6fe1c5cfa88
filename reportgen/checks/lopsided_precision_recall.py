import math
from dataclasses import asdict

from reportgen.checks import assumed, doubt, skill
from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, NotApplicable, Passed
from reportgen.results import Estimate, ModelResult, Task
from reportgen.wording import capitalised, cases_found, how_many, plural, quoted, rough_percent


def _unsettled(given: CheckInput, both: str, *, low: Estimate, high: Estimate) -> Answer:
    """The figures lie too near a limit for their intervals to put them on one side of it."""
    rows, gap = given.model.distinct_cases, given.limits["gap"]
    error = math.hypot(*(doubt.error_of(given, e.low, e.high) for e in (low, high)))
    if low.high < high.low:
        distance = min(high.value - low.value - gap, given.limits["weak"] - low.value)
        clear = f"{both}: a clear gap, which may or may not be wide enough to matter"
        return doubt.near_the_limit(clear, cases=rows, error=error, distance=distance)
    needed = doubt.cases_to_settle(cases=rows, error=error, size=gap, z=doubt.Z_TO_PASS)
    return doubt.cannot_tell(f"{both}, but one could be far below the other", needed)


def _cheaper_threshold_mends(model: ModelResult, *, recall_is_low: bool) -> bool:
    if model.costs is None:
        return False
    if model.costs.cheapest_threshold is None:
        return recall_is_low == (model.costs.simple_rule[0] == "everybody")
    if model.threshold is None:
        return False
    move = model.costs.cheapest_threshold - model.threshold
    return recall_is_low == (move > 0 if model.lower_is_positive else move < 0)


def run(given: CheckInput) -> Answer:
    model, positive, weak = given.model, given.positive, given.limits["weak"]
    precision, recall = model.metrics["precision"], model.metrics["recall"]
    if not (precision.defined and recall.defined):
        return NotApplicable("needs at least one positive case and one flagged case")
    low, high = sorted((precision, recall), key=lambda e: e.value)
    both = f"precision is {rough_percent(precision.value)} and recall {rough_percent(recall.value)}"
    gap = given.limits["gap"]
    lower, higher = (doubt.bounds(each, given.analysis.confidence) for each in (low, high))
    if lower[0] >= weak or max(higher[1] - lower[0], lower[1] - higher[0]) < gap:
        return Passed(both)
    if high.value - low.value < gap or low.high >= min(high.low, weak):
        return _unsettled(given, both, low=low, high=high)
    deployed = model.at_deployment.get("precision", precision).value
    if low is precision and deployed >= weak:
        return Passed(f"{both} as tested, but precision is {rough_percent(deployed)} in deployment")
    counts, found = model.class_counts[positive], cases_found(model, positive)
    right = how_many(model, hits=counts.tp, cases=counts.flagged, rate=precision.value)
    flags, it = plural(counts.flagged, "flag"), assumed.rule(model)
    most = "most" if low.value < 0.5 else "many"  # a spec can set `weak` above a half
    if low is precision:
        headline = f"{capitalised(most)} of its flags are false alarms"
        detail = f"{it} finds {found}, but only {right} of its {flags} are right: {both}."
    else:
        headline = f"Misses {most} {quoted(positive)} cases"
        detail = f"{it} finds {found}, though {right} of its {flags} are right: {both}."
    # Stated costs can justify the trade, and a rare class makes low precision ordinary.
    justified = model.costs is not None and model.costs.current < model.costs.simple_rule[1]
    ordinary = low is precision and model.skill.value >= given.limits["good_skill"]
    advice = "Quote precision and recall together, and check that this trade is the one you want."
    if model.threshold_assumed:
        headline, advice = f"{headline} at the assumed threshold", assumed.advice(model, positive)
    causes = skill.causes_of_poor_predictions(model, given.all_limits)
    if _cheaper_threshold_mends(model, recall_is_low=low is recall):
        causes.append("costly-threshold")
    return Fired(
        severity="note" if justified or ordinary or model.threshold_assumed else "warning",
        headline=headline,
        detail=detail,
        advice=advice,
        same_cause=causes,
        evidence={"precision": precision.value, "recall": recall.value, **asdict(counts)},
    )


CHECK = Check(
    id="lopsided-precision-recall",
    question="Is one of precision and recall high only because the other is low?",
    explanation=(
        "Flagging nearly everything gives high recall, and flagging almost nothing gives high "
        "precision. Only a note where nobody chose the threshold, where stated costs justify the "
        "trade, or where a skilful model's precision is low because the class is rare."
    ),
    limits={
        "gap": Limit(default=0.4, meaning="the gap between precision and recall"),
        "weak": Limit(default=0.5, meaning="the lower one must be clearly below this"),
        "good_skill": Limit(
            default=0.7, meaning="the informedness from which low precision is only a note"
        ),
    },
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading", "costly-threshold"],
    tasks=[Task.BINARY],
    section="confusion",
    step="Decide whether this trade of misses against false alarms is the one you want.",
    run=run,
)
