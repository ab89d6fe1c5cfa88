"""From the checks' answers to everything that a report concludes."""

from collections.abc import Mapping, Sequence

from reportgen.checks import worse_than_previous
from reportgen.checks.runner import Answered, limits_in_force
from reportgen.decision import changes, findings, gates, page_one, responses, rulings, verdicts
from reportgen.decision.choice import choose
from reportgen.decision.conclusion import conclude
from reportgen.decision.follow_up import FollowUp, with_ids
from reportgen.decision.illustration import illustration
from reportgen.decision.uses import uses
from reportgen.results import (
    Analysis,
    ChangedLimit,
    Conclusion,
    Finding,
    GateFigure,
    Judgement,
    Limits,
    Provenance,
    Results,
    shown_in_full,
)
from reportgen.spec.model import Spec


def decide(
    analysis: Analysis,
    answers: list[Answered],
    limits: Limits,
    spec: Spec,
    *,
    gated: Mapping[int, Sequence[GateFigure]],
    last: Results | None,
    today: Provenance,
) -> tuple[Conclusion, Judgement]:
    """`gated` has each gate's figures, by its position, and `last` is the previous review."""
    found, earlier = findings.findings(answers, spec.waivers, analysis), tuple[Finding, ...]()
    outcomes = findings.outcomes(answers, found)
    if last:
        since = FollowUp(
            analysis=analysis, outcomes=outcomes, limits=limits, today=today, last=last
        )
        found, earlier = since.dated(found), tuple(since.not_raised(found))
    found = responses.answered(with_ids(found, analysis), spec.responses, today.date)
    earlier = responses.answered(earlier, spec.responses, today.date)
    tried, champion = tuple(gates.outcomes(spec.gates, found, gated)), spec.champion
    choice = choose(analysis, found, tried, limits, champion=champion)
    conclusion = conclude(
        analysis,
        choice,
        findings=found,
        outcomes=outcomes,
        gates=tried,
        limits=limits,
        champion=champion,
    )
    picture = illustration(analysis, choice.ranked)
    pictured = {fates.model: fates for fates in picture.fates} if picture else {}
    places = {model.name: choice.place(model) for model in analysis.models}
    is_worse = changes.warned(found, worse_than_previous.ID)
    if (
        len(places) == 1
        and choice.winner
        and (is_worse or not uses(analysis, found, limits).earn_a_tick)
    ):
        places[choice.winner.name] = "limited"
    return conclusion, Judgement(
        verdicts=tuple(
            verdicts.verdict(
                analysis,
                m,
                answers=answers,
                findings=found,
                gates=tried,
                limits=limits,
                place=places[m.name],
                pictured=None if m.answering else pictured.get(m.name),
            )
            for m in analysis.models
        ),
        findings=found,
        checks=outcomes,
        gates=tried,
        waivers=findings.waiver_outcomes(spec.waivers, found),
        responses=responses.outcomes(spec.responses, (*found, *earlier), today.date),
        closed_findings=tuple(f for f in earlier if f.is_closed),
        unsettled_findings=tuple(f for f in earlier if not f.is_closed),
        limits=limits,
        changed_limits=_changed_limits(spec),
        rulings=rulings.rule(
            analysis, found, outcomes, limits=limits, champion=champion, ranked=choice.ranked
        ),
        page_one=page_one.select(
            analysis,
            found,
            in_question=[model.name for model in choice.in_question],
            detailed=shown_in_full([model.name for model in choice.ranked], champion),
            headline=spec.headline,
            illustration=picture,
        ),
    )


def _changed_limits(spec: Spec) -> tuple[ChangedLimit, ...]:
    defaults = limits_in_force({})
    return tuple(
        ChangedLimit(check=check, limit=name, default=defaults[check][name], value=value)
        for check, stated in spec.limits.items()
        for name, value in stated.items()
        if value != defaults[check][name]
    )
