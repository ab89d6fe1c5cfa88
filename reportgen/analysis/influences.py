"""Each row's influence on a metric of scores, by which two models are paired on it."""

import numpy as np

from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation, MulticlassEvaluation
from reportgen.analysis.multilabel import MultilabelEvaluation
from reportgen.stats.arrays import Array
from reportgen.stats.class_scores import ClassScores
from reportgen.stats.probabilities import EPSILON


def influence(evaluation: Evaluation, metric: str) -> Array | None:
    """None for a metric that has no smooth one, such as KS."""
    if metric == evaluation.auc_id:
        return evaluation.auc_influence
    if isinstance(evaluation, BinaryEvaluation):
        return _of_two_classes(evaluation, metric)
    assert isinstance(evaluation, MulticlassEvaluation | MultilabelEvaluation)
    return _of_several_classes(evaluation, metric)


def _of_two_classes(evaluation: BinaryEvaluation, metric: str) -> Array | None:
    if metric == "gini":
        return 2 * evaluation.auc_influence
    if metric == "average_precision" and (steps := evaluation.ranking):
        return np.asarray(steps.average_precision.influence.ravel()[steps.places])
    if (probabilities := evaluation.probabilities) is None:
        return None
    chance = probabilities.chance(probabilities.scores.score)
    of_the_truth = np.where(probabilities.scores.outcome, chance, 1 - chance)
    if metric == "log_loss":
        return _on_mean(evaluation, -np.log(np.maximum(of_the_truth, EPSILON)))
    return _on_brier(evaluation, metric, (1 - of_the_truth) ** 2)


def _of_several_classes(
    evaluation: MulticlassEvaluation | MultilabelEvaluation, metric: str
) -> Array | None:
    if (scores := evaluation.class_scores) is None:
        return None
    base, _, kind = metric.rpartition("_")
    if base == "roc_auc":
        return scores.by_class.auc[kind].influence if kind in scores.by_class.auc else None
    if base == "average_precision" and kind in scores.by_class.average_precision:
        return scores.by_class.average_precision[kind].influence
    if not isinstance(scores, ClassScores):
        return None
    if metric == "log_loss":
        return _on_mean(evaluation, scores.log_losses)
    return _on_brier(evaluation, metric, scores.squared_errors) if "brier" in metric else None


def _on_brier(evaluation: Evaluation, metric: str, errors: Array) -> Array | None:
    """Both models share the reference of Brier skill, so it is taken as fixed."""
    if metric == "brier":
        return _on_mean(evaluation, errors)
    if metric != "brier_skill":
        return None
    shares = evaluation.confusion.cells.positives / evaluation.confusion.cells.positives.sum()
    reference = shares.prod() if evaluation.classes == 2 else 1 - (shares**2).sum()
    return np.asarray(-_on_mean(evaluation, errors) / reference)


def _on_mean(evaluation: Evaluation, values: Array) -> Array:
    total = float(evaluation.confusion.cells.positives.sum())
    return np.asarray((values - evaluation.sample.design.total(values) / total) / total)
