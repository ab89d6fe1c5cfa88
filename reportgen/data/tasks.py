"""The kind of task: as the spec states it, and as the labels suggest where it states none."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from reportgen.data import labels, tag_cells
from reportgen.data.labels import Classes, LabelColumn
from reportgen.data.sample import Sample
from reportgen.data.spellings import spelling
from reportgen.errors import DataError, listing, shown
from reportgen.results import DataNote, Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import MAX_CLASSES
from reportgen.spec.yaml_text import as_yaml
from reportgen.stats import significance
from reportgen.stats.arrays import dot
from reportgen.stats.confusion import Confusion
from reportgen.stats.design import Design
from reportgen.wording import joined, quoted

# Each from the lowest to the highest. Words that stand for one step are joined by a slash.
SCALES = (
    "none,very low/lowest,low,medium/moderate/mid/normal,high,very high/highest,critical/urgent",
    "none/absent/healthy/normal,minimal,mild/minor,moderate,major,severe,critical/very severe",
    "very negative,negative,neutral,positive,very positive",
    "terrible/very poor/very bad,poor/bad,fair/average/ok/okay,good,very good/great,excellent",
    "strongly disagree,disagree,neutral,agree,strongly agree",
    "never,rarely/seldom,sometimes,often,always",
    "very small/tiny,small,medium,large,very large/huge",
    "very easy,easy,medium/moderate,hard/difficult,very hard",
    "one,two,three,four,five,six,seven",
)
NUMBERED = re.compile(r"(?:(?:grade|stage|level|rating|tier) ?)?(-?\d+(?:\.\d+)?)( ?stars?)?")
MOST_POINTS = 7  # of a rating scale that starts at 1
NEAR, CLEAR = 1.5, 0.001  # how much oftener than chance mistakes fall next door, and how surely


def refuse_lists(loaded: LoadedSpec, columns: Iterable[LabelColumn]) -> None:
    """Lists are classes only where the spec names them as such."""
    for own in columns:
        if tag_cells.are_lists(own.uses) and not {*own.uses} <= {*(loaded.spec.classes or ())}:
            first = max(own.uses, key=lambda cell: len(tag_cells.listed(cell) or ()))
            raise labels.label_error(
                own.column,
                first,
                f"{shown(first)} is a list, and not one label. {tag_cells.WRITE_MULTILABEL}",
            )


def tags_hint(loaded: LoadedSpec, truths: Sequence[LabelColumn]) -> list[DataNote]:
    for own in () if loaded.spec.task else truths:
        if separator := tag_cells.look_joined(own.uses):
            joiner = "spaces" if separator == " " else quoted(separator)
            more = " and tag_separator to space" if separator == " " else ""
            text = (
                f"The labels in {quoted(own.column.name)} look like several joined by {joiner}, "
                "and each combination counts as a class. If they are, set task to "
                f"multilabel{more}."
            )
            return [own.column.table.note("inferred", text)]
    return []


def _numbers(names: Sequence[str]) -> list[float] | None:
    found = [NUMBERED.fullmatch(spelling(name).replace("_", " ")) for name in names]
    return [float(own[1]) for own in found if own] if all(found) else None


def _places(names: Sequence[str]) -> Sequence[float] | None:
    """Each label's place on a scale that all of them are on."""
    words = [re.sub(r"[_-]| stars?$", " ", spelling(name)).strip() for name in names]
    for scale in SCALES:
        steps = {w: i for i, step in enumerate(scale.split(",")) for w in step.split("/")}
        if len({steps[word] for word in words if word in steps}) == len(words):
            return [steps[word] for word in words]
    return _numbers(names)


def _in_order(names: Sequence[str], places: Sequence[float]) -> list[str]:
    return [name for _, name in sorted(zip(places, names, strict=True))]


def _are_even(numbers: Sequence[float]) -> bool:
    return len({round(b - a, 9) for a, b in pairwise(sorted(numbers))}) == 1


def ordered(loaded: LoadedSpec, found: Classes) -> tuple[Classes, list[DataNote]]:
    """The classes of an ordinal task, from the lowest. Only numbers give their own order."""
    names, place = list(found.names), loaded.where("task")
    if not loaded.spec.classes:
        numbers = _numbers(names)
        if numbers and not _are_even(numbers):
            names = _with_gaps_filled(names)
        if not (numbers := _numbers(names)) or not _are_even(numbers):
            # An example gets copied, so one in no known order must not use the real names.
            places = _places(names)
            likely = _in_order(names, places) if places else ["low", "medium", "high"]
            raise DataError(
                f"{place}: the steps of the scale cannot be told from {listing(names, 8)}. List "
                "every step from the lowest to the highest, as in `classes: "
                f"{as_yaml(likely[:12])}`."
            )
        found = labels.declared(_in_order(names, numbers))
    if len(names) < 3:
        raise DataError(
            f"{place}: an order needs three or more classes, and there are {listing(names)}. "
            "List the others under `classes`, or remove `task`."
        )
    text = f"The order is {joined(map(quoted, found.names), 10)}, each one step from the last."
    return found, [
        DataNote(source="spec", kind="read" if loaded.spec.classes else "inferred", text=text)
    ]


def _with_gaps_filled(names: list[str]) -> list[str]:
    """Whole numbers of which two are neighbours: a step between them may just have no case."""
    numbers = sorted(int(name) for name in names if re.fullmatch(r"-?\d+", name))
    is_scale = len(numbers) == len(names) and any(b - a == 1 for a, b in pairwise(numbers))
    if is_scale and numbers[-1] - numbers[0] < min(2 * len(names), MAX_CLASSES):
        return list(map(str, range(numbers[0], numbers[-1] + 1)))
    return names


def task_of(loaded: LoadedSpec, classes: Sequence[str]) -> Task:
    if loaded.spec.task == "binary" and len(classes) > 2:
        raise DataError(
            f"{loaded.where('task')}: there are {len(classes):,} classes, {listing(classes, 8)}. "
            "Remove `task`, or list what is no answer under `no_answer`."
        )
    return Task.ORDINAL if loaded.spec.task == "ordinal" else Task.of(len(classes))


def order_hint(
    loaded: LoadedSpec, classes: Sequence[str], samples: Iterable[Sample]
) -> list[DataNote]:
    """Numbers are often mere codes, so they must be a usual scale or behave like one."""
    if loaded.spec.task or len(classes) < 3 or (places := _places(classes)) is None:
        return []
    if all(re.fullmatch(r"-?[\d.]+", name) for name in classes):
        is_usual = sorted(places) == list(range(1, len(places) + 1)) and len(places) <= MOST_POINTS
        ranks = np.argsort(np.argsort(places))
        if not (is_usual or any(_errs_next_door(sample, ranks) for sample in samples)):
            return []
    order = _in_order(classes, places)
    text = (
        f"The classes look ordered, from {quoted(order[0])} to {quoted(order[-1])}, but the order "
        "was ignored: a near miss counts as much as a far one. To use it, set task to ordinal and "
        "list the classes in order; otherwise set task to multiclass."
    )
    return [DataNote(source="spec", kind="inferred", text=text)]


def _errs_next_door(sample: Sample, ranks: np.ndarray) -> bool:
    """Against the same mistakes, with the true and the predicted classes dealt at random."""
    k = len(ranks)
    confusion = Confusion.of(sample.truth, sample.predicted, k, Design(count=sample.design.count))
    is_near = np.abs(ranks[:, None] - ranks) == 1
    _, missed, given, _ = confusion.cells
    if not (pairs := missed.sum() * given.sum() - dot(missed, given)):
        return False
    chance = float((np.outer(missed, given) * is_near).sum() / pairs)
    near = float(confusion.rows[is_near[confusion.actual, confusion.predicted]].sum())
    is_often = near >= max(NEAR * chance, 0.5) * missed.sum()
    return bool(is_often and significance.at_least(near, missed.sum(), min(chance, 1)) < CLEAR)
