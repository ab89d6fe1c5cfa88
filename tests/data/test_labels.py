import polars as pl
import pytest

from tests.support import expanded, findings, model, refusal, review, write


def table(truth, prediction):
    return write(
        "p.csv",
        "truth,prediction\n"
        + "".join(f"{t},{p}\n" for t, p in zip(truth, prediction, strict=True)),
    )


@pytest.mark.parametrize(
    "labels", [["007", "07", "7"], ["404", "cat", "NA"], ["1.1", "1.10", "2.5"]]
)
def test_labels_are_text(labels):
    assert sorted(review(table(labels * 3, labels * 3))["classes"]) == sorted(labels)


@pytest.mark.parametrize(
    "prediction",
    [
        ["1.0", "0.0"],
        ["True", "False"],
        ["yes", "NO"],
        ["1.000000000000000000e+00", "0.000000000000000000e+00"],
    ],
)
def test_spellings_of_one_and_zero_are_two_classes(prediction):
    results = review(table(["1", "0"], prediction))
    assert (results["classes"], results["positive"], results["models"][0]["confusion"]) == (
        ["0", "1"],
        "1",
        [[1, 0], [0, 1]],
    )


def test_case_variants_are_one_class_unless_listed_apart():
    name = table(["Fraud", "fraud", "fraud ", "ok"], ["fraud"] * 4)
    assert review(name)["classes"] == ["fraud", "ok"]
    assert model(name, classes=["Fraud", "fraud", "ok"])["confusion"] == [
        [0, 1, 0],
        [0, 2, 0],
        [0, 1, 0],
    ]


def test_two_vocabularies_are_an_error_that_shows_the_mapping():
    name = table([0, 1], ["ok", "fraud"])
    assert "classes: {0: NAME, 1: NAME}" in refusal(name)
    assert model(name, classes={0: "ok", 1: "fraud"})["confusion"] == [[1, 0], [0, 1]]


def test_a_prediction_column_of_fractions_is_read_as_scores():
    assert model(table([0, 1, 1], [0.13, 0.82, 0.4]))["metrics"]["roc_auc"]["value"] == 1


def test_whole_scores_before_a_fraction_are_read():
    assert (
        model(write("p.csv", "truth,score\n" + "0,0\n" * 150 + "1,0.4\n"))["metrics"]["roc_auc"][
            "value"
        ]
        == 1
    )


def test_na_among_numbers_is_missing():
    results = review(write("p.csv", "truth,score\n0,0.1\n1,0.9\nNA,0.5\n1,NA\n"), missing="exclude")
    assert (results["models"][0]["rows"], results["models"][0]["excluded_rows"]) == (2, 2)
    assert (
        findings(results, "rows-excluded")[0]["detail"]
        == "Of 4 rows, 1 had no usable score and 1 had no true label."
    )


def test_the_positive_class_is_inferred_only_where_it_is_safe():
    frame = pl.DataFrame(
        {"truth": ["ham", "ham", "spam"], "prediction": ["ham"] * 3, "score": [0.1, 0.2, 0.9]}
    )
    assert review(frame.drop("score"))["classes"] == ["ham", "spam"]
    assert review(frame.rename({"score": "p_ham"}))["classes"] == ["spam", "ham"]
    assert "positive: spam" in refusal(frame)


def test_a_matrix_follows_the_order_of_classes():
    found = model({"matrix": [[7, 3], [10, 80]]}, classes=["fraud", "ok"], positive="fraud")
    assert found["confusion"] == [[80, 10], [3, 7]]


def test_a_plus_sign_makes_no_other_class():
    truth, predicted = write("t.txt", "+1\n+1\n-1\n-1\n-1\n"), write("p.txt", "1\n-1\n-1\n-1\n1\n")
    assert model(predicted, truth_file=truth)["confusion"] == [[2, 1], [1, 1]]


@pytest.mark.parametrize("keys", [{}, {"classes": [2.1, 2.2, 3.1], "columns": {"score": "none"}}])
def test_class_codes_with_decimals_are_labels(keys):
    name = table([2.1, 2.2, 3.1, 2.1], [2.1, 2.2, 3.1, 2.2])
    assert model(name, **keys)["confusion"] == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("label", [-100, "unknown"])
def test_ignored_labels_are_dropped_and_counted(label):
    name = table([0, 1, 1, label, label], [0, 1, 0, 1, 0])
    assert f"`ignore_labels: [{label}]`" in refusal(name, classes=[0, 1])
    assert any("list it under ignore_labels" in note["text"] for note in review(name)["data"])
    found = model(name, ignore_labels=[label])
    assert (found["confusion"], found["excluded_rows"]) == ([[1, 0], [1, 1]], 2)


def test_labels_are_ignored_in_a_truth_file_of_another_order():
    truth = write("t.csv", "id,label\nc,-100\nb,1\na,0\n")
    found = model(
        write("p.csv", "id,pred\na,0\nb,0\nc,pad\n"), truth_file=truth, ignore_labels=[-100]
    )
    assert (found["confusion"], found["excluded_rows"]) == ([[1, 0], [1, 0]], 1)


def test_an_escape_code_in_a_merged_label_reaches_no_note():
    results = review(table(["a\x1b[2J", "b"], ["A\x1b[2J", "b"]), positive="b")
    said = " ".join(note["text"] for note in results["data"])
    assert "“A\ufffd[2J”" in said
    assert "\x1b" not in said


def test_a_probability_just_over_1_is_read_as_1_with_a_note():
    rows = "1,1,1.00001\n0,0,1.00001\n1,0,0.6\n0,0,0.7\n0,1,0.55\n" * 4
    results = review(write("p.csv", "label,prediction,probability\n" + rows))
    assert results["models"][0]["metrics"]["roc_auc"]["value"] == pytest.approx(5 / 6)
    assert any("8 values lay beyond 0 or 1" in note["text"] for note in results["data"])
    assert "not a probability" in refusal(write("p.csv", "label,score\n1,1.001\n0,0.2\n"))


def test_a_row_of_weight_0_is_left_out_and_counted():
    name = write("p.csv", "truth,pred,w\n1,1,3\n1,0,1\n1,0,0\n0,0,1\n")
    found = model(name, columns={"weight": "w"})
    assert (found["metrics"]["recall"]["value"], found["excluded_rows"]) == (0.75, 1)


def test_ignored_labels_count_as_unknown_where_only_flagged_cases_were_checked():
    rows = expanded(
        {("1", 1): 400, ("0", 1): 100, ("1", 0): 20, ("0", 0): 180, ("unknown", 0): 1800}
    )
    (found,) = findings(review(rows, ignore_labels=["unknown"]), "selective-labels")
    assert found["severity"] == "critical"


def test_a_label_with_a_full_stop_is_a_class_and_the_console_says_so(cli):
    said = cli("build", table(["a", "b", "b"], ["a", "b.", "b"]), "--format", "json")[1]
    assert "“b.” and “b” count as different classes" in said
