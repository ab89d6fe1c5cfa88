"""Read JSON Lines, and JSON that holds records or columns. Numbers stay as written."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import DataError, shown
from reportgen.read.header import column_names, folded
from reportgen.read.json_document import LongList, LongObject, parse, parse_document
from reportgen.read.packing import READ_WHOLE
from reportgen.read.part import HEAD_CELLS, HEAD_ROWS, Batch, Batches, Part, empty_file, head_rows
from reportgen.read.text import TextFile, TextPass, lines_of

Record = dict[str, str | None]
LISTS, OBJECTS = (list, LongList), (dict, LongObject)
SNIFFED_KEYS = 100
SHAPES = 'Write a list of records, [{"truth": 1, ...}], or columns, {"truth": [1, ...]}.'


def _text(value: Any) -> str | None:
    if isinstance(value, LISTS):
        return f"[{', '.join(map(_list_item, value))}]"
    return None if value is None else str(value).encode(errors="replace").decode()


def _list_item(item: Any) -> str:
    needs_quotes = isinstance(item, str) and not set(item).isdisjoint(",[]()'\"")
    return json.dumps(item) if needs_quotes else str(_text(item))


def _flat(record: dict[str, Any] | LongObject, prefix: str = "") -> Record:
    """Nested objects become columns named `outer.inner`."""
    found: Record = {}
    for key, value in record.items():
        name = f"{prefix}{_text(key.strip())}"
        if isinstance(value, OBJECTS):
            found |= _flat(value, name + ".")
        else:
            found[name] = _text(value)
    return found


@lru_cache(maxsize=1)
def _are_names(keys: tuple[str, ...]) -> bool:
    return all(key.isascii() and key == key.strip() for key in keys)


def _record(item: dict[str, Any], label: str) -> Record:
    is_text = set(map(type, item.values())) == {str}
    if is_text and "".join(item.values()).isascii() and _are_names(tuple(item)):
        return item
    try:
        return _flat(item)
    except RecursionError:
        raise DataError(f"{label}: this JSON is nested too deeply for a table. {SHAPES}") from None


def _frame(records: Sequence[Record], names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(n, [r.get(n) for r in records], pl.String) for n in names])


def _head(records: Iterable[Record], names: Sequence[str]) -> pl.DataFrame:
    return _frame(list(islice(records, head_rows(len(names)))), names)


def _names(records: Iterable[Record], label: str) -> list[str]:
    names = [name for name in dict.fromkeys(chain.from_iterable(records)) if name]
    if not names:
        raise empty_file(label)
    return column_names(names, label)


def open_json(file: TextFile, known: set[str], *, lines: bool) -> Part:
    """`lines` is what the file's name promises; Spark and pandas also write lines to .json."""
    in_memory = replace(file, expansion=READ_WHOLE)
    ends = list(islice(_ends_of_lines(in_memory), 2))
    if not ends:
        raise empty_file(file.label)
    if ends == [b"[]", b"[]"] or (ends[0] == b"{}" and (lines or len(ends) > 1)):
        return _open_lines(file)
    whole = TextPass(in_memory)
    document = parse_document(
        b"".join(block for _, block in whole.blocks(longest=None)).decode(), file.label
    )
    records = LongList(_record(item, file.label) for item in _records(document, known, file.label))
    names = _names(records, file.label)

    def batches(wanted: Sequence[str]) -> Batches:
        yield Batch(pl.concat([_frame(part, wanted) for part in records.batches()]), 1)
        yield whole.ending()

    return Part(
        label=file.label,
        format="JSON",
        names=names,
        head=lambda: _head(records, names),
        batches=batches,
        unit="record",
        notices=file.notices,
    )


def _ends_of_lines(file: TextFile) -> Iterator[bytes]:
    """The first and the last character of each line that is not blank."""
    for _, block in TextPass(file).blocks(longest=None):
        for line in () if block.isspace() else map(bytes.strip, io.BytesIO(block)):
            if line:
                yield line[:1] + line[-1:]


def _records(document: Any, known: set[str], label: str) -> Iterable[dict[str, Any]]:
    if isinstance(document, LISTS):
        are_objects = {isinstance(item, dict) for item in document}
        if len(are_objects) < 2:
            return document if any(are_objects) else ({"value": item} for item in document)
    elif isinstance(document, OBJECTS):
        lists = (value for value in document.values() if isinstance(value, LISTS))
        nested = [own for own in lists if isinstance(next(iter(own), None), dict)]
        parts = {key: value for key, value in document.items() if key in ("columns", "data")}
        header, rows = parts.get("columns"), parts.get("data")
        if isinstance(header, LISTS) and isinstance(rows, LISTS):
            if all(isinstance(row, list) and len(row) == len(header) for row in rows):
                names = column_names(list(header), label)
                return (dict(zip(names, row, strict=True)) for row in rows)
        elif len(nested) == 1:
            return _records(nested[0], known, label)
        elif all(isinstance(value, LISTS) for value in document.values()):
            return _from_lists(dict(document.items()), label)
        elif all(isinstance(value, OBJECTS) for value in document.values()):
            return _from_objects(document, known)
    raise DataError(f"{label}: this JSON is not a table. {SHAPES}")


def _from_lists(columns: dict[str, Any], label: str) -> Iterator[dict[str, Any]]:
    if len({len(column) for column in columns.values()}) > 1:
        sizes = ", ".join(f"{shown(k)} {len(v):,}" for k, v in islice(columns.items(), 8))
        raise DataError(f"{label}: the columns differ in length ({sizes}). Make them equal.")
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _from_objects(document: Any, known: set[str]) -> Iterable[dict[str, Any]]:
    """pandas writes an object for each column, or with `orient="index"` one for each row."""
    inner: dict[str, None] = {}
    for key in chain.from_iterable(document.values()):
        inner[key] = None
        if len(inner) == SNIFFED_KEYS:
            break
    if any(folded(key) in known for key in inner) and not any(folded(k) in known for k in document):
        return document.values()  # type: ignore[no-any-return]
    columns = dict(document.items())
    if all(len(set(keys)) == 1 for keys in zip_longest(*columns.values())):
        rows = zip(*(column.values() for column in columns.values()), strict=True)
        return (dict(zip(columns, row, strict=True)) for row in rows)
    cells = {name: dict(column.items()) for name, column in columns.items()}
    index = dict.fromkeys(chain.from_iterable(cells.values()))
    return ({name: column.get(i) for name, column in cells.items()} for i in index)


def _has_lists(frame: pl.DataFrame) -> bool:
    return any(cell.startswith("[") for cell in frame.row(0))


def _open_lines(file: TextFile) -> Part:
    def parsed(first: int, block: bytes) -> Iterator[tuple[int, Record]]:
        for line, text in enumerate(() if block.isspace() else lines_of(block), first):
            if text.strip():
                record = parse(text.rstrip(), file.label, line)
                record = {"value": record} if isinstance(record, list) else record
                if not isinstance(record, dict):
                    raise DataError(
                        f"{file.label}, line {line}: write one JSON object on each line."
                    )
                yield line, _record(record, file.label)

    numbered = chain.from_iterable(parsed(*block) for block in TextPass(file).blocks())
    head: list[Record] = []
    size = 0
    for _, record in islice(numbered, HEAD_ROWS):
        head.append(record)
        size += len(record)
        if size > HEAD_CELLS:
            break
    names = _names(head, file.label)

    def batches(wanted: Sequence[str]) -> Batches:
        text = TextPass(file)
        for line, block in text.blocks():
            try:
                frame = pl.read_ndjson(block, schema=dict.fromkeys(wanted, pl.String))
                # A null may be a nested or padded key, which only the careful reader finds.
                whole = frame.height == block.count(b"\n") and not any(frame.null_count().row(0))
                # Within a list, some releases of polars drop the backslash before a quote.
                whole = whole and not (b'\\"' in block and _has_lists(frame))
            except pl.exceptions.PolarsError:
                whole = False
            if whole:
                yield Batch(frame, line)
            elif found := list(parsed(line, block)):
                yield Batch(_frame([r for _, r in found], wanted), np.array([n for n, _ in found]))
        yield text.ending()

    return Part(
        label=file.label,
        format="JSON Lines",
        names=names,
        head=lambda: _head(head, names),
        batches=batches,
        unit="line",
        notices=file.notices,
    )
