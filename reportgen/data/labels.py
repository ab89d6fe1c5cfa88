"""Settle the classes, the spellings that mean each, and the positive one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.data.spellings import (
    INTEGER,
    TRUTH_VALUES,
    commonest,
    natural_order,
    spelling,
    tidy,
    unwrapped,
)
from reportgen.errors import DataError, did_you_mean, listing, shown
from reportgen.read.contents import Column
from reportgen.read.factor import Factor
from reportgen.read.numbers import NO_VALUE
from reportgen.results import DataNote, Task
from reportgen.spec.model import MAX_CLASSES
from reportgen.spec.yaml_text import as_yaml
from reportgen.stats.arrays import Array, code_type, tally
from reportgen.wording import joined, plural, quoted

OPPOSITES = {"0": "1", "false": "true", "no": "yes", "1": "0", "true": "false", "yes": "no"}


@dataclass(frozen=True, kw_only=True)
class LabelColumn:
    column: Column
    is_truth: bool
    ignored: Array | None = field(default=None, compare=False)  # rows whose labels do not count
    unanswered: Array | None = field(default=None, compare=False)  # rows that are no answer
    outside: Factor | None = field(default=None, compare=False)  # as in a Sample

    @cached_property
    def uses(self) -> dict[str, int]:
        """The rows of each label that is not blank."""
        factor = self.column.labels
        codes = factor.codes if self.ignored is None else factor.codes[~self.ignored]
        counts = zip(factor.levels, tally(codes, len(factor.levels)), strict=True)
        return {level: int(n) for level, n in counts if n and tidy(level)}


def label_error(column: Column, label: str, message: str) -> DataError:
    """At the label's first row."""
    factor = column.labels
    return column.error(int(np.argmax(factor.codes == factor.levels.index(label))), message)


@dataclass(frozen=True, kw_only=True)
class Classes:
    """`aliases` maps each accepted way to write a class to its name."""

    names: tuple[str, ...]
    aliases: dict[str, str]

    @property
    def task(self) -> Task:
        return Task.of(len(self.names))

    def _names_by(self, likeness: Callable[[str], str]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for alias, name in self.aliases.items():
            found.setdefault(likeness(alias), set()).add(name)
        return found

    @cached_property
    def _loose(self) -> dict[str, set[str]]:
        return self._names_by(spelling)

    @cached_property
    def _unwrapped(self) -> dict[str, set[str]]:
        return self._names_by(unwrapped)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def find(self, label: str) -> int | None:
        key = unwrapped(label)
        fits = {self.aliases[label]} if label in self.aliases else self._loose.get(spelling(label))
        fits = fits or self._unwrapped.get(key)
        if fits is None and key in TRUTH_VALUES and self.task is Task.BINARY:
            fits = {
                n
                for k, names in self._unwrapped.items()
                if TRUTH_VALUES.get(k) == TRUTH_VALUES[key]
                for n in names
            }
        return self._positions[next(iter(fits))] if fits and len(fits) == 1 else None

    def require(self, label: str, place: str) -> int:
        if (found := self.find(label)) is None:
            raise DataError(
                f"{place}: {shown(label)} is not a class.{did_you_mean(label, self.names)} "
                f"The classes are {listing(self.names)}; list them under `classes` if one has no "
                "cases."
            )
        return found

    def codes(self, labels: LabelColumn) -> Array:
        """Each row's class; one past the last where the label is missing or ignored."""
        factor, missing = labels.column.labels, len(self.names)
        found = [self.find(level) for level in factor.levels]
        for level, code in zip(factor.levels, found, strict=True):
            if code is None and spelling(level) not in NO_VALUE and level in labels.uses:
                other = f"If it is no answer, write `no_answer: {as_yaml([tidy(level)])}`."
                if labels.is_truth:
                    other = f"To drop such rows, write `ignore_labels: {as_yaml([tidy(level)])}`."
                raise label_error(
                    labels.column,
                    level,
                    f"{shown(level)} ({plural(labels.uses[level], 'row')}) is not one of `classes`."
                    f"{did_you_mean(level, self.names)} Correct it, or add it to "
                    f"{listing(self.names, 10)}. {other}",
                )
        lookup = np.array([missing if code is None else code for code in found], code_type(missing))
        return np.asarray(lookup[factor.codes])

    def merges(self, column: Column) -> list[DataNote]:
        """A note on the labels that `codes` takes for other spellings of a class, if any."""
        spellings: dict[int, list[str]] = {}
        for level in column.labels.levels:
            if level not in self.aliases and (code := self.find(level)) is not None:
                spellings.setdefault(code, []).append(level)
        merges = [
            f"{joined(map(quoted, sorted(others)), 3)} as {quoted(self.names[code])}"
            for code, others in sorted(spellings.items())
        ]
        text = f"In {quoted(column.name)}, read {joined(merges, 4)}."
        return [column.table.note("merged", text)] if merges else []

    def positive_last(self, positive: int) -> "Classes":
        return Classes(names=(self.names[1 - positive], self.names[positive]), aliases=self.aliases)


def declared(classes: Sequence[str] | Mapping[str, str]) -> Classes:
    codes = dict(classes) if isinstance(classes, Mapping) else {name: name for name in classes}
    names = tuple(dict.fromkeys(codes.values()))
    return Classes(names=names, aliases={name: name for name in names} | codes)


def discovered(columns: Sequence[LabelColumn], named: Iterable[str]) -> Classes:
    """The classes in the data or `named` in the spec, each in its commonest spelling."""
    uses: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for column in columns:
        _check_count(column)
        for level, count in column.uses.items():
            uses[column.is_truth][tidy(level)] += count
    keys = {unwrapped(label) for side in uses.values() for label in side}
    real = keys - set(NO_VALUE)
    # "NA" is a name like any other, except among numbers or true and false.
    coded = bool(real) and all(key in TRUTH_VALUES or INTEGER.fullmatch(key) for key in real)
    boolean = real <= TRUTH_VALUES.keys()
    groups: dict[str, dict[str, float]] = {}
    for side in (uses[True], uses[False], Counter(map(tidy, named))):
        known = set(groups)
        for label, count in side.items():
            key = unwrapped(label)
            key = TRUTH_VALUES.get(key, key) if boolean else key
            if key not in known and not (coded and key in NO_VALUE):
                groups.setdefault(key, {})[label] = count
    names = [commonest(group) for group in groups.values()]
    if len(names) == 1 and (opposite := OPPOSITES.get(spelling(names[0]))):
        alike = opposite.title() if names[0].istitle() else opposite
        names.append(opposite.upper() if names[0].isupper() else alike)
    if not 2 <= len(names) <= MAX_CLASSES:
        found = f"only the label {listing(names)}" if len(names) == 1 else f"{len(names):,} labels"
        raise DataError(
            f"{columns[0].column.table.label}: the data holds {found}, and a review needs 2 to "
            f"{MAX_CLASSES:,} classes. Check the columns, or list the classes, as in `classes: "
            "[genuine, fraud]`."
        )
    return declared(sorted(names, key=natural_order))


def _check_count(labels: LabelColumn) -> None:
    if len(labels.uses) > MAX_CLASSES and len(set(map(spelling, labels.uses))) > MAX_CLASSES:
        raise labels.column.error(
            0,
            f"there are {len(labels.uses):,} different labels; the limit is {MAX_CLASSES:,} "
            "classes. If they are scores, name the column under `columns.score`; if a case can "
            "have several labels, write `task: multilabel`.",
        )


def check_vocabulary(
    truth: LabelColumn, prediction: LabelColumn, classes: Classes
) -> list[DataNote]:
    """Refuses predictions written in other words than the truth, which would all count as wrong."""

    def names_in(labels: LabelColumn) -> list[str]:
        codes = {code for label in labels.uses if (code := classes.find(label)) is not None}
        return [classes.names[code] for code in sorted(codes)]

    def all_numbers(names: Iterable[str]) -> bool:
        return all(INTEGER.fullmatch(unwrapped(name)) for name in names)

    actual, predicted = names_in(truth), names_in(prediction)
    true_names = set(actual)
    extra = [name for name in predicted if name not in true_names]
    if not extra:
        return []
    if extra == predicted and len(actual) + len(predicted) > 2:
        codes, names = (predicted, actual) if all_numbers(predicted) else (actual, predicted)
        pairs = ", ".join(f"{as_yaml(code)}: NAME" for code in codes[:4])
        raise prediction.column.error(
            0,
            f"the predictions ({listing(predicted, 6)}) share no label with the truth "
            f"({listing(actual, 6)}). Say which is which: write `classes: {{{pairs}}}`, each NAME "
            f"one of {listing(names, 6)}.",
        )
    unpredicted = _values(name for name in actual if name not in predicted)
    recoded = len(actual) == len(predicted) and all_numbers(actual + predicted)
    if recoded or unpredicted & _values(extra):
        raise prediction.column.error(
            0,
            f"the predictions ({listing(predicted, 6)}) seem to be coded differently from the "
            f"truth ({listing(actual, 6)}). Recode one, or list every class under `classes` if "
            "they are right.",
        )
    text = f"Predicted, but never true: {joined(map(quoted, extra))}."
    return [prediction.column.table.note("inferred", text)]


def _values(names: Iterable[str]) -> set[float]:
    """The labels that are numbers, so that "01" and "1", or "2.50" and "2.5", are seen to clash."""
    keys = map(unwrapped, names)
    return {float(key.replace(",", ".")) for key in keys if re.fullmatch(r"-?\d+([.,]\d+)?", key)}


def check_last_line(labels: LabelColumn) -> None:
    """Refuses a last label that is a total, or that was cut short with its file."""
    column = labels.column
    last = column.labels.levels[column.labels.codes[-1]]
    if labels.uses.get(last) != 1:
        return
    if spelling(last) in ("total", "totals", "grand total", "sum"):
        raise label_error(
            column,
            last,
            f"{shown(last)} looks like a summary line. Remove it, or list it under `classes` if "
            "it is one.",
        )
    at_end = column.loaded.ends_mid_line and column.name == column.table.names[-1]
    longer = (other for other in labels.uses if other.startswith(last))
    if (
        at_end
        and not last.isdecimal()
        and any(spelling(other) != spelling(last) for other in longer)
    ):
        raise label_error(
            column,
            last,
            f"the file stops in mid-line at {shown(last)}, so it seems cut short. "
            "Export it again, or end the line if the label is right.",
        )
