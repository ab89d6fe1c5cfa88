"""Honest PDFs from other machines pass, and say what could not be compared."""

import pytest

import reportgen
from reportgen.charts import style
from reportgen.render import html, notes
from tests.support import labelled, write
from tests.verify.support import FAILED_GATE, SPEC, installed, pdf_of

EXTENDED = '{% extends "base.html.j2" %}{% block after_summary %}<p>Internal</p>{% endblock %}'


def set_by_another_pango(spec, css):
    """`css` stands for the ways in which it lays text out otherwise."""
    page, style = html.page, f"{css}</style>"
    with installed() as patch:
        patch.setattr("reportgen.render.pdf.layout_engine", lambda: "Pango 14400")
        patch.setattr(html, "page", lambda *a, **k: page(*a, **k).replace("</style>", style))
        return pdf_of(reportgen.build(spec))


def test_another_patch_release_of_matplotlib_passes_strictly(spec, verify):
    with installed(matplotlib="3.10.1"):
        pdf = pdf_of(reportgen.build(spec))
    said = verify(pdf, "--strict")
    assert (said.status, "Every result, recomputed" in said.under("Matches")) == (0, True)


def test_notes_as_markdown_3_7_sets_them_pass_with_every_result_compared(spec, verify):
    as_3_7_has_it = (
        "<p>The sample is <em>small </em><em>but</em><em> recent</em>, and covers 12 branches.</p>"
    )
    with installed(markdown="3.7") as patch:
        patch.setattr(notes, "_converted", lambda *_: as_3_7_has_it)
        pdf = pdf_of(reportgen.build(spec))
    said = verify(pdf)
    assert (said.status, "Every result, recomputed" in said.under("Matches")) == (0, True)


def test_lines_that_another_pango_breaks_elsewhere_pass_but_not_strictly(spec, verify):
    said = verify(set_by_another_pango(spec, "body {letter-spacing: 0.04em}"), "--strict", "-q")
    assert (said.status, said.under("Differs")) == (1, "")
    assert "The exact wording and drawing of page" in said.under("Not checked")
    assert FAILED_GATE in said.lines
    assert "nothing differs, but --strict" in said.lines[-1]


def test_templates_run_only_when_trusted(verify):
    write("data/t/report.html.j2", EXTENDED)
    pdf = pdf_of(reportgen.build(write("data/spec.yaml", SPEC + "theme: {templates: t}")))
    said = verify(pdf)
    assert (said.status, "Add --trust-templates" in said.under("Not checked")) == (0, True)
    assert verify(pdf, "--trust-templates", "--strict").status == 0


def test_templates_that_reword_page_one_pass_only_when_trusted(verify):
    write("data/t/report.html.j2", "<html lang='de'><title>Prüfung</title><p>Nicht bestanden</p>")
    pdf = pdf_of(reportgen.build(write("data/spec.yaml", SPEC + "theme: {templates: t}")))
    said = verify(pdf)
    assert (said.status, "Add --trust-templates" in said.out) == (1, True)
    said = verify(pdf, "--trust-templates")
    assert (said.status, "that the gates failed" in said.under("Not checked")) == (0, True)


def test_a_table_that_breaks_at_another_row_may_repeat_its_head(spec, verify):
    rows = "".join(f"| Branch {number} | open |\n" for number in range(24))
    write("data/notes.md", f"| Office | Status |\n|---|---|\n{rows}")
    said = verify(set_by_another_pango(spec, ".notes td {padding-top: 4em !important}"))
    assert (said.status, "The exact wording" in said.under("Not checked")) == (0, True)


def test_page_one_may_have_room_for_less(verify):
    write("data/p.csv", labelled(3, 5, 20, 400).write_csv())
    said = verify(set_by_another_pango("data/spec.yaml", ".finding:not(.brief) {height: 25cm}"))
    assert (said.status, "The exact wording" in said.under("Not checked")) == (0, True)


def test_an_axis_may_have_other_ticks(spec, verify):
    write(spec, SPEC.replace("confusion", "performance"))
    scale = style.scale

    def with_one_moved(*ends, **keys):
        ticks = scale(*ends, **keys)
        _, second, *_ = ticks
        del ticks[second]
        return dict(sorted((ticks | {0.123: "0.123"}).items()))

    with installed(matplotlib="3.9.0") as patch:
        patch.setattr(style, "scale", with_one_moved)
        pdf = pdf_of(reportgen.build(spec))
    said = verify(pdf)
    assert (said.status, said.under("Differs")) == (0, "")
    assert "The exact wording and drawing of page" in said.under("Not checked")


@pytest.mark.parametrize(("cost", "status"), [("123,457", 0), ("143,457", 1)])
def test_an_earlier_version_may_have_rounded_a_cost_less(cost, status, verify):
    costs = "deployment: {costs: {false_positive: 1234.57, false_negative: 1234.57}}"
    model = "models: [{counts: {tp: 150, fn: 50, fp: 50, tn: 750}}]"
    spec, page = write("data/spec.yaml", f"{model}\n{costs}\nsections: [thresholds]"), html.page

    def as_then(*arguments, **keys):
        return page(*arguments, **keys).replace("costs 120,000 as it", f"costs {cost} as it")

    with installed(reportgen="1.3.9") as patch:
        patch.setattr(html, "page", as_then)
        pdf = pdf_of(reportgen.build(spec))
    assert verify(pdf).status == status
