"""Read CSV and its relatives without ever losing a row.

polars is fast, but asked for some columns only it passes over stray quotes and ragged rows. So
each block is first proved regular; one that is not goes through Python's strict reader.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from reportgen.errors import DataError
from reportgen.read import dialect as dialects
from reportgen.read.dialect import Dialect
from reportgen.read.header import filled
from reportgen.read.part import Batch, Batches, Part, in_batches, text_frame
from reportgen.read.quoting import BrokenQuote, records
from reportgen.read.text import MAX_LINE_BYTES, TextFile, TextPass, lines_of, require_mostly_rows
from reportgen.spec.model import Reading
from reportgen.stats.arrays import Array
from reportgen.wording import plural

QUOTE, NEWLINE = ord('"'), ord("\n")
SNIFFED_BYTES, MOST_SNIFFED_BYTES = 1 << 18, 1 << 22
LONGEST_QUOTE = 64 * MAX_LINE_BYTES


def open_delimited(file: TextFile, reading: Reading, known: set[str]) -> Part:
    lines: list[str] = []
    skipped, size = reading.skip_rows or 0, 0
    for _, block in TextPass(file).blocks(SNIFFED_BYTES):
        lines += lines_of(block)
        size += len(block) if len(lines) > skipped else 0
        if len(lines) > skipped + dialects.SNIFFED_ROWS or size > MOST_SNIFFED_BYTES:
            break
    dialect = dialects.sniff(lines, reading, known, file.label)
    return Part(
        label=file.label,
        format=dialect.description,
        names=dialect.names,
        head=lambda: text_frame(dialect.head, dialect.names),
        batches=lambda names: _DelimitedPass(file, dialect).batches(names),
        with_empty_rows=lambda names: _DelimitedPass(file, dialect, keeps_empty=True).batches(
            names
        ),
        unit="line",
        separator=dialect.separator,
        headless=dialect.header is None,
        remarks=dialect.remarks,
        notices=file.notices,
    )


class _DelimitedPass:
    """One reading of the file, which counts the lines that it passes over."""

    def __init__(self, file: TextFile, dialect: Dialect, *, keeps_empty: bool = False) -> None:
        self.label, self.text, self.dialect = file.label, TextPass(file), dialect
        self.keeps_empty, self.skipped = keeps_empty, Counter[str]()

    def batches(self, names: Sequence[str]) -> Batches:
        blocks = self._body()
        for line, block in blocks:
            # A quoted value may run on into the next block.
            while (
                b'"' in block
                and block.count(b'"') % 2
                and len(block) < LONGEST_QUOTE
                and (more := next(blocks, None))
            ):
                block += more[1]
            data = np.frombuffer(block, np.uint8)
            quotes = np.flatnonzero(data == QUOTE) if b'"' in block else np.empty(0, int)
            if not self._quotes_pair_up(data, quotes):
                rest = chain([block], (later for _, later in blocks))
                yield from self._carefully(chain.from_iterable(map(lines_of, rest)), line, names)
            elif batch := self._quickly(block, data, quotes, line=line, names=names):
                yield batch
            else:
                yield from self._carefully(lines_of(block), line, names)
        ending = self.text.ending()
        passed = [f"Passed over {plural(n, kind)}." for kind, n in sorted(self.skipped.items())]
        yield replace(ending, remarks=(*ending.remarks, *passed))

    def _body(self) -> Iterator[tuple[int, bytes]]:
        for line, block in self.text.blocks():
            if (above := self.dialect.first_line - line) > 0:
                pieces = block.split(b"\n", above)
                line, block = line + above, pieces[-1] if len(pieces) > above else b""
            if block:
                yield line, block

    def _quotes_pair_up(self, data: Array, quotes: Array) -> bool:
        """Whether every quote opens a value, closes one, or is doubled inside one."""
        edges = [ord(self.dialect.separator), NEWLINE, QUOTE]
        before, after = data[quotes[0::2] - 1], data[quotes[1::2] + 1]  # data[-1] is a line feed
        return len(quotes) % 2 == 0 and bool(
            np.isin(before, edges).all() and np.isin(after, edges).all()
        )

    def _quickly(
        self, block: bytes, data: Array, quotes: Array, *, line: int, names: Sequence[str]
    ) -> Batch | None:
        """The block through polars, or None unless every row is whole and none is to be skipped."""
        separator, everything = self.dialect.separator, self.dialect.names
        breaks = data == NEWLINE
        marks = np.flatnonzero(breaks | (data == ord(separator)))
        if len(quotes):
            marks = marks[np.searchsorted(quotes, marks) % 2 == 0]
        ends = breaks[marks]
        rows, width = int(np.count_nonzero(ends)), len(everything)
        if len(marks) != rows * width or not ends[width - 1 :: width].all():
            return None
        if separator == " " and (
            b"  " in block or b"\t" in block or b"\n " in block or b" \n" in block
        ):
            return None
        positions = sorted(everything.index(name) for name in names)
        try:
            frame = pl.read_csv(
                block, has_header=False, separator=separator, columns=positions, infer_schema=False
            )
        except pl.exceptions.PolarsError:
            return None
        frame.columns = [everything[position] for position in positions]
        first = frame.to_series()
        blank = first.is_null() | (first == "") | (first == " ")
        if frame.height != rows or (self.dialect.header and (first == frame.columns[0]).any()):
            return None
        if (
            blank.any()
            and frame.filter(blank)
            .select(pl.all_horizontal(pl.all().fill_null("").str.strip_chars() == "").any())
            .item()
        ):
            return None
        if rows == np.count_nonzero(breaks):
            return Batch(frame, line)
        starts = np.concatenate([[0], marks[width - 1 :: width][:-1] + 1])
        return Batch(frame, line + np.searchsorted(np.flatnonzero(breaks), starts))

    def _carefully(self, text: Iterable[str], line: int, names: Sequence[str]) -> Iterator[Batch]:
        return in_batches(self._strict_rows(text, line, names), names)

    def _strict_rows(
        self, text: Iterable[str], line: int, names: Sequence[str]
    ) -> Iterator[tuple[int, list[str]]]:
        width, positions = len(self.dialect.names), [self.dialect.names.index(n) for n in names]
        try:
            for first, _, cells in records(text, self.dialect.separator, line):
                if self.keeps_empty and not filled(cells) and max(len(cells), 1) == width:
                    yield first, [""] * len(names)
                elif not filled(cells):
                    self._pass_over("blank line", first)
                elif cells == self.dialect.header:
                    self._pass_over("repeated header", first)
                elif len(cells) < width or filled(cells[width:]):
                    raise self._ragged(first, len(cells))
                else:
                    yield first, [cells[position] for position in positions]
        except BrokenQuote as error:
            raise dialects.broken_quote(self.label, error.line) from None

    def _pass_over(self, kind: str, line: int) -> None:
        self.skipped[kind] += 1
        require_mostly_rows(self.label, line=line, passed_over=self.skipped.total())

    def _ragged(self, line: int, found: int) -> DataError:
        width = len(self.dialect.names)
        fix = (
            "Complete or remove the line; if it is the last, the file may have been cut short."
            if found < width
            else "Put quotes around values that hold the separator."
        )
        return DataError(
            f"{self.label}, line {line}: {plural(found, 'value')} where the table has "
            f"{plural(width, 'column')}. {fix} If the file is not {self.dialect.description} "
            "or has a "
            "title, set `separator` or `skip_rows`."
        )
