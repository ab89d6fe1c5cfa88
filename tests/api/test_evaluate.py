import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.datasets import load_breast_cancer, load_wine, make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB

import reportgen
from reportgen import DataError, SpecError, evaluate
from tests.support import scored, write


def fitted(features, labels):
    model = GaussianNB().fit(features[::2, :2], labels[::2])
    return (
        model,
        labels[1::2],
        model.predict(features[1::2, :2]),
        model.predict_proba(features[1::2, :2]),
    )


MODEL, TRUTH, PREDICTED, PROBABILITIES = fitted(*load_breast_cancer(return_X_y=True))
SCORE = PROBABILITIES[:, 1]
HALVES = np.array(["east", "west"])[np.arange(len(TRUTH)) % 2]
KINDS = {
    "list": np.ndarray.tolist,
    "list of numpy values": list,
    "tuple": tuple,
    "numpy": np.asarray,
    "objects": lambda values: values.astype(object),
    "pandas": lambda v: pd.Series(list(v), index=np.arange(len(v))[::-1] * 3),
    "polars": pl.Series,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scores", [SCORE, PROBABILITIES, SCORE[:, None]], ids=np.shape)
def test_every_kind_of_array_gives_scikit_learns_figures(kind, scores):
    report = evaluate(*map(KINDS[kind], (TRUTH, PREDICTED, scores)))
    assert report.value("f1") == pytest.approx(metrics.f1_score(TRUTH, PREDICTED))
    assert report.value("roc_auc") == pytest.approx(metrics.roc_auc_score(TRUTH, SCORE))
    assert report.value("log_loss") == pytest.approx(metrics.log_loss(TRUTH, SCORE))


@pytest.mark.parametrize(
    "names", [["z", "b", "m"], [7, -1, 3], [2.0, 0.0, 1.0]], ids=lambda n: type(n[0]).__name__
)
@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame, pl.DataFrame, "named"])
def test_the_models_classes_say_whose_each_score_is(names, kind):
    features, codes = load_wine(return_X_y=True)
    model, truth, predicted, scores = fitted(features, np.array(names)[codes])
    if kind == "named":
        report = evaluate(truth, scores=pd.DataFrame(scores, columns=model.classes_).iloc[:, ::-1])
    else:
        report = evaluate(truth, scores=kind(scores), classes=model.classes_)
    assert report.value("accuracy") == pytest.approx(metrics.accuracy_score(truth, predicted))
    expected = metrics.roc_auc_score(truth, scores, multi_class="ovr")
    assert report.value("roc_auc_macro") == pytest.approx(expected)


def test_the_positive_class_may_be_the_first_column():
    report = evaluate(TRUTH, scores=PROBABILITIES, classes=MODEL.classes_, positive=np.int64(0))
    expected = metrics.average_precision_score(TRUTH == 0, PROBABILITIES[:, 0])
    assert report.value("average_precision") == pytest.approx(expected)


def test_several_labels_take_a_sparse_matrix_and_a_forests_list_of_arrays():
    features, truth = make_multilabel_classification(200, random_state=0)
    forest = RandomForestClassifier(5, max_depth=3, random_state=0).fit(features, truth)
    predicted, scores = forest.predict(features), forest.predict_proba(features)
    report = evaluate(sparse.csr_matrix(truth), predicted, scores, task="multilabel")
    assert report.value("f1_micro") == pytest.approx(
        metrics.f1_score(truth, predicted, average="micro")
    )
    expected = metrics.roc_auc_score(truth, np.column_stack([own[:, 1] for own in scores]))
    assert report.value("roc_auc_macro") == pytest.approx(expected)


@pytest.mark.parametrize(
    "keys",
    [
        {"slices": {"side": HALVES}},
        {"slices": pd.Series(HALVES, name="side")},
        {"slices": [pd.Series(HALVES, name="side")], "features": {"count": 1 + TRUTH}},
        {"slices": pl.DataFrame({"side": HALVES})},
        {"slices": ["side"], "data": pd.DataFrame({"side": HALVES, "truth": 0, "y_pred": 1})},
    ],
)
def test_keys_of_the_spec_and_of_the_model_are_taken_with_their_arrays(keys):
    weights = 1 + np.arange(len(TRUTH)) % 5
    report = evaluate(
        TRUTH, scores=SCORE, threshold=0.8, name="Bayes", columns={"weight": weights}, **keys
    )
    row = report.metrics("slice").filter(model="Bayes", group="side=west", metric="recall")
    expected = metrics.recall_score(TRUTH[1::2], SCORE[1::2] >= 0.8, sample_weight=weights[1::2])
    assert row["value"].item() == pytest.approx(expected)


def test_a_column_named_count_does_not_multiply_the_cases():
    report = evaluate(TRUTH, scores=SCORE, features={"count": 1 + np.arange(len(TRUTH)) % 4})
    assert report.to_dict()["models"][0]["rows"] == len(TRUTH)


def test_a_narrow_threshold_meets_the_scores_that_equal_it():
    scores = np.float32([0.1, 0.2, 0.3, 0.3, 0.9, 0.6])
    assert evaluate([0, 0, 1, 1, 1, 0], scores=scores, threshold=scores[2]).value("recall") == 1


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, dict])
def test_a_frame_among_arrays_keeps_its_classes(kind):
    scores = kind({"good": SCORE, "bad": PROBABILITIES[:, 0]})
    spec = {"classes": ["bad", "good"], "positive": "good"}
    report = reportgen.build(spec | {"models": [{"data": {"truth": WORDS, "scores": scores}}]})
    assert report.value("roc_auc") == pytest.approx(metrics.roc_auc_score(TRUTH, SCORE))


@pytest.mark.parametrize("truth", [pd.get_dummies(TRUTH), pd.get_dummies(TRUTH).to_numpy()])
def test_one_hot_truth_may_be_boolean(truth):
    report = evaluate(truth, PREDICTED)
    assert report.value("recall") == pytest.approx(metrics.recall_score(TRUTH, PREDICTED))


def test_no_value_of_an_array_is_in_the_report():
    report = evaluate(TRUTH, PREDICTED, columns={"id": [f"patient-{i}" for i in range(len(TRUTH))]})
    assert "patient-" not in str(report.to_dict())


WORDS = np.array(["bad", "good"])[TRUTH]
GAP = np.arange(len(TRUTH)) == 4


@pytest.mark.parametrize(
    ("arguments", "keys", "said"),
    [
        ((TRUTH,), {}, "needs `prediction`, `scores` or both"),
        ((TRUTH, PREDICTED[1:]), {}, '"prediction" has a length of 283, and "truth" of 284'),
        ((TRUTH, SCORE), {}, "`prediction` holds fractions .* write `scores=`"),
        ((TRUTH, PROBABILITIES), {}, "`prediction` holds fractions"),
        (([], []), {}, '"truth" is empty'),
        ((iter(TRUTH), PREDICTED), {}, "`truth` takes a list"),
        (("a.csv", PREDICTED), {}, "`truth` takes .* call build"),
        ((set(TRUTH), PREDICTED), {}, '"truth" is a set'),
        ((TRUTH, None, np.zeros((284, 2, 2))), {}, r'"scores" has the shape \(284, 2, 2\)'),
        ((TRUTH, None, np.where(GAP, np.nan, SCORE)), {}, '(?s)column "scores".*row 5: empty'),
        ((TRUTH, None, np.ma.array(SCORE, mask=GAP)), {}, '(?s)column "scores".*row 5: empty'),
        (([*TRUTH[:-1], pd.NA], PREDICTED), {}, '(?s)column "truth".*row 284: empty'),
        ((TRUTH, None, SCORE * 3), {}, '(?s)column "scores".*`score_type: logit`'),
        ((WORDS, None, PROBABILITIES), {}, "under `classes`.*`model.classes_`"),
        ((WORDS, None, SCORE), {}, r"^evaluate\(\), `positive`: cannot tell"),
        ((TRUTH, None, SCORE), {"threshold": "high"}, r"^evaluate\(\), `threshold`"),
        ((TRUTH, None, SCORE), {"treshold": 0.2}, 'argument "treshold". Did you mean "threshold"'),
        ((TRUTH, PREDICTED), {"prevalence": 0.01}, '`deployment={"prevalence"'),
        ((TRUTH, PREDICTED), {"pos_label": 0}, "for `pos_label`, write `positive=...`"),
        ((2 * TRUTH - 1, None, PROBABILITIES), {}, 'List "-1", "1" under `classes`'),
        ((np.arange(12).astype(str), None, np.eye(12)), {}, "`truth` are text.*`classes="),
        (
            (WORDS, None, pd.DataFrame({"good": SCORE})),
            {"positive": "bad"},
            "named after the class",
        ),
        ((pd.Series(TRUTH), None, pd.DataFrame(PROBABILITIES)[::-1]), {}, "same index in a"),
        ((TRUTH, PREDICTED), {"slices": HALVES}, "`slices` takes a frame"),
        (
            (TRUTH, PREDICTED),
            {"slices": {"truth": HALVES}},
            'two different columns are named "truth"',
        ),
        ((pd.Series(TRUTH)[::-1], pd.Series(PREDICTED)), {}, "same index in a different order"),
    ],
)
def test_an_error_names_the_argument(arguments, keys, said):
    with pytest.raises((SpecError, DataError), match=said):
        evaluate(*arguments, **keys)


def test_build_takes_a_frame_a_file_or_a_mapping_of_arrays():
    frame = scored(300)
    expected = metrics.roc_auc_score(frame["truth"], frame["score"])
    arrays = {"models": [{"data": {name: frame[name].to_numpy() for name in frame.columns}}]}
    for given in (
        frame,
        frame.lazy(),
        frame.to_pandas(),
        write("p.csv", frame.write_csv()),
        arrays,
    ):
        assert reportgen.build(given).value("roc_auc") == pytest.approx(expected)


@pytest.mark.parametrize("name", ["review", "review.json", "review.txt"])
def test_a_spec_may_have_any_name(name):
    text = '{"models": [{"counts": {"tp": 3, "fn": 1, "fp": 0, "tn": 9}}]}'
    assert reportgen.build(write(name, text)).value("recall") == 0.75


def test_predictions_with_a_column_named_models_are_no_spec():
    text = '{"models": ["a", "a", "a"], "truth": [1, 1, 0], "prediction": [1, 0, 0]}'
    assert reportgen.build(write("p.json", text)).value("recall") == 0.5


@pytest.mark.parametrize("given", [TRUTH, {"truth": TRUTH, "score": SCORE}])
def test_arrays_given_to_build_are_sent_to_evaluate(given):
    with pytest.raises(SpecError, match=r"`spec`.*evaluate\(\)"):
        reportgen.build(given)
