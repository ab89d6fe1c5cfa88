"""Parse JSON so that numbers stay as written, and a large document takes little room.

As Python objects a million records take ten times the size of their text. So a long list or object
near the top is parsed a stretch at a time, and kept in batches that are pickled in memory.
"""

import json
import pickle
import re
import string
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from reportgen.errors import DataError, shown

BATCH = 10_000  # entries
SINGLY = 1000  # entries
STRETCH = 1 << 18  # characters
SPACE = re.compile(r"[ \t\n\r]*")
MARK = re.compile(r"[ \t\n\r]*([,:\]}])[ \t\n\r]*")


class LongList:
    """Values that can be counted and gone through, any number of times."""

    def __init__(self, values: Iterable[Any]) -> None:
        self._batches: list[bytes] = []
        self._length, remaining = 0, iter(values)
        while batch := list(islice(remaining, BATCH)):
            self._batches.append(pickle.dumps(batch))
            self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[Any]]:
        return map(pickle.loads, self._batches)


class LongObject:
    """The same for an object's entries. It cannot be asked for a key."""

    def __init__(self, items: Iterable[tuple[str, Any]]) -> None:
        self._items = LongList(items)

    def __iter__(self) -> Iterator[str]:
        return map(itemgetter(0), self._items)

    def items(self) -> LongList:
        return self._items

    def values(self) -> Iterator[Any]:
        return map(itemgetter(1), self._items)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {shown(twice)} appears twice in one object")
    return found


_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unique_keys
)


def parse(text: str, label: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise DataError(
            f"{label}, line {line}: this is not valid JSON ({getattr(error, 'msg', error)}). "
            "Check whether the file was cut short, and export it again."
        ) from None


def parse_document(text: str, label: str) -> Any:
    """As `parse`, but the document and an object's own entries may be a LongList or LongObject."""
    try:
        return _Walk(text).document()
    except (ValueError, RecursionError):
        return parse(text, label, 1)  # which says what is wrong, and where


def _each_key_once(entries: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    seen = set()
    for entry in entries:
        if entry[0] in seen:
            raise ValueError
        seen.add(entry[0])
        yield entry


class _Walk:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def document(self) -> Any:
        self._pass(SPACE)
        found = self._value(levels=2)
        if self.text[self.at :].strip(" \t\n\r"):
            raise ValueError
        return found

    def _value(self, *, levels: int) -> Any:
        """`levels` of lists and objects are gone through here, and the rest by the library."""
        opening = self.text[self.at : self.at + 1]
        if not levels or opening not in ("[", "{"):
            found, self.at = _DECODER.raw_decode(self.text, self.at)
            return found
        if opening == "[":
            values = LongList(self._entries("[]", lambda: self._value(levels=0)))
            return values if len(values) > BATCH else list(values)
        entries = LongObject(_each_key_once(self._entries("{}", lambda: self._member(levels - 1))))
        return entries if len(entries.items()) > BATCH else dict(entries.items())

    def _member(self, levels: int) -> tuple[str, Any]:
        is_text, key = self.text.startswith('"', self.at), self._value(levels=0)
        if not is_text or self._pass(MARK)[1] != ":":
            raise ValueError
        return key, self._value(levels=levels)

    def _entries(self, brackets: str, one: Callable[[], Any]) -> Iterator[Any]:
        """The first are read one by one, as each may be a whole column. Then many at a time."""
        self.at += 1
        self._pass(SPACE)
        is_empty, singly = self.text.startswith(brackets[1], self.at), SINGLY
        mark = self._pass(MARK) if is_empty else None
        while mark is None or mark[1] == ",":
            if mark and singly <= 0 and (many := self._stretch(brackets, after=mark)):
                yield from many
            else:
                singly = singly - 1 if singly > 0 else SINGLY
                yield one()
            mark = self._pass(MARK)
        if mark[1] != brackets[1]:
            raise ValueError

    def _stretch(self, brackets: str, *, after: re.Match[str]) -> Collection[Any]:
        """The entries up to a later comma that looks like the last one.

        If that comma is within an entry, what precedes it is not valid JSON, and none are given.
        """
        closer = self.text[after.start() - 1].strip(string.ascii_letters + string.digits)
        opener = self.text[self.at : self.at + 1].strip(string.ascii_letters + string.digits + "-")
        cut = self.text.rfind(closer + after[0] + opener, self.at, self.at + STRETCH)
        piece = self.text[self.at : cut + len(closer)] if cut > 0 else ""
        try:
            found, end = _DECODER.raw_decode(brackets[0] + piece + brackets[1])
        except ValueError:
            return ()
        self.at += end - len(brackets) if found else 0
        entries: Collection[Any] = found.items() if isinstance(found, dict) else found
        return entries

    def _pass(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self.text, self.at)):
            raise ValueError
        self.at = found.end()
        return found
