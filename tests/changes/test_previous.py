"""This review against the last: figures, findings, responses and the index."""

import hashlib
import json
import re
from itertools import product
from pathlib import Path

import jsonschema
import polars as pl
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen
from reportgen.version import VERSION
from tests.support import (
    FIRST_RELEASE,
    FIXTURES,
    counts,
    expanded,
    finding,
    findings,
    labelled,
    outcome,
    refusal,
    review,
    scored,
    spec_of,
    write,
)

CHECK = "worse-than-previous"
SOUND = counts(800, 200, 200, 3800)


def stored(*models, date="2025-10-01", **keys):
    (path,) = reportgen.build(spec_of(*models, date=date, **keys)).write(date, "json")
    return str(path)


def page(*models, **keys):
    *_, path = reportgen.build(spec_of(*models, **keys)).write("out", "markdown")
    return re.sub(r"</?a\b[^>]*>", "", path.read_text())


def too_sure(seed, power=0.5):
    frame = scored(6000, seed=seed)
    return {"data": frame.with_columns(pl.col("score") ** power), "threshold": 0.4**power}


def test_a_real_fall_has_newcombes_interval_and_reaches_the_conclusion():
    last = stored(SOUND)
    found = review(counts(600, 400, 200, 3800) | {"name": "Renamed"}, previous=last)
    recall = found["changes"][0]["per_class"]["positive"]["recall"]
    oracle = confint_proportions_2indep(600, 1000, 800, 1000, method="newcomb")
    assert (recall["low"], recall["high"]) == pytest.approx(oracle)
    assert finding(found, CHECK)["headline"].endswith("recall fell from 80% to 60%")
    assert "but worse than at the last review." in found["conclusion"]["headline"]
    assert "of 2025-10-01, recall fell from 80% to 60%, a real loss" in found["conclusion"]["text"]
    (hashed,) = found["provenance"]["inputs"]
    assert hashed["sha256"] == hashlib.sha256(Path(last).read_bytes()).hexdigest()


def test_a_rise_is_no_finding():
    found = review(SOUND, previous=stored(counts(600, 400, 200, 3800)))
    assert outcome(found, CHECK)[0] == "passed"
    assert "balanced accuracy rose from 78% to 88%." in found["conclusion"]["text"]


def test_a_fall_in_precision_from_a_rarer_class_is_told_as_that():
    last = stored(counts(8000, 2000, 2000, 38000))
    found = review(counts(8000, 2000, 8000, 152000), previous=last)
    assert findings(found, CHECK) == []
    told = (
        "precision fell from 80% to 50% as “positive” went from 20% to 5.9% of the cases; that "
        "change of class mix alone would give 50%"
    )
    assert outcome(found, CHECK) == ("passed", told)
    assert told in found["conclusion"]["text"]
    beyond = review(counts(8000, 2000, 24000, 136000), previous=last)
    assert finding(beyond, CHECK)["headline"].endswith("specificity fell from 95% to 85%")


def test_with_several_classes_a_new_mix_is_no_fall_and_a_lost_class_is():
    rates, keys = [[95, 5, 0], [10, 80, 10], [20, 20, 60]], {"classes": list("abc")}

    def matrix(*sizes):
        return {"matrix": [[n * c for c in row] for n, row in zip(sizes, rates, strict=True)]}

    last = stored(matrix(80, 10, 10), **keys)
    found = review(matrix(10, 10, 80), previous=last, **keys)
    assert findings(found, CHECK) == []
    (alike,) = (m for m in found["changes"][0]["at_same_mix"] if m["metric"] == "accuracy")
    assert (alike["before"], alike["change"]["value"]) == pytest.approx((0.655, 0))
    rates[1] = [40, 50, 10]
    lost = finding(review(matrix(10, 10, 80), previous=last, **keys), CHECK)
    assert lost["headline"].endswith("recall for “b” fell from 80% to 50%")


def test_a_fall_that_the_new_mix_should_have_offset_is_real():
    last = stored(counts(16000, 4000, 5000, 975000))
    found = review(counts(18400, 4600, 9000, 968000), previous=last)
    assert finding(found, CHECK)["headline"].endswith("today's class mix fell from 79% to 67%")


def test_a_cost_is_set_against_the_last_one_at_todays_mix():
    keys = {"deployment": {"costs": {"false_positive": 1, "false_negative": 10}}}
    found = review(counts(400, 100, 225, 4275), previous=stored(SOUND, **keys), **keys)
    (change,) = found["changes"]
    assert (change["primary"]["before"], change["primary"]["after"]) == pytest.approx((440, 245))
    (alike,) = (moved for moved in change["at_same_mix"] if moved["metric"] == "cost")
    assert alike["before"] == pytest.approx(245)


def test_more_cases_are_not_promised_to_make_up_for_a_small_last_review():
    found = review(counts(8000, 2000, 2000, 38000), previous=stored(counts(80, 20, 20, 380)))
    assert outcome(found, CHECK)[1].endswith(
        "the last review had too few cases to be sure of settling it"
    )
    assert "neither shown nor ruled out" in found["conclusion"]["text"]


def test_a_class_that_has_gone_closes_no_finding_and_passes_no_gate():
    cells = {(c, c): 450 for c in "abc"} | {("a", "b"): 50, ("d", "d"): 50, ("d", "a"): 150}
    frame = expanded(cells)
    gates = [{"metric": "balanced_accuracy"}, {"metric": "recall", "class": "every"}]
    found = review(
        frame.filter(pl.col("truth") != "d"),
        previous=stored(frame),
        gates=[gate | {"against": "previous"} for gate in gates],
    )
    assert ("weak-class", "unchecked") in [
        (f["check"], f["fate"]) for f in found["unsettled_findings"]
    ]
    assert [g["target"] for g in found["gates"] if not g["passed"]] == [None, "d"]
    assert outcome(found, CHECK)[1] == "no loss is shown, but “d” could not be compared"


def test_an_interval_that_was_stored_at_another_level_is_rescaled():
    now = counts(700, 300, 200, 3800)
    found = review(now, previous=stored(SOUND, confidence=0.8))["changes"][0]["classes"][1]
    oracle = confint_proportions_2indep(700, 1000, 800, 1000, method="newcomb")
    assert (found["change"]["low"], found["change"]["high"]) == pytest.approx(oracle, abs=1e-3)


def test_what_does_not_match_is_said():
    last = stored(SOUND, SOUND)
    said = page(SOUND, SOUND | {"name": "C"}, previous=last)
    assert "It has no model to match C. No model here matches its B." in said
    other = page(SOUND, SOUND, positive="fraud", previous=last)
    assert "Its task was to find “positive”, so no figure can be compared." in other


def test_three_reviews_get_a_trend_and_two_do_not():
    first, second = stored(SOUND, date="2025-04-01"), stored(SOUND)
    assert "The last 3 reviews" in page(SOUND, previous=[first, second])
    assert "The last 3 reviews" in page(SOUND, previous="2025-*/results.json")
    assert "Line chart by review" not in page(SOUND, previous=second)
    assert "List the oldest first" in refusal(SOUND, previous=[second, first])
    assert "are one report" in refusal(SOUND, previous=[first, first])


def test_what_is_no_report_is_refused_and_the_last_one_is_never_replaced():
    assert "(previous): a.csv, line 1: this is not a reportgen" in refusal(
        SOUND, previous=write("a.csv", "a,b")
    )
    last = stored(SOUND)
    assert "this is a folder" in refusal(SOUND, previous="2025-10-01")
    with pytest.raises(reportgen.OutputError, match="an input of the build"):
        reportgen.build(spec_of(SOUND, previous=last)).write("2025-10-01", "json")


def test_findings_are_new_open_or_closed_and_keep_their_ids():
    last = stored(too_sure(0))
    before = finding(json.loads(Path(last).read_text()), "miscalibrated")
    again = review(too_sure(1) | {"name": "Z"}, previous=last, deployment={"capacity": 0.01})
    still = finding(again, "miscalibrated")
    assert (still["id"], still["since"], still["first_raised"]) == (
        *(before["id"], "open", "2025-10-01"),
    )
    assert (finding(again, "over-capacity")["since"], again["closed_findings"]) == ("new", [])
    (closed,) = review(too_sure(1, power=1), previous=last)["closed_findings"]
    assert (closed["id"], closed["fate"]) == (before["id"], "closed")


def test_a_finding_that_could_not_be_checked_is_not_closed_and_is_followed_up_later():
    labels_only = labelled(800, 400, 200, 4600)
    second = stored(labels_only, previous=stored(too_sure(0), date="2025-04-01"))
    found = json.loads(Path(second).read_text())
    (owed,) = found["unsettled_findings"]
    assert (owed["check"], owed["fate"]) == ("miscalibrated", "unchecked")
    assert (found["closed_findings"], owed["fate_reason"][:23]) == ([], "It could not be checked")
    third = finding(review(too_sure(1), previous=second), "miscalibrated")
    assert (third["since"], third["first_raised"]) == ("open", "2025-04-01")


def test_a_finding_on_a_column_that_is_no_longer_a_slice_is_not_closed():
    frame = pl.concat(
        [labelled(900, 100, 100, 900, a="x", b="p"), labelled(500, 500, 500, 500, a="y", b="p")]
    )
    frame = pl.concat([frame, frame.with_columns(b=pl.lit("q"))])
    found = review(frame, slices=["b"], previous=stored(frame, slices=["a"]))
    (owed,) = (f for f in found["unsettled_findings"] if f["check"] == "weak-slice")
    assert owed["fate_reason"] == "This review has no slice by “a”."
    rest = pl.concat([frame.filter(a="x"), frame.filter(a="x").with_columns(a=pl.lit("z"))])
    found = review(rest, slices=["a"], previous=stored(pl.concat([frame, rest]), slices=["a"]))
    (owed,) = (f for f in found["unsettled_findings"] if f["check"] == "weak-slice")
    assert owed["fate_reason"] == "This review has too few cases with a = y."


@pytest.mark.parametrize("classes_now", ["ABCD", "ABC"])
def test_a_finding_on_how_models_compare_is_not_closed_once_its_column_has_gone(classes_now):
    def cases(classes, groups):
        """`groups` gives each value of “a” a size, and the odds of the right class."""
        cells = {
            (truth, predicted, a, b): size * (odds if truth == predicted else 1)
            for truth, predicted, b in product(classes, classes, "pq")
            for a, (size, odds) in groups.items()
        }
        return expanded(cells, ["truth", "prediction", "a", "b"])

    def models(classes):
        """The first is ahead in each group, and behind overall."""
        first, second = {"x": (2, 60), "y": (90, 5)}, {"x": (40, 20), "y": (20, 2)}
        return cases(classes, first), cases(classes, second)

    first = stored(*models("ABCD"), slices=["a"], date="2025-04-01")
    second = stored(*models(classes_now), slices=["b"], previous=first)
    unsettled = json.loads(Path(second).read_text())["unsettled_findings"]
    (owed,) = (f for f in unsettled if f["check"] == "simpsons-paradox")
    assert owed["fate_reason"] == "This review has no slice by “a”."
    third = finding(review(*models("ABCD"), slices=["a"], previous=second), "simpsons-paradox")
    assert (third["since"], third["first_raised"]) == ("open", "2025-04-01")


def test_a_finding_that_went_with_the_rules_is_not_simply_closed():
    frame = write("a.csv", labelled(80, 20, 50, 850).write_csv())
    last = stored(frame, limits={"few-positives": {"min_cases": 500}})
    (lapsed,) = review(frame, previous=last)["unsettled_findings"]
    assert lapsed["fate_reason"] == "The data is the same, but the spec changed the check's limits."
    write(last, Path(last).read_text().replace(f'"{VERSION}"', '"1.4.0"'))
    said = page(frame, previous=last)
    assert re.search(
        r"Not raised again.* The data is the same, but reportgen's version changed", said
    )
    said = page(write("b.csv", labelled(90, 20, 50, 850).write_csv()), previous=last)
    assert "Closed, with a doubt" in said
    assert f"from 1.4.0 to {VERSION}, which may be why" in said


def test_a_fall_that_lasts_is_not_called_closed():
    lower = counts(600, 400, 200, 3800)
    second = stored(lower, previous=stored(SOUND, date="2025-04-01"))
    found = review(lower, previous=second)
    assert [(f["check"], f["fate"]) for f in found["unsettled_findings"]] == [(CHECK, "lapsed")]


@pytest.mark.parametrize("folder", FIRST_RELEASE, ids=lambda folder: folder.name)
def test_the_first_releases_reports_can_be_followed_up(folder, cli):
    for path in folder.iterdir():
        write(path.name, path.read_bytes())
    last = "report.pdf" if Path("report.pdf").exists() else "results.json"
    write("spec.yaml", f"{Path('spec.yaml').read_text()}\nprevious: {last}\n")
    path, _ = reportgen.build("spec.yaml").write("out", "json,summary")
    found, then = (json.loads(each.read_text()) for each in (path, folder / "results.json"))
    jsonschema.validate(found, json.loads((FIXTURES / "format-1.schema.json").read_text()))
    changes = [c for c in found["changes"] if c["against"] == "previous"]
    assert len(changes) == len(then["models"])
    assert [m["change"]["value"] for c in changes for m in c["classes"]] == [0] * sum(
        len(c["classes"]) for c in changes
    )
    assert (found["closed_findings"], findings(found, CHECK)) == ([], [])
    followed = [f for f in found["findings"] if f["since"] == "open"] + found["unsettled_findings"]
    assert {f["check"] for f in followed} == {f["check"] for f in then["findings"]}
    assert cli("verify", path)[0] == 0
    write(last, Path(last).read_bytes() + b"\n")
    assert cli("verify", path)[0] == 1


@pytest.mark.parametrize(("due", "overdue"), [("2025-12-31", True), ("2026-01-01", False)])
def test_a_response_is_shown_with_its_finding_and_leaves_it_open(due, overdue):
    responses = [
        {"check": "miscalibrated", "response": "Refit agreed", "owner": "Risk", "due": due},
        {"check": "no-skill", "response": "Old news", "due": "2020-01-01"},
    ]
    keys = {"responses": responses, "gates": [{"severity": "warning", "max": 0}]}
    found = review(too_sure(0), **keys)
    reply = {"response": "Refit agreed", "owner": "Risk", "due": due, "overdue": overdue}
    assert finding(found, "miscalibrated")["response"] == reply
    assert not found["gates"][0]["passed"]
    first_page = page(too_sure(0), **keys).split("## Headline metrics")[0]
    assert f"Response: Refit agreed (Risk, due {due})." in first_page
    assert ("A response is overdue: miscalibrated" in first_page) == overdue
    assert "No finding matches the response for no-skill." in first_page


def test_a_response_to_a_closed_finding_is_neither_overdue_nor_unmatched():
    responses = [{"check": "miscalibrated", "response": "Refitted", "due": "2025-11-01"}]
    found = review(too_sure(1, power=1), previous=stored(too_sure(0)), responses=responses)
    assert [(r["matches"], r["overdue"]) for r in found["responses"]] == [("closed", False)]


def test_the_index_lists_the_newest_first_and_can_be_written_again(cli):
    dated = {"a": ("2025-01-01", "3"), "b": ("2025-06-01", "1.9"), "c": ("2025-06-01", "1.10")}
    for name, (date, version) in dated.items():
        write(f"{name}.yaml", json.dumps(spec_of(SOUND, date=date, review={"version": version})))
    for _ in range(2):
        said = cli("build", "a.yaml", "b.yaml", "c.yaml", "--format", "markdown,json")[1]
    assert "is not reportgen's" not in said
    for index in ("out/index.md", "out/index.html"):
        listed = re.findall(r"(\d{4}-\d\d-\d\d), version ([\d.]+)", Path(index).read_text())
        assert listed == [dated[name] for name in "cba"]
