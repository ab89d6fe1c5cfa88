"""Thresholds, calibration, slices, weights and drift, against brute force."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn import metrics as sk

from tests.support import counts, expanded, findings, model, review, scored, values

COSTS = {"false_positive": 2, "false_negative": 30}


def arrays(frame):
    return frame["truth"].to_numpy(), frame["score"].to_numpy()


def test_the_cheapest_threshold_is_the_best_of_all_at_the_deployment_prevalence():
    y, s = arrays(frame := scored(800))

    def cost(threshold):
        return 0.95 * 2 * np.mean(s[y == 0] >= threshold) + 0.05 * 30 * np.mean(
            s[y == 1] < threshold
        )

    found, best = (
        model(frame, deployment={"prevalence": 0.05, "costs": COSTS})["costs"],
        min(s, key=cost),
    )
    expected = {
        "current": cost(0.5),
        "cheapest": cost(best),
        "flag_nobody": 1.5,
        "flag_everybody": 1.9,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert (s >= found["cheapest_threshold"]).tolist() == (s >= best).tolist()
    assert len(str(found["cheapest_threshold"])) < 8


def test_optimism_matches_what_a_chosen_threshold_loses_on_new_cases():
    y, s = arrays(scored(200_000, seed=99))
    lost, estimated = [], []
    for seed in range(40):
        found = model(scored(300, seed=seed), deployment={"prevalence": 0.2, "costs": COSTS})[
            "costs"
        ]
        threshold = found["cheapest_threshold"]
        lost.append(
            0.8 * 2 * np.mean(s[y == 0] >= threshold)
            + 0.2 * 30 * np.mean(s[y == 1] < threshold)
            - found["cheapest"]
        )
        estimated.append(found["optimism"])
    assert np.mean(lost) / 2.5 < np.mean(estimated) < np.mean(lost) * 1.5


def test_a_model_dearer_than_flagging_nobody_is_told_so():
    results = review(
        counts(50, 50, 400, 500), deployment={"costs": {"false_positive": 10, "false_negative": 10}}
    )
    assert findings(results, "costly-threshold")[0]["headline"] == "Flagging nobody would cost less"


@pytest.mark.parametrize("reviewed", [10, 137, 900])
def test_capacity_gives_precision_and_recall_of_the_top_cases(reviewed):
    y, s = arrays(frame := scored(1000))
    top = y[np.argsort(-s)[:reviewed]]
    found = values(
        model(frame, deployment={"capacity": reviewed / 1000})["thresholds"]["capacity"]["metrics"]
    )
    assert (found["precision"], found["recall"]) == pytest.approx((top.mean(), top.sum() / y.sum()))


def test_reliability_bins_spread_a_rare_class():
    bins = model(scored(50_000, 0.005, 2.5))["calibration"]["bins"]
    positives = [b["rows"] * b["observed"]["value"] for b in bins]
    assert sum(b["rows"] for b in bins) == 50_000
    assert len(bins) == 10
    assert max(positives) < sum(positives) / 4


def test_slices_and_intersections_match_their_rows():
    random = np.random.default_rng(0)
    frame = scored(region=random.choice(["n", "s", ""], 2000), sex=random.choice(["f", "m"], 2000))
    found = model(frame, slices=["region", ["region", "sex"]])["slices"]
    assert len(found) == 3 + 6
    for part in found:
        y, s = arrays(
            frame.filter(
                **{column: value.replace("(missing)", "") for column, value in part["by"].items()}
            )
        )
        assert part["rows"] == len(y)
        assert values(part["metrics"])["recall"] == pytest.approx(sk.recall_score(y, s >= 0.5))
        assert values(part["metrics"])["roc_auc"] == pytest.approx(sk.roc_auc_score(y, s))
    rates = [values(part["metrics"])["selection_rate"] for part in found[:3]]
    assert [part["impact_ratio"]["value"] for part in found[:3]] == pytest.approx(
        [rate / max(rates) for rate in rates]
    )


def test_numeric_slices_are_binned_unless_told_otherwise():
    frame = scored(1000, age=np.arange(1000) % 50 + 20)

    def groups(**keys):
        return {
            part["by"]["age"]: part["rows"]
            for part in model(frame, slices=["age"], **keys)["slices"]
        }

    assert len(groups()) == 5
    assert groups(bins={"age": [30, 60]}) == {
        "under 30": 200,
        "30 to under 60": 600,
        "60 or more": 200,
    }
    assert len(groups(bins={"age": "none"})) == 50


def test_a_small_group_is_shown_and_marked():
    found = model(scored(500, site=["tiny"] * 4 + ["big"] * 496), slices=["site"])["slices"]
    assert [(part["by"]["site"], part["small"]) for part in found] == [
        ("big", False),
        ("tiny", True),
    ]


def test_charigs_reversal_is_found():
    def treatment(small, large):
        cells = {
            (1, hit, size): n
            for size, (cured, total) in (("small", small), ("large", large))
            for hit, n in ((1, cured), (0, total - cured))
        }
        return expanded(cells, ["truth", "prediction", "stone"])

    results = review(
        treatment((81, 87), (192, 263)), treatment((234, 270), (55, 80)), slices=["stone"]
    )
    (finding,) = findings(results, "simpsons-paradox")
    assert "B has the higher" in finding["detail"]
    assert "83% against 78%" in finding["detail"]
    assert "Yet A has it for every value of stone" in finding["detail"]


@pytest.mark.parametrize("role", ["weight", "cluster"])
def test_intervals_respect_the_design_as_a_robust_regression_does(role):
    random = np.random.default_rng(0)
    subject = np.arange(6000) // 12
    right = random.random(6000) < random.beta(4, 2, 500)[subject]
    weight = random.lognormal(0, 1, 6000) if role == "weight" else np.ones(6000)
    truth = random.integers(0, 2, 6000)
    frame = pl.DataFrame(
        {
            "truth": truth,
            "prediction": np.where(right, truth, 1 - truth),
            "weight": weight,
            "cluster": subject,
        }
    )
    robust = (
        {"cov_type": "HC1"}
        if role == "weight"
        else {"cov_type": "cluster", "cov_kwds": {"groups": subject}}
    )
    expected = sm.WLS(right, np.ones(6000), weight).fit(**robust).conf_int()[0]
    found = model(frame, columns={role: role})["metrics"]
    for name in ("accuracy", "balanced_accuracy"):
        assert [found[name]["low"], found[name]["high"]] == pytest.approx(
            expected.tolist(), abs=0.003
        )


def test_stated_shares_reweight_the_metrics():
    cells = {
        (1, 1, "n"): 720,
        (1, 0, "n"): 80,
        (0, 0, "n"): 800,
        (1, 1, "s"): 100,
        (1, 0, "s"): 100,
        (0, 0, "s"): 200,
    }
    results = review(
        expanded(cells, ["truth", "prediction", "region"]),
        deployment={"shares": {"region": {"N": "40%", "S": "60%"}}},
    )
    assert results["models"][0]["at_deployment"]["recall"]["value"] == pytest.approx(
        0.4 * 0.9 + 0.6 * 0.5
    )
    assert [f["severity"] for f in findings(results, "unrepresentative-sample")] == ["warning"]


def test_selective_labels_bound_the_recall():
    frame = expanded(
        {("1", 1): 80, ("0", 1): 20, ("1", 0): 5, ("0", 0): 95, ("", 0): 900, ("", 1): 10}
    )
    results = review(frame, missing="exclude")
    found = results["models"][0]["unlabelled"]
    assert (found["recall_low"], found["recall_high"]) == pytest.approx((80 / 985, 90 / 95))
    assert findings(results, "rows-excluded")[0]["covered_by"] == "selective-labels"


def test_periods_hold_their_own_rows():
    frame = scored(600, when=np.datetime64("2025-01-01") + np.arange(600) // 2)
    drift = model(frame, columns={"time": "when"})["drift"]
    assert drift["unit"] == "month"
    assert [(p["label"], p["rows"]) for p in drift["periods"][:2]] == [
        ("2025-01", 62),
        ("2025-02", 56),
    ]
    assert drift["periods"][0]["metrics"]["prevalence"]["value"] == pytest.approx(
        frame.head(62)["truth"].mean()
    )


def test_a_rarer_class_is_told_from_a_worse_model_with_labels_alone():
    earlier = {"data": expanded({(1, 1): 800, (1, 0): 200, (0, 1): 400, (0, 0): 3600})}
    rarer = review(
        {
            "data": expanded({(1, 1): 200, (1, 0): 50, (0, 1): 475, (0, 0): 4275}),
            "reference_file": earlier,
        }
    )
    worse = review(
        {
            "data": expanded({(1, 1): 500, (1, 0): 500, (0, 1): 400, (0, 0): 3600}),
            "reference_file": earlier,
        }
    )
    assert (
        "moved with it, as a change of class mix"
        in findings(rarer, "prevalence-shift")[0]["detail"]
    )
    assert not findings(rarer, "concept-drift")
    assert findings(worse, "concept-drift")
    assert not findings(worse, "prevalence-shift")
