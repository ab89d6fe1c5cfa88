"""Names, counts and lists as a reader sees them."""

import re
from collections.abc import Iterable

from reportgen.wording.prose import Prose, concatenated, names_in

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


def shortened(text: str, length: int) -> str:
    """`text` up to the last whole word that fits. Its middle is never cut out."""
    if len(text) <= length:
        return text
    words, _, _ = text[:length].rpartition(" ")
    return f"{words.rstrip() or text[: length - 1]}…"


def lowered(sentence: str) -> str:
    """One of our own sentences, to follow a colon or a comma."""
    return Prose(sentence[:1].lower() + sentence[1:], names_in(sentence))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def closed(text: str) -> str:
    """A headline or a reason as a sentence: with a full stop, unless it brings its own end."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def in_counting_order(text: str) -> list[str]:
    """A sort key that puts part-2 before part-10."""
    return [part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]
