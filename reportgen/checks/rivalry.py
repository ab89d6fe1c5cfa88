"""Facts about how models stand to each other, which page one and the sections all go by."""

from dataclasses import dataclass, replace

from reportgen.checks import doubt
from reportgen.metrics import (
    FIGURES,
    gap_as_supported,
    in_prose,
    of_class,
    sign_of,
    without_classes,
)
from reportgen.metrics.changes import stated_gap, with_unit
from reportgen.results import Analysis, Comparison, Estimate, Limits, ModelResult, Task
from reportgen.stats import differences
from reportgen.stats.intervals import Level

CHECK_ID = "difference-not-significant"  # whose limits say what a lead is
OF_RANKING = dict.fromkeys(Task, "roc_auc_macro") | {Task.BINARY: "roc_auc"}


def alpha(limits: Limits) -> float:
    return limits[CHECK_ID]["alpha"]


def is_real(comparison: Comparison, limits: Limits) -> bool:
    """Whether a difference is more than chance."""
    return comparison.p_adjusted is not None and comparison.p_adjusted < alpha(limits)


@dataclass(frozen=True, kw_only=True)
class Edge:
    """How far one model is ahead of a rival on one metric, whichever way is the better."""

    model: str
    rival: str
    comparison: Comparison
    analysis: Analysis

    @property
    def estimate(self) -> Estimate:
        found = self.comparison.lead_of(self.model)
        return found if sign_of(self.comparison.metric) > 0 else found.negated()

    @property
    def bounds(self) -> tuple[float, float]:
        return doubt.bounds(self.estimate, self.analysis.confidence)

    @property
    def metric(self) -> str:
        metric = self.comparison.metric
        name = of_class(in_prose(metric), self.analysis, metric)
        return without_classes(name, self.comparison.without)

    def margin(self, limits: Limits) -> float:
        """The smallest lead that matters. Costs, losses and ratios have no fixed scale."""
        metric = FIGURES[self.comparison.metric]
        if metric.is_best_at_one:
            return limits[CHECK_ID]["margin"]
        behind = self.analysis.figure(metric.id, self.analysis.model(self.rival))
        return limits[CHECK_ID]["share"] * abs(behind.value if behind else 0)

    @property
    def amount(self) -> str:
        return with_unit(self.comparison.metric, self._figure(self.estimate.value))

    @property
    def range(self) -> str:
        return f"{self._figure(self.estimate.low)} to {self._figure(self.estimate.high)}"

    def limit(self, value: float) -> str:
        """A difference that is set and not measured, with its unit."""
        return stated_gap(self.comparison.metric, value, digits=2)

    def _figure(self, value: float) -> str:
        return gap_as_supported(self.comparison.metric, self.estimate, value)

    def reversed(self) -> "Edge":
        return replace(self, model=self.rival, rival=self.model)


def gap(analysis: Analysis, metric: str, *, model: ModelResult, rival: ModelResult) -> Edge | None:
    """None if the two were not compared on it. Two challengers of a champion are left out."""
    c = analysis.comparison(metric, model.name, rival.name)
    if c is None or not c.difference.defined:
        return None
    return Edge(model=model.name, rival=rival.name, comparison=c, analysis=analysis)


def gap_of_any(analysis: Analysis, metric: str, *, model: ModelResult, rival: ModelResult) -> Edge:
    """The tested gap or, without a test between the two, that of their own intervals."""
    if tested := gap(analysis, metric, model=model, rival=rival):
        return tested
    for c in analysis.basis.among_challengers:
        if c.metric == metric and {c.a, c.b} == {model.name, rival.name} and c.difference.defined:
            return Edge(model=model.name, rival=rival.name, comparison=c, analysis=analysis)
    x, y = analysis.figure(metric, model), analysis.figure(metric, rival)
    assert x and y
    level = Level(confidence=analysis.confidence)
    found = differences.mover(x.with_ends, y.with_ends, level)
    comparison = Comparison(
        a=model.name,
        b=rival.name,
        metric=metric,
        difference=Estimate.of(found.value, found.interval, differences.UNPAIRED),
        test=differences.UNPAIRED,
        p_value=found.p_value,
        p_adjusted=None,
    )
    return Edge(model=model.name, rival=rival.name, comparison=comparison, analysis=analysis)


def cases_behind(analysis: Analysis, a: str, b: str) -> float:
    """How many different cases a comparison rests on. Unmatched, those of the larger test set."""
    for pairing in analysis.pairings:
        if {pairing.a, pairing.b} == {a, b} and pairing.by:
            return pairing.shared / (pairing.resampling.repeats if pairing.resampling else 1)
    return max(analysis.model(a).tested, analysis.model(b).tested)
