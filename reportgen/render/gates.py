"""A gate's outcome in words."""

from reportgen.metrics import FIGURES, printed, sign_of, told_apart
from reportgen.metrics.changes import stated_gap
from reportgen.results import GateOutcome
from reportgen.wording import group_name, plural, quoted

# (at, use) -> the condition on a metric
CONDITIONS = {
    ("test", "estimate"): "{metric} {limits}",
    ("test", "bound"): "{metric} {limits}, by its interval",
    ("deployment", "estimate"): "{metric} {limits} in deployment",
    ("deployment", "bound"): "{metric} {limits} in deployment, by its interval",
}
THAN = {"champion": "the champion's", "previous": "at the last review"}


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
    if gate.against:
        loss = f"no more than {stated_gap(gate.metric, gate.worse_by)}" if gate.worse_by else "no"
        limits = [f"{loss} worse than {THAN[gate.against]}"]
    name = FIGURES[gate.metric].name
    if gate.target is not None:
        name = f"{name} for {quoted(gate.target)}"
    if gate.cases and gate.metric != "coverage":
        name = f"{name} on {gate.cases} cases"
    return CONDITIONS["test" if gate.at == "answered" else gate.at, gate.use].format(
        metric=name, limits=" and ".join(limits)
    )


def whose(gate: GateOutcome) -> str:
    owner = gate.model or "the report"
    if gate.sample is not None:
        return f"{owner}, on {quoted(gate.sample)}"
    return f"{owner}, {group_name(gate.slice)}" if gate.slice else owner


def measured(gate: GateOutcome) -> str:
    if gate.value is None:
        return f"undefined: {gate.reason}" if gate.reason else "unbounded"
    if gate.metric is None:
        return f"{gate.value:.0f}"
    if gate.against:
        on = f", on the {plural(gate.shared, 'case')} that both have" if gate.shared else ""
        return _change(gate, gate.metric, gate.value) + on
    value = printed(gate.metric, gate.value)
    limits = [printed(gate.metric, limit) for limit in (gate.min, gate.max) if limit is not None]
    if gate.passed or value not in limits:
        return value
    under = gate.min is not None and gate.value < gate.min
    return f"just under {value}" if under else f"just over {value}"


def _change(gate: GateOutcome, metric: str, change: float) -> str:
    """As in "21 points worse; it went from 80% to 59%"."""
    loss, figures = -sign_of(metric) * change, 2
    while figures < 6 and not gate.passed and _rounded(loss, figures) <= (gate.worse_by or 0):
        figures += 1  # a loss that fails never prints as one that would pass
    size = stated_gap(metric, abs(_rounded(loss, figures)))
    told = f"{size} {'worse' if loss > 0 else 'better'}" if loss else "no change"
    if gate.use == "bound":
        told = f"up to {told}" if loss > 0 else f"at worst {told}"
    if gate.before is None or gate.after is None or gate.before == gate.after:
        return told
    before, after = told_apart(metric, gate.before, gate.after)
    return f"{told}; it went from {before} to {after}"


def _rounded(value: float, figures: int) -> float:
    return float(f"{value:.{figures}g}")


def room(gate: GateOutcome) -> float:
    """How far a measured figure is on the right side of its limit."""
    value = gate.value or 0
    if gate.against:
        return (gate.worse_by or 0) + sign_of(str(gate.metric)) * value
    sides = ((gate.min, 1), (gate.max, -1))
    return min(way * (value - limit) for limit, way in sides if limit is not None)


def describe(gate: GateOutcome) -> str:
    return f"{condition(gate)} ({whose(gate)}: {measured(gate)})"
