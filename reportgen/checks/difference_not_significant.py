from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.checks import doubt, rivalry
from reportgen.checks.base import (
    ANY_TASK,
    NEEDS_TWO_MODELS,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.checks.rivalry import Edge
from reportgen.metrics import best_first
from reportgen.results import AT_CAPACITY, COST, Analysis, Limits, Severity, Task
from reportgen.stats.intervals import Level
from reportgen.wording import Prose, exact, joined, model_name, p_value, plural, say, together

ENOUGH_REPEATS = 5  # of a cross-validation; further ones barely narrow the corrected test


@dataclass(frozen=True, kw_only=True)
class Contest:
    """The leader against one rival. `ranking` is their gap in ROC AUC, unless `lead` is."""

    lead: Edge
    ranking: Edge | None
    limits: Limits

    @property
    def margin(self) -> float:
        return self.lead.margin(self.limits)

    def _way(self, gap: Edge | None) -> float:
        """The gap if it is more than chance, and otherwise 0."""
        return gap.estimate.value if gap and rivalry.is_real(gap.comparison, self.limits) else 0

    @property
    def is_ahead(self) -> bool:
        return self._way(self.lead) > 0

    @property
    def is_behind(self) -> bool:
        """As it can be on the cases that the two share, where their test sets differ."""
        return self._way(self.lead) < 0

    @property
    def ranks_better(self) -> bool:
        return self._way(self.ranking) > 0

    @property
    def ranks_worse(self) -> bool:
        return self._way(self.ranking) < 0

    @property
    def misleads(self) -> bool:
        """Whether the only thing shown is that the rival ranks better, by enough to matter."""
        if self.ranking is None or self.is_ahead or self.lead.analysis.task is not Task.BINARY:
            return False  # with several classes there is no threshold to make use of it
        return self.ranks_worse and self._way(self.ranking) <= -self.ranking.margin(self.limits)

    @property
    def is_small(self) -> bool:
        """Whether a gap that matters is ruled out, either way."""
        low, high = self.lead.bounds
        return -self.margin < low and high < self.margin

    @property
    def is_won(self) -> bool:
        return self.is_ahead and not self.ranks_worse


def _contests(analysis: Analysis, limits: Limits) -> list[Contest]:
    """One for each model that the leader was compared with, the nearest first."""
    basis, of_ranking = analysis.basis.metric, rivalry.OF_RANKING[analysis.task]
    # These already set every model's threshold, or are about one class among several.
    is_whole_story = basis in (of_ranking, AT_CAPACITY) or analysis.basis.target is not None
    models, found = best_first(analysis, basis), []
    for rival in models[1:]:
        if lead := rivalry.gap(analysis, basis, model=models[0], rival=rival):
            ranking = rivalry.gap(analysis, of_ranking, model=models[0], rival=rival)
            found.append(
                Contest(lead=lead, ranking=None if is_whole_story else ranking, limits=limits)
            )
    return found


def clear_lead(analysis: Analysis, limits: Limits) -> Prose:
    """What is said where the leader beats every rival. Otherwise it is empty."""
    contests = _contests(analysis, limits)
    if not contests or not all(contest.is_won for contest in contests):
        return together()
    nearest, lead = contests[0], contests[0].lead
    ahead = say(
        "The leader, {leader}, is ahead of {rivals} in {metric} by more than chance.",
        leader=model_name(lead.model),
        rivals=_rivals(contests),
        metric=lead.metric,
    )
    small = ""
    if nearest.is_small:
        small = f"That is clear but small: under {lead.limit(nearest.margin)}."
    elif lead.estimate.value < nearest.margin:
        small = f"That is clear, but short of the {lead.limit(nearest.margin)} needed to matter."
    return together(ahead, _figures(analysis, nearest), small, _on_basis(analysis))


def run(given: CheckInput) -> Answer:
    analysis = given.analysis
    if not (contests := _contests(analysis, given.all_limits)):
        if len(analysis.models) > 1:
            return NotApplicable("needs two models that are compared on cases of several classes")
        return NotApplicable(NEEDS_TWO_MODELS)
    if text := clear_lead(analysis, given.all_limits):
        return Passed(text[0].lower() + text[1:-1], small_gap=contests[0].is_small)
    if behind := [c for c in contests if c.is_behind]:
        return _behind_on_shared_cases(given, behind[0], contests)
    if outranked := [c for c in contests if c.ranks_worse]:
        return _ranks_worse(given, max(outranked, key=lambda c: c.misleads), contests)
    close = [c for c in contests if not c.is_ahead]
    if undecided := [c for c in close if not c.is_small]:
        return _too_close(given, undecided[0], contests)
    return _level(given, close[0], contests)


def _fired(
    given: CheckInput,
    contests: Sequence[Contest],
    *,
    headline: str,
    detail: Prose,
    advice: str,
    severity: Severity = "note",
    **evidence: int | None,
) -> Fired:
    return Fired(
        severity=severity,
        headline=headline,
        detail=together(detail, _on_basis(given.analysis)),
        advice=advice,
        step=advice,
        concerns=None if severity == "note" else [contests[0].lead.model],
        evidence={
            "leader": contests[0].lead.model,
            "basis": contests[0].lead.comparison.metric,
            "not_separated_from": [c.lead.rival for c in contests if not c.is_won],
            **evidence,
        },
    )


def _behind_on_shared_cases(given: CheckInput, told: Contest, contests: Sequence[Contest]) -> Fired:
    gap = told.lead.reversed()
    detail = say(
        "{leader} has the highest {metric} on its own test set. On the cases that they share, "
        "{rival} is ahead by {amount} ({range}), which is more than chance.",
        leader=model_name(gap.rival),
        rival=model_name(gap.model),
        metric=gap.metric,
        amount=gap.amount,
        range=gap.range,
    )
    return _fired(
        given,
        contests,
        severity="warning" if gap.estimate.value >= told.margin else "note",
        headline="The leader is behind on the same cases",
        detail=detail,
        advice="Go by the cases that the models share.",
    )


def _ranks_worse(given: CheckInput, told: Contest, contests: Sequence[Contest]) -> Fired:
    assert told.ranking
    lead = told.lead
    if told.is_ahead:
        opening = "{leader} is ahead of {rival} in {metric} by more than chance."
        advice = "Try other thresholds for the model that ranks better before choosing."
    else:
        opening = "{leader} is not shown to be better than {rival} in {metric}."
        advice = "Prefer the model that ranks better, if you can set its threshold."
    if given.analysis.task is not Task.BINARY:
        advice = "If the order of the cases matters more than their labels, choose by ROC AUC."
    names = {"leader": model_name(lead.model), "rival": model_name(lead.rival)}
    return _fired(
        given,
        contests,
        severity="warning" if told.misleads else "note",
        headline=f"The leader in {lead.metric} ranks cases worse",
        detail=together(
            say(opening, metric=lead.metric, **names),
            _figures(given.analysis, told),
            _on_ranking(told.ranking.reversed()),
        ),
        advice=advice,
    )


def _too_close(given: CheckInput, told: Contest, contests: Sequence[Contest]) -> Fired:
    lead = told.lead
    detail = together(
        say(
            "{leader} is not shown to be better than {rivals} in {metric}.",
            leader=model_name(lead.model),
            rivals=_rivals([c for c in contests if not c.is_ahead]),
            metric=lead.metric,
        ),
        _figures(given.analysis, told),
        _on_ranking(told.ranking) if told.ranking and told.ranks_better else "",
    )
    to_show, to_settle = _cases_needed(given, told)
    if to_settle is None:
        more = "No test set within reach is sure to settle it."
    else:
        more = (
            f"About {to_settle:,} cases would show a lead, or rule out one of "
            f"{lead.limit(told.margin)}."
        )
    if to_show:
        more += f" If the lead is as large as it looks, about {to_show:,} would probably show it."
    resampling = given.analysis.pairing(lead.model, lead.rival).resampling
    if resampling and resampling.repeats < ENOUGH_REPEATS:
        more += " More runs would help too."
    return _fired(
        given,
        contests,
        headline=f"Too close to call on {lead.metric}",
        detail=detail,
        advice=f"Choose on other grounds, or test on more cases. {more}",
        cases_to_settle=to_settle,
        cases_to_show=to_show,
    )


def _level(given: CheckInput, told: Contest, contests: Sequence[Contest]) -> Fired:
    lead = told.lead
    detail = together(
        say(
            "{leader} is within {margin} of {rivals} in {metric}.",
            leader=model_name(lead.model),
            margin=lead.limit(told.margin),
            rivals=_rivals([c for c in contests if not c.is_ahead]),
            metric=lead.metric,
        ),
        _figures(given.analysis, told),
        _on_ranking(told.ranking) if told.ranking and told.ranks_better else "",
    )
    return _fired(
        given,
        contests,
        headline=f"The best models are level on {lead.metric}",
        detail=detail,
        advice="Choose on other grounds, such as cost or simplicity.",
    )


def _cases_needed(given: CheckInput, told: Contest) -> tuple[int | None, int | None]:
    """To show a lead of the size seen four times in five, if that takes fewer; and to settle it."""
    lead, found = told.lead, told.lead.estimate
    cases = rivalry.cases_behind(given.analysis, lead.model, lead.rival)
    error = doubt.error_of(given, found.low, found.high)
    each_pair = max(given.limits["alpha"] / len(given.analysis.pairings), 1e-12)
    z = Level(confidence=1 - min(each_pair, 1)).z
    to_settle = doubt.cases_to_settle(cases=cases, error=error, size=told.margin, z=z)
    # The same sum, with the power's part in place of the one that rules a lead out.
    z_to_show = z + doubt.Z_OF_POWER - doubt.Z_TO_PASS
    to_show = doubt.cases_to_settle(cases=cases, error=error, size=found.value, z=z_to_show)
    is_fewer = to_show and (to_settle is None or to_show < to_settle)
    return to_show if is_fewer else None, to_settle


def _rivals(contests: Sequence[Contest]) -> Prose:
    return joined((model_name(contest.lead.rival) for contest in contests), 2)


def _figures(analysis: Analysis, contest: Contest) -> Prose:
    lead, found = contest.lead, contest.lead.estimate
    figures = say(
        "On {cases}, its lead over {rival} is {amount}, and could be anywhere from {range}.",
        cases=plural(rivalry.cases_behind(analysis, lead.model, lead.rival), "case"),
        rival=model_name(lead.rival),
        amount=lead.amount,
        range=lead.range,
    )
    if contest.is_ahead == (found.low > 0) or lead.comparison.p_adjusted is None:
        return figures
    # The interval is for one pair at the report's level, and the verdict is not.
    pairs = len(analysis.pairings)
    opening = "The p-value" if pairs == 1 else f"Allowing for {pairs:,} pairs, the p-value"
    return together(
        figures,
        f"{opening} is {p_value(lead.comparison.p_adjusted)}, and a lead needs one below "
        f"{exact(rivalry.alpha(contest.limits))}.",
    )


def _on_ranking(gap: Edge) -> Prose:
    return say(
        "{better} ranks cases better, by more than chance: its {metric} is higher by {amount} "
        "({range}).",
        better=model_name(gap.model),
        metric=gap.metric,
        amount=gap.amount,
        range=gap.range,
    )


def _on_basis(analysis: Analysis) -> str:
    basis = analysis.basis
    if analysis.positive is None or not any(m.threshold_assumed for m in analysis.models):
        return ""
    if basis.metric == COST:
        return "A model without a chosen threshold is costed at its cheapest one."
    if basis.stated or basis.metric == AT_CAPACITY:
        return ""
    if basis.metric == rivalry.OF_RANKING[analysis.task]:
        return "Ranking decides, because a threshold had to be assumed."
    return "This rests on an assumed threshold, since not every model has scores to compare."


CHECK = Check(
    id=rivalry.CHECK_ID,
    question="Could the best model's lead be chance?",
    explanation=(
        "The models are compared on the basis of the conclusion, which `primary` sets. A "
        "lead that could be chance gets a note, with the cases that would settle it. A leader "
        "that is significantly worse in ROC AUC does not pass; with two classes it "
        "gets a warning if its own lead is not shown and it is worse by `margin`. So does one that "
        "is behind by as much on the cases that it shares with a rival."
    ),
    limits={
        "alpha": Limit(
            default=0.05,
            meaning="the Holm-adjusted p-value below which any difference counts as real",
        ),
        "margin": Limit(
            default=0.01, meaning="the smallest lead that matters, in a figure whose best is 1"
        ),
        "share": Limit(
            default=0.02,
            meaning="the same in a cost, a loss or a ratio, as a share of the rival's figure",
        ),
    },
    scope="report",
    section="comparison",
    step="Compare the models again before choosing.",
    tasks=ANY_TASK,
    run=run,
)
