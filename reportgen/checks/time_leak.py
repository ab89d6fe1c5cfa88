from dataclasses import asdict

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
from reportgen.wording import plural


def run(given: CheckInput) -> Answer:
    model, found = given.model, given.model.leakage.time
    if found is None:
        return NotApplicable("needs a time column in both the test set and the training_file")
    early, end, start = found.rows_before_training_end, found.training_end, found.test_start
    strays = plural(found.stray_dates, "stray date")
    material = max(given.limits["share"] * model.rows, 1)
    if early < material:
        order = f"training ends on {end} and the test starts on {start}"
        if early:
            order += f", with only {plural(early, 'test case')} before that end"
        reason = f"{strays} aside, {order}" if found.stray_dates else order
        return Passed(reason, small_gap=early > 0)
    subject = f"Apart from {strays}, the" if found.stray_dates else "The"
    return Fired(
        severity="warning",
        headline="Trained on the future",
        detail=(
            f"{subject} training data runs to {end}, and {early:,} of the "
            f"{plural(model.rows, 'test case')} are earlier, from {start}. In real use the model "
            "cannot learn from what comes later."
        ),
        advice="Train on the earlier period and test on the later one.",
        evidence=asdict(found),
        same_cause=["train-test-overlap"] if early - found.also_in_training < material else [],
    )


CHECK = Check(
    id="time-leak",
    question="Was the model trained on data from after its test cases?",
    explanation="A random split of dated cases lets the model learn patterns from the future.",
    limits={
        "share": Limit(default=0.01, meaning="the share of test cases dated before training ends")
    },
    explained_by=["train-test-overlap"],
    scope="data",
    section="leakage",
    step="Train on the earlier period, and test on the later one.",
    tasks=ANY_TASK,
    run=run,
)
