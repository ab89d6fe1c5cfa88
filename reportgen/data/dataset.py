"""Everything that was loaded as one Dataset: classes, samples, and the notes on each table."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.data import classes, deployment, one_label, tagged
from reportgen.data.groups import MAX_SLICE_VALUES
from reportgen.data.keys import paired_hash
from reportgen.data.places import Places
from reportgen.data.plan import Plan
from reportgen.data.protected import protected_columns
from reportgen.data.sample import Dataset, Sample
from reportgen.data.training import training
from reportgen.errors import DataError, listing
from reportgen.read.contents import Contents
from reportgen.results import DataNote, Input
from reportgen.spec.load import LoadedSpec
from reportgen.spec.rules import EVERY
from reportgen.wording import joined


def dataset(loaded: LoadedSpec, plan: Plan, contents: Contents) -> Dataset:
    spec, seen = loaded.spec, None
    found = (tagged if spec.is_multilabel else one_label).gathered(loaded, plan, contents)
    plan, settled, samples, notes = found.plan, found.settled, found.samples, found.notes
    hints = [*(h for own in plan.samples for h in own.roles.hints), *found.hints]
    _check_intersections(loaded, samples.values())
    if plan.training:
        seen, more = training(plan.training, contents, exclude=spec.missing == "exclude")
        notes += more
    if typed := joined(name for name in samples if name not in plan.models):
        notes.insert(
            0, DataNote(source=classes.SPEC, kind="read", text=f"The counts typed for {typed}.")
        )
    every = [own.sample for own in found.questioned.values()] or list(samples.values())
    protected, more = protected_columns(spec)
    notes += more
    favourable = None
    if spec.favourable is not None:
        favourable = settled.classes.require(spec.favourable, loaded.where("favourable"))
    notices = [notice for table in contents.tables.values() for notice in table.notices]
    notices += [f"{hint.source}: {hint.text}" for hint in hints]
    return Dataset(
        task=found.task,
        classes=settled.classes.names,
        target=settled.target,
        class_shares=deployment.class_shares(loaded, settled, every[0]),
        population=deployment.population(loaded, samples),
        slicings=tuple(spec.slicings),
        samples=samples,
        protected=protected,
        favourable=favourable,
        questioned=found.questioned,
        references=found.references,
        beside=found.beside,
        outside=found.outside,
        likely_task=found.likely_task,
        texts=plan.texts,
        places={name: Places.of(own.roles, contents) for name, own in plan.models.items()},
        gated_classes=_gated_classes(loaded, settled, every),
        training=seen,
        notes=_by_source(plan, contents, [*hints, *notes]),
        inputs=_inputs(contents),
        notices=tuple(dict.fromkeys(notices)),
        roles={name: own.roles for name, own in plan.models.items()},
    )


def _gated_classes(
    loaded: LoadedSpec, settled: classes.Settled, samples: Collection[Sample]
) -> dict[str, tuple[int, ...]]:
    """Unless the spec lists it, a label that is only ever predicted is not among every class."""
    known, found = settled.classes, {}
    for position, gate in enumerate(loaded.spec.gates):
        if gate.label == EVERY and known.find(EVERY) is None:
            sizes = sum(sample.class_sizes(len(known.names)) for sample in samples)
            found[EVERY] = tuple(np.flatnonzero(sizes + bool(loaded.spec.classes)).tolist())
        elif gate.label is not None:
            place = loaded.where("gates", position, "class")
            found[gate.label] = (known.require(gate.label, place),)
    return found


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
