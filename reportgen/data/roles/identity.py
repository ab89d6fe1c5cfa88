"""What a row stands for: its id, and how many cases it holds."""

from collections.abc import Mapping

from reportgen.data.roles import advice, names
from reportgen.data.roles.chosen import ScoreColumns
from reportgen.data.roles.naming import Naming
from reportgen.data.roles.survey import Survey, common_key, looks_aggregated
from reportgen.errors import DataError, shown
from reportgen.read.header import folded
from reportgen.read.table import Ref
from reportgen.results import DataNote
from reportgen.wording import quoted

ROWS_PER_ID = 20  # with more, a column named "id" is something else
FOLD = r"^(Fold|Resample|Repeat|Bootstrap|Slice)\d+"  # tidymodels calls its folds "id"
ROW_NUMBERS = ("rowindex", "row", "rowids")  # in caret, tidymodels and mlr3


def ids(model: Naming, truth: Naming | None) -> tuple[Ref | None, Ref | None, list[DataNote]]:
    """The id column of the model's file, and of the truth file."""
    own, own_notes = _id(model)
    theirs, their_notes = _id(truth) if truth else (None, [])
    unsettled = not (own and theirs) and model.stated("id") is None
    if truth and unsettled and (key := common_key(model.survey, truth.survey)):
        own, theirs, own_notes, their_notes = key, truth.table.find(key), [], []
    if truth and own and not theirs and truth.stated("id") is None and own in truth.table.names:
        theirs = None if truth.table.headless else own
    return (
        Ref(model.table, own) if own else None,
        Ref(truth.table, theirs) if truth and theirs else None,
        own_notes + their_notes,
    )


def _id(naming: Naming) -> tuple[str | None, list[DataNote]]:
    head = naming.table.head
    if head.width == 1:
        return None, []
    if naming.named("id"):
        return naming.require("id"), []
    called = [name for name in head.columns if names.is_usual(name, "id")]
    recurring = [name for name in called if head[name].n_unique() * ROWS_PER_ID < head.height]
    return naming.usual("id", [*recurring, *_folds(naming.survey, called)])


def _folds(survey: Survey, columns: list[str]) -> list[str]:
    head = survey.table.head
    return [name for name in columns if head[name].str.contains(FOLD).all(ignore_nulls=False)]


def likely_id(survey: Survey) -> str | None:
    """A column such as "txn", which `init` puts forward. A build uses only "id" unasked."""
    hinted = (name for name in survey.table.names if names.hints_at(name, "id"))
    return next((name for name in hinted if survey.is_key(name)), None)


def count(
    model: Naming, columns: Mapping[str, Ref], scores: ScoreColumns, *, joins_truth: bool
) -> tuple[str | None, list[DataNote]]:
    if model.named("count"):
        return model.require("count"), []
    table = model.table
    used = [ref.name for ref in columns.values()] + scores.plain
    found = [name for name in table.names if names.is_usual(name, "count") and name not in used]
    found = [name for name in found if not scores or folded(name) == "count"]
    if len(found) != 1 or model.stated("count") is not None:
        return None, []
    if "id" in columns or joins_truth or not looks_aggregated(model.survey, found[0], used):
        text = f"Each row is one case: {quoted(found[0])} is not used as a count."
        return None, [table.note("inferred", text)]
    return found[0], [model.by_name("count", found[0])]


def refuse_stacked(model: Naming, columns: Mapping[str, Ref]) -> None:
    """Tuning saves each case's prediction once for every setting tried, which is several models."""
    head = model.table.head
    numbers = [name for name in head.columns if folded(name) in ROW_NUMBERS]
    if not numbers or model.stated("id") is not None or "run" in columns:
        return
    folds = _folds(model.survey, head.columns)
    if folds and head.select(numbers[0], *folds).is_duplicated().sum() > head.height / 2:
        raise DataError(
            f"{model.table.label}: {shown(numbers[0])} recurs within each {shown(folds[0])}, so "
            "the file seems to hold the predictions of several tuning settings, one below another. "
            "Export only those of the chosen setting. To review them all as one model, write "
            f"{advice.setting(cluster=numbers[0], id='none')}."
        )
