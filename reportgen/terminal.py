"""How a command ends, and what it shows while it runs."""

import contextlib
import io
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from reportgen.errors import ReportgenError, printable

DONE, FAILED, STOPPED, NO_OUTPUT = 0, 1, 2, 3
LONGEST_CAUSE = 300  # characters


class Finished(Exception):
    """Carries a command's exit status past Typer, which has uses of its own for status 1."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


def show(lines: Iterable[str], *, to: TextIO | None = None) -> None:
    if text := "\n".join(map(printable, lines)).strip():
        print(text, file=to)


@contextlib.contextmanager
def working(*, quiet: bool = True) -> Iterator[Callable[[str], None]]:
    """Shows progress on a terminal. Turns whatever stops the work into a message and exit 2."""
    terminal = sys.__stderr__
    try:
        # WeasyPrint prints a banner when Pango is missing; our own message says more.
        with contextlib.redirect_stdout(io.StringIO()):
            if quiet or terminal is None or not terminal.isatty():
                yield lambda _: None
            else:
                from rich.console import Console
                from rich.text import Text

                with Console(file=terminal).status("Starting") as status:
                    yield lambda step: status.update(Text(printable(step)))
    except BaseException as error:  # a panic in polars is no Exception
        print(explained(error), file=sys.stderr)
        raise Finished(STOPPED) from None


def explained(error: BaseException) -> str:
    match error:
        case ReportgenError():
            return f"error: {error}"
        case KeyboardInterrupt():
            return "Interrupted. Earlier output is untouched."
        case MemoryError():
            return (
                "error: there is not enough memory. Free some, or give the rows as counts "
                "(`columns.count`)."
            )
        case ImportError():
            return (
                f"error: a library cannot be loaded ({_cause(error)}). Install reportgen again, "
                "with its dependencies."
            )
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"error: reportgen stopped unexpectedly ({type(error).__name__}: {_cause(error)}; "
        f"{Path(place.filename).name}, line {place.lineno}). Please report this."
    )


def _cause(error: BaseException) -> str:
    return " ".join(str(error).split())[:LONGEST_CAUSE]
