"""Cells and lines that name classes beside their scores."""

import json

import pytest

from tests.data.made_up import csv, lines, made_up
from tests.support import model, refusal, review

MADE = made_up("cat", "dog", "eel", rows=1200)


def cells():
    return [dict(row) for row in MADE.ranked()]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (
            {"cat": 0.5, "dog": 0.3, "eel": 0.1, "fox": 0.2},
            '"fox" is scored twice here, or is none',
        ),
        ({"cat": 0.5, "dog": 0.4}, "no usable score"),
        ("timed out", "no usable score"),
    ],
)
@pytest.mark.parametrize("row", [3, 1100])
def test_a_row_with_other_classes_is_refused_by_its_line(cell, words, row):
    probs = cells()
    probs[row] = cell
    message = refusal(csv({"truth": MADE.truth, "probs": probs}))
    assert words in message
    assert f"line {row + 2}" in message.replace(",", "")


def test_positions_count_the_files_own_columns():
    name = csv({"probs": cells(), "a": MADE.truth, "b": MADE.predicted[::-1]})
    MADE.check(review(name, columns={"truth": 2, "scores": "probs", "prediction": "none"}))


def test_parts_may_rank_the_classes_in_different_orders():
    for part, rows in {"a": slice(600), "b": slice(600, None)}.items():
        csv({"truth": MADE.truth[rows], "probs": cells()[rows]}, f"parts/{part}.csv")
    MADE.check(review("parts"))


def test_a_mapping_of_features_is_left_as_it_is():
    sizes = [json.dumps({"width": i % 2, "height": 7}) for i in range(len(MADE.truth))]
    found = model(
        csv({"truth": MADE.truth, "pred": MADE.predicted, "size": sizes}), slices=["size"]
    )
    assert {group["by"]["size"] for group in found["slices"]} == set(sizes)


def test_lists_of_0_and_1_beside_scores_are_one_hot_truth():
    made = made_up("0", "1")
    one_hot = [[int(truth == c) for c in made.classes] for truth in made.truth]
    made.check(review(csv({"labels": one_hot, "scores": made.scores.tolist()})))


@pytest.mark.parametrize(
    ("odd", "words"),
    [("__label__a __label__b text", "several labels"), ("just text", "has no label")],
)
def test_a_line_of_a_test_file_without_its_one_label_is_refused(odd, words):
    texts = ["__label__a some text", "__label__b more of the text"] * 15
    truth = lines("t.txt", [*texts, odd])
    message = refusal(lines("p.txt", ["a"] * 31), truth_file=truth)
    assert message.startswith("t.txt, line 31: ")
    assert words in message


def test_fasttexts_label_and_score_may_be_named_by_position():
    made = made_up("__label__a", "__label__b")
    output = lines("p.txt", (f"{c} {p}" for (c, p), _ in made.ranked()))
    entry = {"file": output, "header": False, "columns": {"prediction": 1, "score": 2}}
    made.check(review(entry, truth_file=lines("t.txt", made.truth)))


def test_a_padded_table_with_bars_is_no_vowpal_wabbit_file():
    name = lines("p.txt", ["1 | 1 | 0.9", "0 | 1 | 0.6", "0 | 0 | 0.2"])
    columns = {"truth": 1, "prediction": 2, "score": 3}
    assert model(name, header=False, columns=columns)["confusion"] == [[1, 1], [0, 1]]


def test_a_first_case_with_an_id_is_not_taken_for_a_header():
    name = lines("p.csv", (f"case-{i},{i % 2},0.{i}5" for i in range(9)))
    columns = {"truth": 2, "score": 3}
    assert "is a header or the first case" in refusal(name, columns=columns)
    assert model(name, columns=columns, header=False)["rows"] == 9


def test_class_numbers_above_scores_are_a_header():
    name = lines("p.csv", ["image,0,1", "a,0.9,0.1", "b,0.2,0.8", "c,0.3,0.7"])
    truth = lines("t.csv", ["image,label", "c,0", "b,1", "a,0"])
    assert model(name, truth_file=truth)["confusion"] == [[1, 1], [0, 1]]


def test_a_name_that_two_columns_share_is_never_used():
    name = lines("p.csv", ["truth,pred,site,site", "1,1,a,x", "0,1,b,y", "0,0,a,y"])
    assert model(name)["confusion"] == [[1, 1], [0, 1]]
    assert 'has no column "site"' in refusal(name, slices=["site"])


def test_a_class_that_is_left_out_of_a_row_that_adds_up_to_1_has_no_chance():
    output = [
        "__label__a 1.00001",
        "__label__b 0.7 __label__a 0.3",
        "__label__a 0.6 __label__b 0.4",
    ]
    found = model(lines("p.txt", output), truth_file=lines("t.txt", "aba"))
    assert found["metrics"]["brier"]["value"] == pytest.approx((0 + 0.3**2 + 0.4**2) / 3)


def test_a_line_that_fasttext_left_blank_is_a_case_without_an_answer(cli):
    output = lines("p.txt", ["__label__a 0.9", "", "__label__b 0.8", "__label__b 0.7"])
    truth = lines(
        "truth.txt", ["a text __label__a", "x __label__b", "y __label__b", "z __label__a"]
    )
    assert "line 2" in refusal(output, truth_file=truth)
    assert "1 row (no usable score) will be left out" in cli("init", output, truth)[1]


def test_a_column_that_pandas_calls_0_has_a_header():
    MADE.check(review(csv({0: cells()}), truth_file=lines("t.txt", MADE.truth)))
