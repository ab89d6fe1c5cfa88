"""Whether a model of ordered classes rates too high or too low."""

from reportgen.metrics import as_supported
from reportgen.results import ModelResult

SLIGHT = 0.1  # steps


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
