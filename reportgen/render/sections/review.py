"""The model card."""

from collections.abc import Iterator

from reportgen.render.blocks import Block, Terms
from reportgen.render.view import View

FIELDS = {
    "owner": "Owner",
    "version": "Version",
    "intended_use": "Intended use",
    "out_of_scope_use": "Out of scope",
    "data_source": "Data source",
    "data_dates": "Data dates",
    "why_these_metrics": "Why these metrics",
    "limitations": "Limitations",
    "opinion": "Reviewer's opinion",
}


def blocks(view: View) -> Iterator[Block]:
    review = view.results.presentation.review
    if review and (
        entries := [(name, text) for key, name in FIELDS.items() if (text := getattr(review, key))]
    ):
        yield Terms(entries)
