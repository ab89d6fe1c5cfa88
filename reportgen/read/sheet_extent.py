"""Measure a workbook before it is read.

fastexcel sets memory aside for every cell up to a sheet's last row and column, and aborts the
process if there is not enough.
"""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree

from reportgen.errors import DataError, shown
from reportgen.read.origin import CHUNK_BYTES
from reportgen.read.packing import READ_WHOLE

# A sheet may span this many cells, and beyond that so many for each one that is filled.
FREE_CELLS, CELLS_PER_FILLED = 10_000_000, 10
# The column and row of a cell that has content. One with only a style closes at once.
FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Za-z]+)(\d{1,10})["'][^<>]*(?<!/)>(?!</)"""
)
LONGEST_TAG = 1000


@dataclass(frozen=True, kw_only=True)
class Extent:
    filled: int
    rightmost: tuple[str, int]  # a cell's column and row
    lowest: tuple[str, int]

    def require_compact(self, label: str, sheet: str) -> None:
        width = 0
        for letter in self.rightmost[0]:
            width = width * 26 + ord(letter) - ord("A") + 1
        spanned = width * self.lowest[1]
        if spanned > max(FREE_CELLS, CELLS_PER_FILLED * self.filled):
            cells = dict.fromkeys(f"{c}{row}" for c, row in (self.rightmost, self.lowest))
            raise DataError(
                f"{label}: the sheet {shown(sheet)} reaches to {' and '.join(cells)}, so it spans "
                f"{spanned:,} cells, nearly all empty; the limit is {FREE_CELLS:,}. Delete what "
                "lies outside the table. If the table is on another sheet, name that with `sheet`."
            )


def sheet_extents(workbook: bytes, label: str) -> dict[str, Extent]:
    """By the sheet's name, for xlsx. A workbook that unpacks too far is refused here."""
    if not workbook.startswith(b"PK"):
        return {}  # an xls, whose sheets are small
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    unpacked = sum(member.file_size for member in archive.infolist())
    READ_WHOLE.check(label, packed=len(workbook), unpacked=unpacked, fix="save it as CSV")
    if archive.testzip():
        raise zipfile.BadZipFile("a member is not as its entry states")
    return {name: _extent(archive.open(member)) for name, member in _sheet_members(archive).items()}


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    members = {PurePosixPath(n.replace("\\", "/").lower()): n for n in archive.namelist()}

    def elements(name: str) -> list[dict[str, str]]:
        found = next((member for path, member in members.items() if path.name == name), None)
        tree = ElementTree.fromstring(archive.read(found)).iter() if found else ()
        return [{key.rpartition("}")[2]: value for key, value in e.items()} for e in tree]

    targets = {link.get("Id"): link.get("Target", "") for link in elements("workbook.xml.rels")}
    return {
        sheet["name"]: member
        for sheet in elements("workbook.xml")
        if "name" in sheet and (target := targets.get(sheet.get("id"), "").lower().lstrip("/"))
        for path, member in members.items()
        if f"/{path}".endswith(f"/{target}")
    }


def _extent(xml: IO[bytes]) -> Extent:
    filled, rightmost, lowest, rest = 0, (b"A", b"1"), (b"A", b"1"), b""
    while chunk := xml.read(CHUNK_BYTES):
        text = rest + chunk
        if cells := FILLED_CELL.findall(text):
            filled += len(cells)  # a few are counted twice
            last_in_column = dict(cells).items()  # rows are written in order
            rightmost = max(rightmost, *last_in_column, key=lambda c: (len(c[0]), c[0].upper()))
            lowest = max(lowest, *last_in_column, key=lambda cell: int(cell[1]))
        rest = text[-LONGEST_TAG:]
    return Extent(
        filled=filled,
        rightmost=(rightmost[0].decode().upper(), int(rightmost[1])),
        lowest=(lowest[0].decode().upper(), int(lowest[1])),
    )
