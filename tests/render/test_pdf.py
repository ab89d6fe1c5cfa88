import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pypdf
import pytest

import reportgen
from tests.support import (
    EXAMPLE_NAMES,
    EXAMPLES,
    PIXEL,
    ROOT,
    counts,
    outside_program,
    scored,
    write,
)


def pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]


def build(formats="pdf", **keys):
    reportgen.build({"models": [counts(70, 30, 20, 880)], "sections": []} | keys).write(
        "out", formats
    )
    return Path("out/report.pdf")


def assert_valid(*paths):
    for flavour in ("3a", "ua1"):
        checked = subprocess.run(
            [outside_program("verapdf"), "-f", flavour, "--format", "text", "-v", *paths],
            capture_output=True,
            text=True,
        )
        assert len(re.findall("^PASS", checked.stdout, re.MULTILINE)) == len(paths), checked.stdout


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_examples_match_the_schema(name, example):
    results = json.loads((example(name) / "results.json").read_text(), parse_constant=pytest.fail)
    jsonschema.validate(results, json.loads((ROOT / "reportgen/results.schema.json").read_text()))


def test_examples_are_archival_and_accessible(example):
    assert_valid(*(example(name) / "report.pdf" for name in EXAMPLE_NAMES))


def test_furniture_and_attachments(example):
    folder = example("loans")
    reader, text = pypdf.PdfReader(folder / "report.pdf"), pages(folder / "report.pdf")
    report_id = json.loads((folder / "results.json").read_text())["provenance"]["report_id"]
    for number, page in enumerate(text, 1):
        assert f"Report {report_id} · page {number} of {len(text)}" in page
        assert "Loan default model review" in page
    assert all(words in text[0] for words in ("Gates passed", "Baseline: always"))
    waiver = "Its scores only order the review queue"
    assert (waiver in text[0], waiver in "".join(text[1:])) == (False, True)
    listed = int(re.search(r"Sign-off[ .]*(\d+)", text[1])[1])
    assert "Role Name Date Signature Model owner Validator" in text[listed - 1]
    assert any(
        "Model card" in entry.title for entry in reader.outline[1] if not isinstance(entry, list)
    )
    assert {name: content[0] for name, content in reader.attachments.items()} == {
        "spec.yaml": (EXAMPLES / "loans.yaml").read_bytes(),
        "results.json": (folder / "results.json").read_bytes(),
    }


def test_two_models_take_about_ten_pages(example):
    assert 7 <= len(pages(example("fraud") / "report.pdf")) <= 12


def test_the_same_inputs_give_the_same_bytes_from_any_folder_and_thread_count(python):
    scored(600_000, region=["n", "s", "e"] * 200_000).write_csv("p.csv")
    for folder, threads in (("a", "1"), ("deep/b", "4")):
        write(f"{folder}/spec.yaml", "models: [{file: p.csv}]\nslices: [region]")
        shutil.copy("p.csv", folder)
        counts = dict.fromkeys(
            ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED"),
            threads,
        )
        assert (
            python(
                "-m", "reportgen", "build", f"{folder}/spec.yaml", "--out", folder, **counts
            ).returncode
            == 0
        )
    for name in ("report.html", "results.json", "report.pdf"):
        assert Path("a", name).read_bytes() == Path("deep/b", name).read_bytes(), name


def test_no_absolute_path_or_row_reaches_the_output(tmp_path):
    frame = scored(50, name=["Secret"] * 50)
    frame.write_csv("p.csv")
    write("specs/s.yaml", f"models: [{{file: {tmp_path}/p.csv}}]")
    for spec in ("specs/s.yaml", {"models": [{"file": tmp_path / "p.csv"}, {"data": frame}]}):
        text = json.dumps(reportgen.build(spec).to_dict())
        assert str(tmp_path) not in text
        assert "Secret" not in text


def test_house_style():
    write("logo.png", PIXEL)
    write(
        "t/report.html.j2",
        '{% extends "base.html.j2" %}{% block after_summary %}<p>Committee copy: {{ '
        "results.title }}</p>{% endblock %}",
    )
    theme = {
        "logo": "logo.png",
        "accent": "#a50",
        "paper": "Letter",
        "footer": 'Internal "use"',
        "css": ".title { letter-spacing: 1px }",
        "templates": "t",
        "font": "DejaVu Serif",
    }
    path = build(
        "pdf,html",
        theme=theme,
        sections=["glossary", "notes"],
        notes="# Head\n\nSee [this](https://example.org).\n\n![dot](logo.png)",
        models=[counts(0, 100, 0, 900)],
    )
    text, html = " ".join(pages(path)), Path("out/report.html").read_text()
    assert [round(float(side)) for side in pypdf.PdfReader(path).pages[0].mediabox[2:]] == [
        612,
        792,
    ]
    assert all(
        words in text
        for words in ('Internal "use"', "Committee copy", "Accuracy misleading", "Never predicts")
    )
    assert html.index('id="glossary"') < html.index('id="notes"')
    assert all(
        words in html
        for words in ("#aa5500", "letter-spacing: 1px", "'DejaVu Serif'", "data:image/png")
    )
    assert 'id="confusion"' not in html
    assert_valid(path)


def test_other_scripts_come_out_right():
    names = ["Zażółć gęślą", "Ελληνικά", "Кириллица", "欺诈", "ふせい", "احتيال"]
    matrix = [[9 if i == j else 1 for j in range(6)] for i in range(6)]
    path = build(models=[{"matrix": matrix}], classes=names, sections=["confusion"])
    text = subprocess.run(
        [outside_program("pdftotext"), path, "-"], capture_output=True, text=True
    ).stdout
    # Once in the bar chart and once in the table, at the least.
    assert [name for name in names if text.count(name) < 2] == []
    assert_valid(path)


def test_a_character_without_a_font_stops_the_pdf_alone():
    with pytest.raises(reportgen.OutputError, match=r"U\+10FFFD in \"tier.*Install") as error:
        build("pdf,html", title="Review tier\U0010fffd")
    assert [path.name for path in error.value.written] == ["report.html"]


@pytest.mark.parametrize(
    "keys",
    [
        {"theme": {"logo": "broken.png"}},
        {"notes": "![x](broken.png)"},
        {"notes": "![x](https://example.org/x.png)"},
        {"theme": {"css": "@import 'x.css';"}},
    ],
)
def test_what_would_be_lost_or_fetched_is_refused(keys):
    write("broken.png", PIXEL[:40])
    with pytest.raises(reportgen.SpecError):
        build(**keys)


def test_notes_cannot_attach_local_files(tmp_path):
    write("secret.txt", "x")
    path = build(
        notes=f'<a rel=attachment href="file://{tmp_path}/secret.txt">a</a> [b](file://{tmp_path}/secret.txt)',
        sections=["notes"],
    )
    assert set(pypdf.PdfReader(path).attachments) == {"spec.yaml", "results.json"}
    assert b"FileAttachment" not in path.read_bytes()


def test_a_template_cannot_load_local_files(tmp_path):
    write("t/report.html.j2", f'<img src="file://{tmp_path}/{write("a.png", PIXEL)}">')
    with pytest.raises(reportgen.OutputError, match="would lose content"):
        build(theme={"templates": "t"})


def test_without_pango_the_rest_is_written(python):
    write("weasyprint.py", "raise OSError('cannot load library libpango')")
    done = python("-m", "reportgen", "build", EXAMPLES / "potatoes.yaml", "--out", "o")
    assert done.returncode == 3
    assert "Pango" in done.stderr
    assert "install" in done.stderr
    assert sorted(path.name for path in Path("o").iterdir()) == ["report.html", "results.json"]
