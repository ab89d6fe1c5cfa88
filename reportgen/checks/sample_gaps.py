"""What the checks on a model's samples share: the gap in skill between two of them."""

from dataclasses import dataclass

from reportgen.checks import doubt
from reportgen.checks.base import CannotTell, CheckInput
from reportgen.metrics import in_prose, told_apart
from reportgen.results import Estimate, SampleResult
from reportgen.stats import differences
from reportgen.stats.intervals import Level
from reportgen.wording import quoted

MEASURES = ("roc_auc", "balanced_accuracy")  # no class mix moves them


@dataclass(frozen=True, kw_only=True)
class Fall:
    """From one sample to another. It is negative where the model does better on the second."""

    metric: str
    higher: SampleResult
    lower: SampleResult
    size: Estimate
    p_value: float

    def is_shown(self, given: CheckInput, *, looks: int = 1) -> bool:
        is_material = self.size.value >= given.limits["fall"]
        return is_material and given.significant(self.p_value / 2, looks=looks)

    def at_most(self, given: CheckInput) -> float:
        return doubt.bounds(self.size, given.analysis.confidence)[1]

    def told(self, given: CheckInput) -> str:
        both = self.higher, self.lower
        figures = told_apart(self.metric, *(own.metrics[self.metric].value for own in both))
        first, second = (f"{x} {on(own, given)}" for x, own in zip(figures, both, strict=True))
        return f"{in_prose(self.metric)} is {first} and {second}"

    def unsettled(self, given: CheckInput, *, size: float) -> CannotTell:
        needed = doubt.cases_to_settle(
            cases=self.higher.rows + self.lower.rows,
            error=doubt.error_of(given, self.size.low, self.size.high),
            size=size,
            z=doubt.z_to_fire(given),
        )
        unsure = f"{self.told(given)}, which neither shows a fall that matters nor rules one out"
        return doubt.cannot_tell(unsure, needed, of="cases in the two samples together")


def on(own: SampleResult, given: CheckInput) -> str:
    return "in this test" if own is given.model.judged_sample else f"on {quoted(own.name)}"


def unseen(given: CheckInput) -> list[SampleResult]:
    """The samples with outcomes that the model was not fitted on, the judged one last."""
    every = (*given.model.samples, given.model.judged_sample)
    return [own for own in every if own and not (own.training or own.outlook)]


def fall(given: CheckInput, higher: SampleResult, lower: SampleResult) -> Fall | None:
    """On the first measure that both have. None unless they have the same classes."""
    for metric in MEASURES if higher.absent == lower.absent else ():
        first, second = higher.metrics.get(metric), lower.metrics.get(metric)
        if first and second and first.defined and second.defined:
            level = Level(confidence=given.analysis.confidence)
            gap = differences.mover(first.with_ends, second.with_ends, level)
            size = Estimate.of(gap.value, gap.interval, "")
            return Fall(metric=metric, higher=higher, lower=lower, size=size, p_value=gap.p_value)
    return None
