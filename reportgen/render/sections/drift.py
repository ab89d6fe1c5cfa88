"""Results over time and against earlier predictions, and unlabelled cases."""

from collections.abc import Iterator, Mapping, Sequence

from reportgen.charts import bars, forest, style, timeline
from reportgen.charts.bars import Bar
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS, in_prose, movements
from reportgen.render.blocks import Block, Chart, Panel, TextTable
from reportgen.render.tables import cell, undefined_note
from reportgen.render.view import View, key
from reportgen.results import Change, Drift, ModelResult, Task, Unlabelled
from reportgen.wording import (
    capitalised,
    joined,
    model_name,
    number,
    plural,
    rough_percent,
    say,
    together,
)

SHOWN = {
    Task.BINARY: ("prevalence", "precision", "recall", "specificity"),
    Task.MULTICLASS: ("accuracy", "balanced_accuracy", "f1_macro"),
}
CHARTED_METRICS = 3
CHARTED_INPUTS = 8


def blocks(view: View) -> Iterator[Block]:
    ids = SHOWN[view.task]
    drifts = {m.name: m.drift for m in view.models if m.drift}
    watched = [m for m in view.models if m.drift]
    yield from view.each(watched, lambda model: view.statement("drift", model))
    if timed := {name: drift for name, drift in drifts.items() if len(drift.periods) > 1}:
        yield _timeline(view, timed, ids[:CHARTED_METRICS])
    for model in watched:
        references = [change for change in model.changes if change.against_reference]
        for change in references:
            yield _against_reference(view, model, change)
        periods = [
            *(p for c in references for p in (c.before, c.after)),
            *drifts[model.name].periods,
        ]
        yield TextTable(
            caption=view.titled(model, f"results by period, with {view.confidence} intervals."),
            header=["Period", "Cases", *(METRICS[i].name for i in ids)],
            rows=[
                [capitalised(p.label), f"{p.rows:,}", *(cell(i, p.metrics[i]) for i in ids)]
                for p in periods
            ],
            note=together(
                undefined_note(((p.label, p.metrics) for p in periods), ids),
                _in_no_period(drifts[model.name]),
            ),
        )
    for model in view.models:
        if model.unlabelled:
            yield _unlabelled(view, model, model.unlabelled)


def _in_no_period(drift: Drift) -> str:
    if not drift.stray_dates:
        return ""
    cases = plural(drift.stray_dates, "case is", "cases are")
    return f"{cases} in no period, being dated far from all the others: see “Data”."


def _timeline(view: View, drifts: Mapping[str, Drift], ids: Sequence[str]) -> Chart:
    name, drift = next(iter(drifts.items()))
    each_model = [(own.periods, view.pen(model)) for model, own in drifts.items()]
    the_data = [(drift.periods, style.neutral_pen(0))]
    panels = [Panel(title=f"Cases each {drift.unit}", picture=draw(timeline.volume, drift.periods))]
    for i in ids:
        series = the_data if i == "prevalence" else each_model
        panels.append(Panel(title=METRICS[i].name, picture=draw(timeline.trend, series, metric=i)))
    metric, first, last = ids[-1], drift.periods[0], drift.periods[-1]
    return Chart(
        caption=say(
            "The {metric} of {model} is {then} in {first} and {now} in {last}. Bands are "
            "{confidence} intervals.",
            metric=in_prose(metric),
            model=model_name(name),
            then=rough_percent(first.metrics[metric].value),
            first=first.label,
            now=rough_percent(last.metrics[metric].value),
            last=last.label,
            confidence=view.confidence,
        ),
        alt="Chart by period",
        panels=panels,
        key=view.key(map(view.results.model, drifts)),
    )


def _against_reference(view: View, model: ModelResult, change: Change) -> Chart:
    ids, pen = SHOWN[view.task], view.pen(model.name)
    pens = {"The reference": style.neutral_pen(2), "This test": pen}
    rows = [
        Row(name=METRICS[i].name, estimates=[change.before.metrics[i], change.after.metrics[i]])
        for i in ids
    ]
    dots = draw(forest.forest, rows, pens=[*pens.values()], percent=True, span=(0, 1))
    panels = [Panel(title=view.titled(model, "then and now"), picture=dots)]
    if change.inputs:
        moved = sorted(change.inputs, key=lambda shift: -shift.size)[:CHARTED_INPUTS]
        sizes = [Bar(name=s.subject, value=s.size, text=f"{s.size:.2f}", pen=pen) for s in moved]
        title = f"Stability index ({number(view.results.rulings.shift_from)} is a shift)"
        panels.append(Panel(title=title, picture=draw(bars.bars, sizes)))
    return Chart(
        caption=f"Since the reference, {joined(movements(change, ids[:CHARTED_METRICS]))}.",
        alt="Chart against the reference",
        panels=panels,
        key=key(pens, line=False),
    )


def _unlabelled(view: View, model: ModelResult, found: Unlabelled) -> Chart:
    counts, pen = model.class_counts[view.results.classes[1]], view.pen(model.name)
    sides = {
        "Flagged": (found.flagged, counts.flagged),
        "Not flagged": (found.unflagged, counts.fn + counts.tn),
    }
    rows = [
        Bar(
            name=name,
            value=lost / max(lost + kept, 1),
            text=f"{lost:,} of {lost + kept:,}",
            pen=pen,
        )
        for name, (lost, kept) in sides.items()
    ]
    recall = rough_percent(model.metrics["recall"].value)
    low, high = map(rough_percent, found.recall_range)
    if model.weighted_confusion and counts.positives:  # the range is of rows, not of weights
        labelled = (
            f"On the labelled cases recall is {recall} as weighted, and "
            f"{rough_percent(counts.tp / counts.positives)} with each row counted once."
        )
        subject = "the latter"
    else:
        labelled, subject = f"On the labelled cases recall is {recall}.", "it"
    return Chart(
        caption=(
            f"{labelled} Allowing for the unlabelled ones, {subject} could be anywhere from "
            f"{low} to {high}."
        ),
        alt="Bar chart of unlabelled cases",
        panels=[
            Panel(
                title=view.titled(model, "cases without a true label"),
                picture=draw(bars.bars, rows),
            )
        ],
    )
