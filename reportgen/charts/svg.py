"""A figure as SVG that is safe to inline any number of times.

It has no ids, no style sheet and no clipping, so charts cannot interfere with each other or with
a host page, and its ink is the page's text colour, so it follows light and dark themes.

It is written from the figure's artists. matplotlib's own SVG backend would need the rcParams and
the warning filters changed, and both belong to the whole process.
"""

import html
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ParamSpec

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_hex, to_rgba
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from reportgen.charts.style import INK, Pen

P = ParamSpec("P")
NAMESPACE = "http://www.w3.org/2000/svg"
ANCHORS = {"left": "start", "center": "middle", "right": "end"}
COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE4: "C"}
LONG_LINE = 128  # vertices; a line of so many loses those that do not show
UNSEEN = 1 / 9  # points
MARKER_SHAPES = {
    "o": "M9 5a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "s": "M9.4 2.4h5.2v5.2h-5.2z",
    "D": "M12 1.6l3.4 3.4l-3.4 3.4l-3.4-3.4z",
    "^": "M12 1.8l3.3 6h-6.6z",
    "v": "M12 8.2l3.3-6h-6.6z",
}


@dataclass(frozen=True, kw_only=True)
class Picture:
    """`body` is the markup inside the svg element. Sizes are in points."""

    width: float
    height: float
    body: str
    again: Callable[[], Axes] | None = field(default=None, compare=False)  # draws it anew

    @property
    def words(self) -> str:
        return " ".join(re.findall(r">([^<]+)</text>", self.body))

    def document(self, font: str, *, background: str | None = None) -> str:
        """A file of its own, which cannot take its font and colour from a page."""
        paper = f'<rect width="100%" height="100%" fill="{background}"/>' if background else ""
        return (
            f'<svg xmlns="{NAMESPACE}" width="{self.width:g}pt" height="{self.height:g}pt" '
            f'viewBox="0 0 {self.width:g} {self.height:g}" font-family="{html.escape(font)}" '
            f'color="#1c1c1c">{paper}{self.body}</svg>\n'
        )


@dataclass(frozen=True, kw_only=True)
class Swatch(Picture):
    pen: Pen
    is_line: bool


def draw(chart: Callable[P, Axes], *arguments: P.args, **options: P.kwargs) -> Picture:
    """Runs a chart function, and takes down its text, lines and filled shapes."""
    again = partial(chart, *arguments, **options)
    axes = again()
    width, height = map(float, axes.figure.bbox.size)
    drawn = {*axes.collections, *axes.patches, *axes.lines, *axes.texts}
    artists = sorted((a for a in axes.get_children() if a in drawn), key=Artist.get_zorder)
    downwards = Affine2D().scale(1, -1).translate(0, height)
    body = "".join(
        element
        for artist in artists
        for element in _elements(artist, artist.get_transform() + downwards)
    )
    return Picture(
        width=round(width, 1),
        height=round(height, 1),
        body=f'<g stroke-linejoin="round">{body}</g>',
        again=again,
    )


def _elements(artist: Artist, to_page: Transform) -> Iterator[str]:
    match artist:
        case Text():
            yield from _text(artist, to_page)
        case Line2D():
            yield from _stroke(artist, to_page)
            yield from _markers(artist, to_page)
        case Patch():
            yield from _path(artist.get_path(), to_page, _paint("fill", artist.get_facecolor()))
        case Collection():
            for path in artist.get_paths():
                yield from _path(path, to_page, _paint("fill", artist.get_facecolor()[0]))


def _text(text: Text, to_page: Transform) -> Iterator[str]:
    x, y = to_page.transform(text.get_position())
    if not (text.get_text() and math.isfinite(x + y)):
        return
    weight = "font-weight:700;" if text.get_fontweight() == "bold" else ""
    style = (
        f"{weight}font-size:{text.get_fontsize():g}px;"
        f"text-anchor:{ANCHORS[text.get_horizontalalignment()]};"
        f"{_paint('fill', text.get_color(), text.get_alpha())}"
    )
    place = f'x="{_short(x)}" y="{_short(y)}"'
    if turn := text.get_rotation():
        place += f' transform="rotate({-turn:g} {_short(x)} {_short(y)})"'
    yield f'<text {place} style="{style}">{html.escape(text.get_text())}</text>'


def _stroke(line: Line2D, to_page: Transform) -> Iterator[str]:
    if line.get_linestyle() == "None":
        return
    paint = _paint("stroke", line.get_color(), line.get_alpha())
    style = f"fill:none;{paint};stroke-width:{line.get_linewidth():g}"
    # No public method gives the dashes as they were stated.
    if dashes := line._unscaled_dash_pattern[1]:  # type: ignore[attr-defined]
        style += f";stroke-dasharray:{','.join(f'{dash:g}' for dash in dashes)}"
    path = line.get_path()
    path.simplify_threshold = UNSEEN
    yield from _path(path, to_page, style, simplify=len(path) >= LONG_LINE)


def _markers(line: Line2D, to_page: Transform) -> Iterator[str]:
    if line.get_marker() == "none":
        return
    marker, face = MarkerStyle(line.get_marker(), "full"), line.get_markerfacecolor()
    style = (
        f"{'fill:none' if face == 'none' else _paint('fill', face, line.get_alpha())};"
        f"{_paint('stroke', line.get_color(), line.get_alpha())};"
        f"stroke-width:{line.get_markeredgewidth():g};stroke-linejoin:{marker.get_joinstyle()}"
    )
    size = line.get_markersize()
    for x, y in to_page.transform(line.get_xydata()):
        placed = marker.get_transform() + Affine2D().scale(size, -size).translate(x, y)
        yield from _path(marker.get_path(), placed, style)


def _path(path: Path, to_page: Transform, style: str, *, simplify: bool = False) -> Iterator[str]:
    """Points that are not finite are left out, and break the line."""
    steps = [
        "z" if code == Path.CLOSEPOLY else " ".join([COMMANDS[code], *map(_short, points)])
        for points, code in path.iter_segments(to_page.get_affine(), simplify=simplify)
    ]
    if steps:
        yield f'<path d="{" ".join(steps)}" style="{style}"/>'


def _paint(part: str, colour: Any, alpha: float | None = None) -> str:
    """The colour of a fill or a stroke. Plain opacity would make a group of each in the PDF."""
    opacity = to_rgba(colour, alpha)[3]
    paint = f"{part}:{to_hex(colour).replace(INK, 'currentColor')}"
    return paint if opacity == 1 else f"{paint};{part}-opacity:{opacity:.3g}"


def _short(number: float) -> str:
    # Rounding twice settles a tie the same way, whichever side of it the arithmetic fell on.
    return f"{round(number, 6):z.2f}".rstrip("0").rstrip(".")


def swatch(pen: Pen, *, line: bool) -> Swatch:
    """A key's sample of a pen: its line, or its marker."""
    colour = pen.colour.replace(INK, "currentColor")
    dashes = f";stroke-dasharray:{','.join(map(str, pen.dashes))}" if pen.dashes else ""
    if line:
        shape = "M1 5H23"
        style = (
            f"fill:none;stroke:{colour};stroke-width:{pen.width};stroke-opacity:{pen.alpha}{dashes}"
        )
    else:
        shape, style = MARKER_SHAPES[pen.marker], f"fill:{colour};fill-opacity:{pen.alpha}"
    body = f'<path d="{shape}" style="{style}"/>'
    return Swatch(width=24, height=10, body=body, pen=pen, is_line=line)
