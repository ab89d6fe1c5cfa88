"""The rules that describe cases which a model serves worse."""

from collections.abc import Iterator

from reportgen.render.blocks import Block, TableRows, TextTable
from reportgen.render.tables import cell
from reportgen.render.view import View
from reportgen.results import ModelResult
from reportgen.wording import plural, rough_percent, together


def blocks(view: View) -> Iterator[Block]:
    """A search that found nothing is told among the checks."""
    for model in (model for model in view.models if model.segments):
        yield from view.each([model], lambda own: together(*(s.weakness for s in own.segments)))
        yield _table(view, model)


def _table(view: View, model: ModelResult) -> TextTable:
    extent = model.segment_search
    assert extent
    rows: TableRows = [
        [
            f"Where {own.rule}",
            f"{own.rows:,}",
            rough_percent(own.share),
            cell("fnr", own.mistakes),
            cell("fnr", own.mistakes_elsewhere),
            rough_percent(own.share_of_mistakes),
        ]
        for own in model.segments
    ]
    at = (
        "Mistakes are at the assumed threshold."
        if model.threshold_assumed and view.results.has_thresholds
        else ""
    )
    return TextTable(
        caption=view.titled(model, "the segments that it serves worse."),
        header=["Rule", "Cases", "Share", "Wrong", "Elsewhere", "Share of all mistakes"],
        rows=rows,
        note=together(
            f"The rules were found among {plural(extent.features, 'feature')} on "
            f"{plural(extent.searched, 'case')}. The last three columns, and the sentences above, "
            f"are of {extent.held_out:,} other cases, so the search does not inflate them.",
            "A case is wrong if any of its labels is." if model.tagging else "",
            "Only answered cases count." if model.rows < model.tested else "",
            "The shares and rates are weighted." if model.weighted_confusion else "",
            "A case can be in several segments." if len(model.segments) > 1 else "",
            at,
            "A rule says where, and not why.",
        ),
        confidence=view.confidence,
    )
