"""A model on other samples than the one that it is judged on."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.estimate import Estimate, Metrics

PSI_BANDS = (0.1, 0.25)  # the customary limits of a moderate and of a large shift


@dataclass(frozen=True, kw_only=True)
class Stability:
    """A sample's outputs against the first sample's."""

    index: Estimate  # the ordinary PSI
    by_chance: float  # its mean between samples of these sizes from one population
    of: Literal["deciles", "predictions"]
    band: Literal["small", "moderate", "large"]


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """The outcomes to expect of cases that have none yet: positives or, of several classes, hits.

    They go by the model's "probabilities", or by the "rates" that like outputs had when judged.
    """

    share: float
    cases: float
    precision: float | None  # None with several classes, or with no flag
    goes_by: Literal["probabilities", "rates"]


@dataclass(frozen=True, kw_only=True)
class SampleResult:
    name: str
    rows: int
    metrics: Metrics
    psi: float | None  # None for the first sample, which is the base
    strays: tuple[str, ...] = ()  # the classes that its averages are taken without
    absent: tuple[str, ...] = ()  # those, and the classes that it has no case of
    is_weighted: bool = False
    stability: Stability | None = None
    outlook: Outlook | None = None  # only without outcomes
    training: Literal["by its cases", "by its name"] | None = None  # why it counts as trained on
