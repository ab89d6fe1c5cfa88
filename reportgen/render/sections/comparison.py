"""Differences between models, and variation across runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from reportgen.charts import forest, style
from reportgen.charts.forest import Row
from reportgen.charts.style import Pen
from reportgen.charts.svg import draw
from reportgen.metrics import FIGURES, METRICS, in_prose, of_class, printed, sign_of
from reportgen.render.blocks import Block, Cell, Chart, Panel, Paragraph, TableRows, TextTable
from reportgen.render.tables import change_cell, figure_name, in_groups
from reportgen.render.view import View
from reportgen.results import Comparison, Estimate, ModelResult, Pairing, Spread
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

Pairs = dict[tuple[str, str], list[Comparison]]
OF_MOVER = "MOVER joins the two models' own intervals (Zou and Donner 2008)."
METHODS = {  # by a method's name, without its ", modified"
    "McNemar and Tango": "McNemar's test goes with Tango's (1998) score interval.",
    "DeLong": "DeLong's method is that of DeLong, DeLong and Clarke-Pearson (1988).",
    "paired Wald": "Paired Wald uses the delta method's variance.",
    "MOVER, paired": OF_MOVER,
    "MOVER, unpaired": OF_MOVER,
    "MOVER of recall and specificity": "A gap in cost joins the gaps in its two rates by MOVER.",
    "corrected resampled t": "The corrected resampled t is Nadeau and Bengio's (2003).",
    "resampled Wald": "Resampled Wald puts Nadeau and Bengio's (2003) correction on cases.",
}


def methods_used(view: View) -> str:
    """For the methods section."""
    used = {c.difference.method for c in view.results.every_comparison}
    if "MOVER, paired" in used or "Newcombe hybrid score, unpaired" in used:  # stored reports
        return (
            "The two models' intervals are combined (MOVER), narrowed by their correlation on "
            "shared rows. The p-values come from separate tests, and can disagree with them."
        )
    told = [text for name, text in METHODS.items() if used & {name, f"{name}, modified"}]
    if not told:
        return ""
    if any(name.endswith(", modified") for name in used):
        told.append("A modified method is widened where its source would be too sure.")
    return together("Each interval and its p-value come from one method.", *dict.fromkeys(told))


def blocks(view: View) -> Iterator[Block]:
    pairs: Pairs = {}
    for c in view.results.every_comparison:
        pairs.setdefault((c.a, c.b), []).append(c)
    for found in pairs.values():
        found.sort(key=lambda c: c.metric != view.results.rulings.basis)
    if overall := view.statement("comparison"):
        yield Paragraph(overall)
    if len(pairs) > 1:
        yield from _overview(view, pairs)
    elif pairs:
        yield from _pair(view, *pairs.values())
    if repeated := [m for m in view.ranked if m.runs]:
        yield _runs(view, repeated)


def _leads(view: View, *, ahead: str, behind: str) -> list[str]:
    """The metrics on which one model was found to be ahead of another."""
    return [
        lead.metric
        for lead in view.results.rulings.leads
        if (lead.ahead, lead.behind) == (ahead, behind)
    ]


def _difference(view: View, c: Comparison) -> Cell:
    leads = _leads(view, ahead=c.a, behind=c.b) + _leads(view, ahead=c.b, behind=c.a)
    return change_cell(c.metric, c.difference, strong=c.metric in leads)


def _on_strays(found: Sequence[Comparison]) -> str:
    strays = dict.fromkeys(quoted(label) for c in found for label in c.without)
    if not strays:
        return ""
    return (
        f"Balanced accuracy and the macro averages are compared without {joined(strays, 3)}, for "
        "lack of cases."
    )


def _on_thresholds(view: View) -> str:
    if view.results.has_thresholds and any(model.threshold_assumed for model in view.models):
        return "Figures that need a threshold are at the assumed one."
    return ""


def _on_pairing(pairing: Pairing) -> str:
    if pairing.by is None:
        return "Their rows cannot be matched, so the tests are unpaired and less sensitive."
    shared = plural(pairing.shared, "shared row")
    if pairing.resampling is None:
        return f"They are compared case by case on {shared}, matched by {pairing.by}."
    runs = plural(pairing.resampling.runs, "run")
    return f"They are compared on {shared} in {runs}, matched by {pairing.by}."


def _on_resampling(pairings: Sequence[Pairing]) -> str:
    found = [pairing.resampling for pairing in pairings if pairing.resampling]
    if not found:
        return ""
    allowed = "The tests allow for the training cases that the runs share."
    if assumed := next((r for r in found if r.folds_assumed), None):
        folds = plural(1 + 1 / assumed.test_to_training, "fold")
        return f"{allowed} The runs do not show how the cases were split, so {folds} are assumed."
    return allowed


def _on_bold(view: View, pairs: int) -> str:
    alpha = exact(view.results.rulings.lead_alpha)
    if pairs == 1:
        return f"Bold marks a p-value below {alpha}."
    return (
        f"Each interval is for its pair alone. Bold marks a p-value below {alpha} after Holm's "
        f"correction for {pairs:,} pairs, so an interval can miss zero and not be bold."
    )


def _on_textbook(found: Sequence[Comparison]) -> str:
    for c in found:
        if c.textbook:
            own = c.textbook.difference
            low, high = (decimal(end, 3, (0,)) for end in (own.low, own.high))
            return (
                f"DeLong's unmodified interval is {low} to {high} (p-value "
                f"{p_value(c.textbook.p_value)}); it can be too narrow where few cases tell "
                "the models apart."
            )
    return ""


def _dots(differences: Mapping[str, Estimate], *, pen: Pen, percent: bool = False) -> list[Panel]:
    """The differences in panels of one scale, with a line at zero."""
    rows = [Row(name=name, estimates=[d]) for name, d in differences.items() if d.defined]
    span = tuple(end for d in differences.values() if d.defined for end in (d.low, d.high))
    return [
        Panel(picture=draw(forest.forest, part, pens=[pen], guide=0, span=span, percent=percent))
        for part in in_groups(rows, forest.rows_that_fit(1, differences))
    ]


def _dot_plot(caption: str, *, key: str, alt: str, panels: Sequence[Panel]) -> Block:
    """`key` says how to read the dots, if there are any."""
    return (
        Chart(caption=together(caption, key), alt=alt, panels=panels)
        if panels
        else Paragraph(caption)
    )


def _pair(view: View, found: Sequence[Comparison]) -> Iterator[Block]:
    a, b = found[0].a, found[0].b
    leads: list[str] = [
        say(
            "{model} is ahead by more than chance on {metrics}.",
            model=model_name(ahead),
            metrics=joined((of_class(in_prose(i), view.results, i) for i in metrics), 8),
        )
        for ahead, behind in ((a, b), (b, a))
        if (metrics := _leads(view, ahead=ahead, behind=behind))
    ]
    on_one_scale = [c for c in found if FIGURES[c.metric].range[1] == 1 and sign_of(c.metric) > 0]
    yield _dot_plot(
        together(
            *(leads or ["No difference between the two is larger than chance could give."]),
            _on_thresholds(view),
        ),
        key=say("Right of zero favours {a}; 0.1 is 10 points.", a=model_name(a)),
        alt=f"Dot plot of {a} minus {b} with intervals",
        panels=_dots(
            {figure_name(view.results, c.metric): c.difference for c in on_one_scale},
            pen=view.pen(a),
        ),
    )
    rows: TableRows = [
        [
            figure_name(view.results, c.metric),
            c.test if c.p_value is not None else c.difference.reason,
            _difference(view, c),
            "–" if c.p_value is None else p_value(c.p_value),
        ]
        for c in found
    ]
    pairing = view.results.pairing(a, b)
    # In a stored report, the test may name only where the p-value came from.
    is_one_method = all(c.test == c.difference.method for c in found if c.difference.defined)
    yield TextTable(
        caption=say(
            "{a} minus {b}, with {confidence} intervals.",
            a=model_name(a),
            b=model_name(b),
            confidence=view.confidence,
        ),
        header=["Metric", "Method" if is_one_method else "Test", "Difference", "p-value"],
        rows=rows,
        note=together(
            _on_pairing(pairing),
            _on_resampling([pairing]),
            "Rates differ in percentage points.",
            _on_bold(view, 1),
            _on_textbook(found),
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
    results, basis = view.results, rulings.basis
    others = {m.name: others[m.name] for m in view.ranked if m.name in others}
    leads = [lead for lead in rulings.leads if lead.metric == basis]
    gaps = {name: found[basis].difference for name, found in others.items() if basis in found}
    yield _dot_plot(
        say(
            "Of the {others}, {behind} behind {model} in {metric} by more than chance, and "
            "{ahead} ahead.",
            others=plural(len(others), "other model"),
            metric=of_class(in_prose(basis), results, basis),
            model=model_name(yardstick),
            behind=plural(sum(lead.ahead == yardstick for lead in leads), "is", "are"),
            ahead=plural(sum(lead.behind == yardstick for lead in leads), "is", "are"),
        ),
        key=f"{'Left' if sign_of(basis) > 0 else 'Right'} of zero is behind.",
        alt=f"Dot plot of each model minus {yardstick}",
        panels=_dots(gaps, pen=style.neutral_pen(0), percent=FIGURES[basis].percent),
    )
    compared = dict.fromkeys(i for found in others.values() for i in found)
    ids = [i for i in compared if i == basis or i in results.page_one.metrics]
    rows: TableRows = [
        [name, *(_difference(view, found[i]) if i in found else "–" for i in ids)]
        for name, found in others.items()
    ]
    if unpaired := sum(p.by is None for p in view.results.pairings):
        matched = (
            f"{plural(unpaired, 'pair')} could not be matched row by row and had unpaired tests."
        )
    else:
        matched = "All are compared on the rows that they share."
    yield TextTable(
        caption=say(
            "Each model minus {model}, with {confidence} intervals.",
            model=model_name(yardstick),
            confidence=view.confidence,
        ),
        header=["Model", *(figure_name(results, i) for i in ids)],
        rows=rows,
        note=together(
            matched,
            _on_resampling(view.results.pairings),
            "Rates differ in percentage points.",
            _on_bold(view, len(pairs)),
            "Every pair is in results.json.",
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
        rows=[[model_name(m.name), *(spread(i, m.runs.get(i)) for i in ids)] for m in models],
        note=(
            "Runs share training data, so their spread describes stability and is not an interval."
        ),
    )
