"""metrics.csv: every estimate, one a line."""

import math
from collections.abc import Iterator, Sequence

from reportgen.render.spreadsheet import as_csv
from reportgen.results import Metrics, ModelResult, Results

CSV_HEADER = ("model", "scope", "group", "metric", "value", "low", "high", "method", "reason")
# Each scope, and whether it has groups.
SCOPES = dict.fromkeys(("test", "all cases", "deployment"), False) | dict.fromkeys(
    ("class", "slice", "segment", "period"), True
)


def scopes(model: ModelResult) -> Iterator[tuple[str, str, Metrics]]:
    yield "test", "", model.metrics
    yield "all cases", "", model.all_cases
    yield "deployment", "", model.at_deployment
    for name, metrics in model.per_class.items():
        yield "class", name, metrics
    for part in model.slices:
        yield (
            "slice",
            ", ".join(f"{column}={value}" for column, value in part.by.items()),
            part.metrics,
        )
    for segment in model.segments:
        yield "segment", segment.rule, segment.metrics
    for period in model.drift.periods if model.drift else ():
        yield "period", period.label, period.metrics


def render(results: Results) -> bytes:
    rows: list[Sequence[object]] = [CSV_HEADER]
    for model in results.models:
        for scope, group, metrics in scopes(model):
            for metric, e in metrics.items():
                figures = [n if math.isfinite(n) else "" for n in (e.value, e.low, e.high)]
                rows.append([model.name, scope, group, metric, *figures, e.method, e.reason])
    return as_csv(rows)
