"""cases.csv: the cases worth opening."""

import csv
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

import reportgen
from tests.support import by_label, scored, spec_of, write


def opened(*models, **keys):
    reportgen.build(spec_of(*models, **keys)).write("out", "cases")
    with Path("out/cases.csv").open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def of(cases, reason, model="A"):
    return [case for case in cases if (case["model"], case["reason"]) == (model, reason)]


@pytest.fixture
def frame():
    """Its id is not its line."""
    rows = scored().with_columns(
        pl.col("score").round(6), id=pl.format("case-{}", pl.col("id") * 7)
    )
    rows.write_csv("a.csv")
    return rows.with_row_index("line", 2)


def test_the_most_confident_errors_come_first_with_their_ids_and_lines(frame):
    wrong = frame.filter((pl.col("score") >= 0.5) != pl.col("truth"))
    surest = wrong.sort((pl.col("score") - 0.5).abs(), descending=True).head(30)
    cases = opened("a.csv")
    assert list(cases[0])[:7] == ["model", "reason", "id", "line", "truth", "prediction", "score"]
    assert [
        (int(c["line"]), c["id"], int(c["truth"]), float(c["score"]))
        for c in of(cases, "confident error")
    ] == surest.rows()
    assert all(case["truth"] != case["prediction"] for case in cases)


def test_lines_are_the_files_own_after_blank_lines_and_dropped_rows():
    text = 'id,note,truth,prediction\n007,"two\nlines",a,a\n\n008,,,b\n009,,b,a\n010,,b,b\n'
    (case,) = opened(write("a.csv", text), missing="exclude")
    assert (case["id"], case["line"], case["detail"]) == ("009", "6", "b taken for a")


def test_cases_broken_and_fixed_against_the_champion_are_matched_by_id(frame):
    rival = frame.with_columns(score=scored(separation=1)["score"]).drop("line")
    rival.reverse().write_csv("b.csv")
    was, now = (
        {*own.filter((pl.col("score") >= 0.5) == pl.col("truth"))["id"]} for own in (frame, rival)
    )
    cases = opened("a.csv", "b.csv", champion="A")
    for reason, expected in (("broken", was - now), ("fixed", now - was)):
        found = [case["id"] for case in of(cases, reason, "B")]
        assert len(found) == min(len(expected), 30) > 0
        assert {*found} <= expected
        assert of(cases, reason, "A") == []


def test_each_segment_has_examples_that_meet_its_rule():
    random = np.random.default_rng(0)
    truth, shop = random.integers(3, size=4000), random.choice(["a", "b", "c", "d"], 4000)
    is_wrong = random.random(4000) < np.where(shop == "c", 0.5, 0.05)
    rows = {
        "id": np.arange(4000),
        "truth": truth,
        "prediction": (truth + is_wrong) % 3,
        "shop": shop,
    }
    found = of(opened(pl.DataFrame(rows), features=["shop"]), "segment")
    ids = [int(case["id"]) for case in found]
    assert {case["detail"] for case in found} == {"shop is c"}
    assert is_wrong[ids].all()
    assert {*shop[ids]} == {"c"}


def test_a_case_with_several_labels_has_the_score_of_its_worst_one():
    truth, scores = (
        np.array([[1, 0], [1, 1], [0, 1]]),
        np.array([[0.9, 0.1], [0.4, 0.02], [0.7, 0.8]]),
    )
    found = of(opened(by_label(true=truth, score=scores), task="multilabel"), "confident error")
    assert [(c["truth"], c["prediction"], c["score"]) for c in found] == [
        ("t0 | t1", "", "0.02"),
        ("t1", "t0 | t1", "0.7"),
    ]


def test_unanswered_cases_are_listed_apart_from_mistakes():
    rows = pl.DataFrame({"id": [1, 2, 3, 4], "truth": [*"abab"], "prediction": [*"a?bb"]})
    found = opened(rows, no_answer=["?"], positive="a")
    assert [(case["reason"], case["id"]) for case in found] == [
        ("confusion", "3"),
        ("no answer", "2"),
    ]


def test_no_cell_can_run_as_a_formula():
    rows = {"id": ["=1+1", "@SUM(A1)"], "truth": ["+yes", "-no"], "prediction": ["-no", "+yes"]}
    found = opened({"data": pl.DataFrame(rows), "name": "=cmd"}, positive="+yes")
    assert {case["id"] for case in found} == {"'=1+1", "'@SUM(A1)"}
    assert not any(cell.startswith(tuple("=+-@")) for case in found for cell in case.values())


def test_they_are_written_only_on_request_and_reach_no_other_output(frame, cli):
    write("spec.yaml", yaml.safe_dump(spec_of("a.csv")))
    cli("build", "spec.yaml", "--format", "html,json,markdown,csv,summary", "--out", "plain")
    cli("build", "spec.yaml", "--format", "html,json,markdown,csv,summary,cases", "--out", "full")
    plain, full = (
        {path.name: path.read_bytes() for path in Path(folder).glob("*.*")}
        for folder in ("plain", "full")
    )
    assert b"case-7" in full.pop("cases.csv")
    assert plain == full
    assert not any(b"case-7" in content for content in plain.values())


def test_a_stored_report_has_no_cases_to_give(frame, cli):
    reportgen.build(spec_of("a.csv")).write("out", "json")
    status, _, errors = cli("render", "out/results.json", "--format", "cases")
    assert status == 2
    assert "holds no row of data" in errors
