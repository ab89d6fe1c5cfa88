"""An Arrow array as a polars column.

polars panics on a type that it does not know, and prints the panic. So it is given only those that
it is known to take.
"""

import json
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from reportgen.read.values import as_text

# numpy's unit for each frequency of pandas' periods.
PERIOD_UNITS = {"D": "D", "M": "M", "Y-DEC": "Y", "A-DEC": "Y"}
SIMPLE_TYPES = (
    pa.types.is_null,
    pa.types.is_boolean,
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_date,
    pa.types.is_time,
    pa.types.is_duration,
    pa.types.is_binary,
    pa.types.is_large_binary,
    pa.types.is_binary_view,
    pa.types.is_fixed_size_binary,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_string_view,
)
CONTAINERS = (
    pa.types.is_list,
    pa.types.is_large_list,
    pa.types.is_fixed_size_list,
    pa.types.is_struct,
    pa.types.is_map,
)


class UnknownType(Exception):
    def __init__(self, kind: object) -> None:
        self.problem = (
            f"values of the type {str(kind)[:80]!r} cannot be read. Export the column as text or "
            "numbers, as with `.astype(str)` in pandas."
        )


def from_arrow(array: Any, metadata: dict[bytes, bytes] | None = None) -> pl.Series:
    """`metadata` is the field's. It names an extension type that this process has not loaded."""
    kind, metadata = array.type, metadata or {}
    extension = metadata.get(b"ARROW:extension:name", b"").decode(errors="replace")
    settings = metadata.get(b"ARROW:extension:metadata", b"")
    if isinstance(kind, pa.BaseExtensionType):
        extension, array = kind.extension_name, array.storage
        settings = kind.__arrow_ext_serialize__() if isinstance(kind, pa.ExtensionType) else b""
    column = _stored_values(array)
    try:
        return _as_meant(column, extension, settings)
    except (ValueError, LookupError, TypeError, pl.exceptions.PolarsError):
        raise UnknownType(f"{extension} {settings.decode(errors='replace')}") from None


def _as_meant(stored: pl.Series, extension: str, settings: bytes) -> pl.Series:
    """Other extension types, such as tensors and UUIDs, are as they are stored."""
    if extension == "arrow.bool8":
        return stored != 0
    if extension == "pandas.period":
        return _periods(stored, json.loads(settings)["freq"])
    if extension == "pandas.interval":
        closed = json.loads(settings)["closed"]
        opening = "[" if closed in ("left", "both") else "("
        closing = "]" if closed in ("right", "both") else ")"
        left, right = (as_text(stored.struct.field(end)) for end in ("left", "right"))
        return opening + left + ", " + right + closing
    return stored


def _periods(counts: pl.Series, frequency: str) -> pl.Series:
    """As pandas prints them. It stores how many have passed since 1970."""
    if frequency == "Q-DEC":
        return (counts // 4 + 1970).cast(pl.String) + "Q" + (counts % 4 + 1).cast(pl.String)
    starts = counts.fill_null(0).to_numpy().astype(f"datetime64[{PERIOD_UNITS[frequency]}]")
    return pl.Series(np.datetime_as_string(starts)).set(counts.is_null(), None)


def _stored_values(array: Any) -> pl.Series:
    kind = array.type
    if pa.types.is_dictionary(kind):
        return from_arrow(array.dictionary).gather(from_arrow(array.indices))
    if pa.types.is_run_end_encoded(kind):
        rows = np.arange(array.offset, array.offset + len(array))
        return from_arrow(array.values).gather(np.searchsorted(array.run_ends, rows, "right"))
    if pa.types.is_timestamp(kind) and kind.tz:
        array = array.view(pa.timestamp(kind.unit, "UTC"))  # they are stored in UTC
    elif pa.types.is_decimal256(kind):
        array = array.cast(pa.string())
    if not _is_known(array.type):
        raise UnknownType(kind)
    return pl.Series(_Exported(array))


class _Exported:
    """Hands an array over by Arrow's C interface, which asks nothing else of either library."""

    def __init__(self, array: Any) -> None:
        self.__arrow_c_array__ = array.__arrow_c_array__


def _is_known(kind: Any) -> bool:
    if pa.types.is_timestamp(kind):
        return kind.tz in (None, "UTC")
    if pa.types.is_decimal(kind):
        return bool(kind.bit_width <= 128 and 0 <= kind.scale <= kind.precision)
    if pa.types.is_dictionary(kind):
        return bool(pa.types.is_string(kind.value_type))
    if any(is_a(kind) for is_a in CONTAINERS):
        fields = [kind.field(i) for i in range(kind.num_fields)]
        empty = not fields or getattr(kind, "list_size", 1) == 0
        distinct = len({field.name for field in fields}) == len(fields)
        return distinct and not empty and all(_is_known(field.type) for field in fields)
    return any(is_a(kind) for is_a in SIMPLE_TYPES)
