"""Read one sheet of a workbook."""

from collections.abc import Sequence
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from reportgen.errors import DataError, listing, unknown
from reportgen.read.header import TITLE_ROWS, column_names, folded, table_start
from reportgen.read.origin import InputFile
from reportgen.read.packing import ZIP_FAILURES
from reportgen.read.part import HEAD_ROWS, Batch, Batches, Part, empty_file
from reportgen.read.sheet_extent import sheet_extents
from reportgen.spec.model import Reading

ROW = "\0row"


def open_workbook(file: InputFile, reading: Reading, known: set[str]) -> Part:
    label = file.label
    with file.open() as stream:
        stored = stream.read()
    try:
        extents = sheet_extents(stored, label)
        book = fastexcel.read_excel(stored)
        # Unless the spec names a sheet, each is looked into.
        sheet = reading.sheet and _named_sheet(book.sheet_names, reading.sheet, label)
        for name, extent in extents.items():
            if sheet in (None, name):
                extent.require_compact(label, name)
        sheet = sheet or _only_table(book, label, known)
        cells = _cells(book, sheet)
    except (fastexcel.FastExcelError, ParseError, LookupError, *ZIP_FAILURES):
        raise DataError(
            f"{label}: this is not a readable workbook. If it is a zip archive, unpack it; "
            "otherwise save it again as xlsx or CSV."
        ) from None
    remarks = (f"The sheet read is “{sheet}”.",) if reading.sheet is None else ()
    content = pl.exclude(ROW).fill_null("").str.strip_chars() != ""
    cells = cells.with_row_index(ROW, 1).slice(reading.skip_rows or 0)
    if cells.width < 2 or (cells := cells.filter(pl.any_horizontal(content))).is_empty():
        raise empty_file(label)
    lines = cells[ROW].to_numpy()
    cells = cells.select(
        name for name, used in cells.select(content.any()).row(0, named=True).items() if used
    )
    rows = cells.head(HEAD_ROWS).fill_null("").rows()
    start = table_start(
        rows,
        lines[: len(rows)].tolist(),
        width=cells.width,
        reading=reading,
        known=known,
        label=label,
        unit="row",
    )
    names = rows[start.row] if start.is_header else range(1, cells.width + 1)
    cells.columns, first = column_names(names, start.place), start.row + start.is_header
    body = cells.slice(first)

    def batches(wanted: Sequence[str]) -> Batches:
        yield Batch(body.select(body[name] for name in wanted), lines[first:])

    def with_empty_rows(wanted: Sequence[str]) -> Batches:
        every = pl.DataFrame({ROW: range(lines[start.row] + start.is_header, lines[-1] + 1)})
        filled = body.with_columns(pl.Series(ROW, lines[first:], pl.Int64))
        rows = every.join(filled, on=ROW, how="left", maintain_order="left")
        yield Batch(rows.select(rows[name] for name in wanted), rows[ROW].to_numpy())

    return Part(
        label=label,
        format="workbook",
        names=body.columns,
        head=lambda: body.head(HEAD_ROWS),
        batches=batches,
        with_empty_rows=with_empty_rows,
        sheet=sheet,
        headless=not start.is_header,
        remarks=remarks + start.remarks,
    )


def _only_table(book: fastexcel.ExcelReader, label: str, known: set[str]) -> str:
    names = book.sheet_names
    used = [n for n in names if len(names) == 1 or book.load_sheet(n, header_row=None).height]
    if len(used) > 1:
        used = [name for name in used if _has_header(book, name, known)] or used
    if len(used) > 1:
        raise DataError(
            f"{label}: the workbook has the sheets {listing(used)}. Name one, as in `sheet: "
            f"{used[0]}`."
        )
    if not names:
        raise empty_file(label)
    return (used or names)[0]


def _named_sheet(names: list[str], wanted: str, label: str) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise DataError(f"{label}: {unknown('sheet', wanted, names)}")


def _has_header(book: fastexcel.ExcelReader, sheet: str, known: set[str]) -> bool:
    top = pl.DataFrame(book.load_sheet(sheet, header_row=None, n_rows=TITLE_ROWS, dtypes="string"))
    return any(folded(cell or "") in known for row in top.rows() for cell in row)


def _cells(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    """Every cell as text. fastexcel rounds numbers that it turns to text, so those are redone."""
    text, numbers = (
        pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind))
        for kind in ("string", "float")
    )

    def exact(cell: pl.Series, number: pl.Series) -> pl.Series:
        rounded = (cell.cast(pl.Float64, strict=False) != number).fill_null(value=False)
        return number.cast(pl.String).zip_with(rounded, cell).alias(cell.name)

    return pl.DataFrame([exact(a, b) for a, b in zip(text, numbers, strict=True)])
