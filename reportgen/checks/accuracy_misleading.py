from dataclasses import asdict

from reportgen.checks import assumed, skill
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
from reportgen.metrics import as_supported
from reportgen.results import Severity
from reportgen.wording import cases_found, quoted, rough_percent

LOOKS_GOOD = 0.05  # accuracy hides something only when it is this near to the baseline, or above


def _severity(given: CheckInput, *, accuracy: float, majority_share: float) -> Severity:
    model = given.model
    bar = min(majority_share, given.limits["majority_share"]) - LOOKS_GOOD
    if accuracy < bar:
        return "note"
    found = skill.that_counts(model, given.all_limits)
    if found.is_absent:
        return "critical"
    if not found.is_shown or found.value < given.limits["weak_skill"]:
        return "warning"
    return "note"


def _of_labels(given: CheckInput) -> Answer:
    """There is a decision for each case and label, and the answer to most of them is no."""
    model = given.model
    loss, density = model.metrics["hamming_loss"], model.baseline["hamming_loss"].value
    share, accuracy = 1 - density, 1 - loss.value
    if share < given.limits["majority_share"] - 1e-12:
        return Passed(f"the average label is on {rough_percent(density)} of the cases")
    own, baseline = (as_supported("hamming_loss", loss, value) for value in (accuracy, share))
    this = assumed.rule(model) if model.threshold_assumed else "This model"
    found = rough_percent(model.metrics["recall_micro"].value)
    return Fired(
        severity=_severity(given, accuracy=accuracy, majority_share=share),
        headline=f"Accuracy misleading: never giving a label is {rough_percent(share)} right",
        detail=(
            f"Of the yes-or-no decisions for each case and label, a model that never tags gets "
            f"{baseline} right. {this} gets {own} right, and finds {found} of the true labels."
        ),
        advice="Judge it by recall and precision, and not by Hamming loss or accuracy by label.",
        evidence={"majority_share": share, "accuracy": accuracy},
        same_cause=skill.causes_of_poor_predictions(model, given.all_limits),
    )


def run(given: CheckInput) -> Answer:
    model = given.model
    if model.tagging:
        return _of_labels(given)
    majority = model.majority
    share = model.per_class[majority]["prevalence"].value
    if share < given.limits["majority_share"] - 1e-12:
        return Passed(f"the largest class is {rough_percent(share)} of the cases")
    if share == 1:
        return NotApplicable("needs cases of a second class")
    accuracy, rare = model.metrics["accuracy"].value, skill.rarest(model)
    name, found = quoted(majority), cases_found(model, rare)
    own, baseline = (
        as_supported("accuracy", model.metrics["accuracy"], v) for v in (accuracy, share)
    )
    this = assumed.rule(model) if model.threshold_assumed else "This model"
    if own == baseline:
        detail = f"Calling every case {name} would also score {baseline}. {this} finds {found}."
    else:
        detail = (
            f"Calling every case {name} would score {baseline}. {this} scores {own} and finds "
            f"{found}."
        )
    severity, advice = (
        _severity(given, accuracy=accuracy, majority_share=share),
        "Judge it by recall and precision.",
    )
    if model.threshold_assumed and skill.scores_rank(model):
        advice = (
            "Judge it by how it ranks cases, or by recall and precision at a threshold you choose."
        )
    elif severity != "note" and skill.scores_rank(model):
        advice += " Its scores do rank cases, so try another threshold."
    return Fired(
        severity=severity,
        headline=f"Accuracy misleading: {rough_percent(share)} majority class",
        detail=detail,
        advice=advice,
        evidence={
            "majority_class": majority,
            "majority_share": share,
            "accuracy": accuracy,
            **asdict(model.class_counts[rare]),
        },
        same_cause=skill.causes_of_poor_predictions(model, given.all_limits),
    )


CHECK = Check(
    id="accuracy-misleading",
    question="Does one class dominate, so that accuracy says little?",
    explanation=(
        "When most cases belong to one class, naming that class every time scores well and finds "
        "nothing. Critical when a good-looking accuracy hides a model without skill, a warning "
        "when its skill is slight or unproven, and otherwise a note. Where nobody chose a "
        "threshold, the skill that counts is that of its ranking. With several labels a case, "
        "the majority is the decisions whose answer is no."
    ),
    limits={
        "majority_share": Limit(
            default=0.8, meaning="the largest class's share from which accuracy misleads"
        ),
        "weak_skill": Limit(
            default=0.1, meaning="the skill below which the note becomes a warning"
        ),
    },
    explained_by=["inverted-scores"],
    section="confusion",
    step="Set accuracy aside, and judge by the cases found and the false alarms.",
    tasks=ANY_TASK,
    run=run,
)
