"""The metrics of whether probabilities mean what they say."""

import math
from dataclasses import replace

import numpy as np

from reportgen.metrics import methods
from reportgen.metrics.base import UNBOUNDED, Metric, OfClassScores, OfProbabilities
from reportgen.metrics.ranking import without_both_classes
from reportgen.results import Estimate
from reportgen.stats import intervals
from reportgen.stats.arrays import Array, Interval, dot
from reportgen.stats.class_scores import ClassScores
from reportgen.stats.intervals import Level
from reportgen.stats.probabilities import EPSILON, NEARER, Fit, Probabilities
from reportgen.wording import decimal

ANY_NUMBER = (-math.inf, math.inf)
# A sample may just have missed a large error, so each interval allows for one more. These are the
# sizes of that error, in cases, as the coverage study in benchmarks/ calls for.
LOG_LOSS_STEP = 3.0
CERTAIN_MISTAKE = -math.log(EPSILON)  # the log loss of a true class that was given no chance
BRIER_STEP = 0.7
SKILL_GAIN = 0.7
OE_STEP = 0.25
ECE_STEP = 1.5
SLOPE_SKEW = (-0.1, 0.3)  # how far a slope's near and far ends move away from the estimate


def _mean_loss(
    mean: float, level: Level, *, variance: float, step: float, top: float = math.inf
) -> Estimate:
    low, high = intervals.skewed_mean(mean, variance, step, level)
    return Estimate.of(mean, (low, min(high, top)), methods.GAMMA)


def _skill(
    loss: float, reference: float, level: Level, *, variance: float, step: float, gain: float = 0
) -> Estimate:
    """1 - loss / reference, given that ratio's variance and what one more miss or hit would do."""
    relative = loss / reference
    low, high = intervals.skewed_mean(
        relative, variance, step * max(1 - relative, 0) / reference, level
    )
    low = relative - math.hypot(relative - low, SKILL_GAIN * level.z * gain / reference)
    return Estimate.of(1 - relative, (1 - high, min(1 - low, 1)), methods.GAMMA)


def _log_loss(p: Probabilities, level: Level) -> Estimate:
    (loss, _, rate, _), covariance = p.losses
    rare = max(min(rate, 1 - rate), p.unit)  # missing a rarer class costs more
    error = CERTAIN_MISTAKE if p.certain else max(LOG_LOSS_STEP, 1 - math.log(rare))
    return _mean_loss(loss, level, variance=covariance[0, 0], step=error * p.unit)


def _log_loss_of_several(scores: ClassScores, level: Level) -> Estimate:
    loss, variance = scores.mean(scores.log_losses)
    error = CERTAIN_MISTAKE if scores.certain else LOG_LOSS_STEP
    return _mean_loss(loss, level, variance=variance, step=error * scores.top_label.unit)


def _brier(p: Probabilities, level: Level) -> Estimate:
    (_, brier, _, _), covariance = p.losses
    return _mean_loss(brier, level, variance=covariance[1, 1], step=BRIER_STEP * p.unit, top=1)


def _brier_of_several(scores: ClassScores, level: Level) -> Estimate:
    brier, variance = scores.mean(scores.squared_errors)
    step = 2 * BRIER_STEP * scores.top_label.unit
    return _mean_loss(brier, level, variance=variance, step=step, top=2)


def _variance(gradient: list[float], covariance: Array) -> float:
    return max(float(np.einsum("i,ij,j->", gradient, covariance, gradient)), 0)


def _brier_skill(p: Probabilities, level: Level) -> Estimate:
    if not p.scores.both_classes:
        return without_both_classes(p.scores.positive.total)
    (_, brier, rate, _), covariance = p.losses
    reference = rate * (1 - rate)
    gradient = [0, 1 / reference, -brier * (1 - 2 * rate) / reference**2, 0]
    # The rarer class sets the reference, and its best-predicted cases are rarer still.
    lowest, highest = map(p.chance, p.scores.span)
    best = (1 - highest if rate <= 0.5 else lowest) ** 2
    gain = p.rare_unit * max(brier / reference * abs(1 - 2 * rate) - best, 0)
    variance, step = _variance(gradient, covariance), BRIER_STEP * p.rare_unit
    return _skill(brier, reference, level, variance=variance, step=step, gain=gain)


def _brier_skill_of_several(scores: ClassScores, level: Level) -> Estimate:
    total = scores.totals.sum()
    shares = scores.totals / total
    reference = 1 - dot(shares, shares)
    if reference <= 0:
        return Estimate.undefined("only one class occurs")
    brier, _ = scores.mean(scores.squared_errors)
    on_reference = -2 * (shares[scores.truth] - dot(shares, shares))
    on_ratio = scores.squared_errors - brier - brier / reference * on_reference
    variance = scores.design.variance(on_ratio / (reference * total))
    step = 2 * BRIER_STEP * scores.top_label.unit
    return _skill(brier, reference, level, variance=variance, step=step)


def _ece(p: Probabilities, level: Level) -> Estimate:
    shares = np.array([b.mass for b in p.equal_bins]) / p.scores.total
    gaps = np.array([b.observed - b.predicted for b in p.equal_bins])
    variances = np.array(
        [
            b.variance + g * g * (1 - s) / b.cases
            for b, g, s in zip(p.equal_bins, gaps, shares, strict=True)
        ]
    )
    # A bin that chance left short of positives looks steadier than a calibrated one would be.
    calibrated = [b.predicted * (1 - b.predicted) / b.cases for b in p.equal_bins]
    widest = np.maximum(variances, calibrated)
    low = intervals.absolute_sum_bound(shares * gaps, shares**2 * widest, level.z)
    high = intervals.absolute_sum_bound(shares * gaps, shares**2 * variances, -level.z)
    value = dot(shares, np.abs(gaps))
    high = value + math.hypot(max(high - value, 0), ECE_STEP * p.unit)
    return Estimate.of(value, (low, min(high, 1)), methods.FOLDED_NORMAL)


def _without_a_fit(p: Probabilities) -> Estimate:
    if not p.scores.both_classes:
        return without_both_classes(p.scores.positive.total)
    low, high = p.scores.span
    cause = "every score is the same" if low == high else "the classes' scores do not overlap"
    return Estimate.undefined(cause)


def _leaning(fit: Fit, level: Level) -> Interval:
    """Near separation the likelihood of a slope is flat on the side away from zero."""
    half = level.z * math.sqrt(fit.variance)
    skew = min(half / abs(fit.value), 1) if abs(fit.value) > half / 2 else 0
    near, far = (half * (1 + step * skew) for step in SLOPE_SKEW)
    below, above = (far, near) if fit.value < 0 else (near, far)
    return fit.value - below, fit.value + above


def slope(p: Probabilities, level: Level) -> Estimate:
    if (fit := p.slope) is None:
        return _without_a_fit(p)
    lows, highs = zip(*(_leaning(each, level) for each in p.slopes), strict=True)
    found = Estimate.of(fit.value, (min(lows), max(highs)), methods.WALD)
    nearer = p.nearer_slope
    if nearer is None or abs(nearer.value - fit.value) <= math.sqrt(fit.variance):
        return found
    caveat = (
        "Scores of exactly 0 or 1 have to be moved a little to fit the calibration slope. Left "
        f"{NEARER} times nearer to 0 or 1, they would make it {decimal(nearer.value, 2)}."
    )
    return replace(found, caveats=(caveat,))


def intercept(p: Probabilities, level: Level) -> Estimate:
    if (fit := p.intercept) is None:
        return _without_a_fit(p)
    half = level.z * math.sqrt(fit.variance)
    return Estimate.of(fit.value, (fit.value - half, fit.value + half), methods.WALD)


def _observed_expected(p: Probabilities, level: Level) -> Estimate:
    (_, _, observed, expected), covariance = p.losses
    if expected <= 1e-100:
        return Estimate.undefined("every probability is zero")
    value = observed / expected
    variance = _variance([0, 0, 1 / expected, -value / expected], covariance)
    # Where the model is sharp the surprises are few, so some variance is added for unseen ones.
    step = p.rare_unit / expected
    variance += OE_STEP * step * step * (value > 0)
    return Estimate.of(value, intervals.skewed_mean(value, variance, step, level), methods.GAMMA)


DECLARED = (
    Metric(
        id="log_loss",
        name="Log loss",
        formula="mean of −ln(probability given to the true class), clipped at 2.2e-16",
        meaning="The penalty for the stated probabilities; confident mistakes cost the most.",
        range=UNBOUNDED,
        better="lower",
        synonyms=("logloss", "cross_entropy"),
        source="scikit-learn's log_loss",
        percent=False,
        binary=OfProbabilities(estimate=_log_loss),
        multiclass=OfClassScores(estimate=_log_loss_of_several, needs_probabilities=True),
    ),
    Metric(
        id="brier",
        name="Brier score",
        formula="mean of (probability − outcome)²; summed over several classes",
        meaning="The average squared error of the probabilities.",
        range=(0, 2),
        better="lower",
        synonyms=("brier_score",),
        source="scikit-learn's brier_score_loss",
        percent=False,
        keeps_case=True,
        binary=OfProbabilities(estimate=_brier),
        multiclass=OfClassScores(estimate=_brier_of_several, needs_probabilities=True),
    ),
    Metric(
        id="brier_skill",
        name="Brier skill",
        formula="1 − Brier score / Brier score of always stating the class shares",
        meaning="The gain over quoting the base rate to everyone: 0 is none, 1 is perfect.",
        range=(-math.inf, 1),
        source="scikit-learn's d2_brier_score",
        percent=False,
        keeps_case=True,
        binary=OfProbabilities(estimate=_brier_skill),
        multiclass=OfClassScores(estimate=_brier_skill_of_several, needs_probabilities=True),
    ),
    Metric(
        id="ece",
        name="Calibration error",
        formula="mean |observed − predicted| over ten equal-width bins, weighted by cases",
        meaning="How far stated probabilities lie from what happened, on average (ECE).",
        better="lower",
        source="the bins of scikit-learn's calibration_curve",
        percent=False,
        binary=OfProbabilities(estimate=_ece),
        multiclass=OfProbabilities(estimate=_ece),
    ),
    Metric(
        id="calibration_slope",
        name="Calibration slope",
        formula="slope of the unpenalised logistic regression of the outcome on the log-odds",
        meaning="Below 1, the probabilities are too extreme; above 1, too timid.",
        range=ANY_NUMBER,
        better="near 1",
        digits=2,
        source="statsmodels' binomial GLM",
        percent=False,
        binary=OfProbabilities(estimate=slope),
    ),
    Metric(
        id="calibration_intercept",
        name="Calibration intercept",
        formula="intercept of that regression with the slope held at 1",
        meaning="Below 0, the probabilities are too high overall; above 0, too low.",
        range=ANY_NUMBER,
        better="near 0",
        digits=2,
        source="statsmodels' binomial GLM, with an offset",
        percent=False,
        binary=OfProbabilities(estimate=intercept),
    ),
    Metric(
        id="observed_expected",
        name="Observed / expected",
        formula="positives / sum of the probabilities",
        meaning="How many positives occurred for each one the probabilities promised.",
        range=UNBOUNDED,
        better="near 1",
        digits=2,
        source="its formula",
        percent=False,
        binary=OfProbabilities(estimate=_observed_expected),
    ),
)
