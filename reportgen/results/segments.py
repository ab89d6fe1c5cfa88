"""Sets of cases, described by their features, that a model serves worse."""

from dataclasses import dataclass

from reportgen.results.estimate import Estimate, Metrics
from reportgen.results.groups import Slice


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A category's `value`, or a number from `low` to under `high`. With none, it is missing."""

    column: str
    words: str  # they follow the column's name and "is"
    value: str | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, kw_only=True)
class Segment:
    """`rows` and `share` count every case that meets the rule.

    All else is of the cases that were kept out of the search.
    """

    columns: tuple[str, ...]
    rule: str
    conditions: tuple[Condition, ...]
    rows: int
    share: float
    metrics: Metrics
    mistakes: Estimate  # the share of its cases that the model gets wrong
    mistakes_elsewhere: Estimate
    share_of_mistakes: float
    sorts_classes: bool  # one of its columns tells much of both the truth and the prediction
    held_out: Slice
    weakness: str = ""  # the way in which it is served worse, once a check has confirmed it


@dataclass(frozen=True, kw_only=True)
class SegmentSearch:
    features: int
    searched: int  # cases
    held_out: int
    tried: int  # the rules that were put to the held-out cases
    passed_over: tuple[str, ...] = ()  # features with too many values to name, or too long ones
