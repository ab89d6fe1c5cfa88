"""What the scores mean within each group, and whether they mean the same as elsewhere.

With several classes the score is the confidence in the top class, and the outcome is being right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation
from reportgen.metrics import METRICS
from reportgen.metrics.base import OfProbabilities
from reportgen.results import Task
from reportgen.results.groups import GroupCalibration, GroupDifference, LikeScores
from reportgen.stats import score_bands
from reportgen.stats.arrays import Array, ratio, sums_of_others
from reportgen.stats.score_bands import Bands, BandTest, Overlap
from reportgen.stats.scores import Scores

FEWEST_CLUSTERS = 10
CLUSTERS_PER_BAND = 10
STRAYING = 0.01  # the share of predictions that may depart from the scores without a second look


@dataclass(frozen=True, kw_only=True)
class Scored:
    """What is kept of a group's scores. `auc_weight` is 0 where it has no ROC AUC."""

    bands: Bands
    calibration: GroupCalibration | None
    auc: float
    auc_weight: float


def outcome_scores(evaluation: Evaluation) -> Scores | None:
    if isinstance(evaluation, BinaryEvaluation):
        return evaluation.scores
    return evaluation.probabilities.scores if evaluation.probabilities else None


def band_edges(evaluation: Evaluation) -> Array | None:
    """None without scores, or where all cases have one outcome."""
    scores = outcome_scores(evaluation)
    return score_bands.edges_of(scores) if scores and scores.both_classes else None


def scores_decide(evaluation: Evaluation) -> bool:
    """Whether the predictions follow from the scores by one rule for all cases."""
    sample, score = evaluation.sample, evaluation.sample.score
    if score is None or sample.threshold is not None or sample.threshold_assumed:
        return True
    if evaluation.task is not Task.BINARY:
        given = np.take_along_axis(score, sample.predicted[:, None].astype(int), axis=1)
        return bool(np.mean(given[:, 0] < score.max(axis=1)) <= STRAYING)
    flagged = sample.predicted == 1
    cut = np.quantile(score, 1 - flagged.mean())
    departing = np.count_nonzero(np.where(flagged, score < cut, score > cut))
    return bool(departing <= STRAYING * np.count_nonzero(flagged))


def scored(part: Evaluation, edges: Array) -> Scored:
    scores, stated, ranking = outcome_scores(part), part.probabilities, part.ranking
    assert scores
    bands = Bands.of(scores, edges, stated, design_effect=_design_effect(scores, edges))
    calibration = None
    if stated:
        form = METRICS["observed_expected"].binary
        assert isinstance(form, OfProbabilities)
        calibration = GroupCalibration(
            observed=scores.positive.total / scores.total,
            expected=float(bands.expected.sum()) / scores.total,
            ratio=form.estimate(stated, part.level),
        )
    return Scored(
        bands=bands,
        calibration=calibration,
        auc=ranking.auc.value if ranking else 0.0,
        auc_weight=1 / (1 / ranking.sizes).sum() if ranking else 0.0,
    )


def _design_effect(scores: Scores, edges: Array) -> float:
    """How far clusters inflate the variance of the outcomes, beyond what the scores foretell.

    Too few clusters cannot show that, so their rows are taken as copies of one another.
    """
    design, rows = scores.design, len(scores.score)
    if design.cluster is None:
        return 1.0
    unclustered = replace(design, cluster=None)
    as_copies = max(unclustered.effective_size(rows) / design.effective_size(rows), 1.0)
    if (bands := design.clusters // CLUSTERS_PER_BAND) <= len(edges):
        # A band's own rate would explain away the luck of the one or two clusters in it.
        edges = np.unique(np.quantile(scores.score, np.arange(1, bands) / bands))
    rates = Bands.of(scores, edges, None, design_effect=1).rates
    surprise = scores.outcome - rates[np.searchsorted(edges, scores.score, "right")]
    if design.clusters < FEWEST_CLUSTERS or not (apart := unclustered.variance(surprise)):
        return as_copies
    return max(design.variance(surprise) / apart, 1.0)


def like_scores(found: Sequence[Scored], task: Task) -> Iterator[LikeScores]:
    """Each of two or more groups against the others."""
    weights = np.array([group.auc_weight for group in found])
    aucs = np.array([group.auc for group in found])
    elsewhere = ratio(sums_of_others(weights * aucs), sums_of_others(weights))
    others = score_bands.others_of([group.bands for group in found])
    for group, rest, auc_elsewhere in zip(found, others, elsewhere, strict=True):
        own, overlap = group.bands, Overlap.of(group.bands, rest)
        ranks, stated = task is Task.BINARY, group.calibration is not None
        yield LikeScores(
            log_odds=_stored(overlap.log_odds_ratio()),
            shift=_stored(score_bands.shift(own)) if stated else None,
            shift_elsewhere=_stored(score_bands.shift(rest)) if stated else None,
            auc=_stored(overlap.auc_difference()) if ranks else None,
            auc_elsewhere=float(auc_elsewhere),
            auc_beyond_stated=_stored(score_bands.auc_beyond(own, own.stated_rates))
            if ranks and stated
            else None,
        )


def _stored(measured: BandTest) -> GroupDifference:
    return GroupDifference(**measured._asdict())
