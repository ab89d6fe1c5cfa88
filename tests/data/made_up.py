"""A made-up model's output, and scikit-learn's figures for it, to write in any tool's shape."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import softmax
from sklearn.metrics import accuracy_score, roc_auc_score

from tests.support import write


@dataclass(frozen=True)
class MadeUp:
    classes: list[str]
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray  # a column for each class
    confidence: np.ndarray

    def by_class(self, pattern="{}"):
        return {pattern.format(c): self.scores[:, i] for i, c in enumerate(self.classes)}

    def ranked(self):
        """Each row's (class, score) pairs, the likeliest first."""
        rows = (zip(self.classes, row.tolist(), strict=True) for row in self.scores)
        return [sorted(pairs, key=lambda pair: -pair[1]) for pairs in rows]

    def features(self):
        random, rows = np.random.default_rng(1), len(self.truth)
        return {"age": random.integers(18, 90, rows), "share": random.random(rows).round(3)}

    def check(self, results, *, auc=True):
        (model,) = results["models"]
        found = {name: estimate["value"] for name, estimate in model["metrics"].items()}
        assert model["rows"] == len(self.truth)
        assert found["accuracy"] == pytest.approx(accuracy_score(self.truth, self.predicted))
        areas = [roc_auc_score(self.truth == c, own) for c, own in self.by_class().items()]
        name = "roc_auc" if len(self.classes) == 2 else "roc_auc_macro"
        assert found.get(name) == (pytest.approx(np.mean(areas), abs=1e-4) if auc else None)


def made_up(*classes, rows=200, cut=0.5, shares=None, in_order=False):
    """The last class is the rarest. With two classes it is predicted from a score of `cut`."""
    random, k = np.random.default_rng(0), len(classes)
    shares = np.array(shares or range(k + 1, 1, -1), float)
    truth = random.choice(k, rows, p=shares / shares.sum())
    truth = np.sort(truth) if in_order else truth
    scores = softmax(random.normal(size=(rows, k)) + 1.5 * np.eye(k)[truth], axis=1).round(6)
    predicted = (scores[:, 1] >= cut).astype(int) if k == 2 else scores.argmax(axis=1)
    names = np.array(classes)
    confidence = scores[np.arange(rows), predicted]
    return MadeUp(list(classes), names[truth], names[predicted], scores, confidence)


def csv(columns, name="p.csv", **options):
    return write(name, pd.DataFrame(columns).to_csv(index=False, **options))


def lines(name, texts):
    return write(name, "".join(f"{text}\n" for text in texts))


def advised(message):
    """The settings that an error offers, as mappings."""
    return [yaml.safe_load(text) for text in re.findall(r"`(\w+: [^`]+)`", message)]


def built(cli, *arguments):
    status, _, errors = cli("build", *arguments, "--format", "json", "--out", "out")
    assert status == 0, errors
    return json.loads(Path("out/results.json").read_text())


def built_by_init(cli, *arguments):
    status, _, errors = cli("init", *arguments)
    assert status == 0, errors
    return built(cli, "report.yaml")
