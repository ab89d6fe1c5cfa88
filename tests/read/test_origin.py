"""Pipes, and files that change while they are read."""

import gzip
import hashlib
import io
import os
import sys
from pathlib import Path
from threading import Thread

import pytest

import reportgen
from reportgen import pipeline
from reportgen.read import contents, loading, opening, origin
from reportgen.read.table import NOT_A_FILE
from reportgen.spec.folder import Folder
from tests.read.test_arrays import ARRAY_FILES
from tests.read.test_formats import KEYS, SAVED, expected, figures
from tests.support import model, refusal, review, write

ROWS = "truth,score\n0,0.1\n1,0.9\n"
PIPED = {
    **{n: SAVED[n] for n in ("a.csv.gz", "a.parquet", "a.xlsx", "a.jsonl.gz", "columns.json")},
    **ARRAY_FILES,
    "utf-16.json": lambda frame: frame.write_json().encode("utf-16"),
    "a.arff": lambda frame: (
        "% Predictions\n@relation r\n"
        + "".join(f"@attribute {name} string\n" for name in frame.columns)
        + "@data\n"
        + frame.write_csv(include_header=False, quote_style="non_numeric")
    ),
}


@pytest.fixture
def pipe_in(monkeypatch):
    def feed(content):
        content = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))

    return feed


@pytest.mark.parametrize("name", PIPED)
def test_any_format_comes_through_standard_input(name, clean, pipe_in):
    pipe_in(PIPED[name](clean))
    assert figures("-", **KEYS) == expected(clean)


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_is_named_and_hashed(name, pipe_in):
    pipe_in(packed := gzip.compress(ROWS.encode()))
    (found,) = review(name)["provenance"]["inputs"]
    digest = hashlib.sha256(packed).hexdigest()
    assert found == {"path": "(standard input)", "sha256": digest, "bytes": len(packed), "rows": 2}
    assert found["path"].startswith(NOT_A_FILE)
    assert list(Path().iterdir()) == []


def test_standard_input_serves_several_readings(pipe_in):
    pipe_in(ROWS)
    assert [m["rows"] for m in review("-", {"file": "-", "separator": ","})["models"]] == [2, 2]


def test_a_json_list_is_known_without_its_name(pipe_in):
    pipe_in("[0.2, 0.7, 0.4]\n")
    found = model(
        {"file": "-", "columns": {"score": "value"}}, truth_file=write("t.csv", "truth\n0\n1\n1\n")
    )
    assert found["confusion"] == [[1, 0], [1, 1]]


def test_an_error_names_the_line_of_standard_input(pipe_in):
    pipe_in(ROWS + "1,high\n0,0.2\n")
    assert "(standard input), line 4" in refusal("-")


def test_a_pipe_that_gives_nothing_or_too_much_is_refused(pipe_in, monkeypatch):
    pipe_in("")
    assert "nothing came through the pipe" in refusal("-")
    pipe_in(ROWS)
    monkeypatch.setattr(origin, "MAX_PIPED_BYTES", len(ROWS) - 1)
    assert "Save the data to a file" in refusal("-")


def test_a_terminal_is_not_waited_for(pipe_in, monkeypatch):
    pipe_in(ROWS)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert "nothing is piped in" in refusal("-")


def test_a_named_pipe_is_read():
    os.mkfifo("feed")
    Thread(target=write, args=("feed", ROWS), daemon=True).start()
    (found,) = review("feed")["provenance"]["inputs"]
    assert (found["path"], found["rows"]) == ("(pipe) feed", 2)


def test_process_substitution_is_read():
    out, into = os.pipe()
    with os.fdopen(out, "rb"):
        with os.fdopen(into, "w") as pipe:
            pipe.write(ROWS)
        (found,) = review(f"/dev/fd/{out}")["provenance"]["inputs"]
    assert (found["path"], found["rows"]) == (f"(pipe) {out}", 2)


@pytest.mark.parametrize("name", ["-", "/dev/stdin", "feed"])
def test_a_confined_folder_reads_no_pipe(name, tmp_path):
    os.mkfifo("feed")
    with pytest.raises(ValueError, match="so it is not read"):
        Folder(root=tmp_path, confined=True).files(name)


def grow():
    with Path("parts/1.csv").open("a") as file:
        file.write("1,0.8\n")


def rewrite_keeping_size_and_date():
    before = Path("parts/1.csv").stat()
    while Path("parts/1.csv").stat().st_ctime_ns == before.st_ctime_ns:  # the clock is coarse
        write("parts/1.csv", ROWS.replace("0.9", "0.2"))
        os.utime("parts/1.csv", ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "grows": (grow, "parts/1.csv: the file changed"),
    "is rewritten": (rewrite_keeping_size_and_date, "parts/1.csv: the file changed"),
    "is cut": (lambda: write("parts/1.csv", ROWS[:-5]), "parts/1.csv: the file changed"),
    "goes": (lambda: Path("parts/1.csv").unlink(missing_ok=True), "parts/1.csv: the file changed"),
    "is filled": (lambda: write("parts/2.csv", ROWS), "parts/2.csv: the file changed"),
    "comes": (lambda: write("parts/3.csv", ROWS), "parts: parts came or went"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("module", "step"), [(opening, "open_file"), (loading, "_collector"), (loading, "fingerprint")]
)
def test_a_file_that_changes_during_the_build_is_an_error(module, step, change, monkeypatch):
    write("parts/1.csv", ROWS)
    write("parts/2.csv", "")
    (make, words), original = CHANGES[change], getattr(module, step)
    monkeypatch.setattr(module, step, lambda *given: (original(*given), make())[0])
    assert words in refusal("parts")


def test_a_file_that_changes_before_a_cell_is_quoted_is_an_error(monkeypatch):
    write("parts/1.csv", ROWS + "1,high\n")
    written = contents.Column.written
    monkeypatch.setattr(contents.Column, "written", lambda *given: (grow(), written(*given))[1])
    with pytest.raises(reportgen.DataError, match="the file changed"):
        pipeline.validate(pipeline.load_spec({"models": [{"file": "parts"}]}))
