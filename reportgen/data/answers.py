"""Read predictions as answers: other spellings of a class, no answer, or something undeclared."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.data import labels
from reportgen.data.labels import Classes, LabelColumn
from reportgen.data.sample import OutsideReading
from reportgen.data.spellings import INTEGER, spelling, tidy, unwrapped
from reportgen.errors import DataError, listing, shown
from reportgen.read.contents import Contents
from reportgen.read.factor import Factor
from reportgen.read.numbers import NO_VALUE
from reportgen.read.table import Ref
from reportgen.results import DataNote
from reportgen.spec.fields import OTHER
from reportgen.spec.load import LoadedSpec
from reportgen.spec.yaml_text import as_yaml
from reportgen.stats.arrays import code_type
from reportgen.wording import joined, plural, quoted

# A test set lacks about as many classes as it has with a single case, and a model may name those.
FEW_STRAYS, FOR_EACH_RARE_CLASS = 3, 3
LONGEST_LABEL = 40  # characters, or twice the longest true label; a longer answer is free text


def known_classes(loaded: LoadedSpec, named: Iterable[str]) -> Classes:
    """Those that the spec lists, or else those `named` by the truth and by the scores."""
    if loaded.spec.classes:
        return labels.declared(loaded.spec.classes)
    return labels.declared(list({unwrapped(label): tidy(label) for label in named}.values()))


def spellings(loaded: LoadedSpec, known: Classes) -> dict[str, str]:
    """The spec's `answers`, by what spellings of each have in common."""
    found = {}
    for written, label in loaded.spec.answers.items():
        name = known.names[known.require(label, loaded.where("answers", written))]
        found[spelling(written)] = name
    return found


def reading_of(
    outside: Mapping[str, int], truth: Mapping[str, int], *, strict: bool
) -> OutsideReading:
    """Whether predictions that are never true could be classes that this test happens to lack.

    Both arguments give each label's rows. `strict` says that the spec names its answers.
    """
    rare_classes = sum(rows == 1 for rows in truth.values())
    if all(INTEGER.fullmatch(unwrapped(label)) for label in (*outside, *truth)) and not strict:
        return OutsideReading(are_classes=True, may_be_rare_classes=rare_classes > 0)
    longest = max(LONGEST_LABEL, 2 * max(map(len, truth), default=0))
    most = FOR_EACH_RARE_CLASS * rare_classes + (0 if strict else FEW_STRAYS)
    # A label that a model has learnt recurs, and it knows no more such than there are true ones.
    seldom = sum(strict or rows <= FEW_STRAYS for rows in outside.values())
    are_few = seldom <= most and len(set(map(spelling, outside))) <= max(len(truth), most)
    are_classes = are_few and all(len(label) <= longest for label in outside)
    return OutsideReading(
        are_classes=are_classes, may_be_rare_classes=are_classes and rare_classes > 0
    )


@dataclass(frozen=True, kw_only=True)
class Heard:
    """`predictions` are the columns as they are to be read, and `contents` holds their labels."""

    predictions: list[LabelColumn | None]
    contents: Contents
    outside: OutsideReading
    may_abstain: bool
    notes: list[DataNote]


@dataclass(frozen=True, kw_only=True)
class _Listener:
    known: Classes
    spelt: Mapping[str, str]
    refusals: Collection[str]  # the spellings that are declared to be no answer
    refuses_others: bool

    def as_class(self, label: str) -> str | None:
        if (key := spelling(label)) in self.spelt:
            return self.spelt[key]
        return label if self.known.find(label) is not None else None

    def is_refusal(self, label: str) -> bool:
        key = spelling(label)
        is_declared = self.refuses_others or key in self.refusals or key in NO_VALUE
        return is_declared and self.as_class(label) is None

    def undeclared(self, column: LabelColumn) -> dict[str, int]:
        """Predictions that share no label with the truth are only coded otherwise."""
        if not any(map(self.as_class, column.uses)):
            return {}
        return {
            label: rows
            for label, rows in column.uses.items()
            if not (self.as_class(label) or self.is_refusal(label))
        }


def heard(
    loaded: LoadedSpec,
    predictions: Sequence[LabelColumn | None],
    contents: Contents,
    *,
    truths: Sequence[LabelColumn],
    scored: Iterable[str],
    finds_strays: bool,
) -> Heard:
    """`scored` are the classes that score columns are named after."""
    spec, true_uses = loaded.spec, Counter[str]()
    for truth in dict.fromkeys(truths):
        true_uses.update(truth.uses)
    known = known_classes(loaded, [*true_uses, *scored, *filter(None, [spec.positive])])
    listener = _Listener(
        known=known,
        spelt=spellings(loaded, known),
        refusals=_refusals(loaded, known),
        refuses_others=spec.no_answer == OTHER,
    )
    columns = list(dict.fromkeys(filter(None, predictions)))
    outside = {
        c: listener.undeclared(c) if finds_strays and len(known.names) > 1 else {} for c in columns
    }
    every = sum(map(Counter, outside.values()), Counter[str]())
    reading = reading_of(every, true_uses, strict=bool(spec.no_answer or spec.answers))
    blank_is_none = bool(spec.no_answer) or not reading.are_classes
    read, notes = {}, []
    for column in columns:
        unusable = [label for label in column.uses if listener.is_refusal(label) and blank_is_none]
        unusable += [] if reading.are_classes else outside[column]
        read[column], contents = _read(
            column, contents, listener.spelt, unusable=set(unusable), outside=outside[column]
        )
        if blank_is_none:
            read[column] = _with_blanks_unanswered(read[column], written=column)
        notes += _notes(column, listener)
    return Heard(
        predictions=[column and read[column] for column in predictions],
        contents=contents,
        outside=reading,
        may_abstain=blank_is_none or spec.declares_no_answers,
        notes=notes,
    )


def _refusals(loaded: LoadedSpec, known: Classes) -> set[str]:
    listed = loaded.spec.no_answer if isinstance(loaded.spec.no_answer, list) else []
    for label in listed:
        if known.find(label) is not None or spelling(label) in map(spelling, loaded.spec.answers):
            raise DataError(
                f"{loaded.where('no_answer')}: {shown(label)} is also a class, or one of "
                "`answers`. Remove it here or, if it marks cases without a true label, add "
                f"`ignore_labels: {as_yaml([label])}`."
            )
    return set(map(spelling, listed))


def _read(
    column: LabelColumn,
    contents: Contents,
    spelt: Mapping[str, str],
    *,
    unusable: Collection[str],
    outside: Collection[str],
) -> tuple[LabelColumn, Contents]:
    """The column with each spelling as its class, and a blank for what is `unusable`."""

    def meant(label: str) -> str:
        return "" if label in unusable else spelt.get(spelling(label), label)

    written = column.column.labels
    if outside:
        strays = [tidy(label) if label in outside else "" for label in written.levels]
        column = replace(column, outside=_relabelled(written, strays))
    if (labels := tuple(map(meant, written.levels))) == written.levels:
        return column, contents
    ref = Ref(column.column.table, column.column.name)
    contents = contents.with_labels(ref, _relabelled(written, labels))
    return replace(column, column=contents[ref]), contents


def _relabelled(factor: Factor, labels: Sequence[str]) -> Factor:
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    lookup = np.array([places[label] for label in labels], code_type(len(places)))
    return Factor(codes=lookup[factor.codes], levels=tuple(places))


def _with_blanks_unanswered(column: LabelColumn, *, written: LabelColumn) -> LabelColumn:
    factor = column.column.labels
    if written.uses and not column.uses:
        raise column.column.error(
            0,
            f"no prediction ({listing(written.uses, 3)}) names a class, so every case would have "
            "no answer. Say which class each means, as in `answers: {SPELLING: CLASS}`.",
        )
    is_blank = np.array([not tidy(level) for level in factor.levels])
    return replace(column, unanswered=is_blank[factor.codes])


def _notes(column: LabelColumn, listener: _Listener) -> list[DataNote]:
    table, name = column.column.table, quoted(column.column.name)
    spelt = Counter[str]()
    for label, rows in column.uses.items():
        if meant := listener.spelt.get(spelling(label)):
            spelt[meant] += rows
    read = (f"{plural(rows, 'row')} as {quoted(label)}" for label, rows in sorted(spelt.items()))
    text = f"In {name}, the spec's answers read {joined(read, 4)}."
    return [table.note("merged", text)] if spelt else []
