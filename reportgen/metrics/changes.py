"""A figure's change in words, the same wherever it is told."""

import math

from reportgen.metrics import FIGURES, gap_as_supported, in_prose, sign_of, told_apart
from reportgen.results import Analysis, Movement
from reportgen.wording import in_points, number, quoted
from reportgen.wording.groups import where


def loss(moved: Movement) -> float:
    """How much worse the figure is, in its own direction. A gain is negative."""
    return -sign_of(moved.metric) * moved.change.value


def figure_of(moved: Movement, analysis: Analysis) -> str:
    """As in "recall for “cat”". Of two classes, the two recalls go by their own names."""
    if moved.target is None or moved.target == analysis.positive:
        return in_prose(moved.metric)
    if analysis.positive and moved.metric == "recall":
        return "specificity"
    return f"{in_prose(moved.metric)} for {quoted(moved.target)}"


def subject(moved: Movement, analysis: Analysis) -> str:
    figure = figure_of(moved, analysis)
    return f"{figure} {where(moved.by)}" if moved.by else figure


def gap(moved: Movement, value: float) -> str:
    """A difference on the movement's scale, with its unit."""
    figure = gap_as_supported(moved.metric, moved.change, value)
    return in_points(figure) if FIGURES[moved.metric].percent else figure


def stated_gap(metric: str, value: float) -> str:
    """A difference that is set and not measured, with its unit."""
    return in_points(number(100 * value, 6)) if FIGURES[metric].percent else number(value, 6)


def went(moved: Movement, analysis: Analysis) -> str:
    """As in "recall where sex is f fell from 80% to 59%"."""
    figure, change = subject(moved, analysis), moved.change.value
    way = "fell" if change < 0 else "rose"
    if math.isnan(moved.before):
        return f"{figure} {way} by {gap(moved, abs(change))}" if change else f"{figure} is equal"
    before, after = told_apart(moved.metric, moved.before, moved.after)
    if before == after:
        return f"{figure} stayed at {after}"
    return f"{figure} {way} from {before} to {after}"
