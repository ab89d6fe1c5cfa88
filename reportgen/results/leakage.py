"""Signs that the test is easier than real life."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.results.estimate import Estimate

RepeatKey: TypeAlias = Literal["id", "cluster", "features"]


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """Rows that repeat a key; `chance` is how many would with no copying."""

    key: RepeatKey
    rows: int
    chance: float


@dataclass(frozen=True, kw_only=True)
class TimeOverlap:
    training_end: str
    test_start: str
    rows_before_training_end: int
    stray_dates: int = 0  # in both files; the other three fields go without them


@dataclass(frozen=True, kw_only=True)
class FeaturePower:
    feature: str
    balanced_accuracy: Estimate


@dataclass(frozen=True, kw_only=True)
class Leakage:
    duplicates: tuple[Repeats, ...]
    overlap: tuple[Repeats, ...]
    time: TimeOverlap | None
    features: tuple[FeaturePower, ...]
