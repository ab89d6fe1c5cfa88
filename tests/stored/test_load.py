"""A stored report alone gives the report again."""

import json
import shutil
from pathlib import Path

import pytest

import reportgen
from reportgen.results import Results, store
from tests.pages import text_of
from tests.support import EXAMPLE_NAMES, PIXEL, counts, scored, spec_of, write


def alone(path):
    """A copy with nothing beside it."""
    return shutil.copy(path, Path.cwd())


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_loading_and_rendering_gives_what_the_build_wrote(name, example):
    report = reportgen.load(alone(example(name) / "results.json"))
    for path in report.write("again", "html,json,markdown,fragment,csv"):
        built = (example(name) / path.relative_to("again")).read_bytes()
        assert path.read_bytes() == built.replace(b'<a href="report.pdf">PDF</a> ', b""), path


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_a_pdf_holds_the_whole_record_and_loading_loses_none_of_it(name, example):
    built = (example(name) / "results.json").read_bytes()
    plain = reportgen.load(alone(example(name) / "report.pdf")).to_dict()
    assert store.to_json(store.from_plain(Results, plain)) == built


def test_the_command_writes_the_same_pdf_from_a_pdf(example, cli):
    built = example("potatoes")
    status, out, _ = cli("render", alone(built / "report.pdf"))
    (folder,) = Path("out").glob("report-*")
    assert (status, "Accuracy misleading" in out) == (0, True)
    for name in ("report.pdf", "results.json"):
        assert (folder / name).read_bytes() == (built / name).read_bytes()
    page = (
        (built / "report.html").read_text().replace('<a href="metrics.csv">Metrics (CSV)</a> ', "")
    )
    assert (folder / "report.html").read_text() == page


def test_the_command_never_writes_over_the_pdf_that_it_reads(example, cli):
    path = Path(alone(example("potatoes") / "report.pdf"))
    signed = path.read_bytes() + b"% signed\n"
    path.write_bytes(signed)
    status, _, err = cli("render", path, "--out", ".")
    assert (status != 0, "--out" in err, path.read_bytes() == signed) == (True, True, True)


@pytest.mark.parametrize("source", ["results.json", "report.pdf"])
def test_a_poorer_copy_replaces_nothing_beside_the_stored_report(source, cli):
    spec = spec_of(counts(30, 10, 10, 50), sections=[], theme={"logo": write("logo.png", PIXEL)})
    before = {path: path.read_bytes() for path in reportgen.build(spec).write("built")}
    status, _, err = cli("render", f"built/{source}", "--out", "built", "--format", "csv,html")
    assert (status, "report.html" in err, "--out" in err) == (2, True, True)
    assert {path: path.read_bytes() for path in Path("built").iterdir()} == before
    assert cli("render", f"built/{source}", "--out", "built", "--format", "csv,json")[0] == 0
    assert Path("built/metrics.csv").is_file()


def test_a_folder_is_answered_with_the_file_to_give(cli):
    status, _, err = cli("render", ".")
    assert (status, "Give the report.pdf or results.json in it" in err) == (2, True)


def test_a_failed_gate_stays_failed_though_rendering_succeeds(cli):
    spec = spec_of(counts(5, 5, 5, 85), gates=[{"metric": "recall", "min": 0.9}])
    (path,) = reportgen.build(spec).write("built", "json")
    status, out, _ = cli("render", path, "--format", "csv")
    assert (reportgen.load(path).passed, status, "Gate failed" in out) == (False, 0, True)


def test_the_record_does_not_grow_with_the_rows():
    def size(rows):
        (path,) = reportgen.build(spec_of(scored(rows))).write("out", "json")
        return path.stat().st_size

    assert size(200_000) < 1.2 * size(5_000) < 150_000


def test_the_presentation_is_stored():
    spec = spec_of(
        counts(30, 10, 10, 50),
        sections=["glossary", "notes"],
        notes=write("notes.md", "Read *this*."),
        review={"owner": "Credit risk"},
        theme={
            "accent": "#a50",
            "footer": "Internal",
            "css": write("house.css", "h1 { top: 1px }"),
        },
    )
    page, record = reportgen.build(spec).write("built", "html,json")
    for name in ("notes.md", "house.css"):
        Path(name).unlink()
    again, _ = reportgen.load(record).write("again", "html,json")
    assert again.read_text() == page.read_text()
    for words in ("<em>this</em>", "Credit risk", "#aa5500", "Internal", "h1 { top: 1px }"):
        assert words in again.read_text()


def test_a_logo_an_image_and_a_template_are_said_to_be_missing_and_are_not_fetched(cli):
    write(
        "t/report.html.j2",
        '{% extends "base.html.j2" %}{% block after_summary %}Committee copy{% endblock %}',
    )
    spec = spec_of(
        counts(30, 10, 10, 50),
        sections=["notes"],
        notes=f"![dot]({write('dot.png', PIXEL)})",
        theme={"logo": write("logo.png", PIXEL), "templates": "t"},
    )
    page, record = reportgen.build(spec).write(".", "html,json")
    _, out, _ = cli("render", record, "--out", "again", "--format", "html")
    built, again = page.read_text(), Path("again/report.html").read_text()
    for words in ("Committee copy", "data:image/png"):
        assert (words in built, words in again) == (True, False)
    on_page_one = "This is a copy of a stored report"
    assert (on_page_one in built, on_page_one in again.split("<section")[0]) == (False, True)
    for words in ("The logo, “logo.png”, is not", "The templates in “t” are not", "“dot.png”"):
        assert (words in text_of(built), words in text_of(again), words in out) == (
            False,
            True,
            True,
        )


def test_keys_of_a_later_release_are_passed_over_and_a_later_format_is_refused():
    plain = reportgen.build(spec_of(counts(30, 10, 10, 50))).to_dict() | {"later": 1}
    assert reportgen.load(write("a.json", json.dumps(plain))).to_dict() == plain
    with pytest.raises(reportgen.DataError, match=r"b\.json: a newer reportgen .* Upgrade"):
        reportgen.load(write("b.json", json.dumps(plain | {"schema_version": 2})))
