"""Where the first rows allow a second reading: the truth may be a prediction, or the reverse."""

from collections.abc import Sequence

from reportgen.data.roles import evidence, names
from reportgen.data.roles.chosen import Doubts
from reportgen.data.roles.models import Output, Search
from reportgen.data.roles.naming import Naming
from reportgen.data.roles.survey import Survey
from reportgen.data.roles.truth import TruthColumn, related

MOST_TRIED = 5  # columns that are loaded only to see whether the score is the confidence in them
SOME_SKILL = 0.6  # a ROC AUC


def left_open(
    model: Naming,
    home: Naming,
    truth: TruthColumn,
    output: Output,
    *,
    search: Search,
    stated: Output,
) -> Doubts:
    survey, beside = model.survey, home.table is model.table and not truth.one_hot
    unstated = beside and bool(truth.basis)
    in_doubt = unstated and not truth.rival and (truth.guessed or names.is_two_faced(truth.name))
    look_alikes = [name for name in search.alike_truth if name not in output.names]
    prediction = output.prediction
    unusual = prediction and not (stated.prediction or names.is_usual(prediction, "prediction"))
    may_be_confidence = not prediction and model.stated("prediction") is None
    tried = look_alikes if may_be_confidence and not model.unused("confidence") else []
    confident_in = [
        name
        for name in tried
        if _is_confident_in(survey, name, output, truth=truth.name if beside else None)
    ]
    return Doubts(
        truth=in_doubt,
        look_alikes=tuple(look_alikes) if in_doubt else (),
        related=in_doubt and any(related(survey, truth.name, name) for name in look_alikes),
        prediction=bool(unusual and output.scores and not output.scores.confidence),
        confident_in=tuple(confident_in[:MOST_TRIED]),
    )


def _is_confident_in(survey: Survey, name: str, output: Output, *, truth: str | None) -> bool:
    """Whether the score, read as the confidence in this column, ranks the cases better."""
    if not output.scores.single:
        return False
    labels, score = survey.factor(name), survey.numbers(output.scores.single)
    if not evidence.could_be_confidence(evidence.spreads(labels, score), survey.rows):
        return False
    if truth is None or len(survey.meanings(truth)) < 2:
        return True
    as_written = evidence.separation(survey.factor(truth), score)
    as_confidence = evidence.separation(survey.factor(truth), evidence.unfolded(labels, score))
    return as_confidence > max(as_written, SOME_SKILL)


def repeats_output(survey: Survey, name: str, outputs: Sequence[Output]) -> bool:
    """Whether a column only says again what a model gives, and its name does not say otherwise."""
    called_truth = names.plain_role(name, ()) == "truth" or any(
        names.subject(own, [name]) for output in outputs for own in (*output.names, output.stem)
    )
    if called_truth or survey.rows < evidence.SURE_ROWS or name not in survey.label_columns:
        return False
    return len(survey.meanings(name)) > 1 and any(
        survey.same_labels(name, output.prediction)
        if output.prediction
        else evidence.follows([survey.numbers(n) for n in output.scores.plain], survey.factor(name))
        for output in outputs
    )


def is_the_prediction(survey: Survey, name: str, output: Output) -> bool:
    """Whether the table shows that a column such as "label" is no second truth."""
    if output.prediction != name or survey.rows < evidence.FEWEST_TO_TELL:
        return False
    scores = [survey.numbers(column) for column in output.scores.plain]
    return not scores or evidence.bear_out(scores, survey.factor(name))
