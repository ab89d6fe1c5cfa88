"""Weights, clusters, and the population's make-up."""

from collections.abc import Iterator

from reportgen.charts import bars, forest, style
from reportgen.charts.bars import Bar
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import HEADLINE
from reportgen.render.blocks import Block, Chart, Panel
from reportgen.render.tables import metric_tables
from reportgen.render.view import View, key
from reportgen.results import Estimate, ModelResult, Population
from reportgen.wording import group_name, plural, rough_percent, together


def blocks(view: View) -> Iterator[Block]:
    found = {m.name: m.population for m in view.models if m.population}
    models = [m for m in view.models if m.population]
    if not models:
        return
    yield from view.each(
        models, lambda m: together(view.statement("population", m), _worth(m, found[m.name]))
    )
    yield _chart(view, models[0], found[models[0].name])
    for model in models:
        own = found[model.name]
        if own.shares:
            note = "Deployment figures use the stated shares; page one's table does not."
        elif model.weighted_confusion:
            note = "The rest of the report uses the weights."
        else:
            continue
        yield from metric_tables(
            {"As sampled": own.as_sampled, "Re-weighted": own.reweighted},
            HEADLINE[view.task],
            caption=view.titled(model, "each row counted once, and weighted to the population."),
            note=note,
        )


def _worth(model: ModelResult, found: Population) -> str:
    rows, independent = plural(model.rows, "row"), f"{found.effective_rows:,.0f}"
    if found.clusters:
        return (
            f"Its {rows} come from {plural(found.clusters, 'subject')} and carry as much evidence "
            f"as about {independent} independent ones; the intervals allow for that."
        )
    return (
        f"Its {rows}, as weighted, carry as much evidence as about {independent} independent "
        "ones; the intervals allow for that."
    )


def _chart(view: View, model: ModelResult, found: Population) -> Chart:
    alt = "Chart of the test set against the population"
    sizes = [
        Bar(name=name, value=rows, text=f"{rows:,.0f}", pen=style.neutral_pen(0))
        for name, rows in (("Rows", model.rows), ("Effective rows", found.effective_rows))
    ]
    evidence = Panel(title="Evidence", picture=draw(bars.bars, sizes))
    worth = (
        f"The rows are worth {rough_percent(found.effective_rows / model.rows)} of their number."
    )
    if not found.shares:
        return Chart(caption=worth, alt=alt, panels=[evidence])
    pens = {"Test set": view.pen(model.name), "Population": style.neutral_pen(2)}
    shares = sorted(found.shares, key=lambda s: -abs(s.sample - s.population))
    rows = [
        Row(
            name=group_name({s.column: s.value}),
            estimates=[Estimate.exactly(s.sample), Estimate.exactly(s.population)],
        )
        for s in shares[: forest.rows_that_fit(len(pens))]
    ]
    dots = draw(forest.forest, rows, pens=[*pens.values()], percent=True, span=(0,))
    furthest = shares[0]
    return Chart(
        caption=(
            f"The group with {group_name({furthest.column: furthest.value})} is "
            f"{rough_percent(furthest.sample)} of "
            f"the test set and {rough_percent(furthest.population)} of the population. {worth}"
        ),
        alt=alt,
        panels=[Panel(title="Share of cases", picture=dots), evidence],
        key=key(pens, line=False),
    )
