"""Horizontal bars with their figures: class balance, costs, counts of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import Pen, label, text_width

ROW = 14


@dataclass(frozen=True, kw_only=True)
class Bar:
    name: str
    value: float
    text: str
    pen: Pen


def bars(rows: Sequence[Bar], *, among: Sequence[Bar] = (), top: float = 0) -> Axes:
    """`among` holds all the bars of a chart that spans several panels, for a common scale."""
    among = among or rows
    left = min(max(text_width(row.name) for row in among) + 6, 110)
    right = max(text_width(row.text) for row in among) + 6
    step = max(ROW, style.height_of((row.name for row in among), left - 5) + 3)
    axes = style.panel(
        height=step * len(rows) + 4, left=left, right=right, bottom=2, top=2, baseline=False
    )
    axes.set_xlim(0, top or max(row.value for row in among) or 1)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    style.rules(axes, xs=[0], alpha=0.6)
    for y, row in enumerate(rows):
        pen = row.pen
        style.plot(
            axes, [0, row.value], [y, y], color=pen.colour, alpha=0.7 * pen.alpha, linewidth=ROW - 5
        )
        style.row_name(axes, 0, y, row.name, width=left - 5)
        label(axes, row.value, y, row.text, dx=3, align="left")
    return axes
