"""What other thresholds would do. Curves are thinned to a fixed number of points."""

from dataclasses import dataclass
from typing import ClassVar

from reportgen.results.estimate import Estimate, Metrics, Nullable, Series


@dataclass(frozen=True, kw_only=True)
class Curves:
    """One class's ROC and precision-recall curves, from the highest score down."""

    target: str
    fpr: Series
    recall: Series
    precision: Series
    flagged: Series


@dataclass(frozen=True, kw_only=True)
class OperatingPoint:
    threshold: float | None  # None: no score is high enough, or there are no scores
    metrics: Metrics
    reviewed: float = 1.0  # the share counted, at random, of the flags with the lowest score


@dataclass(frozen=True, kw_only=True)
class Costs:
    """Expected cost per case at `prevalence`. `curve` runs along the sweep's thresholds."""

    # Neighbouring thresholds are so alike that a search is worth about this many tests.
    LOOKS: ClassVar[int] = 10

    prevalence: float
    current: float
    per_thousand: Estimate | None = None  # `current` for 1,000 cases, with its interval
    flag_nobody: float
    flag_everybody: float
    cheapest_threshold: float | None  # None: no threshold beats flagging nobody or everybody
    cheapest: float
    at_cheapest: OperatingPoint | None = None
    optimism: float
    saving: float  # current - cheapest - optimism
    error: float | None = None  # the standard error of the saving
    p_value: float
    curve: Series = ()

    @property
    def simple_rule(self) -> tuple[str, float]:
        """Whom it is cheaper to flag without a model, nobody or everybody, and at what cost."""
        if self.flag_nobody <= self.flag_everybody:
            return "nobody", self.flag_nobody
        return "everybody", self.flag_everybody


@dataclass(frozen=True, kw_only=True)
class NetBenefit:
    useful_from: float | None
    useful_to: float | None
    risks: Series = ()
    model: Series = ()
    flag_everybody: Series = ()


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """Metrics and score histograms along the score axis."""

    thresholds: Series
    precision: tuple[Nullable, ...]
    recall: Series
    f1: Series
    edges: Series
    positive_shares: Series
    negative_shares: Series


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    best_f1: OperatingPoint
    median_positive: float
    median_negative: float
    top_tenth_recall: float
    capacity: OperatingPoint | None
    net_benefit: NetBenefit | None
    sweep: Sweep | None = None
