"""Accuracy against coverage, as ever less confident answers are kept."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import GUIDE, Pen
from reportgen.results import Referral


def accuracy_by_coverage(curves: Sequence[tuple[Referral, Pen]], *, capacity: float | None) -> Axes:
    axes = style.panel(top=14)
    lowest = min(min(curve.low) for curve, _ in curves)
    y = style.scale(min(lowest, 0.95), 1, percent=True)
    style.frame(axes, style.SHARES, y, title="Share of cases answered, the surest first")
    if capacity:
        style.plot(axes, [1 - capacity] * 2, [min(y), max(y)], **GUIDE.line)
        style.label(axes, 1 - capacity, max(y), "capacity", dy=6, fontsize=7, alpha=0.8)
    for curve, pen in curves:
        axes.fill_between(
            curve.coverage, curve.low, curve.high, color=pen.colour, alpha=0.16, linewidth=0
        )
        style.plot(axes, curve.coverage, curve.accuracy, **pen.line)
        if cut := curve.at_capacity:
            style.plot(
                axes,
                cut.coverage.value,
                cut.accuracy.value,
                color=pen.colour,
                marker=pen.marker,
                markersize=4,
            )
    return axes
