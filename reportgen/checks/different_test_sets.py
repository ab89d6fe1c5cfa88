from dataclasses import asdict

from reportgen.checks import skill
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
    first_of,
)
from reportgen.results import Analysis, ModelResult, Pairing
from reportgen.wording import joined, model_name, plural, quoted, say


def _unmatched(analysis: Analysis, pairing: Pairing) -> str:
    a, b = analysis.model(pairing.a), analysis.model(pairing.b)
    rare = skill.rarest(a)

    def size(model: ModelResult) -> str:
        return f"{plural(model.tested, 'case')} ({model.cases_in(rare):,} {quoted(rare)})"

    return say(
        "{a} has {a_cases} and {b} has {b_cases}; none could be matched.",
        a=model_name(a.name),
        b=model_name(b.name),
        a_cases=size(a),
        b_cases=size(b),
    )


def _partly_matched(pairing: Pairing) -> str:
    differences: list[str] = [
        say("{cases:,} more are only in {model}", cases=cases, model=model_name(name))
        for cases, name in ((pairing.only_a, pairing.a), (pairing.only_b, pairing.b))
        if cases
    ]
    if pairing.disagreements:
        differences.append(f"they disagree on the true label of {pairing.disagreements:,} more")
    return say(
        "{a} and {b} share {cases}; {differences}.",
        a=model_name(pairing.a),
        b=model_name(pairing.b),
        cases=plural(pairing.shared, "case"),
        differences=joined(differences),
    )


def _is_slight(given: CheckInput, pairing: Pairing) -> bool:
    """Whether the odd cases would count for little, even if all were of the rarest class."""
    model = given.analysis.model(pairing.a)
    rarest = model.class_counts[skill.rarest(model)].positives
    odd = pairing.only_a + pairing.only_b + pairing.disagreements
    return pairing.by is not None and odd <= given.limits["share"] * rarest


def run(given: CheckInput) -> Answer:
    pairings = given.analysis.pairings
    if not pairings:
        return NotApplicable(NEEDS_TWO_MODELS)
    differing = [p for p in pairings if not p.same_test_set]
    if not differing and all(p.by for p in pairings):
        return Passed("all models have the same cases")
    if not differing:
        return Passed("all models have the same class totals")
    differing.sort(key=lambda pairing: _is_slight(given, pairing))
    is_slight = _is_slight(given, differing[0])
    if is_slight:
        headline = "The models' test sets differ by a few cases"
        advice = "Find out why. The models are compared on the cases that they share."
    else:
        headline = "The models were not tested on the same cases"
        advice = "Score every model on one test set before ranking them."
    sentences = (
        _partly_matched(p) if p.by or p.disagreements else _unmatched(given.analysis, p)
        for p in differing
    )
    return Fired(
        severity="note" if is_slight else "warning",
        headline=headline,
        detail=first_of(sentences, most=2),
        advice=advice,
        evidence={"pairs": [asdict(p) for p in differing]},
    )


CHECK = Check(
    id="different-test-sets",
    question="Were all models tested on the same cases?",
    explanation=(
        "A model can lead only because its cases were easier. Ids and true labels are compared, "
        "or class totals where rows cannot be matched. A few odd cases get a note."
    ),
    limits={
        "share": Limit(
            default=0.02,
            meaning="the odd cases that get only a note, as a share of the rarest class's cases",
        )
    },
    scope="report",
    section="comparison",
    step="Score every model on one test set.",
    tasks=ANY_TASK,
    run=run,
)
