"""Copies, overlap with training, and features that give the answer away."""

from collections.abc import Iterator

from reportgen.charts import bars, forest, style
from reportgen.charts.bars import Bar
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS
from reportgen.render.blocks import Block, Chart, Panel, Paragraph, TableRows, TextTable
from reportgen.render.tables import cell
from reportgen.render.view import View, first_of_each
from reportgen.results import FeatureMatches, Leakage, Metrics, ModelResult
from reportgen.wording import Prose, joined, model_name, quoted, rough_percent, say, together

TOP_FEATURES = 10
REPEATED = {"id": "Repeated id", "cluster": "Repeated subject", "features": "Repeated features"}
IN_TRAINING = {
    "id": "Id in training",
    "cluster": "Subject in training",
    "features": "Identical matches",
}
WITHOUT = {
    "id": "without ids in training",
    "cluster": "without subjects in training",
    "identical": "without identical matches",
    "near": "without near matches",
}
COMPARED = ("roc_auc", "roc_auc_macro", "balanced_accuracy", "accuracy")


def blocks(view: View) -> Iterator[Block]:
    overall = view.results.rulings.statement("leakage")
    if not ((overall and overall.raised) or any(_asked_for(m.leakage) for m in view.models)):
        return
    distinct = first_of_each(view.models, lambda model: _drawn(view, model))
    for model in distinct:
        apart = len(distinct) > 1
        title = f"Test cases of {model.name}" if apart else "Test cases"
        counts = _counts(view, model)
        is_clean = not any(bar.value for bar in counts[1:])
        panels = [] if is_clean else [Panel(title=title, picture=draw(bars.bars, counts))]
        caption = _concluded(view, model) if apart else view.statement("leakage")
        if features := model.leakage.features[:TOP_FEATURES]:
            rows = [Row(name=f.feature, estimates=[f.balanced_accuracy]) for f in features]
            dots = draw(forest.forest, rows, pens=[style.neutral_pen(0)], percent=True, span=(1,))
            panels.append(Panel(title="Balanced accuracy of one feature alone", picture=dots))
            name, alone = (
                quoted(features[0].feature),
                rough_percent(features[0].balanced_accuracy.value),
            )
            caption = together(caption, f"The most telling feature, {name}, reaches {alone} alone.")
        if is_clean:
            looked_for = joined(bar.name.lower() for bar in counts[1:])
            caption = together(caption, f"Looked for, and not found: {looked_for}.")
        alt = "Chart of signs of leakage"
        yield Chart(caption=caption, alt=alt, panels=panels) if panels else Paragraph(caption)
    yield from _with_and_without(view)


def _drawn(view: View, model: ModelResult) -> object:
    """Equal for models that share a chart. Their figures without the matches may still differ."""
    found = model.leakage
    counts = tuple((r.key, r.rows) for r in (*found.duplicates, *found.overlap))
    near = tuple(m.set_aside for m in _excess(view, model) if m.likeness == "near")
    return counts, near, found.time, found.features


def _excess(view: View, model: ModelResult) -> list[FeatureMatches]:
    ruled = {e.likeness for e in view.results.rulings.excess_matches if e.model == model.name}
    return [matches for matches in model.leakage.matches if matches.likeness in ruled]


def _with_and_without(view: View) -> Iterator[TextTable]:
    sets = [(model, *row) for model in view.models for row in _sets(view, model)]
    if not sets:
        return
    ids = [i for i in COMPARED if any(i in metrics for *_, metrics in sets)]
    rows: TableRows = [
        [view.titled(model, name), f"{cases:,}", *(cell(i, metrics.get(i)) for i in ids)]
        for model, name, cases, metrics in sets
    ]
    yield TextTable(
        caption="The figures with and without the cases that match the training data.",
        header=["Test cases", "Number", *(METRICS[i].name for i in ids)],
        rows=rows,
        note="A match has the features of a training case. Common kinds of case match more often "
        "by chance, so the rest can be harder or easier even with no leak."
        if any(_excess(view, model) for model in view.models)
        else "",
    )


def _sets(view: View, model: ModelResult) -> list[tuple[str, int, Metrics]]:
    """All cases, and then those left without the widest proof, or else without the matches."""
    if proven := [r for r in model.leakage.overlap if r.without]:
        widest = max(proven, key=lambda r: r.rows)
        rest = (WITHOUT[widest.key], model.rows - widest.rows, widest.without)
        return [("all", model.rows, model.judged_metrics), rest]
    if not (alike := [matches for matches in _excess(view, model) if matches.without]):
        return []
    cases = alike[0].cases
    return [
        ("all" if cases == model.rows else "a sample", cases, alike[0].metrics),
        *((WITHOUT[m.likeness], cases - m.set_aside, m.without) for m in alike),
    ]


def _concluded(view: View, first: ModelResult) -> Prose:
    """Models can share a chart and still differ in what was concluded, so they are named."""
    names: dict[str, list[Prose]] = {}
    for model in view.models:
        if _drawn(view, model) == _drawn(view, first):
            names.setdefault(view.statement("leakage", model), []).append(model_name(model.name))
    return together(
        *(say("{models}: {text}", models=joined(own, 3), text=text) for text, own in names.items())
    )


def _asked_for(found: Leakage) -> bool:
    """Whether features or a training file were examined. Ids alone are always looked at."""
    on_features = any(repeats.key == "features" for repeats in found.duplicates)
    return bool(found.overlap or found.time or found.features or on_features)


def _counts(view: View, model: ModelResult) -> list[Bar]:
    def bar(name: str, cases: int, *, chance: bool = False) -> Bar:
        text = f"{cases:,} (could be chance)" if chance else f"{cases:,}"
        return Bar(name=name, value=cases, text=text, pen=style.neutral_pen(0))

    found = model.leakage
    chance = {
        (c.among, c.key) for c in view.results.rulings.chance_repeats if c.model == model.name
    }
    rows = [
        bar(REPEATED[r.key], r.rows, chance=("duplicates", r.key) in chance)
        for r in found.duplicates
    ]
    rows += [
        bar(IN_TRAINING[r.key], r.rows, chance=("overlap", r.key) in chance) for r in found.overlap
    ]
    for near in (m for m in _excess(view, model) if m.likeness == "near"):
        cases = round(near.set_aside * model.rows / near.cases)
        text = f"{cases:,}" if near.cases == model.rows else f"about {cases:,}"
        rows.append(Bar(name="Near matches", value=cases, text=text, pen=style.neutral_pen(0)))
    if found.time:
        rows.append(bar("Before training ends", found.time.rows_before_training_end))
    every = "Answered cases" if model.rows < model.tested else "All test cases"
    return [bar(every, model.rows), *(rows or [bar("Mistakes", model.mistakes)])]
