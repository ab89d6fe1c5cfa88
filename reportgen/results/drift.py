"""Results over time, and cases whose outcome is not known."""

import math
from dataclasses import dataclass

from reportgen.results.estimate import Metrics, Nullable

REFERENCE = "the reference"  # the label of the Period that a reference file makes
EVERY_CLASS = "every class"  # the subject of a Shift in the mean recall
SCORES = "the scores"  # the subject of a Shift that is not a feature


@dataclass(frozen=True, kw_only=True)
class Period:
    label: str
    rows: int
    metrics: Metrics


@dataclass(frozen=True, kw_only=True)
class Shift:
    """`size` is a ratio for prevalence, a stability index for inputs, a share for outcomes."""

    subject: str
    size: Nullable
    p_value: float
    before: float | None = None  # the rate itself, where one rate is what moved
    after: float | None = None


@dataclass(frozen=True, kw_only=True)
class Change:
    """What moved between an earlier and a later stretch. P-values allow for the search."""

    before: Period
    after: Period
    prevalence: Shift
    rates: Shift
    inputs: tuple[Shift, ...]
    concept: Shift
    since: str | None = None  # the first period of `after`

    @property
    def against_reference(self) -> bool:
        return self.before.label == REFERENCE


@dataclass(frozen=True, kw_only=True)
class Drift:
    unit: str | None
    periods: tuple[Period, ...]
    changes: tuple[Change, ...]
    stray_dates: int = 0  # cases that are in no period, as their dates lie far from the others


@dataclass(frozen=True, kw_only=True)
class Unlabelled:
    """Rows without a true label, by what the model said of them."""

    flagged: int
    unflagged: int
    p_value: float
    recall_low: Nullable
    recall_high: Nullable

    @property
    def recall_range(self) -> tuple[float, float]:
        """What recall could be, whatever the missing labels are: anything, with no case known."""
        low, high = self.recall_low, self.recall_high
        return 0.0 if math.isnan(low) else low, 1.0 if math.isnan(high) else high
