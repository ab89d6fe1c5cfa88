"""Decide the spec's gates. What cannot be measured fails."""

import math
from collections.abc import Iterator, Mapping, Sequence

from reportgen.decision.gate_scope import needs_one_class
from reportgen.results import (
    Analysis,
    Estimate,
    Finding,
    Followed,
    GateOutcome,
    Metrics,
    ModelResult,
)
from reportgen.spec.model import Gate, slicing

TOLERANCE = 1e-12  # 7/10 meets a minimum of 0.7, whatever binary fractions say


def outcomes(
    gates: Sequence[Gate],
    analysis: Analysis,
    findings: Sequence[Finding],
    followed: Mapping[str, Followed],
) -> Iterator[GateOutcome]:
    for gate in gates:
        if gate.severity:
            counted = [f for f in findings if f.is_open and f.is_at_least(gate.severity)]
            count = sum(gate.model is None or gate.model in f.concerns for f in counted)
            yield _outcome(gate, Estimate.exactly(count), model=gate.model)
            continue
        for model in analysis.models:
            if gate.model in (None, model.name):
                one_class = followed.get(model.name) if needs_one_class(gate) else None
                yield from _on_model(gate, model, one_class)


def _on_model(gate: Gate, model: ModelResult, one_class: Followed | None) -> Iterator[GateOutcome]:
    """With `one_class`, its figures are judged in place of the whole model's."""
    figures, target = one_class or model, one_class.target if one_class else None

    def judged(metrics: Metrics, by: dict[str, str] | None = None) -> GateOutcome:
        absent = Estimate.undefined("this metric is not available for the model")
        found = metrics.get(str(gate.metric), absent)
        return _outcome(gate, found, model=model.name, by=by, target=target)

    if gate.slice is None:
        yield judged(figures.at_deployment if gate.at == "deployment" else figures.metrics)
        return
    parts = [part for part in model.slices if set(part.by) == set(slicing(gate.slice))]
    for part in parts:
        metrics = (
            one_class.slices.get(frozenset(part.by.items()), {}) if one_class else part.metrics
        )
        yield judged(metrics, part.by)
    if not parts:
        absent = Estimate.undefined("the model's data has no such slice")
        yield _outcome(gate, absent, model=model.name, target=target)


def _outcome(
    gate: Gate,
    found: Estimate,
    *,
    model: str | None,
    by: dict[str, str] | None = None,
    target: str | None = None,
) -> GateOutcome:
    """`low` is held against the minimum and `high` against the maximum."""
    low, high = (found.low, found.high) if gate.use == "bound" else (found.value, found.value)
    above = gate.min is None or low >= gate.min - TOLERANCE
    below = gate.max is None or high <= gate.max + TOLERANCE
    value = high if gate.min is None or (above and not below) else low
    return GateOutcome(
        metric=gate.metric,
        severity=gate.severity,
        min=gate.min,
        max=gate.max,
        model=model,
        slice=by,
        use=gate.use,
        at=gate.at,
        value=value if math.isfinite(value) else None,
        reason=found.reason,
        passed=above and below,
        target=target,
    )
