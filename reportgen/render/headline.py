"""Page one's table: a few figures for the leading models, beside the baseline."""

from collections.abc import Sequence

from reportgen.metrics import as_supported
from reportgen.render.blocks import Cell, TableRows, TextTable
from reportgen.render.tables import caveat_note, cell, figure_name, undefined_note, with_basis
from reportgen.render.view import View
from reportgen.results import AT_CAPACITY, COST, Finding, Metrics, ModelResult
from reportgen.wording import closed, model_name, quoted, say, together

IN_PLAIN_WORDS = {
    "recall": "Recall is the share of {positive} cases found.",
    "precision": "Precision is the share of flags that are right.",
    "selection_rate": "The selection rate is the share of cases flagged.",
    "roc_auc": "ROC AUC is how often {positive} cases outscore {negative} ones.",
    "f1_macro": "Macro averages count every class equally.",
    "kappa_quadratic": "Kappa is 0 for guessing and 1 for a perfect model.",
    "mae": "Errors are in steps of the scale; a mean error above 0 is rating too high.",
    "coverage": "Coverage is the share of cases answered; on all cases, no answer is a miss.",
}
OF_LABELS = {
    "f1_micro": "Micro averages count every decision equally, and macro averages every label.",
    "hamming_loss": "Hamming loss is the share of wrong decisions, one for each case and label.",
}
OF_LOW_SCORES = {"roc_auc": "ROC AUC is how often {positive} cases rank ahead of {negative} ones."}


def headline_table(
    view: View, models: Sequence[ModelResult], *, told: Sequence[Finding], explained: bool
) -> TextTable:
    """`told` are the findings on page one."""
    results = view.results
    sets: dict[str, Metrics] = {model_name(m.name): with_basis(results, m) for m in models}
    ids = [i for i in results.page_one.metrics if any(i in own for own in sets.values())]
    rows: TableRows = [
        [
            figure_name(results, i),
            *(cell(i, own.get(i)) for own in sets.values()),
            _baseline(view, models[0], i, list(sets.values())),
        ]
        for i in ids
    ]
    negative, *_, positive = map(quoted, results.classes)
    words = IN_PLAIN_WORDS | (OF_LOW_SCORES if view.has_low_scores else {})
    words = OF_LABELS if results.is_multilabel else words
    always = "never tags" if results.is_multilabel else f"always {quoted(models[0].majority)}"
    plain = [words[i] for i in ids if i in words and explained]
    if results.basis.target:
        plain = []
    return TextTable(
        caption="",
        header=["Metric", *sets, f"Baseline: {always}"],
        rows=rows,
        warning=_on_accuracy(view, models[0], ids, told),
        note=together(
            *(say(text, positive=positive, negative=negative) for text in plain),
            _on_setting(view, models, ids),
            undefined_note(sets.items(), ids),
            caveat_note(sets, ids),
        ),
        confidence=view.confidence,
        kind="headline",
    )


def _baseline(view: View, first: ModelResult, metric: str, sets: Sequence[Metrics]) -> Cell:
    """To as many digits as the finest figure of its row."""
    found = first.baseline.get(metric)
    value = found.value if found else None
    if metric == COST and (costs := first.costs):
        is_flagged = first.majority == view.results.positive
        value = 1000 * (costs.flag_everybody if is_flagged else costs.flag_nobody)
    elif metric == "selection_rate":
        value = float(first.majority == view.results.positive)
    figures = [own[metric] for own in sets if metric in own and own[metric].defined]
    if value is None or not figures:
        return cell(metric, found)
    return Cell(as_supported(metric, min(figures, key=lambda e: e.high - e.low), value))


def _on_accuracy(
    view: View, first: ModelResult, ids: Sequence[str], told: Sequence[Finding]
) -> str:
    """Wherever accuracy stands on the page, so do its baseline and any warning about it."""
    words = next((f for f in view.results.findings if f.check == "accuracy-misleading"), None)
    warning = closed(words.headline) if words and all(f.check != words.check for f in told) else ""
    if first.tagging:
        return warning
    is_quoted = any("accura" in f.detail.lower() for f in told) or not view.results.positive
    if not (is_quoted or "accuracy" in ids or view.results.basis.metric == "accuracy"):
        return ""
    if "accuracy" in ids and not warning:
        return ""
    accuracy = first.metrics["accuracy"]
    baseline = as_supported("accuracy", accuracy, first.baseline["accuracy"].value)
    return together(
        warning, f"Always saying {quoted(first.majority)} has an accuracy of {baseline}."
    )


def _on_setting(view: View, models: Sequence[ModelResult], ids: Sequence[str]) -> str:
    results, said = view.results, []
    if AT_CAPACITY in ids and len(ids) > 1:
        said.append("Only recall at capacity allows for how many flags can be reviewed.")
    if results.has_thresholds and any(model.threshold_assumed for model in models):
        said.append(
            "Where no threshold was chosen, the figures that need one are at the assumed one."
        )
    if results.deployment.class_shares:
        but = " Only the first row is for deployment." if ids[:1] in ([AT_CAPACITY], [COST]) else ""
        said.append(f"The class mix is that of the test.{but}")
    if len(view.test_sets()) > 1:
        name = model_name(models[0].name)
        said.append(say("The baseline is for the test set of {model}.", model=name))
    return together(*said)
