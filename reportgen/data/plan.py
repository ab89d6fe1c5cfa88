"""Choose the columns to load, from the spec and each table's names and first rows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from reportgen.data import labels
from reportgen.data.groups import Attribute, holds_prose
from reportgen.data.roles import names, tags
from reportgen.data.roles.assign import assign
from reportgen.data.roles.chosen import Roles
from reportgen.data.roles.naming import OUTPUTS, Naming
from reportgen.data.roles.pending import NO_OUTCOMES_YET, without_outcomes
from reportgen.data.roles.survey import Survey
from reportgen.data.training import TrainingPlan, plan_training
from reportgen.errors import DataError
from reportgen.read.header import folded
from reportgen.read.table import Ref, Request, Table
from reportgen.results import DataNote
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import NOT_USED, Columns, Model, Source, Spec
from reportgen.spec.yaml_text import Location
from reportgen.wording import quoted

TRUTH, TRAINING = ("truth_file",), ("training_file",)


@dataclass(frozen=True, kw_only=True)
class SamplePlan:
    """Where one set of predictions will come from."""

    roles: Roles
    model: Model
    location: Location  # in the spec
    place: str  # the same, as an error names it
    slices: Mapping[str, Attribute]
    features: Mapping[str, Attribute]
    notes: Sequence[DataNote]

    @property
    def has_outcomes(self) -> bool:
        return "truth" in self.roles.columns


Owner = TypeVar("Owner", SamplePlan, TrainingPlan)  # of features


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`models` and `references` are by the model's name; typed counts need no plan."""

    models: Mapping[str, SamplePlan]
    references: Mapping[str, SamplePlan]
    beside: Mapping[tuple[str, str], SamplePlan]  # by the model's name and the sample's
    training: TrainingPlan | None

    @property
    def samples(self) -> list[SamplePlan]:
        """Those that have true labels."""
        return [own for own in self._every if own.has_outcomes]

    @property
    def texts(self) -> tuple[str, ...]:
        """The features that are read as their length."""
        found = (name for own in self.samples for name, f in own.features.items() if f.is_text)
        return tuple(dict.fromkeys(found))

    @property
    def _every(self) -> list[SamplePlan]:
        return [*self.models.values(), *self.references.values(), *self.beside.values()]

    @property
    def requests(self) -> list[Request]:
        return [
            *(a.request for sample in self.samples for a in sample.slices.values()),
            *(a.request for sample in self.samples for a in sample.features.values()),
            *(request for sample in self._every for request in sample.roles.requests),
            *(self.training.requests if self.training else ()),
        ]

    def with_roles(self, revised: Callable[[SamplePlan], Roles]) -> "Plan":
        models, references = (
            {name: replace(sample, roles=revised(sample)) for name, sample in samples.items()}
            for samples in (self.models, self.references)
        )
        beside = {
            key: replace(sample, roles=revised(sample)) if sample.has_outcomes else sample
            for key, sample in self.beside.items()
        }
        return replace(self, models=models, references=references, beside=beside)

    @property
    def notes(self) -> list[DataNote]:
        notes = [note for sample in self._every for note in sample.notes]
        return [*notes, *self.training.notes] if self.training else notes


def sources(spec: Spec) -> dict[Location, tuple[Source, str]]:
    """Everything to open, by its place in the spec, with the name that a frame goes by."""
    filed = _filed(spec)
    found: dict[Location, tuple[Source, str]] = {
        ("models", index): (model, name) for name, (index, model) in filed.items()
    }
    if spec.truth_file and filed:
        found[TRUTH] = (spec.truth_file, "truth")
    for name, (index, model) in filed.items():
        if model.reference_file:
            found["models", index, "reference_file"] = (
                model.reference_file,
                f"reference of {name}",
            )
        for label, source in model.samples.items():
            found["models", index, "samples", label] = (source, f"{label} of {name}")
    if spec.training_file:
        found[TRAINING] = (spec.training_file, "training")
    return found


def header_names(spec: Spec) -> set[str]:
    """The names that mark a row as the header, in any of the spec's files."""
    stated = names.header_names(spec.columns, *(entry.columns for entry in spec.tables))
    return stated | set(map(folded, spec.features))


def plan(loaded: LoadedSpec, tables: Mapping[Location, Table]) -> Plan:
    """`tables` are the opened `sources`."""
    spec, filed = loaded.spec, _filed(loaded.spec)
    surveys = {table: Survey(table) for table in tables.values()}
    namings = {
        location: Naming(
            survey=surveys[tables[location]],
            own=source.columns,
            shared=spec.columns,
            loaded=loaded,
            location=location,
        )
        for location, (source, _) in sources(spec).items()
    }
    own = [namings["models", index] for index, _ in filed.values()]
    users = Counter(naming.table for naming in own)
    models, references, beside = {}, {}, {}
    for name, (index, model) in filed.items():
        named, naming = model.model_copy(update={"name": name}), namings["models", index]
        models[name] = _sample(
            named, naming, namings.get(TRUTH), shared_file=users[naming.table] > 1
        )
        if reference := namings.get(("models", index, "reference_file")):
            references[name] = _sample(
                named, _inheriting(reference, model), None, shared_file=False
            )
        for label in model.samples:
            other = _inheriting(namings["models", index, "samples", label], model)
            beside[name, label] = _beside(models[name], other)
    if not spec.is_multilabel:  # there, a name can be a pattern
        _require_shared_outputs(own)
    _refuse_unpriced_counts(loaded)
    planned = Plan(models=models, references=references, beside=beside, training=None)
    for column in _sliced(spec):
        key = "protected" if column in (spec.protected or ()) else "slices"
        _require_somewhere(loaded, column, list(models.values()), key=key)
    for column in spec.features:
        _require_somewhere(loaded, column, [*models.values(), *references.values()], key="features")
    if TRAINING in namings:
        planned = replace(planned, training=plan_training(namings[TRAINING], spec.features))
    return _with_texts(planned)


def _with_texts(planned: Plan) -> Plan:
    """A feature that is text in one file is so in all, or its copies could not be found."""
    owners: list[SamplePlan | TrainingPlan] = [*planned.samples]
    owners += [planned.training] if planned.training else []
    texts = {name for own in owners for name, f in own.features.items() if holds_prose(f.ref)}

    def marked(own: Owner) -> Owner:
        features = {name: replace(f, is_text=name in texts) for name, f in own.features.items()}
        return replace(own, features=features)

    return Plan(
        models={name: marked(own) for name, own in planned.models.items()},
        references={name: marked(own) for name, own in planned.references.items()},
        beside={key: marked(own) for key, own in planned.beside.items()},
        training=planned.training and marked(planned.training),
    )


def _filed(spec: Spec) -> dict[str, tuple[int, Model]]:
    """The models that are not typed counts, with their positions."""
    everything = enumerate(zip(spec.model_names, spec.models, strict=True))
    return {name: (index, model) for index, (name, model) in everything if model.cells is None}


def _sliced(spec: Spec) -> list[str]:
    columns = [column for slicing in spec.slicings for column in slicing]
    return list(dict.fromkeys([*columns, *spec.deployment.shares]))


def _sample(model: Model, naming: Naming, truth: Naming | None, *, shared_file: bool) -> SamplePlan:
    spec = naming.loaded.spec
    declared = [
        *(labels.declared(spec.classes).aliases if spec.classes else ()),
        *filter(None, [spec.positive]),
    ]
    tables = [naming.table, truth.table] if truth else [naming.table]
    is_judged = naming.location[2:] == ()
    prices = _prices(naming.loaded, tables) if is_judged else {}
    if spec.is_multilabel:
        found, notes = tags.assign(naming, truth, shared_file=shared_file)
    else:
        found, notes = assign(
            naming, truth, classes=declared, shared_file=shared_file, prices=prices
        )
    sliced = _sliced(spec) if is_judged else []
    refs = {column: _found_in(tables, column) for column in [*sliced, *spec.features]}
    notes += [
        tables[-1].note(
            "inferred", f"There is no column {quoted(column)}, so it is not examined for this file."
        )
        for column, ref in refs.items()
        if ref is None
    ]
    return SamplePlan(
        roles=found,
        model=model,
        location=naming.location,
        place=naming.loaded.where(*naming.location),
        slices={c: Attribute(ref=ref, bins=spec.bins.get(c)) for c in sliced if (ref := refs[c])},
        features={c: Attribute(ref=ref) for c in spec.features if (ref := refs[c])},
        notes=notes,
    )


def _found_in(tables: Sequence[Table], column: str) -> Ref | None:
    return next((Ref(table, name) for table in tables if (name := table.find(column))), None)


def _prices(loaded: LoadedSpec, tables: Sequence[Table]) -> dict[str, Ref]:
    costs, found = loaded.spec.deployment.costs, {}
    for kind, column in costs.columns.items() if costs else ():
        if (ref := _found_in(tables, column)) is None:
            raise tables[-1].no_column(column, loaded.where("deployment", "costs", kind))
        found[kind] = ref
    return found


def _refuse_unpriced_counts(loaded: LoadedSpec) -> None:
    costs = loaded.spec.deployment.costs
    if costs and costs.columns and any(model.cells for model in loaded.spec.models):
        raise DataError(
            f"{loaded.where('deployment', 'costs')}: typed counts have no column of costs. Give "
            "each model a `file`, or write the costs as numbers."
        )


def _beside(judged: SamplePlan, naming: Naming) -> SamplePlan:
    """One of a model's `samples`."""
    if naming.own.truth == NOT_USED:
        roles = without_outcomes(naming, like=judged.roles)
        return SamplePlan(
            roles=roles,
            model=judged.model,
            location=naming.location,
            place=naming.loaded.where(*naming.location),
            slices={},
            features={},
            notes=(),
        )
    try:
        return _sample(judged.model, naming, None, shared_file=False)
    except DataError as error:
        if naming.table.find(judged.roles.columns["truth"].name):
            raise
        raise DataError(f"{error}\n{NO_OUTCOMES_YET}") from None


def _inheriting(reference: Naming, model: Model) -> Naming:
    """Another sample has the model's columns, though it may lack its ids, times and runs."""
    stated = reference.shared.model_dump(exclude_none=True) | model.columns.model_dump(
        exclude_none=True
    )
    lacking = [
        r for r in ("id", "time", "run") if r in stated and not reference.table.find(stated[r])
    ]
    return replace(
        reference, shared=Columns(**stated | dict.fromkeys([*lacking, "grade"], NOT_USED))
    )


def _require_shared_outputs(namings: Sequence[Naming]) -> None:
    """A column named for all models may be absent from some files, but not from every one."""
    for role in OUTPUTS:
        heirs = [n for n in namings if getattr(n.own, role) is None and n.named(role)]
        if (
            heirs
            and isinstance(heirs[0].stated(role), str)
            and not any(n.find(role) or n.unpacked(role) for n in namings)
        ):
            heirs[0].require(role)


def _require_somewhere(
    loaded: LoadedSpec, column: str, samples: Sequence[SamplePlan], *, key: str
) -> None:
    """A slice or feature must be in at least one file, and one with stated shares in all."""
    has_shares = column in loaded.spec.deployment.shares
    place = loaded.where("deployment", "shares", column) if has_shares else loaded.where(key)
    if not samples:
        raise DataError(
            f"{place}: typed counts have no columns. Give a model a `file`, or remove this."
        )
    lacking = [s.roles for s in samples if column not in s.slices and column not in s.features]
    if len(lacking) == len(samples) or (lacking and has_shares):
        raise (lacking[0].truth_table or lacking[0].table).no_column(column, place)
