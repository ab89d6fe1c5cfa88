"""Pooled results that reverse or vanish within groups."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.charts import forest, style
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS, told_apart
from reportgen.render.blocks import Block, Cell, Chart, Panel, Paragraph, TextTable
from reportgen.render.view import View, key
from reportgen.results import Estimate, Reversal
from reportgen.wording import decimal, model_name, say

SHOWN = 2
POOLED = "All together"


def blocks(view: View) -> Iterator[Block]:
    real = [view.results.reversals[position] for position in view.results.rulings.real_reversals]
    if real:
        yield Paragraph(
            "A pooled figure mixes two things: how well each group is handled, and how large "
            "each group is. When the mixes differ, the pooled figure can say the opposite of "
            "every group."
        )
    for reversal in real[:SHOWN]:
        yield from (
            _vanishes(view, reversal) if reversal.kind == "auc" else _reverses(view, reversal)
        )


def _row(name: str, *values: float) -> Row:
    return Row(name=name, estimates=[Estimate.exactly(value) for value in values])


def _vanishes(view: View, r: Reversal) -> Iterator[Block]:
    rows = [_row(POOLED, r.a), *(_row(s.value, s.b) for s in r.strata[: forest.rows_that_fit(2)])]
    dots = draw(forest.forest, rows, pens=[view.pen(str(r.model))], guide=0.5)
    yield Chart(
        caption=say(
            "The ROC AUC of {model} is {pooled} overall, but {within} on average within each "
            "{column}.",
            model=model_name(str(r.model)),
            pooled=decimal(r.a),
            within=decimal(r.b),
            column=r.column,
        ),
        alt="Dot plot",
        panels=[Panel(title=f"ROC AUC by {r.column}", picture=dots)],
    )


def _reverses(view: View, r: Reversal) -> Iterator[Block]:
    metric, (higher, lower) = METRICS[r.metric], r.sides
    if r.kind == "models":
        pens = {name: view.pen(name) for name in (r.a_name, r.b_name)}
        higher, lower = model_name(higher), model_name(lower)
    else:
        higher, lower = f"the group with {higher}", f"the group with {lower}"
        pens = {
            r.a_name: style.neutral_pen(0),
            r.b_name: replace(view.pen(str(r.model)), marker="^"),
        }
    subject = view.whose(metric.name, r.model)
    values = [(POOLED, r.a, r.b), *((s.value, s.a, s.b) for s in r.strata)]
    rows = [_row(*value) for value in values[: 1 + forest.rows_that_fit(2)]]
    dots = draw(forest.forest, rows, pens=[*pens.values()], percent=metric.percent)
    yield Chart(
        caption=say(
            "{subject} is higher for {higher} overall, but for {lower} at every value of "
            "{column} large enough to compare.",
            subject=subject,
            higher=higher,
            lower=lower,
            column=r.column,
        ),
        alt="Dot plot of pooled and grouped results",
        panels=[Panel(title=f"{metric.name} by {r.column}", picture=dots)],
        key=key(pens, line=False),
    )
    yield TextTable(
        caption=say(
            "{subject} by {column}. The higher figure of each row is bold.",
            subject=subject,
            column=r.column,
        ),
        header=[r.column, r.a_name, r.b_name],
        rows=[[name, *_cells(r.metric, pair)] for name, *pair in values],
    )


def _cells(metric: str, pair: list[float]) -> list[Cell]:
    texts = told_apart(metric, *pair)
    return [Cell(text, strong=v == max(pair)) for text, v in zip(texts, pair, strict=True)]
