"""Account for every row of a model that cannot be used: refuse it, or leave it out and count it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from reportgen.data.join import Join
from reportgen.data.roles.chosen import VALUE_KINDS, Roles
from reportgen.data.sample import ByRow
from reportgen.errors import DataError, shown
from reportgen.read.contents import Column, Contents
from reportgen.read.table import Ref, Table
from reportgen.results import DataNote
from reportgen.stats.arrays import Array
from reportgen.wording import plural

SHOWN_LINES = 3
IGNORED = "a true label that is to be ignored"
EXCLUDE = "or write `missing: exclude` to leave such rows out and have the report count them."


class Incomplete(DataError):
    """Some rows lack a value, which `missing: exclude` would allow."""


class Screening:
    """One model's rows, in its own file's order, and those that have been left out so far."""

    def __init__(
        self, roles: Roles, contents: Contents, *, join: Join | None, exclude: bool
    ) -> None:
        self.roles, self.contents, self.join, self.exclude = roles, contents, join, exclude
        self.dropped: Array | None = None
        self.count: Array | None = None  # the cases in each row, once they are checked
        self._excused: Array | None = None
        self._excluded: Counter[tuple[Table, str]] = Counter()

    def aligned(self, ref: Ref, values: ByRow) -> ByRow:
        """The values of a column of either table, in the model's row order."""
        return (
            values
            if ref.table is self.roles.table or self.join is None
            else values[self.join.partners]
        )

    def values(self, role: str) -> Array | None:
        ref = self.roles.columns.get(role)
        return (
            None if ref is None else self.aligned(ref, self.contents[ref].array(VALUE_KINDS[role]))
        )

    def cases(self, rows: Array) -> int:
        if self.count is None:
            return int(rows.sum())
        return int(np.nan_to_num(self.count[rows], nan=1, posinf=1).sum())

    @contextmanager
    def excusing(self, rows: Array | None) -> Iterator[None]:
        """For a while, nothing is asked of these rows."""
        self._excused = rows
        yield
        self._excused = None

    def refuse(self, ref: Ref, bad: Array, problem: str, *, fix: str) -> None:
        """Values that are wrong, not missing: leaving them out would hide a mistake."""
        if (bad := self._still_kept(bad)).any():
            raise DataError(f"{self._described(ref, bad, problem)}\n{fix}")

    def _described(self, ref: Ref, bad: Array, problem: str) -> str:
        rows = np.flatnonzero(bad)[:SHOWN_LINES]
        if ref.table is not self.roles.table and self.join is not None:
            rows = np.unique(self.join.partners[rows])
        return (
            f"{ref.table.label}, column {shown(ref.name)}: {problem} in "
            f"{plural(int(bad.sum()), 'row')}.{_examples(self.contents[ref], rows)}"
        )

    def lacking(self, ref: Ref, bad: Array, what: str, *, fix: str = "Fill them in") -> None:
        """Rows that lack `what`: an error, unless the spec excludes them."""
        if not self.exclude and (bad := self._still_kept(bad)).any():
            raise Incomplete(f"{self._described(ref, bad, f'no {what}')}\n{fix}, {EXCLUDE}")
        self.leave_out(ref, bad, f"no {what}")

    def leave_out(self, ref: Ref, rows: Array, reason: str) -> None:
        """`reason` follows "rows with", and "had"."""
        rows = self._still_kept(rows)
        if rows.any():
            self.dropped = rows if self.dropped is None else self.dropped | rows
            self._excluded[ref.table, reason] += self.cases(rows)

    def screen_partners(self, ignored: Array | None) -> None:
        """Ids that only one of the two files has. `ignored` rows of the truth need no partner."""
        if self.join is None:
            return
        table, truth = self.roles.table, self.join.truth_id.table
        self.lacking(
            self.roles.columns["id"],
            self.join.unmatched,
            f"match in {truth.label}",
            fix="Check that the ids are written alike",
        )
        wanted = self.join.unpredicted if ignored is None else self.join.unpredicted & ~ignored
        if spared := int(self.join.unpredicted.sum() - wanted.sum()):
            self._excluded[truth, IGNORED] += spared
        unpredicted = np.flatnonzero(wanted)
        if not len(unpredicted):
            return
        if not self.exclude:
            raise Incomplete(
                f"{truth.label}: no prediction in {table.label} for "
                f"{plural(len(unpredicted), 'id')}."
                f"{_examples(self.join.truth_id, unpredicted[:SHOWN_LINES])}\nAdd the predictions, "
                f"{EXCLUDE}"
            )
        self._excluded[truth, f"no prediction in {table.label}"] += len(unpredicted)

    @property
    def exclusions(self) -> dict[str, int]:
        """The cases left out, by reason. No reason comes up in two tables."""
        return {reason: cases for (_, reason), cases in self._excluded.items()}

    @property
    def notes(self) -> list[DataNote]:
        return [
            table.note("excluded", f"{plural(cases, 'row')} with {reason}.")
            for (table, reason), cases in self._excluded.items()
        ]

    def _still_kept(self, rows: Array) -> Array:
        rows = rows if self._excused is None else rows & ~self._excused
        return rows if self.dropped is None else rows & ~self.dropped


def _examples(column: Column, rows: Array) -> str:
    texts = column.written(rows.tolist())
    return "".join(
        f"\n  {column.loaded.where(row)}: {shown(text) if text.strip() else 'empty'}"
        for row, text in zip(rows, texts, strict=True)
    )
