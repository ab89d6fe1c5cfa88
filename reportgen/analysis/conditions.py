"""The conditions that a feature offers to the search for segments, and the rows that meet them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.data.sample import MISSING, Feature, Sample
from reportgen.read.factor import Factor
from reportgen.results import Condition
from reportgen.stats.arrays import Array, quantiles, tally
from reportgen.wording import number

BINS = 20
FEW_VALUES, WORDS = 50, 3  # more values, of so many words on average, are text
LONGEST_VALUE = 60  # characters; a longer category is not quoted


@dataclass(frozen=True, kw_only=True)
class Binned:
    """A feature on some rows. Each condition is a span of bins, from a start to under an end.

    The bins hold the `values` of a category, or numbers between the `cuts` and then the missing.
    """

    column: str
    codes: Array
    size: int
    spans: Array  # (conditions, 2)
    is_range: Array  # for each condition, whether it takes two cuts to state
    values: Sequence[str] = ()
    cuts: Sequence[float] = ()
    is_exact: bool = False  # each bin holds one number, which is its lower cut
    lowest: float = 0.0
    is_text: bool = False

    @property
    def reach(self) -> float:
        """The share of the rows that some condition names."""
        return float(np.mean(self.codes < len(self.values))) if self.values else 1.0

    def rows(self, condition: int) -> Array:
        start, end = self.spans[condition]
        return np.asarray((self.codes >= start) & (self.codes < end))

    def condition(self, position: int) -> Condition:
        start, end = map(int, self.spans[position])
        if self.values:
            value = self.values[start]
            return Condition(
                column=self.column, value=value, words="missing" if value == MISSING else value
            )
        if start > len(self.cuts):
            return Condition(column=self.column, words="missing")
        low = self.cuts[start - 1] if start else None
        high = self.cuts[end - 1] if end <= len(self.cuts) else None
        words = self._range(low, high, is_one=self.is_exact and end - start == 1)
        return Condition(column=self.column, low=low, high=high, words=words)

    def _range(self, low: float | None, high: float | None, *, is_one: bool) -> str:
        unit = " characters" if self.is_text else ""
        if is_one:
            words = _written(self.lowest if low is None else low) + unit
        elif low is None:
            words = f"under {_written(high or 0)}{unit}"
        elif high is None:
            words = f"{_written(low)}{unit} or more"
        else:
            words = f"{_written(low)} to under {_written(high)}{unit}"
        return f"{words} long" if self.is_text else words


def _written(cut: float) -> str:
    """Four digits take no comma, as they may be a year."""
    text = number(cut, 12)
    return text.replace(",", "") if abs(cut) < 10_000 else text


def binned(column: str, feature: Feature, count: Array | None, *, is_text: bool) -> Binned | None:
    """None if the feature tells no rows apart."""
    if isinstance(feature, Factor):
        if not _are_sentences(feature.levels):
            return _of_categories(column, feature, count)
        feature, is_text = _lengths(feature), True
    numbers = np.floor(feature) if is_text else feature
    known = np.isfinite(numbers)
    distinct = np.unique(numbers[known])
    if not len(distinct) or (len(distinct) == 1 and known.all()):
        return None
    is_exact = len(distinct) <= BINS
    cuts = (
        distinct[1:]
        if is_exact
        else _round_cuts(numbers[known], None if count is None else count[known])
    )
    last = len(cuts) + 1
    spans = [own for own in combinations(range(last + 1), 2) if own != (0, last)]
    spans += [] if known.all() else [(last, last + 1)]
    starts, ends = np.array(spans).T
    return Binned(
        column=column,
        codes=np.where(known, np.searchsorted(cuts, numbers, "right"), last),
        size=last + 1,
        spans=np.array(spans),
        is_range=(starts > 0) & (ends < last) & ((ends - starts > 1) | (not is_exact)),
        cuts=cuts.tolist(),
        is_exact=is_exact,
        lowest=float(distinct[0]),
        is_text=is_text,
    )


def _are_sentences(values: Sequence[str]) -> bool:
    """For text that a file's first rows did not show to be such."""
    return len(values) > FEW_VALUES and sum(len(v.split()) for v in values) >= WORDS * len(values)


def _lengths(feature: Factor) -> Array:
    each = np.array([np.nan if value == MISSING else len(value) for value in feature.levels])
    return np.asarray(each[feature.codes])


def _round_cuts(numbers: Array, count: Array | None) -> Array:
    """Each with the fewest digits that move it past a small part of a bin's cases."""
    shares = np.arange(1, BINS) / BINS
    near = shares + np.array([[-0.3], [0], [0.3]]) / BINS
    lows, cuts, highs = quantiles(numbers, count, near.ravel()).reshape(3, -1)
    rounded = []
    for low, cut, high in zip(lows, cuts, highs, strict=True):
        shorter = (0.0, *(float(f"{cut:.{digits}g}") for digits in range(1, 7)))
        rounded.append(next((own for own in shorter if low <= own <= high), cut))
    found = np.unique(
        [*rounded, numbers[numbers > numbers.min()].min()] if cuts[0] == numbers.min() else rounded
    )
    return np.asarray(found[found > numbers.min()])


def _is_a_name(value: str, *, among: int) -> bool:
    """And so fit to quote. Among many values, a phrase may be something that a person wrote."""
    return len(value) <= LONGEST_VALUE and (among <= FEW_VALUES or len(value.split()) <= WORDS)


def _of_categories(column: str, feature: Factor, count: Array | None) -> Binned | None:
    sizes = tally(feature.codes, len(feature.levels), count)
    commonest = np.argsort(-sizes, kind="stable")[:BINS]
    named = [c for c in commonest if sizes[c] and _is_a_name(feature.levels[c], among=len(sizes))]
    if not named or np.count_nonzero(sizes) < 2:
        return None
    lookup = np.full(len(sizes), len(named))
    lookup[named] = starts = np.arange(len(named))
    return Binned(
        column=column,
        codes=lookup[feature.codes],
        size=len(named) + 1,
        spans=np.column_stack([starts, starts + 1]),
        is_range=np.zeros(len(named), bool),
        values=[feature.levels[c] for c in named],
    )


def meeting(sample: Sample, conditions: Sequence[Condition]) -> Array:
    """Whether each row meets them all."""
    met = np.ones(len(sample), bool)
    for own in conditions:
        feature = sample.features[own.column]
        if isinstance(feature, Factor):
            if own.value is not None:
                met &= feature.codes == feature.levels.index(own.value)
                continue
            feature = _lengths(feature)
        if own.low is None and own.high is None:
            met &= ~np.isfinite(feature)
        else:
            met &= np.isfinite(feature)
            met &= True if own.low is None else feature >= own.low
            met &= True if own.high is None else feature < own.high
    return met


def is_out_of_reach(feature: Feature, found: Binned | None) -> bool:
    """Whether its values are so many, or so long, that conditions name under half its rows."""
    if found:
        return found.reach < 0.5
    return isinstance(feature, Factor) and bool((feature.codes != feature.codes[0]).any())
