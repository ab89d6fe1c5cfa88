"""Decide the review's classes and its positive class, from the spec and every model's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data import labels
from reportgen.data.labels import Classes
from reportgen.data.matching import Matched
from reportgen.data.plan import SamplePlan
from reportgen.data.roles import evidence, names
from reportgen.data.roles.chosen import Roles
from reportgen.data.spellings import TRUTH_VALUES, spelling, unwrapped
from reportgen.errors import DataError, listing, shown
from reportgen.read.contents import Contents
from reportgen.read.table import Ref
from reportgen.results import DataNote, Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.yaml_text import as_yaml
from reportgen.stats.arrays import Array, tally
from reportgen.wording import quoted

SPEC = "spec"


class UnclearPositive(DataError):
    def __init__(self, message: str, *, rarer: str) -> None:
        super().__init__(message)
        self.rarer = rarer


@dataclass(frozen=True, kw_only=True)
class Settled:
    classes: Classes
    listed: tuple[str, ...] | None  # the order the spec gives, where it gives one
    target: int | None


def settle(
    loaded: LoadedSpec, classes: Classes, models: Sequence[SamplePlan], contents: Contents
) -> tuple[Settled, list[DataNote]]:
    """Put the positive class last, where there are two."""
    spec, notes = loaded.spec, list[DataNote]()
    listed = classes.names if spec.classes or not models else None
    target = classes.require(spec.positive, loaded.where("positive")) if spec.positive else None
    if classes.task is Task.MULTICLASS:
        return Settled(classes=classes, listed=listed, target=target), notes
    if target is None:
        target, why = _positive(loaded, classes, models, contents)
        text = f"The positive class is {quoted(classes.names[target])}, {why}."
        notes.append(DataNote(source=SPEC, kind="inferred", text=text))
    if not (spec.columns.score or any(model.columns.score for model in spec.models)):
        for own in models:
            if not own.model.lower_is_positive:
                _check_scored_class(own.roles, classes, target)
    return Settled(classes=classes.positive_last(target), listed=listed, target=1), notes


def _scored_class(roles: Roles, classes: Classes) -> int | None:
    """The class that a lone score column is named after."""
    label = roles.scores.single and names.scored_class(roles.scores.single)
    return classes.find(label) if label else None


def _check_scored_class(roles: Roles, classes: Classes, target: int) -> None:
    if _scored_class(roles, classes) == 1 - target:
        positive, other = classes.names[target], classes.names[1 - target]
        raise DataError(
            f"{roles.table.label}: {quoted(str(roles.scores.single))} seems to score "
            f"{quoted(other)}, but the positive class is {quoted(positive)}. Write `positive: "
            f"{as_yaml(other)}`, or export the other class's score."
        )


def find(
    loaded: LoadedSpec, samples: Sequence[SamplePlan], rows: Sequence[Matched]
) -> tuple[Classes, list[DataNote]]:
    """The classes that the spec lists, or else those in the data."""
    spec = loaded.spec
    if spec.classes or not samples:
        classes = labels.declared(spec.classes or _names_for_typed_counts(loaded))
        for label in (label for label in spec.ignore_labels if classes.find(label) is not None):
            raise DataError(
                f"{loaded.where('ignore_labels')}: {shown(label)} is also a class. Remove it from "
                "`classes` or from `ignore_labels`."
            )
        return classes, []
    columns = list(dict.fromkeys(column for own in rows for column in own.columns))
    for column in columns:
        labels.check_last_line(column)
    named = scored_classes(samples)
    if spec.positive and len({spelling(label) for c in columns for label in c.uses}) == 1:
        named.append(spec.positive)
    classes, notes = labels.discovered(columns, named), []
    for own in rows:
        if own.prediction:
            notes += labels.check_vocabulary(own.truth, own.prediction, classes)
    return classes, notes


def scored_classes(samples: Sequence[SamplePlan]) -> list[str]:
    """Those that score columns are named after."""
    families = [sample.roles.scores.by_class for sample in samples]
    return [label for family in families if isinstance(family, dict) for label in family]


def _names_for_typed_counts(loaded: LoadedSpec) -> list[str]:
    size, positive = len(loaded.spec.models[0].cells or ()), loaded.spec.positive
    if size > 2:
        return [f"class {i + 1}" for i in range(size)]
    return [f"not {positive}", positive] if positive else ["negative", "positive"]


def _positive(
    loaded: LoadedSpec, classes: Classes, models: Sequence[SamplePlan], contents: Contents
) -> tuple[int, str]:
    """The positive class where the spec names none, and the reason."""
    spec = loaded.spec
    meanings = {TRUTH_VALUES.get(spelling(alias)): name for alias, name in classes.aliases.items()}
    if "0" in meanings and "1" in meanings and meanings["0"] != meanings["1"]:
        return classes.names.index(meanings["1"]), "as the labels mean no and yes"
    lone = [own for own in models if own.roles.scores.single]
    # A score on which lower is positive may be named after either class.
    rising = [own.roles for own in lone if not own.model.lower_is_positive]
    scored = {_scored_class(roles, classes) for roles in rising}
    if len(scored) == 1 and (target := scored.pop()) is not None:
        return target, "as the score column is named after it"
    favoured = {_predicted_when_high(roles, classes, contents) for roles in rising}
    if len(favoured) == 1 and (target := favoured.pop()) is not None:
        return target, "as it is predicted where the score is high"
    if not models and (not spec.classes or any(model.counts for model in spec.models)):
        return 1, "as it is listed second"
    sizes = (
        _class_sizes(models[0].roles, classes, contents)
        if models
        else np.sum(spec.models[0].cells or [], axis=1)
    )
    if not lone and sizes[0] != sizes[1]:
        return int(sizes.argmin()), "as it is the rarer one"
    if set(map(unwrapped, classes.names)) in ({"-1", "1"}, {"0", "1"}):
        return classes.require("1", SPEC), "as the labels mean no and yes"
    cause = "a score could belong to either" if lone else "they are equally common"
    raise UnclearPositive(
        f"{loaded.where('positive')}: cannot tell which of {listing(classes.names)} is the "
        f"positive class, since {cause}. Write `positive: {as_yaml(classes.names[0])}` or "
        f"`positive: {as_yaml(classes.names[1])}` (or use --positive).",
        rarer=classes.names[int(sizes.argmin())],
    )


def _predicted_when_high(roles: Roles, classes: Classes, contents: Contents) -> int | None:
    if not (prediction := roles.columns.get("prediction")):
        return None
    score = contents[Ref(roles.table, str(roles.scores.single))].array("number")
    found = evidence.spreads(contents[prediction].labels, score)
    return classes.find(found[1].label) if evidence.is_cut(found) else None


def _class_sizes(roles: Roles, classes: Classes, contents: Contents) -> Array:
    truth, count = roles.columns["truth"], roles.columns.get("count")
    cases = (
        np.nan_to_num(contents[count].array("number"))
        if count and count.table is truth.table
        else None
    )
    factor = contents[truth].labels
    by_level = tally(factor.codes, len(factor.levels), cases)
    codes = np.array([classes.find(level) for level in factor.levels])
    return np.array([by_level[codes == code].sum() for code in (0, 1)])
