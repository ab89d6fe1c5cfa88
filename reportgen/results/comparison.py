"""Differences between two models."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class Unmodified:
    """What the published method gives, where ours is a modified one."""

    difference: Estimate
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`difference` is `a` minus `b`.

    Its interval and `p_value` are for this pair alone. `p_adjusted` allows for the number of pairs.
    """

    a: str
    b: str
    metric: str
    difference: Estimate
    test: str
    p_value: float | None
    p_adjusted: float | None
    without: tuple[str, ...] = ()  # the stray classes that this metric is compared without
    textbook: Unmodified | None = None

    def lead_of(self, model: str) -> Estimate:
        """The difference, with one of the two models first."""
        return self.difference if model == self.a else self.difference.negated()


@dataclass(frozen=True, kw_only=True)
class Resampling:
    """How two models' shared rows fall into the runs of a cross-validation."""

    runs: int
    repeats: float  # the runs that a case is tested in, on average
    test_to_training: float  # a run's test cases for each of its training cases
    folds_assumed: bool  # the runs do not show `test_to_training`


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
    resampling: Resampling | None = None

    @property
    def is_partial(self) -> bool:
        """Whether the rows are matched, but the two tests only overlap."""
        return bool(self.by) and not self.same_test_set

    @property
    def is_apart(self) -> bool:
        """Whether the two tests differ, and no rows are matched."""
        return not (self.by or self.same_test_set)
