"""Every verdict, on a model built to earn it."""

import numpy as np
import polars as pl
import pytest

from tests.pages import page_one
from tests.support import banded, counts, labelled, on_page_one, review, scored

SOUND = counts(260, 40, 50, 650)
SEEN_IN_TRAINING = {"training_file": {"data": pl.DataFrame({"id": np.arange(100)})}}
TIMID = banded({0.05: (50, 950), 0.4: (200, 300)})  # calibrated, and never above 0.5
VERDICTS = {
    "Strong skill, and no open warning.": (SOUND, {}),
    "Strong skill, but see the warnings.": (SOUND, {"deployment": {"prevalence": "1%"}}),
    "Moderate skill, and no open warning.": (counts(700, 300, 600, 1400), {}),
    "Weak to moderate skill, and no open warning.": (counts(60, 40, 60, 140), {}),
    "Weak skill, and no open warning.": (counts(500, 500, 600, 1400), {}),
    "Strong skill at ranking, and no open warning.": (scored(), {}),
    "Slight skill, and no open warning.": (counts(5400, 4600, 9600, 10_400), {}),
    "Rule out a leak before trusting it.": (counts(600, 0, 0, 1400), {}),
    "Do not rely on these figures yet.": (scored(1000), SEEN_IN_TRAINING),
    "Cannot be judged on this test set.": (counts(0, 0, 5, 95), {}),
    "Too little data to judge.": (counts(3, 3, 4, 10), {}),
    "No better than guessing.": (counts(300, 700, 600, 1400), {}),
    "No better than guessing as it is used.": ({"data": TIMID, "threshold": 0.5}, {}),
    "Predictions run backwards.": (counts(40, 260, 650, 50), {}),
    "Scores run backwards.": (banded({0.9: (40, 650), 0.1: (260, 50)}), {}),
}


def verdict(*models, **keys):
    return review(*models, **keys)["verdicts"][0]


@pytest.mark.parametrize("summary", VERDICTS)
def test_page_one_gives_each_verdict_to_the_model_that_earns_it(summary):
    model, keys = VERDICTS[summary]
    assert f"A: {summary}" in page_one(model, **keys)


@pytest.mark.parametrize(
    ("summary", "check"),
    [
        ("Do not rely on these figures yet.", "train-test-overlap"),
        ("Rule out a leak before trusting it.", "too-good-to-be-true"),
        ("Strong skill, but see the warnings.", "precision-drops-in-deployment"),
    ],
)
def test_a_waived_finding_no_longer_decides_the_verdict(summary, check):
    model, keys = VERDICTS[summary]
    found = verdict(model, waivers=[{"check": check, "reason": "Known"}], **keys)
    assert found["summary"].endswith(", and no open warning.")


def test_a_waiver_does_not_give_a_model_skill():
    waivers = [{"check": "no-skill", "reason": "Known"}]
    assert verdict(counts(300, 700, 600, 1400), waivers=waivers)["summary"] == (
        "No better than guessing."
    )


def test_a_feature_that_reveals_the_label_asks_for_a_leak_to_be_ruled_out():
    frame = labelled(260, 40, 50, 650).with_columns(note="truth")
    assert verdict(frame, features=["note"])["summary"] == "Rule out a leak before trusting it."


@pytest.mark.parametrize("order", [1, -1])
def test_each_model_is_judged_by_its_own_findings(order):
    models = [SOUND, counts(300, 0, 0, 700)][::order]
    expected = ["Strong skill, and no open warning.", "Rule out a leak before trusting it."]
    assert [v["summary"] for v in review(*models)["verdicts"]] == expected[::order]


@pytest.mark.parametrize(
    ("model", "keys", "text"),
    [
        (
            counts(60, 40, 20, 880),
            {},
            "It finds 60 of the 100 “positive” cases, and 75% of its flags are right.",
        ),
        (
            # In deployment, 0.01 × 60% of cases are found and 0.99 × 10% flagged wrongly.
            counts(60, 40, 20, 180),
            {"deployment": {"prevalence": "1%"}},
            "It finds 60 of the 100 “positive” cases, and 75% of its flags are right (about 5.7% "
            "in deployment).",
        ),
        (counts(0, 10, 0, 90), {}, "It flags nothing, so it finds 0 of the 10 “positive” cases."),
        (
            counts(0, 0, 5, 95),
            {},
            "There is no “positive” case to find. It flags 5 of the 100 cases.",
        ),
        (
            {"matrix": [[9, 1, 0], [3, 6, 1], [0, 1, 9]]},
            {"classes": list("abc")},
            "It labels 80% of the cases correctly, against 33% for always saying “a”; its "
            "lowest recall is 60%, for “b”.",
        ),
        (
            {"matrix": [[900, 100, 0], [300, 700, 0], [1, 0, 0]]},
            {"classes": list("abc")},
            "It labels 80% of the cases correctly, against 50% for always saying “a”; its "
            "lowest recall without “c” is 70%, for “b”.",
        ),
        (
            {"matrix": np.diag([5, 5, 5]).tolist()},
            {},
            "It labels 100% of the cases correctly, against 33% for always saying “class 1”.",
        ),
    ],
)
def test_the_figures_beside_a_verdict(model, keys, text):
    assert verdict(model, **keys)["text"] == text


def aspects(*models, **keys):
    return {a["of"]: f"{a['summary']} {a['text']}" for a in verdict(*models, **keys)["aspects"]}


def test_an_assumed_threshold_is_said_and_the_model_is_not_condemned_for_it():
    results = review(TIMID)
    assert results["models"][0]["threshold_assumed"]
    assert {f["severity"] for f in results["findings"]} == {"note"}
    assert verdict(TIMID)["text"] == (
        "At the assumed threshold of 0.5 it flags nothing, so it finds 0 of the 250 “1” cases. "
        "At a threshold of 0.17 it would find 80%."
    )
    # The mean score is 250 / 1,500. The Brier score is 167.5 / 1,500, against 5 / 36.
    assert aspects(TIMID) == {
        "ranking": "Moderate to strong skill. ROC AUC is 0.78; guessing gets 0.5.",
        "threshold": "Assumed, not chosen. Balanced accuracy is 50%; guessing gets 50%. At 0.17 "
        "it would find 80% of the “1” cases, and 40% of its flags would be right.",
        "probabilities": "Close to what happened. Brier skill is 0.20; always giving the base "
        "rate gets 0.",
    }
    assert "First: choose a threshold. At the assumed threshold of 0.5 it finds 0%" in page_one(
        TIMID
    )


def test_the_same_threshold_is_held_against_a_model_once_it_is_chosen():
    chosen = {"data": TIMID, "threshold": 0.5}
    assert not review(chosen)["models"][0]["threshold_assumed"]
    assert on_page_one(review(chosen)) == ["accuracy-misleading"]
    assert aspects(chosen)["ranking"].startswith("Moderate to strong skill.")
    assert aspects(chosen)["threshold"].startswith("No better than guessing.")


@pytest.mark.parametrize("bands", [{0.01: (100, 9900)}, {0.005: (50, 4950), 0.015: (50, 4950)}])
def test_scores_that_never_flag_and_do_not_rank_are_still_critical(bands):
    first = review(banded(bands))["findings"][0]
    assert (first["severity"], first["headline"]) == (
        "critical",
        "Accuracy misleading: 99% majority class",
    )


def test_several_classes_are_judged_by_their_ranking_where_one_always_scores_highest():
    chances = np.array([[0.96, 0.02, 0.02], [0.6, 0.38, 0.02], [0.6, 0.02, 0.38]])
    rows = [(c, *row) for row in chances for c in range(3) for _ in range(round(1000 * row[c]))]
    frame = pl.DataFrame(rows, schema=["truth", "p_0", "p_1", "p_2"], orient="row")
    results = review(frame)
    assert "critical" not in {f["severity"] for f in results["findings"]}
    assert verdict(frame)["summary"].startswith("Moderate skill at ranking")
    # Each kind of row then gets its own class: 380 of 420 are found, and 1,720 of 3,000 right.
    assert aspects(frame)["threshold"].endswith(
        "it would find 90% of the “1” cases, with an accuracy of 57%."
    )


def test_labels_alone_have_no_aspects():
    assert not aspects(SOUND)


def test_slight_skill_is_seldom_called_none_and_never_more_than_weak_for_sure():
    random, said = np.random.default_rng(0), []
    for _ in range(40):  # informedness is 0.11
        cells = random.multinomial(500, np.array([0.555, 0.445, 0.445, 0.555]) / 2)
        said.append(verdict(counts(*map(int, cells)))["summary"])
    assert said.count("No better than guessing.") <= 2
    assert not [summary for summary in said if summary.startswith(("Moderate", "Strong"))]


@pytest.mark.parametrize(
    ("gate", "ending"),
    [
        ({"metric": "recall", "min": 0.8}, "and no open warning."),
        ({"metric": "recall", "min": 0.95}, "but it fails a gate."),
        ({"severity": "note", "max": 0}, "but the report fails a gate."),
    ],
)
def test_a_failed_gate_is_never_an_all_clear(gate, ending):
    results = review(counts(900, 100, 100, 8900), gates=[gate])
    assert results["verdicts"][0]["summary"] == f"Strong skill, {ending}"
