"""A source's parts as one table: what can be known of it before its rows are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from reportgen.errors import DataError, did_you_mean, listing, shown
from reportgen.read.header import folded
from reportgen.read.numbers import NumberParser, decimal_marks
from reportgen.read.origin import InputOrigin
from reportgen.read.part import HEAD_ROWS, Batch, Ending, Part, text_frame
from reportgen.read.values import as_text
from reportgen.results import DataNote, NoteKind
from reportgen.spec.folder import PIPE_PREFIX, STANDARD_INPUT
from reportgen.spec.model import Reading

ValueKind: TypeAlias = Literal[
    "label", "number", "list", "key", "time", "cell", "mark", "marks", "prose"
]
FRAME_PREFIX, ARRAYS_PREFIX = "(data frame)", "(arrays)"
# How the labels of such inputs start.
NOT_A_FILE = (FRAME_PREFIX, ARRAYS_PREFIX, STANDARD_INPUT, PIPE_PREFIX)


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    """`remarks` say how the parts were chosen."""

    label: str
    parts: Sequence[Part]
    origin: InputOrigin
    reading: Reading
    remarks: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return self.parts[0].names

    @property
    def headless(self) -> bool:
        return self.parts[0].headless

    @cached_property
    def head(self) -> pl.DataFrame:
        """The first rows, as text. A column that cannot be read, or holds documents, is null."""
        with self.origin.reading():
            heads = (part.head() for part in self.parts if part.names == self.names)
            head = next((h for h in heads if h.height), text_frame([], self.names)).head(HEAD_ROWS)
        return pl.DataFrame([as_text(column).str.strip_chars() for column in head])

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(folded(name), []).append(name)
        return found

    def find(self, name: str) -> str | None:
        """The column with this name, or nearly this name, or at this position."""
        alike = self._by_spelling.get(folded(name), [])
        if name in alike or len(alike) == 1:
            return name if name in alike else alike[0]
        if len(alike) > 1:
            raise DataError(
                f"{self.label}: {shown(name)} could be {listing(alike)}. Write it exactly."
            )
        in_file = self.parts[0].positions or self.names
        if name.isdecimal() and 1 <= int(name) <= len(in_file):
            return found if (found := in_file[int(name) - 1]) in self.names else None
        return None

    def no_column(self, name: str, place: str) -> DataError:
        columns = (
            f"It has no header, so give a position from 1 to {len(self.names)}."
            if self.headless
            else f"Its columns are {listing(self.names)}."
        )
        return DataError(
            f"{place}: {self.label} has no column {shown(name)}.{did_you_mean(name, self.names)} "
            f"{columns}"
        )

    def note(self, kind: NoteKind, text: str) -> DataNote:
        """A note on this table, for the caller to hand on."""
        return DataNote(source=self.label, kind=kind, text=text)

    def parser(self) -> NumberParser:
        return NumberParser(self.reading.decimal, self._usual_mark)

    @cached_property
    def _usual_mark(self) -> str | None:
        """The decimal mark that the file's first rows show, else that its separator implies."""
        separator = self.parts[0].separator
        if separator is None:
            return "."
        marks = decimal_marks(pl.concat([column.head(HEAD_ROWS // 10) for column in self.head]))
        if len(marks) == 1:
            return marks.pop()
        return "." if separator == "," else None

    def batches(
        self, names: Sequence[str], *, keep_empty: bool = False
    ) -> Iterator[tuple[Part, Batch | Ending]]:
        """Every part's rows in turn, under the first part's names."""
        for part in self.parts:
            local = [self._name_in(part, name) for name in names]
            read = (keep_empty and part.with_empty_rows) or part.batches
            for item in read(local):
                if isinstance(item, Ending):
                    yield part, item
                elif item.frame.height:
                    columns = [
                        item.frame[own].alias(name) for own, name in zip(local, names, strict=True)
                    ]
                    yield part, Batch(pl.DataFrame(columns), item.lines)

    def _name_in(self, part: Part, name: str) -> str:
        if name in part.names:
            return name
        if own := {folded(own): own for own in part.names}.get(folded(name)):
            return own
        raise DataError(
            f"{part.label} has no column {shown(name)}, though {self.parts[0].label} does. Give "
            "every part the same header, or narrow the glob."
        )


class Ref(NamedTuple):
    """A column of a table."""

    table: Table
    name: str


class Request(NamedTuple):
    """A column to load, and as what."""

    ref: Ref
    kind: ValueKind
