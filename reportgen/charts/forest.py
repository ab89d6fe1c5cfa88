"""Estimates with their intervals, a row for each metric or group and a mark for each series."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import GUIDE, Pen, label, text_width
from reportgen.results import Estimate

MARK = 6.0  # points of height for each series
ROW_PADDING = 8.0
TALLEST = 260
WIDEST_NAME = 101
BOTTOM = 15


@dataclass(frozen=True, kw_only=True)
class Row:
    name: str
    estimates: Sequence[Estimate | None]
    hollow: bool = False


def has_marks(rows: Iterable[Row]) -> bool:
    return any(e and e.defined for row in rows for e in row.estimates)


def _step(series: int, names: Iterable[str]) -> float:
    return max(series * MARK + ROW_PADDING, style.height_of(names, WIDEST_NAME) + 3)


def rows_that_fit(series: int, names: Iterable[str] = ()) -> int:
    return max(int(TALLEST / _step(series, names)), 1)


def forest(
    rows: Sequence[Row],
    *,
    pens: Sequence[Pen],
    percent: bool = False,
    guide: float | None = None,
    span: tuple[float, ...] = (),
) -> Axes:
    """`guide` marks one value with a line. `span` lists values that the axis must include."""
    step = _step(len(pens), (row.name for row in rows))
    left = min(max(text_width(row.name) for row in rows), WIDEST_NAME) + 9
    axes = style.panel(
        height=step * len(rows) + BOTTOM + 2, left=left, right=13, bottom=BOTTOM, top=2
    )
    ends = [v for row in rows for e in row.estimates if e and e.defined for v in (e.low, e.high)]
    ends += [*span, *([] if guide is None else [guide])]
    ticks = style.scale(
        min(ends, default=0), max(ends, default=1), percent=percent, steps=4 if left < 90 else 3
    )
    if max(ends, default=1) <= 1 < max(ticks) and max(ends, default=1) > 0.5:
        ticks = {at: text for at, text in ticks.items() if at < 0.9} | {
            1.0: "100%" if percent else "1"
        }
    axes.set_xlim(min(ticks), max(ticks))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    style.rules(
        axes, xs=list(ticks), ys=(np.arange(1, len(rows)) - 0.5).tolist() if len(pens) > 1 else []
    )
    style.x_axis(axes, ticks)
    if guide is not None:
        style.plot(axes, [guide, guide], axes.get_ylim(), **GUIDE.line)
    for y, row in enumerate(rows):
        style.row_name(axes, min(ticks), y, row.name, width=WIDEST_NAME, dx=-6)
    for position, pen in enumerate(pens):
        offset = (position - (len(pens) - 1) / 2) * MARK / step
        found = [
            (y + offset, e, row.hollow)
            for y, row in enumerate(rows)
            if (e := row.estimates[position])
        ]
        drawn = [(y, e, hollow) for y, e, hollow in found if e.defined]
        style.plot(
            axes,
            [v for _, e, _ in drawn for v in (e.low, e.high, np.nan)],
            [v for y, _, _ in drawn for v in (y, y, np.nan)],
            color=pen.colour,
            alpha=pen.alpha,
            linewidth=1,
        )
        for hollow in {h for _, _, h in drawn}:
            spots = np.array([(e.value, y) for y, e, h in drawn if h == hollow])
            style.plot(
                axes,
                *spots.T,
                marker=pen.marker,
                linestyle="none",
                color=pen.colour,
                alpha=pen.alpha,
                markersize=3.6,
                markeredgewidth=0.8,
                markerfacecolor="none" if hollow else pen.colour,
            )
        for spot, estimate, _ in found:
            if not estimate.defined:
                label(
                    axes, min(ticks), spot, "undefined", dx=2, align="left", fontsize=6.5, alpha=0.8
                )
    return axes
