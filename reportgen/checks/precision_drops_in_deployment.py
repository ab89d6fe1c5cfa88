from reportgen.checks import doubt, skill
from reportgen.checks.base import (
    ANY_TASK,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.results import DEPLOYED, Task
from reportgen.wording import capitalised, expected, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    model = given.model
    if given.analysis.deployment.class_shares is None:
        return NotApplicable("needs deployment.prevalence")
    if not (model.sensitivity and model.sensitivity[0].deployment_prevalence):
        return NotApplicable("needs cases of at least two classes")
    followed = model.sensitivity[0]
    tested = model.per_class[followed.target]["precision"]
    if not tested.defined:
        return NotApplicable("needs at least one flagged case")
    deployed = next(p.metrics["precision"] for p in followed.projections if p.label == DEPLOYED)
    kept, among, name = 1 - given.limits["drop"], followed.frequencies, quoted(followed.target)
    subject = "precision" if given.analysis.task is Task.BINARY else f"precision for {name}"
    here, there = rough_percent(tested.value), rough_percent(deployed.value)
    cases = "answered cases" if model.rows < model.tested else "cases"
    setting = f"Of {among.cases:,} {cases} there, {expected(among.positives)} are {name}."
    # With no false alarm seen the projection stays at 100%, so its lower end is what counts.
    if tested.value == 1 and deployed.low < tested.low * kept:
        headline = (
            f"{capitalised(subject)} could fall to {rough_percent(deployed.low)} in deployment"
        )
        detail = (
            f"No false alarm was seen, but the test set is too small to promise none. {setting} "
            f"It could flag up to {expected(among.most_flagged)}."
        )
    elif 0 < deployed.value <= tested.value * kept:
        headline = f"{capitalised(subject)} falls from {here} to {there} in deployment"
        detail = (
            f"{setting} The model flags about {expected(among.flagged)}, and "
            f"{expected(among.found)} of those are {name}."
        )
    else:
        both = f"{subject} is {here} as tested and {there} in deployment"
        level = given.analysis.confidence
        if doubt.bounds(deployed, level)[0] >= doubt.bounds(tested, level)[0] * kept:
            return Passed(both)
        needed = doubt.cases_to_settle(
            cases=model.distinct_cases,
            error=doubt.error_of(given, deployed.low / tested.low, deployed.high / tested.high),
            size=given.limits["drop"],
            z=doubt.Z_TO_PASS,
        )
        return doubt.cannot_tell(f"{both}, or as little as {rough_percent(deployed.low)}", needed)
    return Fired(
        severity="warning",
        headline=headline,
        detail=detail,
        advice="Plan for the deployment figure, not the tested one.",
        evidence={
            "class": followed.target,
            "tested": tested.value,
            "deployed": deployed.value,
            "deployed_low": deployed.low,
        },
        same_cause=skill.causes_of_poor_predictions(model, given.all_limits),
    )


CHECK = Check(
    id="precision-drops-in-deployment",
    question="Will precision be much lower at the deployment prevalence?",
    explanation=(
        "When the positive class is rarer than in the test set, the same model raises more false "
        "alarms for each true one. With several classes it follows `positive`, or else the class "
        "rarest in deployment."
    ),
    limits={"drop": Limit(default=0.25, meaning="the share of the tested precision that is lost")},
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading"],
    section="imbalance",
    step="Make sure that you can live with the false alarms in deployment.",
    tasks=ANY_TASK,
    run=run,
)
