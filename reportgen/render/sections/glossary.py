"""The terms that the report uses, in plain words."""

from collections.abc import Iterator

from reportgen.render.blocks import Block, Terms
from reportgen.render.terms import Glossary


def blocks(glossary: Glossary) -> Iterator[Block]:
    entries = [(term.name, term.meaning) for term in glossary.terms]
    yield Terms(entries, small=True, anchors=[term.anchor for term in glossary.terms])
