"""Confusion matrices, shaded by row share so that a rare class shows as clearly as a common one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from reportgen.charts import style
from reportgen.charts.style import LINE, WIDE, WIDTH, Pen, label, text_width
from reportgen.results import ModelResult
from reportgen.wording import rough_percent

SHADES = 12
DARKEST = 0.55  # text must stay legible on it in both themes
FEW_CLASSES = 4  # up to which a cell has room for its share too
MOST_FLAT_LINES = 3
UPRIGHT = 84.0  # the most room for a column's name that is turned on its end
OUTCOMES = (("left alone", "false alarms"), ("missed", "found"))  # of two classes
THE_REST = "any other"


@dataclass(frozen=True, kw_only=True)
class Grid:
    rows: Sequence[str]
    columns: Sequence[str]
    counts: np.ndarray
    shares: np.ndarray  # of each row


def grid(model: ModelResult, classes: Sequence[str], shown: Sequence[int]) -> Grid:
    """The rows and columns of some classes, with one more column for all the others."""
    counts = np.array([model.confusion[i] for i in shown])
    mass = np.array([(model.weighted_confusion or model.confusion)[i] for i in shown], float)
    shares = mass / np.maximum(mass.sum(axis=1, keepdims=True), 1e-300)
    names, rest = [classes[i] for i in shown], np.setdiff1d(range(len(classes)), shown)

    def narrowed(cells: np.ndarray) -> np.ndarray:
        others = [cells[:, rest].sum(axis=1)] if len(rest) else []
        return np.column_stack([cells[:, shown], *others])

    columns = [*names, THE_REST] if len(rest) else names
    return Grid(rows=names, columns=columns, counts=narrowed(counts), shares=narrowed(shares))


def matrix(cells: Grid, *, pen: Pen) -> Axes:
    across, down = len(cells.columns), len(cells.rows)
    font = {2: 12.0, 3: 10.0}.get(across, 8.5)
    texts = [[f"{n:,}" for n in row] for row in cells.counts.tolist()]
    need = max(text_width(text) for row in texts for text in [*row, "99"]) * font / style.FONT + 4
    longest = max(*map(text_width, cells.rows), text_width("Actual")) + 7
    fits = min(longest, 80) + across * need <= WIDTH and (longest <= 80 or across <= 3)
    width, left = (WIDTH, min(longest, 80)) if fits else (WIDE, min(longest, 170))
    cell = min((width - left - 2) / across, 100)
    if need > cell:
        texts = [[style.compact(n, 2) for n in row] for row in cells.counts.tolist()]
    heads, is_upright = _column_heads(cells.columns, cell)
    rows = list(cells.rows)
    if heads is None:
        heads = [[str(i + 1)] for i in range(down)] + [["rest"]] * (across - down)
        rows = [f"{i + 1} {name}" for i, name in enumerate(rows)]
    room = max(map(len, heads)) * LINE
    if is_upright:
        room = max(text_width(line) for head in heads for line in head)
    least = {2: 46, 3: 34, 4: 28}.get(across, 18 if down <= 10 else 15)
    row = max(least, style.height_of(rows, left - 6) + 2)
    top, right = room + 17, width - left - across * cell
    axes = style.panel(
        width=width, height=down * row + top + 2, left=left, right=right, bottom=2, top=top
    )
    _shade(axes, cells.shares, pen)
    style.rules(axes, xs=list(range(across + 1)), ys=list(range(down + 1)))
    label(axes, across / 2, 0, "Predicted", dy=room + 11, alpha=0.8)
    label(axes, 0, 0, "Actual", dx=-4, dy=7, align="right", alpha=0.8)
    for j, head in enumerate(heads):
        _column_head(axes, j + 0.5, head, is_upright=is_upright)
    for i, name in enumerate(rows):
        style.row_name(axes, 0, i + 0.5, name, width=left - 6)
        for j in range(across):
            _fill_in(axes, cells, (i, j), text=texts[i][j], font=font)
    return axes


def _column_heads(names: Sequence[str], cell: float) -> tuple[list[list[str]] | None, bool]:
    """Each name's lines, and whether they stand upright. None where only numbers will fit."""
    words = (word.strip() for name in names for word in style.BREAKS.findall(name))
    flat = [style.wrapped(name, cell - 2) for name in names]
    most = MOST_FLAT_LINES if len(names) > 3 else style.MOST_LINES
    if max(map(text_width, words)) <= cell - 2 and max(map(len, flat)) <= most:
        return flat, False
    upright = [style.wrapped(name, UPRIGHT) for name in names]
    if max(map(len, upright)) * LINE <= cell and not any(map(style.needs_shaping, names)):
        return upright, True
    return None, False


def _column_head(axes: Axes, x: float, lines: Sequence[str], *, is_upright: bool) -> None:
    for i, line in enumerate(lines):
        if is_upright:
            dx = LINE * (i - (len(lines) - 1) / 2) + 3
            label(axes, x, 0, line, dx=dx, dy=6, align="left", rotation=90)
        else:
            label(axes, x, 0, line, dy=7 + LINE * (len(lines) - 1 - i))


def _fill_in(axes: Axes, cells: Grid, at: tuple[int, int], *, text: str, font: float) -> None:
    (i, j), across = at, len(cells.columns)
    x, y = j + 0.5, i + 0.5
    if across > FEW_CLASSES:
        if cells.counts[at]:
            label(axes, x, y, text, fontsize=font, fontweight="bold" if i == j else "normal")
        return
    share = rough_percent(cells.shares[at]) if cells.shares[i].any() else "no cases"
    label(axes, x, y, text, dy=11 if across == 2 else 5, fontsize=font, fontweight="bold")
    if across == 2:
        label(axes, x, y, OUTCOMES[i][j], dy=-2)
    label(axes, x, y, share, dy=-12 if across == 2 else -6)


def _shade(axes: Axes, shares: np.ndarray, pen: Pen) -> None:
    """One path for each shade: a shape for each cell would be slow, and a bitmap would blur."""
    down, across = shares.shape
    axes.set_xlim(0, across)
    axes.set_ylim(down, 0)
    # Among many classes the square root lets the small shares off the diagonal show.
    shades = np.ceil((np.sqrt(shares) if across > FEW_CLASSES else shares) * SHADES).astype(int)
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    for shade in np.unique(shades[shades > 0]):
        corners = np.argwhere(shades == shade)[:, None, ::-1] + square
        path, alpha = Path.make_compound_path_from_polys(corners), DARKEST * (shade - 0.4) / SHADES
        axes.add_artist(PathPatch(path, facecolor=pen.colour, alpha=alpha, linewidth=0))
