"""A PDF as a reader sees it: pictures of its pages, and the letters on them."""

import contextlib
import ctypes
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw as pdfium

from reportgen.stored.file import pdfium_document
from reportgen.verify.structure import Box, UnreadablePdfError

SCALE = 2  # pixels to a point
MOST_PIXELS = 4_000_000  # twice what an A4 page takes
MOST_LETTERS = 100_000  # on one page
OWN_FONT = "Reportgen-Sans"
OFF_THE_PAGE = (1, 0, 0, 1, 1e6, 1e6)
Pixels: TypeAlias = NDArray[np.int16]
Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Shape:
    """How a letter is drawn, whatever its place and size."""

    outline: int  # a digest of the curves that its font has for it
    extent: tuple[int, ...]  # the edges of what is really drawn, in thousandths of the type size


@dataclass(frozen=True, kw_only=True)
class Glyph:
    """A letter on a page."""

    text: str
    box: Box
    baseline: float
    size: float  # of the type, in points
    face: str
    shape: Shape
    in_chart: bool
    after_space: bool

    @property
    def is_in_own_font(self) -> bool:
        return self.face.startswith(OWN_FONT)


@dataclass(frozen=True, kw_only=True)
class Raster:
    pixels: Pixels  # by row, column and colour
    page: Box

    @property
    def darkness(self) -> Pixels:
        """From 0, for bare paper, to 255."""
        red, green, blue = np.moveaxis(self.pixels, -1, 0)
        darkness: Pixels = 255 - np.minimum(np.minimum(red, green), blue)
        return darkness

    def change_from(self, other: "Raster") -> Pixels:
        red, green, blue = np.moveaxis(np.abs(self.pixels - other.pixels), -1, 0)
        change: Pixels = np.maximum(np.maximum(red, green), blue)
        return change

    def area(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of whatever part of the box is on the page."""
        left, bottom, right, top = self.page
        height, width, _ = self.pixels.shape

        def span(start: float, end: float, size: int) -> slice:
            first, last = (min(max(share, 0), 1) * size for share in (start, end))
            return slice(math.floor(first), math.ceil(last))

        rows = span((top - box[3]) / (top - bottom), (top - box[1]) / (top - bottom), height)
        columns = span((box[0] - left) / (right - left), (box[2] - left) / (right - left), width)
        return rows, columns


class Viewer:
    """Pages are numbered from 1. `viewing` makes one."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._glyphs: dict[int, list[Glyph]] = {}

    @property
    def numbers(self) -> range:
        return range(1, len(self._document) + 1)

    def picture(self, number: int, *, annotations: bool = False) -> Raster:
        with self._page(number) as page:
            return _rendered(page, annotations=annotations)

    def without_text(self, number: int) -> Raster:
        with self._page(number) as page:
            for part in _parts(page):
                if part.type == pdfium.FPDF_PAGEOBJ_TEXT:
                    pdfium.FPDFPageObj_Transform(part, *OFF_THE_PAGE)
            return _rendered(page)

    def text_alone(self, number: int) -> Raster:
        """The letters in black, with nothing under or over them."""
        with self._page(number) as page:
            for part in _parts(page):
                if part.type == pdfium.FPDF_PAGEOBJ_TEXT:
                    pdfium.FPDFPageObj_SetFillColor(part, 0, 0, 0, 255)
                elif part.type != pdfium.FPDF_PAGEOBJ_FORM:
                    pdfium.FPDFPageObj_Transform(part, *OFF_THE_PAGE)
            return _rendered(page)

    def figures(self, number: int) -> list[Box]:
        """Where the parts of charts and images lie."""
        with self._page(number) as page:
            return [part.get_bounds() for part in _parts(page) if _is_in_figure(part)]

    def images(self, number: int) -> int:
        """How many bitmaps and gradients the page has."""
        kinds = (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING)
        with self._page(number) as page:
            return sum(part.type in kinds for part in _parts(page))

    def strokes(self, number: int, *, in_figures: bool) -> int:
        """How many lines and curves make up the page's shapes, inside its figures or outside."""
        with self._page(number) as page:
            paths = [part for part in _parts(page) if part.type == pdfium.FPDF_PAGEOBJ_PATH]
            paths = [part for part in paths if _is_in_figure(part) == in_figures]
            return sum(map(pdfium.FPDFPath_CountSegments, paths))

    def glyphs(self, number: int) -> list[Glyph]:
        if number not in self._glyphs:
            with self._page(number) as page:
                self._glyphs[number] = list(_glyphs(page))
        return self._glyphs[number]

    def _page(self, number: int) -> "contextlib.closing[Any]":
        """Each use reads the page afresh, so moving its parts changes nothing for the next."""
        return contextlib.closing(self._document[number - 1])


@contextlib.contextmanager
def viewing(content: bytes) -> Iterator[Viewer]:
    try:
        with pdfium_document(content) as document:
            document.init_forms()
            yield Viewer(document)
    except pypdfium2.PdfiumError as error:
        raise UnreadablePdfError("its pages cannot be drawn") from error


def _rendered(page: Any, *, annotations: bool = False) -> Raster:
    width, height = page.get_size()
    if min(width, height) < 1:
        raise UnreadablePdfError("a page has no size")
    scale = min(SCALE, math.sqrt(MOST_PIXELS / (width * height)), MOST_PIXELS / max(width, height))
    drawn = page.render(scale=scale, draw_annots=annotations, may_draw_forms=annotations)
    with contextlib.closing(drawn):
        return Raster(pixels=drawn.to_numpy()[..., :3].astype(np.int16), page=page.get_bbox())


def _parts(page: Any) -> list[Any]:
    return list(page.get_objects())


def _is_in_figure(part: Any) -> bool:
    """reportgen tags charts and images as figures, for screen readers."""
    while part.container is not None:
        part = part.container
    name, length = (ctypes.c_ushort * 16)(), ctypes.c_ulong()
    for index in range(pdfium.FPDFPageObj_CountMarks(part)):
        mark = pdfium.FPDFPageObj_GetMark(part, index)
        pdfium.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if bytes(name)[: length.value] == "Figure\0".encode("utf-16-le"):
            return True
    return False


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents)


def _glyphs(page: Any) -> Iterator[Glyph]:
    letters = page.get_textpage()  # closed with the page
    if letters.count_chars() > MOST_LETTERS:
        raise UnreadablePdfError(f"a page has over {MOST_LETTERS:,} letters")
    texts = [part for part in _parts(page) if part.type == pdfium.FPDF_PAGEOBJ_TEXT]
    in_charts = {_address(part.raw) for part in texts if _is_in_figure(part)}
    x, y, after_space = ctypes.c_double(), ctypes.c_double(), True
    known: dict[tuple[int, int], tuple[str, int]] = {}
    for index in range(letters.count_chars()):
        code = min(pdfium.FPDFText_GetUnicode(letters, index), sys.maxunicode)
        text = "-" if pdfium.FPDFText_IsHyphen(letters, index) == 1 else chr(code)
        part = pdfium.FPDFText_GetTextObject(letters, index)
        if text.isspace() or not part:
            after_space = True
            continue
        font, box = pdfium.FPDFTextObj_GetFont(part), letters.get_charbox(index)
        if not all(map(math.isfinite, box)):
            raise UnreadablePdfError("a letter has no place")
        if (key := (_address(font), code)) not in known:
            known[key] = _font_name(font), _outline(font, ord(text))
        pdfium.FPDFText_GetCharOrigin(letters, index, x, y)
        name, outline = known[key]
        size = _type_size(letters, index)
        yield Glyph(
            text=text,
            box=box,
            baseline=y.value,
            size=size,
            face=name,
            shape=Shape(outline=outline, extent=_extent(box, size, (x.value, y.value))),
            in_chart=_address(part) in in_charts,
            after_space=after_space,
        )
        after_space = False


def _font_name(font: Any) -> str:
    name = ctypes.create_string_buffer(128)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    return name.value.decode(errors="replace").rpartition("+")[2]  # less the tag of a subset


def _outline(font: Any, code: int) -> int:
    path, points = pdfium.FPDFFont_GetGlyphPath(font, code, 1), []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFGlyphPath_CountGlyphSegments(path)):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFGlyphPath_GetGlyphPathSegment(path, index), x, y)
        points.append((round(x.value, 3), round(y.value, 3)))
    return hash(tuple(points))


def _type_size(letters: Any, index: int) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(letters, index, matrix)
    nominal: float = pdfium.FPDFText_GetFontSize(letters, index)
    return abs(nominal) * math.hypot(matrix.a, matrix.b)


def _extent(box: Box, size: float, origin: tuple[float, float]) -> tuple[int, ...]:
    shares = [(edge - start) / (size or 1) for edge, start in zip(box, origin * 2, strict=True)]
    return tuple(round(1000 * share) if math.isfinite(share) else 0 for share in shares)
