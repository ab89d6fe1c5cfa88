"""The columns that a scorecard brings: each case's grade, and what a mistake on it would cost."""

import numpy as np

from reportgen.data import groups
from reportgen.data.plan import SamplePlan
from reportgen.data.roles.chosen import Roles
from reportgen.data.sample import MISTAKES, Sample
from reportgen.data.screening import Screening
from reportgen.errors import DataError, shown
from reportgen.read.factor import Factor
from reportgen.results import DataNote
from reportgen.spec.fields import MAX_PRICE
from reportgen.stats.arrays import Array

MAX_GRADES = 50


def grades(
    plan: SamplePlan, rows: Screening, *, classes: int
) -> tuple[Factor | None, list[DataNote]]:
    if (ref := plan.roles.columns.get("grade")) is None:
        return None, []
    if classes > 2:
        raise DataError(
            f"{plan.place}: `columns.grade` needs two classes, and there are {classes}. Remove it, "
            "or list the column under `slices`."
        )
    column = rows.contents[ref]
    grade, notes = groups.merged(column)
    if len(grade.levels) > MAX_GRADES:
        raise column.error(
            0,
            f"{len(grade.levels):,} different values are too many for grades; the limit is "
            f"{MAX_GRADES}. Name the column of bands under `columns.grade`.",
        )
    return rows.aligned(ref, grade), notes


def prices(rows: Screening, truth: Array) -> dict[str, Array]:
    """A cost is needed only where that mistake can be made, so other rows may leave it empty."""
    found = {}
    for code, kind in enumerate(MISTAKES):
        if (price := rows.values(kind)) is None:
            continue
        ref, is_at_stake = rows.roles.columns[kind], truth == code
        rows.lacking(ref, is_at_stake & ~np.isfinite(price), "usable cost")
        is_wrong = is_at_stake & ((price < 0) | (price > MAX_PRICE))
        rows.refuse(ref, is_wrong, "the cost is negative or absurdly large", fix="Correct it.")
        found[kind] = np.where(is_at_stake, price, 0)
    return found


def refuse_free_mistakes(sample: Sample, roles: Roles) -> None:
    for kind, price in sample.prices.items():
        if (sample.truth == MISTAKES.index(kind)).any() and not price.any():
            ref = roles.columns[kind]
            raise DataError(
                f"{ref.table.label}, column {shown(ref.name)}: every {kind.replace('_', ' ')} "
                "would cost 0. Name another column under `deployment.costs`, or give a number."
            )
