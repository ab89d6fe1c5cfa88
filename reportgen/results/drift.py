"""Results over time, and cases whose outcome is not known."""

import math
from dataclasses import dataclass

from reportgen.results.estimate import Estimate, Metrics, Nullable

REFERENCE = "the reference"  # the label of the Period that a reference file makes
EVERY_CLASS = "every class"  # the subject of a Shift in the mean recall
SCORES = "the scores"  # the subject of a Shift that is not a feature
TRAINING_DATA = 0.5  # the share of some cases in the training file from which they count as that
NOT_TRAINING_DATA = 0.05  # and up to which they count as unseen


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """One class's share of some cases, beside the share that the model's outputs led to expect."""

    subject: str
    observed: Estimate
    expected: Nullable
    stated: bool  # whether `expected` is the mean probability, or what such outputs have meant


@dataclass(frozen=True, kw_only=True)
class Period:
    label: str
    rows: int
    metrics: Metrics
    forecast: Forecast | None = None


@dataclass(frozen=True, kw_only=True)
class Shift:
    """`size` is a ratio for prevalence, a stability index for inputs, a share for outcomes.

    `error` is the standard error of the logarithm of a ratio or of 1 - a share, and of the square
    root of an index. Of the classes' rates it is not given, and `reach` is.
    """

    subject: str
    size: Nullable
    p_value: float
    before: float | None = None  # the rate itself, where one rate is what moved
    after: float | None = None
    error: float | None = None
    reach: float | None = None  # the largest change in any class's rate within its 95% interval
    psi: float | None = None  # an input's ordinary population stability index
    follows_date: bool = False  # an input that is the same for all cases of a day


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """How one class's share moved, and whether the model's outputs moved with it.

    Outputs are measured by the share of the class among all cases with such an output.
    """

    subject: str
    before: Nullable
    after: Nullable
    expected: Nullable  # `after`, had each output kept its earlier meaning
    odds: float  # later over earlier, at the same output
    error: float | None  # of the logarithm of `odds`; None where no cases are comparable
    p_value: float  # of `odds`
    odds_at_same_mix: float  # `odds`, with the later cases at the earlier class mix
    mix_move: float  # how far the new class mix alone would have moved the mean output
    further_move: float  # how much further it moved: its move within the true classes
    move_error: float  # the standard error of `further_move`
    within_p_value: float  # that the outputs of this class, and of the others, are as they were


@dataclass(frozen=True, kw_only=True)
class Change:
    """What moved between an earlier and a later stretch. P-values allow for the search."""

    before: Period
    after: Period
    prevalence: Shift
    rates: Shift
    inputs: tuple[Shift, ...]
    concept: Shift  # a change in how well the outputs separate the classes
    since: str | None = None  # the first period of `after`
    outcomes: tuple[Outcomes, ...] = ()  # the clearest first
    shares: tuple[Shift, ...] = ()  # of each class whose `outcomes` are followed
    mean_recall: Shift | None = None
    even: bool = False  # the split that is nearest to halves, and so was not chosen for its result
    trained_on: float | None = None  # the share of a reference that is known to be training data

    @property
    def against_reference(self) -> bool:
        return self.before.label == REFERENCE


@dataclass(frozen=True, kw_only=True)
class OddPeriod:
    """The period, or run of periods, whose outcomes differ most clearly from all the others."""

    label: str
    periods: int = 1
    outcomes: Outcomes


@dataclass(frozen=True, kw_only=True)
class Drift:
    unit: str | None
    periods: tuple[Period, ...]
    changes: tuple[Change, ...]
    stray_dates: int = 0  # cases that are in no period, as their dates lie far from the others
    odd_period: OddPeriod | None = None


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
