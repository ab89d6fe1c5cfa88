"""Results by group, and how each group compares with the others."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Sample
from reportgen.metrics import METRICS
from reportgen.results import Contrast, Estimate, Gap, Slice, SmallGroup, Task
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import Array, combine, dot, groups, ratio, sums_of_others
from reportgen.stats.two_by_two import Cells, Rate, TwoByTwo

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
}
COMPARED = {Task.BINARY: ("recall", "fpr"), Task.MULTICLASS: ("accuracy",)}  # between groups


@dataclass(frozen=True, kw_only=True)
class Group:
    """A slice's result, with the summaries that later comparisons need and none of its rows."""

    result: Slice
    rates: dict[str, Rate]
    table: TwoByTwo | None  # of the positive class, if there is one
    rows: Array  # this and the next three are for each class
    mass: Array
    cases: Array  # effective cases
    right: Array  # those of them that are classified correctly
    auc_variance: float
    auc_weight: float


def crossed(sample: Sample, columns: tuple[str, ...]) -> Iterator[tuple[dict[str, str], Array]]:
    """Each combination of the columns' values that occurs, with its rows."""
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


def measure(
    evaluation: Evaluation, columns: tuple[str, ...], gated: Collection[str], positive: int | None
) -> list[Group]:
    """`gated` names metrics that gates need beyond the usual ones.

    With a `positive` class, groups are contrasted as for two classes, whatever the task.
    """
    wanted = {*MEASURED[evaluation.task], *gated}
    found = [
        _group(by, evaluation.of_rows(rows), wanted, positive)
        for by, rows in crossed(evaluation.sample, columns)
    ]
    found = _with_contrasts(found, COMPARED[Task.MULTICLASS if positive is None else Task.BINARY])
    return _with_impact(found) if "selection_rate" in MEASURED[evaluation.task] else found


def _group(
    by: dict[str, str], part: Evaluation, wanted: Collection[str], positive: int | None
) -> Group:
    counts, cases = part.counts(1) if part.task is Task.BINARY else None, part.sample.cases
    thin = counts is not None and min(counts.positives, counts.negatives) < SMALL.of_a_class
    result = Slice(
        by=by,
        rows=cases,
        small=cases < SMALL.rows or thin,
        counts=counts,
        metrics=part.metrics(wanted),
        impact_ratio=None,
        impact_p_value=None,
        contrasts=(),
    )
    rates, cells, ranking = rates_of(part), part.confusion.cells, part.ranking
    scale = rates["accuracy"].cases / cells.positives.sum()
    variance = ranking.variance(ranking.auc.influence) if ranking else np.nan
    weight = 1 / (1 / ranking.sizes).sum() if ranking else 0
    return Group(
        result=result,
        rates=rates,
        table=None if positive is None else part.confusion.against_rest(positive),
        rows=part.confusion.class_rows,
        mass=cells.positives,
        cases=cells.positives * scale,
        right=cells.tp * scale,
        auc_variance=variance,
        auc_weight=weight,
    )


def _with_contrasts(found: list[Group], metrics: Collection[str]) -> list[Group]:
    if len(found) < 2:
        return found
    contrasts = [
        _accuracy_contrasts(found) if metric == "accuracy" else _rate_contrasts(found, metric)
        for metric in metrics
    ]
    return [
        replace(group, result=replace(group.result, contrasts=tuple(filter(None, own))))
        for group, *own in zip(found, *contrasts, strict=True)
    ]


def _elsewhere(*, hits: Array, cases: Array, mass: Array) -> tuple[Array, Array]:
    """For each group, the effective hits and cases of all the others together.

    The others count by their mass, as in every other rate, and not by their effective sizes.
    """
    unit = np.nan_to_num(ratio(mass, cases))
    scale = np.nan_to_num(ratio(sums_of_others(mass), sums_of_others(mass * unit)))
    return sums_of_others(hits * unit) * scale, sums_of_others(mass) * scale


def _rate_contrasts(found: list[Group], metric: str) -> Iterator[Contrast | None]:
    share = METRICS[metric].of_counts.share
    assert share
    tables = [group.table for group in found if group.table]
    rates = [table.rate(*share) for table in tables]
    elsewhere = _elsewhere(
        hits=np.array([rate.hits for rate in rates]),
        cases=np.array([rate.cases for rate in rates]),
        mass=np.array([table.cells.sum_of(share[1]) for table in tables]),
    )
    for table, rate, rest_hits, rest_cases in zip(tables, rates, *elsewhere, strict=True):
        if not rate.cases or rest_cases < 0.5:
            yield None
            continue
        own, rest = (rate.hits, rate.cases), (rest_hits, rest_cases)
        lower, higher = (own, rest) if METRICS[metric].better == "higher" else (rest, own)
        hits, cases = (int(Cells(*table.rows).sum_of(cells)) for cells in share)
        yield Contrast(
            metric=metric,
            hits=hits,
            cases=cases,
            inside=rate.value,
            elsewhere=_share(*rest),
            p_value=significance.fisher_lower(*lower, *higher),
        )


def _share(hits: float, cases: float) -> float:
    return float(np.clip(round(hits / cases, 12), 0, 1))


def _accuracy_contrasts(found: list[Group]) -> Iterator[Contrast | None]:
    """Accuracy against what the same classes get elsewhere, so that the mix alone is no finding."""
    others = _elsewhere(
        hits=np.array([group.right for group in found]),
        cases=np.array([group.cases for group in found]),
        mass=np.array([group.mass for group in found]),
    )
    for group, rest_right, rest_cases in zip(found, *others, strict=True):
        shared = (group.cases > 0) & (rest_cases > 0.5)
        if not shared.any():
            yield None
            continue
        size = group.cases[shared].sum()
        inside = _share(group.right[shared].sum(), size)
        elsewhere = _share(dot(rest_right[shared] / rest_cases[shared], group.cases[shared]), size)
        p_value = (
            significance.binomial(inside * size, size, elsewhere) / 2 if inside < elsewhere else 1.0
        )
        terms = significance.stratified(group.right, group.cases, rest_right, rest_cases)
        p_value = max(p_value, significance.mantel_haenszel(*terms) / 2)
        rows = int(group.rows[shared].sum())
        yield Contrast(
            metric="accuracy",
            hits=round(inside * rows),
            cases=rows,
            inside=inside,
            elsewhere=elsewhere,
            p_value=p_value,
        )


def _with_impact(found: list[Group]) -> list[Group]:
    """Each group's selection rate as a share of the highest, among groups of some size."""
    sizeable = [g for g in found if g.result.rows >= SMALL.rows] or found
    top = max(sizeable, key=lambda g: g.rates["selection_rate"].value)
    best, best_rate = top.result.metrics["selection_rate"], top.rates["selection_rate"]
    result = []
    for group in found:
        own, rate, p_value = (
            group.result.metrics["selection_rate"],
            group.rates["selection_rate"],
            None,
        )
        if best.value == 0:
            impact = Estimate.undefined("no group has a flagged case")
        elif group is top:
            impact = Estimate.exactly(1, "the reference group")
        else:
            interval = intervals.quotient(
                own.value, (own.low, own.high), best.value, (best.low, best.high)
            )
            impact = Estimate.of(own.value / best.value, interval, "MOVER ratio")
            p_value = significance.fisher_lower(
                rate.hits, rate.cases, best_rate.hits, best_rate.cases
            )
        result.append(
            replace(
                group, result=replace(group.result, impact_ratio=impact, impact_p_value=p_value)
            )
        )
    return result


def gaps(columns: tuple[str, ...], found: list[Group], task: Task) -> Iterator[Gap]:
    usable = [group.result for group in found if not group.result.small]
    if len(usable) < 2:
        return
    for metric in COMPARED[task]:
        ordered = sorted(usable, key=lambda s: s.metrics[metric].value)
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
