"""Estimates as cells, and the tables of metrics that several sections share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from reportgen.metrics import (
    FIGURES,
    METRICS,
    as_supported,
    gap_as_supported,
    in_prose,
    of_class,
    shown_figure,
)
from reportgen.render.blocks import PRINTED_ROWS, Cell, TableRows, TextTable
from reportgen.results import ALL_CASES, Estimate, Metrics, ModelResult, Results
from reportgen.wording import Prose, capitalised, joined, say, together

MODELS_ACROSS = 4  # more figure columns than this, and models become rows
METRICS_ACROSS = 8
THE_REST = "The HTML report has them all, as does the results.json that is attached to this PDF."
T = TypeVar("T")


def cell(metric: str, estimate: Estimate | None) -> Cell:
    if estimate is None:
        return Cell("–")
    value = shown_figure(metric, estimate)
    if not estimate.defined or estimate.low == estimate.high:
        return Cell(value)
    ends = (estimate.low, estimate.high)
    low, high = (as_supported(metric, estimate, end, unit=False) for end in ends)
    # A dash is hard to read beside a sign.
    signed = estimate.low < 0 or high.startswith(">")
    return Cell(value, aside=f"{low} to {high}" if signed else f"{low}–{high}")


def change_cell(metric: str, change: Estimate, *, strong: bool = False) -> Cell:
    if not change.defined:
        return Cell("undefined")
    value, low, high = (gap_as_supported(metric, change, end) for end in change.with_ends)
    return Cell(f"+{value}" if change.value > 0 else value, aside=f"{low} to {high}", strong=strong)


def figure_name(results: Results, metric: str) -> str:
    return of_class(FIGURES[metric].name, results, metric)


def with_basis(results: Results, model: ModelResult) -> Metrics:
    """A model's metrics, those on all cases, and its figure on the basis if that is another."""
    standing = results.basis.standings.get(model.name)
    every = {i + ALL_CASES: found for i, found in model.all_cases.items()}
    return ({results.basis.metric: standing} if standing else {}) | every | model.metrics


def undefined_note(sets: Iterable[tuple[str, Metrics]], ids: Sequence[str]) -> Prose:
    """Why each undefined figure is so, with those of one cause named together."""
    causes: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for name, metrics in sets:
        for i in ids:
            if i in metrics and not metrics[i].defined:
                owners, affected = causes.setdefault(metrics[i].reason, ({}, {}))
                owners[name], affected[in_prose(i)] = None, None
    return together(
        *(
            say(
                "{metrics} {are} undefined for {owners}: {reason}."
                if any(owners)
                else "{metrics} {are} undefined: {reason}.",
                metrics=capitalised(joined(affected, 3)),
                are="is" if len(affected) == 1 else "are",
                owners=joined(owners, 2),
                reason=reason,
            )
            for reason, (owners, affected) in causes.items()
        )
    )


def caveat_note(sets: Mapping[str, Metrics], ids: Sequence[str]) -> Prose:
    """Each caveat once, with whose it is unless it is everyone's."""
    owners: dict[str, dict[str, None]] = {}
    for name, metrics in sets.items():
        for caveat in (c for i in ids if i in metrics for c in metrics[i].caveats):
            owners.setdefault(caveat, {})[name] = None
    return together(
        *(
            caveat
            if len(names) == len(sets)
            else say("{owners}: {caveat}", owners=joined(names, 2), caveat=caveat)
            for caveat, names in owners.items()
        )
    )


def _textbook_cell(metric: str, estimate: Estimate | None) -> Cell:
    if estimate is None or estimate.textbook is None:
        return cell(metric, None)
    return cell(metric, replace(estimate, low=estimate.textbook.low, high=estimate.textbook.high))


def _metric_rows(columns: Sequence[Metrics], ids: Sequence[str], *, textbook: bool) -> TableRows:
    rows: TableRows = []
    for i in ids:
        name, estimates = METRICS[i].name, [metrics.get(i) for metrics in columns]
        rows.append([name, *(cell(i, e) for e in estimates)])
        published = next((e.textbook for e in estimates if e and e.textbook), None)
        if textbook and published:
            label = f"{name}, textbook {published.method}"
            rows.append([label, *(_textbook_cell(i, e) for e in estimates)])
    return rows


def abridged_in_print(table: TextTable, foremost: Iterable[int], *, which: str) -> TextTable:
    """If it is long, the PDF has only the rows that lead `foremost`. `which` describes them."""
    if len(table.rows) <= PRINTED_ROWS:
        return table
    rows = [table.rows[at] for at in sorted(islice(foremost, PRINTED_ROWS))]
    told = f"These are {PRINTED_ROWS} of the {len(table.rows):,} {which}. {THE_REST}"
    return replace(table, in_print=replace(table, rows=rows, caption=together(table.caption, told)))


def in_groups(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """As few groups of at most `size` as will do, of nearly equal length."""
    count = -(-len(items) // size)
    return [items[len(items) * i // count : len(items) * (i + 1) // count] for i in range(count)]


def metric_tables(
    sets: Mapping[str, Metrics],
    ids: Iterable[str],
    *,
    caption: str,
    note: str = "",
    explained: Mapping[str, Metrics] | None = None,
    turn_from: int = MODELS_ACROSS + 1,
    textbook: bool = False,
) -> list[TextTable]:
    """Metrics by model, turned and split so that no table is wider than the page.

    Models become rows from `turn_from` models on. The note gives the caveats, and why figures
    are undefined, in the `explained` sets: by default all. With `textbook`, a published interval
    gets a row under the modified one.
    """
    shown = [i for i in ids if any(i in metrics for metrics in sets.values())]
    explained = explained or sets
    note = together(note, undefined_note(explained.items(), shown), caveat_note(explained, shown))
    if len(sets) >= turn_from and len(shown) <= METRICS_ACROSS:
        rows: TableRows = [
            [name, *(cell(i, metrics.get(i)) for i in shown)] for name, metrics in sets.items()
        ]
        header = ["Model", *(METRICS[i].name for i in shown)]
        return [TextTable(caption=caption, header=header, rows=rows, note=note)]
    parts = in_groups(list(sets), MODELS_ACROSS)
    return [
        TextTable(
            caption=caption,
            header=["Metric", *names],
            rows=_metric_rows([sets[name] for name in names], shown, textbook=textbook),
            note=note if names == parts[-1] else "",
        )
        for names in parts
    ]
