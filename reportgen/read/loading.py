"""Read the requested columns of each table in one pass, and hash what was read."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from reportgen.errors import DataError
from reportgen.read.collectors import (
    Collector,
    Keys,
    Labels,
    Lengths,
    Lists,
    MarkLists,
    Marks,
    Numbers,
)
from reportgen.read.contents import Contents, LoadedTable, Stretch, place_of, value_error
from reportgen.read.numbers import Ambiguous
from reportgen.read.origin import InputFile
from reportgen.read.part import Batch, Ending, Part
from reportgen.read.table import Request, Table, ValueKind
from reportgen.read.times import TimeParser
from reportgen.read.values import as_text
from reportgen.results import Input
from reportgen.wording import plural

T = TypeVar("T")


def load_columns(
    tables: Iterable[Table], requests: Sequence[Request], progress: Callable[[str], None]
) -> Contents:
    loaded = {}
    for table in dict.fromkeys(tables):
        progress(f"Reading {table.label}")
        with table.origin.reading():
            loaded[table] = _load(
                table, [(ref.name, kind) for ref, kind in requests if ref.table is table]
            )
    return Contents(loaded)


def fingerprint(path: Path) -> tuple[str, int]:
    """The file's SHA-256, and its size."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest(), file.tell()


def _fingerprint_of(file: InputFile) -> tuple[str, int]:
    if file.piped is None:
        return fingerprint(file.path)
    return hashlib.sha256(file.piped).hexdigest(), file.size


def _collector(table: Table, kind: ValueKind) -> Collector | TimeParser:
    match kind:
        case "time":
            return TimeParser(table.reading.time_format)
        case "label":
            return Labels()
        case "cell":
            return Labels(most=None)
        case "mark":
            return Marks()
        case "marks":
            return MarkLists(table.parser())
        case "prose":
            return Lengths()
        case "key":
            return Keys()
        case "list":
            return Lists(table.parser())
        case "number":
            return Numbers(table.parser())


def _only_joins_labels(table: Table, wanted: Sequence[tuple[str, ValueKind]]) -> bool:
    """In such a table, a row of empty cells is a case that has no label."""
    if {name for name, kind in wanted if kind == "cell"} != {*table.names}:
        return False
    return not any(column.str.contains(r"^[\[({]").any() for column in table.head)


def _passes(table: Table, names: Sequence[str]) -> list[Sequence[str]]:
    """The columns to read together."""
    most = min((part.most_open or len(names) for part in table.parts), default=len(names))
    if len(names) <= most:
        return [names]
    return [names[start : start + most] for start in range(0, len(names), most)]


def _load(table: Table, wanted: Sequence[tuple[str, ValueKind]]) -> LoadedTable:
    collectors = {(name, kind): _collector(table, kind) for name, kind in wanted}
    keeps_empty, frame_hash = _only_joins_labels(table, wanted), _FrameHash()
    values: dict[tuple[str, ValueKind], Any] = {}
    with ThreadPoolExecutor(1) as background:
        hashes = {f.label: background.submit(_fingerprint_of, f) for f in table.origin.files}
        for names in _passes(table, list(dict.fromkeys(name for name, _ in wanted))):
            among = set(names)
            own = {key: collector for key, collector in collectors.items() if key[0] in among}
            read = _Pass(table, own, None if hashes else frame_hash)
            values |= read.through(table.batches(names, keep_empty=keeps_empty))
    rows, endings = read.part_rows.total(), read.endings
    remarks = [*table.remarks, *(remark for part in table.parts for remark in part.remarks)]
    remarks += [remark for ending in endings for remark in ending.remarks]
    remarks += [r for (name, _), collector in collectors.items() for r in collector.remarks(name)]
    prints = {label: job.result() for label, job in hashes.items()} or {
        table.label: frame_hash.result()
    }
    return LoadedTable(
        table=table,
        rows=rows,
        values=values,
        stretches=read.stretches,
        ends_mid_line=bool(endings) and endings[-1].mid_line,
        keeps_empty=keeps_empty,
        inputs=[
            Input(path=label, sha256=digest, bytes=size, rows=read.part_rows[label])
            for label, (digest, size) in prints.items()
        ],
        summary=table.note("read", _what_was_read(table, rows)),
        notes=[table.note("inferred", remark) for remark in remarks],
        notices=[notice for ending in endings for notice in ending.notices][:1],
    )


def _what_was_read(table: Table, rows: int) -> str:
    what = f"{plural(rows, 'row')} of {table.parts[0].format}"
    return f"{what} in {len(table.parts):,} parts." if len(table.parts) > 1 else f"{what}."


class _FrameHash:
    """A frame has no file, so the columns that are used are hashed as CSV text."""

    def __init__(self) -> None:
        self.digest, self.size = hashlib.sha256(), 0

    def add(self, frame: pl.DataFrame) -> None:
        text = pl.DataFrame([as_text(column) for column in frame]).write_csv().encode()
        self.digest.update(text)
        self.size += len(text)

    def result(self) -> tuple[str, int]:
        return self.digest.hexdigest(), self.size


class _Pass:
    """One reading of a table, which feeds some collectors."""

    def __init__(
        self,
        table: Table,
        collectors: Mapping[tuple[str, ValueKind], Collector | TimeParser],
        frame_hash: _FrameHash | None,
    ) -> None:
        self.table, self.collectors, self.frame_hash = table, collectors, frame_hash
        self.part_rows = Counter[str]()
        self.stretches: list[Stretch] = []
        self.endings: list[Ending] = []

    def through(
        self, batches: Iterator[tuple[Part, Batch | Ending]]
    ) -> dict[tuple[str, ValueKind], Any]:
        rows = 0
        for part, batch in _read_ahead(batches):
            if isinstance(batch, Ending):
                self.endings.append(batch)
                continue
            self.stretches.append(Stretch(first_row=rows, part=part, lines=batch.lines))
            for (name, _), collector in self.collectors.items():
                try:
                    collector.add(batch.frame[name])
                except Ambiguous as error:
                    raise self._unclear(name, error, first_row=rows) from None
            rows += batch.frame.height
            self.part_rows[part.label] += batch.frame.height
            if self.frame_hash:
                self.frame_hash.add(batch.frame)
        if not rows:
            raise DataError(
                f"{self.table.label}: the file has a header but no rows. Export the predictions "
                "again."
            )
        return {key: self._finished(key[0], own) for key, own in self.collectors.items()}

    def _finished(self, name: str, collector: Collector | TimeParser) -> Any:
        try:
            return collector.finish()
        except Ambiguous as error:
            raise self._unclear(name, error) from None

    def _unclear(self, name: str, error: Ambiguous, *, first_row: int = 0) -> DataError:
        place = place_of(first_row + error.row, self.stretches, self.table)
        return value_error(place, name, error.message)


def _read_ahead(batches: Iterator[T]) -> Iterator[T]:
    """Reads the next batch while the caller converts this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch
