"""Set a model's predictions beside its true labels, and mark the rows that are to be ignored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.join import Join, join
from reportgen.data.labels import LabelColumn
from reportgen.data.roles.chosen import Roles
from reportgen.data.spellings import spelling, tidy, unwrapped
from reportgen.read.contents import Contents
from reportgen.results import DataNote
from reportgen.spec.model import Spec
from reportgen.stats.arrays import Array
from reportgen.wording import plural, quoted

# What annotation tools and training code write where a case has no label.
NO_LABEL = ("-100", "-999", "unknown", "unlabeled", "unlabelled", "ignore")


@dataclass(frozen=True, kw_only=True)
class Matched:
    """Each column is in its own table's order, and `ignored` in the model's."""

    truth: LabelColumn
    prediction: LabelColumn | None
    join: Join | None
    ignored: Array | None
    notes: Sequence[DataNote]

    @property
    def columns(self) -> list[LabelColumn]:
        return [self.truth, self.prediction] if self.prediction else [self.truth]


def matched(roles: Roles, contents: Contents, *, ignore: Collection[str]) -> Matched:
    joined, notes = join(roles, contents)
    truth, unwanted = contents[roles.columns["truth"]], set(map(unwrapped, ignore))
    by_level = np.array([unwrapped(level) in unwanted for level in truth.labels.levels])
    in_truth = by_level[truth.labels.codes] if by_level.any() else None
    in_own = in_truth
    if in_truth is not None and joined and truth.table is not roles.table:
        in_own = in_truth[joined.partners] & ~joined.unmatched
    ref = roles.columns.get("prediction")
    return Matched(
        truth=LabelColumn(column=truth, is_truth=True, ignored=in_truth),
        prediction=LabelColumn(column=contents[ref], is_truth=False, ignored=in_own)
        if ref
        else None,
        join=joined,
        ignored=in_own,
        notes=notes,
    )


def label_hints(spec: Spec, models: Sequence[Matched]) -> list[DataNote]:
    """Labels to ignore that are not there, and labels that seem to call for it."""
    if not models:
        return []
    present = {unwrapped(level) for own in models for level in own.truth.column.labels.levels}
    hints = [
        models[0].truth.column.table.note(
            "inferred", f"No true label is {quoted(label)}, which is in ignore_labels."
        )
        for label in spec.ignore_labels
        if unwrapped(label) not in present
    ]
    for own in () if spec.classes else models:
        predicted = set(map(spelling, own.prediction.uses)) if own.prediction else set()
        hints += [
            own.truth.column.table.note(
                "inferred",
                f"The true label {quoted(tidy(label))} ({plural(rows, 'row')}) counts as a class. "
                "If it marks cases without a label, list it under ignore_labels.",
            )
            for label, rows in own.truth.uses.items()
            if spelling(label) in NO_LABEL and spelling(label) not in predicted
        ]
    return hints


def full_stop_hints(models: Sequence[Matched], classes: Collection[str]) -> list[DataNote]:
    """Classes such as "yes" and "yes." are kept apart, though they are seldom meant to be."""
    twins = [name for name in classes if name.endswith(".") and name[:-1] in classes]
    return [
        column.column.table.note(
            "inferred",
            f"{quoted(name)} and {quoted(name[:-1])} count as different classes. If they are one, "
            "remove the full stop.",
        )
        for own in models
        for column in own.columns
        for name in twins
        if name in column.uses
    ]
