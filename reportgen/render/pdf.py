"""The PDF: tagged PDF/A-3a and PDF/UA-1, with the spec and the results attached."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime
from html import escape
from typing import Any

from reportgen.errors import OutputError, shown
from reportgen.render import html
from reportgen.render.blocks import texts
from reportgen.render.document import Document
from reportgen.render.engine import (
    Complaints,
    load_weasyprint,
    serialise_once,
    typesetting,
    without_clock,
)
from reportgen.render.summary import DENSITIES
from reportgen.render.theme import TEMPLATES
from reportgen.results.store import RESULTS_NAME, SPEC_NAME

FONT_FILES = {f"font:{name}": f"SourceSans3-{name}.ttf" for name in ("Regular", "Semibold", "It")}
OPTIONS: dict[str, Any] = {"pdf_variant": "pdf/a-3a", "pdf_tags": True, "output_intent": "srgb"}
MISSING_GLYPH = re.compile(r"\.notdef.*\(U\+([0-9A-F]+)\)", re.DOTALL)
CJK = re.compile(
    "[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef"
    "\U0001f200-\U0001f2ff\U00020000-\U0003ffff]"
)
SPARSE = 2000  # letters; a wrong guess costs only time
PICTOGRAPHS = range(0x1F300, 0x1FB00)


def layout_engine() -> str:
    """The system libraries that set the text, on which the exact drawing depends."""
    load_weasyprint()
    from weasyprint.text.ffi import pango

    return f"Pango {pango.pango_version()}"


def render(document: Document, results_json: bytes) -> bytes:
    with typesetting() as complaints, _typesetter() as laid_out:
        data, text = _typeset(document, results_json, laid_out)
    _refuse_if_incomplete(complaints, text + results_json.decode(errors="replace"))
    return data


def specimen(letters: Collection[str]) -> bytes:
    """A PDF of the letters in each face of the bundled font."""
    row = escape(" ".join(sorted(letters)))
    text = (
        f"<body style='font-family: \"Reportgen Sans\"'><p>{row}</p><p><i>{row}</i></p>"
        f"<p style='font-weight: 600'>{row}</p>"
    )
    with typesetting(), _typesetter() as laid_out:
        data: bytes = laid_out(text).write_pdf()
    return data


@contextlib.contextmanager
def _typesetter() -> Iterator[Callable[[str], Any]]:
    """Lays out HTML with the bundled fonts, which are loaded once for all its uses."""
    weasyprint = load_weasyprint()
    from weasyprint.text.fonts import FontConfiguration

    fetcher, fonts = _fetcher(weasyprint), FontConfiguration()
    faces = weasyprint.CSS(
        string=(TEMPLATES / "fonts.css").read_text("utf-8"), font_config=fonts, url_fetcher=fetcher
    )
    try:
        yield lambda text: weasyprint.HTML(string=text, url_fetcher=fetcher).render(
            font_config=fonts, stylesheets=[faces], **OPTIONS
        )
    finally:
        fonts.__del__()  # removes its copies of the fonts, which would wait for a collection


def _typeset(
    document: Document, results_json: bytes, laid_out: Callable[[str], Any]
) -> tuple[bytes, str]:
    """The PDF, and the HTML that it was set from."""
    weasyprint, provenance = load_weasyprint(), document.view.results.provenance
    from weasyprint.urls import FatalURLFetchingError

    moment = datetime.fromisoformat(provenance.date).replace(tzinfo=UTC)
    attached = [
        (SPEC_NAME, provenance.spec.encode(), "Source", "The spec"),
        (RESULTS_NAME, results_json, "Data", "Every figure"),
    ]
    try:
        text, pages = _with_page_one_whole(document, laid_out)
        pages.metadata.generator = f"reportgen with {layout_engine()}"
        pages.metadata.created = pages.metadata.modified = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
        _declare_accessible(pages.metadata)
        data: bytes = pages.write_pdf(
            finisher=_finish,
            pdf_identifier=provenance.report_id.encode(),
            attachments=[
                weasyprint.Attachment(
                    string=content,
                    name=name,
                    description=description,
                    created=moment,
                    modified=moment,
                    relationship=relation,
                )
                for name, content, relation, description in attached
            ],
            **OPTIONS,
        )
    except FatalURLFetchingError as error:
        raise OutputError(
            f"The PDF would lose content: {str(error)[:200]}. Reports load nothing from files or "
            "the network; use a data: URL."
        ) from None
    return data, text


def _with_page_one_whole(document: Document, laid_out: Callable[[str], Any]) -> tuple[str, Any]:
    """The HTML and its pages, at the first density that keeps the summary to one page."""
    if _is_sparse(document):
        pages = laid_out(text := html.page(document, "print"))
        if any("contents" in page.anchors for page in pages.pages[1:2]):
            return text, pages
    trials = ((d, html.page(document, "print", density=d, first_page_only=True)) for d in DENSITIES)
    fitting = (density for density, page in trials if len(laid_out(page).pages) == 1)
    text = html.page(document, "print", density=next(fitting, DENSITIES[-1]))
    return text, laid_out(text)


def _is_sparse(document: Document) -> bool:
    """Whether page one is so likely to fit that trying it alone would waste time."""
    view = document.view
    if view.files.templates or view.results.presentation.theme.css or view.several_models:
        return False
    return sum(len(text) for block in document.first.blocks for text in texts(block)) < SPARSE


def _fetcher(weasyprint: Any) -> Any:
    """Serves the bundled fonts and data: URLs, and nothing else."""

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in FONT_FILES:
                return weasyprint.urls.URLFetcherResponse(
                    url, (TEMPLATES / "fonts" / FONT_FILES[url]).read_bytes()
                )
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols={"data"}, fail_on_errors=True)


def _finish(_: Any, pdf: Any) -> None:
    """Takes out the smoothing flag of bitmaps, which PDF/A forbids, and the fonts' timestamps."""
    for entry in pdf.objects:
        keys = getattr(entry, "extra", {})
        keys.pop("Interpolate", None)
        if "Length1" in keys or keys.get("Subtype") == "/OpenType":
            entry.stream = [font := without_clock(*entry.stream)]
            if "Length1" in keys:
                keys["Length1"] = len(font)
    serialise_once(pdf)


def _declare_accessible(metadata: Any) -> None:
    """Adds the PDF/UA identifier, and the extension schema that PDF/A demands for it."""
    generate, extra = metadata.generate_rdf_metadata, (TEMPLATES / "pdfua.xmp").read_bytes()
    metadata.generate_rdf_metadata = lambda *a, **k: generate(*a, **k).replace(
        b"</rdf:RDF>", extra + b"</rdf:RDF>"
    )


def _refuse_if_incomplete(complaints: Complaints, text: str) -> None:
    for glyph in filter(None, map(MISSING_GLYPH.search, complaints.warnings)):
        character = chr(int(glyph[1], 16))
        word = re.search(rf'[^<>"\s“”]*{re.escape(character)}[^<>"\s“”]*', text)
        raise OutputError(
            f"No installed font has the character U+{glyph[1]} in "
            f"{shown(word[0] if word else character)}, so the PDF would show a box "
            f"and not be valid PDF/A. Install {_font_with(character)}, or change the text."
        )
    if complaints.errors:
        raise OutputError(
            f"The PDF would lose content: {complaints.errors[0][:200]}. Correct the image or the "
            "template."
        )


def _font_with(character: str) -> str:
    """A font to install, with its package in Debian and Ubuntu."""
    kind, is_wide = unicodedata.category(character), unicodedata.east_asian_width(character) == "W"
    if CJK.match(character):
        return "Noto Sans CJK (fonts-noto-cjk)"
    # Python's tables may not know the newest emoji yet.
    if (kind[0] == "S" and is_wide) or (kind == "Cn" and ord(character) in PICTOGRAPHS):
        return "Noto Color Emoji (fonts-noto-color-emoji)"
    if kind[0] == "S":
        return "Noto Sans Symbols and Symbola (fonts-noto-core, fonts-symbola)"
    if kind == "Co":
        return "the font that defines this private character"
    return "the Noto font for its script (fonts-noto-core)"
