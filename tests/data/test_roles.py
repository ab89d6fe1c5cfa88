"""Which column is what, where names mislead or the first rows do."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.calibration import calibration_curve

from tests.data.made_up import advised, built, built_by_init, csv, lines, made_up
from tests.support import finding, findings, labelled, model, refusal, review

CODES, NAMES, SEVERAL = made_up("0", "1"), made_up("ham", "spam"), made_up("cat", "dog", "eel")
CUTS = [0.1, 0.3, 0.5, 0.8]


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("name", ["prediction", "prediction_label", "Scored Labels"])
def test_a_confidence_is_known_at_any_cut_off(cut, name):
    made = made_up("0", "1", cut=cut)
    table = csv({"y": made.truth, name: made.predicted, "value": made.confidence})
    made.check(review(table, columns={"truth": "y", "score": "value"}))


@pytest.mark.parametrize("cut", CUTS)
def test_a_probability_is_not_taken_for_a_confidence_at_any_cut_off(cut):
    made = made_up("0", "1", cut=cut)
    made.check(review(csv({"y": made.truth, "pred": made.predicted, "score": made.scores[:, 1]})))


@pytest.mark.parametrize("cut", CUTS)
def test_a_confidence_in_a_column_of_no_telling_name_gets_both_readings(cut):
    made = made_up("0", "1", cut=cut)
    table = csv({"truth": made.truth, "answer": made.predicted, "score": made.confidence})
    as_confidence, as_probability = advised(refusal(table))
    made.check(review(table, **as_confidence))
    assert model(table, **as_probability)["threshold"] == 0.5


@pytest.mark.parametrize("cut", CUTS)
def test_label_beside_its_confidence_is_not_presumed_true(cut):
    made = made_up("0", "1", cut=cut)
    table = csv({"Purchase": made.truth, "Label": made.predicted, "Score": made.confidence})
    as_prediction, as_truth = advised(refusal(table))
    made.check(review(table, **as_prediction))
    assert as_truth["columns"]["truth"] == "Label"


def test_label_that_is_the_score_cut_is_not_presumed_true_beside_a_look_alike():
    table = csv({"churned": CODES.truth, "label": CODES.predicted, "score": CODES.scores[:, 1]})
    CODES.check(review(table, **advised(refusal(table))[0]))


def test_label_is_the_truth_beside_features_of_0_and_1():
    flag = np.random.default_rng(3).integers(0, 2, len(CODES.truth))
    CODES.check(review(csv({"smoker": flag, "label": CODES.truth, "score": CODES.scores[:, 1]})))


def test_scores_that_are_all_high_and_cut_get_both_readings():
    score = 0.5 + CODES.scores[:, 1] / 2
    table = csv({"truth": CODES.truth, "prediction": CODES.predicted, "score": score})
    as_confidence, as_probability = advised(refusal(table))
    assert as_confidence == {"columns": {"confidence": "score"}}
    CODES.check(review(table, **as_probability))


def test_two_columns_that_could_be_the_truth_are_offered_alike():
    table = csv({"first": NAMES.truth, "second": NAMES.truth[::-1], "pred": NAMES.predicted})
    assert advised(refusal(table)) == [{"columns": {"truth": n}} for n in ("first", "second")]


def test_a_copy_of_the_prediction_is_never_offered_as_the_truth():
    assert "--truth copy" not in refusal(csv({"copy": NAMES.predicted, "pred": NAMES.predicted}))


@pytest.mark.parametrize(("rows", "doubted"), [(29, False), (30, True), (5000, True)])
def test_truth_that_equals_the_prediction_in_30_rows_is_doubted(rows, doubted):
    found = findings(review(labelled(10, 0, 0, rows - 10)), "too-good-to-be-true")
    said = f"The prediction equals the true label in all {rows:,} cases."
    assert [said in f["detail"] and f["severity"] for f in found] == (
        ["warning"] if doubted else []
    )


def test_the_confidence_among_several_classes_is_tested_for_calibration(cli):
    made = made_up("cat", "dog", "eel", rows=2000)
    sure = (1 - (1 - made.confidence) / 3.7).round(6)
    table = csv({"truth": made.truth, "answer": made.predicted, "sureness": sure})
    results = built(cli, table, "--prediction", "answer", "--confidence", "sureness")
    made.check(results, auc=False)
    observed, stated = calibration_curve(made.truth == made.predicted, sure, n_bins=10)
    sizes = np.histogram(sure, np.linspace(0, 1, 11))[0]
    error = np.average(abs(observed - stated), weights=sizes[sizes > 0])
    assert results["models"][0]["metrics"]["ece"]["value"] == pytest.approx(error)
    assert finding(results, "miscalibrated")["headline"] == "Its confidence is too high"


def test_a_confidence_needs_its_prediction():
    table = csv({"truth": NAMES.truth, "c": NAMES.confidence})
    assert "the prediction that the confidence is in" in refusal(table, columns={"confidence": "c"})


@pytest.mark.parametrize("way", [built, built_by_init])
@pytest.mark.parametrize("pattern", ["p{}", "P_y{}", "probability({})", "{}", "class {} share"])
def test_scores_that_add_up_to_1_are_one_model(pattern, way, cli):
    made = made_up("0", "1", cut=0.3)
    made.check(
        way(cli, csv({"target": made.truth, "predict": made.predicted} | made.by_class(pattern)))
    )


def test_a_class_that_the_first_rows_lack_has_its_scores():
    made = made_up("cat", "dog", "eel", rows=3000, shares=[20, 20, 1], in_order=True)
    made.check(review(csv({"truth": made.truth} | made.by_class())))


def test_a_file_sorted_by_its_prediction_is_judged_on_all_its_rows():
    made = made_up("0", "1", rows=4000)
    order = np.argsort(made.predicted, kind="stable")
    columns = {"truth": made.truth, "pred": made.predicted, "score": made.confidence}
    made.check(review(csv({name: values[order] for name, values in columns.items()})))


def test_scores_in_another_order_than_the_classes_are_refused():
    table = csv(
        {"truth": SEVERAL.truth, "pred": SEVERAL.predicted, "probs": SEVERAL.scores.tolist()}
    )
    assert "in another order than the classes" in refusal(table, classes=["dog", "eel", "cat"])
    SEVERAL.check(review(table, classes=SEVERAL.classes))


def test_init_makes_a_model_of_each_output_and_build_asks(cli):
    scores = {"forest_prob": CODES.scores[:, 1], "tree_prob": CODES.scores[:, 1].round(1)}
    table = csv({"y_true": CODES.truth} | scores)
    assert [setting["columns"]["score"] for setting in advised(refusal(table))] == list(scores)
    assert [model["name"] for model in built_by_init(cli, table)["models"]] == list(scores)


@pytest.mark.parametrize("files", [("p.csv", "t.csv"), ("t.csv", "p.csv")])
def test_init_reads_one_hot_truth_and_does_not_take_the_id_for_it(files, cli):
    image = {"image": np.arange(len(SEVERAL.truth))}
    csv(image | SEVERAL.by_class())
    one_hot = {c: (SEVERAL.truth == c).astype(float) for c in SEVERAL.classes}
    csv({name: values[::-1] for name, values in (image | one_hot).items()}, "t.csv")
    SEVERAL.check(built_by_init(cli, *files))
    assert yaml.safe_load(Path("report.yaml").read_text())["truth_file"]["file"] == "t.csv"


def test_a_row_of_one_hot_truth_with_two_classes_is_refused_by_its_line():
    table = lines("p.csv", ["a,b,pred", "1,0,a", "1,1,b", "0,1,b"])
    assert "line 3" in refusal(table, columns={"truth": {"a": "a", "b": "b"}})


def test_init_refuses_a_pipe(cli):
    status, _, errors = cli("init", "-")
    assert (status, "a pipe can be read only once" in errors) == (2, True)


@pytest.mark.parametrize("name", ["y_test", "test_labels", "True Label"])
def test_other_names_for_the_truth(name):
    CODES.check(review(csv({name: CODES.truth, "y_pred": CODES.predicted})), auc=False)


def test_a_column_that_looks_like_a_score_and_is_not_used_gets_one_hint(cli):
    columns = {"truth": CODES.truth, "pred": CODES.predicted}
    table = csv(columns | {"Probability_Malignant": CODES.scores[:, 1]})
    for command in (["validate", table], ["build", table, "--format", "json"]):
        assert cli(*command)[1].count("“Probability_Malignant” looks like a score but is not") == 1


def test_a_label_without_a_score_column_is_refused_by_its_line():
    truth = [*SEVERAL.truth[:-2], "cat.", "cat."]
    message = refusal(csv({"truth": truth} | SEVERAL.by_class("p_{}")))
    assert message.startswith('p.csv, line 200, column "truth": "cat." has no score')


def test_an_unused_or_stray_class_needs_no_score_column():
    made = made_up("cat", "dog", "eel", rows=1000)
    table = csv({"truth": made.truth} | made.by_class("p_{}"))
    made.check(review(table, classes=[*made.classes, "fox"]))
    truth = [*made.truth[:-1], "fox"]
    results = review(csv({"truth": truth} | made.by_class("p_{}")))
    assert results["models"][0]["metrics"]["accuracy"]["value"] == np.mean(made.predicted == truth)
    assert any("no score for “fox”" in note["text"] for note in results["data"])


def test_a_lost_score_column_is_not_taken_for_an_unused_class():
    made = made_up("ant", "cat", "dog", "eel")
    seen = made.truth != "ant"
    columns = {"truth": made.truth} | {f"p_{c}": made.by_class()[c] for c in made.classes[1:]}
    table = csv({name: values[seen] for name, values in columns.items()})
    assert "do not add up to 1" in refusal(table, classes=made.classes)
