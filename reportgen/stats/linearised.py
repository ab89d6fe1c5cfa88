"""An estimate that is made case by case, and so can be paired between two models."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats import intervals
from reportgen.stats.arrays import Array, Interval
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level


@dataclass(frozen=True, kw_only=True)
class Linearised:
    value: float
    interval: Interval
    influence: Array  # of each row
    step: float  # how far one more case could well move it


def mean_of(values: Array, design: Design) -> tuple[float, Array]:
    """The mean, and each row's influence on it."""
    total = design.total(np.ones(len(values)))
    mean = design.total(values) / total
    return mean, (values - mean) / total


def unbiased(variance: float, cases: float) -> float:
    """A variance that was estimated from few cases is too small by one case's worth."""
    return variance * cases / max(cases - 1, cases / 2)


def variance_of_a_loss(influence: Array, design: Design) -> float:
    """No less than if weights had nothing to do with losses: few may have met the heavy rows."""
    cases, variance = design.effective_size(len(influence)), design.variance(influence)
    if design.weight is not None:
        ones, unclustered = np.ones(len(influence)), replace(design, cluster=None)
        usual_weight = unclustered.variance(ones) / design.total(ones)
        variance = max(variance, design.total(influence**2) * usual_weight)
    return unbiased(variance, cases)


def as_a_share(value: float, variance: float, step: float, level: Level) -> Interval:
    """A proportion's interval, at the number of cases that would give a proportion this variance.

    A figure with no spread at all is taken to lie half a `step` from its end.
    """
    centre = min(max(value, step / 2), 1 - step / 2)
    cases = centre * (1 - centre) / max(variance, step**2 / 2)
    return intervals.proportion(value * cases, cases, level)


def share_of(values: Array, design: Design, level: Level, *, parts: int = 1) -> Linearised:
    """The mean of a figure from 0 to 1 for each case, which is made of so many `parts`."""
    cases, (mean, influence) = design.effective_size(len(values)), mean_of(values, design)
    # The usual size of a figure that is not 0, counting each by its size.
    usual = design.total(values**2) / design.total(values) if mean and parts > 1 else 0
    step, mean = max(usual, 1 / parts) / cases, min(mean, 1.0)
    interval = as_a_share(mean, variance_of_a_loss(influence, design), step, level)
    return Linearised(value=mean, interval=interval, influence=influence, step=step)
