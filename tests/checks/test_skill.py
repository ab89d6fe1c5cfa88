"""What the checks on skill and class balance say, each way round."""

import pytest

from tests.support import banded, counts, finding, findings, outcome, review

CLASSES = {"classes": ["ok", "bad"]}


def said(check, *models, **keys):
    found = finding(review(*models, **keys), check)
    return found["severity"], found["headline"], found["detail"]


@pytest.mark.parametrize(
    ("cells", "detail"),
    [
        (
            (80, 20, 10, 890),
            "Calling every case “ok” would score 90%. This model scores 97% and finds 80 of "
            "the 100 “bad” cases.",
        ),
        (
            (890, 10, 20, 80),
            "Calling every case “bad” would score 90%. This model scores 97% and finds 80 of "
            "the 100 “ok” cases.",
        ),
    ],
)
def test_misleading_accuracy_names_the_common_class_and_counts_the_rare_one(cells, detail):
    assert said("accuracy-misleading", counts(*cells), **CLASSES)[2] == detail


@pytest.mark.parametrize(
    ("cells", "severity"),
    [
        ((10, 990, 90, 8910), "critical"),  # no skill, and an accuracy of 89%
        ((3, 27, 9, 261), "warning"),  # too few cases to show skill, or to rule it out
        ((500, 500, 90, 8910), "note"),
        ((500, 500, 4500, 4500), "note"),  # no skill, but an accuracy of 50% fools nobody
    ],
)
def test_misleading_accuracy_is_as_severe_as_what_it_hides(cells, severity):
    assert said("accuracy-misleading", counts(*cells))[0] == severity


@pytest.mark.parametrize("check", ["accuracy-misleading", "no-skill"])
@pytest.mark.parametrize(
    ("bands", "ranks"),
    [({0.1: (20, 800), 0.4: (80, 100)}, True), ({0.1: (50, 450), 0.4: (50, 450)}, False)],
)
def test_another_threshold_is_advised_only_where_the_scores_rank(check, bands, ranks):
    results = review({"data": banded(bands), "threshold": 0.5})
    assert ("another threshold" in finding(results, check)["advice"]) == ranks


@pytest.mark.parametrize(
    ("cells", "headline", "detail"),
    [
        (
            (300, 700, 600, 1400),
            "No better than chance",
            "It flags 300 of the 1,000 “bad” cases and 600 of the 2,000 “ok” cases. Guessing "
            "would do about as well.",
        ),
        (
            (100, 900, 1600, 400),
            "Worse than chance",
            "It flags 100 of the 1,000 “bad” cases and 1,600 of the 2,000 “ok” cases. Guessing "
            "would do better.",
        ),
    ],
)
def test_no_skill_tells_guessing_from_worse(cells, headline, detail):
    assert said("no-skill", counts(*cells), **CLASSES) == ("critical", headline, detail)


def test_guessing_among_four_classes_gets_a_quarter():
    assert said("no-skill", {"matrix": [[100] * 4] * 4})[2].startswith(
        "Its balanced accuracy on 1,600 cases is 25%; guessing gets 25%."
    )


def test_scores_that_run_backwards_and_forwards():
    # A positive outscores a negative in 0.2 × 0.2 of the pairs, and ties in 0.32 of them.
    assert said("inverted-scores", banded({0.9: (20, 80), 0.1: (80, 20)}))[2] == (
        "The “1” cases outscore the “0” ones only 20% of the time, among 200 cases; chance "
        "gives 50%. Reversed, the ROC AUC would be 0.80."
    )
    forwards = review(banded({0.9: (80, 20), 0.1: (20, 80)}))
    assert outcome(forwards, "inverted-scores") == ("passed", "ROC AUC is 0.80")


def test_a_few_backward_scores_could_be_chance():
    assert not findings(review(banded({0.9: (4, 6), 0.1: (6, 4)})), "inverted-scores")


@pytest.mark.parametrize(
    ("cells", "headline", "detail"),
    [
        (
            (100, 400, 25, 1000),
            "Misses most “bad” cases",
            "It finds 100 of the 500 “bad” cases, though 100 of its 125 flags are right: "
            "precision is 80% and recall 20%.",
        ),
        (
            (100, 25, 400, 1000),
            "Most of its flags are false alarms",
            "It finds 100 of the 125 “bad” cases, but only 100 of its 500 flags are right: "
            "precision is 20% and recall 80%.",
        ),
    ],
)
def test_lopsided_names_the_side_that_is_weak(cells, headline, detail):
    found = said("lopsided-precision-recall", counts(*cells), **CLASSES)
    assert found == ("warning", headline, detail)


@pytest.mark.parametrize(("miss", "severity"), [(10, "note"), (1, "warning")])
def test_costs_excuse_a_lopsided_trade_only_if_it_pays(miss, severity):
    costs = {"costs": {"false_positive": 1, "false_negative": miss}}
    found = said("lopsided-precision-recall", counts(100, 25, 400, 1000), deployment=costs)
    assert found[0] == severity


def test_low_precision_is_no_finding_where_deployment_raises_it():
    results = review(counts(100, 25, 400, 1000), deployment={"prevalence": 0.5})
    assert outcome(results, "lopsided-precision-recall") == (
        "passed",
        "precision is 20% and recall 80% as tested, but precision is 74% in deployment",
    )


@pytest.mark.parametrize(("cells", "name"), [((0, 40, 0, 60), "bad"), ((60, 0, 40, 0), "ok")])
def test_the_class_that_is_never_predicted_is_named(cells, name):
    assert said("class-never-predicted", counts(*cells), **CLASSES) == (
        "critical",
        f"Never predicts “{name}”",
        f"The test set has 40 cases of “{name}”. It names that class for none of its 100 cases.",
    )


@pytest.mark.parametrize(("cases", "severity"), [(5, "warning"), (4, "note")])
def test_one_of_several_classes_never_predicted_matters_from_five_cases(cases, severity):
    matrix = [[50, 0, 0], [0, 50, 0], [cases, 0, 0]]
    assert said("class-never-predicted", {"matrix": matrix})[0] == severity


@pytest.mark.parametrize(("cells", "name"), [((15, 5, 9, 71), "bad"), ((71, 9, 5, 15), "ok")])
def test_the_class_with_few_cases_is_named(cells, name):
    assert said("few-positives", counts(*cells), **CLASSES)[1:] == (
        f"Only 20 “{name}” cases to judge by",
        "The test set has 20 among 100 rows. One more or less found moves its recall by 5.0 "
        "points.",
    )


def test_a_common_positive_class_is_named_and_a_rare_one_is_not():
    results = review(counts(850, 50, 30, 70), **CLASSES)
    found = finding(results, "positive-is-majority")
    assert found["detail"] == (
        "It has 900 of the 1,000 cases, so flagging everything would get 90% precision and an F1 "
        "of 95%."
    )
    assert found["advice"].startswith("If “ok” is what matters")
    assert outcome(review(counts(70, 30, 50, 850)), "positive-is-majority")[0] == "passed"
    assert said("positive-is-majority", counts(650, 50, 30, 270))[0] == "note"


@pytest.mark.parametrize(
    ("negatives", "severity", "size"), [(500, "warning", "exactly 500"), (520, "note", "about 510")]
)
def test_exactly_equal_classes_are_more_suspect_than_nearly_equal(negatives, severity, size):
    found = said("balanced-test-set", counts(400, 100, 100, negatives - 100), **CLASSES)
    assert (found[0], found[2]) == (
        severity,
        f"Its 2 classes have {size} cases each, which real data seldom does. If “bad” is rarer in "
        "real use, precision will be lower than shown.",
    )


def test_precision_falls_where_the_class_is_rarer_and_not_where_it_is_commoner():
    check, model = "precision-drops-in-deployment", counts(800, 200, 200, 1800)
    assert said(check, model, deployment={"prevalence": "10%"}, **CLASSES)[1:] == (
        "Precision falls from 80% to 47% in deployment",
        "Of 10,000 cases there, 1,000 are “bad”. The model flags about 1,700, and 800 of those "
        "are “bad”.",
    )
    assert outcome(review(model, deployment={"prevalence": "50%"}), check) == (
        "passed",
        "precision is 80% as tested and 89% in deployment",
    )


def test_perfect_precision_on_a_small_test_could_still_fall():
    found = said(
        "precision-drops-in-deployment", counts(40, 10, 0, 100), deployment={"prevalence": "1%"}
    )
    assert found[1].startswith("Precision could fall to 2")


@pytest.mark.parametrize("weak", [0, 2])
def test_the_weak_class_is_the_one_named(weak):
    matrix = [[90 if i == j else 5 for j in range(3)] for i in range(3)]
    matrix[weak] = [30 if j == weak else 35 for j in range(3)]
    name = "abc"[weak]
    assert said("weak-class", {"matrix": matrix}, classes=list("abc"))[1:] == (
        f"The average hides a weak class: “{name}”",
        f"Accuracy is 70%. It finds 30 of the 100 “{name}” cases (30%).",
    )


def test_every_class_is_allowed_for_before_one_is_called_weak():
    # At the overall error rate, 5 misses in 10 have p = 0.0036: under 0.005, but not three times.
    usual = [[90, 5, 5], [5, 90, 5]]
    assert outcome(review({"matrix": [*usual, [3, 2, 5]]}), "weak-class") == (
        "not_applicable",
        "recall for “class 3” is only 50%, against an accuracy of 88%, but that could be chance; "
        "about 1,600 cases would settle it",
    )
    assert findings(review({"matrix": [*usual, [3, 3, 4]]}), "weak-class")


def test_a_weak_class_of_three_cases_could_be_chance():
    assert not findings(review({"matrix": [[9, 1, 0], [1, 9, 0], [1, 1, 1]]}), "weak-class")


@pytest.mark.parametrize(("scale", "fires"), [(100, True), (2, False)])
def test_a_perfect_result_is_too_good_only_on_enough_cases(scale, fires):
    results = review(counts(3 * scale, 0, 0, 7 * scale))
    assert bool(findings(results, "too-good-to-be-true")) == fires


@pytest.mark.parametrize(("cells", "name"), [((4, 1, 5, 15), "bad"), ((15, 5, 1, 4), "ok")])
def test_of_two_small_classes_the_smaller_is_named(cells, name):
    _, headline, detail = said("few-positives", counts(*cells), positive="bad", **CLASSES)
    assert headline == f"Only 5 “{name}” cases to judge by"
    assert detail.endswith("1 other class has fewer than 30 too.")


def test_a_class_that_is_never_predicted_is_not_told_twice():
    matrix = [[900, 0, 0, 0], [0, 900, 0, 0], [80, 0, 20, 0], [50, 0, 0, 0]]
    results = review({"matrix": matrix}, classes=list("abcd"))
    (weak,), (never,) = (findings(results, c) for c in ("weak-class", "class-never-predicted"))
    assert never["headline"] == "Never predicts “d”"
    assert weak["headline"] == "The average also hides a weak class: “c”"
    assert "“d”" not in weak["detail"]
