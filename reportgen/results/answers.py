"""The cases that a model does not answer, and answers that are none of the classes."""

from dataclasses import dataclass, field

from reportgen.results.estimate import Estimate, Metrics, Series


@dataclass(frozen=True, kw_only=True)
class AnswerRate:
    """How often the cases of one true class, or of one group, get an answer."""

    label: str | None = None
    by: dict[str, str] = field(default_factory=dict)
    cases: int
    unanswered: int
    coverage: Estimate
    elsewhere: Estimate
    p_value: float  # that it is lower than elsewhere
    all_cases: Metrics


@dataclass(frozen=True, kw_only=True)
class Answering:
    """The model's `rows` are the answered ones among these `cases`."""

    cases: int
    unanswered: int
    held_back: int  # of those, the ones whose confidence is under `abstain_below`
    abstain_below: float | None
    classes: tuple[AnswerRate, ...]
    groups: tuple[AnswerRate, ...]
    at_deployment: Metrics  # on all cases


@dataclass(frozen=True, kw_only=True)
class CutOff:
    """The model as it would be if people took every case under some confidence."""

    confidence: float
    coverage: Estimate
    accuracy: Estimate
    mistakes_referred: float | None  # the share of its wrong answers that people would get


@dataclass(frozen=True, kw_only=True)
class Referral:
    """Accuracy as ever less confident answers are kept, whatever `abstain_below` says."""

    coverage: Series
    accuracy: Series
    low: Series
    high: Series
    at_capacity: CutOff | None  # None if none is stated, or no cut-off keeps within it


@dataclass(frozen=True, kw_only=True)
class OutsideAnswer:
    text: str
    cases: int
    spells: str | None  # the class that it seems to be a spelling of


@dataclass(frozen=True, kw_only=True)
class Outside:
    """Predictions that are never a true label, and that the spec says nothing of."""

    cases: int
    distinct: int
    one_offs: int
    are_classes: bool  # else they are read as no answer or, of several labels a case, as one label
    may_be_rare_classes: bool  # the truth has classes so rare that it may well lack others
    common: tuple[OutsideAnswer, ...]
    examples: tuple[str, ...]  # of the others, shortened
