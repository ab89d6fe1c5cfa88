"""The spec's rules: gates to meet, findings that are accepted, and answers to the others."""

import datetime
from typing import Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from reportgen.results import Severity
from reportgen.spec.fields import CheckId, GatedId, Slicing, SpecBlock, context_of, key
from reportgen.spec.values import Name, Number, Text

EVERY = "every"  # as a gate's `class`


class Gate(SpecBlock):
    """A condition the report must meet. An undefined metric fails its gate."""

    metric: GatedId | None = key(
        "A metric id or synonym; or `psi`, `impact_ratio`, or `cost` (for 1,000 cases)."
    )
    severity: Severity | None = key("Counts unwaived findings of this severity or worse.")
    min: Number | None = key("The lowest value that passes.")
    max: Number | None = key("The highest value that passes.")
    against: Literal["champion", "previous"] | None = key(
        "Limits the change from the `champion` or the `previous` review, in place of the level."
    )
    worse_by: Number | None = key(
        "With `against`: the largest loss that passes, in the metric's own units and direction. "
        "Default: 0."
    )
    model: Name | None = key("Default: every model, or with `against: champion` every other.")
    label: Name | None = key("One class against the rest, or `every` class in turn.", alias="class")
    slice: Slicing | None = key("One of `slices`: every value of it must pass.")
    use: Literal["estimate", "bound"] = key(
        "`bound`: the interval's unfavourable end. Of a change, that tests non-inferiority.",
        "estimate",
    )
    at: Literal["test", "deployment", "answered"] = key(
        "`deployment`: as projected there. `answered`: on answered cases, where otherwise no "
        "answer counts as a miss.",
        "test",
    )

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        low, high = context_of(info).vocabulary.ranges.get(self.metric or "", (0, float("inf")))
        for limit in (v for v in (self.min, self.max) if v is not None and not low <= v <= high):
            raise ValueError(
                f"{limit:g} is outside the range {low:g} to {high:g}. For a percentage, add %."
            )
        if (self.metric is None) == (self.severity is None):
            raise ValueError("a gate needs `metric` or `severity`. Give exactly one.")
        if self.severity and (
            self.max is None or self.model_fields_set - {"severity", "max", "model"}
        ):
            raise ValueError("a severity gate takes `max` and, if you like, `model`. Write max: 0.")
        if self.against or self.worse_by is not None:
            return self._of_a_change(widest=high - low)
        if self.min is None and self.max is None:
            raise ValueError("the gate has no limit. Add `min` or `max`.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing can pass. Swap them.")
        return self

    def _of_a_change(self, *, widest: float) -> Self:
        if self.against is None:
            raise ValueError("`worse_by` needs `against`. Write against: champion, or previous.")
        if self.min is not None or self.max is not None:
            raise ValueError(
                "`against` limits a change, and `min` and `max` a level. Write a gate for each."
            )
        if (self.worse_by or 0) < 0:
            raise ValueError("`worse_by` is the size of a loss. Write it without a minus sign.")
        if (self.worse_by or 0) >= widest:
            raise ValueError(
                f"no loss can be more than {self.worse_by:g}, so the gate cannot fail. For "
                "percentage points, add %."
            )
        return self


class Waiver(SpecBlock):
    """Accepts a finding. It stays visible, with the reason, and no gate counts it."""

    check: CheckId = Field(description="The check's id.")
    reason: Text = Field(description="Why it is acceptable.", pattern=r"\S")
    model: Name | None = key("Default: every model.")
    slice: Slicing | None = key(
        "Only the finding for this column, or for this intersection. Default: every column."
    )


class Response(SpecBlock):
    """An answer to a finding. Unlike a waiver, it leaves the finding open, and gates count it."""

    check: CheckId = Field(description="The check's id.")
    response: Text = Field(description="What is being done about it.", pattern=r"\S")
    owner: Name | None = key("Who answers for that.")
    due: datetime.date | None = key("After this date, a finding that is still open is overdue.")
    model: Name | None = key("Default: every model.")
    slice: Slicing | None = key(
        "Only the finding for this column, or for this intersection. Default: every column."
    )
