"""Edited results fail, whichever versions they claim."""

import copy
import random

import pytest

import reportgen
from tests.support import scored, write
from tests.verify.support import FAILED_GATE, claim

each_claim = pytest.mark.parametrize(
    "versions", [{}, {"matplotlib": "3.8.1"}, {"reportgen": "1.1.0"}, {"reportgen": "99"}], ids=str
)


def recall(results):
    return results["models"][0]["metrics"]["recall"]


@each_claim
def test_a_gate_changed_to_passed_is_the_first_line(versions, results, verify):
    results["gates"][0].update(passed=True, value=0.95)
    said = verify(claim(results, **versions), "-q")
    assert said.status == 1
    assert "fails for A, but the report says that it passed" in said.lines[0]
    assert FAILED_GATE in said.lines


@each_claim
@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda r: r["models"][0].clear(), id="an empty model"),
        pytest.param(lambda r: r["models"].clear(), id="no model"),
        pytest.param(lambda r: r["gates"].clear(), id="no gate"),
        pytest.param(lambda r: r["gates"][0].pop("passed"), id="no outcome"),
        pytest.param(lambda r: r["gates"][0].update(min=0.7), id="a lower gate"),
        pytest.param(lambda r: r["models"][0]["metrics"].pop("recall"), id="no recall"),
        pytest.param(lambda r: r["models"][0]["confusion"].reverse(), id="other counts"),
        pytest.param(lambda r: r["verdicts"].clear(), id="no verdict"),
    ],
)
def test_emptying_or_changing_a_result_fails(edit, versions, results, verify):
    edit(results)
    said = verify(claim(results, **versions), "-q")
    assert (said.status, said.lines[-1]) == (1, "Verification failed.")


def test_an_empty_model_fails_when_only_a_version_string_is_edited_too(results, verify):
    results["models"][0] = {}
    results["provenance"]["versions"]["numpy"] = "1.0"
    said = verify(results, "-q")
    assert (said.status, "among the counts" in said.under("Differs")) == (1, True)


@each_claim
def test_an_edited_metric_is_named_with_both_values(versions, results, verify):
    recall(results)["value"] = 0.99
    said = verify(claim(results, **versions))
    assert said.status == 1
    assert "the recall of A is 99.0% in the report, and 75.0% recomputed" in said.lines[0]


@pytest.mark.parametrize("versions", [{"matplotlib": "3.8.1"}, {"markdown": "3.7"}], ids=str)
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: recall(r).update(low=0.74), "interval for the recall of A is 74.0%"),
        (lambda r: r["checks"].pop(), "among the checks"),
        (lambda r: r["verdicts"][0].update(summary="Flawless."), 'A is "Flawless." in the report'),
        (lambda r: r.update(approved="yes"), "approved is"),
    ],
)
def test_other_libraries_excuse_no_result(edit, words, versions, results, verify):
    edit(results)
    said = verify(claim(results, **versions))
    assert (said.status, words in said.under("Differs")) == (1, True)


def test_a_verdict_of_another_release_is_set_beside_ours_even_when_quiet(results, verify):
    honest = results["verdicts"][0]["summary"]
    results["verdicts"][0]["summary"] = "Flawless."
    said = verify(claim(results, reportgen="1.1.0"), "-q")
    assert (said.status, said.lines[-1]) == (0, "Verified, except for what was not checked.")
    assert f'"Flawless." in the report, and "{honest}" recomputed' in said.under("Not checked")
    assert {FAILED_GATE, f"Recomputed: Verdict on A: {honest}"} <= set(said.lines)
    assert verify(results, "--strict").status == 1


def test_a_finding_that_another_release_lacks_is_named(results, verify):
    headlines = [finding["headline"] for finding in results["findings"]]
    results["findings"], results["page_one"]["findings"] = [], []
    said = verify(claim(results, reportgen="1.1.0"), "-q")
    assert headlines[0] in said.under("Not checked")
    assert verify(results, "--strict").status == 1


def test_another_release_may_have_passed_over_the_scores(verify):
    write("data/p.csv", scored(200).write_csv())
    results = reportgen.build(write("data/s.yaml", "models: [{file: p.csv}]")).to_dict()
    del results["models"][0]["metrics"]["roc_auc"]
    results["models"][0]["calibration"] = None
    assert verify(results).status == 1
    said = verify(claim(results, reportgen="1.0.0"))
    assert (said.status, "does not store" in said.under("Not checked")) == (0, True)
    assert "calibration" not in said.out


def test_only_a_report_confirmed_whole_passes_in_silence(results, verify):
    said = verify(results, "-q", "--strict")
    assert (said.status, said.out, said.err) == (0, "", "")


@pytest.mark.parametrize("release", [{}, {"reportgen": "1.1.0"}], ids=str)
def test_no_damaged_value_crashes_or_passes_strictly(release, results, verify):
    chance = random.Random(0)
    claim(results, **release)
    for _ in range(20):
        holder = damaged = copy.deepcopy(results)
        key = chance.choice(sorted(set(holder) - {"schema_version"}))
        while holder[key] and isinstance(holder[key], dict | list) and chance.random() < 0.8:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = chance.choice(["?", -7, 10**400, [[3]], {"value": "?"}])
        said = verify(damaged, "--strict")
        is_refused = said.status == 2 and "damaged" in said.err
        assert said.status == 1 or is_refused, (key, holder[key], said)
