"""Results over time and against earlier predictions, and unlabelled cases."""

from collections.abc import Iterator, Mapping, Sequence

from reportgen.charts import bars, forest, style, timeline
from reportgen.charts.bars import Bar
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS, in_prose, movements
from reportgen.render.blocks import Block, Chart, Panel, TableRows, TextTable
from reportgen.render.tables import cell, undefined_note
from reportgen.render.view import View, key
from reportgen.results import (
    Change,
    Drift,
    Estimate,
    Forecast,
    ModelResult,
    Period,
    Shift,
    Task,
    Unlabelled,
)
from reportgen.wording import (
    capitalised,
    joined,
    model_name,
    number,
    plural,
    quoted,
    rough_percent,
    say,
    together,
)

SHOWN = {
    Task.BINARY: ("prevalence", "precision", "recall", "specificity"),
    Task.MULTICLASS: ("accuracy", "balanced_accuracy", "f1_macro"),
    Task.ORDINAL: ("accuracy", "balanced_accuracy", "within_one"),
}
BY_PERIOD = {  # by whether the model states probabilities
    True: "By period, {subject} is {observed} of the cases; {model} gives it a mean probability of "
    "{expected}.",
    False: "By period, {subject} is {observed} of the cases; going by all periods together, the "
    "outputs of {model} imply {expected}.",
}
CHARTED_METRICS = 3
CHARTED_INPUTS = 8


def blocks(view: View) -> Iterator[Block]:
    drifts = {m.name: m.drift for m in view.models if m.drift}
    watched = [m for m in view.models if m.drift]
    yield from view.each(watched, lambda model: view.statement("drift", model))
    if timed := {name: drift for name, drift in drifts.items() if len(drift.periods) > 1}:
        yield _timeline(view, timed)
    for model in watched:
        references = [change for change in model.changes if change.against_reference]
        for change in references:
            yield _against_reference(view, model, change)
        files = [period for change in references for period in (change.before, change.after)]
        yield _table(view, model, drifts[model.name], files)
    for model in view.models:
        if model.unlabelled:
            yield _unlabelled(view, model, model.unlabelled)


def _metrics(view: View, models: Sequence[ModelResult], periods: Sequence[Period]) -> Sequence[str]:
    """Those to show, the first ones first. Where nobody chose a threshold, the ranking leads."""
    is_ranked = all("roc_auc" in period.metrics for period in periods)
    if is_ranked and all(model.threshold_assumed for model in models):
        return ("prevalence", "roc_auc", "recall", "precision")
    return SHOWN[view.task]


def _table(view: View, model: ModelResult, drift: Drift, files: Sequence[Period]) -> TextTable:
    periods = [*files, *drift.periods]
    ids, forecasts = _metrics(view, [model], periods), [p.forecast for p in periods if p.forecast]
    rows: TableRows = [[capitalised(p.label), f"{p.rows:,}"] for p in periods]
    header, meaning = ["Period", "Cases"], ""
    if len(forecasts) == len(periods):
        ids = [i for i in ids if i != "prevalence"]
        header += ["Observed", "Expected"]
        meaning = _meaning_of(forecasts, outputs="scores" if model.score_type else "predictions")
        for row, forecast in zip(rows, forecasts, strict=True):
            expected = Estimate.exactly(forecast.expected)
            row += [cell("prevalence", forecast.observed), cell("prevalence", expected)]
    for row, period in zip(rows, periods, strict=True):
        row += [cell(i, period.metrics[i]) for i in ids]
    return TextTable(
        caption=view.titled(model, f"results by period, with {view.confidence} intervals."),
        header=[*header, *(METRICS[i].name for i in ids)],
        rows=rows,
        note=together(
            meaning,
            undefined_note(((p.label, p.metrics) for p in periods), ids),
            _in_no_period(drift),
        ),
    )


def _meaning_of(forecasts: Sequence[Forecast], *, outputs: str) -> str:
    observed = f"Observed is the share of {quoted(forecasts[0].subject)}"
    if all(forecast.stated for forecast in forecasts):
        return f"{observed}, and expected is its mean probability."
    if any(forecast.stated for forecast in forecasts):
        return (
            f"{observed}. Expected is its mean probability, or for the two files the share that "
            "the same predictions meant in the reference."
        )
    return (
        f"{observed}. Expected is the share that the same {outputs} meant over all periods or, "
        "against a reference, in that."
    )


def _in_no_period(drift: Drift) -> str:
    if not drift.stray_dates:
        return ""
    cases = plural(drift.stray_dates, "case is", "cases are")
    return f"{cases} in no period, being dated far from all the others: see “Data”."


def _timeline(view: View, drifts: Mapping[str, Drift]) -> Chart:
    name, drift = next(iter(drifts.items()))
    models = [view.results.model(model) for model in drifts]
    every = [period for own in drifts.values() for period in own.periods]
    ids = _metrics(view, models, every)[:CHARTED_METRICS]
    each_model = [(own.periods, view.pen(model)) for model, own in drifts.items()]
    panels = [Panel(title=f"Cases each {drift.unit}", picture=draw(timeline.volume, drift.periods))]
    if forecast := drift.periods[0].forecast:
        alike = [
            (own, pen)
            for own, pen in each_model
            if own[0].forecast and own[0].forecast.subject == forecast.subject
        ]
        title = f"Share of {quoted(forecast.subject)}: observed (grey) and expected"
        panels.append(Panel(title=title, picture=draw(timeline.forecasts, drift.periods, alike)))
        ids = ids[1:]  # the prevalence, or the accuracy that moves with it
    for i in ids:
        series = [(drift.periods, timeline.OBSERVED)] if i == "prevalence" else each_model
        if {p.metrics[i].value for own, _ in series for p in own if p.metrics[i].defined} <= {0}:
            continue  # a flat line, or none: the table has it
        picture = draw(timeline.trend, series, metric=i, percent=METRICS[i].percent)
        panels.append(Panel(title=METRICS[i].name, picture=picture))
    metric, first, last = ids[-1], drift.periods[0], drift.periods[-1]
    trend = say(
        "The {metric} of {model} is {then} in {first} and {now} in {last}.",
        metric=in_prose(metric),
        model=model_name(name),
        then=rough_percent(first.metrics[metric].value),
        first=first.label,
        now=rough_percent(last.metrics[metric].value),
        last=last.label,
    )
    is_assumed = models[0].threshold_assumed
    return Chart(
        caption=together(
            _ranges(name, drift.periods) if forecast else "",
            "" if forecast and is_assumed else trend,
            f"Bands are {view.confidence} intervals.",
        ),
        alt="Chart by period",
        panels=panels,
        key=view.key(models),
    )


def _ranges(model: str, periods: Sequence[Period]) -> str:
    def span(shares: Sequence[float]) -> str:
        low, high = rough_percent(min(shares)), rough_percent(max(shares))
        return low if low == high else f"{low} to {high}"

    forecasts = [period.forecast for period in periods if period.forecast]
    return say(
        BY_PERIOD[all(forecast.stated for forecast in forecasts)],
        subject=quoted(forecasts[0].subject),
        observed=span([forecast.observed.value for forecast in forecasts]),
        model=model_name(model),
        expected=span([forecast.expected for forecast in forecasts]),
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
    caption = f"Since the reference, {joined(movements(change, ids[:CHARTED_METRICS]))}."
    if change.inputs:
        moved = sorted(change.inputs, key=lambda shift: -shift.size)[:CHARTED_INPUTS]
        title = f"Shift beyond class mix (the limit is {number(view.results.rulings.shift_from)})"
        sizes = [Bar(name=s.subject, value=s.size, text=_index(s), pen=pen) for s in moved]
        panels.append(Panel(title=title, picture=draw(bars.bars, sizes)))
        if moved[0].psi is not None:
            caption += " PSI is the ordinary population stability index, class mix included."
    return Chart(
        caption=caption,
        alt="Chart against the reference",
        name="reference",
        panels=panels,
        key=key(pens, line=False),
    )


def _index(shift: Shift) -> str:
    return f"{shift.size:.2f}" if shift.psi is None else f"{shift.size:.2f} (PSI {shift.psi:.2f})"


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
        name="unlabelled",
        panels=[
            Panel(
                title=view.titled(model, "cases without a true label"),
                picture=draw(bars.bars, rows),
            )
        ],
    )
