"""Collect a column's batches into one compact array."""

import math
import zlib
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import polars as pl

from reportgen.read.factor import Factor
from reportgen.read.numbers import NO_VALUE, Ambiguous, NumberParser, parse_lists
from reportgen.read.values import as_text
from reportgen.stats.arrays import Array, code_type
from reportgen.wording import quoted

MAX_LEVELS = 100_000
FEW_LEVELS = 8  # up to here, comparing with each is faster than hashing
NO_MARK, NOT_A_MARK = 2, 3
MARKS = {
    **dict.fromkeys(("0", "false", "no"), 0),
    **dict.fromkeys(("1", "true", "yes"), 1),
    **dict.fromkeys(NO_VALUE, NO_MARK),
}
NO_KEY = np.iinfo(np.int32).min
# Each type of float holds every whole number up to this one.
EXACT_UP_TO: dict[pl.DataType, int] = {
    pl.Float16(): 2**11,
    pl.Float32(): 2**24,
    pl.Float64(): 2**53,
}
# A UUID or a digest, in the ways that databases and languages print them.
HEXADECIMAL = (
    r"(?i)^(?:0x|\\x|urn:uuid:|\{)?"
    r"([0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\}?$"
)
HEXADECIMAL_MARKS = ["0x", "\\x", "urn:uuid:", "{", "}", "-"]
SHORTEST_HEXADECIMAL = 16
EXPONENT = r"^-?\d(\.\d+)?[eE]\+\d+$"  # R writes the id 100000 as 1e+05


class Collector(ABC):
    def __init__(self) -> None:
        self.batches: list[Array] = []

    def add(self, column: pl.Series) -> None:
        self.batches.append(self.convert(column))

    def remarks(self, name: str) -> list[str]:
        """What was inferred of the column with this name, once it is finished."""
        return []

    @abstractmethod
    def convert(self, column: pl.Series) -> Array: ...

    def finish(self) -> Any:
        """The batches end to end, each freed as soon as it is copied."""
        kind = np.result_type(*{batch.dtype for batch in self.batches})
        whole = np.empty((sum(map(len, self.batches)), *self.batches[0].shape[1:]), kind)
        end = len(whole)
        while self.batches:
            batch = self.batches.pop()
            whole[end - len(batch) : end] = batch
            end -= len(batch)
        return whole


class Numbers(Collector):
    def __init__(self, parser: NumberParser) -> None:
        super().__init__()
        self.parser = parser

    def convert(self, column: pl.Series) -> Array:
        return self.parser(column)

    def remarks(self, name: str) -> list[str]:
        found = self.parser.mark == "," and self.parser.stated is None
        return [f"Numbers in {quoted(name)} have a decimal comma."] if found else []


class Lists(Numbers):
    def convert(self, column: pl.Series) -> Array:
        return parse_lists(column, self.parser, self.batches[0].shape[1] if self.batches else None)


class Labels(Collector):
    """Text as written, less surrounding space. An empty level stands for a missing value."""

    def __init__(self, most: int | None = MAX_LEVELS) -> None:
        super().__init__()
        self.most = most or math.inf
        self.levels: dict[str, int] = {}
        self.last_seen = pl.Series([], dtype=pl.String)

    def convert(self, column: pl.Series) -> Array:
        if column.dtype.is_integer() and not column.null_count():
            distinct = column.unique().sort()
            local = (
                distinct.search_sorted(column).to_numpy()
                if len(distinct) > 2
                else (column != distinct[0]).cast(pl.UInt8).to_numpy()
            )
        else:
            text = as_text(column)
            distinct, local = self._coded(text.fill_null("") if text.has_nulls() else text)
        if len(distinct) <= self.most:
            codes = [self.levels.setdefault(str(v).strip(), len(self.levels)) for v in distinct]
        if max(len(distinct), len(self.levels)) > self.most:
            raise Ambiguous(
                0,
                f"there are over {MAX_LEVELS:,} different values, too many for labels or groups. "
                "If they are scores or ids, name the column under `columns.score` or `columns.id`.",
            )
        return np.asarray(np.array(codes, code_type(len(self.levels)))[local])

    def _coded(self, text: pl.Series) -> tuple[pl.Series, Array]:
        """Some distinct values, and each cell's place among them. Most batches bring no new one."""
        if 0 < len(self.last_seen) <= FEW_LEVELS:
            places = np.zeros(len(text), np.uint8)
            for place, level in enumerate(self.last_seen, 1):
                places += (text == level).to_numpy().view(np.uint8) * np.uint8(place)
            if places.all():
                return self.last_seen, places - 1
        self.last_seen = text.unique().sort()
        return self.last_seen, text.cast(pl.Enum(self.last_seen)).to_physical().to_numpy()

    def finish(self) -> Factor:
        return Factor(codes=super().finish(), levels=tuple(self.levels))


class Marks(Collector):
    """0 or 1, however it is written, in a byte; else NO_MARK or NOT_A_MARK."""

    def convert(self, column: pl.Series) -> Array:
        if column.dtype == pl.String or column.dtype.is_numeric() or column.dtype == pl.Boolean:
            numbers = column.cast(pl.Float64, strict=False)
            if not numbers.null_count():
                return _marks(numbers.to_numpy())
        text = as_text(column).fill_null("").str.strip_chars().str.to_lowercase()
        text = text.str.replace(r"^([01])[.,]0*$", "$1")
        marks = text.replace_strict(MARKS, default=NOT_A_MARK, return_dtype=pl.UInt8)
        return np.asarray(marks.to_numpy())


class MarkLists(Lists):
    def convert(self, column: pl.Series) -> Array:
        if isinstance(column.dtype, pl.Array):
            column = column.arr.to_list()
        if isinstance(column.dtype, pl.List):
            column = column.cast(pl.List(pl.Float64), strict=False)
        else:
            column = (
                as_text(column).str.to_lowercase().str.replace_many({"true": "1", "false": "0"})
            )
        return _marks(super().convert(column))


def _marks(numbers: Array) -> Array:
    marks: Array = (numbers == 1).astype(np.uint8)
    marks[(numbers != 0) & (numbers != 1)] = NOT_A_MARK
    marks[np.isnan(numbers)] = NO_MARK
    return marks


class Lengths(Collector):
    """A text's number of characters, plus a fraction that only copies of it share.

    So no text is kept, and copies can still be found.
    """

    def convert(self, column: pl.Series) -> Array:
        text = as_text(column).fill_null("").str.strip_chars()
        alike = text.str.to_lowercase().str.replace_all(r"\s+", " ").cast(pl.Binary)
        digests = np.fromiter(map(zlib.crc32, alike), float, len(alike))
        return np.asarray(text.str.len_chars().to_numpy() + digests / 2**32)


class Keys(Collector):
    """Ids as integers that compare between files: a whole number itself, or a hash of the text.

    An id has one key however it is stored: as a number of any type, as text or as bytes.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rounded = False

    def convert(self, column: pl.Series) -> Array:
        if column.dtype.is_float():
            column = column.fill_nan(None)
            wide = column.cast(pl.Float64)
            self.rounded |= (wide.abs() > EXACT_UP_TO[column.dtype]).any()
            whole = _whole_numbers(wide)
            column = whole if whole.null_count() == wide.null_count() else column
        if not column.dtype.is_integer() or column.dtype in (pl.UInt64, pl.Int128, pl.UInt128):
            column = self._from_text(as_text(column))
        keys = column.cast(pl.Int64).fill_null(NO_KEY).to_numpy()
        small = keys.min() >= NO_KEY and keys.max() < 2**31
        return keys.astype(np.int32) if small else keys

    def remarks(self, name: str) -> list[str]:
        if not self.rounded:
            return []
        return [
            f"The ids in {quoted(name)} are floating-point numbers too large to be exact, so they "
            "may not match those of another file. Export them as whole numbers or text."
        ]

    @staticmethod
    def _from_text(text: pl.Series) -> pl.Series:
        numbers = text.cast(pl.Int64, strict=False)
        padded = text.str.starts_with("0") & (numbers != 0)
        if numbers.null_count() == text.null_count() and not padded.any():
            return numbers
        text = _one_spelling(text.str.strip_chars()).replace("", None)
        numbers = text.cast(pl.Int64, strict=False)
        whole = numbers.is_not_null() & ~(text.str.starts_with("0") & (numbers != 0))
        return numbers.zip_with(
            (whole | text.is_null()).fill_null(value=True), text.hash().reinterpret(signed=True)
        )


def _whole_numbers(floats: pl.Series) -> pl.Series:
    """Null where a float is not one."""
    whole = floats.cast(pl.Int64, strict=False)
    return whole.set((floats != floats.floor()).fill_null(value=False), None)


def _one_spelling(ids: pl.Series) -> pl.Series:
    """Numbers with no needless fraction or exponent, and hexadecimal in bare lower case."""
    ids = _ungrouped(ids).str.replace(r"^(-?\d+)[.,]0+$", "$1")
    if (raised := ids.str.contains(EXPONENT)).any():
        digits = _whole_numbers(ids.cast(pl.Float64, strict=False)).cast(pl.String)
        ids = digits.zip_with(raised & digits.is_not_null(), ids)
    if (ids.str.len_bytes() >= SHORTEST_HEXADECIMAL).any():
        hexadecimal = ids.str.contains(HEXADECIMAL).fill_null(value=False)
        bare = ids.str.to_lowercase().str.replace_many(HEXADECIMAL_MARKS, [""])
        ids = bare.zip_with(hexadecimal, ids)
    return ids


def _ungrouped(ids: pl.Series) -> pl.Series:
    """Among ids such as 1,234, the id 1,000 is a thousand, and not 1 with decimals."""
    for mark in ",.":
        if (
            ids.str.contains(rf"\{mark}0*[1-9]").any()
            and ids.str.contains(rf"^(0|[1-9]\d{{0,2}}(\{mark}\d{{3}})*)?$").all()
        ):
            return ids.str.replace_all(mark, "", literal=True)
    return ids
