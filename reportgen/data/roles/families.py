"""Columns that go together, one for each class: scores, or one-hot labels."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from reportgen.data.roles import names
from reportgen.data.roles.evidence import FEWEST_TO_TELL, ROUNDING, label_of_highest
from reportgen.data.roles.survey import Survey
from reportgen.data.spellings import meaning
from reportgen.stats.arrays import Array

LOOSEST_SUM = 0.05
ODD_ROWS = 0.02  # the share of rows that may fail to add up; each is refused later, with its line

Vocabularies: TypeAlias = Sequence[set[str]]  # sets of label meanings, each perhaps the classes


@dataclass(frozen=True, kw_only=True)
class Family:
    """`stem` is what the names share, as "P_y" of P_y0 and P_y1."""

    columns: list[str]
    classes: list[str] | None = None  # None where nothing says which class each is for
    stem: str = ""

    @property
    def by_class(self) -> dict[str, str] | list[str]:
        return dict(zip(self.classes, self.columns, strict=True)) if self.classes else self.columns


def sum_tolerance(classes: int) -> float:
    return min(ROUNDING * classes, LOOSEST_SUM) + 1e-9


def score_families(survey: Survey, free: Sequence[str], known: Vocabularies) -> list[Family]:
    """The sets of scores among the `free` columns."""
    if unpacked := _unpacked(survey, free, known):
        return unpacked
    named = [] if survey.table.headless else _named_after_classes(free, set().union(*known))
    # Bare class names may be only those of the first rows, so their sum gets the first word.
    taken = {name for f in named if f.stem and len(f.columns) > 1 for name in f.columns}
    rest = [name for name in free if name not in taken]
    summing = [
        _named(run, survey, rest, known)
        for run in _adding_up(survey, rest)
        if any(map(survey.holds_fractions, run))
    ]
    taken = {name for family in summing for name in family.columns}
    found = summing + [family for family in named if taken.isdisjoint(family.columns)]
    # Of logits and probabilities, the probabilities say more.
    return [f for f in found if all(map(survey.holds_probabilities, f.columns))] or found


def _unpacked(survey: Survey, free: Sequence[str], known: Vocabularies) -> list[Family]:
    """Scores that shared a cell go together, whatever scale they are on."""
    labels = set().union(*known)
    return [
        Family(
            columns=list(by_class.values()),
            classes=None if labels.isdisjoint(map(meaning, by_class)) else list(by_class),
        )
        for by_class in survey.table.parts[0].score_sets
        if set(by_class.values()) <= set(free)
    ]


def one_hot_families(survey: Survey, free: Sequence[str], known: Vocabularies) -> list[Family]:
    whole = [name for name in free if survey.meanings(name) <= {"0", "1"}]
    return [_named(run, survey, whole, known) for run in _adding_up(survey, whole)]


def possible_classes(columns: Sequence[str]) -> list[set[str]]:
    """The meanings of the names: whole, and less the first word that they share."""
    stem = re.match(r".*[\W_]", os.path.commonprefix(columns))  # noqa: RUF071 (letters, not paths)
    starts = {0, stem.end() if stem else 0}
    return [{meaning(name[start:]) for name in columns} for start in starts]


def _named_after_classes(free: Sequence[str], labels: Collection[str]) -> list[Family]:
    """Columns such as p_cat and p_dog, or cat and dog, whatever scale they are on."""
    groups: dict[str, dict[str, str]] = {}
    for name in free:
        label = names.class_in_name(name) or name
        if names.is_usual(name, "prediction") and meaning(label) not in labels:
            continue  # tidymodels' .pred_class stands beside .pred_cat and .pred_dog
        if label != name or meaning(name) in labels:
            groups.setdefault(name[: name.rindex(label)], {})[label] = name
    return [
        Family(columns=list(group.values()), classes=list(group), stem=stem)
        for stem, group in groups.items()
        if (len(group) > 1 or stem)
        and len(set(labels) & set(map(meaning, group))) >= min(2, len(group), len(labels) or 1)
    ]


def _adding_up(survey: Survey, free: Sequence[str]) -> list[list[str]]:
    """Runs of columns from 0 to 1 that add up to 1 in each row. Other columns may lie between."""
    unit = [n for n in free if survey.holds_probabilities(n) and np.nanmax(survey.numbers(n)) > 0]
    if len(unit) < 2:
        return []
    values = np.column_stack([survey.numbers(name) for name in unit])
    totals = np.pad(np.nan_to_num(values).cumsum(axis=1), ((0, 0), (1, 0)))
    runs, start = [], 0
    while start < len(unit) - 1:
        end = _end_of_run(values, totals, start)
        if end:
            runs.append(unit[start:end])
        start = end or start + 1
    return runs


def _end_of_run(values: Array, totals: Array, start: int) -> int | None:
    """The end that fits best: a rare class's column adds less than rounding may."""
    best, least = None, np.inf
    for end in range(start + 2, values.shape[1] + 1):
        sums, tolerance = totals[:, end] - totals[:, start], sum_tolerance(end - start)
        if sums.mean() > 1 + LOOSEST_SUM:
            break
        if np.median(sums) < 1 - tolerance:
            continue
        misses = np.abs(sums - 1)[np.isfinite(values[:, start:end]).all(axis=1)]
        if len(misses) and (misses > tolerance).mean() <= ODD_ROWS and misses.mean() < least:
            best, least = end, misses.mean()
    return best


def _named(run: list[str], survey: Survey, free: Sequence[str], known: Vocabularies) -> Family:
    """The run with the class in each name, if cutting off what the names share leaves labels."""
    if survey.table.headless:
        return Family(columns=[n for n in free if n in run or _only_zeros(survey, n)])
    prefix = os.path.commonprefix(run)  # noqa: RUF071 (letters, not paths)
    suffix = os.path.commonprefix([name[len(prefix) :][::-1] for name in run])[::-1]  # noqa: RUF071

    def cut(columns: Sequence[str], before: str, after: str) -> list[str]:
        return [name[len(before) : len(name) - len(after)] for name in columns]

    def fit(affixes: tuple[str, str]) -> int:
        """The classes that a vocabulary confirms, if it lacks some or has more, but not both."""
        classes = set(map(meaning, cut(run, *affixes)))
        nested = (labels for labels in known if labels <= classes or classes <= labels)
        return max((len(labels & classes) for labels in nested), default=0)

    befores = [prefix[:length] for length in range(len(prefix) + 1)]
    afters = [suffix[start:] for start in range(len(suffix), -1, -1)]
    before, after = max(product(befores, afters), key=fit)
    if not fit((before, after)):
        return Family(columns=run, stem=prefix + suffix)
    # A class may have only zeros in the first rows.
    columns = [
        name
        for name in free
        if name in run
        or (name.startswith(before) and name.endswith(after) and _only_zeros(survey, name))
    ]
    return Family(columns=columns, classes=cut(columns, before, after), stem=before + after)


def _only_zeros(survey: Survey, name: str) -> bool:
    return bool((survey.numbers(name) == 0).all())


def named_by_predictions(
    family: Family, survey: Survey, prediction: str, labels: Collection[str]
) -> Family:
    """The family with each column's class taken from what is predicted where it is the highest.

    `labels` are those of the truth, as written. One class that is never predicted is what is left.
    """
    scores = np.column_stack([survey.numbers(name) for name in family.columns])
    found = label_of_highest(survey.factor(prediction), scores)
    if not found or survey.rows < FEWEST_TO_TELL:
        return family
    open_columns = [i for i in range(len(family.columns)) if i not in found]
    seen = set(map(meaning, found.values()))
    open_labels = [label for label in labels if meaning(label) not in seen]
    if len(open_columns) == len(open_labels) == 1:
        found[open_columns[0]] = open_labels[0]
    elif open_columns:
        return family
    return Family(
        columns=family.columns, classes=[found[i] for i in sorted(found)], stem=family.stem
    )
