"""Decide which columns hold a model's labels and scores, where a case can have several labels."""

import re
from collections.abc import Collection, Sequence

from reportgen.data.roles import advice, identity, names
from reportgen.data.roles.assign import context_columns
from reportgen.data.roles.chosen import Roles, ScoreColumns, TagColumns
from reportgen.data.roles.naming import Naming
from reportgen.data.roles.survey import Survey
from reportgen.errors import DataError, listing, shown
from reportgen.read.table import Ref
from reportgen.read.unpacking import PREDICTED
from reportgen.results import DataNote
from reportgen.spec.model import Stated
from reportgen.wording import joined, plural, quoted

MARK = r"(?:[01](?:\.0*)?|true|false)"
MARKS_IN_A_CELL = rf"(?i)^[\[(]?\s*{MARK}(?:[,\s]+{MARK})+\s*[\])]?$"
BETWEEN_WORDS = re.compile(r"[_. :-]")
FORMS = {
    "truth": "the true labels. Name a column of lists or joined text, as in `columns: {truth: "
    'tags}`, or one for each label, as in `columns: {truth: "y_*"}`',
    "output": "the predictions or the scores. Name them, as in `columns: {prediction: guessed}` or "
    '`columns: {scores: "p_*"}`',
}


def assign(
    model: Naming, truth_file: Naming | None, *, shared_file: bool
) -> tuple[Roles, list[DataNote]]:
    """In a `shared_file`, columns that the spec does not name may be other models'."""
    home = truth_file or model
    own_id, truth_id, notes = identity.ids(model, truth_file)
    columns = {
        role: ref for role, ref in {"id": own_id, **context_columns(model, home)}.items() if ref
    }
    if model.named("count"):
        columns["count"] = Ref(model.table, model.require("count"))
    found = {
        "truth": _stated(home, "truth"),
        "prediction": _stated(model, "prediction"),
        "scores": _stated(model, "scores") or _stated(model, "score"),
    }
    stated = {role for role in found if found[role]}
    if shared_file and stated - {"truth"}:
        stated |= {"prediction", "scores"}
    taken = {ref.name for ref in filter(None, (*columns.values(), truth_id))}
    taken |= {name for own in found.values() for name in _columns(own)}
    for role in found:
        naming = home if role == "truth" else model
        is_off = naming.unused(role) or (role == "scores" and naming.unused("score"))
        if role not in stated and not is_off:
            found[role] = _by_name(naming, role, taken)
    found = _with_bare_names(found, model, home, taken)
    truth, prediction, scores = _by_content(found, model, home)
    notes += [
        (home if role == "truth" else model).table.note("inferred", _told(role, own))
        for role, own in (("truth", truth), ("prediction", prediction), ("scores", scores))
        if own and own != (_stated(home if role == "truth" else model, role))
    ]
    tags = {"truth": _tag_columns(home, truth)}
    if prediction:
        tags["prediction"] = _tag_columns(model, prediction)
    roles = Roles(
        table=model.table,
        truth_table=home.table if truth_file else None,
        columns={role: own.refs[0] for role, own in tags.items()} | columns,
        truth_id=truth_id,
        scores=ScoreColumns(lists=scores)
        if isinstance(scores, str)
        else ScoreColumns(by_class=scores),
        tags=tags,
    )
    return roles, notes


def _columns(stated: Stated | None) -> list[str]:
    if isinstance(stated, dict):
        return list(stated.values())
    return [stated] if isinstance(stated, str) else stated or []


def _stated(naming: Naming, role: str) -> Stated | None:
    if not naming.named(role):
        return None
    if several := naming.several(role) or naming.unpacked(role):
        return several
    name = str(naming.stated(role))
    if name.count("*") != 1 or naming.find(role):
        return naming.require(role)
    pattern = re.compile("(.+)".join(map(re.escape, name.split("*"))))
    matched = {fit[1]: own for own in naming.table.names if (fit := pattern.fullmatch(own))}
    return matched or naming.require(role)


def _role_of(words: str) -> str | None:
    """Of a column's name, or of what the names of one for each label share."""
    words = re.sub("(?i)tag", "label", words)
    usual = (role for role in ("truth", "prediction", "score") if names.is_usual(words, role))
    role = next(usual, None) or names.plain_role(words, ())
    return "scores" if role == "score" else role


def _stem(name: str) -> tuple[str, str] | None:
    """The longest start or end of a name that tells a role, and the label that is left."""
    cuts = [found.span() for found in BETWEEN_WORDS.finditer(name)]
    starts = [(name[:start], name[end:]) for start, end in reversed(cuts)]
    ends = [(name[end:], name[:start]) for start, end in cuts]
    return next(
        ((stem, label) for stem, label in (*starts, *ends) if label and _role_of(stem)), None
    )


def _by_name(naming: Naming, role: str, taken: Collection[str]) -> Stated | None:
    free = [name for name in naming.table.names if name not in taken]
    families: dict[str, dict[str, str]] = {}
    for name in free:
        if not _role_of(name) and (found := _stem(name)) and _role_of(found[0]) == role:
            families.setdefault(found[0], {})[found[1]] = name
    several = [own for own in families.values() if len(own) > 1]
    lone = [name for name in free if _role_of(name) == role]
    if len(several) > 1:
        raise DataError(
            f"{naming.table.label}: the columns like "
            f"{listing(_columns(own)[0] for own in several)} "
            f"could each be the {role}. Name one set by its pattern, as in `columns: "
            f'{{{role}: "a_*"}}`.'
        )
    if len(lone) > 1:
        raise advice.several_fit(naming.table, role, lone)
    return several[0] if several else next(iter(lone), None)


def _holds_marks(survey: Survey, name: str) -> bool:
    return survey.meanings(name) <= {"0", "1"}


def _with_bare_names(
    found: dict[str, Stated | None], model: Naming, home: Naming, taken: Collection[str]
) -> dict[str, Stated | None]:
    """Columns that are named after the labels alone are what the others leave open."""
    is_apart = home.table is not model.table
    known: Sequence[str] = next((list(own) for own in found.values() if isinstance(own, dict)), [])
    if not (known := known or list(model.loaded.spec.classes or ())) and is_apart:
        shared = (name for name in home.table.names if name not in taken and model.table.find(name))
        known = [name for name in shared if _holds_marks(home.survey, name)]

    def bare(naming: Naming) -> dict[str, str] | None:
        present = {label: label for label in known if label in naming.table.names}
        return present if known and len(present) == len(known) else None

    if not found["truth"]:
        found = found | {"truth": bare(home)}
    is_free = is_apart or found["truth"] != bare(model)
    if is_free and not (found["prediction"] or found["scores"]):
        found = found | {"prediction": bare(model)}
    return found


def _by_content(
    found: dict[str, Stated | None], model: Naming, home: Naming
) -> tuple[Stated, Stated | None, Stated | None]:
    """The truth, the prediction and the scores. What is called a prediction may hold scores."""
    truth, prediction, scores = found.values()
    if not truth or not (prediction or scores):
        table, what = (model.table, "output") if truth else (home.table, "truth")
        raise DataError(
            f"{table.label}: cannot tell which columns hold {FORMS[what]}. Its columns are "
            f"{listing(table.names)}."
        )
    if prediction == PREDICTED:
        raise DataError(
            f"{model.table.label}: rows score only some of the labels. Export a score for every "
            "label, or a list of the labels that are given."
        )
    if not scores and any(_holds_scores(model.survey, name) for name in _columns(prediction)):
        prediction, scores = None, prediction
    if home.table is model.table and (
        both := {*_columns(truth)} & {*_columns(prediction), *_columns(scores)}
    ):
        raise DataError(
            f"{model.table.label}: {shown(min(both))} is given as both the truth and the model's "
            "output. Name different columns, or narrow the pattern."
        )
    return truth, prediction, scores


def _holds_scores(survey: Survey, name: str) -> bool:
    cells = survey.table.head[name].drop_nulls()
    in_lists = cells.str.contains(r"^[\[(][-+\d.eE,\s]*\.\d*[1-9][-+\d.eE,\s]*[\])]$")
    return bool(len(cells) and in_lists.all()) or survey.holds_fractions(name)


def _tag_columns(naming: Naming, stated: Stated) -> TagColumns:
    table = naming.table
    if not isinstance(stated, str):
        labels = list(stated) if isinstance(stated, dict) else None
        return TagColumns(table=table, columns=_columns(stated), kind="mark", labels=labels)
    cells = table.head[stated].replace("", None).drop_nulls()
    widths = cells.str.count_matches(f"(?i){MARK}")
    are_marks = len(cells) and cells.str.contains(MARKS_IN_A_CELL).all() and widths.n_unique() == 1
    return TagColumns(table=table, columns=[stated], kind="marks" if are_marks else "cell")


def _told(role: str, stated: Stated) -> str:
    what = {"truth": "True labels", "prediction": "Predicted labels", "scores": "Scores"}[role]
    if isinstance(stated, str):
        return f"{what} are read from {quoted(stated)}."
    columns = _columns(stated)
    return (
        f"{what} are read from {plural(len(columns), 'column')}: {joined(map(quoted, columns), 2)}."
    )
