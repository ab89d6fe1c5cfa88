from reportgen.checks import doubt, skill
from reportgen.checks.base import (
    SIGNIFICANCE,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.results import Costs
from reportgen.wording import exact, rough_percent, two_figures


def _without_a_saving(given: CheckInput, costs: Costs) -> Answer:
    if not (costs.current and costs.error):
        return Passed("its mistakes cost nothing")
    share, error = costs.saving / costs.current, costs.error / costs.current
    most, matters = min(share + doubt.Z_TO_PASS * error, 1), given.limits["saving"]
    if share > 0 and given.significant(costs.p_value):
        saves = f"another threshold would save about {rough_percent(share)}"
        if most < matters:
            return Passed(f"{saves}, too little to matter", small_gap=True)
        could = f"{saves}, and up to {rough_percent(most)}"
        return doubt.near_the_limit(
            could, cases=given.model.distinct_cases, error=error, distance=matters - share
        )
    if most < matters:
        return Passed(f"no other threshold would save as much as {rough_percent(matters)}")
    needed = doubt.cases_to_settle(
        cases=given.model.distinct_cases,
        error=error,
        size=matters,
        z=doubt.z_to_fire(given, looks=Costs.LOOKS),
    )
    could = f"no saving is shown, but another threshold could save up to {rough_percent(most)}"
    return doubt.cannot_tell(could, needed)


def _beyond_capacity(given: CheckInput, costs: Costs) -> float | None:
    """The share of cases that the cheapest way flags, if that is more than can be reviewed."""
    flagged = float(costs.simple_rule[0] == "everybody")
    if costs.at_cheapest:
        flagged = costs.at_cheapest.metrics["selection_rate"].value
    capacity = given.analysis.deployment.capacity
    return flagged if capacity and flagged > capacity else None


def run(given: CheckInput) -> Answer:
    costs = given.model.costs
    if costs is None:
        return NotApplicable("needs deployment.costs, and cases of two classes")
    share = costs.saving / costs.current if costs.current else 0
    if share < given.limits["saving"] or not given.significant(costs.p_value):
        return _without_a_saving(given, costs)
    now, then = (
        two_figures(1000 * cost) for cost in (costs.current, costs.cheapest + costs.optimism)
    )
    its = "Its"
    if given.model.threshold_assumed:
        its = f"At the assumed threshold of {exact(given.model.threshold or 0)} its"
    if costs.cheapest_threshold is None:
        whom, _ = costs.simple_rule
        headline, other = f"Flagging {whom} would cost less", f"Flagging {whom} would cost {then}."
        advice = step = (
            "Check the stated costs; if they are right, the model as it stands loses money."
        )
    else:
        threshold = exact(costs.cheapest_threshold)
        headline = f"Another threshold would cut costs by {rough_percent(share)}"
        other = (
            f"At a threshold of {threshold} they would cost about {then}, allowing for its being "
            "chosen on this data."
        )
        advice = f"Consider a threshold near {threshold}, and confirm it on fresh cases."
        step = f"Try a threshold near {threshold}, and confirm it on fresh cases."
    if needed := _beyond_capacity(given, costs):
        advice = f"That takes the capacity to review {rough_percent(needed)} of cases."
    return Fired(
        severity="note" if needed else "warning",
        step=step,
        headline=headline,
        detail=f"{its} mistakes cost {now} for every 1,000 cases. {other}",
        advice=advice,
        evidence={
            "current": costs.current,
            "saving": costs.saving,
            "threshold": costs.cheapest_threshold,
        },
        same_cause=[]
        if skill.scores_rank(given.model)
        else skill.causes_of_poor_predictions(given.model, given.all_limits),
    )


CHECK = Check(
    id="costly-threshold",
    question="Would another threshold cost clearly less?",
    explanation=(
        "Compares the expected cost in deployment with that of the cheapest threshold, or of "
        "flagging nobody or everybody, after taking off the optimism of choosing on the test set. "
        "A saving that takes more than `deployment.capacity` is a note."
    ),
    limits={
        "saving": Limit(default=0.1, meaning="the share of the current cost that would be saved"),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading"],
    section="thresholds",
    step="Check the stated costs against what the model does.",
    run=run,
)
