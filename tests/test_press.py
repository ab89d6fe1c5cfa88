"""The second process changes nothing but the time."""

import subprocess
import sys
from pathlib import Path

import pytest

from reportgen import press
from tests.support import EXAMPLES, scored, write

FORMATS = "html,pdf,json,markdown,fragment,summary"
ON_ONE_CORE = (
    "import os; os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}); "
    "from reportgen.cli import main; main()"
)
# If the first process had to set the PDF, it has imported WeasyPrint.
ON_TWO_CORES = (
    "import atexit, sys; from reportgen import cli, press; press._cores = lambda: 2; "
    "atexit.register(lambda: print('weasyprint' in sys.modules)); cli.main()"
)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_one_core_and_two_give_the_same_bytes_and_leave_nothing_behind(python):
    scored(70_000, 0.1).write_csv("many.csv")
    specs = write("many.yaml", "models: [{file: many.csv}]"), EXAMPLES / "potatoes.yaml"
    write("jinja2.py", "raise SystemExit('the working folder was searched')")
    Path("temporary").mkdir()
    said = {}
    for folder, program in (("one", ON_ONE_CORE), ("two", ON_TWO_CORES)):
        arguments = ["build", *specs, "--out", folder, "--format", FORMATS, "-q"]
        done = python("-P", "-c", program, *arguments, TMPDIR=str(Path("temporary").absolute()))
        assert (done.returncode, done.stderr) == (0, "")
        said[folder] = done.stdout
    assert said["two"] == "False\n"
    assert len(files("one")) > 20
    assert files("one") == files("two")
    assert list(Path("temporary").iterdir()) == []


@pytest.mark.parametrize("fault", ["press.START = 'exit()'", "sys.executable = 'absent'"])
def test_the_first_process_draws_what_the_second_does_not(python, example, fault):
    program = ON_TWO_CORES.replace("cli.main()", f"{fault}; cli.main()")
    done = python("-c", program, "build", EXAMPLES / "potatoes.yaml", "-q", "--format", "pdf")
    assert (done.returncode, done.stdout, done.stderr) == (0, "True\n", "")
    expected = (example("potatoes") / "report.pdf").read_bytes()
    assert Path("out/potatoes/report.pdf").read_bytes() == expected


def test_the_second_process_ends_when_the_first_does():
    second = subprocess.run(
        [sys.executable, "-c", "from reportgen.press import serve; serve()"],
        input=b"",
        capture_output=True,
        timeout=60,
    )
    assert (second.returncode, second.stdout) == (1, b"")
    with press.started() as own:
        pass
    assert own is None or own._process.returncode is not None
