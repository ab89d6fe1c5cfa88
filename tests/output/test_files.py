"""reportgen replaces or removes only what it wrote, and never an input."""

import datetime
import io
import json
import os
import shutil
from pathlib import Path

import pypdf
import pytest
from pypdf.annotations import Text

import reportgen
from tests.support import FIXTURES, PIXEL, counts, write

RELEASED = Path(__file__).parent / "released"  # as those releases wrote it; never rebuilt
ROWS = "truth,prediction\n" + "1,1\n0,0\n" * 9 + "1,0\n0,1\n"
SPEC = "models: [{counts: {tp: 70, fn: 30, fp: 20, tn: 880}}]\nsections: []\n"
TEXT_FORMATS = "html,json,markdown,fragment,csv"


def tree(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def listed(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def small(**keys):
    return reportgen.build({"models": [counts(70, 30, 20, 880)], "sections": []} | keys)


@pytest.fixture
def refused(cli):
    """Runs a build that must exit 2 and change nothing, and returns its message."""

    def run(*arguments):
        before = tree()
        status, _, err = cli("build", *arguments)
        assert (status, tree()) == (2, before)
        return err

    return run


def linked(link, target):
    Path(link).symlink_to(target)
    return link


def hard_link(link, target):
    os.link(target, link)
    return link


def with_notes():
    small().write(".", "markdown")  # ours, so that only being an input protects it
    return SPEC + "notes: report.md"


INPUTS = {
    "data": lambda: f"models: [{{file: {write('metrics.csv', ROWS)}}}]",
    "truth": lambda: (
        f"models: [{{file: {write('p.csv', 'score' + chr(10) + '0.5')}}}]\n"
        f"truth_file: {write('metrics.csv', ROWS)}"
    ),
    "training": lambda: SPEC + f"training_file: {write('metrics.csv', ROWS)}",
    "reference": lambda: (
        f"models: [{{file: {write('p.csv', ROWS)}, reference_file: {write('metrics.csv', ROWS)}}}]"
    ),
    "notes": with_notes,
    "link": lambda: f"models: [{{file: {linked('p.csv', write('metrics.csv', ROWS))}}}]",
    "hard link": lambda: f"models: [{{file: {hard_link('p.csv', write('metrics.csv', ROWS))}}}]",
    "css": lambda: SPEC + f"theme: {{css: {linked('a.css', write('report.html', ''))}}}",
    "logo": lambda: SPEC + f"theme: {{logo: {linked('a.png', write('report.html', PIXEL))}}}",
}


@pytest.mark.parametrize("kind", INPUTS)
def test_an_input_is_refused_as_output_before_any_reading(kind, refused, monkeypatch):
    spec = write("s.yaml", INPUTS[kind]())
    monkeypatch.delattr("reportgen.pipeline.review")
    assert "is an input" in refused(spec, "--out", ".", "--format", TEXT_FORMATS)


@pytest.mark.parametrize("out", [".", "new/..", "alias"])
def test_no_path_to_an_input_gets_past(out, refused):
    linked("alias", ".")
    write("results.json", json.dumps([{"truth": t, "prediction": t} for t in (0, 1)]))
    assert "is an input" in refused("results.json", "--out", out)
    report = reportgen.build({"models": [{"file": "results.json"}]})
    with pytest.raises(reportgen.OutputError, match="is an input"):
        report.write(out, "json")
    assert listed() == ["alias", "results.json"]


def test_the_spec_is_an_input(refused):
    spec = linked("s.yaml", write("report.md", SPEC))
    assert "is an input" in refused(spec, "--out", ".", "--format", "markdown")


def test_an_image_of_the_notes_is_neither_replaced_nor_removed(monkeypatch):
    small(sections=["confusion"]).write("o", "markdown")
    notes = "![Classes](o/report-charts/001-confusion.svg)"
    same_charts, no_charts = small(notes=notes, sections=["confusion"]), small(notes=notes)
    monkeypatch.chdir("o")
    with pytest.raises(reportgen.OutputError, match="is an input"):
        same_charts.write(".", "markdown")
    no_charts.write(".", "markdown")
    assert listed("report-charts") == ["001-confusion.svg", "001-summary.svg"]


@pytest.mark.parametrize(
    ("name", "out", "formats", "allowed"),
    [
        ("data", "data", "html", False),
        ("data", "data/deep/er", "html", False),
        ("data", "alias/sub", "html", False),
        ("data", "data/_reports", "html", True),
        ("data", "database", "html", True),
        ("data/*.csv", "data", "csv", False),
        ("data/*.csv", "data", "html", True),
        ("data/*.csv", "data/sub", "csv", True),
        ("data/**/*.csv", "data/sub", "csv", False),
        ("*/*.csv", "out", "csv", False),
    ],
)
def test_nothing_is_written_where_the_next_build_would_read_it(name, out, formats, allowed, cli):
    write("data/part.csv", ROWS)
    if "alias" in out:
        linked("alias", "data")
    for _ in range(2):
        status, _, err = cli("build", name, "--out", out, "--format", formats)
        assert (status, "the next build would read it" in err) == (0 if allowed else 2, not allowed)


def test_the_templates_folder_is_an_input(refused):
    write("t/report.html.j2", "x")
    spec = write("s.yaml", SPEC + "theme: {templates: t}")
    assert 'a part of "t"' in refused(spec, "--out", "t/out")


def test_one_spec_may_not_replace_the_input_of_another(refused):
    small().write("out/b", "markdown")
    specs = write("a.yaml", SPEC + "notes: out/b/report.md"), write("b.yaml", SPEC)
    assert "out/b/report.md" in refused(*specs, "--format", "markdown")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("report.html", "<!DOCTYPE html><title>Mine</title>"),
        ("fragment.html", b"\xff\xfe"),
        ("results.json", '{"schema_version": 1, "accuracy": 0.9}'),
        ("metrics.csv", "model,accuracy\na,0.9\n"),
        ("report.md", "# Mine\n\n2026-01-01. A report on reportgen.\n"),
        ("report.pdf", "%PDF-1.7 mine"),
    ],
)
def test_a_foreign_file_is_not_replaced_and_the_advice_works(name, content, refused, cli):
    spec, formats = write("s.yaml", SPEC), f"pdf,{TEXT_FORMATS}" if "pdf" in name else TEXT_FORMATS
    write(f"out/s/{name}", content)
    assert f"out/s/{name}: this file is not" in refused(spec, "--format", formats)
    with pytest.raises(reportgen.OutputError, match="Move or delete it"):
        small().write("out/s", formats)
    Path("out/s", name).unlink()
    assert cli("build", spec, "--format", TEXT_FORMATS)[0] == 0


def test_a_page_that_includes_ours_or_adds_to_it_is_foreign(refused):
    spec = write("s.yaml", SPEC)
    fragment, _, markdown = (path.read_text() for path in small().write("o", "fragment,markdown"))
    write("o/report.html", f"<h1>Mine</h1>{fragment}")
    write("o/report.md", f"{markdown}\nMy own conclusion.\n")
    assert "report.html" in refused(spec, "--out", "o", "--format", "html")
    assert "report.md" in refused(spec, "--out", "o", "--format", "markdown")


def test_links_and_pipes_are_foreign(refused):
    linked("report.html", small().write("o", "html")[0])
    os.mkfifo("metrics.csv")
    for formats in ("html", "csv"):
        assert "is not reportgen's" in refused(
            write("s.yaml", SPEC), "--out", ".", "--format", formats
        )


def test_a_refusal_for_the_last_spec_comes_before_the_first_is_written(refused):
    write("out/b/report-charts/001-confusion.svg", "<svg>mine</svg>")
    specs = write("a.yaml", SPEC), write("b.yaml", SPEC.replace("[]", "[confusion]"))
    assert "001-confusion.svg" in refused(*specs, "--format", "markdown")


def test_a_full_disk_at_the_last_spec_leaves_nothing_of_the_first(refused, monkeypatch):
    specs, write_bytes = (write("a.yaml", SPEC), write("b.yaml", SPEC)), Path.write_bytes

    def fill_up(path, content):
        if path.parent.name == "b":
            raise OSError(28, "No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "out/b: cannot write here (No space left" in refused(*specs, "--format", "json")


def test_our_own_files_and_empty_ones_are_replaced():
    write("t/report.html.j2", "Nothing of the usual layout")
    write("o/metrics.csv", "")
    small(title="First", theme={"templates": "t"}).write("o", TEXT_FORMATS)
    for page in Path("o").glob("report.*"):  # as git checks them out on Windows
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    small(title="Second").write("o", TEXT_FORMATS)
    assert all("Second" in Path("o", name).read_text() for name in ("report.html", "report.md"))


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
def test_the_output_of_earlier_releases_is_replaced(release, cli):
    shutil.copytree(RELEASED / release, "site")
    before, specs = tree("site"), (RELEASED / "usual.yaml", RELEASED / "own.yaml")
    status, out, _ = cli("build", *specs, "--out", "site", "--format", TEXT_FORMATS)
    assert (status, "left as it is" in out, "Replaced" in out) == (0, False, False)
    pages = [path for path in before if path.suffix in (".html", ".json")]
    assert [path for path in pages if path.read_bytes() == before[path]] == []


def signed(pdf):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import signers

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Ann")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2099, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    signer = signers.SimpleSigner.load(
        write("key.pem", key.private_bytes(pem, form, serialization.NoEncryption())),
        write("ann.pem", certificate.sign(key, hashes.SHA256()).public_bytes(pem)),
    )
    about = signers.PdfSignatureMetadata(field_name="Validator")
    return signers.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), about, signer).getvalue()


def commented(pdf):
    writer, saved = pypdf.PdfWriter(clone_from=io.BytesIO(pdf)), io.BytesIO()
    writer.add_annotation(0, Text(text="Approved", rect=(9, 9, 99, 99)))
    writer.write(saved)
    return saved.getvalue()


def test_a_pdf_of_ours_is_replaced_until_someone_signs_or_marks_it(refused):
    ours, spec = (FIXTURES / "format-1/report.pdf").read_bytes(), write("s.yaml", SPEC)
    for changed in (signed(ours), commented(ours)):
        write("out/s/report.pdf", changed)
        assert "report.pdf: this file is not as reportgen wrote it" in refused(spec)
    write("out/s/report.pdf", ours)
    for title in ("First", "Second"):
        (path,) = small(title=title).write("out/s", "pdf")
        assert pypdf.PdfReader(path).metadata.title == title


def test_only_the_charts_of_the_replaced_report_are_removed():
    kept, first, second, *_ = small(sections=["confusion", "performance"]).write("o", "markdown")
    write("o/report-charts/2024-sales.svg", "<svg/>")
    shutil.copy(first, "o/report-charts/2025-kept.svg")
    second.write_text("<svg>redrawn</svg>")
    small().write("o", "markdown")
    assert {*listed("o/report-charts")} == {
        kept.name,
        second.name,
        "2024-sales.svg",
        "2025-kept.svg",
    }


def test_a_site_keeps_its_own_index(cli):
    specs = write("a.yaml", SPEC), write("index.yaml", SPEC)
    write("docs/index.md", "# Model reviews\n\n## [Ours](a/report.md)\n\nWelcome.\n")
    write("docs/index.html", "<h1>Welcome.</h1>")
    status, out, _ = cli("build", *specs, "--out", "docs", "--format", "html,markdown")
    assert status == 0
    for name in ("docs/index.md", "docs/index.html"):
        assert "Welcome." in Path(name).read_text()
        assert f"{name} is not reportgen's, so it was left as it is." in out
    assert Path("docs/index/report.md").exists()


def test_the_index_links_to_what_this_build_wrote(cli):
    specs = write("a.yaml", SPEC), write("b.yaml", SPEC)
    cli("build", *specs, "--format", "html,markdown")
    out = cli("build", *specs, "--format", "json")[1]
    assert 'href="a/results.json"' in Path("out/index.html").read_text()
    assert "Stale: out/index.md" in out


@pytest.mark.parametrize(
    "specs",
    [
        ["a/r-3.yaml", "b/r.yaml", "c/r.yaml"],
        ["a/Risk.yaml", "b/risk.yaml", "c/risk..yaml"],
        ["a/\u00e9.yaml", "b/e\u0301.yaml", "index.html.yaml"],
    ],
)
def test_every_spec_gets_its_own_report(specs, cli):
    for position, spec in enumerate(specs):
        write(
            spec, SPEC + f"title: T{position}\ngates: [{{metric: recall, max: {min(position, 1)}}}]"
        )
    assert cli("build", *specs, "--format", "json")[0] == 1
    found = list(Path("out").glob("*/results.json"))
    assert sorted(json.loads(path.read_text())["title"] for path in found) == ["T0", "T1", "T2"]
    as_seen = {path.parent.name.lower().rstrip(".").replace("e\u0301", "\u00e9") for path in found}
    assert len(as_seen) == 3


def test_two_folders_that_a_link_makes_one_are_refused(refused):
    Path("out/a").mkdir(parents=True)
    linked("out/b", "a")
    assert "the same file" in refused(write("a.yaml", SPEC), write("b.yaml", SPEC))


def test_the_console_says_what_was_replaced_and_what_is_stale(cli):
    cli("build", write("model.v1.csv", ROWS), "--format", "json,csv,fragment")
    write("out/model/report.md", "Mine")
    out = cli("build", write("model.v2.csv", ROWS + "1,1\n"), "--format", "json")[1]
    assert out.splitlines()[-3:] == [
        "Replaced another report in out/model: “Classifier review” of model.v1.csv. To keep both, "
        "give each its own --out.",
        "Stale: out/model/fragment.html is from an earlier build, and was left as it is.",
        "Stale: out/model/metrics.csv is from an earlier build, and was left as it is.",
    ]
    assert "Replaced another report" in cli("build", "model.v2.csv", "--format", "fragment")[1]


def test_an_ordinary_rebuild_says_nothing_of_either(cli):
    spec = "models: [{file: p.csv}]\nsections: []\n"
    builds = [
        (ROWS, spec, "html,json,csv"),
        (ROWS, spec, "markdown"),
        (ROWS + "1,1\n", spec + "seed: 1", "html,json,csv,markdown"),
    ]
    for rows, text, formats in builds:
        write("p.csv", rows)
        out = cli("build", write("s.yaml", text), "--format", formats)[1]
        assert out.splitlines()[-1].startswith("Wrote")
    out = cli("build", write("s.yaml", spec + "title: New"), "--format", "json")[1]
    assert "Replaced another report in out/s: “Classifier review” of p.csv." in out


def test_a_stored_report_is_not_written_over_by_its_own_copy():
    (path,) = small().write("o", "json")
    before = path.stat().st_ino
    assert path in reportgen.load(path).write("o", "json,html")
    assert path.stat().st_ino == before


def test_standard_input_goes_to_a_folder_of_that_name(cli, monkeypatch):
    def refuse(specs, formats):
        raise reportgen.OutputError(str(*specs))

    monkeypatch.setattr("reportgen.pipeline.load_spec", dict)
    monkeypatch.setattr("reportgen.pipeline.check_folders", refuse)
    assert cli("build", "-")[2] == "error: out/stdin\n"
