"""A second process that draws the pages, for the `build` command.

Importing matplotlib and WeasyPrint takes about as long as reading and judging the data, so it does
that meanwhile. It runs the same code on the same record, and so gives the same bytes. Whatever it
fails to give is made in the first process, which is therefore where every error comes from.
"""

import contextlib
import gc
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reportgen.render.theme import ThemeFiles
    from reportgen.results import Results

PAGED = ("html", "pdf", "markdown", "fragment", "summary")  # the formats that it makes
# It must find this very package, and nothing that lies in the working folder.
START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from reportgen.press import serve; serve()"
)
# Objects made between two searches for cycles. Python's 700 suits programs that keep fewer.
COLLECT_AFTER = 200_000


class Press:
    """The first process's end of the pipes."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process

    def expect(self, formats: Sequence[str]) -> None:
        """Says, once and first, what will be asked for."""
        if set(formats).isdisjoint(PAGED):
            self._process.kill()
        self._send(formats)

    def take(self, results: "Results", files: "ThemeFiles") -> None:
        """Hands over the next report, whose charts are drawn at once if wanted."""
        self._send((results, files))

    def pages(self, name: str, beside: Mapping[str, str], record: bytes) -> dict[str, bytes] | None:
        """That report in one format, or None if the process has failed."""
        self._send((name, beside, record))
        assert self._process.stdout
        try:
            files: dict[str, bytes] = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return None
        return files

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # it has ended, as the next reading will find
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()


@contextlib.contextmanager
def started() -> Iterator[Press | None]:
    """None where there is no second core, or no way to start a process."""
    with contextlib.ExitStack() as stack:
        press = None
        if _cores() > 1:
            with contextlib.suppress(OSError):
                press = Press(_spawned(stack))
                press._send(sys.path)
        yield press


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _spawned(stack: contextlib.ExitStack) -> "subprocess.Popen[bytes]":
    """It is killed in the end, as a clean exit is slow. So we remove its temporary files."""
    scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", START],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"TMPDIR": scratch},
    )
    stack.callback(process.communicate)
    stack.callback(process.kill)
    return process


def serve() -> None:
    """The second process. Any error ends it, as does the end of the first."""
    gc.set_threshold(COLLECT_AFTER)
    requests, answers = sys.stdin.buffer, _kept_for_answers()
    from reportgen.output import paged
    from reportgen.render import engine, html, sections
    from reportgen.render.document import Document
    from reportgen.render.view import View

    for name in sections.TITLES:
        importlib.import_module(f"{sections.__name__}.{name}")
    html.compile_templates()
    formats = pickle.load(requests)
    has_charts = any(name in PAGED and name != "summary" for name in formats)
    if "pdf" in formats:
        engine.load_weasyprint()
    while True:
        message: Any = pickle.load(requests)
        match message:
            case results, files:
                document = Document(View(results=results, files=files))
                if has_charts:
                    document.glossary  # noqa: B018 (it takes every block, and keeps them)
            case name, beside, record:
                pickle.dump(paged.render(document, name, beside=beside, record=record), answers)
                answers.flush()


def _kept_for_answers() -> IO[bytes]:
    """Standard output, out of the reach of whatever a library prints."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return answers
