"""What the checks say of groups, whichever group is the odd one."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from tests.support import banded, expanded, finding, findings, labelled, outcome, review

EITHER_GROUP = pytest.mark.parametrize(("odd", "usual"), [("east", "west"), ("west", "east")])
USUAL = (400, 100, 50, 950)


def regions(odd, usual, cells):
    return pl.concat([labelled(*cells, region=odd), labelled(*USUAL, region=usual)])


def doubt(results, check):
    (found,) = [c for c in results["checks"] if c["check"] == check]
    assert found["inconclusive"]
    return found["reason"]


@EITHER_GROUP
@pytest.mark.parametrize(
    ("cells", "headline", "detail"),
    [
        (
            (250, 250, 50, 950),
            "Misses more “1” cases",
            "finds 250 of 500 “1” cases (50%); elsewhere 80%.",
        ),
        (
            (400, 100, 200, 800),
            "Wrongly flags more “0” cases",
            "wrongly flags 200 of 1,000 “0” cases (20%); elsewhere 5%.",
        ),
    ],
)
def test_the_group_that_is_served_worse_is_named(odd, usual, cells, headline, detail):
    found = finding(review(regions(odd, usual, cells), slices=["region"]), "weak-slice")
    assert (found["headline"], found["detail"]) == (
        f"{headline} where region is {odd}",
        f"Where region is {odd}, it {detail}",
    )


@pytest.mark.parametrize(("alarms", "fires"), [(110, True), (90, False)])
def test_false_alarms_that_double_count_from_a_smaller_gap(alarms, fires):
    frame = regions("east", "west", (400, 100, alarms, 1000 - alarms))
    assert bool(findings(review(frame, slices=["region"]), "weak-slice")) == fires


@EITHER_GROUP
def test_the_group_with_more_mistakes_among_several_classes_is_named(odd, usual):
    cells = {
        (truth, predicted, region): right if truth == predicted else (100 - right) // 2
        for region, right in ((odd, 50), (usual, 90))
        for truth in "abc"
        for predicted in "abc"
    }
    results = review(expanded(cells, ["truth", "prediction", "region"]), slices=["region"])
    assert finding(results, "weak-slice")["detail"] == (
        f"Where region is {odd}, it gets 150 of 300 cases right; the same classes elsewhere, 90%."
    )


def test_a_group_with_0_of_5_found_is_not_passed():
    frame = pl.concat([labelled(0, 5, 2, 40, site="a"), labelled(50, 50, 40, 800, site="b")])
    results = review(frame, slices=["site"])
    assert not findings(results, "weak-slice")
    assert doubt(results, "weak-slice").endswith("cases in all would settle it")


def test_labels_alone_cannot_tell_a_weakness_from_a_lower_base_rate():
    results = review(regions("east", "west", (120, 80, 60, 2940)), slices=["region"])
    assert doubt(results, "weak-slice").startswith(
        "it finds fewer where region is east (60% against 80% elsewhere), but so might a sound"
    )


def test_like_groups_pass_once_they_are_large():
    results = review(regions("east", "west", USUAL), slices=["region"])
    assert outcome(results, "weak-slice")[0] == "passed"


def test_each_column_has_its_own_finding_and_its_own_waiver():
    frame = pl.concat(
        labelled(found, 500 - found, 50, 950, region=region, shop=shop)
        for region, shop, found in (
            ("e", "a", 150),
            ("e", "b", 300),
            ("w", "a", 300),
            ("w", "b", 450),
        )
    )
    waivers = [{"check": "weak-slice", "slice": "region", "reason": "Known"}]
    gates = [{"severity": "warning", "max": 0}]
    results = review(frame, slices=["region", "shop"], waivers=waivers, gates=gates)
    assert [(f["columns"], f["waiver"]) for f in findings(results, "weak-slice")] == [
        (["shop"], None),
        (["region"], "Known"),
    ]
    assert (results["waivers"][0]["matched"], results["gates"][0]["passed"]) == (1, False)
    del waivers[0]["slice"]
    assert review(frame, slices=["region", "shop"], waivers=waivers)["waivers"][0]["matched"] == 2


@EITHER_GROUP
def test_the_group_that_the_test_set_is_short_of_is_named(odd, usual):
    frame = regions(odd, usual, (50, 50, 10, 265))
    shares = {"shares": {"region": {odd: 0.6, usual: 0.4}}}
    found = finding(review(frame, deployment=shares), "unrepresentative-sample")
    # Recall is 450 of 600 as sampled, and (8 × 50 + 4/3 × 400) of (8 × 100 + 4/3 × 500) weighted.
    assert found["detail"] == (
        f"Cases where region is {odd} are 60% of the population but 20% of the test set "
        "(375 rows). Weighted to the population, recall goes from 75% to 64%."
    )
    # 2,250 of 3,750 would be 60%.
    assert f"About 1,900 more cases where region is {odd} would" in found["advice"]


@pytest.mark.parametrize(("noise", "fires"), [(0.01, False), (1.2, True)])
def test_skill_vanishes_only_where_the_scores_vary_within_groups_and_mean_nothing(noise, fires):
    random, size = np.random.default_rng(0), np.arange(6000) % 2
    truth = (random.random(6000) < expit(2 * size - 1)).astype(int)
    frame = pl.DataFrame({"truth": truth, "score": expit(random.normal(2 * size - 1, noise))})
    found = findings(review(frame.with_columns(size=size), slices=["size"]), "simpsons-paradox")
    assert [(f["severity"], f["headline"]) for f in found] == fires * [
        ("warning", "Simpson's paradox: the skill vanishes within each size")
    ]


@pytest.mark.parametrize(
    ("predicted", "side", "unseen", "counted"),
    [
        # The 400 could all be misses: 80 of 500. Or they could all be hits: 480 of 500.
        (0, "unflagged", "Misses", "400 of 500 unflagged cases and 0 of 100 flagged."),
        (1, "flagged", "Hits", "0 of 100 unflagged cases and 400 of 500 flagged."),
    ],
)
def test_the_side_whose_labels_are_missing_is_named(predicted, side, unseen, counted):
    cells = {("1", 1): 80, ("0", 1): 20, ("1", 0): 20, ("0", 0): 80, ("", predicted): 400}
    found = finding(review(expanded(cells), missing="exclude"), "selective-labels")
    bounds = "80% to 96%" if predicted else "16% to 80%"
    assert (found["severity"], found["headline"], found["detail"]) == (
        "critical",
        f"Recall cannot be trusted: {side} cases were checked less often",
        f"The truth is unknown for {counted} {unseen} go unseen, so the true recall could be "
        f"anywhere from {bounds}.",
    )


@pytest.mark.parametrize(("lost", "severity"), [(20, "warning"), (2, "note")])
def test_rows_left_out_are_a_warning_from_one_in_a_hundred(lost, severity):
    cells = {("1", "1"): 300, ("0", "0"): 700 - lost, ("1", ""): lost}
    found = finding(review(expanded(cells), missing="exclude"), "rows-excluded")
    assert (found["severity"], found["headline"]) == (
        severity,
        f"{lost} rows left out ({lost / 10:g}%)",
    )


@pytest.mark.parametrize("check", ["weak-slice", "group-disparity"])
@pytest.mark.parametrize(("slices", "fires"), [(["site"], True), (["site", "batch"], False)])
def test_every_further_group_is_allowed_for(check, slices, fires):
    # Fisher's test gives p = 0.001 for 58 against 80 of 100: clear among 2 groups, not among 12.
    frame = pl.concat([labelled(58, 42, 0, 0, site="a"), labelled(80, 20, 0, 0, site="b")])
    frame = frame.with_columns(batch=pl.int_range(200) % 10)
    assert bool(findings(review(frame, slices=slices), check)) == fires


@pytest.mark.parametrize(("positives", "way"), [(19, "higher"), (6, "lower")])
def test_a_majority_whose_scores_are_right_is_not_the_one_blamed(positives, way):
    def group(name, bands):
        return banded(bands).with_columns(region=pl.lit(name))

    small = (group(f"r{i}", {0.2: (positives, 60 - positives)}) for i in range(12))
    frame = pl.concat([group("main", {0.2: (480, 1920)}), *small])
    (found,) = findings(review(frame, slices=["region"]), "weak-slice")
    assert found["headline"] == (
        f"The same score means a {way} chance of “1” where region is not main"
    )
