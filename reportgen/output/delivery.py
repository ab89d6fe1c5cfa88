"""Write one report or several: everything is checked before anything is written."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from reportgen.errors import OutputError
from reportgen.output import atomic, earlier, guard, mkdocs
from reportgen.output.inputs import Inputs
from reportgen.output.names import FORMATS, HTML_INDEX, INDEXES, MARKDOWN_INDEX
from reportgen.output.origin import origin
from reportgen.results import Results

LINKED_FROM_HTML = ("html", "pdf", "fragment", "json", "csv", "summary")  # the best first


@dataclass(frozen=True, kw_only=True)
class Parcel:
    """One report's files, ready for its folder."""

    folder: Path
    results: Results
    files: Mapping[Path, bytes]
    failures: Sequence[str]  # on each format that could not be produced
    inputs: Sequence[Inputs]
    original: Path | None  # the stored report that this is a copy of


@dataclass(frozen=True, kw_only=True)
class Receipt:
    written: list[Path]
    remarks: list[str]
    failures: list[str]


def deliver(parcels: Sequence[Parcel], index: Mapping[Path, bytes] | None = None) -> Receipt:
    """Raises UnwritableError, with nothing written, if any file may not be written."""
    inputs = [own for parcel in parcels for own in parcel.inputs]
    files = {path: content for parcel in parcels for path, content in parcel.files.items()}
    held = [
        path
        for parcel in parcels
        if parcel.original
        for path in guard.already_beside(parcel.original, parcel.files, parcel.folder)
    ]
    files = {path: content for path, content in files.items() if path not in held}
    index, remarks = _writable_part(index) if index else ({}, [])
    files |= index
    guard.check_targets(files, inputs)
    outdated = guard.outdated_charts(files, inputs)
    remarks += [line for p in parcels for line in earlier.remarks(p.folder, p.files, p.results)]
    failures = [line for parcel in parcels for line in parcel.failures]
    try:
        written = atomic.write_files(files)
    except atomic.UnwritableError:
        raise
    except OutputError as error:
        return Receipt(written=error.written, remarks=[], failures=[*failures, str(error)])
    atomic.remove(outdated)
    return Receipt(written=[*held, *written], remarks=remarks, failures=failures)


def index_address(folder: Path) -> str:
    """Of the index in `folder`, from a report's page. Empty if a site's own index is there."""
    return f"../{HTML_INDEX}" if guard.is_replaceable(folder / HTML_INDEX) else ""


def index_pages(
    folder: Path, parcels: Sequence[Parcel], formats: Sequence[str]
) -> dict[Path, bytes]:
    """Pages in `folder` that link to the reports in its subfolders."""
    from reportgen.render import html, markdown

    def links(*preferred: str) -> list[tuple[str, Results]]:
        def address(parcel: Parcel) -> str:
            names = (FORMATS[kind] for kind in preferred)
            page = next((name for name in names if parcel.folder / name in parcel.files), "")
            return quote(os.fsencode(f"{parcel.folder.name}/{page}"))

        return [(address(parcel), parcel.results) for parcel in parcels]

    pages = {MARKDOWN_INDEX: markdown.index(links("markdown"))} if "markdown" in formats else {}
    # MkDocs would make an index.html of its own there, and refuse a second under --strict.
    has_front_page = pages or any((folder / name).exists() for name in mkdocs.FRONT_PAGES)
    if set(formats) != {"markdown"} and not (has_front_page and mkdocs.is_in_a_site(folder)):
        pages[HTML_INDEX] = html.index(links(*LINKED_FROM_HTML))
    return {folder / name: text.encode() for name, text in pages.items()}


def _writable_part(index: Mapping[Path, bytes]) -> tuple[dict[Path, bytes], list[str]]:
    """The index pages that may be written, and a word on the others. A site may have its own."""
    free = {path: page for path, page in index.items() if guard.is_replaceable(path)}
    remarks = [
        f"{path} is not reportgen's, so it was left as it is. Link to the reports from it."
        for path in index
        if path not in free
    ]
    unwritten = {path.with_name(name) for path in index for name in INDEXES} - index.keys()
    return free, [*remarks, *earlier.left_behind([path for path in unwritten if origin(path)])]
