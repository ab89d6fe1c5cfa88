"""Read Parquet, and Arrow's own files and streams. pyarrow leaves other columns untouched."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from reportgen.errors import DataError
from reportgen.read.arrow_types import UnknownType, from_arrow
from reportgen.read.header import require_few_enough_columns
from reportgen.read.origin import InputFile
from reportgen.read.part import Part
from reportgen.read.typed import (
    HEAVY_CELL_BYTES,
    UnreadableColumn,
    require_few_enough_rows,
    typed_part,
)

BUFFER_BYTES = 1 << 20
OPEN_COLUMNS = 100  # of a Parquet file, each of which holds megabytes
# Text that takes less room than this in each row is a few labels, and is quicker to read as codes.
CODED_CELL_BYTES = 2


@contextmanager
def _opened(file: InputFile, format: str) -> Iterator[Any]:
    try:
        with pa.OSFile(str(file.path)) if file.piped is None else pa.BufferReader(file.piped) as s:
            yield s
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise DataError(
            f"{file.label}: this {format} file is damaged or cut short. Copy or export it again."
        ) from None
    except (TypeError, KeyError, AssertionError):
        # Once pandas is loaded, pyarrow has it rebuild its own types, which fails for `pandas.cut`.
        raise DataError(
            f"{file.label}: the type of a column cannot be read. Export ranges and other objects "
            "as text, as with `.astype(str)` in pandas."
        ) from None


def open_parquet(file: InputFile) -> Part:
    with _opened(file, "Parquet") as source:
        parquet = ParquetFile(source)
        metadata, names = parquet.metadata, parquet.schema_arrow.names
        require_few_enough_columns(len(names), file.label)
        require_few_enough_rows(metadata.num_rows, file.label)
        # A nested column is stored as several, each under a path that starts with its name.
        paths = parquet.reader.column_paths
        leaves: dict[str, list[int]] = {}
        for leaf, path in enumerate(paths):
            leaves.setdefault(path[0], []).append(leaf)
        cell_bytes = _cell_bytes(metadata, paths)
    coded = [leaves[name][0] for name in leaves if cell_bytes[name] < CODED_CELL_BYTES]
    coded = [leaf for leaf in coded if len(paths[leaf]) == 1]

    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        wanted = {position: names[position] for position in positions}
        with _opened(file, "Parquet") as source:
            parquet = ParquetFile(
                source,
                metadata=metadata,
                read_dictionary=coded,
                buffer_size=BUFFER_BYTES,
                pre_buffer=False,
            )
            seen = 0
            for batch in parquet.iter_batches(rows, columns=list(wanted.values())):
                seen += batch.num_rows
                yield _columns(batch, wanted)
            if seen != metadata.num_rows:
                raise ValueError("rows are missing")

    heavy = {i for i, name in enumerate(names) if cell_bytes[name] > HEAVY_CELL_BYTES}
    return typed_part(
        read, names, label=file.label, format="Parquet", heavy=heavy, most_open=OPEN_COLUMNS
    )


def _cell_bytes(metadata: Any, paths: Sequence[Sequence[str]]) -> Counter[str]:
    """About how large each column's cells are, by the first group of rows."""
    sizes = Counter[str]()
    if metadata.num_row_groups and (group := metadata.row_group(0)).num_rows:
        for leaf, path in enumerate(paths):
            chunk = group.column(leaf)
            # The items of a list may be stored in next to no room, and still take it when read.
            items = chunk.num_values - group.num_rows
            sizes[path[0]] += max(chunk.total_uncompressed_size, 8 * items) // group.num_rows
    return sizes


def open_arrow(file: InputFile, *, stream: bool) -> Part:
    start = pa.ipc.open_stream if stream else pa.ipc.open_file
    with _opened(file, "Arrow") as source:
        names = start(source).schema.names

    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        wanted = {position: names[position] for position in positions}
        options = pa.ipc.IpcReadOptions(included_fields=sorted(positions))
        with _opened(file, "Arrow") as source:
            reader = start(source, options=options)
            stored = reader if stream else map(reader.get_batch, range(reader.num_record_batches))
            for pieces in _regrouped(stored, rows):
                converted = [_columns(piece, wanted) for piece in pieces]
                yield [pl.concat(column, rechunk=True) for column in zip(*converted, strict=True)]

    return typed_part(read, names, label=file.label, format="Arrow")


def _regrouped(batches: Iterable[Any], rows: int) -> Iterator[list[Any]]:
    """Pieces that add up to about `rows` rows. A writer may store one row in a batch, or all."""
    pieces, held = [], 0
    for batch in batches:
        for start in range(0, batch.num_rows, rows):
            pieces.append(batch.slice(start, rows))
            held += pieces[-1].num_rows
            if held >= rows:
                yield pieces
                pieces, held = [], 0
    if pieces:
        yield pieces


def _columns(batch: Any, wanted: dict[int, str]) -> list[pl.Series]:
    columns = []
    for position, name in wanted.items():
        array = batch.column(name)
        array.validate(full=True)  # polars trusts what it is handed
        try:
            columns.append(from_arrow(array, batch.schema.field(name).metadata))
        except UnknownType as error:
            raise UnreadableColumn(position, error.problem) from None
    return columns
