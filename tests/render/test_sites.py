"""The page, the fragment and the Markdown, in a real browser and in real docs sites."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import EXAMPLES, write

SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
CHARTS = (
    "s => [...document.querySelectorAll(`${s} img, ${s} svg[role=img]`)].map(c => c.naturalWidth "
    "?? c.getBBox().width)"
)
STYLES = (
    "s => [...document.querySelectorAll(s)].map(e => { const c = getComputedStyle(e); return "
    "[...c].filter(p => !/origin|^(block-size|height)$/.test(p)).map(p => "
    "c.getPropertyValue(p)).join() })"
)


def assert_sound(page, content, serious_violations):
    widths = page.evaluate(CHARTS, content)
    assert len(widths) > 8
    assert all(widths)
    assert page.outside == []
    assert page.evaluate(SIDEWAYS) <= 0
    assert serious_violations(page, content) == []


def in_markdown(page, serious_violations, *, but=()):
    """A theme wraps tables in scrolling boxes of its own, which are not our content."""
    found = serious_violations(page, "article :is(p, li, table, h1, h2, h3)")
    return [violation for violation in found if violation[0] not in but]


@pytest.mark.parametrize(
    ("name", "scheme"),
    [("fraud", "light"), ("loans", "dark"), ("digits", "dark"), ("pitfalls", "light")],
)
def test_the_page_on_a_phone(name, scheme, example, visit, serious_violations):
    path = example(name) / "report.html"
    assert_sound(visit(path, scheme=scheme), "main", serious_violations)
    assert path.stat().st_size < 1_000_000
    assert "<script" not in path.read_text()


def test_mkdocs_material(example, python, visit, serious_violations, monkeypatch):
    shutil.copytree(EXAMPLES / "site", "s", ignore=shutil.ignore_patterns("reports", "site"))
    shutil.copytree(
        example("loans"), "s/docs/reports", ignore=shutil.ignore_patterns("report.html")
    )
    built = python("-m", "mkdocs", "build", "--strict", "--no-directory-urls", "-f", "s/mkdocs.yml")
    assert built.returncode == 0, built.stderr
    for scheme in ("light", "dark"):
        assert_sound(
            visit(Path("s/site/index.html"), scheme=scheme), ".reportgen", serious_violations
        )
    page = visit(Path("s/site/reports/report.html"))
    unmarked = ["link-in-text-block"]  # Material underlines no link
    assert_sound(
        page, "article", lambda page, _: in_markdown(page, serious_violations, but=unmarked)
    )


def test_sphinx(example, python, visit, serious_violations):
    shutil.copytree(example("fraud"), "s")
    write("s/conf.py", 'extensions = ["myst_parser"]\nhtml_theme = "furo"\nproject = "Reviews"')
    write(
        "s/index.rst",
        "Reviews\n=======\n\n.. raw:: html\n   :file: fragment.html\n\n.. toctree::\n\n   report\n",
    )
    built = python("-m", "sphinx", "-W", "-q", "s", "built")
    assert built.returncode == 0, built.stderr
    for scheme in ("light", "dark"):
        assert_sound(
            visit(Path("built/index.html"), scheme=scheme), ".reportgen", serious_violations
        )
    page = visit(Path("built/report.html"))
    assert_sound(page, "article", lambda page, _: in_markdown(page, serious_violations))


def test_a_fragment_neither_changes_its_host_nor_is_changed_by_it(example, visit):
    fragment = (example("fraud") / "fragment.html").read_text()
    host = (
        '<!DOCTYPE html><meta charset="utf-8"><style>{}</style><div id="host"><h2 '
        'class="section">H</h2><p class="small">P</p><table><tr><td '
        'class="n">1</table><svg><path d="M0 0H9"/></svg></div><div class="doc">{}</div>'
    )
    hostile = (
        ".doc table:not([id]) td, .doc p, .doc h3, .doc .title, .doc .figure { display: inline; "
        "float: left; padding: 40px; font: 40px serif; background: red; text-transform: "
        "uppercase }"
    )

    def styles(css, content, selector):
        return visit(Path(write("host.html", host.format(css, content))), 900).evaluate(
            STYLES, selector
        )

    assert styles("", fragment, "#host *") == styles("", "", "#host *")
    ours = ".reportgen :is(td, p, h2, h3, .figure)"
    alone = styles("", fragment, ours)
    assert styles(hostile, fragment, ours) == alone
    assert styles("", fragment * 2, ours) == alone * 2
    assert len({*re.findall(r' id="(report-\w{10})-', fragment)}) == 1
    assert fragment.count(' id="') == fragment.count(' id="report-')
