"""The figure that chooses between models, against scikit-learn and resampling."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import binom
from sklearn import metrics as sk

from reportgen.analysis import capacity
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Sample
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level
from tests.support import banded, counts, review, scored, values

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
    def recall(truth, score):
        return truth[np.argsort(-score)[: ROWS // 5]].sum() / truth.sum()

    assert_agrees(review(SHARP, BLUNT, deployment={"capacity": 0.2})["basis"], recall)


@pytest.mark.parametrize(("prevalence", "share"), [(None, 0.1), (0.01, 0.01), (0.002, 0.005)])
def test_equal_models_seldom_differ_at_the_capacity_however_rare_the_class(prevalence, share):
    random, runs = np.random.default_rng(0), 200
    budget = capacity.Budget(capacity=share, prevalence=prevalence)

    def reviewed(truth, shared):
        score = 1.5 * truth + (shared + random.normal(size=1000)) / np.sqrt(2)
        sample = Sample(
            truth=truth, predicted=truth, design=Design(), score=score, score_type="rank"
        )
        return capacity.reviewed(Evaluation.of(sample, 2, Level()), budget)

    winners = 0
    for _ in range(runs):
        truth, shared = (random.random(1000) < 0.3).view(np.uint8), random.normal(size=1000)
        (gap,) = capacity.gaps({name: reviewed(truth, shared) for name in "AB"}, None)
        winners += gap.p_value < 0.05
    assert winners <= binom.ppf(0.99, runs, 0.05)


def test_a_tie_that_would_waste_the_capacity_is_split():
    frame = banded({0.97: (10, 0), 0.6: (140, 100), 0.07: (50, 700)})
    results = review(frame, deployment={"capacity": 0.2})
    # Of the 240 cases in the tie, 190 fit.
    found = 10 + 140 * 190 / 240
    point = values(results["models"][0]["at_capacity"]["metrics"])
    assert (point["recall"], point["precision"]) == pytest.approx((found / 200, found / 200))
    assert point["specificity"] == pytest.approx(1 - (200 - found) / 800)
    assert results["conclusion"]["next_step"].endswith("only 79% of those fit the capacity.")


def test_a_metric_that_moves_with_the_class_mix_is_taken_in_deployment():
    models, keys = (counts(900, 100, 100, 900), counts(500, 500, 20, 980)), {"primary": "f1"}
    assert review(*models, **keys)["conclusion"]["choice"] == "A"
    results = review(*models, deployment={"prevalence": 0.01}, **keys)
    # Of 1,000 cases, A finds 9 with 99 false alarms, and B 5 with 19.8.
    assert values(results["basis"]["standings"]) == pytest.approx({"A": 18 / 118, "B": 10 / 34.8})
    assert (results["conclusion"]["choice"], results["conclusion"]["basis"]) == ("B", "f1")
    assert "The measure is F1 in deployment" in results["conclusion"]["text"]


@pytest.mark.parametrize(
    "keys",
    [
        {"deployment": {"capacity": 0.05}},
        {"deployment": {"costs": {"false_positive": 1, "false_negative": 5}}},
        {"primary": "precision"},
    ],
)
def test_a_model_does_not_beat_itself_on_a_part_of_its_own_test_set(keys):
    part = SHARP.filter((pl.col("truth") == 0) | (pl.col("id") % 3 == 0))
    drawn = review(*({"data": f, "threshold": 0.3} for f in (SHARP, part)), **keys)["conclusion"]
    assert drawn["choice"] is None
    assert f"On the {len(part):,} cases that they share" in drawn["text"]


def test_of_several_classes_a_plain_metric_is_that_of_the_positive_one():
    even, keen = (
        [[80, 10, 10], [10, 80, 10], [20, 20, 60]],
        [[60, 10, 30], [10, 60, 30], [3, 2, 95]],
    )
    keys = {"classes": list("abc"), "positive": "c", "primary": "recall"}
    results = review({"matrix": even}, {"matrix": keen}, **keys)
    assert [own["value"] for own in results["basis"]["standings"].values()] == [0.6, 0.95]
    assert results["conclusion"]["choice"] == "B"
