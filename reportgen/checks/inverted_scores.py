from reportgen.checks import doubt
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
from reportgen.metrics import shown_figure, without_classes
from reportgen.wording import decimal, plural, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    model, limit = given.model, given.limits["auc"]
    auc = model.metrics.get("roc_auc") or model.judged_metrics.get("roc_auc_macro")
    if auc is None or not auc.defined:
        return NotApplicable("needs a score column, and cases of two classes")
    clearly_below_chance = auc.high < (0.5 + limit) / 2
    if auc.value > limit or not clearly_below_chance:
        metric = without_classes("ROC AUC", model.stray_classes)
        found = f"{metric} is {shown_figure('roc_auc', auc)}"
        if doubt.bounds(auc, given.analysis.confidence)[0] > limit:
            return Passed(found, small_gap=auc.high < 0.5)
        needed = doubt.cases_to_settle(
            cases=model.distinct_cases,
            error=doubt.error_of(given, auc.low, auc.high),
            size=0.5 - limit,
            z=doubt.Z_TO_PASS,
        )
        return doubt.cannot_tell(f"{found}, and could be as low as {decimal(auc.low)}", needed)
    pair = "A class's own cases outscore those of other classes"
    advice = "Check which class is set as positive, and which class the score column belongs to."
    if given.analysis.positive:
        negative, positive = map(quoted, given.analysis.classes)
        pair = f"The {positive} cases outscore the {negative} ones"
        key = f"If a low score means {positive}, as on a scorecard, write lower_is_positive: true."
        if model.lower_is_positive:
            pair = f"The {positive} cases score below the {negative} ones"
            key = f"If a high score means {positive}, remove lower_is_positive."
        advice = f"{advice} {key}"
    return Fired(
        severity="critical",
        headline="The scores run backwards",
        detail=(
            f"{pair} only {rough_percent(auc.value)} of the time, "
            f"among {plural(model.judged_rows, 'case')}; chance gives 50%. Reversed, the ROC "
            f"AUC would be {decimal(1 - auc.value)}."
        ),
        advice=advice,
        evidence={"roc_auc": auc.value, "high": auc.high},
    )


CHECK = Check(
    id="inverted-scores",
    question="Do higher scores go with the wrong class?",
    explanation=(
        "A ROC AUC clearly below 0.5 nearly always means that the score belongs to the other "
        "class, or that it is in points on which higher is safer and needs "
        "`lower_is_positive`."
    ),
    limits={
        "auc": Limit(default=0.45, meaning="the ROC AUC at or below which scores count as reversed")
    },
    section="performance",
    step="Check which class the scores belong to.",
    tasks=ANY_TASK,
    run=run,
)
