import pytest

from tests.support import banded, counts, finding, findings, outcome, review

CHECK = "over-capacity"
# At a threshold of 0.5 it flags 2,000 of 10,000 cases, and at 0.9 half as many.
FRAME = banded({0.9: (600, 400), 0.6: (200, 800), 0.1: (200, 7800)})


def test_too_many_flags_get_a_warning_and_the_threshold_that_fits():
    results = review({"data": FRAME, "threshold": 0.5}, deployment={"capacity": 0.1})
    found = finding(results, CHECK)
    assert (found["severity"], found["section"]) == ("warning", "thresholds")
    assert found["headline"] == "Flags 20% of cases, but 10% can be reviewed"
    assert found["detail"] == (
        "It finds 80% of the “1” cases only if every flag is reviewed. Within the capacity it "
        "finds 60%."
    )
    step = "Raise the threshold to 0.9. It now flags 20% of cases."
    assert results["conclusion"]["next_step"] == step


@pytest.mark.parametrize(
    ("capacity", "status"), [(0.3, "passed"), (0.195, "passed"), (0.185, "not_applicable")]
)
def test_it_passes_only_where_a_real_excess_is_ruled_out(capacity, status):
    results = review({"data": FRAME, "threshold": 0.5}, deployment={"capacity": capacity})
    assert outcome(results, CHECK)[0] == status


def test_an_assumed_threshold_gets_only_a_note():
    assert finding(review(FRAME, deployment={"capacity": 0.1}), CHECK)["severity"] == "note"


def test_flags_are_counted_at_the_deployment_prevalence():
    model = counts(800, 200, 50, 950)  # at 1% it flags 0.8% + 4.95% of cases
    assert findings(review(model, deployment={"capacity": 0.1}), CHECK)
    assert not findings(review(model, deployment={"capacity": 0.1, "prevalence": 0.01}), CHECK)


def test_without_scores_the_flags_beyond_the_capacity_are_lost_at_random():
    found = finding(review(counts(800, 200, 1200, 7800), deployment={"capacity": 0.1}), CHECK)
    assert found["detail"].endswith("Reviewing as many as fit, drawn at random, finds 40%.")
