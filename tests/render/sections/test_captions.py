"""Each section's sentences, on data whose answer is known, each way round."""

import re

import numpy as np
import polars as pl
import pytest

from reportgen.charts import forest
from tests.pages import page, page_one, section, table_rows
from tests.support import banded, counts, expanded, labelled, scored

BOTH_ORDERS = pytest.mark.parametrize("order", [1, -1])
CLASSES = {"classes": ["ok", "bad"]}
# Both have 500 positives in 2,000 cases, and honest probabilities.
SHARP = {"name": "Sharp", "data": banded({0.8: (400, 100), 0.0667: (100, 1400)})}
BLUNT = {"name": "Blunt", "data": banded({0.5: (250, 250), 0.1667: (250, 1250)})}


@pytest.mark.parametrize(
    ("cells", "balance", "mistakes"),
    [
        (
            (70, 30, 20, 880),
            "There are 9 “ok” cases for each “bad” case.",
            "A misses 30 of 100 “bad” cases and raises 20 false alarms.",
        ),
        (
            (880, 20, 30, 70),
            "There are 9 “bad” cases for each “ok” case.",
            "A misses 20 of 900 “bad” cases and raises 30 false alarms.",
        ),
        ((70, 30, 20, 90), "The classes are about equally common.", "A misses 30 of 100"),
        ((0, 0, 20, 90), "There is no “bad” case.", "raises 20 false alarms"),
    ],
)
def test_the_balance_of_classes_and_the_two_kinds_of_mistake(cells, balance, mistakes):
    text = section("confusion", counts(*cells), **CLASSES)
    assert balance in text
    assert mistakes in text


@pytest.mark.parametrize(
    ("matrix", "mistake", "sizes"),
    [
        ([[70, 30, 0], [2, 48, 0], [0, 0, 20]], "“a” for “b”", "“a”, has 5 times"),
        ([[48, 2, 0], [30, 70, 0], [0, 0, 20]], "“b” for “a”", "“b”, has 5 times"),
    ],
)
def test_the_commonest_confusion_runs_from_actual_to_predicted(matrix, mistake, sizes):
    text = section("confusion", {"matrix": matrix}, classes=list("abc"))
    assert f"A most often mistakes {mistake} (30 cases)." in text
    assert f"The largest class, {sizes} as many cases as the smallest, “c”." in text


def test_the_table_of_confusions_runs_from_actual_to_predicted():
    matrix = [[10 * (i == j) for j in range(16)] for i in range(16)]
    matrix[2][5] = 30
    rows = section("confusion", {"matrix": matrix}).splitlines()
    assert next(row for row in rows if row.startswith("| class")).startswith(
        "| class 3 | class 6 (30) | 40 | 25% "
    )


def test_precision_falls_as_the_class_gets_rarer():
    text = section("imbalance", counts(800, 200, 200, 1800), **CLASSES)
    assert "suppose 100 are “bad”. The model flags about 1,070, and 80 of those are “bad”." in text
    assert (
        "Precision falls from 89% at 1:1 to 0.79% at 1:1,000, while recall stays at 80% and "
        "specificity at 90%."
    ) in text


def test_accuracy_rises_as_the_class_gets_rarer_for_a_model_that_never_flags():
    text = section("imbalance", counts(0, 100, 0, 900), deployment={"prevalence": "2%"})
    assert "The model flags none of them, and is still 98% accurate." in text
    assert "Accuracy rises from 50% at 1:1 to 99.9% at 1:1,000" in text


@BOTH_ORDERS
def test_the_leader_in_the_curves_section_is_the_better_model(order):
    text = section("performance", *[SHARP, BLUNT][::order])
    assert "Sharp has the highest ROC AUC, 0.87; the data fits anything from 0.85 to 0.88." in text
    assert "Sharp ranks “1” cases ahead of “0” ones 87% of the time." in text
    assert "Its average precision is 69%, where guessing gets 25%." in text


@BOTH_ORDERS
def test_the_leader_in_costs_capacity_and_gains_is_the_better_model(order):
    stakes = {"costs": {"false_positive": 2, "false_negative": 3}, "capacity": 0.25}
    text = section("thresholds", *[SHARP, BLUNT][::order], deployment=stakes)
    assert "A false alarm costs 2 and a miss 3." in text
    assert "Sharp costs 250 as it stands, against 750 for flagging nobody." in text
    assert "Reviewing at most 25% of cases, Sharp finds 80% of the “1” cases." in text
    assert "The top tenth of cases by the score of Sharp holds 32% of the “1” cases." in text
    assert "The median “1” case scores 0.8 and the median “0” case 0.067." in text


def test_flagging_everybody_is_the_rule_to_beat_where_misses_are_dear():
    stakes = {"costs": {"false_positive": 1, "false_negative": 10}}
    text = section("thresholds", SHARP, deployment=stakes)
    assert "Sharp costs 550 as it stands, against 750 for flagging everybody." in text
    assert "| Flag nobody | 2,500 | Flag everybody | 750 | Sharp | 550" in text


def test_the_cost_to_expect_is_above_the_cost_on_the_data_that_chose_the_threshold():
    stakes = {"costs": {"false_positive": 1, "false_negative": 9}}
    text = section("thresholds", scored(1000, separation=1.5), deployment=stakes)
    now, _, on_this_data, to_expect = (float(n.replace(",", "")) for n in table_rows(text)["A"])
    assert on_this_data < to_expect < now


def test_the_positive_class_is_named_above_the_other_in_the_histogram():
    frame = banded({0.8: (40, 10), 0.2: (10, 90)})
    named = frame.with_columns(truth=pl.col("truth").replace_strict({0: "ok", 1: "bad"}))
    shown = page(named, sections=["thresholds"], positive="bad")
    chart = re.search(r"Spread of scores: “bad” above, “ok” below.*?</svg>", shown, re.DOTALL)[0]
    coloured, grey = (
        np.mean([float(y) for y in re.findall(r"[\d.]+", path)[1::2]])
        for path in re.findall(r'<path d="([^"]*)"[^>]*opacity: ?0\.[37]5', chart)
    )
    assert coloured < grey


@pytest.mark.parametrize(
    ("bands", "said"),
    [
        ({0.4: (400, 600), 0.1: (100, 900)}, "beats flagging everybody or nobody, for any such"),
        ({0.4: (250, 750), 0.1: (250, 750)}, "never clearly beats flagging everybody or nobody"),
        # 28% against 22% of 100 cases each: a gain as counted, and well within chance.
        ({0.4: (28, 72), 0.1: (22, 78)}, "never clearly beats flagging everybody or nobody"),
    ],
)
def test_acting_on_probabilities_pays_only_where_they_inform(bands, said):
    assert said in section("thresholds", banded(bands))


@BOTH_ORDERS
def test_only_the_miscalibrated_model_is_called_so(order):
    high = {"name": "High", "data": banded({0.95: (400, 100), 0.25: (100, 1400)})}
    text = section("calibration", *[SHARP, high][::order])
    assert "Sharp. Its probabilities are close to what happened." in text
    assert "High. Its probabilities are too high. On average it says 42%, and 25% were “1”." in text
    assert "Off by enough to matter: 1 of the 2 models." in text


@pytest.mark.parametrize(("low", "high"), [("east", "west"), ("west", "east")])
def test_a_rate_runs_from_the_lowest_group_to_the_highest(low, high):
    frame = pl.concat([labelled(50, 50, 10, 90, region=low), labelled(90, 10, 10, 90, region=high)])
    text = section("slices", frame, slices=["region"])
    assert f"Misses more “1” cases where region is {low}." in text
    assert f"Recall runs from 50% where region is {low} to 90% where region is {high}." in text
    assert table_rows(text)[low][:2] == ["200", "50 of 100"]


def test_equal_groups_are_called_equal():
    frame = pl.concat([labelled(90, 10, 10, 90, region=name) for name in ("east", "west")])
    text = section("slices", frame, slices=["region"])
    assert "No group does clearly and materially worse than the rest." in text
    assert "Recall is 90% in every group large enough to compare." in text


@BOTH_ORDERS
def test_a_reversal_is_captioned_with_who_leads_overall_and_who_within(order):
    def tested(name, easy, hard):
        parts = [labelled(*easy, 0, 0, kind="easy"), labelled(*hard, 0, 0, kind="hard")]
        return {"name": name, "data": pl.concat(parts)}

    models = [tested("Lucky", (720, 180), (30, 70)), tested("Able", (95, 5), (450, 450))][::order]
    text = section("simpson", *models, slices=["kind"])
    assert "Recall is higher for Lucky overall, but for Able at every value of kind" in text
    assert table_rows(text)["All together"] == ["75%", "54%"][::order]
    shown = page(*models, sections=["simpson"], slices=["kind"])
    assert re.findall(r"<strong>([\d.]+%)</strong>", shown)[:3] == ["75%", "95%", "50%"]


def test_skill_that_vanishes_within_groups_is_captioned_with_the_pooled_figure_first():
    sizes = {
        "large": dict.fromkeys((0.4, 0.6, 0.8), (800, 200)),
        "small": dict.fromkeys((0.2, 0.4, 0.6), (200, 800)),
    }
    frame = pl.concat(banded(b).with_columns(size=pl.lit(size)) for size, b in sizes.items())
    text = section("simpson", frame, slices=["size"])
    assert "is 0.67 overall, but 0.50 on average within each size." in text


@pytest.mark.parametrize(("order", "then", "now"), [(1, 80, 40), (-1, 40, 80)])
def test_change_is_told_from_earlier_to_later(order, then, now):
    earlier, later = [labelled(80, 20, 40, 360), labelled(40, 60, 40, 360)][::order]
    assert f"recall went from {then}% to {now}%." in section(
        "drift", {"data": later, "reference_file": earlier}
    )
    days = {"2025-01-01": earlier, "2025-01-02": later}
    dated = pl.concat(frame.with_columns(day=pl.lit(day)) for day, frame in days.items())
    assert f"The recall of A is {then}% in 2025-01-01 and {now}% in 2025-01-02." in section(
        "drift", dated, columns={"time": "day"}
    )


def test_unlabelled_cases_are_drawn_on_their_own_side():
    cells = {("1", 1): 80, ("0", 1): 20, ("1", 0): 20, ("0", 0): 80, ("", 0): 400}
    text = section("drift", expanded(cells), missing="exclude")
    assert (
        "recall is 80%. Allowing for the unlabelled ones, it could be anywhere from 16% to 80%"
        in text
    )
    assert "| Flagged | 0 of 100 | Not flagged | 400 of 500" in text


@pytest.mark.parametrize(
    ("seen", "said"), [(50, "25% of the test cases"), (0, "No sign of a leak")]
)
def test_the_leakage_section_follows_its_checks(seen, said):
    frame = labelled(80, 20, 20, 80).with_row_index("id")
    text = section("leakage", frame, training_file={"data": pl.DataFrame({"id": range(-9, seen)})})
    assert said in text
    assert (
        "| Id in training | 50" if seen else "not found: repeated id and id in training."
    ) in text


def test_ties_among_whole_numbers_that_lie_close_together_could_be_chance():
    distinct = (
        labelled(160, 40, 40, 160)
        .with_columns(a=pl.int_range(400).shuffle(0))
        .with_columns(b=2 * pl.col("a"))
    )
    text = section("leakage", pl.concat([distinct, distinct.head(40)]), features=["a", "b"])
    assert "| Repeated features | 40 (could be chance)" in text


def test_the_test_sets_share_of_a_group_comes_before_the_populations():
    frame = pl.concat([labelled(50, 50, 10, 90, site="a"), labelled(360, 40, 40, 360, site="b")])
    text = section("population", frame, deployment={"shares": {"site": {"a": 0.7, "b": 0.3}}})
    assert any(
        f"with site = {name} is {tested}% of the test set and {stated}% of the population" in text
        for name, tested, stated in (("a", 20, 70), ("b", 80, 30))
    )
    as_sampled, reweighted = table_rows(text)["Recall"]
    assert (as_sampled[:4], reweighted[:4]) == ("82% ", "62% ")


def test_page_one_counts_the_positive_class():
    text = page_one(counts(70, 30, 20, 880), deployment={"prevalence": "2%"}, **CLASSES)
    assert (
        "1 model tested on 1,000 cases, of which 100 (10%) are “bad”. To flag a case is to predict "
        "“bad”. In deployment, 2% of cases are expected to be “bad”."
    ) in text


def test_the_list_of_checks_gives_each_its_own_result():
    waivers = [{"check": "few-positives", "reason": "Pilot"}]
    text = section("checks", counts(15, 5, 9, 171), waivers=waivers)
    checks = ("accuracy-misleading", "few-positives", "no-skill")
    assert [table_rows(text)[check][0] for check in checks] == ["Fired", "Waived", "Passed"]
    (idle,) = (line for line in text.splitlines() if "time-leak" in line)
    assert idle.startswith("Did not apply.")


def test_figures_under_stated_shares_are_not_called_as_tested():
    frame = pl.concat([labelled(90, 10, 10, 90, site="a"), labelled(50, 50, 50, 50, site="b")])
    rare, shares = {"prevalence": 0.01}, {"shares": {"site": {"a": 0.9, "b": 0.1}}}
    plain = section("imbalance", frame, deployment=rare)
    shifted = section("imbalance", frame, deployment=rare | shares)
    assert table_rows(plain)["As tested"][1].startswith("70% ")
    assert table_rows(shifted)["Re-weighted"][1].startswith("86% ")  # 0.9 × 90% + 0.1 × 50%
    assert ("As tested" in shifted, "re-weighted" in shifted, "re-weighted" in plain) == (
        False,
        True,
        False,
    )


def test_the_dots_of_then_and_now_follow_the_order_of_their_key(monkeypatch):
    drawn, draw = {}, forest.forest

    def watched(rows, **options):
        drawn.update({row.name: [e.value for e in row.estimates] for row in rows})
        return draw(rows, **options)

    monkeypatch.setattr(forest, "forest", watched)
    earlier, later = labelled(80, 20, 40, 360), labelled(40, 60, 40, 360)
    text = section("drift", {"data": later, "reference_file": earlier})
    assert drawn["Recall"] == [0.8, 0.4]
    assert text.index("The reference") < text.index("This test")


def test_of_too_many_groups_the_chart_keeps_the_lowest():
    frame = pl.concat(labelled(20 + i, 40 - i, 10, 50, site=f"s{i:02}") for i in range(30))
    text = section("slices", frame, slices=["site"])
    chart = next(line for line in text.splitlines() if "[chart]" in line)
    assert "lowest of 30 groups" in text
    assert ("s00" in chart, "s29" in chart) == (True, False)


@pytest.mark.parametrize(
    ("sites", "said"),
    [("ab", "No group does clearly and materially worse"), ("aa", "No two groups could be")],
)
def test_groups_are_called_alike_only_if_they_were_compared(sites, said):
    frame = pl.concat(labelled(800, 200, 200, 800, site=site) for site in sites)
    assert said in section("slices", frame, slices=["site"])


@BOTH_ORDERS
def test_a_leak_is_told_of_its_own_model_where_models_share_a_test_set(order):
    plain = {"name": "Plain", "data": labelled(400, 100, 100, 400)}
    perfect = {"name": "Perfect", "data": labelled(500, 0, 0, 500)}
    elsewhere = {"name": "Elsewhere", "data": scored()}
    text = section("leakage", *[plain, perfect][::order], elsewhere)
    assert "Perfect: Too good to be true" in text
    assert "Plain: No sign of a leak" in text
    assert "Elsewhere: No sign of a leak" in text
