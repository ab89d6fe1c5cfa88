"""Volume and metrics by period."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.charts import style
from reportgen.charts.style import INK, Pen
from reportgen.results import Period

HEIGHT = 105


def _by_period(labels: Sequence[str], y: dict[float, str]) -> tuple[Figure, Axes]:
    figure, axes = style.panel(height=HEIGHT, right=20, bottom=15)
    shown = np.unique(
        np.linspace(0, len(labels) - 1, 4 if len(labels[0]) < 9 else 3).round().astype(int)
    )
    style.frame(
        axes, {int(i): labels[i] for i in shown}, y, title="", xlim=(-0.5, len(labels) - 0.5)
    )
    return figure, axes


def volume(periods: Sequence[Period]) -> Figure:
    figure, axes = _by_period(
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
    return figure


def trend(series: Sequence[tuple[Sequence[Period], Pen]], *, metric: str) -> Figure:
    labels = sorted({period.label for periods, _ in series for period in periods})
    highest = max(
        (e.high for periods, _ in series for p in periods if (e := p.metrics[metric]).defined),
        default=1,
    )
    figure, axes = _by_period(labels, style.scale(0, highest, percent=True, steps=4))
    for periods, pen in series:
        x = [labels.index(period.label) for period in periods]
        value, low, high = np.array(
            [(e.value, e.low, e.high) for e in (p.metrics[metric] for p in periods)]
        ).T
        axes.fill_between(x, low, high, color=pen.colour, alpha=0.15 * pen.alpha, linewidth=0)
        style.plot(axes, x, value, marker=pen.marker, markersize=2, **pen.line)
    return figure
