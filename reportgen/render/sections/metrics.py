"""Every metric of every model."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.metrics import METRICS
from reportgen.render.blocks import Block
from reportgen.render.classes import class_table, most_featured
from reportgen.render.tables import metric_tables
from reportgen.render.view import View
from reportgen.results import Metrics, Task
from reportgen.wording import model_name, say


def blocks(view: View) -> Iterator[Block]:
    sets: dict[str, Metrics] = {}
    for model in view.models:
        name = model_name(model.name)
        sets[name] = model.metrics
        if model.rows < model.tested:
            sets[say("{model}, all cases", model=name)] = model.all_cases
        if model.at_deployment and view.task is Task.BINARY:
            deployed = (
                say("{model}, in deployment", model=name)
                if view.several_models
                else "In deployment"
            )
            sets[deployed] = model.at_deployment
    caption = f"Estimates with {view.confidence} intervals."
    if len(set(map(frozenset, sets.values()))) > 1:
        caption += " A dash marks a metric that needs other input, or is not projected."
    for table in metric_tables(sets, METRICS, caption=caption, textbook=True):
        yield replace(table, kind="dense")
    if len(view.results.classes) > most_featured(view):
        yield from (class_table(view, model) for model in view.models)
