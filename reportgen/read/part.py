"""One opened file, of any format: its column names, and its rows in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import polars as pl

from reportgen.errors import DataError
from reportgen.stats.arrays import Array

HEAD_ROWS = 1000
HEAD_CELLS = 2_000_000  # a very wide table shows fewer rows


class Batch(NamedTuple):
    frame: pl.DataFrame
    lines: int | Array  # of each row, or of the first if they follow each other


@dataclass(frozen=True, kw_only=True)
class Ending:
    """What is known of a text file only once all of it is read."""

    remarks: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()  # for the console only, since they quote the file
    mid_line: bool = False


Batches: TypeAlias = Iterator[Batch | Ending]


@dataclass(frozen=True, kw_only=True)
class Part:
    """`head` gives the first rows of every column, and `batches` all the rows of some.

    `remarks` say what was inferred on opening.
    """

    label: str
    format: str
    names: list[str]
    head: Callable[[], pl.DataFrame]
    batches: Callable[[Sequence[str]], Batches]
    unit: str = "row"
    separator: str | None = None
    sheet: str | None = None
    headless: bool = False
    remarks: tuple[str, ...] = ()
    notices: Callable[[], Sequence[str]] = tuple  # an Ending's, for a reading that fails before it


def head_rows(columns: int) -> int:
    return min(HEAD_ROWS, HEAD_CELLS // columns)


def text_frame(rows: Sequence[Sequence[str | None]], names: Sequence[str]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else ([] for _ in names)
    return pl.DataFrame([pl.Series(n, c, pl.String) for n, c in zip(names, columns, strict=True)])


def empty_file(label: str) -> DataError:
    return DataError(f"{label}: the file is empty. Export the predictions again.")
