"""Exports that look like something else."""

import numpy as np
import polars as pl
import pytest

from tests.read.test_formats import workbook
from tests.support import findings, model, refusal, review, scored, write

FRAME = scored(300)
FLAGS = (pl.col("score") >= 0.5).cast(int)


def same_as_clean(*models, **keys):
    found, clean = model(*models, **keys), model(FRAME)
    return found["confusion"] == clean["confusion"] and found["metrics"]["roc_auc"][
        "value"
    ] == pytest.approx(clean["metrics"]["roc_auc"]["value"])


def test_a_mistyped_output_column_is_an_error_even_if_another_would_do():
    assert 'Did you mean "score"' in refusal(
        FRAME.with_columns(prediction=FLAGS), columns={"score": "scroe"}
    )


def test_files_are_joined_on_a_key_of_any_name():
    keyed = FRAME.rename({"id": "customer"})
    assert same_as_clean(keyed.drop("truth").reverse(), truth_file=keyed.drop("score"))


def test_a_feature_named_count_does_not_multiply_rows():
    assert same_as_clean(FRAME.rename({"id": "customer"}).with_columns(count=3))


def test_an_r_frequency_table():
    assert model(write("t.csv", "y_true,y_pred,Freq\n0,0,50\n0,1,5\n1,0,7\n1,1,30\n"))[
        "confusion"
    ] == [[50, 5], [7, 30]]


def test_a_total_line_is_not_a_class():
    assert "summary line" in refusal(
        write("t.csv", "y_true,y_pred,count\na,a,5\nb,b,7\nTotal,Total,12\n")
    )


def test_confidence_in_the_predicted_class():
    assert same_as_clean(
        FRAME.with_columns(prediction=FLAGS, score=pl.max_horizontal("score", 1 - pl.col("score")))
    )


def test_spark_vectors():
    vector = pl.struct(type=pl.lit(1), values=pl.concat_list(1 - pl.col("score"), "score"))
    assert same_as_clean(FRAME.select(label="truth", probability=vector))


def test_scores_in_brackets():
    assert same_as_clean(FRAME.select("truth", pred="[" + pl.col("score").cast(str) + "]"))


def test_a_fold_column_named_id_is_not_an_id():
    assert not findings(review(FRAME.with_columns(id=np.arange(300) % 5)), "duplicate-rows")


def test_amounts_of_money_are_binned():
    assert (
        len(
            model(
                FRAME.with_columns(amount=pl.Series([f"${i * 37.13:,.2f}" for i in range(300)])),
                slices=["amount"],
            )["slices"]
        )
        == 5
    )


def test_one_stray_word_does_not_turn_numbers_into_groups():
    amounts = pl.Series(["about 5", *(str(i % 90) for i in range(299))])
    assert 'row 1, column "amount": "about 5" is not a number' in refusal(
        FRAME.with_columns(amount=amounts), slices=["amount"]
    )


def test_the_sheet_with_the_columns_is_found():
    assert same_as_clean(
        write(
            "a.xlsx",
            workbook({"Read me": [["Exported today"]], "Data": [FRAME.columns, *FRAME.rows()]}),
        )
    )


@pytest.mark.parametrize("mark", [",", "."])
def test_ids_with_thousands_marks_are_those_numbers(mark):
    frame = scored(2100)
    marked = pl.Series([f"{i:,}".replace(",", mark) for i in frame["id"]])
    found = review(frame.drop("truth").with_columns(id=marked), truth_file=frame.drop("score"))
    assert found["models"][0]["confusion"] == model(frame)["confusion"]
