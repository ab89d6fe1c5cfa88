"""One metric against prevalence, from common on the left to very rare on the right."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import GUIDE, Pen, label
from reportgen.results import AS_TESTED, DEPLOYED, Sensitivity
from reportgen.wording import number, rough_percent

TALL, SHORT, TOP, BOTTOM = 205, 150, 20, 28
NO_MODEL = style.neutral_pen(2)
MARKED = {AS_TESTED: ("tested", 6), DEPLOYED: ("deployment", 14)}  # each with its label's height
Followers = Sequence[tuple[Sensitivity, Pen]]


def sensitivity(models: Followers, *, metric: str, title: str, height: float) -> Axes:
    """Accuracy comes with that of never flagging, and the first model with its figures."""
    axes = style.panel(height=height, top=TOP, bottom=BOTTOM, right=16)
    first = models[0][0]
    every = -np.log10([share for found, _ in models for share in found.prevalences])
    left, right = every.min(), every.max()
    decades = range(1, int(right + 1e-9) + 1, 1 + int(right // 5.5))
    ticks = {-np.log10(0.5): "50%"} | {d: f"{number(10.0 ** (2 - d))}%" for d in decades}
    style.frame(axes, ticks, style.SHARES, title=title, xlim=(left, right))
    for found, pen in reversed(models):
        x, band = -np.log10(found.prevalences), found.bands[metric]
        axes.fill_between(x, band.low, band.high, color=pen.colour, alpha=0.16, linewidth=0)
        style.plot(axes, x, band.value, **replace(pen, width=1.9).line)
    if metric == "accuracy":
        shares = np.array(first.prevalences)
        style.plot(axes, -np.log10(shares), 1 - shares, **NO_MODEL.line)
    _mark(axes, first, models[0][1], metric=metric, plot_height=height - TOP - BOTTOM)
    return axes


def _mark(axes: Axes, found: Sensitivity, pen: Pen, *, metric: str, plot_height: float) -> None:
    for projection in (p for p in found.projections if p.label in MARKED):
        name, rise = MARKED[projection.label]
        at, value = -np.log10(projection.prevalence), projection.metrics[metric].value
        style.plot(axes, [at, at], [0, 1 + (rise - 4) / plot_height], **GUIDE.line)
        label(axes, at, 1, name, dy=rise, fontsize=7.5, alpha=0.8)
        style.plot(axes, at, value, color=pen.colour, marker=pen.marker, markersize=4)
        # Where the two marks are close, one figure goes above its line and one below.
        is_second = projection.label == DEPLOYED
        below = -18 if is_second and value > 0.9 else -9
        dy = 8 if value < (0.3 if is_second else 0.9) else below
        label(axes, at, value, rough_percent(value), dx=4, dy=dy, align="left", fontweight="bold")
