import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import cross_val_predict

import reportgen
from docs.generate import PAGES
from tests.support import EXAMPLE_NAMES, EXAMPLES, ROOT, model, scored, values, write

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"(?:#|<!--) ([\w/.-]+\.\w+)(?: -->)?\n")
STEP = "=== next step ==="


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (ROOT / name).read_text() == PAGES[name](), "run `make docs`"


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_documented_group_by_gives_the_tables_results():
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/scale.md").read_text(), re.DOTALL)[1]
    predictions = scored(200_000, 0.01, region=np.array(list("nsew"))[np.arange(200_000) % 4])
    grouped = duckdb.connect().register("predictions", predictions).sql(query).pl()
    assert grouped.height < predictions.height / 5
    small, whole = (
        model(write("g.csv", grouped.write_csv()), slices=["region"]),
        model(predictions, slices=["region"]),
    )
    assert small["confusion"] == whole["confusion"]
    assert [s["counts"] for s in small["slices"]] == [s["counts"] for s in whole["slices"]]
    assert values(small["metrics"])["roc_auc"] == pytest.approx(
        values(whole["metrics"])["roc_auc"], abs=1e-4
    )
    huge = model(grouped.with_columns(grouped["count"] * 50_000))
    assert huge["rows"] == 10**10
    assert values(huge["metrics"]) == pytest.approx(values(small["metrics"]), rel=1e-8)


def as_script(guide):
    """Its commands and the files to save, and the lines that each step is said to print."""
    script, printed = [], []
    for kind, text in BLOCK.findall(guide):
        if kind == "sh":
            script += [
                f"echo {STEP}",
                re.sub(r"(.*)  # exits 1", r"\1 && exit 9 || [ $? = 1 ]", text),
            ]
            printed.append([])
        elif kind == "text":
            printed[-1] += text.splitlines()
        elif name := FILE_NAME.match(text):
            script.append(f"printf %s {shlex.quote(text)} > {name[1]}")
    return "\n".join(script), printed


@pytest.mark.parametrize("guide", ["review", "gate", "publish"])
def test_a_guide_works_as_written(guide):
    script, expected = as_script((ROOT / f"docs/guide-{guide}.md").read_text())
    Path("examples").symlink_to(EXAMPLES)
    done = subprocess.run(
        ["bash", "-ec", script.replace("cp -r ", "cp -rL ")],
        capture_output=True,
        text=True,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert sum(map(len, expected)) > 4
    for output, lines in zip(done.stdout.split(STEP)[1:], expected, strict=True):
        pieces = (piece.strip() for line in lines for piece in line.split("…"))
        assert [piece for piece in pieces if piece not in output] == [], output
    if guide == "publish":
        assert "Too close to call." in Path("model-docs/site/index.html").read_text()


def test_the_python_page_runs_and_its_cross_validation_agrees_with_scikit_learn():
    blocks = BLOCK.findall((ROOT / "docs/python.md").read_text())
    exec("\n".join(text for kind, text in blocks if kind == "python"), page := {})
    found = page["model"].predict(page["X_test"])
    expected = metrics.recall_score(page["y_test"], found, pos_label="malignant")
    assert page["recall"] == pytest.approx(expected)
    for name, candidate in page["candidates"].items():
        given = candidate, page["X"], page["y"]
        scores = cross_val_predict(*given, cv=page["splits"], method="predict_proba")[:, 1]
        expected = metrics.roc_auc_score(page["y"] == "malignant", scores)
        assert page["comparison"].value("roc_auc", name) == pytest.approx(expected)
    assert any("resampled" in c["test"] for c in page["comparison"].to_dict()["comparisons"])


def test_the_python_page_names_the_whole_public_api():
    text = (ROOT / "docs/python.md").read_text()
    members = [name for name in dir(reportgen.Report) if not name.startswith("_")]
    assert [name for name in (*reportgen.__all__, *members) if f"`{name}" not in text] == []


def test_the_manual_builds_with_no_broken_link_and_shows_every_example(example, python):
    Path("built").mkdir()
    for name in EXAMPLE_NAMES:
        Path("built", name).symlink_to(example(name))
    arguments = ["build", "--strict", "-f", ROOT / "mkdocs.yml", "-d", Path("site").absolute()]
    done = python("-m", "mkdocs", *arguments, EXAMPLE_REPORTS=str(Path("built").absolute()))
    assert done.returncode == 0, done.stderr
    gallery = Path("site/gallery.html").read_text()
    for name in EXAMPLE_NAMES:
        assert f'href="reports/{name}/report.html"' in gallery
        assert f"{name}.yaml)" in (ROOT / "docs/gallery.md").read_text()
        assert Path(f"site/reports/{name}/report.pdf").read_bytes().startswith(b"%PDF")
