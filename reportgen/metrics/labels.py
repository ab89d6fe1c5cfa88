"""The metrics of predicted against true labels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.metrics import methods
from reportgen.metrics.base import (
    BOTH_CLASSES,
    BOTH_PREDICTIONS,
    SIGNED,
    UNBOUNDED,
    Metric,
    OfAnswers,
    OfCases,
    OfCounts,
    OfMargins,
)
from reportgen.metrics.margins import average, mean_recall, present
from reportgen.stats.arrays import ratio
from reportgen.stats.tags import Blend, Tags
from reportgen.stats.two_by_two import ALL_CELLS, Cells


def _recall(c: Cells) -> Any:
    return ratio(c.tp, c.positives)


def _specificity(c: Cells) -> Any:
    return ratio(c.tn, c.negatives)


def _determinant(c: Cells) -> Any:
    return c.tp * c.tn - c.fp * c.fn


def _f_score(beta: float) -> Callable[[Cells], Any]:
    weight = beta * beta
    return lambda c: ratio((1 + weight) * c.tp, (1 + weight) * c.tp + weight * c.fn + c.fp)


def _rescaled_mean_recall(c: Cells) -> Any:
    classes = present(c).sum(-1)
    return ratio(classes * mean_recall(c) - 1, classes - 1)


def _geometric_mean_recall(c: Cells) -> Any:
    with np.errstate(divide="ignore"):
        logs = np.where(present(c), np.log(ratio(c.tp, c.positives)), 0)
    return np.where(present(c).sum(-1) > 1, np.exp(logs.sum(-1) / present(c).sum(-1)), np.nan)


def _agreement(c: Cells) -> tuple[Any, Any, Any, Any]:
    """Agreement beyond chance, the total, and the true and predicted class totals."""
    total, actual, predicted = c.positives.sum(-1, keepdims=True), c.positives, c.tp + c.fp
    return (c.tp * total - actual * predicted).sum(-1), total, actual, predicted


def _mcc_of_several(c: Cells) -> Any:
    excess, total, actual, predicted = _agreement(c)
    spread = (actual * (total - actual)).sum(-1) * (predicted * (total - predicted)).sum(-1)
    varied = ((actual > 0).sum(-1) > 1) & ((predicted > 0).sum(-1) > 1)
    return np.where(varied, ratio(excess, np.sqrt(np.abs(spread))), np.nan)


def _kappa_of_several(c: Cells) -> Any:
    excess, total, actual, predicted = _agreement(c)
    return ratio(excess, (actual * (total - predicted)).sum(-1))


DECLARED = (
    Metric(
        id="accuracy",
        name="Accuracy",
        formula="(TP + TN) / all",
        meaning="The share of cases labelled correctly. It flatters when one class is rare.",
        source="scikit-learn's accuracy_score",
        binary=OfCounts(share=("tp tn", ALL_CELLS)),
        multiclass=OfMargins(compute=lambda c: ratio(c.tp.sum(-1), c.positives.sum(-1))),
    ),
    Metric(
        id="balanced_accuracy",
        name="Balanced accuracy",
        formula="mean of each class's recall",
        meaning="Accuracy with every class counting equally. Guessing between two scores 50%.",
        source="scikit-learn's balanced_accuracy_score, after Brodersen et al. (2010)",
        binary=OfCounts(
            function=lambda c: (_recall(c) + _specificity(c)) / 2, fixed_by_prevalence=True
        ),
        multiclass=OfMargins(compute=mean_recall),
        by_class=True,
    ),
    Metric(
        id="precision",
        name="Precision",
        formula="TP / (TP + FP)",
        meaning="Of the cases flagged, the share that really are positive.",
        synonyms=("ppv", "positive_predictive_value"),
        source="scikit-learn's precision_score",
        binary=OfCounts(share=("tp", "tp fp")),
        blend=Blend(misses=0, alarms=1),
        averaged=average,
    ),
    Metric(
        id="recall",
        name="Recall",
        formula="TP / (TP + FN)",
        meaning="Of the positive cases, the share the model finds. Also called sensitivity.",
        synonyms=("sensitivity", "tpr", "true_positive_rate"),
        source="scikit-learn's recall_score",
        binary=OfCounts(share=("tp", "tp fn"), fixed_by_prevalence=True),
        blend=Blend(misses=1, alarms=0),
        averaged=average,
    ),
    Metric(
        id="specificity",
        name="Specificity",
        formula="TN / (TN + FP)",
        meaning="Of the negative cases, the share the model leaves alone.",
        synonyms=("tnr", "true_negative_rate"),
        source="scikit-learn's recall_score of the negative class",
        binary=OfCounts(share=("tn", "fp tn"), fixed_by_prevalence=True),
        averaged=average,
    ),
    Metric(
        id="npv",
        name="NPV",
        formula="TN / (TN + FN)",
        meaning="Negative predictive value: of unflagged cases, the share truly negative.",
        synonyms=("negative_predictive_value",),
        source="scikit-learn's precision_score of the negative class",
        keeps_case=True,
        binary=OfCounts(share=("tn", "fn tn")),
        averaged=average,
    ),
    Metric(
        id="fpr",
        name="False positive rate",
        formula="FP / (FP + TN)",
        meaning="Of the negative cases, the share flagged by mistake.",
        better="lower",
        synonyms=("false_positive_rate",),
        source="1 − specificity",
        binary=OfCounts(share=("fp", "fp tn"), fixed_by_prevalence=True),
    ),
    Metric(
        id="fnr",
        name="False negative rate",
        formula="FN / (TP + FN)",
        meaning="Of the positive cases, the share missed.",
        better="lower",
        synonyms=("false_negative_rate", "miss_rate"),
        source="1 − recall",
        binary=OfCounts(share=("fn", "tp fn"), fixed_by_prevalence=True),
    ),
    Metric(
        id="fdr",
        name="False discovery rate",
        formula="FP / (TP + FP)",
        meaning="Of the cases flagged, the share that are false alarms.",
        better="lower",
        synonyms=("false_discovery_rate",),
        source="1 − precision",
        binary=OfCounts(share=("fp", "tp fp")),
    ),
    Metric(
        id="false_omission_rate",
        name="False omission rate",
        formula="FN / (TN + FN)",
        meaning="Of the cases not flagged, the share that are positive after all.",
        better="lower",
        source="1 − NPV",
        binary=OfCounts(share=("fn", "fn tn")),
    ),
    Metric(
        id="f1",
        name="F1",
        formula="2 TP / (2 TP + FN + FP)",
        meaning="Precision and recall in one number; low if either is low.",
        synonyms=("f1_score",),
        source="scikit-learn's fbeta_score",
        keeps_case=True,
        binary=OfCounts(function=_f_score(1)),
        blend=Blend(misses=0.5, alarms=0.5),
        averaged=average,
    ),
    Metric(
        id="f2",
        name="F2",
        formula="5 TP / (5 TP + 4 FN + FP)",
        meaning="Like F1, with recall counting twice as much as precision.",
        source="scikit-learn's fbeta_score",
        keeps_case=True,
        binary=OfCounts(function=_f_score(2)),
        blend=Blend(misses=0.8, alarms=0.2),
        averaged=average,
    ),
    Metric(
        id="f0_5",
        name="F0.5",
        formula="5 TP / (5 TP + FN + 4 FP)",
        meaning="Like F1, with precision counting twice as much as recall.",
        source="scikit-learn's fbeta_score",
        keeps_case=True,
        binary=OfCounts(function=_f_score(0.5)),
        blend=Blend(misses=0.2, alarms=0.8),
        averaged=average,
    ),
    Metric(
        id="g_mean",
        name="G-mean",
        formula="geometric mean of each class's recall",
        meaning="High only if every class is recognised; zero if one never is.",
        synonyms=("gmean",),
        source="imbalanced-learn's geometric_mean_score, after Kubat and Matwin (1997)",
        keeps_case=True,
        binary=OfCounts(
            function=lambda c: np.sqrt(_recall(c) * _specificity(c)), fixed_by_prevalence=True
        ),
        multiclass=OfMargins(compute=_geometric_mean_recall),
        by_class=True,
    ),
    Metric(
        id="mcc",
        name="MCC",
        formula="(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))",
        meaning="Matthews correlation of prediction and truth: 0 is chance, 1 is perfect.",
        range=SIGNED,
        percent=False,
        synonyms=("matthews",),
        source="scikit-learn's matthews_corrcoef; for several classes, after Gorodkin (2004)",
        keeps_case=True,
        binary=OfCounts(
            function=lambda c: ratio(
                _determinant(c),
                np.sqrt(c.positives * c.negatives * ((c.tp + c.fp) * (c.fn + c.tn))),
            ),
            needs=BOTH_CLASSES + BOTH_PREDICTIONS,
        ),
        multiclass=OfMargins(compute=_mcc_of_several),
    ),
    Metric(
        id="kappa",
        name="Cohen's kappa",
        formula="(accuracy − chance agreement) / (1 − chance agreement)",
        meaning="Agreement with the truth beyond chance: 0 is chance, 1 is perfect.",
        range=SIGNED,
        percent=False,
        synonyms=("cohen_kappa",),
        source="scikit-learn's cohen_kappa_score, after Cohen (1960)",
        keeps_case=True,
        binary=OfCounts(
            function=lambda c: ratio(
                2 * _determinant(c), (c.tp + c.fp) * c.negatives + (c.fn + c.tn) * c.positives
            )
        ),
        multiclass=OfMargins(compute=_kappa_of_several),
    ),
    Metric(
        id="informedness",
        name="Informedness",
        formula="recall + specificity − 1",
        meaning="Balanced accuracy rescaled so that any guessing scores 0 and perfection 1.",
        range=SIGNED,
        percent=False,
        synonyms=("youden_j",),
        source="scikit-learn's balanced_accuracy_score, adjusted for chance",
        binary=OfCounts(
            function=lambda c: ratio(_determinant(c), c.positives * c.negatives),
            fixed_by_prevalence=True,
        ),
        multiclass=OfMargins(compute=_rescaled_mean_recall),
        multilabel=OfCases(
            compute=Tags.informedness,
            method=methods.CASE_WALD,
            undefined="no label has cases both with it and without it",
        ),
        by_class=True,
    ),
    Metric(
        id="markedness",
        name="Markedness",
        formula="precision + NPV − 1",
        meaning="How much more often a flagged case is positive than an unflagged one.",
        range=SIGNED,
        percent=False,
        source="Powers, arXiv:2010.16061",
        binary=OfCounts(
            function=lambda c: ratio(_determinant(c), (c.tp + c.fp) * (c.fn + c.tn)),
            needs=BOTH_PREDICTIONS,
        ),
    ),
    Metric(
        id="jaccard",
        name="Jaccard index",
        formula="TP / (TP + FN + FP)",
        meaning="The overlap between the flagged cases and the positive ones.",
        synonyms=("iou",),
        source="scikit-learn's jaccard_score",
        keeps_case=True,
        binary=OfCounts(share=("tp", "tp fn fp")),
        blend=Blend(misses=1, alarms=1),
        averaged=average,
    ),
    Metric(
        id="lr_positive",
        name="Positive likelihood ratio",
        formula="recall / false positive rate",
        meaning="How many times a flag multiplies the odds that a case is positive.",
        range=UNBOUNDED,
        digits=2,
        percent=False,
        source="scikit-learn's class_likelihood_ratios",
        binary=OfCounts(
            function=lambda c: ratio(c.tp * c.negatives, c.fp * c.positives),
            needs=(*BOTH_CLASSES, "tp fp", "fp"),
            fixed_by_prevalence=True,
        ),
    ),
    Metric(
        id="lr_negative",
        name="Negative likelihood ratio",
        formula="false negative rate / specificity",
        meaning="What the absence of a flag multiplies the odds by.",
        range=UNBOUNDED,
        digits=2,
        better="lower",
        percent=False,
        source="scikit-learn's class_likelihood_ratios",
        binary=OfCounts(
            function=lambda c: ratio(c.fn * c.negatives, c.tn * c.positives),
            needs=(*BOTH_CLASSES, "fn tn", "tn"),
            fixed_by_prevalence=True,
        ),
    ),
    Metric(
        id="diagnostic_odds_ratio",
        name="Diagnostic odds ratio",
        formula="(TP · TN) / (FP · FN)",
        meaning="The odds of a flag for positives over the odds for negatives; 1 is chance.",
        range=UNBOUNDED,
        digits=2,
        percent=False,
        source="statsmodels' Table2x2.oddsratio",
        binary=OfCounts(
            function=lambda c: ratio(c.tp * c.tn, c.fp * c.fn),
            needs=(*BOTH_CLASSES, *BOTH_PREDICTIONS, "fp", "fn"),
            fixed_by_prevalence=True,
        ),
    ),
    Metric(
        id="lift",
        name="Lift",
        formula="precision / prevalence",
        meaning="How many times richer in positives the flagged cases are than a random pick.",
        range=UNBOUNDED,
        digits=2,
        percent=False,
        source="its formula",
        binary=OfCounts(
            function=lambda c: ratio(c.tp * c.total, (c.tp + c.fp) * c.positives),
            needs=("tp fn", "tp fp"),
        ),
    ),
    Metric(
        id="prevalence",
        name="Prevalence",
        formula="(TP + FN) / all",
        meaning="The share of all cases that are positive.",
        better="neither",
        source="its formula",
        binary=OfCounts(share=("tp fn", ALL_CELLS)),
    ),
    Metric(
        id="selection_rate",
        name="Selection rate",
        formula="(TP + FP) / all",
        meaning="The share of all cases that the model flags.",
        better="neither",
        source="its formula",
        binary=OfCounts(share=("tp fp", ALL_CELLS)),
    ),
    Metric(
        id="majority_baseline",
        name="Majority baseline",
        formula="largest class / all",
        meaning="The accuracy of always naming the most common class.",
        better="neither",
        source="its formula",
        binary=OfCounts(function=lambda c: ratio(np.maximum(c.positives, c.negatives), c.total)),
        multiclass=OfMargins(compute=lambda c: ratio(c.positives.max(-1), c.positives.sum(-1))),
    ),
    Metric(
        id="coverage",
        name="Coverage",
        formula="answered cases / all cases",
        meaning="The share of cases that the model gives an answer to.",
        source="its formula",
        binary=OfAnswers(),
        multiclass=OfAnswers(),
    ),
)
