"""What each section concludes: its checks' findings, or else that they found nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.checks import difference_not_significant
from reportgen.decision import changes
from reportgen.decision.grades import on_grades
from reportgen.decision.ratings import direction
from reportgen.results import (
    Analysis,
    CheckOutcome,
    Finding,
    Limits,
    ModelResult,
    Statement,
    Task,
    Topic,
)
from reportgen.wording import capitalised, closed, names_in, together

MOST_FINDINGS = 3


@dataclass(frozen=True, kw_only=True)
class Question:
    """Without a finding it says `passed` if any of its checks passed, and otherwise `unchecked`."""

    checks: tuple[str, ...]
    passed: str = ""
    unchecked: str = ""
    in_full: bool = False  # with the findings' details, and not only their headlines


QUESTIONS: dict[Topic, Question] = {
    "costs": Question(
        checks=("costly-threshold",), passed="No other threshold would save enough to matter."
    ),
    "calibration": Question(
        checks=("miscalibrated",), passed="Its probabilities are close to what happened."
    ),
    "groups": Question(
        checks=("weak-slice", "group-disparity"),
        passed="No group does clearly and materially worse than the rest.",
        unchecked="No two groups could be compared.",
    ),
    "leakage": Question(
        checks=(
            "too-good-to-be-true",
            "duplicate-rows",
            "train-test-overlap",
            "time-leak",
            "feature-leaks-label",
        ),
        passed="No sign of a leak was found in what could be checked.",
        unchecked="No check for a leak could be made.",
    ),
    "population": Question(checks=("unrepresentative-sample",)),
    "drift": Question(
        checks=("concept-drift", "covariate-shift", "prevalence-shift"),
        passed="No clear and material change in the class mix, the inputs or what the scores mean.",
        unchecked="All cases fall in one period, so no change can be seen.",
        in_full=True,
    ),
}
# These sections say of each model what its checks answered, whatever that was.
OF_EACH_MODEL: dict[Topic, tuple[str, ...]] = {
    "champion": ("worse-than-champion",),
    "previous": ("worse-than-previous",),
    "samples": ("worse-than-sample", "overfitting"),
    "answers": ("low-coverage",),
    "segments": ("weak-segment",),
}


def statements(
    analysis: Analysis,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    limits: Limits,
) -> Iterator[Statement]:
    yield from _on_the_leader(analysis, findings, limits)
    for each in analysis.models:
        yield from _on_one_model(
            analysis, each, findings=findings, outcomes=outcomes, limits=limits
        )
    for topic, question in QUESTIONS.items():
        for model in (None, *(model.name for model in analysis.models)):
            own = [
                f for f in findings if f.check in question.checks and model in (None, *f.concerns)
            ]
            answers = [
                o
                for o in outcomes
                if o.check in question.checks and (model is None or o.model in (None, model))
            ]
            if text := _told(own, question) or _without_findings(answers, question):
                yield Statement(topic=topic, model=model, text=text, raised=bool(own))


def _on_one_model(
    analysis: Analysis,
    model: ModelResult,
    *,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    limits: Limits,
) -> Iterator[Statement]:
    if model.grades:
        text = str(on_grades(model.grades, analysis.classes[1]))
        yield Statement(topic="grades", model=model.name, text=text, raised=False)
    if analysis.task is Task.ORDINAL:
        yield Statement(topic="direction", model=model.name, text=direction(model), raised=False)
    for topic, checks in OF_EACH_MODEL.items():
        own = [f for f in findings if f.check in checks and f.model == model.name]
        answers = [o for o in outcomes if o.check in checks and o.model == model.name]
        said = [*map(_as_raised, own), *map(_as_answered, answers)]
        if topic == "champion" and (change := analysis.change(model.name, "champion")):
            overall = changes.overall(analysis, change, limits)
            is_told = own and not own[0].waiver and overall.endswith(said[0].partition(": ")[2])
            said = [overall] if is_told else [overall, *said]
        if text := str(together(*said)):
            yield Statement(topic=topic, model=model.name, text=text, raised=bool(own))


def _as_raised(finding: Finding) -> str:
    waived = f" That is waived: {closed(finding.waiver)}" if finding.waiver else ""
    return f"{closed(finding.headline)}{waived}"


def _as_answered(outcome: CheckOutcome) -> str:
    """Empty unless it passed, or can't tell."""
    if outcome.inconclusive:
        return f"Can't tell: {closed(outcome.reason)}"
    return closed(capitalised(outcome.reason)) if outcome.status == "passed" else ""


def _without_findings(answers: Sequence[CheckOutcome], question: Question) -> str:
    """A doubt or a small gap is told in place of the all-clear."""
    doubts = dict.fromkeys(f"Can't tell: {closed(o.reason)}" for o in answers if o.inconclusive)
    gaps = dict.fromkeys(closed(capitalised(o.reason)) for o in answers if o.small_gap)
    if doubts or gaps:
        return " ".join([*gaps, *doubts][:MOST_FINDINGS])
    return question.passed if any(o.status == "passed" for o in answers) else question.unchecked


def _told(findings: Sequence[Finding], question: Question) -> str:
    if question.in_full:
        ordered = sorted(findings, key=lambda f: question.checks.index(f.check))
        told = [f for f in ordered if f.severity != "note" and not f.covered_by] or ordered
        sentences = [f"{closed(f.headline)} {f.detail}" for f in told]
        sentences += [closed(f.headline) for f in ordered if f not in told]
    else:
        sentences = [closed(f.headline) for f in findings]
    return " ".join(list(dict.fromkeys(sentences))[:MOST_FINDINGS])


def _on_the_leader(
    analysis: Analysis, findings: Sequence[Finding], limits: Limits
) -> Iterator[Statement]:
    """The section opens with page one's own words, so that the two cannot disagree."""
    check = difference_not_significant
    if found := next((f for f in findings if f.check == check.CHECK.id), None):
        names = found.names_in_detail
        yield Statement(topic="comparison", model=None, text=found.detail, names=names, raised=True)
    elif text := check.clear_lead(analysis, limits):
        names = names_in(text)
        yield Statement(topic="comparison", model=None, text=str(text), names=names, raised=False)
