"""What was read, inferred, merged and excluded."""

from collections.abc import Iterator

from reportgen.render.blocks import Block, Paragraph, Terms
from reportgen.render.view import View
from reportgen.wording import capitalised

REPEATED = 3  # the same notes on more sources than this are given once


def blocks(view: View) -> Iterator[Block]:
    notes: dict[str, dict[str, list[str]]] = {}
    for note in view.results.data:
        notes.setdefault(note.source, {}).setdefault(note.kind, []).append(note.text)
    alike: dict[str, list[str]] = {}
    for source, kinds in notes.items():
        told = " ".join(f"{capitalised(kind)}: {' '.join(texts)}" for kind, texts in kinds.items())
        alike.setdefault(told, []).append(source)
    entries = []
    for told, sources in alike.items():
        if len(sources) > REPEATED:
            entries.append((f"{len(sources):,} sources", f"{', '.join(sources)}. For each: {told}"))
        else:
            entries += [(source, told) for source in sources]
    yield Terms(entries)
    if not any(note.kind == "excluded" for note in view.results.data):
        yield Paragraph("No row was left out.")
