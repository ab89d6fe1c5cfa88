"""How often each group is given an outcome: the favourable one, or else the flag."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.metrics import counts
from reportgen.results import Estimate
from reportgen.results.groups import GroupRate, OutcomeRate
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import quantiles
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Level
from reportgen.stats.two_by_two import ALL_CELLS, Rate, TwoByTwo

ABOUT_AS_MANY = 0.25  # the share by which the flags may outnumber the positive cases, or fall short


def matching_threshold(evaluation: Evaluation) -> float | None:
    """Where nobody chose a threshold, the one that flags about as many cases as are positive.

    None where tied scores leave no such threshold.
    """
    sample = evaluation.sample
    if not (sample.threshold_assumed and evaluation.ranking):
        return None
    scores = evaluation.ranking.scores
    tallies, wanted = (scores.negative, scores.positive), scores.positive.total

    def miss(threshold: float) -> float:
        flagged = sum(t.mass[np.searchsorted(t.values, threshold) :].sum() for t in tallies)
        return float(abs(flagged / wanted - 1))

    share = np.array([scores.negative.total / scores.total])
    (cut,) = quantiles(scores.score, sample.design.mass, share)
    above = [
        tally.values[spot]
        for tally in tallies
        if (spot := np.searchsorted(tally.values, cut, "right")) < len(tally.values)
    ]
    nearest = float(min(min(above, default=cut), cut, key=miss))
    return scores.plain_threshold(nearest) if miss(nearest) <= ABOUT_AS_MANY else None


def selection(part: Evaluation, outcome: int, label: str, matching: float | None) -> OutcomeRate:
    sample, table, at_matching = part.sample, part.tables.against_rest(outcome), None
    if matching is not None and sample.score is not None:
        flags = (sample.score >= matching).astype(sample.predicted.dtype)
        at_matching = _given(
            Confusion.of(sample.truth, flags, 2, sample.design).against_rest(outcome)
        )
    return OutcomeRate(
        outcome=label,
        given=_given(table),
        true_rate=float(table.cells.positives / table.cells.total),
        matching_threshold=matching,
        at_matching=at_matching,
    )


def _given(table: TwoByTwo) -> GroupRate:
    rate = table.rate("tp fp", ALL_CELLS)
    tp, _, fp, _ = table.rows
    return GroupRate(rows=int(tp + fp), value=rate.value, cases=rate.cases)


def impact_ratios(
    given: Sequence[GroupRate], sizeable: Sequence[bool], level: Level
) -> Iterator[tuple[Estimate, float | None]]:
    """Each group's rate as a share of the highest among the `sizeable`, with its p-value."""
    rates = [Rate(own.value, own.cases) for own in given]
    estimates = [counts.proportion(rate, level, simple=True) for rate in rates]
    eligible = [i for i, large in enumerate(sizeable) if large] or range(len(rates))
    top = max(eligible, key=lambda i: rates[i].value)
    best, best_rate = estimates[top], rates[top]
    for position, (own, rate) in enumerate(zip(estimates, rates, strict=True)):
        if best.value == 0:
            yield Estimate.undefined("no group is given this outcome"), None
        elif position == top:
            yield Estimate.exactly(1, "the reference group"), None
        else:
            interval = intervals.quotient(
                own.value, (own.low, own.high), best.value, (best.low, best.high)
            )
            yield (
                Estimate.of(own.value / best.value, interval, "MOVER ratio"),
                significance.fisher_lower(rate.hits, rate.cases, best_rate.hits, best_rate.cases),
            )
