"""The conclusion in words: which model to use and why, or what the one model is good for."""

from collections.abc import Sequence

from reportgen.checks import worse_than_previous
from reportgen.decision import changes
from reportgen.decision.choice import Choice
from reportgen.decision.figures import figures
from reportgen.decision.fitness import Obstacle
from reportgen.decision.next_step import next_step
from reportgen.decision.uses import uses
from reportgen.metrics import best_first, shown_figure
from reportgen.results import Analysis, CheckOutcome, Conclusion, Finding, GateOutcome, Limits, Task
from reportgen.wording import (
    Prose,
    joined,
    model_name,
    names_in,
    plural,
    rough_percent,
    say,
    together,
)

NAMED_OBSTACLES = 2
IF_ANOTHER_TASK: dict[Task | None, str] = {
    Task.ORDINAL: "This ignores the order that the classes seem to have.",
    Task.MULTILABEL: "This takes each combination of what seem to be several labels for a class.",
}
OF_WEAK_CLASSES = ("weak-class", "class-never-predicted")
# By the place of the model nearest to being fit: the headline for one model, and for several.
WITHOUT_A_CHOICE = {
    "unsound": ("Do not rely on these figures yet.", "No model can be chosen yet."),
    "unproven": ("Too little data to judge.", "No model is shown to be fit for use."),
    "unfit": ("Not fit for use.", "No model is fit for use."),
}


def conclude(
    analysis: Analysis,
    choice: Choice,
    *,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    gates: Sequence[GateOutcome],
    limits: Limits,
    champion: str | None,
) -> Conclusion:
    if not choice.contenders:
        headline, reasons = _none_is_fit(analysis, choice)
    elif len(analysis.models) == 1:
        headline, reasons = _good_for(analysis, findings, outcomes, limits)
    else:
        headline, reasons = _of_a_contest(analysis, choice, champion)
    lost = changes.against_champion(analysis, findings, choice.ranked, limits)
    since = changes.since_last_review(analysis, outcomes, choice.ranked, limits)
    # A change comes first where it is the reason for the headline.
    if len(analysis.models) == 1 and changes.warned(findings, worse_than_previous.ID):
        text = together(headline, since, reasons)
    elif choice.winner and choice.winner.name == champion:
        text = together(headline, lost, reasons, since)
    else:
        text = together(headline, reasons, lost, since)
    text = together(text, IF_ANOTHER_TASK.get(analysis.likely_task, ""))
    step = next_step(analysis, choice, findings, gates=gates, limits=limits, champion=champion)
    return Conclusion(
        choice=choice.winner.name if choice.winner else None,
        basis=analysis.basis.plain,
        text=str(text),
        next_step=str(step.text),
        headline=str(headline),
        contenders=tuple(model.name for model in choice.contenders),
        section=step.section,
        names_in_text=names_in(text),
        names_in_step=names_in(step.text),
    )


def _of_a_contest(analysis: Analysis, choice: Choice, champion: str | None) -> tuple[str, Prose]:
    first, second = choice.contenders[0], choice.runner_up
    use = say("Use {model}.", model=model_name(first.name))
    if first.name == champion:
        use = say("Keep the champion, {model}.", model=model_name(first.name))
    if held := choice.held_back:
        both = [m for m in best_first(analysis, analysis.basis.metric) if m is first or m is held]
        return use, together(_barred(choice), figures(analysis, *both, margin=choice.margin))
    if second is None or choice.margin is None:
        alone = "It alone is fit for use."
        if first.name == champion:  # a sentence on a change can come between
            alone = say("Only {model} is fit for use.", model=model_name(first.name))
        return use, together(alone, _barred(choice), figures(analysis, first))
    standing = figures(analysis, first, second, margin=choice.margin)
    further = ""
    if others := [model_name(model.name) for model in choice.contenders[2:]]:
        are = "is" if len(others) == 1 else "are"
        further = say("{models} {are} in the running too.", models=joined(others, 2), are=are)
    if champion and champion != second.name and choice.place(analysis.model(champion)) == "behind":
        behind = say("The champion, {model}, is behind.", model=model_name(champion))
        further = together(further, behind)
    headline = use if choice.winner else "Too close to call."
    if choice.margin in ("apart", "untuned"):
        headline = "The models cannot be compared yet."
    return headline, together(standing, further, _barred(choice))


def _none_is_fit(analysis: Analysis, choice: Choice) -> tuple[str, Prose]:
    nearest = choice.ranked[0]
    alone, among_several = WITHOUT_A_CHOICE[choice.obstacles[nearest.name].place]
    headline = among_several if len(analysis.models) > 1 else alone
    return headline, together(_barred(choice), figures(analysis, nearest))


def _barred(choice: Choice) -> Prose:
    """Why the models that cannot be chosen cannot, with those of one reason named together."""
    alike: dict[tuple[str, str], tuple[Obstacle, list[Prose]]] = {}
    for model in choice.ranked:
        if found := choice.obstacles.get(model.name):
            _, names = alike.setdefault((found.one, found.evidence), (found, []))
            names.append(model_name(model.name))
    groups = list(alike.values())
    sentences = [
        together(say(o.one if len(names) == 1 else o.many, models=joined(names, 2)), o.evidence)
        for o, names in groups[:NAMED_OBSTACLES]
    ]
    rest = sum(len(names) for _, names in groups[NAMED_OBSTACLES:])
    more = f"{plural(rest, 'more model')} cannot be chosen either." if rest else ""
    return together(*sentences, more)


def _good_for(
    analysis: Analysis,
    findings: Sequence[Finding],
    outcomes: Sequence[CheckOutcome],
    limits: Limits,
) -> tuple[str, Prose]:
    (model,), found = analysis.models, uses(analysis, findings, limits)
    warned = {finding.check for finding in findings if finding.is_at_least("warning")}
    but, rest, cases = "", [], "cases"
    if found.useless and model.skill.roc_auc and "ranking" not in found.useless:
        but = f", but not shown to be of use for {joined(found.useless)} them"
        if not analysis.basis.metric.startswith("roc_auc"):
            auc = shown_figure("roc_auc", model.skill.roc_auc)
            rest.append(f"Its ROC AUC is {auc}, where guessing gets 0.5.")
    elif found.good and warned & {*OF_WEAK_CLASSES} and not analysis.positive:
        but = ", but not for every label" if model.tagging else ", but not in every class"
    if "low-coverage" in warned:
        cases = "the cases that it answers"
        but += (
            f", {'and' if but else 'but'} it leaves "
            f"{rough_percent(1 - model.metrics['coverage'].value)} unanswered"
        )
    if changes.warned(findings, worse_than_previous.ID):
        but += f", {'and' if but else 'but'} worse than at the last review"
    headline = f"Of some use for {joined(found.limited)} {cases}{but}."
    if found.good:
        headline = f"Good for {joined(found.good)} {cases}{but}."
        rest += [f"Of some use for {joined(found.limited)} cases."] if found.limited else []
    (calibration,) = (o for o in outcomes if o.check == "miscalibrated")
    if "miscalibrated" in warned:
        rest.append("Its probabilities cannot be taken at face value.")
    elif calibration.status == "passed" and not calibration.small_gap:
        rest.append("Its probabilities can be taken at face value.")
    return headline, together(*rest, figures(analysis, model))
