"""Several labels a case: the forms they come in, and what is said of them."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn import metrics as sk

import reportgen
from tests.support import (
    by_label,
    expanded,
    finding,
    findings,
    model,
    refusal,
    review,
    values,
    write,
)

RANDOM = np.random.default_rng(0)
NAMES = np.array([f"t{label}" for label in range(6)])
TRUTH = RANDOM.random((1500, 6)) < [0.3, 0.2, 0.1, 0.1, 0.05, 0.05]
SCORES = expit(3 * (RANDOM.normal(3 * TRUTH) - 2)).round(4)
GIVEN = SCORES >= 0.5
TASK = {"task": "multilabel"}


def cells(matrix, form):
    return [form(NAMES[row].tolist()) for row in matrix]


def tagged(given=GIVEN, form=json.dumps, **columns):
    return pl.DataFrame({"truth": cells(TRUTH, form), "prediction": cells(given, form)} | columns)


def assert_read_rightly(found, given=GIVEN):
    tables = sk.multilabel_confusion_matrix(TRUTH, given).reshape(-1, 4).tolist()
    counts = {label: [c[i] for i in ("tn", "fp", "fn", "tp")] for label, c in found.items()}
    assert counts == dict(zip(NAMES, tables, strict=True))


FORMS = {
    "JSON": json.dumps,
    "Python": str,
    "tuple": lambda own: str(tuple(own)),
    "set": lambda own: str(set(own)),
    "numpy": lambda own: str(np.array(own)),
    "numpy items": lambda own: str(list(np.array(own))),
    "PostgreSQL": lambda own: "{" + ",".join(own) + "}",
    "Spark": lambda own: "[" + ", ".join(own) + "]",
    "bars": "|".join,
    "semicolons": "; ".join,
    "commas": ",".join,
    "any order, and twice": lambda own: "|".join(own[::-1] + own),
}


@pytest.mark.parametrize("form", FORMS)
def test_lists_and_joined_text_in_a_csv_file(form):
    tagged(form=FORMS[form]).write_csv("tags.csv")
    assert_read_rightly(model("tags.csv", **TASK)["class_counts"])


@pytest.mark.parametrize("kind", ["parquet", "ndjson", "json"])
def test_real_lists_in_a_file_that_has_them(kind):
    getattr(tagged(form=list), f"write_{kind}")(name := f"tags.{kind}")
    assert_read_rightly(model(name, **TASK)["class_counts"])


def test_a_row_of_empty_cells_is_a_case_only_where_nothing_else_would_mark_it():
    bare = "truth,prediction\n,\na|b,a\n\n,\nb,b\n"
    assert model(write("bare.csv", bare), **TASK)["rows"] == 4
    assert model(write("ids.csv", "id,truth,prediction\n1,a|b,a\n,,\n2,,\n"), **TASK)["rows"] == 2
    truth_file = write("truth.txt", "truth\na|b\n\nb\n")
    found = model(write("given.txt", "prediction\n\na\nb\n"), **TASK, truth_file=truth_file)
    assert found["class_counts"]["a"] == {"tp": 0, "fn": 1, "fp": 1, "tn": 1}
    pl.DataFrame(
        {"truth": [None, "a|b", None, "b"], "prediction": [None, "a", None, "b"]}
    ).write_excel("a.xlsx")
    assert model("a.xlsx", **TASK)["rows"] == 4


def test_spaces_join_labels_only_where_the_spec_says_so():
    frame = tagged(form=" ".join)
    assert "`tag_separator: space`" in refusal(frame, **TASK)
    assert_read_rightly(model(frame, **TASK, tag_separator="space")["class_counts"])


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (by_label(true=TRUTH, pred=GIVEN), {}),
        (by_label(label=TRUTH * 1, score=SCORES), {}),
        (by_label(a=TRUTH * 1.0, b=SCORES), {"columns": {"truth": "a_*", "scores": "b_*"}}),
        (by_label(p=SCORES).with_columns(truth=tagged()["truth"]), {}),
        (
            pl.DataFrame({"truth": (TRUTH * 1).tolist(), "scores": SCORES.tolist()}),
            {"classes": NAMES.tolist()},
        ),
    ],
)
def test_a_mark_or_a_score_for_each_label(frame, keys):
    assert_read_rightly(model(frame, **TASK, **keys)["class_counts"])


def test_the_truth_may_be_in_its_own_file_in_another_order():
    frame = tagged(id=np.arange(1500))
    truth_file = {"data": frame.select("id", "truth").reverse()}
    found = model(frame.drop("truth"), **TASK, truth_file=truth_file)
    assert_read_rightly(found["class_counts"])


@pytest.mark.parametrize(
    "threshold", [0.2, dict(zip(NAMES.tolist(), SCORES[0].tolist(), strict=True))]
)
def test_one_threshold_or_one_for_each_label(threshold):
    cuts = list(threshold.values()) if isinstance(threshold, dict) else threshold
    found = model({"data": by_label(true=TRUTH, score=SCORES), "threshold": threshold}, **TASK)
    assert_read_rightly(found["class_counts"], cuts <= SCORES)


def test_a_label_without_its_threshold_is_named():
    frame = by_label(true=TRUTH, score=SCORES)
    threshold = dict.fromkeys(NAMES.tolist()[:-1], 0.4)
    assert '"t5"' in refusal({"data": frame, "threshold": threshold}, **TASK)


@pytest.mark.parametrize("form", [json.dumps, list])
def test_lists_are_never_read_as_classes(form):
    assert "`task: multilabel`" in refusal(tagged(form=form))


def test_joined_text_gets_a_hint_that_reaches_page_one():
    found = review(tagged(form="|".join).filter(pl.all_horizontal(pl.all() != "")))
    assert any("set task to multilabel" in note["text"] for note in found["data"])
    assert "seem to be several labels" in found["conclusion"]["text"]


@pytest.mark.parametrize(
    "names",
    [["red wine", "white wine", "red beer"], ["Paris, France", "Lyon, France", "Rome, Italy"]],
)
def test_names_that_only_share_words_get_no_hint(names):
    found = review(expanded({(name, name): 20 for name in names}))
    assert "multilabel" not in json.dumps(found["data"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('truth,prediction\n"[a, b]",[a]\n[b],[b]\n[a,[a]\n', "is not a list"),
        ('truth,prediction\n"[a, b]",[a]\n[b],[b]\n,[a]\n', "Write [] for a case with no label"),
        ("true_a,true_b,pred_a,pred_b\n1,0,1,0\n0,1,0,1\n2,0,1,1\n", "is not 0 or 1"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line(text, said):
    error = refusal(write("tags.csv", text), **TASK)
    assert "tags.csv" in error
    assert "line 4" in error
    assert said in error


def test_a_key_for_one_label_a_case_is_refused():
    assert "needs one label a case" in refusal(tagged(), **TASK, no_answer="other")


def test_never_tagging_is_the_baseline_and_a_model_that_does_so_is_condemned():
    found = review(tagged(np.zeros_like(TRUTH)), **TASK)
    baseline, raised = values(found["models"][0]["baseline"]), finding(found, "accuracy-misleading")
    assert baseline["hamming_loss"] == pytest.approx(TRUTH.mean())
    assert baseline["subset_accuracy"] == pytest.approx((~TRUTH.any(axis=1)).mean())
    assert raised["severity"] == "critical"
    assert f"never giving a label is {1 - TRUTH.mean():.0%} right" in raised["headline"]
    assert found["conclusion"]["choice"] is None


def test_a_good_tagger_is_called_good_in_its_own_figures():
    found = review(tagged(), **TASK)
    recall, precision = (
        s(TRUTH, GIVEN, average="micro") for s in (sk.recall_score, sk.precision_score)
    )
    assert [f["check"] for f in found["findings"] if f["severity"] != "note"] == []
    assert (
        f"finds {recall:.0%} of the true labels, and {precision:.0%}"
        in found["verdicts"][0]["text"]
    )
    assert found["conclusion"]["headline"].startswith("Good for")


def test_the_better_of_two_is_chosen_and_the_champions_loss_is_named():
    lacking = GIVEN & (NAMES != "t1")
    gates = [{"metric": "recall", "class": "every", "against": "champion", "worse_by": 0.05}]
    found = review(tagged(), tagged(lacking), **TASK, champion="A", gates=gates)
    assert (found["conclusion"]["choice"], found["conclusion"]["basis"]) == ("A", "f1_micro")
    assert [gate["target"] for gate in found["gates"] if not gate["passed"]] == ["t1"]
    assert "t1" in finding(found, "class-never-predicted")["headline"]
    assert findings(found, "worse-than-champion")


def test_a_group_whose_labels_are_missed_is_named_and_gated():
    is_new = np.arange(1500) % 4 == 0
    given = GIVEN & ~(is_new[:, None] & (RANDOM.random(GIVEN.shape) < 0.5))
    gates = [{"metric": "recall_micro", "slice": "age", "min": 0.7}]
    frame = tagged(given, age=np.where(is_new, "new", "old"))
    found = review(frame, **TASK, slices=["age"], gates=gates)
    expected = [sk.recall_score(TRUTH[r], given[r], average="micro") for r in (is_new, ~is_new)]
    assert [gate["value"] for gate in found["gates"]] == pytest.approx(expected)
    assert "where age is new" in finding(found, "weak-slice")["headline"]


def test_a_labels_precision_is_projected_to_its_share_in_deployment():
    tn, fp, fn, tp = sk.confusion_matrix(TRUTH[:, 0], GIVEN[:, 0]).ravel()
    hits, alarms = 0.01 * tp / (tp + fn), 0.99 * fp / (fp + tn)
    gates = [{"metric": "precision", "at": "deployment", "min": 0.5}]
    keys = {"positive": "t0", "deployment": {"prevalence": 0.01}, "gates": gates}
    found = review(tagged(), **TASK, **keys)
    assert found["gates"][0]["value"] == pytest.approx(hits / (hits + alarms))
    assert findings(found, "precision-drops-in-deployment")


def test_free_text_among_the_labels_is_pooled_and_not_printed():
    frame = tagged(form="|".join).with_row_index()
    ramble = pl.format("{}|I think that remark {} holds", "prediction", "index")
    frame = frame.with_columns(
        prediction=pl.when(pl.col("index") < 100).then(ramble).otherwise("prediction")
    )
    found = review(frame.drop("index"), **TASK)
    assert len(found["classes"]) == len(NAMES) + 1
    assert finding(found, "answers-outside-classes")["severity"] == "warning"
    assert sum(f"remark {i} holds" in json.dumps(found) for i in range(100)) <= 3


def test_init_and_a_build_without_a_spec_take_the_task(cli):
    tagged().write_csv("tags.csv")
    assert cli("init", "tags.csv", "--task", "multilabel", "--out", "spec.yaml")[0] == 0
    for source, out in ((["spec.yaml"], "a"), (["tags.csv", "--task", "multilabel"], "b")):
        assert cli("build", *source, "--format", "json", "--out", out)[0] == 0
        stored = json.loads(Path(out, "results.json").read_text())
        assert_read_rightly(stored["models"][0]["class_counts"])


def test_empty_cells_among_joined_labels_get_the_hint():
    assert "write `task: multilabel`" in refusal(tagged(form=";".join))


def test_a_gate_takes_a_label_at_its_stated_prevalence():
    gate = {"metric": "precision", "class": "t0", "at": "deployment", "min": 0.5}
    found = review(tagged(), positive="t0", deployment={"prevalence": 0.01}, gates=[gate], **TASK)
    hits, alarms = 0.01 * GIVEN[TRUTH[:, 0], 0].mean(), 0.99 * GIVEN[~TRUTH[:, 0], 0].mean()
    assert found["gates"][0]["value"] == pytest.approx(hits / (hits + alarms))


def test_labels_alone_are_not_ranked_above_scores_at_an_assumed_threshold():
    timid = by_label(y=TRUTH.astype(int), p=SCORES * 0.52)
    found = review(by_label(y=TRUTH.astype(int), pred=GIVEN.astype(int)), timid, **TASK)
    assert found["conclusion"]["headline"] == "The models cannot be compared yet."
    assert found["conclusion"]["next_step"].startswith("Choose a threshold for B")


def test_a_parquet_file_with_hundreds_of_columns_is_read_whole():
    random = np.random.default_rng(1)
    truth, scores = random.random((300, 150)) < 0.2, random.random((300, 150))
    by_label(y=truth.astype(int), p=scores).write_parquet("wide.parquet")
    found = reportgen.build({"models": [{"file": "wide.parquet"}]} | TASK).to_dict()
    assert found["models"][0]["metrics"]["roc_auc_macro"]["value"] == pytest.approx(
        sk.roc_auc_score(truth, scores)
    )
    assert [own["rows"] for own in found["provenance"]["inputs"] if own["rows"]] == [300]
