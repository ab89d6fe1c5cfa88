"""The look that all charts share.

A chart is a panel half a page wide, so two sit side by side in print and stack, still legible,
on a phone. Titles and keys are set by the page, where long names can wrap.

matplotlib's rcParams belong to the host program, whose other threads may be plotting. So they are
never changed: `plot` and `label` state every property that `svg` reads.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from reportgen.charts.sheet import AXES_FOR, POINTS, Room
from reportgen.wording import number

WIDTH, WIDE, HEIGHT = 240.0, 490.0, 150.0  # points
KEY_WIDTH = 62.0  # the right margin of a chart with end labels
FONT, LINE = 8.0, 9.0
MOST_LINES = 7
BREAKS = re.compile(r"[^ _/-]*[ _/-]+|[^ _/-]+")  # pieces after which a line may end
# A joiner, a letter of a flag or a skin tone: each makes one emoji of several.
JOINED_EMOJI = re.compile("[\u200d\U0001f1e6-\U0001f1ff\U0001f3fb-\U0001f3ff]")
INK = "#010101"  # replaced by the page's text colour
# Okabe and Ito's colour-blind-safe hues, darkened where needed to show on white and on black.
COLOURS = ("#1478b8", "#d55e00", "#009e73", "#c0609a", "#b8860b", "#4aa3d8", "#808080")
DASHES: tuple[tuple[float, ...], ...] = (
    (),
    (4, 1.6),
    (1, 1.3),
    (5, 1.4, 1, 1.4),
    (8, 2),
    (2.4, 2.4),
    (5, 1.2, 1, 1.2, 1, 1.2),
    (9, 1.5, 3, 1.5),
)
MARKERS = "osD^v"
LINE_DEFAULTS: dict[str, Any] = {
    "linestyle": "-",
    "linewidth": 1.3,
    "marker": "none",
    "fillstyle": "full",
    "markerfacecolor": "auto",
    "markeredgewidth": 1,
}
TEXT_DEFAULTS: dict[str, Any] = {"color": INK, "fontsize": FONT, "fontweight": "normal"}
ROUND_STEPS = (1, 2, 2.5, 5)  # between ticks, times a power of ten
STEP_SLACK = 1e-9  # a range that ends this near a tick, in steps, ends on it


@dataclass(frozen=True, kw_only=True)
class Pen:
    """How one series is drawn, the same in every chart."""

    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"
    alpha: float = 1.0
    width: float = 1.3

    @property
    def line(self) -> dict[str, Any]:
        style = (0, self.dashes) if self.dashes else "-"
        return {
            "color": self.colour,
            "linestyle": style,
            "alpha": self.alpha,
            "linewidth": self.width,
        }


GUIDE = Pen(colour=INK, dashes=(1, 2), alpha=0.6, width=0.8)


def model_pen(position: int) -> Pen:
    return Pen(
        colour=COLOURS[position % len(COLOURS)],
        dashes=DASHES[position % len(DASHES)],
        marker=MARKERS[position % len(MARKERS)],
    )


def neutral_pen(position: int) -> Pen:
    """For series that are not models."""
    return Pen(colour=INK, dashes=DASHES[position], marker=MARKERS[position], alpha=0.7, width=0.9)


def text_width(text: str) -> float:
    """A generous guess, since the reader's font is unknown."""

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "WM@…":
            return 1.0
        if letter in " .,:il|":
            return 0.3
        return 0.8 if letter in "mw%" else 0.7 if letter.isupper() else 0.56

    return FONT * sum(map(ems, text))


def wrapped(text: str, width: float, *, most: int = MOST_LINES) -> list[str]:
    """A name as lines of some width, broken between words where it can be.

    One that would take more than `most` loses its end; the tables have it whole.
    """
    lines = [""]
    for word in BREAKS.findall(text):
        for piece in word if text_width(word.rstrip()) > width else [word]:
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    lines = [line.strip() for line in lines]
    return [*lines[: most - 1], "…"] if len(lines) > most else lines


def height_of(names: Iterable[str], width: float) -> float:
    """The room that the tallest of some wrapped names needs."""
    return LINE * max((len(wrapped(name, width)) for name in names), default=1)


def needs_shaping(text: str) -> bool:
    """Whether its letters cannot be set one by one, as in Arabic, Hebrew and Indic scripts."""
    return bool(JOINED_EMOJI.search(text)) or any(
        unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c).startswith("M")
        for c in text
    )


def panel(
    *,
    width: float = WIDTH,
    height: float = HEIGHT,
    left: float = 30,
    right: float = 12,
    bottom: float = 28,
    top: float = 7,
    baseline: bool = True,
) -> Axes:
    """Margins are in points and fixed: measuring text would double the time a chart takes."""
    room = Room(width=width, height=height, left=left, right=right, bottom=bottom, top=top)
    axes = AXES_FOR.get()(room)
    axes.set_axis_off()
    if baseline:
        plot(axes, [0, 1], [0, 0], color=INK, linewidth=0.5, transform=axes.transAxes, zorder=2.5)
    return axes


def plot(axes: Axes, x: Any, y: Any, *, color: str, **style: Any) -> None:
    """A line through some points, or markers on them."""
    axes.plot(x, y, color=color, **LINE_DEFAULTS | style)


def label(
    axes: Axes,
    x: float,
    y: float,
    text: str,
    *,
    dx: float = 0,
    dy: float = 0,
    align: str = "center",
    **style: Any,
) -> None:
    """Text centred vertically on a data point, moved by some points."""
    style = TEXT_DEFAULTS | style
    rise = dy - 0.33 * style["fontsize"]
    shift = ScaledTranslation(dx / POINTS, rise / POINTS, axes.figure.dpi_scale_trans)
    axes.text(x, y, text, transform=axes.transData + shift, ha=align, va="baseline", **style)


def row_name(axes: Axes, x: float, y: float, name: str, *, width: float, dx: float = -4) -> None:
    """A name to the left of a point, on as many lines as it needs."""
    lines = wrapped(name, width)
    for i, line in enumerate(lines):
        label(axes, x, y, line, dx=dx, dy=LINE * ((len(lines) - 1) / 2 - i), align="right")


def rules(
    axes: Axes, *, xs: Sequence[float] = (), ys: Sequence[float] = (), alpha: float = 0.14
) -> None:
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    x = [v for at in xs for v in (at, at, np.nan)] + [v for _ in ys for v in (left, right, np.nan)]
    y = [v for _ in xs for v in (bottom, top, np.nan)] + [v for at in ys for v in (at, at, np.nan)]
    plot(axes, x, y, color=INK, alpha=alpha, linewidth=0.5, zorder=0)


def x_axis(axes: Axes, ticks: dict[float, str], title: str = "") -> None:
    """Tick labels as plain text: matplotlib's own ticks cost more than the rest of a chart."""
    (left, right), bottom = axes.get_xlim(), axes.get_ylim()[0]
    for at, text in ticks.items():
        label(axes, at, bottom, text, dy=-8, alpha=0.8)
    if title:
        label(axes, (left + right) / 2, bottom, title, dy=-20, alpha=0.8)


def y_axis(axes: Axes, ticks: dict[float, str]) -> None:
    rules(axes, ys=list(ticks))
    for at, text in ticks.items():
        label(axes, axes.get_xlim()[0], at, text, dx=-4, align="right", alpha=0.8)


def scale(
    low: float, high: float, *, percent: bool = False, steps: int = 5, extend: bool = True
) -> dict[float, str]:
    """Round ticks that cover a range or, unless `extend`, lie within it."""
    if not high - low > 1e-9 * max(abs(low), abs(high), 1e-9):
        high = low + (0.01 if percent else max(abs(low), 1))
    values = _round_values(low, high, steps)
    slack = (high - low) * 1e-9
    if not extend:
        values = [v for v in values if low - slack <= v <= high + slack]
    return {v: f"{number(100 * v, 6)}%" if percent else compact(v, 6) for v in values}


def _round_values(low: float, high: float, steps: int) -> list[float]:
    """The ticks of matplotlib's MaxNLocator, which cannot be kept from reading the rcParams.

    Their distance is the least that spans the range in `steps`, or less until two lie within it.
    """
    least = (high - low) / steps * (1 - STEP_SLACK)
    power = math.floor(math.log10(least))
    sizes = [step * 10.0**p for p in (power - 1, power, power + 1) for step in ROUND_STEPS]
    widest = min(size for size in sizes if size >= least)
    size = max(
        size
        for size in sizes
        if size <= widest
        and math.floor(high / size + STEP_SLACK) > math.ceil(low / size - STEP_SLACK)
    )
    first, last = math.floor(low / size + STEP_SLACK), math.ceil(high / size - STEP_SLACK)
    return [round(n * size, 2 - power) for n in range(first, last + 1)]


def compact(value: float, figures: int = 3) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e15 and abs(value) >= 1e4:
            return number(value / size, figures) + suffix
    return number(value, max(figures, 4) if abs(value) >= 1000 else figures)


SHARES = {0.0: "0%", 0.25: "25%", 0.5: "50%", 0.75: "75%", 1.0: "100%"}


def frame(
    axes: Axes,
    x: dict[float, str],
    y: dict[float, str],
    *,
    title: str,
    xlim: tuple[float, float] | None = None,
) -> None:
    axes.set_xlim(xlim or (min(x), max(x)))
    axes.set_ylim(min(y), max(y))
    x_axis(axes, x, title)
    y_axis(axes, y)


def end_labels(axes: Axes, ends: Sequence[tuple[float, str, Pen]], height: float) -> None:
    """A key to the right of the plot, each entry as near as it can be to its line's end.

    `height` is the plot's, in points.
    """
    bottom, top = axes.get_ylim()
    gap = (top - bottom) * (FONT + 1) / height
    ordered = sorted(ends, key=lambda end: end[0])
    spots = [end[0] for end in ordered]
    for i in range(len(spots)):
        spots[i] = max(spots[i], spots[i - 1] + gap if i else bottom + gap / 3)
    for i in reversed(range(len(spots))):
        spots[i] = min(spots[i], spots[i + 1] - gap if i + 1 < len(spots) else top)
    left, right = axes.get_xlim()
    for spot, (_, name, pen) in zip(spots, ordered, strict=True):
        plot(axes, right + (right - left) * np.array([0.025, 0.11]), [spot, spot], **pen.line)
        label(axes, right, spot, name, dx=19, align="left")


def within(x: np.ndarray, y: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """A line cut where it leaves the plot, since the SVG has no clipping."""
    outside = (y < low) | (y > high)
    edge, crossings = np.clip(y, low, high), np.flatnonzero(outside[1:] != outside[:-1])
    level = np.where(outside[crossings], edge[crossings], edge[crossings + 1])
    at = x[crossings] + np.diff(x)[crossings] * (level - y[crossings]) / np.diff(y)[crossings]
    return np.insert(x, crossings + 1, at), np.insert(
        np.where(outside, np.nan, y), crossings + 1, level
    )
