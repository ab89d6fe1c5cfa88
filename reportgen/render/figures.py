"""A report's charts by name, each as a matplotlib Figure."""

from collections import Counter

from matplotlib.figure import Figure

from reportgen.charts.svg import Swatch
from reportgen.charts.whole import whole
from reportgen.render.blocks import Chart
from reportgen.render.document import Document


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


def figure(chart: Chart) -> Figure:
    rows = [[(str(panel.title), panel.picture) for panel in row] for row in chart.rows]
    key = {str(e.title): e.picture for e in chart.key if isinstance(e.picture, Swatch)}
    return whole(str(chart.caption), rows, key)
