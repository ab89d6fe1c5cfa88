"""Work out how a delimited file is laid out from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from reportgen.errors import DataError
from reportgen.read.header import (
    NUMBER,
    TITLE_ROWS,
    column_names,
    filled,
    folded,
    require_few_enough_columns,
    table_start,
)
from reportgen.read.part import HEAD_ROWS, empty_file
from reportgen.read.quoting import BrokenQuote, TextRow, records
from reportgen.spec.model import Reading
from reportgen.wording import joined, quoted

# On a tie the earlier wins: commas and spaces also occur inside values.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
ONE_COLUMN = "\x1f"
SNIFFED_ROWS = 200
ML_NET_SCHEMA = "#@ "
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE][-+]?\d+)?\s*%?")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    separator: str
    names: list[str]
    header: list[str] | None
    first_line: int  # where the cases begin
    head: list[list[str]]
    remarks: tuple[str, ...]

    @property
    def description(self) -> str:
        if self.separator == ONE_COLUMN:
            return "text, one value a line"
        return f"{SEPARATORS.get(self.separator, quoted(self.separator))}-separated text"


def _sample(lines: list[str], separator: str, *, first_line: int, most: int) -> list[TextRow]:
    """The first non-blank records. A broken quote ends them, and is reported when read."""
    found: list[TextRow] = []
    try:
        for record in islice(
            (r for r in records(lines, separator, first_line) if filled(r.cells)), most
        ):
            found.append(record)
    except BrokenQuote:
        pass
    return found


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells, the larger on a tie, and how many rows have it."""
    widths = Counter(map(len, rows))
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _spaces_separate(rows: list[list[str]], rivals: set[str], reading: Reading) -> bool:
    """Spaces are in titles, dates and labels too, so they need more evidence than the others."""
    width = _usual_width(rows)[0]
    start = 0 if reading.header is False else [len(row) for row in rows].index(width)
    title, body = rows[:start], rows[start:]
    if rivals:
        cells = (cell for row in body for cell in row if not DECIMAL_COMMA.fullmatch(cell))
        holding_a_rival = sum(any(rival in cell for rival in rivals) for cell in cells)
        return holding_a_rival < len(body) / 2
    if width > 2 and any(NUMBER.fullmatch(row[-1]) for row in body):
        return True
    # What is left could be one label a line, such as "not fraud".
    ragged = any(len(row) != width for row in body)
    title_repeats = len(set(map(tuple, title))) < len(title)
    all_alike = len(body) > 1 and len(set(map(tuple, body))) == 1
    return not (ragged or title_repeats) and (not all_alike or bool(NUMBER.fullmatch(body[0][0])))


def _names_columns(rows: list[list[str]], known: set[str]) -> bool:
    width = _usual_width(rows)[0]
    return any(
        len(row) >= max(width - 1, 2)
        and folded("".join(row)) not in known
        and known & set(map(folded, row))
        for row in rows[:TITLE_ROWS]
    )


def _separator(lines: list[str], reading: Reading, known: set[str], label: str) -> str:
    fits, rows = {}, {}
    for separator in SEPARATORS:
        sample = _sample(lines, separator, first_line=1, most=SNIFFED_ROWS)
        rows[separator] = [row.cells for row in sample]
        width, regular = _usual_width(rows[separator])
        if width > 1:
            fits[separator] = regular
    # A line that splits into the table's width, with a known column name in it, settles the matter.
    if named := [s for s in fits if _names_columns(rows[s], known)]:
        fits = {separator: fits[separator] for separator in named}
    elif " " in fits and not _spaces_separate(rows[" "], set(fits) - {" "}, reading):
        del fits[" "]
    best = max(fits, key=fits.__getitem__, default=ONE_COLUMN)
    if best == "," and _commas_are_decimal(rows[best], reading, label):
        return ONE_COLUMN
    return best


def _commas_are_decimal(rows: list[list[str]], reading: Reading, label: str) -> bool:
    """Whether lines such as "0,93" are one column of numbers, and not two columns."""
    if not all(len(row) == 1 or DECIMAL_COMMA.fullmatch(",".join(row)) for row in rows):
        return False
    if reading.decimal == "," or len(rows[0]) == 1:
        return True
    long_fractions = sum(len(row[-1]) > 1 for row in rows) > len(rows) / 2
    if reading.decimal is None and long_fractions and {row[0] for row in rows} <= {"0", "1"}:
        raise DataError(
            f"{label}, line 1: this could be two columns, or one with decimal commas. "
            'Write `separator: ","` or `decimal: ","`.'
        )
    return False


def sniff(lines: list[str], reading: Reading, known: set[str], label: str) -> Dialect:
    skipped, separator = reading.skip_rows or 0, reading.separator
    if hint := EXCEL_HINT.fullmatch("".join(lines[skipped : skipped + 1])):
        skipped += 1
        if separator is None and hint[1].isascii() and hint[1] != '"':
            separator = hint[1]
    while skipped < len(lines) and lines[skipped].startswith(ML_NET_SCHEMA):
        skipped += 1
    lines = lines[skipped:]
    separator = separator or _separator(lines, reading, known, label)
    found = _sample(lines, separator, first_line=skipped + 1, most=HEAD_ROWS)
    if not found:
        has_text = any(line.strip(f" \n\t{separator}") for line in lines)
        raise broken_quote(label, skipped + 1) if has_text else empty_file(label)
    rows, numbers = [row.cells for row in found], [row.first_line for row in found]
    width = _usual_width(rows)[0]
    require_few_enough_columns(width, label)
    start = table_start(
        rows, numbers, width=width, reading=reading, known=known, label=label, unit="line"
    )
    first, body = found[start.row], rows[start.row + 1 :]
    if not start.is_header:
        return Dialect(
            separator=separator,
            names=[str(i + 1) for i in range(width)],
            header=None,
            first_line=first.first_line,
            head=[row for row in (first.cells, *body) if len(row) == width],
            remarks=start.remarks,
        )
    names, remarks = _header_cells(first.cells, body, separator), start.remarks
    if _has_row_names(names, body):
        names = ["", *names]
        remarks += ("The header is one short, so the first column holds row names.",)
    if twins := _unused_twins(names, known):
        names = ["" if name.strip() in twins else name for name in names]
        remarks += (f"Columns that share a name go by position: {joined(map(quoted, twins), 3)}.",)
    return Dialect(
        separator=separator,
        names=column_names(names, start.place),
        header=first.cells,
        first_line=first.last_line + 1,
        head=[row[: len(names)] for row in body if len(row) >= len(names)],
        remarks=remarks,
    )


def _header_cells(header: list[str], body: list[list[str]], separator: str) -> list[str]:
    """Less numpy's comment mark, and less the empty cells beyond the table's width."""
    marked = header[0] == "#" and separator == " "
    cells = header[1:] if marked else [header[0].removeprefix("# "), *header[1:]]
    while body and len(cells) > _usual_width(body)[0] and not cells[-1].strip():
        cells = cells[:-1]
    return cells


def _unused_twins(names: list[str], known: set[str]) -> list[str]:
    """ML.NET repeats the features' names, and so does a join in SQL."""
    times = Counter(filter(None, map(str.strip, names)))
    return [name for name in times if times[name] > 1 and folded(name) not in known]


def _has_row_names(names: list[str], body: list[list[str]]) -> bool:
    """R writes a name before each row, and no header above them."""
    one_short = bool(body) and len(names) == _usual_width(body)[0] - 1
    last_is_used = any(row[-1].strip() for row in body)
    return one_short and last_is_used and len({row[0] for row in body}) == len(body)


def broken_quote(label: str, line: int) -> DataError:
    return DataError(
        f"{label}, line {line}: a quotation mark opens a value and is not closed properly. "
        'Double it inside quotes ("" for "), or check whether the file was cut short.'
    )
