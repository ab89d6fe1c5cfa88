"""Signs of tampering that no version of reportgen or of a library explains."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reportgen import errors
from reportgen.render.pdf import specimen
from reportgen.verify import ink
from reportgen.verify.edition import PAGE_NUMBER, Edition
from reportgen.verify.viewer import Glyph, Shape, viewing
from reportgen.verify.words import Alignment, Word, spelt, words_of

SAME_EXTENT = 2  # thousandths of the type size
SAME_PLACE = 0.1  # points
MOST_STROKES = 2  # times those of the rebuilt page, which may have room for fewer rows


def has_footers(edition: Edition) -> bool:
    """CSS or templates can take them away."""
    return any(PAGE_NUMBER.search(edition.margin(page)) for page in edition.viewer.numbers)


def out_of_sequence(shown: Edition, report_id: str) -> str:
    """A sentence on the first page whose footer is not what its place calls for, if any."""
    count = len(shown.viewer.numbers)
    for page in shown.viewer.numbers:
        footers = PAGE_NUMBER.findall(shown.margin(page))
        if not footers or footers[-1][0] != report_id:
            return f"Page {page} does not have the footer of this report, {report_id}."
        if (said := footers[-1][1:]) != (str(page), str(count)):
            return (
                f"Pages were added, removed or moved: page {page} of the PDF's {count} calls "
                f"itself page {said[0]} of {said[1]}."
            )
    return ""


def hidden_text(shown: Edition, pages: Sequence[int], *, rebuilt: Edition | None) -> Iterator[str]:
    """Letters that cannot be seen, beyond any that cannot be seen in the rebuilt PDF either."""
    unseen = {page: list(ink.hidden(shown.viewer, page)) for page in pages}
    allowed: Counter[str] = Counter()
    if rebuilt and any(unseen.values()):
        for page in rebuilt.viewer.numbers:
            allowed.update(glyph.text for glyph in ink.hidden(rebuilt.viewer, page))
    for page, glyphs in unseen.items():
        here = Counter(glyph.text for glyph in glyphs)
        if here - allowed:
            yield f"Text on page {page} is hidden or painted over: {errors.shown(spelt(glyphs))}."
        allowed -= here


def false_letters(aligned: Alignment, rebuilt: Edition) -> Iterator[str]:
    """The first word that a program reads as it should be, but that is drawn as something else."""
    # The system's fonts differ between machines, and Markdown's emphasis between releases.
    words = [
        word
        for word, due in aligned.pairs
        if not rebuilt.is_in_notes(due) and all(glyph.is_in_own_font for glyph in due.glyphs)
    ]
    words = _drawn_otherwise(words, (*rebuilt.prose, *rebuilt.labels))
    if words:  # another release may have set them in a face that the rebuilt pages have not used
        with viewing(specimen({letter for word in words for letter in word.text})) as viewer:
            set_out = [w for page in viewer.numbers for w in words_of(viewer.glyphs(page), page)]
        words = _drawn_otherwise(words, (*rebuilt.prose, *rebuilt.labels, *set_out))
    for word in words[:1]:
        yield (
            f"On page {word.page}, {errors.shown(word.text)} is not drawn in reportgen's letters, "
            "so a reader may see something else."
        )


def _drawn_otherwise(words: Sequence[Word], known: Sequence[Word]) -> list[Word]:
    shapes = defaultdict(set)
    for word in known:
        for glyph in _single_letters(word):
            shapes[glyph.text].add(glyph.shape)

    def is_known(glyph: Glyph) -> bool:
        return any(_are_alike(glyph.shape, shape) for shape in shapes[glyph.text])

    return [word for word in words if not all(map(is_known, _single_letters(word)))]


def _single_letters(word: Word) -> list[Glyph]:
    """Less any "f" and the letter after it, which the layout engine may or may not join."""
    pairs = zip(word.glyphs, f" {word.text}", strict=False)
    return [glyph for glyph, before in pairs if "f" not in (glyph.text, before)]


def _are_alike(a: Shape, b: Shape) -> bool:
    gaps = (abs(edge - other) for edge, other in zip(a.extent, b.extent, strict=True))
    return a.outline == b.outline and max(gaps) <= SAME_EXTENT


def drawn_on_page_one(shown: Edition, rebuilt: Edition) -> Iterator[str]:
    """Beyond its rules, boxes, logo and chart, anything may be words that are not text."""
    here, due = shown.viewer, rebuilt.viewer
    has_more_strokes = any(
        here.strokes(1, in_figures=inside) > MOST_STROKES * due.strokes(1, in_figures=inside)
        for inside in (False, True)
    )
    if here.images(1) > due.images(1) or has_more_strokes:
        yield "Page one has a picture or shapes that reportgen does not draw."


def painted(shown: Edition, rebuilt: Edition, pages: Sequence[int]) -> Iterator[str]:
    """Where every letter stands in its place, the layout is the same, and so must the rest be."""
    for page in pages:
        if _is_laid_out_alike(shown, rebuilt, page) and not ink.have_the_same_marks(
            shown.viewer.without_text(page), rebuilt.viewer.without_text(page)
        ):
            yield f"The drawing of page {page} differs: something was added or removed."


def _is_laid_out_alike(shown: Edition, rebuilt: Edition, page: int) -> bool:
    if page not in rebuilt.viewer.numbers:
        return False
    here, there = shown.viewer.glyphs(page), rebuilt.viewer.glyphs(page)
    return len(here) == len(there) and all(
        abs(edge - due) <= SAME_PLACE
        for a, b in zip(here, there, strict=True)
        for edge, due in zip(a.box, b.box, strict=True)
    )
