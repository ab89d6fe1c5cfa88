"""What a check declares, and what it may answer."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

from reportgen.results import Analysis, Limits, ModelResult, Severity, Task
from reportgen.stats.significance import bonferroni
from reportgen.wording import Prose, together

# A dozen checks share a 5% chance of any false alarm in a report.
ALPHA = 0.005
ONE_LABEL, ANY_TASK = (Task.BINARY, Task.MULTICLASS, Task.ORDINAL), tuple(Task)
NEEDS_TWO_MODELS = "needs a second model"


@dataclass(frozen=True, kw_only=True)
class Limit:
    default: float
    meaning: str


SIGNIFICANCE = Limit(
    default=ALPHA, meaning="the p-value needed, after allowing for every look the check takes"
)


@dataclass(frozen=True, kw_only=True)
class Fired:
    """A finding. `evidence` is only written out; whatever others act on is a field of its own."""

    severity: Severity
    headline: str
    detail: str
    advice: str
    evidence: dict[str, Any]
    concerns: Sequence[str] | None = None  # of a "report" check: the models it counts for, or all
    columns: Sequence[str] = ()  # the slice columns that it is about
    in_short: str = ""  # a few words for the model's verdict, where it quotes the check
    step: str = ""  # in place of the check's own
    section: str = ""  # likewise
    same_cause: Sequence[str] = ()  # of the check's `explained_by`: those the data bears out


@dataclass(frozen=True)
class Passed:
    """An interval has ruled out a fault of the size that matters.

    A gap that is clear but smaller than that is no match: `reason` gives it, and `small_gap` has
    the section say so.
    """

    reason: str
    _: KW_ONLY
    small_gap: bool = False


@dataclass(frozen=True)
class CannotTell:
    """No fault is shown, and none is ruled out. `doubt.cannot_tell` words the reason."""

    reason: str


@dataclass(frozen=True)
class NotApplicable:
    """`reason` says what input would enable the check."""

    reason: str


# Several findings are for a check that has one for each slice column; a doubt beside them is
# about the other columns.
Answer: TypeAlias = Fired | tuple[Fired | CannotTell, ...] | Passed | CannotTell | NotApplicable


@dataclass(frozen=True, kw_only=True)
class CheckInput:
    """What a check looks at: the analysis, one model of it, and the limits in force."""

    analysis: Analysis
    model: ModelResult
    limits: Mapping[str, float]  # its own
    all_limits: Limits

    @classmethod
    def of(cls, check: str, analysis: Analysis, model: ModelResult, limits: Limits) -> "CheckInput":
        return cls(analysis=analysis, model=model, limits=limits[check], all_limits=limits)

    @property
    def positive(self) -> str:
        """The positive class, for a check of two classes."""
        assert self.analysis.positive is not None
        return self.analysis.positive

    def significant(self, p_value: float, *, looks: float = 1) -> bool:
        """`looks` is how many tests the check makes of one model. Every model is looked at."""
        return bonferroni(p_value, looks * len(self.analysis.models)) < self.limits["alpha"]


@dataclass(frozen=True, kw_only=True)
class Check:
    """`scope` is what one answer is about.

    `section` holds the evidence for its findings, and `step` says what to do about one, in a
    sentence that can open page one.
    A "data" check runs for each model, but models with the same answer share one finding.
    `explained_by` lists the checks whose finding may already tell this one's cause. A finding gives
    way to one of them only if it names it in `same_cause`, and the other is at least as severe.
    """

    id: str
    question: str
    explanation: str
    section: str
    step: str
    run: Callable[[CheckInput], Answer]
    tasks: Collection[Task] = ONE_LABEL  # the kinds that it applies to
    scope: Literal["model", "data", "report"] = "model"
    limits: Mapping[str, Limit] = field(default_factory=dict)
    explained_by: Sequence[str] = ()


def first_of(sentences: Iterable[str], *, most: int = 3) -> Prose:
    """The first few sentences, and how many more there are."""
    found = list(sentences)
    more = len(found) - most
    if more <= 0:
        return together(*found)
    rest = "There is 1 more like this." if more == 1 else f"There are {more:,} more like this."
    return together(*found[:most], rest)
