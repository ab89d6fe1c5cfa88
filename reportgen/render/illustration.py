"""Page one's picture."""

from reportgen.charts import bars, tallies
from reportgen.charts.bars import Bar
from reportgen.charts.svg import draw
from reportgen.charts.tallies import Heap
from reportgen.metrics import shown_figure
from reportgen.render.blocks import Chart, Panel, Paragraph
from reportgen.render.classes import steps_off
from reportgen.render.view import View
from reportgen.results import Fates, Illustration
from reportgen.wording import capitalised, expected, joined, plural, quoted, rough_percent, together


def illustration(view: View) -> Chart | Paragraph | None:
    """None in a stored report that drew no conclusion."""
    if (chosen := view.results.page_one.illustration) is None:
        return None
    if chosen.fates:
        return _fates(view, chosen)
    return _weakest_classes(view, chosen) if chosen.classes else _steps_off(view, chosen)


def _steps_off(view: View, chosen: Illustration) -> Chart:
    each = {
        name: [
            Bar(name=words, value=share, text=rough_percent(share), pen=view.pen(name))
            for words, share in steps_off(view.results.model(name)).items()
        ]
        for name in chosen.models
    }
    among = [bar for own in each.values() for bar in own]
    panels = [
        Panel(title=name if view.several_models else "", picture=draw(bars.bars, own, among=among))
        for name, own in each.items()
    ]
    return Chart(
        caption=chosen.caption, alt="Bar chart of how far off the ratings are", panels=panels
    )


def _heaps(fates: Fates, *, wrongly: str) -> list[Heap]:
    """Found and missed are rounded so that they add up."""
    found, missed = fates.found, fates.missed
    if min(found, missed) >= 1:
        missed = max(round(found + missed) - round(found), 1)
    return [
        Heap(cases=found, words=f"{expected(found)} found", mark="solid"),
        Heap(cases=missed, words=f"{expected(missed)} missed", mark="hollow"),
        Heap(
            cases=fates.false_alarms,
            words=f"{expected(fates.false_alarms)} {wrongly}",
            mark="cross",
        ),
    ]


def _fates(view: View, chosen: Illustration) -> Chart:
    unit_name, wrongly = (
        ("label", "wrongly given") if view.results.is_multilabel else ("case", "falsely flagged")
    )
    each = [_heaps(fates, wrongly=wrongly) for fates in chosen.fates]
    room = [max(heap.cases for heap in alike) for alike in zip(*each, strict=True)]
    unit, panels = tallies.cases_to_a_mark(max(room)), []
    for fates, heaps in zip(chosen.fates, each, strict=True):
        title = ", ".join(filter(None, [fates.model, fates.setting]))
        picture = draw(tallies.tallies, heaps, room=room, unit=unit, pen=view.pen(fates.model))
        panels.append(
            Panel(
                title=title if view.several_models else capitalised(fates.setting),
                picture=picture,
                alt=f"Tally of {', '.join(heap.words for heap in heaps)}",
            )
        )
    scale = f"Each mark is {'one ' + unit_name if unit == 1 else plural(unit, unit_name)}."
    return Chart(caption=together(chosen.caption, scale), alt="Tally of cases", panels=panels)


def _weakest_classes(view: View, chosen: Illustration) -> Chart | Paragraph:
    models, panels = [view.results.model(name) for name in chosen.models], []
    if not any(model.recalls.get(label) for model in models for label in chosen.classes):
        missed = [c for c in models[0].weakest_first if all(m.recalls.get(c) == 0 for m in models)]
        who = "The model finds no" if len(models) == 1 else "The two best models find no"
        return Paragraph(f"{who} case of these classes: {joined(map(quoted, missed), 8)}.")
    for model in models:
        name, recalls, pen = model.name, model.recalls, view.pen(model.name)
        rows = [
            Bar(
                name=quoted(label),
                value=recalls[label],
                text=f"{shown_figure('recall', model.per_class[label]['recall'])} found",
                pen=pen,
            )
            for label in chosen.classes
            if label in recalls
        ]
        if rows:
            title = name if view.several_models else ""
            panels.append(Panel(title=title, picture=draw(bars.bars, rows, top=1)))
    return Chart(caption=chosen.caption, alt="Bar chart of the weakest classes", panels=panels)
