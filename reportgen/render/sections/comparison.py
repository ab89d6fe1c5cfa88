"""Differences between models, and variation across runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby

from reportgen.charts import forest, style
from reportgen.charts.forest import Row
from reportgen.charts.style import Pen
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS, in_prose, printed
from reportgen.render.blocks import (
    Block,
    Cell,
    Chart,
    Heading,
    Panel,
    Paragraph,
    TableRows,
    TextTable,
)
from reportgen.render.tables import in_halves
from reportgen.render.view import View
from reportgen.results import Comparison, Estimate, ModelResult, Spread
from reportgen.wording import (
    decimal,
    exact,
    joined,
    model_name,
    p_value,
    plural,
    quoted,
    say,
    together,
)

DETAILED_PAIRS = 3
Pairs = dict[tuple[str, str], list[Comparison]]


def blocks(view: View) -> Iterator[Block]:
    pairs = {
        pair: list(found) for pair, found in groupby(view.results.comparisons, lambda c: (c.a, c.b))
    }
    if overall := view.statement("comparison"):
        yield Paragraph(overall)
    if len(pairs) > DETAILED_PAIRS:
        yield from _overview(view, pairs)
    else:
        for (a, b), found in pairs.items():
            if len(pairs) > 1:
                yield Heading(f"{a} against {b}")
            yield from _pair(view, found)
    if repeated := [m for m in view.models if m.runs]:
        yield _runs(view, repeated)


def _leads(view: View, *, ahead: str, behind: str) -> list[str]:
    """The metrics on which one model was found to be ahead of another."""
    return [
        lead.metric
        for lead in view.results.rulings.leads
        if (lead.ahead, lead.behind) == (ahead, behind)
    ]


def _difference(view: View, c: Comparison) -> Cell:
    d = c.difference
    if not d.defined:
        return Cell("undefined")
    value, low, high = (
        decimal(100 * v, 1, (0,)) if METRICS[c.metric].percent else decimal(v, 3, (0,))
        for v in (d.value, d.low, d.high)
    )
    leads = _leads(view, ahead=c.a, behind=c.b) + _leads(view, ahead=c.b, behind=c.a)
    return Cell(
        f"+{value}" if d.value > 0 else value, aside=f"{low} to {high}", strong=c.metric in leads
    )


def _on_strays(found: Sequence[Comparison]) -> str:
    strays = dict.fromkeys(quoted(label) for c in found for label in c.without)
    if not strays:
        return ""
    return (
        f"Balanced accuracy and the macro averages are compared without {joined(strays, 3)}, for "
        "lack of cases."
    )


def _dots(differences: Mapping[str, Estimate], *, pen: Pen, most: int | None = None) -> list[Panel]:
    """The differences in panels of one scale, with a line at zero."""
    rows = [Row(name=name, estimates=[d]) for name, d in differences.items()]
    span = tuple(end for d in differences.values() if d.defined for end in (d.low, d.high))
    return [
        Panel(picture=draw(forest.forest, part, pens=[pen], guide=0, span=span))
        for part in in_halves(rows, most=most)
    ]


def _pair(view: View, found: Sequence[Comparison]) -> Iterator[Block]:
    a, b = found[0].a, found[0].b
    leads: list[str] = [
        say(
            "{model} is ahead by more than chance on {metrics}.",
            model=model_name(ahead),
            metrics=joined(map(in_prose, metrics), 8),
        )
        for ahead, behind in ((a, b), (b, a))
        if (metrics := _leads(view, ahead=ahead, behind=behind))
    ]
    yield Chart(
        caption=together(
            *(leads or ["No difference between the two is larger than chance could give."]),
            say("Right of zero favours {a}; 0.1 is 10 points.", a=view.short(a)),
        ),
        alt=f"Dot plot of {a} minus {b} with intervals",
        panels=_dots({METRICS[c.metric].name: c.difference for c in found}, pen=view.pen(a)),
    )
    rows: TableRows = [
        [
            METRICS[c.metric].name,
            c.test if c.p_value is not None else c.difference.reason,
            _difference(view, c),
            "–" if c.p_adjusted is None else p_value(c.p_adjusted),
        ]
        for c in found
    ]
    pairing = view.results.pairing(a, b)
    if pairing.by is None:
        basis = "Their rows cannot be matched, so the tests are unpaired and less sensitive."
    else:
        shared = plural(pairing.shared, "shared row")
        basis = f"They are compared case by case on {shared}, matched by {pairing.by}."
    yield TextTable(
        caption=say(
            "{a} minus {b}, with {confidence} intervals.",
            a=view.short(a),
            b=view.short(b),
            confidence=view.confidence,
        ),
        header=["Metric", "Test", "Difference", "p-value"],
        rows=rows,
        note=together(
            f"{basis} Rates differ in percentage points. Bold marks a p-value below "
            f"{exact(view.results.rulings.lead_alpha)}, after Holm's correction across pairs.",
            _on_strays(found),
        ),
        figures_from=2,
    )


def _against(yardstick: str, pairs: Pairs) -> dict[str, dict[str, Comparison]]:
    """For each other model and each metric, that model minus the yardstick."""
    found: dict[str, dict[str, Comparison]] = {}
    for c in chain.from_iterable(pairs.values()):
        if c.a == yardstick:
            c = replace(c, a=c.b, b=c.a, difference=c.difference.negated())
        if c.b == yardstick:
            found.setdefault(c.a, {})[c.metric] = c
    return found


def _overview(view: View, pairs: Pairs) -> Iterator[Block]:
    rulings = view.results.rulings
    yardstick, others = rulings.yardstick, _against(rulings.yardstick, pairs)
    leads = [lead for lead in rulings.leads if lead.metric == "balanced_accuracy"]
    yield Chart(
        caption=say(
            "Of the {others} other models, {behind} are behind {model} in balanced accuracy by "
            "more than chance, and {ahead} ahead. Left of zero is behind; 0.1 is 10 points.",
            others=len(others),
            model=model_name(yardstick),
            behind=sum(lead.ahead == yardstick for lead in leads),
            ahead=sum(lead.behind == yardstick for lead in leads),
        ),
        alt=f"Dot plot of each model minus {yardstick}",
        panels=_dots(
            {name: found["balanced_accuracy"].difference for name, found in others.items()},
            pen=style.neutral_pen(0),
            most=forest.rows_that_fit(1),
        ),
    )
    ids = list(dict.fromkeys(i for found in others.values() for i in found))
    rows: TableRows = [
        [view.short(name), *(_difference(view, found[i]) if i in found else "–" for i in ids)]
        for name, found in others.items()
    ]
    if unpaired := sum(p.by is None for p in view.results.pairings):
        basis = (
            f"{plural(unpaired, 'pair')} could not be matched row by row and had unpaired tests."
        )
    else:
        basis = "All are compared case by case."
    yield TextTable(
        caption=say(
            "Each model minus {model}, with {confidence} intervals.",
            model=view.short(yardstick),
            confidence=view.confidence,
        ),
        header=["Model", *(METRICS[i].name for i in ids)],
        rows=rows,
        note=together(
            f"{basis} Rates differ in percentage points. Bold marks a p-value below "
            f"{exact(rulings.lead_alpha)} after Holm's correction across "
            f"{plural(len(pairs), 'pair')}; results.json has every pair.",
            _on_strays(view.results.comparisons),
        ),
    )


def _runs(view: View, models: Sequence[ModelResult]) -> TextTable:
    def spread(metric: str, found: Spread | None) -> Cell:
        if found is None:
            return Cell("–")
        deviation = printed(metric, found.standard_deviation, unit=False)
        return Cell(printed(metric, found.mean), aside=f"± {deviation}")

    ids = list(dict.fromkeys(i for m in models for i in m.runs))
    runs = max(s.runs for m in models for s in m.runs.values())
    return TextTable(
        caption=f"Mean and standard deviation across {plural(runs, 'run')}.",
        header=["Model", *(METRICS[i].name for i in ids)],
        rows=[[view.short(m.name), *(spread(i, m.runs.get(i)) for i in ids)] for m in models],
        note=(
            "Runs share training data, so their spread describes stability and is not an interval."
        ),
    )
