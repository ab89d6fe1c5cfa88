import re
from pathlib import Path

import numpy as np

import reportgen
from reportgen.render import html, tables
from tests.support import scored, write


def pages(report):
    return html.page(report._document, "print"), report._repr_html_()


def test_the_pdf_keeps_the_groups_that_stand_out_and_says_so():
    cases = scored(60_000, 0.4)
    group = np.minimum(np.arange(60_000) // 200, 259)  # the last is much the largest
    score = np.where(group == 230, 1 - cases["score"], cases["score"])
    cases = cases.with_columns(shop=np.char.add("shop ", group.astype(str)), score=score)
    printed, screen = pages(reportgen.build({"models": [{"data": cases}], "slices": ["shop"]}))
    shown, every = (set(re.findall(r'scope="row">(shop \d+)', page)) for page in (printed, screen))
    assert (len(shown), len(every)) == (200, 260)
    assert {"shop 230", "shop 259"} <= shown
    assert "These are 200 of the 260 groups" in printed
    assert "These are 200" not in screen


def test_the_pdf_keeps_the_weakest_classes():
    truth = np.repeat(np.arange(210), 4)
    predicted = np.where(truth >= 205, 0, truth)
    printed, screen = pages(
        reportgen.evaluate(*(np.char.add("c", v.astype(str)) for v in (truth, predicted)))
    )
    appendix = (
        page.partition('id="metrics"' if page is printed else '-metrics">')[2]
        for page in (printed, screen)
    )
    shown, every = (set(re.findall(r'scope="row">(c\d+)', page)) for page in appendix)
    assert (len(shown), len(every)) == (200, 210)
    assert {f"c{i}" for i in range(205, 210)} <= shown
    assert "These are 200 of the 210 classes" in printed


def test_a_pdf_verifies_whether_or_not_its_release_abridged_tables(cli, monkeypatch):
    scored(600, shop=np.char.add("shop ", (np.arange(600) % 12).astype(str))).write_csv("p.csv")
    spec = write("s.yaml", "models: [{file: p.csv}]\nslices: [shop]\nsections: [slices]")
    cli("build", spec, "--out", "whole")
    monkeypatch.setattr(tables, "PRINTED_ROWS", 5)
    cli("build", spec, "--out", "abridged")
    assert Path("whole/report.pdf").read_bytes() != Path("abridged/report.pdf").read_bytes()
    for folder in ("whole", "abridged"):
        assert cli("verify", f"{folder}/report.pdf", "--strict")[0] == 0
