from collections.abc import Callable

from reportgen.checks import assumed, doubt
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
from reportgen.results import Estimate, OperatingPoint
from reportgen.stats.significance import two_sided
from reportgen.wording import exact, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    deployment, model = given.analysis.deployment, given.model
    fired: Callable[[CheckInput, Estimate, float], Fired]
    if deployment.referral_capacity and model.answering:
        kept, capacity = model.metrics["coverage"], deployment.referral_capacity
        flagged = Estimate.of(1 - kept.value, (1 - kept.high, 1 - kept.low), kept.method)
        does, to_review, fired = "leaves {} of cases unanswered", "they", _unanswered
    elif deployment.capacity:
        flagged, capacity = model.in_use["selection_rate"], deployment.capacity
        does, to_review, fired = "flags {} of cases", "the flags", _fired
    elif deployment.referral_capacity:
        return NotApplicable("needs two classes, or a model that may give no answer")
    else:
        return NotApplicable("needs deployment.capacity")
    if not flagged.defined:
        return NotApplicable("needs cases of two classes")
    too_many = capacity * (1 + given.limits["excess"])
    error = 2 * doubt.error_of(given, flagged.low, flagged.value)
    p_value = two_sided(flagged.value - capacity, error**2)
    is_clear = flagged.value > capacity and given.significant(p_value)
    if is_clear and flagged.value >= too_many:
        return fired(given, flagged, capacity)
    both = f"it {does.format(rough_percent(flagged.value))}, and {_budget(capacity)}"
    most = doubt.bounds(flagged, given.analysis.confidence)[1]
    if most < too_many:
        return Passed(both, small_gap=is_clear)
    return doubt.near_the_limit(
        f"{both}; {to_review} could come to {rough_percent(most)}",
        cases=model.distinct_cases,
        error=doubt.error_of(given, flagged.low, flagged.high),
        distance=too_many - flagged.value if flagged.value < too_many else flagged.value - capacity,
    )


def _budget(capacity: float) -> str:
    return f"{rough_percent(capacity)} can be reviewed"


def _fired(given: CheckInput, flagged: Estimate, capacity: float) -> Fired:
    model, point = given.model, given.model.at_capacity
    cases = "cases in deployment" if given.analysis.deployment.class_shares else "cases"
    headline = f"Flags {rough_percent(flagged.value)} of {cases}, but {_budget(capacity)}"
    advice = "Flag fewer cases, or find more capacity."
    if point and point.threshold is not None:
        at = exact(point.threshold)
        advice = f"Set the threshold to {at}, or find more capacity."
        if point.reviewed < 1:
            order = (
                "lowest scores first, up"
                if model.lower_is_positive
                else "highest scores first, down"
            )
            advice = f"Review the {order} to {at}, or find more capacity."
    return Fired(
        severity="note" if model.threshold_assumed else "warning",
        headline=f"{headline}, at the assumed threshold" if model.threshold_assumed else headline,
        detail=_detail(given, point),
        advice=advice,
        evidence={
            "flagged": flagged.value,
            "capacity": capacity,
            "threshold": point.threshold if point else None,
        },
    )


def _unanswered(given: CheckInput, unanswered: Estimate, capacity: float) -> Fired:
    model, share = given.model, rough_percent(unanswered.value)
    cut = model.referral.at_capacity if model.referral else None
    advice = "Have the model answer more cases, or find more capacity."
    if cut:
        advice = f"Set abstain_below to {exact(cut.confidence)}, or find more capacity."
    answered, every = (
        rough_percent(own["accuracy"].value) for own in (model.metrics, model.all_cases)
    )
    return Fired(
        severity="warning",
        headline=f"No answer for {share} of cases, but {_budget(capacity)}",
        detail=(
            f"Some would never be decided. Accuracy is {answered} on answered cases and {every} on "
            "all."
        ),
        advice=advice,
        step=advice,
        section="answers",
        evidence={
            "unanswered": unanswered.value,
            "capacity": capacity,
            "confidence": cut and cut.confidence,
        },
    )


def _detail(given: CheckInput, point: OperatingPoint | None) -> str:
    if point is None:
        return "Some flags would never be looked at."
    promised = (
        f"{assumed.rule(given.model)} finds {rough_percent(given.model.in_use['recall'].value)} of "
        f"the {quoted(given.positive)} cases only if every flag is reviewed."
    )
    reached = rough_percent(point.metrics["recall"].value)
    if point.threshold is None:
        return f"{promised} Reviewing as many as fit, drawn at random, finds {reached}."
    return f"{promised} Within the capacity it finds {reached}."


CHECK = Check(
    id="over-capacity",
    question="Does the model flag, or leave unanswered, more cases than can be reviewed?",
    explanation=(
        "Compares the share of cases flagged, at the deployment prevalence where one is given, "
        "with `deployment.capacity`. A note where the threshold was only assumed. Where a model "
        "may give no answer, it is the unanswered cases that need review."
    ),
    limits={
        "excess": Limit(default=0.1, meaning="the share of the capacity by which it is exceeded"),
        "alpha": SIGNIFICANCE,
    },
    section="thresholds",
    step="Flag fewer cases, or find more capacity.",
    run=run,
)
