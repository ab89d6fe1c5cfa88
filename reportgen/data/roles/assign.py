"""Decide which column plays which role for one model, from the spec and the first rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from reportgen.data import tag_cells
from reportgen.data.roles import advice, doubts, identity, names, remarks
from reportgen.data.roles import truth as truths
from reportgen.data.roles.chosen import Roles, ScoreColumns
from reportgen.data.roles.models import Output, Search, outputs_in
from reportgen.data.roles.naming import OUTPUTS, Naming
from reportgen.data.roles.survey import alike
from reportgen.data.roles.truth import TruthColumn
from reportgen.data.spellings import meaning
from reportgen.errors import DataError, listing, shown
from reportgen.read.table import Ref
from reportgen.results import DataNote

CONTEXT = ("weight", "time", "run", "cluster", "grade")


class OpenChoice(DataError):
    """A table seems to hold these models, but a build takes none of them unasked."""

    def __init__(self, message: str, *, outputs: Sequence[Output], truth: str | None) -> None:
        super().__init__(message)
        self.outputs, self.truth = outputs, truth  # the truth, if it is one column beside them


def assign(
    model: Naming,
    truth_file: Naming | None,
    *,
    classes: Collection[str],
    shared_file: bool,
    prices: Mapping[str, Ref],
) -> tuple[Roles, list[DataNote]]:
    """`classes` are the declared ones. In a `shared_file`, other columns are other models'.

    `prices` are the columns of costs, by the kind of mistake.
    """
    table, home, apart = model.table, truth_file or model, truth_file is not None
    stated, absent = _stated_output(model)
    truth = truths.by_name(home, apart=apart, besides=[] if apart else stated.names)
    own_id, truth_id, id_notes = identity.ids(model, truth_file)
    context = context_columns(model, home)
    _refuse_lists(home, truth)
    columns = {role: ref for role, ref in {"id": own_id, **context, **prices}.items() if ref}
    taken = [ref.name for ref in columns.values() if ref.table is table]

    searched = partial(_search, model, home, classes=classes, taken=[*taken, *stated.names])
    search = searched(truth)
    stated, content_notes = _by_content(model, stated, search)
    found_by = partial(
        _outputs, model, stated=stated, absent=absent, shared_file=shared_file, has_id=bool(own_id)
    )
    outputs = found_by(search)
    if truth is None or _is_index_of_another(truth, search, outputs):
        taken_there = [ref.name for ref in [*columns.values(), truth_id] if ref]
        truth = _truth_beside(outputs, model, home, classes=classes, taken=taken_there)
        search = searched(truth)
        outputs = found_by(search)
    beside = None if apart or truth.one_hot else truth.name
    if outputs and not truth.sure:
        question = advice.not_found(home.table, "the true label", "truth")
        raise OpenChoice(str(question), outputs=outputs, truth=beside)
    output = _only_one(model, outputs, search, absent=absent, truth=beside)
    _check_apart(model, home, truth, output)

    columns = {"truth": Ref(home.table, truth.name), **columns}
    if output.prediction:
        columns["prediction"] = Ref(table, output.prediction)
    count, count_notes = identity.count(model, columns, output.scores, joins_truth=apart)
    if count:
        columns["count"] = Ref(table, count)
    identity.refuse_stacked(model, columns)
    roles = Roles(
        table=table,
        truth_table=home.table if apart else None,
        columns=columns,
        truth_id=truth_id,
        scores=output.scores,
        one_hot=truth.one_hot,
        doubts=doubts.left_open(model, home, truth, output, search=search, stated=stated),
        may_be_confidence=not model.unused("confidence"),
        hints=remarks.hints(model, home, truth, output, search=search, stated=stated),
    )
    if shared_file:
        roles = replace(roles, hints=())
    notes = [*remarks.on_truth(home, truth), *id_notes, *remarks.on_output(model, output, stated)]
    return roles, [*notes, *remarks.on_absent(model, absent), *content_notes, *count_notes]


def _search(
    model: Naming,
    home: Naming,
    truth: TruthColumn | None,
    *,
    classes: Collection[str],
    taken: Collection[str],
) -> Search:
    """A search of the model's other columns. Until the truth is found, any labels may be its."""
    survey, own_truth = model.survey, truth.columns if truth and home.table is model.table else []
    free = [name for name in model.table.names if name not in (*taken, *own_truth)]
    if truth is None:
        labels = []
        vocabularies = [
            *(s.meanings(name) for s in {survey, home.survey} for name in s.label_columns),
            *truths.one_hot_names(home.survey),
            set(map(meaning, classes)),
        ]
    else:
        written = (truth.one_hot.classes or ()) if truth.one_hot else home.survey.labels(truth.name)
        labels = [*written, *classes]
        predicted = (name for name in free if names.is_usual(name, "prediction"))
        vocabularies = [
            set(map(meaning, labels)),
            *(survey.meanings(name) for name in predicted if name in survey.label_columns),
        ]
    return Search(survey=survey, free=free, truth=labels, vocabularies=vocabularies)


def _refuse_lists(home: Naming, truth: TruthColumn | None) -> None:
    """Before the other columns are looked at, since lists of predictions would mislead that."""
    if truth and not (truth.one_hot or home.loaded.spec.classes):
        cells = home.survey.factor(truth.name).levels
        if tag_cells.are_lists(cells):
            raise DataError(
                f"{home.table.label}, column {shown(truth.name)}: the cells are lists, and not "
                f"one label each. {tag_cells.WRITE_MULTILABEL}"
            )


def context_columns(model: Naming, home: Naming) -> dict[str, Ref | None]:
    return {role: _context(role, [model, home]) for role in CONTEXT}


def _context(role: str, files: list[Naming]) -> Ref | None:
    """A column that may be in either the model's file or the truth file."""
    for naming in files:
        if name := naming.find(role):
            return Ref(naming.table, name)
    return next((Ref(n.table, n.require(role)) for n in files if n.named(role)), None)


def _stated_output(model: Naming) -> tuple[Output, list[str]]:
    """What the spec names, and the roles that it names for all models but this file lacks."""
    by_class = model.several("scores") or model.unpacked("scores") or model.unpacked("score")
    lone = [role for role in OUTPUTS if model.named(role) and isinstance(model.stated(role), str)]
    lone = [role for role in lone if not model.unpacked(role)]
    absent = [role for role in lone if getattr(model.own, role) is None and not model.find(role)]
    found = {role: model.require(role) for role in lone if role not in absent}
    score = found.get("score")
    if score and "scores" not in found and not model.survey.holds_lists(score):
        scores = ScoreColumns(single=score)
    elif by_class or "scores" in found or score:
        scores = ScoreColumns(lists=found.get("scores") or score, by_class=by_class)
    else:
        scores = ScoreColumns(confidence=found.get("confidence"))
    return Output(prediction=found.get("prediction"), scores=scores), absent


def _by_content(model: Naming, stated: Output, search: Search) -> tuple[Output, list[DataNote]]:
    """A column that the spec calls the prediction may hold scores."""
    name = stated.prediction
    if name is None or model.unused("score") or not search.holds_scores(name):
        return stated, []
    if stated.scores:
        raise DataError(
            f"{model.table.label}: the prediction column {shown(name)} holds scores, not "
            f"labels. Name a column of labels, or write {advice.setting(prediction='none')}."
        )
    in_lists = model.survey.holds_lists(name)
    scores = ScoreColumns(lists=name) if in_lists else ScoreColumns(single=name)
    return Output(scores=scores), [remarks.read_as_scores(model, name)]


def _outputs(
    model: Naming,
    search: Search,
    stated: Output,
    *,
    absent: Sequence[str],
    shared_file: bool,
    has_id: bool,
) -> list[Output]:
    is_open = {
        "prediction": model.stated("prediction") is None,
        "score": all(model.stated(role) is None for role in ("score", "scores"))
        and not model.named("confidence"),
    }
    if shared_file and stated.names:
        return [stated]
    found = outputs_in(search, stated, open_roles=[role for role in is_open if is_open[role]])
    if any(output.sure for output in found):
        return found
    # A file that has nothing else holds the output. A mistyped name lets no other column stand in.
    width = len(model.table.names)
    alone = len(search.free) == 1 == width - has_id and (width == 1 or not absent)
    if alone and not stated.names:
        return [search.sole_output()]
    return [] if absent else found


def _is_index_of_another(truth: TruthColumn, search: Search, outputs: Sequence[Output]) -> bool:
    """A "label" may be the code of a column of words, while the model predicts the words."""
    survey, predictions = search.survey, [o.prediction for o in outputs if o.prediction]
    if not (truth.basis and truth.name in survey.label_columns and len(predictions) == 1):
        return False
    predicted = survey.meanings(predictions[0])
    if not predicted.isdisjoint(map(meaning, search.truth)):
        return False
    others = (n for n in survey.label_columns if n in search.free and n != predictions[0])
    return any(
        alike(survey.meanings(name), predicted) and survey.renames(name, truth.name)
        for name in others
    )


def _truth_beside(
    outputs: Sequence[Output],
    model: Naming,
    home: Naming,
    *,
    classes: Collection[str],
    taken: Collection[str],
) -> TruthColumn:
    """The truth, where no name gives it away. A copy of a prediction is never taken for it."""
    labels = set(map(meaning, classes))
    for output in outputs:
        labels |= model.survey.meanings(output.prediction) if output.prediction else set()
        if isinstance(output.scores.by_class, dict):
            labels |= set(map(meaning, output.scores.by_class))
    used = [name for output in outputs for name in output.names]
    apart = home.table is not model.table
    free = [name for name in home.table.names if name not in taken and (apart or name not in used)]
    if not apart:
        free = [name for name in free if not doubts.repeats_output(model.survey, name, outputs)]
    about = [*used, *(output.stem for output in outputs)]
    return truths.by_content(home, apart=apart, free=free, labels=labels, about=about)


def _only_one(
    model: Naming,
    outputs: Sequence[Output],
    search: Search,
    *,
    absent: Sequence[str],
    truth: str | None,
) -> Output:
    table = model.table
    if len(outputs) == 1 and outputs[0].sure:
        if outputs[0].scores.confidence and not outputs[0].prediction:
            raise advice.not_found(
                table, "the prediction that the confidence is in", "prediction", search.alike_truth
            )
        return outputs[0]
    for role in absent:
        model.require(role)
    if not outputs:
        raise _no_output(model, search)
    if len(outputs) > 1:
        candidates = listing(output.names[-1] for output in outputs)
        problem = f"{candidates} could each be the model's output."
        more = " If each is a model, `reportgen init` on the file writes a spec with all of them."
    else:
        problem = "cannot tell which column holds the prediction or the score."
        problem += f" Its columns are {listing(table.names)}."
        more = ""
    choices = ", or ".join(advice.setting(**output.as_stated) for output in outputs[:8])
    raise OpenChoice(
        f"{table.label}: {problem} Name the output, as in {choices}.{more}",
        outputs=outputs,
        truth=truth,
    )


def _no_output(model: Naming, search: Search) -> DataError:
    for family in search.families if model.stated("score") is None else ():
        pairs = ", ".join(f"CLASS: {name}" for name in family.columns[:4])
        return DataError(
            f"{model.table.label}: {listing(family.columns, 8)} seem to be scores, but their names "
            f"do not say which class each is for. Write `columns: {{scores: {{{pairs}}}}}`, each "
            f"CLASS one of {listing(sorted(set(search.truth)), 8)}."
        )
    return advice.not_found(model.table, "the prediction or the score", "prediction")


def _check_apart(model: Naming, home: Naming, truth: TruthColumn, output: Output) -> None:
    if truth.rival and not doubts.is_the_prediction(model.survey, truth.rival, output):
        rivals = [name for name in home.table.names if name in (truth.name, truth.rival)]
        raise advice.several_fit(home.table, "truth", rivals)
    if home.table is model.table and (both := set(truth.columns) & set(output.names)):
        raise DataError(
            f"{model.table.label}: {shown(min(both))} is given as both the truth and the model's "
            "output. Name two different columns."
        )
