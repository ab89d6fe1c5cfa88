"""A model's samples side by side."""

from collections.abc import Callable, Iterator, Sequence

from reportgen.charts import forest
from reportgen.charts.forest import Row
from reportgen.charts.svg import draw
from reportgen.metrics import METRICS, printed
from reportgen.render.blocks import Block, Cell, Chart, Panel, Paragraph, TableRows, TextTable
from reportgen.render.tables import MODELS_ACROSS, cell, in_groups, undefined_note
from reportgen.render.view import View
from reportgen.results import PSI, PSI_BANDS, ModelResult, SampleResult
from reportgen.wording import decimal, expected, joined, plural, quoted, rough_percent, together

TABLED = (
    *("prevalence", "roc_auc", "gini", "ks", "observed_expected"),
    *("accuracy", "roc_auc_macro", "f1_macro", "ece", "calibration_slope"),
    *("recall", "precision", "selection_rate"),
)
DRAWN = ("roc_auc", "roc_auc_macro", "balanced_accuracy")
NOTICEABLE = 0.025  # the PSI from which what chance alone gives is worth a word


def blocks(view: View) -> Iterator[Block]:
    for model in view.models:
        if model.judged_sample:
            yield from _of_model(view, model, _in_order(model.samples, model.judged_sample))


def _in_order(others: Sequence[SampleResult], judged: SampleResult) -> list[SampleResult]:
    """The judged sample follows the last one that has outcomes, and never precedes the base."""
    place = max((i for i, own in enumerate(others) if not own.outlook), default=0) + 1
    return [*others[:place], judged, *others[place:]]


def _of_model(view: View, model: ModelResult, samples: list[SampleResult]) -> Iterator[Block]:
    opening = together(view.statement("samples", model), _on_shifts(samples))
    if samples[0].training and any(
        (f.check, f.model) == ("overfitting", model.name) for f in view.results.findings
    ):
        opening = together(opening, "Overfitting alone can raise the PSI against training data.")
    caption = view.titled(model, opening)
    panels = _panels(view, model, samples)
    yield Chart(
        caption=caption,
        alt="Dot plot by sample, with intervals",
        name=view.about("samples", model),
        panels=panels,
    )
    ids = [i for i in TABLED if any(i in own.metrics for own in samples)]
    ids = ids if view.results.positive else ["balanced_accuracy", *ids]
    parts = in_groups(samples, MODELS_ACROSS + 1)
    for part in parts:
        is_last = part is parts[-1]
        yield TextTable(
            caption="No samples are pooled. The other sections measure only the judged one.",
            header=["Figure", *(own.name for own in part)],
            rows=_rows(part, ids),
            note=together(
                _on_psi(samples),
                _on_weights(samples),
                _on_strays(samples),
                _on_undefined(samples, ids),
            )
            if is_last
            else "",
            confidence=view.confidence if is_last else "",
        )
    for own in samples:
        if own.outlook:
            yield Paragraph(_outlook(view, model, own), lead=f"No outcomes yet: {own.name}.")


def _on_shifts(samples: Sequence[SampleResult]) -> str:
    base, shifts = quoted(samples[0].name), [(s, s.stability) for s in samples if s.stability]
    own, largest = max(shifts, key=lambda pair: pair[1].index.value)
    outputs = "scores" if largest.of == "deciles" else "predictions"
    psi = printed(PSI, largest.index.value)
    if largest.band == "small":
        return f"The {outputs} are spread much as in {base}: the largest PSI is {psi}."
    chance = ", though with so few cases that could be chance" if not largest.index.low else ""
    return (
        f"The {outputs} of {quoted(own.name)} have shifted from those of {base}: a PSI of {psi} is "
        f"{largest.band}{chance}."
    )


def _panels(view: View, model: ModelResult, samples: Sequence[SampleResult]) -> list[Panel]:
    """How well it separates the classes, and whether its probabilities hold; failing one, PSI."""

    def panel(metric: str, guide: float | None) -> Panel | None:
        known = [own for own in samples if metric in own.metrics]
        rows = [Row(name=own.name, estimates=[own.metrics[metric]]) for own in known]
        if len(rows) < 2 or not forest.has_marks(rows):
            return None
        percent, pens = METRICS[metric].percent, [view.pen(model.name)]
        picture = draw(forest.forest, rows, pens=pens, guide=guide, percent=percent)
        return Panel(title=METRICS[metric].name, picture=picture)

    skill = next(filter(None, (panel(metric, None) for metric in DRAWN)), None)
    panels = list(filter(None, (skill, panel("observed_expected", 1))))
    if len(panels) < 2:
        rows = [Row(name=s.name, estimates=[s.stability.index]) for s in samples if s.stability]
        pens, span = [view.pen(model.name)], (0, PSI_BANDS[1])
        picture = draw(forest.forest, rows, pens=pens, guide=PSI_BANDS[0], span=span)
        panels.append(Panel(title=f"PSI against {samples[0].name}", picture=picture))
    return panels


def _rows(samples: Sequence[SampleResult], ids: Sequence[str]) -> TableRows:
    def row(name: str, figure: Callable[[SampleResult], Cell | str]) -> list[Cell | str]:
        return [name, *map(figure, samples)]

    rows = [row("Cases", lambda own: f"{own.rows:,}")]
    rows += [[METRICS[i].name, *(cell(i, own.metrics.get(i)) for own in samples)] for i in ids]
    rows.append(row("PSI", _psi))
    return rows


def _psi(own: SampleResult) -> Cell:
    if (found := own.stability) is None:
        return Cell("the base")
    return Cell(printed(PSI, found.index.value), aside=found.band, strong=found.band == "large")


def _on_psi(samples: Sequence[SampleResult]) -> str:
    found, base = [own.stability for own in samples if own.stability], quoted(samples[0].name)
    bins = {"deciles": f"the deciles of {base}", "predictions": "the predicted classes"}
    moderate, large = PSI_BANDS
    by_chance = max(own.by_chance for own in found)
    return together(
        f"PSI is taken on {joined(dict.fromkeys(bins[own.of] for own in found))}: under {moderate} "
        f"is a small shift, from there a moderate one, and from {large} a large one.",
        f"With so few cases, chance alone gives up to about {decimal(by_chance)}."
        if by_chance >= NOTICEABLE
        else "",
    )


def _on_weights(samples: Sequence[SampleResult]) -> str:
    plain = [quoted(own.name) for own in samples if not own.is_weighted]
    if len(plain) in (0, len(samples)):
        return ""
    return f"There are no weights for {joined(plain, 3)}, which alone can make the samples differ."


def _on_strays(samples: Sequence[SampleResult]) -> str:
    strays = joined(dict.fromkeys(quoted(label) for own in samples for label in own.strays), 3)
    return f"Averages leave out {strays} where a sample has too few cases." if strays else ""


def _on_undefined(samples: Sequence[SampleResult], ids: Sequence[str]) -> str:
    return undefined_note(((quoted(own.name), own.metrics) for own in samples), ids)


def _outlook(view: View, model: ModelResult, own: SampleResult) -> str:
    outlook, positive = own.outlook, view.results.positive
    assert outlook and model.judged_sample
    event = f"to be {quoted(positive)}" if positive else "to be labelled correctly"
    said = [
        f"Expect about {expected(outlook.cases)} of its {plural(own.rows, 'case')} "
        f"({rough_percent(outlook.share)}) {event}."
    ]
    if outlook.precision is not None:
        flagged = rough_percent(own.metrics["selection_rate"].value)
        right = rough_percent(outlook.precision)
        said.append(f"It flags {flagged} of them; expect about {right} of those flags to be right.")
    if outlook.goes_by == "rates":
        said.append("That assumes that like outputs turn out as they did in this test.")
    else:
        said.append("That assumes that its probabilities hold for these cases.")
        if model.name in view.results.rulings.miscalibrated:
            said.append("In this test they did not.")
    return together(*said, "Until the outcomes are known, a loss of skill cannot be seen.")
