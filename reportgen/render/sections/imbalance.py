"""Imbalance sensitivity: the metrics as the class goes from common to very rare."""

from collections.abc import Iterator, Sequence

from reportgen.charts import sensitivity
from reportgen.charts.svg import draw
from reportgen.metrics import HEADLINE, METRICS, MOVING
from reportgen.render.blocks import (
    Block,
    Cell,
    Chart,
    Heading,
    Panel,
    Paragraph,
    TableRows,
    TextTable,
)
from reportgen.render.tables import cell, metric_tables, undefined_note
from reportgen.render.view import View, key
from reportgen.results import AS_TESTED, Metrics, ModelResult, Projection, Sensitivity
from reportgen.wording import (
    capitalised,
    expected,
    joined,
    model_name,
    quoted,
    rough_percent,
    say,
    together,
)

Projected = Sequence[tuple[ModelResult, Sensitivity]]
COMMON = 0.7  # of the share that a class would have if all were equally common
PANELS = {
    "precision": "Precision: the share of flags that are {name}",
    "accuracy": "Accuracy on {name} against the rest",
}
ASSUMPTION = (
    "Precision and accuracy depend on how common a class is. The figures here assume that only "
    "the class mix changes, so recall and specificity stay as tested; if the cases themselves "
    "differ, these figures will be off too."
)
OF_LABELS = (
    "Precision and accuracy depend on how common a label is. The figures here assume that only "
    "its share of the cases changes, so its recall and specificity stay as tested; if the cases "
    "themselves differ, these figures will be off too."
)
ANSWERED = "They leave out the cases that get no answer."
REWEIGHTED = (
    "The cases are first re-weighted to the make-up stated for deployment, so recall and "
    "specificity here can differ from those on page one."
)


def blocks(view: View) -> Iterator[Block]:
    models = [model for model in view.best_first if model.sensitivity]
    if not models:
        return
    yield Paragraph(
        together(
            OF_LABELS if view.results.is_multilabel else ASSUMPTION,
            ANSWERED if any(model.rows < model.tested for model in models) else "",
            REWEIGHTED if any(map(_is_reweighted, models)) else "",
        )
    )
    targets = view.results.featured_classes or [models[0].followed]
    for target in targets:
        followed = [(m, found) for m in models for found in m.sensitivity if found.target == target]
        if followed and len(targets) > 1:
            yield Heading(f"{quoted(target)} against the rest")
        if followed:
            yield from _of_class(view, followed)
    if (shares := view.results.deployment.class_shares) and not view.results.has_thresholds:
        mix = joined(
            (f"{quoted(name)} {rough_percent(share)}" for name, share in shares.items()), 8
        )
        sets: dict[str, Metrics] = {model_name(m.name): m.at_deployment for m in models}
        shown = HEADLINE[view.task]
        yield from metric_tables(sets, shown, caption=f"At the stated class mix: {mix}.")


def _is_reweighted(model: ModelResult) -> bool:
    return bool(model.population and model.population.shares)


def _label(model: ModelResult, projection: Projection) -> str:
    if projection.label == AS_TESTED and _is_reweighted(model):
        return "Re-weighted"
    return capitalised(projection.label)


def _of_class(view: View, followed: Projected) -> Iterator[Block]:
    """Where nothing says that the class is rare, or no model finds it, one panel is enough."""
    flagging = [(model, found) for model, found in followed if found.frequencies.found]
    (first, found), is_stated = (flagging or followed)[0], view.results.deployment.class_shares
    share_if_even = 0.5 if first.tagging else 1 / len(first.judged_classes)
    is_short = not flagging or (not is_stated and found.test_prevalence >= COMMON * share_if_even)
    yield Paragraph(_in_numbers(view, followed))
    common, *_, rare = (p for p in found.projections if p.is_ratio)
    trend = view.titled(first, _trend(found, common, rare))
    if not found.bands:
        yield Paragraph(trend)
    else:
        height = sensitivity.SHORT if is_short else sensitivity.TALL
        drawn = flagging or followed
        metrics = ["precision", "accuracy"][: 1 if is_short else 2] if flagging else ["accuracy"]
        name = quoted(found.target)
        having = "with the label" if first.tagging else "in the class"
        pens = {m.name: view.pen(m.name) for m, _ in drawn}
        never = {f"Never predicting {name}": sensitivity.NO_MODEL} if "accuracy" in metrics else {}
        yield Chart(
            caption=together(trend, f"Bands are {view.confidence} intervals."),
            alt=f"Line chart of a metric as {name} gets rarer",
            name="imbalance" if view.results.positive else f"imbalance: {found.target}",
            panels=[
                Panel(
                    title=PANELS[metric].format(name=name),
                    picture=draw(
                        sensitivity.sensitivity,
                        [(own, pens[model.name]) for model, own in drawn],
                        metric=metric,
                        title=f"Share of cases {having} (log scale)",
                        height=height,
                    ),
                )
                for metric in metrics
            ],
            key=key(pens | never, line=True),
        )
    if not is_short:
        yield _table(view, flagging)


def _table(view: View, followed: Projected) -> TextTable:
    """Every moving metric for one model, and for several their precision side by side."""
    first, found = followed[0]
    name = quoted(found.target)
    rest = quoted(view.results.classes[0]) if view.results.positive else "every other class"
    rest = "cases without it" if view.results.is_multilabel else rest
    columns = {METRICS[i].name: (found, i) for i in MOVING}
    caption = view.titled(first, f"metrics at set ratios of {name} to {rest}.")
    if len(followed) > 1:
        columns = {model.name: (own, "precision") for model, own in followed}
        caption = f"Precision at set ratios of {name} to {rest}."
    one_test = len({model.test_set for model, _ in followed}) == 1
    rows: TableRows = [
        [
            Cell(_label(first, p), strong=not p.is_ratio),
            rough_percent(p.prevalence) if one_test or p.label != AS_TESTED else "each its own",
            *(cell(i, _labelled(own, p.label).get(i)) for own, i in columns.values()),
        ]
        for p in found.projections
    ]
    ids = [i for _, i in columns.values()]
    return TextTable(
        caption=caption,
        header=["Ratio", "Share", *columns],
        rows=rows,
        note=undefined_note([("", found.projections[0].metrics)], ids),
    )


def _labelled(found: Sensitivity, label: str) -> Metrics:
    return next((p.metrics for p in found.projections if p.label == label), {})


def _in_numbers(view: View, followed: Projected) -> str:
    """A model with another test set can have other numbers, and then has its own opening."""
    sentences, said = [], ""
    for model, found in followed:
        name, among = quoted(found.target), found.frequencies
        cases = f"{among.cases:,} {'answered ' if model.rows < model.tested else ''}cases"
        opening = f"Of {cases}, suppose {expected(among.positives)} are {name}."
        if found.deployment_prevalence:
            opening = f"Of {cases} in deployment, {expected(among.positives)} are {name}."
        who = model_name(model.name) if view.several_models else "The model"
        sentences += ["" if opening == said else opening, _flags(who, model, found)]
        said = opening
    return together(*sentences)


def _flags(who: str, model: ModelResult, found: Sensitivity) -> str:
    among = found.frequencies
    if not among.flagged:
        accuracy = rough_percent(1 - among.positives / among.cases)
        return say("{who} flags none of them, and is still {a} accurate.", who=who, a=accuracy)
    flags = say(
        "{who} flags about {flagged}, and {right} of those are {name}.",
        who=who,
        flagged=expected(among.flagged),
        right=expected(among.found),
        name=quoted(found.target),
    )
    if model.class_counts[found.target].fp:
        return flags
    return together(
        flags,
        "No false alarm was seen in the test, but it is too small to rule them out: the flags "
        f"could number up to {expected(among.most_flagged)}.",
    )


def _trend(found: Sensitivity, common: Projection, rare: Projection) -> str:
    def at(projection: Projection, metric: str) -> str:
        return f"{rough_percent(projection.metrics[metric].value)} at {projection.label}"

    precision = rare.metrics["precision"]
    if not found.frequencies.found:
        moves = f"accuracy rises from {at(common, 'accuracy')} to {at(rare, 'accuracy')}"
    elif precision.value == 1:
        low, high = rough_percent(precision.low), rough_percent(precision.high)
        moves = f"at {rare.label}, precision could be anywhere from {low} to {high}"
    else:
        moves = f"precision falls from {at(common, 'precision')} to {at(rare, 'precision')}"
    recall, specificity = (
        rough_percent(common.metrics[i].value) for i in ("recall", "specificity")
    )
    return f"{moves}, while recall stays at {recall} and specificity at {specificity}."
