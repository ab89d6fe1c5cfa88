"""The headline metrics with their intervals, and the ROC and precision-recall curves."""

from collections.abc import Iterator, Sequence

from reportgen.charts import curves, forest
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import (
    FIGURES,
    METRICS,
    as_supported,
    in_prose,
    of_class,
    sign_of,
    without_classes,
)
from reportgen.render.blocks import Block, Chart, Panel, Paragraph
from reportgen.render.tables import figure_name, in_groups, with_basis
from reportgen.render.view import View
from reportgen.results import ALL_CASES, Metrics, ModelResult, Task
from reportgen.wording import capitalised, model_name, quoted, rough_percent, say, together


def blocks(view: View) -> Iterator[Block]:
    """Curves where there are scores, and otherwise the headline metrics as dots."""
    scored = [m for m in view.models if (auc := _ranking(view, m).get("roc_auc")) and auc.defined]
    if len(scored) < len(view.models):
        yield _headline(view)
    else:
        yield Paragraph(_leader(view))
    if scored:
        yield _curves(view, [m for m in scored if _target(m) == _target(scored[0])])


def _headline(view: View) -> Block:
    results, models = view.results, view.models
    rows = [
        Row(name=figure_name(results, i), estimates=[with_basis(results, m).get(i) for m in models])
        for i in results.page_one.metrics
        if i.removesuffix(ALL_CASES) in METRICS and FIGURES[i].range[1] == 1
    ]
    if not (rows := [row for row in rows if forest.has_marks([row])]):
        return Paragraph(_leader(view))
    pens = [view.pen(m.name) for m in models]
    return Chart(
        caption=together(_leader(view), f"Lines are {view.confidence} intervals."),
        alt="Dot plot of the headline metrics with intervals",
        panels=[
            Panel(picture=draw(forest.forest, part, pens=pens, span=(0, 1)))
            for part in in_groups(rows, forest.rows_that_fit(len(models)))
        ],
        key=view.key(models, line=False),
    )


def _leader(view: View) -> str:
    if (leader := view.results.rulings.leader) is None:
        return "Only one class occurs, so most metrics are undefined."
    model = view.results.model(leader)
    basis = view.results.rulings.basis
    found = view.results.figure(basis, model)
    assert found
    metric = of_class(in_prose(basis), view.results, basis)
    metric = without_classes(metric, model.stray_classes if FIGURES[basis].by_class else ())
    value, low, high = (as_supported(basis, found, v) for v in (found.value, found.low, found.high))
    if not view.several_models:
        return f"{capitalised(metric)} is {value}; the data fits anything from {low} to {high}."
    return say(
        "{model} has the {most} {metric}, {value}; the data fits anything from {low} to {high}.",
        model=model_name(leader),
        most="highest" if sign_of(basis) > 0 else "lowest",
        metric=metric,
        value=value,
        low=low,
        high=high,
    )


def _target(model: ModelResult) -> str:
    return model.curves.target if model.curves else model.followed


def _ranking(view: View, model: ModelResult) -> Metrics:
    """The metrics of the class that the model's curves are for."""
    return model.metrics if view.task is Task.BINARY else model.per_class[_target(model)]


def _curves(view: View, models: Sequence[ModelResult]) -> Block:
    best = max(models, key=lambda model: _ranking(view, model)["roc_auc"].value)
    metrics, target = _ranking(view, best), quoted(_target(best))
    caption = say(
        "{model} ranks {target} cases ahead of {other} {auc} of the time. Its average "
        "precision is {precision}, where guessing gets {guessing}.",
        model=model_name(best.name),
        target=target,
        other=f"{quoted(view.results.classes[0])} ones"
        if view.results.positive
        else "the others"
        if view.results.is_multilabel
        else "those of other classes",
        auc=rough_percent(metrics["roc_auc"].value),
        precision=rough_percent(metrics["average_precision"].value),
        guessing=rough_percent(metrics["prevalence"].value),
    )
    if view.task is not Task.BINARY:
        caption = say("For {target} against the rest: {ranking}", target=target, ranking=caption)
    lines = [(m.curves, view.pen(m.name)) for m in models if m.curves and len(m.curves.fpr) > 1]
    if not lines:
        return Paragraph(caption)
    return Chart(
        caption=caption,
        alt="Curve over all thresholds",
        name="roc",
        panels=[
            Panel(title="ROC curve: recall", picture=draw(curves.roc, lines)),
            Panel(
                title="Precision-recall curve: precision",
                picture=draw(curves.precision_recall, lines),
            ),
        ],
        key=view.key(models),
    )
