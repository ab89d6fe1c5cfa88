"""Groups of cases as rows of marks, told apart by shape as well as by colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from matplotlib.axes import Axes

from reportgen.charts import style
from reportgen.charts.style import INK, WIDTH, Pen, label

ACROSS, MOST_LINES = 40, 3
PITCH = WIDTH / ACROSS
HEAD = 17.0  # points of height for a group's words
SIDE = 0.36 * PITCH  # from a mark's centre to its edge
SQUARE = ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
CROSS = ((-1, -1), (1, 1), (math.nan, math.nan), (-1, 1), (1, -1))


@dataclass(frozen=True, kw_only=True)
class Heap:
    cases: float
    words: str
    mark: Literal["solid", "hollow", "cross"]


def cases_to_a_mark(most: float) -> int:
    """The smallest round number at which a heap of `most` cases fits."""
    least = most / (ACROSS * MOST_LINES)
    power: int = 10 ** max(math.floor(math.log10(max(least, 1))), 0)
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def marks_for(cases: float, unit: int) -> int:
    return max(round(cases / unit), 1) if cases else 0


def tallies(heaps: Sequence[Heap], *, room: Sequence[float], unit: int, pen: Pen) -> Axes:
    """`room` gives the cases to leave room for in each heap, so that panels line up."""
    heights = [HEAD + PITCH * math.ceil(marks_for(cases, unit) / ACROSS) for cases in room]
    height = sum(heights) + 2
    axes = style.panel(height=height, left=0, right=0, bottom=0, top=0, baseline=False)
    axes.set_xlim(0, WIDTH)
    axes.set_ylim(height, 0)
    top = 0.0
    for heap, own in zip(heaps, heights, strict=True):
        label(axes, 0.5, top + 11, heap.words, align="left", fontsize=9)
        spots = [
            ((i % ACROSS + 0.5) * PITCH, top + HEAD + (i // ACROSS + 0.5) * PITCH)
            for i in range(marks_for(heap.cases, unit))
        ]
        # One line draws all of a heap's marks: a solid one is a short, thick stroke.
        shape = {"solid": ((-1.15, 0), (1.15, 0)), "hollow": SQUARE, "cross": CROSS}[heap.mark]
        outline = [*shape, (math.nan, math.nan)]
        style.plot(
            axes,
            [x + SIDE * dx for x, _ in spots for dx, _ in outline],
            [y + SIDE * dy for _, y in spots for _, dy in outline],
            color=INK if heap.mark == "cross" else pen.colour,
            alpha=0.65 if heap.mark == "cross" else 1,
            linewidth=2.3 * SIDE if heap.mark == "solid" else 0.7,
        )
        top += own
    return axes
