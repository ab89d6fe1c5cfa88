"""Find the true labels: by what the spec states or a usual name, else by the rest of the table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.data.roles import advice, families, names
from reportgen.data.roles.chosen import OneHot
from reportgen.data.roles.naming import Naming
from reportgen.data.roles.survey import Survey, alike
from reportgen.data.spellings import are_codes
from reportgen.read.header import folded

ONE_HOT_LIST = r"^[\[(](0\.?0*[,\s]+)*1\.?0*([,\s]+0\.?0*)*\s*[\])]$"
RELATED = 0.2  # the Cohen's kappa from which two columns of codes are about the same thing


@dataclass(frozen=True, kw_only=True)
class TruthColumn:
    """`basis` ends the sentence that says why it was chosen; it is empty if the spec chose."""

    name: str
    one_hot: OneHot | None = None
    basis: str = ""
    guessed: bool = False
    sure: bool = True  # otherwise a build asks
    rival: str | None = None  # a column such as "label", which must then prove to be the prediction

    @property
    def columns(self) -> list[str]:
        return self.one_hot.columns if self.one_hot else [self.name]


def _column(survey: Survey, name: str, *, basis: str = "", guessed: bool = False) -> TruthColumn:
    cells = survey.table.head[name].drop_nulls()
    in_lists = survey.holds_lists(name) and cells.str.contains(ONE_HOT_LIST).sum() > 0.9 * len(
        cells
    )
    one_hot = OneHot(columns=[name], classes=None) if in_lists else None
    return TruthColumn(name=name, one_hot=one_hot, basis=basis, guessed=guessed)


def by_name(home: Naming, *, apart: bool, besides: Collection[str]) -> TruthColumn | None:
    """`apart` says that `home` is the truth file, and not the model's own."""
    survey, table = home.survey, home.table
    if apart and len(table.names) == 1:
        return _column(survey, table.names[0])
    if several := home.several("truth"):
        columns = list(several.values() if isinstance(several, dict) else several)
        classes = list(several) if isinstance(several, dict) else None
        return TruthColumn(name=columns[0], one_hot=OneHot(columns=columns, classes=classes))
    if home.named("truth"):
        return _column(survey, home.require("truth"))
    if home.unused("truth"):
        raise advice.not_found(table, "the true label", "truth")
    free = [name for name in table.names if name not in besides]
    usual = [n for n in free if names.is_usual(n, "truth") and not survey.numbers_rows(n)]
    fits = [name for name in usual if folded(name) != "y"] or usual
    if len(fits) == 1 and names.is_two_faced(fits[0]):
        fits += _other_truths(survey, fits[0], free)
    if len(fits) <= 1:
        return _column(survey, fits[0], basis="by its name") if fits else None
    plain = [name for name in fits if not names.is_two_faced(name)]
    if apart or len(fits) > 2 or len(plain) != 1:
        raise advice.several_fit(table, "truth", fits)
    (rival,) = (name for name in fits if name not in plain)
    return TruthColumn(name=plain[0], basis="by its name", rival=rival)


def _other_truths(survey: Survey, label: str, free: Sequence[str]) -> list[str]:
    """Columns such as "y" and "y_test" that have the labels of `label`, on other rows."""
    called = [n for n in free if folded(n) == "y" or names.plain_role(n, ()) == "truth"]
    return [
        name
        for name in called
        if alike(survey.meanings(name), survey.meanings(label))
        and not survey.same_labels(name, label)
    ]


def one_hot_names(survey: Survey) -> list[set[str]]:
    """The classes that each set of one-hot columns would have, to recognise scores by."""
    runs = families.one_hot_families(survey, survey.label_columns, [])
    return [names for run in runs for names in families.possible_classes(run.columns)]


def by_content(
    home: Naming,
    *,
    apart: bool,
    free: Sequence[str],
    labels: Collection[str],
    about: Collection[str],
) -> TruthColumn:
    """The one `free` column that fits what the model gives.

    `labels` are the meanings of the classes that it predicts or scores, if it names any. `about`
    holds the names of its columns, which may say what they predict.
    """
    survey = home.survey
    if one_hot := _one_hot(survey, free, labels, apart=apart):
        return one_hot
    recurring = [name for name in survey.label_columns if name in free]
    fitting = [
        name
        for name in recurring
        if (alike(survey.meanings(name), labels) if labels else len(survey.meanings(name)) == 2)
    ]
    subjects = {names.subject(name, fitting) for name in about}
    called = [name for name in free if names.plain_role(name, ()) == "truth"]
    hinted = [name for name in recurring if names.hints_at(name, "truth")]
    tiers = {
        "as the model's columns are named after it": [n for n in fitting if n in subjects],
        "by its name and its labels": [n for n in fitting if n in called]
        or [n for n in fitting if n in hinted],
        "by its name": [n for n in called if n in recurring or survey.holds_lists(n)],
    }
    for basis, found in tiers.items():
        if len(found) == 1:
            return _column(survey, found[0], basis=basis, guessed=True)
        if found:
            raise advice.several_fit(home.table, "truth", found)
    others = [name for name in free if not survey.is_key(name)]
    if apart and len(others) == 1:
        return _column(survey, others[0], basis="as there is no other", guessed=True)
    # Any feature can be 0 or 1, or have two values, so such a column must stand alone.
    telling = bool(labels) and not are_codes(labels)
    if len(fitting) == 1 and (telling or _stands_alone(survey, fitting[0], others)):
        only = _column(survey, fitting[0], basis="as no other has such labels", guessed=True)
        return replace(only, sure=apart or bool(labels))
    # The model's codes may stand for any column's labels.
    sizes = {name: len(survey.meanings(name)) for name in recurring}
    renamed = [n for n in recurring if n in fitting or (not telling and sizes[n] == len(labels))]
    raise advice.not_found(home.table, "the true label", "truth", renamed or hinted)


def _stands_alone(survey: Survey, name: str, others: Sequence[str]) -> bool:
    """A column with one value, such as the name of a split, is no feature."""
    return [own for own in others if len(survey.factor(own).levels) > 1] == [name]


def _one_hot(
    survey: Survey, free: Sequence[str], labels: Collection[str], *, apart: bool
) -> TruthColumn | None:
    """Features are one-hot too, so the columns must be named after the classes, or stand alone."""
    whole = [name for name in survey.label_columns if name in free]
    others = {name for name in free if not survey.is_key(name)}
    for family in families.one_hot_families(survey, whole, [set(labels)]):
        stem_fits = not family.stem or names.hints_at(family.stem, "truth") or family.stem == "y_"
        named = bool(family.classes) and (stem_fits or not are_codes(labels))
        if named or (apart and others <= set(family.columns)):
            by_position = survey.table.headless
            classes = None if by_position else family.classes or family.columns
            return TruthColumn(
                name=family.columns[0],
                one_hot=OneHot(columns=family.columns, classes=classes),
                basis="as one of them is 1 in each row",
            )
    return None


def related(survey: Survey, first: str, second: str) -> bool:
    """Whether two columns with like labels could be the truth and the prediction of one task."""
    if not are_codes(survey.meanings(first)) or names.hints_at(second, "truth"):
        return True
    a, b = survey.row_meanings(first), survey.row_meanings(second)
    by_chance = sum(np.mean(a == label) * np.mean(b == label) for label in set(a))
    agreement = np.mean(a == b)
    return len(set(a)) == 1 or bool(agreement - by_chance >= RELATED * (1 - by_chance))
