"""The metrics of how well scores put cases in order, at any threshold."""

from collections.abc import Callable
from dataclasses import replace

from reportgen.metrics import counts, methods
from reportgen.metrics.base import SIGNED, Metric, OfClassScores, OfEachRanking, OfRanking
from reportgen.results import Estimate, Metrics
from reportgen.results.estimate import Textbook
from reportgen.stats.class_scores import ClassScores
from reportgen.stats.intervals import Level
from reportgen.stats.one_against_rest import Bounded, OneAgainstRest
from reportgen.stats.ranking import Ranking


def without_both_classes(positives: float) -> Estimate:
    """Why scores cannot be judged, for cases that are all positive or all negative."""
    return Estimate.undefined(counts.EMPTY["fp tn" if positives else "tp fn"])


def each_class(scores: OneAgainstRest, target: int) -> Metrics:
    """One class's ranking metrics against the rest."""
    if (found := scores.by_class.each.get(target)) is None:
        undefined = without_both_classes(scores.totals[target])
        return {"roc_auc": undefined, "average_precision": undefined}
    return {
        "roc_auc": Estimate.of(*found.auc, methods.DELONG),
        "average_precision": Estimate.of(*found.average_precision, methods.INFLUENCE),
    }


def _roc_auc(ranking: Ranking, level: Level) -> Estimate:
    found = Estimate.of(ranking.auc.value, ranking.auc_interval(level), methods.DELONG)
    # DeLong's own interval is for independent, unweighted cases, and two or more of each class.
    if not ranking.scores.design.simple or ranking.sizes.min() < 2:
        return found
    low, high = ranking.delong_interval(level)
    return replace(found, textbook=Textbook(low=low, high=high, method=methods.TEXTBOOK_DELONG))


def _over_classes(
    mean: Callable[[OneAgainstRest, str], Bounded], kind: str, method: str
) -> OfEachRanking:
    def estimate(scores: OneAgainstRest) -> Estimate:
        if reason := scores.why_no_mean(kind):
            return Estimate.undefined(reason)
        return Estimate.of(*mean(scores, kind), method)

    return OfEachRanking(estimate=estimate)


def _mean_auc(_: Metric, kind: str) -> OfEachRanking:
    return _over_classes(OneAgainstRest.mean_auc, kind, methods.DELONG)


def _gini(ranking: Ranking, level: Level) -> Estimate:
    auc = _roc_auc(ranking, level)
    return Estimate.of(2 * auc.value - 1, (2 * auc.low - 1, 2 * auc.high - 1), auc.method)


def _average_precision(ranking: Ranking, level: Level) -> Estimate:
    interval = ranking.average_precision_interval(level)
    return Estimate.of(ranking.average_precision.value, interval, methods.INFLUENCE)


def _mean_precision(_: Metric, kind: str) -> OfEachRanking:
    return _over_classes(OneAgainstRest.mean_average_precision, kind, methods.INFLUENCE)


def _ks(ranking: Ranking, level: Level) -> Estimate:
    return Estimate.of(ranking.ks[0].value, ranking.ks_interval(level), methods.NEWCOMBE)


def _top_two(scores: ClassScores, level: Level) -> Estimate:
    table = scores.among_top(2)
    return counts.proportion(table.rate("tp", "tp fn"), level, simple=table.simple)


DECLARED = (
    Metric(
        id="roc_auc",
        name="ROC AUC",
        formula="P(a positive scores above a negative), ties counting half",
        meaning="How often a positive case outscores a negative one; 0.5 is chance.",
        synonyms=("auc", "auroc", "c_statistic"),
        source="scikit-learn's roc_auc_score",
        percent=False,
        keeps_case=True,
        binary=OfRanking(estimate=_roc_auc),
        averaged=_mean_auc,
    ),
    Metric(
        id="average_precision",
        name="Average precision",
        formula="Σ (rise in recall × precision) over the distinct scores",
        meaning="Precision averaged over all levels of recall. Chance equals the prevalence.",
        synonyms=("ap", "pr_auc", "auprc"),
        source="scikit-learn's average_precision_score",
        percent=False,
        binary=OfRanking(estimate=_average_precision),
        averaged=_mean_precision,
    ),
    Metric(
        id="gini",
        name="Gini",
        formula="2 × ROC AUC − 1",
        meaning="ROC AUC rescaled so that chance is 0.",
        range=SIGNED,
        source="its formula",
        percent=False,
        keeps_case=True,
        binary=OfRanking(estimate=_gini),
    ),
    Metric(
        id="ks",
        name="KS statistic",
        formula="largest |recall − false positive rate| over all thresholds",
        meaning="The widest gap between the two classes' score distributions.",
        source="SciPy's ks_2samp",
        percent=False,
        keeps_case=True,
        binary=OfRanking(estimate=_ks),
    ),
)
OF_SEVERAL_ONLY = (
    Metric(
        id="roc_auc_ovo",
        name="ROC AUC (one against one)",
        formula="mean ROC AUC over all ordered pairs of classes (Hand and Till)",
        meaning="How well the scores tell any two classes apart, whatever the class mix.",
        percent=False,
        source="scikit-learn's roc_auc_score, after Hand and Till (2001)",
        keeps_case=True,
        multiclass=_over_classes(OneAgainstRest.mean_auc, "ovo", methods.DELONG),
        by_class=True,
    ),
    Metric(
        id="top_2_accuracy",
        name="Top-2 accuracy",
        formula="share of cases whose true class has one of the two highest scores",
        meaning="How often the right answer is the first or second choice.",
        source="scikit-learn's top_k_accuracy_score",
        multiclass=OfClassScores(estimate=_top_two),
    ),
)
