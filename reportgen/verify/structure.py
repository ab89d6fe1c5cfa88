"""What a PDF holds besides its drawing: page sizes, annotations, attachments and scripts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from reportgen.render.terms import ANCHOR_PREFIX
from reportgen.stored.file import pdf_reader

Box: TypeAlias = tuple[float, float, float, float]  # left, bottom, right and top, in points
# What can make one viewer, or a printer, show something else than another. reportgen writes none.
CHANGEABLE = {
    "/OCProperties": "layers that can be switched on and off",
    "/Collection": "a portfolio that opens in place of the pages",
    "/JavaScript": "scripts",
    "/AA": "scripts",
    "/XFA": "a dynamic form",
}


class UnreadablePdfError(Exception):
    """The PDF is too damaged, or too large, to look at."""


@dataclass(frozen=True, kw_only=True)
class Geometry:
    boxes: tuple[Box, ...]  # the sheet, then the parts of it that are shown and printed
    rotation: float
    unit: float


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """Something laid over a page. `kind` is "signature", or the PDF's own word for it."""

    page: int
    kind: str
    box: Box
    text: str


@dataclass(frozen=True, kw_only=True)
class Structure:
    creator: str
    geometry: tuple[Geometry, ...]  # of each page
    annotations: tuple[Annotation, ...]
    signatures: tuple[str, ...]  # by the signer's name, or else the field's
    attachments: tuple[tuple[str, bytes], ...]
    changeable: tuple[str, ...]
    sections: dict[tuple[int, float], str]  # ids, by page and by depth below the page's top


def structure_of(content: bytes) -> Structure:
    try:
        with pdf_reader(content) as reader:
            return Structure(
                creator=str((reader.metadata or {}).get("/Creator", "")),
                geometry=tuple(map(_geometry, reader.pages)),
                annotations=tuple(_annotations(reader)),
                signatures=tuple(_signatures(reader)),
                attachments=tuple(_attachments(reader)),
                changeable=tuple(dict.fromkeys(_changeable(reader))),
                sections=_sections(reader),
            )
    except Exception as error:  # a damaged PDF can make pypdf raise nearly anything
        raise UnreadablePdfError("its structure is damaged") from error


def _at(entry: Any, *keys: str) -> Any:
    """What the keys lead to, through any references, or None."""
    for key in keys:
        if not isinstance(entry, dict) or key not in entry:
            return None
        entry = entry[key]
    return entry


def _box(corners: Any) -> Box:
    x0, y0, x1, y1 = (round(float(corner.get_object()), 1) for corner in corners)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _geometry(page: Any) -> Geometry:
    boxes = (page.mediabox, page.cropbox, page.trimbox, page.bleedbox, page.artbox)
    return Geometry(
        boxes=tuple(map(_box, boxes)), rotation=page.rotation % 360, unit=float(page.user_unit)
    )


def _entries(page: Any) -> list[Any]:
    return [entry.get_object() for entry in _at(page, "/Annots") or []]


def _annotations(reader: Any) -> Iterator[Annotation]:
    """All but those that draw nothing: a plain link, and a comment's closed window."""
    for number, page in enumerate(reader.pages, 1):
        for entry in _entries(page):
            kind = str(_at(entry, "/Subtype")).removeprefix("/")
            if kind in ("Link", "Popup") and "/AP" not in entry:
                continue
            is_signature = "/Sig" in (_at(entry, "/FT"), _at(entry, "/Parent", "/FT"))
            texts = (_at(entry, "/V"), _at(entry, "/Parent", "/V"), _at(entry, "/Contents"))
            yield Annotation(
                page=number,
                kind="signature" if is_signature else kind,
                box=_box(entry["/Rect"]),
                text=next((str(text) for text in texts if isinstance(text, str)), ""),
            )


def _signatures(reader: Any) -> Iterator[str]:
    for name, field in (reader.get_fields() or {}).items():
        if _at(field, "/FT") == "/Sig" and _at(field, "/V"):
            yield str(_at(field, "/V", "/Name") or name)


def _attachments(reader: Any) -> Iterator[tuple[str, bytes]]:
    """Wherever a viewer may find one, and under each name that it may show."""
    for name, contents in reader.attachments.items():
        yield from ((str(name), content) for content in contents)
    holders = [reader.root_object, *reader.pages]
    files = [file.get_object() for holder in holders for file in _at(holder, "/AF") or []]
    files += [_at(entry, "/FS") for page in reader.pages for entry in _entries(page)]
    files += [attached.pdf_object for attached in reader.attachment_list]
    for file in files:
        names = {str(name) for key in ("/F", "/UF") if (name := _at(file, key))}
        for stream in (_at(file, "/EF") or {}).values():
            yield from ((name, stream.get_object().get_data()) for name in names)


def _changeable(reader: Any) -> Iterator[str]:
    root = reader.root_object
    entries = [entry for page in reader.pages for entry in _entries(page)]
    for holder in (root, _at(root, "/Names"), _at(root, "/AcroForm"), *reader.pages, *entries):
        yield from (what for key, what in CHANGEABLE.items() if _at(holder, key))
        if any(_at(holder, action, "/JS") for action in ("/OpenAction", "/A")):
            yield CHANGEABLE["/JavaScript"]


def _sections(reader: Any) -> dict[tuple[int, float], str]:
    starts = {}
    for name, place in reader.named_destinations.items():
        index = reader.get_destination_page_number(place)
        is_of_a_section = name not in ("top", "contents") and not name.startswith(ANCHOR_PREFIX)
        if is_of_a_section and index is not None and isinstance(place.top, int | float):
            starts[index + 1, float(reader.pages[index].mediabox.top - place.top)] = str(name)
    return starts
