"""ROC, precision-recall and gains curves, each with the line that guessing would give."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import GUIDE, SHARES, Pen
from reportgen.results import Curves

Lines = Sequence[tuple[Curves, Pen]]


def _recall_against(curves: Lines, field: str, title: str) -> Axes:
    axes = style.panel()
    style.frame(axes, SHARES, SHARES, title=title)
    style.plot(axes, [0, 1], [0, 1], **GUIDE.line)
    style.label(axes, 0.62, 0.52, "no skill", align="left", fontsize=7, alpha=0.8)
    for curve, pen in curves:
        style.plot(axes, [0, *getattr(curve, field)], [0, *curve.recall], **pen.line)
    return axes


def roc(curves: Lines) -> Axes:
    return _recall_against(curves, "fpr", "False positive rate")


def gains(curves: Lines) -> Axes:
    return _recall_against(curves, "flagged", "Share of cases reviewed, the likeliest first")


def precision_recall(curves: Lines) -> Axes:
    """Steps, since precision between two thresholds does not follow a straight line."""
    axes = style.panel()
    style.frame(axes, SHARES, SHARES, title="Recall")
    prevalences = sorted({curve.precision[-1] for curve, _ in curves})
    for prevalence in prevalences:
        style.plot(axes, [0, 1], [prevalence] * 2, **GUIDE.line)
    style.label(
        axes,
        0.02,
        prevalences[-1],
        "no skill",
        dy=6 if prevalences[-1] < 0.5 else -6,
        align="left",
        fontsize=7,
        alpha=0.8,
    )
    for curve, pen in curves:
        style.plot(
            axes,
            [0, *curve.recall],
            [curve.precision[0], *curve.precision],
            drawstyle="steps-pre",
            **pen.line,
        )
    return axes
