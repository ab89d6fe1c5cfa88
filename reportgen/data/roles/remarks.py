"""What the reader is told of the roles: why a column was chosen, and what was passed over."""

from collections.abc import Sequence

from reportgen.data.roles import names
from reportgen.data.roles.models import Output, Search
from reportgen.data.roles.naming import Naming
from reportgen.data.roles.truth import TruthColumn
from reportgen.results import DataNote
from reportgen.wording import joined, quoted

SPLITS = ({"train", "test"}, {"training", "test"}, {"training", "testing"}, {"train", "valid"})


def on_truth(home: Naming, truth: TruthColumn) -> list[DataNote]:
    if truth.one_hot:
        text = f"The truth is one-hot, in {joined(map(quoted, truth.columns), 3)}."
    elif truth.basis and not truth.guessed:
        text = f"The truth column is {quoted(truth.name)}, {truth.basis}."
    else:
        return []
    return [home.table.note("inferred", text)]


def on_output(model: Naming, output: Output, stated: Output) -> list[DataNote]:
    notes, scores, prediction = [], output.scores, output.prediction
    # Beside scores, a prediction without a usual name has its note once they bear it out.
    settled = names.is_usual(prediction or "", "prediction") or not scores or scores.confidence
    if prediction and settled and not stated.prediction and len(model.table.names) > 1:
        notes.append(model.by_name("prediction", prediction))
    if stated.scores or not scores:
        return notes
    first, listed = scores.names[0], joined(map(quoted, scores.names), 3)
    if names.is_usual(first, "score") and not scores.by_class:
        notes.append(model.by_name("score", first))
    elif names.is_usual(first, "prediction") and not scores.by_class:
        notes.append(read_as_scores(model, first))
    elif _in_names(output):
        text = f"Scores are read from {listed}, by the class in the name."
        notes.append(model.table.note("inferred", text))
    elif isinstance(scores.by_class, dict):
        text = f"Scores are read from {listed}, each for the class predicted where it is highest."
        notes.append(model.table.note("inferred", text))
    else:
        notes.append(model.table.note("inferred", f"Scores are read from {listed}."))
    return notes


def _in_names(output: Output) -> bool:
    by_class = output.scores.by_class
    if isinstance(by_class, dict):
        return all(label in name for label, name in by_class.items())
    return bool(output.scores.single and names.class_in_name(output.scores.single))


def on_absent(model: Naming, absent: Sequence[str]) -> list[DataNote]:
    return [
        model.table.note(
            "inferred",
            f"There is no {role} column {quoted(str(model.stated(role)))}, so this file is read "
            "without.",
        )
        for role in absent
    ]


def read_as_scores(model: Naming, name: str) -> DataNote:
    return model.table.note("inferred", f"{quoted(name)} holds fractions, so it is read as scores.")


def hints(
    model: Naming,
    home: Naming,
    truth: TruthColumn,
    output: Output,
    *,
    search: Search,
    stated: Output,
) -> tuple[DataNote, ...]:
    """What the user should check: guesses, and columns that look useful but are not used."""
    texts = []
    if not output.scores and model.stated("score") is None:
        texts += _unused_scores(search)
    if not output.prediction and model.stated("prediction") is None:
        texts += [
            f"{quoted(name)} looks like a prediction but is not used. To use it, name it as "
            "columns.prediction."
            for name in search.hinted_predictions()[:1]
        ]
    texts += [
        f"{quoted(name)} seems to mark training rows too, and they are reviewed with the rest. "
        "Export only the test rows."
        for name in search.survey.label_columns
        if name in search.free and any(split <= search.survey.meanings(name) for split in SPLITS)
    ]
    found = [model.table.note("inferred", text) for text in texts]
    if truth.guessed:
        text = f"The truth column is {quoted(truth.name)}, {truth.basis}."
        found.insert(0, home.table.note("inferred", text))
    return tuple(found)


def _unused_scores(search: Search) -> list[str]:
    for family in search.families:
        return [
            f"{joined(map(quoted, family.columns), 3)} look like scores but are not used. To use "
            "them, give each one's class under columns.scores."
        ]
    unused = [quoted(name) for output in search.hinted_scores() for name in output.names]
    if len(unused) > 1:
        return [
            f"{joined(unused, 3)} look like scores but are not used. To use one, name it as "
            "columns.score."
        ]
    return [
        f"{name} looks like a score but is not used. To use it, name it as columns.score, or as "
        "columns.confidence if it belongs to the predicted class."
        for name in unused
    ]
