from collections.abc import Sequence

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
from reportgen.results import ModelResult, Severity, Task
from reportgen.stats.significance import at_least
from reportgen.wording import cases_found, joined, kind_of_class, quoted, rough_percent, together


def _average(model: ModelResult) -> float:
    """The recall of all classes or labels together, which of classes is the accuracy."""
    return model.metrics["recall_micro" if model.tagging else "accuracy"].value


def _is_often_far_off(model: ModelResult, labels: Sequence[str], gap: float) -> bool:
    """Whether some ordered class is weak even if one step off counts as right."""
    places, matrix = list(model.per_class), model.weighted_confusion or model.confusion
    rows = ((i, matrix[i]) for i in map(places.index, labels))
    nearest = min(sum(row[max(i - 1, 0) : i + 2]) / sum(row) for i, row in rows)
    return nearest <= model.metrics["within_one"].value - gap


def _severity(given: CheckInput, weak: Sequence[str]) -> tuple[Severity, str]:
    """With the reason, where it is only a note."""
    model = given.model
    if model.tagging and model.threshold_assumed:
        return "note", "That is at the assumed threshold."
    has_small_steps = given.analysis.task is Task.ORDINAL and len(model.per_class) > 3
    if has_small_steps and not _is_often_far_off(model, weak, given.limits["gap"]):
        return "note", "Counting one step off as right, no such class is far below the average."
    return "warning", ""


def _is_clearly_below(given: CheckInput, label: str) -> bool:
    model = given.model
    cases, errors = model.effective_cases[label], 1 - _average(model)
    p_value = at_least((1 - model.recalls[label]) * cases, cases, errors)
    return given.significant(p_value, looks=len(model.recalls))


def _without_a_weak_class(given: CheckInput, ranked: list[str], *, bar: float) -> Answer:
    model = given.model
    recalls = {label: model.per_class[label]["recall"] for label in ranked}
    accuracy, level = _average(model), given.analysis.confidence
    average = "overall recall" if model.tagging else "accuracy"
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
            f"{rough_percent(recall.low)}, against an {average} of "
            f"{rough_percent(accuracy)}"
        )
        if recall.value <= bar:
            could = (
                f"recall for {quoted(label)} is only {rough_percent(recall.value)}, against "
                f"an {average} of {rough_percent(accuracy)}, but that could be "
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
            f"{least} is {lowest}, for {quoted(ranked[0])}: below the {average} of "
            f"{rough_percent(accuracy)}, but not far below",
            small_gap=True,
        )
    return Passed(f"no {kind_of_class(model)[0]} is far below the average; {least} is {lowest}")


def _found(model: ModelResult, label: str) -> str:
    if model.weighted_confusion:  # the share is given in place of the count
        return f"It finds {cases_found(model, label)}."
    return f"It finds {cases_found(model, label)} ({rough_percent(model.recalls[label])})."


def run(given: CheckInput) -> Answer:
    model = given.model
    accuracy, recalls = _average(model), model.recalls
    bar = accuracy - given.limits["gap"]

    ranked = sorted(model.judged_weakest_first, key=recalls.__getitem__)
    kind, kinds = kind_of_class(model)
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
    advice = f"Read the per-{kind} table, not the average, if these {kinds} matter."
    if skill.is_spared(model, given.all_limits):
        advice = assumed.advice(model, weak[0])
    if len(weak) == 1:
        headline = f"The average {hides} a weak {kind}: {quoted(weak[0])}"
    else:
        headline = f"The average {hides} {len(weak)} weak {kinds}"
    each = (_found(model, label) for label in weak)
    severity, excuse = _severity(given, weak)
    overall = f"{'Overall recall' if model.tagging else 'Accuracy'} is {rough_percent(accuracy)}."
    return Fired(
        severity=severity,
        headline=headline,
        detail=together(overall, first_of(each), excuse),
        advice=advice,
        step=f"Mend the model for {joined(map(quoted, weak), 3)}, or check such cases another way.",
        same_cause=causes,
        evidence=evidence,
    )


CHECK = Check(
    id="weak-class",
    question="Does an average hide a class that the model fails on?",
    explanation=(
        "Fires when a class's recall is far below the accuracy, or a label's below the micro "
        "recall, beyond chance. It is a note where one of four or more ordered classes is weak "
        "only by single steps, or a label only at an assumed threshold."
    ),
    limits={
        "gap": Limit(default=0.25, meaning="how far below the accuracy a class's recall must be"),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading", "class-never-predicted"],
    tasks=[Task.MULTICLASS, Task.ORDINAL, Task.MULTILABEL],
    section="confusion",
    step="Mend the weakest classes, or have their cases checked another way.",
    run=run,
)
