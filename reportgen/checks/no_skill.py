import math

from reportgen.checks import skill
from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, NotApplicable, Passed
from reportgen.metrics import without_classes
from reportgen.results import Task
from reportgen.wording import cases_found, decimal, how_many, plural, rough_percent


def _against_guessing(given: CheckInput) -> str:
    model = given.model
    if given.analysis.task is Task.BINARY:
        c = model.class_counts[given.positive]
        alarms = how_many(model, hits=c.fp, cases=c.negatives, rate=model.metrics["fpr"].value)
        found, others = cases_found(model, given.positive), plural(c.negatives, "other")
        return f"It flags {found} and {alarms} of the {others}."
    metric = without_classes("balanced accuracy", model.stray_classes)
    own = rough_percent(model.judged_metrics["balanced_accuracy"].value)
    guessing = rough_percent(1 / len(model.judged_classes))
    return (
        f"Its {metric} on {plural(model.judged_rows, 'case')} is {own}; guessing gets {guessing}."
    )


def run(given: CheckInput) -> Answer:
    model, found = given.model, given.model.skill
    if math.isnan(found.value):
        return NotApplicable("needs cases of at least two classes")
    if skill.is_shown(model):
        metric = without_classes("informedness", model.stray_classes)
        return Passed(f"{metric} is {decimal(found.value)}, clearly above the 0 of guessing")
    evidence = {"informedness": found.value, "low": found.low, "high": found.high}
    counted = _against_guessing(given)
    if not skill.is_ruled_out(model, given.all_limits):
        return Fired(
            severity="warning",
            headline="Too little data to know if it beats guessing",
            detail=f"{counted} That fits guessing, and it fits real skill too.",
            advice="Test it on more cases before relying on it.",
            evidence=evidence,
        )
    if skill.runs_backwards(model, given.all_limits):
        return Fired(
            severity="critical",
            headline="Worse than chance",
            detail=f"{counted} Guessing would do better.",
            advice="Check whether the predicted labels, or the classes' codes, are swapped.",
            evidence=evidence,
        )
    if skill.scores_rank(model):
        advice = "Its scores do carry information: choose another threshold."
    else:
        advice = "Do not rely on its predictions."
    return Fired(
        severity="critical",
        headline="No better than chance",
        detail=f"{counted} Guessing would do as well.",
        advice=advice,
        evidence=evidence,
    )


CHECK = Check(
    id="no-skill",
    question="Is the model shown to be better than guessing?",
    explanation=(
        "Judged by informedness, which is 0 for any guessing strategy at any class mix, and never "
        "by accuracy. Fires when its 95% interval reaches 0: critical if the interval also rules "
        "out useful skill, and a warning if there is too little data to know."
    ),
    limits={
        "useful_skill": Limit(
            default=0.2,
            meaning="the informedness that counts as useful, here and in accuracy-misleading",
        ),
        "backwards": Limit(
            default=0.1,
            meaning="how far below 0 the interval must lie to be called worse than chance",
        ),
    },
    explained_by=["inverted-scores", "accuracy-misleading"],
    run=run,
)
