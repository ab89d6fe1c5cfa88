"""Gates on a change, on a class, and on the figures that are no metrics."""

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.stats.weightstats import DescrStatsW

import reportgen
from reportgen.render.gates import describe
from tests.changes.test_champion import one_class_broken, pair, two_classes
from tests.support import counts, labelled, refusal, review, scored, spec_of

CHAMPION = {"against": "champion"}


def gates(frame, *stated, **keys):
    return reportgen.build(pair(frame, gates=list(stated), **keys))._results.gates


@pytest.mark.parametrize(
    ("gate", "value", "passed"),
    [
        ({"metric": "recall", "worse_by": "2%"}, -0.02, True),
        ({"metric": "recall", "worse_by": 0.019}, -0.02, False),
        ({"metric": "recall"}, -0.02, False),
        ({"metric": "fnr", "worse_by": 0.019}, 0.02, False),
        ({"metric": "fpr"}, -0.01, True),
        ({"metric": "specificity"}, 0.01, True),
        ({"metric": "recall", "class": "0"}, 0.01, True),
    ],
)
def test_a_change_is_judged_in_the_metrics_own_direction_and_only_for_challengers(
    gate, value, passed
):
    (found,) = gates(two_classes(lost=20, found=10, spared=20), gate | CHAMPION)
    assert (found.model, found.value, found.passed) == ("new", pytest.approx(value), passed)


def test_the_bound_is_the_end_of_the_paired_interval():
    cells = pl.DataFrame(
        {"truth": [1, 1, 1, 1, 0], "old": [1, 1, 0, 0, 0], "new": [1, 0, 1, 0, 0]}
    ).with_columns(count=pl.Series([794, 150, 86, 570, 100]))
    gate = {"metric": "recall", "worse_by": 0.05} | CHAMPION
    seen, bound = gates(cells, gate, gate | {"use": "bound"}, columns={"count": "count"})
    assert (seen.passed, bound.passed) == (True, False)
    # With so many cases, Tango's interval is all but the paired t interval.
    gaps = np.repeat([0, -1, 1], [794 + 570, 150, 86])
    assert bound.value == pytest.approx(DescrStatsW(gaps).tconfint_mean()[0], abs=3e-4)
    assert describe(bound) == (
        "Recall no more than 5 points worse than the champion's, by its interval "
        "(new: up to 5.9 points worse; it went from 59% to 55%)"
    )


def test_a_bound_that_fails_for_lack_of_cases_says_so_and_is_the_same_for_a_rates_complement():
    frame = two_classes(size=0.2).with_columns(ward=np.arange(500) % 25)
    stated = [{"metric": m, "use": "bound"} | CHAMPION for m in ("fpr", "specificity")]
    found = reportgen.build(pair(frame, gates=stated, columns={"cluster": "ward"})).to_dict()
    assert found["gates"][0]["value"] == pytest.approx(-found["gates"][1]["value"])
    assert "the test is too small to rule out such a loss" in found["conclusion"]["text"]
    assert found["conclusion"]["next_step"].startswith("For new, test on more cases")


def test_between_unlike_test_sets_only_what_the_mix_cannot_move_is_gated():
    stated = [{"metric": metric} | CHAMPION for metric in ("recall", "precision")]
    found = review(counts(80, 20, 90, 810), counts(80, 20, 10, 90), champion="A", gates=stated)
    assert [(g["value"], g["passed"]) for g in found["gates"]] == [(0, True), (None, False)]


def test_every_class_is_gated_in_turn():
    level = {"metric": "recall", "class": "every", "min": 0.6, "model": "new"}
    change = {"metric": "precision", "class": "a", "worse_by": 0.01} | CHAMPION
    *each, precision = gates(one_class_broken(), level, change)
    assert {g.target: g.passed for g in each} == dict.fromkeys("abcd", True) | {"e": False}
    assert precision.value == pytest.approx(196 / 245 - 140 / 204)


def test_a_change_is_gated_in_each_group_and_at_the_deployment_mix():
    frame = pl.concat([two_classes(lost=50, shop="north"), two_classes(found=50, shop="south")])
    found = gates(frame, {"metric": "recall", "slice": "shop"} | CHAMPION, slices=["shop"])
    assert [(g.slice["shop"], g.passed) for g in found] == [("north", False), ("south", True)]
    gate = {"metric": "precision", "at": "deployment"} | CHAMPION
    (deployed,) = gates(two_classes(alarmed=200), gate, deployment={"prevalence": 0.01})
    assert deployed.value == pytest.approx(0.008 / (0.008 + 0.198) - 0.008 / (0.008 + 0.099))


def test_cost_is_for_a_thousand_cases_and_more_of_it_is_worse():
    costs = {"costs": {"false_positive": 1, "false_negative": 10}}
    stated = {"metric": "cost", "max": 500}, {"metric": "cost", "worse_by": 150} | CHAMPION
    old, new, change = gates(two_classes(lost=50), *stated, deployment=costs)
    assert [g.value for g in (old, new, change)] == pytest.approx([480, 680, 200])
    assert [g.passed for g in (old, new, change)] == [True, False, False]


def test_the_impact_ratio_is_of_the_favourable_class():
    frame = pl.concat([labelled(40, 10, 10, 40, sex="f"), labelled(15, 35, 5, 45, sex="m")])
    gate = {"metric": "impact_ratio", "slice": "sex", "min": 0.6}
    flagged = review(frame, slices=["sex"], gates=[gate])["gates"]
    assert [(g["value"], g["passed"]) for g in flagged] == [(1, True), (0.4, False)]
    spared = review(frame, slices=["sex"], favourable="0", gates=[gate])["gates"]
    assert [(g["value"], g["passed"]) for g in spared] == [(0.625, True), (1, True)]


def test_psi_gates_every_sample_or_else_the_reference():
    base, moved = scored(3000, seed=1), scored(3000, 0.5, seed=2)
    gate = {"gates": [{"metric": "psi", "max": 0.1}]}
    model = {"data": scored(3000), "samples": {"first": base, "later": moved}}
    found = review(model, **gate)["gates"]
    assert [(g["sample"], g["passed"]) for g in found] == [(None, True), ("later", False)]
    (against_reference,) = review({"data": moved, "reference_file": base}, **gate)["gates"]
    assert against_reference["value"] == pytest.approx(found[1]["value"], rel=0.02)
    assert not against_reference["passed"]


def test_a_gate_on_the_last_review_takes_newcombes_bound_and_fails_without_a_match():
    reportgen.build(spec_of(counts(160, 40, 50, 750), counts(1, 1, 1, 1))).write("last", "json")
    gate = {"metric": "recall", "against": "previous", "worse_by": 0.1, "use": "bound"}
    models = counts(150, 50, 50, 750), counts(150, 50, 50, 750) | {"name": "C"}
    matched, new = review(*models, previous="last/results.json", gates=[gate])["gates"]
    low, _ = confint_proportions_2indep(150, 200, 160, 200, method="newcomb")
    assert (matched["value"], matched["passed"]) == (pytest.approx(low), False)
    assert (new["passed"], new["reason"]) == (False, "the last review has no model of this name")


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ({"metric": "recall", "worse_by": 0.1}, "`worse_by` needs `against`"),
        ({"metric": "recall", "min": 0.5} | CHAMPION, "Write a gate for each"),
        ({"metric": "recall", "worse_by": -0.1} | CHAMPION, "without a minus sign"),
        ({"metric": "recall", "worse_by": 2} | CHAMPION, "For percentage points, add %"),
        ({"metric": "log loss", "worse_by": "5%"} | CHAMPION, "in its own units, without %"),
        ({"metric": "recall", "model": "A"} | CHAMPION, "is the champion itself"),
        ({"metric": "recall", "against": "previous"}, "Add `previous`"),
        ({"metric": "calibration_slope"} | CHAMPION, "Limit its level with `min` and `max`"),
        ({"metric": "recall", "class": "2", "min": 0.5}, "gates[1].class"),
        ({"metric": "accuracy", "class": "1", "min": 0.5}, "is of all classes together"),
        ({"metric": "recall", "clas": "1", "min": 0.5}, 'Did you mean "class"?'),
        ({"metric": "psi", "max": 0.1}, "Give it `samples` or a `reference_file`"),
        ({"metric": "cost", "max": 1}, "Add `deployment.costs`"),
        ({"metric": "impact_ratio", "min": 0.8}, "Add `slice`"),
    ],
)
def test_a_gate_that_makes_no_sense_says_what_to_write(gate, words):
    frame = scored(100, size=np.arange(100) % 2)
    assert words in refusal(frame, frame, champion="A", gates=[gate])
