from reportgen.checks import doubt, skill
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
from reportgen.checks.skill import Measured
from reportgen.metrics import without_classes
from reportgen.results import Severity, Task
from reportgen.wording import cases_found, cases_of, decimal, how_many, plural

SHRUNK = 1.1  # a score interval from few cases is narrower than its standard error implies


def _against_guessing(given: CheckInput) -> str:
    model, cases = given.model, plural(given.model.judged_rows, "case")
    if model.threshold_assumed and model.skill.roc_auc:
        metric = without_classes("ROC AUC", model.stray_classes)
        return (
            f"Its {metric} on {cases} is {decimal(model.skill.roc_auc.value)}; guessing gets 0.5."
        )
    if given.analysis.task is Task.BINARY:
        c = model.class_counts[given.positive]
        alarms = how_many(model, hits=c.fp, cases=c.negatives, rate=model.metrics["fpr"].value)
        found = cases_found(model, given.positive)
        others = cases_of(given.analysis.classes[0], c.negatives)
        return f"It flags {found} and {alarms} of the {others}."
    metric, own, guessing = skill.in_figures(given.analysis, model)
    return f"Its {metric} on {cases} is {own}; guessing gets {guessing}."


def _cases_needed(rows: int, found: Measured) -> int | None:
    """The cases at which skill is either shown, or ruled out."""
    error = SHRUNK * (found.high - found.low) / (2 * doubt.Z_TO_PASS)
    return doubt.cases_to_settle(cases=rows, error=error, size=found.margin, z=doubt.Z_TO_PASS)


def run(given: CheckInput) -> Answer:
    model, limits = given.model, given.all_limits
    found = skill.that_counts(model, limits)
    if not found.is_defined:
        return NotApplicable("needs cases of at least two classes")
    ranks, causes = skill.scores_rank(model), skill.causes_of_poor_predictions(model, limits)
    if found.is_absent:  # the very lack of skill that accuracy is said to hide
        causes.append("accuracy-misleading")

    def fired(severity: Severity, headline: str, *, so: str, advice: str) -> Fired:
        return Fired(
            severity=severity,
            headline=headline,
            detail=f"{_against_guessing(given)} {so}",
            advice=advice,
            evidence={
                "informedness": model.skill.value,
                "low": model.skill.low,
                "high": model.skill.high,
            },
            same_cause=causes,
        )

    if found.is_shown:
        used = "at ranking" if skill.goes_by_ranking(model) else "in its predictions"
        return Passed(f"it clearly beats guessing, with {found.size} skill {used}")
    if not found.is_absent:
        needed = _cases_needed(model.distinct_cases, found)
        return fired(
            "warning",
            "Too little data to know if it beats guessing",
            so="That fits guessing, and it fits real skill too.",
            advice=f"About {needed:,} cases like these would settle it."
            if needed
            else "Do not rely on it yet.",
        )
    if skill.runs_backwards(model, limits):
        return fired(
            "critical",
            "Worse than chance",
            so="Guessing would do better.",
            advice="Check whether the predicted labels, or the classes' codes, are swapped.",
        )
    if ranks:
        return fired(
            "critical",
            "No better than chance as it is used",
            so="Guessing would do about as well.",
            advice="Its scores do carry information: choose another threshold.",
        )
    return fired(
        "critical",
        "No better than chance",
        so="Guessing would do about as well.",
        advice="Do not rely on its predictions.",
    )


CHECK = Check(
    id="no-skill",
    question="Is the model shown to be better than guessing?",
    explanation=(
        "Judged by informedness, which is 0 for any guessing strategy at any class mix, and never "
        "by accuracy; ordered classes by quadratic kappa. Where nobody chose a threshold, it is "
        "judged by the ranking, as twice the ROC AUC less 1. Fires when the 95% interval reaches "
        "0: critical if the interval also rules out useful skill, and a warning if there is too "
        "little data to know."
    ),
    limits={
        "useful_skill": Limit(
            default=0.1,
            meaning="the margin: less skill than this is slight, here and in every verdict",
        ),
        "backwards": Limit(
            default=0.1,
            meaning="how far below 0 the interval must lie to be called worse than chance",
        ),
    },
    explained_by=["inverted-scores", "accuracy-misleading"],
    section="performance",
    step="Test on more cases.",
    tasks=ANY_TASK,
    run=run,
)
