"""What the errors have in common."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from tests.support import finding, findings, outcome, review

ROWS = 12_000
RANDOM = np.random.default_rng(0)
FEATURES = {
    "amount": RANDOM.uniform(0, 1000, ROWS).round(2),
    "age": RANDOM.integers(18, 80, ROWS),
    "channel": RANDOM.choice(["app", "branch", "phone", "web"], ROWS),
    "noise": RANDOM.normal(size=ROWS),
}
TRUTH, LUCK = RANDOM.integers(3, size=ROWS), RANDOM.random(ROWS)
BY_PHONE, LARGE = FEATURES["channel"] == "phone", FEATURES["amount"] >= 750


def erring(weak, rate=0.45, **columns):
    """Three classes, with a tenth of the labels wrong outside the `weak` cases."""
    prediction = np.where(np.where(weak, rate, 0.1) > LUCK, (TRUTH + 1) % 3, TRUTH)
    return pl.DataFrame({"truth": TRUTH, "prediction": prediction} | FEATURES | columns)


def searched(frame, **keys):
    names = [c for c in frame.columns if c not in ("truth", "prediction", "score")]
    return review(frame, features=names, **keys)


def segments(frame, **keys):
    return searched(frame, **keys)["models"][0]["segments"]


def test_a_pair_of_conditions_is_told_as_a_rule_with_its_size_and_rates():
    weak = BY_PHONE & LARGE
    found = searched(frame := erring(weak))
    (segment,), is_wrong = found["models"][0]["segments"], frame["truth"] != frame["prediction"]
    (cut,) = (own["low"] for own in segment["conditions"] if own["column"] == "amount")
    assert cut == pytest.approx(750, abs=15)
    assert set(segment["rule"].split(" and ")) == {
        "channel is phone",
        f"amount is {cut:.0f} or more",
    }
    assert segment["rows"] == (BY_PHONE & (FEATURES["amount"] >= cut)).sum()
    assert segment["mistakes"]["low"] < 0.45 < segment["mistakes"]["high"]
    assert segment["mistakes_elsewhere"]["low"] < 0.1 < segment["mistakes_elsewhere"]["high"]
    assert segment["share_of_mistakes"] == pytest.approx(weak[is_wrong].mean(), abs=0.04)
    assert finding(found, "weak-segment")["headline"] == f"Served worse where {segment['rule']}"


def test_the_figures_are_of_cases_that_the_search_did_not_see():
    own = searched(erring(BY_PHONE))["models"][0]
    assert own["segment_search"]["searched"] + own["segment_search"]["held_out"] == ROWS
    assert own["segments"][0]["held_out"]["rows"] == pytest.approx(BY_PHONE.sum() / 2, rel=0.06)


def test_a_copy_of_a_column_and_narrower_rules_are_not_told_again():
    frame = erring(LARGE, cents=FEATURES["amount"] * 100)
    assert len(segments(frame)) == 1


def test_at_most_five_are_told():
    shop = np.arange(ROWS) % 20
    found = segments(erring(shop < 7, 0.7, shop=[f"shop {own}" for own in shop]))
    assert len(found) == 5
    assert {own["rule"] for own in found} < {f"shop is shop {own}" for own in range(7)}


def test_missing_values_can_be_the_segment():
    is_missing = np.arange(ROWS) % 12 == 0
    frame = erring(is_missing, age=np.where(is_missing, np.nan, FEATURES["age"]))
    assert [own["rule"] for own in segments(frame)] == ["age is missing"]


def test_a_text_feature_goes_by_its_length_and_is_never_quoted():
    words = RANDOM.integers(2, 60, ROWS)
    texts = [f"Ticket {i} says " + "private " * n for i, n in enumerate(words)]
    found = searched(erring(words > 50, text=texts))
    (segment,) = found["models"][0]["segments"]
    assert segment["rule"].endswith("characters or more long")
    assert segment["rows"] == pytest.approx((words > 50).sum(), rel=0.15)
    assert "private" not in json.dumps(found)


def test_a_sound_model_passes_and_a_small_test_cannot_tell():
    frame = erring(False, 0.3).with_columns(prediction=np.where(LUCK < 0.3, (TRUTH + 1) % 3, TRUTH))
    assert outcome(searched(frame), "weak-segment")[0] == "passed"
    status, reason = outcome(searched(frame.head(600)), "weak-segment")
    assert status == "not_applicable"
    assert "could have been missed" in reason


@pytest.mark.parametrize("with_scores", [True, False])
def test_cases_that_are_only_harder_are_no_segment(with_scores):
    chance = expit(2.5 * FEATURES["noise"] + BY_PHONE - 1)
    output = {"score": chance} if with_scores else {"prediction": (chance >= 0.5) * 1}
    frame = pl.DataFrame({"truth": (chance > LUCK) * 1} | output | FEATURES)
    assert findings(searched(frame), "weak-segment") == []


def test_scores_that_mean_nothing_in_a_segment_are_found():
    chance = expit(2.5 * FEATURES["noise"])
    truth = (np.where(LARGE & BY_PHONE, 0.5, chance) > LUCK) * 1
    (segment,) = segments(pl.DataFrame({"truth": truth, "score": chance} | FEATURES))
    assert {"amount", "channel"} == set(segment["columns"])


def test_the_order_of_the_rows_is_immaterial():
    frame = erring(BY_PHONE & LARGE)
    assert segments(frame.reverse()) == segments(frame)


def test_a_segment_that_is_a_weak_slice_is_told_once():
    found = searched(erring(BY_PHONE), slices=["channel"])
    assert finding(found, "weak-segment")["covered_by"] == "weak-slice"


def test_the_search_can_be_switched_off():
    found = searched(erring(BY_PHONE), segments=False)
    assert found["models"][0]["segments"] == []
    assert outcome(found, "weak-segment")[0] == "not_applicable"


def test_ratings_and_sets_of_labels_have_segments_too():
    frame = erring(BY_PHONE)
    as_lists = frame.with_columns(
        pl.format("[t{}, all]", c).alias(c) for c in ("truth", "prediction")
    )
    for own, task in ((frame, "ordinal"), (as_lists, "multilabel")):
        assert [found["rule"] for found in segments(own, task=task)] == ["channel is phone"]


def test_a_fault_among_cases_with_equal_features_is_found():
    is_blank = np.arange(ROWS) % 9 == 0
    blank = {name: np.where(is_blank, np.nan, FEATURES[name]) for name in ("amount", "noise")}
    found = segments(erring(is_blank, **blank).drop("age", "channel"))
    assert [own["rows"] for own in found] == [is_blank.sum()]


def test_a_few_copies_stay_on_one_side():
    extent = searched(pl.concat([erring(False).head(999)] * 5))["models"][0]["segment_search"]
    assert (extent["searched"] % 5, extent["searched"] + extent["held_out"]) == (0, 4995)


def test_a_rule_that_only_overlaps_a_fault_is_not_told():
    chance = expit(2.5 * FEATURES["noise"])
    goes_along = np.where(BY_PHONE, LUCK[::-1] < 0.45, LUCK[::-1] < 0.2)
    truth = (np.where(BY_PHONE, 1 - chance, chance) > LUCK) * 1
    frame = pl.DataFrame({"truth": truth, "score": chance, "plan": goes_along} | FEATURES)
    assert [own["rule"] for own in segments(frame)] == ["channel is phone"]


def test_a_segment_can_hold_most_of_the_cases():
    assert [own["rule"] for own in segments(erring(FEATURES["age"] >= 40))] == ["age is 40 or more"]


def test_a_few_rows_of_great_weight_can_be_a_segment():
    is_rural = np.arange(ROWS) % 130 == 0
    frame = erring(is_rural, 0.85, area=np.where(is_rural, "rural", "town"), w=1 + 20 * is_rural)
    found = review(frame, features=["area"], columns={"weight": "w"})["models"][0]["segments"]
    assert [own["rule"] for own in found] == ["area is rural"]


def test_text_that_the_first_rows_do_not_show_is_not_quoted_either():
    row = np.arange(ROWS)
    said = np.where(row % 7 == 0, "call the private line now", [f"ask for {i % 300}" for i in row])
    is_weak = (row % 7 == 0) & (row > 1500)
    found = searched(erring(is_weak, message=np.where(row > 1500, said, "")))
    assert found["models"][0]["segments"][0]["rule"].startswith("message is 25 characters")
    assert "private" not in json.dumps(found)


def test_no_pass_is_given_for_a_feature_that_could_not_be_searched():
    days = (np.datetime64("2024-01-01") + np.arange(ROWS) % 365).astype(str)
    status, reason = outcome(searched(erring(False, day=days)), "weak-segment")
    assert status != "passed"
    assert "the values of “day” are too many" in reason


def test_a_phrase_among_many_short_values_is_not_quoted():
    said = np.where(BY_PHONE, "call the private line now", [f"k{i % 300}" for i in range(ROWS)])
    assert "private" not in json.dumps(searched(erring(BY_PHONE, message=said)))


@pytest.mark.parametrize(("share", "covered_by"), [(0.1, None), (0.75, "miscalibrated")])
def test_a_segment_that_is_as_far_off_as_the_whole_is_told_with_it(share, covered_by):
    chance, is_weak = expit(2 * FEATURES["noise"] - 1.5), FEATURES["amount"] < 1000 * share
    truth = (expit(2 * FEATURES["noise"] - 1.5 + 2.5 * is_weak) > LUCK) * 1
    found = searched(pl.DataFrame({"truth": truth, "score": chance} | FEATURES))
    assert finding(found, "weak-segment")["covered_by"] == covered_by
