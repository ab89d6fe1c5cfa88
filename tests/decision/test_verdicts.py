"""Every verdict, on a model built to earn it."""

import numpy as np
import polars as pl
import pytest

from tests.pages import page_one
from tests.support import banded, counts, labelled, review, scored

SOUND = counts(260, 40, 50, 650)
SEEN_IN_TRAINING = {"training_file": {"data": pl.DataFrame({"id": np.arange(100)})}}
VERDICTS = {
    "Has real skill, and no open warning.": (SOUND, {}),
    "Has real skill, but see the warnings.": (SOUND, {"deployment": {"prevalence": "1%"}}),
    "Barely better than guessing.": (counts(5400, 4600, 9600, 10_400), {}),
    "Rule out a leak before trusting it.": (counts(600, 0, 0, 1400), {}),
    "Do not rely on these figures yet.": (scored(1000), SEEN_IN_TRAINING),
    "Cannot be judged on this test set.": (counts(0, 0, 5, 95), {}),
    "Too little data to judge.": (counts(3, 3, 4, 10), {}),
    "No better than guessing.": (counts(300, 700, 600, 1400), {}),
    "No better than guessing as it is used.": (banded({0.1: (50, 900), 0.4: (250, 100)}), {}),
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
        ("Has real skill, but see the warnings.", "precision-drops-in-deployment"),
    ],
)
def test_a_waived_finding_no_longer_decides_the_verdict(summary, check):
    model, keys = VERDICTS[summary]
    found = verdict(model, waivers=[{"check": check, "reason": "Known"}], **keys)
    assert found["summary"] == "Has real skill, and no open warning."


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
    expected = ["Has real skill, and no open warning.", "Rule out a leak before trusting it."]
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
            "There is no “positive” case to find; it flags 5 of the 100 cases.",
        ),
        (
            {"matrix": [[9, 1, 0], [3, 6, 1], [0, 1, 9]]},
            {"classes": list("abc")},
            "It labels 80% of the cases correctly; its lowest recall is 60%, for “b”.",
        ),
        (
            {"matrix": [[900, 100, 0], [300, 700, 0], [1, 0, 0]]},
            {"classes": list("abc")},
            "It labels 80% of the cases correctly; its lowest recall without “c” is 70%, for “b”.",
        ),
        ({"matrix": np.diag([5, 5, 5]).tolist()}, {}, "It labels 100% of the cases correctly."),
    ],
)
def test_the_figures_beside_a_verdict(model, keys, text):
    assert verdict(model, **keys)["text"] == text
