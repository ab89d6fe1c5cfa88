"""A model's scores and predicted labels, checked and put in class order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from reportgen.data.classes import Settled
from reportgen.data.labels import LabelColumn, label_error
from reportgen.data.plan import SamplePlan
from reportgen.data.roles import evidence
from reportgen.data.roles.families import sum_tolerance
from reportgen.data.roles.survey import OVERSHOOT
from reportgen.data.sample import mirrored
from reportgen.data.screening import Screening
from reportgen.errors import DataError, listing, shown
from reportgen.read.factor import Factor
from reportgen.read.table import Ref
from reportgen.results import DataNote, Task
from reportgen.stats.arrays import Array, code_type
from reportgen.stats.strays import STRAY_CLASS_SHARE
from reportgen.wording import joined, number, plural, quoted

ORDER_ROWS = 10_000  # enough to see which score goes with which prediction
LARGEST_SCORE = 1e100
IF_NO_ANSWER = "Fill them in, write `no_answer: other` if the model gave no answer there"
DEFAULT_THRESHOLDS = {"probability": 0.5, "logit": 0.0}


@dataclass(frozen=True, kw_only=True)
class Outputs:
    predicted: Array
    score: Array | None
    threshold: float | None = None
    threshold_assumed: bool = False
    confidence: Array | None = None


def outputs(
    plan: SamplePlan, prediction: LabelColumn | None, rows: Screening, settled: Settled
) -> tuple[Outputs, list[DataNote]]:
    roles, classes, k = plan.roles, settled.classes, len(settled.classes.names)
    score, notes = _scores(plan, rows, settled) if roles.scores else (None, [])
    threshold = plan.model.threshold
    assert not isinstance(threshold, dict)
    if threshold is not None and (score is None or classes.task is not Task.BINARY):
        cause = "a score column" if score is None else f"two classes, and there are {k}"
        raise DataError(
            f"{plan.place}: `threshold` needs {cause}. Remove it, or name the column under "
            "`columns.score`."
        )
    if plan.model.lower_is_positive:
        _require_lone_score(plan, classes=k)
        assert score is not None
        score = mirrored(score, plan.model.score_type)
        threshold = None if threshold is None else mirrored(threshold, plan.model.score_type)
    if prediction and (threshold is None or roles.scores.confidence):
        predicted = classes.codes(prediction)
        notes += classes.merges(prediction.column)
        rows.lacking(roles.columns["prediction"], predicted == k, "prediction", fix=IF_NO_ANSWER)
        if score is not None and roles.scores.confidence:
            if (
                classes.task is Task.BINARY
                and threshold is None
                and _is_one_of_many(prediction, score)
            ):
                text = (
                    "A confidence under 0.5 beside answers that are neither class says nothing of "
                    "the other class's chance, so no case is ranked by it."
                )
                notes.append(roles.table.note("inferred", text))
                return Outputs(predicted=predicted, score=None, confidence=score), notes
            if classes.task is Task.MULTICLASS:
                return Outputs(predicted=predicted, score=None, confidence=score), notes
            # Rounded, so that 1 − 0.9 ties with 0.1 and meets a threshold of 0.1.
            score = np.where(predicted == 1, score, np.round(1 - score, 15))
        elif score is not None and classes.task is Task.MULTICLASS:
            _check_order(plan, predicted, score, classes.names)
        if threshold is None:
            return Outputs(predicted=predicted, score=score), notes
    assert score is not None
    if classes.task is Task.MULTICLASS:
        notes.append(
            roles.table.note("inferred", "The predicted class is the one with the highest score.")
        )
        highest = score.argmax(axis=1).astype(code_type(k))
        return Outputs(predicted=highest, score=score, threshold_assumed=True), notes
    if threshold is None:
        threshold = _default_threshold(plan)
        text = (
            f"{plan.model.name or 'The model'} has no threshold, so it flags a case when its "
            "score is "
            f"{number(threshold)} or {'less' if plan.model.lower_is_positive else 'more'}."
        )
        notes.append(roles.table.note("inferred", text))
    return Outputs(
        predicted=(score >= threshold).view(np.uint8),
        score=score,
        threshold=threshold,
        threshold_assumed=plan.model.threshold is None,
    ), notes


def _is_one_of_many(prediction: LabelColumn, confidence: Array) -> bool:
    """Whether the model chose among more answers than the two classes, as a language model does."""
    unanswered = prediction.unanswered
    return unanswered is not None and bool((confidence[~unanswered] < 0.5).any())


def _require_lone_score(plan: SamplePlan, *, classes: int) -> None:
    if classes > 2:
        cause = f"two classes, and there are {classes}. Remove it"
    elif not plan.roles.scores.single:
        cause = "one score column. Name it under `columns.score`, or remove the key"
    else:
        return
    raise DataError(f"{plan.place}: `lower_is_positive` needs {cause}.")


def _check_order(plan: SamplePlan, predicted: Array, score: Array, names: Sequence[str]) -> None:
    """Scores in another order than was thought still pick the predictions, under other names."""
    some = slice(None, None, max(len(predicted) // ORDER_ROWS, 1))
    labels = Factor(codes=predicted[some], levels=(*names, ""))
    found = evidence.label_of_highest(labels, score[some]) or {}
    swapped = [(names[code], label) for code, label in found.items() if names[code] != label]
    if len(swapped) > 1 and len(predicted) >= evidence.SURE_ROWS:
        taken_for, label = swapped[0]
        raise DataError(
            f"{plan.place}: the scores seem to be in another order than the classes: wherever the "
            f"score taken for {shown(taken_for)} is the highest, {shown(label)} is predicted. List "
            "`classes` in the scores' order, or give each column's class under `columns.scores`."
        )


def _default_threshold(plan: SamplePlan) -> float:
    if plan.model.score_type != "rank":
        return DEFAULT_THRESHOLDS[plan.model.score_type]
    if not plan.roles.scores.single:
        return 0.0  # the score is the difference between the two classes' scores
    raise DataError(
        f"{plan.place}: rank scores have no natural cut-off. Add `threshold`, or a "
        "prediction column."
    )


def _scores(plan: SamplePlan, rows: Screening, settled: Settled) -> tuple[Array, list[DataNote]]:
    scores, table, names = plan.roles.scores, plan.roles.table, settled.classes.names
    score_type, k = plan.model.score_type, len(names)
    binary = settled.classes.task is Task.BINARY
    if scores.single and not binary:
        raise DataError(
            f"{table.label}: one score column, {shown(scores.single)}, cannot rank {k} classes "
            f"({listing(names, 8)}). Correct the labels, give a score for each class under "
            "`columns.scores`, or write `columns: {score: none}`. If it is the confidence in the "
            "predicted class, name it under `columns.confidence`. If it is a rating, round it to "
            "a class."
        )
    if scores.confidence and score_type != "probability":
        raise DataError(f"{plan.place}: a confidence is a probability. Remove `score_type`.")
    columns, notes = screened_scores(plan, rows)
    if scores.single or scores.confidence:
        return columns[0][1], notes
    unscored = _unscored_classes(plan, rows, settled)
    first_row = rows.contents.tables[table].where(0)
    order, order_notes = _class_order(
        plan, settled, unscored, width=len(columns), first_row=first_row
    )
    notes += order_notes
    by_class = [values for _, values in columns] + [np.zeros(len(columns[0][1])) for _ in unscored]
    matrix = np.column_stack([by_class[order.index(c)] for c in range(k)])
    if rows.dropped is not None:
        matrix[rows.dropped] = 0
    matrix[~np.isfinite(matrix)] = 0  # of a case with no answer
    if score_type == "probability":
        rows.refuse(
            columns[0][0],
            np.abs(matrix.sum(axis=1) - 1) > sum_tolerance(k),
            "the class probabilities do not add up to 1",
            fix="Check that every class has its column, or write `score_type: logit` or "
            "`score_type: rank`.",
        )
    if binary:
        return matrix[:, 1] - (0 if score_type == "probability" else matrix[:, 0]), notes
    return (softmax(matrix, axis=1) if score_type == "logit" else matrix), notes


def screened_scores(
    plan: SamplePlan, rows: Screening
) -> tuple[list[tuple[Ref, Array]], list[DataNote]]:
    """Each column of scores, with the column of the file that it is from."""
    scores, table = plan.roles.scores, plan.roles.table
    if scores.lists:
        ref = Ref(table, scores.lists)
        columns = [(ref, values) for values in rows.contents[ref].array("list").T]
    else:
        refs = [Ref(table, name) for name in scores.plain]
        columns = [(ref, rows.contents[ref].array("number")) for ref in refs]
    for ref, values in columns:
        rows.lacking(ref, ~((values > -LARGEST_SCORE) & (values < LARGEST_SCORE)), "usable score")
    if plan.model.score_type != "probability":
        return columns, []
    fix = (
        "If the scores are logits or on another scale, write `score_type: logit` or "
        "`score_type: rank`."
    )
    if scores.confidence:
        fix = "Export the confidence as a fraction, or with a percent sign."
    clipped: Counter[str] = Counter()
    for position, (ref, values) in enumerate(columns):
        if (outside := (values < 0) | (values > 1)).any():
            wrong = (values < -OVERSHOOT) | (values > 1 + OVERSHOOT)
            rows.refuse(ref, wrong, "the score is not a probability from 0 to 1", fix=fix)
            columns[position] = ref, values.clip(0, 1)
            clipped[ref.name] += int((outside & ~wrong).sum())
    if not clipped.total():
        return columns, []
    text = (
        f"In {joined(map(quoted, +clipped), 3)}, {plural(clipped.total(), 'value')} lay beyond "
        f"0 or 1 by at most {OVERSHOOT:.4f}, as rounding can cause. They are read as 0 or 1."
    )
    return columns, [table.note("inferred", text)]


def _unscored_classes(plan: SamplePlan, rows: Screening, settled: Settled) -> list[int]:
    """Classes that the model never learnt, and so gives no chance. Only a few rows may name one."""
    roles, classes = plan.roles, settled.classes
    if not isinstance(named := roles.scores.by_class, dict):
        return []
    scored = {classes.require(label, plan.place) for label in named}
    can_be_implied = plan.model.score_type == "probability" and len(scored) > 2
    for ref in filter(None, map(roles.columns.get, ("truth", "prediction"))):
        column = rows.contents[ref]
        factor = column.labels
        odd = [c is not None and c not in scored for c in map(classes.find, factor.levels)]
        if any(odd) and (
            np.array(odd)[factor.codes].mean() > STRAY_CLASS_SHARE or not can_be_implied
        ):
            level = factor.levels[odd.index(True)]
            raise label_error(
                column,
                level,
                f"{shown(level)} has no score, as {listing(named, 8)} have. Correct the label, "
                "or export its score and name that under `columns.scores`.",
            )
    return sorted(set(range(len(classes.names))) - scored) if can_be_implied else []


def _as_models_sort(names: Sequence[str]) -> list[str]:
    """A list in a message gets copied, so it follows scikit-learn, not `natural_order`."""
    try:
        return sorted(names, key=float)
    except ValueError:
        return sorted(names)


def _class_order(
    plan: SamplePlan, settled: Settled, unscored: Sequence[int], *, width: int, first_row: str
) -> tuple[list[int], list[DataNote]]:
    """The class of each score column, and then the `unscored` ones."""
    classes, named, k = settled.classes, plan.roles.scores.by_class, len(settled.classes.names)
    if isinstance(named, dict):
        order = [*(classes.require(label, plan.place) for label in named), *unscored]
        if sorted(order) != list(range(k)):
            absent = [name for code, name in enumerate(classes.names) if order.count(code) != 1]
            raise DataError(
                f"{plan.place}: {listing(absent, 8)} must have exactly one score column. Set "
                "it under "
                "`columns.scores`."
            )
        without = joined((quoted(classes.names[code]) for code in unscored), 3)
        text = f"There is no score for {without}, so the model is taken to give no chance of it."
        return order, [plan.roles.table.note("inferred", text)] if unscored else []
    if width != k:
        raise DataError(
            f"{first_row}: there are {width} scores for {k} classes "
            f"({listing(classes.names, 8)}). List every class under `classes`, in the scores' "
            "order. A class that the model never learnt needs a score of 0."
        )
    if settled.listed is not None:
        return [classes.require(name, plan.place) for name in settled.listed], []
    numbered = [code for position in range(k) if (code := classes.find(str(position))) is not None]
    if len(numbered) < k:
        raise DataError(
            f"{plan.place}: a list of scores does not say which class each belongs to. "
            f"List {listing(_as_models_sort(classes.names), 8)} under `classes`, in the scores' "
            "order; in scikit-learn that is `model.classes_`."
        )
    return numbered, [
        plan.roles.table.note("inferred", "The scores are in the order of the classes' numbers.")
    ]
