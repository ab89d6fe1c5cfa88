"""The counts that are drawn and the intervals that are printed are those of the results."""

import json
import re

import pytest

from reportgen.metrics import METRICS
from tests.pages import page, section_of
from tests.support import EXAMPLE_NAMES

NUMBER = re.compile(r"−?[\d,]+(?:\.(\d+))?")
LABEL = re.compile(r'<text x="([\d.]+)" y="([\d.]+)" style="([^"]*)">([^<]*)</text>')
IDS = {metric.name: metric.id for metric in METRICS.values()}


def tables(text):
    """Each table of the text as a list of rows."""
    for block in re.findall(r"(?m)(?:^\|.*\n)+", text):
        yield [[cell.strip() for cell in row[1:].split("|")] for row in block.splitlines()]


def assert_printed(cell, estimate, metric):
    """The cell holds the value, the lower end and the upper end, each right to its last digit."""
    if estimate["value"] is None:
        assert cell == "undefined"
        return
    exact = [estimate[key] for key in ("value", "low", "high")]
    exact = exact[:1] if exact[1] == exact[2] else [end for end in exact if end is not None]
    printed = list(NUMBER.finditer(cell))
    assert len(printed) == len(exact), cell
    for number, value in zip(printed, exact, strict=True):
        whole = number[0].replace(",", "")
        last_digit = 10 ** -len(number[1] or "")
        if len(whole) > 2 and whole.isdecimal() and not METRICS[metric].percent:
            last_digit = 10 ** (len(whole) - max(len(whole.rstrip("0")), 2))  # as in 220 for 218.8
        assert float(number[0].replace("−", "-").replace(",", "")) == pytest.approx(
            value * (100 if METRICS[metric].percent else 1),
            abs=last_digit * (1 if ">" in cell else 0.5001),
        ), (metric, cell)


@pytest.fixture
def built(example):
    def read(name):
        folder = example(name)
        return (folder / "report.html").read_text(), json.loads(
            (folder / "results.json").read_text()
        )

    return read


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_every_metric_is_printed_with_its_own_interval(name, built):
    html, results = built(name)
    columns = {m["name"]: m["metrics"] for m in results["models"]}
    columns |= {f"{m['name']}, in deployment": m["at_deployment"] for m in results["models"]}
    columns |= {f"{m['name']}, all cases": m["all_cases"] for m in results["models"]}
    checked = 0
    for (kind, *header), *rows in tables(section_of(html, "metrics")):
        for metric, *cells in rows if kind != "Label" else ():
            for column, cell in zip(header, cells, strict=True):
                if metric == "ROC AUC, textbook DeLong":
                    if own := columns[column].get("roc_auc"):
                        assert_printed(cell, own | own["textbook"], "roc_auc")
                elif estimate := columns[column].get(IDS[metric]):
                    assert_printed(cell, estimate, IDS[metric])
                    checked += 1
    assert checked == sum(map(len, columns.values()))


def test_every_group_is_printed_with_its_own_interval(built):
    html, results = built("pitfalls")
    groups = {
        ", ".join(s["by"].values()): s["metrics"] | {"observed_expected": s["calibration"]["ratio"]}
        for s in results["models"][0]["slices"]
    }
    for header, *rows in tables(section_of(html, "slices")):
        for row in rows:
            metrics = groups.pop(row[0])
            for column, cell in zip(header[3:-1], row[3:-1], strict=True):
                assert_printed(cell, metrics[IDS[column]], IDS[column])
    assert groups == {}


def test_every_class_is_printed_with_its_own_interval(built):
    html, results = built("digits")
    found = tables(section_of(html, "confusion"))
    for model, (header, *rows) in zip(results["models"], found, strict=True):
        for name, _, _, *cells in rows:
            for column, cell in zip(header[3:], cells, strict=True):
                assert_printed(cell, model["per_class"][name][IDS[column]], IDS[column])


@pytest.mark.parametrize("matrix", [[[70, 30], [4, 96]], [[50, 1, 2], [3, 60, 4], [5, 6, 70]]])
def test_each_count_is_drawn_in_the_row_of_its_truth_and_the_column_of_its_prediction(matrix):
    classes = list("abc")[: len(matrix)]
    html = page({"matrix": matrix}, classes=classes, positive=classes[-1], sections=["confusion"])
    chart = re.search(r'aria-label="Confusion matrix.*?</svg>', html, re.DOTALL)[0]
    labels = [(float(x), float(y), style, text) for x, y, style, text in LABEL.findall(chart)]
    columns = {text: x for x, _, style, text in labels if text in classes and "middle" in style}
    rows = {text: y for _, y, style, text in labels if text in classes and "end" in style}
    drawn = {
        (
            min(rows, key=lambda name: abs(rows[name] - y)),
            min(columns, key=lambda name: abs(columns[name] - x)),
        ): int(text)
        for x, y, _, text in labels
        if text.isdecimal()
    }
    assert drawn == {
        (actual, predicted): count
        for actual, row in zip(classes, matrix, strict=True)
        for predicted, count in zip(classes, row, strict=True)
    }
    for row in matrix:
        shares = [count / sum(row) for count in row]
        texts = {
            f"{share:.1%}".replace(".0%", "%") if share < 0.1 else f"{share:.0%}"
            for share in shares
        }
        assert texts <= {text for *_, text in labels}
