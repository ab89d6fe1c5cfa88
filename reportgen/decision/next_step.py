"""The one thing to do first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from reportgen.checks import assumed, skill, worse_than_champion, worse_than_previous
from reportgen.decision import changes
from reportgen.decision.choice import Choice
from reportgen.decision.fitness import ANOTHER_THRESHOLD
from reportgen.decision.ratings import direction, is_far_off_centre
from reportgen.results import (
    AT_CAPACITY,
    COST,
    Analysis,
    Estimate,
    Finding,
    GateOutcome,
    Limits,
    ModelResult,
    Task,
)
from reportgen.wording import (
    Prose,
    closed,
    exact,
    joined,
    kind_of_class,
    lowered,
    model_name,
    quoted,
    rough_percent,
    say,
    together,
)

SPARE = 0.8  # a model that flags less than this share of the capacity leaves some unused
NAMED_MODELS = 2


@dataclass(frozen=True, kw_only=True)
class Step:
    text: str
    section: str | None


def next_step(
    analysis: Analysis,
    choice: Choice,
    findings: Sequence[Finding],
    *,
    gates: Sequence[GateOutcome],
    limits: Limits,
    champion: str | None,
) -> Step:
    """What bars the way; else the most urgent warning; else what remains before any use."""
    if analysis.likely_task is Task.MULTILABEL:
        text = (
            "If a case can have several labels, write task: multilabel in the spec and build again."
        )
        return Step(text=text, section="data")
    if not choice.contenders:
        nearest = choice.obstacles[choice.ranked[0].name]
        return Step(text=nearest.step, section=nearest.section)
    if step := _before_a_release(findings, choice, champion):
        return step
    if choice.margin == "untuned" and choice.runner_up:
        choose = "Choose a threshold for {model}, state it in the spec, and compare again."
        section = "confusion" if analysis.is_multilabel else "thresholds"
        return Step(text=say(choose, model=model_name(choice.runner_up.name)), section=section)
    if (winner := choice.winner) and _has_a_useless_threshold(winner, limits):
        return Step(text=together(ANOTHER_THRESHOLD, _fill(winner)), section="thresholds")
    names = {model.name for model in choice.contenders}
    urgent = [f for f in findings if f.needs_action and names & {*f.concerns}]
    if urgent and urgent[0].check == "over-capacity" and analysis.deployment.capacity:
        over = {f.model for f in urgent if f.check == "over-capacity"}
        flooding = [model for model in choice.contenders if model.name in over]
        step = _gate_against_capacity(flooding, gates)
        if step := step or _fit_the_capacity(flooding, is_alone=bool(winner)):
            return step
    if choice.margin == "chance" and (few := [f for f in urgent if f.check == "few-positives"]):
        return _of_finding(few, choice)  # more cases would also settle the contest
    if tie_break := _tie_break(findings, urgent, choice, champion):
        return replace(
            tie_break, text=together(tie_break.text, _then_a_threshold(analysis, choice))
        )
    if winner and analysis.task is Task.ORDINAL and is_far_off_centre(winner):
        return Step(text=f"Correct its bias. {direction(winner)}", section="confusion")
    if urgent:
        return _of_finding(urgent, choice)
    if winner:
        return _before_use(analysis, winner)
    if champion in names:
        keep = "Keep the champion, {model}: no other is shown to be enough better."
        return Step(text=say(keep, model=model_name(str(champion))), section="comparison")
    more = ", or test on more cases" if choice.margin == "chance" else ""
    pick = f"Pick one on other grounds, such as how simple it is to run{more}."
    return Step(text=together(pick, _then_a_threshold(analysis, choice)), section="comparison")


def _before_a_release(
    findings: Sequence[Finding], choice: Choice, champion: str | None
) -> Step | None:
    """Where the champion stays as a challenger lost or failed a gate, the review is about that."""
    is_critical = any(
        f.needs_action and f.severity == "critical" and champion in f.concerns for f in findings
    )
    if not (choice.winner and choice.winner.name == champion) or is_critical:
        return None
    lost = {f.model: f for f in changes.warned(findings, worse_than_champion.ID)}
    if name := next((model.name for model in choice.ranked if model.name in lost), None):
        text = (
            "Find out why {model} does worse than the champion, and do not release it until then."
        )
        return Step(text=say(text, model=model_name(name)), section=lost[name].section)
    if held := choice.held_back:
        bar = choice.obstacles[held.name]
        step = say("For {model}, {step}", model=model_name(held.name), step=lowered(bar.step))
        return Step(text=step, section=bar.section)
    return None


def _has_a_useless_threshold(model: ModelResult, limits: Limits) -> bool:
    has_one = model.thresholds is not None and not model.threshold_assumed
    return has_one and skill.of_predictions(model, limits).is_below_margin


def _then_a_threshold(analysis: Analysis, choice: Choice) -> str:
    has_none = analysis.has_thresholds and all(
        model.threshold_assumed for model in choice.contenders
    )
    return "Then choose a threshold." if has_none else ""


def _tie_break(
    findings: Sequence[Finding], urgent: Sequence[Finding], choice: Choice, champion: str | None
) -> Step | None:
    """Among close models, one that is clear of all that the others are warned of is preferred."""
    checks = {finding.check for finding in urgent}
    touched = {name for f in findings if f.check in checks for name in f.concerns}
    names = [model.name for model in choice.contenders]
    clear = [name for name in names if name not in touched and name not in choice.obstacles]
    if not (urgent and clear) or choice.margin == "apart":
        return None
    if champion in names and champion not in clear:
        return None
    opening = (
        "Keep the champion, {model}, which"
        if champion in clear
        else "To break the tie, prefer {model}, which"
    )
    text = say(
        opening + " has no open warning. {other} has one: {reason}",
        model=model_name(str(champion) if champion in clear else clear[0]),
        other=model_name(next(name for name in names if name in urgent[0].concerns)),
        reason=lowered(closed(urgent[0].headline)),
    )
    return Step(text=text, section=urgent[0].section)


def _of_finding(urgent: Sequence[Finding], choice: Choice) -> Step:
    """Where no one model is chosen, it says whose step it is."""
    first, reason = urgent[0], closed(urgent[0].headline)
    if first.check in (worse_than_champion.ID, worse_than_previous.ID) and choice.winner:
        reason = ""  # the conclusion has just given it
    if choice.winner or not first.model:
        return Step(text=together(first.step, reason), section=first.section)
    alike = [f for f in urgent if f.model and (f.check, f.step) == (first.check, first.step)]
    owners = joined(dict.fromkeys(model_name(str(f.model)) for f in alike), 3)
    whose, close = {f.model for f in alike}, {model.name for model in choice.contenders}
    if len(whose) > 1 and len({f.headline for f in alike}) > 1:
        reason = say("{model}: {reason}", model=model_name(first.model), reason=reason)
    if len(close) > NAMED_MODELS and whose >= close:
        owners = Prose("each of them")
    step = say("For {models}, {step}", models=owners, step=lowered(first.step))
    return Step(text=together(step, reason), section=first.section)


def _gate_against_capacity(
    models: Sequence[ModelResult], gates: Sequence[GateOutcome]
) -> Step | None:
    """Where flagging no more than can be reviewed would fail a gate that passes now."""
    for model, gate in product(models, gates):
        if (gate.model, gate.metric, gate.slice) != (model.name, "recall", None):
            continue
        found = model.at_capacity.metrics["recall"] if model.at_capacity else None
        if found and gate.min is not None and found.value < gate.min:
            text = say(
                "Find more capacity, or have the gate on recall changed. It asks for {least}, and "
                "within the capacity {model} finds {found}.",
                least=rough_percent(gate.min),
                model=model_name(model.name),
                found=rough_percent(found.value),
            )
            return Step(text=text, section="thresholds")
    return None


def _fill(model: ModelResult) -> str:
    """Empty without a capacity, or a threshold for it."""
    point = model.at_capacity
    if point is None or point.threshold is None:
        return ""
    last = "highest" if model.lower_is_positive else "lowest"
    if point.reviewed < 1:
        return (
            f"Set the threshold to {exact(point.threshold)}. Many cases tie for the {last} score "
            f"that it flags, and only {rough_percent(point.reviewed)} of those fit the capacity."
        )
    return f"Set the threshold to {exact(point.threshold)}, the {last} that fits the capacity."


def _fit_the_capacity(models: Sequence[ModelResult], *, is_alone: bool) -> Step | None:
    """None where some model has no threshold to move."""
    moves, shares = [], []
    for model in models[:NAMED_MODELS]:
        if model.threshold is None or not model.at_capacity or model.at_capacity.threshold is None:
            return None
        if model.at_capacity.reviewed < 1:
            return Step(text=_fill(model), section="thresholds") if is_alone else None
        to = exact(model.at_capacity.threshold)
        moves.append(
            Prose(to) if is_alone else say("{to} for {m}", to=to, m=model_name(model.name))
        )
        shares.append(rough_percent(model.in_use["selection_rate"].value))
    ways = {"Lower" if model.lower_is_positive else "Raise" for model in models[:NAMED_MODELS]}
    one = "{move} the threshold to {moves}. It now flags {shares} of cases."
    many = "{move} the thresholds, to {moves}. They now flag {shares} of cases."
    text = say(
        one if len(moves) == 1 else many,
        move=ways.pop() if len(ways) == 1 else "Move",
        moves=joined(moves),
        shares=joined(shares),
    )
    return Step(text=text, section="thresholds")


def _before_use(analysis: Analysis, model: ModelResult) -> Step:
    capacity = analysis.deployment.capacity or 0
    cheapest = model.costs.at_cheapest if model.costs else None
    if analysis.basis.metric == AT_CAPACITY:
        is_due = model.threshold_assumed or model.in_use["selection_rate"].value < SPARE * capacity
    else:
        is_due = model.threshold_assumed and not (
            cheapest and cheapest.metrics["selection_rate"].value <= capacity
        )
    if is_due and (fill := _fill(model)):
        return Step(text=fill, section="thresholds")
    if analysis.positive and model.threshold_assumed:
        return Step(text=_choose_a_threshold(analysis, model), section="thresholds")
    if analysis.is_multilabel and model.threshold_assumed:
        recall = rough_percent(model.metrics["recall_micro"].value)
        text = (
            f"Choose a threshold, or one for each label. {assumed.rule(model)} finds {recall} of "
            "the true labels."
        )
        return Step(text=text, section="confusion")
    if (
        analysis.deployment.referral_capacity
        and model.referral
        and (cut := model.referral.at_capacity)
    ):
        is_spare = 1 - model.metrics.get("coverage", Estimate.exactly(1)).value < SPARE * (
            1 - cut.coverage.value
        )
        if is_spare:
            text = (
                f"Have people take the cases with a confidence under {exact(cut.confidence)}. That "
                f"fits the capacity, and leaves an accuracy of {rough_percent(cut.accuracy.value)}."
            )
            return Step(text=text, section="answers")
    is_as_in_use = analysis.deployment.class_shares or model.weighted_confusion
    if is_as_in_use and analysis.task is not Task.ORDINAL:
        return Step(text="Put it to use, and review it again on fresh cases.", section=None)
    if positive := analysis.positive:
        share = rough_percent(model.metrics["prevalence"].value)
        text = (
            f"Check that {quoted(positive)} is about as common in real use as in this test, "
            f"{share}. Where it is rarer, more flags will be false alarms."
        )
        return Step(text=text, section="imbalance")
    weakest = model.weakest_first[0]
    recall = rough_percent(model.recalls[weakest])
    if model.recalls[weakest] == 1:
        return Step(text="Check that the test cases are like those of real use.", section=None)
    text = (
        f"Check that finding {recall} of the {quoted(weakest)} cases, its weakest "
        f"{kind_of_class(model)[0]}, will do."
    )
    return Step(text=text, section="confusion")


def _choose_a_threshold(analysis: Analysis, model: ModelResult) -> str:
    cheapest = model.costs.cheapest_threshold if model.costs else None
    if analysis.basis.metric == COST and cheapest is not None:
        return f"Set the threshold to {exact(cheapest)}, where its mistakes cost least."
    recall, name = rough_percent(model.metrics["recall"].value), quoted(analysis.classes[1])
    return together(
        "Choose a threshold.",
        f"{assumed.rule(model)} finds {recall} of the {name} cases.",
        assumed.another(model, analysis.classes[1]),
    )
