"""Where a panel's axes come from. A chart function asks for them, and whoever runs it decides."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

POINTS = 72  # to an inch


@dataclass(frozen=True, kw_only=True)
class Room:
    """A panel's size and the margins around its plot, in points."""

    width: float
    height: float
    left: float
    right: float
    bottom: float
    top: float

    def plot_area(
        self, figure: Figure, *, x: float = 0, y: float = 0
    ) -> tuple[float, float, float, float]:
        """In fractions of a figure in which the panel's lower left corner is at `x` and `y`."""
        across, up = POINTS * figure.get_size_inches()
        return (
            (x + self.left) / across,
            (y + self.bottom) / up,
            (self.width - self.left - self.right) / across,
            (self.height - self.bottom - self.top) / up,
        )


class _Scratch(threading.local):
    """One set of axes for each thread: making them takes as long as drawing a chart."""

    axes: Axes | None = None

    def wiped(self, room: Room) -> Axes:
        self.axes = axes = self.axes or Figure(dpi=POINTS).add_axes((0, 0, 1, 1))
        for artist in (*axes.collections, *axes.patches, *axes.lines, *axes.texts):
            artist.remove()
        assert isinstance(axes.figure, Figure)
        axes.figure.set_size_inches(room.width / POINTS, room.height / POINTS)
        axes.set_position(room.plot_area(axes.figure))
        return axes


# The default's axes last until the thread's next chart.
AXES_FOR: ContextVar[Callable[[Room], Axes]] = ContextVar("axes_for", default=_Scratch().wiped)
