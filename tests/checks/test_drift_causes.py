"""A new class mix, changed outcomes, new inputs and a reference that is the training data."""

import re

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax
from statsmodels.stats.proportion import proportion_confint

from reportgen.analysis import shifts
from reportgen.checks import changes
from tests.pages import section, table_rows
from tests.support import (
    banded,
    expanded,
    finding,
    findings,
    labelled,
    model,
    outcome,
    review,
    scored,
)

TIMED = {"columns": {"time": "day"}}
DRIFT = ("concept-drift", "prevalence-shift", "covariate-shift")


def since(earlier, later, entry=None, **keys):
    return review({"data": later, "reference_file": earlier} | (entry or {}), **keys)


def monthly(*frames):
    return pl.concat(
        frame.with_columns(day=pl.lit(f"2025-{month:02}-15"))
        for month, frame in enumerate(frames, 1)
    )


def at_odds(factor, rows=4000, seed=0, centre=-1.5, spread=1.5):
    """The same kind of scores whatever the factor, which multiplies the odds at each."""
    random = np.random.default_rng(seed)
    x = random.normal(centre, spread, rows)
    truth = random.random(rows) < expit(x + np.log(factor))
    return pl.DataFrame({"truth": truth.astype(int), "score": expit(x), "x": x})


def thinned(frame):
    """Two in three positives go, whatever their scores."""
    return frame.filter((pl.col("truth") != 1) | (pl.int_range(pl.len()) % 3 == 0))


def warned(results):
    open_ones = [f for f in results["findings"] if f["severity"] != "note" and not f["covered_by"]]
    return [f["check"] for f in open_ones if f["check"] in DRIFT]


FORMS = {
    "probability": (pl.col("score"), {}),
    "logit": (pl.col("x").alias("score"), {"score_type": "logit"}),
    "rank": ((100 * pl.col("x")).alias("score"), {"score_type": "rank", "threshold": -100}),
    "labels": ((pl.col("x") > -1).cast(int).alias("prediction"), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_new_odds_are_told_from_a_new_mix_with_any_output(form):
    column, entry = FORMS[form]
    earlier, odds, mix = (
        frame.select("truth", column)
        for frame in (at_odds(1), at_odds(2.5, seed=1), thinned(at_odds(1, seed=1)))
    )
    changed = since(earlier, odds, entry)
    assert warned(changed) == ["concept-drift"]
    assert (
        "mere change in the mix of classes would not look like this"
        in finding(changed, "concept-drift")["detail"]
    )
    assert finding(changed, "prevalence-shift")["covered_by"] == "concept-drift"
    rarer = since(earlier, mix, entry)
    assert warned(rarer) == ["prevalence-shift"]
    assert "moved with it, as a change of class mix" in finding(rarer, "prevalence-shift")["detail"]


def test_new_odds_of_one_of_several_classes_are_told_from_a_new_mix():
    def cases(factor, seed):
        random = np.random.default_rng(seed)
        x = random.normal(0, 1.2, (4000, 3))
        truth = (x + np.log([1, factor, 1]) + random.gumbel(size=x.shape)).argmax(axis=1)
        scores = {f"p_{c}": column for c, column in enumerate(softmax(x, axis=1).T)}
        return pl.DataFrame({"truth": truth} | scores)

    changed = review(monthly(cases(1, 0), cases(2.5, 1)), **TIMED)
    assert warned(changed) == ["concept-drift"]
    assert "before, “1” went from 3" in finding(changed, "concept-drift")["detail"]
    assert warned(review(monthly(cases(1, 0), thinned(cases(1, 1))), **TIMED)) == [DRIFT[1]]


def test_the_expected_share_is_what_the_same_predictions_used_to_mean():
    # 1,200 flags meant 2 in 3, and 3,800 others 1 in 19: 1,000 positives either time.
    found = finding(since(labelled(800, 200, 400, 3600), labelled(960, 380, 240, 3420)), DRIFT[0])
    assert (
        "from 20% to 27% of the cases. "
        "Had the predictions kept their earlier meaning, it would be 20%" in (found["detail"])
    )


def test_weak_scores_cannot_tell_the_cause_and_the_change_is_still_a_finding():
    # Flags hardly differ by class, so the flag rate of 30% would be the same under either cause.
    results = since(labelled(330, 670, 1170, 2830), labelled(492, 1008, 1016, 2484))
    assert warned(results) == ["prevalence-shift"]
    assert "cannot tell whether only the class mix" in finding(results, DRIFT[1])["detail"]
    status, reason = outcome(results, "concept-drift")
    assert status == "not_applicable"
    assert "may be a new class mix or changed outcomes; about" in reason


def test_scores_that_are_noise_are_not_said_to_have_moved_with_the_mix():
    random = np.random.default_rng(0)

    def cause():
        before, after = (random.poisson([[22 - n], [n]], (2, 23)).astype(float) for n in (5, 14))
        return changes.cause(shifts.outcomes(before, after, 1, "1"))

    assert sum(cause() == "mix" for _ in range(300)) <= 9


def counted(random, cases, shares):
    cells = {"truth": [1, 1, 0, 0], "prediction": [1, 0, 1, 0]}
    return pl.DataFrame(cells | {"n": random.multinomial(cases, np.divide(shares, sum(shares)))})


@pytest.mark.parametrize(
    ("check", "later"),
    [
        ("concept-drift", (10, 10, 20, 60)),
        ("prevalence-shift", (10, 10, 20, 60)),
        ("concept-drift", (20, 20, 20, 60)),
    ],
    ids=["no change in odds", "no change in mix", "a new mix"],
)
def test_the_cases_that_are_asked_for_settle_it(check, later):
    random, keys = np.random.default_rng(0), {"columns": {"count": "n"}}

    def answer(cases):
        halves = (counted(random, cases // 2, shares) for shares in ((10, 10, 20, 60), later))
        return outcome(since(*halves, **keys), check)

    needed = int(re.search(r"about ([\d,]+) cases", answer(700)[1])[1].replace(",", ""))
    assert sum(answer(needed)[0] == "passed" for _ in range(10)) >= 9


def test_a_clear_but_small_change_is_stated():
    earlier, later = labelled(8000, 2000, 4000, 36000), labelled(8400, 2300, 3600, 35700)
    text = section("drift", {"data": later, "reference_file": earlier})
    assert "changed by a factor of 1.16 since the reference, which is clear but small" in text
    assert "No clear and material change" not in text


def test_one_odd_period_is_a_note_and_a_swing_is_not_told_as_lasting():
    def months(*factors):
        return review(monthly(*(at_odds(f, 1200, seed) for seed, f in enumerate(factors))), **TIMED)

    odd = finding(months(1, 1, 1, 1, 2.2, 1, 1, 1, 1), "concept-drift")
    assert (odd["severity"], odd["evidence"]["period"]) == ("note", "2025-05")
    swung = months(1, 1, 1, 4, 4, 4, 1)
    swing = finding(swung, "concept-drift")
    assert (swing["severity"], swing["evidence"]["period"]) == ("warning", "2025-04 to 2025-06")
    assert "refit" not in swing["advice"]
    share = finding(swung, "prevalence-shift")
    assert (share["severity"], share["headline"]) == ("note", "The share of “1” swings over time")
    assert "By 2025-07 it was back at" in share["detail"]
    assert "back at" not in finding(months(1, 1, 1, 4, 4, 4), "concept-drift")["detail"]


def test_inputs_that_move_warn_only_where_the_model_does_worse():
    harmless = since(at_odds(1), at_odds(1, seed=1, centre=-0.5), features=["x"])
    assert warned(harmless) == []
    assert finding(harmless, "covariate-shift")["severity"] == "note"
    assert "The scores foresaw it" in finding(harmless, "prevalence-shift")["detail"]
    harder = since(at_odds(1), at_odds(1, seed=1, centre=-1.2, spread=0.7), features=["x"])
    assert warned(harder) == ["covariate-shift"]


def test_a_feature_that_is_the_calendar_is_a_note_even_where_the_model_does_worse():
    frame = monthly(scored(), scored(separation=1.0, seed=1))
    frame = frame.with_columns(month=pl.col("day").str.slice(5, 2))
    results = review(
        frame.select("truth", "day", "month", prediction=pl.col("score") > 0.3).cast(
            {"prediction": int}
        ),
        features=["month"],
        **TIMED,
    )
    found = finding(results, "covariate-shift")
    assert found["severity"] == "note"
    assert "like the calendar itself" in found["detail"]


def test_the_ordinary_stability_index_is_at_the_deciles_of_the_reference():
    earlier, later = at_odds(1), thinned(at_odds(1, seed=1, centre=-0.5))
    edges = np.quantile(earlier["x"], np.arange(1, 10) / 10, method="inverted_cdf")
    p, q = (np.bincount(np.digitize(f["x"], edges, right=True)) / len(f) for f in (earlier, later))
    found = finding(since(earlier, later, features=["x"]), "covariate-shift")
    assert found["evidence"]["psi"]["x"] == pytest.approx(((q - p) * np.log(q / p)).sum())


def test_a_flag_that_is_nearly_always_set_can_shift():
    row, frame = pl.int_range(pl.len()), labelled(800, 200, 400, 3600)
    earlier, later = (frame.with_columns(ok=(row % n > 0).cast(float)) for n in (50, 3))
    assert "“ok” moved" in finding(since(earlier, later, features=["ok"]), DRIFT[2])["detail"]


@pytest.mark.parametrize(
    ("first_trained", "severity", "says"),
    [
        (0, "note", "The training file holds 100% of the reference. Overfitting alone"),
        (None, "warning", "may be overfitting if it was trained on it."),
        (9000, "warning", "A change in class mix does not explain it."),
    ],
    ids=["the training data", "unknown", "other cases"],
)
def test_a_better_reference_is_drift_only_if_the_model_never_saw_it(first_trained, severity, says):
    later = scored(separation=1.2, seed=1).with_columns(
        pl.col("id") + 2000,
        score=pl.col("score").pipe(lambda p: p**2.5 / (p**2.5 + (1 - p) ** 2.5)),
    )
    keys = {}
    if first_trained is not None:
        keys["training_file"] = {"data": pl.DataFrame({"id": first_trained + np.arange(2000)})}
    found = finding(since(scored(separation=3.0), later, **keys), "concept-drift")
    assert found["severity"] == severity
    assert says in found["detail"]
    assert ("refit" in found["advice"]) == (first_trained == 9000)


@pytest.mark.parametrize(("scale", "says"), [(1, "is training data"), (10, "does worse than on")])
def test_features_can_show_that_the_reference_is_training_data_but_not_that_it_is_unseen(
    scale, says
):
    earlier, later = at_odds(1), at_odds(1, seed=1)
    earlier = earlier.with_columns(score=(pl.col("score") + 0.3 * pl.col("truth")) / 1.3)
    trained = {"data": earlier.select(pl.col("x") * scale)}
    results = since(earlier, later, features=["x"], training_file=trained)
    assert says in finding(results, "concept-drift")["headline"]


def test_new_odds_since_the_training_data_are_drift_where_the_ranking_is_no_better_there():
    earlier, later = (
        at_odds(1).with_row_index("id"),
        at_odds(2.5, seed=1).with_row_index("id", 9000),
    )
    results = since(earlier, later, training_file={"data": earlier.select("id")})
    assert warned(results) == ["concept-drift"]


def test_each_period_has_what_was_observed_and_what_was_expected():
    months = at_odds(1, 500), at_odds(3, 500, seed=1)
    periods = model(monthly(*months), **TIMED)["drift"]["periods"]
    text = section("drift", monthly(*months), **TIMED)
    for frame, period in zip(months, periods, strict=True):
        observed, expected = period["forecast"]["observed"], frame["score"].mean()
        ends = proportion_confint(frame["truth"].sum(), 500, method="wilson")
        assert (observed["low"], observed["high"]) == pytest.approx(ends)
        assert period["forecast"]["expected"] == pytest.approx(expected)
        assert table_rows(text)[period["label"]][2] in (f"{expected:.0%}", f"{expected:.1%}")
    assert "expected is its mean probability" in text


@pytest.mark.parametrize(
    ("days", "unit", "first"),
    [
        ("2021-07-01 2022-07-01 2023-07-01", "year", "2021"),
        ("2021-03-31 2021-06-30 2021-09-30", "quarter", "2021 Q1"),
        ("2021-01-01 2021-02-01 2021-03-01", "month", "2021-01"),
        ("2021-03-01 2021-03-29 2021-04-26", "week", "2021-03-01"),
    ],
)
def test_periods_are_no_finer_than_the_dates_and_merge_none_for_that(days, unit, first):
    drift = model(pl.concat(labelled(8, 2, 4, 36, day=day) for day in days.split()), **TIMED)[
        "drift"
    ]
    assert (drift["unit"], drift["periods"][0]["label"], len(drift["periods"])) == (unit, first, 3)


@pytest.mark.parametrize(("times", "status"), [(1, "not_applicable"), (30, "passed")])
def test_labels_are_evenly_missing_only_where_the_interval_shows_it(times, status):
    cells = {("1", 1): 12, ("0", 1): 4, ("", 1): 4, ("1", 0): 4, ("0", 0): 28, ("", 0): 8}
    results = review(expanded({key: n * times for key, n in cells.items()}), missing="exclude")
    assert outcome(results, "selective-labels")[0] == status
    assert findings(results, "selective-labels") == []


def test_scores_that_know_nothing_cannot_show_that_it_was_not_the_mix():
    """The share doubles, and every score rises a trifle, whatever its class."""
    earlier = banded({0.1: (1050, 18950), 0.2: (1000, 19000)})
    later = banded({0.1: (1950, 17050), 0.2: (2100, 18900)})
    results = since(earlier, later)
    assert warned(results) == ["prevalence-shift"]
    assert (
        "cannot tell whether only the class mix" in finding(results, "prevalence-shift")["detail"]
    )
