"""The commands. Each imports what it needs, so that --help is instant."""

import glob
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reportgen.errors import SpecError
from reportgen.terminal import DONE, FAILED, NO_OUTPUT, Finished, show, working
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.output.delivery import Receipt

commands = typer.Typer(
    help="Turn classifier predictions into a review that a non-statistician can act on.",
    epilog=(
        "Exit status: 0 done; 1 a gate or a verification failed; 2 bad spec or data, or anything "
        "else that stopped the work; 3 an output could not be produced."
    ),
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.")]
Formats = Annotated[
    str,
    typer.Option(
        "--format",
        metavar="LIST",
        help="From html, pdf, json, markdown, fragment, csv, summary, cases.",
    ),
]
StoredReport = Annotated[
    Path, typer.Argument(metavar="REPORT", help="A report.pdf or results.json.")
]


def _option(text: str, metavar: str) -> Any:
    return typer.Option(help=f"Without a spec: {text}", metavar=metavar, show_default=False)


TruthFlag = Annotated[str | None, _option("the column of true labels.", "COLUMN")]
PredictionFlag = Annotated[str | None, _option("the column of predicted labels.", "COLUMN")]
ScoreFlag = Annotated[str | None, _option("the column of the positive class's score.", "COLUMN")]
ConfidenceFlag = Annotated[
    str | None, _option("the column of the confidence in the predicted class.", "COLUMN")
]
TaskFlag = Annotated[str | None, _option("ordinal or multilabel.", "KIND")]
PositiveFlag = Annotated[str | None, _option("the class to detect.", "CLASS")]


def _given(**columns: str | None) -> dict[str, str]:
    return {role: name for role, name in columns.items() if name}


def _print_version(asked: bool) -> None:  # noqa: FBT001 (typer calls it)
    if asked:
        print(f"reportgen {VERSION}")
        raise typer.Exit


@commands.callback()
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


@commands.command()
def build(
    context: typer.Context,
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
    truth: TruthFlag = None,
    prediction: PredictionFlag = None,
    score: ScoreFlag = None,
    confidence: ConfidenceFlag = None,
    positive: PositiveFlag = None,
    task: TaskFlag = None,
    prevalence: Annotated[
        str | None, _option("its share in deployment, as in 1%.", "SHARE")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write the report, and print its findings."""
    with working(quiet=quiet) as progress:
        from reportgen import pipeline
        from reportgen.output.atomic import direct
        from reportgen.output.delivery import deliver, index_address, index_pages
        from reportgen.render import console
        from reportgen.report import parse_formats

        chosen, top = parse_formats(formats), direct(out or Path("out"))
        if press := context.obj:
            press.expect(chosen)
        columns = _given(truth=truth, prediction=prediction, score=score, confidence=confidence)
        specs = _specs(
            list(_with_specs_found(inputs)),
            columns=columns,
            positive=positive,
            task=task,
            prevalence=prevalence,
        )
        several = len(specs) > 1
        loaded = {
            top if out and not several else top / name: pipeline.load_spec(spec)
            for name, spec in specs.items()
        }
        pipeline.check_folders(loaded, chosen)
        reports = {
            folder: pipeline.review(spec, progress, vet_gates=True, with_cases="cases" in chosen)
            for folder, spec in loaded.items()
        }
        lines = [line for report in reports.values() for line in report._account()]
        index = index_address(top) if several else ""
        parcels = [
            r._parcel(folder, chosen, index=index, press=press) for folder, r in reports.items()
        ]
        receipt = deliver(parcels, index_pages(top, parcels, chosen) if several else None)
    failed = [report._results for report in reports.values() if not report.passed]
    if quiet:
        show(
            (f"{r.title}: {line}" for r in failed for line in console.failed_gates(r)),
            to=sys.stderr,
        )
    _show_receipt(receipt, after=lines, quiet=quiet)
    raise Finished(FAILED if failed else NO_OUTPUT if receipt.failures else DONE)


@commands.command()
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
    with working(quiet=quiet) as progress:
        from reportgen import pipeline
        from reportgen.output.atomic import check_writable, direct
        from reportgen.output.delivery import deliver
        from reportgen.report import parse_formats

        chosen, loaded = parse_formats(formats), pipeline.load(report)
        folder = direct(out or Path("out") / f"report-{loaded._results.provenance.report_id}")
        check_writable(folder)
        progress("Writing")
        lines = loaded._account()  # first, so that a damaged record stops before any writing
        receipt = deliver([loaded._parcel(folder, chosen)])
    _show_receipt(receipt, after=lines, quiet=quiet)
    raise Finished(NO_OUTPUT if receipt.failures else DONE)


def _show_receipt(receipt: "Receipt", *, after: Sequence[str], quiet: bool) -> None:
    from reportgen.render import console

    if not quiet:
        show([*after, *console.wrote(receipt.written), *receipt.remarks])
    for failure in receipt.failures:
        print(f"error: {failure}", file=sys.stderr)


def _with_specs_found(inputs: Sequence[Path]) -> Iterator[Path]:
    """Expands a glob of specs, as Windows' shells do not. A glob of data files is one model."""
    from reportgen.spec.files import is_named_as_a_spec

    for path in inputs:
        is_pattern = is_named_as_a_spec(path) and not path.exists()
        matches = glob.glob(str(path), recursive=True) if is_pattern else []  # noqa: PTH207
        yield from sorted(map(Path, matches)) or [path]


def _specs(
    inputs: Sequence[Path],
    *,
    columns: dict[str, str],
    positive: str | None = None,
    task: str | None = None,
    prevalence: str | None = None,
) -> dict[str, Any]:
    """Each report's folder name, and its spec: a path, or a mapping made from the flags."""
    from reportgen.output.names import data_folder_name, folder_names
    from reportgen.spec.files import is_named_as_a_spec

    kinds = set(map(is_named_as_a_spec, inputs))
    if kinds == {False}:
        spec = {
            "models": [{"file": path.as_posix()} for path in inputs],
            "columns": columns,
            "positive": positive,
            "task": task,
            "deployment": prevalence and {"prevalence": prevalence},
        }
        return {data_folder_name(inputs[0]): {key: value for key, value in spec.items() if value}}
    if len(kinds) > 1:
        raise SpecError("give either specs or prediction files, not both.")
    if positive or prevalence or columns or task:
        raise SpecError(
            "--truth, --prediction, --score, --confidence, --positive, --task and --prevalence are "
            "for builds without a spec. Write them in the spec."
        )
    return folder_names(inputs)


@commands.command()
def init(
    *,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Prediction files.")],
    out: Annotated[
        Path, typer.Option(metavar="SPEC", help="The spec to write; it is never overwritten.")
    ] = Path("report.yaml"),
    truth: TruthFlag = None,
    prediction: PredictionFlag = None,
    score: ScoreFlag = None,
    confidence: ConfidenceFlag = None,
    positive: PositiveFlag = None,
    task: TaskFlag = None,
    quiet: Quiet = False,
) -> None:
    """Write a commented, working spec from the files' columns."""
    with working(quiet=quiet):
        from reportgen.starter import write_starter

        columns = _given(truth=truth, prediction=prediction, score=score, confidence=confidence)
        notices = write_starter(
            files, out, columns=columns, keys=_given(task=task, positive=positive)
        )
    if not quiet:
        show([*notices, f"Wrote {out}. Check its guesses, then run: reportgen build {out}"])


@commands.command()
def validate(
    *,
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A spec, or a prediction file.")],
    quiet: Quiet = False,
) -> None:
    """Check the spec and its data, and write nothing."""
    with working(quiet=quiet) as progress:
        from reportgen import pipeline

        (source,) = _specs([spec], columns={}).values()
        notes = pipeline.validate(pipeline.load_spec(source), progress)
    if not quiet:
        show([*notes, f"{spec} is valid."])


@commands.command()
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
    with working(quiet=quiet) as progress:
        from reportgen.verify import verify as check

        found = check(report, data, trust_templates=trust_templates, progress=progress)
    show(found.account(strict=strict, quiet=quiet))
    raise Finished(DONE if found.passes(strict=strict) else FAILED)


@commands.command()
def explain(
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="A check or a metric.")] = None,
) -> None:
    """Explain a check or a metric, or list them."""
    with working():
        from reportgen import reference

        text = reference.explain(name)
    print(text)


@commands.command()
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
