"""Changes as rows of a table, for the two sections on them and for the summary."""

import math
from collections.abc import Sequence

from reportgen.metrics import FIGURES, told_apart
from reportgen.metrics.changes import figure_of, loss
from reportgen.render.blocks import Cell
from reportgen.render.tables import change_cell
from reportgen.results import Lost, ModelChange, Movement, Results
from reportgen.wording import capitalised, group_name, plural

MOST_MOVERS = 8


def is_lost(results: Results, change: ModelChange, moved: Movement) -> bool:
    return Lost.of(change, moved) in results.rulings.losses


def movers(results: Results, change: ModelChange, most: int = MOST_MOVERS) -> list[Movement]:
    """The classes and groups that moved most surely, with the greatest loss first.

    A small group's figure swings by chance, so they are picked by their interval's nearer end.
    """

    def weight(moved: Movement) -> tuple[bool, float, float]:
        surely = max(moved.change.low, -moved.change.high)
        return is_lost(results, change, moved), surely, abs(moved.change.value)

    changed = [moved for moved in (*change.classes, *change.groups) if moved.change.value]
    return sorted(sorted(changed, key=weight, reverse=True)[:most], key=loss, reverse=True)


def name(results: Results, moved: Movement) -> str:
    figure = capitalised(figure_of(moved, results))
    return f"{figure}, {group_name(moved.by)}" if moved.by else figure


def with_primary(results: Results, change: ModelChange, parts: list[Movement]) -> list[Movement]:
    """The overall figure goes first, unless it is one of the `parts`."""
    if change.primary is None or name(results, change.primary) in (name(results, m) for m in parts):
        return parts
    return [change.primary, *parts]


def levels(moved: Movement) -> list[str]:
    if math.isnan(moved.before) and math.isnan(moved.after):
        return ["–", "–"]
    return told_apart(moved.metric, moved.before, moved.after)


def row(results: Results, change: ModelChange, moved: Movement) -> list[Cell | str]:
    """Its name, its figure before and after, and the change."""
    size = change_cell(moved.metric, moved.change, strong=is_lost(results, change, moved))
    return [name(results, moved), *levels(moved), size]


def legend(results: Results, change: ModelChange, shown: Sequence[Movement]) -> str:
    said = []
    if any(FIGURES[moved.metric].percent for moved in shown):
        said.append("Rates differ in percentage points.")
    if any(is_lost(results, change, moved) for moved in shown):
        said.append(
            "Bold marks a loss that is large enough to matter, and beyond chance among so many "
            "comparisons."
        )
    if change.shared:
        said.append("The figures are of the cases that both have, and not each model's own.")
    if results.may_abstain and change.against == "champion":
        said.append("Classes and groups are judged on all cases: no answer counts as a miss.")
    if change.threshold_assumed:
        said.append("Figures that need a threshold are at the assumed one.")
    return " ".join(said)


def broken_and_fixed(change: ModelChange) -> str:
    if change.broken is None or change.fixed is None:
        return "Its cases cannot be matched with the champion's, so those broken are not known."
    at = "At the assumed threshold it" if change.threshold_assumed else "It"
    if change.shared:
        at = f"On the {plural(change.shared, 'case')} that both have, {at.lower()}"
    if not (change.broken or change.fixed):
        return f"{at} is right on exactly the same cases as the champion."
    return (
        f"{at} breaks {plural(change.broken, 'case')} that the champion gets right, and fixes "
        f"{change.fixed:,} that the champion gets wrong."
    )
