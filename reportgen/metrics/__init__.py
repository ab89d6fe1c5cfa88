"""The one registry of metrics, and their names and values as text."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from reportgen.metrics import labels, ordered, probability, ranking, tagged
from reportgen.metrics.base import (
    AVERAGES,
    OF_EACH_CASE,
    PER_CASE,
    UNBOUNDED,
    Form,
    Metric,
    OfEachRanking,
)
from reportgen.results import (
    ALL_CASES,
    AT_CAPACITY,
    COST,
    IMPACT_RATIO,
    IN_DEPLOYMENT,
    PSI,
    Analysis,
    Change,
    Estimate,
    ModelResult,
    Task,
)
from reportgen.wording import (
    decimal,
    digits,
    in_hundred,
    joined,
    number,
    percent,
    quoted,
    rough_percent,
)


def _registered() -> Iterator[Metric]:
    """Every metric in the order of the report's tables: those declared, then their averages."""
    declared = (
        *ordered.DECLARED,
        *tagged.DECLARED,
        *labels.DECLARED,
        *ranking.DECLARED,
        *probability.DECLARED,
        *ranking.OF_SEVERAL_ONLY,
    )
    yield from declared
    for base in declared:
        yield from (_average(base, kind) for kind in AVERAGES if base.averaged)
        if base.blend:
            yield _average(base, PER_CASE)


def _average(base: Metric, kind: str) -> Metric:
    assert base.averaged
    of_classes = None if kind == PER_CASE else base.averaged(base, kind)
    of_ranks = of_classes if isinstance(of_classes, OfEachRanking) else None
    return replace(
        base,
        id=f"{base.id}_{kind}",
        name=f"{base.name} ({'per case' if kind == PER_CASE else kind})",
        formula=f"{base.formula}; {AVERAGES.get(kind, OF_EACH_CASE)}",
        synonyms=tuple(f"{synonym}_{kind}" for synonym in base.synonyms),
        by_class=kind == "macro",
        binary=None,
        multiclass=of_classes,
        multilabel=tagged.average(base.blend, kind) if base.blend else of_ranks,
        averaged=None,
        average_of=base.id,
    )


METRICS = {metric.id: metric for metric in _registered()}
# Whatever has a name and a form in print: the metrics, and what else chooses a model or is gated.
FIGURES = METRICS | {
    m.id + IN_DEPLOYMENT: replace(m, id=m.id + IN_DEPLOYMENT, name=f"{m.name} in deployment")
    for m in METRICS.values()
}
# The metrics in which a case without an answer can count as a miss.
OF_ALL_CASES = {
    Task.BINARY: (
        *("accuracy", "balanced_accuracy", "recall", "specificity", "fnr", "g_mean"),
        *("f1", "f2", "f0_5", "jaccard"),
    ),
    Task.MULTICLASS: (
        *("accuracy", "balanced_accuracy", "g_mean", "recall_micro"),
        *(f"{i}_{kind}" for i in ("recall", "f1") for kind in ("macro", "weighted")),
    ),
}
OF_ALL_CASES[Task.ORDINAL] = (
    *OF_ALL_CASES[Task.MULTICLASS],
    "within_one",
    "kappa_quadratic",
    "kappa_linear",
)
COUNT_NO_ANSWERS = {i for own in OF_ALL_CASES.values() for i in own}
FIGURES |= {
    m.id + ALL_CASES: replace(m, id=m.id + ALL_CASES, name=f"{m.name} on all cases")
    for m in METRICS.values()
    if m.id in COUNT_NO_ANSWERS
}
FIGURES |= {
    AT_CAPACITY: replace(METRICS["recall"], id=AT_CAPACITY, name="Recall at capacity"),
    COST: Metric(
        id=COST,
        name="Cost per 1,000 cases",
        formula="false alarms and misses, each times its cost",
        meaning="What the mistakes on 1,000 cases cost, at the prices in the spec.",
        source="",
        range=UNBOUNDED,
        better="lower",
        percent=False,
    ),
    PSI: Metric(
        id=PSI,
        name="PSI",
        formula="the sum over the deciles of (q − p) × ln(q / p)",
        meaning="How far the scores have moved from those of the first sample, or the reference.",
        source="",
        range=UNBOUNDED,
        better="lower",
        percent=False,
        keeps_case=True,
    ),
    IMPACT_RATIO: Metric(
        id=IMPACT_RATIO,
        name="Impact ratio",
        formula="a group's rate of an outcome over the highest group's",
        meaning="How evenly the groups of a slice are given the favourable or positive class.",
        source="",
        percent=False,
        digits=2,
    ),
}
# The metrics that models are compared on, whatever the basis.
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
    Task.ORDINAL: (
        "kappa_quadratic",
        "kappa_linear",
        "mae",
        "within_one",
        "accuracy",
        "balanced_accuracy",
    ),
    Task.MULTILABEL: (
        "f1_micro",
        "f1_macro",
        "precision_micro",
        "recall_micro",
        "subset_accuracy",
        "hamming_loss",
        "roc_auc_macro",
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
    metric = FIGURES[metric_id]
    return metric.name if metric.keeps_case else metric.name.lower()


def printed(metric_id: str, value: float, *, unit: bool = True) -> str:
    """A value of the metric as tables print it; the ends of an interval go without a `unit`."""
    metric = FIGURES[metric_id]
    if metric.percent:
        return percent(value) if unit else in_hundred(value)
    if abs(value) >= 10:
        return number(value)
    return decimal(value, metric.digits)


def as_supported(metric_id: str, estimate: Estimate, value: float, *, unit: bool = True) -> str:
    """`value`, to as many digits as the interval of `estimate` supports."""
    metric, reach = FIGURES[metric_id], (estimate.high - estimate.low) / 2
    if math.isnan(value):
        return "undefined"
    if not metric.percent:
        reach = min(reach, digits.HUNDREDTHS) if metric.range[1] == 1 else reach
        return digits.supported(value, reach=reach, most=metric.digits)
    figure = digits.supported_in_hundred(value, reach=reach)
    return f"{figure}%" if unit else figure


def gap_as_supported(metric_id: str, gap: Estimate, value: float) -> str:
    """The same for a difference, which for rates is in points."""
    metric, reach = FIGURES[metric_id], (gap.high - gap.low) / 2
    if metric.percent:
        return decimal(100 * value, max(digits.places(100 * reach, most=1), 0), (0,))
    if reach >= 1:
        return digits.supported(value, reach=reach, most=metric.digits, ends=(0,))
    return decimal(value, digits.places(reach, most=metric.digits), (0,))


def shown_figure(metric_id: str, estimate: Estimate) -> str:
    return as_supported(metric_id, estimate, estimate.value)


def told_apart(metric_id: str, *values: float) -> list[str]:
    """Figures that have no interval to go by: rounded, unless that makes two of them equal."""
    if max(map(abs, values)) >= 10:
        return [number(float(f"{v:.3g}")) for v in values]
    rough = [rough_percent(v) if FIGURES[metric_id].percent else decimal(v) for v in values]
    fine = [printed(metric_id, v) for v in values]
    return fine if len(set(fine)) > len(set(rough)) else rough


def sign_of(metric_id: str) -> int:
    """1 where more is better, and -1 where less is."""
    return -1 if FIGURES[metric_id].better == "lower" else 1


def best_first(analysis: Analysis, metric_id: str) -> list[ModelResult]:
    """The models for which the figure is defined."""
    figures = ((model, analysis.figure(metric_id, model)) for model in analysis.models)
    defined = [(model, found.value) for model, found in figures if found and found.defined]
    return [model for model, _ in sorted(defined, key=lambda pair: -sign_of(metric_id) * pair[1])]


def of_class(name: str, analysis: Analysis, metric_id: str) -> str:
    """A figure's name, with the class and the cases that it is of where that needs saying."""
    target = analysis.basis.target if metric_id == analysis.basis.metric else None
    name = name if target is None else f"{name} for {quoted(target)}"
    is_of_answered = metric_id != "coverage" and not metric_id.endswith(ALL_CASES)
    return f"{name} on answered cases" if analysis.may_abstain and is_of_answered else name


def movements(change: Change, metric_ids: Collection[str]) -> list[str]:
    """As in "recall went from 80% to 40%", for each metric that is defined before and after."""
    pairs = {i: (change.before.metrics[i], change.after.metrics[i]) for i in metric_ids}
    return [
        f"{in_prose(i)} went from {rough_percent(before.value)} to {rough_percent(after.value)}"
        for i, (before, after) in pairs.items()
        if before.defined and after.defined
    ]
