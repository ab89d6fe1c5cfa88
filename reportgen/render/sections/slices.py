"""Results by group."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from reportgen.charts import forest
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS, gap_as_supported, in_prose
from reportgen.render.blocks import Block, Cell, Chart, Heading, Panel, Paragraph, TextTable
from reportgen.render.tables import abridged_in_print, cell, undefined_note
from reportgen.render.view import View
from reportgen.results import Estimate, ModelResult, Slice, Task
from reportgen.wording import (
    closed,
    decimal,
    in_points,
    joined,
    quoted,
    rough_percent,
    say,
    together,
)
from reportgen.wording.groups import where

CHECKS = ("weak-slice", "group-disparity")
CALIBRATION = "observed_expected"
CALIBRATION_SPAN = (0.8, 1.2)  # so that a trifling error does not fill the chart
OF_LABELS = {
    Task.BINARY: ("recall", "fpr"),
    Task.MULTICLASS: ("accuracy", "balanced_accuracy"),
    Task.ORDINAL: ("within_one", "accuracy"),
    Task.MULTILABEL: ("recall_micro", "precision_micro"),
}
OF_SCORES = {Task.BINARY: ("roc_auc", CALIBRATION), Task.MULTICLASS: ("roc_auc_macro", CALIBRATION)}
TABLED = {
    Task.BINARY: ("roc_auc", CALIBRATION, "recall", "fpr", "precision", "selection_rate"),
    Task.MULTICLASS: ("roc_auc_macro", CALIBRATION, "accuracy", "balanced_accuracy", "f1_macro"),
    Task.ORDINAL: (CALIBRATION, "kappa_quadratic", "mae", "mean_error", "within_one", "accuracy"),
    Task.MULTILABEL: ("f1_micro", "recall_micro", "precision_micro", "f1_macro", "subset_accuracy"),
}
HOW_TO_READ = {
    Task.BINARY: (
        "ROC AUC shows how well the scores order the cases within a group; it is lower where "
        "those cases are more alike. Observed / expected is above 1 where the probabilities are "
        "too low. Even a perfect model's recall and false alarms follow a group's base rate."
    ),
    Task.MULTICLASS: (
        "ROC AUC shows how well the scores tell the classes apart within a group; it is lower "
        "where those cases are more alike. Observed / expected is below 1 where the model is right "
        "less often than its confidence says."
    ),
    Task.ORDINAL: (
        "Observed / expected is below 1 where the model is right less often than its confidence "
        "says. Kappa is lower where a group's cases are more alike."
    ),
}
SMALL = {
    Task.BINARY: "† Small: under {rows} cases, or under {of_a_class} of a class; drawn hollow.",
    Task.MULTICLASS: "† Small: under {rows} cases; drawn hollow.",
}


def blocks(view: View) -> Iterator[Block]:
    models = [m for m in view.models if m.slices]
    yield from view.each(models, lambda model: _conclusion(view, model))
    calibrated = any(part.calibration for model in models for part in model.slices)
    if remarks := together(_protected(view), HOW_TO_READ[view.task] if calibrated else ""):
        yield Paragraph(remarks, small=True)
    for columns in dict.fromkeys(tuple(s.by) for m in models for s in m.slices):
        having = [m for m in models if _groups(m, columns)]
        yield Heading(f"By {joined(columns)}")
        yield _forest(view, having, columns)
        for model in having:
            yield _table(view, model, columns, last=model is having[-1])


def _conclusion(view: View, model: ModelResult) -> str:
    """Findings for some columns must not read as an all-clear for the others."""
    statement = view.statement("groups", model)
    outcomes = [o for o in view.results.checks if o.check in CHECKS and o.model == model.name]
    doubts = [o.reason if o.inconclusive else o.doubt for o in outcomes]
    untold = [f"Can't tell: {closed(d)}" for d in doubts if d and d not in statement]
    return together(statement, *untold)


def _protected(view: View) -> str:
    columns = joined(view.results.protected)
    if view.results.protected_assumed:
        return f"Taken as protected, going by the name: {columns}. The spec can list others."
    return f"Protected: {columns}." if columns else ""


def _figure(part: Slice, metric: str) -> Estimate | None:
    if metric == CALIBRATION:
        return part.calibration.ratio if part.calibration else None
    return part.metrics.get(metric)


def _groups(model: ModelResult, columns: tuple[str, ...]) -> dict[tuple[str, ...], Slice]:
    """The model's groups in one slicing, by their values."""
    return {tuple(s.by.values()): s for s in model.slices if tuple(s.by) == columns}


def _name(part: Slice) -> str:
    values = ", ".join(part.by.values())
    return f"{values} †" if part.small else values


def _charted(view: View, parts: Sequence[Slice]) -> list[str]:
    """Two metrics, and those that need no threshold where every model has them."""
    wanted = OF_SCORES.get(view.task, ())
    of_scores = [i for i in wanted if all(_figure(part, i) for part in parts)]
    return [*of_scores, *OF_LABELS[view.task]][:2]


def _is_flat(rows: Sequence[Row]) -> bool:
    """Whether a chart would have no marks, or all of them at 0 or all at 100%."""
    values = {e.value for row in rows for e in row.estimates if e and e.defined}
    return values <= {0} or values <= {1}


def _forest(view: View, models: Sequence[ModelResult], columns: tuple[str, ...]) -> Block:
    each = [_groups(m, columns) for m in models]
    ids = _charted(view, [part for own in each for part in own.values()])
    groups = {value: part for own in reversed(each) for value, part in own.items()}

    def lowest_first(value: tuple[str, ...]) -> tuple[bool, float]:
        found = _figure(groups[value], ids[0])
        return groups[value].small, found.value if found and found.defined else math.inf

    values, cut = list(groups), ""
    if len(values) > (room := forest.rows_that_fit(len(models), map(_name, groups.values()))):
        values = sorted(values, key=lowest_first)[:room]
        cut = f"The chart has the {room} lowest of {len(groups):,} groups."
    pens, panels = [view.pen(m.name) for m in models], []
    for i in ids:
        rows = [
            Row(
                name=_name(groups[v]),
                estimates=[_figure(own[v], i) if v in own else None for own in each],
                hollow=groups[v].small,
            )
            for v in values
        ]
        if _is_flat(rows):
            continue
        if METRICS[i].percent:
            dots = draw(forest.forest, rows, pens=pens, percent=True, span=(0,))
        elif i == CALIBRATION:
            dots = draw(forest.forest, rows, pens=pens, guide=1, span=CALIBRATION_SPAN)
        else:
            dots = draw(forest.forest, rows, pens=pens, span=(0.5, 1))
        panels.append(Panel(title=METRICS[i].name, picture=dots))
    if not panels:
        return Paragraph(_widest_gap(view, models, columns, metric=ids[0]))
    return Chart(
        caption=together(_widest_gap(view, models, columns, metric=ids[0]), cut),
        alt="Forest plot by group",
        name=f"slices: {', '.join(columns)}",
        panels=panels,
        key=view.key(models, line=False),
    )


def _widest_gap(
    view: View, models: Sequence[ModelResult], columns: tuple[str, ...], *, metric: str
) -> str:
    def figures(model: ModelResult) -> list[tuple[float, Slice]]:
        large = [part for part in _groups(model, columns).values() if not part.small]
        found = [(e.value, part) for part in large if (e := _figure(part, metric)) and e.defined]
        return sorted(found, key=lambda pair: pair[0])

    ranges = [(own[0], own[-1], model) for model in models if len(own := figures(model)) > 1]
    if not ranges:
        return "Too few groups are large enough to compare."
    (bottom, lowest), (top, highest), model = max(ranges, key=lambda r: r[1][0] - r[0][0])
    subject = view.whose(METRICS[metric].name, model.name)
    low, high = (rough_percent(v) if METRICS[metric].percent else decimal(v) for v in (bottom, top))
    if low == high:
        return say(
            "{subject} is {rate} in every group large enough to compare.", subject=subject, rate=low
        )
    any_small = any(part.small for part in _groups(model, columns).values())
    return say(
        "{subject} runs from {low} {lowest} to {high} {highest}{aside}.",
        aside=", small groups aside" if any_small else "",
        subject=subject,
        low=low,
        lowest=where(lowest.by),
        high=high,
        highest=where(highest.by),
    )


def _columns(part: Slice, ids: Sequence[str]) -> dict[str, Cell | str]:
    """A group's row of the table, by the columns' names."""
    row: dict[str, Cell | str] = {"Group": _name(part), "Cases": f"{part.rows:,}"}
    if part.counts:
        row["Found"] = f"{part.counts.tp:,} of {part.counts.positives:,}"
    row |= {METRICS[i].name: cell(i, _figure(part, i)) for i in ids}
    if part.selection and "selection_rate" not in ids:
        rate = Estimate.exactly(part.selection.given.value)
        row[f"Predicted {quoted(part.selection.outcome)}"] = cell("selection_rate", rate)
    if part.impact_ratio:
        row["Impact ratio"] = cell("lift", part.impact_ratio)  # printed as that ratio is
    return row


def _impact_note(view: View, part: Slice) -> str:
    outcome = part.selection.outcome if part.selection else view.results.positive
    return (
        f"The impact ratio is how often a group is predicted {quoted(str(outcome))}, over the "
        "highest group's rate."
    )


def _gap(metric: str, gap: Estimate) -> str:
    value, low, high = (gap_as_supported("recall", gap, v) for v in (gap.value, gap.low, gap.high))
    return f"{in_prose(metric)} {in_points(value)} ({low} to {high})"


def _table(view: View, model: ModelResult, columns: tuple[str, ...], *, last: bool) -> TextTable:
    parts = list(_groups(model, columns).values())
    ids = [i for i in TABLED[view.task] if _figure(parts[0], i)]
    if parts[0].selection and parts[0].selection.outcome != view.results.positive:
        ids = [i for i in ids if i != "selection_rate"]  # the impact ratio is of another rate
    rows, notes = [_columns(part, ids) for part in parts], []
    gaps = [_gap(g.metric, g.difference) for g in model.gaps if g.columns == columns]
    if gaps:
        notes.append(f"Widest gaps: {joined(gaps)}; the widest of many tends to overstate.")
    notes.append(undefined_note(((_name(part), part.metrics) for part in parts), ids))
    if last and any(part.small for part in parts):
        notes.append(
            say(
                SMALL[Task.BINARY if view.results.positive else Task.MULTICLASS],
                **vars(view.results.small_group),
            )
        )
    if last and parts[0].impact_ratio:
        notes.append(_impact_note(view, parts[0]))
    table = TextTable(
        caption=view.titled(model, f"results by group, with {view.confidence} intervals."),
        header=list(rows[0]),
        rows=[list(row.values()) for row in rows],
        note=together(*notes),
    )
    which = "groups: the largest, and those at either end of each figure"
    return abridged_in_print(table, _outstanding_first(parts, ids), which=which)


def _outstanding_first(parts: Sequence[Slice], ids: Sequence[str]) -> Iterator[int]:
    """The groups' positions, from both ends of each figure in turn. Small groups come last."""
    orders = [sorted(range(len(parts)), key=lambda at: -parts[at].rows)]
    for metric in ids:
        figures = ((at, _figure(part, metric)) for at, part in enumerate(parts))
        values = {at: e.value for at, e in figures if e and e.defined}
        for sign in (1, -1):
            orders.append(sorted(values, key=lambda at: (parts[at].small, sign * values[at])))
    in_turn = (at for ranked in zip_longest(*orders) for at in ranked if at is not None)
    yield from sorted(dict.fromkeys(in_turn), key=lambda at: parts[at].small)
