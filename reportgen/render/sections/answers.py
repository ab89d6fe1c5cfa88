"""The cases without an answer, and what handing the least confident ones to people would do."""

from collections.abc import Iterator, Sequence

from reportgen.charts import referral
from reportgen.charts.svg import draw
from reportgen.metrics import shown_figure
from reportgen.render.blocks import Block, Chart, Panel, Paragraph, TableRows, TextTable
from reportgen.render.tables import cell
from reportgen.render.view import View
from reportgen.results import AnswerRate, ModelResult, Referral
from reportgen.wording import (
    exact,
    group_name,
    model_name,
    plural,
    quoted,
    rough_percent,
    say,
    together,
)

MOST_ROWS = 12


def blocks(view: View) -> Iterator[Block]:
    models = [model for model in view.models if model.answering or model.outside]
    yield from view.each(models, lambda model: _conclusion(view, model))
    if unanswered := [model for model in models if model.rows < model.tested]:
        yield _table(view, unanswered)
    if curves := [(model, model.referral) for model in view.models if model.referral]:
        yield _curves(view, curves)


def _conclusion(view: View, model: ModelResult) -> str:
    told: list[str] = [view.statement("answers", model)]
    if found := model.outside:
        read = (
            "count as mistakes" if found.are_classes or model.tagging else "are read as no answer"
        )
        ways = f", in {found.distinct:,} different answers" if found.distinct > 1 else ""
        told.append(
            f"In {plural(found.cases, 'case')} it gives what is never a true label{ways}. "
            f"Those {read}."
        )
    return together(*told)


def _name(part: AnswerRate) -> str:
    return group_name(part.by) if part.label is None else f"Class {quoted(part.label)}"


def _table(view: View, models: Sequence[ModelResult]) -> TextTable:
    each = [
        {_name(p): p for p in (*m.answering.classes, *m.answering.groups)}
        for m in models
        if m.answering
    ]
    names = list(dict.fromkeys(name for own in each for name in own))
    which = "The share of cases that get an answer"
    if len(names) > MOST_ROWS:
        surest = sorted(names, key=lambda n: min(own[n].coverage.high for own in each if n in own))
        which += (
            f", in the {MOST_ROWS} of {len(names):,} classes and groups where it is most surely low"
        )
        names = surest[:MOST_ROWS]
    rows: TableRows = [["All cases", *(cell("coverage", m.metrics["coverage"]) for m in models)]]
    rows += [
        [n, *(cell("coverage", own[n].coverage if n in own else None) for own in each)]
        for n in names
    ]
    return TextTable(
        caption=f"{which}.",
        header=["Cases", *(model_name(model.name) for model in models)],
        rows=rows,
        confidence=view.confidence,
    )


def _gain(view: View, model: ModelResult, curve: Referral) -> str:
    who = model_name(model.name) if view.several_models else "the model"
    deployment, cut = view.results.deployment, curve.at_capacity
    capacity = deployment.referral_capacity or deployment.capacity
    at_most, accuracy = rough_percent(curve.coverage[-1]), rough_percent(curve.accuracy[-1])
    if cut is None and capacity:
        return say(
            "At best {who} answers {most}, so no cut-off fits the capacity.", who=who, most=at_most
        )
    if cut is None:
        half = min(range(len(curve.coverage)), key=lambda i: abs(curve.coverage[i] - 0.5))
        return say(
            "Answering its surest {some} of the cases, {who} is {there} right; answering {most}, "
            "{accuracy}.",
            some=rough_percent(curve.coverage[half]),
            there=rough_percent(curve.accuracy[half]),
            who=who,
            most=at_most,
            accuracy=accuracy,
        )
    caught = cut.mistakes_referred
    return say(
        "With a cut-off of {cut}, {who} answers {coverage} and is {right} right, against "
        "{accuracy} without one.{caught}",
        cut=exact(cut.confidence),
        who=who,
        coverage=rough_percent(cut.coverage.value),
        right=shown_figure("accuracy", cut.accuracy),
        accuracy=accuracy,
        caught=f" People then get {rough_percent(caught)} of its wrong answers." if caught else "",
    )


def _curves(view: View, curves: Sequence[tuple[ModelResult, Referral]]) -> Block:
    deployment, opening = view.results.deployment, ""
    if capacity := deployment.referral_capacity:
        opening = f"People can review {rough_percent(capacity)} of cases."
    elif capacity := deployment.capacity:
        opening = (
            f"Suppose that people review the least confident {rough_percent(capacity)}, and not "
            "the flags."
        )
    caption = together(opening, *(_gain(view, model, curve) for model, curve in curves))
    if not (drawn := [(model, curve) for model, curve in curves if len(curve.coverage) > 1]):
        return Paragraph(caption)
    lines = [(curve, view.pen(model.name)) for model, curve in drawn]
    picture = draw(referral.accuracy_by_coverage, lines, capacity=capacity)
    return Chart(
        caption=together(caption, f"Bands are {view.confidence} intervals."),
        alt="Line chart of accuracy against coverage",
        panels=[Panel(title="Accuracy on the answered cases", picture=picture)],
        key=view.key(model for model, _ in drawn),
    )
