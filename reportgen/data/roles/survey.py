"""What a table's first rows show each column to hold."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.data.spellings import are_codes, meaning, spelling, tidy
from reportgen.read.factor import Factor
from reportgen.read.header import UNNAMED
from reportgen.read.numbers import NO_VALUE
from reportgen.read.table import Table
from reportgen.stats.arrays import Array

SMALL_TABLE = 20  # in fewer rows, any column may happen to be unique
OVERSHOOT = 1e-4  # how far past 0 or 1 arithmetic may take a probability; fastText adds 1e-5


def head_numbers(table: Table, name: str) -> Array:
    """The column's first values as numbers, NaN where they are not."""
    parser = table.parser()
    parser.usual = parser.usual or "."
    return parser(table.head[name])


def alike(first: Collection[str], second: Collection[str]) -> bool:
    """Whether two sets of label meanings could be of one task. Codes prove less than words."""
    shared, together = set(first) & set(second), {*first, *second}
    mostly_shared = len(shared) > len(together) / 2 or len(together) <= 2
    return bool(shared) and (mostly_shared or not are_codes(shared))


class Survey:
    """A column is looked at when it is first asked about, since a table can have thousands."""

    def __init__(self, table: Table) -> None:
        self.table, self.rows = table, table.head.height
        self._numbers: dict[str, Array] = {}
        self._factors: dict[str, Factor] = {}

    def numbers(self, name: str) -> Array:
        if name not in self._numbers:
            has_digits = self.table.head[name].str.contains(r"\d").any()
            self._numbers[name] = (
                head_numbers(self.table, name) if has_digits else np.full(self.rows, np.nan)
            )
        return self._numbers[name]

    def factor(self, name: str) -> Factor:
        if name not in self._factors:
            text = self.table.head[name].fill_null("")
            levels = text.unique(maintain_order=True)
            codes = text.cast(pl.Enum(levels)).to_physical().to_numpy()
            self._factors[name] = Factor(codes=codes, levels=tuple(levels))
        return self._factors[name]

    def labels(self, name: str) -> Counter[str]:
        """The rows of each label that is not missing."""
        factor, found = self.factor(name), Counter[str]()
        for level, rows in zip(factor.levels, np.bincount(factor.codes), strict=True):
            if spelling(level) not in NO_VALUE:
                found[tidy(level)] += int(rows)
        return found

    def meanings(self, name: str) -> set[str]:
        return set(map(meaning, self.labels(name)))

    def row_meanings(self, name: str) -> Array:
        factor = self.factor(name)
        return np.array([meaning(level) for level in factor.levels], object)[factor.codes]

    def same_labels(self, first: str, second: str) -> bool:
        return bool(np.array_equal(self.row_meanings(first), self.row_meanings(second)))

    def renames(self, first: str, second: str) -> bool:
        """Whether each label of one column always stands beside the same label of the other."""
        columns = self.table.head.select(first, second)
        return columns.n_unique() == columns[first].n_unique() == columns[second].n_unique()

    def _finite(self, name: str) -> Array:
        """The column's numbers, or none if it is mostly something else."""
        values = self.numbers(name)
        values = values[np.isfinite(values)]
        filled = self.table.head[name].replace("", None).count()
        return values if len(values) >= filled / 2 else values[:0]

    def holds_fractions(self, name: str, labels: Collection[str] = ()) -> bool:
        """Whether it holds numbers that are not all whole, and are not class codes such as 2.1."""
        if not (self._finite(name) % 1).any():
            return False
        if are_codes(labels):
            return True
        uses = self.labels(name)
        return sum(n for label, n in uses.items() if meaning(label) in labels) < uses.total() / 2

    def holds_probabilities(self, name: str) -> bool:
        values = self._finite(name)
        return bool(len(values) and values.min() >= -OVERSHOOT and values.max() <= 1 + OVERSHOOT)

    def holds_lists(self, name: str) -> bool:
        return bool(self.table.head[name].str.contains(r"^[\[({].*[\d.][,; ]").any())

    def is_key(self, name: str) -> bool:
        unique = self.rows > 2 and self.table.head[name].n_unique() == self.rows
        return unique and not self.holds_fractions(name)

    def numbers_rows(self, name: str) -> bool:
        """Whether it counts the rows off, as the "Obs" of SAS does."""
        return self.rows > SMALL_TABLE and bool((np.diff(self.numbers(name)) == 1).all())

    @cached_property
    def label_columns(self) -> list[str]:
        """Those whose values recur, as labels do."""
        most = max(self.rows / 2, SMALL_TABLE)
        return [
            column.name
            for column in self.table.head
            if column.n_unique() <= most
            and not (self.holds_fractions(column.name) or self.holds_lists(column.name))
            and self.labels(column.name)
            and not (column.name.startswith(UNNAMED) and self.is_key(column.name))
        ]


def common_key(first: Survey, second: Survey) -> str | None:
    """A column that tells rows apart in both files, which a match by line would ignore."""
    if first.table.headless or second.table.headless or first is second:
        return None
    for name in first.table.names:
        other = second.table.find(name)
        if not (other and first.is_key(name) and second.is_key(other)):
            continue
        # Unnamed row numbers may have been reset in one file.
        same_values = set(first.table.head[name]) == set(second.table.head[other])
        if same_values or not name.startswith(UNNAMED):
            return name
    return None


def looks_aggregated(survey: Survey, count: str, used: Collection[str]) -> bool:
    """No row twice, and no column besides those `used` that could be an id."""
    others = survey.table.head.drop(count)
    spare = (n for n in others.columns if n not in used and not n.startswith(UNNAMED))
    keyed = others.height > SMALL_TABLE and any(survey.is_key(name) for name in spare)
    return not keyed and not others.is_duplicated().any()
