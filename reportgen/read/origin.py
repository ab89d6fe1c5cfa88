"""Where a table's bytes come from, and that they stay the same while it is read."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from reportgen.errors import DataError
from reportgen.spec.folder import STANDARD_INPUT_NAMES, Folder

MAX_PIPED_BYTES = 10**9  # they are held in memory
CHUNK_BYTES = 1 << 20


class Stamp(NamedTuple):
    """What any writing to a file changes."""

    size: int
    times: tuple[int, int]


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    # A copy can keep the time of modification, but not that of the change of status.
    return Stamp(status.st_size, (status.st_mtime_ns, status.st_ctime_ns))


@dataclass(frozen=True, kw_only=True)
class InputFile:
    """A file as it was when it was found, or all that came through a pipe."""

    label: str
    path: Path
    stamp: Stamp
    piped: bytes | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return self.stamp.size

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.piped is None else io.BytesIO(self.piped)

    def has_changed(self) -> bool:
        return self.piped is None and (not self.path.exists() or _stamp(self.path) != self.stamp)


def input_file(folder: Folder, name: str, path: Path) -> InputFile:
    """`path` is one of the files that the spec's `name` stands for."""
    label = folder.label(name, path)
    try:
        if not folder.is_pipe(name):
            return InputFile(label=label, path=path, stamp=_stamp(path))
        if name not in folder.piped:
            with nullcontext(_stdin()) if name in STANDARD_INPUT_NAMES else path.open("rb") as pipe:
                folder.piped[name] = _drained(pipe, label)
    except OSError as error:
        raise unopened(label, error) from None
    content = folder.piped[name]
    return InputFile(label=label, path=path, stamp=Stamp(len(content), (0, 0)), piped=content)


def _stdin() -> IO[bytes]:
    if not hasattr(sys.stdin, "buffer") or sys.stdin.isatty():
        raise DataError(
            '"-" stands for standard input, but nothing is piped in. Name a file, or write '
            "`COMMAND | reportgen build -`."
        )
    return sys.stdin.buffer


def _drained(pipe: IO[bytes], label: str) -> bytes:
    content = io.BytesIO()
    while chunk := pipe.read(CHUNK_BYTES):
        if content.tell() + len(chunk) > MAX_PIPED_BYTES:
            raise DataError(
                f"{label}: over {MAX_PIPED_BYTES // 10**9} GB came through the pipe, which is the "
                "limit. Save the data to a file, and name that."
            )
        content.write(chunk)
    if not content.tell():
        raise DataError(
            f"{label}: nothing came through the pipe. Check the command that feeds it. A pipe "
            "serves one report only; for several, save the data to a file."
        )
    return content.getvalue()


def unopened(label: str, error: OSError) -> DataError:
    return DataError(f"{label}: the file cannot be read ({error.strerror}). Check its permissions.")


@dataclass(frozen=True, kw_only=True)
class InputOrigin:
    """A table's files; a frame has none. `same_parts` looks through its folder again."""

    label: str
    files: Sequence[InputFile] = ()
    same_parts: Callable[[], bool] = lambda: True

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Surrounds every reading. If a file has changed, that is the error, and not its effect."""
        try:
            yield
        except Exception as error:
            self._require_unchanged()
            if isinstance(error, OSError):
                raise unopened(self.label, error) from None
            if isinstance(error, MemoryError):
                raise DataError(
                    f"{self.label}: there is not enough memory to read this. Export only the "
                    "columns in use as CSV or Parquet, or group equal rows under a `count` column."
                ) from None
            raise
        self._require_unchanged()

    def _require_unchanged(self) -> None:
        fix = "Wait until whatever writes it has finished, or work on a copy."
        for file in self.files:
            if file.has_changed():
                raise DataError(f"{file.label}: the file changed while it was read. {fix}")
        if not self.same_parts():
            raise DataError(f"{self.label}: parts came or went while it was read. {fix}")
