"""What a build reads, and so must not write to."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from reportgen.errors import shown
from reportgen.output.atomic import unwritable
from reportgen.spec.folder import Folder
from reportgen.spec.load import LoadedSpec, names_a_file

EVERYTHING_BELOW = ("**", "*")
UNREAD_STARTS = (".", "_")  # of the names that a folder or a wildcard passes over


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """`names` are the files, folders and globs that a spec gives; `files` are any others."""

    folder: Folder
    names: tuple[str, ...]
    files: tuple[Path, ...]

    def paths(self) -> Iterator[Path]:
        yield from self.files
        for name in self.names:
            with contextlib.suppress(ValueError):  # it may have gone since it was read
                yield from self.folder.files(name)


def inputs_of(loaded: LoadedSpec, also: Iterable[Path] = ()) -> Inputs:
    spec, theme = loaded.spec, loaded.spec.theme
    texts = {"notes": spec.notes, "css": theme.css}
    names = [
        *(table.file for table in spec.tables),
        *spec.previous_files,
        *(value for key, value in texts.items() if value and names_a_file(key, value)),
        theme.logo,
        theme.templates,
    ]
    own = [loaded.folder.root / Path(loaded.document.name).name] if loaded.document else []
    return Inputs(folder=loaded.folder, names=tuple(filter(None, names)), files=(*own, *also))


def check_not_inputs(targets: Iterable[Path], inputs: Sequence[Inputs]) -> None:
    """Files are told apart as the system does it, so no link or spelling gets past."""
    read = {identity(path) for own in inputs for path in own.paths()} - {None}
    for target in targets:
        if identity(target) in read:
            raise unwritable(target, "this file is an input of the build")
        for own in inputs:
            for name in own.names:
                if _would_read(own.folder.path(name), target):
                    raise unwritable(
                        target, f"the next build would read it as a part of {shown(name)}"
                    )


def identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


def _would_read(named: Path, target: Path) -> bool:
    """Whether a folder or a glob would take in `target`, which need not exist yet."""
    base = next((path for path in (named, *named.parents) if identity(path)), None)
    if base is None or not base.is_dir():
        return False
    pattern = named.relative_to(base).parts or EVERYTHING_BELOW
    # A wildcard may reach the target through a link, or only where the link leads.
    ways = {Path(os.path.normpath(target.absolute())), Path(os.path.realpath(target))}
    return any(
        identity(folder) == identity(base) and _matches(way.relative_to(folder).parts, pattern)
        for way in ways
        for folder in way.parents
    )


def _matches(steps: Sequence[str], pattern: Sequence[str]) -> bool:
    if not steps or not pattern:
        return not steps and not pattern
    step, wanted = steps[0], pattern[0]
    is_seen = not step.startswith(UNREAD_STARTS) or wanted.startswith(UNREAD_STARTS)
    if wanted == "**":
        deeper = is_seen and (_matches(steps[1:], pattern) or _matches(steps[1:], pattern[1:]))
        return deeper or _matches(steps, pattern[1:])
    return is_seen and fnmatch(step, wanted) and _matches(steps[1:], pattern[1:])
