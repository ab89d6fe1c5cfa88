"""Small builders that the tests share."""

import base64
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

import reportgen

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
EXAMPLE_NAMES = sorted(path.stem for path in EXAMPLES.glob("*.yaml"))
FIXTURES = ROOT / "tests/fixtures"
FIRST_RELEASE = sorted(path.parent for path in FIXTURES.glob("format-1*/spec.yaml"))
STORED_REPORTS = sorted([*FIXTURES.glob("*/report.pdf"), *FIXTURES.glob("*/results.json")])
EPOCH = "1767225600"  # 2026-01-01, the date of every report that a test builds
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def outside_program(*names):
    for name in names:
        if found := shutil.which(name) or shutil.which(name, path=ROOT / ".tools/verapdf/bin"):
            return found
    pytest.skip(f"{names[0]} is not installed")


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def spec_of(*models, **keys):
    """A spec for some models, named A, B and so on: frames, file names, or whole entries."""

    def entry(model):
        if isinstance(model, dict):
            return model
        return {"file": model} if isinstance(model, str) else {"data": model}

    named = [{"name": "ABCDEFGHIJKL"[i]} | entry(model) for i, model in enumerate(models)]
    return {"models": named, **keys}


def review(*models, **keys):
    """The content of results.json for some models."""
    return reportgen.build(spec_of(*models, **keys)).to_dict()


def model(*models, **keys):
    return review(*models, **keys)["models"][0]


def counts(tp, fn, fp, tn):
    return {"counts": {"tp": tp, "fn": fn, "fp": fp, "tn": tn}}


def values(metrics):
    return {name: estimate["value"] for name, estimate in metrics.items()}


def refusal(*models, **keys):
    with pytest.raises(reportgen.ReportgenError) as error:
        review(*models, **keys)
    return str(error.value)


def findings(results, check):
    return [f for f in results["findings"] if f["check"] == check]


def finding(results, check):
    """The one finding of a check."""
    (found,) = findings(results, check)
    return found


def outcome(results, check):
    """The one outcome of a check: (status, reason)."""
    (found,) = [c for c in results["checks"] if c["check"] == check]
    return found["status"], found["reason"]


def on_page_one(results):
    return [
        f["check"] for f in results["findings"] if not f["covered_by"] and f["severity"] != "note"
    ]


def scored(rows=2000, prevalence=0.2, separation=2.0, seed=0, **columns):
    """A calibrated two-class model."""
    random = np.random.default_rng(seed)
    truth = random.random(rows) < prevalence
    score = expit(
        logit(prevalence) + separation * (random.normal(separation * truth) - separation / 2)
    )
    return pl.DataFrame(
        {"id": np.arange(rows), "truth": truth.astype(int), "score": score} | columns
    )


def expanded(cells, names=("truth", "prediction")):
    """Rows from {(value, ...): how many}, with the named columns."""
    rows = [key for key, times in cells.items() for _ in range(times)]
    return pl.DataFrame(rows, schema=list(names), orient="row")


def labelled(tp, fn, fp, tn, **columns):
    """Rows with these counts, and with one value in each further column."""
    rows = expanded({(1, 1): tp, (1, 0): fn, (0, 1): fp, (0, 0): tn})
    return rows.with_columns(**{name: pl.lit(value) for name, value in columns.items()})


def banded(bands):
    """Scored rows from {score: (positives, negatives)}."""
    cells = {
        (truth, score): times
        for score, sizes in bands.items()
        for truth, times in zip((1, 0), sizes, strict=True)
    }
    return expanded(cells, ["truth", "score"])


def by_label(**matrices):
    """A column for each label of each matrix, such as y_t0 and y_t1."""
    return pl.DataFrame(
        {
            f"{prefix}_t{label}": column
            for prefix, matrix in matrices.items()
            for label, column in enumerate(matrix.T)
        }
    )
