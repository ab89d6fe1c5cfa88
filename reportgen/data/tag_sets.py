"""Each case's set of labels as bits: from cells that name them, or from a 0 or 1 for each."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.data import tag_cells
from reportgen.data.labels import Classes
from reportgen.data.roles.chosen import TagColumns
from reportgen.data.screening import Screening
from reportgen.data.spellings import spelling
from reportgen.errors import DataError, did_you_mean, listing, shown
from reportgen.read.collectors import NO_MARK, NOT_A_MARK
from reportgen.read.contents import Column
from reportgen.read.factor import Factor
from reportgen.read.numbers import NO_VALUE
from reportgen.results import DataNote
from reportgen.stats import bits
from reportgen.stats.arrays import Array, tally
from reportgen.wording import joined, plural, quoted


@dataclass(frozen=True, kw_only=True)
class Named:
    """A column of cells. `each` has the labels of each distinct cell, or None if it is missing."""

    column: Column
    each: Sequence[Sequence[str] | None]
    remarks: Sequence[str] = ()

    @property
    def _codes(self) -> Array:
        return cells_of(self.column).codes

    @cached_property
    def uses(self) -> Counter[str]:
        found = Counter[str]()
        for labels, rows in zip(self.each, tally(self._codes, len(self.each)), strict=True):
            for label in labels or ():
                found[label] += int(rows)
        return found

    @property
    def is_missing(self) -> Array:
        return np.asarray(np.array([labels is None for labels in self.each])[self._codes])

    def respelt(self, spelt: Mapping[str, str]) -> "Named":
        meant = {label: spelt.get(spelling(label), label) for label in self.uses}
        return replace(self, each=[own and [meant[label] for label in own] for own in self.each])

    def first_among(self, labels: Collection[str]) -> Factor:
        """For each row, the first of its labels that is one of these, or else nothing."""
        firsts = [next((own for own in cell or () if own in labels), "") for cell in self.each]
        levels, codes = np.unique(np.array(firsts, object), return_inverse=True)
        return Factor(codes=codes[self._codes], levels=tuple(levels))

    def as_bits(self, classes: Classes) -> Array:
        codes = {label: self._code(label, classes) for label in self.uses}
        cells = np.repeat(np.arange(len(self.each)), [len(own or ()) for own in self.each])
        found = bits.empty(len(self.each), len(classes.names))
        bits.put_pairs(
            found, cells, np.array([codes[c] for own in self.each for c in own or ()], int)
        )
        return np.asarray(found[self._codes])

    def _code(self, label: str, classes: Classes) -> int:
        if (code := classes.find(label)) is None:
            raise self.column.error(
                int(np.argmax(np.array([label in (own or ()) for own in self.each])[self._codes])),
                f"{shown(label)} ({plural(self.uses[label], 'row')}) is not one of `classes`."
                f"{did_you_mean(label, classes.names)} Correct it, or add it to "
                f"{listing(classes.names, 10)}.",
            )
        return code

    def notes(self, classes: Classes) -> list[DataNote]:
        table, others = self.column.table, sorted(self.uses.keys() - classes.aliases.keys())
        merges = (
            f"{quoted(own)} as {quoted(classes.names[self._code(own, classes)])}" for own in others
        )
        merged = table.note("merged", f"In {quoted(self.column.name)}, read {joined(merges, 4)}.")
        return [
            *(table.note("inferred", text) for text in self.remarks),
            *([merged] if others else []),
        ]


def cells_of(column: Column) -> Factor:
    cells: Factor = column.loaded.values[column.name, "cell"]
    return cells


def named_in(column: Column, separator: str | None) -> Named:
    """Among lists a blank is missing, as no label is written []. In joined text it is no label."""
    factor, name = cells_of(column), quoted(column.name)
    is_blank = [len(cell) < 5 and spelling(cell) in NO_VALUE for cell in factor.levels]
    lists = list(map(tag_cells.listed, factor.levels))
    others = [i for i, own in enumerate(lists) if own is None and not is_blank[i]]
    if separator is None and len(others) < len(lists) - sum(is_blank) - len(others):
        for level in others:
            raise column.error(
                int(np.argmax(factor.codes == level)),
                f"{shown(factor.levels[level])} is not a list, as the other cells are. Correct it.",
            )
        return Named(column=column, each=lists)
    mark, remarks = separator or tag_cells.separator_in(factor.levels), []
    if mark and not separator:
        remarks.append(
            f"The labels in {name} are joined by {'spaces' if mark == ' ' else quoted(mark)}."
        )
    elif not mark and tag_cells.look_joined(factor.levels):
        raise column.error(
            0,
            "the labels seem to be joined by spaces. Write `tag_separator: space` or, if each cell "
            'is one label, `tag_separator: "|"`.',
        )
    if blanks := int(np.array(is_blank)[factor.codes].sum()):
        remarks.append(
            f"In {name}, {plural(blanks, 'empty cell means', 'empty cells mean')} no label."
        )
    each = [
        [] if blank else tag_cells.split(cell, mark)
        for cell, blank in zip(factor.levels, is_blank, strict=True)
    ]
    return Named(column=column, each=each, remarks=remarks)


def from_marks(
    own: TagColumns,
    rows: Screening,
    what: str,
    order_of: Callable[[int], list[int]],
    *,
    labels: int,
) -> Array:
    """`order_of` gives the label of each of so many columns."""
    if own.kind == "marks":
        columns = [(own.refs[0], marks) for marks in rows.contents[own.refs[0]].array("marks").T]
    else:
        columns = [(ref, rows.contents[ref].array("mark")) for ref in own.refs]
    found = bits.empty(len(rows.aligned(*columns[0])), labels)
    for label, (ref, marks) in zip(order_of(len(columns)), columns, strict=True):
        marks = rows.aligned(ref, marks)
        rows.refuse(
            ref,
            marks == NOT_A_MARK,
            "a value is not 0 or 1",
            fix="Correct it, or name the column as a score.",
        )
        rows.lacking(ref, marks == NO_MARK, what)
        bits.put(found, label, marks == 1)
    return found


def in_label_order(
    named: Sequence[str], classes: Classes, *, wanted: Collection[str], place: str
) -> list[int]:
    """The position of each of some labels, which must be all the `wanted` ones, once each."""
    order = [classes.require(label, place) for label in named]
    times = Counter(classes.names[code] for code in order)
    if odd := [label for label in wanted if times[label] != 1]:
        raise DataError(
            f"{place}: each label must be given exactly once, which is not so for "
            f"{listing(odd, 8)}. Add what is missing, and remove what is repeated."
        )
    return order
