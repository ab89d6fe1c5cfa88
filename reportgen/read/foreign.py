"""Binary formats that are not read, and how to turn each into one that is."""

import re
from dataclasses import dataclass

from reportgen.errors import DataError

NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True, kw_only=True)
class ForeignFormat:
    what: str
    start: bytes  # a pattern for the first bytes, once any gzip is undone
    advice: str
    suffixes: tuple[str, ...] = ()  # for the versions that have no signature


def _in_pandas(call: str) -> str:
    return f'Export the table, as with `pandas.{call}.to_csv("rows.csv", index=False)`.'


def _in_r(table: str) -> str:
    return f'Export the table, as with `write.csv({table}, "rows.csv", row.names = FALSE)` in R.'


def _packed(program: str, start: bytes) -> ForeignFormat:
    advice = f"Unpack it, or pipe it in: `{program} -dc FILE | reportgen build -`."
    return ForeignFormat(what=f"packed with {program}", start=start, advice=advice)


FOREIGN = (
    _packed("zstd", rb"\x28\xb5\x2f\xfd"),
    _packed("bzip2", rb"BZh\d1AY&SY"),
    _packed("xz", rb"\xfd7zXZ"),
    _packed("lz4", rb"\x04\x22\x4d\x18"),
    ForeignFormat(
        what="an archive",
        start=rb"7z\xbc\xaf|Rar!|.{257}ustar",
        advice="Unpack it, and name the file or folder that it holds.",
    ),
    # Read directly, these need to seek, which gzip does not allow.
    ForeignFormat(
        what="a binary table packed with gzip",
        start=rb"PAR1|ARROW1|\xff{4}|\x93NUMPY|PK\x03\x04|\x1f\x8b",
        advice="Unpack it, or pipe it in: `gzip -dc FILE | reportgen build -`.",
    ),
    ForeignFormat(
        what="a Python pickle",
        start=rb"\x80[\x02-\x05]",
        suffixes=(".pkl", ".pickle", ".joblib"),
        advice="Opening one can run any code. If you trust it, export the table, as with "
        '`pandas.DataFrame(pandas.read_pickle(FILE)).to_csv("rows.csv", index=False)`.',
    ),
    ForeignFormat(
        what="an RDS file", start=rb"X\n\x00{3}[\x02\x03]", advice=_in_r("readRDS(FILE)")
    ),
    ForeignFormat(what="an RData file", start=rb"RDX[23]\n", advice=_in_r("get(load(FILE))")),
    ForeignFormat(
        what="a SAS data set",
        start=rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
        suffixes=(".sas7bdat",),
        advice=_in_pandas('read_sas(FILE, encoding="latin-1")'),
    ),
    ForeignFormat(what="an SPSS file", start=rb"\$FL[23]", advice=_in_pandas("read_spss(FILE)")),
    ForeignFormat(
        what="a Stata file",
        start=rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\x00",
        advice=_in_pandas("read_stata(FILE)"),
    ),
    ForeignFormat(
        what="an HDF5 file",
        start=rb"\x89HDF",
        advice=_in_pandas("read_hdf(FILE)")
        + " If pandas did not write it, read it with h5py and save the arrays with `numpy.savez`.",
    ),
    ForeignFormat(
        what="a MATLAB file",
        start=rb"MATLAB \d",
        advice='Export the table, as with `writetable(T, "rows.csv")` in MATLAB.',
    ),
    ForeignFormat(
        what="an ORC file",
        start=rb"ORC(?!\w)",
        suffixes=(".orc",),
        advice=_in_pandas("read_orc(FILE)"),
    ),
    ForeignFormat(
        what="an Avro file",
        start=rb"Obj\x01",
        advice="Export the table, as with "
        '`pandas.DataFrame(fastavro.reader(open(FILE, "rb"))).to_csv("rows.csv", index=False)`.',
    ),
    ForeignFormat(
        what="a Feather file of version 1", start=rb"FEA1", advice=_in_pandas("read_feather(FILE)")
    ),
    ForeignFormat(
        what="an SQLite database",
        start=rb"SQLite format 3",
        advice="Export the table, as with "
        '`sqlite3 -csv -header FILE "SELECT * FROM predictions" > rows.csv`.',
    ),
    ForeignFormat(
        what="a DuckDB database",
        start=rb".{8}DUCK",
        advice="Export the table, as with `COPY predictions TO 'rows.csv'` in DuckDB.",
    ),
)


def refuse_foreign(start: bytes, *, suffix: str, label: str) -> None:
    """Text may start with any of these letters, so it is never refused."""
    if not NOT_TEXT.search(start):
        return
    by_start = (kind for kind in FOREIGN if re.match(kind.start, start, re.DOTALL))
    by_name = (kind for kind in FOREIGN if suffix in kind.suffixes)
    if kind := next(by_start, None) or next(by_name, None):
        raise DataError(f"{label}: this is {kind.what}, which is not read. {kind.advice}")
