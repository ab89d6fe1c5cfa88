"""What changed: from the champion to a challenger, and from the last review to this one."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from reportgen.results.estimate import Estimate, Metrics, Nullable

Against: TypeAlias = Literal["champion", "previous"]


@dataclass(frozen=True, kw_only=True)
class Movement:
    """One figure's `change`: `after` minus `before`. The p-value is two-sided, for it alone."""

    metric: str
    target: str | None = None  # the class that the figure is of
    by: dict[str, str] = field(default_factory=dict)  # the group that it is of
    cases: int = 0  # of that class and group, in the later model's test
    before: Nullable  # neither is given where only some of the cases were compared
    after: Nullable
    change: Estimate
    p_value: float | None
    is_projected: bool = False  # `before` is what the earlier rates would give at today's class mix


@dataclass(frozen=True, kw_only=True)
class TrendPoint:
    position: int  # of its review, from 0 for the oldest
    date: str
    version: str | None  # the model's, from its card
    metrics: Metrics


@dataclass(frozen=True, kw_only=True)
class ModelChange:
    """`other` is the champion's name, or the model's own in the last review."""

    model: str
    against: Against
    other: str
    broken: int | None = None  # cases that only the champion gets right; None if none are matched
    fixed: int | None = None
    per_class: dict[str, Metrics]  # each is the change, and not the level
    primary: Movement | None
    classes: tuple[Movement, ...]  # in recall or, for labels against the champion, in F1
    groups: tuple[Movement, ...] = ()
    threshold_assumed: bool  # on either side, where there are two classes
    shared: int | None = None  # the cases compared, where the two tests only overlap
    missing_classes: tuple[str, ...] = ()  # in the other's test, and not among the cases compared
    missing_groups: tuple[dict[str, str], ...] = ()
    # Only against the last review:
    metrics: tuple[Movement, ...] = ()
    at_same_mix: tuple[Movement, ...] = ()
    mix: Movement | None = None  # the class whose share of the cases changed most clearly
    same_classes: bool = True
    earlier_threshold: float | None = None  # if it is on today's scale
    had_fallen: bool = False  # the last review warned of a fall from the one before
    earlier_rows: int = 0
    trend: tuple[TrendPoint, ...] = ()  # the oldest first, and this review last


@dataclass(frozen=True, kw_only=True)
class LastReview:
    title: str
    date: str
    report_id: str
    version: str | None  # the model's, from its card
    software: str  # reportgen's version
    classes: tuple[str, ...]
    positive: str | None
    names: dict[str, str]  # each matched model's name then, by its name now
    gone: tuple[str, ...]  # its models that match none of today's
    left_off_trend: tuple[str, ...] = ()  # the dates of older reviews that match no model
