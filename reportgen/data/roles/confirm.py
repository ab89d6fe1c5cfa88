"""Try on every row what the first rows could not prove: a file may be sorted, or a class rare."""

from dataclasses import replace

import numpy as np

from reportgen.data.roles import advice, evidence, names
from reportgen.data.roles.chosen import Roles, ScoreColumns
from reportgen.data.spellings import meaning
from reportgen.errors import DataError, listing, shown
from reportgen.read.contents import Contents
from reportgen.read.factor import Factor
from reportgen.read.header import folded
from reportgen.read.table import Ref
from reportgen.spec.model import Model
from reportgen.stats.arrays import Array
from reportgen.wording import quoted

CALIBRATED = 0.05  # the most that a mean probability differs from the share of positives


def confirmed(roles: Roles, contents: Contents, *, model: Model, positive: str | None) -> Roles:
    """The roles as all rows bear them out. `positive` is the spec's."""
    if roles.doubts.prediction:
        roles = _with_prediction_tried(roles, contents)
    if roles.doubts.truth:
        _refuse_predicted_truth(roles, contents, model=model, positive=positive)
    if model.score_type == "probability" and not model.lower_is_positive:
        _refuse_hidden_prediction(roles, contents)
    return roles


def _scores(roles: Roles, contents: Contents) -> list[Array]:
    if roles.scores.lists:
        return list(contents[Ref(roles.table, roles.scores.lists)].array("list").T)
    return [contents[Ref(roles.table, name)].array("number") for name in roles.scores.plain]


def _hinting(roles: Roles, text: str) -> Roles:
    return replace(roles, hints=(*roles.hints, roles.table.note("inferred", text)))


def _with_prediction_tried(roles: Roles, contents: Contents) -> Roles:
    ref = roles.columns["prediction"]
    if evidence.bear_out(_scores(roles, contents), contents[ref].labels):
        text = f"The prediction column is {quoted(ref.name)}, by its name and the scores."
        return _hinting(roles, text)
    columns = {role: own for role, own in roles.columns.items() if role != "prediction"}
    return _hinting(
        replace(roles, columns=columns),
        f"{quoted(ref.name)} does not follow from the scores, so it is not used. If it is the "
        "prediction, name it as columns.prediction.",
    )


def _refuse_predicted_truth(
    roles: Roles, contents: Contents, *, model: Model, positive: str | None
) -> None:
    """A column that was only presumed to be the truth may be what the model predicted."""
    truth = contents[roles.columns["truth"]].labels
    enough = len(truth.codes) >= evidence.SURE_ROWS
    if prediction := roles.columns.get("prediction"):
        if enough and roles.doubts.related and evidence.equal(truth, contents[prediction].labels):
            raise _two_readings(roles, f"it equals {shown(prediction.name)} on every row")
        return
    scores, are_probabilities = _scores(roles, contents), model.score_type == "probability"
    if evidence.follows(scores, truth):
        if _heads_class_list(roles) or (enough and roles.doubts.related):
            raise _two_readings(roles, "it follows from the scores on every row")
        return
    lone = roles.scores.single if are_probabilities and roles.may_be_confidence else None
    if not (lone and evidence.is_confidence(scores[0], truth)):
        return
    if roles.doubts.related or not _is_calibrated(scores[0], truth, positive):
        raise _two_readings(
            roles,
            f"{shown(lone)} is high whichever label stands beside it, as a confidence in the "
            "predicted class is",
            with_confidence=True,
        )


def _heads_class_list(roles: Roles) -> bool:
    """LIBSVM's first line, "labels 1 -1", lists the classes. It is no header of a truth column."""
    by_class, name = roles.scores.by_class, roles.columns["truth"].name
    listed = isinstance(by_class, dict) and roles.table.names == [name, *by_class]
    return listed and folded(name) == "labels"


def _is_calibrated(score: Array, truth: Factor, positive: str | None) -> bool:
    """Where nearly every case is positive, sound probabilities are all high too."""
    rows = (evidence.rows_by_label(truth) or {}).get(meaning(positive or "1"))
    return rows is not None and bool(abs(np.nanmean(score) - rows.mean()) <= CALIBRATED)


def _two_readings(roles: Roles, why: str, *, with_confidence: bool = False) -> DataError:
    name, others = roles.columns["truth"].name, roles.doubts.look_alikes
    given = roles.columns.get("prediction")
    if others:
        among = f" NAME is one of {listing(others)}." if len(others) > advice.SPELT_OUT else ""
        setting = advice.one_of("truth", others, prediction=given.name if given else name)
        if_predicted = f"If it is the prediction, name the true labels: {setting}.{among}"
    else:
        if_predicted = (
            "If it is the prediction, this file has no true labels: run `reportgen init` on it "
            "and the file that has them."
        )
    if_true = advice.setting(truth=name)
    if with_confidence and others:
        if_true = advice.setting(truth=name, prediction="none")
    return DataError(
        f"{roles.table.label}: {shown(name)} could be the true label or the model's own "
        f"prediction, since {why}.\n{if_predicted}\nIf it is the true label, write {if_true}."
    )


def _refuse_hidden_prediction(roles: Roles, contents: Contents) -> None:
    """Without its prediction, a confidence would be taken for the positive class's probability."""
    if "prediction" in roles.columns or not roles.scores.single:
        return
    (score,) = _scores(roles, contents)
    fitting = [
        name
        for name in roles.doubts.confident_in
        if evidence.is_confidence(score, contents[Ref(roles.table, name)].labels)
    ]
    if fitting:
        raise DataError(
            f"{roles.table.label}: {shown(roles.scores.single)} could be the positive class's "
            f"probability, or the confidence in the class that {listing(fitting)} predicts, since "
            "it is high for either class.\nIf it is the confidence, write "
            f"{advice.one_of('prediction', fitting)}.\nIf it is the probability, write "
            f"{advice.setting(prediction='none')}."
        )


def with_score_understood(roles: Roles, contents: Contents, *, model: Model, classes: int) -> Roles:
    """A lone score is the positive class's, or the confidence in whichever class is predicted."""
    name, prediction = roles.scores.single, roles.columns.get("prediction")
    if not (name and roles.may_be_confidence and model.score_type == "probability"):
        return roles
    if model.lower_is_positive:
        return roles
    (score,) = _scores(roles, contents)
    if prediction is None:
        return _with_doubt_of_high_scores(roles, score, model) if classes == 2 else roles
    predicted = contents[prediction].labels
    if classes > 2:
        is_confidence = names.is_confidence(name) or evidence.is_high_enough(score, classes)
    else:
        is_confidence = _is_binary_confidence(roles, score, predicted)
    if not is_confidence:
        return roles
    return _hinting(
        replace(roles, scores=ScoreColumns(confidence=name)),
        f"{quoted(name)} is high whichever class is predicted, so it is read as the confidence in "
        "the predicted class. If it is not, set columns.confidence to none.",
    )


def _is_binary_confidence(roles: Roles, score: Array, predicted: Factor) -> bool:
    found, name = evidence.spreads(predicted, score), str(roles.scores.single)
    if not evidence.could_be_confidence(found, len(score)):
        return False
    if not evidence.is_cut(found) or names.is_confidence(name):
        return True
    # Every score for one class is above every score for the other, and yet all of them are high.
    if found[0].low < 0.5:
        return False
    raise DataError(
        f"{roles.table.label}: {shown(name)} is never below 0.5, so it could be the confidence in "
        "the predicted class, or the positive class's probability cut at a high threshold.\n"
        f"If it is the confidence, write {advice.setting(confidence=name)}.\n"
        f"If it is the probability, write {advice.setting(score=name, confidence='none')}."
    )


def _with_doubt_of_high_scores(roles: Roles, score: Array, model: Model) -> Roles:
    low, high = np.nanmin(score, initial=1), np.nanmax(score, initial=0)
    if model.threshold is not None or len(score) < evidence.FEWEST_TO_TELL or not 0.5 <= low < high:
        return roles
    return _hinting(
        roles,
        f"{quoted(str(roles.scores.single))} is never below 0.5, so every case is flagged. If "
        "it is the confidence in a predicted class, export that class too.",
    )
