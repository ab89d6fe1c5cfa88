"""Points on which lower is positive, grades, and costs that differ from case to case."""

import re

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import reportgen
from tests.support import counts, expanded, finding, model, refusal, review, scored, spec_of

POINTS = scored(3000).with_columns(
    score=(600 - 30 * (pl.col("score") / (1 - pl.col("score"))).log()).round()
)
LOW = {"data": POINTS, "lower_is_positive": True, "threshold": 620}
COSTS = {"false_positive": 1, "false_negative": 8}


def cost_at(frame, flagged, *, alarm=1, miss=8):
    positive = pl.col("truth") == 1
    each = pl.when(flagged & ~positive).then(alarm).when(~flagged & positive).then(miss)
    return frame.select(each.otherwise(0).mean()).item()


def test_low_points_are_positive_and_every_threshold_is_in_points():
    found = model(LOW, deployment={"costs": COSTS, "capacity": 0.1})
    score, thresholds = pl.col("score"), found["thresholds"]
    assert found["threshold"] == 620
    assert found["class_counts"]["1"]["tp"] == len(POINTS.filter(score <= 620, truth=1))
    assert found["metrics"]["roc_auc"]["value"] == pytest.approx(
        roc_auc_score(POINTS["truth"], -POINTS["score"])
    )
    assert thresholds["median_positive"] == POINTS.filter(truth=1)["score"].median()
    fits = thresholds["capacity"]["threshold"]
    assert len(POINTS.filter(score <= fits)) <= 300 < len(POINTS.filter(score <= fits + 1))
    least = min(cost_at(POINTS, score <= cut) for cut in range(580, 700))
    assert cost_at(POINTS, score <= found["costs"]["cheapest_threshold"]) == pytest.approx(least)
    sweep, positives = thresholds["sweep"], POINTS.filter(truth=1)["score"]
    assert sweep["thresholds"] == sorted(sweep["thresholds"])
    assert sweep["recall"][40] == pytest.approx((positives <= sweep["thresholds"][40]).mean(), 1e-3)
    assert found["costs"]["curve"][40] == pytest.approx(
        cost_at(POINTS, score <= sweep["thresholds"][40]), rel=1e-3
    )


def test_no_sentence_has_the_points_the_wrong_way_round():
    report = reportgen.build(spec_of(LOW, deployment={"capacity": 0.1}))
    assert report.to_dict()["conclusion"]["next_step"].startswith("Lower the threshold to 5")
    said = report.write("out", "markdown")[-1].read_text()
    assert "The bottom tenth of cases" in said
    assert (
        re.findall("outscore|highest scores|the higher, the|Raising it|of −[56]\\d\\d", said) == []
    )


def test_the_other_classs_probability_gives_the_same_figures():
    frame = scored().with_columns(pl.col("score").round(2))
    usual = model({"data": frame, "threshold": 0.1})
    turned = frame.with_columns(score=(1 - pl.col("score")).round(2))
    found = model({"data": turned, "threshold": 0.9, "lower_is_positive": True})
    assert (found["threshold"], found["confusion"]) == (0.9, usual["confusion"])
    assert found["metrics"]["brier"] == usual["metrics"]["brier"]


def test_backward_scores_suggest_the_key_and_its_removal():
    backwards = review({"data": POINTS, "score_type": "rank", "threshold": 620})
    assert "write lower_is_positive: true" in finding(backwards, "inverted-scores")["advice"]
    needless = review({"data": scored(), "lower_is_positive": True})
    assert "remove lower_is_positive" in finding(needless, "inverted-scores")["advice"]


def graded(**grades):
    """From {grade: (probability, events, cases)}."""
    cells = {
        (truth, chance, grade): times
        for grade, (chance, events, cases) in grades.items()
        for truth, times in ((1, events), (0, cases - events))
    }
    return expanded(cells, ("truth", "score", "rating"))


def back_test(frame, **columns):
    found = review(frame, columns={"grade": "rating"} | columns)
    (said,) = (s["text"] for s in found["rulings"]["statements"] if s["topic"] == "grades")
    return found["models"][0], said


def test_each_grade_gets_the_jeffreys_test_and_wilsons_interval():
    grades = {"AAA": (0.01, 9, 1000), "AA": (0.03, 50, 800), "A": (0.2, 30, 200)}
    found, said = back_test(graded(**grades))
    assert ([g["grade"] for g in found["grades"]], found["slices"]) == (list(grades), [])
    for grade, (chance, events, cases) in zip(found["grades"], grades.values(), strict=True):
        assert (grade["rows"], grade["events"]) == (cases, events)
        assert grade["expected"] == pytest.approx(chance * cases)
        posterior = stats.beta(events + 0.5, cases - events + 0.5)
        assert grade["p_value"] == pytest.approx(posterior.cdf(chance))
        assert (grade["observed"]["low"], grade["observed"]["high"]) == pytest.approx(
            proportion_confint(events, cases, method="wilson")
        )
    assert said == (
        "There are clearly more “1” cases than the probabilities say in grade “AA”. The rates run "
        "in order: no grade's is below that of a safer one."
    )


@pytest.mark.parametrize(
    ("events", "words"), [(38, "not quite in order, which could be"), (10, "clearly out of order")]
)
def test_rates_out_of_order_are_told_from_chance(events, words):
    found, said = back_test(graded(A=(0.05, 40, 1000), B=(0.06, events, 1000)))
    oracle = stats.fisher_exact([[events, 1000 - events], [40, 960]], alternative="less")
    assert found["grades"][1]["below_p_value"] == pytest.approx(oracle.pvalue)
    assert words in said
    assert said.endswith("that of “B” is below that of the safer “A”.")


def test_a_grade_with_no_event_is_never_said_to_have_too_many():
    _, said = back_test(graded(AAA=(0.00003, 0, 10), B=(0.2, 100, 500)))
    assert said.startswith("No grade has clearly more")


def test_without_scores_only_names_that_sort_themselves_give_an_order():
    def said(*names):
        rates = dict(zip(names, [(0, 5, 500), (0, 50, 500), (1, 200, 500)], strict=True))
        return back_test(graded(**rates).rename({"score": "prediction"}))[1]

    assert "order" not in said("AAA", "BBB", "B")
    assert "The rates run in order" in said("10", "9", "8")


def test_copies_of_a_borrower_add_no_evidence_to_a_grade():
    frame = graded(A=(0.03, 20, 500), B=(0.2, 100, 500)).with_row_index("borrower")
    thrice, _ = back_test(pl.concat([frame] * 3), cluster="borrower")
    # As 1,500 separate cases they would give 0.013.
    assert thrice["grades"][0]["p_value"] == pytest.approx(stats.beta.cdf(0.03, 20.5, 480.5), 0.1)


def test_a_cost_can_be_a_column_that_only_some_rows_have():
    amounts = np.random.default_rng(1).lognormal(2, 1, 2000).round(1)
    frame = scored().with_columns(amount=pl.when(truth=1).then(pl.Series(amounts)))
    deployment = {"costs": {"false_positive": 2, "false_negative": "amount"}}
    report = reportgen.build(spec_of({"data": frame, "threshold": 0.3}, deployment=deployment))
    costs = report.to_dict()["models"][0]["costs"]

    def at(cut):
        return cost_at(frame, pl.col("score") >= cut, alarm=2, miss=pl.col("amount"))

    assert (costs["current"], costs["flag_nobody"]) == pytest.approx((at(0.3), at(2)))
    assert costs["cheapest"] == pytest.approx(min(map(at, frame.filter(truth=1)["score"])))
    assert report.to_dict()["basis"]["standings"]["A"]["value"] == pytest.approx(1000 * at(0.3))
    recall = (frame.filter(truth=1)["score"] >= costs["cheapest_threshold"]).mean()
    assert costs["at_cheapest"]["metrics"]["recall"]["value"] == pytest.approx(recall)
    said = report.write("out", "markdown")[-1].read_text()
    assert f"a miss the case's “amount” ({frame['amount'].mean():.0f} on average)" in said


THREE = expanded(
    {("a", "a", "x"): 9, ("b", "b", "x"): 9, ("c", "c", "y"): 9}, ("truth", "prediction", "g")
)
BY_AMOUNT = {"deployment": {"costs": {"false_positive": 1, "false_negative": "amount"}}}


@pytest.mark.parametrize(
    ("entry", "keys", "words"),
    [
        ({"data": THREE, "lower_is_positive": True}, {}, "needs two classes, and there are 3"),
        ({"data": THREE}, {"columns": {"grade": "g"}}, "`columns.grade` needs two classes"),
        (counts(1, 1, 1, 1) | {"lower_is_positive": True}, {}, "need a `file`"),
        ({"data": POINTS, "lower_is_positive": True}, {}, "`score_type: rank`"),
        (scored(g=np.arange(2000)), {"columns": {"grade": "g"}}, "too many for grades"),
        (scored(amounts=np.ones(2000)), BY_AMOUNT, 'Did you mean "amounts"?'),
        (scored(amount=-np.ones(2000)), BY_AMOUNT, "the cost is negative"),
        (scored(amount=np.full(2000, np.nan)), BY_AMOUNT, "no usable cost"),
        (scored(amount=np.zeros(2000)), BY_AMOUNT, "every false negative would cost 0"),
        (counts(1, 1, 1, 1), BY_AMOUNT, "typed counts have no column of costs"),
    ],
)
def test_what_cannot_be_done_says_so(entry, keys, words):
    assert words in refusal(entry, **keys)
