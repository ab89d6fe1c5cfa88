"""The decision curve: net benefit against the risk at which one would act."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import Pen
from reportgen.results import NetBenefit


def decision_curve(curves: Sequence[tuple[NetBenefit, Pen]]) -> Axes:
    axes = style.panel()
    first = curves[0][0]
    top = 1000 * max(max(*curve.model, *curve.flag_everybody) for curve, _ in curves)
    y = style.scale(-top / 10, top) if top > 0 else style.scale(-1, 1)
    reach = max(curve.risks[-1] for curve, _ in curves)
    style.frame(
        axes,
        style.scale(0, reach, percent=True),
        y,
        title="Risk at which a case is worth acting on",
    )

    def plot(risks: Sequence[float], benefit: Sequence[float], pen: Pen) -> None:
        values = 1000 * np.array(benefit)
        style.plot(axes, *style.within(np.array(risks), values, min(y), max(y)), **pen.line)

    plot(first.risks, first.flag_everybody, style.neutral_pen(1))
    plot([0, reach], [0, 0], style.neutral_pen(0))
    for curve, pen in curves:
        plot(curve.risks, curve.model, pen)
    return axes
