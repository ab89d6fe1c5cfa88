"""Figures and words on the pages that are not those that the results give.

Where leniency depends on the part of the report, as in the notes, the rebuilt PDF says which part
it is.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from reportgen import errors
from reportgen.verify.edition import PAGE_NUMBER, Edition
from reportgen.verify.words import Alignment, Swap, Word, passage, squashed

FIGURE = re.compile(r"\d[\d,]*(\.\d+)?")
HALF = 0.501  # of the last digit, with room for binary fractions


def changed_figures(aligned: Alignment, rebuilt: Edition) -> Iterator[str]:
    """Any release prints the same figure in the same sentence, though it may round otherwise."""
    ticks = set(map(id, _ticks(rebuilt.labels)))
    for swap in aligned.swaps:
        is_of_an_axis = all(id(word) in ticks for word in swap.due if FIGURE.fullmatch(word.text))
        if _is_of_figures(swap) and not (is_of_an_axis or rebuilt.is_a_pointer(swap.due[0])):
            yield _told(swap)


def _ticks(labels: Iterable[Word]) -> Iterator[Word]:
    """Figures in a chart that go up or down in even steps. Another release may choose others."""
    figures = [word for word in labels if FIGURE.fullmatch(word.text)]
    for three in zip(figures, figures[1:], figures[2:], strict=False):
        a, b, c = (float(word.text.replace(",", "")) for word in three)
        if a != b and math.isclose(b - a, c - b):
            yield from three


def _is_of_figures(swap: Swap) -> bool:
    if len(swap.shown) != len(swap.due):
        return False
    pairs = zip(swap.shown, swap.due, strict=True)
    unlike = [(a.text, b.text) for a, b in pairs if a.text != b.text]
    are_numbers = all(FIGURE.fullmatch(text) for pair in unlike for text in pair)
    return are_numbers and not all(_are_one_figure(a, b) for a, b in unlike)


def _are_one_figure(shown: str, due: str) -> bool:
    return _rounds_to(shown, due) or _rounds_to(due, shown) or _has_its_digits(shown, due)


def _has_its_digits(shown: str, due: str) -> bool:
    """Whether `due` is `shown` to two or three significant figures, as 450,000 is 448,897."""
    fine, rough = (float(text.replace(",", "")) for text in (shown, due))
    return "." not in due and rough >= 100 and rough in (float(f"{fine:.{n}g}") for n in (2, 3))


def _rounds_to(fine: str, rough: str) -> bool:
    places, fine_places = (len(text.partition(".")[2]) for text in (rough, fine))
    gap = abs(float(fine.replace(",", "")) - float(rough.replace(",", "")))
    return gap == 0 or (fine_places > places and gap <= HALF * 10**-places)


def changed_prose(
    aligned: Alignment, shown: Edition, rebuilt: Edition, *, notes_may_differ: bool
) -> Iterator[str]:
    """For pages of this release, whose words no library changes but Markdown."""

    def is_free(word: Word, edition: Edition) -> bool:
        return edition.is_a_pointer(word) or (notes_may_differ and edition.is_in_notes(word))

    if swaps := [swap for swap in aligned.swaps if not is_free(swap.due[0], rebuilt)]:
        yield from map(_told, swaps)
        return
    # The report says where its own sections start, so it is not taken at its word alone.
    known = "".join(word.text for word in rebuilt.prose if is_free(word, rebuilt))
    surplus = [
        word
        for word in aligned.surplus
        if not (is_free(word, shown) and (word.text in known or not word.text.isalpha()))
    ]
    lacking = [word for word in aligned.lacking if not is_free(word, rebuilt)]
    for page, text in _by_page(_beyond_table_heads(surplus, shown)):
        yield f"Page {page} has words that the results do not give: {text}."
    for page, text in _by_page(_beyond_table_heads(lacking, rebuilt)):
        yield f"Words that belong on or near page {page} are missing: {text}."


def changed_labels(aligned: Alignment, rebuilt: Edition) -> Iterator[str]:
    """Another matplotlib may choose other ticks, but it has no words of its own."""
    known = {word.text for word in rebuilt.labels}
    foreign = [w for w in aligned.surplus if w.text.isalpha() and w.text not in known]
    for page, text in _by_page(foreign):
        yield f"Page {page} has words that the results do not give: {text}."


def changed_margins(shown: Edition, rebuilt: Edition) -> Iterator[str]:
    def running(edition: Edition, page: int) -> str:
        return squashed(PAGE_NUMBER.sub("", edition.margin(page)))

    due = {running(rebuilt, page) for page in rebuilt.viewer.numbers}
    for page in shown.viewer.numbers:
        if running(shown, page) not in due:
            yield f"The header or footer of page {page} differs."


def _beyond_table_heads(words: Iterable[Word], edition: Edition) -> Iterator[Word]:
    """A table that runs over a page repeats its head there: bold words that stood earlier too."""
    earlier: set[str] = set()
    heads: Counter[str] = Counter()
    for _, on_page in groupby(edition.prose, key=lambda word: word.page):
        from_the_top = sorted(on_page, key=lambda word: -word.glyphs[0].baseline)
        opening = takewhile(lambda word: "Bold" in word.glyphs[0].face, from_the_top)
        heads.update(word.text for word in opening if word.text in earlier)
        earlier.update(word.text for word in from_the_top)
    for word in words:
        heads[word.text] -= 1
        if heads[word.text] < 0:
            yield word


def _by_page(words: Iterable[Word]) -> Iterator[tuple[int, str]]:
    for page, on_page in groupby(words, key=lambda word: word.page):
        yield page, errors.shown(passage(on_page))


def _told(swap: Swap) -> str:
    said, due = (
        errors.shown(passage([*swap.before, *words, *swap.after]))
        for words in (swap.shown, swap.due)
    )
    return f"The text of page {swap.shown[0].page} differs: it has {said} in place of {due}."
