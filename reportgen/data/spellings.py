"""The ways that one label gets written, and what they have in common."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal

from reportgen.wording import in_counting_order

TRUTH_VALUES = {"0": "0", "false": "0", "no": "0", "1": "1", "true": "1", "yes": "1"}
WHOLE = re.compile(r"([-+]?\d+)[.,]0+")
SCIENTIFIC = re.compile(r"[-+]?\d\.\d+[eE]\+0\d")  # as numpy.savetxt writes whole numbers too
SIGNED = re.compile(r"([-+−])(\d+(?:\.\d+)?)")
IN_QUOTES = re.compile(r"((?:\d+:)?)'(.+)'")  # Weka quotes the true label, but not the predicted
INTEGER = re.compile(r"-?\d+")
# What fastText, Hugging Face, PyTorch and Python's own printing put around a label.
WRAPPED = re.compile(
    r"__label__(.+)|label_(\d+)|b'(.+)'|(?:tensor|np\.\w+)\(\[?'?([^,']+?)'?\]?\)"
    r"""|\[['"]?([^,'" ]+)['"]?\]"""
)


def tidy(label: str) -> str:
    """A label as it is printed: "1.0" is 1, and invisible differences are gone."""
    text = " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").split())
    text = "".join(
        c if c.isprintable() or unicodedata.category(c) != "Cc" else "\ufffd" for c in text
    )
    if SCIENTIFIC.fullmatch(text) and Decimal(text) % 1 == 0:
        return str(int(Decimal(text)))
    whole = WHOLE.fullmatch(text)
    return whole[1] if whole else text


def spelling(label: str) -> str:
    """What spellings of one label have in common."""
    text = tidy(unicodedata.normalize("NFKC", label)).casefold()
    if enquoted := IN_QUOTES.fullmatch(text):
        text = enquoted[1] + re.sub(r"\\(.)", r"\1", enquoted[2])
    if signed := SIGNED.fullmatch(text):
        sign, digits = signed.groups()
        return digits if sign == "+" or digits == "0" else f"-{digits}"
    return text


def unwrapped(label: str) -> str:
    """The spelling, less what a tool put around it: `__label__spam` is spam, and LABEL_1 is 1."""
    key = spelling(label)
    inner = WRAPPED.fullmatch(key)
    return spelling(inner[inner.lastindex or 0]) if inner else key


def meaning(label: str) -> str:
    """The loosest likeness, by which columns are matched: `LABEL_1`, `yes` and `+1` are all 1."""
    key = unwrapped(label)
    return TRUTH_VALUES.get(key, key)


def are_codes(meanings: Iterable[str]) -> bool:
    """Whether labels are numbers, or no and yes, which unrelated columns can share."""
    return all(INTEGER.fullmatch(key) for key in meanings)


def natural_order(label: str) -> tuple[float, list[str], str]:
    number = float(label) if re.fullmatch(r"[-+]?\d+(\.\d+)?", label) else float("inf")
    return number, in_counting_order(label.casefold()), label


def commonest(uses: Mapping[str, float]) -> str:
    return min(uses, key=lambda text: (-uses[text], text))
