"""Everything that was loaded as one Dataset: classes, samples, and the notes on each table."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.data import assemble, classes, deployment, labels, one_hot
from reportgen.data.groups import MAX_SLICE_VALUES
from reportgen.data.keys import paired_hash
from reportgen.data.matching import full_stop_hints, label_hints, matched
from reportgen.data.plan import Plan, SamplePlan
from reportgen.data.protected import protected_columns
from reportgen.data.roles.chosen import ScoreColumns
from reportgen.data.roles.confirm import confirmed, with_score_understood
from reportgen.data.roles.pending import NO_OUTCOMES_YET
from reportgen.data.sample import Dataset, Pending, Sample
from reportgen.data.spellings import spelling
from reportgen.data.training import training
from reportgen.errors import DataError, listing
from reportgen.read.contents import Contents
from reportgen.read.numbers import NO_VALUE
from reportgen.results import DataNote, Input
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import Model
from reportgen.spec.rules import EVERY
from reportgen.stats.arrays import tally
from reportgen.wording import joined


def dataset(loaded: LoadedSpec, plan: Plan, contents: Contents) -> Dataset:
    spec, exclude = loaded.spec, loaded.spec.missing == "exclude"
    plan, contents = _confirmed(loaded, plan, contents)
    rows = [matched(sample.roles, contents, ignore=spec.ignore_labels) for sample in plan.samples]
    found, notes = classes.find(loaded, plan.samples, rows)
    plan = plan.with_roles(
        lambda own: with_score_understood(
            own.roles, contents, model=own.model, classes=len(found.names)
        )
    )
    settled, more = classes.settle(loaded, found, plan.samples, contents)
    notes += more
    hints = [*(h for own in plan.samples for h in own.roles.hints), *label_hints(spec, rows)]
    hints += [] if spec.classes else full_stop_hints(rows, found.names)
    rows_at = {own.location: each for own, each in zip(plan.samples, rows, strict=True)}

    def assembled(own: SamplePlan) -> Sample:
        sample, more = assemble.from_file(
            own, rows_at[own.location], contents, settled, exclude=exclude
        )
        notes.extend(more)
        return sample

    samples, seen = {}, None
    for index, (name, model) in enumerate(zip(spec.model_names, spec.models, strict=True)):
        if name in plan.models:
            samples[name] = assembled(plan.models[name])
        else:
            samples[name] = _typed(model, settled, loaded.where("models", index))
    _check_intersections(loaded, samples.values())
    references = {name: assembled(own) for name, own in plan.references.items()}
    beside: dict[str, dict[str, Sample | Pending]] = {name: {} for name, _ in plan.beside}
    for (name, label), own in plan.beside.items():
        if own.has_outcomes:
            beside[name][label] = assembled(own)
            continue
        own = _read_like(own, plan.models[name])
        beside[name][label], more = assemble.pending(own, contents, settled, exclude=exclude)
        notes += more
    if plan.training:
        seen, more = training(plan.training, contents, exclude=exclude)
        notes += more
    if typed := joined(name for name in samples if name not in plan.models):
        notes.insert(
            0, DataNote(source=classes.SPEC, kind="read", text=f"The counts typed for {typed}.")
        )
    protected, more = protected_columns(spec)
    notes += more
    favourable = None
    if spec.favourable is not None:
        favourable = settled.classes.require(spec.favourable, loaded.where("favourable"))
    notices = [notice for table in contents.tables.values() for notice in table.notices]
    notices += [f"{hint.source}: {hint.text}" for hint in hints]
    return Dataset(
        classes=settled.classes.names,
        target=settled.target,
        class_shares=deployment.class_shares(loaded, settled, next(iter(samples.values()))),
        population=deployment.population(loaded, samples),
        slicings=tuple(spec.slicings),
        samples=samples,
        protected=protected,
        favourable=favourable,
        references=references,
        beside=beside,
        gated_classes=_gated_classes(loaded, settled, samples.values()),
        training=seen,
        notes=_by_source(plan, contents, [*hints, *notes]),
        inputs=_inputs(contents),
        notices=tuple(dict.fromkeys(notices)),
        roles={name: own.roles for name, own in plan.models.items()},
    )


def _read_like(pending: SamplePlan, judged: SamplePlan) -> SamplePlan:
    """Where all rows showed a model's score to be a confidence, it is one in every sample."""
    if not (judged.roles.scores.confidence and (name := pending.roles.scores.single)):
        return pending
    return replace(pending, roles=replace(pending.roles, scores=ScoreColumns(confidence=name)))


def _gated_classes(
    loaded: LoadedSpec, settled: classes.Settled, samples: Collection[Sample]
) -> dict[str, tuple[int, ...]]:
    """Unless the spec lists it, a label that is only ever predicted is not among every class."""
    known, found = settled.classes, {}
    for position, gate in enumerate(loaded.spec.gates):
        if gate.label == EVERY and known.find(EVERY) is None:
            sizes = sum(tally(sample.truth, len(known.names)) for sample in samples)
            found[EVERY] = tuple(np.flatnonzero(sizes + bool(loaded.spec.classes)).tolist())
        elif gate.label is not None:
            place = loaded.where("gates", position, "class")
            found[gate.label] = (known.require(gate.label, place),)
    return found


def _refuse_empty_outcomes(plan: Plan, contents: Contents) -> None:
    for own in plan.beside.values():
        if own.has_outcomes:
            truth = contents[own.roles.columns["truth"]]
            if all(spelling(level) in NO_VALUE for level in truth.labels.levels):
                raise truth.error(0, f"no row has a true label. {NO_OUTCOMES_YET}")


def _confirmed(loaded: LoadedSpec, plan: Plan, contents: Contents) -> tuple[Plan, Contents]:
    """The roles as all rows bear them out, and the contents with any one-hot truth as labels."""
    spec = loaded.spec
    listed = labels.declared(spec.classes).names if spec.classes else ()
    for sample in plan.samples:
        contents = one_hot.with_labels(sample.roles, contents, listed=listed)
    _refuse_empty_outcomes(plan, contents)
    plan = plan.with_roles(
        lambda own: confirmed(own.roles, contents, model=own.model, positive=spec.positive)
    )
    return plan, contents


def _by_source(plan: Plan, contents: Contents, later: Sequence[DataNote]) -> tuple[DataNote, ...]:
    """Each note once: table by table, in the order of the steps, and then those on the spec."""
    tables = contents.tables.values()
    order = list(dict.fromkeys([*(table.label for table in contents.tables), classes.SPEC]))
    notes = [
        *(table.summary for table in tables),
        *plan.notes,
        *(n for table in tables for n in table.notes),
        *later,
    ]
    return tuple(sorted(dict.fromkeys(notes), key=lambda note: order.index(note.source)))


def _inputs(contents: Contents) -> tuple[Input, ...]:
    """Each file once, with the rows of all the sheets that were read."""
    by_sheet = {
        (table.parts[0].sheet, file.path): file
        for table, loaded in contents.tables.items()
        for file in loaded.inputs
    }
    found: dict[str, Input] = {}
    for file in by_sheet.values():
        earlier = found.get(file.path, replace(file, rows=0))
        found[file.path] = replace(file, rows=(earlier.rows or 0) + (file.rows or 0))
    return tuple(found.values())


def _typed(model: Model, settled: classes.Settled, place: str) -> Sample:
    cells, names = model.cells or [], settled.classes.names
    if len(cells) != len(names):
        raise DataError(
            f"{place}: these counts are for {len(cells)} classes, but there are {len(names)} "
            f"({listing(names, 8)}). Give a `matrix` of that size."
        )
    if model.counts:
        return assemble.from_matrix(cells, [0, 1])
    if settled.listed is None:
        raise DataError(
            f"{place}: a matrix beside files needs the order of its rows. List "
            f"{listing(names, 8)} under `classes`."
        )
    return assemble.from_matrix(cells, [names.index(name) for name in settled.listed])


def _check_intersections(loaded: LoadedSpec, samples: Iterable[Sample]) -> None:
    for sample in samples:
        for slicing in loaded.spec.slicings:
            factors = [sample.slices[column] for column in slicing if column in sample.slices]
            if np.prod([float(len(f.levels)) for f in factors]) <= MAX_SLICE_VALUES:
                continue
            keys = np.zeros(len(sample), np.int64)
            for factor in factors:
                keys = paired_hash(keys, factor.codes)
            if (count := len(np.unique(keys))) > MAX_SLICE_VALUES:
                raise DataError(
                    f"{loaded.where('slices')}: {listing(slicing)} together make {count:,} groups; "
                    f"the limit is {MAX_SLICE_VALUES:,}. Use fewer columns or coarser values."
                )
