"""Read a mapping of column names to lists, arrays, series or tensors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import DataError, shown
from reportgen.read.frames import from_cells, from_pandas, from_polars
from reportgen.read.numpy_files import READABLE_KINDS, from_numpy
from reportgen.read.part import Part
from reportgen.read.typed import UnreadableColumn, typed_part
from reportgen.spec.arrays import by_class

FORMAT = "arrays"


def open_arrays(data: Mapping[Any, Any], label: str) -> Part:
    """Entries go together by position. A column is converted only when it is asked for."""
    given = dict(_flat(data))
    columns = {name: _sliceable(own, f"{label}: {shown(name)}") for name, own in given.items()}
    if not columns:
        raise DataError(
            f'{label}: `data` is empty. Give columns, as in {{"truth": y, "score": p}}.'
        )
    _require_one_length(columns, label)
    _require_one_order(given, label)
    each = list(columns.values())

    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        widest = max(int(np.prod(getattr(each[i], "shape", ())[1:])) for i in positions)
        step = max(rows // widest, min(rows, 1000))
        for start in range(0, len(each[0]), step):
            yield [_series(each[i], slice(start, start + step), i) for i in positions]

    return typed_part(read, list(columns), label=label, format=FORMAT)


def _flat(data: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """A frame with a column for each class becomes `scores.cat`, `scores.dog` and so on."""
    for name, value in data.items():
        if not (parts := by_class(value)):
            yield name, value
        for label, column in parts.items():
            is_mark = len(parts) > 1 and str(getattr(column, "dtype", "")) in ("bool", "Boolean")
            yield f"{name}.{label}", _as_numbers(column) if is_mark else column


def _as_numbers(marks: Any) -> Any:
    """One-hot booleans, as `get_dummies` makes them."""
    return marks.cast(pl.UInt8) if isinstance(marks, pl.Series) else marks.astype(np.uint8)


def _sliceable(column: Any, place: str) -> Any:
    """A list, a series or an array of at most two dimensions."""
    if isinstance(column, list | tuple | range | pl.Series) or _is_pandas_series(column):
        return column
    if hasattr(column, "detach"):  # a tensor, which may be on a GPU
        column = column.detach().cpu()
    values = np.asarray(column.toarray() if hasattr(column, "toarray") else column)
    if np.ma.is_masked(column):
        values = np.where(np.ma.getmaskarray(column), None, values.astype(object))  # type: ignore[call-overload]
    if not values.ndim:
        raise DataError(
            f"{place} is a {type(column).__name__}. Give a list, an array or a series with an "
            "entry for each case."
        )
    values = values.reshape(len(values), *(size for size in values.shape[1:] if size != 1))
    if values.ndim > 2 or 0 in values.shape[1:]:
        raise DataError(
            f"{place} has the shape {values.shape}. Give one value, or one row of them, for each "
            "case."
        )
    return _as_numbers(values) if values.ndim == 2 and values.dtype == bool else values


def _is_pandas_series(column: Any) -> bool:
    return hasattr(column, "iloc") and column.ndim == 1


def _require_one_length(columns: Mapping[Any, Any], label: str) -> None:
    (first, length), *others = ((name, len(column)) for name, column in columns.items())
    for name, own in others:
        if own != length:
            raise DataError(
                f"{label}: {shown(name)} has a length of {own:,}, and {shown(first)} of "
                f"{length:,}. Give each of them one entry for each case."
            )
    if not length:
        raise DataError(f"{label}: {shown(first)} is empty. Give an entry for each case.")


def _require_one_order(columns: Mapping[Any, Any], label: str) -> None:
    """pandas itself would match such series by their index, and scikit-learn by position."""
    indexes = [(name, own.index) for name, own in columns.items() if hasattr(own, "iloc")]
    for name, index in indexes[1:]:
        first, other = indexes[0]
        if not index.equals(other) and index.isin(other).all() and other.isin(index).all():
            raise DataError(
                f"{label}: {shown(name)} and {shown(first)} have the same index in a different "
                "order. To match them by it, call `.sort_index()` on each; to match them by "
                "position, call `.to_numpy()`."
            )


def _series(column: Any, rows: slice, position: int) -> pl.Series:
    if _is_pandas_series(column):
        return from_pandas(column.iloc[rows], position)
    part = column[rows]
    if isinstance(part, pl.Series):
        return from_polars(part, position)
    if isinstance(part, np.ndarray) and part.dtype.kind in READABLE_KINDS:
        return from_numpy(part)
    if isinstance(part, np.ndarray) and part.dtype.kind not in "OT":
        raise UnreadableColumn(position, f"its type is {part.dtype}. Give numbers or text.")
    cells = (list(cell) if isinstance(cell, tuple | set) else cell for cell in part)
    return from_cells([None if _is_missing(cell) else cell for cell in cells])


def _is_missing(cell: Any) -> bool:
    is_nan = isinstance(cell, float | np.floating) and cell != cell
    return bool(is_nan) or type(cell).__name__ in ("NAType", "NaTType")
