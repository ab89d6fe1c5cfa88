"""The command line. Commands import what they need, so that --help is instant."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from reportgen.errors import OutputError, ReportgenError, SpecError, printable
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.report import Report

FAILED, BAD_INPUT, NO_OUTPUT = 1, 2, 3
SPEC_SUFFIXES = (".yaml", ".yml")

app = typer.Typer(
    help="Turn classifier predictions into a review that a non-statistician can act on.",
    epilog=(
        "Exit status: 0 done; 1 a gate or a verification failed; 2 bad spec or data; 3 an output "
        "could not be produced."
    ),
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.")]
Formats = Annotated[
    str,
    typer.Option("--format", metavar="LIST", help="From html, pdf, json, markdown, fragment, csv."),
]
StoredReport = Annotated[
    Path, typer.Argument(metavar="REPORT", help="A report.pdf or results.json.")
]


def _option(text: str, metavar: str) -> Any:
    return typer.Option(help=f"Without a spec: {text}", metavar=metavar, show_default=False)


def _print_version(asked: bool) -> None:  # noqa: FBT001 (typer calls it)
    if asked:
        print(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    *,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


@contextlib.contextmanager
def _working(*, quiet: bool = True) -> Iterator[Callable[[str], None]]:
    """Shows progress on a terminal, and turns our errors and Ctrl-C into a message and an exit."""
    try:
        if quiet or not sys.stderr.isatty():
            yield lambda _: None
        else:
            from rich.console import Console
            from rich.text import Text

            with Console(stderr=True).status("Starting") as status:
                yield lambda step: status.update(Text(step))
    except ReportgenError as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        print("Interrupted. Earlier output is untouched.", file=sys.stderr)
        raise typer.Exit(BAD_INPUT) from None


@app.command()
def build(
    *,
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="SPEC...", help="One or more specs; or prediction files, with no spec."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: out/<spec name>/.")
    ] = None,
    formats: Formats = "html,pdf,json",
    truth: Annotated[str | None, _option("the column of true labels.", "COLUMN")] = None,
    prediction: Annotated[str | None, _option("the column of predicted labels.", "COLUMN")] = None,
    score: Annotated[
        str | None, _option("the column of the positive class's score.", "COLUMN")
    ] = None,
    positive: Annotated[str | None, _option("the class to detect.", "CLASS")] = None,
    prevalence: Annotated[
        str | None, _option("its share in deployment, as in 1%.", "SHARE")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write the report, and print its findings."""
    with _working(quiet=quiet) as progress:
        from reportgen import pipeline
        from reportgen.output import check_writable
        from reportgen.render import console
        from reportgen.report import parse_formats, write_index

        chosen = parse_formats(formats)
        columns = {"truth": truth, "prediction": prediction, "score": score}
        specs = _specs(inputs, columns=columns, positive=positive, prevalence=prevalence)
        several = len(specs) > 1
        folders = {
            name: out if out and not several else (out or Path("out")) / name for name in specs
        }
        loaded = {name: pipeline.load_spec(spec) for name, spec in specs.items()}
        for folder in folders.values():
            check_writable(folder)
        reports = {name: pipeline.review(spec, progress) for name, spec in loaded.items()}
        lines, failures = [], []
        for name, report in reports.items():
            written, unwritten = _write(report, folders[name], chosen)
            lines += [*report._account(), *console.wrote(written)]
            failures += unwritten
        if several:
            lines += console.wrote(write_index(out or Path("out"), reports, chosen))
    failed = [report._results for report in reports.values() if not report.passed]
    if quiet:
        failures += [f"{r.title}: {line}" for r in failed for line in console.failed_gates(r)]
    else:
        _print(lines)
    _print(failures, to=sys.stderr)
    raise typer.Exit(FAILED if failed else NO_OUTPUT if failures else 0)


@app.command()
def render(
    *,
    report: StoredReport,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: out/report-<its id>/."),
    ] = None,
    formats: Formats = "html,pdf,json",
    quiet: Quiet = False,
) -> None:
    """Write a stored report's formats again, without its data."""
    with _working(quiet=quiet) as progress:
        from reportgen import pipeline
        from reportgen.output import check_writable
        from reportgen.render import console
        from reportgen.report import parse_formats

        chosen, loaded = parse_formats(formats), pipeline.load(report)
        folder = out or Path("out") / f"report-{loaded._results.provenance.report_id}"
        check_writable(folder)
        progress("Writing")
        lines = loaded._account()  # first, so that a damaged record stops before any writing
        written, failures = _write(loaded, folder, chosen)
    if not quiet:
        _print([*lines, *console.wrote(written)])
    _print(failures, to=sys.stderr)
    raise typer.Exit(NO_OUTPUT if failures else 0)


def _write(report: "Report", folder: Path, formats: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The files that were written, and a message on any format that could not be produced."""
    from reportgen.output import UnwritableError

    try:
        return report.write(folder, formats), []
    except UnwritableError:
        raise
    except OutputError as error:
        return error.written, f"error: {error}".splitlines()


def _print(lines: Iterable[str], *, to: TextIO | None = None) -> None:
    if text := "\n".join(map(printable, lines)).strip():
        print(text, file=to)


def _is_spec(path: Path) -> bool:
    """Notepad adds .txt to whatever name it is given."""
    return path.name.lower().removesuffix(".txt").endswith(SPEC_SUFFIXES)


def _specs(
    inputs: Sequence[Path],
    *,
    columns: dict[str, str | None],
    positive: str | None = None,
    prevalence: str | None = None,
) -> dict[str, Any]:
    """Each report's folder name, and its spec: a path, or a mapping made from the flags."""
    kinds = set(map(_is_spec, inputs))
    if kinds == {False}:
        spec = {
            "models": [{"file": path.as_posix()} for path in inputs],
            "columns": {role: name for role, name in columns.items() if name},
            "positive": positive,
            "deployment": prevalence and {"prevalence": prevalence},
        }
        name = inputs[0].absolute().name.split(".")[0].replace("*", "") or "report"
        return {name: {key: value for key, value in spec.items() if value}}
    if len(kinds) > 1:
        raise SpecError("give either specs or prediction files, not both.")
    if positive or prevalence or any(columns.values()):
        raise SpecError(
            "--truth, --prediction, --score, --positive and --prevalence are for builds without "
            "a spec. Write them in the spec."
        )
    specs: dict[str, Any] = {}
    for position, path in enumerate(dict.fromkeys(inputs), 1):
        specs[f"{path.stem}-{position}" if path.stem in specs else path.stem] = path
    return specs


@app.command()
def init(
    *,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Prediction files.")],
    out: Annotated[
        Path, typer.Option(metavar="SPEC", help="The spec to write; it is never overwritten.")
    ] = Path("report.yaml"),
    quiet: Quiet = False,
) -> None:
    """Write a commented, working spec from the files' columns."""
    with _working(quiet=quiet):
        from reportgen.starter import write_starter

        notices = write_starter(files, out, columns={}, positive=None)
    if not quiet:
        _print([*notices, f"Wrote {out}. Check its guesses, then run: reportgen build {out}"])


@app.command()
def validate(
    *,
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec, or a prediction file.")],
    quiet: Quiet = False,
) -> None:
    """Check the spec and its data, and write nothing."""
    with _working(quiet=quiet) as progress:
        from reportgen import pipeline

        (source,) = _specs([spec], columns={}).values()
        notes = pipeline.validate(pipeline.load_spec(source), progress)
    if not quiet:
        _print([*notes, f"{spec} is valid."])


@app.command()
def verify(
    *,
    report: StoredReport,
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder that stands for the spec's.")
    ] = Path(),
    trust_templates: Annotated[
        bool,
        typer.Option("--trust-templates", help="Run the custom templates that the report names."),
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also exit 1 if anything could not be checked.")
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Check a report against its input files."""
    with _working(quiet=quiet) as progress:
        from reportgen.verify import verify as check

        found = check(report, data, trust_templates=trust_templates, progress=progress)
    _print(found.account(strict=strict, quiet=quiet))
    raise typer.Exit(0 if found.passes(strict=strict) else FAILED)


@app.command()
def explain(
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="A check or a metric.")] = None,
) -> None:
    """Explain a check or a metric, or list them."""
    with _working():
        from reportgen import reference

        print(reference.explain(name))


@app.command()
def schema(
    *,
    results: Annotated[
        bool, typer.Option("--results", help="The schema of results.json instead.")
    ] = False,
) -> None:
    """Print the spec's JSON Schema, for editors."""
    from reportgen import reference
    from reportgen.results import store

    print(json.dumps(store.schema() if results else reference.spec_schema(), indent=2))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a legacy console must not stop a build
    app(prog_name="reportgen")
