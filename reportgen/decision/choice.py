"""Which model wins, if any: it must be fit, and clearly and materially ahead of every rival."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.checks import rivalry, worse_than_champion
from reportgen.decision import changes
from reportgen.decision.fitness import Obstacle, obstacle
from reportgen.metrics import best_first
from reportgen.results import Analysis, Finding, GateOutcome, Limits, ModelResult, Place

# How one model stands to another. "apart": they were tested on cases that cannot be matched.
# "untuned": the rival is behind only at a threshold that nobody chose.
Margin: TypeAlias = Literal["ahead", "small", "chance", "apart", "untuned"]
IN_QUESTION = 3


@dataclass(frozen=True, kw_only=True)
class Choice:
    ranked: Sequence[ModelResult]  # every model: the contenders, those behind, and those barred
    contenders: Sequence[ModelResult]  # one if there is a winner, and none if no model is fit
    obstacles: Mapping[str, Obstacle]
    runner_up: ModelResult | None = None  # the nearest rival that is in the running
    margin: Margin | None = None  # of the first contender over that rival
    # Without a rival: the best challenger that a loss or a gate keeps from replacing the champion.
    # `margin` is then that of the higher of the two.
    held_back: ModelResult | None = None

    @property
    def winner(self) -> ModelResult | None:
        return self.contenders[0] if len(self.contenders) == 1 else None

    @property
    def in_question(self) -> Sequence[ModelResult]:
        """Those that page one is about: the first contenders, or the nearest to being fit."""
        if self.contenders:
            return self.contenders[:IN_QUESTION]
        nearest = self.obstacles[self.ranked[0].name]
        return [model for model in self.ranked if self.obstacles[model.name] == nearest]

    def place(self, model: ModelResult) -> Place:
        if model.name in self.obstacles:
            return self.obstacles[model.name].place
        if model is self.winner:
            return "chosen"
        return "contender" if any(model is each for each in self.contenders) else "behind"


def choose(
    analysis: Analysis,
    findings: Sequence[Finding],
    gates: Sequence[GateOutcome],
    limits: Limits,
    *,
    champion: str | None,
) -> Choice:
    basis, obstacles = analysis.basis.metric, {}
    for model in analysis.models:
        own = [f for f in findings if model.name in f.concerns]
        if found := obstacle(analysis, model, findings=own, gates=gates, limits=limits):
            obstacles[model.name] = found

    def margin(model: ModelResult, rival: ModelResult) -> Margin:
        if _tested_apart(analysis, findings, model, rival):
            return "apart"
        edge = rivalry.gap_of_any(analysis, basis, model=model, rival=rival)
        is_real, matters = rivalry.is_real(edge.comparison, limits), edge.margin(limits)
        if is_real and edge.estimate.value > 0:
            if _could_catch_up(analysis, rival, model):
                return "untuned"
            return "ahead" if edge.estimate.value >= matters else "small"
        low, high = edge.bounds
        return "small" if -matters < low and high < matters else "chance"

    measured = best_first(analysis, basis)
    # A model of unproven skill cannot win, but a winner must still be ahead of it.
    running = [m for m in measured if m.name not in obstacles or _is_unproven(obstacles[m.name])]
    lost = {f.model for f in changes.warned(findings, worse_than_champion.ID)}
    held = [m for m in running if m.name in lost and champion not in obstacles]
    running = [m for m in running if not any(m is each for each in held)]
    # On shared cases the highest figure of all can be beaten.
    unbeaten = (
        m for m in running if not any(margin(r, m) == "ahead" for r in running if r is not m)
    )
    top = next(unbeaten, None) or next(iter(running), None)
    margins = {r.name: margin(top, r) for r in running if r is not top} if top else {}
    close = [r for r in running if margins.get(r.name, "ahead") != "ahead"]
    contenders = [top, *close] if top else []
    if all(model.name in obstacles for model in contenders):
        contenders = []
    order = [*contenders, *measured, *analysis.models]
    ranked = list({model.name: model for model in order}.values())
    ranked[len(contenders) :] = sorted(
        ranked[len(contenders) :], key=lambda model: _distance(obstacles.get(model.name))
    )
    runner_up = next((r for r in (*close, *running) if r is not top), None) if contenders else None
    between = margins[runner_up.name] if runner_up else None
    gated = [m for m in measured if m.name in obstacles and obstacles[m.name].section == "gates"]
    is_unopposed = contenders and contenders[0].name == champion and not runner_up
    held_back = next(iter([*held, *gated]), None) if is_unopposed else None
    if held_back:
        between = margin(*(m for m in measured if m is top or m is held_back))
    return Choice(
        ranked=ranked,
        contenders=contenders,
        obstacles=obstacles,
        runner_up=runner_up,
        margin=between,
        held_back=held_back,
    )


def _could_catch_up(analysis: Analysis, rival: ModelResult, leader: ModelResult) -> bool:
    """Scores without a threshold meet a model of labels alone in a metric of labels."""
    basis, other = analysis.basis, rival.skill.alternative
    if basis.metric == "f1_micro" and not basis.stated:
        return rival.threshold_assumed
    if basis.stated or basis.metric != "balanced_accuracy" or other is None:
        return False
    return other.metrics[basis.metric].high >= leader.metrics[basis.metric].value


def _is_unproven(found: Obstacle) -> bool:
    return found.place == "unproven"


def _distance(found: Obstacle | None) -> int:
    """How far a model is from being fit."""
    return 0 if found is None else 1 + ("unsound", "unproven", "unfit").index(found.place)


def _tested_apart(
    analysis: Analysis, findings: Sequence[Finding], a: ModelResult, b: ModelResult
) -> bool:
    """Whether a gap between the two may be only that between their test sets."""
    if a.test_set == b.test_set:
        return False
    if not any(f.check == "different-test-sets" and f.needs_action for f in findings):
        return False
    return not any(p.by and {p.a, p.b} == {a.name, b.name} for p in analysis.pairings)
