"""Simulated populations of ratings, of several labels a case, and of answers that can be missing.

Each is finite, so that its metrics are exact. The true values come from scikit-learn.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri
from sklearn import metrics as sk

from benchmarks.populations import normals, picked_rows
from reportgen.analysis.all_cases import COMPARED, AllCases
from reportgen.analysis.multilabel import MultilabelEvaluation
from reportgen.analysis.ordinal import OrdinalEvaluation
from reportgen.data.sample import Sample
from reportgen.results import Task
from reportgen.stats.intervals import Level
from reportgen.stats.label_scores import ScoresByLabel

BETAS = {"f1": 1, "f2": 2, "f0_5": 0.5}
SIZE = 100_000
AGREEMENT, RIVAL_NOISE = 0.7, 1.2  # of the rival's noise with the model's, and its size


def rating_truth(y, predicted, classes, weight=None):
    w, steps = {"sample_weight": weight}, list(range(classes))
    return {
        "mae": sk.mean_absolute_error(y, predicted, **w),
        "mean_error": np.average(predicted - y, weights=weight),
        "within_one": np.average(np.abs(predicted - y) <= 1, weights=weight),
        **{
            f"kappa_{kind}": sk.cohen_kappa_score(y, predicted, labels=steps, weights=kind, **w)
            for kind in ("linear", "quadratic")
        },
    }


def rating_truth_of_all_cases(y, predicted, classes, weight=None):
    """No answer is the step after the last."""
    answered = predicted < classes
    coverage = np.average(answered, weights=weight)
    found = rating_truth(
        y[answered], predicted[answered], classes, None if weight is None else weight[answered]
    )
    return {i: coverage * found[i] for i in ("within_one", "kappa_linear", "kappa_quadratic")}


def tag_truth(y, predicted, scores=None, weight=None):
    """Every label must occur in `y`, and be lacking in some case."""
    w = {"sample_weight": weight}
    found = {
        "subset_accuracy": sk.accuracy_score(y, predicted, **w),
        "hamming_loss": sk.hamming_loss(y, predicted, **w),
        "informedness": np.average(
            [
                sk.balanced_accuracy_score(*label, adjusted=True, **w)
                for label in zip(y.T, predicted.T, strict=True)
            ],
            weights=np.average(y, axis=0, weights=weight),
        ),
    }
    for kind in ("micro", "macro", "weighted", "samples"):
        a = w | {"average": kind, "zero_division": 0}
        found |= {
            f"precision_{kind}": sk.precision_score(y, predicted, **a),
            f"recall_{kind}": sk.recall_score(y, predicted, **a),
            f"jaccard_{kind}": sk.jaccard_score(y, predicted, **a),
            **{f"{i}_{kind}": sk.fbeta_score(y, predicted, beta=b, **a) for i, b in BETAS.items()},
        }
    for kind in () if scores is None else ("micro", "macro", "weighted"):
        found[f"roc_auc_{kind}"] = sk.roc_auc_score(y, scores, average=kind, **w)
        found[f"average_precision_{kind}"] = sk.average_precision_score(
            y, scores, average=kind, **w
        )
    return found


def all_cases_truth(y, predicted, classes, weight=None):
    """No answer is the label after the last class."""
    w = {"sample_weight": weight}
    recalls = sk.recall_score(y, predicted, labels=range(classes), average=None, **w)
    with warnings.catch_warnings(action="ignore"):  # a prediction that is never true
        found = {
            "coverage": np.average(predicted < classes, weights=weight),
            "accuracy": sk.accuracy_score(y, predicted, **w),
            "balanced_accuracy": sk.balanced_accuracy_score(y, predicted, **w),
            "g_mean": recalls.prod() ** (1 / classes),
        }
    if classes == 2:
        a = w | {"labels": [1], "average": "macro", "zero_division": 0}
        found |= {"recall": recalls[1], "specificity": recalls[0], "fnr": 1 - recalls[1]}
        found |= {i: sk.fbeta_score(y, predicted, beta=b, **a) for i, b in BETAS.items()}
        return found | {"jaccard": sk.jaccard_score(y, predicted, **a)}
    for kind in ("macro", "weighted"):
        a = w | {"labels": range(classes), "average": kind, "zero_division": 0}
        found[f"recall_{kind}"] = sk.recall_score(y, predicted, **a)
        found[f"f1_{kind}"] = sk.f1_score(y, predicted, **a)
    return found | {"recall_micro": found["accuracy"]}


def _with_differences(own, rival):
    return own | {f"difference in {i}": own[i] - rival[i] for i in rival}


def _of_all_cases(labels, picked, design, classes, task):
    truth, *models = labels
    return [
        AllCases(
            sample=Sample(
                truth=truth[picked], predicted=own[picked], design=design, source="simulated"
            ),
            classes=classes + 1,
            level=Level(),
            compared=COMPARED[task],
            kind=task,
        )
        for own in models
    ]


def _noises(random, design):
    """A model's, and its weaker rival's."""
    own, other = normals(random, SIZE, design), normals(random, SIZE, design)
    return own, RIVAL_NOISE * (AGREEMENT * own + np.sqrt(1 - AGREEMENT**2) * other)


@dataclass(frozen=True)
class Rated:
    """Steps cut from one number, which the model sees with noise. Some ratings are `wild`."""

    shares: tuple[float, ...]
    noise: float
    design: str = "simple"
    wild: float = 0.01

    def __str__(self):
        return (
            f"{len(self.shares)} steps, rarest {min(self.shares):.0%}, noise {self.noise}, "
            f"{self.design}"
        )

    @cached_property
    def rows(self):
        random, cuts = np.random.default_rng(2), ndtri(np.cumsum(self.shares)[:-1])
        quality, is_wild = normals(random, SIZE, self.design), random.random(SIZE) < self.wild
        guesses = random.integers(len(self.shares), size=SIZE)
        rated = (
            np.where(is_wild, guesses, np.searchsorted(cuts, quality + self.noise * (own + 0.2)))
            for own in _noises(random, self.design)
        )
        return np.searchsorted(cuts, quality), *rated

    def evaluations(self, rows, random):
        truth, *models = self.rows
        picked, design = picked_rows(rows, random, self.design, oversampled=truth < truth.mean())
        return [
            OrdinalEvaluation(
                sample=Sample(
                    truth=truth[picked], predicted=own[picked], design=design, source="simulated"
                ),
                classes=len(self.shares),
                level=Level(),
            )
            for own in models
        ]

    @cached_property
    def truth(self):
        truth, *models = self.rows
        return _with_differences(*(rating_truth(truth, own, len(self.shares)) for own in models))


@dataclass(frozen=True)
class Tagged:
    """Labels from common to the `rarest`. They come together, and so do a case's mistakes."""

    labels: int
    rarest: float
    separation: float
    design: str = "simple"
    size: int = SIZE

    def __str__(self):
        return (
            f"{self.labels} labels, rarest {self.rarest:.1%}, separation {self.separation}, "
            f"{self.design}"
        )

    @cached_property
    def _rows(self):
        random, shares = np.random.default_rng(3), np.geomspace(0.4, self.rarest, self.labels)

        def by_label():
            own = np.column_stack([normals(random, self.size, self.design) for _ in shares])
            return 0.6 * normals(random, self.size, self.design)[:, None] + 0.8 * own

        truth, noise = by_label() < ndtri(shares), by_label()
        other = RIVAL_NOISE * (AGREEMENT * noise + np.sqrt(1 - AGREEMENT**2) * by_label())
        evidence = (self.separation * (truth - 0.5) + own for own in (noise, other))
        return truth, *(expit(logit(shares) / 2 + self.separation * own) for own in evidence)

    def evaluations(self, rows, random):
        truth, *models = self._rows
        picked, design = picked_rows(rows, random, self.design, oversampled=truth[:, 0])
        return [
            MultilabelEvaluation(
                sample=Sample(
                    truth=np.packbits(truth[picked], axis=1),
                    predicted=np.packbits(own[picked] >= 0.5, axis=1),
                    label_scores=ScoresByLabel(columns=list(own[picked].T)),
                    score_type="probability",
                    design=design,
                    source="simulated",
                ),
                classes=self.labels,
                level=Level(),
            )
            for own in models
        ]

    @cached_property
    def truth(self):
        truth, *models = self._rows
        return _with_differences(*(tag_truth(truth, own >= 0.5, own) for own in models))


@dataclass(frozen=True)
class Abstaining:
    """The model leaves a share of the cases `unanswered`, and mostly the hard ones."""

    shares: tuple[float, ...]
    unanswered: float
    design: str = "simple"

    def __str__(self):
        return (
            f"{len(self.shares)} classes, rarest {min(self.shares):.0%}, "
            f"{self.unanswered:.0%} unanswered, {self.design}"
        )

    @cached_property
    def _rows(self):
        random, k = np.random.default_rng(4), len(self.shares)
        truth = np.searchsorted(
            np.cumsum(self.shares)[:-1], ndtr(normals(random, SIZE, self.design))
        )
        wrong = (truth + random.integers(1, k, SIZE)) % k

        def answers(difficulty):
            doubt = ndtr((difficulty + random.normal(size=SIZE)) / np.sqrt(2))
            return np.where(doubt > 1 - self.unanswered, k, np.where(difficulty > 1, wrong, truth))

        return truth, *map(answers, _noises(random, self.design))

    def evaluations(self, rows, random):
        picked = picked_rows(rows, random, self.design, oversampled=self._rows[0] > 0)
        return _of_all_cases(self._rows, *picked, len(self.shares), Task.of(len(self.shares)))

    @cached_property
    def truth(self):
        truth, *models = self._rows
        return _with_differences(*(all_cases_truth(truth, own, len(self.shares)) for own in models))


@dataclass(frozen=True)
class RatedInPart:
    """The ratings of another population, of which a share is left out at random."""

    rated: Rated
    unanswered: float

    def __str__(self):
        return f"{self.rated}, {self.unanswered:.0%} unanswered"

    @cached_property
    def _rows(self):
        (truth, *models), random = self.rated.rows, np.random.default_rng(5)
        missing = len(self.rated.shares)
        return truth, *(np.where(random.random(SIZE) < self.unanswered, missing, m) for m in models)

    def evaluations(self, rows, random):
        picked = picked_rows(rows, random, self.rated.design, oversampled=self._rows[0] == 0)
        return _of_all_cases(self._rows, *picked, len(self.rated.shares), Task.ORDINAL)

    @cached_property
    def truth(self):
        (truth, *models), k = self._rows, len(self.rated.shares)
        return _with_differences(*(rating_truth_of_all_cases(truth, own, k) for own in models))
