"""A chart as one matplotlib Figure, with the title and the key that a page would set."""

import io
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from reportgen.charts import style
from reportgen.charts.sheet import AXES_FOR, POINTS, Room
from reportgen.charts.style import FONT, INK, WIDE, WIDTH
from reportgen.charts.svg import Picture, Swatch

Titled = tuple[str, Picture]
DPI = 150
MARGIN, GAP, LINE = 12.0, WIDE - 2 * WIDTH, 11.5  # points
NARROW = 290.0  # the width around a lone panel
TITLE_FONT = 9.0
SPREAD = 1.12  # the letters of matplotlib's own font are so much wider than a page's
HANDLE = 44.0  # the room for a sample of a pen in the key, with the space around it
# Users' text stays text, whatever the host's rcParams say.
PLAIN: dict[str, Any] = {"usetex": False, "parse_math": False}


class ChartFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been used."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def whole(title: str, rows: Sequence[Sequence[Titled]], key: Mapping[str, Swatch]) -> Figure:
    """Each of the `rows` holds the panels that stand side by side."""
    is_lone = all(len(row) == 1 and row[0][1].width <= WIDTH for row in rows)
    width = NARROW if is_lone else WIDE
    heading = _lines(title, width * FONT / TITLE_FONT)
    across = max(int(width / (HANDLE + SPREAD * max(map(style.text_width, key), default=0))), 1)
    names = [_lines(name, width - HANDLE) for name in key]
    key_height = LINE * math.ceil(len(key) / across) * max(map(len, names), default=0)
    height = 2 * MARGIN + LINE * len(heading) + GAP / 3 + key_height + sum(map(_height, rows))
    size = ((width + 2 * MARGIN) / POINTS, height / POINTS)
    figure = ChartFigure(figsize=size, dpi=DPI, facecolor="white")
    figure.set_layout_engine("none")

    def spot(y: float) -> tuple[float, float]:
        return MARGIN / (width + 2 * MARGIN), y / height

    top = height - MARGIN
    x, y = spot(top)
    figure.suptitle(
        "\n".join(heading), x=x, y=y, ha="left", va="top", fontsize=TITLE_FONT, color=INK
    )
    top -= LINE * len(heading) + GAP / 3
    if key:
        _legend(figure, list(key.values()), names, at=spot(top), across=across)
    top -= key_height
    for row in rows:
        for place, panel in enumerate(row):
            _draw(figure, panel, x=MARGIN + place * (WIDTH + GAP), top=top - _head(row))
        top -= _height(row)
    for text in figure.findobj(Text):
        text.set(**PLAIN)
    return figure


def _lines(text: str, width: float) -> list[str]:
    return style.wrapped(text, width / SPREAD, most=len(text)) if text else []


def _head(row: Sequence[Titled]) -> float:
    """The room above a row's panels, for their titles."""
    return GAP + LINE * max(len(_title(panel)) for panel in row)


def _title(panel: Titled) -> list[str]:
    return _lines(panel[0], 0.9 * panel[1].width)  # bold letters are wider


def _height(row: Sequence[Titled]) -> float:
    return _head(row) + max(picture.height for _, picture in row)


def _draw(figure: Figure, panel: Titled, *, x: float, top: float) -> None:
    picture = panel[1]
    assert picture.again
    token = AXES_FOR.set(partial(_titled_axes, figure, _title(panel), x=x, y=top - picture.height))
    try:
        axes = picture.again()
    finally:
        AXES_FOR.reset(token)
    drawn: list[Artist] = [*axes.collections, *axes.patches, *axes.lines]
    for artist in drawn:
        artist.set_clip_on(False)
    for line in axes.lines:  # as an SVG has them
        line.set(solid_capstyle="butt", markeredgecolor=line.get_color())


def _titled_axes(figure: Figure, title: Sequence[str], room: Room, *, x: float, y: float) -> Axes:
    axes = figure.add_axes(room.plot_area(figure, x=x, y=y))
    axes.set_title(
        "\n".join(title),
        x=-room.left / (room.width - room.left - room.right),
        y=1,
        pad=room.top + 3,
        ha="left",
        fontsize=FONT,
        fontweight="bold",
        color=INK,
    )
    return axes


def _legend(
    figure: Figure,
    swatches: Sequence[Swatch],
    names: Sequence[Sequence[str]],
    *,
    at: tuple[float, float],
    across: int,
) -> None:
    def handle(swatch: Swatch) -> Line2D:
        look = style.LINE_DEFAULTS | swatch.pen.line
        if not swatch.is_line:
            look |= {"linestyle": "none", "marker": swatch.pen.marker, "markersize": 4}
        return Line2D([], [], **look)

    # Named afterwards, as some releases of matplotlib drop a label that starts with "_".
    legend = figure.legend(
        list(map(handle, swatches)),
        ["name"] * len(names),
        loc="upper left",
        bbox_to_anchor=at,
        ncols=across,
        frameon=False,
        fontsize=FONT,
        labelcolor=INK,
        borderpad=0.2,
        borderaxespad=0,
        labelspacing=0.4,
        handlelength=2.6,
    )
    for text, lines in zip(legend.get_texts(), names, strict=True):
        text.set_text("\n".join(lines))
