"""What goes on page one, and in what order. How much of it fits is for the layout to find."""

from collections.abc import Collection, Sequence

from reportgen.checks import worse_than_champion
from reportgen.results import ALL_CASES, Analysis, Finding, Illustration, PageOne, Task

MOST_FINDINGS = 3
# The headline table's usual rows. Without a chosen threshold, those that need none come first.
USUAL = {
    Task.BINARY: ("recall", "precision", "balanced_accuracy", "roc_auc", "accuracy"),
    Task.MULTICLASS: ("f1_macro", "balanced_accuracy", "roc_auc_macro", "accuracy"),
    Task.ORDINAL: ("kappa_quadratic", "mae", "within_one", "mean_error", "accuracy"),
    Task.MULTILABEL: (
        *("f1_micro", "f1_macro", "recall_micro", "precision_micro"),
        *("subset_accuracy", "hamming_loss"),
    ),
}
# Where a model may give no answer. Each stands twice, if it can be taken on all cases.
WITH_NO_ANSWERS = {
    Task.BINARY: ("recall", "precision", "accuracy"),
    Task.MULTICLASS: ("accuracy",),
    Task.ORDINAL: ("kappa_quadratic", "accuracy"),
}
OF_SCORES_ALONE = ("roc_auc", "average_precision", "recall", "precision", "accuracy")
WITH_A_CAPACITY = ("selection_rate", "recall", "precision", "roc_auc", "accuracy")


def select(
    analysis: Analysis,
    findings: Sequence[Finding],
    *,
    in_question: Collection[str],
    detailed: Collection[str] | None = None,
    headline: Sequence[str] | None = None,
    illustration: Illustration | None = None,
) -> PageOne:
    """`in_question` names the models that the conclusion is about.

    A finding is left for later pages unless it is about one of the models that are `detailed`,
    since the sections hold the evidence of no others.
    """
    return PageOne(
        findings=_findings(findings, in_question, detailed),
        metrics=tuple(dict.fromkeys(_rows(analysis, headline))),
        illustration=illustration,
    )


def _findings(
    findings: Sequence[Finding], in_question: Collection[str], detailed: Collection[str] | None
) -> tuple[tuple[int, ...], ...]:
    """A check is told once a column, for all models. Those in question get their places first."""

    def is_beside_the_point(position: int) -> bool:
        finding = findings[position]
        return finding.check != worse_than_champion.ID and not {*in_question} & {*finding.concerns}

    alike: dict[tuple[str, tuple[str, ...]], list[int]] = {}
    for position in sorted(range(len(findings)), key=is_beside_the_point):
        if (finding := findings[position]).needs_action:
            alike.setdefault((finding.check, finding.columns), []).append(position)
    kept = [
        own
        for own in alike.values()
        if detailed is None or {*detailed} & {*findings[own[0]].concerns}
    ]
    return tuple(sorted(map(tuple, kept[:MOST_FINDINGS])))


def _rows(analysis: Analysis, headline: Sequence[str] | None) -> Sequence[str]:
    if not analysis.may_abstain:
        return headline or _usual_rows(analysis)
    basis, every = analysis.basis, analysis.models[0].all_cases
    asked = headline or [
        basis.metric if basis.target else basis.metric.removesuffix(ALL_CASES),
        *WITH_NO_ANSWERS[analysis.task],
    ]
    if not any(i in every and i != "coverage" for i in asked):
        asked = [*asked, "accuracy"]
    twice = ([i + ALL_CASES, i] if i in every and i != "coverage" else [i] for i in asked)
    return ["coverage", *(i for both in twice for i in both)]


def _usual_rows(analysis: Analysis) -> list[str]:
    usual: Sequence[str] = USUAL[analysis.task]
    if analysis.positive and all(model.threshold_assumed for model in analysis.models):
        usual = OF_SCORES_ALONE
    elif analysis.deployment.capacity:
        usual = WITH_A_CAPACITY
    measured = [i for i in usual if any(i in model.metrics for model in analysis.models)]
    return [analysis.basis.metric, *measured]
