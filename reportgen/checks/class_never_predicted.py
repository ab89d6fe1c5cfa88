from reportgen.checks import assumed, skill
from reportgen.checks.base import ANY_TASK, Answer, Check, CheckInput, Fired, Limit, Passed
from reportgen.results import Severity, Task
from reportgen.wording import joined, kind_of_class, plural, quoted


def run(given: CheckInput) -> Answer:
    model = given.model
    kind, kinds = kind_of_class(model)
    never = {
        name: c.positives for name, c in model.class_counts.items() if c.positives and not c.flagged
    }
    if not never:
        return Passed(f"every {kind} that occurs is predicted at least once")
    never = {name: n for name, n in never.items() if name not in model.stray_classes} or never
    severity: Severity = "critical"
    spared = skill.is_spared(model, given.all_limits)
    one_of_two = len(model.judged_classes) == 2 and never.keys() & {*model.judged_classes}
    if model.tagging:
        severity = (
            "note" if spared or max(never.values()) < given.limits["min_cases"] else "warning"
        )
    elif given.analysis.task is not Task.BINARY and not one_of_two:
        severity = "warning" if max(never.values()) >= given.limits["min_cases"] else "note"
    elif spared:
        severity = "note"
    advice = "Check the threshold, and whether training had enough such cases."
    if len(model.judged_classes) > 2 and not model.tagging:
        advice = "Check whether training had enough such cases."
    if spared:
        advice = assumed.advice(model, max(never, key=never.__getitem__))
    names, missed = joined(map(quoted, never), 3), plural(sum(never.values()), "case")
    largest = joined(map(quoted, sorted(never, key=lambda name: -never[name])), 3)
    if len(never) == 1:
        headline, them = f"Never predicts {names}", f"that {kind}"
    else:
        headline, them = f"Never predicts {len(never):,} {kinds}", f"those {kinds}"
    if spared and model.threshold is not None:
        headline += " at the assumed threshold"
    return Fired(
        severity=severity,
        headline=headline,
        detail=(
            f"The test set has {missed} of {names}. {assumed.rule(model)} names {them} for none "
            f"of its {model.rows:,} cases."
        ),
        advice=advice,
        step=f"Find out why it misses every case of {largest}, starting with the training data.",
        evidence={"cases": never},
        same_cause=skill.causes_of_poor_predictions(model, given.all_limits),
    )


CHECK = Check(
    id="class-never-predicted",
    question="Is there a class that the model never names?",
    explanation=(
        "A class that occurs but is never predicted is always missed, and its precision is "
        "undefined. Critical with two classes, but a note where only an assumed threshold is to "
        "blame. With several classes it is a warning, or a note if the class has only a few cases."
    ),
    limits={
        "min_cases": Limit(
            default=5, meaning="with several classes, the cases needed for a warning"
        )
    },
    explained_by=["inverted-scores", "accuracy-misleading", "no-skill"],
    section="confusion",
    step="Find out why a class is never predicted, starting with the training data.",
    tasks=ANY_TASK,
    run=run,
)
