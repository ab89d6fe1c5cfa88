"""A format that is not read is named, and its advice works."""

import bz2
import gzip
import lzma
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import duckdb
import pandas as pd
import pytest

from tests.read.test_formats import parquet
from tests.support import labelled, model, outside_program, refusal, write

ROWS, CONFUSION = labelled(4, 1, 2, 3), [[3, 2], [1, 4]]


def advice(name):
    return re.search("`(.+?)`", refusal(name))[1]


@pytest.mark.parametrize(
    ("method", "name"),
    [("to_pickle", "a.bin"), ("to_pickle", "a.pkl.gz"), ("to_stata", "a.dta"), ("to_orc", "a.orc")],
)
def test_advice_for_pandas_works(method, name):
    getattr(ROWS.to_pandas(), method)(name)
    exec(advice(name), {"pandas": pd, "FILE": name})
    assert model("rows.csv")["confusion"] == CONFUSION


@pytest.mark.parametrize(
    "packed",
    [
        bz2.compress(ROWS.write_csv().encode()),
        lzma.compress(ROWS.write_csv().encode()),
        gzip.compress(parquet(ROWS)),
    ],
    ids=["bzip2", "xz", "gzip"],
)
def test_advice_to_unpack_works(packed):
    program, *arguments = advice(write("FILE", packed)).removesuffix("| reportgen build -").split()
    write("rows", subprocess.check_output([outside_program(program), *arguments]))
    assert model("rows")["confusion"] == CONFUSION


def test_advice_for_duckdb_works():
    with duckdb.connect("a.db") as database:
        database.from_arrow(ROWS.to_arrow()).create("predictions")
    with duckdb.connect("a.db", read_only=True) as database:
        database.sql(advice("a.db"))
    assert model("rows.csv")["confusion"] == CONFUSION


def test_sqlite_and_pytorch_files_are_named():
    with closing(sqlite3.connect("a.db")) as database:
        database.execute("CREATE TABLE predictions (truth)")
    with zipfile.ZipFile("a.pt", "w") as archive:
        archive.writestr("a/data.pkl", b"")
    assert "an SQLite database, which is not read" in refusal("a.db")
    assert "a PyTorch file, which is not read" in refusal("a.pt")


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), "readRDS(FILE)"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "load(FILE)"),
        (bytes(12) + b"\xc2\xea\x81\x60", "read_sas(FILE"),
        (b"$FL2@(#) SPSS DATA FILE\0", "read_spss(FILE)"),
        (b"\x89HDF\r\n\x1a\n\0", "read_hdf(FILE)"),
        (b"Obj\1\4", "fastavro.reader"),
        (b"\x28\xb5\x2f\xfd\4\0", "zstd -dc FILE"),
    ],
    ids=["rds", "rdata", "sas", "spss", "hdf5", "avro", "zstd"],
)
def test_other_formats_are_known_by_their_first_bytes(start, words):
    assert words in refusal(write("a", start))


@pytest.mark.parametrize("name", ["ORC", "FEA1", "SQLite format 3", "MATLAB 5"])
def test_text_that_starts_like_one_is_read(name):
    write("a.orc", ROWS.select(**{name: 1}, truth="truth", prediction="prediction").write_csv())
    assert model("a.orc")["confusion"] == CONFUSION
