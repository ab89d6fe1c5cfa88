"""Split lines into records, whether quotes inside values are doubled or follow a backslash."""

import importlib.util
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast

from reportgen.read.literals import BACKSLASHED
from reportgen.read.text import MAX_LINE_BYTES

DOUBLED = r'"[^"]*(?:""[^"]*)*"'


def _private_csv() -> Any:
    """The csv module's parser, loaded afresh. Its limit on a value's size is the module's own, so
    this one can be raised without touching the one that the rest of the process shares."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_LINE_BYTES)
    return module


_CSV = _private_csv()


class TextRow(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


class BrokenQuote(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def records(lines: Iterable[str], separator: str, first_line: int) -> Iterator[TextRow]:
    """Every record, blank ones too, with the lines it spans.

    A backslash escapes a quote only in a record that is unsound without that, and sound with it.
    So a Windows path may end in one.
    """
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    else:
        lines = _without_padding(lines, separator)
    feed, start = _Feed(lines), first_line
    reader, sound = _reader(feed.lines(), separator), _record_pattern(DOUBLED, separator)
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
        except _CSV.Error:
            cells = None
        if '\\"' in (text := "".join(feed.taken)) and not sound.fullmatch(text):
            cells = _with_backslashes(feed, separator) or cells
            reader = _reader(feed.lines(), separator)
        if cells is None:
            raise BrokenQuote(start)
        yield TextRow(first_line=start, last_line=start + len(feed.taken) - 1, cells=cells)
        start += len(feed.taken)
        feed.taken.clear()


class _Feed:
    """Lines, of which those `taken` for the present record can be given back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.fresh, self.returned = iter(lines), deque[str]()
        self.taken: list[str] = []

    def lines(self) -> Iterator[str]:
        while line := (self.returned.popleft() if self.returned else next(self.fresh, "")):
            self.taken.append(line)
            yield line

    def keep_only(self, count: int) -> None:
        self.returned.extendleft(reversed(self.taken[count:]))
        del self.taken[count:]


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    reader = _CSV.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    return cast("Iterator[list[str]]", reader)


def _record_pattern(quoted: str, separator: str) -> re.Pattern[str]:
    """A record in which every quote belongs to a quoted value."""
    mark = re.escape(separator)
    cell = f'(?:{quoted}|[^"\\n{mark}]*)' if separator == " " else f'(?: *{quoted}|[^"\\n{mark}]*)'
    return re.compile(f"{cell}(?:{mark}{cell})*\\n?", re.DOTALL)


def _with_backslashes(feed: _Feed, separator: str) -> list[str] | None:
    """The present record, read again. If that fails, the feed is left as it was."""
    sound, before = _record_pattern(BACKSLASHED, separator), len(feed.taken)
    feed.keep_only(0)
    reopened, size = "", 0
    for line in feed.lines():
        if sound.fullmatch(reopened + line):
            text = re.sub(BACKSLASHED, _doubled, "".join(feed.taken), flags=re.DOTALL)
            try:
                return next(_reader([text], separator))
            except _CSV.Error:
                break
        size += len(line)
        if size > MAX_LINE_BYTES or not sound.fullmatch(f'{reopened}{line}"'):
            break
        reopened = '"'  # the line ends within a value
    lines = feed.lines()
    while len(feed.taken) < before:
        next(lines)
    feed.keep_only(before)
    return None


def _doubled(value: re.Match[str]) -> str:
    """A value with no quote in it stays as it is, as it does in a record that has none."""
    inside = value[0][1:-1]
    if '"' not in inside:
        return value[0]
    return '"' + re.sub(r'\\([\\"])', r"\1", inside).replace('"', '""') + '"'


def _without_padding(lines: Iterable[str], separator: str) -> Iterator[str]:
    """Drops the spaces between a closing quote and the separator, which the csv module refuses."""
    mark = re.escape(separator)
    padding = re.compile(f'(?<=[^"{mark}]") +(?={mark}|$)')
    for line in lines:
        yield padding.sub("", line) if '" ' in line and '"" ' not in line else line
