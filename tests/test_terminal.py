"""Exit status 1 only ever means a failed gate or verification, and the console is kept clean."""

import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import typer

from reportgen import cli as program
from tests.support import write

SPEC = "models: [{counts: {tp: 70, fn: 30, fp: 20, tn: 880}}]\nsections: [confusion]\n"
ESCAPE = "\x1b]0;title\x07\x9b2J"


def in_a_shell(line, **streams):
    command = ["sh", "-c", f'"$0" -m reportgen {line}', sys.executable]
    return subprocess.run(command, text=True, stderr=subprocess.PIPE, **streams)


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        (
            "--help >/dev/full",
            3,
            "error: standard output cannot be written (No space left on device).\n",
        ),
        ("--version >/dev/full 2>&1", 3, ""),
        ("--help >&-", 0, ""),
        ("--no-such-flag 2>/dev/full", 2, ""),
        ("--no-such-flag 2>&-", 2, ""),
        ("build s.yaml --format json >/dev/full 2>&-", 1, ""),
    ],
)
def test_a_stream_that_fails_does_not_hide_the_status(line, status, said):
    write("s.yaml", SPEC + "gates: [{metric: recall, min: 0.9}]")
    done = in_a_shell(line)
    assert (done.returncode, done.stderr) == (status, said)


@pytest.mark.parametrize("line", ["--help", "schema"])
def test_a_reader_that_has_gone_is_no_failure(line):
    reading, writing = os.pipe()
    os.close(reading)
    done = in_a_shell(line, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "line",
    [
        "build s.yaml --format json",
        "validate s.yaml",
        "init p.csv",
        "render o/results.json --format csv",
        "verify o/results.json",
        "explain",
    ],
)
def test_every_command_survives_a_full_disk_under_its_console(line, cli, monkeypatch):
    write("p.csv", "truth,prediction\n1,1\n0,0\n")
    cli("build", write("s.yaml", SPEC), "--out", "o", "--format", "json")
    with monkeypatch.context() as patch, Path("/dev/full").open("w") as full:
        patch.setattr(sys, "stdout", full)
        status, _, err = cli(*line.split())
    assert (status, "No space left" in err) == (3, True)


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (MemoryError(), "not enough memory"),
        (KeyboardInterrupt(), "Interrupted"),
        (typer.Abort(), "Abort"),
        (EOFError("cut short"), "EOFError: cut short"),
        (BrokenPipeError(32, "Broken pipe"), "BrokenPipeError"),
        (SystemExit(1), "SystemExit"),
        (pl.exceptions.PanicException("index out of bounds"), "index out of bounds"),
        (ModuleNotFoundError("No module named 'scipy'"), "'scipy'). Install reportgen again"),
        (ZeroDivisionError("odd"), "unexpectedly (ZeroDivisionError: odd; test_terminal.py, line"),
    ],
)
def test_whatever_stops_the_work_exits_2_with_one_line(failure, words, cli, monkeypatch):
    def fail(*_, **__):
        raise failure

    monkeypatch.setattr("reportgen.pipeline.review", fail)
    status, _, err = cli("build", write("s.yaml", SPEC))
    assert (status, words in err, err.count("\n"), Path("out").exists()) == (2, True, 1, False)


def test_without_typer_the_status_is_2(python):
    write("typer.py", "raise ModuleNotFoundError('No module named typer')")
    done = python("-m", "reportgen", "--help")
    assert (done.returncode, done.stderr.count("\n"), "typer" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("backend", "kept"), [("module://matplotlib_inline.backend_inline", None), ("pdf", "pdf")]
)
def test_charts_need_no_backend_and_leave_the_hosts(backend, kept, python):
    script = (
        "import os, reportgen; reportgen.build('s.yaml').write('o', 'html'); import matplotlib;"
        "print(os.environ['MPLBACKEND'], matplotlib.rcParams._get('backend'))"
    )
    write("s.yaml", SPEC)
    done = python("-c", script, MPLBACKEND=backend)
    assert done.stdout.startswith(f"{backend} {kept or ''}"), done.stderr
    assert "<svg" in Path("o/report.html").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["validate", "p.csv"],
        ["build", "p.csv", "--format", "json", "--out", f"o{ESCAPE}"],
        ["build", f"absent{ESCAPE}.yaml"],
        ["build", f"--{ESCAPE}"],
        ["verify", f"absent{ESCAPE}.pdf"],
        ["init", "p.csv", "--out", f"absent{ESCAPE}/s.yaml"],
    ],
)
def test_no_escape_code_reaches_the_console(arguments, cli):
    write("p.csv", f"truth,prediction\na{ESCAPE},A{ESCAPE}\nb,b\nc,c\n")
    printed = "".join(cli(*arguments)[1:])
    assert "\\x1b" in printed or "\ufffd" in printed
    assert not set(printed) & set("\x1b\x07\x9b")


def test_on_windows_a_glob_of_data_is_one_model_and_a_glob_of_specs_is_expanded(monkeypatch):
    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setattr("typer.core.os", Windows())
    for part in "ab":
        write(f"parts/{part}.csv", "truth,prediction\n1,1\n0,0\n")
        write(f"{part}.yaml", SPEC)
    for pattern in ("parts/*.csv", "*.yaml"):
        monkeypatch.setattr(sys, "argv", ["reportgen", "build", pattern, "--format", "csv"])
        with pytest.raises(SystemExit, match="0"):
            program.main()
    assert sorted(path.name for path in Path("out").iterdir()) == ["a", "b", "index.html", "report"]
    assert set(pl.read_csv("out/report/metrics.csv")["model"]) == {"parts"}
