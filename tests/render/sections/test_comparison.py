"""Who the comparison says is ahead, whichever model is listed first."""

import pytest

from tests.pages import page, section, table_rows
from tests.support import counts, scored

STRONG, WEAK = counts(900, 100, 200, 1800), counts(600, 400, 600, 1400)
EVERY_METRIC = "accuracy, balanced accuracy, precision, recall, specificity, F1 and MCC"


def named(**models):
    return [{"name": name} | model for name, model in models.items()]


@pytest.mark.parametrize(
    ("order", "first", "second", "difference"),
    [(1, "Strong", "Weak", "+30 26 to 34"), (-1, "Weak", "Strong", "−30 −34 to −26")],
)
def test_the_better_model_is_named_as_ahead(order, first, second, difference):
    text = section("comparison", *named(Strong=STRONG, Weak=WEAK)[::order])
    assert f"Strong is ahead by more than chance on {EVERY_METRIC}." in text
    assert "Weak is ahead" not in text
    assert f"Right of zero favours {first};" in text
    assert f"{first} minus {second}, with 95% intervals." in text
    # Newcombe's interval for 900 against 600 of 1,000.
    assert table_rows(text)["Recall"][1] == difference


def test_each_model_is_ahead_where_it_is():
    models = named(Eager=counts(900, 100, 600, 1400), Wary=counts(700, 300, 200, 1800))
    text = section("comparison", *models)
    assert "Eager is ahead by more than chance on recall." in text
    assert "Wary is ahead by more than chance on accuracy, precision, specificity" in text


def test_nobody_is_ahead_of_a_near_equal():
    text = section("comparison", counts(71, 29, 40, 160), counts(70, 30, 40, 160))
    assert "No difference between the two is larger than chance could give." in text
    assert "is ahead" not in text


@pytest.mark.parametrize(
    ("keys", "said", "row", "difference"),
    [
        (
            {},
            "4 are behind Top in balanced accuracy by more than chance, and 0 are ahead",
            "Low",
            "−",
        ),
        (
            {"champion": "Middle"},
            "2 are behind Middle in balanced accuracy by more than chance, and 1 is ahead",
            "Top",
            "+",
        ),
    ],
)
def test_many_models_are_counted_as_behind_or_ahead(keys, said, row, difference):
    middle = counts(750, 250, 400, 1600)
    models = named(Low=WEAK, Middle=middle, Top=STRONG, Twin=middle, Last=WEAK)
    text = section("comparison", *models, **keys)
    assert f"Of the 4 other models, {said}." in text
    assert all(cell.startswith(difference) for cell in table_rows(text)[row])


def test_a_model_is_behind_whether_it_is_listed_before_or_after_the_best():
    rows = table_rows(section("comparison", *named(Low=WEAK, Top=STRONG, Also=WEAK, Last=WEAK)))
    assert rows["Low"] == rows["Last"]
    assert "−30 −34 to −26" in rows["Last"]


def test_a_models_name_is_set_apart_from_the_same_word_in_a_sentence():
    shown = page(*named(chance=STRONG, ahead=WEAK), sections=["comparison"])
    assert "<i>chance</i> is ahead by more than chance on" in shown


def test_with_three_models_the_allowance_for_pairs_is_explained():
    text = section("comparison", counts(150, 50, 50, 150), *[counts(136, 64, 64, 136)] * 2)
    assert "Holm's correction for 3 pairs" in text
    assert "Each interval is for its pair alone." in text
    assert "Holm" not in section("comparison", STRONG, WEAK)


def test_many_models_with_assumed_thresholds_are_set_against_the_best_ranker():
    models = [scored(600, separation=separation) for separation in (0.5, 2.5, 0.6, 0.7)]
    assert "3 are behind B in ROC AUC by more than chance" in section("comparison", *models)


def test_the_methods_named_are_those_used():
    paired = section("methods", scored(300), scored(300, separation=1))
    assert "Tango" in paired
    assert "Nadeau" not in paired
    assert "Tango" not in section("methods", STRONG, WEAK)
