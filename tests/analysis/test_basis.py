"""The figure that chooses between models, against scikit-learn, statsmodels and resampling."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import mcnemar

from tests.support import review, scored

ROWS = 2000
SHARP = scored(ROWS)
_NOISE = np.random.default_rng(1).normal(size=ROWS)
BLUNT = SHARP.with_columns(score=expit(np.log(SHARP["score"] / (1 - SHARP["score"])) + _NOISE))
TRUTH = SHARP["truth"].to_numpy()
SCORES = [frame["score"].to_numpy() for frame in (SHARP, BLUNT)]


def resampled_width(figure):
    """Of the paired bootstrap's 95% interval for the first model's figure less the second's."""
    draws = np.random.default_rng(0).integers(ROWS, size=(300, ROWS))
    gaps = [figure(TRUTH[i], SCORES[0][i]) - figure(TRUTH[i], SCORES[1][i]) for i in draws]
    return 2 * 1.96 * np.std(gaps)


def assert_agrees(basis, figure):
    own = [figure(TRUTH, score) for score in SCORES]
    assert [basis["standings"][name]["value"] for name in "AB"] == pytest.approx(own)
    (gap,) = (comparison["difference"] for comparison in basis["comparisons"])
    assert gap["value"] == pytest.approx(own[0] - own[1])
    assert gap["high"] - gap["low"] == pytest.approx(resampled_width(figure), rel=0.15)


@pytest.mark.parametrize(
    ("primary", "figure"),
    [
        ("average_precision", sk.average_precision_score),
        ("brier", lambda truth, score: np.mean((truth - score) ** 2)),
        ("log_loss", lambda truth, score: -np.mean(np.log(np.where(truth, score, 1 - score)))),
        ("gini", lambda truth, score: 2 * sk.roc_auc_score(truth, score) - 1),
    ],
)
def test_a_metric_of_scores_is_compared_case_by_case(primary, figure):
    assert_agrees(review(SHARP, BLUNT, primary=primary)["basis"], figure)


def test_cost_is_that_of_the_mistakes_in_a_thousand_cases():
    def cost(truth, score):
        flagged = score >= 0.3
        return 1000 * np.mean(np.where(truth, 4 * ~flagged, 1 * flagged))

    models = ({"data": frame, "threshold": 0.3} for frame in (SHARP, BLUNT))
    costs = {"false_positive": 1, "false_negative": 4}
    assert_agrees(review(*models, deployment={"costs": costs})["basis"], cost)


def test_recall_at_capacity_is_that_of_the_highest_scores():
    basis = review(SHARP, BLUNT, deployment={"capacity": 0.2})["basis"]
    found = [(score >= np.sort(score)[-ROWS // 5])[TRUTH == 1] for score in SCORES]
    recalls = [basis["standings"][name]["value"] for name in "AB"]
    assert recalls == pytest.approx([own.mean() for own in found])
    oracle = mcnemar(sk.confusion_matrix(*found), exact=False, correction=False)
    assert basis["comparisons"][0]["p_value"] == pytest.approx(oracle.pvalue)


def test_of_several_classes_a_plain_metric_is_that_of_the_positive_one():
    even, keen = (
        [[80, 10, 10], [10, 80, 10], [20, 20, 60]],
        [[60, 10, 30], [10, 60, 30], [3, 2, 95]],
    )
    keys = {"classes": list("abc"), "positive": "c", "primary": "recall"}
    results = review({"matrix": even}, {"matrix": keen}, **keys)
    assert [own["value"] for own in results["basis"]["standings"].values()] == [0.6, 0.95]
    assert results["conclusion"]["choice"] == "B"
