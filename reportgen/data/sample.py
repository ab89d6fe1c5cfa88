"""Clean rows as plain arrays: what reading hands to the analysis."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

import numpy as np

from reportgen.data.roles.chosen import Roles
from reportgen.read.factor import Factor
from reportgen.results import DataNote, Input
from reportgen.stats.arrays import Array
from reportgen.stats.design import Design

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


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One model's test cases. Labels are positions in the list of classes.

    `score` has one value a row for two classes, and one column a class for several.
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
    ids: Array | None = None
    cluster_keys: Array | None = None  # comparable between files, unlike the design's codes
    run: Factor | None = None
    time: Array | None = None
    grade: Factor | None = None
    prices: dict[str, Array] = field(default_factory=dict)  # by the kind of mistake
    slices: dict[str, Factor] = field(default_factory=dict)
    features: dict[str, Feature] = field(default_factory=dict)
    source: str | None = None  # the table it came from; None for typed counts
    positions: Array | None = None  # its rows in that table, where some were left out
    exclusions: dict[str, int] = field(default_factory=dict)
    unlabelled: tuple[int, int] = (0, 0)  # cases without a truth: not flagged, flagged

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def cases(self) -> int:
        return len(self) if self.design.count is None else int(self.design.count.sum())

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
        )

    def weighted(self, weight: Array | None) -> "Sample":
        return replace(self, design=replace(self.design, weight=weight))


@dataclass(frozen=True, kw_only=True)
class Pending:
    """A model's outputs for cases whose outcomes are not known yet."""

    predicted: Array
    design: Design
    score: Array | None
    confidence: Array | None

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
    classes: tuple[str, ...]
    target: int | None  # the positive class, or the one to follow among several
    class_shares: Array | None  # at deployment
    population: dict[str, dict[str, float]]
    slicings: tuple[tuple[str, ...], ...]
    samples: dict[str, Sample]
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
