"""The three settings in which intervals fall short: what is widened, and what is said."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import logit
from statsmodels.stats.proportion import proportion_confint

from tests.pages import page_one, section, table_rows
from tests.support import banded, expanded, model, scored

HEAVY = "A few cases carry much of the weight, so the intervals may be too narrow."
WEIGHTED = {"columns": {"weight": "weight"}}


def weighted(cells):
    """Rows from {(truth, prediction, weight): how many}."""
    return expanded(cells, ["truth", "prediction", "weight"])


SURVEY = weighted({(1, 1, 1): 20, (1, 0, 1): 76, (1, 0, 100): 4, (0, 0, 5): 400, (0, 1, 5): 20})
CHECKED_IF_FLAGGED = weighted({(1, 1, 1): 90, (1, 0, 20): 10, (0, 0, 20): 400, (0, 1, 1): 50})


def caveats(metrics):
    return {name: " ".join(e["caveats"]) for name, e in metrics.items() if "caveats" in e}


def test_a_few_heavy_cases_put_a_caveat_on_every_interval():
    metrics = model(SURVEY, **WEIGHTED)["metrics"]
    assert caveats(metrics) == dict.fromkeys(metrics, HEAVY)


def test_weights_that_follow_the_prediction_need_no_caveat():
    assert caveats(model(CHECKED_IF_FLAGGED, **WEIGHTED)["metrics"]) == {}


def test_heavy_cases_need_no_caveat_in_a_large_sample():
    assert caveats(model(pl.concat([SURVEY] * 50), **WEIGHTED)["metrics"]) == {}


def test_a_recall_of_light_cases_is_worth_no_more_than_its_cells_kish_sizes():
    frame = weighted({(1, 1, 1): 300, (1, 0, 1): 760, (1, 0, 100): 40, (0, 0, 1): 100})
    recall = model(frame, **WEIGHTED)["metrics"]["recall"]
    cases = 300 + (760 + 4000) ** 2 / (760 + 400_000)
    _, high = proportion_confint(recall["value"] * cases, cases, method="wilson")
    assert recall["high"] == pytest.approx(high)


def three_classes(rarest):
    return expanded({("a", "a"): 50, ("a", "b"): 9, ("b", "b"): 40, ("c", "c"): rarest})


def test_a_class_without_cases_puts_a_caveat_on_the_averages_that_it_would_move():
    said = caveats(model(three_classes(30), classes=list("abcd"))["metrics"])
    assert "leave out 1 class with no test cases" in said["balanced_accuracy"]
    assert {"f1_macro", "g_mean", "specificity_micro"} < said.keys()
    assert not {"accuracy", "f1_weighted", "mcc"} & said.keys()


def test_a_very_rare_class_suggests_missing_ones_unless_scores_name_them_all():
    frame = three_classes(4)
    assert "others as rare may have none" in caveats(model(frame)["metrics"])["f1_macro"]
    assert caveats(model(three_classes(5))["metrics"]) == {}
    scores = {f"p_{c}": 0.1 + 0.7 * (frame["prediction"] == c) for c in "abc"}
    found = model(frame.with_columns(**scores), columns={"scores": {c: f"p_{c}" for c in "abc"}})
    assert caveats(found["metrics"]) == {}


def forest(nearest):
    """Some cases with a score of 0 are positive. `nearest` cases hold the next score."""
    return banded({0.0: (12, 600), 0.01: (0, nearest), 0.2: (60, 240), 0.6: (120, 80)})


def slope_with_zero_at(frame, place):
    odds = logit(np.maximum(frame["score"].to_numpy(), place))
    return sm.GLM(frame["truth"].to_numpy(), sm.add_constant(odds), sm.families.Binomial()).fit()


def test_a_slope_that_turns_on_scores_of_zero_says_what_else_it_could_be():
    frame = forest(nearest=50)
    slope, other = model(frame)["metrics"]["calibration_slope"], slope_with_zero_at(frame, 0.0005)
    assert slope["value"] == pytest.approx(slope_with_zero_at(frame, 0.005).params[1])
    assert slope["caveats"][0].endswith(f"they would make it {other.params[1]:.2f}.")
    assert slope["low"] > other.params[1]


def test_the_slopes_interval_spans_both_fits_where_few_cases_say_where_zero_belongs():
    frame = forest(nearest=4)
    slope = model(frame)["metrics"]["calibration_slope"]
    assert slope["low"] < slope_with_zero_at(frame, 0.0005).params[1]


def test_log_loss_leaves_room_for_a_mistake_at_a_score_of_zero():
    bands = {0.2: (20, 80), 0.8: (80, 20)}
    unlucky = model(banded(bands | {0.0: (1, 99)}))["metrics"]["log_loss"]["value"]
    certain, nearly = (
        model(banded(bands | {lowest: (0, 100)}))["metrics"]["log_loss"] for lowest in (0.0, 0.001)
    )
    assert nearly["high"] < unlucky < certain["high"]


def test_ordinary_scores_have_no_caveat():
    assert caveats(model(scored(300))["metrics"]) == {}


def test_the_textbook_interval_is_not_given_for_weighted_cases():
    frame = scored(300, weight=np.arange(300) % 3 + 1)
    assert "textbook" not in model(frame, **WEIGHTED)["metrics"]["roc_auc"]


def test_page_one_gives_a_caveat_once_and_names_its_model_only_if_another_lacks_it():
    assert page_one(SURVEY, SURVEY, **WEIGHTED).count(HEAVY) == 1
    assert f"A: {HEAVY}" not in page_one(SURVEY, SURVEY, **WEIGHTED)
    assert f"A: {HEAVY}" in page_one(SURVEY, CHECKED_IF_FLAGGED, **WEIGHTED)


def test_the_table_of_all_metrics_has_a_row_for_the_textbook_interval():
    frame = scored(100, separation=1)
    textbook = model(frame)["metrics"]["roc_auc"]["textbook"]
    rows = table_rows(section("metrics", frame))
    (cell,) = rows["ROC AUC, textbook DeLong"]
    assert f"{textbook['low']:.2f}–{textbook['high']:.2f}" in cell
    assert [cell] != rows["ROC AUC"]
