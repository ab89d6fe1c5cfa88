"""The conclusion in words: which model to use and why, or what the one model is good for."""

from collections.abc import Sequence

from reportgen.checks import rivalry
from reportgen.decision.choice import Choice, Margin
from reportgen.decision.fitness import Obstacle, commonest
from reportgen.decision.next_step import SPARE, next_step
from reportgen.decision.uses import uses
from reportgen.metrics import (
    FIGURES,
    as_supported,
    in_prose,
    of_class,
    shown_figure,
    without_classes,
)
from reportgen.results import (
    AT_CAPACITY,
    COST,
    Analysis,
    CheckOutcome,
    Conclusion,
    Finding,
    GateOutcome,
    Limits,
    ModelResult,
)
from reportgen.wording import (
    Prose,
    joined,
    model_name,
    names_in,
    plural,
    quoted,
    rough_percent,
    say,
    together,
)

NAMED_OBSTACLES = 2
OF_WEAK_CLASSES = ("weak-class", "class-never-predicted")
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
WIDE = 0.2  # of the larger figure: a gap that a reader would not call close
# By the place of the model nearest to being fit: the headline for one model, and for several.
WITHOUT_A_CHOICE = {
    "unsound": ("Do not rely on these figures yet.", "No model can be chosen yet."),
    "unproven": ("Too little data to judge.", "No model is shown to be fit for use."),
    "unfit": ("Not fit for use.", "No model is fit for use."),
}


def conclude(
    analysis: Analysis,
    choice: Choice,
    *,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    gates: Sequence[GateOutcome],
    limits: Limits,
    champion: str | None,
) -> Conclusion:
    if not choice.contenders:
        headline, reasons = _none_is_fit(analysis, choice)
    elif len(analysis.models) == 1:
        headline, reasons = _good_for(analysis, findings, outcomes, limits)
    else:
        headline, reasons = _of_a_contest(analysis, choice, champion)
    text = together(headline, reasons)
    step = next_step(analysis, choice, findings, gates=gates, limits=limits, champion=champion)
    return Conclusion(
        choice=choice.winner.name if choice.winner else None,
        basis=analysis.basis.plain,
        text=str(text),
        next_step=str(step.text),
        headline=str(headline),
        contenders=tuple(model.name for model in choice.contenders),
        section=step.section,
        names_in_text=names_in(text),
        names_in_step=names_in(step.text),
    )


def _of_a_contest(analysis: Analysis, choice: Choice, champion: str | None) -> tuple[str, Prose]:
    first, second = choice.contenders[0], choice.runner_up
    use = say("Use {model}.", model=model_name(first.name))
    if second is None or choice.margin is None:
        return use, together("It alone is fit for use.", _barred(choice), _figures(analysis, first))
    figures = _on_shared_cases(analysis, first, second, choice.margin) or _figures(
        analysis, first, second, margin=choice.margin
    )
    further = ""
    if others := [model_name(model.name) for model in choice.contenders[2:]]:
        are = "is" if len(others) == 1 else "are"
        further = say("{models} {are} in the running too.", models=joined(others, 2), are=are)
    if champion and champion != second.name and choice.place(analysis.model(champion)) == "behind":
        behind = say("The champion, {model}, is behind.", model=model_name(champion))
        further = together(further, behind)
    headline = use if choice.winner else "Too close to call."
    if choice.margin in ("apart", "untuned"):
        headline = "The models cannot be compared yet."
    return headline, together(figures, further, _barred(choice))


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


def _none_is_fit(analysis: Analysis, choice: Choice) -> tuple[str, Prose]:
    nearest = choice.ranked[0]
    alone, among_several = WITHOUT_A_CHOICE[choice.obstacles[nearest.name].place]
    headline = among_several if len(analysis.models) > 1 else alone
    return headline, together(_barred(choice), _figures(analysis, nearest))


def _barred(choice: Choice) -> Prose:
    """Why the models that cannot be chosen cannot, with those of one reason named together."""
    alike: dict[tuple[str, str], tuple[Obstacle, list[Prose]]] = {}
    for model in choice.ranked:
        if found := choice.obstacles.get(model.name):
            _, names = alike.setdefault((found.one, found.evidence), (found, []))
            names.append(model_name(model.name))
    groups = list(alike.values())
    sentences = [
        together(say(o.one if len(names) == 1 else o.many, models=joined(names, 2)), o.evidence)
        for o, names in groups[:NAMED_OBSTACLES]
    ]
    rest = sum(len(names) for _, names in groups[NAMED_OBSTACLES:])
    more = f"{plural(rest, 'more model')} cannot be chosen either." if rest else ""
    return together(*sentences, more)


def _figures(analysis: Analysis, *models: ModelResult, margin: Margin | None = None) -> Prose:
    """The basis, one model's figure on it or two, and what no model at all would reach."""
    metric, first = analysis.basis.metric, models[0]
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
        return "but with so few cases even that gap could be chance"
    return GAPS[margin]


def _basis(analysis: Analysis, first: ModelResult) -> str:
    basis, is_assumed = analysis.basis, any(m.threshold_assumed for m in analysis.models)
    if basis.metric == AT_CAPACITY:
        budget = rough_percent(analysis.deployment.capacity or 0)
        return f"You can review {budget} of cases, so recall at that capacity decides."
    if basis.metric == COST:
        at = ", at the cheapest threshold where none was chosen" if is_assumed else ""
        return f"Cost decides{at}."
    name = of_class(in_prose(basis.metric), analysis, basis.metric)
    if FIGURES[basis.metric].by_class:
        name = without_classes(name, first.stray_classes)
    is_of_labels = FIGURES[basis.metric].is_of_labels
    at = " at the assumed threshold" if is_assumed and is_of_labels and analysis.positive else ""
    lower = "; lower is better" if FIGURES[basis.metric].better == "lower" else ""
    if basis.stated:
        return f"The measure is {name}{at}, as the spec asks{lower}."
    if is_of_labels:
        return f"The measure is {name}{at}, which counts every class equally."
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
    if metric in ("balanced_accuracy", "f1_macro"):
        return f"Guessing at random gets {rough_percent(1 / len(first.judged_classes))}."
    if metric.startswith("roc_auc"):
        return "Guessing gets 0.5, and a perfect model 1."
    if analysis.basis.target or not (baseline and baseline.defined):
        return ""
    majority, figure = quoted(first.majority), as_supported(metric, own, baseline.value)
    if not FIGURES[metric].is_of_labels:
        return f"Knowing only how common each class is gets {figure}."
    return f"Calling every case {majority} gets {figure}."


def _cost_within_the_capacity(analysis: Analysis, model: ModelResult) -> str:
    costs, point, own = model.costs, model.at_capacity, analysis.figure(COST, model)
    if not (costs and point and own):
        return ""
    costed = (
        costs.at_cheapest.metrics if model.threshold_assumed and costs.at_cheapest else model.in_use
    )
    if costed["selection_rate"].value <= (analysis.deployment.capacity or 1):
        return ""
    found, spared = (point.metrics[rate].value for rate in ("recall", "specificity"))
    cost = 1000 * (costs.flag_nobody * (1 - found) + costs.flag_everybody * (1 - spared))
    return say(
        "That takes more reviews than you have; within them, {model} costs {cost}.",
        model=model_name(model.name),
        cost=as_supported(COST, own, cost),
    )


def _good_for(
    analysis: Analysis,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    limits: Limits,
) -> tuple[str, Prose]:
    (model,), found = analysis.models, uses(analysis, findings, limits)
    warned = {finding.check for finding in findings if finding.is_at_least("warning")}
    but = ", but not in every class" if warned & {*OF_WEAK_CLASSES} and not found.useless else ""
    said = [f"Good for {joined(found.good)} cases{but}." if found.good else ""]
    said += [f"Of some use for {joined(found.limited)} cases." if found.limited else ""]
    headline, *rest = filter(None, said)
    if found.useless and model.skill.roc_auc and "ranking" not in found.useless:
        headline = f"{headline[:-1]}, but not shown to be of use for {joined(found.useless)} them."
        if not analysis.basis.metric.startswith("roc_auc"):
            auc = shown_figure("roc_auc", model.skill.roc_auc)
            rest.append(f"Its ROC AUC is {auc}, where guessing gets 0.5.")
    (calibration,) = (o for o in outcomes if o.check == "miscalibrated")
    if "miscalibrated" in warned:
        rest.append("Its probabilities cannot be taken at face value.")
    elif calibration.status == "passed" and not calibration.small_gap:
        rest.append("Its probabilities can be taken at face value.")
    return headline, together(*rest, _figures(analysis, model))
