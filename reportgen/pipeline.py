"""The whole build: read, analyse, check, decide. The Report then renders and writes.

Heavy libraries are imported at the step that needs them, so a spec error is answered at once.
"""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.assets import load_assets
from reportgen.checks import weak_segment
from reportgen.checks.runner import limits_in_force, run_checks
from reportgen.decision import decide, gate_scope, metric_scope
from reportgen.errors import DataError
from reportgen.metrics import FIGURES, spellings
from reportgen.output.guard import check_targets
from reportgen.output.inputs import inputs_of
from reportgen.output.names import FORMATS
from reportgen.provenance import provenance, report_date
from reportgen.render import sections
from reportgen.render.theme import ThemeFiles
from reportgen.report import Progress, Report, silent
from reportgen.results import Analysis, CaseToOpen, Results
from reportgen.spec.fields import Vocabulary
from reportgen.spec.load import LoadedSpec, load_file, load_mapping
from reportgen.stored import results_of
from reportgen.stored.file import open_stored
from reportgen.stored.previous import earlier_reviews

if TYPE_CHECKING:
    from reportgen.data.sample import Dataset


def load(path: Path) -> Report:
    stored = open_stored(path)
    return Report(results_of(stored), files=ThemeFiles(), stored=stored)


def review(
    loaded: LoadedSpec,
    progress: Progress = silent,
    *,
    date: datetime.date | None = None,
    run_templates: bool = True,
    vet_gates: bool = False,
    with_cases: bool = False,
) -> Report:
    """Without `vet_gates`, a gate that the classes rule out just fails, as in a stored report."""
    spec, date, assets = loaded.spec, date or report_date(loaded), load_assets(loaded)
    earlier, data = earlier_reviews(loaded), read_data(loaded, progress)
    if vet_gates:
        gate_scope.refuse_hopeless(loaded, _setting(data))
    from reportgen.analysis.gated import Gauge
    from reportgen.analysis.reviews import with_earlier
    from reportgen.analysis.study import analyse

    analysis = with_earlier(analyse(data, spec, progress), [e.results for e in earlier], spec, date)
    last, limits = earlier[-1].results if earlier else None, limits_in_force(spec.limits)
    answers = run_checks(analysis, limits)
    analysis = weak_segment.only_confirmed(analysis, limits)
    gauge = Gauge(analysis=analysis, data=data, spec=spec, last=last)
    read = [*data.inputs, *assets.inputs, *(e.input for e in earlier)]
    made_from = provenance(loaded, read, date)
    conclusion, judgement = decide(
        analysis,
        answers,
        limits,
        spec,
        gated=gauge.figures(gate_scope.of_positive(spec, data.task)),
        last=last,
        today=made_from,
    )
    results = Results(
        title=spec.title,
        conclusion=conclusion,
        **{part.name: getattr(analysis, part.name) for part in fields(analysis)},
        **vars(judgement),
        presentation=assets.presentation,
        data=data.notes,
        provenance=made_from,
    )
    files = assets.files if run_templates else replace(assets.files, templates={})
    notices = [*loaded.notices, *assets.notices, *data.notices]
    inputs = [inputs_of(loaded, assets.paths)]
    cases = _cases(analysis, data, spec.champion) if with_cases else None
    return Report(
        results, files=files, notices=notices, inputs=inputs, progress=progress, cases=cases
    )


def _cases(
    analysis: Analysis, data: "Dataset", champion: str | None
) -> Callable[[], list[CaseToOpen]]:
    """They are picked now, so that the rows can go. Their ids are read if they are asked for."""
    from reportgen.analysis.cases import shortlists

    picked = shortlists(analysis, data, champion)
    return lambda: [case for own in picked for case in own.with_ids()]


def _setting(data: "Dataset") -> gate_scope.Setting:
    return gate_scope.Setting(
        task=data.task, classes=data.classes, may_abstain=bool(data.questioned)
    )


def check_folders(specs: Mapping[Path, LoadedSpec], formats: Sequence[str]) -> None:
    """Refuses, before the long work, what writing each spec's report to its folder would."""
    targets = [folder / FORMATS[name] for folder in specs for name in formats]
    check_targets(targets, [inputs_of(loaded) for loaded in specs.values()])


def read_data(loaded: LoadedSpec, progress: Progress) -> "Dataset":
    from reportgen.data.dataset import dataset
    from reportgen.data.plan import header_names, plan, sources
    from reportgen.read.loading import load_columns
    from reportgen.read.opening import open_tables

    spec = loaded.spec
    tables = open_tables(sources(spec), loaded.folder, usual=spec, known=header_names(spec))
    try:
        planned = plan(loaded, tables)
        data = dataset(loaded, planned, load_columns(tables.values(), planned.requests, progress))
    except DataError as error:
        # A misread encoding may be why a name or a label was not found.
        notices = dict.fromkeys(n for table in tables.values() for n in table.parts[0].notices())
        raise DataError("\n".join([str(error), *notices])) from None
    score_types = {name: sample.score_type for name, sample in data.samples.items()}
    metric_scope.refuse_unusable(loaded, _setting(data), score_types)
    return data


def validate(loaded: LoadedSpec, progress: Progress = silent) -> list[str]:
    """Everything that can refuse a build, and no more. Returns what was read and inferred."""
    assets, earlier = load_assets(loaded), earlier_reviews(loaded)
    data = read_data(loaded, progress)
    gate_scope.refuse_hopeless(loaded, _setting(data))
    notes = [f"{note.source}: {note.text}" for note in data.notes]
    notes += [f"{e.input.path}: The review of {e.results.provenance.date}." for e in earlier]
    return list(dict.fromkeys([*notes, *loaded.notices, *assets.notices, *data.notices]))


def load_spec(spec: str | Path | Mapping[str, Any]) -> LoadedSpec:
    return (
        load_mapping(spec, vocabulary())
        if isinstance(spec, Mapping)
        else load_file(Path(spec), vocabulary())
    )


def vocabulary() -> Vocabulary:
    return Vocabulary(
        metrics=spellings(),
        ranges={metric.id: metric.range for metric in FIGURES.values()},
        limits=limits_in_force({}),
        sections=tuple(sections.TITLES),
    )
