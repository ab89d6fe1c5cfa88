"""What the checks say of two models, in either order."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

from tests.support import counts, finding, findings, labelled, outcome, review, scored

LEAD = "difference-not-significant"
BOTH_ORDERS = pytest.mark.parametrize("order", [1, -1])


def rivals(order, **models):
    named = [
        {"name": name} | (model if isinstance(model, dict) else {"data": model})
        for name, model in models.items()
    ]
    return named[::order]


@BOTH_ORDERS
def test_a_lead_that_could_be_chance_goes_to_the_leader(order):
    models = rivals(order, Better=counts(72, 28, 40, 160), Worse=counts(70, 30, 40, 160))
    found = finding(review(*models), "difference-not-significant")
    assert (found["severity"], found["headline"]) == (
        "note",
        "Too close to call on balanced accuracy",
    )
    assert found["detail"].startswith(
        "Better is not shown to be better than Worse in balanced accuracy. On 300 cases, its lead "
        "over Worse is 1 point, and could be anywhere from −7 to 9."
    )
    assert f"About {found['evidence']['cases_to_settle']:,} cases would" in found["advice"]


@BOTH_ORDERS
def test_a_clear_lead_is_not_called_chance(order):
    models = rivals(order, Better=counts(90, 10, 20, 180), Worse=counts(60, 40, 60, 140))
    status, reason = outcome(review(*models), LEAD)
    assert status == "passed"
    assert reason.startswith("the leader, Better, is ahead of Worse in balanced accuracy by more")
    assert "small" not in reason


def test_a_clear_but_small_lead_is_stated_as_that():
    results = review(counts(805_000, 195_000, 10**5, 10**6), counts(800_000, 200_000, 10**5, 10**6))
    assert [c["small_gap"] for c in results["checks"] if c["check"] == LEAD] == [True]
    assert "clear but small: under 1 point." in results["rulings"]["statements"][0]["text"]


@pytest.mark.parametrize(
    ("times", "opening"), [(1, "Too close"), (1000, "The best models are level")]
)
def test_equal_models_are_level_only_where_a_gap_is_ruled_out(times, opening):
    same = counts(*(times * cell for cell in (70, 30, 40, 160)))
    assert finding(review(same, same), LEAD)["headline"].startswith(opening)


def sharp_and_blunt(sharp_at, blunt_at):
    """Two models' scores for the same cases. The sharp one ranks them far better."""
    sharp = scored(2000, 0.1, 1.5)
    noise = np.random.default_rng(1).normal(0, 1.5, len(sharp))
    blunt = sharp.with_columns(score=expit(logit(sharp["score"].to_numpy()) + noise))
    return {
        "Sharp": {"data": sharp} | ({"threshold": sharp_at} if sharp_at else {}),
        "Blunt": {"data": blunt} | ({"threshold": blunt_at} if blunt_at else {}),
    }


@BOTH_ORDERS
@pytest.mark.parametrize(
    ("sharp_at", "severity", "opening"),
    [
        (0.42, "warning", "Blunt is not shown to be better"),
        (0.7, "note", "Blunt is ahead of Sharp"),
    ],
)
def test_a_leader_that_ranks_worse_does_not_pass(order, sharp_at, severity, opening):
    found = finding(review(*rivals(order, **sharp_and_blunt(sharp_at, 0.1))), LEAD)
    assert found["headline"] == "The leader in balanced accuracy ranks cases worse"
    assert found["severity"] == severity
    assert ("Sharp" in found["concerns"]) == (severity == "note")
    assert found["detail"].startswith(opening)
    assert (
        "Sharp ranks cases better, by more than chance: its ROC AUC is higher by 0."
        in found["detail"]
    )


@BOTH_ORDERS
@pytest.mark.parametrize("blunt_at", [None, 0.1])
def test_ranking_decides_where_a_threshold_was_assumed(order, blunt_at):
    results = review(*rivals(order, **sharp_and_blunt(None, blunt_at)))
    by_predictions = max(
        results["models"], key=lambda m: m["metrics"]["balanced_accuracy"]["value"]
    )
    assert by_predictions["name"] == "Blunt"
    assert (results["rulings"]["leader"], results["rulings"]["basis"]) == ("Sharp", "roc_auc")
    assert outcome(results, LEAD)[1].startswith("the leader, Sharp, is ahead of Blunt in ROC AUC")
    assert outcome(results, "accuracy-ranks-wrongly")[0] == "passed"


def test_a_rival_without_scores_leaves_the_assumed_threshold_to_decide_and_that_is_said():
    results = review(scored(300), counts(30, 30, 20, 220))
    assert results["rulings"]["basis"] == "balanced_accuracy"
    assert "rests on an assumed threshold" in results["rulings"]["statements"][0]["text"]


@BOTH_ORDERS
def test_a_leader_that_owes_its_lead_to_easier_cases_does_not_pass(order):
    able = labelled(80, 20, 20, 80).with_row_index("id")
    wrong = pl.when(pl.col("id") % 3 == 0).then(1 - pl.col("truth")).otherwise("prediction")
    easy = labelled(1000, 0, 0, 1000).with_row_index("id", offset=1000)
    lucky = pl.concat([able.with_columns(prediction=wrong), easy])
    found = finding(review(*rivals(order, Able=able, Lucky=lucky)), LEAD)
    assert found["detail"].startswith(
        "Lucky has the highest balanced accuracy on its own test set. On the cases that they "
        "share, Able is ahead by 2"
    )


def test_an_interval_that_misses_zero_is_reconciled_with_the_allowance_for_pairs():
    models = counts(150, 50, 50, 150), *[counts(136, 64, 64, 136)] * 2
    assert outcome(review(*models[:2]), LEAD)[0] == "passed"
    detail = finding(review(*models), LEAD)["detail"]
    assert "could be anywhere from 1 to 13." in detail
    assert "Allowing for 3 pairs, the p-value is 0.0" in detail


def test_the_cases_that_are_advised_settle_it():
    def tested(cases, lead):
        """Balanced accuracy's difference and its error, in 2,000 test sets of that size."""
        shares = [0.08 + lead / 2, 0.08 - lead / 2, 0.84]
        only_a, only_b, _ = np.random.default_rng(0).multinomial(cases, shares, 2000).T
        return (only_a - only_b) / cases, np.sqrt(only_a + only_b) / cases

    # In each class of 200, only A is right on 19 and only B on 13: a lead of 3 points.
    truth, place = np.arange(400) // 200, np.arange(400) % 200
    frames = (
        pl.DataFrame({"truth": truth, "prediction": truth ^ wrong})
        for wrong in (place < 13, place >= 181)
    )
    advised = finding(review(*frames), LEAD)["evidence"]
    for true_lead in (0, 0.005, 0.01, 0.03):
        lead, error = tested(advised["cases_to_settle"], true_lead)
        assert np.mean((abs(lead) > 1.96 * error) | (abs(lead) + 1.96 * error < 0.01)) > 0.99
    lead, error = tested(advised["cases_to_show"], 0.03)
    assert 0.75 < np.mean(lead > 1.96 * error) < 0.9
    assert advised["cases_to_settle"] < 1.2 * 0.16 * (2 * 1.96 / 0.01) ** 2


@BOTH_ORDERS
def test_the_most_accurate_model_is_told_from_the_most_skilful(order):
    models = rivals(order, Timid=counts(150, 150, 5, 695), Bold=counts(270, 30, 140, 560))
    assert finding(review(*models), "accuracy-ranks-wrongly")["detail"] == (
        "Timid leads on accuracy, 84% to 83%, but finds 150 of the 300 “positive” cases; Bold "
        "finds 270 of the 300 “positive” cases."
    )


def test_accuracy_does_not_rank_wrongly_on_too_few_cases():
    results = review(counts(15, 15, 1, 69), counts(27, 3, 14, 56))
    (found,) = [c for c in results["checks"] if c["check"] == "accuracy-ranks-wrongly"]
    assert found["inconclusive"]
    assert found["reason"].endswith("cases would settle it")


def test_a_small_cost_of_choosing_by_accuracy_is_stated():
    results = review(counts(7000, 3000, 2000, 88_000), counts(7500, 2500, 3800, 86_200))
    assert outcome(results, "accuracy-ranks-wrongly") == (
        "passed",
        "the most accurate model is 1.5 points behind in balanced accuracy, a small gap",
    )


def test_an_assumed_threshold_does_not_make_one_of_two_equal_rankers_the_more_skilful():
    timid = scored(3000, 0.1, 1.5)
    bold = timid.with_columns(score=expit(logit(timid["score"].to_numpy()) + 2))
    assert not findings(review(timid, bold), "accuracy-ranks-wrongly")
    stated = ({"data": frame, "threshold": 0.5} for frame in (timid, bold))
    assert findings(review(*stated), "accuracy-ranks-wrongly")


def test_with_assumed_thresholds_the_most_accurate_is_set_against_the_best_ranker():
    blunt = sharp_and_blunt(None, None)["Blunt"]["data"].with_columns(pl.col("score") ** 4)
    sharp = sharp_and_blunt(None, None)["Sharp"]["data"].with_columns(pl.col("score") ** 0.2)
    found = finding(review(blunt, sharp), "accuracy-ranks-wrongly")
    assert found["detail"].startswith("A leads on accuracy")
    assert "but B leads on ROC AUC, 0.8" in found["detail"]


@pytest.mark.parametrize(
    ("skilful", "cause"),
    [(counts(850, 150, 10, 990), "different-test-sets"), (counts(900, 100, 200, 800), None)],
)
def test_different_test_sets_are_the_cause_only_if_the_class_mix_explains_it(skilful, cause):
    found = finding(review(counts(100, 100, 36, 1764), skilful), "accuracy-ranks-wrongly")
    assert found["covered_by"] == cause


@pytest.mark.parametrize(("lost", "severity"), [(2, "note"), (20, "warning")])
def test_a_few_odd_cases_get_only_a_note(lost, severity):
    frame = labelled(150, 50, 100, 1700).with_row_index("id")
    assert finding(review(frame, frame[lost:]), "different-test-sets")["severity"] == severity


@BOTH_ORDERS
def test_the_model_with_more_cases_is_the_one_named(order):
    frame = labelled(40, 10, 10, 40).with_row_index("id")
    results = review(*rivals(order, Whole=frame, Part=frame.head(90)))
    assert finding(results, "different-test-sets")["detail"].endswith(
        "share 90 cases; 10 more are only in Whole."
    )


@BOTH_ORDERS
def test_a_ranking_that_reverses_names_who_leads_overall_and_who_within(order):
    def tested(easy, hard):
        return pl.concat([labelled(*easy, 0, 0, kind="easy"), labelled(*hard, 0, 0, kind="hard")])

    models = rivals(order, Lucky=tested((720, 180), (30, 70)), Able=tested((95, 5), (450, 450)))
    found = finding(review(*models, slices=["kind"]), "simpsons-paradox")
    assert found["severity"] == "warning"
    assert found["detail"] == (
        "Overall, Lucky has the higher recall, 75% against 54%. Yet Able has it for every value of "
        "kind large enough to compare: 95% against 80% where kind is easy and 50% against 30% "
        "where kind is hard. The two differ in their mix of kind."
    )


@pytest.mark.parametrize(("models", "fires"), [(1, True), (4, False)])
def test_every_further_model_is_allowed_for(models, fires):
    # Fisher's test gives p = 0.0018 for 60 against 80 of 100. Two groups are compared on recall,
    # so that is significant at 0.005 for one model and not for four.
    frame = pl.concat([labelled(60, 40, 0, 0, site="a"), labelled(80, 20, 0, 0, site="b")])
    assert bool(findings(review(*[frame] * models, slices=["site"]), "weak-slice")) == fires


def test_a_fault_of_one_model_does_not_cover_a_finding_about_another():
    results = review(counts(50, 50, 500, 500), counts(30, 70, 1, 999), counts(500, 500, 50, 50))
    assert {f["model"] for f in findings(results, "no-skill")} == {"A", "C"}
    about_b = [f for f in findings(results, "lopsided-precision-recall") if f["model"] == "B"]
    assert [f["covered_by"] == "no-skill" for f in about_b] == [False]


@pytest.mark.parametrize(("keys", "severity"), [({}, "note"), ({"threshold": 0.5}, "warning")])
def test_an_assumed_threshold_does_not_make_a_model_the_less_skilful(keys, severity):
    scores = scored(4000, 0.1, 1.3)
    labels = scores.select("truth", prediction=(pl.col("score") > 0.1).cast(int))
    found = finding(review({"data": scores} | keys, labels), "accuracy-ranks-wrongly")
    assert found["severity"] == severity
