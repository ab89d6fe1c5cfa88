"""A small file that stands for a vast one is refused, under a cap on memory."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from reportgen.read import header, json_tables, text, typed
from reportgen.read.packing import Expansion
from tests.read.test_arrays import npy
from tests.read.test_formats import parquet, workbook
from tests.support import labelled, model, refusal, write

MEMORY_CAP, MB = 1500 * 2**20, 10**6
CAPPED = f"""
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
import reportgen
messages = {{}}
for name in sys.argv[1:]:
    try:
        reportgen.build({{"models": [{{"file": name}}]}})
    except reportgen.DataError as error:
        messages[name] = str(error)
print(json.dumps(messages))
"""
ROWS = labelled(4, 1, 2, 3)
CSV, JSONL = ROWS.write_csv().encode(), ROWS.write_ndjson().encode()
ARFF = b"@relation r\n@attribute truth {0,1}\n@attribute prediction {0,1}\n@data\n0,1\n"


def gigabyte(start, filler):
    """gzip files may follow one another, so one megabyte is packed once and repeated."""
    return gzip.compress(start) + gzip.compress(filler * (MB // len(filler))) * 1000


def zipped(content, name, start, megabytes):
    buffer = io.BytesIO(content)
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(name, "w") as f,
    ):
        f.write(start)
        for _ in range(megabytes):
            f.write(bytes(MB))
    return buffer.getvalue()


def npy_header(shape, kind="<f8"):
    stated = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), stated)
    return buffer.getvalue()


def with_stray_cell(row, column, *, sheet="Data", value="x"):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        data = book.add_worksheet("Data")
        for line, cells in enumerate([ROWS.columns, *ROWS.rows()]):
            data.write_row(line, 0, cells)
        other = data if sheet == "Data" else book.add_worksheet(sheet)
        other.write(row - 1, column - 1, value, book.add_format({"bold": True}))
    return buffer.getvalue()


def vast_files():
    """Each file's content, and words of its refusal."""
    return {
        "spaces.json.gz": (gigabyte(b"[", b" "), "over 20 MB and over 50 times"),
        "values.json.gz": (gigabyte(b"[", b"0,\n"), "over 20 MB and over 50 times"),
        "endless.jsonl.gz": (gigabyte(JSONL + b'{"truth": "', b"a"), "over 1 MB long"),
        "blank.jsonl.gz": (gigabyte(JSONL, b"\n"), "over 100 MB and over 500 times"),
        "endless.csv.gz": (gigabyte(CSV, b"a"), "over 1 MB long"),
        "only-blank.csv.gz": (gigabyte(b"", b"\n"), "is empty"),
        "blank.csv.gz": (gigabyte(CSV, b"\n"), "2,000,000 lines up to here hold no row"),
        "comments.arff.gz": (gigabyte(ARFF, b"%\n"), "2,000,000 lines up to here hold no row"),
        "wide.csv.gz": (gigabyte(b"", b"1," * 400_000 + b"1\n"), "over 100,000 columns"),
        "wide.npy": (npy(np.zeros((2, MB), bool)), "over 100,000 columns"),
        "claims.npy": (npy_header((10**12,)) + bytes(80), "damaged"),
        "claims-nothing.npy": (npy_header((10**12,), "<U0"), "has the type"),
        "zeros.npz": (zipped(b"", "truth.npy", npy_header((13 * MB,)), 104), "over 500 times"),
        "padded.xlsx": (zipped(workbook({"A": [["x"]]}), "xl/a.xml", b"", 21), "over 50 times"),
        "stray.xlsx": (with_stray_cell(1_048_576, 16_384), "reaches to XFD1048576"),
    }


def test_vast_files_are_refused_within_a_cap_on_memory():
    files = vast_files()
    names = [write(name, content) for name, (content, _) in files.items()]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *names], capture_output=True, text=True, timeout=600
    )
    assert done.stderr == ""
    messages = json.loads(done.stdout)
    assert {n: messages.get(n) for n in names if files[n][1] not in messages.get(n, "")} == {}


def test_what_unpacks_too_far_is_read_once_unpacked(monkeypatch):
    monkeypatch.setattr(json_tables, "READ_WHOLE", Expansion(free_bytes=1000, times=50))
    content = ROWS.write_json().encode() + b" " * 50_000
    assert "gzip -dk FILE" in refusal(write("a.json.gz", gzip.compress(content)))
    assert model(write("a.json", content))["rows"] == 10


def test_blank_lines_are_no_limit_where_rows_lie_between_them(monkeypatch):
    monkeypatch.setattr(text, "MAX_PASSED_LINES", 3)
    assert model(write("a.csv", CSV.replace(b"\n", b"\r\r\n")))["rows"] == 10


@pytest.mark.parametrize("save", [parquet, pl.DataFrame.write_ndjson, pl.DataFrame.write_json])
def test_the_limit_on_columns_holds_in_every_format(save, monkeypatch):
    monkeypatch.setattr(header, "MAX_COLUMNS", 2)
    assert model(write("a", save(ROWS)))["rows"] == 10
    assert "over 2 columns" in refusal(write("a", save(ROWS.with_columns(x=1))))


def test_the_limit_on_rows(monkeypatch):
    monkeypatch.setattr(typed, "MAX_ROWS", 9)
    ROWS.write_ipc("a.arrow")
    for name in ("a.arrow", write("a.parquet", parquet(ROWS))):
        assert "over 9 rows, which is the limit" in refusal(name)


def test_json_nested_too_deeply_is_refused():
    write("a.jsonl", '{"truth": 1, "x": ' + "[" * 600 + "]" * 600 + "}\n")
    assert "nested too deeply" in refusal("a.jsonl")


def test_a_far_cell_that_has_only_a_style_is_nothing():
    assert model(write("a.xlsx", with_stray_cell(1_048_576, 16_384, value=None)))["rows"] == 10


def test_a_stray_cell_on_another_sheet_is_avoided_by_naming_the_sheet():
    Path("a.xlsx").write_bytes(with_stray_cell(20_000, 16_384, sheet="Notes"))
    assert 'the sheet "Notes" reaches to XFD20000' in refusal("a.xlsx")
    assert model({"file": "a.xlsx", "sheet": "Data"})["rows"] == 10
