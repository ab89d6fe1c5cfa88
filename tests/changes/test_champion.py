"""A challenger against the champion: the figures, the check, the conclusion and the section."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen
from tests.support import counts, expanded, finding, findings, review, scored, spec_of

CHECK = "worse-than-champion"
NAMES = ("truth", "old", "new")


def pair(frame, role="prediction", model=None, **keys):
    entries = [
        {"name": n, "data": frame, "columns": {role: n}} | (model or {}) for n in ("old", "new")
    ]
    return spec_of(*entries, champion="old", **keys)


def results(frame, **keys):
    return reportgen.build(pair(frame, **keys)).to_dict()


def two_classes(*, lost=0, found=0, alarmed=0, spared=0, size=1, **columns):
    """The champion finds 400 of 500 and clears 1,800 of 2,000."""
    cells = {
        (1, 1, 1): 400 - lost,
        (1, 1, 0): lost,
        (1, 0, 1): found,
        (1, 0, 0): 100 - found,
        (0, 0, 0): 1800 - alarmed,
        (0, 0, 1): alarmed,
        (0, 1, 0): spared,
        (0, 1, 1): 200 - spared,
    }
    rows = expanded({cell: round(size * times) for cell, times in cells.items()}, NAMES)
    return rows.with_columns(**{name: pl.lit(value) for name, value in columns.items()})


def one_class_broken(broken=41):
    """Of five classes, "e" falls from 92%, while the other four rise from 70% to 98%."""
    cells = {("e", "e", "e"): 46 - broken, ("e", "e", "a"): broken, ("e", "a", "a"): 4}
    for own, other in zip("abcd", "bcda", strict=True):
        cells |= {(own, own, own): 140, (own, other, own): 56, (own, other, other): 4}
    return expanded(cells, NAMES)


def answer(found):
    return next(c for c in found["checks"] if (c["check"], c["model"]) == (CHECK, "new"))


def test_a_fall_in_recall_is_counted_tested_and_told():
    found = results(two_classes(lost=110, found=5, spared=60))
    (change,) = found["changes"]
    assert [change[k] for k in ("model", "against", "broken", "fixed")] == [
        *("new", "champion", 110, 65)
    ]
    assert change["per_class"]["1"]["recall"]["value"] == pytest.approx(-0.21)
    assert change["per_class"]["0"]["recall"]["value"] == pytest.approx(0.03)
    assert change["per_class"]["1"]["precision"]["value"] == pytest.approx(295 / 435 - 400 / 600)
    oracle = mcnemar([[290, 110], [5, 95]], exact=False, correction=False)
    assert change["classes"][1]["p_value"] == pytest.approx(oracle.pvalue, rel=1e-6)
    raised = finding(found, CHECK)
    assert (raised["severity"], raised["model"]) == ("warning", "new")
    assert raised["headline"] == "Worse than the champion: recall fell from 80% to 59%"
    assert "110 cases wrong that the champion gets right, and fixes 65" in raised["detail"]
    assert found["conclusion"]["text"].startswith("Keep the champion, old. Against the champion")
    assert found["conclusion"]["next_step"].startswith("Find out why new does worse")


def test_the_same_gap_the_other_way_round_is_no_finding():
    frame = two_classes(lost=110, found=5).rename({"old": "new", "new": "old"})
    found = results(frame)
    assert answer(found)["status"] == "passed"
    assert found["conclusion"]["text"].startswith("Use new.")
    statement = next(s for s in found["rulings"]["statements"] if s["topic"] == "champion")
    assert statement["text"].startswith("Better overall: balanced accuracy rose from")


def test_a_broken_class_keeps_a_better_challenger_from_being_chosen_until_it_is_waived():
    found = results(one_class_broken(), primary="accuracy")
    assert finding(found, CHECK)["headline"].endswith("recall for “e” fell from 92% to 10%")
    assert found["conclusion"]["choice"] == "old"
    assert "new scores 93% and old 71%, a lead that is beyond chance" in found["conclusion"]["text"]
    assert found["findings"][found["page_one"]["findings"][0][0]]["check"] == CHECK
    waivers = [{"check": CHECK, "reason": "Class e is retired."}]
    accepted = results(one_class_broken(), primary="accuracy", waivers=waivers)
    assert accepted["conclusion"]["choice"] == "new"


def test_a_loss_in_one_group_is_found_though_the_whole_holds():
    frame = pl.concat([two_classes(lost=80, shop="north"), two_classes(found=80, shop="south")])
    raised = finding(results(frame, slices=["shop"]), CHECK)
    assert raised["headline"].endswith("recall where shop is north fell from 80% to 64%")
    assert findings(results(frame), CHECK) == []
    waivers = [{"check": CHECK, "slice": "shop", "reason": "The north is closing."}]
    assert finding(results(frame, slices=["shop"], waivers=waivers), CHECK)["waiver"]


@pytest.mark.parametrize(("lost", "severity"), [(50, "note"), (80, "warning")])
def test_a_group_that_is_only_flagged_a_little_less_is_a_note(lost, severity):
    north = two_classes(lost=lost, spared=200, shop="north")
    frame = pl.concat([north, two_classes(found=lost, alarmed=200, shop="south")])
    raised = finding(results(frame, slices=["shop"]), CHECK)
    assert (raised["severity"], "shop is" in raised["headline"]) == (severity, True)


def test_the_group_that_collapsed_is_named_before_the_class_that_it_drags_down():
    frame = pl.concat([two_classes(lost=400, shop="north"), two_classes(shop="south")])
    raised = finding(results(frame, slices=["shop"]), CHECK)
    assert raised["headline"].endswith("recall where shop is north fell from 80% to 0%")
    assert raised["columns"] == []


def test_cases_that_the_challenger_left_out_rule_nothing_out_and_fail_their_gate():
    frame = pl.concat([two_classes(shop=name) for name in "ab"]).with_row_index("id")
    old, new = (frame.select("id", "truth", "shop", prediction=name) for name in ("old", "new"))
    gate = {"metric": "recall", "slice": "shop", "against": "champion"}
    found = review(
        old,
        {"name": "new", "data": new.filter(shop="a")},
        champion="A",
        slices=["shop"],
        gates=[gate],
    )
    assert answer(found)["reason"].endswith("2,500 cases of the champion's could not be compared")
    assert [(g["slice"]["shop"], g["passed"]) for g in found["gates"]] == [
        ("a", True),
        ("b", False),
    ]


@pytest.mark.parametrize(
    ("changed", "status", "words"),
    [
        ({"lost": 3, "found": 3}, "passed", "a loss of 1 point in balanced accuracy, or of 5"),
        ({"lost": 5, "size": 20}, "passed", "from 80% to 79%, which is clear but too small"),
        ({"lost": 40, "found": 20, "size": 0.1}, "not_applicable", "could be worse by"),
    ],
)
def test_a_loss_must_be_both_real_and_material(changed, status, words):
    found = answer(results(two_classes(**changed)))
    assert (found["status"], found["inconclusive"]) == (status, status != "passed")
    assert words in found["reason"]


def test_a_small_loss_that_doubles_the_false_alarms_matters():
    cells = {(1, 1, 1): 90, (1, 0, 0): 10, (0, 0, 0): 9890, (0, 0, 1): 100, (0, 1, 1): 10}
    raised = finding(results(expanded(cells, NAMES)), CHECK)
    assert raised["headline"].endswith("specificity fell from 99.9% to 99%")


def test_false_alarms_that_buy_a_real_gain_are_only_a_note():
    found = results(two_classes(found=90, alarmed=140))
    assert (finding(found, CHECK)["severity"], found["conclusion"]["choice"]) == ("note", "new")
    assert finding(results(two_classes(found=10, alarmed=140)), CHECK)["severity"] == "warning"
    blind = results(two_classes(found=90, alarmed=140), primary="recall")
    assert finding(blind, CHECK)["severity"] == "warning"


def test_a_loss_at_a_threshold_that_nobody_chose_is_only_a_note():
    frame = scored(4000, 0.3).with_columns(old="score", new=pl.col("score") ** 3).drop("score")
    assert finding(results(frame, role="score"), CHECK)["severity"] == "note"
    chosen = results(frame, role="score", model={"threshold": 0.5})
    assert finding(chosen, CHECK)["severity"] == "warning"


def test_typed_counts_get_newcombes_interval_and_no_count_of_broken_cases():
    found = review(counts(80, 20, 50, 850), counts(45, 55, 50, 850), champion="A")
    (change,) = found["changes"]
    recall = change["per_class"]["positive"]["recall"]
    oracle = confint_proportions_2indep(45, 100, 80, 100, method="newcomb")
    assert (recall["low"], recall["high"]) == pytest.approx(oracle)
    assert (change["broken"], finding(found, CHECK)["severity"]) == (None, "warning")
    apart = review(counts(80, 20, 50, 850), counts(90, 110, 50, 850), champion="A")
    assert finding(apart, CHECK)["severity"] == "note"


@pytest.mark.parametrize("role", ["weight", "cluster"])
def test_a_classs_change_allows_for_weights_and_clusters_as_a_robust_regression_does(role):
    frame, random = two_classes(lost=100, found=40, size=3), np.random.default_rng(0)
    design = random.lognormal(0, 0.8, len(frame)) if role == "weight" else np.arange(7500) // 3
    frame = frame.with_columns(design=design)
    found = results(frame, columns={role: "design"})["changes"][0]["per_class"]["1"]["recall"]
    own = frame.filter(truth=1)
    gap, ones, design = (own["new"] - own["old"]).to_numpy(), np.ones(1500), design[:1500]
    if role == "weight":
        fit = sm.WLS(gap, ones, weights=design).fit(cov_type="HC0")
    else:
        fit = sm.OLS(gap, ones).fit(cov_type="cluster", cov_kwds={"groups": design})
    assert found["value"] == pytest.approx(fit.params[0])
    assert (found["high"] - found["low"]) / 2 == pytest.approx(1.96 * fit.bse[0], rel=0.01)


def test_only_shared_cases_are_compared_in_whatever_order_they_come():
    frame = one_class_broken().with_row_index("id")
    old = frame.select("id", "truth", prediction="old").tail(-10)
    new = frame.select("id", "truth", prediction="new").reverse()
    (change,) = review(old, new, champion="A")["changes"]
    assert (change["broken"], change["fixed"]) == (36, 224)
    assert change["per_class"]["e"]["recall"]["value"] == pytest.approx(-36 / 40)


def test_the_section_and_the_summary_put_the_greatest_loss_first():
    report = reportgen.build(pair(one_class_broken(), title="@all <b>"))
    *_, page, short = report.write("out", "markdown,summary")
    section = page.read_text().split("## What changed against the champion?")[1].split("\n## ")[0]
    for text in (section, short.read_text()):
        rows = [line for line in text.splitlines() if line.startswith("| Recall")]
        assert rows[0].startswith("| Recall for “e” |")
        assert "| 92% | 10% | **−82** (" in rows[0]
        assert "breaks 41 cases that the champion gets right, and fixes 224" in text.replace(
            '<a href="#report-term-champion">champion</a>', "champion"
        )
    assert "@all" not in short.read_text()
    assert "<b>" not in short.read_text()


def test_a_large_but_unsure_swing_that_is_left_out_is_not_said_to_have_moved_less():
    sure = [two_classes(found=40, spared=100, shop=shop) for shop in "abcd"]
    frame = pl.concat([*sure, two_classes(found=100, size=0.01, shop="tiny")])
    *_, page = reportgen.build(pair(frame, slices=["shop"])).write("out", "markdown")
    section = page.read_text().split("## What changed against the champion?")[1].split("\n## ")[0]
    assert "shop = tiny" not in section  # its recall rose 20 points, and the others' rose 8
    assert "4 other figures moved less clearly, or not at all." in section


def test_the_summary_stays_one_screen_and_a_second_build_replaces_it():
    frame = one_class_broken()
    models = [
        {"name": f"{'long name ' * 40}{i}", "data": frame, "columns": {"prediction": "new"}}
        for i in range(8)
    ]
    spec = pair(frame, gates=[{"metric": "recall", "class": "every", "min": 0.99}])
    report = reportgen.build(spec | {"models": [spec["models"][0], *models]})
    for _ in range(2):
        (path,) = report.write("out", "summary")
    assert len(path.read_text().splitlines()) <= 40
    assert len(path.read_text()) < 4500
