"""The formats that are set from the document, as files."""

from collections.abc import Mapping

from reportgen.output.names import FORMATS
from reportgen.render import html, markdown, pdf, pull_request
from reportgen.render.document import Document
from reportgen.render.stamp import stamped


def render(
    document: Document, name: str, *, beside: Mapping[str, str], record: bytes
) -> dict[str, bytes]:
    """A page links to the files `beside` it, and a PDF carries `record`, the results as JSON."""
    if name == "markdown":
        return markdown.render(document)
    if name == "summary":
        return {FORMATS[name]: pull_request.render(document.view).encode()}
    if name == "pdf":
        return {FORMATS[name]: pdf.render(document, record)}
    if name == "fragment":  # where it will be included, and so any address, is unknown
        page = html.page(document, "fragment")
    else:
        page = html.page(document, "screen", beside=beside)
    return {FORMATS[name]: stamped(page, name, document.view.results).encode()}
