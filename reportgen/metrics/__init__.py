"""The one registry of metrics, and their names and values as text."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from reportgen.metrics import labels, probability, ranking
from reportgen.metrics.base import AVERAGES, Form, Metric
from reportgen.results import Change, Task
from reportgen.wording import decimal, in_hundred, joined, number, percent, quoted, rough_percent


def _registered() -> Iterator[Metric]:
    """Every metric in the order of the report's tables: those declared, then their averages."""
    declared = (
        *labels.DECLARED,
        *ranking.DECLARED,
        *probability.DECLARED,
        *ranking.OF_SEVERAL_ONLY,
    )
    yield from declared
    for base in declared:
        if base.averaged is None:
            continue
        for kind, how in AVERAGES.items():
            yield replace(
                base,
                id=f"{base.id}_{kind}",
                name=f"{base.name} ({kind})",
                formula=f"{base.formula}; {how}",
                synonyms=tuple(f"{synonym}_{kind}" for synonym in base.synonyms),
                by_class=kind == "macro",
                binary=None,
                multiclass=base.averaged(base, kind),
                averaged=None,
                average_of=base.id,
            )


METRICS = {metric.id: metric for metric in _registered()}
HEADLINE = {
    Task.BINARY: (
        "accuracy",
        "balanced_accuracy",
        "precision",
        "recall",
        "specificity",
        "f1",
        "mcc",
        "roc_auc",
    ),
    Task.MULTICLASS: (
        "accuracy",
        "balanced_accuracy",
        "precision_macro",
        "f1_macro",
        "f1_weighted",
        "mcc",
        "roc_auc_macro",
        "top_2_accuracy",
    ),
}
# The metrics that are shown against prevalence.
MOVING = ("precision", "f1", "accuracy", "npv", "mcc")
FLAT = ("recall", "specificity", "g_mean")


def spellings() -> dict[str, str]:
    """Every accepted way to write a metric, with its id."""
    return {name: m.id for m in METRICS.values() for name in (m.id, *m.synonyms)}


def base_metrics() -> list[Metric]:
    """Every metric that is not an average of another."""
    return [metric for metric in METRICS.values() if metric.average_of is None]


def computed_from(
    kind: type[Form], task: Task, only: Collection[str] | None = None
) -> list[Metric]:
    """The task's metrics whose form is of this kind: all of them, or those among `only`."""
    return [
        metric
        for metric in METRICS.values()
        if isinstance(metric.form(task), kind) and (only is None or metric.id in only)
    ]


def without_classes(name: str, classes: Collection[str]) -> str:
    """A metric's name, and the classes that it is taken without, if any."""
    return f"{name} without {joined(map(quoted, classes), 3)}" if classes else name


def in_prose(metric_id: str) -> str:
    """The metric's name as it reads inside a sentence."""
    metric = METRICS[metric_id]
    return metric.name if metric.keeps_case else metric.name.lower()


def printed(metric_id: str, value: float, *, unit: bool = True) -> str:
    """A value of the metric as tables print it; the ends of an interval go without a `unit`."""
    metric = METRICS[metric_id]
    if metric.percent:
        return percent(value) if unit else in_hundred(value)
    if abs(value) >= 10:
        return number(value)
    return decimal(value, metric.digits)


def movements(change: Change, metric_ids: Collection[str]) -> list[str]:
    """As in "recall went from 80% to 40%", for each metric that is defined before and after."""
    pairs = {i: (change.before.metrics[i], change.after.metrics[i]) for i in metric_ids}
    return [
        f"{in_prose(i)} went from {rough_percent(before.value)} to {rough_percent(after.value)}"
        for i, (before, after) in pairs.items()
        if before.defined and after.defined
    ]
