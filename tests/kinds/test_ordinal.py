"""Classes that have an order."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

from tests.support import expanded, finding, findings, model, refusal, review

RANDOM = np.random.default_rng(0)
STARS = RANDOM.integers(1, 6, 2000)
LUCK = RANDOM.random(2000)
NEAR = np.where(LUCK < 0.35, STARS, STARS + RANDOM.choice([-1, 1], 2000)).clip(1, 5)
WILD = np.where(LUCK < 0.55, STARS, np.where(STARS > 3, 1, 5))
LEVELS = ["low", "medium", "high"]


def rated(prediction, truth=STARS, **columns):
    return pl.DataFrame({"truth": truth, "prediction": prediction} | columns)


def notes(results):
    return " ".join(note["text"] for note in results["data"])


def test_near_misses_beat_far_ones_though_they_are_less_often_right():
    assert accuracy_score(STARS, WILD) > accuracy_score(STARS, NEAR)
    conclusion = review(rated(WILD), rated(NEAR), task="ordinal")["conclusion"]
    assert (conclusion["choice"], conclusion["basis"]) == ("B", "kappa_quadratic")
    assert f"{cohen_kappa_score(STARS, NEAR, weights='quadratic'):.2f}" in conclusion["text"]


def test_a_model_that_is_always_one_step_off_has_skill():
    found = review(rated(np.where(STARS < 5, STARS + 1, 4)), task="ordinal")
    assert findings(found, "no-skill") == []
    assert found["conclusion"]["choice"] == "A"


def test_ratings_at_random_are_no_better_than_guessing():
    found = review(rated(np.roll(STARS, 1)), task="ordinal")
    assert found["verdicts"][0]["summary"] == "No better than guessing."


@pytest.mark.parametrize(
    ("shift", "said"),
    [(1, "It rates too high"), (-1, "It rates too low"), (0, "neither too high nor too low")],
)
def test_the_verdict_says_which_way_it_errs(shift, said):
    shifted = (NEAR + shift * (LUCK > 0.5)).clip(1, 5)
    assert said in review(rated(shifted), task="ordinal")["verdicts"][0]["text"]


@pytest.mark.parametrize(
    ("names", "is_noted"),
    [
        (["1", "2", "3", "4", "5"], True),
        (["very low", "low", "medium", "high", "very high"], True),
        (["1 star", "2 stars", "3 stars", "4 stars", "5 stars"], True),
        (["cat", "dog", "hen", "owl", "pig"], False),
        (["10", "40", "0", "30", "20"], False),  # codes, whose neighbours are not confused
    ],
)
def test_an_ignored_order_is_noted_where_the_task_is_not_stated(names, is_noted):
    frame = rated(np.array(names)[NEAR - 1], np.array(names)[STARS - 1])
    found = review(frame)
    assert found["task"] == "multiclass"
    assert ("the order was ignored" in notes(found)) == is_noted
    assert ("ignores the order" in found["conclusion"]["text"]) == is_noted
    assert "ignored" not in notes(review(frame, task="multiclass"))


def test_numbers_give_their_own_order_and_a_step_may_have_no_case():
    found = review(expanded({(8, 8): 3, (9, 11): 1, (11, 12): 2, (12, 12): 2}), task="ordinal")
    assert found["classes"] == ["8", "9", "10", "11", "12"]
    assert found["models"][0]["metrics"]["mae"]["value"] == (2 + 2) / 8


def test_words_need_their_order_and_the_error_offers_it():
    frame = expanded({("high", "low"): 1, ("low", "low"): 1, ("medium", "high"): 1})
    assert "classes: [low, medium, high]" in refusal(frame, task="ordinal")
    assert model(frame, task="ordinal", classes=LEVELS)["metrics"]["mae"]["value"] == 1


def test_two_classes_have_no_order_to_use():
    assert "three or more" in refusal(expanded({(1, 2): 1, (2, 2): 1}), task="ordinal")


def test_gates_judge_the_error_in_steps_overall_and_by_group():
    half = np.arange(2000) % 2
    frame = rated(np.where(half, WILD, NEAR), half=np.array(["near", "wild"])[half])
    gates = [{"metric": "mae", "max": 0.9}, {"metric": "mae", "max": 0.9, "slice": "half"}]
    found = review(frame, task="ordinal", slices=["half"], gates=gates)
    off = np.abs(frame["prediction"] - frame["truth"]).to_numpy()
    expected = [off.mean(), off[::2].mean(), off[1::2].mean()]
    assert [gate["value"] for gate in found["gates"]] == pytest.approx(expected)
    assert [gate["passed"] for gate in found["gates"]] == [each <= 0.9 for each in expected]
    assert "half is wild" in finding(found, "weak-slice")["headline"]


def test_a_challenger_with_larger_errors_fails_against_the_champion():
    gates = [{"metric": "mae", "against": "champion", "worse_by": 0.1}]
    keys = {"task": "ordinal", "champion": "A", "gates": gates}
    worse, better = (
        review(rated(NEAR), rated(WILD), **keys),
        review(rated(WILD), rated(NEAR), **keys),
    )
    assert [own["gates"][0]["passed"] for own in (worse, better)] == [False, True]
    assert findings(worse, "worse-than-champion")


def test_a_metric_of_the_order_needs_the_task():
    assert "`task: ordinal`" in refusal(rated(NEAR), primary="mae")


def test_the_error_is_projected_to_a_stated_mix():
    cells = {("low", "low"): 50, ("medium", "high"): 50, ("high", "low"): 50}
    mix = {"prevalence": {"low": 0.7, "medium": 0.2, "high": 0.1}}
    found = model(expanded(cells), task="ordinal", classes=LEVELS, deployment=mix)
    assert found["at_deployment"]["mae"]["value"] == pytest.approx(0.2 * 1 + 0.1 * 2)


def test_hugging_the_middle_does_not_beat_a_model_that_is_sometimes_unsure():
    unsure = np.where(np.roll(LUCK, 1) < 0.07, "unsure", NEAR.astype(str))
    lazy = np.where(LUCK < 0.7, 3, STARS).astype(str)
    found = review(rated(lazy), rated(unsure), task="ordinal", no_answer=["unsure"])
    assert (found["conclusion"]["choice"], found["conclusion"]["basis"]) == ("B", "kappa_quadratic")
    assert "No answer earns nothing." in found["conclusion"]["text"]


def test_being_within_one_step_is_set_against_the_best_single_rating():
    cells = {("low", "low"): 500, ("medium", "medium"): 200, ("high", "low"): 100}
    (verdict,) = review(expanded(cells), task="ordinal", classes=LEVELS)["verdicts"]
    assert "within one step on 88%, against 100% for always saying “medium”" in verdict["text"]


@pytest.mark.parametrize(("shift", "way"), [(2, "high"), (-2, "low")])
def test_ratings_that_are_far_off_centre_are_not_called_good(shift, way):
    conclusion = review(rated((STARS + shift).clip(1, 5)), task="ordinal")["conclusion"]
    assert conclusion["headline"].startswith("Of some use for rating")
    assert conclusion["next_step"].startswith(f"Correct its bias. It rates too {way}")


def test_a_group_that_slips_by_one_step_is_a_loss_against_the_champion():
    team = np.where(np.roll(LUCK, 2) < 0.1, "a", "b")
    slipped = np.where(team == "a", np.where(STARS < 5, STARS + 1, 4), STARS)
    models = rated(STARS, team=team), rated(slipped, team=team)
    (change,) = review(*models, task="ordinal", champion="A", slices=["team"])["changes"]
    moved = {own["metric"]: own["after"] for own in change["groups"] if own["by"] == {"team": "a"}}
    assert moved == {"accuracy": 0, "within_one": 1}
