import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.checks import catalogue
from reportgen.metrics import METRICS
from tests.support import EXAMPLES, ROOT, scored, write

SPEC = "models: [{counts: {tp: 70, fn: 30, fp: 20, tn: 880}}]\n"


def listing(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def results(folder):
    return json.loads(Path(folder, "results.json").read_text())


def earlier_results():
    (path,) = reportgen.build({"models": [{"matrix": [[3, 1], [1, 3]]}]}).write("out/s", "json")
    return path.read_text()


def test_the_public_api():
    assert reportgen.__all__ == [
        "DataError",
        "OutputError",
        "Report",
        "ReportgenError",
        "SpecError",
        "build",
        "evaluate",
        "load",
    ]
    assert all(hasattr(reportgen, name) for name in reportgen.__all__)


def test_build_writes_three_files_and_prints_the_findings(cli):
    status, out, err = cli("build", EXAMPLES / "potatoes.yaml")
    assert (status, err) == (0, "")
    assert listing("out/potatoes") == ["report.html", "report.pdf", "results.json"]
    assert "Accuracy misleading: 80% majority class" in out
    assert "\x1b" not in out


def test_a_failed_gate_exits_1_with_the_report_written(cli):
    status, out, err = cli(
        "build",
        write("s.yaml", SPEC + "gates: [{metric: recall, min: 0.9}]"),
        "--format",
        "json,html",
        "--quiet",
    )
    assert (status, out) == (1, "")
    assert "Recall at least 90.0% (Model 1: 70.0%)" in err
    assert "Gates failed" in Path("out/s/report.html").read_text()


def test_bad_input_exits_2_and_leaves_earlier_output(cli):
    earlier = earlier_results()
    status, _, err = cli(
        "build", write("s.yaml", f"models: [{{file: {write('p.csv', 'truth,score')}}}]")
    )
    assert (status, err.startswith("error: p.csv")) == (2, True)
    assert listing("out/s") == ["results.json"]
    assert Path("out/s/results.json").read_text() == earlier


def test_an_unwritable_folder_exits_2(cli):
    status, _, err = cli("build", write("s.yaml", SPEC), "--out", write("file", "") + "/below")
    assert (status, "cannot write here" in err) == (2, True)


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (KeyboardInterrupt(), "Interrupted"),
        (OSError(28, "No space left on device"), "No space left"),
    ],
)
def test_a_stop_while_writing_leaves_earlier_output_whole(failure, words, cli, monkeypatch):
    spec, write_bytes = write("s.yaml", SPEC), Path.write_bytes
    earlier = earlier_results()

    def fail_on_the_second(path, content):
        if "metrics" in path.name:
            raise failure
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_second)
    status, _, err = cli("build", spec, "--format", "json,csv")
    assert (status, words in err) == (2, True)
    assert listing("out/s") == ["results.json"]
    assert Path("out/s/results.json").read_text() == earlier


def test_a_file_builds_without_a_spec(cli):
    write("p.csv", "real,risk\nspam,0.9\nham,0.2\nham,0.6\n")
    assert "--truth" in cli("build", "p.csv")[2]
    assert "--score risk" in cli("build", "p.csv", "--truth", "real")[2]
    assert (
        cli(
            "build",
            "p.csv",
            "--truth",
            "real",
            "--score",
            "risk",
            "--positive",
            "spam",
            "--prevalence",
            "1%",
            "--format",
            "json",
        )[0]
        == 0
    )
    assert results("out/p")["models"][0]["at_deployment"]["precision"]["value"] == pytest.approx(
        0.01 / (0.01 + 0.99 / 2)
    )


def test_the_confidence_flag_becomes_a_column_of_the_spec(cli, monkeypatch):
    def refuse(spec):
        raise reportgen.SpecError(json.dumps(spec["columns"]))

    monkeypatch.setattr("reportgen.pipeline.load_spec", refuse)
    assert cli("build", "p.csv", "--confidence", "sure")[2] == 'error: {"confidence": "sure"}\n'
    assert "--confidence, --positive" in cli("build", "s.yaml", "--confidence", "sure")[2]


def test_several_specs_get_an_index(cli):
    cli(
        "build",
        write("a.yaml", "title: First\n" + SPEC),
        EXAMPLES / "potatoes.yaml",
        "--format",
        "html,markdown",
        "--out",
        "site",
    )
    for index in ("site/index.html", "site/index.md"):
        text = Path(index).read_text()
        assert "No better than guessing" in text
        assert [Path("site", link).exists() for link in re.findall(r"\w+/report\.\w+", text)] == [
            True,
            True,
        ]


def test_validate_reads_the_data_and_writes_nothing(cli):
    status, out, _ = cli("validate", EXAMPLES / "digits.yaml")
    assert (status, "899 rows" in out, listing()) == (0, True, [])


FRAME = scored(200)
THREE = np.random.default_rng(0).dirichlet(np.ones(3), 200)
STARTERS = {
    "usual names": ({"a.csv": FRAME, "b.parquet": FRAME}, 2),
    "unusual names": (
        {
            "a.csv": FRAME.select(
                txn="id", is_fraud=pl.col("truth") == 1, risk="score", amount=pl.col("score") * 99
            )
        },
        1,
    ),
    "named classes": (
        {
            "a.csv": FRAME.select(
                outcome=pl.col("truth").replace_strict({0: "ok", 1: "no: bad"}), p="score"
            )
        },
        1,
    ),
    "wide": ({"a.csv": FRAME.select("truth", forest="score", boosted=pl.col("score") ** 2)}, 2),
    "logits": ({"a.csv": FRAME.with_columns(pl.col("score") * 8 - 4)}, 1),
    "truth apart": ({"scores.csv": FRAME.drop("truth"), "labels.csv": FRAME.drop("score")}, 1),
    "several classes": (
        {
            "a.csv": pl.DataFrame(
                {"label": THREE.argmax(axis=1)} | {f"prob_{c}": THREE[:, c] for c in range(3)}
            )
        },
        1,
    ),
    "named files": (
        {"y_pred.csv": FRAME.select("score"), "y_true.csv": FRAME.select(value="truth")},
        1,
    ),
    "pipeline": (
        {
            "a.csv": FRAME.select(
                "truth",
                label=(pl.col("score") > 0.5).cast(int),
                score=pl.max_horizontal("score", 1 - pl.col("score")),
            )
        },
        1,
    ),
    "gaps": ({"a.csv": FRAME.with_columns(pl.when(pl.col("id") > 3).then("score"))}, 1),
}


@pytest.mark.parametrize("case", STARTERS)
def test_init_writes_a_spec_that_builds_as_it_stands(case, cli):
    files, models = STARTERS[case]
    for name, frame in files.items():
        (frame.write_csv if name.endswith("csv") else frame.write_parquet)(name)
    Path("specs").mkdir()
    assert cli("init", *files, "--out", "specs/r.yaml")[0] == 0
    found = reportgen.build("specs/r.yaml").to_dict()["models"]
    assert len(found) == models
    assert all(m["metrics"].get("roc_auc", m["metrics"]["accuracy"])["value"] > 0.85 for m in found)


def test_init_never_overwrites(cli):
    FRAME.write_csv("a.csv")
    assert cli("init", "a.csv", "--out", write("r.yaml", "mine"))[0] == 2
    assert Path("r.yaml").read_text() == "mine"


def test_explain_knows_every_check_and_metric(cli):
    for name in [*catalogue(), *METRICS]:
        assert cli("explain", name)[1].startswith(f"{name}: ")
    assert cli("explain", "PPV")[1].startswith("precision")
    assert 'Did you mean "no-skill"' in cli("explain", "no-skil")[2]


@pytest.mark.parametrize("arguments", [["--help"], ["build", "bad.yaml"]])
def test_help_and_spec_errors_skip_the_heavy_imports(arguments, python):
    write("bad.yaml", "modles: []")
    done = python("-X", "importtime", "-m", "reportgen", *arguments)
    assert "typer" in done.stderr
    assert not re.search("matplotlib|polars|weasyprint|Traceback", done.stderr)


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "reportgen", "validate", EXAMPLES / "fraud.yaml"],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        check=True,
    )
    assert b"Reading data/fraud_trees.csv" in os.read(ours, 100_000)


def test_the_scikit_learn_export_in_the_docs_works(cli):
    exec(
        re.search(
            r"## scikit-learn\s+```python\n(.*?)```",
            (ROOT / "docs/exporting.md").read_text(),
            re.DOTALL,
        )[1],
        scope := {},
    )
    assert cli("build", "predictions.csv", "--format", "json")[0] == 0
    assert results("out/predictions")["models"][0]["metrics"]["accuracy"]["value"] == pytest.approx(
        scope["model"].score(scope["X_test"], scope["y_test"])
    )
