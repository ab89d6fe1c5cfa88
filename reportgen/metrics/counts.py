"""Estimates from a two-by-two table of predicted against true labels."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.metrics import methods
from reportgen.metrics.base import Metric, OfCounts
from reportgen.results import Estimate, Metrics
from reportgen.stats import intervals
from reportgen.stats.arrays import Interval
from reportgen.stats.intervals import Level
from reportgen.stats.two_by_two import ALL_CELLS, Cells, Rate, TwoByTwo

# A sum of cells -> what its being zero means.
EMPTY = {
    "tp fn": "there are no positive cases",
    "fp tn": "there are no negative cases",
    "tp fp": "nothing is flagged",
    "fn tn": "everything is flagged",
    "fp": "there are no false positives",
    "fn": "there are no false negatives",
    "tn": "there are no true negatives",
}


def estimate(
    metrics: Iterable[Metric], table: TwoByTwo, level: Level, *, prevalence: float | None = None
) -> Metrics:
    """The metrics as tested, or projected to `prevalence`."""
    found, draws = {}, None
    cells = table.cells if prevalence is None else table.cells.at(prevalence)
    for metric in metrics:
        form = metric.of_counts
        as_tested = prevalence is None or form.fixed_by_prevalence
        value = float(form.compute(table.cells if as_tested else cells))
        if not math.isfinite(value):
            found[metric.id] = Estimate.undefined(_why_undefined(form, table.cells))
        elif form.share and as_tested:
            found[metric.id] = proportion(table.rate(*form.share), level, simple=table.simple)
        elif metric.id in ("prevalence", "majority_baseline") and not as_tested:
            found[metric.id] = Estimate.exactly(value, "stated")
        elif metric.id == "majority_baseline":
            found[metric.id] = largest_share([table, table.swapped()], level)
        else:
            draws = draws or table.draws(level)
            drawn = form.compute(draws if as_tested else draws.at(prevalence))
            low, high = intervals.percentiles(drawn, level)
            found[metric.id] = from_draws(metric, value, (low, high), table)
    return found


def _why_undefined(form: OfCounts, cells: Cells) -> str:
    needs = (form.share[1], *form.needs) if form.share else form.needs
    reasons = (EMPTY[names] for names in needs if names in EMPTY and cells.sum_of(names) == 0)
    return next(reasons, "all cases fall in one cell")


def proportion(rate: Rate, level: Level, *, simple: bool) -> Estimate:
    """`simple` is false for weighted or clustered cases."""
    near_edge = any(intervals.near_edge(n, rate.cases) for n in (rate.hits, rate.cases - rate.hits))
    interval = intervals.proportion(rate.hits, rate.cases, level)
    return Estimate.of(rate.value, interval, methods.WILSON[not simple, near_edge])


def largest_share(tables: Sequence[TwoByTwo], level: Level) -> Estimate:
    """The largest class's share, from each class against the rest.

    The largest of several near-equal shares is too large, so the lower end allows for the
    number of classes that could have been the largest.
    """
    rates = sorted((table.rate("tp fn", ALL_CELLS) for table in tables), reverse=True)
    top = proportion(rates[0], level, simple=tables[0].simple)
    contenders = sum(rate.value >= 2 * top.low - top.value for rate in rates)
    strict = Level(confidence=1 - (1 - level.confidence) / contenders)
    low = max(intervals.proportion(rates[0].hits, rates[0].cases, strict)[0], 1 / len(rates))
    method = top.method if contenders == 1 and low <= top.low else methods.LARGEST_SHARE
    return Estimate.of(top.value, (low, top.high), method)


def from_draws(metric: Metric, value: float, interval: Interval, table: TwoByTwo) -> Estimate:
    """An estimate within the metric's range, named after the way that `table` is drawn."""
    value, low, high = np.clip([value, *interval], *metric.range)
    if table.blocks is not None:
        method = methods.CLUSTER_BOOTSTRAP
    else:
        method = methods.DIRICHLET if table.simple else methods.WEIGHTED_DIRICHLET
    return Estimate.of(value, (low, high), method)
