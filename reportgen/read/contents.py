"""The columns that were loaded, and the place in the files of each of their rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from reportgen.errors import DataError, shown
from reportgen.read.factor import Factor
from reportgen.read.part import Batch, Part
from reportgen.read.table import Ref, Table, ValueKind
from reportgen.read.values import as_text
from reportgen.results import DataNote, Input
from reportgen.stats.arrays import Array
from reportgen.wording import quoted


class Stretch(NamedTuple):
    """Where the rows of one batch came from."""

    first_row: int
    part: Part
    lines: int | Array


def line_of(row: int, stretches: Sequence[Stretch]) -> tuple[Part, int]:
    first_row, part, lines = stretches[bisect_right(stretches, row, key=lambda s: s.first_row) - 1]
    return part, int(lines + row - first_row if isinstance(lines, int) else lines[row - first_row])


def place_of(row: int, stretches: Sequence[Stretch], table: Table) -> str:
    part, line = line_of(row, stretches)
    if part.sheet and table.reading.sheet:
        return f"{part.label}, sheet {quoted(part.sheet)}, {part.unit} {line}"
    return f"{part.label}, {part.unit} {line}"


def value_error(place: str, column: str, message: str) -> DataError:
    return DataError(f"{place}, column {shown(column)}: {message}")


@dataclass(frozen=True, kw_only=True, eq=False)
class LoadedTable:
    table: Table
    rows: int
    values: Mapping[tuple[str, ValueKind], Any]
    stretches: Sequence[Stretch]
    ends_mid_line: bool
    keeps_empty: bool  # rows whose cells are all empty are among its rows
    inputs: Sequence[Input]
    summary: DataNote  # what was read
    notes: Sequence[DataNote]  # what was inferred on the way
    notices: Sequence[str]

    def where(self, row: int) -> str:
        return place_of(row, self.stretches, self.table)


@dataclass(frozen=True, kw_only=True)
class Column:
    """A loaded column. It holds the kinds of value that were requested of it, and no others."""

    loaded: LoadedTable
    name: str

    @property
    def table(self) -> Table:
        return self.loaded.table

    @property
    def labels(self) -> Factor:
        factor: Factor = self.loaded.values[self.name, "label"]
        return factor

    def array(self, kind: ValueKind) -> Array:
        values: Array = self.loaded.values[self.name, kind]
        return values

    def error(self, row: int, message: str) -> DataError:
        return value_error(self.loaded.where(row), self.name, message)

    def written(self, rows: Sequence[int]) -> list[str]:
        """What some rising rows say in the file. It reads again, so it is for rare use."""
        found: list[str] = []
        start = 0
        with self.table.origin.reading():
            for _, batch in self.table.batches([self.name], keep_empty=self.loaded.keeps_empty):
                if isinstance(batch, Batch):
                    end = start + batch.frame.height
                    inside = [row - start for row in rows[len(found) : bisect_left(rows, end)]]
                    found += [text or "" for text in as_text(batch.frame[self.name].gather(inside))]
                    start = end
                if len(found) == len(rows):
                    break
        return found


@dataclass(frozen=True)
class Contents:
    tables: Mapping[Table, LoadedTable]

    def __getitem__(self, ref: Ref) -> Column:
        return Column(loaded=self.tables[ref.table], name=ref.name)

    def with_labels(self, ref: Ref, labels: Factor) -> "Contents":
        """With other labels under a column's name."""
        loaded = self.tables[ref.table]
        values = {**loaded.values, (ref.name, "label"): labels}
        return Contents({**self.tables, ref.table: replace(loaded, values=values)})
