"""Read a pandas or polars frame, converting only the columns and rows that are asked for."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import DataError
from reportgen.read.numpy_files import from_numpy
from reportgen.read.part import Part
from reportgen.read.typed import HEAVY_CELL_BYTES, UnreadableColumn, typed_part

FORMAT = "data frame"


def open_frame(data: Any, label: str) -> Part:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return _open_polars(data.lazy(), label)
    if not hasattr(data, "reset_index") or not hasattr(data, "columns"):
        raise DataError(
            f"{label}: `data` takes a pandas or polars frame, or a mapping of arrays. For a path, "
            "write `file`."
        )
    if any(name is not None and name not in data.columns for name in data.index.names):
        data = data.reset_index()

    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        for start in range(0, len(data), rows):
            yield [from_pandas(data.iloc[start : start + rows, i], i) for i in positions]

    heavy = {i for i, kind in enumerate(data.dtypes) if kind == "object" and _is_heavy(data, i)}
    return typed_part(read, list(data.columns), label=label, format=FORMAT, heavy=heavy)


def _is_heavy(data: Any, position: int) -> bool:
    return any(getattr(cell, "nbytes", 0) > HEAVY_CELL_BYTES for cell in data.iloc[:1, position])


def _open_polars(table: pl.LazyFrame, label: str) -> Part:
    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        try:
            for start in range(0, table.select(pl.len()).collect().item(), rows):
                batch = table.select(pl.nth(positions)).slice(start, rows).collect()
                yield list(map(from_polars, batch, positions))
        except pl.exceptions.PolarsError as error:
            reason = str(error).partition("\n")[0]
            raise DataError(f"{label}: the frame cannot be computed ({reason}).") from None

    return typed_part(read, table.collect_schema().names(), label=label, format=FORMAT)


def from_polars(column: pl.Series, position: int) -> pl.Series:
    is_extension = isinstance(column.dtype, pl.BaseExtension)
    return _from_arrow(column.to_arrow(), position) if is_extension else column


def _from_arrow(array: Any, position: int) -> pl.Series:
    from reportgen.read.arrow_types import UnknownType, from_arrow  # pyarrow is slow to import

    try:
        return from_arrow(array)
    except UnknownType as error:
        raise UnreadableColumn(position, error.problem) from None


def from_pandas(column: Any, position: int) -> pl.Series:
    """polars' own conversion rejects mixed types, and panics on some others."""
    kind = column.dtype
    if hasattr(kind, "pyarrow_dtype") and kind.kind != "b":
        return _from_arrow(column.array.__arrow_array__().combine_chunks(), position)
    if hasattr(kind, "categories") and kind.categories.dtype.kind == "f":
        column = column.astype(kind.categories.dtype)
    if column.dtype.kind == "f":
        # Nullable and sparse columns name their width apart. It decides how 0.7 is read.
        width = getattr(column.dtype, "numpy_dtype", getattr(kind, "subtype", column.dtype))
        return from_numpy(column.to_numpy(dtype=width, na_value=np.nan))
    if isinstance(kind, np.dtype) and kind.kind in "biuM":
        return from_numpy(column.to_numpy())
    return from_cells([None if gap else v for v, gap in zip(column, column.isna(), strict=True)])


def from_cells(cells: Sequence[Any]) -> pl.Series:
    if all(cell is None or isinstance(cell, bytes) for cell in cells):
        return pl.Series(cells, dtype=pl.Binary)
    return pl.Series([None if c is None else str(_plain(c)) for c in cells], dtype=pl.String)


def _plain(cell: Any) -> Any:
    """Arrays and tensors as lists, with each narrow float as its shortest decimal."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list):
        return [_plain(item) for item in cell]
    if isinstance(cell, dict):
        return {key: _plain(item) for key, item in cell.items()}
    if not hasattr(cell, "tolist"):
        return cell
    width = str(getattr(cell, "dtype", "")).removeprefix("torch.")
    if width in ("float16", "float32"):
        return np.array(cell.tolist(), width).astype(str).astype(float).tolist()
    return cell.tolist()
