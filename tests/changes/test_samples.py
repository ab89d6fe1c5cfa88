"""A model's samples side by side, and the check for overfitting."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.stats.intervals import Level
from reportgen.stats.stability import stability_interval
from tests.support import (
    expanded,
    finding,
    findings,
    model,
    outcome,
    refusal,
    review,
    scored,
    spec_of,
    write,
)

PENDING = {"columns": {"truth": "none"}}


def beside(judged, keys=None, **samples):
    return {"data": judged, "threshold": 0.3, "samples": samples} | (keys or {})


def shares(values, cuts):
    return np.histogram(values, [-np.inf, *cuts, np.inf])[0] / len(values)


def symmetric_divergence(p, q):
    return stats.entropy(p, q) + stats.entropy(q, p)


def test_each_sample_has_its_own_figures_and_none_is_pooled():
    first, second, judged = scored(seed=1), scored(1500, 0.3, seed=2), scored()
    found = review(beside(judged, first=first, second=second))
    own = found["models"][0]
    cuts = np.quantile(first["score"], np.arange(1, 10) / 10)
    for sample, frame in zip(
        [*own["samples"], own["judged_sample"]], (first, second, judged), strict=True
    ):
        by_class = [frame.filter(truth=label)["score"] for label in (0, 1)]
        figures = {i: e["value"] for i, e in sample["metrics"].items()}
        assert sample["rows"] == len(frame)
        assert figures["gini"] == pytest.approx(
            2 * roc_auc_score(frame["truth"], frame["score"]) - 1
        )
        assert figures["ks"] == pytest.approx(stats.ks_2samp(*by_class).statistic)
        assert figures["observed_expected"] == pytest.approx(
            frame["truth"].sum() / frame["score"].sum()
        )
        psi = symmetric_divergence(shares(first["score"], cuts), shares(frame["score"], cuts))
        assert sample["psi"] == (None if frame is first else pytest.approx(psi))
    alone = review({"data": judged, "threshold": 0.3})
    assert (own["metrics"], own["drift"]) == (alone["models"][0]["metrics"], None)
    assert (found["verdicts"], found["conclusion"]) == (alone["verdicts"], alone["conclusion"])


def test_counts_give_the_psi_of_the_expanded_rows_and_weights_count_too():
    first, second = (scored(400, seed=s, count=np.arange(400) % 4 + 1) for s in (1, 2))
    flat = [f.select(pl.exclude("count").repeat_by("count").explode()) for f in (first, second)]
    psi = model(beside(flat[1].drop("id"), first=flat[0].drop("id")))["judged_sample"]["psi"]
    for role in ("count", "weight"):
        keys = {"columns": {role: "count", "id": "none"}}
        found = model(beside(second, keys, first=first))["judged_sample"]["psi"]
        assert found == pytest.approx(psi, rel=1e-9 if role == "count" else 0.2)


def test_the_interval_of_psi_inverts_the_noncentral_chi_square():
    low, high = stability_interval(0.1, unit=0.002, freedom=9, level=Level())
    assert stats.ncx2.cdf(50, 9, [low / 0.002, high / 0.002]) == pytest.approx([0.975, 0.025])
    assert stability_interval(0.01, unit=0.002, freedom=9, level=Level())[0] == 0


def test_with_several_classes_psi_is_of_the_predictions():
    first = expanded({("a", "a"): 50, ("b", "b"): 30, ("c", "c"): 20})
    judged = expanded({("a", "a"): 20, ("b", "b"): 20, ("b", "c"): 10, ("c", "c"): 50})
    pending = {"data": first.drop("truth")} | PENDING
    found = model({"data": judged, "samples": {"first": first, "next": pending}})
    psi = symmetric_divergence([0.5, 0.3, 0.2], [0.2, 0.2, 0.6])
    assert found["judged_sample"]["psi"] == pytest.approx(psi)
    assert found["samples"][1]["outlook"]["cases"] == pytest.approx(80 + 20 * 50 / 60)


def test_a_sample_without_outcomes_gets_its_flags_and_what_to_expect():
    later = scored(1000, 0.5, seed=3).drop("truth")
    spec = spec_of(beside(scored(), first=scored(seed=1), later={"data": later} | PENDING))
    report = reportgen.build(spec)
    found, flagged = (
        report.to_dict()["models"][0]["samples"][1],
        later.filter(pl.col("score") >= 0.3),
    )
    assert list(found["metrics"]) == ["selection_rate"]
    assert found["metrics"]["selection_rate"]["value"] == len(flagged) / 1000
    assert found["outlook"]["cases"] == pytest.approx(later["score"].sum())
    assert found["outlook"]["precision"] == pytest.approx(flagged["score"].mean())
    said = report.write("out", "markdown")[-1].read_text()
    assert f"Expect about {later['score'].sum():.0f} of its 1,000 cases" in said
    assert "That assumes that its probabilities hold for these cases." in said
    assert "of “later” have shifted from those of “first”" in said
    assert f"**{found['psi']:.3f}** (large)" in said


def test_without_probabilities_the_outlook_goes_by_the_judged_rates():
    judged = expanded({(1, 1): 60, (0, 1): 40, (1, 0): 10, (0, 0): 190})
    later = {"data": pl.DataFrame({"prediction": [1] * 50 + [0] * 100})} | PENDING
    outlook = model({"data": judged, "samples": {"later": later}})["samples"][0]["outlook"]
    assert (outlook["cases"], outlook["goes_by"]) == (pytest.approx(30 + 5), "rates")


@pytest.mark.parametrize("rows", ["score\n0.2\n0.7\n", "truth,score\n,0.2\n,0.7\n"])
def test_a_sample_with_no_truth_is_told_what_to_write(rows):
    assert "columns: {truth: none}" in refusal(beside(scored(), later=write("later.csv", rows)))


def test_a_samples_file_is_an_input_and_its_folder_stays_out_of_the_report(tmp_path):
    path = tmp_path / write("first.csv", scored(200).write_csv())
    provenance = review(beside(scored(), first=str(path)))["provenance"]
    assert "first.csv" in [each["path"] for each in provenance["inputs"]]
    assert str(tmp_path) not in provenance["spec"]


def test_a_fall_from_the_training_sample_is_overfitting_and_not_drift():
    seen = write("seen.csv", scored(separation=3.5, seed=1).write_csv())
    found = review(beside(scored(), {"reference_file": seen}, development=seen))
    raised = finding(found, "overfitting")
    assert raised["severity"] == "warning"
    assert "on “development” and 0.92 in this test" in raised["detail"]
    assert {f["severity"] for f in findings(found, "concept-drift")} <= {"note"}
    assert outcome(review(beside(scored(separation=3.5), training=scored())), "overfitting")[0] == (
        "passed"
    )


def test_a_fall_that_a_validation_sample_does_not_share_is_not_overfitting():
    samples = {"development": scored(5000, seed=1), "validation": scored(5000, seed=2)}
    found = review(beside(scored(separation=1), **samples))
    raised = finding(found, "worse-than-sample")
    assert (outcome(found, "overfitting")[0], raised["severity"]) == ("passed", "warning")
    assert raised["headline"].startswith(
        "It does worse in this test than on “validation”: ROC AUC 0.7"
    )
    elsewhere = finding(review(beside(scored(), later=scored(separation=1))), "worse-than-sample")
    assert (elsewhere["severity"], elsewhere["headline"].partition(":")[0]) == (
        *("note", "It does worse on “later” than in this test"),
    )


def test_a_fall_from_the_sample_that_was_last_reviewed_is_told_once():
    reportgen.build(spec_of(beside(scored(seed=1)))).write("last", "json")
    for seed, cause in ((1, "worse-than-previous"), (2, None)):
        now = beside(scored(separation=1), earlier=scored(seed=seed))
        found = review(now, previous="last/results.json")
        assert finding(found, "worse-than-sample")["covered_by"] == cause


@pytest.mark.parametrize(("name", "rows"), [("validation", 60), ("dev", 3000)])
def test_overfitting_is_not_claimed_while_an_unseen_sample_may_have_held(name, rows):
    samples = {"train": scored(5000, seed=1), name: scored(rows, seed=2)}
    assert findings(review(beside(scored(separation=1), **samples)), "overfitting") == []


def test_a_score_that_most_cases_share_hides_no_shift():
    def points(top):
        return scored(1000).with_columns(score=np.where(np.arange(1000) < top, 0.9, 0.5))

    psi = model(beside(points(200), first=points(920)))["judged_sample"]["psi"]
    assert psi == pytest.approx(symmetric_divergence([0.08, 0.92], [0.8, 0.2]))


def test_clusters_cost_psi_its_precision_only_where_their_cases_are_alike():
    def by_chance(cluster):
        first, second = (scored(seed=s).sort("score").with_columns(shop=cluster) for s in (1, 2))
        found = model(beside(second, first=first), columns={"cluster": "shop"})
        return found["judged_sample"]["stability"]["by_chance"]

    independent = 9 * (1 / 2000 + 1 / 2000)
    assert by_chance(np.arange(2000) % 200) == pytest.approx(independent, rel=0.2)
    assert by_chance(np.arange(2000) // 10) == pytest.approx(10 * independent, rel=0.2)


@pytest.mark.parametrize(
    ("name", "first_trained", "fires"),
    [("2023", 0, False), ("dev holdout", 0, False), ("2023", 5000, True), ("train", 9000, False)],
)
def test_a_training_file_outweighs_a_samples_name(name, first_trained, fires):
    seen = scored(separation=3.5, seed=1).with_columns(id=5000 + pl.col("id"))
    trained = pl.DataFrame({"id": first_trained + np.arange(2000)})
    keys = {"training_file": trained} if first_trained else {}
    assert bool(findings(review(beside(scored(), **{name: seen}), **keys), "overfitting")) == fires
