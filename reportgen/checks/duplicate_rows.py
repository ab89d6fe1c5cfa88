from reportgen.checks.base import (
    ANY_TASK,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.checks.train_test_overlap import without_them
from reportgen.results import Limits, ModelResult, Repeats
from reportgen.wording import plural, rough_percent

# Copies share their label. Repeats are no copies if they differ in it this part as often as
# unrelated cases do.
LABELS_DIFFER = 1 / 4


def beyond_chance(repeats: Repeats, limits: Limits) -> bool:
    return repeats.rows > limits[CHECK.id]["times_chance"] * repeats.chance


def are_copies(repeats: Repeats, model: ModelResult, limits: Limits) -> bool:
    """Whether the repeats are too many for chance, and agree in their labels as copies would."""
    shares = [counts.positives / model.rows for counts in model.class_counts.values()]
    unrelated = 1 - sum(share**2 for share in shares)
    return beyond_chance(repeats, limits) and repeats.other_label <= LABELS_DIFFER * unrelated


def run(given: CheckInput) -> Answer:
    model, limit = given.model, given.limits["share"]
    if not model.leakage.duplicates:
        return NotApplicable("needs an id column or features")
    unlikely = [r for r in model.leakage.duplicates if beyond_chance(r, given.all_limits)]
    if not unlikely:
        return Passed("no more repeated rows than chance would give")
    many = [r for r in unlikely if r.key == "id" or r.rows >= limit * model.rows]
    if not many:
        return Passed(f"under {rough_percent(limit)} of the rows repeat an earlier one")
    if not (copies := [r for r in many if are_copies(r, model, given.all_limits)]):
        return Passed("rows with the same features often differ in their label, unlike copies")
    found = [(_of_ids if r.key == "id" else _of_features)(given, r, copies) for r in copies]
    return next((fired for fired in found if fired.severity == "warning"), found[0])


def _of_ids(given: CheckInput, repeats: Repeats, copies: list[Repeats]) -> Fired:
    is_many = repeats.rows >= given.limits["share"] * given.model.rows
    return Fired(
        severity="warning" if is_many else "note",
        headline=f"{plural(repeats.rows, 'row repeats', 'rows repeat')} an earlier one",
        detail=(
            f"{_counted(given.model, repeats)} share the id with an earlier row. Copies count "
            "twice and make the intervals too narrow."
        ),
        advice="Remove the copies, or name a cluster or run column if they are meant.",
        evidence=_evidence(copies),
    )


def _of_features(given: CheckInput, repeats: Repeats, copies: list[Repeats]) -> Fired:
    model = given.model
    is_many = repeats.rows >= given.limits["feature_share"] * model.rows
    effect = without_them(model.judged_metrics, repeats.without)
    return Fired(
        severity="warning" if is_many else "note",
        headline=f"{plural(repeats.rows, 'row repeats', 'rows repeat')} an earlier one's features",
        detail=(
            f"{_counted(model, repeats)} share every feature value with an earlier row; "
            f"chance would give about {repeats.chance:,.0f}. If they are copies, they "
            f"count twice and make the intervals too narrow. {effect}"
        ).rstrip(),
        advice="Remove any copies. If such rows belong together, name a cluster column.",
        evidence=_evidence(copies),
    )


def _counted(model: ModelResult, repeats: Repeats) -> str:
    share = rough_percent(repeats.rows / model.rows)
    return f"Of {plural(model.rows, 'row')}, {repeats.rows:,} ({share})"


def _evidence(copies: list[Repeats]) -> dict[str, object]:
    return {"repeats": [{"key": r.key, "rows": r.rows, "chance": r.chance} for r in copies]}


CHECK = Check(
    id="duplicate-rows",
    question="Do test rows repeat each other?",
    explanation=(
        "Counts repeated ids within a run. Rows identical in every feature count only where the "
        "features are too varied for that to be chance, and the labels nearly always agree."
    ),
    limits={
        "share": Limit(
            default=0.01,
            meaning="the share of rows from which repeated ids are a warning, and features a note",
        ),
        "feature_share": Limit(
            default=0.1, meaning="the share of rows from which repeated features are a warning"
        ),
        "times_chance": Limit(
            default=10, meaning="how many times the number expected by chance, for features"
        ),
    },
    scope="data",
    section="leakage",
    step="Remove the repeated rows, and test again.",
    tasks=ANY_TASK,
    run=run,
)
