"""The classes and the samples of a review in which each case has one label."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from reportgen.data import (
    abstention,
    answers,
    assemble,
    classes,
    deployment,
    labels,
    one_hot,
    tasks,
)
from reportgen.data.gathered import Gathered
from reportgen.data.labels import LabelColumn
from reportgen.data.matching import Matched, full_stop_hints, label_hints, matched
from reportgen.data.plan import Plan, SamplePlan
from reportgen.data.roles.chosen import ScoreColumns
from reportgen.data.roles.confirm import confirmed, with_score_understood
from reportgen.data.roles.pending import NO_OUTCOMES_YET
from reportgen.data.sample import Pending, Questioned, Sample
from reportgen.data.screening import Incomplete
from reportgen.data.spellings import spelling
from reportgen.data.tag_cells import WRITE_MULTILABEL
from reportgen.errors import DataError, listing
from reportgen.read.contents import Contents
from reportgen.read.numbers import NO_VALUE
from reportgen.results import DataNote, Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import Model


def gathered(loaded: LoadedSpec, plan: Plan, contents: Contents) -> Gathered:
    spec, exclude = loaded.spec, loaded.spec.missing == "exclude"
    plan, contents = _confirmed(loaded, plan, contents)
    rows = [matched(sample.roles, contents, ignore=spec.ignore_labels) for sample in plan.samples]
    tasks.refuse_lists(loaded, (column for own in rows for column in own.columns))
    joined_tags = tasks.tags_hint(loaded, [own.truth for own in rows])
    waiting = [own for own in plan.beside.values() if not own.has_outcomes]
    heard = answers.heard(
        loaded,
        [*(own.prediction for own in rows), *(_prediction(own, contents) for own in waiting)],
        contents,
        truths=[own.truth for own in rows],
        finds_strays=not joined_tags,  # of such labels, new combinations are to be expected
        scored=classes.scored_classes(plan.samples),
    )
    contents = heard.contents
    locations = [own.location for own in (*plan.samples, *waiting)]
    predictions = dict(zip(locations, heard.predictions, strict=True))
    rows_at = {
        at: replace(own, prediction=predictions[at])
        for at, own in zip(locations, rows, strict=False)
    }
    plan, settled, notes = _settled(loaded, plan, list(rows_at.values()), contents)
    k, notes = len(settled.classes.names), [*heard.notes, *notes]

    def assembled(own: SamplePlan) -> tuple[Sample, Questioned | None]:
        if own.has_outcomes:
            sample, more = assemble.from_file(
                own, rows_at[own.location], contents, settled, exclude=exclude
            )
        else:
            sample, more = assemble.pending(
                own, predictions[own.location], contents, settled, exclude=exclude
            )
        notes.extend(more)
        if not heard.may_abstain:
            return sample, None
        asked = abstention.questioned(sample, k, own)
        sample, more = abstention.answered(sample, asked, k, own)
        notes.extend(more)
        return sample, asked

    samples, questioned = {}, {}
    for index, (name, model) in enumerate(zip(spec.model_names, spec.models, strict=True)):
        if name in plan.models:
            with _offering_multilabel(is_likely=bool(joined_tags)):
                samples[name], asked = assembled(plan.models[name])
        else:
            samples[name], asked = _typed(model, settled, loaded.where("models", index)), None
        if heard.may_abstain:
            questioned[name] = asked or abstention.questioned(samples[name], k)
    references = {name: assembled(own)[0] for name, own in plan.references.items()}
    beside: dict[str, dict[str, Sample | Pending]] = {name: {} for name, _ in plan.beside}
    for (name, label), own in plan.beside.items():
        sample, _ = assembled(own if own.has_outcomes else _read_like(own, plan.models[name]))
        beside[name][label] = sample if own.has_outcomes else Pending.of(sample)
    if not heard.may_abstain:
        deployment.refuse_idle_capacity(loaded, k, samples.values())

    names = settled.classes.names
    in_order = tasks.order_hint(loaded, names, samples.values())
    hints = [*label_hints(spec, rows), *joined_tags, *in_order]
    hints += [] if spec.classes else full_stop_hints(list(rows_at.values()), names)
    return Gathered(
        plan=plan,
        task=tasks.task_of(loaded, names),
        settled=settled,
        samples=samples,
        questioned=questioned,
        references=references,
        beside=beside,
        outside=heard.outside,
        likely_task=Task.MULTILABEL if joined_tags else Task.ORDINAL if in_order else None,
        notes=notes,
        hints=hints,
    )


@contextmanager
def _offering_multilabel(*, is_likely: bool) -> Iterator[None]:
    """An empty cell among joined labels means no label, so leaving it out is poor advice."""
    try:
        yield
    except Incomplete as error:
        if not is_likely:
            raise
        hint = f"The labels look like several joined together. {WRITE_MULTILABEL}"
        raise DataError(f"{error}\n{hint} An empty cell then means no label.") from None


def _prediction(pending: SamplePlan, contents: Contents) -> LabelColumn | None:
    ref = pending.roles.columns.get("prediction")
    return LabelColumn(column=contents[ref], is_truth=False) if ref else None


def _settled(
    loaded: LoadedSpec, plan: Plan, rows: Sequence[Matched], contents: Contents
) -> tuple[Plan, classes.Settled, list[DataNote]]:
    """The classes, and the plan with each lone score understood by their number."""
    found, notes = classes.find(loaded, plan.samples, rows)
    if loaded.spec.task == "ordinal":
        found, more = tasks.ordered(loaded, found)
        notes += more
    plan = plan.with_roles(
        lambda own: with_score_understood(
            own.roles, contents, model=own.model, classes=len(found.names)
        )
    )
    settled, more = classes.settle(loaded, found, plan.samples, contents)
    return plan, settled, [*notes, *more]


def _read_like(pending: SamplePlan, judged: SamplePlan) -> SamplePlan:
    """Where all rows showed a model's score to be a confidence, it is one in every sample."""
    if not (judged.roles.scores.confidence and (name := pending.roles.scores.single)):
        return pending
    return replace(pending, roles=replace(pending.roles, scores=ScoreColumns(confidence=name)))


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
