"""A PDF fails when a reader would see something that its results do not give."""

import copy

import pytest
from pypdf.generic import (
    DictionaryObject,
    FloatObject,
    NameObject,
    RectangleObject,
    TextStringObject,
)

import reportgen
from reportgen.render import html
from tests.support import PIXEL, write
from tests.verify.support import (
    FAILED_GATE,
    SPEC,
    claim,
    drawn,
    filled,
    find,
    installed,
    opened,
    pdf_of,
    redraw,
    saved,
    with_results,
)

OTHER_PANGO = "reportgen with Pango 14400"


def cropped(pdf):
    writer, (_, gate) = opened(pdf), find(pdf, "Gates failed.")
    writer.pages[0].cropbox = RectangleObject([0, 0, writer.pages[0].mediabox.right, gate[1]])
    return writer


def whited_out(pdf, words="Gates failed."):
    writer, (page, box) = opened(pdf), find(pdf, words)
    redraw(writer.pages[page], after=filled(box))
    return writer


def reworded(spec, old, new, **versions):
    """Honest results, on pages whose HTML was edited before it was set."""
    page = html.page
    with installed(**versions) as patch:
        patch.setattr(html, "page", lambda *a, **k: page(*a, **k).replace(old, new))
        return pdf_of(reportgen.build(spec))


def test_a_pdf_that_another_program_saved_again_passes_strictly(pdf, verify):
    said = verify(saved(opened(pdf), "Preview"), "--strict")
    assert (said.status, "The look and the text of all" in said.under("Matches")) == (0, True)


def test_a_crop_box_that_hides_the_failed_gate_fails(pdf, verify):
    said = verify(saved(cropped(pdf), OTHER_PANGO))
    assert (said.status, "Page 1 was cropped" in said.lines[0]) == (1, True)
    assert FAILED_GATE in said.lines


@pytest.mark.parametrize("creator", [None, OTHER_PANGO])
def test_text_at_opacity_zero_fails(creator, pdf, verify):
    writer = opened(pdf)
    page = writer.pages[0]
    clear = DictionaryObject({NameObject("/ca"): FloatObject(0)})
    page["/Resources"]["/ExtGState"][NameObject("/Clear")] = clear
    contents = page.get_contents()
    contents.set_data(contents.get_data().replace(b"BT\n", b"BT /Clear gs\n"))
    page.replace_contents(contents)
    said = verify(saved(writer, creator))
    assert (said.status, "Text on page 1 is hidden" in said.lines[0]) == (1, True)


@pytest.mark.parametrize("creator", ["Preview", OTHER_PANGO])
def test_a_white_box_over_the_failed_gate_fails(creator, pdf, verify):
    said = verify(saved(whited_out(pdf), creator))
    assert (said.status, 'painted over: "Gates failed.' in said.lines[0]) == (1, True)


def test_a_mark_on_bare_paper_fails(pdf, verify):
    writer = opened(pdf)
    redraw(writer.pages[0], after=filled((10, 400, 30, 420), grey=0))
    said = verify(saved(writer, OTHER_PANGO))
    assert (said.status, "The drawing of page 1 differs" in said.lines[0]) == (1, True)


def test_a_removed_page_fails(pdf, verify):
    writer = opened(pdf)
    writer.remove_page(1)
    said = verify(saved(writer, OTHER_PANGO))
    assert (said.status, "Pages were added, removed or moved" in said.lines[0]) == (1, True)


def test_with_the_same_versions_the_faintest_change_fails(pdf, verify):
    writer = opened(pdf)
    redraw(writer.pages[0], after=filled((10, 400, 30, 420), grey=0.95))
    said = verify(saved(writer))
    assert (said.status, "The look of page 1 differs" in said.lines[0]) == (1, True)


def test_a_script_fails(pdf, verify):
    writer = opened(pdf)
    action = {NameObject("/S"): NameObject("/JavaScript"), NameObject("/JS"): TextStringObject("1")}
    writer.root_object[NameObject("/OpenAction")] = DictionaryObject(action)
    said = verify(saved(writer))
    assert (said.status, "The PDF has scripts" in said.lines[0]) == (1, True)


@pytest.mark.parametrize("versions", [{"numpy": "1.26.0"}, {"reportgen": "1.1.0"}], ids=str)
def test_page_one_and_a_gate_changed_to_passed_fail_under_any_version(versions, results, verify):
    results["gates"][0].update(passed=True, value=0.95)
    said = verify(drawn(claim(results, **versions)), "-q")
    assert said.status == 1
    assert "fails for A, but the report says that it passed" in said.lines[0]
    assert FAILED_GATE in said.lines


@pytest.mark.parametrize("versions", [{"matplotlib": "3.8.1"}, {"reportgen": "1.1.0"}], ids=str)
def test_page_one_alone_changed_to_passed_fails_under_any_version(versions, results, verify):
    forged = copy.deepcopy(claim(results, **versions))
    forged["gates"][0].update(passed=True, value=0.95)
    said = verify(with_results(drawn(forged), results))
    assert (said.status, "Page one says “Gates passed”" in said.lines[0]) == (1, True)


def test_a_changed_figure_fails_under_another_release(spec, verify):
    said = verify(reworded(spec, "covers 12 branches", "covers 92 branches", reportgen="1.1.0"))
    assert (said.status, "92 branches" in said.lines[0]) == (1, True)


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ("The sample is not", "has words that the results do not give"),
        ("The sample", "are missing"),
        ("The sample was", "in place of"),
    ],
)
def test_changed_words_fail_under_other_libraries(new, words, spec, verify):
    said = verify(reworded(spec, "The sample is", new, matplotlib="3.8.1"))
    assert (said.status, words in said.lines[0]) == (1, True)


def test_css_in_the_embedded_spec_cannot_hide_a_failed_gate(verify):
    spec = write("data/spec.yaml", SPEC + "theme: {css: '.gate {display: none}'}")
    said = verify(pdf_of(reportgen.build(spec)))
    assert (said.status, "from showing that the gates failed" in said.lines[0]) == (1, True)


def test_a_letter_that_no_font_has_does_not_switch_the_comparison_off(pdf, results, verify):
    results["findings"][0]["headline"] += "\U0010fffd"
    said = verify(with_results(pdf, claim(results, reportgen="1.1.0")))
    assert (said.status, "No installed font has" in said.err) == (2, True)


def test_without_pango_hidden_text_still_fails_and_the_rest_is_not_checked(
    pdf, verify, monkeypatch
):
    def lacking():
        raise OSError("cannot load library")

    monkeypatch.setattr("reportgen.render.engine._imported", lacking)
    said = verify(pdf)
    assert (said.status, "needs the Pango library" in said.under("Not checked")) == (0, True)
    assert "--format" not in said.out
    assert [verify(saved(edit(pdf))).status for edit in (cropped, whited_out)] == [1, 1]


def test_a_copy_without_the_logo_verifies_as_a_copy_unless_it_was_edited(verify):
    write("data/logo.png", PIXEL)
    results = reportgen.build(write("data/spec.yaml", SPEC + "theme: {logo: logo.png}")).to_dict()
    said = verify(a_copy := drawn(results))
    assert (said.status, "as a copy" in said.under("Matches")) == (0, True)
    assert "What the copy lacks" in said.under("Not checked")
    assert verify(saved(whited_out(a_copy))).status == 1


@pytest.mark.parametrize(
    "drawing",
    [
        pytest.param(b"20 0 0 20 10 400 cm BI /W 1 /H 1 /CS /G /BPC 8 ID \0 EI", id="a picture"),
        pytest.param(b"10 400 m" + b" 15 420 25 420 30 400 c" * 80 + b" S", id="outlines"),
    ],
)
def test_a_drawing_on_page_one_fails_even_where_the_text_has_moved(drawing, pdf, verify):
    writer = opened(pdf)
    redraw(writer.pages[0], before=b"1 0 0 1 1 0 cm", after=drawing)
    said = verify(saved(writer, OTHER_PANGO))
    assert (said.status, "Page one has a picture or shapes" in said.lines[0]) == (1, True)


def test_a_failed_gate_in_print_too_small_to_read_fails(spec, verify):
    tiny = ".gate {font-size: 3pt !important}</style>"
    said = verify(reworded(spec, "</style>", tiny, reportgen="1.1.0"))
    assert (said.status, "Text on page 1 is hidden" in said.lines[0]) == (1, True)


def test_a_letter_that_is_read_as_one_and_drawn_as_another_fails(spec, verify):
    writer = opened(reworded(spec, "75.0%", "Z5.0%", reportgen="1.1.0"))
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        meanings = font.get_object()["/ToUnicode"]
        meanings.set_data(meanings.get_data().replace(b"> <005a>", b"> <0037>"))
    said = verify(saved(writer))
    assert (said.status, "is not drawn in reportgen's letters" in said.out) == (1, True)


def test_a_changed_footer_fails_under_other_libraries(spec, verify):
    said = verify(reworded(spec, 'data-footer=""', 'data-footer="Approved"', matplotlib="3.8.1"))
    assert (said.status, "header or footer of page 1" in said.lines[0]) == (1, True)
