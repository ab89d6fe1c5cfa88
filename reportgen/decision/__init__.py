"""From the checks' answers to everything that a report concludes."""

from collections.abc import Mapping

from reportgen.checks.runner import Answered, limits_in_force
from reportgen.decision import findings, gates, page_one, rulings, verdicts
from reportgen.decision.choice import choose
from reportgen.decision.conclusion import conclude
from reportgen.decision.illustration import illustration
from reportgen.decision.uses import uses
from reportgen.results import (
    Analysis,
    ChangedLimit,
    Conclusion,
    Followed,
    Judgement,
    Limits,
    shown_in_full,
)
from reportgen.spec.model import Spec


def decide(
    analysis: Analysis,
    answers: list[Answered],
    limits: Limits,
    spec: Spec,
    *,
    followed: Mapping[str, Followed],
) -> tuple[Conclusion, Judgement]:
    found = findings.findings(answers, spec.waivers, analysis)
    outcomes = findings.outcomes(answers, found)
    tried = tuple(gates.outcomes(spec.gates, analysis, found, followed))
    choice, champion = choose(analysis, found, tried, limits), spec.champion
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
    if len(places) == 1 and choice.winner and not uses(analysis, found, limits).earn_a_tick:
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
                pictured=pictured.get(m.name),
            )
            for m in analysis.models
        ),
        findings=found,
        checks=outcomes,
        gates=tried,
        waivers=findings.waiver_outcomes(spec.waivers, found),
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
