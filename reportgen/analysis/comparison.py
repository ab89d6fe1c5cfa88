"""Is one model really better? Differences in the headline metrics, paired where possible."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np

from reportgen.analysis import runs
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.paired import Paired, Side
from reportgen.analysis.pairing import Match, pair
from reportgen.analysis.runs import Runs
from reportgen.metrics import FIGURES, HEADLINE, METRICS
from reportgen.results import Comparison, Estimate, Pairing, Task, Unmodified
from reportgen.stats import differences, significance
from reportgen.stats.arrays import Array
from reportgen.stats.differences import Difference

RATES = {"accuracy": None, "recall": 1, "specificity": 0}  # metric -> the class it is among
# Near enough to normal. The others divide by the cases flagged, which can be few however large the
# test set is, or are skewed; so the models' own intervals are joined.
BY_WALD = (*RATES, "balanced_accuracy", "f1_weighted", "roc_auc", "roc_auc_macro")
NO_SPREAD = 1e-12
SLIGHT = 0.25  # cases are ample if one more would add at most this share to a variance


@dataclass(frozen=True, kw_only=True)
class Tested:
    """A difference by a named method, and DeLong's own where the method starts from his."""

    method: str
    difference: Difference
    delong: Difference | None = None


def usually_compared(task: Task) -> list[str]:
    return [metric for metric in HEADLINE[task] if metric != "top_2_accuracy"]


def pairs_of(names: Collection[str], champion: str | None) -> list[tuple[str, str]]:
    if champion in names:
        return [(name, str(champion)) for name in names if name != champion]
    return list(combinations(names, 2))


def compare(
    models: Mapping[str, Evaluation], champion: str | None, classes: Sequence[str]
) -> tuple[list[Pairing], list[Comparison]]:
    sides = {name: Side(evaluation=evaluation) for name, evaluation in models.items()}
    pairings = []
    comparisons: list[Comparison] = []
    for a, b in pairs_of(models, champion):
        samples = models[a].sample, models[b].sample
        found = pair((a, b), *samples, models[a].classes)
        split = runs.shared(*samples, found.rows) if found.pairing.by else None
        pairings.append(replace(found.pairing, resampling=split.resampling if split else None))
        comparisons += _differences(found, sides[a], sides[b], split=split, classes=classes)
    return pairings, with_holm(comparisons)


def with_holm(unadjusted: Sequence[Comparison]) -> list[Comparison]:
    """Each metric's p-values, adjusted for the number of pairs."""
    comparisons = list(unadjusted)
    for metric in {c.metric for c in comparisons}:
        tested = {
            i: c.p_value
            for i, c in enumerate(comparisons)
            if c.metric == metric and c.p_value is not None
        }
        for i, adjusted in zip(tested, significance.holm(list(tested.values())), strict=True):
            comparisons[i] = replace(comparisons[i], p_adjusted=adjusted)
    return comparisons


def _differences(
    found: Match, a: Side, b: Side, *, split: Runs | None, classes: Sequence[str]
) -> list[Comparison]:
    pairing = found.pairing
    if pairing.by and found.rows:
        a, b = (
            Side(evaluation=side.evaluation.of_rows(rows))
            for side, rows in zip((a, b), found.rows, strict=True)
        )
    wanted = a.evaluation.compared or usually_compared(a.evaluation.task)
    metrics = [metric for metric in wanted if all(metric in s.evaluation.headline for s in (a, b))]
    compared = {c.metric: c for c in differences_on(pairing, a, b, metrics, split=split)}
    strays = a.evaluation.strays | b.evaluation.strays
    if strays.any() and all(s.evaluation.confusion.class_rows[~strays].any() for s in (a, b)):
        # One case would hold as much of these averages as a whole class, and drown any lead.
        swayed = [metric for metric in metrics if METRICS[metric].by_class]
        split = split.take(~strays[a.evaluation.sample.truth]) if split else None
        for c in differences_on(pairing, a.without(strays), b.without(strays), swayed, split=split):
            compared[c.metric] = replace(c, without=tuple(compress(classes, strays)))
    return list(compared.values())


def differences_on(
    pairing: Pairing, a: Side, b: Side, metrics: Sequence[str], *, split: Runs | None
) -> Iterator[Comparison]:
    """The rows of `a` and `b` are in step, if the pairing matched any."""
    first, second = a.evaluation.headline, b.evaluation.headline
    defined = [metric for metric in metrics if first[metric].defined and second[metric].defined]
    paired = Paired(a=a, b=b, design=a.evaluation.sample.design)
    if not pairing.by:
        tested = {metric: _unpaired(metric, a.evaluation, b.evaluation) for metric in defined}
    elif split:
        tested = _cross_validated(defined, paired, split)
    else:
        tested = {metric: _case_by_case(metric, paired) for metric in defined}
    for metric in metrics:
        if metric in tested:
            yield recorded(pairing, metric, tested[metric])
            continue
        name, lacking = (pairing.b, second) if first[metric].defined else (pairing.a, first)
        yield Comparison(
            a=pairing.a,
            b=pairing.b,
            metric=metric,
            difference=Estimate.undefined(f"for {name}, {lacking[metric].reason}"),
            test="none",
            p_value=None,
            p_adjusted=None,
        )


def recorded(pairing: Pairing, metric: str, tested: Tested) -> Comparison:
    found, textbook = tested.difference, None
    if delong := tested.delong:
        estimate = Estimate.of(delong.value, delong.interval, "DeLong")
        textbook = Unmodified(difference=estimate, p_value=delong.p_value)
    least, most = FIGURES[metric].range
    widest = most - least
    low, high = found.interval
    return Comparison(
        a=pairing.a,
        b=pairing.b,
        metric=metric,
        difference=Estimate.of(found.value, (max(low, -widest), min(high, widest)), tested.method),
        test=tested.method,
        p_value=found.p_value,
        p_adjusted=None,
        textbook=textbook,
    )


def _unpaired(metric: str, a: Evaluation, b: Evaluation) -> Tested:
    found = differences.mover(_own(metric, a), _own(metric, b), a.level)
    return Tested(method=differences.UNPAIRED, difference=found)


def _joined(metric: str, paired: Paired) -> Difference:
    a, b = paired.a.evaluation, paired.b.evaluation
    correlation = paired.correlation(metric) or 0.0
    return differences.mover(_own(metric, a), _own(metric, b), a.level, correlation=correlation)


def _own(metric: str, evaluation: Evaluation) -> tuple[float, float, float]:
    return evaluation.headline[metric].with_ends


def _gap(metric: str, paired: Paired) -> float:
    return paired.a.evaluation.headline[metric].value - paired.b.evaluation.headline[metric].value


def _case_by_case(metric: str, paired: Paired) -> Tested:
    level, simple, gap = paired.a.evaluation.level, paired.design.simple, _gap(metric, paired)
    if simple and metric in RATES:
        found = differences.tango(*paired.discordant(RATES[metric]), level)
        return Tested(method="McNemar and Tango", difference=replace(found, value=gap))
    if metric not in BY_WALD and paired.correlation(metric) is None:
        return _unpaired(metric, paired.a.evaluation, paired.b.evaluation)
    variance, allowance = paired.variance(metric), paired.allowance(metric)
    is_ample = allowance <= SLIGHT * variance
    # Under clusters the models' own intervals are resampled, and MOVER would pass on their noise.
    if metric not in BY_WALD and not (is_ample and paired.design.cluster is not None):
        return Tested(method="MOVER, paired, modified", difference=_joined(metric, paired))
    found = differences.wald(gap, variance + allowance, level)
    if not (simple and metric == "roc_auc"):
        return Tested(method="paired Wald, modified", difference=found)
    delong = differences.wald(gap, variance, level)
    if is_ample:
        return Tested(method="DeLong", difference=delong)
    return Tested(method="DeLong, modified", difference=found, delong=delong)


def _cross_validated(metrics: Sequence[str], paired: Paired, split: Runs) -> dict[str, Tested]:
    a, b = paired.a.evaluation, paired.b.evaluation
    each_run = {}
    if split.common and split.hold_every_class(a):
        own, other = split.values(a, metrics), split.values(b, metrics)
        each_run = {metric: own[metric] - other[metric] for metric in metrics}
    apart = paired.under(split.apart(paired.design))
    tested = {}
    for metric in metrics:
        gaps = each_run.get(metric)
        if gaps is not None and not (np.isfinite(gaps).all() and np.ptp(gaps) > NO_SPREAD):
            gaps = None
        by_folds = None if gaps is None else _by_folds(metric, gaps, paired, split)
        tested[metric] = by_folds or _by_cases(metric, gaps, paired, apart=apart, split=split)
    return tested


def _by_folds(metric: str, gaps: Array, paired: Paired, split: Runs) -> Tested | None:
    """From the spread of the folds' differences. None where that would leave something out."""
    if split.are_passes:
        return None
    mean, gap = float(gaps.mean()), _gap(metric, paired)
    variance = differences.resampled_variance(gaps, split.resampling.test_to_training)
    if split.has_subjects and variance < paired.variance(metric):
        return None  # folds that share subjects agree more than new subjects would
    level, freedom = paired.a.evaluation.level, len(gaps) - 1
    # The figure shown is that of all rows together, so the interval must reach it.
    to_reach = ((gap - mean) / level.t(freedom)) ** 2
    found = differences.wald(mean, max(variance, to_reach), level, freedom=freedom)
    method = "corrected resampled t" if variance >= to_reach else "corrected resampled t, modified"
    return Tested(method=method, difference=replace(found, value=gap))


def _by_cases(
    metric: str, gaps: Array | None, paired: Paired, *, apart: Paired, split: Runs
) -> Tested:
    variance = split.corrected(paired.variance(metric), apart=apart.variance(metric))
    variance += paired.allowance(metric)
    level = paired.a.evaluation.level
    if metric not in BY_WALD:
        found = _joined(metric, paired)
        variance = max(variance, *(((end - found.value) / level.z) ** 2 for end in found.interval))
    freedom = math.inf
    if gaps is not None and split.are_passes:
        # Training again can move every case at once, which no variance between cases shows.
        between = float(np.var(gaps, ddof=1)) / len(gaps)
        variance += between
        freedom = (len(gaps) - 1) * (variance / between) ** 2  # Satterthwaite's
    found = differences.wald(_gap(metric, paired), variance, level, freedom=freedom)
    return Tested(method="resampled Wald, modified", difference=found)
