from reportgen.checks import assumed, doubt, skill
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
from reportgen.results import ModelResult, Task
from reportgen.stats.significance import at_least
from reportgen.wording import cases_found, joined, quoted, rough_percent


def _is_clearly_below(given: CheckInput, label: str) -> bool:
    model = given.model
    cases, errors = model.effective_cases[label], 1 - model.metrics["accuracy"].value
    p_value = at_least((1 - model.recalls[label]) * cases, cases, errors)
    return given.significant(p_value, looks=len(model.recalls))


def _without_a_weak_class(given: CheckInput, ranked: list[str], *, bar: float) -> Answer:
    model = given.model
    recalls = {label: model.per_class[label]["recall"] for label in ranked}
    accuracy, level = model.metrics["accuracy"].value, given.analysis.confidence
    if unsure := {c: found for c, found in recalls.items() if doubt.bounds(found, level)[0] <= bar}:
        label = min(unsure, key=lambda label: unsure[label].low)
        needed = doubt.cases_to_settle(
            cases=model.distinct_cases,
            error=max(doubt.error_of(given, e.low, e.high) for e in unsure.values()),
            size=given.limits["gap"],
            z=doubt.z_to_fire(given, looks=len(recalls)),
        )
        recall = unsure[label]
        could = (
            f"recall for {quoted(label)} is {rough_percent(recall.value)} and could be as low as "
            f"{rough_percent(recall.low)}, against an accuracy of "
            f"{rough_percent(accuracy)}"
        )
        if recall.value <= bar:
            could = (
                f"recall for {quoted(label)} is only {rough_percent(recall.value)}, against an "
                f"accuracy of {rough_percent(accuracy)}, but that could be "
                "chance"
            )
        if recall.high < accuracy and recall.value > bar:
            error = doubt.error_of(given, recall.low, recall.high)
            return doubt.near_the_limit(
                could, cases=model.distinct_cases, error=error, distance=recall.value - bar
            )
        return doubt.cannot_tell(could, needed)
    least = without_classes("the lowest recall", model.stray_classes)
    lowest = rough_percent(recalls[ranked[0]].value)
    if _is_clearly_below(given, ranked[0]):
        return Passed(
            f"{least} is {lowest}, for {quoted(ranked[0])}: below the accuracy of "
            f"{rough_percent(accuracy)}, but not far below",
            small_gap=True,
        )
    return Passed(f"no class is far below the average; {least} is {lowest}")


def _found(model: ModelResult, label: str) -> str:
    if model.weighted_confusion:  # the share is given in place of the count
        return f"It finds {cases_found(model, label)}."
    return f"It finds {cases_found(model, label)} ({rough_percent(model.recalls[label])})."


def run(given: CheckInput) -> Answer:
    model = given.model
    accuracy, recalls = model.metrics["accuracy"].value, model.recalls
    bar = accuracy - given.limits["gap"]

    ranked = model.judged_weakest_first
    weak = [label for label in ranked if recalls[label] <= bar and _is_clearly_below(given, label)]
    if not weak:
        return _without_a_weak_class(given, ranked, bar=bar)
    causes = skill.causes_of_poor_predictions(model, given.all_limits)
    evidence = {"accuracy": accuracy, "recall": {label: recalls[label] for label in weak}}
    hides, ever_named = "hides", [label for label in weak if model.class_counts[label].flagged]
    if not ever_named:
        causes.append("class-never-predicted")
    elif ever_named != weak:
        hides, weak = "also hides", ever_named  # the others have a finding of their own
    advice = "Read the per-class table, not the average, if these classes matter."
    if skill.is_spared(model, given.all_limits):
        advice = assumed.advice(model, weak[0])
    if len(weak) == 1:
        headline = f"The average {hides} a weak class: {quoted(weak[0])}"
    else:
        headline = f"The average {hides} {len(weak)} weak classes"
    each = (_found(model, label) for label in weak)
    return Fired(
        severity="warning",
        headline=headline,
        detail=f"Accuracy is {rough_percent(accuracy)}. {first_of(each)}",
        advice=advice,
        step=f"Mend the model for {joined(map(quoted, weak), 3)}, or check such cases another way.",
        same_cause=causes,
        evidence=evidence,
    )


CHECK = Check(
    id="weak-class",
    question="Does an average hide a class that the model fails on?",
    explanation="Fires when a class's recall is far below the accuracy, beyond chance.",
    limits={
        "gap": Limit(default=0.25, meaning="how far below the accuracy a class's recall must be"),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading", "class-never-predicted"],
    task=Task.MULTICLASS,
    section="confusion",
    step="Mend the weakest classes, or have their cases checked another way.",
    run=run,
)
