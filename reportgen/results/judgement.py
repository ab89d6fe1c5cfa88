"""What the checks found, and what the gates and waivers made of it."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from reportgen.results.estimate import Metrics

Severity: TypeAlias = Literal["critical", "warning", "note"]
Status: TypeAlias = Literal["fired", "passed", "not_applicable", "waived"]
Span: TypeAlias = tuple[int, int]  # where a piece of some text starts and ends
# A model's place in the conclusion. "unsound": its figures may not hold.
Place: TypeAlias = Literal[
    "chosen", "limited", "contender", "behind", "unproven", "unsound", "unfit"
]
Limits: TypeAlias = dict[str, dict[str, float]]  # by check, then by name
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "note")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`evidence` is for those who read results.json; nothing in a report depends on it."""

    check: str
    severity: Severity
    model: str | None  # None: a fact about the data, or about several models
    headline: str
    detail: str
    advice: str
    evidence: dict[str, Any]
    covered_by: str | None = None  # the check whose finding already tells this one's cause
    waiver: str | None = None
    concerns: tuple[str, ...]  # the models whose verdicts and gates it counts for
    columns: tuple[str, ...] = ()  # the slice columns that it is about, if any
    names_in_detail: tuple[Span, ...] = ()  # where `detail` names a model
    section: str | None = None  # the id of the section that holds its evidence
    step: str = ""  # what to do, in a sentence that can stand alone

    @property
    def is_open(self) -> bool:
        """Whether it counts: it is neither waived nor told by another finding."""
        return not self.waiver and not self.covered_by

    @property
    def needs_action(self) -> bool:
        """Whether it is open and more than a note."""
        return self.is_open and self.severity != "note"

    @property
    def kind(self) -> str:
        """What it is called and counted as: its severity, unless it is waived or related."""
        if self.waiver:
            return "waived"
        return "related" if self.covered_by else self.severity

    def is_at_least(self, severity: Severity) -> bool:
        return SEVERITIES.index(self.severity) <= SEVERITIES.index(severity)


@dataclass(frozen=True, kw_only=True)
class CheckOutcome:
    check: str
    model: str | None
    status: Status
    reason: str
    inconclusive: bool = False  # "can't tell"; its status is not_applicable
    small_gap: bool = False  # it passed with a gap that is clear, but too small to matter
    doubt: str = ""  # beside findings for some slice columns: what can't be told of the others


@dataclass(frozen=True, kw_only=True)
class GateOutcome:
    metric: str | None
    severity: Severity | None
    min: float | None
    max: float | None
    model: str | None
    slice: dict[str, str] | None
    use: str
    at: str
    value: float | None
    reason: str
    passed: bool
    target: str | None = None  # the class that the metric is of, where there are several


@dataclass(frozen=True, kw_only=True)
class Followed:
    """A model's figures for one class among several. Only the gates' outcomes are stored."""

    target: str
    metrics: Metrics
    at_deployment: Metrics
    slices: dict[frozenset[tuple[str, str]], Metrics]  # by their columns and values


@dataclass(frozen=True, kw_only=True)
class WaiverOutcome:
    check: str
    model: str | None
    reason: str
    matched: int
    slice: tuple[str, ...] = ()  # the columns that it is for; none means any

    @property
    def subject(self) -> str:
        return f"{self.check} by {' and '.join(self.slice)}" if self.slice else self.check


@dataclass(frozen=True, kw_only=True)
class ChangedLimit:
    check: str
    limit: str
    default: float
    value: float


@dataclass(frozen=True, kw_only=True)
class Aspect:
    """The verdict on one use of a model: a few words, and then the figures."""

    of: Literal["ranking", "threshold", "probabilities"]
    title: str
    summary: str
    text: str

    @property
    def line(self) -> str:
        return f"{self.title}: {self.summary} {self.text}".rstrip()


@dataclass(frozen=True, kw_only=True)
class Verdict:
    model: str
    summary: str
    text: str
    aspects: tuple[Aspect, ...] = ()  # none where the model gives labels only
    place: Place | None = None
