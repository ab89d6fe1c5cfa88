"""A value with its interval, and the kinds of number that JSON cannot hold as they are."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, NotRequired, TypeAlias

from pydantic import BeforeValidator, WithJsonSchema, model_serializer, model_validator
from typing_extensions import TypedDict

# Saved as null where it is not finite, and loaded from null as NaN.
Nullable: TypeAlias = Annotated[
    float,
    BeforeValidator(lambda value: math.nan if value is None else value),
    WithJsonSchema({"type": ["number", "null"]}),
]
Series: TypeAlias = tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Textbook:
    """The published interval that a modified one starts from."""

    low: float
    high: float
    method: str


class Defined(TypedDict):
    value: float
    low: Nullable
    high: Nullable
    method: str
    textbook: NotRequired[Textbook]
    caveats: NotRequired[tuple[str, ...]]


class Undefined(TypedDict):
    value: None
    reason: str


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A value with its interval, or the reason there is none.

    An undefined estimate holds NaN, so it is neither above nor below any limit.
    """

    value: float
    low: float
    high: float
    method: str
    reason: str = ""
    textbook: Textbook | None = None
    caveats: tuple[str, ...] = ()  # whole sentences on what the interval does not allow for

    @classmethod
    def of(cls, value: float, interval: tuple[float, float], method: str) -> "Estimate":
        """An estimate whose interval is stretched, if need be, to hold the value."""
        low, high = min(value, interval[0]), max(value, interval[1])
        return cls(value=float(value), low=float(low), high=float(high), method=method)

    @classmethod
    def exactly(cls, value: float, method: str = "") -> "Estimate":
        """A value that is given, or drawn, without an interval."""
        return cls.of(value, (value, value), method)

    @classmethod
    def undefined(cls, reason: str) -> "Estimate":
        return cls(value=math.nan, low=math.nan, high=math.nan, method="", reason=reason)

    @property
    def defined(self) -> bool:
        return not math.isnan(self.value)

    @property
    def with_ends(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high

    def negated(self) -> "Estimate":
        """For a difference: the same one, taken the other way round."""
        if not self.defined:
            return self
        return Estimate(value=-self.value, low=-self.high, high=-self.low, method=self.method)

    @model_serializer
    def _saved(self) -> Defined | Undefined:
        if not self.defined:
            return Undefined(value=None, reason=self.reason)
        saved = Defined(value=self.value, low=self.low, high=self.high, method=self.method)
        if self.textbook:
            saved["textbook"] = self.textbook
        if self.caveats:
            saved["caveats"] = self.caveats
        return saved

    @model_validator(mode="before")
    @classmethod
    def _loaded(cls, saved: Any) -> Any:
        if not isinstance(saved, dict):
            return saved
        if saved.get("value", math.nan) is None:
            return vars(cls.undefined(saved.get("reason", "")))
        unbounded = {"low": -math.inf, "high": math.inf}
        return {key: unbounded.get(key) if item is None else item for key, item in saved.items()}


Metrics: TypeAlias = dict[str, Estimate]
