"""Read and validate a spec, reporting every error at once."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from reportgen.decoding import decoded
from reportgen.errors import SpecError
from reportgen.spec import messages, references, yaml_text
from reportgen.spec.fields import Context, Vocabulary
from reportgen.spec.folder import Folder, is_absolute
from reportgen.spec.model import Spec
from reportgen.spec.yaml_text import Location, ParsedYaml

FRAME_PLACEHOLDER = "(a data frame, not embedded)"
PATH_KEYS = {
    "file",
    "truth_file",
    "training_file",
    "reference_file",
    "previous",
    "logo",
    "templates",
}
TEXT_OR_PATH_KEYS = {"notes": (".md", ".markdown"), "css": (".css",)}
LISTED_ERRORS = 50


@dataclass(frozen=True, kw_only=True)
class LoadedSpec:
    """`text` is what reports embed: the spec as written, less frames and absolute paths."""

    spec: Spec
    folder: Folder
    text: str
    document: ParsedYaml | None
    notices: tuple[str, ...] = ()  # what the user should know of its encoding

    def where(self, *location: str | int) -> str:
        return _where(self.document, location)


def names_a_file(key: str, value: str) -> bool:
    """Whether `value` is a path, for the keys that take either text or a path."""
    return "\n" not in value and value.lower().endswith(TEXT_OR_PATH_KEYS.get(key, ()))


def load_file(path: Path, vocabulary: Vocabulary) -> LoadedSpec:
    try:
        with path.open("rb") as file:
            raw = file.read(yaml_text.MAX_BYTES + 1)
    except OSError as error:
        raise SpecError(
            f"{path}: the spec cannot be read ({error.strerror}). "
            "Check the path; `reportgen init FILE` writes a new spec."
        ) from None
    context = Context(folder=Folder(root=path.absolute().parent), vocabulary=vocabulary)
    if len(raw) > yaml_text.MAX_BYTES:
        raise SpecError(
            f"{path}: a spec may have at most {yaml_text.MAX_BYTES // 10**6} MB. "
            "Keep predictions in their own file and name it under `models`."
        )
    try:
        text, notices = decoded(raw, str(path))
    except ValueError as error:
        raise SpecError(str(error)) from None
    return replace(load_text(text, str(path), context), notices=tuple(notices))


def load_text(text: str, name: str, context: Context) -> LoadedSpec:
    document = ParsedYaml(text, name)
    spec = _validate(document.value, document, context)
    return LoadedSpec(
        spec=spec,
        folder=context.folder,
        text=_portable(text, document, context.folder),
        document=document,
    )


def load_mapping(raw: Mapping[str, Any], vocabulary: Vocabulary) -> LoadedSpec:
    context = Context(folder=Folder(root=Path.cwd()), vocabulary=vocabulary)
    spec = _validate(raw, None, context)
    text = yaml.safe_dump(_plain(raw), sort_keys=False, allow_unicode=True, default_flow_style=None)
    return LoadedSpec(
        spec=spec,
        folder=context.folder,
        text=_portable(text, ParsedYaml(text, ""), context.folder),
        document=None,
    )


def _validate(raw: Any, document: ParsedYaml | None, context: Context) -> Spec:
    if not isinstance(raw, Mapping):
        raise SpecError(
            f"{_where(document, ())}: this is not a spec. "
            "The smallest is `models: [{file: predictions.csv}]`."
        )
    problems = list(references.cross_check(raw, context))
    try:
        spec = Spec.model_validate(raw, context=context)
    except ValidationError as error:
        problems += [(messages.location_of(e), messages.describe(e)) for e in error.errors()]
    found = [
        (document.line(at) if document else 0, f"{_where(document, at)}: {text}")
        for at, text in problems
    ]
    if document:
        found += [(n, f"{document.name}, line {n}: {text}") for n, text in document.problems]
    if found:
        lines = [text for _, text in sorted(set(found))]
        if len(lines) > LISTED_ERRORS:
            lines[LISTED_ERRORS:] = [f"… and {len(lines) - LISTED_ERRORS:,} more errors."]
        raise SpecError("\n".join(lines))
    return spec


def _where(document: ParsedYaml | None, location: Location) -> str:
    place = f"{document.name}, line {document.line(location)}" if document else "spec"
    return f"{place} ({messages.path_text(location)})" if location else place


def _portable(text: str, document: ParsedYaml, folder: Folder) -> str:
    """`text` with each absolute path replaced by the name that the report prints."""
    edits = {}
    for location, span in document.spans.items():
        key = "file" if _lists_files(location[:-1]) else str(location[-1])
        if key not in PATH_KEYS and key not in TEXT_OR_PATH_KEYS:
            continue
        value = document.value
        for step in location:
            value = value[step]
        if value and is_absolute(value) and (key in PATH_KEYS or names_a_file(key, value)):
            anchor = text[span[0] :].split(maxsplit=1)[0] + " " if text[span[0]] == "&" else ""
            edits[span] = anchor + json.dumps(folder.label(value), ensure_ascii=False)
    for (start, end), label in sorted(edits.items(), reverse=True):
        text = text[:start] + label + text[end:]
    return text


def _lists_files(location: Location) -> bool:
    """Whether a list's entries, or a mapping's values, are paths."""
    return location == ("previous",) or (location[:1], location[2:]) == (("models",), ("samples",))


def _plain(value: Any) -> Any:
    """A Python mapping in types that YAML can hold, with no row of any frame."""
    if isinstance(value, Mapping):
        return {
            _plain(k): FRAME_PLACEHOLDER
            if k == "data" and not isinstance(v, str | int | float)
            else _plain(v)
            for k, v in value.items()
        }
    if hasattr(value, "columns"):
        return {"data": FRAME_PLACEHOLDER}
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    return value if value is None or type(value) in (bool, int, float) else str(value)
