"""Classes with no true case, or with next to none."""

import numpy as np
import polars as pl
import pytest
from imblearn.metrics import specificity_score
from scipy import stats
from sklearn import metrics as sk

from tests.pages import section
from tests.support import expanded, finding, findings, model, review, values

MACRO = ("balanced_accuracy", "precision_macro", "f1_macro")


def rivals(first=0.9, second=0.6, *, last_row=None):
    """Two models on 3,000 cases of three classes, and one more row of (truth, first, second)."""
    random, truth = np.random.default_rng(0), np.arange(3000) % 3
    codes = [truth] + [
        np.where(random.random(3000) < right, truth, (truth + random.integers(1, 3, 3000)) % 3)
        for right in (first, second)
    ]
    columns = [np.array(list("abc"))[own].tolist() for own in codes]
    if last_row:
        columns = [[*column, label] for column, label in zip(columns, last_row, strict=True)]
    return [pl.DataFrame({"truth": columns[0], "prediction": own}) for own in columns[1:]]


def compared(results):
    return {c["metric"]: c for c in results["comparisons"]}


@pytest.mark.parametrize(
    ("last_row", "keys"),
    [(None, {"classes": list("abcx")}), ("axa", {}), ("aax", {}), ("xaa", {}), ("xax", {})],
)
def test_a_clear_lead_survives_a_further_class(last_row, keys):
    results = review(*rivals(last_row=last_row), **keys)
    assert max(c["p_value"] for c in results["comparisons"]) < 1e-50
    assert {lead["ahead"] for lead in results["rulings"]["leads"]} == {"A"}
    assert findings(results, "difference-not-significant") == []


def test_the_macro_test_with_an_unused_class_is_a_paired_test_of_the_recalls():
    a, b = rivals(0.8, 0.78)
    gain = (a["prediction"] == a["truth"]).to_numpy() * 1.0 - (
        b["prediction"] == b["truth"]
    ).to_numpy()
    found = compared(review(a, b, classes=list("abcx")))["balanced_accuracy"]
    assert found["p_value"] == pytest.approx(stats.ttest_1samp(gain, 0).pvalue, rel=0.05)


def test_a_class_that_one_model_never_names_leaves_the_macro_precision_comparable():
    a, b = rivals()
    blind = b.with_columns(pl.col("prediction").replace("c", "a"))
    assert compared(review(a, blind))["precision_macro"]["p_value"] < 0.001


def test_one_true_case_moves_the_published_average_but_not_the_leader():
    a, b = rivals(0.9, 0.8, last_row="xax")
    results = review(a, b)
    published = [m["metrics"]["balanced_accuracy"]["value"] for m in results["models"]]
    assert published == pytest.approx([sk.balanced_accuracy_score(*frame) for frame in (a, b)])
    assert published[0] < published[1]
    assert results["rulings"]["leader"] == "A"
    without = [sk.balanced_accuracy_score(*frame.head(3000)) for frame in (a, b)]
    found = compared(results)
    assert found["balanced_accuracy"]["difference"]["value"] == pytest.approx(
        without[0] - without[1]
    )
    assert {i for i, c in found.items() if c["without"] == ["x"]} == {*MACRO}
    f1 = sk.f1_score(*a.head(3000), average="macro")
    assert f"A has the highest F1 (macro) without “x”, {f1:.0%}" in section("performance", a, b)


def test_the_reader_is_told_what_was_judged_without_the_stray():
    frames = rivals(last_row="xaa")
    results = review(*frames)
    told = finding(results, "few-positives")
    assert told["headline"] == "Only 1 “x” case to judge by"
    assert told["detail"].endswith("without “x”. The tables and any gates keep every class.")
    assert told["advice"].startswith("Correct the label if it is a mistake")
    assert "the macro averages are compared without “x”" in section("comparison", *frames)
    assert "Apart from “x”, the classes are about equally common." in section("confusion", *frames)
    skill = sk.balanced_accuracy_score(*frames[0].head(3000), adjusted=True)
    assert results["models"][0]["skill"]["value"] == pytest.approx(skill)


def test_guessing_is_set_against_the_classes_that_were_judged():
    cells = {(truth, guess): 300 for truth in "abc" for guess in "abc"} | {("x", "x"): 1}
    assert finding(review(expanded(cells)), "no-skill")["detail"].startswith(
        "Its balanced accuracy without “x” on 2,700 cases is 33%; guessing gets 33%."
    )


@pytest.mark.parametrize(
    ("sizes", "strays"),
    [
        ((1000, 1000, 1), 1),
        ((1000, 1000, 4, 1), 2),
        ((1000, 1000, 5), 0),
        ((1000, 1000, 9, 4, 1), 1),  # four cases are no accident beside a class of nine
        ((50, 50, 1), 0),  # a small sample
        ((3000, 2, 1), 0),  # nothing would be left to judge
    ],
)
def test_a_stray_class_is_tiny_beside_all_the_others(sizes, strays):
    found = model({"matrix": np.diag(sizes).tolist()})
    assert found["stray_classes"] == list(found["per_class"])[len(sizes) - strays :]


def test_a_row_that_weighs_much_is_no_stray():
    frame = rivals(last_row="xaa")[0].with_columns(w=pl.when(truth="x").then(500).otherwise(1))
    assert model(frame, columns={"weight": "w"})["stray_classes"] == []


def test_one_stray_case_that_every_run_repeats_is_still_one():
    frame = rivals(last_row="xaa")[0].with_row_index("id")
    runs = pl.concat(frame.with_columns(repeat=run) for run in range(6))
    assert model(runs, columns={"run": "repeat"})["stray_classes"] == ["x"]


def test_micro_averages_count_errors_that_name_a_class_that_is_never_true():
    frame = expanded({("a", "a"): 30, ("a", "c"): 20, ("b", "b"): 30, ("b", "c"): 20})
    found = model(frame)["metrics"]
    expected = {
        "precision_micro": sk.precision_score(*frame, average="micro"),
        "f1_micro": sk.f1_score(*frame, average="micro"),
        "f2_micro": sk.fbeta_score(*frame, beta=2, average="micro"),
        "jaccard_micro": sk.jaccard_score(*frame, average="micro"),
        "specificity_micro": specificity_score(*frame, labels=["a", "b"], average="micro"),
    }
    assert {i: values(found)[i] for i in expected} == pytest.approx(expected)
    assert found["precision_micro"] == pytest.approx(found["accuracy"])
    assert found["accuracy"]["value"] == 0.6


@pytest.mark.parametrize("names", ["abc", "acb"])
def test_of_two_classes_as_rare_in_deployment_the_one_that_falls_is_followed(names):
    common, falls, stays = names
    sizes = {common: 1000, falls: 900, stays: 100}
    cells = {(t, p): n * (8 if t == p else 1) // 10 for t, n in sizes.items() for p in names}
    deployment = {"prevalence": {common: 0.9, falls: 0.05, stays: 0.05}}
    found = finding(review(expanded(cells), deployment=deployment), "precision-drops-in-deployment")
    assert found["headline"].startswith(f"Precision for “{falls}” falls")


def test_a_group_that_misses_the_positive_class_is_named_despite_a_stray_answer():
    cells = {("ok", "ok", "north"): 2000, ("ok", "ok", "south"): 2000, ("ok", "unsure", "south"): 1}
    cells |= {("bad", "bad", "north"): 40, ("bad", "ok", "north"): 60}
    cells |= {("bad", "bad", "south"): 90, ("bad", "ok", "south"): 10}
    results = review(expanded(cells, ["truth", "prediction", "side"]), slices=["side"])
    assert finding(results, "weak-slice")["detail"] == (
        "Where side is north, it finds 40 of 100 “bad” cases (40%); elsewhere 90%."
    )
