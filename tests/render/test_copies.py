"""The Markdown in a diff, in a MkDocs site beside the other formats, and in Word."""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest

import reportgen
from tests.support import ROOT, counts, outside_program, spec_of, write

SPEC = "models: [{counts: {tp: 70, fn: 30, fp: 20, tn: 880}}]\nsections: [confusion, glossary]"


def test_an_underscore_inside_a_word_is_written_as_it_is():
    models = [{"name": name} | counts(70, 30, 20, 880) for name in ("tree_v2", "_draft_")]
    text = reportgen.build(spec_of(*models, sections=[])).write("o", "markdown")[-1].read_text()
    assert ("tree_v2" in text, "tree&#95;" in text, "_draft_" in text) == (True, False, False)


@pytest.mark.parametrize(
    ("formats", "out", "index"),
    [
        ("html,pdf,json,markdown,fragment,csv", "pages/reports", ["index.md"]),
        ("html,json", "pages/reports", ["index.html"]),
        ("html,markdown", "pages", ["index.md"]),
        ("html", "pages", ["index.md"]),
    ],
)
def test_any_mix_of_formats_builds_under_mkdocs_strict(formats, out, index, cli, python):
    write("mkdocs.yml", "site_name: Reviews\ndocs_dir: pages\nextra: {a: !ENV [A, b]}")
    write("pages/index.md", "# Welcome")
    specs = write("a.yaml", SPEC), write("b.yaml", SPEC)
    assert cli("build", *specs, "--format", formats, "--out", out)[0] == 0
    assert [path.name for path in Path(out).glob("index.*")] == index
    built = python("-m", "mkdocs", "build", "--strict")
    assert built.returncode == 0, built.stderr
    folder = Path("site", Path(out).relative_to("pages"))
    assert ((folder / "index.html").exists(), (folder / "a/report.html").exists()) == (True, True)


def test_outside_a_sites_sources_both_indexes_are_written(cli):
    write("mkdocs.yml", "site_name: Reviews")
    cli("build", write("a.yaml", SPEC), write("b.yaml", SPEC), "--format", "html,markdown")
    assert sorted(path.name for path in Path("out").glob("index.*")) == ["index.html", "index.md"]


def test_the_documented_commands_make_a_word_copy(cli):
    outside_program("pandoc"), outside_program("rsvg-convert")
    manual = (ROOT / "docs/publishing.md").read_text()
    build, *convert = re.search(r"(?s)## A Word copy.*?```sh\n(.*?)\n```", manual)[1].splitlines()
    write("review.yaml", f"{SPEC[:-1]}, notes]\nnotes: A *pilot* in a_b.")
    assert cli(*build.split()[1:])[0] == 0
    done = subprocess.run(["sh", "-ec", "\n".join(convert)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    with zipfile.ZipFile("copy/report.docx") as word:
        document, files = word.read("word/document.xml").decode(), word.namelist()
    text = re.sub("<[^>]*>", "", document)
    for words in ("Good for flagging cases.", "70% (60–78)", "A pilot in a_b."):
        assert words in text
    assert "<w:tbl>" in document
    assert sum(name.endswith(".png") for name in files) == len([*Path("copy").glob("*/*.svg")]) > 0
    links = {*re.findall(r'w:anchor="([^"]*)"', document)}
    assert links
    assert links <= {*re.findall(r'<w:bookmarkStart [^>]*w:name="([^"]*)"', document)}
