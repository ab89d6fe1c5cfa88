"""Estimates of the metrics that are made case by case."""

from collections.abc import Iterable

import numpy as np

from reportgen.metrics.base import Metric, OfCases
from reportgen.results import Estimate, Metrics, Task
from reportgen.stats.ratings import Ratings
from reportgen.stats.tags import Tags


def estimate(metrics: Iterable[Metric], cases: Ratings | Tags, task: Task) -> Metrics:
    found = {}
    for metric in metrics:
        form = metric.form(task)
        assert isinstance(form, OfCases)
        if (own := form.compute(cases)) is None:
            found[metric.id] = Estimate.undefined(form.undefined)
        else:
            value, low, high = np.clip([own.value, *own.interval], *metric.range)
            found[metric.id] = Estimate.of(value, (low, high), form.method)
    return found
