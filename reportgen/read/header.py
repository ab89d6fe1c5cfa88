"""Find the header among the first rows of a text file or a sheet, and name the columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import DataError, shown
from reportgen.spec.model import Reading

UNNAMED = "(column "  # how the name given to a column without one starts
MAX_COLUMNS = 100_000
TITLE_ROWS = 30  # how far down a header is looked for
NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?\s*%?")
BOOLEANS = ("true", "false", "yes", "no")


class UnclearHeader(DataError):
    """The first row could be a header or a case."""


@dataclass(frozen=True, kw_only=True)
class TableStart:
    row: int  # among the rows that are not blank
    is_header: bool
    place: str
    remarks: tuple[str, ...]


def table_start(
    rows: Sequence[Sequence[str]],
    lines: Sequence[int],
    *,
    width: int,
    reading: Reading,
    known: set[str],
    label: str,
    unit: str,
) -> TableStart:
    """`rows` are the first that are not blank, and `lines` their numbers in the file.

    `known` holds the folded names that mark a row as the header.
    """
    searched = reading.skip_rows is None and reading.header is not False
    row = _below_any_title(rows, width, known) if searched else 0
    place, remarks = f"{label}, {unit} {lines[row]}", []
    if row:
        remarks.append(f"The table starts on {unit} {lines[row]}; the text above is a title.")
    is_header = _is_header(rows[row:], known, place) if reading.header is None else reading.header
    if reading.header is None and not is_header:
        remarks.append(
            f"There is no header: the first {unit} is a case. If it is one, write header: true."
        )
    return TableStart(row=row, is_header=is_header, place=place, remarks=tuple(remarks))


def folded(name: str) -> str:
    """A column name without regard to case, spacing or punctuation between words."""
    return re.sub(r"[\s_.\-\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def require_few_enough_columns(count: int, place: str) -> None:
    if count > MAX_COLUMNS:
        raise DataError(
            f"{place}: there are over {MAX_COLUMNS:,} columns, which is the limit. Write one case "
            "a row, and leave out the columns that the review does not use."
        )


def column_names(cells: Sequence[object], place: str) -> list[str]:
    require_few_enough_columns(len(cells), place)
    names = [str(cell).strip() or f"{UNNAMED}{i})" for i, cell in enumerate(cells, 1)]
    for name, times in Counter(names).items():
        if times > 1:
            raise DataError(
                f"{place}: {times} columns are named {shown(name)}. Rename or remove all but one."
            )
    return names


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _below_any_title(rows: Sequence[Sequence[str]], width: int, known: set[str]) -> int:
    """The first row that spans the table and has a known name; failing that, either."""
    top, used = rows[:TITLE_ROWS], max(map(filled, rows))

    def spans(row: Sequence[str]) -> bool:
        # A header may leave the first cell empty, above row names, or be one cell short.
        needed = used - 1 if not row[0].strip() else min(used, max(2, used // 2 + 1))
        return len(row) >= width - 1 and filled(row) >= needed

    named = [i for i, row in enumerate(top) if any(folded(c.lstrip("# ")) in known for c in row)]
    # In a lone column, a name that recurs is a label.
    both = [i for i in named if spans(top[i]) and (width > 1 or rows.count(top[i]) == 1)]
    several_names = [i for i in named if filled(top[i]) > 1]
    spanning = [
        i for i, row in enumerate(top) if spans(row) and (width > 1 or not row[0].startswith("#"))
    ]
    row = next(iter(both or several_names or spanning), 0)
    return row - 1 if row and not both and _names_some_columns(top[row - 1], rows[row:]) else row


def _names_some_columns(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row with gaps is the header, as R's cbind leaves it, and not a title."""
    names = [(position, cell.strip()) for position, cell in enumerate(row) if cell.strip()]
    if len(row) != len(below[0]) or [position for position, _ in names] == [0]:
        return False
    return all(
        _like_data(below[0][position].strip(), position, below[1:])
        and not _like_data(name, position, below)
        for position, name in names
    ) and not any(_heads_numbers(cell, i, below[1:]) for i, cell in enumerate(below[0]))


def _heads_numbers(cell: str, position: int, below: Sequence[Sequence[str]]) -> bool:
    others = [row[position].strip() for row in below if position < len(row)]
    is_word = bool(cell.strip()) and not NUMBER.fullmatch(cell.strip())
    return is_word and all(map(NUMBER.fullmatch, others))


def _like_data(cell: str, position: int, below: Sequence[Sequence[str]]) -> bool:
    others = (row[position].strip() for row in below if position < len(row))
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in BOOLEANS or cell in others


def _is_header(rows: Sequence[Sequence[str]], known: set[str], place: str) -> bool:
    """Whether the first row names the columns, for a file whose spec does not say."""
    first, below = [cell.strip() for cell in rows[0]], rows[1:]
    if not below or any(folded(c) in known and not NUMBER.fullmatch(c) for c in first):
        return True
    alike = [_like_data(cell, i, below) for i, cell in enumerate(first) if cell]
    if len(first) == 1 and alike == [True]:
        return first[0] == "0" and all(row[0].startswith(("{", "[")) for row in below)  # of pandas
    numeric = all(NUMBER.fullmatch(row[0].strip()) or row[0].lower() in BOOLEANS for row in below)
    if (len(first) > 1 or numeric) and not (all(alike) or _is_a_case_with_an_id(first, below)):
        return True
    raise UnclearHeader(
        f"{place}: cannot tell whether {shown(', '.join(first))} is a header or the first case. "
        "Write `header: false` and give the columns by position, as in "
        "`columns: {truth: 1, prediction: 2}`; or write `header: true`."
    )


def _is_a_case_with_an_id(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """An id differs from all below it, as a name does. So the row's other cells must tell."""
    others_fit = []
    for position, cell in enumerate(first):
        column = [row[position].strip() for row in below if position < len(row)]
        is_text = not any(map(NUMBER.fullmatch, column))
        holds_ids = is_text and len(set(column)) > len(column) / 2
        if cell and not holds_ids:
            names_a_class = cell.isdecimal() and not any(map(str.isdecimal, column))
            others_fit.append(_like_data(cell, position, below) and not names_a_class)
    return bool(others_fit) and all(others_fit)
