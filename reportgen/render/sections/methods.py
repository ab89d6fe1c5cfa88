"""How the figures in this report were made."""

from collections.abc import Iterator

from reportgen.metrics import METRICS, in_prose
from reportgen.metrics.methods import DESCRIPTIONS, current_name
from reportgen.render.blocks import Block, Paragraph, Terms
from reportgen.render.sections import comparison
from reportgen.render.view import View
from reportgen.wording import capitalised, joined

OF_REVIEWS = "MOVER joins the stored interval and today's (Zou and Donner 2008)."
OF_WEIGHTS = (
    "Variances come from the weights and the cluster totals, and proportions use the matching "
    "effective sample size."
)


def blocks(view: View) -> Iterator[Block]:
    yield Paragraph(
        f"Intervals are at {view.confidence} and reflect the size of the test set alone: not "
        "label errors, retraining or a different population. A method marked as modified departs "
        "from its source; reportgen's docs/methods.md gives each formula. "
        "A statistical warning needs both a significant result, corrected for every model, group "
        "and period examined, and a size that matters.",
        small=True,
    )
    made_by = {(i, current_name(e.method)) for m in view.models for i, e in m.metrics.items()}
    entries = []
    for methods, description in DESCRIPTIONS.items():
        used = {i for i, method in made_by if method in methods}
        if names := [in_prose(i) for i in METRICS if i in used]:
            entries.append((capitalised(joined(names, 4)), description))
    if of_differences := comparison.methods_used(view):
        entries.append(("Differences", of_differences))
    if any(change.against == "previous" for change in view.results.changes):
        entries.append(("Since the last review", OF_REVIEWS))
    if any(m.population for m in view.models):
        entries.append(("Weights and clusters", OF_WEIGHTS))
    yield Terms(entries, small=True)
