"""Decide the spec's gates. What cannot be measured fails."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reportgen.metrics import sign_of
from reportgen.results import Estimate, Finding, GateFigure, GateOutcome
from reportgen.spec.rules import Gate

TOLERANCE = 1e-12  # 7/10 meets a minimum of 0.7, whatever binary fractions say


def outcomes(
    gates: Sequence[Gate], findings: Sequence[Finding], gated: Mapping[int, Sequence[GateFigure]]
) -> Iterator[GateOutcome]:
    """`gated` has the figures of each gate on a metric, by its position."""
    for position, gate in enumerate(gates):
        if gate.severity:
            counted = [f for f in findings if f.is_open and f.is_at_least(gate.severity)]
            count = sum(gate.model is None or gate.model in f.concerns for f in counted)
            yield _outcome(gate, Estimate.exactly(count), model=gate.model)
        for figure in gated[position]:
            yield replace(
                _outcome(gate, figure.estimate, model=figure.model),
                slice=figure.by,
                target=figure.target,
                sample=figure.sample,
                shared=figure.shared,
                cases=figure.cases,
                before=_finite(figure.before),
                after=_finite(figure.after),
            )


def _limits(gate: Gate) -> tuple[float | None, float | None]:
    """The least and the most that pass. A change is limited only on its worse side."""
    if not gate.against:
        return gate.min, gate.max
    loss = gate.worse_by or 0
    return (-loss, None) if sign_of(str(gate.metric)) > 0 else (None, loss)


def _outcome(gate: Gate, found: Estimate, *, model: str | None) -> GateOutcome:
    """`low` is held against the least that passes, and `high` against the most."""
    least, most = _limits(gate)
    low, high = (found.low, found.high) if gate.use == "bound" else (found.value, found.value)
    above = least is None or low >= least - TOLERANCE
    below = most is None or high <= most + TOLERANCE
    return GateOutcome(
        metric=gate.metric,
        severity=gate.severity,
        min=gate.min,
        max=gate.max,
        model=model,
        slice=None,
        use=gate.use,
        at=gate.at,
        value=_finite(high if least is None or (above and not below) else low),
        reason=found.reason,
        passed=above and below,
        against=gate.against,
        worse_by=(gate.worse_by or 0) if gate.against else None,
    )


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
