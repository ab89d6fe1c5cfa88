"""A sentence or two on each model, for page one."""

from collections.abc import Sequence

from reportgen.checks import skill
from reportgen.metrics import without_classes
from reportgen.results import Analysis, Finding, Limits, ModelResult, Task, Verdict
from reportgen.wording import cases_found, plural, quoted, rough_percent

SIGNS_OF_A_LEAK = ("too-good-to-be-true", "feature-leaks-label")


def verdict(
    analysis: Analysis, model: ModelResult, findings: Sequence[Finding], limits: Limits
) -> Verdict:
    own = [finding for finding in findings if model.name in finding.concerns]
    match analysis.task:
        case Task.BINARY:
            text = _of_two_classes(model, positive=analysis.classes[1])
        case Task.MULTICLASS:
            text = _of_several_classes(model)
    return Verdict(model=model.name, summary=_summary(model, own, limits), text=text)


def _summary(model: ModelResult, findings: Sequence[Finding], limits: Limits) -> str:
    fired = {f.check: f for f in findings}
    if "inverted-scores" in fired:
        return "Scores run backwards."
    if "no-skill" in fired:
        return _without_skill(model, fired["no-skill"], limits)
    if not skill.is_shown(model):
        return "Cannot be judged on this test set."
    still_open = [f for f in findings if f.is_open]
    if any(f.severity == "critical" for f in still_open):
        return "Do not rely on these figures yet."
    if any(f.check in SIGNS_OF_A_LEAK for f in still_open):
        return "Rule out a leak before trusting it."
    if skill.is_slight(model, limits):
        return "Barely better than guessing."
    if any(f.severity == "warning" for f in still_open):
        return "Has real skill, but see the warnings."
    return "Has real skill, and no open warning."


def _without_skill(model: ModelResult, finding: Finding, limits: Limits) -> str:
    if finding.severity != "critical":
        return "Too little data to judge."
    if skill.runs_backwards(model, limits):
        return "Predictions run backwards."
    if skill.scores_rank(model):
        return "No better than guessing as it is used."
    return "No better than guessing."


def _of_two_classes(model: ModelResult, *, positive: str) -> str:
    counts, found = model.class_counts[positive], cases_found(model, positive)
    if not counts.positives:
        cases = plural(model.rows, "case")
        return (
            f"There is no {quoted(positive)} case to find; it flags {counts.fp:,} of the {cases}."
        )
    if not counts.flagged:
        return f"It flags nothing, so it finds {found}."
    right, deployed = (
        rough_percent(model.metrics["precision"].value),
        model.at_deployment.get("precision"),
    )
    if deployed and deployed.defined and (there := rough_percent(deployed.value)) != right:
        return (
            f"It finds {found}, and {right} of its flags are right (about {there} in deployment)."
        )
    return f"It finds {found}, and {right} of its flags are right."


def _of_several_classes(model: ModelResult) -> str:
    right, recalls = rough_percent(model.metrics["accuracy"].value), model.recalls
    worst = min(recalls, key=recalls.__getitem__)
    if recalls[worst] == 1:
        return f"It labels {right} of the cases correctly."
    lowest = without_classes("lowest recall", model.stray_classes)
    return (
        f"It labels {right} of the cases correctly; its {lowest} is "
        f"{rough_percent(recalls[worst])}, for {quoted(worst)}."
    )
