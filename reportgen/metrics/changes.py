"""A figure's change in words, the same wherever it is told."""

import math

from reportgen.metrics import FIGURES, gap_as_supported, in_prose, sign_of, told_apart
from reportgen.results import (
    ALL_CASES,
    AT_CAPACITY,
    COST,
    IN_DEPLOYMENT,
    Analysis,
    ModelChange,
    ModelResult,
    Movement,
)
from reportgen.wording import exact, in_points, number, quoted
from reportgen.wording.groups import where

# Each rests on the rates within the true classes, so no class mix can move it.
FREE_OF_THE_MIX = (
    *("recall", "specificity", "fnr", "fpr", "balanced_accuracy", "recall_macro"),
    *("g_mean", "informedness", "lr_positive", "lr_negative", "diagnostic_odds_ratio"),
    *("roc_auc", "roc_auc_ovo", "gini", "ks"),
)


def is_free_of_the_mix(metric: str, analysis: Analysis) -> bool:
    """Whether a figure means the same in two tests whose classes are not equally common."""
    if metric in (COST, AT_CAPACITY):
        return analysis.deployment.class_shares is not None
    return metric.removesuffix(ALL_CASES) in FREE_OF_THE_MIX or metric.endswith(IN_DEPLOYMENT)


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
    if moved.is_projected:
        return f"{figure} at today's class mix"
    return f"{figure} {where(moved.by)}" if moved.by else figure


def with_unit(metric: str, difference: str) -> str:
    return in_points(difference) if FIGURES[metric].percent else difference


def gap(moved: Movement, value: float) -> str:
    """A difference on the movement's scale, with its unit."""
    return with_unit(moved.metric, gap_as_supported(moved.metric, moved.change, value))


def stated_gap(metric: str, value: float, *, digits: int = 6) -> str:
    """A difference that is set and not measured, with its unit."""
    scale = 100 if FIGURES[metric].percent else 1
    return with_unit(metric, number(scale * value, digits))


def went(moved: Movement, analysis: Analysis) -> str:
    """As in "recall where sex is f fell from 80% to 59%"."""
    figure, change = subject(moved, analysis), moved.change.value
    if not change:
        return f"{figure} is unchanged"
    way = "fell" if change < 0 else "rose"
    if math.isnan(moved.before):
        return f"{figure} {way} by {gap(moved, abs(change))}"
    before, after = told_apart(moved.metric, moved.before, moved.after)
    if before == after:
        return f"{figure} stayed at {after}"
    return f"{figure} {way} from {before} to {after}"


def threshold_moved(change: ModelChange, model: ModelResult) -> str:
    """Says so, if it did since the last review."""
    then, now = change.earlier_threshold, model.threshold
    if then is None or now is None or then == now:
        return ""
    return f"The threshold moved from {exact(then)} to {exact(now)}."
