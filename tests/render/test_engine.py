import logging
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import reportgen
from reportgen.render import engine
from tests.support import ROOT, counts, outside_program, write

SPARE_FONTS = ROOT / ".tools/fonts"  # unpacked there, not installed, so that a test may lack them


def write_pdf(**keys):
    reportgen.build({"models": [counts(70, 30, 20, 880)], "sections": []} | keys).write("o", "pdf")


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ('<html lang="en">tier\U0010fffd', r"U\+10FFFD"),
        ('<html lang="en"><img alt="x" src="data:image/png;base64,AAAA">', "would lose content"),
    ],
)
def test_the_guards_hold_with_logging_switched_off(template, words, monkeypatch):
    monkeypatch.setattr(engine.load_weasyprint().LOGGER, "disabled", True)  # as dictConfig does
    write("t/report.html.j2", template)
    logging.disable()
    try:
        with pytest.raises(reportgen.OutputError, match=words):
            write_pdf(theme={"templates": "t"})
    finally:
        logging.disable(logging.NOTSET)


def test_what_weasyprint_says_to_another_thread_reaches_the_hosts_log(caplog):
    logger = engine.load_weasyprint().LOGGER
    with engine.typesetting() as complaints:
        other = threading.Thread(target=lambda: logger.error("%s page", "their"))
        other.start()
        other.join()
        logger.error("%s page", "our")
    assert (caplog.messages, complaints.errors) == (["their page"], ["our page"])


@pytest.mark.parametrize(
    ("label", "package"), [("🥲 👍🏽", "fonts-noto-color-emoji"), ("🗲 ⍼", "fonts-symbola")]
)
def test_the_advised_font_has_the_character_and_gives_a_valid_pdf(label, package, python):
    if not (SPARE_FONTS / package).is_dir():
        pytest.skip(f"{package} is not unpacked; .ci/run shows how")
    classes = f"classes: [a, {label}]\npositive: {label}\nsections: [confusion]"
    write("s.yaml", "models: [{counts: {tp: 9, fn: 1, fp: 1, tn: 9}}]\n" + classes)

    def build(fonts):
        config = (
            f"<fontconfig><dir>{fonts}</dir><cachedir>{Path.cwd()}</cachedir>"
            "<include>/etc/fonts/conf.d/10-scale-bitmap-fonts.conf</include></fontconfig>"
        )
        path = str(Path(write("fonts.conf", config)).absolute())
        return python("-m", "reportgen", "build", "s.yaml", "--format", "pdf", FONTCONFIG_FILE=path)

    without = build(ROOT / "templates/fonts")
    assert (without.returncode, package in without.stderr) == (3, True)
    assert build(SPARE_FONTS / package).returncode == 0
    command = [outside_program("verapdf"), "-f", "3a", "--format", "text", "out/s/report.pdf"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("PASS")


def test_fonts_that_fonttools_cuts_down_do_not_carry_the_time(monkeypatch):
    engine.load_weasyprint()
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    write("t/report.html.j2", '<html lang="en"><style>{{ css }}</style><p class="reportgen">Text')
    written = set()
    for clock in ("1000000000", "2000000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        write_pdf(date="2026-01-01", theme={"templates": "t"})
        written.add(Path("o/report.pdf").read_bytes())
    assert len(written) == 1


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("OSError('no libpango')", "brew install pango.*export DYLD_FALLBACK_LIBRARY_PATH="),
        ("ImportError('no pydyf')", r"needs WeasyPrint, which cannot be imported \(no pydyf\)"),
    ],
)
def test_a_mac_is_told_what_is_missing(failure, words, monkeypatch, tmp_path):
    engine.load_weasyprint()
    write("weasyprint.py", f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint")
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(reportgen.OutputError, match=words):
        engine.load_weasyprint()
