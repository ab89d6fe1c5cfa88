"""Read the files by a draft, and complete it from what the reading finds or asks for."""

import os
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from reportgen import pipeline
from reportgen.data.classes import UnclearPositive
from reportgen.data.dataset import dataset
from reportgen.data.plan import Plan, header_names, plan, sources
from reportgen.data.roles.assign import OpenChoice
from reportgen.data.roles.chosen import Roles
from reportgen.data.roles.identity import likely_id
from reportgen.data.roles.models import Output
from reportgen.data.roles.survey import Survey
from reportgen.data.sample import Dataset
from reportgen.data.screening import Incomplete
from reportgen.errors import DataError
from reportgen.read.loading import load_columns
from reportgen.read.opening import open_tables
from reportgen.report import silent
from reportgen.spec.fields import Context
from reportgen.spec.folder import Folder
from reportgen.spec.load import LoadedSpec, load_text
from reportgen.spec.model import NOT_USED, Stated, model_names
from reportgen.spec.yaml_text import as_yaml
from reportgen.starter import settings
from reportgen.starter.draft import Draft, FileEntry
from reportgen.wording import plural


def completed(draft: Draft, folder: Folder, *, name: str) -> tuple[str, list[str]]:
    """The spec's text, and the notices of its reading. `name` is the spec's, for messages."""
    trial = _Trial(draft, folder, name)
    try:
        if not trial.is_multilabel:
            trial.choose_models()
            trial.guess_scales()
        data = trial.read()
    except DataError as error:
        raise DataError(
            f"{error}\nNothing was written. To set a key, save this as {name}, add it, and run "
            f"`reportgen build {name}`:\n\n{textwrap.indent(trial.draft.text, '  ')}"
        ) from None
    roles = list(data.roles.values())
    # A column for each of many labels is better left to the names than written out.
    written = trial.draft if trial.is_multilabel else _written_out(trial.draft, roles, data)
    text = written.commented(settings.slice_candidates(roles[0]))
    left_out = [
        f"{name}: {plural(rows, 'row')} ({reason}) will be left out, by `missing: exclude`."
        for name, sample in data.samples.items()
        for reason, rows in sample.exclusions.items()
        if "missing" in trial.draft.settings
    ]
    return text, [*data.notices, *left_out]


class _Trial:
    """Each step leaves the `draft` more complete."""

    def __init__(self, draft: Draft, folder: Folder, name: str) -> None:
        self.draft, self.name = draft, name
        self.context = Context(folder=folder, vocabulary=pipeline.vocabulary())

    def _loaded(self) -> LoadedSpec:
        return load_text(self.draft.text, self.name, self.context)

    @property
    def is_multilabel(self) -> bool:
        return self._loaded().spec.is_multilabel

    def _plan(self) -> Plan:
        loaded = self._loaded()
        spec = loaded.spec
        self.tables = open_tables(
            sources(spec), loaded.folder, usual=spec, known=header_names(spec)
        )
        return plan(loaded, self.tables)

    def _set(self, key: str, line: str) -> None:
        self.draft = replace(self.draft, settings={**self.draft.settings, key: line})

    def choose_models(self) -> None:
        """A file with several outputs gets an entry for each."""
        models = self.draft.models
        stems = model_names([(None, model.file) for model in models])
        chosen = []
        for model, stem in zip(models, stems, strict=True):
            self.draft = replace(self.draft, models=[model])
            try:
                self._plan()
                chosen.append(replace(model, name=stem))
            except OpenChoice as choice:
                chosen += _one_for_each(model, choice, stem=stem, alone=len(models) == 1)
            finally:
                self.draft = replace(self.draft, models=models)
        self.draft = replace(self.draft, models=chosen)

    def guess_scales(self) -> None:
        planned = [sample.roles for sample in self._plan().samples]
        models = [
            replace(
                model,
                columns={**_id_of(roles), **model.columns},
                settings=[*settings.scale_lines(roles)],
            )
            for model, roles in zip(self.draft.models, planned, strict=True)
        ]
        self.draft = replace(self.draft, models=models)
        if order := next(filter(None, map(settings.class_order, planned)), None):
            self._set("classes", order)

    def read(self) -> Dataset:
        planned = self._plan()
        contents = load_columns(self.tables.values(), planned.requests, silent)
        while True:
            try:
                return dataset(self._loaded(), planned, contents)
            except UnclearPositive as error:
                comment = "guessed, as it is the rarer: the class to detect and to score"
                self._set("positive", f"{as_yaml(error.rarer)}  # {comment}")
            except Incomplete:
                self._set("missing", "exclude  # some rows are incomplete; the report counts them")


def _one_for_each(
    model: FileEntry, choice: OpenChoice, *, stem: str, alone: bool
) -> list[FileEntry]:
    """Each is named after what its columns' names share, else after its first column."""
    outputs = choice.outputs
    shared = [os.path.commonprefix(o.names).strip(" _.-") for o in outputs]  # noqa: RUF071
    telling = all(len(name) > 1 for name in shared) and len(set(shared)) == len(shared)
    own = shared if telling else [output.names[-1] for output in outputs]
    names = [stem] if len(outputs) == 1 else own if alone else [f"{stem} {name}" for name in own]
    truth = {"truth": choice.truth} if choice.truth else {}
    return [
        replace(model, name=name, columns=truth | output.as_stated)
        for name, output in zip(names, outputs, strict=True)
    ]


def _id_of(roles: Roles) -> dict[str, Stated]:
    name = None if "id" in roles.columns or roles.truth_table else likely_id(Survey(roles.table))
    return {"id": name} if name else {}


def _written_out(draft: Draft, found: Sequence[Roles], data: Dataset) -> Draft:
    """The draft with every role stated, so that it can be checked and does not shift."""
    models, truth_file = [], draft.truth_file
    for model, roles in zip(draft.models, found, strict=True):
        own = {role: ref.name for role, ref in roles.columns.items() if ref.table is roles.table}
        columns: dict[str, Stated] = {"id": own["id"]} if "id" in own else {}
        if truth_file is None:
            columns["truth"] = settings.truth_as_stated(roles)
        columns |= Output(prediction=own.get("prediction"), scores=roles.scores).as_stated
        models.append(replace(model, columns=columns, settings=[*settings.scale_lines(roles)]))
    if truth_file:
        key = {"id": found[0].truth_id.name} if found[0].truth_id else {}
        truth_file = replace(
            truth_file, columns=key | {"truth": settings.truth_as_stated(found[0])}
        )
    top = dict(draft.settings)
    if data.target is not None and "positive" not in top:
        top["positive"] = f"{as_yaml(data.classes[data.target])}  # guessed: the class to detect"
    unused = {role: name for role, name in draft.columns.items() if name == NOT_USED}
    return Draft(models=models, truth_file=truth_file, columns=unused, settings=top)
