"""Charts along the score axis: metrics, the two classes' scores, and cost."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import GUIDE, INK, Pen, label
from reportgen.results import Costs, Sweep
from reportgen.wording import rough_percent

TOP, BOTTOM, RIGHT = 14, 28, style.KEY_WIDTH
PLOT_HEIGHT = style.HEIGHT - TOP - BOTTOM


class Mark(NamedTuple):
    at: float
    name: str


def _along_scores(
    sweep: Sweep, y: dict[float, str], *, title: str, threshold: Mark | None, right: float = RIGHT
) -> Axes:
    axes = style.panel(right=right, top=TOP, bottom=BOTTOM)
    low, high = sweep.thresholds[0], sweep.thresholds[-1]
    style.frame(axes, style.scale(low, high, extend=False), y, title=title, xlim=(low, high))
    if threshold is not None and low <= threshold.at <= high:
        style.plot(axes, [threshold.at] * 2, [min(y), max(y)], **GUIDE.line)
        label(axes, threshold.at, max(y), threshold.name, dy=6, fontsize=7, alpha=0.8)
    return axes


def metrics(sweep: Sweep, *, threshold: Mark | None, pen: Pen) -> Axes:
    axes = _along_scores(sweep, style.SHARES, title="Threshold", threshold=threshold)
    lines = {
        "Precision": (sweep.precision, pen),
        "Recall": (sweep.recall, style.neutral_pen(0)),
        "F1": (sweep.f1, style.neutral_pen(1)),
    }
    for values, own in lines.values():
        style.plot(axes, sweep.thresholds, values, **own.line)
    # The lines all end near zero, so their key goes at the top.
    style.end_labels(
        axes,
        [(1 - i / 9, name, own) for i, (name, (_, own)) in enumerate(lines.items())],
        PLOT_HEIGHT,
    )
    return axes


def histograms(sweep: Sweep, *, threshold: Mark | None, pen: Pen) -> Axes:
    """Positives above the line and negatives below, each on its own scale."""
    sides = {1: sweep.positive_shares, -1: sweep.negative_shares}
    tops = {
        sign: min(max(style.scale(0, max(shares), steps=3)), 1) for sign, shares in sides.items()
    }
    y = {sign * part: rough_percent(part * tops[sign]) for sign in sides for part in (0, 0.5, 1)}
    axes = _along_scores(sweep, y, title="Score", threshold=threshold, right=12)
    for sign, colour, alpha in ((1, pen.colour, 0.75), (-1, INK, 0.35)):
        heights = sign * np.array(sides[sign]) / tops[sign]
        axes.stairs(heights, sweep.edges, fill=True, color=colour, alpha=alpha, linewidth=0)
    return axes


def cost(sweep: Sweep, costs: Costs, *, threshold: Mark | None, pen: Pen) -> Axes:
    simple = {"flag none": 1000 * costs.flag_nobody, "flag all": 1000 * costs.flag_everybody}
    # The dearer of the two simple rules can be so dear that it would flatten the curve.
    ceiling = 1000 * min(
        max(costs.curve),
        max(2.5 * min(costs.flag_nobody, costs.flag_everybody), 1.2 * costs.current),
    )
    y = style.scale(0, max(ceiling, min(simple.values())))
    axes = _along_scores(sweep, y, title="Threshold", threshold=threshold)
    curve = 1000 * np.array(costs.curve)
    style.plot(axes, *style.within(np.array(sweep.thresholds), curve, 0, max(y)), **pen.line)
    ends = []
    for position, (name, value) in enumerate(simple.items()):
        own = style.neutral_pen(position)
        if value <= max(y):
            style.plot(axes, axes.get_xlim(), [value] * 2, **own.line)
        ends.append((min(value, max(y)), f"{name} ↑" if value > max(y) else name, own))
    style.end_labels(axes, ends, PLOT_HEIGHT)
    if (
        costs.cheapest_threshold is not None
        and sweep.thresholds[0] <= costs.cheapest_threshold <= sweep.thresholds[-1]
    ):
        style.plot(
            axes,
            costs.cheapest_threshold,
            1000 * costs.cheapest,
            marker=pen.marker,
            linestyle="none",
            color=pen.colour,
            markersize=4,
        )
    return axes
