"""A column of any type as text, written as its owner would write it."""

import numpy as np
import polars as pl

NARROW_FLOATS = (pl.Float32, pl.Float16)
# The years 1 to 9999. Beyond them lie the stand-ins for infinity, on which polars panics.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896
TICKS_A_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
CONTROL_CHARACTER = r"[\x00-\x08\x0e-\x1f]"


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column
    if column.dtype == pl.Binary:
        return _bytes_as_text(column)
    if column.dtype == pl.Float16:
        column = _half_floats_widened(column)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_nested():
        column = column.cast(_nested_as(column.dtype, pl.String())).cast(
            _nested_as(column.dtype, pl.Float64())
        )
    column = within_the_calendar(column)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration):
        return pl.Series(
            column.name, [None if v is None else str(v) for v in column.to_list()], pl.String
        )
    return column.cast(pl.String)


def within_the_calendar(column: pl.Series) -> pl.Series:
    """The column with a null for each date or duration that no calendar holds."""
    if column.dtype not in (pl.Date, pl.Datetime, pl.Duration):
        return column
    days = column.to_physical() // TICKS_A_DAY.get(getattr(column.dtype, "time_unit", ""), 1)
    outside = ~days.is_between(FIRST_DAY, LAST_DAY)
    return column.clone().scatter(outside.arg_true(), None) if outside.any() else column


def _half_floats_widened(column: pl.Series) -> pl.Series:
    """Each value's shortest decimal. polars would print that of the nearest 32-bit float."""
    distinct, codes = np.unique(column.cast(pl.Float32).to_numpy(), return_inverse=True)
    return pl.Series(column.name, distinct.astype(np.float16).astype(str).astype(float)[codes])


def _nested_as(kind: pl.DataType, narrow: pl.DataType) -> pl.DataType:
    """The type with `narrow` for its narrow floats, and plain numbers for its times."""

    def inner(nested: object) -> pl.DataType:
        assert isinstance(nested, pl.DataType)
        return _nested_as(nested, narrow)

    if isinstance(kind, pl.List):
        return pl.List(inner(kind.inner))
    if isinstance(kind, pl.Array):
        return pl.Array(inner(kind.inner), kind.size)
    if isinstance(kind, pl.Struct):
        return pl.Struct({field.name: inner(field.dtype) for field in kind.fields})
    if kind.is_temporal():
        return pl.Int64()
    return narrow if kind in NARROW_FLOATS else kind


def _bytes_as_text(column: pl.Series) -> pl.Series:
    """Text that was stored as bytes is that text. Other bytes are hexadecimal, and 16 a UUID."""
    try:
        text = column.cast(pl.String)
        if not text.str.contains(CONTROL_CHARACTER).any():
            return text
    except pl.exceptions.PolarsError:
        pass
    digits = column.bin.encode("hex")
    return digits.str.replace(r"^(.{8})(.{4})(.{4})(.{4})(.{12})$", "$1-$2-$3-$4-$5")
