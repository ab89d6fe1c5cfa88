"""Each model's line for page one, and the section that says the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.render.blocks import Block, Cell, TableRows, Terms, TextTable
from reportgen.render.tables import cell, figure_name, with_basis
from reportgen.render.view import View
from reportgen.results import Place, Verdict
from reportgen.wording import together

# A sign and a word, so that neither colour nor the sign has to be understood alone.
PLACES: dict[Place | None, str] = {
    "chosen": "✓ Use",
    "limited": "△ Limited",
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
    """The best first, and the champion no later than the last of the leaders."""
    by_name = {verdict.model: verdict for verdict in view.results.verdicts}
    return [
        by_name[name] for name in dict.fromkeys(m.name for m in (*view.best_first, *view.ranked))
    ]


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
    detailed = [verdict for verdict in in_order(view) if view.is_detailed(verdict.model)]
    if not is_told:
        yield Terms([(v.model, together(v.summary, v.text)) for v in detailed])
    uses: TableRows = [
        [
            view.titled(view.results.model(v.model), aspect.title.lower()),
            Cell(aspect.summary, strong=True),
            aspect.text,
        ]
        for v in detailed
        for aspect in v.aspects
    ]
    if uses:
        yield TextTable(
            caption="A model can rank well, be used at a poor threshold and state wrong chances, "
            "so each use has its own verdict.",
            header=["Use", "Verdict", "Figures"],
            rows=uses,
            figures_from=3,
        )
    if len(view.ranked) > len(view.models):
        yield _every_model(view)


def _every_model(view: View) -> TextTable:
    results = view.results
    by_name = {verdict.model: verdict for verdict in results.verdicts}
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
        for v in (by_name[model.name] for model in view.ranked)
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
