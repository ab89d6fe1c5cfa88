import fcntl
import gc
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import reportgen
from reportgen.press import COLLECT_AFTER
from tests.support import EPOCH, EXAMPLES, outside_program, scored

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI may not skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", EPOCH)
    monkeypatch.setenv("JAVA_OPTS", "-XX:TieredStopAtLevel=1")  # halves veraPDF's work


@pytest.fixture(scope="session")
def example(tmp_path_factory, worker_id):
    """The folder of an example built in every format, built once for all workers."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent

    def folder(name):
        path = shared / f"example-{name}"
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                report = reportgen.build(EXAMPLES / f"{name}.yaml")
                report.write(path, "html,pdf,json,markdown,fragment,csv")
        return path

    return folder


def pytest_collection_finish():
    gc.freeze()  # the oracles' libraries hold so many objects that each collection is slow
    gc.set_threshold(COLLECT_AFTER)


@pytest.fixture
def clean():
    """A table with every ordinary kind of column."""
    frame = scored(120, 0.3, region=np.array(["Zürich", "north east", "NA"])[np.arange(120) % 3])
    return frame.with_columns(
        frame["score"].round(4), truth=np.where(frame["truth"], "fraud", "ok")
    )


@pytest.fixture
def cli(capsys):
    """Runs the command in this process: (exit status, output, errors)."""
    from reportgen.cli import app

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            app([str(argument) for argument in arguments], prog_name="reportgen")
        return (stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def python():
    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            capture_output=True,
            text=True,
            env=os.environ | environment,
        )

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = outside_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
