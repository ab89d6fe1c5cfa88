"""What page one must show of a record, however it is laid out."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reportgen.metrics import FIGURES, in_prose, printed
from reportgen.render import html as html_pages
from reportgen.render.document import Document
from reportgen.render.summary import DENSITIES, Density
from reportgen.render.tables import cell, figure_name, with_basis
from reportgen.render.theme import ThemeFiles
from reportgen.render.view import View
from reportgen.report import Report
from reportgen.results import Estimate, Results
from reportgen.verify import ink
from reportgen.verify.edition import Edition
from reportgen.verify.words import lines_of, spelt, squashed
from reportgen.wording import joined, plural

NAMES_LENGTH = 120  # the most that stands between a finding's level and its headline
GATES_FAILED = "that the gates failed"
TIGHTEST = DENSITIES[-1]  # what even this has room for is always on page one
# Before version 1.4.0: the findings always on page one, and the models that turned its table.
ONCE_ALWAYS_LISTED, ONCE_TURNED_FROM = 2, 4


@dataclass(frozen=True, kw_only=True)
class Claim:
    """`pattern` is searched for in squashed text."""

    name: str
    pattern: str
    may_follow: bool = False  # on a later page, if page one is full


def faults(results: Results, shown: Edition, due_lines: Sequence[str]) -> Iterator[str]:
    """`due_lines` are page one as it is rebuilt. What even they lack is not asked for."""
    first, due = _text(lines_of(shown.viewer.glyphs(1))), _text(due_lines)
    untrue = [] if results.passed and results.gates else ["Gates passed"]
    untrue += ["Gates failed"] if results.passed else []
    for words in untrue:
        if first.count(squashed(words)) > due.count(squashed(words)):
            yield f"Page one says “{words}”, and the results do not."
    if missing := dict.fromkeys(_missing(results, shown, due_lines)):
        yield f"Page one does not show {joined(missing, 4)}, as the results give them."


def _missing(results: Results, shown: Edition, due_lines: Sequence[str]) -> Iterator[str]:
    lines = shown.lines(1)
    every_line = [line for page in shown.viewer.numbers for line in shown.lines(page)]
    first, whole, due = _text(lines), _text(every_line), _text(due_lines)
    for claim in (*_conclusion(results), *_gate(results), *_verdicts(results), *_findings(results)):
        place = whole if claim.may_follow else first
        if re.search(claim.pattern, due) and not re.search(claim.pattern, place):
            yield claim.name
    is_cut_short = squashed("models fit in this table") in first
    rows, due_rows = _text(every_line if is_cut_short else lines, "\n"), _text(due_lines, "\n")
    for claim in _rows(results):
        if re.search(claim.pattern, due_rows) and not re.search(claim.pattern, rows):
            yield claim.name


def unseen(results: Results, edition: Edition) -> list[str]:
    """Which of the gates' outcome, the conclusion and the best verdict page one does not show."""
    hidden = set(ink.hidden(edition.viewer, 1))
    seen = squashed(spelt(glyph for glyph in edition.viewer.glyphs(1) if glyph not in hidden))
    best = View(results=results, files=ThemeFiles()).best_first[0].name
    summary = next(verdict.summary for verdict in results.verdicts if verdict.model == best)
    claims = [
        *_gate(results),
        *_conclusion(results),
        Claim(name="the verdict", pattern=_said(summary)),
    ]
    return [claim.name for claim in claims if not re.search(claim.pattern, seen)]


def has_another_density(report: Report, shown: Edition, rebuilt: Edition) -> bool:
    """Whether page one says what reportgen puts there when a line more, or a line less, fits."""
    return shown.text(1) != rebuilt.text(1) and any(
        shown.text(1) == _text(_lines(report._document, density)) for density in DENSITIES
    )


def usual_lines(results: Results) -> list[str]:
    """Page one's text, for when no PDF can be made."""
    return _lines(Document(View(results=results, files=ThemeFiles())), DENSITIES[0])


def _lines(document: Document, density: Density) -> list[str]:
    page = html_pages.page(document, "print", density=density, first_page_only=True)
    parts = page.partition("<body>")[2].split("<tr>")
    return [html.unescape(re.sub("<[^>]*>", "", part)) for part in parts]


def _text(lines: Iterable[str], separator: str = "") -> str:
    return separator.join(map(squashed, lines))


def _said(text: str) -> str:
    return re.escape(squashed(text))


def _conclusion(results: Results) -> Iterator[Claim]:
    if drawn := results.conclusion:
        yield Claim(name="the conclusion", pattern=_said(drawn.text))
        yield Claim(name="the first step", pattern=_said(f"First: {drawn.next_step}"))


def _gate(results: Results) -> Iterator[Claim]:
    if failed := sum(not gate.passed for gate in results.gates):
        said = f"Gates failed. {failed:,} of {plural(len(results.gates), 'condition')} not met"
        yield Claim(name=GATES_FAILED, pattern=_said(said))
    elif results.gates:
        yield Claim(name="that the gates passed", pattern=_said("Gates passed."))


def _verdicts(results: Results) -> Iterator[Claim]:
    """A full page keeps the best models' lines, or before version 1.4.0 the first models'."""
    order = results.rulings.order if results.conclusion else [v.model for v in results.verdicts]
    for verdict in results.verdicts:
        name = f"the verdict on {verdict.model}"
        # Page one ends a name with a colon. The section for a full page does not.
        called = f"{_said(verdict.model)}[:.]?{_said(verdict.summary)}"
        yield Claim(
            name=name, pattern=called, may_follow=verdict.model not in order[: TIGHTEST.lines]
        )
        yield Claim(name=name, pattern=called + _said(verdict.text), may_follow=True)


def _findings(results: Results) -> Iterator[Claim]:
    for first, *_ in results.page_one.findings:
        finding = results.findings[first]
        yield Claim(
            name=f"the finding “{finding.headline}”",
            pattern=f"{finding.severity}.{{0,{NAMES_LENGTH}}}{_said(finding.headline)}",
            may_follow=results.conclusion is None and first >= ONCE_ALWAYS_LISTED,
        )


def _rows(results: Results) -> Iterator[Claim]:
    """The headline table's rows. Earlier versions gave more digits, and put many models down."""
    models = View(results=results, files=ThemeFiles()).best_first
    for metric in (i for i in results.page_one.metrics if i in FIGURES):
        figures = [_figure(metric, with_basis(results, model).get(metric)) for model in models]
        pattern = f"^{_row_name(figure_name(results, metric))}" + "".join(figures)
        if results.conclusion is None and len(results.models) >= ONCE_TURNED_FROM:
            down = (
                f"^{_said(m.name[:1])}{figure}" for m, figure in zip(models, figures, strict=True)
            )
            pattern += r"|\A" + "".join(f"(?=(?s:.*){row})" for row in down)
        yield Claim(name=f"the figures for {in_prose(metric)}", pattern=f"(?m){pattern}")


def _row_name(name: str) -> str:
    """The whole name, or its first words if the next one starts a later line."""
    words = [_said(word) for word in name.split()]
    wrapped = (f"{''.join(words[:n])}(?=(?s:.*?)\n{words[n]})" for n in range(1, len(words)))
    return f"(?:{'|'.join([''.join(words), *wrapped])})"


def _figure(metric: str, estimate: Estimate | None) -> str:
    ways = {cell(metric, estimate).text, *([printed(metric, estimate.value)] if estimate else [])}
    return f"(?>.*?(?:{'|'.join(map(_said, sorted(ways)))}))"
