"""What page one holds, and that the console and the index say the same."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.pages import page_one, table_rows, text_of
from tests.support import EXAMPLE_NAMES, EXAMPLES, banded, counts, review, scored

CLASSES = {"classes": ["ok", "bad"], "positive": "bad"}


@pytest.mark.parametrize(
    ("deployment", "among", "fates"),
    [
        ({}, "1,000 cases, about 200", "150 found | 50 missed | 80 falsely flagged"),
        (
            {"prevalence": 0.04},
            "1,000 cases in deployment, about 40",
            "30 found | 10 missed | 96 falsely flagged",
        ),
        (
            {"prevalence": 0.002},
            "10,000 cases in deployment, about 20",
            "15 found | 5 missed | 998 falsely flagged",
        ),
    ],
)
def test_the_picture_counts_the_found_the_missed_and_the_falsely_flagged(deployment, among, fates):
    text = page_one(counts(300, 100, 160, 1440), deployment=deployment, **CLASSES)
    assert f"Of {among} are “bad”." in text
    assert f"[chart] | {fates}\n" in text


def test_with_many_classes_the_picture_shows_the_weakest_first():
    matrix = [[90 if i == j else 1 for j in range(11)] for i in range(11)]
    matrix[9][9], matrix[9][0], matrix[4][4], matrix[4][0] = 10, 81, 60, 31
    text = page_one({"matrix": matrix}, classes=list("abcdefghijk"))
    (chart,) = (line for line in text.splitlines() if line.startswith("[chart]"))
    assert "The weakest is “j”." in text
    assert re.findall("“(.)”", chart)[:2] == ["j", "e"]
    assert re.findall(r"(\d+)% found", chart) == ["10", "60", "90", "90", "90"]


def test_each_model_has_a_line_with_a_sign_and_a_word():
    text = page_one(
        counts(500, 500, 500, 500), counts(750, 250, 250, 750), counts(900, 100, 90, 910)
    )
    marks = re.findall(r"(?m)^(\W \w[\w ]*) ([ABC]):", text)
    assert marks == [("✓ Use", "C"), ("▼ Behind", "B"), ("✗ Not fit", "A")]


def test_a_lone_model_of_weak_skill_gets_no_tick():
    assert "△ Limited A: Weak skill" in page_one(counts(600, 400, 600, 900))


def test_a_line_gives_the_figure_of_the_picture_where_its_threshold_is_another():
    frame = banded({0.9: (600, 400), 0.6: (200, 800), 0.1: (200, 7800)})
    text = page_one({"data": frame, "threshold": 0.5}, deployment={"capacity": 0.1})
    assert "than you have. At a threshold of 0.9 it would find 60%." in text
    assert "At a threshold of 0.9\n[chart] | 60 found | 40 missed | 40 falsely flagged" in text


def test_the_headline_table_follows_the_spec():
    rows = table_rows(page_one(scored(), headline=["gini", "ks", "sensitivity"]))
    assert list(rows) == ["Metric", "Gini", "KS statistic", "Recall"]


@pytest.mark.parametrize("waivers", [[], [{"check": "accuracy-misleading", "reason": "Known"}]])
def test_accuracy_stands_with_its_baseline_and_the_words_even_for_a_note(waivers):
    model, keys = counts(80, 20, 10, 890), CLASSES | {"waivers": waivers}
    assert [f["severity"] for f in review(model, **keys)["findings"]] == ["note"]
    text = page_one(model, **keys)
    assert table_rows(text)["Accuracy"][-1] == "90%"
    assert "Accuracy misleading: 90% majority class." in text
    assert "This model scores" not in text


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_page_one_has_three_open_findings_at_most_and_counts_them_all(name, example):
    html = (example(name) / "report.html").read_text()
    found = json.loads((example(name) / "results.json").read_text())["findings"]
    first = html.partition("<section")[0]
    levels = re.findall(r'<span class="level">(\w+)', first)
    assert len(levels) <= 3
    assert {*levels} <= {"Critical", "Warning"}
    (counted,) = re.findall(r"In all: ([^.]*)\.", text_of(first))
    said = {kind.rstrip("s"): int(n) for n, kind in re.findall(r"(\d+) (\w+)", counted)}
    assert said == Counter(
        "waived" if f["waiver"] else "related" if f["covered_by"] else f["severity"] for f in found
    )
    assert all(f["headline"] in text_of(html) for f in found)
    assert f"In all: {counted}." in re.sub(
        "</?a[^>]*>", "", (example(name) / "report.md").read_text()
    )


def test_the_conclusion_opens_the_page_the_console_the_index_and_the_results(cli):
    specs = EXAMPLES / "fraud.yaml", EXAMPLES / "potatoes.yaml"
    out = " ".join(cli("build", *specs, "--format", "html,json,markdown")[1].split())
    indexes = text_of(Path("out/index.html").read_text()), Path("out/index.md").read_text()
    for name, choice in (("fraud", "Boosted trees"), ("potatoes", "Camera")):
        results = json.loads(Path(f"out/{name}/results.json").read_text())
        drawn, page = results["conclusion"], text_of(Path(f"out/{name}/report.html").read_text())
        assert (drawn["choice"], list(results).index("conclusion") < 3) == (choice, True)
        assert page.index(drawn["text"]) < page.index("The models")
        for text in (out, page, *(index.replace("**", "") for index in indexes)):
            assert drawn["text"] in text
            assert drawn["next_step"][1:] in text
    assert out.index("Use Boosted trees.") < out.index("Accuracy misleading")
