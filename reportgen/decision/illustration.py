"""What page one's picture shows."""

import math
from collections.abc import Sequence
from dataclasses import replace

from reportgen.results import Analysis, Fates, Illustration, ModelResult, Task
from reportgen.wording import exact, expected, quoted

PICTURED_MODELS = 2
PICTURED_CLASSES = 5
CASES, FEWEST_POSITIVES = 1000, 10  # ten times the cases, until they hold so many
WASTED = 0.05  # the balanced accuracy that an assumed threshold must lose to be passed over


def illustration(analysis: Analysis, ranked: Sequence[ModelResult]) -> Illustration | None:
    """`ranked` has the models that page one is about first."""
    models = [model for model in ranked if len(model.judged_classes) > 1][:PICTURED_MODELS]
    if not models:
        return None
    others = {Task.MULTICLASS: _weakest, Task.ORDINAL: _steps_off, Task.MULTILABEL: _of_labels}
    picture = (
        _of_two_classes(analysis, models) if analysis.positive else others[analysis.task](models)
    )
    if all(model.rows == model.tested for model in models):
        return picture
    answers = (
        "One with no answer counts as missed." if picture.fates else "Only answered cases count."
    )
    return replace(picture, caption=f"{picture.caption} {answers}")


def _steps_off(models: Sequence[ModelResult]) -> Illustration:
    low, *_, high = map(quoted, models[0].per_class)
    caption = (
        f"How far off the ratings are, on a scale of {len(models[0].per_class):,} from {low} to "
        f"{high}."
    )
    return Illustration(caption=caption, models=tuple(model.name for model in models))


def _of_labels(models: Sequence[ModelResult]) -> Illustration:
    fates = []
    for model in models:
        assert model.tagging
        true, given = CASES * model.tagging.true_labels, CASES * model.tagging.given_labels
        found, at = true * model.metrics["recall_micro"].value, exact(model.threshold or 0)
        fates.append(
            Fates(
                model=model.name,
                setting=f"at the assumed threshold of {at}" if model.threshold_assumed else "",
                is_moved=False,
                found=found,
                missed=true - found,
                false_alarms=round(max(given - found, 0), 9),
            )
        )
    caption = (
        f"{CASES:,} cases have about {expected(fates[0].found + fates[0].missed)} true labels."
    )
    return Illustration(
        caption=caption, models=tuple(f.model for f in fates), cases=CASES, fates=tuple(fates)
    )


def _answered(model: ModelResult, label: str) -> float:
    """The share of a class's cases that get an answer."""
    rates = model.answering.classes if model.answering else ()
    return next((own.coverage.value for own in rates if own.label == label), 1.0)


def _weakest(models: Sequence[ModelResult]) -> Illustration:
    """The models take turns to name their weakest, so that a class which one fails shows."""
    ranked = [model.judged_weakest_first for model in models]
    in_turn = dict.fromkeys(label for labels in zip(*ranked, strict=False) for label in labels)
    first = models[0].recalls
    classes = sorted([*in_turn][:PICTURED_CLASSES], key=lambda label: first.get(label, 1))
    which = "each class" if len(classes) == len(first) else "the weakest classes"
    if len(models) > 1 and len(classes) < len(first):
        which = "the classes where one model or the other is weakest"
    weakest = ranked[0][0]
    whose = f"The weakest for {models[0].name}" if len(models) > 1 else "The weakest"
    said = [
        f"The share of cases found in {which}.",
        f"{whose} is {quoted(weakest)}." if first[weakest] < 1 else "",
    ]
    names = tuple(model.name for model in models)
    return Illustration(caption=" ".join(said).rstrip(), models=names, classes=tuple(classes))


def _of_two_classes(analysis: Analysis, models: Sequence[ModelResult]) -> Illustration:
    stated, positive = analysis.deployment.class_shares, analysis.classes[1]
    share = stated[positive] if stated else models[0].in_use["prevalence"].value
    if models[0].answering and not stated:
        share = models[0].answering.classes[-1].all_cases["prevalence"].value
    cases = max(CASES, 10 ** math.ceil(math.log10(FEWEST_POSITIVES / share) - 1e-9))
    is_wasteful = any(map(_wastes_its_skill, models))
    fates = []
    for model in models:
        recall, specificity, setting = _operating(model, unassumed=is_wasteful)
        found = recall * _answered(model, positive)
        alarms = (1 - specificity) * _answered(model, analysis.classes[0])
        fates.append(
            Fates(
                model=model.name,
                setting=setting,
                is_moved=not math.isclose(recall, model.in_use["recall"].value),
                found=cases * share * found,
                missed=cases * share * (1 - found),
                false_alarms=cases * (1 - share) * alarms,
            )
        )
    among = f"{cases:,} cases in deployment" if stated else f"{cases:,} cases"
    caption = f"Of {among}, about {expected(cases * share)} are {quoted(positive)}."
    if capacity := analysis.deployment.capacity:
        caption += f" You can review {expected(cases * capacity)}."
    elif is_wasteful and not any(model.costs for model in models):
        caption += (
            " Where no threshold was chosen, a case is flagged here if its risk is above average."
        )
    names = tuple(model.name for model in models)
    return Illustration(caption=caption, models=names, cases=cases, fates=tuple(fates))


def _wastes_its_skill(model: ModelResult) -> bool:
    other, own = model.skill.alternative, model.metrics["balanced_accuracy"].value
    return other is not None and other.metrics["balanced_accuracy"].value >= own + WASTED


def _operating(model: ModelResult, *, unassumed: bool) -> tuple[float, float, str]:
    """Recall and specificity where the model is pictured, and words for that place."""
    point = model.at_capacity
    if not point and model.threshold_assumed and model.costs:
        point = model.costs.at_cheapest
    if point:
        recall, specificity = (point.metrics[i].value for i in ("recall", "specificity"))
        if point.threshold is not None:
            in_part = " with a tie split" if point.reviewed < 1 else ""
            return recall, specificity, f"at a threshold of {exact(point.threshold)}{in_part}"
        return recall, specificity, "with some flags unreviewed" if point.reviewed < 1 else ""
    if unassumed and (other := model.skill.alternative) and other.threshold is not None:
        specificity, recall = other.recalls
        return recall, specificity, f"at a threshold of {exact(other.threshold)}"
    recall, specificity = (model.in_use[i].value for i in ("recall", "specificity"))
    at = f"at the assumed threshold of {exact(model.threshold or 0)}"
    return recall, specificity, at if model.threshold_assumed else ""
