"""Load and vet what a spec adds to the pages: notes, logo, CSS and templates."""

import base64
import hashlib
import io
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from reportgen.decoding import decoded, encoding_of
from reportgen.errors import SpecError, shown
from reportgen.render.notes import image_addresses
from reportgen.render.theme import ThemeFiles, is_self_contained
from reportgen.results import HouseStyle, Input, ModelCard, Presentation
from reportgen.spec.folder import is_absolute
from reportgen.spec.load import LoadedSpec, names_a_file
from reportgen.spec.model import Review

MAX_BYTES = 10_000_000
OVERRIDE = "report.html.j2"
REMOTE = re.compile(r"\w{2,}:|//")
# A reference in an SVG image to anything but embedded data or the image itself.
EXTERNAL = re.compile(
    r"""<script|@import|image-set\(|url\(\s*(?!['"]?\s*(data:|#))|href\s*=\s*['"](?!data:|#)""",
    re.IGNORECASE,
)
Key = tuple[str, ...]  # a place in the spec


@dataclass(frozen=True, kw_only=True)
class Assets:
    """`presentation` goes into the record, and `files` only to the pages."""

    presentation: Presentation
    files: ThemeFiles
    inputs: tuple[Input, ...]
    paths: tuple[Path, ...]  # where the inputs are
    notices: tuple[str, ...]


def load_assets(loaded: LoadedSpec) -> Assets:
    spec, theme, reader = loaded.spec, loaded.spec.theme, _AssetReader(loaded)
    notes, images = _notes(spec.notes, reader) if spec.notes else (None, {})
    logo = reader.image(theme.logo, ("theme", "logo")) if theme.logo else ""
    css = _css(theme.css, reader) if theme.css else None
    templates = _templates(theme.templates, reader) if theme.templates else {}
    style = replace(
        HouseStyle(**theme.model_dump()),
        logo=theme.logo and loaded.folder.label(theme.logo),
        css=css,
        templates=theme.templates and loaded.folder.label(theme.templates),
    )
    return Assets(
        presentation=Presentation(
            sections=None if spec.sections is None else tuple(spec.sections),
            review=model_card(spec.review),
            theme=style,
            notes=notes,
        ),
        files=ThemeFiles(logo=logo, images=images, templates=templates),
        inputs=tuple(reader.inputs.values()),
        paths=tuple(reader.paths),
        notices=tuple(reader.notices),
    )


def model_card(review: Review | None) -> ModelCard | None:
    if review is None:
        return None
    return ModelCard(**review.model_dump(exclude={"signers"}), signers=tuple(review.signers))


class _AssetReader:
    """Reads the files, and keeps their hashes and what the user should know of their encoding."""

    def __init__(self, loaded: LoadedSpec) -> None:
        self.loaded = loaded
        self.inputs: dict[str, Input] = {}
        self.paths: list[Path] = []
        self.notices: list[str] = []

    def error(self, key: Key, message: str) -> SpecError:
        return SpecError(f"{self.loaded.where(*key)}: {message}")

    def read(self, name: str, key: Key) -> dict[Path, bytes]:
        folder, found = self.loaded.folder, {}
        try:
            for path in folder.files(name):
                if path.stat().st_size > MAX_BYTES:
                    raise ValueError(
                        f"{shown(name)} is over {MAX_BYTES // 10**6} MB. Make it smaller."
                    )
                found[path] = data = path.read_bytes()
                label, digest = folder.label(name, path), hashlib.sha256(data).hexdigest()
                self.inputs[label] = Input(path=label, sha256=digest, bytes=len(data), rows=None)
        except ValueError as error:
            raise self.error(key, str(error)) from None
        except OSError as error:
            raise self.error(key, f"{shown(name)} cannot be read ({error.strerror}).") from None
        self.paths += found
        return found

    def decode(self, data: bytes, label: str, key: Key) -> str:
        try:
            text, notices = decoded(data, label)
        except ValueError as error:
            raise self.error(key, str(error)) from None
        self.notices += notices
        return text.lstrip("\ufeff")

    def text(self, value: str, key: Key) -> str:
        """The value of a key that takes either text or a path."""
        if not names_a_file(key[-1], value):
            return value
        label = self.loaded.folder.label
        files = self.read(value, key).items()
        return "\n".join(self.decode(data, label(value, path), key) for path, data in files)

    def image(self, name: str, key: Key) -> str:
        """The image as a data URL, once it is known to be whole and self-contained."""
        if REMOTE.match(name):
            raise self.error(
                key,
                f"{shown(name)} is not a local file, and reports load nothing. Save the image "
                "beside the spec.",
            )
        data = next(iter(self.read(name, key).values()))
        kind = _image_kind(name, data)
        if not kind:
            raise self.error(
                key, f"{shown(name)} is not a readable PNG, JPEG or SVG image. Export it again."
            )
        # Only ASCII is searched for, and dropping the zero bytes shows it in UTF-16 too.
        if kind == "svg+xml" and EXTERNAL.search(data.replace(b"\0", b"").decode("latin-1")):
            raise self.error(
                key,
                f"{shown(name)} refers to other files or has scripts. Export it self-contained.",
            )
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _image_kind(name: str, data: bytes) -> str:
    """The image's media subtype, or nothing if it cannot be read."""
    from PIL import Image

    try:
        if name.lower().endswith(".svg"):
            return "svg+xml" if ElementTree.fromstring(data).tag.endswith("svg") else ""
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as image:
            image.load()
            return str(image.format).lower()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return ""


def _notes(value: str, reader: _AssetReader) -> tuple[str, dict[str, str]]:
    """The notes' Markdown, less any absolute path, and their images by address."""
    notes = reader.text(value, ("notes",))
    images: dict[str, str] = {}
    folder = PurePosixPath(value.replace("\\", "/") if names_a_file("notes", value) else "").parent
    for address in image_addresses(notes):
        name = address if REMOTE.match(address) else str(folder / address)
        image = reader.image(name, ("notes",))
        if is_absolute(address):
            portable = f"image-{len(images) + 1}-{PurePosixPath(address).name}"
            notes = notes.replace(address, portable)
            images[portable] = image
        images[address] = image
    return notes, images


def _css(value: str, reader: _AssetReader) -> str:
    css = reader.text(value, ("theme", "css"))
    if not is_self_contained(css):
        raise reader.error(
            ("theme", "css"),
            "reports load nothing, so the CSS may not import or link. Use data: URLs.",
        )
    return css


def _templates(folder: str, reader: _AssetReader) -> dict[str, str]:
    """The folder's text files by name. It may hold images too, which no template can read."""
    key, templates = ("theme", "templates"), {}
    for path, data in reader.read(folder, key).items():
        name = path.relative_to(reader.loaded.folder.path(folder)).as_posix()
        if name == OVERRIDE or encoding_of(data):
            templates[name] = reader.decode(data, name, key)
    if OVERRIDE not in templates:
        raise reader.error(
            key,
            f"the folder has no {OVERRIDE}. Add one that starts with "
            '{% extends "base.html.j2" %}.',
        )
    return templates
