"""The figures that the spec's gates judge: levels, and changes from the champion or last review."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from reportgen.analysis import population, reviews
from reportgen.analysis.all_cases import on_all_cases
from reportgen.analysis.cost_gaps import at_cost
from reportgen.analysis.costs import cost_of
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.kinds import evaluated
from reportgen.analysis.recast import Evaluations, at_the_stated_mix
from reportgen.analysis.rivals import Rivals, unmeasured
from reportgen.analysis.slices import crossed
from reportgen.data.sample import Dataset
from reportgen.metrics import FIGURES, METRICS, OF_ALL_CASES, counts
from reportgen.metrics.changes import is_free_of_the_mix
from reportgen.results import (
    COST,
    IMPACT_RATIO,
    PSI,
    SCORES,
    Analysis,
    Deployment,
    Estimate,
    GateFigure,
    JudgedCases,
    ModelResult,
    Movement,
    Results,
    Slice,
)
from reportgen.spec.model import Spec, slicing
from reportgen.spec.rules import EVERY, Gate
from reportgen.stats.intervals import Level
from reportgen.wording import quoted

ABSENT = Estimate.undefined("this metric is not available for the model")
NO_SLICE = Estimate.undefined("the model's data has no such slice")
UNANSWERED = Estimate.undefined("none of its cases gets an answer")
OTHER_MIX = "the two were tested on different cases, and the class mix alone can move it"
OTHER_TASK = "the last review had another positive class, or other classes"
NO_PROJECTION = "a class has no cases, so the change cannot be projected"
OF_A_CLASS = ("recall", "fnr", "f1", "f2", "f0_5", "jaccard")  # in which no answer is a miss

Stored = TypeVar("Stored", bound=Analysis)
T = TypeVar("T", int, int | None)
Targets = Sequence[int | None]  # the classes to judge in turn; None is the whole model


@dataclass(frozen=True, kw_only=True)
class Gauge:
    analysis: Analysis
    data: Dataset
    spec: Spec
    last: Results | None
    counts_all: bool = False  # no answer counts as a miss, and the stored figures are those

    @property
    def level(self) -> Level:
        return Level(confidence=self.spec.confidence, seed=self.spec.seed)

    @cached_property
    def _tested(self) -> Evaluations:
        return (on_all_cases if self.counts_all else evaluated)(self.data, self.level)

    @cached_property
    def _of_all_cases(self) -> "Gauge":
        last = self.last and _as_asked(self.last)
        return replace(self, analysis=_as_asked(self.analysis), last=last, counts_all=True)

    def _judged_cases(self, gate: Gate, targets: Targets) -> JudgedCases | None:
        if not self.data.questioned or gate.metric == PSI:
            return None
        counted = OF_ALL_CASES[self.data.task] if targets == [None] else OF_A_CLASS
        is_of_all = gate.metric == "coverage" or (gate.metric in counted and gate.at != "answered")
        return "all" if is_of_all else "answered"

    @cached_property
    def _deployed(self) -> Evaluations:
        return {n: population.reweighted(e, self.data.population) for n, e in self._tested.items()}

    def figures(self, of_positive: Collection[int]) -> dict[int, list[GateFigure]]:
        """By each gate's position. Those `of_positive` judge that class, among several."""
        found = {}
        for position, gate in enumerate(self.spec.gates):
            targets: Targets = [self.data.target] if position in of_positive else [None]
            if gate.label is not None:
                targets = self.data.gated_classes[gate.label]
            exempt = self.spec.champion if gate.against == "champion" else None
            cases = self._judged_cases(gate, targets)
            gauge = self._of_all_cases if cases == "all" else self
            found[position] = [
                replace(figure, cases=cases)
                for model in gauge.analysis.models
                if gate.metric and gate.model in (None, model.name) and model.name != exempt
                for figure in gauge._of_model(gate, model, targets)
            ]
        return found

    def _of_model(self, gate: Gate, model: ModelResult, targets: Targets) -> list[GateFigure]:
        if gate.metric == PSI:
            return list(_stabilities(model, self.level))
        if gate.against == "champion" and gate.metric != IMPACT_RATIO:
            found = list(self._from_champion(gate, model, targets))
        else:
            found = list(self._levels(gate, model, targets))
            if gate.against:
                found = [*(self._from_stored(gate, own) for own in found), *self._gone(gate, model)]
        target = self._name(targets[0])
        found += (replace(own, target=target) for own in self._never_answered(gate, model))
        return found or [GateFigure(model=model.name, estimate=NO_SLICE, target=target)]

    def _never_answered(self, gate: Gate, model: ModelResult) -> Iterator[GateFigure]:
        """The gated groups that have no figure, and would otherwise pass unseen."""
        groups = model.answering.groups if model.answering and not self.counts_all else ()
        for own in groups:
            if own.unanswered == own.cases and {*own.by} == {*self._columns(gate)}:
                yield GateFigure(model=model.name, estimate=UNANSWERED, by=own.by)

    def _name(self, target: int | None) -> str | None:
        return None if target is None else self.data.classes[target]

    def _columns(self, gate: Gate) -> tuple[str, ...]:
        """The gate's slice, in the order in which `slices` gives its columns."""
        stated = {*slicing(gate.slice or [])}
        return next((columns for columns in self.data.slicings if {*columns} == stated), ())

    def _levels(self, gate: Gate, model: ModelResult, targets: Targets) -> Iterator[GateFigure]:
        name, columns = model.name, self._columns(gate)
        if not (classes := [target for target in targets if target is not None]):
            if not columns:
                yield GateFigure(model=name, estimate=_stored(gate, model, None) or ABSENT)
            for group in (group for group in model.slices if {*group.by} == {*columns}):
                yield GateFigure(model=name, estimate=_of_group(gate, group) or ABSENT, by=group.by)
            return
        evaluation = (self._deployed if gate.at == "deployment" else self._tested)[name]
        parts: list[tuple[dict[str, str] | None, Evaluation]] = [(None, evaluation)]
        if columns:
            parts = [
                (by, evaluation.of_rows(rows)) for by, rows in crossed(evaluation.sample, columns)
            ]
        for by, part in parts:
            for target in self._present(gate, classes, part):
                estimate = self._named(self._of_class(gate, part, target), part, target)
                yield GateFigure(model=name, estimate=estimate, by=by, target=self._name(target))

    def _present(self, gate: Gate, targets: Sequence[T], part: Evaluation) -> list[T]:
        """Within a group, `every` class is every class that the group has."""
        if not (gate.slice and len(targets) > 1):
            return list(targets)
        return [target for target in targets if part.tables.class_rows[target]]

    def _named(self, found: Estimate, part: Evaluation, target: int | None) -> Estimate:
        """An undefined figure of a class that has no cases says which class."""
        if found.defined or target is None or part.tables.class_rows[target]:
            return found
        return Estimate.undefined(f"there is no {quoted(self.data.classes[target])} case")

    def _of_class(self, gate: Gate, evaluation: Evaluation, target: int) -> Estimate:
        """A figure that the report shows is taken as it stands there."""
        metric, shares = METRICS[str(gate.metric)], self.data.class_shares
        share = float(shares[target]) if gate.at == "deployment" and shares is not None else None
        if share == 0 and self.analysis.is_multilabel:
            return Estimate.undefined("no deployment prevalence is stated for this label")
        shown = evaluation.of_class(target) if share is None else {}
        if metric.id in shown or not metric.is_of_labels:
            return shown.get(metric.id, ABSENT)
        table = evaluation.tables.against_rest(target)
        return counts.estimate([metric], table, self.level, prevalence=share)[metric.id]

    def _from_champion(
        self, gate: Gate, model: ModelResult, targets: Targets
    ) -> Iterator[GateFigure]:
        metric, champion = str(gate.metric), self.analysis.model(str(self.spec.champion))
        models = self._deployed if gate.at == "deployment" else self._tested
        models = {each.name: models[each.name] for each in (model, champion)}
        pairing = self.analysis.pairing(model.name, champion.name)
        if gate.at == "deployment" and self.data.class_shares is not None:
            models, reason = at_the_stated_mix(models, self.data.class_shares), NO_PROJECTION
        elif pairing.is_apart and not is_free_of_the_mix(metric, self.analysis):
            models, reason = {}, OTHER_MIX
        if not models:
            yield GateFigure(model=model.name, estimate=Estimate.undefined(reason))
            return
        rivals = Rivals.of(models, challenger=model.name, champion=champion.name)
        if metric == COST:
            found = [self._in_cost(model, champion, is_of_some=bool(rivals.shared))]
        else:
            found = list(self._between(gate, rivals, targets))
        for moved in found:
            yield replace(_of_movement(model.name, moved), shared=rivals.shared)

    def _between(self, gate: Gate, rivals: Rivals, targets: Targets) -> Iterator[Movement]:
        metric, columns = str(gate.metric), self._columns(gate)
        for by, part in rivals.in_groups(columns) if columns else [({}, rivals)]:
            for target in self._present(gate, targets, part.challenger):
                narrowed = part if target is None else part.of_class(target, [metric])
                moved = narrowed.movement(metric)
                change = self._named(moved.change, part.challenger, target)
                yield replace(moved, change=change, by=by, target=self._name(target))
        for by in rivals.groups_left_out(columns) if columns else ():
            yield replace(unmeasured(metric, "they were not both tested on this group"), by=by)

    def _in_cost(self, model: ModelResult, champion: ModelResult, *, is_of_some: bool) -> Movement:
        """Where the change `is_of_some` of the cases, the two costs would not give it."""
        standings, gaps = at_cost(
            [model, champion], self._deployed, self.data.classes, champion.name, as_used=True
        )
        if not gaps:
            return unmeasured(COST, "a model has no cases of one class")
        return Movement(
            metric=COST,
            before=math.nan if is_of_some else standings[champion.name].value,
            after=math.nan if is_of_some else standings[model.name].value,
            change=gaps[0].difference,
            p_value=gaps[0].p_value,
        )

    def _gone(self, gate: Gate, model: ModelResult) -> Iterator[GateFigure]:
        """The gated groups and classes that only the other test has."""
        if gate.against == "previous" and self.last:
            other = reviews.earlier_model(self.analysis, self.last, model.name)
        else:
            other = self.analysis.model(str(self.spec.champion))
        if other is None:
            return
        absent = GateFigure(model=model.name, estimate=Estimate.undefined("it has no cases now"))
        here, columns = [part.by for part in model.slices], {*self._columns(gate)}
        for part in other.slices:
            if {*part.by} == columns and part.by not in here:
                yield replace(absent, by=part.by)
        if gate.label == EVERY and not self.analysis.positive:
            gated = [self.data.classes[code] for code in self.data.gated_classes[EVERY]]
            yield from (replace(absent, target=c) for c in other.judged_classes if c not in gated)

    def _from_stored(self, gate: Gate, now: GateFigure) -> GateFigure:
        """The change from a figure whose cases cannot be set beside today's."""
        metric, before = str(gate.metric), self._earlier(gate, now)
        moved = (
            unmeasured(metric, before)
            if isinstance(before, str)
            else reviews.movement(metric, before, now.estimate, self.level)
        )
        return _of_movement(now.model, replace(moved, by=now.by or {}, target=now.target))

    def _earlier(self, gate: Gate, now: GateFigure) -> Estimate | str:
        """The figure to set today's against, or why there is none."""
        today, last = self.analysis, self.last
        if gate.against == "champion":
            found = _stored(gate, today.model(str(self.spec.champion)), now.by)
            return found or "the champion has no such figure"
        assert last
        if not reviews.are_comparable(today, last):
            return OTHER_TASK
        if (model := reviews.earlier_model(today, last, now.model)) is None:
            return "the last review has no model of this name"
        change = today.change(now.model, "previous")
        if FIGURES[str(gate.metric)].multiclass and change and not change.same_classes:
            return "the two tests do not have the same classes"
        if (gate.metric == COST or gate.at == "deployment") and _setting(today) != _setting(last):
            return "the last review had other costs, or another deployment"
        if gate.metric == IMPACT_RATIO and today.favourable != last.favourable:
            return "the last review's ratios were of another outcome"
        if now.target is None:
            found = _stored(gate, model, now.by)
        else:
            label = reviews.earlier_label(today, last, now.target)
            found = model.per_class.get(label, {}).get(str(gate.metric))
        if found is None:
            return "the last review has no such figure"
        return reviews.rescaled(found, str(gate.metric), then=last.confidence, now=today.confidence)


def _as_asked(review: Stored) -> Stored:
    """With each model's figures on all cases in place of those on the answered ones."""

    def of_model(model: ModelResult) -> ModelResult:
        if (found := model.answering) is None:
            return replace(model, metrics=model.metrics | {"coverage": Estimate.exactly(1)})
        groups = (
            Slice(
                by=own.by,
                rows=own.cases,
                small=False,
                counts=None,
                metrics=own.all_cases,
                impact_ratio=None,
                impact_p_value=None,
                contrasts=(),
            )
            for own in found.groups
        )
        return replace(
            model,
            metrics=model.all_cases,
            at_deployment=found.at_deployment,
            per_class={str(own.label): own.all_cases for own in found.classes},
            slices=tuple(groups),
        )

    return replace(review, models=tuple(map(of_model, review.models)))


def _setting(review: Analysis) -> Deployment:
    return replace(review.deployment, capacity=None, referral_capacity=None)


def _of_movement(model: str, moved: Movement) -> GateFigure:
    return GateFigure(
        model=model,
        estimate=moved.change,
        by=moved.by or None,
        target=moved.target,
        before=moved.before,
        after=moved.after,
    )


def _of_group(gate: Gate, group: Slice) -> Estimate | None:
    return (
        group.impact_ratio if gate.metric == IMPACT_RATIO else group.metrics.get(str(gate.metric))
    )


def _stored(gate: Gate, model: ModelResult, by: dict[str, str] | None) -> Estimate | None:
    """A figure of the whole model, or of one group, as a report holds it."""
    if by is not None:
        return next((_of_group(gate, group) for group in model.slices if group.by == by), None)
    if gate.metric == COST and (costs := model.costs):
        return costs.per_thousand or cost_of(model.in_use, costs)  # before 1.5.0, none was stored
    return (model.at_deployment if gate.at == "deployment" else model.metrics).get(str(gate.metric))


def _stabilities(model: ModelResult, level: Level) -> Iterator[GateFigure]:
    """Every sample against the first or, without samples, the test against the reference."""
    if judged := model.judged_sample:
        for own in (judged, *model.samples):
            if own.stability:
                name = None if own is judged else own.name
                yield GateFigure(model=model.name, estimate=own.stability.index, sample=name)
        return
    shifts = (shift for c in model.changes if c.against_reference for shift in c.inputs)
    shift = next((shift for shift in shifts if shift.subject == SCORES), None)
    if shift is None or shift.psi is None or shift.error is None:
        yield GateFigure(model=model.name, estimate=ABSENT)
        return
    low, high = (max(shift.size**0.5 + z * shift.error, 0) ** 2 for z in (-level.z, level.z))
    yield GateFigure(model=model.name, estimate=Estimate.of(shift.psi, (low, high), ""))
