"""Everything that was measured of one model."""

from dataclasses import dataclass, field

from reportgen.results.answers import Answering, Outside, Referral
from reportgen.results.calibration import Calibration
from reportgen.results.counts import Counts
from reportgen.results.drift import Change, Drift, Unlabelled
from reportgen.results.estimate import Estimate, Metrics, Nullable, Series
from reportgen.results.grades import Grade
from reportgen.results.groups import Gap, Slice
from reportgen.results.leakage import Leakage
from reportgen.results.population import Population
from reportgen.results.prevalence import Sensitivity
from reportgen.results.samples import SampleResult
from reportgen.results.segments import Segment, SegmentSearch
from reportgen.results.tagging import Tagging
from reportgen.results.thresholds import Costs, Curves, OperatingPoint, Thresholds


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """What the model would do if each class's probability were set against its own average.

    With two classes that is a threshold. It is not tuned: no true label goes into it.
    """

    threshold: float | None
    metrics: Metrics
    recalls: tuple[Nullable, ...]  # in the order of the classes


@dataclass(frozen=True, kw_only=True)
class Skill:
    """Informedness at a fixed 95% and without stray classes: does the model beat guessing?

    Where the classes have an order, it is quadratic kappa.
    """

    value: Nullable
    low: Nullable
    high: Nullable
    roc_auc: Estimate | None = None  # on the same terms; the macro average for several classes
    alternative: Alternative | None = None  # only where the threshold was assumed


@dataclass(frozen=True, kw_only=True)
class Spread:
    mean: float
    standard_deviation: float
    runs: int


@dataclass(frozen=True, kw_only=True)
class ModelResult:
    name: str
    rows: int
    excluded_rows: int
    exclusions: dict[str, int]
    test_set: int  # models with the same number were tested on the same cases
    threshold: float | None
    threshold_assumed: bool = False  # nobody chose how scores become predictions
    score_type: str | None
    lower_is_positive: bool = False  # every threshold is on the score's own scale
    confusion: tuple[tuple[int, ...], ...]
    weighted_confusion: tuple[Series, ...] | None
    class_counts: dict[str, Counts]
    effective_cases: dict[str, float]
    subjects: dict[str, int] | None  # the clusters in which each class occurs
    classes_left_out: tuple[str, ...]
    stray_classes: tuple[str, ...] = ()  # too small to count as equals in any judgement
    metrics: Metrics
    without_strays: Metrics = field(default_factory=dict)  # the headline averages over classes
    per_class: dict[str, Metrics]
    baseline: Metrics
    skill: Skill
    majority_p_value: float
    at_deployment: Metrics
    sensitivity: tuple[Sensitivity, ...]
    curves: Curves | None = None
    thresholds: Thresholds | None
    at_capacity: OperatingPoint | None = None  # unlike `thresholds.capacity`, it may split a tie
    costs: Costs | None
    calibration: Calibration | None
    slices: tuple[Slice, ...]
    gaps: tuple[Gap, ...]
    leakage: Leakage
    population: Population | None
    drift: Drift | None
    unlabelled: Unlabelled | None
    runs: dict[str, Spread]
    repeats: float = 1.0  # how many runs test each case
    samples: tuple[SampleResult, ...] = ()
    judged_sample: SampleResult | None = None  # its own cases, measured as the `samples` are
    grades: tuple[Grade, ...] = ()
    all_cases: Metrics = field(default_factory=dict)  # `metrics` are of the answered ones
    answering: Answering | None = None
    referral: Referral | None = None
    outside: Outside | None = None
    tagging: Tagging | None = None  # such a model has no `confusion`
    segments: tuple[Segment, ...] = ()
    segment_search: SegmentSearch | None = None

    @property
    def tested(self) -> int:
        """Its cases, answered or not."""
        return self.answering.cases if self.answering else self.rows

    def cases_in(self, label: str) -> int:
        """Those of one class, answered or not."""
        if self.answering is None:
            return self.class_counts[label].positives
        return next((own.cases for own in self.answering.classes if own.label == label), 0)

    @property
    def distinct_cases(self) -> int:
        return round(self.rows / self.repeats)

    @property
    def in_use(self) -> Metrics:
        """The figures to expect in deployment, as far as the spec describes it."""
        return self.at_deployment or self.metrics

    @property
    def judged_weakest_first(self) -> list[str]:
        """The judged classes by recall, or labels by F1, and of equals the larger first."""
        metric, counts = "f1" if self.tagging else "recall", self.class_counts
        return sorted(
            self.judged_classes,
            key=lambda c: (self.per_class[c][metric].value, -counts[c].positives),
        )

    @property
    def weakest_first(self) -> list[str]:
        """The same, and then the classes that are not judged."""
        return list(dict.fromkeys([*self.judged_weakest_first, *self.per_class]))

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.drift.changes if self.drift else ()

    @property
    def mistakes(self) -> int:
        if self.tagging:
            return self.tagging.wrong_cases
        return sum(counts.fn for counts in self.class_counts.values())

    @property
    def recalls(self) -> dict[str, float]:
        """The recall of each class that is judged."""
        return {name: self.per_class[name]["recall"].value for name in self.judged_classes}

    @property
    def judged_classes(self) -> list[str]:
        """The classes that occur and are no strays."""
        return [c for c in self.per_class if c not in (*self.classes_left_out, *self.stray_classes)]

    @property
    def majority(self) -> str:
        return max(self.per_class, key=lambda label: self.per_class[label]["prevalence"].value)

    @property
    def names_one_class(self) -> bool:
        """Whether it says the same of every case."""
        if self.tagging:
            return all(own.flagged in (0, self.rows) for own in self.class_counts.values())
        return sum(self.class_counts[c].flagged > 0 for c in self.judged_classes) < 2

    @property
    def judged_rows(self) -> int:
        return self.rows - sum(self.class_counts[c].positives for c in self.stray_classes)

    @property
    def judged_metrics(self) -> Metrics:
        """What judgements go by: `metrics`, unless a stray class sways them."""
        return self.metrics | self.without_strays

    @property
    def followed(self) -> str:
        """The class that checks of one class go by: the positive one, or the first projected."""
        return self.sensitivity[0].target if self.sensitivity else list(self.per_class)[-1]
