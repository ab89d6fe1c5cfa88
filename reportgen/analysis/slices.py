"""Results by group, and how each group compares with the others."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis import contrasts, group_scores, impact
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Dataset, Sample
from reportgen.results import Estimate, Gap, Slice, SmallGroup, Task
from reportgen.stats import intervals
from reportgen.stats.arrays import Array, combine, groups
from reportgen.stats.intervals import Level
from reportgen.stats.two_by_two import Rate, TwoByTwo

SMALL = SmallGroup(rows=30, of_a_class=10)
RATES = ("recall", "fpr", "selection_rate", "precision", "accuracy")
MEASURED = {
    Task.BINARY: (
        *RATES,
        "prevalence",
        "balanced_accuracy",
        "specificity",
        "npv",
        "fnr",
        "f1",
        "mcc",
        "roc_auc",
    ),
    Task.MULTICLASS: (
        "accuracy",
        "balanced_accuracy",
        "precision_macro",
        "recall_macro",
        "f1_macro",
        "mcc",
    ),
    Task.MULTILABEL: (
        "f1_micro",
        "f1_macro",
        "precision_micro",
        "recall_micro",
        "subset_accuracy",
        "hamming_loss",
    ),
}
MEASURED[Task.ORDINAL] = (
    *MEASURED[Task.MULTICLASS],
    "kappa_quadratic",
    "mae",
    "within_one",
    "mean_error",
)
# Between groups.
COMPARED = {
    Task.BINARY: ("recall", "fpr"),
    Task.MULTICLASS: ("accuracy",),
    Task.ORDINAL: ("within_one",),
    Task.MULTILABEL: ("f1_micro",),
}
MOST_RANKINGS = 2000  # groups times classes, beyond which a slicing gets no macro ROC AUC


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What to measure in every group of one model."""

    classes: tuple[str, ...]
    gated: Collection[str]  # the metrics that gates need beyond the usual ones
    positive: int | None  # with one, groups are contrasted as for two classes, whatever the task
    outcome: int | None  # the class that impact ratios are of
    matching_threshold: float | None
    band_edges: Array | None
    scores_decide: bool


@dataclass(frozen=True, kw_only=True)
class Group:
    """A slice's result, with the summaries that later comparisons need and none of its rows."""

    result: Slice
    rates: dict[str, Rate]
    table: TwoByTwo | None  # of the positive class, if there is one
    by_class: dict[str, contrasts.ClassCases]
    scored: group_scores.Scored | None
    auc_variance: float

    @property
    def auc_weight(self) -> float:
        return self.scored.auc_weight if self.scored else 0.0


def asked_of(
    evaluation: Evaluation, data: Dataset, *, followed: int, gated: Collection[str] = ()
) -> Asked:
    """`followed` is the positive class, or the one that stands for it."""
    # A stray label or an unused class must not hide a group in which the rare class is missed.
    two = evaluation.task is Task.BINARY or (
        evaluation.task is Task.MULTICLASS and len(evaluation.judged_classes) == 2
    )
    positive = followed if two else None
    return Asked(
        classes=data.classes,
        gated=gated,
        positive=positive,
        outcome=positive if data.favourable is None else data.favourable,
        matching_threshold=impact.matching_threshold(evaluation) if data.protected else None,
        band_edges=group_scores.band_edges(evaluation),
        scores_decide=group_scores.scores_decide(evaluation),
    )


def crossed(sample: Sample, columns: tuple[str, ...]) -> Iterator[tuple[dict[str, str], Array]]:
    """Each combination of the columns' values that occurs, with its rows.

    A sample that lacks one of the columns has none.
    """
    if not set(columns) <= sample.slices.keys():
        return
    first, *others = (sample.slices[column] for column in columns)
    codes, values = first.codes, [(level,) for level in first.levels]
    for factor in others:
        width = len(factor.levels)
        used, codes = np.unique(
            combine(codes, len(values), factor.codes, width), return_inverse=True
        )
        values = [(*values[code // width], factor.levels[code % width]) for code in used.tolist()]
    for code, rows in groups(codes, len(values)):
        yield dict(zip(columns, values[code], strict=True)), rows


def rates_of(evaluation: Evaluation) -> dict[str, Rate]:
    return {i: rate for i in RATES if (rate := evaluation.rate(i)) is not None}


def measure(evaluation: Evaluation, columns: tuple[str, ...], asked: Asked) -> list[Group]:
    wanted = {*MEASURED[evaluation.task], *asked.gated}
    most_groups = np.prod([float(len(evaluation.sample.slices[c].levels)) for c in columns])
    if most_groups * evaluation.classes <= MOST_RANKINGS:
        wanted.add("roc_auc_macro")
    found = [
        _group(by, evaluation.of_rows(rows), wanted, asked)
        for by, rows in crossed(evaluation.sample, columns)
    ]
    results = [group.result for group in found]
    if len(found) > 1:
        results = _compared(found, evaluation.task)
    if asked.outcome is not None:
        results = _with_impact(results, evaluation.level)
    return [replace(group, result=result) for group, result in zip(found, results, strict=True)]


def _group(by: dict[str, str], part: Evaluation, wanted: Collection[str], asked: Asked) -> Group:
    counts, cases = part.counts(1) if part.task is Task.BINARY else None, part.sample.cases
    thin = counts is not None and min(counts.positives, counts.negatives) < SMALL.of_a_class
    scored = None if asked.band_edges is None else group_scores.scored(part, asked.band_edges)
    selection = None
    if (outcome := asked.outcome) is not None:
        label = asked.classes[outcome]
        selection = impact.selection(part, outcome, label, asked.matching_threshold)
    result = Slice(
        by=by,
        rows=cases,
        small=cases < SMALL.rows or thin,
        counts=counts,
        metrics=part.metrics(wanted),
        impact_ratio=None,
        impact_p_value=None,
        contrasts=(),
        selection=selection,
        calibration=scored.calibration if scored else None,
        scores_decide=scored is not None and asked.scores_decide,
    )
    rates, ranking = rates_of(part), part.ranking
    return Group(
        result=result,
        rates=rates,
        table=None if asked.positive is None else part.confusion.against_rest(asked.positive),
        by_class=part.class_cases(),
        scored=scored,
        auc_variance=ranking.variance(ranking.auc.influence) if ranking else np.nan,
    )


def _compared(found: list[Group], task: Task) -> list[Slice]:
    """Each group against the others, by its labels and by any scores."""
    if tables := [group.table for group in found if group.table]:
        by_labels = contrasts.of_two_classes(tables)
    else:
        each = (
            contrasts.of_several_classes(metric, [group.by_class[metric] for group in found])
            for metric in found[0].by_class
        )
        by_labels = (sum(own, ()) for own in zip(*each, strict=True))
    results = [replace(g.result, contrasts=own) for g, own in zip(found, by_labels, strict=True)]
    if not (scored := [group.scored for group in found if group.scored]):
        return results
    by_scores = group_scores.like_scores(scored, task)
    return [replace(r, like_scores=own) for r, own in zip(results, by_scores, strict=True)]


def _with_impact(results: list[Slice], level: Level) -> list[Slice]:
    given = [part.selection.given for part in results if part.selection]
    ratios = impact.impact_ratios(given, [part.rows >= SMALL.rows for part in results], level)
    return [
        replace(part, impact_ratio=ratio, impact_p_value=p_value)
        for part, (ratio, p_value) in zip(results, ratios, strict=True)
    ]


def gaps(columns: tuple[str, ...], found: list[Group], task: Task) -> Iterator[Gap]:
    usable = [group.result for group in found if not group.result.small]
    for metric in COMPARED[task]:
        ordered = sorted(
            (s for s in usable if s.metrics[metric].defined), key=lambda s: s.metrics[metric].value
        )
        if len(ordered) < 2:
            continue
        low, high = ordered[0].metrics[metric], ordered[-1].metrics[metric]
        interval = intervals.difference(
            high.value, (high.low, high.high), low.value, (low.low, low.high)
        )
        difference = Estimate.of(high.value - low.value, interval, "Newcombe hybrid score")
        yield Gap(
            columns=columns,
            metric=metric,
            highest=ordered[-1].by,
            lowest=ordered[0].by,
            difference=difference,
        )
