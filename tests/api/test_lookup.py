import pytest
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen import SpecError
from tests.support import counts


@pytest.fixture(scope="module")
def report():
    models = [counts(30, 10, 20, 940) | {"name": "Some"}, counts(0, 40, 0, 960) | {"name": "Never"}]
    return reportgen.build({"models": models, "deployment": {"prevalence": 0.5}})


def test_a_value_is_a_float_or_none(report):
    assert report.value("precision", "Some") == 30 / 50
    assert report.value("Sensitivity", model="Some") == 30 / 40
    assert type(report.value("recall", "Never")) is float
    assert report.value("precision", "Never") is None
    assert report.value("roc_auc", "Some") is None


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("recall",), 'which `model`: "Some", "Never"'),
        (("recall", "Sone"), 'unknown model "Sone". Did you mean "Some"'),
        (("recal", "Some"), 'unknown `metric` "recal". Near it: "recall"'),
        (("macro_f1", "Some"), 'Near it: "f1_macro".$'),
        (("hamming_loss", "Some"), "has no `metric` hamming_loss"),
    ],
)
def test_a_wrong_name_is_an_error_and_not_none(report, arguments, said):
    with pytest.raises(SpecError, match=said):
        report.value(*arguments)


def test_a_metric_of_one_class_points_to_its_averages():
    report = reportgen.evaluate(list("abc") * 4, list("abb") * 4)
    with pytest.raises(SpecError, match=r'"f1_macro"'):
        report.value("f1")


def test_metrics_have_one_row_for_each_model_and_metric(report):
    table = report.metrics()
    assert table.columns[:5] == ["model", "metric", "value", "low", "high"]
    assert table.select("model", "metric").is_unique().all()
    recall = table.filter(model="Some", metric="recall").row(0)[2:5]
    assert recall == pytest.approx((0.75, *proportion_confint(30, 40, method="wilson")))
    undefined = table.filter(model="Never", metric="precision").row(0, named=True)
    assert (undefined["value"], undefined["low"], bool(undefined["reason"])) == (None, None, True)


def test_other_scopes(report):
    deployed = report.metrics("deployment").filter(model="Some", metric="precision")
    assert deployed["value"].item() == pytest.approx(0.75 / (0.75 + 20 / 960))
    assert report.metrics("slice").columns[:3] == ["model", "group", "metric"]
    with pytest.raises(SpecError, match='Did you mean "slice"'):
        report.metrics("slices")


def test_findings_say_which_need_action(report):
    urgent = report.findings().filter("needs_action")
    assert "Never" in urgent["model"]
    assert set(urgent["severity"]) <= {"critical", "warning"}
    assert report.findings()["id"].to_list() == [f["id"] for f in report.to_dict()["findings"]]


def test_a_stored_report_answers_alike(report):
    stored = reportgen.load(report.write("o", "json")[0])
    assert stored.metrics().equals(report.metrics())
    assert stored.findings().equals(report.findings())
    assert stored.figures() == report.figures()
