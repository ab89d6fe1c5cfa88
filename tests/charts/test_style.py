import warnings

import matplotlib
import matplotlib.style
import pytest
from cycler import cycler
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

import reportgen
from reportgen.charts import style
from tests.support import counts

HOSTILE = {
    "axes.autolimit_mode": "round_numbers",
    "axes.grid": True,
    "axes.prop_cycle": cycler(color="rg", linestyle=[":", "--"], marker="x+", linewidth=[4, 5]),
    "figure.constrained_layout.use": True,
    "figure.dpi": 300,
    "font.family": "Absent Sans",
    "font.size": 30,
    "font.weight": "bold",
    "lines.marker": "*",
    "lines.markeredgecolor": "red",
    "lines.markeredgewidth": 5,
    "lines.markerfacecolor": "red",
    "markers.fillstyle": "left",
    "patch.force_edgecolor": True,
    "path.effects": [withStroke(linewidth=4)],
    "path.simplify": False,
    "path.simplify_threshold": 1,
    "path.sketch": (1, 100, 2),
    "savefig.bbox": "tight",
    "text.usetex": True,
}


def test_the_hosts_settings_do_not_show_in_any_chart(example):
    with matplotlib.style.context(["classic", "dark_background", HOSTILE]):
        drawn = reportgen.load(example("loans") / "results.json").write("o", "fragment")[0]
    assert drawn.read_bytes() == (example("loans") / "fragment.html").read_bytes()


def test_drawing_neither_warns_nor_touches_the_warning_filters(monkeypatch):
    spec = {"models": [counts(7, 3, 2, 8)], "classes": ["正常", "欺诈"], "sections": ["confusion"]}
    report = reportgen.build(spec)
    with warnings.catch_warnings(record=True) as raised, monkeypatch.context() as patch:
        warnings.simplefilter("always", UserWarning)
        patch.setattr(warnings, "filterwarnings", pytest.fail)
        assert "欺诈</text>" in report._repr_html_()
    assert [w for w in raised if w.category is UserWarning] == []


@given(st.integers(-999, 999), st.integers(1, 999), st.integers(-6, 9), st.integers(3, 5))
def test_ticks_are_those_of_matplotlib(start, width, power, steps):
    # Off the round numbers, where the last bit decides matplotlib's choice.
    low, high = (start + 0.013) * 10.0**power, (start + width + 0.37) * 10.0**power
    expected = MaxNLocator(steps, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    assert list(style.scale(low, high, steps=steps)) == pytest.approx(
        expected, abs=10.0**power / 1e6
    )
