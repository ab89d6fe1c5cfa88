"""WeasyPrint, used so that the program around us and its other threads notice nothing."""

import contextlib
import io
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from reportgen.errors import OutputError

INSTALL_PANGO = {
    "darwin": (
        "brew install pango. If it is installed already, a Python that is not from Homebrew finds "
        'it only after: export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"'
    ),
    "win32": (
        "install MSYS2, run `pacman -S mingw-w64-x86_64-pango`, and set "
        "WEASYPRINT_DLL_DIRECTORIES to its bin folder"
    ),
    "linux": (
        "apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (Fedora: dnf install "
        "pango)"
    ),
}
WITHOUT_PDF = "Or leave the PDF out: --format html,json."
_ONE_AT_A_TIME = threading.RLock()  # WeasyPrint does not promise to be safe in threads


@dataclass(frozen=True, kw_only=True)
class Complaints:
    """WeasyPrint only logs a missing glyph or a broken image, and writes the PDF regardless."""

    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def load_weasyprint() -> Any:
    """Imported only here: it is slow, and without Pango everything else must still work."""
    try:
        return _imported()
    except ImportError as error:
        raise OutputError(
            f"PDF output needs WeasyPrint, which cannot be imported ({error}). To install it: "
            f"pip install --upgrade weasyprint. {WITHOUT_PDF}"
        ) from None
    except OSError:
        advice = INSTALL_PANGO.get(sys.platform, INSTALL_PANGO["linux"])
        raise OutputError(
            f"PDF output needs the Pango library, which was not found. To install it: {advice}. "
            f"{WITHOUT_PDF}"
        ) from None


def _imported() -> Any:
    """The import tells Pillow to accept images that are cut short, for every user of Pillow."""
    from PIL import ImageFile

    with _ONE_AT_A_TIME:
        usual = ImageFile.LOAD_TRUNCATED_IMAGES
        try:
            import weasyprint
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = usual
    return weasyprint


@contextlib.contextmanager
def typesetting() -> Iterator[Complaints]:
    """Gives this thread its turn with WeasyPrint, and collects what WeasyPrint says to it.

    The calls are taken before they reach `logging`, whose configuration could silence them and is
    not ours to change. Those of other threads pass through.
    """
    logger, thread, complaints = load_weasyprint().LOGGER, threading.get_ident(), Complaints()

    def listener(heard: list[str], usual: Callable[..., None]) -> Callable[..., None]:
        def listen(message: str, *values: object, **options: object) -> None:
            if threading.get_ident() == thread:
                heard.append(message % values if values else message)
            else:
                usual(message, *values, **options)

        return listen

    with _ONE_AT_A_TIME:
        logger.warning = listener(complaints.warnings, logger.warning)
        logger.error = listener(complaints.errors, logger.error)
        try:
            yield complaints
        finally:
            del logger.warning, logger.error


def without_clock(font: bytes) -> bytes:
    """An embedded font, less the time at which fontTools saved it."""
    from fontTools.ttLib import TTFont

    parsed, saved = (
        TTFont(io.BytesIO(font), recalcTimestamp=False, recalcBBoxes=False),
        io.BytesIO(),
    )
    parsed["head"].modified = parsed["head"].created
    parsed.save(saved)
    return saved.getvalue()


def serialise_once(pdf: Any) -> None:
    """Turns each finished object of a PDF into its bytes.

    pydyf would make them twice, once for the file and once for its identifier, and compress a large
    attachment at a level that takes four times as long to save a few percent.
    """
    import pydyf

    for position, entry in enumerate(pdf.objects):
        if isinstance(entry, pydyf.Stream) and entry.compress:
            content = pydyf.Stream(entry.stream).data.partition(b"\nstream\n")[2]
            entry.stream = [zlib.compress(content.removesuffix(b"\nendstream"))]
            entry.extra, entry.compress = {**entry.extra, "Filter": "/FlateDecode"}, False
        elif isinstance(entry, pydyf.Dictionary):
            pdf.objects[position] = SimpleNamespace(
                **vars(entry), data=entry.data, compressible=entry.compressible
            )
