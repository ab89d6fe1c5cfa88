"""Other thresholds, costs, the review budget, gains and net benefit."""

from collections.abc import Iterator, Mapping

from reportgen.charts import bars, curves, decision, style, thresholds
from reportgen.charts.bars import Bar
from reportgen.charts.svg import draw
from reportgen.render.blocks import Block, Chart, Heading, Panel, Paragraph, TableRows, TextTable
from reportgen.render.tables import cell, in_groups, undefined_note
from reportgen.render.view import View, key
from reportgen.results import Costs, Deployment, ModelResult, NetBenefit, OperatingPoint, Thresholds
from reportgen.wording import (
    exact,
    model_name,
    number,
    quoted,
    rough_percent,
    say,
    together,
    two_figures,
)

BARS_IN_A_PANEL = 26
NAMED_SAVINGS = 3


def blocks(view: View) -> Iterator[Block]:
    scored = {m.name: m.thresholds for m in view.models if m.thresholds}
    if within := {m.name: m.at_capacity for m in view.best_first if m.at_capacity}:
        yield _capacity(view, within)
    if costs := {m.name: m.costs for m in view.models if m.costs}:
        yield from _costs(view, costs)
    if scored and (within or costs):
        yield Heading("Other thresholds")
    for name, found in scored.items():
        yield _sweep(view, view.results.model(name), found)
    if scored:
        yield _gains(view, scored)


def _mark(model: ModelResult) -> thresholds.Mark | None:
    if model.threshold is None:
        return None
    return thresholds.Mark(model.threshold, "assumed" if model.threshold_assumed else "in use")


def _threshold(model: ModelResult) -> str:
    at = exact(model.threshold or 0)
    return f"the assumed {at}" if model.threshold_assumed else f"the {at} in use"


def _sweep(view: View, model: ModelResult, found: Thresholds) -> Block:
    (negative, positive), pen = view.results.classes, view.pen(model.name)
    peak, at = rough_percent(found.best_f1.metrics["f1"].value), exact(found.best_f1.threshold or 0)
    if model.threshold is None:
        best = f"F1 peaks at {peak} on this data, at a threshold of {at}."
    else:
        best = (
            f"F1 peaks at {peak} on this data, at a threshold of {at}, against "
            f"{rough_percent(model.metrics['f1'].value)} at {_threshold(model)}."
        )
    medians = (
        f"The median {quoted(positive)} case scores {number(found.median_positive, 2)} and the "
        f"median {quoted(negative)} case {number(found.median_negative, 2)}."
    )
    caption = view.titled(model, f"{best} {medians}")
    if found.sweep is None:
        return Paragraph(caption)
    lines = draw(thresholds.metrics, found.sweep, threshold=_mark(model), pen=pen)
    histograms = draw(thresholds.histograms, found.sweep, threshold=_mark(model), pen=pen)
    return Chart(
        caption=caption,
        alt="Chart along the score axis",
        name=view.about("thresholds", model),
        panels=[
            Panel(title="Metrics by threshold, as tested", picture=lines),
            Panel(
                title=f"Spread of scores: {quoted(positive)} above, {quoted(negative)} below",
                picture=histograms,
            ),
        ],
    )


def _per_thousand(cost: float) -> str:
    return two_figures(1000 * cost)


def _prices(stated: Deployment, costs: Costs) -> str:
    def price(kind: str, fixed: float | None, mean: float) -> str:
        if column := stated.cost_columns.get(kind):
            return f"the case's {quoted(column)} ({two_figures(mean)} on average)"
        return number(fixed or 0, 6)

    share = costs.prevalence
    alarm = price("false_positive", stated.false_positive_cost, costs.flag_everybody / (1 - share))
    miss = price("false_negative", stated.false_negative_cost, costs.flag_nobody / share)
    return f"A false alarm costs {alarm} and a miss {miss}."


def _costs(view: View, costs: Mapping[str, Costs]) -> Iterator[Block]:
    stated = view.results.deployment
    best = min(costs, key=lambda name: costs[name].current)
    basis = "the deployment prevalence" if stated.class_shares else "the test set's prevalence"
    yield Heading("Cost")
    yield Paragraph(
        f"{_prices(stated, costs[best])} Costs are for 1,000 cases at {basis}, "
        f"{rough_percent(costs[best].prevalence)}."
    )
    whom, without_a_model = costs[best].simple_rule
    standing = say(
        "{model} costs {cost} as it stands, against {simple} for flagging {whom}.",
        model=model_name(best),
        cost=_per_thousand(costs[best].current),
        simple=_per_thousand(without_a_model),
        whom=whom,
    )
    yield Chart(
        caption=together(standing, *_on_other_thresholds(view)),
        alt="Chart of expected cost",
        name="costs",
        panels=[*_cost_bars(view, costs, simple=costs[best]), *_cost_curves(view)],
    )
    rows = [
        [
            model_name(name),
            _per_thousand(c.current),
            exact(c.cheapest_threshold),
            _per_thousand(c.cheapest),
            _per_thousand(c.cheapest + c.optimism),
        ]
        for name, c in costs.items()
        if c.cheapest_threshold is not None
    ]
    if rows:
        yield TextTable(
            caption="The cheapest threshold.",
            header=["Model", "Cost now", "Threshold", "Cost on this data", "Cost to expect"],
            rows=rows,
            note=(
                "A threshold chosen on the test set looks better there than it will on new cases. "
                "The last column adds that optimism back."
            ),
        )


def _on_other_thresholds(view: View) -> list[str]:
    """What is said of a saving is one model's, so with several it goes under that model's name."""
    own = {m.name: view.results.rulings.statement("costs", m.name) for m in view.best_first}
    said = {name: found for name, found in own.items() if found}
    if len({found.text for found in said.values()}) < 2 and len(said) == len(own):
        return [view.statement("costs", view.best_first[0])]
    told = {name: found for name, found in said.items() if found.raised} or said
    return [view.titled(view.results.model(n), f.text) for n, f in told.items()][:NAMED_SAVINGS]


def _cost_bars(view: View, costs: Mapping[str, Costs], *, simple: Costs) -> Iterator[Panel]:
    grey = style.neutral_pen(0)
    options = [
        ("Flag nobody", simple.flag_nobody, grey),
        ("Flag everybody", simple.flag_everybody, grey),
    ]
    options += [(name, c.current, view.pen(name)) for name, c in costs.items()]
    rows = [
        Bar(name=name, value=cost, text=_per_thousand(cost), pen=pen) for name, cost, pen in options
    ]
    for part in in_groups(rows, BARS_IN_A_PANEL):
        yield Panel(title="Cost as things stand", picture=draw(bars.bars, part, among=rows))


def _cost_curves(view: View) -> Iterator[Panel]:
    for m in view.models:
        if m.costs and m.thresholds and m.thresholds.sweep:
            curve = draw(
                thresholds.cost,
                m.thresholds.sweep,
                m.costs,
                threshold=_mark(m),
                pen=view.pen(m.name),
            )
            yield Panel(title=view.titled(m, "cost by threshold"), picture=curve)


def _capacity(view: View, within: Mapping[str, OperatingPoint]) -> TextTable:
    ids, results = ("selection_rate", "precision", "recall"), view.results
    best = max(within, key=lambda name: within[name].metrics["recall"].value)
    rows: TableRows = [
        [
            name,
            cell("selection_rate", results.model(name).in_use["selection_rate"]),
            "none fits" if point.threshold is None else exact(point.threshold),
            *(cell(i, point.metrics[i]) for i in ids),
        ]
        for name, point in within.items()
    ]
    unmoved = split = ""
    if any(point.threshold is not None and point.reviewed < 1 for point in within.values()):
        split = "Where many cases tie at the threshold, as many as fit are drawn at random."
    if any(point.threshold is None and point.metrics["recall"].value for point in within.values()):
        unmoved = "Where no threshold fits, the model's own flags are reviewed, as many as fit."
    return TextTable(
        caption=say(
            "Reviewing at most {capacity} of {cases}, {model} finds {recall} of the "
            "{positive} cases.",
            capacity=rough_percent(results.deployment.capacity or 0),
            cases="cases in deployment" if results.deployment.class_shares else "cases",
            model=model_name(best),
            recall=rough_percent(within[best].metrics["recall"].value),
            positive=quoted(results.classes[1]),
        ),
        header=["Model", "Flags now", "Threshold that fits", "Flags then", "Precision", "Recall"],
        rows=rows,
        note=together(
            unmoved,
            split,
            undefined_note(((model_name(n), p.metrics) for n, p in within.items()), ids),
        ),
    )


def _gains(view: View, scored: Mapping[str, Thresholds]) -> Block:
    best = max(scored, key=lambda name: scored[name].top_tenth_recall)
    top_tenth = say(
        "The {end} tenth of cases by the score of {model} holds {recall} of the {positive} cases.",
        end="bottom" if view.results.model(best).lower_is_positive else "top",
        model=model_name(best),
        recall=rough_percent(scored[best].top_tenth_recall),
        positive=quoted(view.results.classes[1]),
    )
    caption = together(top_tenth, _net_benefit(view, best, scored[best].net_benefit))
    pens = {name: view.pen(name) for name in scored}
    gains = [(own, pen) for name, pen in pens.items() if (own := view.results.model(name).curves)]
    if not gains:
        return Paragraph(caption)
    found = f"Gains: share of {quoted(view.results.classes[1])} cases found"
    panels = [Panel(title=found, picture=draw(curves.gains, gains))]
    lines = key(pens, line=True)
    benefits = [(t.net_benefit, pens[name]) for name, t in scored.items() if t.net_benefit]
    if any(any(benefit.model) for benefit, _ in benefits):
        title = "Decision curve: net benefit per 1,000 tested cases"
        panels.append(Panel(title=title, picture=draw(decision.decision_curve, benefits)))
        lines += key(
            {"Flag nobody": style.neutral_pen(0), "Flag everybody": style.neutral_pen(1)}, line=True
        )
    return Chart(
        caption=caption, alt="Curve over all thresholds", name="gains", panels=panels, key=lines
    )


def _net_benefit(view: View, model: str, benefit: NetBenefit | None) -> str:
    if benefit is None:
        return ""
    if model not in view.results.rulings.worth_acting_on:
        return "Acting on its probabilities never clearly beats flagging everybody or nobody."
    assert benefit.useful_from is not None and benefit.useful_to is not None
    return (
        "Flagging every case above some risk beats flagging everybody or nobody, for any such "
        f"risk from {rough_percent(benefit.useful_from)} to {rough_percent(benefit.useful_to)}."
    )
