from reportgen.checks.base import ANY_TASK, Answer, Check, CheckInput, Fired, Limit, Passed
from reportgen.wording import joined, plural, rough_percent


def run(given: CheckInput) -> Answer:
    model = given.model
    if not model.excluded_rows:
        return Passed("every row was used")
    total = model.tested + model.excluded_rows
    share = model.excluded_rows / total
    reasons = joined(f"{rows:,} had {reason}" for reason, rows in model.exclusions.items())
    unlabelled = model.unlabelled.flagged + model.unlabelled.unflagged if model.unlabelled else 0
    return Fired(
        severity="warning" if share >= given.limits["share"] else "note",
        headline=f"{plural(model.excluded_rows, 'row')} left out ({rough_percent(share)})",
        detail=f"Of {total:,} rows, {reasons}.",
        advice="If those rows are unlike the rest, the results do not cover them.",
        evidence={"excluded": model.excluded_rows, "reasons": model.exclusions},
        same_cause=["selective-labels"] if unlabelled == model.excluded_rows else [],
    )


CHECK = Check(
    id="rows-excluded",
    question="Were incomplete rows left out?",
    explanation=(
        "With `missing: exclude`, incomplete rows are dropped and counted. They are often the "
        "hard cases."
    ),
    limits={
        "share": Limit(
            default=0.01, meaning="the share of rows from which the note becomes a warning"
        )
    },
    explained_by=["selective-labels"],
    scope="data",
    section="data",
    step="Find out whether the rows that were left out are like the rest.",
    tasks=ANY_TASK,
    run=run,
)
