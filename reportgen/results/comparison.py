"""Differences between two models."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`difference` is `a` minus `b`. `p_adjusted` allows for the number of pairs."""

    a: str
    b: str
    metric: str
    difference: Estimate
    test: str
    p_value: float | None
    p_adjusted: float | None
    without: tuple[str, ...] = ()  # the stray classes that this metric is compared without


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """How two models' rows were matched. `by` is None where they could not be."""

    a: str
    b: str
    by: Literal["id", "line"] | None
    shared: int
    only_a: int
    only_b: int
    disagreements: int
    same_test_set: bool
