"""The reliability diagram: what happened against what the model said."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import GUIDE, Pen
from reportgen.results import Calibration
from reportgen.wording import rough_percent

CROWDED = 0.15  # the rate of outcomes below which the bins crowd into one corner
MARKS = (0, 0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1)


def reliability(models: Sequence[tuple[Calibration, Pen]], *, title: str) -> Axes:
    """For a rare outcome both axes are square roots, or its bins would crowd into one corner."""
    axes = style.panel(height=170)
    reach = max(max(b.predicted, b.observed.high) for found, _ in models for b in found.bins)
    top = min(max(style.scale(0, reach, steps=4)), 1)
    power, ticks = 1.0, style.scale(0, top, percent=True, steps=4, extend=False)
    if max(found.observed for found, _ in models) < CROWDED:
        power, ticks = 0.5, {0.0: "0%"}
        for mark in (m for m in MARKS if m <= top):
            if mark**power - max(ticks) > 0.12 * top**power:
                ticks[mark**power] = rough_percent(mark)
        title = f"{title} (square-root scales)"
    style.frame(axes, ticks, ticks, title=title, xlim=(0, top**power))
    axes.set_ylim(0, top**power)
    style.plot(axes, [0, top**power], [0, top**power], **GUIDE.line)
    for found, pen in models:
        x = np.clip([b.predicted for b in found.bins], 0, 1) ** power
        rates = [(b.observed.value, b.observed.low, b.observed.high) for b in found.bins]
        seen, low, high = np.array(rates).T ** power
        bars = np.column_stack([low, high, low * np.nan]).ravel()
        style.plot(axes, np.repeat(x, 3), bars, color=pen.colour, alpha=0.6, linewidth=0.7)
        style.plot(axes, x, seen, marker=pen.marker, markersize=3.2, **pen.line)
    return axes
