"""This review against the last: its figures then and now, their trend, and its findings."""

from collections.abc import Iterator, Sequence

from reportgen.charts import timeline
from reportgen.charts.svg import draw
from reportgen.metrics import FIGURES, HEADLINE
from reportgen.metrics.changes import is_free_of_the_mix, threshold_moved
from reportgen.render import follow_up, movements
from reportgen.render.blocks import (
    Block,
    Cell,
    Chart,
    Panel,
    Paragraph,
    TableRows,
    Terms,
    TextTable,
)
from reportgen.render.tables import change_cell, figure_name
from reportgen.render.view import View
from reportgen.results import (
    COST,
    Estimate,
    Fate,
    Finding,
    LastReview,
    ModelChange,
    Movement,
    TrendPoint,
)
from reportgen.wording import (
    capitalised,
    joined,
    model_name,
    plural,
    quoted,
    say,
    shortened,
    together,
)

TREND_FROM, TRENDS = 3, 2  # reviews, and metrics drawn
MOST_CLASSES, MOST_FINDINGS, RESPONSE_LETTERS = 5, 30, 200
FATES: dict[Fate | None, str] = {
    "closed": "Closed",
    "presumed": "Closed, with a doubt",
    "unchecked": "Not settled",
    "lapsed": "Not raised again",
}


def blocks(view: View) -> Iterator[Block]:
    results = view.results
    if (last := results.previous) is None:
        return
    yield Paragraph(together(_the_last(last), *_mismatches(view, last)))
    changes = [c for model in view.models if (c := results.change(model.name, "previous"))]
    for change in changes:
        yield from _then_and_now(view, change)
    if long_enough := [change for change in changes if len(change.trend) >= TREND_FROM]:
        yield from _trend(view, long_enough)
    yield from _findings(view)


def _the_last(last: LastReview) -> str:
    version = f", on version {last.version}" if last.version else ""
    title = quoted(last.title)
    return f"The last review is {title} of {last.date}{version} (report {last.report_id})."


def _mismatches(view: View, last: LastReview) -> Iterator[str]:
    results = view.results
    if last.date > results.provenance.date:
        yield f"It is dated after this one, which is of {results.provenance.date}."
    for now, then in last.names.items():
        if now != then:
            told = "Each has one model, so {now} is compared with its {then}."
            yield say(told, now=model_name(now), then=model_name(then))
    if new := [model_name(m.name) for m in view.ranked if m.name not in last.names]:
        yield say("It has no model to match {models}.", models=joined(new, 3))
    if last.gone:
        yield say(
            "No model here matches its {models}.", models=joined(map(model_name, last.gone), 3)
        )
    if last.names and not any(change.against == "previous" for change in results.changes):
        was = f"to find {quoted(last.positive)}" if last.positive else "of other classes"
        yield f"Its task was {was}, so no figure can be compared."
    elif not results.positive and not last.positive:
        for told, labels in (
            ("It did not have", [c for c in results.classes if c not in last.classes]),
            ("Only it had", [c for c in last.classes if c not in results.classes]),
        ):
            yield f"{told} the class {joined(map(quoted, labels), 3)}." if labels else ""
    if last.left_off_trend:
        yield f"No model matches in the older review of {joined(last.left_off_trend, 3)}."


def _shown(view: View, change: ModelChange) -> list[Movement]:
    """Page one's metrics in its order, and with several classes those that moved most."""
    results, by_id = view.results, {moved.metric: moved for moved in change.metrics}
    wanted = dict.fromkeys([*results.page_one.metrics, *HEADLINE[results.task]])
    overall = [by_id[metric] for metric in wanted if metric in by_id]
    # Of two classes, these two metrics are the classes' recalls, and are judged as such.
    as_classes = {movements.name(results, moved): moved for moved in change.classes}
    overall = [as_classes.get(movements.name(results, moved), moved) for moved in overall]
    classes = [] if results.positive else movements.movers(results, change, MOST_CLASSES)
    return movements.with_primary(results, change, [*overall, *classes])


def _then_and_now(view: View, change: ModelChange) -> Iterator[Block]:
    results, model, shown = view.results, view.results.model(change.model), _shown(view, change)
    if statement := view.statement("previous", model):
        yield Paragraph(statement, lead=f"{model.name}." if view.several_models else "")
    rows: TableRows = [movements.row(results, change, moved) for moved in shown]
    header, on_the_mix = ["Figure", "Then", "Now", "Change"], ""
    if change.mix and change.mix.target:
        share = movements.row(results, change, change.mix)[1:]
        rows.append([f"Share of {quoted(change.mix.target)} cases", *share])
    if change.model in results.rulings.new_mix and change.at_same_mix:
        header.append("At the same mix")
        on_the_mix = (
            "The last column is the change, had the last test had today's class mix. A dash "
            "marks a figure that the mix does not move."
        )
        last_column = [*(_at_same_mix(view, change, moved) for moved in shown), "–"]
        rows = [[*row, cell] for row, cell in zip(rows, last_column, strict=True)]
    is_priced = results.deployment.cost_columns and any(m.metric == COST for m in shown)
    strays = joined(map(quoted, model.stray_classes), 3)
    yield TextTable(
        caption=view.titled(
            model, f"on {plural(change.earlier_rows, 'case')} then, and {model.rows:,} now."
        ),
        header=header,
        rows=rows,
        note=together(
            movements.legend(results, change, shown),
            on_the_mix,
            threshold_moved(change, model),
            f"Averages over the classes are without {strays}, for lack of cases." if strays else "",
            "The costs go by a column, whose values may have changed too." if is_priced else "",
            "The two tests are taken as independent samples.",
        ),
        confidence=view.confidence,
    )


def _at_same_mix(view: View, change: ModelChange, moved: Movement) -> Cell | str:
    if is_free_of_the_mix(moved.metric, view.results):
        return "–"
    alike = next((m for m in change.at_same_mix if m.metric == moved.metric), None)
    return change_cell(alike.metric, alike.change) if alike and not moved.target else "not known"


def _trend(view: View, changes: Sequence[ModelChange]) -> Iterator[Block]:
    results = view.results

    def is_known(metric: str) -> bool:
        counts = (sum(metric in point.metrics for point in c.trend) for c in changes)
        return max(counts) >= TREND_FROM

    ids = [metric for metric in results.page_one.metrics if is_known(metric)][:TRENDS]
    if not ids:
        return
    labels = _labels([point for change in changes for point in change.trend])

    def line(change: ModelChange, metric: str) -> dict[int, Estimate]:
        known = (point for point in change.trend if metric in point.metrics)
        return {list(labels).index(point.position): point.metrics[metric] for point in known}

    def panel(metric: str) -> Panel:
        lines = [(line(change, metric), view.pen(change.model)) for change in changes]
        percent = FIGURES[metric].percent
        picture = draw(timeline.reviews, list(labels.values()), lines, percent=percent)
        return Panel(title=figure_name(results, metric), picture=picture)

    yield Chart(
        caption=f"The last {len(labels):,} reviews, with {view.confidence} intervals.",
        alt="Line chart by review",
        panels=list(map(panel, ids)),
        key=view.key(results.model(change.model) for change in changes),
    )


def _labels(points: Sequence[TrendPoint]) -> dict[int, str]:
    """By each review's position: its date or, where dates repeat, any version."""
    reviews = dict(sorted({point.position: point for point in points}.items()))
    dates_repeat = len({point.date for point in reviews.values()}) < len(reviews)
    return {
        position: shortened(point.version, 12) if dates_repeat and point.version else point.date
        for position, point in reviews.items()
    }


def _findings(view: View) -> Iterator[Block]:
    results = view.results
    raised = sorted(results.findings, key=lambda finding: finding.since != "new")
    every = [*raised, *results.unsettled_findings, *results.closed_findings]
    if not every:
        yield Paragraph("Neither review raised a finding.")
        return
    # Today's findings are listed elsewhere too, so it is they that give way.
    shown = every[-MOST_FINDINGS:]
    yield Paragraph("", lead=follow_up.tally(results))
    yield Terms([_finding(view, finding) for finding in shown], small=True)
    if len(shown) < len(every):
        yield Paragraph(f"results.json has all {len(every):,}.", small=True)


def _finding(view: View, finding: Finding) -> tuple[str, str]:
    assert view.results.previous
    headline = say("{headline} ({kind}).", headline=finding.headline, kind=finding.kind)
    if finding.model and (view.several_models or view.results.previous.gone):
        headline = say("{model}: {headline}", model=model_name(finding.model), headline=headline)
    reply = finding.response and follow_up.response(finding.response, letters=RESPONSE_LETTERS)
    standing = FATES.get(finding.fate) or capitalised(follow_up.standing(finding))
    return standing, together(headline, finding.fate_reason, f"Response: {reply}" if reply else "")
