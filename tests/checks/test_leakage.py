"""Proof and evidence of leaks: what is counted, what is concluded, and in which words."""

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from reportgen.analysis import lookalikes
from tests.pages import section
from tests.support import counts, expanded, finding, findings, labelled, outcome, review

OVERLAP, FEATURE, TOO_GOOD = "train-test-overlap", "feature-leaks-label", "too-good-to-be-true"
FEATURES = ["a", "b", "c"]


def cases(rows, seed, *, remembered=0, separation=1.0, coarse=False):
    """The model all but knows the label of the first `remembered` cases."""
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.5
    evidence = random.normal((separation + 4 * (np.arange(rows) < remembered)) * (truth - 0.5))
    values = random.integers(0, 4, (3, rows)) if coarse else random.normal(size=(3, rows))
    columns = {"truth": truth.astype(int), "score": expit(evidence)}
    return pl.DataFrame(columns | dict(zip(FEATURES, values, strict=True)))


def jittered(frame):
    noise = np.random.default_rng(9).normal(0, 0.01, (3, len(frame)))
    return frame.with_columns(pl.col(name) + noise[i] for i, name in enumerate(FEATURES))


def trained_on(*parts):
    return {"features": FEATURES, "training_file": {"data": pl.concat(parts).select(FEATURES)}}


def matches(results, position=0):
    return results["models"][0]["leakage"]["matches"][position]


def answer(results, check):
    (found,) = (c for c in results["checks"] if c["check"] == check)
    return found


def auc(frame):
    return roc_auc_score(frame["truth"], frame["score"])


OTHERS = cases(1000, 1)
REMEMBERED = cases(1000, 2, remembered=400)


def test_remembered_copies_are_critical_and_the_figures_are_given_without_them():
    results = review(REMEMBERED, **trained_on(OTHERS, REMEMBERED.head(400)))
    found, rest = finding(results, OVERLAP), auc(REMEMBERED.tail(600))
    assert (found["severity"], found["headline"]) == (
        "critical",
        "40% of the test cases look like training cases, which flatters the result",
    )
    assert (
        f"Without them, ROC AUC is {rest:.2f} instead of {auc(REMEMBERED):.2f}." in found["detail"]
    )
    assert matches(results)["without"]["roc_auc"]["value"] == pytest.approx(rest)
    assert results["verdicts"][0]["summary"] == "Do not rely on these figures yet."


def test_the_gain_and_its_error_agree_with_repeated_samples():
    def gain(seed):
        frame = cases(600, seed, remembered=60)
        found = matches(review(frame, **trained_on(OTHERS.head(20), frame.head(60))))
        return found["gain"], found["gain_error"]

    drawn = (cases(600, seed, remembered=60) for seed in range(80))
    falls = [auc(frame) - auc(frame.tail(540)) for frame in drawn]
    gains, errors = np.mean([gain(seed) for seed in range(200, 204)], axis=0)
    assert gains == pytest.approx(np.mean(falls), rel=0.2)
    assert errors == pytest.approx(np.std(falls), rel=0.5)


def test_near_copies_are_those_within_the_radius():
    training = pl.concat([OTHERS, jittered(REMEMBERED.head(400))])
    results = review(REMEMBERED, **trained_on(training))
    near, known = matches(results, 1), training.select(FEATURES).to_numpy()
    apart = cdist(REMEMBERED.select(FEATURES), known, "seuclidean", V=3 * known.var(axis=0))
    assert near["set_aside"] == (apart.min(axis=1) <= near["radius"]).sum() > 350
    assert "the same or nearly the same features" in finding(results, OVERLAP)["detail"]


def test_a_few_copies_that_flatter_nothing_are_a_note():
    frame = cases(1000, 2)
    found = finding(review(frame, **trained_on(OTHERS, frame.head(30))), OVERLAP)
    assert (found["severity"], found["headline"]) == (
        "note",
        "3% of the test cases look like training cases",
    )


def test_a_test_set_that_is_part_of_the_training_data_is_a_warning():
    found = finding(review(OTHERS.head(300), **trained_on(OTHERS)), OVERLAP)
    assert found["severity"] == "warning"
    assert "this test cannot show how it does on new ones" in found["detail"]


@pytest.mark.parametrize("label", [0, 1])
def test_copies_of_one_class_are_a_warning_though_they_flatter_nothing(label):
    frame = cases(600, 2)
    copies = frame.filter(truth=label).head(240)
    found = finding(review(frame, **trained_on(OTHERS, copies, copies)), OVERLAP)
    assert (found["severity"], found["headline"]) == (
        "warning",
        f"Many “{label}” test cases look like copies of training cases",
    )


def test_coarse_features_prove_nothing_either_way_until_there_are_ids():
    frame, training = cases(500, 2, coarse=True), cases(500, 1, coarse=True)
    unsure = answer(review(frame, **trained_on(training)), OVERLAP)
    assert unsure["inconclusive"]
    assert "an id column in both files would settle it" in unsure["reason"]
    apart = {"data": training.with_row_index("id", 500)}
    results = review(frame.with_row_index("id"), features=FEATURES, training_file=apart)
    assert outcome(results, OVERLAP) == (
        "passed",
        "no test case shares an id or a subject with the training data",
    )


def test_unrelated_cases_pass():
    assert outcome(review(cases(500, 2), **trained_on(OTHERS)), OVERLAP)[0] == "passed"


def test_repeats_in_a_later_period_are_what_real_use_would_bring():
    recurring = REMEMBERED.head(400)
    training = pl.concat([OTHERS, recurring, recurring]).with_columns(day=pl.lit("2024-01-01"))
    results = review(
        REMEMBERED.with_columns(day=pl.lit("2024-06-01")),
        columns={"time": "day"},
        features=FEATURES,
        training_file={"data": training},
    )
    assert finding(results, OVERLAP)["severity"] == "note"


def test_neither_the_order_of_rows_nor_counting_them_changes_the_matches():
    frame = REMEMBERED.with_columns(pl.col(FEATURES).round(1), n=1 + pl.int_range(1000) % 2)
    keys = trained_on(OTHERS.with_columns(pl.col(FEATURES).round(1)), frame.drop("n").head(400))
    rows = pl.concat([frame, frame.filter(n=2)]).drop("n").reverse()
    counted = matches(review(frame, columns={"count": "n"}, **keys))
    listed = matches(review(rows, **keys))
    assert counted["classes"] == listed["classes"]
    assert counted["gain"] == pytest.approx(listed["gain"])


def test_a_large_test_set_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(lookalikes, "MOST_TEST_ROWS", 500)
    results = review(REMEMBERED, **trained_on(OTHERS, REMEMBERED.head(400)))
    assert finding(results, OVERLAP)["detail"].startswith("Of 500 sampled cases, ")


def test_shared_ids_are_proof_and_the_section_gives_the_figures_without_them():
    training = {"data": pl.DataFrame({"id": range(400)})}
    frame = REMEMBERED.with_row_index("id")
    text = section("leakage", frame, training_file=training)
    assert "40% of the test cases were seen in training" in text
    assert f"| Without ids in training | 600 | {auc(frame.tail(600)):.2f} " in text


@pytest.mark.parametrize(("copies", "severity"), [(30, "note"), (200, "warning")])
def test_repeated_features_are_a_warning_from_one_row_in_ten(copies, severity):
    frame = pl.concat([OTHERS, OTHERS.head(copies)])
    found = finding(review(frame, features=FEATURES), "duplicate-rows")
    assert found["severity"] == severity
    assert f"{auc(OTHERS):.2f}" in found["detail"].partition("Without them")[2]


def test_rows_with_the_same_features_and_unrelated_labels_are_no_copies():
    again = cases(1000, 5).with_columns(OTHERS.select(FEATURES))
    status, reason = outcome(
        review(pl.concat([OTHERS, again]), features=FEATURES), "duplicate-rows"
    )
    assert (status, "differ in their label" in reason) == ("passed", True)


def with_features(rows=1500, **separations):
    frame, random = cases(rows, 3), np.random.default_rng(4)
    truth = frame["truth"].to_numpy()
    columns = {name: random.normal(apart * truth) for name, apart in separations.items()}
    return review(frame.with_columns(**columns), features=list(separations))


@pytest.mark.parametrize(
    ("best", "second", "severities"),
    [(3.0, 0.5, ["warning"]), (2.1, 0.5, ["note"]), (1.2, 0.1, []), (2.6, 2.6, [])],
)
def test_a_feature_that_outdoes_the_rest_is_asked_about(best, second, severities):
    found = findings(with_features(a=best, b=second), FEATURE)
    assert [f["severity"] for f in found] == severities
    assert all(f["headline"] == "Is “a” known before the outcome?" for f in found)


def test_few_cases_cannot_rule_out_a_tell_tale_feature():
    assert answer(with_features(60, a=2.8, b=2.8), FEATURE)["inconclusive"]


@pytest.mark.parametrize(("others", "fires"), [(0.5, True), (2.8, False)])
def test_one_of_several_strong_features_must_clear_the_bar_beyond_doubt(others, fires):
    frame, random = cases(400, 3), np.random.default_rng(4)
    truth = frame["truth"].to_numpy()
    b, c = random.normal(others * truth, size=(2, 400))
    frame = frame.with_columns(a=truth ^ (np.arange(400) < 16), b=b, c=c)
    assert bool(findings(review(frame, features=FEATURES), FEATURE)) == fires


def test_a_grade_with_a_close_contest_is_not_worse_than_guessing():
    cells = {(1, 1): 9, (0, 1): 12, (1, 2): 70, (0, 2): 32, (1, 3): 32, (0, 3): 7}
    frame = expanded(cells, names=("truth", "grade")).with_columns(prediction=1)
    (power,) = review(frame, features=["grade"])["models"][0]["leakage"]["features"]
    best = balanced_accuracy_score(frame["truth"], frame["grade"] >= 2)
    assert power["balanced_accuracy"]["value"] == pytest.approx(best)


def test_a_feature_that_sets_a_small_class_apart_is_seen():
    frame = labelled(15, 10, 100, 375).with_row_index("x")
    assert finding(review(frame, features=["x"]), FEATURE)["severity"] == "warning"


@pytest.mark.parametrize(("rows", "severity"), [(100, "note"), (1000, "warning")])
def test_no_mistake_on_an_easy_task_is_a_note_only_in_few_cases(rows, severity):
    frame = cases(rows, 3, separation=20).with_columns(pl.col(FEATURES) + 2.2 * pl.col("truth"))
    assert finding(review(frame, features=FEATURES), TOO_GOOD)["severity"] == severity


def test_no_mistake_in_thirty_cases_is_a_warning():
    assert finding(review(counts(10, 0, 0, 20)), TOO_GOOD)["severity"] == "warning"


def test_a_near_perfect_result_on_few_cases_could_be_luck():
    unsure = answer(review(counts(119, 1, 0, 120)), TOO_GOOD)
    assert unsure["inconclusive"]
    assert "cases would settle it" in unsure["reason"]


@pytest.mark.parametrize(("separation", "cause"), [(1, OVERLAP), (20, None)])
def test_a_perfect_result_gives_way_to_shared_cases_only_if_it_rests_on_them(separation, cause):
    shared = cases(5000, 2, separation=20)
    frame = pl.concat([shared, cases(40, 3, separation=separation)]).with_row_index("id")
    results = review(frame, training_file={"data": frame.head(5000).select("id")})
    assert finding(results, TOO_GOOD)["covered_by"] == cause


@pytest.mark.parametrize(("shared", "cause"), [(500, OVERLAP), (100, None)])
def test_early_cases_give_way_to_shared_ids_only_if_they_are_those_cases(shared, cause):
    days = np.datetime64("2024-01-01") + np.arange(1000) // 10
    frame = OTHERS.with_columns(day=days).with_row_index("id")
    training = {"data": frame.head(500).tail(shared).select("id", "day")}
    results = review(frame, columns={"time": "day"}, training_file=training)
    assert finding(results, "time-leak")["covered_by"] == cause


def test_one_shared_id_does_not_hide_many_copies():
    test = REMEMBERED.with_row_index("id")
    copies = test.head(400).with_columns(id=pl.Series([0, *range(5000, 5399)]))
    training = pl.concat(
        [copies, OTHERS.with_columns(id=pl.int_range(9000, 10_000))], how="diagonal"
    )
    keys = {"features": FEATURES, "training_file": {"data": training.select("id", *FEATURES)}}
    found = finding(review(test, columns={"id": "id"}, **keys), OVERLAP)
    assert found["headline"].startswith("40% of the test cases look like training cases")
    assert "1 test case also has an id or a subject that is in the training" in found["detail"]
