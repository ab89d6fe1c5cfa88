"""Each model's line for page one, and the section that says the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.render.blocks import Block, TableRows, Terms, TextTable
from reportgen.render.tables import cell, figure_name, with_basis
from reportgen.render.view import View
from reportgen.results import Place, Verdict
from reportgen.wording import together

# A sign and a word, so that neither colour nor the sign has to be understood alone.
PLACES: dict[Place | None, str] = {
    "chosen": "✓ Use",
    "contender": "≈ Close",
    "behind": "▼ Behind",
    "unproven": "? Unproven",
    "unsound": "! Not yet",
    "unfit": "✗ Not fit",
    None: "",
}
TABLED_FIGURES = 4


@dataclass(frozen=True, kw_only=True)
class ModelLine:
    model: str
    place: str  # a CSS class
    mark: str
    summary: str
    text: str


def in_order(view: View) -> list[Verdict]:
    by_name = {verdict.model: verdict for verdict in view.results.verdicts}
    return [by_name[model.name] for model in view.ranked]


def line(verdict: Verdict, *, name: str, with_figures: bool) -> ModelLine:
    return ModelLine(
        model=name,
        place=verdict.place or "",
        mark=PLACES[verdict.place],
        summary=verdict.summary,
        text=verdict.text if with_figures else "",
    )


def each_model(view: View, *, is_told: bool) -> Iterator[Block]:
    """`is_told` says that page one has the whole line of each model that is shown in full."""
    entries = []
    for verdict in (v for v in in_order(view) if view.is_detailed(v.model)):
        opening = () if is_told else (verdict.summary, verdict.text)
        if text := together(*opening, *(aspect.line for aspect in verdict.aspects)):
            entries.append((verdict.model, text))
    if entries:
        yield Terms(entries)
    if len(view.ranked) > len(view.models):
        yield _every_model(view)


def _every_model(view: View) -> TextTable:
    results = view.results
    figures = {model.name: with_basis(results, model) for model in view.ranked}
    ids = list(dict.fromkeys([results.basis.metric, *results.page_one.metrics]))[:TABLED_FIGURES]
    ids = [
        i for i in ids if i != "accuracy" or i == results.basis.metric
    ]  # it has no baseline here
    rows: TableRows = [
        [
            v.model,
            f"{PLACES[v.place]}: {v.summary}" if v.place else v.summary,
            *(cell(i, figures[v.model].get(i)) for i in ids),
        ]
        for v in in_order(view)
    ]
    return TextTable(
        caption=f"All {len(rows)} models, the best first.",
        header=["Model", "Verdict", *(figure_name(results, i) for i in ids)],
        rows=rows,
        note="The other sections show only the leaders, and any champion. results.json has every "
        "figure of every model.",
        confidence=view.confidence,
        figures_from=2,
        kind="dense",
    )
