"""A model's results for each of several classes, the weakest first."""

from collections.abc import Sequence

import numpy as np

from reportgen.metrics import METRICS
from reportgen.render.blocks import TableRows, TextTable
from reportgen.render.tables import abridged_in_print, cell, undefined_note
from reportgen.render.view import View
from reportgen.results import ModelResult
from reportgen.wording import capitalised, exact, joined, kind_of_class, plural, quoted, together

FEATURED = 15  # classes in a section's table; the appendix has the rest
WHOLE_LABELS = 25  # so many are all featured, as no matrix takes the room
OTHERS = 3  # of those, beside the weakest
STEPS_OFF = ("2 or more too high", "1 too high", "Right", "1 too low", "2 or more too low")
COLUMNS = ("recall", "precision", "f1", "roc_auc")


def mistaken_for(model: ModelResult, actual: int) -> int | None:
    """The class that a class's cases are most often taken for, if they ever are."""
    row = model.confusion[actual]
    other = max((c for c in range(len(row)) if c != actual), key=row.__getitem__)
    return other if row[other] else None


def steps_off(model: ModelResult) -> dict[str, float]:
    """Of ordered classes: the share of cases by how far off they are, the highest first."""
    matrix = np.array(model.weighted_confusion or model.confusion, float)
    places = np.arange(len(matrix))
    steps = (places - places[:, None]).clip(-2, 2)
    return {
        words: float(matrix[steps == 2 - i].sum() / matrix.sum())
        for i, words in enumerate(STEPS_OFF)
    }


def most_featured(view: View) -> int:
    labels = len(view.results.classes)
    return WHOLE_LABELS if view.results.is_multilabel and labels <= WHOLE_LABELS else FEATURED


def class_table(view: View, model: ModelResult, *, most: int | None = None) -> TextTable:
    labels, (kind, kinds) = model.weakest_first, kind_of_class(model)
    which = f"each {kind} against the rest, the weakest first"
    if model.tagging:
        which = "each label's own counts and figures, the lowest F1 first"
    if most and len(labels) > most:
        by_size = sorted(model.recalls, key=lambda label: model.class_counts[label].positives)
        # The weakest labels are mostly rare, so it is the common ones that would go unseen.
        by_size, then = (by_size[::-1], "commonest") if model.tagging else (by_size, "rarest")
        weakest = labels[: most - OTHERS]
        kept = {*weakest, *[label for label in by_size if label not in weakest][:OTHERS]}
        which = f"the {len(weakest)} weakest of {len(labels):,} {kinds}, and then the {then}"
        labels = [label for label in labels if label in kept]
    ids = [i for i in COLUMNS if i in model.per_class[labels[0]]]
    leading = (_counts if model.tagging else _taken_for)(model, labels)
    rows: TableRows = [
        [
            label,
            *(own[row] for own in leading.values()),
            *(cell(i, model.per_class[label][i]) for i in ids),
        ]
        for row, label in enumerate(labels)
    ]
    notes: list[str] = [
        undefined_note(((quoted(c), model.per_class[c]) for c in model.weakest_first), ids)
    ]
    if model.classes_left_out:
        names, averages = (
            joined(map(quoted, model.classes_left_out)),
            "macro averages" if model.tagging else "averages",
        )
        notes.append(f"Left out of the {averages}, having no cases: {names}.")
    if any(c.positives and not c.flagged for c in model.class_counts.values()):
        notes.append(f"In the averages, a {kind} that is never predicted counts with precision 0.")
    if model.tagging:
        notes.append(f"The rest of the {plural(model.rows, 'case')} rightly lack the label.")
    table = TextTable(
        caption=view.titled(model, f"{which}, with {view.confidence} intervals."),
        header=[capitalised(kind), *leading, *(METRICS[i].name for i in ids)],
        rows=rows,
        note=together(*notes),
        figures_from=1 if model.tagging else 2,
        kind="" if most else "dense",
    )
    return abridged_in_print(table, range(len(rows)), which=kinds)


def _taken_for(model: ModelResult, labels: Sequence[str]) -> dict[str, list[str]]:
    classes = list(model.per_class)
    position, taken_for = {label: i for i, label in enumerate(classes)}, []
    for actual in map(position.__getitem__, labels):
        other = mistaken_for(model, actual)
        taken_for.append(
            "–" if other is None else f"{classes[other]} ({model.confusion[actual][other]:,})"
        )
    cases = [f"{model.class_counts[label].positives:,}" for label in labels]
    return {"Most often taken for": taken_for, "Cases": cases}


def _counts(model: ModelResult, labels: Sequence[str]) -> dict[str, list[str]]:
    assert model.tagging
    each, cuts = [model.class_counts[label] for label in labels], model.tagging.thresholds
    at = [exact(cuts[label]) if label in cuts else "–" for label in labels]
    return ({"Threshold": at} if cuts else {}) | {
        "Found": [f"{own.tp:,}" for own in each],
        "Missed": [f"{own.fn:,}" for own in each],
        "Wrongly given": [f"{own.fp:,}" for own in each],
    }
