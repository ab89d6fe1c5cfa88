"""Markdown with its SVG files, for MkDocs, Sphinx (MyST) and GitHub."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from reportgen.render import blocks as b
from reportgen.render.document import Document, Outline
from reportgen.render.index import dated, newest_first
from reportgen.render.links import Linker
from reportgen.render.stamp import stamped
from reportgen.render.summary import conclusion
from reportgen.render.theme import fonts
from reportgen.render.verdicts import ModelLine
from reportgen.results import Results
from reportgen.wording import findings_in_all, pieces, say, together

CHART_FOLDER = "report-charts"
PREFIX = "report-"  # of ids, apart from those that a site makes from the headings
# Character references are the one escape that all three dialects honour.
SPECIAL = re.compile(
    r"[\\`*{}\[\]<>|&$~^#@]|(?<=[=+])[=+]|:(?=\w+:|//)"
    r"|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"  # inside a word, none takes it for emphasis
    r"|^[-+=!:]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)


def text(value: str) -> str:
    return _escaped(" ".join(value.split()))


def _escaped(value: str) -> str:
    return SPECIAL.sub(lambda match: f"&#{ord(match[0])};", value)


class _Writer:
    """Links and their targets are HTML, as each dialect makes other ids from headings."""

    def __init__(self, *, font: str, contents: Outline, linker: Linker) -> None:
        self.font, self.contents, self.linker = font, contents, linker
        self.files: dict[str, bytes] = {}
        self.drawn: Counter[str] = Counter()

    def prose(self, value: str) -> str:
        """A term is linked only at its first use, to keep a diff readable."""
        parts = [
            part
            for piece, is_name in pieces(value)
            for part in ([(piece, "")] if is_name else self.linker.in_text(piece))
        ]
        if not any(anchor for _, anchor in parts):
            return text(value)
        escaped = [(_escaped(re.sub(r"\s+", " ", part)), anchor) for part, anchor in parts]
        return "".join(
            f'<a href="#{to}">{part}</a>' if to else part for part, to in escaped
        ).strip()

    def pointer(self, wanted: str | None) -> str:
        section = self.contents.find(wanted)
        return (
            f' (See <a href="#{PREFIX}{section.id}">{text(section.title)}</a>)' if section else ""
        )

    def image(self, panel: b.Panel, alt: str, section: str) -> str:
        # Counted by section, so that a chart keeps its name when the sections change places.
        self.drawn[section] += 1
        name = f"{CHART_FOLDER}/{self.drawn[section]:03}-{section}.svg"
        # An image cannot see the page's theme, so it brings its own paper.
        self.files[name] = panel.picture.document(self.font, background="#ffffff").encode()
        return f"![{text(alt)}]({name})"

    def blocks(self, blocks: Sequence[b.Block], section: str) -> Iterator[str]:
        for block in blocks:
            match block:
                case b.Paragraph():
                    lead = f"**{text(block.lead)}** " if block.lead else ""
                    yield lead + self.prose(block.text) + self.pointer(block.see)
                case b.Heading():
                    yield f"### {text(block.text)}"
                case b.Notes():
                    yield f"<div>{block.html.replace(chr(10), '&#10;')}</div>"
                case b.Terms():
                    yield "\n".join(_terms(block))
                case b.Findings():
                    yield "\n".join(map(self.finding, block.entries))
                case b.TextTable():
                    yield from table_parts(block)
                case b.Chart():
                    yield from self.chart(block, section)

    def chart(self, chart: b.Chart, section: str) -> Iterator[str]:
        yield f"*{text(chart.caption)}*"
        if chart.key_on_a_page:
            yield " ".join(
                f"{self.image(entry, 'Key symbol', 'key')} {text(entry.title)}"
                for entry in chart.key_on_a_page
            )
        for panel in chart.panels:
            if panel.title:
                yield f"**{text(panel.title)}**"
            yield self.image(panel, f"{panel.alt or chart.alt}. {panel.title}".strip(), section)

    def finding(self, entry: b.Entry) -> str:
        finding = entry.finding
        said = together(
            say("{models}:", models=entry.subject) if entry.subject else "",
            entry.detail,
            finding.advice,
            entry.also,
            f"Waived: {finding.waiver}" if finding.waiver else "",
            f"Response: {entry.response}" if entry.response else "",
            f"Same cause as “{entry.cause}”." if entry.cause else "",
        )
        label = ", ".join(filter(None, (entry.label.capitalize(), entry.standing)))
        opening = f"**{text(label)}: {text(entry.headline)}**"
        return f"- {opening} {self.prose(said)}{self.pointer(entry.see)}"


def _target(anchor: str) -> str:
    return f'<a id="{PREFIX}{anchor}"></a>'


def _terms(block: b.Terms) -> Iterator[str]:
    for (term, meaning), anchor in zip_longest(block.entries, block.anchors):
        yield f"- **{text(term)}**{_target(anchor) if anchor else ''}: {text(meaning)}"


def table_parts(table: b.TextTable) -> Iterator[str]:
    def cell(value: b.Cell | str) -> str:
        if isinstance(value, str):
            return text(value)
        figure = f"**{text(value.text)}**" if value.strong else text(value.text)
        return f"{figure} ({text(value.aside)})" if value.aside else figure

    if table.caption:
        yield f"*{text(table.caption)}*"
    rule = ["---:" if i >= table.figures_from else "---" for i in range(len(table.header))]
    lines = [list(map(cell, table.header)), rule, *(list(map(cell, row)) for row in table.rows)]
    yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if table.warning:
        yield f"**{text(table.warning)}**"
    legend = f"Figures in brackets are {table.confidence} intervals." if table.confidence else ""
    if note := together(legend, table.note):
        yield text(note)


def _model_line(line: ModelLine) -> str:
    called = f"**{text(line.model)}: {text(line.summary)}**"
    return together("-", text(line.mark), called, text(line.text))


def render(document: Document) -> dict[str, bytes]:
    view = document.view
    results, theme = view.results, view.results.presentation.theme
    first = document.first
    contents, linker = (
        document.contents(first),
        Linker(document.glossary, prefix=PREFIX, results=results),
    )
    writer = _Writer(font=fonts(theme, "screen"), contents=contents, linker=linker)
    opening = [*first.conclusion, *filter(None, (first.opinion, first.gate))]
    parts = [f"# {text(results.title)}", text(f"{results.provenance.date}. {first.scope}")]
    parts += writer.blocks(opening, "summary")
    parts.append("## The models" if view.several_models else "## The model")
    parts.append("\n".join(map(_model_line, first.lines)))
    parts += writer.blocks(first.below_lines, "summary")
    parts += ["## Findings", *writer.blocks(first.findings, "summary")]
    parts += ["## Headline metrics", *writer.blocks(first.tables, "summary")]
    for section in contents.sections:
        parts += [_target(section.id), f"## {text(section.title)}"]
        parts += writer.blocks(section.blocks, section.id)
    parts.append(text(f"{theme.footer or ''} Report {results.provenance.report_id}."))
    return writer.files | {"report.md": stamped("\n\n".join(parts), "markdown", results).encode()}


def index(reports: Sequence[tuple[str, Results]]) -> str:
    parts = ["# Model reviews"]
    for address, results in newest_first(reports):
        parts.append(f"## [{text(results.title)}]({address})")
        parts.append(f"*{text(dated(results))}*")
        parts += [f"**{text(p.lead)}** {text(p.text)}" for p in conclusion(results.conclusion)]
        if results.gates:
            parts.append("**Gates passed.**" if results.passed else "**Gates failed.**")
        parts.append(
            "\n".join(
                f"- **{text(v.model)}: {text(v.summary)}** {text(v.text)}" for v in results.verdicts
            )
        )
        parts.append(findings_in_all(results.findings))
    return "\n\n".join(parts) + "\n"
