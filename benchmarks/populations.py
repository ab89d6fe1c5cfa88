"""Simulated populations whose true metrics are known, and samples from them.

The true values come from scikit-learn, statsmodels and the textbook formulas, never from
reportgen.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import statsmodels.api as sm
from scipy.special import expit, logit, ndtr, ndtri, softmax
from sklearn import metrics as sk

from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Sample
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level

DEPLOYED = 0.002
CLUSTER_SIZE = 5
CLUSTER_CORRELATION = 0.4
RIVAL_CORRELATION = 0.7
RIVAL_STRENGTH = 0.85
# A weighted sample takes half its rows from a harder stratum that is a fifth of the population.
HARD_SHARE, HARD_STRENGTH, WEIGHT_NOISE = 0.2, 0.6, 0.3


def label_truth(tp, fn, fp, tn):
    total, recall, specificity = tp + fn + fp + tn, tp / (tp + fn), tn / (tn + fp)
    precision, npv, prevalence = tp / (tp + fp), tn / (tn + fn), (tp + fn) / (tp + fn + fp + tn)
    accuracy, flagged = (tp + tn) / total, (tp + fp) / total
    chance = prevalence * flagged + (1 - prevalence) * (1 - flagged)
    informedness, markedness = recall + specificity - 1, precision + npv - 1
    f_scores = {"f1": 1, "f2": 4, "f0_5": 0.25}
    return {
        **{
            name: (1 + b) * precision * recall / (b * precision + recall)
            for name, b in f_scores.items()
        },
        "accuracy": accuracy,
        "balanced_accuracy": (recall + specificity) / 2,
        "precision": precision,
        "recall": recall,
        "specificity": specificity,
        "npv": npv,
        "fpr": 1 - specificity,
        "fnr": 1 - recall,
        "fdr": 1 - precision,
        "false_omission_rate": 1 - npv,
        "g_mean": np.sqrt(recall * specificity),
        "mcc": np.sign(informedness) * np.sqrt(informedness * markedness),
        "kappa": (accuracy - chance) / (1 - chance),
        "informedness": informedness,
        "markedness": markedness,
        "jaccard": tp / (tp + fn + fp),
        "lr_positive": recall / (1 - specificity),
        "lr_negative": (1 - recall) / specificity,
        "diagnostic_odds_ratio": tp * tn / (fp * fn),
        "lift": precision / prevalence,
        "prevalence": prevalence,
        "selection_rate": flagged,
        "majority_baseline": max(prevalence, 1 - prevalence),
    }


def calibration_error(outcome, chance, weight):
    bins = np.searchsorted(np.linspace(0, 1, 11)[1:-1], chance)
    return np.abs(np.bincount(bins, weight * (outcome - chance))).sum() / weight.sum()


def ranking_truth(y, score, weight):
    auc = sk.roc_auc_score(y, score, sample_weight=weight)
    fpr, tpr, _ = sk.roc_curve(y, score, sample_weight=weight)
    return {
        "roc_auc": auc,
        "gini": 2 * auc - 1,
        "average_precision": sk.average_precision_score(y, score, sample_weight=weight),
        "ks": np.abs(tpr - fpr).max(),
    }


def probability_truth(y, p, weight):
    """For the two fits, scores of exactly 0 or 1 move halfway to the nearest other score."""
    prevalence, brier = (
        np.average(y, weights=weight),
        sk.brier_score_loss(y, p, sample_weight=weight),
    )
    odds = logit(np.clip(p, p[p > 0].min() / 2, min((1 + p[p < 1].max()) / 2, 1 - 1e-16)))
    fit = {"family": sm.families.Binomial(), "freq_weights": weight / weight.sum() * 1e6}
    return {
        "log_loss": sk.log_loss(y, p, sample_weight=weight),
        "brier": brier,
        "brier_skill": 1 - brier / (prevalence * (1 - prevalence)),
        "ece": round(calibration_error(y, p, weight), 7),
        "calibration_slope": sm.GLM(y, sm.add_constant(odds), **fit).fit().params[1],
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), offset=odds, **fit).fit().params[0],
        "observed_expected": prevalence / np.average(p, weights=weight),
    }


def several_class_truth(y, scores):
    """Every class must occur in `y`."""
    classes = scores.shape[1]
    predicted, onehot = scores.argmax(axis=1), np.eye(classes)[y]
    tables = (
        sk.multilabel_confusion_matrix(y, predicted)
        .reshape(classes, 4)[:, [3, 2, 1, 0]]
        .astype(float)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        each, pooled = ([label_truth(*table) for table in tables], label_truth(*tables.sum(axis=0)))
    shares, brier = onehot.mean(axis=0), sk.brier_score_loss(y, scores)
    found = {
        "accuracy": sk.accuracy_score(y, predicted),
        "balanced_accuracy": sk.balanced_accuracy_score(y, predicted),
        "informedness": sk.balanced_accuracy_score(y, predicted, adjusted=True),
        "g_mean": np.prod([e["recall"] for e in each]) ** (1 / classes),
        "mcc": sk.matthews_corrcoef(y, predicted),
        "kappa": sk.cohen_kappa_score(y, predicted),
        "majority_baseline": shares.max(),
        "roc_auc_ovo": sk.roc_auc_score(y, scores, multi_class="ovo"),
        # scikit-learn gives a tie to the later class, and reportgen to the earlier.
        "top_2_accuracy": sk.top_k_accuracy_score(scores.shape[1] - 1 - y, scores[:, ::-1], k=2),
        "log_loss": sk.log_loss(y, scores),
        "brier": brier,
        "brier_skill": 1 - brier / (1 - (shares**2).sum()),
        "ece": calibration_error(predicted == y, scores.max(axis=1), np.ones(len(y))),
    }
    for base in ("precision", "recall", "specificity", "npv", "f1", "f2", "f0_5", "jaccard"):
        values = np.nan_to_num([e[base] for e in each])
        found |= {
            f"{base}_macro": values.mean(),
            f"{base}_weighted": values @ shares,
            f"{base}_micro": pooled[base],
        }
    for kind in ("macro", "weighted", "micro"):
        found[f"roc_auc_{kind}"] = sk.roc_auc_score(onehot, scores, average=kind)
        found[f"average_precision_{kind}"] = sk.average_precision_score(
            onehot, scores, average=kind
        )
    return found


def normals(random, rows, design):
    noise = random.normal(size=rows)
    if design != "clustered":
        return noise
    shared = np.repeat(random.normal(size=rows // CLUSTER_SIZE), CLUSTER_SIZE)
    return np.sqrt(CLUSTER_CORRELATION) * shared + np.sqrt(1 - CLUSTER_CORRELATION) * noise


def picked_rows(rows, random, design, *, oversampled):
    """Rows of a finite population, with their Design.

    A weighted sample takes the rows that are `oversampled` three times as often.
    """
    size = len(oversampled)
    picked = random.integers(size, size=rows)
    if design == "clustered":
        first = random.integers(size // CLUSTER_SIZE, size=rows // CLUSTER_SIZE) * CLUSTER_SIZE
        picked = (first[:, None] + np.arange(CLUSTER_SIZE)).ravel()
        return picked, Design(cluster=np.arange(rows) // CLUSTER_SIZE)
    if design == "weighted":
        chance = np.where(oversampled, 3.0, 1.0)
        picked = random.choice(size, rows, p=chance / chance.sum())
        return picked, Design(weight=1 / chance[picked])
    return picked, Design()


@dataclass(frozen=True)
class TwoClasses:
    """Each class's evidence is a unit normal, `separation` apart. The model flags above halfway."""

    prevalence: float
    separation: float
    design: str = "simple"
    overconfidence: float = 1.0

    def __str__(self):
        return f"{self.prevalence:.1%} positive, separation {self.separation}, {self.design}"

    def _chance(self, evidence):
        odds = logit(self.prevalence) + self.separation * (evidence - self.separation / 2)
        return expit(self.overconfidence * odds)

    def evaluations(self, rows, random):
        return [Evaluation.of(sample, 2, Level()) for sample in self._draw(rows, random)]

    def _draw(self, rows, random):
        """Samples of the model and of a weaker, correlated rival, on the same cases."""
        truth = normals(random, rows, self.design) < ndtri(self.prevalence)
        strength, design = np.ones(rows), Design()
        if self.design == "weighted":
            hard = random.random(rows) < 0.5
            strength[hard] = HARD_STRENGTH
            design = Design(
                weight=np.where(hard, HARD_SHARE, 1 - HARD_SHARE)
                * random.lognormal(0, WEIGHT_NOISE, rows)
            )
        elif self.design == "clustered":
            design = Design(cluster=np.arange(rows) // CLUSTER_SIZE)
        noise = normals(random, rows, self.design)
        other = RIVAL_CORRELATION * noise + np.sqrt(1 - RIVAL_CORRELATION**2) * normals(
            random, rows, self.design
        )
        signal = self.separation * strength * truth
        return [
            Sample(
                truth=truth.view(np.uint8),
                predicted=(e > self.separation / 2).view(np.uint8),
                design=design,
                score=self._chance(e),
                score_type="probability",
                source="simulated",
            )
            for e in (signal + noise, RIVAL_STRENGTH * signal + other)
        ]

    def _truth(self, scale, probabilities):
        # A fine grid of evidence, each point weighted by its probability under each class.
        edges = np.linspace(-8, 8 + self.separation, 40_001)
        edges += self.separation / 2 - edges[np.abs(edges - self.separation / 2).argmin()]
        strata = (
            [(1 - HARD_SHARE, 1), (HARD_SHARE, HARD_STRENGTH)]
            if self.design == "weighted"
            else [(1, 1)]
        )
        positive = sum(
            share * np.diff(ndtr(edges - scale * s * self.separation)) for share, s in strata
        )
        weight = np.concatenate(
            [(1 - self.prevalence) * np.diff(ndtr(edges)), self.prevalence * positive]
        )
        evidence, y = np.tile((edges[1:] + edges[:-1]) / 2, 2), np.repeat([0, 1], len(positive))
        flagged = evidence > self.separation / 2
        tn, fp, fn, tp = sk.confusion_matrix(y, flagged, sample_weight=weight).ravel()
        found = label_truth(tp, fn, fp, tn) | ranking_truth(y, evidence, weight)
        if not probabilities:
            return found
        up, down = DEPLOYED / self.prevalence, (1 - DEPLOYED) / (1 - self.prevalence)
        deployed = label_truth(tp * up, fn * up, fp * down, tn * down)
        found |= {
            f"{i} in deployment": deployed[i] for i in ("precision", "f1", "accuracy", "npv", "mcc")
        }
        chance = np.clip(self._chance(evidence), 1e-300, 1 - 1e-16)
        return found | probability_truth(y, chance, weight)

    @cached_property
    def truth(self):
        own, rival = self._truth(1, True), self._truth(RIVAL_STRENGTH, False)
        return own | {f"difference in {i}": own[i] - rival[i] for i in rival}


@dataclass(frozen=True)
class TenClasses:
    """A finite population, so that its metrics are exact; samples are drawn with replacement."""

    rarest: float
    separation: float
    design: str = "simple"
    size: int = 100_000

    def __str__(self):
        return f"10 classes, rarest {self.rarest:.1%}, separation {self.separation}, {self.design}"

    @cached_property
    def _rows(self):
        random = np.random.default_rng(1)
        shares = np.linspace(self.rarest, 0.2 - self.rarest, 10)
        truth = np.searchsorted(
            np.cumsum(shares), ndtr(normals(random, self.size, self.design))
        ).clip(max=9)
        noise = np.column_stack([normals(random, self.size, self.design) for _ in range(10)])
        evidence = noise + self.separation * np.eye(10)[truth]
        return truth, softmax(1.2 * self.separation * evidence + np.log(shares) / 2, axis=1)

    @cached_property
    def _is_doubtful(self):
        confidence = self._rows[1].max(axis=1)
        return confidence < np.median(confidence)

    def evaluations(self, rows, random):
        truth, scores = self._rows
        picked, design = picked_rows(rows, random, self.design, oversampled=self._is_doubtful)
        sample = Sample(
            truth=truth[picked],
            predicted=scores[picked].argmax(axis=1),
            design=design,
            score=scores[picked],
            score_type="probability",
        )
        return [Evaluation.of(sample, 10, Level())]

    @cached_property
    def truth(self):
        return several_class_truth(*self._rows)
