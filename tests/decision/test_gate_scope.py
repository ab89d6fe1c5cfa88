import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.metrics import METRICS
from tests.pages import page_one
from tests.support import counts, expanded, refusal, review, spec_of, write

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(3, size=300)
SCORES = RANDOM.dirichlet(np.ones(3), 300) * 0.7 + 0.3 * np.eye(3)[TRUTH]
NAMES = np.array(["cat", "dog", "eel"])
THREE = pl.DataFrame(
    {"truth": NAMES[TRUTH], "site": RANDOM.choice(["n", "s"], 300)}
    | {f"prob_{name}": SCORES[:, i] for i, name in enumerate(NAMES)}
)
IS_DOG, SAID_DOG = TRUTH == 1, SCORES.argmax(axis=1) == 1
RECALL, FPR = SAID_DOG[IS_DOG].mean(), SAID_DOG[~IS_DOG].mean()


def values(*gates, **keys):
    found = review(THREE, positive="dog", gates=[{"min": 0} | g for g in gates], **keys)["gates"]
    return [gate["value"] for gate in found]


def test_one_stray_answer_does_not_fail_the_gate_of_the_positive_class():
    frame = expanded({("yes", "yes"): 16, ("yes", "no"): 3, ("yes", "maybe"): 1, ("no", "no"): 30})
    gates = [{"metric": "recall", "min": 0.7}, {"metric": "recall", "min": 0.9}]
    found = review(frame, positive="yes", gates=gates)["gates"]
    assert [(g["passed"], g["value"], g["target"]) for g in found] == [
        (True, 0.8, "yes"),
        (False, 0.8, "yes"),
    ]
    assert "Recall for “yes” at least 90.0% (A: 80.0%)" in page_one(
        frame, positive="yes", gates=gates
    )


def test_metrics_of_one_class_are_of_the_positive_one_and_others_stay_whole():
    expected = {
        "precision": sk.precision_score(IS_DOG, SAID_DOG),
        "f2": sk.fbeta_score(IS_DOG, SAID_DOG, beta=2),
        "fpr": FPR,
        "roc_auc": sk.roc_auc_score(IS_DOG, SCORES[:, 1]),
        "mcc": sk.matthews_corrcoef(TRUTH, SCORES.argmax(axis=1)),
    }
    assert values(*({"metric": m} for m in expected)) == pytest.approx(list(expected.values()))


def test_the_class_is_judged_by_slice_by_bound_and_in_deployment():
    by_site = [SAID_DOG[IS_DOG & (THREE["site"] == site).to_numpy()].mean() for site in "ns"]
    low = proportion_confint(SAID_DOG[IS_DOG].sum(), IS_DOG.sum(), method="wilson")[0]
    found = values(
        {"metric": "recall", "slice": "site"},
        {"metric": "recall", "use": "bound"},
        {"metric": "precision", "at": "deployment"},
        slices=["site"],
        deployment={"prevalence": "1%"},
    )
    assert found == pytest.approx([*by_site, low, RECALL / (RECALL + 99 * FPR)])


def test_in_deployment_the_class_is_judged_on_the_reweighted_population():
    north = (THREE["site"] == "n").to_numpy()
    weight = np.where(north, 0.9 / north.mean(), 0.1 / (~north).mean())
    shares = {"shares": {"site": {"n": 0.9, "s": 0.1}}}
    assert values({"metric": "precision", "at": "deployment"}, deployment=shares) == pytest.approx(
        [sk.precision_score(IS_DOG, SAID_DOG, sample_weight=weight)]
    )


def test_a_stated_mix_of_the_other_classes_allows_recall_alone():
    mix = {"prevalence": {"cat": 0.9, "dog": 0.05, "eel": 0.05}}
    gate = {"metric": "precision", "at": "deployment", "min": 0}
    said = refusal(THREE, positive="dog", gates=[gate], deployment=mix)
    assert "cannot be projected" in said
    assert "Write `precision_macro`" in said
    suggested, recall = values(
        *(gate | {"metric": m} for m in ("precision_macro", "recall")), deployment=mix
    )
    assert (suggested > 0, recall) == (True, pytest.approx(RECALL))


def test_an_undefined_figure_of_the_class_still_fails():
    frame = expanded({("a", "a"): 5, ("b", "b"): 5, ("c", "a"): 5})
    (gate,) = review(frame, positive="c", gates=[{"metric": "precision", "min": 0}])["gates"]
    assert (gate["passed"], gate["reason"]) == (False, "nothing is flagged")


@pytest.mark.parametrize("command", ["validate", "build"])
def test_a_gate_that_can_never_be_judged_is_a_mistake_in_the_spec(command, cli):
    THREE.write_csv("p.csv")
    spec = write("s.yaml", "models: [{file: p.csv}]\ngates:\n  - {metric: f1, min: 0.1}\n")
    status, _, err = cli(command, spec)
    assert (status, Path("out").exists()) == (2, False)
    assert err.startswith("error: s.yaml, line 3")
    assert "Write `f1_macro`, or name the class to judge under `positive`." in err


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (THREE, {}),
        (THREE, {"positive": "dog"}),
        (pl.DataFrame({"truth": IS_DOG, "score": SCORES[:, 1]}), {}),
    ],
)
def test_every_metric_is_judged_or_gets_a_suggestion_that_is(frame, keys):
    usual = {i: m for i, m in METRICS.items() if (m.binary or m.multiclass) and i != "coverage"}
    gates = [{"metric": name, "max": min(m.range[1], 1)} for name, m in usual.items()]
    for line in refusal(frame, gates=gates, **keys).splitlines():
        refused, suggested = line.split("`")[1], line.split("Write `")[1].split("`")[0]
        gates[list(usual).index(refused)] = {"metric": suggested, "max": 1}
    found = review(frame, gates=gates, **keys)["gates"]
    assert [gate["metric"] for gate in found if gate["value"] is None] == []


def test_in_deployment_just_the_metrics_that_have_no_projection_are_refused():
    two, keys = pl.DataFrame({"truth": IS_DOG, "score": SCORES[:, 1]}), {"prevalence": "1%"}
    (tested,) = review(two, deployment=keys)["models"]
    gates = [{"metric": name, "max": 1, "at": "deployment"} for name in tested["metrics"]]
    lines = refusal(two, deployment=keys, gates=gates).splitlines()
    refused = {line.split("`")[1] for line in lines if line.endswith("Remove `at`.")}
    assert refused == tested["metrics"].keys() - tested["at_deployment"].keys()


def test_two_classes_refuse_an_average():
    said = refusal(counts(7, 3, 2, 8), gates=[{"metric": "f1_macro", "min": 0.5}])
    assert "`f1_macro` needs three or more classes, and there are 2" in said
    assert said.endswith("Write `f1`.")


def test_a_stored_report_still_says_which_class_was_judged():
    spec = spec_of(THREE, positive="dog", gates=[{"metric": "recall", "min": 1}], sections=[])
    (stored,) = reportgen.build(spec).write("o", "json")
    assert json.loads(stored.read_text())["gates"][0]["target"] == "dog"
    assert "Recall for “dog”" in reportgen.load(stored).write("copy", "html")[0].read_text()
