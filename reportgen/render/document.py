"""The report's content, built once and shared by every format."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.render import sections
from reportgen.render.absences import absences
from reportgen.render.blocks import Block, Paragraph, Section, texts
from reportgen.render.findings import evidence_for
from reportgen.render.rules import rules
from reportgen.render.sections import glossary
from reportgen.render.summary import Summary, summary
from reportgen.render.terms import Glossary, every_term
from reportgen.render.view import View


@dataclass(frozen=True)
class Outline:
    """The sections that have something to say, numbered."""

    sections: Sequence[Section]

    def find(self, wanted: str | None) -> Section | None:
        """Where a pointer leads. Evidence that the spec leaves out is summed up in the checks."""
        by_id = {section.id: section for section in self.sections}
        fallback = by_id.get("checks") if wanted in sections.OF_EVIDENCE else None
        return by_id.get(wanted or "", fallback)


@dataclass(frozen=True)
class Document:
    view: View

    @cached_property
    def first(self) -> Summary:
        """Page one, where room is no object."""
        return summary(self.view)

    @cached_property
    def _wanted(self) -> list[str]:
        stated = self.view.results.presentation.sections
        # A later release may have stored others.
        return [
            name
            for name in dict.fromkeys(sections.TITLES if stated is None else stated)
            if name in sections.TITLES
        ]

    @cached_property
    def blocks(self) -> dict[str, list[Block]]:
        modules = {
            name: importlib.import_module(f"{sections.__name__}.{name}")
            for name in self._wanted
            if name != "glossary"
        }
        return {name: list(module.blocks(self.view)) for name, module in modules.items()}

    @cached_property
    def glossary(self) -> Glossary:
        """The terms that stand on some page. It is empty if the spec leaves the glossary out."""
        if "glossary" not in self._wanted:
            return Glossary([])
        first = self.first
        parts = [first.blocks, *self.blocks.values(), *(s.blocks for s in self._always(first))]
        words = [text for blocks in parts for block in blocks for text in texts(block)]
        return every_term(self.view).used_in([*words, "interval"])

    def _always(self, first: Summary) -> list[Section]:
        lacking = [Paragraph(text) for text in absences(self.view.results, self.view.files)]
        title = f"Gates, waivers and {'responses' if self.view.results.responses else 'limits'}"
        return [
            Section(id="copy", title="About this copy", blocks=lacking),
            Section(id="findings", title="More findings", blocks=first.more_findings),
            Section(id="gates", title=title, blocks=list(rules(self.view))),
            Section(id="verdicts", title="Each model", blocks=first.more_verdicts),
        ]

    def contents(self, first: Summary) -> Outline:
        blocks = self.blocks | {"glossary": list(glossary.blocks(self.glossary))}
        titles = sections.TITLES_OF_LABELS if self.view.results.is_multilabel else sections.TITLES
        chosen = [
            Section(
                id=name,
                title=titles[name],
                blocks=blocks[name],
                appendix=name in sections.APPENDICES,
            )
            for name in self._wanted
        ]
        found = [section for section in (*self._always(first), *chosen) if section.blocks]
        if self.view.results.presentation.sections is None:
            leading = self._leading()
            found.sort(key=lambda s: leading.index(s.id) if s.id in leading else len(leading))
        numbers, letters = iter(range(1, 100)), iter("ABCDEFGH")
        return Outline(
            [replace(s, number=next(letters) if s.appendix else str(next(numbers))) for s in found]
        )

    def _leading(self) -> list[str | None]:
        """The sections that call for action, the most urgent first."""
        results = self.view.results
        urgent = [f for f in results.findings if f.needs_action]
        unshown = len(urgent) > sum(map(len, results.page_one.findings))
        return [
            "copy",
            "findings" if unshown else None,
            None if results.passed else "gates",
            *(evidence_for(self.view, finding) for finding in urgent),
        ]
