"""One opened file, of any format: its column names, and its rows in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from reportgen.errors import DataError
from reportgen.stats.arrays import Array

BATCH_ROWS = 100_000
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

    `remarks` say what was inferred on opening. A format that passes over rows of empty cells
    also gives `with_empty_rows`, which keeps them.
    """

    label: str
    format: str
    names: list[str]
    head: Callable[[], pl.DataFrame]
    batches: Callable[[Sequence[str]], Batches]
    with_empty_rows: Callable[[Sequence[str]], Batches] | None = None
    positions: tuple[str, ...] = ()  # the names in the file, if `names` has others for some
    score_sets: tuple[dict[str, str], ...] = ()  # class to column, where the cells named classes
    unit: str = "row"
    separator: str | None = None
    sheet: str | None = None
    headless: bool = False
    most_open: int | None = None  # the columns to read at once, where each one takes much room
    remarks: tuple[str, ...] = ()
    notices: Callable[[], Sequence[str]] = tuple  # an Ending's, for a reading that fails before it


def head_rows(columns: int) -> int:
    return min(HEAD_ROWS, HEAD_CELLS // columns)


def text_frame(rows: Sequence[Sequence[str | None]], names: Sequence[str]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else ([] for _ in names)
    return pl.DataFrame([pl.Series(n, c, pl.String) for n, c in zip(names, columns, strict=True)])


def in_batches(
    rows: Iterator[tuple[int, Sequence[str | None]]], names: Sequence[str]
) -> Iterator[Batch]:
    """From rows that each come with their line."""
    while found := list(islice(rows, BATCH_ROWS)):
        lines, cells = zip(*found, strict=True)
        yield Batch(text_frame(cells, names), np.array(lines))


def empty_file(label: str) -> DataError:
    return DataError(f"{label}: the file is empty. Export the predictions again.")
