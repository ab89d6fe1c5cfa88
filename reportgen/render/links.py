"""Which words of a text link to the glossary."""

from collections.abc import Iterator

from reportgen.render.terms import Glossary
from reportgen.results import Results


class Linker:
    """Splits texts into pieces, each with its anchor or "". A term is linked once a section."""

    def __init__(self, glossary: Glossary, *, prefix: str, results: Results) -> None:
        self._glossary, self._prefix = glossary, prefix
        self._linked: set[str] = set()
        groups = (value for m in results.models for part in m.slices for value in part.by.values())
        self._users_names = {*results.classes, *(model.name for model in results.models), *groups}

    def start_section(self) -> str:
        """Returns nothing to print, since templates call it."""
        self._linked.clear()
        return ""

    def in_text(self, text: str) -> Iterator[tuple[str, str]]:
        done = 0
        for match, term in self._glossary.uses(text):
            if term.anchor not in self._linked:
                self._linked.add(term.anchor)
                yield text[done : match.start()], ""
                yield match[0], self._prefix + term.anchor
                done = match.end()
        yield text[done:], ""

    def in_heading(self, text: str) -> Iterator[tuple[str, str]]:
        """A table's row or column, which is linked if it starts with a term."""
        match, term = next(self._glossary.uses(text), (None, None))
        if match and term and text.startswith(term.name) and text not in self._users_names:
            yield from ((match[0], self._prefix + term.anchor), (text[match.end() :], ""))
        else:
            yield text, ""
