"""Each group's rates of mistakes against those of all the others, from the labels alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr, ndtri

from reportgen.metrics import METRICS
from reportgen.results import Contrast
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import Array, dot, ratio, sums_of_others
from reportgen.stats.intervals import Level
from reportgen.stats.two_by_two import ALL_CELLS, Cells, Rate, TwoByTwo

LEAST_SEPARATION = 0.5  # in standard deviations; a weaker model's rates can move any distance
ALLOWANCE = 2.0  # real scores are not normal, so a base rate may move a rate this many times as far
AT_95 = Level()


@dataclass(frozen=True, kw_only=True)
class ClassCases:
    """A group's cases of each true class."""

    rows: Array
    mass: Array
    cases: Array  # effective cases
    right: Array  # those of them that are classified correctly


def _elsewhere(*, hits: Array, cases: Array, mass: Array) -> tuple[Array, Array]:
    """For each group, the effective hits and cases of all the others together.

    The others count by their mass, as in every other rate, and not by their effective sizes.
    """
    unit = np.nan_to_num(ratio(mass, cases))
    scale = np.nan_to_num(ratio(sums_of_others(mass), sums_of_others(mass * unit)))
    return sums_of_others(hits * unit) * scale, sums_of_others(mass) * scale


def sides(tables: Sequence[TwoByTwo], hits: str, among: str) -> list[tuple[Rate, Rate]]:
    """A rate in each group, and in all the others."""
    rates = [table.rate(hits, among) for table in tables]
    elsewhere = _elsewhere(
        hits=np.array([rate.hits for rate in rates]),
        cases=np.array([rate.cases for rate in rates]),
        mass=np.array([table.cells.sum_of(among) for table in tables]),
    )
    return [
        (rate, Rate(_share(found, cases) if cases else math.nan, cases))
        for rate, found, cases in zip(rates, *elsewhere, strict=True)
    ]


def _share(hits: float, cases: float) -> float:
    return float(np.clip(round(hits / cases, 12), 0, 1))


def _padded(rate: Rate) -> float:
    """Off 0 and 1, by half a case."""
    return float(np.clip(rate.hits, 0.5, max(rate.cases - 0.5, 0.5)) / max(rate.cases, 1))


def _base_rate_move(base: tuple[Rate, Rate], *, recall: Rate, fpr: Rate) -> float:
    """How far, in normal deviates, a sound model's flags may follow a group's base rate.

    Where each class's scores are normal, a calibrated model's recall and false positive rate both
    move by the change in log-odds over the distance between the classes.
    """
    own, rest = base
    if own.value == rest.value:
        return 0.0
    separation = max(float(ndtri(_padded(recall)) - ndtri(_padded(fpr))), LEAST_SEPARATION)
    return ALLOWANCE * float(logit(_padded(own)) - logit(_padded(rest))) / separation


def _most_below(lower: Rate, higher: Rate) -> float:
    """The upper end of Newcombe's 95% interval for how far one rate lies below another."""
    ranges = [intervals.proportion(rate.hits, rate.cases, AT_95) for rate in (higher, lower)]
    return intervals.difference(higher.value, ranges[0], lower.value, ranges[1])[1]


def _p_below(lower: Rate, higher: Rate) -> float:
    return significance.fisher_lower(lower.hits, lower.cases, higher.hits, higher.cases)


def of_two_classes(tables: Sequence[TwoByTwo]) -> Iterator[tuple[Contrast, ...]]:
    """Recall and the false positive rate, where a group and the rest both have such cases."""
    bases = sides(tables, "tp fn", ALL_CELLS)
    recalls, alarms = sides(tables, "tp", "tp fn"), sides(tables, "fp", "fp tn")
    for table, base, recall, fpr in zip(tables, bases, recalls, alarms, strict=True):
        move = _base_rate_move(base, recall=recall[1], fpr=fpr[1])
        yield tuple(
            _contrast(metric, table, own, rest, base=base, move=move)
            for metric, (own, rest) in (("recall", recall), ("fpr", fpr))
            if own.cases and rest.cases >= 0.5
        )


def _contrast(
    metric: str, table: TwoByTwo, own: Rate, rest: Rate, *, base: tuple[Rate, Rate], move: float
) -> Contrast:
    share, higher_is_better = METRICS[metric].of_counts.share, METRICS[metric].better == "higher"
    assert share
    moves_for_the_worse = move < 0 if higher_is_better else move > 0
    allowed = rest
    if moves_for_the_worse:
        allowed = Rate(float(ndtr(ndtri(_padded(rest)) + move)), rest.cases)

    def worse_first(other: Rate) -> tuple[Rate, Rate]:
        return (own, other) if higher_is_better else (other, own)

    hits, cases = (int(Cells(*table.rows).sum_of(cells)) for cells in share)
    return Contrast(
        metric=metric,
        hits=hits,
        cases=cases,
        inside=own.value,
        elsewhere=rest.value,
        p_value=_p_below(*worse_first(rest)),
        worse_by_at_most=_most_below(*worse_first(rest)),
        base_rates=(base[0].value, base[1].value),
        allowed=allowed.value,
        allowed_p_value=_p_below(*worse_first(allowed)),
    )


def of_several_classes(metric: str, found: Sequence[ClassCases]) -> Iterator[tuple[Contrast, ...]]:
    """A rate against what the same classes get elsewhere, so that the mix alone is no finding."""
    others = _elsewhere(
        hits=np.array([group.right for group in found]),
        cases=np.array([group.cases for group in found]),
        mass=np.array([group.mass for group in found]),
    )
    for group, rest_right, rest_cases in zip(found, *others, strict=True):
        shared = (group.cases > 0) & (rest_cases > 0.5)
        if not shared.any():
            yield ()
            continue
        size = group.cases[shared].sum()
        mix = group.cases[shared] / size
        inside = _share(group.right[shared].sum(), size)
        elsewhere = _share(dot(rest_right[shared] / rest_cases[shared], group.cases[shared]), size)
        p_value = (
            significance.binomial(inside * size, size, elsewhere) / 2 if inside < elsewhere else 1.0
        )
        terms = significance.stratified(group.right, group.cases, rest_right, rest_cases)
        p_value = max(p_value, significance.mantel_haenszel(*terms) / 2)
        rows, rest_size = int(group.rows[shared].sum()), 1 / dot(mix**2, 1 / rest_cases[shared])
        contrast = Contrast(
            metric=metric,
            hits=round(inside * rows),
            cases=rows,
            inside=inside,
            elsewhere=elsewhere,
            p_value=p_value,
            worse_by_at_most=_most_below(Rate(inside, size), Rate(elsewhere, rest_size)),
        )
        yield (contrast,)
