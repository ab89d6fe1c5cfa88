"""True labels that are written as a 1 among 0s, as a column of labels like any other."""

from collections.abc import Sequence

import numpy as np

from reportgen.data.roles.chosen import Roles
from reportgen.read.contents import Contents
from reportgen.read.factor import Factor
from reportgen.read.table import Ref
from reportgen.stats.arrays import code_type


def with_labels(roles: Roles, contents: Contents, *, listed: Sequence[str]) -> Contents:
    """The contents, with the labels under the truth's name. A row of only 0s has no label.

    Columns that go by position are in the order of the `listed` classes, or else count from 0.
    """
    if not (one_hot := roles.one_hot):
        return contents
    table, first = roles.columns["truth"].table, contents[roles.columns["truth"]]
    cells = np.column_stack([contents[Ref(table, n)].array(one_hot.kind) for n in one_hot.columns])
    width = cells.shape[1]
    if not one_hot.classes and listed and len(listed) != width:
        raise first.error(
            0,
            f"the truth has {width} places for the {len(listed)} `classes`. List every class, in "
            "the order of the places.",
        )
    ones = cells == 1
    wrong = (ones.sum(axis=1) > 1) | (~ones & (cells != 0) & ~np.isnan(cells)).any(axis=1)
    if wrong.any():
        raise first.error(
            int(wrong.argmax()),
            "the truth is one-hot, but this row is not a single 1 among 0s. Correct it: each case "
            "has one true class. If it can have several, write `task: multilabel`.",
        )
    classes = one_hot.classes or listed or [str(place) for place in range(width)]
    codes = np.where(ones.any(axis=1), ones.argmax(axis=1), width).astype(code_type(width))
    return contents.with_labels(roles.columns["truth"], Factor(codes=codes, levels=(*classes, "")))
