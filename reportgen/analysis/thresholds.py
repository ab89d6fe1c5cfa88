"""What other thresholds would do, and what a review budget buys."""

import numpy as np

from reportgen.analysis.evaluation import BinaryEvaluation
from reportgen.metrics import METRICS, counts
from reportgen.results import Metrics, NetBenefit, OperatingPoint, Sweep, Thresholds
from reportgen.stats.arrays import Array, drawn, ratio, series
from reportgen.stats.confusion import Confusion
from reportgen.stats.ranking import Ranking
from reportgen.stats.scores import Scores
from reportgen.stats.two_by_two import TwoByTwo

SWEEP_POINTS = 101
HISTOGRAM_BINS = 25
AT_A_THRESHOLD = ("precision", "recall", "specificity", "f1", "selection_rate")
USEFUL_BENEFIT = 0.01  # of the most there is to gain


def score_axis(evaluation: BinaryEvaluation, points: int = SWEEP_POINTS) -> Array:
    """Even steps over the range that the scores and the threshold in use cover."""
    assert evaluation.scores
    ends = list(evaluation.scores.quantiles(np.array([0.001, 0.999])))
    if evaluation.sample.threshold is not None:
        ends.append(evaluation.sample.threshold)
    low, high = min(ends), max(ends)
    if evaluation.sample.score_type == "probability":
        low, high = 0.0, 1.0 if high > 0.5 else high * 1.05
    return np.linspace(low, high if high > low else low + max(abs(low), 1), points)


def thresholds(
    evaluation: BinaryEvaluation,
    deployed: BinaryEvaluation,
    prevalence: float | None,
    capacity: float | None,
) -> Thresholds | None:
    """Capacity is worked out for `deployed` at `prevalence`; all else is as tested."""
    ranking = evaluation.ranking
    if ranking is None or len(ranking.lowest) < 2:
        return None
    scores, (fp, tp) = ranking.scores, ranking.flagged
    half = np.array([0.5])
    flagged = (tp + fp)[::-1] / scores.total
    return Thresholds(
        best_f1=operating_point(
            evaluation, float(ranking.lowest[np.argmax(tp / (tp + fp + tp[0]))]), None
        ),
        median_positive=float(scores.positive.quantiles(half)[0]),
        median_negative=float(scores.negative.quantiles(half)[0]),
        top_tenth_recall=float(
            np.interp(0.1, np.append(0, flagged), np.append(0, tp[::-1] / tp[0]))
        ),
        capacity=operating_point(
            deployed, within(deployed.ranking or ranking, prevalence, capacity), prevalence
        )
        if capacity
        else None,
        net_benefit=_net_benefit(evaluation, scores),
        sweep=_sweep(evaluation, scores),
    )


def operating_point(
    evaluation: BinaryEvaluation, threshold: float | None, prevalence: float | None
) -> OperatingPoint:
    sample = evaluation.sample
    assert sample.score is not None and evaluation.scores
    threshold = None if threshold is None else evaluation.scores.plain_threshold(threshold)
    flags = sample.score >= (np.inf if threshold is None else threshold)
    table = Confusion.of(sample.truth, flags, 2, sample.design).against_rest(1)
    return OperatingPoint(threshold=threshold, metrics=rates_of(table, evaluation, prevalence))


def rates_of(table: TwoByTwo, evaluation: BinaryEvaluation, prevalence: float | None) -> Metrics:
    wanted = (METRICS[i] for i in AT_A_THRESHOLD)
    return counts.estimate(wanted, table, evaluation.level, prevalence=prevalence)


def within(ranking: Ranking, prevalence: float | None, capacity: float) -> float | None:
    """The lowest score at which no more than `capacity` is flagged. Ties are never split."""
    scores = ranking.scores
    share = scores.positive.total / scores.total if prevalence is None else prevalence
    scale = np.array([(1 - share) / scores.negative.total, share / scores.positive.total])
    load = np.append(scale[0] * ranking.flagged[0] + scale[1] * ranking.flagged[1], 0)
    budget = capacity * (1 + 1e-12)
    step = max(int(np.argmax(load <= budget)), 1)
    edges = np.append(ranking.lowest, np.inf)
    # The step below may be a run of negatives, of which the top part still fits.
    run = scores.between(edges[step - 1], edges[step])
    if not run.positive.total:
        fits = load[step] + scale[0] * np.cumsum(run.negative.mass[::-1]) <= budget
        if fits.any():
            return float(run.negative.values[::-1][fits][-1])
    return float(edges[step]) if step < len(ranking.lowest) else None


def _sweep(evaluation: BinaryEvaluation, scores: Scores) -> Sweep:
    axis, edges = score_axis(evaluation), score_axis(evaluation, HISTOGRAM_BINS + 1)
    tp, fp, positives = (
        scores.positive.at_least(axis),
        scores.negative.at_least(axis),
        scores.positive.total,
    )
    return Sweep(
        thresholds=series(axis),
        precision=drawn(ratio(tp, tp + fp)),
        recall=drawn(tp / positives),
        f1=drawn(2 * tp / (tp + fp + positives)),
        edges=series(edges),
        positive_shares=drawn(scores.positive.binned(edges[1:-1]) / positives),
        negative_shares=drawn(scores.negative.binned(edges[1:-1]) / scores.negative.total),
    )


def _net_benefit(evaluation: BinaryEvaluation, scores: Scores) -> NetBenefit | None:
    """The decision curve: flag when the stated probability reaches the risk worth acting on."""
    if evaluation.probabilities is None:
        return None
    prevalence = scores.positive.total / scores.total
    top = 0.5 if prevalence < 0.2 else 0.99
    risks = np.arange(1, round(200 * top) + 1) / 200
    cuts, odds = evaluation.probabilities.score_of(risks), risks / (1 - risks)
    model = (scores.positive.at_least(cuts) - odds * scores.negative.at_least(cuts)) / scores.total
    everybody = prevalence - odds * (1 - prevalence)
    gain = model - np.maximum(everybody, 0)
    useful = gain > USEFUL_BENEFIT * prevalence
    span: list[float | None] = [None, None]
    if useful.any():
        stretch = np.cumsum(~useful)
        best = risks[useful & (stretch == stretch[gain.argmax()])]
        span = [float(best[0]), float(best[-1])]
    return NetBenefit(
        useful_from=span[0],
        useful_to=span[1],
        risks=series(risks),
        model=drawn(model),
        flag_everybody=drawn(everybody),
    )
