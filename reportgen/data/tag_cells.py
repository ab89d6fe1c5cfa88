"""Several labels in one cell: as a list, or as joined text."""

import re
from collections.abc import Collection

from reportgen.data.spellings import spelling, tidy
from reportgen.read.literals import QUOTED, unquoted
from reportgen.read.numbers import NO_VALUE

WRITE_MULTILABEL = (
    "If a case can have several labels, write `task: multilabel` (or --task multilabel)."
)
SEPARATORS = "|;,"  # of two in one column, the earlier joins the labels
FASTTEXT = "__label__"
LIST = re.compile(r"\[(.*)\]|\{(.*)\}|\((.*)\)|set\(\)|(?:array|tensor)\(\[(.*)\].*\)", re.DOTALL)
ITEM = re.compile(rf"\s*(?:np\.\w+\()?({QUOTED}|[^,]+)\)?")
NUMBERS_ONLY = re.compile(r"[\d\s.]+")


def listed(cell: str) -> list[str] | None:
    """The items of `["a", "b"]`, `['a' 'b']`, `{a,b}` and the like. None for any other cell."""
    if not (found := LIST.fullmatch(cell)):
        return None
    inner = found[found.lastindex] if found.lastindex else ""
    items = inner.split() if NUMBERS_ONLY.fullmatch(inner) else ITEM.findall(inner)
    return [label for item in items if (label := tidy(unquoted(item.strip()) or ""))]


def are_lists(cells: Collection[str]) -> bool:
    """Whether all are lists, and not just single labels in brackets."""
    filled = [cell for cell in cells if spelling(cell) not in NO_VALUE]
    if not (filled and LIST.fullmatch(filled[0])):
        return False
    each = list(map(listed, filled))
    return None not in each and any(len(items or ()) != 1 for items in each)


def separator_in(cells: Collection[str]) -> str | None:
    if any(cell.count(FASTTEXT) > 1 for cell in cells):
        return " "
    return next((mark for mark in SEPARATORS if any(mark in cell for cell in cells)), None)


def split(cell: str, separator: str | None) -> list[str]:
    return list(filter(None, map(tidy, cell.split(separator) if separator else [cell])))


def look_joined(cells: Collection[str]) -> str | None:
    """The separator, if the labels are made of parts that also stand alone or in other company."""
    filled = [cell for cell in cells if spelling(cell) not in NO_VALUE]
    for separator in (mark for mark in (*SEPARATORS, " ") if any(mark in cell for cell in filled)):
        each = [list(map(spelling, split(cell, separator))) for cell in filled]
        parts, alone = {p for own in each for p in own}, {own[0] for own in each if len(own) == 1}
        joined = [own for own in each if len(own) > 1]
        # Names such as "very good" and "red wine" share words too, but have a fixed number of them.
        lengths = 3 if separator == " " else 2
        are_fewer = len(parts) < len(filled) and len(set(map(len, each))) >= lengths
        if are_fewer or (joined and all({*own} <= alone for own in joined) and len(joined) > 1):
            return separator
    return None
