"""Columns that describe cases: slices, which become groups, and features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from reportgen.data.roles.survey import head_numbers
from reportgen.data.sample import MISSING, Feature
from reportgen.data.spellings import commonest, natural_order, spelling, tidy
from reportgen.errors import DataError, shown
from reportgen.read.contents import Column, Contents
from reportgen.read.factor import Factor
from reportgen.read.numbers import NO_VALUE, Ambiguous
from reportgen.read.table import Ref, Request
from reportgen.results import DataNote
from reportgen.stats.arrays import Array, code_type, quantiles, tally
from reportgen.wording import joined, number, quoted

MAX_SLICE_VALUES = 1000
BINNED_ABOVE = 20
FIFTHS = np.arange(1, 5) / 5
MANY_NUMBERS = 200  # in the first rows: enough to read the column as numbers straight away
# A column is text if most cells differ and have several words, or if many are whole sentences.
FEW_CATEGORIES, MOST_CATEGORIES, SENTENCE = 12, 30, 6
PADDED = re.compile(r"0\d")


@dataclass(frozen=True, kw_only=True)
class Attribute:
    """A slice or feature column. `bins` is the spec's: cut points, "none" or unset."""

    ref: Ref
    bins: Sequence[float] | str | None = None
    is_text: bool = False

    @cached_property
    def continuous(self) -> bool:
        """Whether the first rows hold so many numbers that the column is loaded as numbers."""
        table, name = self.ref
        text = table.head[name].drop_nulls()
        text = text.filter(~text.str.to_lowercase().is_in(NO_VALUE))
        if self.bins == "none" or text.n_unique() < MANY_NUMBERS:
            return False
        if text.str.contains("^" + PADDED.pattern).any():
            return False
        return bool(np.isfinite(head_numbers(table, name)).sum() == len(text))

    @property
    def request(self) -> Request:
        if self.is_text:
            return Request(self.ref, "prose")
        return Request(self.ref, "number" if self.continuous else "label")


def holds_prose(ref: Ref) -> bool:
    """Whether the first rows hold what people wrote, and not the names of some categories."""
    cells = ref.table.head[ref.name].drop_nulls().unique()
    words = cells.str.count_matches(r"\pL{2,}|\p{Han}").to_numpy()
    if not len(cells) or words.mean() < 2:
        return False
    is_varied = len(cells) > max(MOST_CATEGORIES, ref.table.head.height / 2)
    return is_varied or bool(words.mean() >= SENTENCE and len(cells) > FEW_CATEGORIES)


def feature(attribute: Attribute, contents: Contents) -> tuple[Feature, list[DataNote]]:
    column = contents[attribute.ref]
    if attribute.is_text:
        text = (
            f"{quoted(column.name)} holds text, so its length is examined and none of it is quoted."
        )
        return column.array("prose"), [column.table.note("inferred", text)]
    numbers = _numbers(attribute, column)
    return merged(column) if numbers is None else (numbers, [])


def slice_groups(
    attribute: Attribute, contents: Contents, count: Array | None
) -> tuple[Factor, list[DataNote]]:
    """`count` gives the cases in each row, so that ranges hold about as many cases each."""
    column = contents[attribute.ref]
    cuts = None if isinstance(attribute.bins, str) else attribute.bins
    few = not attribute.continuous and len(column.labels.levels) <= BINNED_ABOVE
    as_written = attribute.bins == "none" or (few and not cuts)
    numbers = None if as_written else _numbers(attribute, column)
    if numbers is None:
        if cuts:
            raise column.error(0, "`bins` has cut points, but the column holds text. Remove them.")
        factor, notes = merged(column)
        if len(factor.levels) > MAX_SLICE_VALUES:
            raise column.error(
                0,
                f"{len(factor.levels):,} different values are too many for a slice; the limit "
                f"is {MAX_SLICE_VALUES:,}. Group them first.",
            )
        return factor, notes
    if cuts:
        return _binned(numbers, np.unique(cuts)), []
    known = ~np.isnan(numbers)
    fifths = _fifths(numbers[known], None if count is None else count[known])
    text = (
        f"{quoted(column.name)} holds numbers, so it is cut into ranges of about equal size. Its "
        "bins can be set, or set to none."
    )
    return _binned(numbers, fifths), [column.table.note("inferred", text)]


def _numbers(attribute: Attribute, column: Column) -> Array | None:
    """The column as numbers, if that is all it holds. Codes with leading zeros are text."""
    if attribute.continuous:
        values = column.array("number")
        if gaps := np.flatnonzero(~np.isfinite(values)).tolist():
            for row, text in zip(gaps, column.written(gaps), strict=True):
                if spelling(text) not in NO_VALUE:
                    raise _not_a_number(column, row, text)
        return values
    factor = column.labels
    if any(PADDED.match(level) for level in factor.levels):
        return None
    try:
        parsed = column.table.parser()(pl.Series(factor.levels, dtype=pl.String))
    except Ambiguous as error:
        raise column.error(int(np.argmax(factor.codes == error.row)), error.message) from None
    blank = np.array([spelling(level) in NO_VALUE for level in factor.levels])
    odd = ~(np.isfinite(parsed) | blank)
    if 0 < odd.sum() <= np.isfinite(parsed).sum() / BINNED_ABOVE:
        row = int(odd[factor.codes].argmax())
        raise _not_a_number(column, row, factor.levels[factor.codes[row]])
    if blank.all() or odd.any():
        return None
    return np.asarray(parsed[factor.codes])


def _not_a_number(column: Column, row: int, text: str) -> DataError:
    fix = "Correct it or leave it empty; for a slice of codes, set its `bins` to none."
    return column.error(row, f"{shown(text)} is not a number, as the others are. {fix}")


def _fifths(numbers: Array, count: Array | None) -> Array:
    """Round cuts that leave about a fifth of the cases in each range, and some in the first."""
    cuts = np.unique(quantiles(numbers, None if count is None else np.fmax(count, 1e-9), FIFTHS))
    rounded = np.unique([float(f"{cut:.3g}") for cut in cuts])
    cuts = (rounded if len(rounded) == len(cuts) else cuts).clip(numbers.min())
    above = numbers[numbers > numbers.min()].min(initial=np.inf, keepdims=True)
    return np.asarray(cuts[cuts > numbers.min()] if cuts[-1] > numbers.min() else above)


def _binned(numbers: Array, cuts: Array) -> Factor:
    shown_cuts = [number(cut, 12) for cut in cuts]
    levels = [
        f"under {shown_cuts[0]}",
        *(f"{a} to under {b}" for a, b in pairwise(shown_cuts)),
        f"{shown_cuts[-1]} or more",
        MISSING,
    ]
    codes = np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(cuts, numbers, "right"))
    return Factor(codes=codes.astype(code_type(len(levels))), levels=tuple(levels))


def merged(column: Column) -> tuple[Factor, list[DataNote]]:
    """The column's values in natural order, with spellings of one value merged."""
    raw, notes = column.labels, []
    spellings: dict[str, dict[str, float]] = {}
    for level, count in zip(raw.levels, tally(raw.codes, len(raw.levels)), strict=True):
        uses = spellings.setdefault(spelling(level or MISSING), {})
        uses[tidy(level) or MISSING] = uses.get(tidy(level) or MISSING, 0) + count
    names = {key: commonest(uses) for key, uses in spellings.items()}
    if varied := [quoted(names[key]) for key, uses in sorted(spellings.items()) if len(uses) > 1]:
        text = (
            f"In {quoted(column.name)}, spellings of {joined(varied)} that differ only in case are "
            "read as one."
        )
        notes.append(column.table.note("merged", text))
    levels = sorted(names.values(), key=lambda name: (name == MISSING, natural_order(name)))
    position = {name: i for i, name in enumerate(levels)}
    lookup = np.array(
        [position[names[spelling(level or MISSING)]] for level in raw.levels],
        code_type(len(levels)),
    )
    return Factor(codes=lookup[raw.codes], levels=tuple(levels)), notes
