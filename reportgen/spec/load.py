"""Read and validate a spec, reporting every error at once."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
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
    name_place: Callable[[Location], str]  # as an error starts
    notices: tuple[str, ...] = ()  # what the user should know of its encoding

    def where(self, *location: str | int) -> str:
        return self.name_place(location)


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
    name_place = partial(_in_text, document)
    spec = _validate(document.value, document, context, name_place)
    return LoadedSpec(
        spec=spec,
        folder=context.folder,
        text=_portable(text, document, context.folder),
        document=document,
        name_place=name_place,
    )


def _in_mapping(location: Location) -> str:
    return f"spec ({messages.path_text(location)})" if location else "spec"


def load_mapping(
    raw: Mapping[str, Any],
    vocabulary: Vocabulary,
    name_place: Callable[[Location], str] = _in_mapping,
) -> LoadedSpec:
    context = Context(folder=Folder(root=Path.cwd()), vocabulary=vocabulary)
    raw = _with_lists(raw)
    spec = _validate(raw, None, context, name_place)
    text = yaml.safe_dump(_plain(raw), sort_keys=False, allow_unicode=True, default_flow_style=None)
    return LoadedSpec(
        spec=spec,
        folder=context.folder,
        text=_portable(text, ParsedYaml(text, ""), context.folder),
        document=None,
        name_place=name_place,
    )


def _validate(
    raw: Any, document: ParsedYaml | None, context: Context, name_place: Callable[[Location], str]
) -> Spec:
    if not isinstance(raw, Mapping):
        raise SpecError(
            f"{name_place(())}: this is not a spec. "
            "The smallest is `models: [{file: predictions.csv}]`."
        )
    problems = list(references.cross_check(raw, context))
    try:
        spec = Spec.model_validate(raw, context=context)
    except ValidationError as error:
        problems += [(messages.location_of(e), messages.describe(e)) for e in error.errors()]
    found = [
        (document.line(at) if document else 0, f"{name_place(at)}: {text}") for at, text in problems
    ]
    if document:
        found += [(n, f"{document.name}, line {n}: {text}") for n, text in document.problems]
    if found:
        lines = [text for _, text in sorted(set(found))]
        if len(lines) > LISTED_ERRORS:
            lines[LISTED_ERRORS:] = [f"… and {len(lines) - LISTED_ERRORS:,} more errors."]
        raise SpecError("\n".join(lines))
    return spec


def _in_text(document: ParsedYaml, location: Location) -> str:
    place = f"{document.name}, line {document.line(location)}"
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


def _with_lists(value: Any) -> Any:
    """Arrays and their scalars as Python's own, as in `classes=model.classes_`. Data stays."""
    if isinstance(value, Mapping):
        return {k: v if k == "data" else _with_lists(v) for k, v in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_with_lists, value))
    if hasattr(type(value), "to_list"):  # a series or an index
        value = value.to_numpy()
    if not hasattr(type(value), "tolist"):
        return value
    # A narrow float is its shortest decimal, as a score is, so that the two can be equal.
    if str(getattr(value, "dtype", "")) in ("float16", "float32"):
        value = value.astype(str).astype(float)
    plain = value.tolist()
    if isinstance(plain, list) and all(type(v) is float and v.is_integer() for v in plain):
        return list(map(int, plain))  # labels that came as floats
    return plain


def _plain(value: Any) -> Any:
    """A Python mapping in types that YAML can hold, with no row of any frame."""
    if isinstance(value, Mapping):
        return {
            _plain(k.item() if hasattr(k, "item") else k): FRAME_PLACEHOLDER
            if k == "data" and not isinstance(v, str | int | float)
            else _plain(v)
            for k, v in value.items()
        }
    if hasattr(value, "columns"):
        return {"data": FRAME_PLACEHOLDER}
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    return value if value is None or type(value) in (bool, int, float) else str(value)
