"""Put a model's thresholds back on its own scale, where that is one on which lower is positive.

Such scores are mirrored as they are read, so that every other step can take higher as positive.
"""

from dataclasses import replace
from functools import partial
from typing import TypeVar

from reportgen.data.sample import mirrored
from reportgen.results import (
    Alternative,
    Costs,
    ModelResult,
    OperatingPoint,
    Series,
    Slice,
    Sweep,
    Thresholds,
)

Cut = TypeVar("Cut", Alternative, OperatingPoint)


def as_written(model: ModelResult) -> ModelResult:
    if not model.lower_is_positive:
        return model
    scale, other = model.score_type, model.skill.alternative
    return replace(
        model,
        threshold=_turned(model.threshold, scale),
        skill=replace(model.skill, alternative=other and _at(other, scale)),
        thresholds=model.thresholds and _thresholds(model.thresholds, scale),
        at_capacity=model.at_capacity and _at(model.at_capacity, scale),
        costs=model.costs and _costs(model.costs, scale),
        slices=tuple(map(partial(_slice, scale=scale), model.slices)),
    )


def _turned(score: float | None, scale: str | None) -> float | None:
    return None if score is None else float(mirrored(score, scale))


def _at(point: Cut, scale: str | None) -> Cut:
    return replace(point, threshold=_turned(point.threshold, scale))


def _thresholds(found: Thresholds, scale: str | None) -> Thresholds:
    return replace(
        found,
        best_f1=_at(found.best_f1, scale),
        median_positive=float(mirrored(found.median_positive, scale)),
        median_negative=float(mirrored(found.median_negative, scale)),
        capacity=found.capacity and _at(found.capacity, scale),
        sweep=found.sweep and _sweep(found.sweep, scale),
    )


def _sweep(sweep: Sweep, scale: str | None) -> Sweep:
    """It runs from the lowest score to the highest on either scale."""

    def axis(scores: Series) -> Series:
        return tuple(float(mirrored(score, scale)) for score in reversed(scores))

    backwards = Sweep(**{name: values[::-1] for name, values in vars(sweep).items()})
    return replace(backwards, thresholds=axis(sweep.thresholds), edges=axis(sweep.edges))


def _costs(costs: Costs, scale: str | None) -> Costs:
    return replace(
        costs,
        cheapest_threshold=_turned(costs.cheapest_threshold, scale),
        at_cheapest=costs.at_cheapest and _at(costs.at_cheapest, scale),
        curve=costs.curve[::-1],
    )


def _slice(part: Slice, *, scale: str | None) -> Slice:
    if (rate := part.selection) is None:
        return part
    matching = _turned(rate.matching_threshold, scale)
    return replace(part, selection=replace(rate, matching_threshold=matching))
