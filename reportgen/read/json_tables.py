"""Read JSON Lines, and JSON that holds records or columns. Numbers stay as written."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import DataError, shown
from reportgen.read.header import column_names, folded
from reportgen.read.packing import READ_WHOLE
from reportgen.read.part import HEAD_CELLS, HEAD_ROWS, Batch, Batches, Part, empty_file, head_rows
from reportgen.read.text import TextFile, TextPass, lines_of

Record = dict[str, str | None]
SHAPES = 'Write a list of records, [{"truth": 1, ...}], or columns, {"truth": [1, ...]}.'


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {shown(twice)} appears twice in one object")
    return found


_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unique_keys
)


def _parse(text: str, label: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise DataError(
            f"{label}, line {line}: this is not valid JSON ({getattr(error, 'msg', error)}). "
            "Check whether the file was cut short, and export it again."
        ) from None


def _text(value: Any) -> str | None:
    if isinstance(value, list):
        return f"[{', '.join(map(_list_item, value))}]"
    return None if value is None else str(value).encode(errors="replace").decode()


def _list_item(item: Any) -> str:
    needs_quotes = isinstance(item, str) and not set(item).isdisjoint(",[]()'\"")
    return json.dumps(item) if needs_quotes else str(_text(item))


def _flat(record: dict[str, Any], prefix: str = "") -> Record:
    """Nested objects become columns named `outer.inner`."""
    found: Record = {}
    for key, value in record.items():
        name = f"{prefix}{_text(key.strip())}"
        found |= _flat(value, name + ".") if isinstance(value, dict) else {name: _text(value)}
    return found


def _record(item: dict[str, Any], label: str) -> Record:
    try:
        return _flat(item)
    except RecursionError:
        raise DataError(f"{label}: this JSON is nested too deeply for a table. {SHAPES}") from None


def _frame(records: Sequence[Record], names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(n, [r.get(n) for r in records], pl.String) for n in names])


def _head(records: Sequence[Record], names: Sequence[str]) -> pl.DataFrame:
    return _frame(records[: head_rows(len(names))], names)


def _names(records: Sequence[Record], label: str) -> list[str]:
    names = [name for name in dict.fromkeys(chain.from_iterable(records)) if name]
    if not names:
        raise empty_file(label)
    return column_names(names, label)


def open_json(file: TextFile, known: set[str], *, lines: bool) -> Part:
    """`lines` is what the file's name promises; Spark and pandas also write lines to .json."""
    in_memory = replace(file, expansion=READ_WHOLE)
    text = (
        line
        for _, block in TextPass(in_memory).blocks(longest=None)
        if not block.isspace()
        for line in lines_of(block)
        if line.strip()
    )
    first = [line.strip() for line in islice(text, 2)]
    if not first:
        raise empty_file(file.label)
    whole_object = first[0].startswith("{") and first[0].endswith("}")
    whole_lists = len(first) > 1 and all(line[0] + line[-1] == "[]" for line in first)
    if whole_lists or (whole_object and (lines or len(first) > 1)):
        return _open_lines(file)
    whole = TextPass(in_memory)
    document = _parse(b"".join(b for _, b in whole.blocks(longest=None)).decode(), file.label, 1)
    records = [_record(item, file.label) for item in _records(document, known, file.label)]
    names = _names(records, file.label)

    def batches(wanted: Sequence[str]) -> Batches:
        yield Batch(_frame(records, wanted), 1)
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


def _records(document: Any, known: set[str], label: str) -> list[dict[str, Any]]:
    if isinstance(document, list):
        if all(isinstance(item, dict) for item in document):
            return document
        if not any(isinstance(item, dict) for item in document):
            return [{"value": item} for item in document]
    elif isinstance(document, dict):
        values = list(document.values())
        nested = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
        header, rows = document.get("columns"), document.get("data")
        if isinstance(header, list) and isinstance(rows, list):
            if all(isinstance(row, list) and len(row) == len(header) for row in rows):
                names = column_names(header, label)
                return [dict(zip(names, row, strict=True)) for row in rows]
        elif len(nested) == 1:
            return _records(nested[0], known, label)
        elif all(isinstance(value, list) for value in values):
            if len({len(value) for value in values}) > 1:
                sizes = ", ".join(f"{shown(k)} {len(v):,}" for k, v in islice(document.items(), 8))
                raise DataError(
                    f"{label}: the columns differ in length ({sizes}). Make them equal."
                )
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        elif all(isinstance(value, dict) for value in values):
            index = dict.fromkeys(chain.from_iterable(values))
            if any(folded(key) in known for key in islice(index, 100)) and not any(
                folded(key) in known for key in document
            ):
                return values
            return [{name: column.get(i) for name, column in document.items()} for i in index]
    raise DataError(f"{label}: this JSON is not a table. {SHAPES}")


def _has_lists(frame: pl.DataFrame) -> bool:
    return any(cell.startswith("[") for cell in frame.row(0))


def _open_lines(file: TextFile) -> Part:
    def parsed(first: int, block: bytes) -> Iterator[tuple[int, Record]]:
        for line, text in enumerate(() if block.isspace() else lines_of(block), first):
            if text.strip():
                record = _parse(text.rstrip(), file.label, line)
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
