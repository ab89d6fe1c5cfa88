"""What keeps a model from being chosen, whatever its rivals do."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.checks import skill
from reportgen.decision.findings import SIGNS_OF_A_LEAK, UNSOUND
from reportgen.metrics import FIGURES, in_prose, sign_of
from reportgen.results import (
    AT_CAPACITY,
    COST,
    IN_DEPLOYMENT,
    Analysis,
    Finding,
    GateOutcome,
    Limits,
    ModelResult,
    Place,
)
from reportgen.wording import closed, joined, quoted

START_AGAIN = "Go back to the inputs and the training, and build a better model."
ANOTHER_THRESHOLD = "Choose another threshold: the scores do rank the cases."
OTHER_LABELS = "Have the rarer classes predicted more readily: the scores do rank the cases."
NAMED_DOUBTS = 2
OF_PROBABILITIES = ("brier", "brier_skill", "log_loss")


@dataclass(frozen=True, kw_only=True)
class Obstacle:
    """`one` and `many` tell it of one model or several, and `step` says how to get past it."""

    place: Place
    one: str
    many: str
    step: str
    section: str | None
    evidence: str = ""  # a sentence to follow


def obstacle(
    analysis: Analysis,
    model: ModelResult,
    *,
    findings: Sequence[Finding],
    gates: Sequence[GateOutcome],
    limits: Limits,
) -> Obstacle | None:
    """The gravest one. `findings` are those that concern the model."""
    found = _skill_in_question(analysis, model, limits)
    return (
        _without_skill(model, found, findings, limits)
        or _unsound(findings)
        or _failed_gate(model, findings, gates)
        or _dearer_than_no_model(analysis, model)
        or _beaten_by_no_model(analysis, model)
        or _unproven(analysis, model, found, findings)
    )


def _skill_in_question(analysis: Analysis, model: ModelResult, limits: Limits) -> skill.Measured:
    """That of its ranking or of its labels, whichever the basis rests on."""
    basis, usual = analysis.basis, skill.that_counts(model, limits)
    if basis.metric == COST:
        return usual
    if basis.metric == AT_CAPACITY or not FIGURES[basis.metric].is_of_labels:
        return usual if model.threshold_assumed else skill.of_ranking(model, limits) or usual
    has_rivals_in_labels = len(analysis.models) > 1 and not analysis.has_thresholds
    return skill.of_predictions(model, limits) if basis.stated or has_rivals_in_labels else usual


def doubts_about_the_test(findings: Sequence[Finding]) -> list[Finding]:
    """The open findings under which a model's figures may not hold, the gravest first."""
    return [
        f
        for f in findings
        if f.needs_action and f.check in (UNSOUND if f.severity == "critical" else SIGNS_OF_A_LEAK)
    ]


def _without_skill(
    model: ModelResult, found: skill.Measured, findings: Sequence[Finding], limits: Limits
) -> Obstacle | None:
    if backwards := next((f for f in findings if f.check == "inverted-scores"), None):
        return Obstacle(
            place="unfit",
            one="The scores of {models} run backwards.",
            many="The scores of {models} run backwards.",
            step=backwards.step,
            section=backwards.section,
        )
    if not (found.is_defined and found.is_below_margin):
        return None
    how, step, section = "no better than guessing", START_AGAIN, "performance"
    ranking = skill.of_ranking(model, limits)
    if found.is_shown:
        how = "barely better than guessing"
    if skill.runs_backwards(model, limits):
        how, step = "worse than guessing", "Check whether the predicted labels are swapped."
    elif ranking and ranking.is_useful:
        how, section = f"{how} as used now", "thresholds" if model.thresholds else "confusion"
        step = ANOTHER_THRESHOLD if model.thresholds or model.tagging else OTHER_LABELS
    return Obstacle(
        place="unfit",
        one=f"{{models}} is {how}.",
        many=f"{{models}} are {how}.",
        step=step,
        section=section,
    )


def _unsound(findings: Sequence[Finding]) -> Obstacle | None:
    if not (doubts := doubts_about_the_test(findings)):
        return None
    doubt = doubts[0]
    told = "The test does not give a true picture of {models}."
    if doubt.check in SIGNS_OF_A_LEAK:
        told = "The test may flatter {models}."
    return Obstacle(
        place="unsound",
        one=told,
        many=told,
        evidence=" ".join(closed(each.headline) for each in doubts[:NAMED_DOUBTS]),
        step=doubt.step,
        section=doubt.section,
    )


def _failed_gate(
    model: ModelResult, findings: Sequence[Finding], gates: Sequence[GateOutcome]
) -> Obstacle | None:
    """A gate on the whole report's findings counts against a model whose own would fail it."""

    def counted(gate: GateOutcome) -> list[Finding]:
        assert gate.severity
        return [f for f in findings if f.is_open and f.is_at_least(gate.severity)]

    failed = [gate for gate in gates if not gate.passed and gate.model in (None, model.name)]
    failed = [gate for gate in failed if gate.metric or len(counted(gate)) > (gate.max or 0)]
    if not failed:
        return None
    if metrics := joined(dict.fromkeys(_gated(gate) for gate in failed if gate.metric), 3):
        subject, section = f"on {metrics}", "gates"
        step = f"Meet the gate on {metrics}, or have its owner change it."
        of_labels = all(g.metric and FIGURES[g.metric].is_of_labels for g in failed)
        if all(gate.against and gate.value is None for gate in failed):
            subject += ", which cannot be measured"
            step = "Give the gate figures to compare, or limit it to other models."
        elif all(map(_lacks_cases, failed)):
            subject += ", as the test is too small to rule out such a loss"
            step = "Test on more cases, or have the gate's owner widen its margin."
        elif of_labels and model.threshold_assumed and model.thresholds:
            subject += " at the assumed threshold"
            step = f"Choose a threshold that meets the gate on {metrics}, and state it in the spec."
        elif all(gate.against for gate in failed):
            step = "Find out why it lost more than the gate allows."
    else:
        first = counted(failed[0])[0]
        subject, section, step = "on open findings", str(first.section), first.step
    return Obstacle(
        place="unfit",
        one=f"{{models}} fails the gate {subject}.",
        many=f"{{models}} fail the gate {subject}.",
        step=step,
        section=section,
    )


def _lacks_cases(gate: GateOutcome) -> bool:
    """Whether a change fails on its interval alone."""
    if gate.use != "bound" or gate.before is None or gate.after is None:
        return False
    return sign_of(str(gate.metric)) * (gate.before - gate.after) <= (gate.worse_by or 0)


def _gated(gate: GateOutcome) -> str:
    metric = in_prose(str(gate.metric))
    return f"the change in {metric}" if gate.against else metric


def _dearer_than_no_model(analysis: Analysis, model: ModelResult) -> Obstacle | None:
    if analysis.basis.metric != COST or model.costs is None:
        return None
    costs, (whom, without_a_model) = model.costs, model.costs.simple_rule
    at_best = costs.cheapest + costs.optimism
    if (at_best if model.threshold_assumed else costs.current) < without_a_model:
        return None
    step = f"Check the stated costs: by them, flagging {whom} is as cheap."
    if at_best < without_a_model and not model.threshold_assumed:
        step = "Move the threshold to where the mistakes cost least."
    return Obstacle(
        place="unfit",
        one=f"{{models}} costs no less than flagging {whom}.",
        many=f"{{models}} cost no less than flagging {whom}.",
        step=step,
        section="thresholds",
    )


def _beaten_by_no_model(analysis: Analysis, model: ModelResult) -> Obstacle | None:
    """On a `primary` at which even a skilful model can fail."""
    basis, figure = analysis.basis, analysis.figure(analysis.basis.metric, model)
    if basis.target:
        counts, name = model.class_counts[basis.target], quoted(basis.target)
        if counts.tp or not counts.positives or not FIGURES[basis.metric].is_of_labels:
            return None
        told, step, section = f"finds no case of {name}", "Find out why it is missed.", "confusion"
    elif basis.plain == "accuracy" and figure:
        name, accuracy = commonest(analysis, model)
        if figure.value > accuracy:
            return None
        told, section = f"does no better than calling every case {quoted(name)}", "performance"
        step = "Ask whether accuracy should choose the model: rare classes barely move it."
    elif basis.plain in OF_PROBABILITIES and not basis.metric.endswith(IN_DEPLOYMENT):
        if not model.metrics["brier_skill"].value <= 0:
            return None
        told, section = "states chances that do worse than the base rate", "calibration"
        step = "Recalibrate the probabilities."
    else:
        return None
    told = told.replace("{", "{{").replace("}", "}}")  # a class's name is no placeholder
    return Obstacle(
        place="unfit",
        one=f"{{models}} {told}.",
        many=f"Each of {{models}} {told}.",
        step=step,
        section=section,
    )


def commonest(analysis: Analysis, model: ModelResult) -> tuple[str, float]:
    """The most common class and its share, where the basis is taken."""
    if analysis.basis.metric.endswith(IN_DEPLOYMENT) and (
        shares := analysis.deployment.class_shares
    ):
        return max(shares.items(), key=lambda item: item[1])
    of_the_basis = (
        model.baseline.get(analysis.basis.metric) if analysis.basis.plain == "accuracy" else None
    )
    return model.majority, (of_the_basis or model.baseline["accuracy"]).value


def _unproven(
    analysis: Analysis, model: ModelResult, found: skill.Measured, findings: Sequence[Finding]
) -> Obstacle | None:
    standing = analysis.figure(analysis.basis.metric, model)
    if found.is_defined and not found.is_shown:
        needed = next((f.advice for f in findings if f.check == "no-skill"), "")
        return Obstacle(
            place="unproven",
            one="{models} is not shown to beat guessing.",
            many="{models} are not shown to beat guessing.",
            step=f"Test on more cases. {needed}".rstrip(),
            section="performance",
        )
    if found.is_defined and standing and standing.defined:
        return None
    return Obstacle(
        place="unproven",
        one="{models} cannot be judged on this test set.",
        many="{models} cannot be judged on this test set.",
        step="Test on cases of every class.",
        section="confusion",
    )
