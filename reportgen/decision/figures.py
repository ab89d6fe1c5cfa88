"""The figures that the conclusion quotes: its basis, the models' standing, and no model's."""

from collections.abc import Sequence
from itertools import accumulate

from reportgen.checks import rivalry
from reportgen.decision.choice import Margin
from reportgen.decision.fitness import commonest
from reportgen.decision.next_step import SPARE
from reportgen.metrics import (
    FIGURES,
    as_supported,
    in_prose,
    of_class,
    shown_figure,
    without_classes,
)
from reportgen.results import ALL_CASES, AT_CAPACITY, COST, Analysis, Estimate, ModelResult
from reportgen.wording import Prose, model_name, plural, quoted, rough_percent, say, together

GAPS: dict[Margin, str] = {
    "ahead": "a lead that is beyond chance and large enough to matter",
    "small": "a gap too small to matter",
    "chance": "a gap that could be chance",
    "apart": "but they were not tested on the same cases",
    "untuned": "but a threshold that was only assumed may hold the second back",
}
LEVEL: dict[Margin, str] = {
    "small": "and any gap is too small to matter",
    "chance": "and either could be the better",
}
WHY = {
    "kappa_quadratic": "counts a far miss more than a near one",
    "f1_micro": "weighs the labels found against those missed or wrongly given",
}
WIDE = 0.2  # of the larger figure: a gap that a reader would not call close


def figures(analysis: Analysis, *models: ModelResult, margin: Margin | None = None) -> Prose:
    """The basis, one model's figure on it or two, and what no model at all would reach."""
    metric, first = analysis.basis.metric, models[0]
    if margin and (shared := _on_shared_cases(analysis, first, models[1], margin)):
        return shared
    found = [analysis.figure(metric, model) for model in models]
    if not all(figure and figure.defined for figure in found):
        return together()
    values: dict[str, str] = {"positive": quoted(analysis.classes[-1])}
    for (who, what), model, figure in zip((("a", "x"), ("b", "y")), models, found, strict=False):
        assert figure
        values |= {who: model_name(model.name), what: shown_figure(metric, figure)}
    if margin:
        values["gap"] = _gap(
            margin, [f.value for f in found if f], is_level=values["x"] == values["y"]
        )
    if metric == AT_CAPACITY:
        one = "At that budget {a} finds {x} of the {positive} cases."
        two = "At that budget {a} finds {x} of the {positive} cases and {b} {y}, {gap}."
    elif metric == COST:
        one = "The mistakes of {a} cost {x} for every 1,000 cases."
        two = "The mistakes of {a} cost {x} for every 1,000 cases and those of {b} {y}, {gap}."
    else:
        one, two = "{a} scores {x}.", "{a} scores {x} and {b} {y}, {gap}."
    stated = say(one if len(models) == 1 else two, **values)
    return together(_basis(analysis, first), stated, _without_a_model(analysis, first))


def _gap(margin: Margin, values: Sequence[float], *, is_level: bool) -> str:
    """`is_level` says that the two figures print the same."""
    if is_level and margin in LEVEL:
        return LEVEL[margin]
    if margin == "chance" and min(values) < (1 - WIDE) * max(values):
        return "but the test is too small to show that this is more than chance"
    return GAPS[margin]


def _basis(analysis: Analysis, first: ModelResult) -> str:
    basis, is_assumed = analysis.basis, any(m.threshold_assumed for m in analysis.models)
    if basis.metric == AT_CAPACITY:
        budget = rough_percent(analysis.deployment.capacity or 0)
        return f"You can review {budget} of cases, so recall at that capacity decides."
    if basis.metric == COST:
        at = ", at the cheapest threshold where none was chosen" if is_assumed else ""
        return f"Cost{' on the answered cases' if analysis.may_abstain else ''} decides{at}."
    name = of_class(in_prose(basis.metric), analysis, basis.metric)
    if FIGURES[basis.metric].by_class:
        name = without_classes(name, first.stray_classes)
    is_of_labels = FIGURES[basis.metric].is_of_labels
    at = (
        " at the assumed threshold"
        if is_assumed and is_of_labels and analysis.has_thresholds
        else ""
    )
    lower = "; lower is better" if FIGURES[basis.metric].better == "lower" else ""
    counts = "earns nothing" if basis.metric.startswith("kappa_") else "counts as a miss"
    unanswered = f" No answer {counts}." if basis.metric.endswith(ALL_CASES) else ""
    if basis.stated:
        return f"The measure is {name}{at}, as the spec asks{lower}.{unanswered}"
    if unanswered:
        return f"The measure is {name}{at}.{unanswered}"
    if is_of_labels:
        return (
            f"The measure is {name}{at}, which "
            f"{WHY.get(basis.metric, 'counts every class equally')}."
        )
    return f"No threshold was chosen, so the measure is {name}: how well the cases are ranked."


def _without_a_model(analysis: Analysis, first: ModelResult) -> str:
    metric = analysis.basis.metric
    own, baseline = analysis.figure(metric, first), first.baseline.get(metric)
    assert own
    capacity, point = analysis.deployment.capacity or 0, first.at_capacity
    if metric == AT_CAPACITY and point:
        flagged = point.metrics["selection_rate"].value
        if flagged < SPARE * capacity:
            share = rough_percent(flagged)
            return f"That takes only {share} of cases, and as many at random would find {share}."
        return f"Picking at random would find {rough_percent(capacity)}."
    if metric == COST and first.costs:
        whom, cost = first.costs.simple_rule
        simple = f"Flagging {whom} would cost {as_supported(COST, own, 1000 * cost)}."
        return together(simple, _cost_within_the_capacity(analysis, first))
    if analysis.basis.plain == "accuracy":
        name, accuracy = commonest(analysis, first)
        return f"Calling every case {quoted(name)} gets {as_supported(metric, own, accuracy)}."
    if metric.startswith("kappa_"):
        return "Guessing gets 0, and a perfect model 1."
    if first.tagging and FIGURES[metric].is_of_labels and not analysis.basis.target:
        return _without_labels(first, metric, own)
    if metric.removesuffix(ALL_CASES) in ("balanced_accuracy", "f1_macro"):
        return f"Guessing at random gets {rough_percent(1 / len(first.judged_classes))}."
    if metric.startswith("roc_auc"):
        return "Guessing gets 0.5, and a perfect model 1."
    if analysis.basis.target or not (baseline and baseline.defined):
        return ""
    majority, figure = quoted(first.majority), as_supported(metric, own, baseline.value)
    if not FIGURES[metric].is_of_labels:
        return f"Knowing only how common each class is gets {figure}."
    return f"Calling every case {majority} gets {figure}."


def _without_labels(model: ModelResult, metric: str, own: Estimate) -> str:
    """Never giving a label is too easy to beat in F1, so there it is the best fixed set."""
    if metric != "f1_micro":
        never = model.baseline.get(metric)
        is_telling = never and never.defined and never.value
        return (
            f"Never giving a label gets {as_supported(metric, own, never.value)}."
            if never and is_telling
            else ""
        )
    shares = {label: found["prevalence"].value for label, found in model.per_class.items()}
    commonest = sorted(shares, key=lambda label: -shares[label])
    found = accumulate(shares[label] for label in commonest)
    best, given = max((2 * hits / (n + sum(shares.values())), n) for n, hits in enumerate(found, 1))
    labels = quoted(commonest[0]) if given == 1 else f"the {given:,} commonest labels"
    return f"Giving every case {labels} gets {as_supported(metric, own, best)}."


def _cost_within_the_capacity(analysis: Analysis, model: ModelResult) -> str:
    costs, point, own = model.costs, model.at_capacity, analysis.figure(COST, model)
    if not (costs and point and own):
        return ""
    costed = (
        costs.at_cheapest.metrics if model.threshold_assumed and costs.at_cheapest else model.in_use
    )
    if costed["selection_rate"].value <= (analysis.deployment.capacity or 1):
        return ""
    if analysis.deployment.cost_columns:  # the rates at capacity count cases, not their worth
        return "That takes more reviews than you have."
    found, spared = (point.metrics[rate].value for rate in ("recall", "specificity"))
    cost = 1000 * (costs.flag_nobody * (1 - found) + costs.flag_everybody * (1 - spared))
    return say(
        "That takes more reviews than you have; within them, {model} costs {cost}.",
        model=model_name(model.name),
        cost=as_supported(COST, own, cost),
    )


def _on_shared_cases(
    analysis: Analysis, first: ModelResult, second: ModelResult, margin: Margin
) -> Prose | None:
    """Where two test sets only overlap, each model's own figure is not what was compared."""
    names = {first.name, second.name}
    pairing = next((p for p in analysis.pairings if {p.a, p.b} == names), None)
    if first.test_set == second.test_set or not (pairing and pairing.by):
        return None
    edge = rivalry.gap_of_any(analysis, analysis.basis.metric, model=first, rival=second)
    edge = edge if edge.estimate.value >= 0 else edge.reversed()
    lead = (
        "{a} is ahead of {b} by {amount}" if margin == "ahead" else "{a} and {b} are {amount} apart"
    )
    shared = say(
        "Their test sets differ. On the {cases} that they share, " + lead + ", {gap}.",
        cases=plural(pairing.shared, "case"),
        a=model_name(edge.model),
        b=model_name(edge.rival),
        amount=edge.amount,
        gap=GAPS[margin],
    )
    return together(_basis(analysis, first), shared)
