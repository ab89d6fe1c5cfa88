"""A confusion matrix for any number of classes, stored by its filled cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from reportgen.stats.arrays import CHUNK, Array, combine, ratio, tally
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level
from reportgen.stats.two_by_two import DRAWS, Cells, TwoByTwo, block_draws, gamma_draws

MAX_BLOCKS = 200  # clusters are dealt into blocks, so draws cost the same for any number
EXACT_CELLS = 200  # smaller confusions than these are drawn as pooled misses and false alarms


class ClassTables(Protocol):
    """Each class, or each label, against the rest."""

    @property
    def cells(self) -> Cells: ...

    @property
    def class_rows(self) -> Array: ...

    def against_rest(self, target: int) -> TwoByTwo: ...


@dataclass(frozen=True, kw_only=True)
class Confusion:
    classes: int
    actual: Array
    predicted: Array
    rows: Array
    mass: Array
    squares: Array
    cluster_squares: Array | None = None  # (4, classes)
    blocks: Array | None = None  # (blocks, 4, classes)

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: int, design: Design) -> "Confusion":
        keys, size = combine(truth, classes, predicted, classes), classes * classes
        cells = np.arange(size)
        if size > CHUNK:
            cells, keys = np.unique(keys, return_inverse=True)
        rows = mass = squares = tally(keys, len(cells), design.count)
        if design.weight is not None:
            mass, squares = (tally(keys, len(cells), w) for w in (design.mass, design.squares))
        filled = rows > 0
        actual, guessed = np.divmod(cells[filled].astype(int), classes)
        confusion = cls(
            classes=classes,
            actual=actual,
            predicted=guessed,
            rows=rows[filled],
            mass=mass[filled],
            squares=squares[filled],
        )
        if design.cluster is None:
            return confusion
        cluster_squares, blocks = _cluster_margins(truth, predicted, classes, design)
        return replace(confusion, cluster_squares=cluster_squares, blocks=blocks)

    def matrix(self, values: Array) -> Array:
        dense = np.zeros((self.classes, self.classes))
        dense[self.actual, self.predicted] = values
        return dense

    def margins(self, values: Array) -> Array:
        """Rows tp, fn, fp and tn, each class against the rest."""
        right = self.actual == self.predicted
        tp = tally(self.actual, self.classes, values * right)
        fn = tally(self.actual, self.classes, values * ~right)
        fp = tally(self.predicted, self.classes, values * ~right)
        return np.stack([tp, fn, fp, tp[::-1] if self.classes == 2 else _remainder(tp, fn, fp)])

    @cached_property
    def _margins(self) -> tuple[Array, Array, Array]:
        squares = self.cluster_squares
        return (
            self.margins(self.rows),
            self.margins(self.mass),
            self.margins(self.squares) if squares is None else squares,
        )

    @property
    def cells(self) -> Cells:
        return Cells(*self._margins[1])

    @cached_property
    def class_rows(self) -> Array:
        """The cases of each true class, as tested."""
        return tally(self.actual, self.classes, self.rows)

    @cached_property
    def possible(self) -> Array:
        """The classes that one more case could be of: those that occur, if there is a choice."""
        occurring = np.flatnonzero(self.cells.positives)
        return occurring if len(occurring) > 1 else np.arange(self.classes)

    def against_rest(self, target: int) -> TwoByTwo:
        rows, mass, squares = (margin[:, target] for margin in self._margins)
        return TwoByTwo(
            rows=rows,
            mass=mass,
            squares=squares,
            blocks=None if self.blocks is None else self.blocks[..., target],
        )

    def correctness(self) -> TwoByTwo:
        """Right as tp and wrong as fn, for the accuracy of any number of classes."""

        def pooled(margin: Array) -> Array:
            return np.asarray(margin.sum(axis=-1) * [1, 1, 0, 0])

        rows, mass, squares = map(pooled, self._margins)
        return TwoByTwo(
            rows=rows,
            mass=mass,
            squares=squares,
            blocks=None if self.blocks is None else pooled(self.blocks),
        )

    def at(self, shares: Array) -> "Confusion":
        """The matrix at another class mix, with each class's own row of rates unchanged."""
        scale = np.nan_to_num(ratio(shares, self.cells.positives), posinf=0)[self.actual]
        return replace(self, mass=self.mass * scale, squares=self.squares * scale * scale)

    def draws(self, level: Level, shares: Array | None, *, counted: Array) -> Cells:
        """Matrices that could have produced this one, as (draws, classes) margins.

        The prior's extra case goes to one of the classes that the mask `counted` selects.
        """
        random, k = level.generator(), self.classes
        count = DRAWS // 2 if len(self.possible) <= 50 else DRAWS // 4
        errors = None
        if self.blocks is not None and shares is None:
            flat = block_draws(self.blocks[:, :3].reshape(len(self.blocks), -1), count, level)
            tp, fn, fp = flat[:, :k], flat[:, k : 2 * k], flat[:, 2 * k :]
        else:
            tp, errors = self._cell_draws(count, random)
            fn = errors.misses()
        each, extras = np.arange(count), self._extra_cases(count, random, counted)
        for actual, guessed, size in extras:
            tp[each, actual] += size * (actual == guessed)
            fn[each, actual] += size * (actual != guessed)
        scale = (
            np.ones_like(tp) if shares is None else np.nan_to_num(ratio(shares, tp + fn), posinf=0)
        )
        if errors is not None:
            fp = errors.false_alarms(scale)
        for actual, guessed, size in extras:
            fp[each, guessed] += size * (actual != guessed) * scale[each, actual]
        tp, fn = tp * scale, fn * scale
        return Cells(tp=tp, fn=fn, fp=fp, tn=_remainder(tp, fn, fp))

    def _extra_cases(
        self, count: int, random: np.random.Generator, counted: Array
    ) -> list[tuple[Array, Array, Array]]:
        """The prior, as (actual, predicted, size) for each draw.

        One case for the whole matrix, right or wrong by the toss of a coin and most often in a
        rare class: one for every class would swamp a matrix of many. The more uneven the classes,
        the more often a rare one also gets a false alarm.
        """
        k, (_, mass, squares) = self.classes, self._margins
        sizes = self.cells.positives
        unit = np.nan_to_num(ratio(squares[:2].sum(axis=0), sizes))
        if self.blocks is not None:
            unit = np.minimum(unit, np.nanmin(ratio(squares, mass)) * 2)
        need = np.nan_to_num(ratio(unit, sizes)) * counted
        rare, alarmed = random.choice(k, (2, count), p=need / need.sum())
        common = random.choice(k, count, p=sizes / sizes.sum())
        options = self.possible
        away = random.integers(1, len(options), count) * (random.random(count) < 0.5)
        guessed = options[(np.searchsorted(options, rare) + away) % len(options)]
        uneven = random.random(count) < (1 - need[need > 0].min() / need.max()) / 2
        first, second = random.standard_exponential((2, count))
        return [
            (rare, guessed, first * unit[rare]),
            (common, alarmed, second * uneven * unit[common]),
        ]

    def _cell_draws(self, count: int, random: np.random.Generator) -> tuple[Array, "_Errors"]:
        k, squares = self.classes, self.squares
        if self.cluster_squares is not None:
            effect = ratio(self.cluster_squares[:2], self.margins(self.squares)[:2])
            squares = squares * effect[(self.actual != self.predicted).astype(int), self.actual]
        wrong = np.flatnonzero(self.actual != self.predicted)
        wrong = wrong[np.argsort(-self.mass[wrong], kind="stable")]
        exact, pooled = np.split(wrong, [max(EXACT_CELLS, 2 * len(self.possible))])

        def by(classes: Array, cells: Array) -> Array:
            mass, square = (tally(classes[cells], k, v[cells]) for v in (self.mass, squares))
            return gamma_draws(mass, square, count, random)

        right = by(self.actual, np.flatnonzero(self.actual == self.predicted))
        return right, _Errors(
            actual=self.actual[exact],
            predicted=self.predicted[exact],
            cells=gamma_draws(self.mass[exact], squares[exact], count, random),
            other_misses=by(self.actual, pooled),
            other_alarms=by(self.predicted, pooled),
        )


@dataclass(frozen=True, kw_only=True)
class _Errors:
    """Draws of the mistakes: the largest confusions cell by cell, the others pooled."""

    actual: Array
    predicted: Array
    cells: Array
    other_misses: Array
    other_alarms: Array

    def misses(self) -> Array:
        return _added(self.other_misses.copy("K"), self.actual, self.cells)

    def false_alarms(self, scale: Array) -> Array:
        pooled = ratio((self.other_misses * scale).sum(axis=1), self.other_alarms.sum(axis=1))
        total = self.other_alarms * np.nan_to_num(pooled)[:, None]
        return _added(total, self.predicted, self.cells * scale[:, self.actual])


def _added(total: Array, classes: Array, cells: Array) -> Array:
    for target, draws in zip(classes, cells.T, strict=True):
        total[:, target] += draws
    return total


def _remainder(tp: Array, fn: Array, fp: Array) -> Array:
    total = (tp + fn).sum(axis=-1, keepdims=True)
    rest = total - tp - fn - fp
    return np.where(rest > total * 1e-15, rest, 0)


def _cluster_margins(truth: Array, predicted: Array, k: int, design: Design) -> tuple[Array, Array]:
    assert design.cluster is not None
    right = truth == predicted
    mass = np.ones(len(truth)) if design.mass is None else design.mass
    count = min(design.clusters, MAX_BLOCKS)
    parts = [(truth, mass * right), (truth, mass * ~right), (predicted, mass * ~right)]

    def by(units: Array, size: int) -> list[Array]:
        return [tally(combine(units, size, c, k), size * k, m).reshape(size, k) for c, m in parts]

    def squared(classes: Array, values: Array) -> Array:
        assert design.cluster is not None
        keys, inverse = np.unique(
            combine(design.cluster, design.clusters, classes, k), return_inverse=True
        )
        return tally(keys % k, k, tally(inverse, len(keys), values) ** 2)

    tp, fn, fp = by(design.cluster % count, count)
    tn = _remainder(tp, fn, fp)
    squares = [squared(classes, values) for classes, values in parts]
    # True negatives only ever need a typical size: their share of an average cluster.
    totals = design.cluster_totals(np.ones(len(truth)))
    rest = (tn.sum(axis=0) / totals.sum()) ** 2 * (totals**2).sum()
    squares.append(squares[0][::-1] if k == 2 else np.maximum(rest, tn.sum(axis=0) * mass.min()))
    return np.stack(squares), np.stack([tp, fn, fp, tn], axis=1)
