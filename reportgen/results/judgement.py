"""What the checks found, and what the gates and waivers made of it."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from reportgen.results.changes import Against
from reportgen.results.estimate import Estimate

Severity: TypeAlias = Literal["critical", "warning", "note"]
Status: TypeAlias = Literal["fired", "passed", "not_applicable", "waived"]
Span: TypeAlias = tuple[int, int]  # where a piece of some text starts and ends
# A model's place in the conclusion. "unsound": its figures may not hold.
Place: TypeAlias = Literal[
    "chosen", "limited", "contender", "behind", "unproven", "unsound", "unfit"
]
JudgedCases: TypeAlias = Literal["all", "answered"]
Limits: TypeAlias = dict[str, dict[str, float]]  # by check, then by name
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "note")
# What became of an earlier finding that was not raised again. "presumed": its check passes, but
# something besides the model may be why. "unchecked": that could not be told. "lapsed": only the
# rules or the question moved.
Fate: TypeAlias = Literal["closed", "presumed", "unchecked", "lapsed"]


@dataclass(frozen=True, kw_only=True)
class Reply:
    """A response, as it is attached to a finding."""

    response: str
    owner: str | None
    due: str | None
    overdue: bool


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`evidence` is for those who read results.json; nothing in a report depends on it."""

    id: str = ""  # the same finding keeps it from report to report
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
    since: Literal["new", "open"] | None = None  # against the last review, if there is one
    first_raised: str | None = None  # the date, for one that an earlier review raised
    earlier_severity: Severity | None = None  # at the last review
    response: Reply | None = None
    fate: Fate | None = None
    fate_reason: str = ""

    @property
    def is_open(self) -> bool:
        """Whether it counts: it is neither waived nor told by another finding."""
        return not self.waiver and not self.covered_by

    @property
    def is_closed(self) -> bool:
        return self.fate in ("closed", "presumed")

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
    sample: str | None = None  # the one of the model's `samples` that it is of
    against: Against | None = None  # `value` is then the change, or an end of its interval
    worse_by: float | None = None
    shared: int | None = None  # the cases compared, where the two tests only overlap
    before: float | None = None
    after: float | None = None
    cases: JudgedCases | None = None  # only where a model may give no answer


@dataclass(frozen=True, kw_only=True)
class GateFigure:
    """What a gate judges of one model: a level, or a change. Only the outcome is stored."""

    model: str
    estimate: Estimate
    by: dict[str, str] | None = None
    target: str | None = None
    sample: str | None = None
    shared: int | None = None
    cases: JudgedCases | None = None
    before: float = math.nan
    after: float = math.nan


@dataclass(frozen=True, kw_only=True)
class WaiverOutcome:
    check: str
    model: str | None
    reason: str
    matched: int
    slice: tuple[str, ...] = ()  # the columns that it is for; none means any

    @property
    def subject(self) -> str:
        return _subject(self.check, self.slice)


@dataclass(frozen=True, kw_only=True)
class ResponseOutcome(Reply):
    """Where it `matches` findings of several kinds, that names the first of them."""

    check: str
    model: str | None
    slice: tuple[str, ...]
    matches: Literal["open", "waived", "unsettled", "closed", "nothing"]

    @property
    def subject(self) -> str:
        return _subject(self.check, self.slice)


def _subject(check: str, columns: tuple[str, ...]) -> str:
    return f"{check} by {' and '.join(columns)}" if columns else check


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
