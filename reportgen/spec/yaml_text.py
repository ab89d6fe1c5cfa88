"""Parse YAML with every scalar kept as typed, and remember each key's line.

YAML's own typing turns `no` into False, `010` into 8 and `1:30` into 90. Here the field's type
decides instead.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import yaml

from reportgen.errors import SpecError, shown

MAX_BYTES = 8_000_000  # room for a typed 1,000-class matrix
MAX_VALUES = 1_100_000  # counted after aliases are expanded
MAX_DEPTH = 20

Location: TypeAlias = tuple[str | int, ...]
NULLS = ("", "~", "null", "Null", "NULL")
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def as_yaml(value: object) -> str:
    """Text, or lists and mappings of it, on one line that reads back the same."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(k)}: {as_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    text = str(value)
    is_plain = re.fullmatch(r"-?[\w./][\w./ -]*", text) and text == text.strip()
    if is_plain and text not in NULLS:
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


class ParsedYaml:
    """A parsed spec: plain `value`, the `lines` of its keys, and any repeated keys."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines: dict[Location, int] = {}
        self.spans: dict[Location, tuple[int, int]] = {}
        self.problems: list[tuple[int, str]] = []
        self._offset = int(text.startswith("\ufeff"))
        root = self._compose(text[self._offset :])
        self.value: Any = None if root is None else self._plain(root, ())

    def line(self, location: Location) -> int:
        """The line of `location`, or of the nearest key that holds it."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)

    def _compose(self, text: str) -> yaml.Node | None:
        try:
            self._check_size(text)
            root: yaml.Node | None = yaml.compose(text, Loader=_Loader)
            return root
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            line = mark.line + 1 if mark else 1
            near = "".join(text.splitlines()[line - 1 : line])
            fix = (
                "Indent with spaces, not tabs."
                if "\t" in near
                else "Replace the no-break space with an ordinary one."
                if "\u00a0" in near + "".join(text.splitlines()[max(line - 2, 0) : line])
                else "Put a Windows path in single quotes, or write it with forward slashes."
                if "\\" in near
                else "Check the indentation and brackets, and quote text that holds ': ' or '#'."
            )
            raise SpecError(
                f"{self.name}, line {line}: this is not valid YAML ({error.problem}). {fix}"
            ) from None
        except (yaml.YAMLError, UnicodeError) as error:
            line = text.count("\n", 0, getattr(error, "position", 0)) + 1
            raise SpecError(
                f"{self.name}, line {line}: the spec holds a character that is not text. "
                "Save it as plain UTF-8."
            ) from None

    def _check_size(self, text: str) -> None:
        """Refuse deep nesting and runaway aliases from the event stream, before building any."""
        sizes: dict[str | None, int] = {}
        opened: list[tuple[str | None, int]] = []
        total = 0
        for event in yaml.parse(text, Loader=_Loader):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
                sizes.pop(event.anchor, None)
                total += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = total - start
            elif isinstance(event, yaml.AliasEvent):
                within_itself = any(anchor == event.anchor for anchor, _ in opened)
                total += MAX_VALUES if within_itself else sizes.get(event.anchor, 1)
            elif isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = 1 + len(event.value) // 100
                total += sizes[event.anchor]
            if total > MAX_VALUES or len(opened) > MAX_DEPTH:
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise SpecError(
                    f"{self.name}, line {line}: the spec is nested over "
                    f"{MAX_DEPTH} deep or expands to over {MAX_VALUES:,} values. "
                    "Remove the aliases that repeat each other."
                )

    def _plain(self, node: Any, at: Location) -> Any:
        if isinstance(node, yaml.ScalarNode):
            start, end = node.start_mark.index, node.end_mark.index
            self.spans[at] = (start + self._offset, end + self._offset)
            in_list = bool(at) and isinstance(at[-1], int)
            return None if not node.style and node.value in NULLS and not in_list else node.value
        if isinstance(node, yaml.SequenceNode):
            self.lines.update({(*at, i): v.start_mark.line + 1 for i, v in enumerate(node.value)})
            return [self._plain(item, (*at, i)) for i, item in enumerate(node.value)]
        result = {}
        for name, (key, value) in self._entries(node).items():
            self.lines[(*at, name)] = key.start_mark.line + 1
            result[name] = self._plain(value, (*at, name))
        return result

    def _entries(self, node: Any) -> dict[str, tuple[Any, Any]]:
        """A mapping's own entries, over those that `<<` merges in."""
        own: dict[str, tuple[Any, Any]] = {}
        merged: dict[str, tuple[Any, Any]] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                self.problems.append((line, "a key must be plain text. Put it in quotes."))
            elif key.value == "<<":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(source, yaml.MappingNode):
                        merged = self._entries(source) | merged
                    else:
                        self.problems.append((line, "`<<` merges mappings only. Point it at one."))
            elif key.value in own:
                first = own[key.value][0].start_mark.line + 1
                self.problems.append(
                    (line, f"{shown(key.value)} is already set on line {first}. Keep one.")
                )
            else:
                own[key.value] = (key, value)
        return merged | own
