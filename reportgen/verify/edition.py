"""One PDF of the two that are compared, and which part of a report each of its words is in."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from reportgen.verify.structure import Structure
from reportgen.verify.viewer import Glyph, Viewer
from reportgen.verify.words import Word, lines_of, spelt, squashed, words_of

MARGIN = 45  # points at the top and the foot of a page, where only running lines stand
PAGE_NUMBER = re.compile(r"Report (\w+) · page (\d+) of (\d+)")


@dataclass(frozen=True, kw_only=True)
class Edition:
    content: bytes
    viewer: Viewer
    structure: Structure

    def depth(self, page: int, glyph: Glyph) -> float:
        """How far below the top of the page the letter stands."""
        return self.structure.geometry[page - 1].boxes[0][3] - glyph.baseline

    def in_margin(self, page: int, glyph: Glyph) -> bool:
        foot = self.structure.geometry[page - 1].boxes[0][1]
        return min(self.depth(page, glyph), glyph.baseline - foot) < MARGIN

    def margin(self, page: int) -> str:
        return spelt(glyph for glyph in self.viewer.glyphs(page) if self.in_margin(page, glyph))

    def body(self, page: int) -> list[Glyph]:
        """The letters outside the margins and the charts."""
        glyphs = self.viewer.glyphs(page)
        return [g for g in glyphs if not (g.in_chart or self.in_margin(page, g))]

    def lines(self, page: int) -> list[str]:
        return lines_of(self.body(page))

    def text(self, page: int) -> str:
        return squashed(spelt(self.body(page)))

    @cached_property
    def prose(self) -> list[Word]:
        return [word for page in self.viewer.numbers for word in words_of(self.body(page), page)]

    @cached_property
    def labels(self) -> list[Word]:
        """The words in charts. A page draws them last, so they keep no place among the others."""
        return [
            word
            for page in self.viewer.numbers
            for word in words_of([g for g in self.viewer.glyphs(page) if g.in_chart], page)
        ]

    def has_chart(self, page: int) -> bool:
        return any(word.page == page for word in self.labels)

    def is_in_notes(self, word: Word) -> bool:
        return self._section(word) == "notes"

    def is_a_pointer(self, word: Word) -> bool:
        """Whether it is in the contents or is a section's number, and so moves with the layout."""
        return self._section(word) == "contents" or word in self._section_numbers

    @cached_property
    def _section_numbers(self) -> list[Word]:
        firsts: dict[str, Word] = {}
        for word in sorted(self.prose, key=lambda w: (w.page, -round(w.glyphs[0].baseline))):
            firsts.setdefault(self._section(word), word)
        headings = [word for section, word in firsts.items() if section != "summary"]
        return headings + [
            word for before, word in pairwise(self.prose) if before.text == "Section"
        ]

    def _section(self, word: Word) -> str:
        """The id of the word's section; before the first, "summary" and then "contents"."""
        place = word.page, self.depth(word.page, word.glyphs[0])
        if above := [start for start in self.structure.sections if start <= place]:
            return self.structure.sections[max(above)]
        return "summary" if word.page == 1 else "contents"
