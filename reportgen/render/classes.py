"""A model's results for each of several classes, the weakest first."""

from reportgen.metrics import METRICS
from reportgen.render.blocks import TableRows, TextTable
from reportgen.render.tables import cell, undefined_note
from reportgen.render.view import View
from reportgen.results import ModelResult
from reportgen.wording import joined, quoted, together

FEATURED = 15  # classes in a section's table; the appendix has them all
RAREST = 3  # of those
COLUMNS = ("recall", "precision", "f1", "roc_auc")


def mistaken_for(model: ModelResult, actual: int) -> int | None:
    """The class that a class's cases are most often taken for, if they ever are."""
    row = model.confusion[actual]
    other = max((c for c in range(len(row)) if c != actual), key=row.__getitem__)
    return other if row[other] else None


def class_table(view: View, model: ModelResult, *, most: int | None = None) -> TextTable:
    classes, labels = view.results.classes, model.weakest_first
    which = "each class against the rest, the weakest first"
    if most and len(labels) > most:
        by_size = sorted(model.recalls, key=lambda label: model.class_counts[label].positives)
        weakest = labels[: most - RAREST]
        kept = {*weakest, *[label for label in by_size if label not in weakest][:RAREST]}
        which = f"the {len(weakest)} weakest of {len(labels):,} classes, and then the rarest"
        labels = [label for label in labels if label in kept]
    ids = [i for i in COLUMNS if i in model.per_class[labels[0]]]
    position = {label: i for i, label in enumerate(classes)}
    rows: TableRows = []
    for label in labels:
        other = mistaken_for(model, actual := position[label])
        taken_for = (
            "–" if other is None else f"{classes[other]} ({model.confusion[actual][other]:,})"
        )
        figures = (cell(i, model.per_class[label][i]) for i in ids)
        rows.append([label, taken_for, f"{model.class_counts[label].positives:,}", *figures])
    notes: list[str] = [
        undefined_note(((quoted(c), model.per_class[c]) for c in model.weakest_first), ids)
    ]
    if model.classes_left_out:
        names = joined(map(quoted, model.classes_left_out))
        notes.append(f"Left out of the averages, having no cases: {names}.")
    if any(c.positives and not c.flagged for c in model.class_counts.values()):
        notes.append("In the averages, a class that is never predicted counts with precision 0.")
    return TextTable(
        caption=view.titled(model, f"{which}, with {view.confidence} intervals."),
        header=["Class", "Most often taken for", "Cases", *(METRICS[i].name for i in ids)],
        rows=rows,
        note=together(*notes),
        figures_from=2,
        kind="" if most else "dense",
    )
