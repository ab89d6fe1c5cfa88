"""Metrics against prevalence, from common on the left to very rare on the right."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from reportgen.charts import style
from reportgen.charts.style import GUIDE, Pen, label
from reportgen.results import Sensitivity
from reportgen.wording import number

HEIGHT, TOP, BOTTOM = 165, 20, 28


def sensitivity(found: Sensitivity, *, names: Mapping[str, str], pen: Pen) -> Figure:
    """`names` gives the metrics to draw; the first takes the model's pen and the rest are grey."""
    figure, axes = style.panel(height=HEIGHT, right=style.KEY_WIDTH, top=TOP, bottom=BOTTOM)
    x = -np.log10(found.prevalences)
    bands = {metric: found.bands[metric] for metric in names if metric in found.bands}
    lowest = min(min(band.low) for band in bands.values())
    decades = range(1, int(x[-1] + 1e-9) + 1, 1 + int(x[-1] // 5.5))
    ticks = {-np.log10(0.5): "50%"} | {d: f"{number(10.0 ** (2 - d))}%" for d in decades}
    y = style.SHARES if lowest > -0.05 else style.scale(lowest, 1, percent=True)
    style.frame(axes, ticks, y, title="Share of cases in the class (log scale)", xlim=(x[0], x[-1]))
    axes.set_ylim(min(y), 1)
    ends = []
    for position, (metric, band) in enumerate(bands.items()):
        own = (
            pen if metric == next(iter(names)) else style.neutral_pen(list(names).index(metric) - 1)
        )
        axes.fill_between(
            x, band.low, band.high, color=own.colour, alpha=0.2 if own is pen else 0.07, linewidth=0
        )
        style.plot(
            axes,
            x,
            band.value,
            **(replace(own, width=1.8) if own is pen else own).line,
            zorder=9 - position,
        )
        ends.append((band.value[-1], names[metric], own))
    style.end_labels(axes, ends, HEIGHT - TOP - BOTTOM)
    marks = [("tested", found.test_prevalence, 6), ("deployment", found.deployment_prevalence, 14)]
    for name, prevalence, rise in marks:
        if prevalence is not None:
            at = -np.log10(prevalence)
            style.plot(
                axes,
                [at, at],
                [min(y), 1 + (1 - min(y)) * (rise - 4) / (HEIGHT - TOP - BOTTOM)],
                **GUIDE.line,
            )
            label(axes, at, 1, name, dy=rise, fontsize=7, alpha=0.8)
    return figure
