"""Put every check to the analysis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.checks import catalogue
from reportgen.checks.base import Answer, Check, CheckInput, NotApplicable
from reportgen.results import Analysis, Limits, ModelResult


@dataclass(frozen=True, kw_only=True)
class Answered:
    check: Check
    model: str | None  # None: the answer is about the whole report
    answer: Answer


def limits_in_force(changed: Mapping[str, Mapping[str, float]]) -> Limits:
    """Every limit of every check: its default, unless `changed` gives another."""
    return {
        check.id: {name: limit.default for name, limit in check.limits.items()}
        | dict(changed.get(check.id, {}))
        for check in catalogue().values()
    }


def run_checks(analysis: Analysis, limits: Limits) -> list[Answered]:
    return [each for check in catalogue().values() for each in _answers(check, analysis, limits)]


def _needs(check: Check, analysis: Analysis) -> str:
    if analysis.is_multilabel:
        return "needs one label a case"
    return "needs three or more classes" if analysis.positive else "needs exactly two classes"


def _answers(check: Check, analysis: Analysis, limits: Limits) -> Iterator[Answered]:
    def ask(model: ModelResult) -> Answer:
        if analysis.task not in check.tasks:
            return NotApplicable(_needs(check, analysis))
        return check.run(CheckInput.of(check.id, analysis, model, limits))

    models = analysis.models[:1] if check.scope == "report" else analysis.models
    answers = [ask(model) for model in models]
    if check.scope != "model" and all(answer == answers[0] for answer in answers):
        yield Answered(check=check, model=None, answer=answers[0])
        return
    for model, answer in zip(models, answers, strict=True):
        yield Answered(check=check, model=model.name, answer=answer)
