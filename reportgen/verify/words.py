"""A PDF's text as words, and two such texts side by side, wherever their lines and pages break."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from reportgen.verify.viewer import Glyph

WORD = re.compile(r"\d+(?:[.,]\d+)+|\.{2,}|\w+|\S")
CONTEXT = 3  # words that must agree on each side of a swap
LONGEST_SWAP = 6  # words
SAME_LINE = 1  # points


@dataclass(frozen=True, kw_only=True)
class Word:
    text: str
    page: int
    glyphs: tuple[Glyph, ...]


@dataclass(frozen=True, kw_only=True)
class Swap:
    """A few words that stand in place of a few others, in a passage that is otherwise the same."""

    shown: Sequence[Word]
    due: Sequence[Word]
    before: Sequence[Word]
    after: Sequence[Word]


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """`surplus` and `lacking` are what is left over on each side, once moved words cancel out."""

    pairs: list[tuple[Word, Word]]
    swaps: list[Swap]
    surplus: list[Word]
    lacking: list[Word]


def spelt(glyphs: Iterable[Glyph]) -> str:
    return "".join(f" {g.text}" if g.after_space else g.text for g in glyphs).strip()


def passage(words: Iterable[Word]) -> str:
    return spelt(glyph for word in words for glyph in word.glyphs)


def squashed(text: str) -> str:
    """The text without what line breaks and small capitals change."""
    return "".join(text.split()).casefold()


def words_of(glyphs: Sequence[Glyph], page: int) -> Iterator[Word]:
    starts = [i for i, glyph in enumerate(glyphs) if glyph.after_space or not i]
    for start, end in pairwise([*starts, len(glyphs)]):
        run = glyphs[start:end]
        for match in WORD.finditer("".join(glyph.text for glyph in run)):
            yield Word(text=match[0], page=page, glyphs=tuple(run[match.start() : match.end()]))


def lines_of(glyphs: Iterable[Glyph]) -> list[str]:
    """The lines as the eye finds them, from the top, whatever order the file draws them in."""
    lines: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.baseline):
        if not lines or lines[-1][0].baseline - glyph.baseline > SAME_LINE:
            lines.append([])
        lines[-1].append(glyph)
    return [spelt(sorted(line, key=lambda glyph: glyph.box[0] + glyph.box[2])) for line in lines]


def align(shown: Sequence[Word], due: Sequence[Word]) -> Alignment:
    steps = SequenceMatcher(None, _texts(shown), _texts(due)).get_opcodes()
    agreeing = [end - start if tag == "equal" else 0 for tag, start, end, _, _ in steps]
    agreeing = [CONTEXT, *agreeing, CONTEXT]  # the start and the end of the text agree too
    pairs: list[tuple[Word, Word]] = []
    swaps: list[Swap] = []
    surplus: list[Word] = []
    lacking: list[Word] = []
    for index, (tag, start, end, due_start, due_end) in enumerate(steps):
        here, there = shown[start:end], due[due_start:due_end]
        if _texts(here) == _texts(there):
            pairs += zip(here, there, strict=True)
        elif "".join(_texts(here)) != "".join(_texts(there)):  # else a word broke over two lines
            surplus += here
            lacking += there
            in_context = min(agreeing[index], agreeing[index + 2]) >= CONTEXT
            if tag == "replace" and in_context and max(len(here), len(there)) <= LONGEST_SWAP:
                before = shown[max(start - CONTEXT, 0) : start]
                swaps.append(Swap(shown=here, due=there, before=before, after=shown[end : end + 1]))
    return Alignment(
        pairs=pairs,
        swaps=swaps,
        surplus=list(_without(surplus, lacking)),
        lacking=list(_without(lacking, surplus)),
    )


def _texts(words: Iterable[Word]) -> list[str]:
    return [word.text for word in words]


def _without(words: Iterable[Word], others: Iterable[Word]) -> Iterator[Word]:
    left = Counter(_texts(others))
    for word in words:
        left[word.text] -= 1
        if left[word.text] < 0:
            yield word
