"""Names, counts and lists as a reader sees them."""

import re
from collections.abc import Iterable, Mapping

from reportgen.wording.prose import Prose, concatenated

CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def quoted(name: str) -> str:
    """In quotes, with a mark in place of each control character."""
    return f"“{CONTROL.sub(chr(0xFFFD), name)}”"


def plural(count: float, noun: str, many: str | None = None) -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else many or noun + 's'}"


def joined(items: Iterable[str], most: int = 6) -> Prose:
    """A list as in "a, b and c", with a count in place of what follows the first `most`."""
    words = list(items)
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return concatenated(words)
    return concatenated([concatenated(words[:-1], ", "), words[-1]], " and ")


def group_name(by: Mapping[str, str]) -> str:
    """As in "region west, sex f". A value that repeats its column's name stands alone."""
    return ", ".join(
        v if v.startswith(f"{column}_") else f"{column} {v}" for column, v in by.items()
    )


def clipped(text: str, length: int) -> str:
    """`text` cut in the middle, since long names tend to differ at their ends."""
    if len(text) <= length:
        return text
    tail = length // 3
    return f"{text[: length - tail - 1].rstrip()}…{text[-tail:].lstrip()}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def closed(text: str) -> str:
    """A headline or a reason as a sentence: with a full stop, unless it brings its own end."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
