"""Volume and metrics by period, and metrics by review."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import INK, Pen
from reportgen.results import Estimate, Period

Placed = Sequence[tuple[Mapping[int, Estimate], Pen]]  # each line by its places along the axis
HEIGHT = 105
OBSERVED = style.neutral_pen(0)


def _by_period(labels: Sequence[str], y: dict[float, str]) -> Axes:
    axes = style.panel(height=HEIGHT, right=20, bottom=15)
    shown = np.unique(
        np.linspace(0, len(labels) - 1, 4 if len(labels[0]) < 9 else 3).round().astype(int)
    )
    style.frame(
        axes, {int(i): labels[i] for i in shown}, y, title="", xlim=(-0.5, len(labels) - 0.5)
    )
    return axes


def volume(periods: Sequence[Period]) -> Axes:
    axes = _by_period(
        [p.label for p in periods], style.scale(0, max(p.rows for p in periods), steps=3)
    )
    for x, period in enumerate(periods):
        style.plot(
            axes,
            [x, x],
            [0, period.rows],
            color=INK,
            alpha=0.35,
            linewidth=min(140 / len(periods), 24),
        )
    return axes


def trend(series: Sequence[tuple[Sequence[Period], Pen]], *, metric: str, percent: bool) -> Axes:
    lines = [({p.label: p.metrics[metric] for p in own}, pen) for own, pen in series]
    return _lines(lines, percent=percent)


def forecasts(observed: Sequence[Period], series: Sequence[tuple[Sequence[Period], Pen]]) -> Axes:
    """One class's share as it was, and as each model's outputs led to expect."""
    seen = {p.label: p.forecast.observed for p in observed if p.forecast}
    expected = [
        ({p.label: Estimate.exactly(p.forecast.expected) for p in own if p.forecast}, pen)
        for own, pen in series
    ]
    return _lines([(seen, OBSERVED), *expected], percent=True)


def _lines(series: Sequence[tuple[Mapping[str, Estimate], Pen]], *, percent: bool) -> Axes:
    labels = sorted({label for estimates, _ in series for label in estimates})
    placed = [({labels.index(label): e for label, e in own.items()}, pen) for own, pen in series]
    return _bands(labels, placed, percent=percent, from_zero=True)


def reviews(labels: Sequence[str], series: Placed, *, percent: bool) -> Axes:
    """A metric from review to review. It moves by little, so the axis need not start at 0."""
    return _bands(labels, series, percent=percent, from_zero=False)


def _bands(labels: Sequence[str], series: Placed, *, percent: bool, from_zero: bool) -> Axes:
    known = [e for own, _ in series for e in own.values() if e.defined]
    ends = [end for e in known for end in (e.low, e.value, e.high) if np.isfinite(end)]
    low, high = 0 if from_zero else min(ends, default=0), max(ends, default=1)
    axes = _by_period(labels, style.scale(low, high, percent=percent, steps=4))
    for estimates, pen in (own for own in series if own[0]):
        x = list(estimates)
        value, low, high = np.array([(e.value, e.low, e.high) for e in estimates.values()]).T
        axes.fill_between(x, low, high, color=pen.colour, alpha=0.15 * pen.alpha, linewidth=0)
        style.plot(axes, x, value, marker=pen.marker, markersize=2, **pen.line)
    return axes
