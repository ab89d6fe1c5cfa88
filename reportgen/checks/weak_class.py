from reportgen.checks.base import (
    SIGNIFICANCE,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    Passed,
    first_of,
)
from reportgen.metrics import without_classes
from reportgen.results import Task
from reportgen.stats.significance import at_least
from reportgen.wording import cases_found, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    model = given.model
    accuracy, recalls = model.metrics["accuracy"].value, model.recalls
    bar = accuracy - given.limits["gap"]

    def clearly_below(label: str) -> bool:
        cases = model.effective_cases[label]
        p_value = at_least((1 - recalls[label]) * cases, cases, 1 - accuracy)
        return given.significant(p_value, looks=len(recalls))

    ranked = sorted(recalls, key=recalls.__getitem__)
    weak = [label for label in ranked if recalls[label] <= bar and clearly_below(label)]
    if not weak:
        lowest = rough_percent(recalls[ranked[0]])
        least = without_classes("the lowest recall", model.stray_classes)
        return Passed(f"no class is clearly far below the average; {least} is {lowest}")
    if len(weak) == 1:
        headline = f"The average hides a weak class: {quoted(weak[0])}"
    else:
        headline = f"The average hides {len(weak)} weak classes"
    each = (f"It finds {cases_found(model, c)} ({rough_percent(recalls[c])})." for c in weak)
    return Fired(
        severity="warning",
        headline=headline,
        detail=f"Accuracy is {rough_percent(accuracy)}. {first_of(each)}",
        advice="Read the per-class table, not the average, if these classes matter.",
        evidence={"accuracy": accuracy, "recall": {label: recalls[label] for label in weak}},
    )


CHECK = Check(
    id="weak-class",
    question="Does an average hide a class that the model fails on?",
    explanation="Fires when a class's recall is far below the accuracy, beyond chance.",
    limits={
        "gap": Limit(default=0.25, meaning="how far below the accuracy a class's recall must be"),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["no-skill", "accuracy-misleading", "class-never-predicted"],
    task=Task.MULTICLASS,
    run=run,
)
