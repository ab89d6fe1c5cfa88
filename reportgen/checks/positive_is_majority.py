from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, Passed
from reportgen.results import Task
from reportgen.wording import how_many, plural, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    model, positive = given.model, given.positive
    share, positives = model.metrics["prevalence"].value, model.class_counts[positive].positives
    if share < given.limits["share"]:
        return Passed(f"the positive class is {rough_percent(share)} of the cases")
    held = how_many(model, hits=positives, cases=model.rows, rate=share)
    precision, f1 = rough_percent(share), rough_percent(2 * share / (1 + share))
    return Fired(
        severity="warning" if share >= given.limits["warning_share"] else "note",
        headline=f"The positive class, {quoted(positive)}, is the common one",
        detail=(
            f"It has {held} of the {plural(model.rows, 'case')}, so flagging everything would get "
            f"{precision} precision and an F1 of {f1}."
        ),
        advice=(
            f"If {quoted(given.analysis.classes[0])} is what matters, make it the positive class; "
            "otherwise read specificity too."
        ),
        evidence={"prevalence": share, "positives": positives},
    )


CHECK = Check(
    id="positive-is-majority",
    question="Is the positive class the common one?",
    explanation=(
        "Precision, recall and F1 ignore true negatives, so they flatter when most cases are "
        "positive."
    ),
    limits={
        "share": Limit(default=0.65, meaning="the positive share from which it is a note"),
        "warning_share": Limit(
            default=0.8, meaning="the positive share from which it is a warning"
        ),
    },
    scope="data",
    tasks=[Task.BINARY],
    section="confusion",
    step="Check that the right class is set as positive.",
    run=run,
)
