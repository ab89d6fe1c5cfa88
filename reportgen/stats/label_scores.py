"""A score for each label, where a case can have several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats import bits
from reportgen.stats.arrays import Array
from reportgen.stats.one_against_rest import OneAgainstRest

MOST_POOLED = 10**7  # scores; a micro average sorts them all together


@dataclass(frozen=True, kw_only=True)
class ScoresByLabel:
    """Some `rows` of a column for each label. A copy of a thousand columns would not fit."""

    columns: Sequence[Array]
    rows: Array | None = None

    def __getitem__(self, rows: Array) -> "ScoresByLabel":
        own = rows if self.rows is None else self.rows[rows]
        return ScoresByLabel(columns=self.columns, rows=own)

    def of(self, label: int) -> Array:
        return self.columns[label] if self.rows is None else self.columns[label][self.rows]


@dataclass(frozen=True, kw_only=True)
class LabelScores(OneAgainstRest):
    """`truth` is bits. A label that every case has cannot be ranked, and counts as absent."""

    scores: ScoresByLabel

    @cached_property
    def _varies(self) -> Array:
        rows = bits.by_label(self.truth, len(self.scores.columns), None)
        return np.asarray((rows > 0) & (rows < len(self.truth)))

    def _by_true_class(self, weights: Array | None) -> Array:
        return np.asarray(bits.by_label(self.truth, len(self._varies), weights) * self._varies)

    def _column(self, target: int) -> tuple[Array, Array]:
        return bits.has(self.truth, target).view(bool), self.scores.of(target)

    def _pairs(self) -> tuple[Array, Array]:
        labels = len(self._varies)
        outcome = np.unpackbits(self.truth, axis=1, count=labels).view(bool)
        return outcome, np.column_stack([self.scores.of(label) for label in range(labels)])

    @cached_property
    def _true_classes(self) -> Array:
        return bits.by_row(self.truth, self._varies.astype(float))

    def why_no_mean(self, kind: str) -> str:
        if kind == "micro" and len(self.truth) * len(self._varies) > MOST_POOLED:
            return f"there are over {MOST_POOLED:,} scores to pool"
        return "" if self._varies.any() else "no label has cases both with it and without it"
