"""Dates that lie far from all the others."""

import datetime

import numpy as np
import polars as pl
import pytest

from reportgen.stats.strays import stray_dates
from tests.pages import section
from tests.support import finding, findings, labelled, outcome, review

TIMED = {"columns": {"time": "day"}}


def days(first, span, rows):
    return np.datetime64(first) + np.arange(rows) % span


def drifting(*strays):
    """Six months, in the last three of which recall halves. The strays replace the first dates."""
    frame = pl.concat([labelled(480, 120, 240, 2160), labelled(240, 360, 240, 2160)])
    dates = np.concatenate([days("2024-01-01", 91, 3000), days("2024-04-01", 91, 3000)])
    dates[: len(strays)] = strays
    return frame.with_columns(day=dates)


def notes(results):
    return [note["text"] for note in results["data"] if "stray date" in note["text"]]


@pytest.mark.parametrize(
    "strays",
    [
        ["1970-01-01"],
        ["9999-12-31"],
        ["2022-03-04"],
        ["1900-01-01", "1970-01-01", "2014-02-03", "2025-01-05", "2204-01-05"],
        ["1970-01-01"] * 200,
    ],
    ids=lambda strays: f"{len(strays)} from {strays[0]}",
)
def test_stray_dates_hide_no_drift_and_lose_no_case(strays):
    results, plain = review(drifting(*strays), **TIMED), review(drifting(), **TIMED)
    (found,) = results["models"]
    assert "from 2024-04 on" in finding(results, "concept-drift")["detail"]
    assert [p["label"] for p in found["drift"]["periods"]] == [f"2024-0{m}" for m in range(1, 7)]
    assert found["drift"]["stray_dates"] == len(strays)
    assert sum(p["rows"] for p in found["drift"]["periods"]) == 6000 - len(strays)
    assert found["metrics"] == plain["models"][0]["metrics"]
    assert strays[0] in notes(results)[0]
    assert notes(plain) == []


def test_the_reader_is_told_of_a_stray_date():
    frame = drifting("1970-01-01")
    assert (
        "1 case is dated 1970-01-01, far from the other dates (2024-01-01 to 2024-06-30). A case "
        "with a stray date is kept, but is in no period"
    ) in section("data", frame, **TIMED)
    assert "1 case is in no period" in section("drift", frame, **TIMED)
    assert "in no period" not in section("drift", drifting(), **TIMED)


def trained_on(dates, *strays):
    return {"data": pl.DataFrame({"day": np.append(dates, np.array(strays, "datetime64[D]"))})}


@pytest.mark.parametrize("stray", ["9999-12-31", "2024-05-05"])
def test_a_stray_date_in_training_is_no_leak(stray):
    training = trained_on(days("2023-01-01", 365, 3000), stray)
    results = review(drifting(), training_file=training, **TIMED)
    assert outcome(results, "time-leak") == (
        "passed",
        "1 stray date aside, training ends on 2023-12-31 and the test starts on 2024-01-01",
    )
    assert notes(results)[0].startswith(f"1 case is dated {stray},")


def test_placeholder_dates_in_the_test_are_no_leak():
    training = trained_on(days("2023-01-01", 365, 3000))
    results = review(drifting(*["1970-01-01"] * 200), training_file=training, **TIMED)
    assert findings(results, "time-leak") == []


def test_a_real_leak_is_counted_without_the_strays():
    training = trained_on(days("2023-02-01", 365, 3000), "9999-12-31")
    frame = drifting("1970-01-01")
    early = frame["day"].is_between(datetime.date(2024, 1, 1), datetime.date(2024, 1, 30)).sum()
    found = finding(review(frame, training_file=training, **TIMED), "time-leak")
    assert found["detail"].startswith(
        f"Apart from 2 stray dates, the training data runs to 2024-01-31, and {early:,} of the "
        "6,000 test cases are earlier, from 2024-01-01."
    )


@pytest.mark.parametrize(
    "dates",
    [
        days("2024-01-01", 1, 1),
        np.append(days("2024-01-01", 5, 5), days("1970-01-01", 1, 1)),
        np.append(days("2024-01-01", 180, 5000), days("2023-03-01", 30, 100)),
        np.append(days("2024-01-01", 180, 5000), days("2010-01-01", 30, 1000)),
        np.repeat(np.arange("2015", "2021", dtype="datetime64[Y]"), [1, *[900] * 5]),
        np.datetime64("2024-01-01") - np.random.default_rng(0).gamma(9, 30, 5000).astype(int),
    ],
    ids=["one row", "too few to tell", "a pilot", "an old sample", "yearly", "a thin tail"],
)
def test_uneven_dates_are_no_strays(dates):
    assert not stray_dates(dates, None).any()


@pytest.mark.parametrize(("cases", "stray"), [(1, True), (5000, False)])
def test_a_row_of_counts_is_as_many_dates_as_it_has_cases(cases, stray):
    dates = np.append(days("2024-01-01", 100, 100), np.datetime64("2019-01-01"))
    assert stray_dates(dates, np.append(np.full(100, 50.0), cases))[-1] == stray


@pytest.mark.parametrize("day", ["9999-12-31", "0001-01-01", "0224-03-05"])
@pytest.mark.parametrize("clock", ["", " 00:00:00", "T23:59:59"])
def test_a_stray_date_is_read_from_text(day, clock):
    frame = drifting().with_columns(pl.col("day").cast(str))
    frame = frame.with_columns(day=frame["day"].scatter(0, day + clock))
    assert f"1 case is dated {day}" in notes(review(frame, **TIMED))[0]
