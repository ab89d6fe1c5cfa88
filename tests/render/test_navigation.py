"""Finding the way, in a real browser and in the PDF."""

import json
import re
from pathlib import Path

import pypdf
import pytest

from tests.support import EXAMPLE_NAMES, EXAMPLES, write

WIDE, PHONE = 1400, 390
IN_VIEW = (
    "e => { const b = e.getBoundingClientRect(); "
    "return b.top >= 0 && b.top < innerHeight && b.left >= 0 && b.right <= innerWidth }"
)
A4_WIDTH = 718  # pixels, between margins of a centimetre


def in_view(page, selector):
    return page.locator(selector).first.evaluate(IN_VIEW)


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
@pytest.mark.parametrize("file", ["report.html", "fragment.html", "report.md"])
def test_every_link_leads_somewhere(name, file, example):
    text = (example(name) / file).read_text()
    ids, links = re.findall(r' id="([^"]*)"', text), {*re.findall(r'<a [^>]*href="([^"]*)"', text)}
    assert len(ids) == len({*ids})
    assert len(links) > 5
    assert {link[1:] for link in links if link.startswith("#")} <= {*ids}
    files = {link for link in links if not link.startswith("#")}
    assert files == (
        {"report.pdf", "results.json", "metrics.csv"} if file == "report.html" else {*()}
    )


@pytest.mark.parametrize("width", [WIDE, PHONE])
def test_each_finding_leads_to_its_evidence_and_a_term_to_its_meaning(width, example, visit):
    page = visit(example("pitfalls") / "report.html", width)
    results = json.loads((example("pitfalls") / "results.json").read_text())
    sections = {f["headline"]: f["section"] for f in results["findings"]}
    entries = page.locator(".finding").all()
    assert len(entries) >= len(sections)
    for entry in entries:
        headline = entry.locator("strong").first.inner_text().removesuffix(".")
        assert entry.locator("a.see").get_attribute("href") == f"#{sections[headline]}"
    entries[0].locator("a.see").click()
    assert in_view(page, "#leakage h2")
    page.locator(".summary a.term", has_text="Precision").first.click()
    assert in_view(page, ":target")
    assert page.locator(":target").inner_text().startswith("Precision")


def test_the_contents_stay_at_hand_on_a_wide_screen(example, visit):
    page = visit(example("loans") / "report.html", WIDE)
    for section in ("provenance", "slices", "top"):
        assert in_view(page, "nav.contents")
        page.click(f'nav.contents a[href="#{section}"]')
        assert in_view(page, f"#{section}")
    nav, text = (page.locator(part).bounding_box() for part in ("nav.contents", ".summary"))
    assert nav["x"] + nav["width"] <= text["x"]
    assert not page.locator("a.back").is_visible()


def test_a_phone_has_the_conclusion_at_once_and_a_way_back(example, visit):
    page = visit(example("loans") / "report.html", PHONE)
    assert in_view(page, ".conclusion .first")
    page.click('nav.contents a[href="#checks"]')
    assert (in_view(page, "nav.contents"), in_view(page, "a.back")) == (False, True)
    page.click("a.back")
    assert in_view(page, "nav.contents")


def test_a_wide_table_keeps_its_row_names_while_it_scrolls(example, visit):
    box = visit(example("loans") / "report.html", PHONE).locator(".slices .scroll").first
    name, last = box.locator("tbody th").first, box.locator("tbody tr:first-child td").last
    box.scroll_into_view_if_needed()
    before = name.bounding_box()["x"], last.evaluate(IN_VIEW)
    box.evaluate("e => e.scrollLeft = e.scrollWidth")
    assert before == (pytest.approx(name.bounding_box()["x"], abs=1), False)
    assert last.evaluate(IN_VIEW)
    assert name.evaluate("e => getComputedStyle(e).backgroundColor") != "rgba(0, 0, 0, 0)"


@pytest.mark.parametrize("name", ["loans", "digits", "pitfalls"])
def test_printing_loses_no_column_and_keeps_titles_with_charts(name, example, visit):
    page = visit(example(name) / "report.html", A4_WIDTH)
    page.emulate_media(media="print")
    cut_off = (
        "[...document.querySelectorAll('.scroll, .wide')].filter(e => e.scrollWidth > "
        "e.clientWidth + 1).map(e => e.innerText.slice(0, 60))"
    )
    assert page.evaluate(cut_off) == []
    # Marks that take no room show on which sheet each title and each chart's foot comes out.
    marked = page.evaluate(
        """() => [...document.querySelectorAll('.figure')].map((figure, n) => {
            const mark = (e, text) => { e.style.position = 'relative'; e.insertAdjacentHTML(
                'beforeend', `<i style="position:absolute;left:0;bottom:4px">@${text}@</i>`) };
            mark(figure.querySelector('.caption'), `${n}`);
            figure.querySelectorAll('.panel').forEach((panel, p) => {
                const id = p ? `${n}.${p}` : `${n}`;
                [...panel.children].forEach(part => mark(part, id)) });
        }).length"""
    )
    page.pdf(path="printed.pdf", format="A4", margin=dict.fromkeys(["left", "right"], "1cm"))
    sheets = [
        {*re.findall(r"@([\d.]+)@", sheet.extract_text())}
        for sheet in pypdf.PdfReader("printed.pdf").pages
    ]
    assert {str(n) for n in range(marked)} <= set().union(*sheets)
    assert sum(map(len, sheets)) == len(set().union(*sheets))


def test_the_fragment_has_contents_and_fits_a_docs_column(example, visit):
    fragment = (example("loans") / "fragment.html").read_text()
    host = f'<!DOCTYPE html><meta charset="utf-8"><div id="column" style="width: 640px">{fragment}'
    page = visit(Path(write("host.html", host)), WIDE)
    overflow = "e => e.scrollWidth - e.clientWidth"
    assert page.locator("#column").evaluate(overflow) <= 0
    assert page.locator(".summary .scroll").evaluate(overflow) <= 0
    page.locator("nav.contents a", has_text="Who does it fail?").click()
    assert in_view(page, "section.slices")


def test_a_page_links_only_to_what_was_written_with_it(cli, visit):
    cli("build", EXAMPLES / "potatoes.yaml", "--format", "html", "--out", "alone")
    assert visit(Path("alone/report.html")).locator(".beside").count() == 0
    cli("build", EXAMPLES / "potatoes.yaml", EXAMPLES / "fraud.yaml", "--format", "html,json")
    page = visit(Path("out/fraud/report.html"))
    assert page.locator(".beside a").all_inner_texts() == ["Results (JSON)", "All reports"]
    page.click("text=All reports")
    page.click("text=Potato sorter trial")
    assert page.locator(".call, .decision strong").first.inner_text() == "Use Camera."


def test_the_pdf_gives_a_finding_the_number_of_its_section_and_a_link(example):
    reader = pypdf.PdfReader(example("pitfalls") / "report.pdf")
    text = [" ".join(sheet.extract_text().split()) for sheet in reader.pages]
    number = re.search(r"seen in training\.(?:(?!Section).)*\(Section (\d+)\)", text[0])[1]
    targets = {link.get_object().get("/Dest") for link in reader.pages[0]["/Annots"]}
    assert {"leakage", "term-precision"} <= targets
    start = reader.get_destination_page_number(reader.named_destinations["leakage"])
    assert f"{number} Too good to be true?" in text[start]
