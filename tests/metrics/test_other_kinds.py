"""The metrics of ratings, of several labels a case and of all cases, against scikit-learn."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from benchmarks.kinds import all_cases_truth, rating_truth, rating_truth_of_all_cases, tag_truth
from reportgen.metrics import METRICS
from tests.support import by_label, model, values

seeds, designs = st.integers(0, 2**32 - 1), st.sampled_from([None, "weight", "count"])


def exactly(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


def weighed(frame, design, random):
    """The frame, the spec's keys and scikit-learn's weights, for rows that count unequally."""
    if design is None:
        return frame, {}, None
    weight = random.integers(1, 6, len(frame)) * (1 if design == "count" else random.random() + 0.5)
    return frame.with_columns(w=weight), {"columns": {design: "w"}}, weight


def assert_well_formed(metrics):
    for name, e in metrics.items():
        if e["value"] is None:
            assert e["reason"], name
            continue
        lowest, highest = METRICS[name].range
        high = np.inf if e["high"] is None else e["high"]
        assert lowest - 1e-9 <= e["low"] <= e["value"] <= high <= highest + 1e-9, name
        assert e["method"], name


@given(seeds, st.integers(3, 9), designs)
def test_metrics_of_ordered_classes(seed, k, design):
    random = np.random.default_rng(seed)
    shares = random.dirichlet(np.ones(k))
    y = np.append([0, k - 1], random.choice(k, random.integers(5, 150), p=shares))
    p = random.normal(y * random.uniform(-1, 2), random.uniform(0, 3)).round().clip(0, k - 1)
    names = random.permutation(list("abcdefghi"))[:k]  # so that the order is not the alphabet's
    frame = pl.DataFrame({"truth": names[y], "prediction": names[p.astype(int)]})
    frame, keys, weight = weighed(frame, design, random)
    found = model(frame, task="ordinal", classes=names.tolist(), **keys)
    expected = rating_truth(y, p.astype(int), k, weight)
    assert {i: found["metrics"][i]["value"] for i in expected} == exactly(expected)
    rows = weight if design == "count" else None
    in_order = sk.confusion_matrix(y, p, labels=range(k), sample_weight=rows)
    assert found["confusion"] == in_order.tolist()


@given(seeds, st.integers(3, 7), designs)
def test_ordered_classes_on_all_cases(seed, k, design):
    random = np.random.default_rng(seed)
    y, p = np.hstack([[[0, k - 1], [0, 1]], random.integers([[k], [k + 1]], size=(2, 60))])
    frame, keys, weight = weighed(pl.DataFrame({"truth": y, "prediction": p}), design, random)
    found = model(frame, task="ordinal", classes=list(range(k)), no_answer="other", **keys)
    expected = rating_truth_of_all_cases(y, p, k, weight)
    assert {i: found["all_cases"][i]["value"] for i in expected} == exactly(expected)


@given(seeds, st.integers(2, 19), designs)
def test_metrics_of_several_labels_a_case(seed, k, design):
    random = np.random.default_rng(seed)
    y = random.random((random.integers(10, 80), k)) < random.uniform(0.02, 0.6, k)
    y[0], y[1] = True, False
    scores = expit(random.normal(y * random.uniform(0, 3) + random.normal(-1, 1, k))).round(2)
    scores[0, 0] = 0.9
    frame, keys, weight = weighed(by_label(y=y.astype(int), p=scores), design, random)
    columns = {"truth": "y_*", "scores": "p_*"} | keys.get("columns", {})
    found = model(frame, task="multilabel", columns=columns)
    assert values(found["metrics"]) == exactly(tag_truth(y, scores >= 0.5, scores, weight))
    w = {"average": None, "sample_weight": weight}
    each = {
        "recall": sk.recall_score(y, scores >= 0.5, **w),
        "f1": sk.f1_score(y, scores >= 0.5, **w),
        "roc_auc": sk.roc_auc_score(y, scores, **w),
    }
    for name, expected in each.items():
        assert [own[name]["value"] for own in found["per_class"].values()] == exactly(expected)


@given(seeds, st.integers(2, 5), designs)
def test_metrics_of_all_cases_and_of_the_answered(seed, k, design):
    random = np.random.default_rng(seed)
    y = np.append(np.arange(k), random.integers(k, size=random.integers(10, 120)))
    p = np.where(random.random(len(y)) < random.random(), y, random.integers(k + 1, size=len(y)))
    p[:k] = y[:k]
    frame = pl.DataFrame({"truth": y, "prediction": np.where(p == k, "pass", p.astype(str))})
    frame, keys, weight = weighed(frame, design, random)
    found = model(frame, no_answer=["pass"], **keys)
    assert values(found["all_cases"]) == exactly(all_cases_truth(y, p, k, weight))
    answered = {"sample_weight": (p < k) * (1 if weight is None else weight)}
    assert found["metrics"]["accuracy"]["value"] == exactly(sk.accuracy_score(y, p, **answered))


@given(seeds, st.integers(1, 20), st.sampled_from([None, "weight", "cluster"]), st.integers(0, 2))
def test_every_figure_is_within_its_interval_or_says_why_not(seed, rows, design, kind):
    random = np.random.default_rng(seed)
    y, p = (random.choice(4, rows + 1, p=random.dirichlet(np.full(4, 0.4))) for _ in "yp")
    y[0] = p[0] = 1
    as_lists = np.array(["[]", "['0']", "['0', '1']", "['2']"])
    truth, prediction, keys = [
        (y, p, {"task": "ordinal", "classes": [0, 1, 2, 3]}),
        (as_lists[y], as_lists[p], {"task": "multilabel", "classes": [0, 1, 2]}),
        (y % 3, p, {"no_answer": [3], "classes": [0, 1, 2]}),
    ][kind]
    frame = pl.DataFrame(
        {"truth": truth, "prediction": prediction, "x": np.arange(rows + 1) % 3 + 1}
    )
    found = model(frame, columns={design: "x"} if design else {}, slices=["x"], **keys)
    parts = (part["metrics"] for part in found["slices"])
    for metrics in (found["metrics"], found["all_cases"], *found["per_class"].values(), *parts):
        assert_well_formed(metrics)


def test_labels_that_always_come_together_are_no_more_evidence_than_one():
    is_found = np.arange(200) < 150
    frame = by_label(y=np.ones((200, 10), int), pred=np.tile(is_found[:, None], 10).astype(int))
    found = model(frame, task="multilabel", columns={"truth": "y_*", "prediction": "pred_*"})
    for name in ("recall_micro", "recall_macro", "recall_samples", "subset_accuracy"):
        ends = found["metrics"][name]["low"], found["metrics"][name]["high"]
        assert ends == pytest.approx(proportion_confint(150, 200, method="wilson"), abs=0.002)
