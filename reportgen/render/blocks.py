"""What a report is made of, in no particular format. All strings are plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TypeAlias

from reportgen.charts.style import WIDTH
from reportgen.charts.svg import Picture
from reportgen.results import Finding
from reportgen.wording import Prose, closed

LINE_EMS, COLUMN_EMS = 56, 4.75  # the width of a page, and of a column without its interval
LETTER_EMS, WORDS_EMS = 0.52, 11.0  # the width of a letter, and the most that names are sure of
SHORT_WORD = 15  # letters; such a word is never broken
PRINTED_ROWS = 200  # some six pages
INTERVAL_SIZE = 0.84  # relative to its figure's


@dataclass(frozen=True)
class Paragraph:
    text: str
    _: KW_ONLY
    lead: str = ""  # set in bold before the text
    small: bool = False
    see: str | None = None  # the id of a section to point to


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Cell:
    text: str
    _: KW_ONLY
    aside: str = ""  # an interval, set lighter
    strong: bool = False


TableRows: TypeAlias = list[list[Cell | str]]


@dataclass(frozen=True, kw_only=True)
class TextTable:
    """The first column names the rows. Columns from `figures_from` on hold figures."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    warning: str = ""  # set in bold before the note
    note: str = ""
    confidence: str = ""  # if given, each format says in its own words where the intervals are
    figures_from: int = 1
    kind: str = ""  # a CSS class
    in_print: "TextTable | None" = None  # the PDF's, if this one has over PRINTED_ROWS

    @cached_property
    def interval_widths(self) -> dict[int, float]:
        """For each column that has intervals, the room they need, in ems of their own size."""
        widths: dict[int, float] = {}
        for row in self.rows:
            for i, cell in enumerate(row):
                if isinstance(cell, Cell) and cell.aside:
                    widths[i] = max(widths.get(i, 0), len(cell.aside) / 2 + 0.3)
        return widths

    @cached_property
    def stacked(self) -> bool:
        """Whether intervals go beneath their figures, for lack of room beside them."""
        intervals = INTERVAL_SIZE * sum(self.interval_widths.values())
        figures = COLUMN_EMS * (len(self.header) - self.figures_from)
        return (
            sum(map(self._room_for_words, range(self.figures_from))) + figures + intervals
            > LINE_EMS
        )

    def _room_for_words(self, column: int) -> float:
        cells = (row[column] for row in self.rows if column < len(row))
        letters = max((len(c if isinstance(c, str) else c.text) for c in cells), default=0)
        return min(max(letters * LETTER_EMS, COLUMN_EMS), WORDS_EMS)

    @cached_property
    def is_wordy(self) -> bool:
        """Whether the rows have names long enough to be given room."""
        return self._room_for_words(0) == WORDS_EMS

    def breaks(self, text: str, *, in_header: bool = False) -> bool:
        """Whether a word of the text is too long to stay whole and keep the table on the page."""
        worded = min(self.figures_from, len(self.header))
        room = (LINE_EMS - COLUMN_EMS * (len(self.header) - worded)) / worded
        if in_header:
            room = LINE_EMS / len(self.header)
        return max(map(len, text.split()), default=0) > max(0.8 * room / LETTER_EMS, SHORT_WORD)


@dataclass(frozen=True, kw_only=True)
class Panel:
    title: str = ""
    picture: Picture
    alt: str = ""  # where it says more than its chart's
    is_implied: bool = False  # in a key: a lone model, which only a figure by itself needs named

    @property
    def is_wide(self) -> bool:
        return self.picture.width > WIDTH


@dataclass(frozen=True, kw_only=True)
class Chart:
    """`caption` states the conclusion; `alt` says what kind of chart it is."""

    caption: str
    alt: str
    panels: Sequence[Panel]
    key: Sequence[Panel] = ()
    name: str = ""  # for `Report.figure`, where the section's id would not tell it from others

    @property
    def key_on_a_page(self) -> list[Panel]:
        return [entry for entry in self.key if not entry.is_implied]

    @property
    def rows(self) -> list[list[Panel]]:
        """Panels two abreast, but a wide one alone."""
        rows: list[list[Panel]] = []
        for panel in self.panels:
            if rows and len(rows[-1]) == 1 and not (panel.is_wide or rows[-1][0].is_wide):
                rows[-1].append(panel)
            else:
                rows.append([panel])
        return rows

    @property
    def is_lone(self) -> bool:
        """Whether it is one narrow panel, which leaves room for the caption beside it."""
        return len(self.panels) == 1 and not self.panels[0].is_wide


@dataclass(frozen=True)
class Terms:
    entries: Sequence[tuple[str, str]]
    _: KW_ONLY
    small: bool = False
    anchors: Sequence[str] = ()  # one for each entry, if they can be linked to


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A finding as listed. `also` names other models with a finding from the same check."""

    finding: Finding
    subject: str
    also: str = ""
    brief: bool = False
    see: str | None = None  # the id of the section that holds its evidence
    cause: str = ""  # the headline of the finding that covers this one
    standing: str = ""  # as in "new", against the last review
    response: str = ""

    @property
    def label(self) -> str:
        return self.finding.kind

    @property
    def headline(self) -> str:
        return closed(self.finding.headline)

    @property
    def detail(self) -> Prose:
        return Prose(self.finding.detail, self.finding.names_in_detail)


@dataclass(frozen=True)
class Findings:
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Notes:
    html: str  # already cleaned


Block: TypeAlias = Paragraph | Heading | TextTable | Chart | Terms | Findings | Notes


@dataclass(frozen=True, kw_only=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]
    appendix: bool = False
    number: str = ""  # or an appendix's letter

    @property
    def label(self) -> str:
        return f"{'Appendix' if self.appendix else 'Section'} {self.number}"


def texts(block: Block) -> Iterator[str]:
    """The words of a block, less the author's own notes and the figures in its cells."""
    match block:
        case Paragraph():
            yield from (block.lead, block.text)
        case Heading():
            yield block.text
        case Terms():
            yield from (text for entry in block.entries for text in entry)
        case TextTable():
            yield from (block.caption, *block.header, block.warning, block.note)
            yield from (cell for row in block.rows for cell in row if isinstance(cell, str))
        case Chart():
            yield block.caption
            for panel in (*block.key_on_a_page, *block.panels):
                yield from (panel.title, panel.picture.words)
        case Findings():
            for entry in block.entries:
                yield from (entry.label, entry.headline, entry.detail, entry.finding.advice)
