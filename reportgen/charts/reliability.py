"""The reliability diagram: what happened against what the model said."""

import numpy as np
from matplotlib.figure import Figure

from reportgen.charts import style
from reportgen.charts.style import GUIDE, Pen
from reportgen.results import Calibration
from reportgen.wording import rough_percent

CROWDED = 0.15  # the rate of outcomes below which the bins crowd into one corner
MARKS = (0, 0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1)


def reliability(found: Calibration, *, title: str, pen: Pen) -> Figure:
    """For a rare outcome both axes are square roots, or its bins would crowd into one corner."""
    figure, axes = style.panel(height=170)
    said = np.array([b.predicted for b in found.bins])
    seen, low, high = np.array(
        [(b.observed.value, b.observed.low, b.observed.high) for b in found.bins]
    ).T
    top = min(max(style.scale(0, max(said.max(), high.max()), steps=4)), 1)
    power, ticks = 1.0, style.scale(0, top, percent=True, steps=4, extend=False)
    if found.observed < CROWDED:
        power, ticks = 0.5, {0.0: "0%"}
        for mark in (m for m in MARKS if m <= top):
            if mark**power - max(ticks) > 0.12 * top**power:
                ticks[mark**power] = rough_percent(mark)
        title = f"{title} (square-root scales)"
    style.frame(axes, ticks, ticks, title=title, xlim=(0, top**power))
    axes.set_ylim(0, top**power)
    style.plot(axes, [0, top**power], [0, top**power], **GUIDE.line)
    x = np.clip(said, 0, 1) ** power
    style.plot(
        axes,
        np.repeat(x, 3),
        np.column_stack([low, high, low * np.nan]).ravel() ** power,
        color=pen.colour,
        linewidth=0.8,
    )
    style.plot(axes, x, seen**power, marker=pen.marker, markersize=3.2, **pen.line)
    return figure
