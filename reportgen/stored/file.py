"""Open a results.json, or the PDF that carries one."""

import contextlib
import io
import json
import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import DataError
from reportgen.results import SCHEMA_VERSION
from reportgen.results.store import RESULTS_NAME, SPEC_NAME

_PDFIUM_LOCK = threading.RLock()  # pdfium is not thread-safe, not even for separate documents


@dataclass(frozen=True, kw_only=True)
class StoredFile:
    path: Path
    results_json: bytes
    pdf: bytes | None = None
    attached_spec: bytes | None = None

    def parsed(self) -> dict[str, Any]:
        """The content of results.json, once it is known to be of a format that we can read."""
        try:
            plain: dict[str, Any] = json.loads(self.results_json, object_pairs_hook=_each_key_once)
            newer = plain["schema_version"] > SCHEMA_VERSION
        except json.JSONDecodeError as error:
            raise not_a_report(self.path, f", line {error.lineno}") from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise not_a_report(self.path) from None
        if newer:
            raise DataError(
                f"{self.path}: a newer reportgen wrote this (format {plain['schema_version']}). "
                "Upgrade to open it."
            )
        return plain

    def damaged(self, cause: str) -> DataError:
        return DataError(
            f"{self.path}: this report is damaged or was edited, or a newer reportgen wrote it "
            f"({cause}). Use the original, or upgrade."
        )


def open_stored(path: Path) -> StoredFile:
    if path.is_dir():
        raise DataError(f"{path}: this is a folder. Give the report.pdf or results.json in it.")
    try:
        with path.open("rb") as file:
            start = file.read(16)
            # A prediction file, given by mistake, can be too large to read whole.
            content = start + file.read() if b"%PDF" in start or b"{" in start else b""
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if not content.startswith(b"%PDF"):
        return StoredFile(path=path, results_json=content)
    try:
        with pdf_reader(content) as reader:
            attached = reader.attachments
            results, spec = attached[RESULTS_NAME][0], attached[SPEC_NAME][0]
    except Exception:  # a damaged PDF can make pypdf raise nearly anything
        raise not_a_report(path) from None
    return StoredFile(path=path, results_json=results, pdf=content, attached_spec=spec)


@contextlib.contextmanager
def pdf_reader(content: bytes) -> Iterator[Any]:
    """While it is open, pypdf's remarks on a damaged file go only to logs that the host set up."""
    import pypdf

    logger, handler = logging.getLogger("pypdf"), logging.NullHandler()
    logger.addHandler(handler)
    try:
        yield pypdf.PdfReader(io.BytesIO(content))
    finally:
        logger.removeHandler(handler)


@contextlib.contextmanager
def pdfium_document(content: bytes) -> Iterator[Any]:
    """Gives this thread its turn with pdfium. Raises its PdfiumError on a damaged file."""
    import pypdfium2

    with _PDFIUM_LOCK, contextlib.closing(pypdfium2.PdfDocument(content)) as document:
        yield document


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a key given twice, a person reads the first and a program the last."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ValueError("a key is given twice")
    return entries


def not_a_report(path: Path, line: str = "") -> DataError:
    is_pdf = path.suffix.lower() == ".pdf"
    cause = " Printing a PDF again removes its attachments." if is_pdf else ""
    return DataError(
        f"{path}{line}: this is not a reportgen PDF or results.json, or it is damaged.{cause} Use "
        "the file that reportgen wrote."
    )
