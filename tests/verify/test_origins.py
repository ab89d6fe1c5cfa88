"""The inputs and the spec: a change is named first, and nothing else is read."""

import hashlib
import io
import os
import sys
import threading
from pathlib import Path

import pytest

import reportgen
from tests.support import labelled, review, write
from tests.verify.support import ROWS, claim


def test_an_untouched_report_verifies_elsewhere_and_later(pdf, results, spec, verify, monkeypatch):
    spec.unlink()
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    said = verify(pdf, "--strict")
    assert (said.status, said.lines[-1]) == (0, "Verified.")
    assert "byte for byte" in said.under("Matches")
    assert verify(results, "--strict").status == 0


def test_changed_notes_are_the_first_and_only_difference(pdf, verify):
    write("data/notes.md", "The sample is large.\n")
    said = verify(pdf)
    assert said.status == 1
    assert said.lines[0].startswith('Differs: Input "notes.md" has changed')
    assert hashlib.sha256(b"The sample is large.\n").hexdigest()[:12] in said.lines[0]
    assert said.under("Differs") == said.lines[0]
    assert "Every figure" in said.under("Matches")


def test_changed_data_is_named_before_two_lines_on_what_follows(pdf, verify):
    write("data/p.csv", labelled(39, 1, 20, 140).write_csv())
    said = verify(pdf)
    cause, gate, rest = said.under("Differs").splitlines()
    assert (said.status, said.lines[0]) == (1, cause)
    assert 'Input "p.csv" has changed' in cause
    assert "passes for A, but the report says that it failed" in gate
    assert "With the inputs as they are now" in rest


def test_a_missing_input_fails_and_says_what_was_not_checked(results, verify):
    Path("data/p.csv").unlink()
    said = verify(results)
    assert said.status == 1
    assert 'Input "p.csv" is not in the data folder' in said.lines[0]
    assert "The results, gates and pages" in said.under("Not checked")


def test_an_input_cannot_be_left_off_the_list(results, verify):
    origin = results["provenance"]
    origin["inputs"] = [entry for entry in origin["inputs"] if entry["path"] != "p.csv"]
    said = verify(claim(results))
    assert (said.status, '"p.csv" is read by the spec' in said.lines[0]) == (1, True)


def test_a_data_frame_cannot_be_checked(verify):
    said = verify(review(labelled(30, 10, 20, 140)))
    assert (said.status, "it was a data frame" in said.lines[0]) == (1, True)


def test_standard_input_cannot_be_checked_and_is_not_read(verify, monkeypatch):
    piped = io.BytesIO(ROWS.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    report = review("-")
    piped.seek(0)
    said = verify(report)
    assert (said.status, piped.tell()) == (1, 0)
    assert "it came from standard input" in said.lines[0]


def test_a_pipe_cannot_be_checked_and_is_not_waited_for(verify):
    os.mkfifo("data/rows")
    threading.Thread(target=write, args=("data/rows", ROWS), daemon=True).start()
    said = verify(reportgen.build(write("data/s.yaml", "models: [{file: rows}]")).to_dict())
    assert (said.status, "it came through a pipe" in said.lines[0]) == (1, True)


def test_an_edited_spec_does_not_match_its_hash(results, verify):
    results["provenance"]["spec"] += "# approved\n"
    said = verify(results)
    assert (said.status, "does not match its recorded hash" in said.out) == (1, True)


def test_an_edited_version_does_not_match_the_id(results, verify):
    results["provenance"]["versions"]["numpy"] = "1.0"
    said = verify(results)
    assert (said.status, "does not follow from the spec" in said.lines[0]) == (1, True)


@pytest.mark.parametrize("path", ["../secret.csv", "{root}/secret.csv", "link.csv", "li*.csv"])
def test_an_embedded_spec_reads_only_beneath_the_data_folder(path, results, verify, tmp_path):
    write("secret.csv", "password,hint\n")
    Path("data/link.csv").symlink_to(tmp_path / "secret.csv")
    results["provenance"]["spec"] = f"models: [{{file: '{path.format(root=tmp_path)}'}}]"
    said = verify(claim(results))
    assert (said.status, "outside the data folder" in said.out) == (1, True)
    assert "password" not in said.out


@pytest.mark.parametrize("content", [b"%PDF-1.7 nonsense", b"{}", b"[1]", b"\0\xff"])
def test_anything_but_a_report_is_refused(content, verify):
    said = verify(content)
    assert (said.status, "not a reportgen PDF" in said.err) == (2, True)


def test_a_data_folder_that_does_not_exist_is_refused(results, verify):
    said = verify(results, data="absent")
    assert (said.status, "no such folder" in said.err) == (2, True)
