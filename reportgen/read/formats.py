"""Tell a file's format from its first bytes and its name, and open it.

pyarrow and fastexcel are slow to import, so each waits for a file that needs it.
"""

import re
import zipfile
from pathlib import Path

from reportgen.errors import DataError
from reportgen.read.arff import open_arff
from reportgen.read.delimited import open_delimited
from reportgen.read.foreign import refuse_foreign
from reportgen.read.json_tables import open_json
from reportgen.read.learners import open_learners_lines
from reportgen.read.numpy_files import open_npy, open_npz
from reportgen.read.origin import InputFile
from reportgen.read.packing import ZIP_FAILURES
from reportgen.read.part import Part
from reportgen.read.text import GZIP, SAMPLE_BYTES, TextFile
from reportgen.spec.model import Reading

PARQUET, ARROW_FILE, ARROW_STREAM, NUMPY = b"PAR1", b"ARROW1\0\0", b"\xff" * 4, b"\x93NUMPY"
ZIP, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
JSON_OBJECTS = re.compile(rb'\W{0,3}?\s*(\[\s*){0,2}\{\s*"')
# One list and no more. Several lines that each hold a list are a column of scores.
JSON_LIST = re.compile(rb"\W{0,3}?\s*\[([^\n]*+\s*\Z|\s*\n)")
ARFF = re.compile(rb"[\x80-\xff]{0,3}(\s|%[^\r\n]*[\r\n])*@relation\s", re.IGNORECASE)


def open_file(file: InputFile, reading: Reading, known: set[str]) -> Part:
    with file.open() as stream:
        magic = stream.read(8)
    suffix = Path(file.path.name.lower().removesuffix(".gz")).suffix
    if magic.startswith(PARQUET) or (suffix in (".parquet", ".pq") and not magic.startswith(GZIP)):
        from reportgen.read.arrow_files import open_parquet

        return open_parquet(file)
    if magic.startswith((ARROW_FILE, ARROW_STREAM)):
        from reportgen.read.arrow_files import open_arrow

        return open_arrow(file, stream=magic != ARROW_FILE)
    if magic.startswith(NUMPY):
        return open_npy(file)
    if magic.startswith((ZIP, OLD_WORKBOOK)):
        members = _zip_members(file) if magic.startswith(ZIP) else []
        if members and all(member.filename.endswith(".npy") for member in members):
            return open_npz(file, members)
        from reportgen.read.workbook import open_workbook

        return open_workbook(file, reading, known)
    return _open_text(file, suffix, reading, known)


def _zip_members(file: InputFile) -> list[zipfile.ZipInfo]:
    with file.open() as stream:
        try:
            members = zipfile.ZipFile(stream).infolist()
        except ZIP_FAILURES:
            raise DataError(
                f"{file.label}: the file is damaged or cut short. Copy or export it again."
            ) from None
    if any(member.filename.endswith("/data.pkl") for member in members):
        raise DataError(
            f"{file.label}: this is a PyTorch file, which is not read, as opening one can run any "
            'code. Save the tensors with `numpy.savez("rows.npz", truth=..., scores=...)`.'
        )
    return members


def _open_text(file: InputFile, suffix: str, reading: Reading, known: set[str]) -> Part:
    text = TextFile(source=file, stated_encoding=reading.encoding)
    start = next(text.raw_blocks(SAMPLE_BYTES), b"")
    refuse_foreign(start, suffix=suffix, label=file.label)
    start = start.replace(b"\0", b"")  # which leaves the ASCII of UTF-16 and UTF-32
    if suffix == ".arff" or ARFF.match(start):
        return open_arff(text)
    unnamed_list = file.piped is not None and JSON_LIST.match(start)
    if suffix in (".json", ".jsonl", ".ndjson") or JSON_OBJECTS.match(start) or unnamed_list:
        return open_json(text, known, lines=suffix in (".jsonl", ".ndjson"))
    return open_learners_lines(text, start, reading) or open_delimited(text, reading, known)
