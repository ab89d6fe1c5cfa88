"""Put finished files in place without ever leaving a partial one."""

import contextlib
import os
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path

from reportgen.errors import OutputError


class UnwritableError(OutputError):
    """The folder cannot be written to, so nothing was."""


def unwritable(place: Path, cause: str | None) -> UnwritableError:
    return UnwritableError(
        f"{place}: cannot write here ({cause}). Choose another folder with --out, or fix this one."
    )


def direct(folder: Path) -> Path:
    """The folder that `a/../b` will be once `a` is made, so that it can be checked beforehand."""
    is_roundabout = ".." in folder.parts and not os.path.lexists(folder)
    return Path(os.path.realpath(folder)) if is_roundabout else folder


def check_writable(folder: Path) -> None:
    """Fails early, before a long build, and creates nothing."""
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path)
    )
    if not nearest.is_dir():
        raise unwritable(folder, f"{nearest.name} is a file")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise unwritable(folder, "permission denied")


def write_files(files: Mapping[Path, bytes]) -> list[Path]:
    """Every file is written in full under a temporary name before the first is moved into place."""
    staged = {
        target: target.with_name(f".{target.name}.{secrets.token_hex(4)}") for target in files
    }
    new_folders = {
        folder for target in files for folder in target.parents if not os.path.lexists(folder)
    }
    try:
        for target, temporary in staged.items():
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                temporary.write_bytes(files[target])
            except OSError as error:
                raise unwritable(target.parent, error.strerror) from None
        return _moved_into_place(staged)
    except BaseException:
        remove(staged.values())
        for folder in sorted(new_folders, reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise


def _moved_into_place(staged: Mapping[Path, Path]) -> list[Path]:
    written, locked = [], []
    for target, temporary in staged.items():
        try:
            written.append(temporary.replace(target))
        except OSError as error:
            locked.append(
                f"{target}: cannot be replaced ({error.strerror}). Close it if it is open in "
                "another program."
            )
    if locked:
        raise OutputError("\n".join(locked), written)
    return written


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()
