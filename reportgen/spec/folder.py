"""Find the files a spec names, relative to the spec's folder."""

import glob
import os
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path, PureWindowsPath

from reportgen.errors import did_you_mean, shown
from reportgen.wording import in_counting_order

STANDARD_INPUT_NAMES = ("-", "/dev/stdin")
STANDARD_INPUT, PIPE_PREFIX = "(standard input)", "(pipe)"


def is_absolute(name: str) -> bool:
    return name.startswith(("/", "~")) or PureWindowsPath(name).is_absolute()


@dataclass(frozen=True, kw_only=True)
class Matches:
    """What a name stands for. Everything lies under `base`."""

    base: Path
    parts: list[Path]
    hidden: list[Path] = field(default_factory=list)  # matched, but passed over


@dataclass(frozen=True, kw_only=True)
class Folder:
    """A `confined` folder serves an untrusted spec: nothing outside it is opened, nor any pipe."""

    root: Path
    confined: bool = False
    # A pipe can be read only once, so what came through each is kept here, by its name.
    piped: dict[str, bytes] = field(default_factory=dict, compare=False, repr=False)

    def files(self, name: str) -> list[Path]:
        """The file or pipe, the glob's matches or the folder's parts. ValueError says why not."""
        return self.search(name).parts

    def search(self, name: str) -> Matches:
        path = self.path(name)
        try:
            if self.is_pipe(name) and self.confined:
                raise ValueError(
                    f"{shown(name)} stands for a pipe, so it is not read. Only files can be "
                    "verified: save the data to one, and build the report from that."
                )
            if self.is_pipe(name) or path.is_file():
                return Matches(base=path.parent, parts=[path])
            matches = self._matches(path, name)
            if matches.parts:
                return matches
            nearby = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
        except OSError as error:
            raise ValueError(f"{shown(name)} cannot be opened ({error.strerror}).") from None
        raise ValueError(
            f"no file at {shown(name)}. Paths start from the spec's folder."
            + did_you_mean(path.name, (n for n in nearby if n != path.name))
        )

    def _matches(self, path: Path, name: str) -> Matches:
        # Wildcards start below the last folder that exists, whatever its name or drive.
        base = next((folder for folder in (path, *path.parents) if folder.is_dir()), None)
        if base is None:
            return Matches(base=path, parts=[])
        pattern = path.relative_to(base)
        if pattern.parts:
            names = glob.glob(str(pattern), root_dir=base, recursive=True)  # noqa: PTH207
            found = [base / match for match in names]
        else:
            found = list(base.rglob("*"))
        parts, hidden = [], []
        for file in sorted(filter(Path.is_file, found), key=_natural):
            if _is_hidden(file.relative_to(base), pattern):
                hidden.append(file)
            else:
                parts.append(self._inside(file, name))
        return Matches(base=base, parts=parts, hidden=hidden)

    def path(self, name: str) -> Path:
        name = name.replace("\\", "/")
        if self.confined and (is_absolute(name) or ".." in name.split("/")):
            raise _outside(name)
        return self._inside(self.root / os.path.expanduser(name), name)  # noqa: PTH111

    def is_pipe(self, name: str) -> bool:
        """Whether `name` is standard input, a named pipe, or what a shell makes of `<(...)`."""
        return name in STANDARD_INPUT_NAMES or self.path(name).is_fifo()

    def label(self, name: str, path: Path | None = None) -> str:
        """How `name`, or its part `path`, is printed: never as an absolute path."""
        named = self.path(name)
        if self.is_pipe(name):
            return STANDARD_INPUT if name in STANDARD_INPUT_NAMES else f"{PIPE_PREFIX} {named.name}"
        base = self.root
        if not named.is_relative_to(self.root):
            base = named.parent
            while glob.has_magic(str(base)) and base != base.parent:
                base = base.parent
        return Path(os.path.relpath(path or named, base)).as_posix()

    def allows(self, path: Path) -> bool:
        return not self.confined or path.resolve().is_relative_to(self.root.resolve())

    def _inside(self, path: Path, name: str) -> Path:
        if not self.allows(path):
            raise _outside(name)
        return path


def _outside(name: str) -> ValueError:
    return ValueError(
        f"{shown(name)} lies outside the data folder, so it is not read. "
        "Only files at or below the spec's folder can be verified."
    )


def _is_hidden(relative: Path, pattern: Path) -> bool:
    """Spark's `_SUCCESS` and `_temporary/`, `.crc` files and the like, unless asked for by name."""

    def marked(step: str) -> bool:
        return step.startswith(".") or (step.startswith("_") and "=" not in step)

    asked = [step for step in pattern.parts if marked(step)]
    return any(
        marked(step) and not any(fnmatch(step, wanted) for wanted in asked)
        for step in relative.parts
    )


def _natural(path: Path) -> list[str]:
    """Sorts part-2 before part-10, which matters when rows are matched by line."""
    return in_counting_order(path.as_posix())
