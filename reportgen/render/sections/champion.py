"""Each challenger against the champion: overall, case by case, and by class and group."""

from collections.abc import Iterator, Sequence

from reportgen.charts import forest
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import FIGURES
from reportgen.render import movements
from reportgen.render.blocks import Block, Cell, Chart, Panel, Paragraph, TableRows, TextTable
from reportgen.render.tables import figure_name
from reportgen.render.view import View
from reportgen.results import ModelChange, Movement
from reportgen.wording import model_name, plural, say, together

DRAWN_FROM = 4  # fewer rows than this are taken in as quickly from the table


def blocks(view: View) -> Iterator[Block]:
    results = view.results
    found = [c for model in view.ranked if (c := results.change(model.name, "champion"))]
    for change in (change for change in found if view.is_detailed(change.model)):
        yield from _challenger(view, change)
    if others := [change for change in found if not view.is_detailed(change.model)]:
        yield _in_brief(view, others)


def _challenger(view: View, change: ModelChange) -> Iterator[Block]:
    results = view.results
    statement = view.statement("champion", results.model(change.model))
    yield Paragraph(
        together(statement, movements.broken_and_fixed(change)), lead=f"{change.model}."
    )
    movers = movements.movers(results, change)
    is_lost = any(movements.is_lost(results, change, moved) for moved in movers)
    if is_lost and len(rates := [m for m in movers if FIGURES[m.metric].percent]) >= DRAWN_FROM:
        yield _chart(view, change, rates)
    if not (shown := movements.with_primary(results, change, movers)):
        return
    rows: TableRows = []
    for moved in shown:
        name, *figures = movements.row(results, change, moved)
        rows.append([name, f"{moved.cases:,}", *figures])
    left_out = len(change.classes) + len(change.groups) - len(movers)
    others = f"{plural(left_out, 'other figure')} moved less clearly, or not at all."
    yield TextTable(
        caption=say(
            "What moved most clearly from {champion} to {model}, the greatest loss first.",
            champion=model_name(change.other),
            model=model_name(change.model),
        ),
        header=["Figure", "Cases", "Champion", "Challenger", "Change"],
        rows=rows,
        note=together(movements.legend(results, change, shown), others if left_out else ""),
        confidence=view.confidence,
    )


def _chart(view: View, change: ModelChange, rates: Sequence[Movement]) -> Chart:
    rows = [Row(name=movements.name(view.results, m), estimates=[m.change]) for m in rates]
    picture = draw(forest.forest, rows, pens=[view.pen(change.model)], guide=0, percent=True)
    return Chart(
        caption=say(
            "Left of zero, {model} does worse than the champion. Lines are {confidence} intervals.",
            model=model_name(change.model),
            confidence=view.confidence,
        ),
        alt=f"Dot plot of {change.model} minus {change.other}, by class and group",
        panels=[Panel(picture=picture)],
        name=f"champion: {change.model}",
    )


def _in_brief(view: View, others: Sequence[ModelChange]) -> TextTable:
    results = view.results

    def row(change: ModelChange) -> Sequence[Cell | str]:
        movers, primary = movements.movers(results, change), change.primary
        lost = next((m for m in movers if movements.is_lost(results, change, m)), None)
        return [
            change.model,
            f"{movements.name(results, lost)}: {' to '.join(movements.levels(lost))}"
            if lost
            else "–",
            movements.row(results, change, primary)[-1] if primary else "–",
            *("–" if cases is None else f"{cases:,}" for cases in (change.broken, change.fixed)),
        ]

    basis = figure_name(results, results.basis.metric)
    return TextTable(
        caption="The other challengers against the champion.",
        header=["Model", "Greatest real loss", f"{basis}, change", "Broken", "Fixed"],
        rows=list(map(row, others)),
        confidence=view.confidence,
        figures_from=2,
        kind="dense",
    )
