"""Models that may give no answer."""

import json

import numpy as np
import polars as pl
import pytest
import yaml

import reportgen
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
)

UNSURE = {"no_answer": ["unsure"]}


def answers(yes=(160, 20, 20), no=(720, 40, 40), **columns):
    """For each true class: the cases answered rightly, wrongly and not at all."""
    said = {"yes": ("yes", "no", "unsure"), "no": ("no", "yes", "unsure")}
    sizes = {"yes": yes, "no": no}
    cells = {(c, a): n for c in said for a, n in zip(said[c], sizes[c], strict=True)}
    return expanded(cells).with_columns(**{c: pl.lit(v) for c, v in columns.items()})


def chatty(cases=130):
    """Each unusable answer is another sentence."""
    rambles = {
        (("yes", "no")[i % 2], f"Remark {i}: as a language model I cannot say, secret{i} though"): 1
        for i in range(cases)
    }
    return pl.concat([answers((400, 35, 0), (400, 35, 0)), expanded(rambles)])


def test_two_classes_stay_two_with_figures_on_answered_and_on_all_cases():
    found = review(answers(), **UNSURE)
    own = found["models"][0]
    assert (found["task"], found["classes"]) == ("binary", ["no", "yes"])
    assert own["metrics"]["coverage"]["value"] == pytest.approx(0.94)
    assert own["metrics"]["recall"]["value"] == pytest.approx(160 / 180)
    assert own["all_cases"]["recall"]["value"] == pytest.approx(160 / 200)
    assert "answers 94% of the cases, and is right on 88% of all" in found["verdicts"][0]["text"]


@pytest.mark.parametrize("headline", [{}, {"headline": ["mcc"]}])
def test_page_one_always_has_the_coverage_and_both_kinds_of_figure(headline):
    rows = review(answers(), **UNSURE, **headline)["page_one"]["metrics"]
    assert rows[0] == "coverage"
    assert rows.index("accuracy") == rows.index("accuracy_all_cases") + 1


def test_other_spellings_count_as_their_class():
    frame = expanded({("yes", "Sure!"): 3, ("yes", "SURE!"): 1, ("no", "no"): 4, ("no", "hm"): 2})
    found = model(frame, answers={"sure!": "yes"}, no_answer="other")
    assert found["confusion"] == [[4, 0], [0, 4]]
    assert found["all_cases"]["accuracy"]["value"] == 0.8


def test_a_blank_is_no_answer_only_where_some_are_declared():
    frame = expanded({("yes", "yes"): 3, ("no", "no"): 4, ("no", None): 1})
    assert model(frame, **UNSURE)["metrics"]["coverage"]["value"] == 7 / 8
    assert "prediction" in refusal(frame)


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ({"metric": "accuracy"}, 880 / 1000),
        ({"metric": "accuracy", "at": "answered"}, 880 / 940),
        ({"metric": "recall"}, 160 / 200),
        ({"metric": "recall", "at": "answered"}, 160 / 180),
        ({"metric": "recall", "class": "no"}, 720 / 800),
        ({"metric": "recall", "slice": "desk"}, 160 / 200),
        ({"metric": "recall", "slice": "desk", "at": "answered"}, 160 / 180),
        ({"metric": "accuracy", "at": "deployment"}, (0.8 + 0.9) / 2),
        ({"metric": "precision"}, 160 / 200),
        ({"metric": "coverage"}, 0.94),
    ],
)
def test_gates_judge_all_cases_unless_they_say_answered(gate, expected):
    keys = {"slices": ["desk"], "deployment": {"prevalence": 0.5}, "gates": [gate | {"min": 0.885}]}
    (found,) = review(answers(desk="a"), **UNSURE, **keys)["gates"]
    assert found["value"] == pytest.approx(expected)
    assert found["passed"] == (expected >= 0.885)


def test_a_model_cannot_win_by_leaving_the_hard_cases_alone():
    timid, bold = answers((100, 0, 100), (400, 0, 400)), answers((180, 20, 0), (720, 80, 0))
    gates = [{"metric": "accuracy", "against": "champion"}]
    found = review(timid, bold, **UNSURE, champion="B", gates=gates)
    assert found["conclusion"]["choice"] == "B"
    assert found["gates"][0]["value"] == pytest.approx(0.5 - 0.9)
    assert review(timid, bold, **UNSURE, primary="accuracy")["conclusion"]["choice"] == "B"


def test_a_fall_in_coverage_since_the_last_review_fails_a_gate_on_recall(tmp_path):
    reportgen.build(spec_of(answers((180, 20, 0)), **UNSURE)).write(tmp_path / "last", "json")
    keys = {"previous": "last/results.json", "gates": [{"metric": "recall", "against": "previous"}]}
    (gate,) = review(answers((95, 5, 100)), **UNSURE, **keys)["gates"]
    assert (gate["value"], gate["passed"]) == (pytest.approx(95 / 200 - 180 / 200), False)


def test_answers_that_are_often_missing_raise_a_warning():
    found = finding(review(answers((150, 10, 40), (600, 40, 160)), **UNSURE), "low-coverage")
    assert (found["severity"], found["headline"]) == ("warning", "No answer for 20% of the cases")
    assert "94% on the answered ones and 75% on all" in found["detail"]


def test_that_is_a_note_where_people_can_take_them():
    frame = answers((150, 10, 40), (600, 40, 160))
    within, beyond = (review(frame, **UNSURE, deployment={"capacity": c}) for c in (0.25, 0.1))
    assert finding(within, "low-coverage")["severity"] == "note"
    assert findings(within, "over-capacity") == []
    assert finding(beyond, "over-capacity")["severity"] == "warning"


def test_answers_missing_for_one_class_raise_it_though_they_are_few():
    found = finding(review(answers((70, 5, 25), (1850, 45, 5)), **UNSURE), "low-coverage")
    assert found["headline"] == "Answers are missing most often for “yes” cases"
    assert "25% of 100 get no answer" in found["detail"]


def test_answers_missing_for_one_group_name_it():
    english, welsh = (
        answers((950, 45, 5), (950, 45, 5), tongue="en"),
        answers((38, 2, 10), (38, 2, 10), tongue="cy"),
    )
    found = review(pl.concat([english, welsh]), **UNSURE, slices=["tongue"])
    assert "where tongue is cy" in finding(found, "low-coverage")["headline"]


def test_few_and_evenly_missing_answers_pass():
    assert outcome(review(answers((900, 90, 10), (900, 90, 10)), **UNSURE), "low-coverage")[0] == (
        "passed"
    )


@pytest.mark.parametrize("as_confidence", [False, True])
def test_answers_under_a_confidence_are_held_back(as_confidence):
    frame = scored().with_columns(sure=pl.max_horizontal("score", 1 - pl.col("score")))
    is_kept, is_right = frame["sure"] >= 0.8, (frame["score"] >= 0.5) == frame["truth"]
    if as_confidence:
        frame = frame.select("truth", prediction=(pl.col("score") >= 0.5) * 1, confidence="sure")
    found = model({"data": frame, "abstain_below": 0.8})
    assert found["metrics"]["coverage"]["value"] == pytest.approx(is_kept.mean())
    assert found["metrics"]["accuracy"]["value"] == pytest.approx(is_right.filter(is_kept).mean())


def test_the_cut_off_for_a_capacity_can_be_written_back_into_the_spec():
    random = np.random.default_rng(0)
    confidence, truth = random.uniform(0.4, 1, 1000).round(3), random.integers(3, size=1000)
    prediction = np.where(random.random(1000) < confidence, truth, (truth + 1) % 3)
    frame = pl.DataFrame({"truth": truth, "prediction": prediction, "confidence": confidence})
    cut = model(frame, deployment={"capacity": 0.2})["referral"]["at_capacity"]
    is_kept = confidence >= cut["confidence"]
    assert 0.195 < 1 - is_kept.mean() <= 0.2
    assert cut["accuracy"]["value"] == pytest.approx((truth == prediction)[is_kept].mean())
    again = model({"data": frame, "abstain_below": cut["confidence"]})["metrics"]
    assert again["coverage"]["value"] == pytest.approx(is_kept.mean())


def test_free_text_is_no_answer_and_at_most_three_are_quoted_short(tmp_path):
    report = reportgen.build(spec_of(chatty(), chatty()))
    found = report.to_dict()
    raised = findings(found, "answers-outside-classes")[0]
    assert found["classes"] == ["no", "yes"]
    assert raised["severity"] == "warning"
    assert raised["headline"] == "13% of its answers are outside the classes"
    assert "130 of them once only" in raised["detail"]
    report.write(tmp_path / "out", "html,json,markdown,csv,summary")
    written = "".join(p.read_text() for p in (tmp_path / "out").glob("*.*"))
    assert sum(f"Remark {i}:" in written for i in range(130)) == 3
    assert "secret" not in written


@pytest.mark.parametrize(
    "frame",
    [
        chatty(),
        answers(),
        pl.concat([chatty(), expanded({("yes", "Yes."): 30, ("no", "**no**"): 9})]),
    ],
)
def test_the_lines_that_the_finding_offers_settle_it(frame):
    advice = finding(review(frame), "answers-outside-classes")["advice"]
    lines = advice.partition("spec: ")[2].partition(". List")[0].removesuffix(".")
    found = review(frame, **yaml.safe_load(lines.replace(", and on its own line ", "\n")))
    assert found["task"] == "binary"
    assert outcome(found, "answers-outside-classes")[0] == "passed"
    spelt = frame["prediction"].str.to_lowercase().str.strip_chars("*.")
    right = found["models"][0]["all_cases"]["accuracy"]["value"]
    assert right == pytest.approx((spelt == frame["truth"]).mean())


def test_a_class_that_the_test_lacks_is_still_a_class():
    found = review(expanded({("cat", "cat"): 300, ("dog", "dog"): 300, ("dog", "fox"): 1}))
    assert "fox" in found["classes"]
    assert finding(found, "answers-outside-classes")["severity"] == "note"


def test_declared_unusable_answers_are_never_quoted():
    assert "Remark" not in json.dumps(review(chatty(), no_answer="other"))


@pytest.mark.parametrize(
    ("own", "keys", "said"),
    [
        ({}, {"no_answer": ["yes"]}, "is also a class"),
        ({}, {"no_answer": "unsure"}, "write a list, as in [unsure], or `other`"),
        ({}, {"answers": {"unsure": "maybe"}}, "maybe"),
        ({"abstain_below": 0.6}, UNSURE, "needs probabilities or a confidence"),
    ],
)
def test_a_spec_that_cannot_be_meant_is_refused(own, keys, said):
    assert said in refusal({"data": answers()} | own, **keys)


@pytest.mark.parametrize("metric", ["impact_ratio", "precision"])
def test_a_group_that_never_gets_an_answer_fails_its_gate(metric):
    cases = pl.concat([answers(sex="f"), answers((0, 0, 100), (0, 0, 300), sex="m")])
    gate = {"metric": metric, "slice": "sex", "min": 0.1}
    found = review(cases, slices=["sex"], gates=[gate], **UNSURE)
    assert [own["passed"] for own in found["gates"]] == [True, False]


def test_a_projection_says_that_it_is_of_the_answered_cases():
    found = review(answers(), deployment={"prevalence": 0.01}, **UNSURE)
    assert "answered cases there" in finding(found, "precision-drops-in-deployment")["detail"]


def test_a_class_behind_a_lead_in_is_offered_as_a_spelling_but_its_denial_is_not():
    more = {("yes", "The answer is: yes"): 9, ("no", "not yes"): 40}
    said = finding(review(pl.concat([chatty(), expanded(more)])), "answers-outside-classes")
    lines = said["advice"].split("spec: ")[1].split(", and on")[0]
    assert yaml.load(lines, yaml.BaseLoader) == {"answers": {"The answer is: yes": "yes"}}
