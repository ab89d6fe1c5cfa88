"""The judgements that the sections show, by a check's own rule and limit where one applies."""

from collections.abc import Iterator, Sequence

from reportgen.checks import (
    duplicate_rows,
    rivalry,
    simpsons_paradox,
    skill,
    train_test_overlap,
    worse_than_previous,
)
from reportgen.checks.base import CheckInput
from reportgen.checks.resemblance import Resemblance
from reportgen.decision import changes
from reportgen.decision.statements import statements
from reportgen.metrics import best_first, sign_of
from reportgen.results import (
    Analysis,
    ChanceRepeats,
    CheckOutcome,
    ExcessMatches,
    Finding,
    Lead,
    Limits,
    ModelResult,
    Rulings,
)

EVEN = 1.25  # classes are about equally common if the largest is at most this times the smallest


def rule(
    analysis: Analysis,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    *,
    limits: Limits,
    champion: str | None,
    ranked: Sequence[ModelResult],
) -> Rulings:
    basis = analysis.basis.metric
    leader = next((model.name for model in best_first(analysis, basis)), None)
    reversals = simpsons_paradox.real_reversals(analysis, limits)
    off = [f for f in findings if f.check == "miscalibrated" and f.is_at_least("warning")]
    return Rulings(
        leader=leader,
        basis=basis,
        order=tuple(model.name for model in ranked),
        champion=champion,
        losses=tuple(changes.real_losses(analysis, limits)),
        new_mix=tuple(c.model for c in analysis.changes if worse_than_previous.mix_moved(c)),
        yardstick=champion or leader or analysis.models[0].name,
        leads=tuple(_leads(analysis, limits)),
        lead_alpha=rivalry.alpha(limits),
        shift_from=limits["covariate-shift"]["stability_index"],
        chance_repeats=tuple(_chance_repeats(analysis, limits)),
        excess_matches=tuple(_excess_matches(analysis, limits)),
        real_reversals=tuple(map(analysis.reversals.index, reversals)),
        even_classes=_even_classes(analysis, findings),
        miscalibrated=tuple(model for finding in off for model in finding.concerns),
        worth_acting_on=tuple(_worth_acting_on(analysis)),
        statements=tuple(statements(analysis, findings, outcomes, limits)),
    )


def _leads(analysis: Analysis, limits: Limits) -> Iterator[Lead]:
    for c in analysis.every_comparison:
        if rivalry.is_real(c, limits) and c.difference.value:
            ahead, behind = (c.a, c.b) if sign_of(c.metric) * c.difference.value > 0 else (c.b, c.a)
            yield Lead(ahead=ahead, behind=behind, metric=c.metric)


def _resemblances(analysis: Analysis, model: ModelResult, limits: Limits) -> list[Resemblance]:
    given = CheckInput.of(train_test_overlap.CHECK.id, analysis, model, limits)
    return train_test_overlap.readings(given)


def _excess_matches(analysis: Analysis, limits: Limits) -> Iterator[ExcessMatches]:
    for model in analysis.models:
        for reading in _resemblances(analysis, model, limits):
            if reading.is_beyond_chance:
                yield ExcessMatches(model=model.name, likeness=reading.found.likeness)


def _chance_repeats(analysis: Analysis, limits: Limits) -> Iterator[ChanceRepeats]:
    for model in analysis.models:
        for repeats in model.leakage.duplicates:
            if repeats.rows and not duplicate_rows.are_copies(repeats, model, limits):
                yield ChanceRepeats(model=model.name, among="duplicates", key=repeats.key)
        alike = _resemblances(analysis, model, limits)
        if any(r.is_suspect and r.found.likeness == "identical" for r in alike):
            continue
        for repeats in model.leakage.overlap:
            if repeats.rows and not train_test_overlap.beyond_chance(repeats, limits):
                yield ChanceRepeats(model=model.name, among="overlap", key=repeats.key)


def _worth_acting_on(analysis: Analysis) -> Iterator[str]:
    """Noise too shows a net benefit at some risks, so the scores must also beat guessing."""
    for model in analysis.models:
        benefit = model.thresholds.net_benefit if model.thresholds else None
        if benefit and benefit.useful_from is not None and skill.scores_rank(model):
            yield model.name


def _even_classes(analysis: Analysis, findings: Sequence[Finding]) -> bool:
    first = analysis.models[0]
    sizes = [first.class_counts[label].positives for label in first.judged_classes]
    rebalanced = any(f.check == "balanced-test-set" and first.name in f.concerns for f in findings)
    return len(sizes) > 1 and (rebalanced or max(sizes) <= EVEN * min(sizes))
