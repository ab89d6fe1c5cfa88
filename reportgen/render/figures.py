"""A report's charts by name, each as a matplotlib Figure."""

from collections import Counter

from matplotlib.figure import Figure

from reportgen.charts import svg
from reportgen.charts.svg import Swatch
from reportgen.charts.whole import whole
from reportgen.render.blocks import Chart
from reportgen.render.document import Document
from reportgen.render.view import View


def named_charts(document: Document) -> dict[str, Chart]:
    """A chart goes by its own name, or else its section's id. A name that recurs is numbered."""
    parts = {"summary": document.first.below_lines, **document.blocks}
    charts, seen = {}, Counter[str]()
    for section, blocks in parts.items():
        for chart in (block for block in blocks if isinstance(block, Chart)):
            name = chart.name or section
            seen[name] += 1
            charts[f"{name} ({seen[name]})" if seen[name] > 1 else name] = chart
    return charts


def figure(view: View, chart: Chart) -> Figure:
    rows = [[(str(panel.title), panel.picture) for panel in row] for row in chart.rows]
    key = {str(e.title): e.picture for e in chart.key if isinstance(e.picture, Swatch)}
    return whole(str(chart.caption), rows, key or _lone_model(view, chart))


def _lone_model(view: View, chart: Chart) -> dict[str, Swatch]:
    """On a page it needs no key, but a figure stands alone."""
    name = view.models[0].name
    pen = view.pen(name)
    is_drawn = any(pen.colour in panel.picture.body for panel in chart.panels)
    is_named = any(panel.title == name for panel in chart.panels)
    if view.several_models or is_named or not is_drawn:
        return {}
    return {name: svg.swatch(pen, line=True)}
