"""A gate's outcome in words."""

from reportgen.metrics import METRICS, printed
from reportgen.results import GateOutcome
from reportgen.wording import group_name, plural, quoted

# (at, use) -> the condition on a metric
CONDITIONS = {
    ("test", "estimate"): "{metric} {limits}",
    ("test", "bound"): "{metric} {limits}, by its interval",
    ("deployment", "estimate"): "{metric} {limits} in deployment",
    ("deployment", "bound"): "{metric} {limits} in deployment, by its interval",
}


def condition(gate: GateOutcome) -> str:
    if gate.metric is None:
        findings = plural(gate.max or 0, "finding")
        if gate.severity == "critical":
            return f"At most {findings} at critical level"
        return f"At most {findings} at {gate.severity} level or worse"
    limits = [
        f"{side} {printed(gate.metric, limit)}"
        for side, limit in (("at least", gate.min), ("at most", gate.max))
        if limit is not None
    ]
    name = METRICS[gate.metric].name
    if gate.target is not None:
        name = f"{name} for {quoted(gate.target)}"
    return CONDITIONS[gate.at, gate.use].format(metric=name, limits=" and ".join(limits))


def whose(gate: GateOutcome) -> str:
    owner = gate.model or "the report"
    return f"{owner}, {group_name(gate.slice)}" if gate.slice else owner


def measured(gate: GateOutcome) -> str:
    if gate.value is None:
        return f"undefined: {gate.reason}" if gate.reason else "unbounded"
    if gate.metric is None:
        return f"{gate.value:.0f}"
    value = printed(gate.metric, gate.value)
    limits = [printed(gate.metric, limit) for limit in (gate.min, gate.max) if limit is not None]
    if gate.passed or value not in limits:
        return value
    under = gate.min is not None and gate.value < gate.min
    return f"just under {value}" if under else f"just over {value}"


def describe(gate: GateOutcome) -> str:
    return f"{condition(gate)} ({whose(gate)}: {measured(gate)})"
