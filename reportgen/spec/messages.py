"""Turn pydantic's errors into sentences that say what to write."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic_core import ErrorDetails

from reportgen.errors import did_you_mean, listing, shown
from reportgen.spec.fields import SpecBlock
from reportgen.spec.model import Spec
from reportgen.spec.yaml_text import Location

EXPECTED = {
    "list_type": "a list, as in [a, b]",
    "dict_type": "keys with values, as in {key: value}",
    "model_type": "keys with values, as in {key: value}",
    "string_type": "a single piece of text; quote it if it holds brackets or a colon",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_too_short": "some text",
    "string_pattern_mismatch": "plain words",
}


def location_of(error: ErrorDetails) -> Location:
    """The error's place in the spec, without pydantic's own path segments."""
    return tuple(p for p in error["loc"] if not re.fullmatch(r"<\w+>|\[key\]", str(p)))


def path_text(location: Location) -> str:
    text = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in location)
    return "".join(c for c in text.lstrip(".")[:120] if c.isprintable())


def describe(error: ErrorDetails) -> str:
    kind, context, location = error["type"], error.get("ctx", {}), location_of(error)
    if kind == "extra_forbidden":
        return _unknown_key(location)
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        example = ", as in `models: [{file: predictions.csv}]`" if location == ("models",) else ""
        return f"this key is required. Add it{example}."
    if kind == "too_long":
        return f"there are {context['actual_length']:,}; the limit is {context['max_length']:,}."
    if kind == "too_short":
        return "the list is empty. Add an entry."
    if kind == "literal_error":
        choices = re.findall(r"'(.*?)'", context["expected"])
        hint = did_you_mean(str(error["input"]), choices)
        return f"{shown(error['input'])} is not one of {listing(choices)}.{hint}"
    if kind.startswith("date"):
        return f"{shown(error['input'])} is not a date. Write it as 2026-01-31."
    expected = error["msg"] if kind == "shape" else EXPECTED.get(kind)
    if expected:
        return f"found {shown(error['input'])}. Write {expected}."
    return f"found {shown(error['input'])}. {error['msg'].replace('Input', 'It')}."


def _unknown_key(location: Location) -> str:
    *parents, name = map(str, location)
    block: type[SpecBlock] = Spec
    for parent in parents:
        if parent in block.written_keys():
            block = next(_blocks(block.written_keys()[parent].annotation), block)
    homes = [
        f"under `{key}`"
        for key, field in Spec.written_keys().items()
        if any(name in inner.written_keys() for inner in _blocks(field.annotation))
    ]
    if name in Spec.written_keys():
        homes.insert(0, "at the top level, not indented")
    hint = did_you_mean(name, block.written_keys())
    hint += f" {'Or it' if hint else 'It'} belongs {homes[0]}." if homes else ""
    hint = hint or f" The keys here are {listing(block.written_keys())}."
    return f"unknown key {shown(name)}.{hint}"


def _blocks(annotation: Any) -> Iterator[type[SpecBlock]]:
    if isinstance(annotation, type) and issubclass(annotation, SpecBlock):
        yield annotation
    for argument in get_args(annotation):
        yield from _blocks(argument)
