"""Whether reportgen wrote a file, and for which report. Only the content can say.

Pages of releases before 1.2.0 have no stamp, and are known by their layout.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.output.names import FORMATS, HTML_INDEX, MARKDOWN_INDEX
from reportgen.render import cases_csv, metrics_csv
from reportgen.render.stamp import STAMP, data_files, digest
from reportgen.results import Provenance, store
from reportgen.stored.file import StoredFile, pdfium_document

LARGEST = 500_000_000  # bytes; a larger file is not read to find out that it is not ours
UNSTAMPED_RELEASES = ("1.0.0", "1.1.0")
PAGE_START = re.compile(
    r'\s*<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="viewport"'
    r"[^>]*>\n<title>(?P<title>[^<]*)</title>\n<style>\.reportgen "
)
FRAGMENT_START = re.compile(r'\s*<div class="reportgen">\n<style>\.reportgen\.reportgen')
REPORT_ID = re.compile(r"Report ([0-9a-f]{10})(?:</p>\s*</div>|\.\s*\Z)")
MARKDOWN_START = re.compile(r"# (?P<title>.*)\n\n\d{4}-\d\d-\d\d\. ")
INDEX_START = "# Model reviews\n\n## ["
INDEX_LINE = re.compile(
    r"|# Model reviews|## \[.*\]\(.*\)|\*\*Gates \w+\.\*\*|- \*\*.*\*\* .*"
    r"|\*\*.*\.\*\* .*|\*\*First:\*\* .*|In all: .*|No check raised a finding\."
    r"|\*\d{4}-\d\d-\d\d(, version .*)?\*"
)
CHART_START = re.compile(
    r'<svg xmlns="[^"]*" width="[\d.]+pt" height="[\d.]+pt" viewBox="[^"]*" font-family="[^"]*"'
    r'( color="#\w+")?><rect width="100%" height="100%" fill="#ffffff"/>'
)
RESULTS_START = re.compile(rb'\{\s*"schema_version"')


@dataclass(frozen=True, kw_only=True)
class Origin:
    """As much as a file of ours tells of its report."""

    report_id: str | None = None
    title: str | None = None
    data_digest: str | None = None
    provenance: Provenance | None = None


def origin(path: Path) -> Origin | None:
    """None unless the file is ours, and ours alone. We write no links."""
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST:
            return None
        return _READERS.get(path.name, _chart)(path)
    except (OSError, ReportgenError, ValueError, LookupError, TypeError):
        return None


def _results(path: Path) -> Origin | None:
    with path.open("rb") as file:
        start = file.read(100)
    return _of_record(path.read_bytes()) if RESULTS_START.match(start) else None


def _pdf(path: Path) -> Origin | None:
    """A signature or a comment is appended as a revision, or saved with the whole file anew."""
    import pypdfium2  # pypdf would add a third of a second to a build that replaces a PDF
    from pypdfium2 import raw

    content = path.read_bytes()
    if not content.startswith(b"%PDF") or content.count(b"startxref") != 1:
        return None
    try:
        with pdfium_document(content) as pdf:
            attached = {
                file.get_name(): bytes(file.get_data())
                for file in map(pdf.get_attachment, range(pdf.count_attachments()))
            }
            is_as_written = (
                pdf.get_metadata_value("Producer").startswith("WeasyPrint")
                and pdf.get_metadata_value("Creator").startswith("reportgen")
                and store.SPEC_NAME in attached
                and all(kind == raw.FPDF_ANNOT_LINK for page in pdf for kind in _marks(page))
            )
    except pypdfium2.PdfiumError:
        return None
    return _of_record(attached[store.RESULTS_NAME]) if is_as_written else None


def _marks(page: Any) -> Iterator[int]:
    """The kind of each annotation."""
    from pypdfium2 import raw

    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        mark = raw.FPDFPage_GetAnnot(page, position)
        kind = raw.FPDFAnnot_GetSubtype(mark)
        raw.FPDFPage_CloseAnnot(mark)
        yield kind


@lru_cache(maxsize=1)  # a build asks three times, of two files that hold the same record
def _of_record(results_json: bytes) -> Origin:
    plain = StoredFile(path=Path(), results_json=results_json).parsed()
    provenance = store.from_plain(Provenance, plain["provenance"])
    return Origin(
        report_id=provenance.report_id,
        title=str(plain["title"]),
        data_digest=digest(data_files(provenance.inputs)),
        provenance=provenance,
    )


def _page(path: Path) -> Origin | None:
    text, is_fragment = _text(path), path.name == FORMATS["fragment"]
    start = PAGE_START.match(text)
    title = html.unescape(start["title"]) if start else None
    if found := _of_stamp(text, "fragment" if is_fragment else "html", title):
        return found
    if STAMP.search(text):
        return None
    whole = FRAGMENT_START.match(text) if is_fragment else start
    if whole and text.rstrip().endswith("</div>" if is_fragment else "</html>"):
        footer = REPORT_ID.search(text)
        return Origin(report_id=footer[1] if footer else None, title=title)
    return _of_custom_template(text, path.parent)


def _of_custom_template(text: str, folder: Path) -> Origin | None:
    """An unstamped page in a layout of the user's own is vouched for by the record beside it."""
    for record in filter(None, (origin(folder / FORMATS[kind]) for kind in ("json", "pdf"))):
        assert record.provenance
        if (
            record.provenance.versions.get("reportgen") in UNSTAMPED_RELEASES
            and any(entry.path.endswith(".html.j2") for entry in record.provenance.inputs)
            and any(
                word in html.unescape(text) for word in (record.report_id, record.title) if word
            )
        ):
            return record
    return None


def _markdown(path: Path) -> Origin | None:
    text = _text(path)
    if not (start := MARKDOWN_START.match(text)):
        return None
    title, footer = html.unescape(start["title"]), REPORT_ID.search(text)
    unstamped = Origin(report_id=footer[1], title=title) if footer else None
    return _of_stamp(text, "markdown", title) or unstamped


def _summary(path: Path) -> Origin | None:
    return _of_stamp(_text(path), "summary", None)


def _of_stamp(text: str, kind: str, title: str | None) -> Origin | None:
    if (stamp := STAMP.search(text)) and stamp["kind"] == kind:
        return Origin(report_id=stamp["id"], title=title, data_digest=stamp["data"])
    return None


def _table(path: Path, *, header: Sequence[str]) -> Origin | None:
    with path.open(encoding="utf-8-sig") as file:
        first = file.readline(200)
    return Origin() if first == ",".join(f'"{name}"' for name in header) + "\n" else None


def _html_index(path: Path) -> Origin | None:
    start = PAGE_START.match(_text(path))
    return Origin() if start and start["title"] == "Model reviews" else None


def _markdown_index(path: Path) -> Origin | None:
    text = _text(path)
    is_ours = text.startswith(INDEX_START) and all(map(INDEX_LINE.fullmatch, text.split("\n")))
    return Origin() if is_ours else None


def _chart(path: Path) -> Origin | None:
    return Origin() if CHART_START.match(_text(path)) else None


def _text(path: Path) -> str:
    """With line ends as we wrote them, should git have changed them."""
    return path.read_text("utf-8")


_READERS: dict[str, Callable[[Path], Origin | None]] = {
    FORMATS["html"]: _page,
    FORMATS["pdf"]: _pdf,
    FORMATS["json"]: _results,
    FORMATS["markdown"]: _markdown,
    FORMATS["fragment"]: _page,
    FORMATS["csv"]: partial(_table, header=metrics_csv.CSV_HEADER),
    FORMATS["cases"]: partial(_table, header=cases_csv.CSV_HEADER),
    FORMATS["summary"]: _summary,
    HTML_INDEX: _html_index,
    MARKDOWN_INDEX: _markdown_index,
}
