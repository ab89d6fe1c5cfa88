"""Clean rows as plain arrays: what reading hands to the analysis."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

import numpy as np
from scipy.special import expit

from reportgen.data.places import Places
from reportgen.data.roles.chosen import Roles
from reportgen.read.factor import Factor
from reportgen.results import DataNote, Input, Task
from reportgen.stats import bits
from reportgen.stats.arrays import Array, tally
from reportgen.stats.design import Design
from reportgen.stats.label_scores import ScoresByLabel

MISSING = "(missing)"
MISTAKES = ("false_positive", "false_negative")  # what can befall a case of each of two classes


Feature: TypeAlias = Factor | Array  # numbers are NaN where missing
ByRow = TypeVar("ByRow", Array, Factor, Feature)
Score = TypeVar("Score", Array, float)


def mirrored(score: Score, score_type: str | None) -> Score:
    """A score on which lower is positive as one on which higher is, or the other way round."""
    # Rounded, so that 1 − 0.9 ties with 0.1 and meets a threshold of 0.1.
    return np.round(1 - score, 15) if score_type == "probability" else 0.0 - score


def taken(column: ByRow | None, rows: Array) -> ByRow | None:
    return None if column is None else column[rows]


def label_totals(labels: Array, classes: int, weights: Array | None) -> Array:
    """The weight of the rows that have each class, of one label a case or of several."""
    return (bits.by_label if labels.ndim > 1 else tally)(labels, classes, weights)


def same_labels(first: Array, second: Array) -> Array:
    """Row by row, of one label a case or of several."""
    return np.asarray(first == second if first.ndim == 1 else (first == second).all(axis=1))


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One model's test cases. Labels are positions in the list of classes.

    `score` has one value a row for two classes, and one column a class for several. With several
    labels a case, `truth` and `predicted` are bits, and the scores are `label_scores`.
    """

    truth: Array
    predicted: Array
    design: Design = field(default_factory=Design)
    score: Array | None = None
    score_type: str | None = None
    threshold: float | None = None
    threshold_assumed: bool = False  # the predictions come from the scores, by the usual rule
    lower_is_positive: bool = False  # as written; `score` and `threshold` are then mirrored
    confidence: Array | None = None  # in the predicted class, where several classes have no scores
    gives_confidence: bool = False  # in a column, for any number of classes
    label_scores: ScoresByLabel | None = None
    label_thresholds: dict[str, float] = field(default_factory=dict)
    ids: Array | None = None
    cluster_keys: Array | None = None  # comparable between files, unlike the design's codes
    run: Factor | None = None
    time: Array | None = None
    grade: Factor | None = None
    prices: dict[str, Array] = field(default_factory=dict)  # by the kind of mistake
    slices: dict[str, Factor] = field(default_factory=dict)
    features: dict[str, Feature] = field(default_factory=dict)
    outside: Factor | None = None  # a prediction that is never true nor declared; else empty
    source: str | None = None  # the table it came from; None for typed counts
    positions: Array | None = None  # its rows in that table, where some were left out
    exclusions: dict[str, int] = field(default_factory=dict)
    unlabelled: tuple[int, int] = (0, 0)  # cases without a truth: not flagged, flagged

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def cases(self) -> int:
        return len(self) if self.design.count is None else int(self.design.count.sum())

    @property
    def row_cases(self) -> Array:
        """How many cases each row holds."""
        return np.ones(len(self)) if self.design.count is None else self.design.count

    @property
    def is_right(self) -> Array:
        return same_labels(self.truth, self.predicted)

    @property
    def sureness(self) -> Array | None:
        """The probability that each row gives its predicted class, where there is one."""
        score = self.score
        if score is None or self.score_type == "rank":
            return self.confidence
        if score.ndim > 1:
            return np.asarray(
                score[np.arange(len(self)), self.predicted.clip(max=score.shape[1] - 1)]
            )
        chance = expit(score) if self.score_type == "logit" else score
        return np.where(self.predicted == 1, chance, mirrored(chance, "probability"))

    def class_sizes(self, classes: int) -> Array:
        return label_totals(self.truth, classes, self.design.count)

    def take(self, rows: Array) -> "Sample":
        """Some rows, with all that is known of them."""
        some = self.outcomes(rows)
        return replace(
            self,
            truth=some.truth,
            predicted=some.predicted,
            design=some.design,
            score=some.score,
            confidence=some.confidence,
            label_scores=some.label_scores,
            ids=taken(self.ids, rows),
            cluster_keys=taken(self.cluster_keys, rows),
            run=taken(self.run, rows),
            time=taken(self.time, rows),
            grade=taken(self.grade, rows),
            prices={kind: column[rows] for kind, column in self.prices.items()},
            slices={name: column[rows] for name, column in self.slices.items()},
            features={name: column[rows] for name, column in self.features.items()},
            outside=taken(self.outside, rows),
            positions=rows if self.positions is None else self.positions[rows],
        )

    def outcomes(self, rows: Array) -> "Sample":
        """Some rows, with only what metrics need."""
        return Sample(
            truth=self.truth[rows],
            predicted=self.predicted[rows],
            design=self.design.take(rows),
            score=taken(self.score, rows),
            score_type=self.score_type,
            threshold=self.threshold,
            confidence=taken(self.confidence, rows),
            label_scores=self.label_scores[rows] if self.label_scores else None,
        )

    def weighted(self, weight: Array | None) -> "Sample":
        return replace(self, design=replace(self.design, weight=weight))


@dataclass(frozen=True, kw_only=True)
class Questioned:
    """Every case that a model was given. One past the last class stands for no answer."""

    sample: Sample  # without scores
    offered: Array  # the predictions, before any is held back for its confidence
    confidence: Array | None  # in those


@dataclass(frozen=True, kw_only=True)
class OutsideReading:
    """What was made of the predictions that are never true, and not declared."""

    are_classes: bool = True
    may_be_rare_classes: bool = False


@dataclass(frozen=True, kw_only=True)
class Pending:
    """A model's outputs for cases whose outcomes are not known yet."""

    predicted: Array
    design: Design
    score: Array | None
    confidence: Array | None

    @classmethod
    def of(cls, rows: Sample) -> "Pending":
        return cls(
            predicted=rows.predicted,
            design=rows.design,
            score=rows.score,
            confidence=rows.confidence,
        )

    @property
    def cases(self) -> int:
        return self.design.cases(np.ones(len(self.predicted), bool))


@dataclass(frozen=True, kw_only=True)
class Training:
    ids: Array | None
    cluster_keys: Array | None
    time: Array | None
    features: dict[str, Feature]


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Where a model may give no answer, `samples` has the answered cases and `questioned` all."""

    task: Task
    classes: tuple[str, ...]
    target: int | None  # the positive class, or the one to follow among several
    class_shares: Array | None  # at deployment
    population: dict[str, dict[str, float]]
    slicings: tuple[tuple[str, ...], ...]
    samples: dict[str, Sample]
    questioned: dict[str, Questioned] = field(default_factory=dict)
    outside: OutsideReading = OutsideReading()
    likely_task: Task | None = None
    texts: tuple[str, ...] = ()  # the features that are the length of a text
    places: dict[str, Places] = field(default_factory=dict)  # by model
    protected: tuple[str, ...] = ()
    favourable: int | None = None
    references: dict[str, Sample] = field(default_factory=dict)
    beside: dict[str, dict[str, Sample | Pending]] = field(default_factory=dict)  # by model, name
    training: Training | None = None
    gated_classes: dict[str, tuple[int, ...]] = field(default_factory=dict)  # by a gate's `class`
    notes: tuple[DataNote, ...] = ()
    inputs: tuple[Input, ...] = ()
    notices: tuple[str, ...] = ()  # for the console: what the user should check
    roles: dict[str, Roles] = field(default_factory=dict)  # by model, for `init` to write down
