"""Rows as a CSV file that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(value: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    buffer = io.StringIO()
    # Quoted text stays in one cell even where the spreadsheet expects semicolons.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return buffer.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents
