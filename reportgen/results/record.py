"""The whole record, in the order in which it is made: the analysis, then the judgement."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from reportgen.results.basis import Basis
from reportgen.results.changes import Against, LastReview, ModelChange
from reportgen.results.comparison import Comparison, Pairing
from reportgen.results.conclusion import Conclusion, PageOne
from reportgen.results.estimate import Estimate
from reportgen.results.groups import Reversal, SmallGroup
from reportgen.results.judgement import (
    ChangedLimit,
    CheckOutcome,
    Finding,
    GateOutcome,
    Limits,
    ResponseOutcome,
    Verdict,
    WaiverOutcome,
)
from reportgen.results.model import ModelResult
from reportgen.results.presentation import Presentation
from reportgen.results.provenance import DataNote, Provenance
from reportgen.results.rulings import Rulings

SCHEMA_VERSION = 1


class Task(StrEnum):
    """The kind of classification. What differs between kinds is looked up by it."""

    BINARY = "binary"
    MULTICLASS = "multiclass"
    ORDINAL = "ordinal"  # several classes in an order
    MULTILABEL = "multilabel"  # any number of labels a case; the record calls them classes

    @classmethod
    def of(cls, classes: int) -> "Task":
        return cls.BINARY if classes == 2 else cls.MULTICLASS

    @property
    def unordered(self) -> "Task":
        """The kind that it is where an order makes no difference."""
        return Task.MULTICLASS if self is Task.ORDINAL else self


@dataclass(frozen=True, kw_only=True)
class Deployment:
    class_shares: dict[str, float] | None
    false_positive_cost: float | None
    false_negative_cost: float | None
    capacity: float | None  # for the flags of two classes
    cost_columns: dict[str, str] = field(default_factory=dict)  # by the kind of mistake
    referral_capacity: float | None = None  # for the cases that a model does not answer


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Every number, before any judgement."""

    task: Task
    classes: tuple[str, ...]
    positive: str | None  # None unless the task is binary
    confidence: float
    deployment: Deployment
    small_group: SmallGroup
    protected: tuple[str, ...] = ()  # the slice columns whose flag rates can warn
    protected_assumed: bool = False  # they were taken from their names
    favourable: str | None = None  # the class that people want
    models: tuple[ModelResult, ...]
    pairings: tuple[Pairing, ...]
    comparisons: tuple[Comparison, ...]
    reversals: tuple[Reversal, ...]
    basis: Basis = field(default_factory=Basis)
    featured_classes: tuple[str, ...] = ()  # those that the charts of one class are drawn for
    changes: tuple[ModelChange, ...] = ()
    previous: LastReview | None = None
    likely_task: Task | None = None  # what the labels look like, where the spec states no task

    @property
    def is_multilabel(self) -> bool:
        return self.task is Task.MULTILABEL

    @property
    def has_thresholds(self) -> bool:
        """Whether scores become predictions at a threshold, and not by which is the highest."""
        return self.task in (Task.BINARY, Task.MULTILABEL)

    @property
    def may_abstain(self) -> bool:
        """Whether a model may give no answer. If one may, all have figures on all cases."""
        return self.models[0].answering is not None

    @property
    def every_comparison(self) -> tuple[Comparison, ...]:
        return (*self.basis.comparisons, *self.comparisons)

    @cached_property
    def _by_pair(self) -> dict[tuple[str, frozenset[str]], Comparison]:
        return {(c.metric, frozenset((c.a, c.b))): c for c in self.every_comparison}

    def comparison(self, metric: str, a: str, b: str) -> Comparison | None:
        """Of two models, whichever is named first."""
        return self._by_pair.get((metric, frozenset((a, b))))

    def change(self, model: str, against: Against) -> ModelChange | None:
        return next((c for c in self.changes if (c.model, c.against) == (model, against)), None)

    def model(self, name: str) -> ModelResult:
        return {model.name: model for model in self.models}[name]

    def pairing(self, a: str, b: str) -> Pairing:
        """How two models were matched, whichever is named first."""
        return {frozenset((p.a, p.b)): p for p in self.pairings}[frozenset((a, b))]

    def figure(self, metric: str, model: ModelResult) -> Estimate | None:
        """A metric or the basis, as judgements take it: stray classes do not count."""
        if metric == self.basis.metric and self.basis.standings:
            return self.basis.standings.get(model.name)
        return model.judged_metrics.get(metric)


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """Everything that was decided from the analysis."""

    verdicts: tuple[Verdict, ...]
    findings: tuple[Finding, ...]
    checks: tuple[CheckOutcome, ...]
    gates: tuple[GateOutcome, ...]
    waivers: tuple[WaiverOutcome, ...]
    responses: tuple[ResponseOutcome, ...] = ()
    # The last review's findings that were not raised again.
    closed_findings: tuple[Finding, ...] = ()
    unsettled_findings: tuple[Finding, ...] = ()  # not shown to be closed
    limits: Limits
    changed_limits: tuple[ChangedLimit, ...]
    rulings: Rulings
    page_one: PageOne

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)


@dataclass(frozen=True, kw_only=True)
class _Opening:
    schema_version: int = SCHEMA_VERSION
    title: str
    conclusion: Conclusion | None = None  # versions before 1.4.0 drew none


# Fields, and so the keys of results.json, are ordered from the last base to the first.
@dataclass(frozen=True, kw_only=True)
class Results(Judgement, Analysis, _Opening):
    """The analysis and its judgement, with their presentation and their provenance."""

    presentation: Presentation
    data: tuple[DataNote, ...]
    provenance: Provenance

    @property
    def model_version(self) -> str | None:
        """The version under review, as the model card gives it."""
        return self.presentation.review.version if self.presentation.review else None
