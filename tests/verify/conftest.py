import json
from pathlib import Path

import pytest

import reportgen
from tests.verify.support import Outcome, as_file, installed, lay_out


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with installed():
        reportgen.build(lay_out(folder)).write(folder / "out", "pdf,json")
    return folder / "out"


@pytest.fixture
def pdf(original):
    return (original / "report.pdf").read_bytes()


@pytest.fixture
def results(original):
    return json.loads((original / "results.json").read_text())


@pytest.fixture(autouse=True)
def spec(in_a_scratch_folder):
    """The original's spec and inputs in the folder `data`, for the test to change."""
    return lay_out(Path("data"))


@pytest.fixture
def verify(cli):
    """Runs the command on a path, on a PDF's bytes or on the content of a results.json."""

    def run(report, *options, data="data"):
        status, out, err = cli("verify", as_file(report), "--data", data, *options)
        return Outcome(status=status, out=out, err=err)

    return run
