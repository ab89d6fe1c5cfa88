from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, NotApplicable, Passed
from reportgen.metrics import in_prose, printed, without_classes
from reportgen.wording import plural

LOOK_FOR_LEAKS = (
    "Check that no input reveals the answer and that no test case was used in training."
)


def run(given: CheckInput) -> Answer:
    model = given.model
    candidates = {
        i: model.judged_metrics[i]
        for i in ("balanced_accuracy", "roc_auc")
        if i in model.metrics and model.metrics[i].defined
    }
    if not candidates:
        return NotApplicable("needs cases of at least two classes")
    perfect = {
        i: e.value
        for i, e in candidates.items()
        if e.value >= given.limits[i] and e.low >= given.limits["lower_bound"]
    }
    if model.mistakes == 0 and model.rows >= given.limits["flawless_cases"]:
        return Fired(
            severity="warning",
            headline="Too good to be true?",
            detail=(
                f"The prediction equals the true label in all {plural(model.rows, 'case')}. That "
                "also happens when a model's own output is taken for the true labels, or when the "
                "answers leak."
            ),
            advice=f"Check that the true labels did not come from the model. {LOOK_FOR_LEAKS}",
            evidence={i: e.value for i, e in candidates.items()} | {"mistakes": 0},
        )
    if not perfect:
        return Passed("the results are not clearly near perfect")
    metric, value = next(iter(perfect.items()))
    name = without_classes(in_prose(metric), model.stray_classes)
    mistakes, cases = plural(model.mistakes, "mistake"), plural(model.rows, "case")
    return Fired(
        severity="warning",
        headline="Too good to be true?",
        detail=(
            f"Its {name} is {printed(metric, value)}, with {mistakes} in {cases}. "
            "Results like this more often come from a leak than from skill."
        ),
        advice=LOOK_FOR_LEAKS,
        evidence={metric: value, "mistakes": model.mistakes},
    )


CHECK = Check(
    id="too-good-to-be-true",
    question="Are the results suspiciously close to perfect?",
    explanation="Some tasks really are easy; waive the finding, with the reason, if this is one.",
    limits={
        "roc_auc": Limit(default=0.999, meaning="the ROC AUC that counts as near perfect"),
        "balanced_accuracy": Limit(default=0.995, meaning="the balanced accuracy that does"),
        "lower_bound": Limit(
            default=0.97,
            meaning="the least that its interval must reach down to, so that it is not luck",
        ),
        "flawless_cases": Limit(
            default=30, meaning="the cases from which having no mistake at all is doubted"
        ),
    },
    explained_by=["feature-leaks-label", "train-test-overlap", "time-leak"],
    run=run,
)
