"""A part from any source whose columns have types, and can be read one without another."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import TypeAlias

import polars as pl

from reportgen.errors import DataError, shown
from reportgen.read.header import column_names
from reportgen.read.part import Batch, Batches, Part, head_rows

BATCH_CELLS = 4_000_000
MAX_ROWS = 2 * 10**9
# Larger cells hold images or documents. The scores of 1,000 classes take under half of this.
HEAVY_CELL_BYTES = 100_000

# From some positions and a number of rows, to those columns in batches of about that many rows.
ColumnReader: TypeAlias = Callable[[Sequence[int], int], Iterator[list[pl.Series]]]


class UnreadableColumn(Exception):
    """`problem` says what the column holds, and what to do about it."""

    def __init__(self, position: int, problem: str) -> None:
        self.position, self.problem = position, problem


def typed_part(
    read: ColumnReader,
    stored_names: Sequence[object],
    *,
    label: str,
    format: str,
    heavy: Collection[int] = (),
    headless: bool = False,
    most_open: int | None = None,
) -> Part:
    """The columns at the `heavy` positions are left alone until they are asked for."""
    names = column_names(stored_names, label)
    positions = {name: position for position, name in enumerate(names)}

    @cache
    def head() -> pl.DataFrame:
        light = [position for position in range(len(names)) if position not in heavy]
        found = _first_rows(read, light, head_rows(len(names) or 1), most_open or len(names))
        if light and not found:
            next(batches([names[light[0]]]), None)  # says why nothing can be read
        height = max(map(len, found.values()), default=0)
        blank = pl.Series([None] * height, dtype=pl.String)
        columns = {name: found.get(position, blank) for name, position in positions.items()}
        # The arrays of an .npz may differ in length.
        return pl.DataFrame(
            {
                name: column.extend_constant(None, gap) if (gap := height - len(column)) else column
                for name, column in columns.items()
            }
        )

    def batches(wanted: Sequence[str]) -> Batches:
        row, step = 1, max(BATCH_CELLS // len(wanted), 1)
        try:
            for columns in read([positions[name] for name in wanted], step):
                yield Batch(pl.DataFrame(dict(zip(wanted, columns, strict=True))), row)
                row += len(columns[0])
                require_few_enough_rows(row - 1, label)
        except UnreadableColumn as error:
            name = shown(names[error.position])
            raise DataError(f"{label}, column {name}: {error.problem}") from None

    return Part(
        label=label,
        format=format,
        names=names,
        head=head,
        batches=batches,
        headless=headless,
        most_open=most_open,
    )


def require_few_enough_rows(rows: int, label: str) -> None:
    if rows > MAX_ROWS:
        raise DataError(
            f"{label}: there are over {MAX_ROWS:,} rows, which is the limit. Group equal rows "
            "under a `count` column."
        )


def _first_rows(
    read: ColumnReader, positions: Sequence[int], rows: int, most: int
) -> dict[int, pl.Series]:
    """Of the columns that can be read, `most` at a time. Those that cannot are found by halving."""

    def in_halves() -> dict[int, pl.Series]:
        half = len(positions) // 2
        first, second = (
            _first_rows(read, own, rows, most) for own in (positions[:half], positions[half:])
        )
        return first | second

    if not positions:
        return {}
    if len(positions) > most:
        return in_halves()
    try:
        columns = next(read(positions, rows), [])
    except (UnreadableColumn, DataError):
        return in_halves() if len(positions) > 1 else {}
    first = (column.head(rows) for column in columns)
    return {
        position: column.clear(len(column)) if _holds_documents(column) else column
        for position, column in zip(positions, first, strict=False)
    }


def _holds_documents(column: pl.Series) -> bool:
    if column.dtype not in (pl.String, pl.Binary):
        return False
    return column.cast(pl.Binary).bin.size().cast(pl.Int64).sum() > HEAVY_CELL_BYTES * len(column)
