import pytest

from tests.pages import page, page_one, section_of, table_rows
from tests.support import counts, expanded, findings, review

MODEL = counts(70, 30, 20, 880)


@pytest.mark.parametrize(
    ("gate", "passed"),
    [
        ({"metric": "recall", "min": 0.7}, True),
        ({"metric": "Sensitivity", "min": "71%"}, False),
        ({"metric": "recall", "min": 0.7, "use": "bound"}, False),
        ({"metric": "recall", "min": 0.6, "use": "bound"}, True),
        ({"metric": "fpr", "max": 0.03}, True),
        ({"metric": "fpr", "max": 0.03, "use": "bound"}, False),
        ({"metric": "ppv", "min": 0.5}, True),
        ({"metric": "ppv", "min": 0.5, "at": "deployment"}, False),
        ({"metric": "auc", "min": 0}, False),
        ({"severity": "critical", "max": 0}, True),
        ({"severity": "warning", "max": 0}, False),
    ],
)
def test_gates(gate, passed):
    assert [
        g["passed"] for g in review(MODEL, gates=[gate], deployment={"prevalence": "1%"})["gates"]
    ] == [passed]


def test_an_undefined_metric_fails_its_gate():
    (gate,) = review(counts(0, 10, 0, 90), gates=[{"metric": "precision", "max": 1}])["gates"]
    assert (gate["passed"], gate["value"], gate["reason"]) == (False, None, "nothing is flagged")


def test_a_gate_covers_one_model_or_all():
    gates = review(
        MODEL,
        counts(10, 90, 5, 895),
        gates=[{"metric": "recall", "min": 0.5}, {"metric": "recall", "min": 0.5, "model": "A"}],
    )["gates"]
    assert [(g["model"], g["passed"]) for g in gates] == [("A", True), ("B", False), ("A", True)]


def test_a_slice_gate_holds_for_every_value_with_any_metric():
    frame = expanded(
        {(1, 1, "n"): 9, (1, 0, "n"): 1, (1, 1, "s"): 2, (1, 0, "s"): 8, (0, 0, "w"): 30},
        ["truth", "prediction", "r"],
    )
    gates = review(frame, slices=["r"], gates=[{"metric": "f2", "min": 0.5, "slice": "r"}])["gates"]
    assert [(g["slice"]["r"], g["passed"]) for g in gates] == [
        ("n", True),
        ("s", False),
        ("w", False),
    ]


def test_a_waived_finding_stays_visible_and_is_not_counted():
    waivers = [
        {"check": "few-positives", "reason": "Pilot", "model": "A"},
        {"check": "time-leak", "reason": "Idle"},
    ]
    results = review(
        counts(18, 2, 3, 57), waivers=waivers, gates=[{"severity": "warning", "max": 0}]
    )
    assert findings(results, "few-positives")[0]["waiver"] == "Pilot"
    assert [c["status"] for c in results["checks"] if c["check"] == "few-positives"] == ["waived"]
    assert results["gates"][0]["passed"]
    assert [w["matched"] for w in results["waivers"]] == [1, 0]


def test_waiving_one_finding_does_not_hide_those_it_covered():
    results = review(
        counts(0, 100, 0, 900),
        waivers=[{"check": "accuracy-misleading", "reason": "Known"}],
        gates=[{"severity": "critical", "max": 0}],
    )
    assert not results["gates"][0]["passed"]


def test_changed_limits_apply_and_are_recorded():
    results = review(MODEL, limits={"few-positives": {"min_cases": 200}})
    assert findings(results, "few-positives")
    assert results["changed_limits"] == [
        {"check": "few-positives", "limit": "min_cases", "default": 30, "value": 200}
    ]


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ({"metric": "recall", "min": 0.6}, "Gates passed. The one condition is met."),
        (
            {"metric": "recall", "min": 0.8},
            "Gates failed. 1 of 1 condition not met: Recall at least 80.0% (A: 70.0%).",
        ),
        ({"metric": "recall", "max": 0.6}, "Recall at most 60.0% (A: 70.0%)"),
        ({"metric": "recall", "min": 0.70001}, "(A: just under 70.0%)"),
        ({"metric": "recall", "max": 0.69999}, "(A: just over 70.0%)"),
        # Wilson's interval for 70 of 100 is 60.4% to 78.1%.
        ({"metric": "recall", "min": 0.65, "use": "bound"}, "65.0%, by its interval (A: 60.4%)"),
        ({"metric": "recall", "max": 0.75, "use": "bound"}, "75.0%, by its interval (A: 78.1%)"),
        (
            {"metric": "recall", "min": 0.5, "max": 0.75, "use": "bound"},
            "Recall at least 50.0% and at most 75.0%, by its interval (A: 78.1%)",
        ),
        (
            {"metric": "recall", "min": 0.8, "at": "deployment"},
            "Recall at least 80.0% in deployment (A: 70.0%)",
        ),
        (
            {"severity": "warning", "max": 0},
            "At most 0 findings at warning level or worse (the report: 1)",
        ),
    ],
)
def test_page_one_says_which_way_a_gate_went(gate, said):
    assert said in page_one(MODEL, gates=[gate], deployment={"prevalence": "1%"})


def test_the_table_of_gates_tells_passed_from_failed():
    gates = [{"metric": "recall", "min": 0.6}, {"metric": "precision", "min": 0.9}]
    rows = table_rows(section_of(page(MODEL, gates=gates, sections=[]), "gates"))
    assert rows["Recall at least 60.0%"] == ["A", "Passed", "70.0%"]
    assert rows["Precision at least 90.0%"] == ["A", "Failed", "77.8%"]
