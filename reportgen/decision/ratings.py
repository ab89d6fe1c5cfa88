"""Of ordered classes: which way a model errs, and what one rating for every case would do."""

import numpy as np

from reportgen.metrics import as_supported
from reportgen.results import ModelResult

SLIGHT, LARGE = 0.1, 0.5  # steps


def direction(model: ModelResult) -> str:
    found = model.metrics["mean_error"]
    if found.low <= 0 <= found.high:
        if max(-found.low, found.high) < SLIGHT:
            return "On average it rates neither too high nor too low."
        return "It is not shown to rate too high or too low."
    way = "too high" if found.value > 0 else "too low"
    size = as_supported("mean_error", found, abs(found.value))
    return (
        f"It rates {'a little ' if abs(found.value) < SLIGHT else ''}{way}, by {size} steps on "
        "average."
    )


def is_far_off_centre(model: ModelResult) -> bool:
    found = model.metrics["mean_error"]
    return found.low >= LARGE or found.high <= -LARGE


def _steps_and_shares(model: ModelResult) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.sum(model.weighted_confusion or model.confusion, axis=1)
    places = np.arange(len(sizes))
    return np.abs(places[:, None] - places), sizes / sizes.sum()


def most_often_near(model: ModelResult) -> tuple[str, float]:
    """The one rating that is within a step of most cases, and their share."""
    steps, shares = _steps_and_shares(model)
    near = ((steps <= 1) * shares).sum(axis=1)
    return list(model.per_class)[int(near.argmax())], min(float(near.max()), 1.0)


def is_nearer_than_any_one_rating(model: ModelResult) -> bool:
    steps, shares = _steps_and_shares(model)
    return bool(model.metrics["mae"].value < (steps * shares).sum(axis=1).min())
