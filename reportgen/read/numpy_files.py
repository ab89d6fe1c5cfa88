"""Read .npy and .npz files. Nothing is unpickled, and no header is believed beyond its file."""

import math
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from tokenize import TokenError
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.lib import format as npy

from reportgen.errors import DataError, shown
from reportgen.read.header import require_few_enough_columns
from reportgen.read.origin import InputFile
from reportgen.read.packing import READ_IN_BLOCKS, ZIP_FAILURES
from reportgen.read.part import Part, empty_file
from reportgen.read.typed import HEAVY_CELL_BYTES, UnreadableColumn, typed_part
from reportgen.stats.arrays import Array

READABLE_KINDS = "biufMSU"  # booleans, numbers, dates, bytes and text
BLOCK_BYTES = 1 << 25
FAILURES = (*ZIP_FAILURES, SyntaxError, TokenError, TypeError)


@dataclass(frozen=True, kw_only=True)
class StoredArray:
    """An array's header. `shape` leaves out axes of one item, as in the (n, 1) of Keras."""

    open: Callable[[], AbstractContextManager[IO[bytes]]]
    start: int
    shape: tuple[int, ...]
    by_column: bool
    kind: np.dtype[Any]

    @property
    def row_bytes(self) -> int:
        return self.kind.itemsize * math.prod(self.shape[1:])

    def blocks(self, rows: int) -> Iterator[Array]:
        length, *rest = self.shape
        with self.open() as stream:
            stream.seek(self.start)
            if self.by_column:
                content = stream.read(length * self.row_bytes)
                whole = np.frombuffer(content, self.kind).reshape(self.shape, order="F")
                yield from (whole[first : first + rows] for first in range(0, length, rows))
                return
            for first in range(0, length, rows):
                count = min(rows, length - first)
                content = stream.read(count * self.row_bytes)
                yield np.frombuffer(content, self.kind).reshape(count, *rest)


def _header(open: Callable[[], AbstractContextManager[IO[bytes]]], size: int) -> StoredArray:
    with open() as stream:
        version, _ = npy.read_magic(stream)
        read = npy.read_array_header_1_0 if version == 1 else npy.read_array_header_2_0
        shape, by_column, kind = read(stream)
        start = stream.tell()
        if version == 3 and kind.names:  # which differs from 2 only in having names in UTF-8
            kind.names = tuple(name.encode("latin-1").decode() for name in kind.names)
        # Bytes left over would be more arrays, whose rows would be lost.
        stated = start + kind.itemsize * math.prod(shape)
        if not kind.hasobject and (stated != size or min(shape, default=0) < 0):
            raise ValueError("the header does not fit the size")
    shape = (*shape[:1], *(length for length in shape[1:] if length != 1))
    return StoredArray(open=open, start=start, shape=shape, by_column=by_column, kind=kind)


@contextmanager
def _opened(file: InputFile, member: str | None = None) -> Iterator[IO[bytes]]:
    with file.open() as stream:
        try:
            if member is None:
                yield stream
            else:
                with zipfile.ZipFile(stream) as archive, archive.open(member) as inner:
                    yield inner
        except FAILURES:
            raise DataError(
                f"{file.label}: this NumPy file is damaged, cut short, or has had more added. Save "
                "it again, with one call of `numpy.save` or `numpy.savez`."
            ) from None


def _problem(kind: np.dtype[Any], shape: tuple[int, ...]) -> str | None:
    """Why an array is neither a column nor a column of lists."""
    if kind.hasobject:
        return (
            "the array holds Python objects, and unpickling them could run code. Save it as text "
            "or numbers: `numpy.array(values.tolist())`."
        )
    if len(shape) not in (1, 2) or 0 in shape[1:]:
        return (
            f"the array has the shape {shape}. Save one value, or one row of them, for each case."
        )
    if kind.kind not in READABLE_KINDS or not kind.itemsize:
        return f"the array has the type {shown(kind)}. Save each column as numbers or text."
    return None


def from_numpy(values: Array) -> pl.Series:
    """A two-dimensional array becomes a column of lists."""
    if values.ndim > 1:
        return from_numpy(values.reshape(-1)).reshape(values.shape)
    kind = values.dtype.newbyteorder("=")
    if kind.kind == "M":
        kind = np.dtype("datetime64[us]")
    elif kind.kind == "f" and kind.itemsize > 8:
        kind = np.dtype(float)
    return pl.Series(np.ascontiguousarray(values, kind))


def _stored_column(values: Array, position: int) -> pl.Series:
    if values.dtype.kind == "U":
        points = np.ascontiguousarray(values, values.dtype.newbyteorder("=")).view(np.uint32)
        if ((points > sys.maxunicode) | ((points >= 0xD800) & (points <= 0xDFFF))).any():
            raise UnreadableColumn(position, "the text is damaged. Save the array again.")
    return from_numpy(values)


def open_npy(file: InputFile) -> Part:
    array = _header(partial(_opened, file), file.size)
    fields = array.kind.names if len(array.shape) == 1 and not array.kind.hasobject else None
    if not fields and (problem := _problem(array.kind, array.shape)):
        raise DataError(f"{file.label}: {problem}")
    if not array.row_bytes:
        raise empty_file(file.label)
    width = len(fields) if fields else math.prod(array.shape[1:])
    require_few_enough_columns(width, file.label)

    def column(block: Array, position: int) -> pl.Series:
        if not fields:
            return _stored_column(block.reshape(len(block), width)[:, position], position)
        values = block[fields[position]]
        if problem := _problem(values.dtype, values.shape):
            raise UnreadableColumn(position, problem)
        return _stored_column(values, position)

    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        for block in array.blocks(max(min(rows, BLOCK_BYTES // array.row_bytes), 1)):
            yield [column(block, position) for position in positions]

    names = fields or range(1, width + 1)
    return typed_part(read, names, label=file.label, format="NumPy array", headless=not fields)


def open_npz(file: InputFile, members: Sequence[zipfile.ZipInfo]) -> Part:
    require_few_enough_columns(len(members), file.label)
    names = [member.filename.removesuffix(".npy") for member in members]
    arrays = [_header(partial(_opened, file, m.filename), m.file_size) for m in members]

    def require_readable(position: int, like: int) -> None:
        array, member = arrays[position], members[position]
        if problem := _problem(array.kind, array.shape):
            raise UnreadableColumn(position, problem)
        READ_IN_BLOCKS.check(
            f"{file.label}, column {shown(names[position])}",
            packed=min(member.compress_size, file.size),
            unpacked=member.file_size,
            fix="save it with `numpy.savez`, which does not compress",
        )
        if array.shape[0] != arrays[like].shape[0]:
            raise UnreadableColumn(
                position,
                f"the array has a length of {array.shape[0]:,}, and {shown(names[like])} of "
                f"{arrays[like].shape[0]:,}. Name under `columns` the arrays that have one row for "
                "each case.",
            )

    def read(positions: Sequence[int], rows: int) -> Iterator[list[pl.Series]]:
        for position in positions:
            require_readable(position, like=positions[0])
        widest = max(arrays[position].row_bytes for position in positions)
        rows = max(min(rows, 4 * BLOCK_BYTES // widest), 1)
        for blocks in zip(*(arrays[position].blocks(rows) for position in positions), strict=True):
            yield list(map(_stored_column, blocks, positions))

    heavy = {i for i, array in enumerate(arrays) if array.row_bytes > HEAVY_CELL_BYTES}
    return typed_part(read, names, label=file.label, format="NumPy arrays", heavy=heavy)
