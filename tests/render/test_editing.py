"""A report spends its pages on what matters in its data."""

import contextlib
import re
from html import unescape

import numpy as np
import polars as pl
import pypdfium2
import pytest

import reportgen
from reportgen.wording import digits
from tests.pages import page, page_one, section, section_of, table_rows, text_of
from tests.support import EXAMPLE_NAMES, counts, labelled, scored, spec_of

BUDGETS = {"fraud": 8, "digits": 9, "potatoes": 7}


def order(html):
    return re.findall(r'<section class="(\w+)"', html)


def filled(path):
    """The number of pages, and how far down each one before the appendices is filled."""
    with contextlib.closing(pypdfium2.PdfDocument(path)) as document:
        shares = []
        for number, sheet in enumerate(document):
            if number and re.search(r"A\s+All metrics\r\n", sheet.get_textpage().get_text_range()):
                return len(document), shares
            body = sheet.render(scale=0.5).to_numpy()[30:-30, :, :3]
            shares.append(np.flatnonzero((body < 200).any(axis=(1, 2))).max() / len(body))
    raise AssertionError("there is no appendix")


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_the_examples_keep_to_their_pages_and_fill_them(name, example):
    count, shares = filled(example(name) / "report.pdf")
    assert count <= BUDGETS.get(name, 12)
    assert min(shares) > 0.55


def test_of_fifty_models_the_leaders_and_the_champion_get_the_detail():
    models = [
        {"name": f"M{i:02}", "data": scored(400, separation=0.5 + i / 25), "threshold": 0.2}
        for i in range(50)
    ]
    report = reportgen.build({"models": models, "champion": "M07"})
    pdf, fragment = report.write("out", "pdf,fragment")
    count, shares = filled(pdf)
    assert (count <= 25, min(shares) > 0.55) == (True, True)
    detailed = {*re.findall(r"M\d\d", section_of(fragment.read_text(), "confusion"))}
    assert (len(detailed), "M07" in detailed, min(detailed - {"M07"}) > "M40") == (4, True, True)
    assert {m["name"] for m in models} <= {
        *table_rows(section_of(fragment.read_text(), "verdicts"))
    }


def test_the_section_of_a_warning_comes_first_unless_the_spec_gives_the_order():
    def regions(*east):
        return pl.concat(
            [labelled(*east, region="east"), labelled(450, 50, 50, 450, region="west")]
        )

    even, uneven = regions(450, 50, 50, 450), regions(250, 250, 50, 450)
    usual = order(page(even, slices=["region"]))
    assert usual.index("confusion") < usual.index("slices")
    assert order(page(uneven, slices=["region"]))[0] == "slices"
    stated = page(uneven, slices=["region"], sections=["confusion", "slices"])
    assert order(stated)[-2:] == ["confusion", "slices"]


def test_of_77_classes_the_broken_one_is_featured():
    names = [f"intent {i:02}" for i in range(77)]
    matrix = 40 * np.eye(77, dtype=int) + np.roll(np.eye(77, dtype=int), 1, axis=1)
    matrix[60, 60], matrix[60, 33] = 4, 36
    html = page({"matrix": matrix.tolist()}, classes=names)
    confusion, imbalance = section_of(html, "confusion"), section_of(html, "imbalance")
    (chart,) = (line for line in confusion.splitlines() if line.startswith("[chart]"))
    assert ("intent 60" in chart, "intent 33" in chart) == (True, True)
    assert list(table_rows(confusion))[:2] == ["Class", "intent 60"]
    assert {*re.findall(r"intent \d\d", imbalance)} == {"intent 60"}


@pytest.mark.parametrize(
    ("model", "charts"),
    [(counts(80, 20, 90, 9810), 2), (counts(400, 100, 90, 410), 1), (counts(0, 100, 0, 9900), 1)],
    ids=["rare", "balanced", "flags nothing"],
)
def test_sensitivity_is_always_drawn_and_short_where_it_has_little_to_say(model, charts):
    text = section("imbalance", model)
    assert (text.count("[chart]"), "| Ratio" in text) == (charts, charts == 2)


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("loans", "Impact ratio, Gate, Waiver, Threshold, p-value, Net benefit, Capacity"),
        ("digits", "Macro, F1, Baseline, Interval"),
    ],
)
def test_the_glossary_has_the_terms_that_the_pages_use(name, terms, example):
    html = (example(name) / "report.html").read_text()
    listed = {*re.findall(r'id="term-[^"]*"[^>]*><strong>([^<]*)', unescape(html))}
    metrics = {*table_rows(section_of(html, "metrics"))} - {"Metric", "ROC AUC, textbook DeLong"}
    assert listed >= {*terms.split(", "), *(row.partition(" (")[0] for row in metrics)}
    assert ("Net benefit" in listed) == (name == "loans")


def test_a_long_name_is_never_cut_in_the_middle():
    names = [f"Gradient boosted trees, wide features, quarterly refit, variant {v}" for v in "XY"]
    models = [{"name": name, "data": scored(seed=0, separation=len(name) / 40)} for name in names]
    html = reportgen.build(spec_of(*models))._repr_html_()
    assert "…" not in text_of(html)


@pytest.mark.parametrize(
    ("value", "reach", "printed"),
    [(0.512, 0.07, "51"), (0.9864, 0.0025, "98.6"), (0.9996, 0.02, "99.96"), (0.512, 0.3, "51")],
)
def test_a_rate_has_the_digits_that_its_interval_supports(value, reach, printed):
    assert digits.supported_in_hundred(value, reach=reach) == printed


@pytest.mark.parametrize(("cases", "cell"), [(1, "70% 60–78"), (1000, "70.0% 69.7–70.3")])
def test_more_cases_earn_more_digits(cases, cell):
    model = counts(*(cases * n for n in (70, 30, 20, 80)))  # Wilson's intervals
    assert table_rows(section("metrics", model))["Recall"] == [cell]


def test_a_long_name_wraps_at_its_underscores_and_stays_whole_as_text():
    names = [f"random_forest_80_trees_tuned_on_last_quarter_{v}" for v in ("x1", "y2", "z3")]
    models = [{"name": name} | counts(70 + i, 30, 20, 80) for i, name in enumerate(names)]
    (pdf,) = reportgen.build(spec_of(*models, sections=["metrics"])).write("out", "pdf")
    with contextlib.closing(pypdfium2.PdfDocument(pdf)) as document:
        text = " ".join(sheet.get_textpage().get_text_range() for sheet in document)
    assert names[0] in text
    parts = {part for word in re.findall(r"\w*_\w*", text) for part in word.split("_")}
    assert parts - {""} == {part for name in names for part in name.split("_")}


def test_weakest_classes_that_are_never_found_are_a_sentence():
    matrix = np.zeros((8, 8), int)
    matrix[:, 0], matrix[1] = 40, 90 * np.eye(8)[1]
    text = page_one({"matrix": matrix.tolist()}, classes=list("abcdefgh"))
    assert "[chart]" not in text
    assert "The model finds no case of these classes: “c”, “d”, “e”, “f”, “g” and “h”." in text
