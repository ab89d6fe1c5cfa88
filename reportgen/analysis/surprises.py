"""How much worse each case went than the model's usual, in each way that a group can be weak."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from reportgen.analysis import group_scores
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.multilabel import MultilabelEvaluation
from reportgen.results import Task
from reportgen.stats import bits
from reportgen.stats.arrays import Array, dot, ratio, tally


class Surprise(NamedTuple):
    """Over any rows, the sum of `excess` over that of `variance` is about a change in log-odds."""

    excess: Array
    variance: Array
    either_way: bool = False


def surprises(evaluation: Evaluation, count: Array) -> Iterator[Surprise]:
    """Against the cases with like scores or, without scores, against those of the same class."""
    sample, scores = evaluation.sample, group_scores.outcome_scores(evaluation)
    edges = group_scores.band_edges(evaluation)
    if scores and edges is not None:
        band = np.searchsorted(edges, scores.score, "right")
        rates = _rates(~scores.outcome, band, count)
        level = _against(~scores.outcome, rates)
        yield level._replace(either_way=evaluation.task is Task.BINARY)
        if evaluation.task is Task.BINARY:
            yield _flatter(level, -logit(rates), count)
        if group_scores.scores_decide(evaluation):
            return
    if isinstance(evaluation, MultilabelEvaluation):
        yield from _of_labels(evaluation)
        return
    yield _against(~sample.is_right, _rates(~sample.is_right, sample.truth, count))
    if evaluation.task is Task.ORDINAL:
        is_far = evaluation.losses > 1
        yield _against(is_far, _rates(is_far, sample.truth, count))


def _rates(event: Array, stratum: Array, count: Array) -> Array:
    """For each row, the rate in its stratum, kept off 0 and 1."""
    size = int(stratum.max()) + 1
    events, cases = (tally(stratum, size, own) for own in (event * count, count))
    return np.asarray(((events + 0.1) / (cases + 0.2))[stratum])


def _against(event: Array, rates: Array) -> Surprise:
    return Surprise(excess=event - rates, variance=rates * (1 - rates))


def _flatter(level: Surprise, log_odds: Array, count: Array) -> Surprise:
    """Negatives with high scores and positives with low ones: the scores rank worse."""
    weights = level.variance * count
    centred = log_odds - dot(weights, log_odds) / weights.sum()
    return Surprise(excess=level.excess * centred, variance=level.variance * centred**2)


def _of_labels(evaluation: MultilabelEvaluation) -> Iterator[Surprise]:
    """Labels missed, and labels wrongly given, against each label's own rate."""
    tags, cells = evaluation.tables, evaluation.tables.cells
    for among, wrong, mistakes in ((tags.truth, cells.fn, 1), (tags.predicted, cells.fp, 2)):
        rates = np.nan_to_num(ratio(wrong, wrong + cells.tp))
        yield Surprise(
            excess=tags.by_row[mistakes] - bits.by_row(among, rates),
            variance=bits.by_row(among, rates * (1 - rates)),
        )
