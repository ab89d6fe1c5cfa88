"""The program: runs a command, so that status 1 only ever means a failed gate or verification.

What a command prints is held until it ends. So a stream that fails cannot stop the work or hide
its status, and no text reaches a terminal uncleaned, whoever printed it.
"""

import atexit
import contextlib
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn, TextIO

from reportgen import press
from reportgen.errors import printable
from reportgen.terminal import DONE, NO_OUTPUT, STOPPED, Finished, explained


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy console must not stop a build
    # Given the arguments, Typer does not expand their wildcards on Windows: a glob is one model.
    arguments = sys.argv[1:]
    if sys.platform == "win32":  # whose shells leave ~ to the program
        arguments = list(map(os.path.expanduser, arguments))
    # No sum goes through BLAS, whose idle threads would take turns from the second process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(press.COLLECT_AFTER)
    atexit.register(gc.freeze)  # or Python would search every object for cycles as it exits
    with press.started() if arguments[:1] == ["build"] else contextlib.nullcontext() as second:
        app(arguments, second=second)


def app(
    arguments: Sequence[str], prog_name: str = "reportgen", second: press.Press | None = None
) -> NoReturn:
    output, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        status = _run(arguments, prog_name, second)
    if loss := _emit(output.getvalue(), sys.stdout):
        print(f"error: standard output cannot be written ({loss}).", file=errors)
    lost = _emit(errors.getvalue(), sys.stderr) or loss
    sys.exit(NO_OUTPUT if lost and status == DONE else status)


def _run(arguments: Sequence[str], prog_name: str, second: press.Press | None) -> int:
    try:
        from reportgen.commands import commands

        commands(list(arguments), prog_name=prog_name, obj=second)
    except Finished as finished:
        return finished.status
    except SystemExit as stop:  # Typer's, after --help, a wrong option or Ctrl-C
        return STOPPED if stop.code else DONE
    except BaseException as error:
        print(explained(error), file=sys.stderr)
        return STOPPED
    return DONE


def _emit(text: str, stream: TextIO | None) -> str | None:
    """Returns why the text was lost, unless its reader chose to go without, as `head` does."""
    if stream is None or not text:
        return None
    try:
        stream.write("\n".join(map(printable, text.split("\n"))))
        stream.flush()
    except OSError as error:
        with contextlib.suppress(OSError):
            stream.close()  # or Python would try again as it exits, and change the status
        return None if isinstance(error, BrokenPipeError) else str(error.strerror)
    return None
