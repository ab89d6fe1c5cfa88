"""Reliability diagrams and calibration metrics."""

from collections.abc import Iterator

from reportgen.charts import reliability
from reportgen.charts.svg import draw
from reportgen.render.blocks import Block, Chart, Panel, Paragraph
from reportgen.render.tables import metric_tables
from reportgen.render.view import View
from reportgen.results import Metrics, ModelResult, Task
from reportgen.wording import model_name, quoted, rough_percent, together

SHOWN = (
    "calibration_slope",
    "calibration_intercept",
    "observed_expected",
    "ece",
    "brier",
    "brier_skill",
)
AXIS = {Task.BINARY: "Stated probability", Task.MULTICLASS: "Confidence in the top class"}
IDEALS = {
    Task.BINARY: "A slope of 1, an intercept of 0 and an observed / expected of 1 are ideal.",
    Task.MULTICLASS: "A slope of 1 and an intercept of 0 are ideal.",
}


def blocks(view: View) -> Iterator[Block]:
    found = {m.name: m.calibration for m in view.models if m.calibration}
    if not found:
        return
    models, positive = [m for m in view.models if m.calibration], view.results.positive
    event = f"were {quoted(positive)}" if positive else "were right"

    def conclusion(model: ModelResult) -> str:
        own = found[model.name]
        said, seen = rough_percent(own.predicted), rough_percent(own.observed)
        return together(
            view.statement("calibration", model), f"On average it says {said}, and {seen} {event}."
        )

    if len(models) == 1:
        overall = view.titled(models[0], conclusion(models[0]))
    else:
        yield from view.each(models, conclusion)
        off = sum(m.name in view.results.rulings.miscalibrated for m in models)
        overall = f"Off by enough to matter: {off} of the {len(models)} models." if off else ""
    reading = (
        "Points on the diagonal mean that the probabilities can be taken at face value; bars are "
        f"{view.confidence} intervals."
    )
    # A model that gives every case much the same probability has one point, and no line.
    if drawn := [m for m in models if len(found[m.name].bins) > 1]:
        lines = [(found[m.name], view.pen(m.name)) for m in drawn]
        picture = draw(reliability.reliability, lines, title=AXIS[view.task.unordered])
        yield Chart(
            caption=together(overall, reading),
            alt="Reliability diagram",
            panels=[Panel(title=f"Share that {event}", picture=picture)],
            key=view.key(drawn),
        )
    elif overall:
        yield Paragraph(overall)
    sets: dict[str, Metrics] = {
        model_name(m.name): {
            "calibration_slope": found[m.name].slope,
            "calibration_intercept": found[m.name].intercept,
        }
        | m.metrics
        for m in models
    }
    yield from metric_tables(
        sets,
        SHOWN,
        caption="Calibration in figures.",
        note=IDEALS[view.task.unordered],
        turn_from=1,
    )
