"""A finished review, and its formats as files."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import OutputError, ReportgenError, SpecError, unknown
from reportgen.output.atomic import direct
from reportgen.output.delivery import Parcel, deliver
from reportgen.output.inputs import Inputs
from reportgen.output.names import FORMATS as FORMATS
from reportgen.press import PAGED, Press
from reportgen.render import cases_csv, console, metrics_csv
from reportgen.render.absences import absences
from reportgen.render.theme import ThemeFiles
from reportgen.results import CaseToOpen, Results, store
from reportgen.stored import MISFIT
from reportgen.stored.file import StoredFile

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from reportgen.render.blocks import Chart
    from reportgen.render.document import Document

DEFAULT_FORMATS = ("html", "pdf", "json")
LINKED = {"pdf": "PDF", "json": "Results (JSON)", "csv": "Metrics (CSV)"}  # from the HTML page
Progress = Callable[[str], None]


def silent(_: str) -> None:
    """Shows no progress."""


def parse_formats(formats: str | Iterable[str]) -> list[str]:
    written = formats.split(",") if isinstance(formats, str) else formats
    names = [name.strip().lower() for name in written]
    for name in names:
        if name not in FORMATS:
            raise SpecError(unknown("format", name, FORMATS))
    return list(dict.fromkeys(names))


class Report:
    """A finished review. `build` and `evaluate` make one, and `load` opens a stored one."""

    def __init__(
        self,
        results: Results,
        *,
        files: ThemeFiles,
        notices: Sequence[str] = (),
        inputs: Sequence[Inputs] = (),
        stored: StoredFile | None = None,
        progress: Progress = silent,
        cases: Callable[[], Iterable[CaseToOpen]] | None = None,
    ) -> None:
        self._cases = cases
        self._results, self._files, self._notices = results, files, notices
        self._inputs, self._stored, self._progress = inputs, stored, progress
        # Resolved now, since the working folder may change before it is written.
        self._original = stored.path.resolve() if stored else None

    @property
    def passed(self) -> bool:
        """False if any gate failed."""
        return self._results.passed

    def value(self, metric: str, model: str | None = None) -> float | None:
        """A metric on the test set, by its id or a synonym. Name the `model` if there are several.

        None where it is undefined, or needs scores that the model lacks.
        """
        from reportgen import lookup

        return lookup.value(self._results, metric, model)

    def metrics(self, scope: str = "test") -> "pl.DataFrame":
        """A row for each model and metric: model, metric, value, low, high, method and reason.

        Other scopes are "all cases" and "deployment" and, with a column `group`, "class", "slice",
        "segment" and "period".
        """
        from reportgen import lookup

        return lookup.metrics(self._results, scope)

    def findings(self) -> "pl.DataFrame":
        """A row for each finding, the most urgent first."""
        from reportgen import lookup

        return lookup.findings(self._results)

    def figures(self) -> list[str]:
        """The names of the report's charts, for `figure`."""
        return list(self._charts)

    def figure(self, name: str) -> "Figure":
        """A chart as a new matplotlib Figure, with its title and legend. Save it with `savefig`."""
        from reportgen.render.figures import figure

        if not isinstance(name, str) or name not in self._charts:
            raise SpecError(f"figure(): {unknown('chart `name`', str(name), self._charts)}")
        return figure(self._charts[name])

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        content: dict[str, Any] = json.loads(self._json)
        return content

    def write(
        self, dir: str | os.PathLike[str], formats: str | Iterable[str] = DEFAULT_FORMATS
    ) -> list[Path]:
        """Write the report into `dir` and return the paths. Files are replaced atomically.

        Only files that reportgen wrote are replaced, and never an input: otherwise OutputError is
        raised and nothing is written. If a format cannot be produced, the others are written and
        OutputError is raised.
        """
        receipt = deliver([self._parcel(direct(Path(dir)), parse_formats(formats))])
        if receipt.failures:
            raise OutputError("\n".join(receipt.failures), receipt.written)
        return receipt.written

    def _repr_html_(self) -> str:
        return self._render("fragment")[FORMATS["fragment"]].decode()

    def __repr__(self) -> str:
        return f"<Report {self._results.title!r}: {len(self._results.findings)} findings>"

    @cached_property
    def _json(self) -> bytes:
        """A stored report's record is passed on untouched, whichever release wrote it."""
        return self._stored.results_json if self._stored else store.to_json(self._results)

    @cached_property
    def _document(self) -> "Document":
        from reportgen.render.document import Document
        from reportgen.render.view import View

        return Document(View(results=self._results, files=self._files))

    @cached_property
    def _charts(self) -> "dict[str, Chart]":
        from reportgen.render.figures import named_charts

        with self._blaming_the_file():
            return named_charts(self._document)

    def _parcel(
        self, folder: Path, formats: Sequence[str], *, index: str = "", press: Press | None = None
    ) -> Parcel:
        """`index` is the address of a page that lists this report, if one is written."""
        if "cases" in formats and self._cases is None:
            raise SpecError(
                "a stored report holds no row of data, so it cannot give `cases`. Build it again "
                "from its spec with that format."
            )
        made: dict[str, dict[str, bytes]] = {}
        failures = []
        if press:
            press.take(self._results, self._files)
        # The page comes last, as it links only to files that could be made.
        for name in sorted(formats, key=lambda name: (name == "html", name in PAGED)):
            self._progress(f"Writing {name}")
            beside = {words: FORMATS[kind] for kind, words in LINKED.items() if kind in made}
            beside |= {"All reports": index} if index else {}
            try:
                made[name] = self._render(name, beside, press)
            except OutputError as error:
                failures.append(f"No {name} was written. {error}")
                if os.path.lexists(folder / FORMATS[name]):
                    failures[-1] += f" The {FORMATS[name]} already there is from an earlier build."
        files = {file: content for name in formats for file, content in made.get(name, {}).items()}
        return Parcel(
            folder=folder,
            results=self._results,
            files={folder / name: content for name, content in files.items()},
            failures=failures,
            inputs=self._inputs,
            original=self._original,
        )

    def _account(self) -> list[str]:
        """What the command prints of this report."""
        with self._blaming_the_file():
            remarks = [*self._notices, *absences(self._results, self._files)]
            return list(console.account(self._results, remarks=remarks))

    @contextlib.contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        """A stored record can be of the right types and still name a model that it lacks."""
        try:
            yield
        except Exception as error:
            if self._stored is None or isinstance(error, ReportgenError):
                raise
            raise self._stored.damaged(MISFIT) from error

    def _render(
        self, name: str, beside: Mapping[str, str] | None = None, press: Press | None = None
    ) -> dict[str, bytes]:
        if name == "json":
            return {FORMATS[name]: self._json}
        if name == "cases" and self._cases:
            return {FORMATS[name]: cases_csv.render(self._cases())}
        with self._blaming_the_file():
            if name == "csv":
                return {FORMATS[name]: metrics_csv.render(self._results)}
            beside, record = beside or {}, self._json if name == "pdf" else b""
            if press and (files := press.pages(name, beside, record)):
                return files
            from reportgen.output import paged

            return paged.render(self._document, name, beside=beside, record=record)
