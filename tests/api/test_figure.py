import io

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import SpecError
from tests.support import scored

CASES = scored(400, 0.3)


def legend(figure):
    return [text.get_text() for own in figure.legends for text in own.get_texts()]


def test_the_roc_figure_has_its_title_its_legend_and_the_curve():
    report = reportgen.evaluate(CASES["truth"], scores=CASES["score"], name="Trees")
    figure, auc = report.figure("roc"), roc_auc_score(CASES["truth"], CASES["score"])
    assert isinstance(figure, Figure)
    assert f"{auc:.0%} of the time" in " ".join(figure.get_suptitle().split())
    assert legend(figure) == ["Trees"]
    assert figure.axes[0].get_title().startswith("ROC curve")
    x, y = figure.axes[0].lines[-1].get_xydata().T
    assert ((x[1:] - x[:-1]) * (y[1:] + y[:-1]) / 2).sum() == pytest.approx(auc, abs=0.005)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_figure_is_the_callers_own():
    report = reportgen.build(CASES)
    page, first = report._repr_html_(), report.figure("roc")
    lines = len(first.axes[0].lines)
    report.figure("roc").axes[0].clear()
    assert reportgen.build(CASES)._repr_html_() == page
    assert len(first.axes[0].lines) == len(report.figure("roc").axes[0].lines) == lines


def test_names_stay_text():
    names = ["_first", r"$\nonsense$ 5%"]
    report = reportgen.build({"models": [{"name": name, "data": CASES} for name in names]})
    with matplotlib.rc_context({"text.usetex": True}):
        figure = report.figure("roc")
    figure.savefig(io.BytesIO(), format="svg")
    assert legend(figure) == names


@pytest.mark.parametrize("name", ["digits", "scorecard-q2", "reviews"])
def test_no_word_leaves_a_figure_or_runs_into_the_legend(example, name):
    report = reportgen.load(example(name) / "results.json")
    assert len(report.figures()) > 2
    for chart in report.figures():
        figure = report.figure(chart)
        renderer = FigureCanvasAgg(figure).get_renderer()
        heads = [*figure.texts, *figure.legends, *(a.title for a in figure.axes if a.get_title())]
        boxes = [artist.get_window_extent(renderer) for artist in heads]
        assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes), chart
        for artist in [*heads, *(text for axes in figure.axes for text in axes.texts)]:
            corners = artist.get_window_extent(renderer).corners()
            assert figure.bbox.padded(0.1).count_contains(corners) == 4, (chart, artist)


def test_an_unknown_name_lists_the_charts():
    with pytest.raises(SpecError, match=r'`name` "pie". Choose from "summary", "confusion"'):
        reportgen.build(CASES).figure("pie")
