"""What the values show of how a column of labels and a score belong together.

Each test takes the first rows or all of them alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.data.spellings import meaning, spelling
from reportgen.read.factor import Factor
from reportgen.read.numbers import NO_VALUE
from reportgen.stats.arrays import Array

FEWEST_TO_TELL = 10  # rows
SURE_ROWS = 30  # from which a column that always matches the model is not doing so by luck
ROUNDING = 0.005  # what a probability may lose to two decimals
MOST_SPELLINGS = 12  # a column with more has more than two labels


class ScoreRange(NamedTuple):
    """The scores of the rows with one label."""

    label: str
    low: float
    mean: float
    high: float


def rows_by_label(labels: Factor) -> dict[str, Array] | None:
    """Which rows have each label, by its meaning. None if there are over two labels."""
    if len(labels.levels) > MOST_SPELLINGS:
        return None
    meanings = [None if spelling(level) in NO_VALUE else meaning(level) for level in labels.levels]
    distinct = sorted(set(filter(None, meanings)))
    if len(distinct) > 2:
        return None
    return {key: np.array([m == key for m in meanings])[labels.codes] for key in distinct}


def spreads(labels: Factor, score: Array) -> list[ScoreRange]:
    """One for each of one or two labels, lowest scores first. Empty if there are more labels."""
    usable, found = np.isfinite(score), []
    for label, rows in (rows_by_label(labels) or {}).items():
        if (rows := rows & usable).any():
            own = score[rows]
            found.append(ScoreRange(label=label, low=own.min(), mean=own.mean(), high=own.max()))
    return sorted(found, key=lambda spread: spread.mean)


def is_cut(found: list[ScoreRange]) -> bool:
    """Whether the label is the score cut at some threshold."""
    return len(found) == 2 and found[0].high <= found[1].low and found[0].low < found[1].high


def could_be_confidence(found: list[ScoreRange], rows: int) -> bool:
    """Whether the score could be the probability of whichever label stands beside it.

    With a cut-off t, one label's confidences are at least t and the other's at least 1 − t, so the
    two least add up to 1 or more. A constant score, such as 0.5 throughout, shows nothing.
    """
    if rows < FEWEST_TO_TELL or not found or all(s.low == s.high == found[0].low for s in found):
        return False
    if max(s.high for s in found) > 1 + ROUNDING or min(s.mean for s in found) < 0.5:
        return False
    return sum(s.low for s in found) >= len(found) / 2 - ROUNDING


def is_high_enough(score: Array, classes: int) -> bool:
    """The likeliest of k classes has at least 1/k. A model may know more classes than are seen."""
    low, high = np.nanmin(score, initial=1), np.nanmax(score, initial=0)
    return len(score) >= FEWEST_TO_TELL and bool(1 / (2 * classes) <= low and high <= 1 + ROUNDING)


def is_confidence(score: Array, labels: Factor) -> bool:
    """Whether the score fits as the confidence in these labels, and not as one label's score."""
    if rows_by_label(labels) is None:
        return is_high_enough(score, len(labels.levels))
    found = spreads(labels, score)
    return could_be_confidence(found, len(score)) and not is_cut(found)


def follows(scores: Sequence[Array], labels: Factor) -> bool:
    """Whether the scores fix the label: by a threshold, or by which of them is the highest."""
    if len(scores) > 2:
        return len(label_of_highest(labels, np.column_stack(scores)) or ()) > 1
    return bool(scores) and is_cut(spreads(labels, _margin(scores)))


def bear_out(scores: Sequence[Array], labels: Factor) -> bool:
    """Whether the labels could be the predictions that go with these scores."""
    only_one_label = len(rows_by_label(labels) or ()) == 1
    as_confidence = len(scores) == 1 and is_confidence(scores[0], labels)
    return only_one_label or as_confidence or follows(scores, labels)


def _margin(scores: Sequence[Array]) -> Array:
    with np.errstate(invalid="ignore"):
        return scores[0] if len(scores) == 1 else scores[1] - scores[0]


def equal(first: Factor, second: Factor) -> bool:
    """Whether two columns have the same label on every row."""
    meanings = [list(map(meaning, factor.levels)) for factor in (first, second)]
    number = {key: i for i, key in enumerate({*meanings[0], *meanings[1]})}
    a, b = (np.array([number[key] for key in own], np.int32) for own in meanings)
    return bool(np.array_equal(a[first.codes], b[second.codes]))


def separation(labels: Factor, score: Array) -> float:
    """The score's ROC AUC for whichever of two labels it favours; 0.5 without two labels."""
    sides = [score[rows & np.isfinite(score)] for rows in (rows_by_label(labels) or {}).values()]
    if len(sides) != 2 or not all(map(len, sides)):
        return 0.5
    first, second = np.sort(sides[0]), sides[1]
    below = np.searchsorted(first, second, "left") + np.searchsorted(first, second, "right")
    area = float(below.mean()) / 2 / len(first)
    return max(area, 1 - area)


def unfolded(labels: Factor, confidence: Array) -> Array:
    """The probability of one of two labels, from the confidence in each row's own."""
    first = next(iter((rows_by_label(labels) or {}).values()))
    return np.where(first, confidence, 1 - confidence)


def label_of_highest(labels: Factor, scores: Array) -> dict[int, str] | None:
    """The label that goes with each column of `scores` being the highest, if that always holds.

    Columns that are never the highest are left out, and ties are passed over.
    """
    usable = np.isfinite(scores).all(axis=1)
    usable &= (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
    usable &= np.array([spelling(level) not in NO_VALUE for level in labels.levels])[labels.codes]
    pairs = np.unique(scores.argmax(axis=1)[usable] * len(labels.levels) + labels.codes[usable])
    found: dict[int, str] = {}
    for column, code in zip(*np.divmod(pairs, len(labels.levels)), strict=True):
        label = found.setdefault(int(column), labels.levels[code])
        if meaning(label) != meaning(labels.levels[code]):
            return None
    return found if len(set(map(meaning, found.values()))) == len(found) else None
