"""The library leaves no global state behind, and is safe in threads."""

import json
from pathlib import Path

from tests.support import scored, write

# A process of its own, so that the threads race for the imports too.
HOST = """
import csv, json, logging, os, random, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import matplotlib, numpy
import polars  # sets variables of its own as it is imported
from PIL import ImageFile
import reportgen

def settings():
    loggers = map(logging.getLogger, ["", "weasyprint", "pypdf", "fontTools", "matplotlib"])
    return {
        "environment": dict(os.environ),
        "streams": [id(sys.stdout), id(sys.stderr)],
        "rcParams": repr(dict.items(matplotlib.rcParams)),
        "logging": [(log.level, log.propagate, log.disabled) for log in loggers],
        "csv": csv.field_size_limit(),
    }

def state():
    return settings() | {
        "warnings": repr(warnings.filters),
        "handlers": repr([logging.getLogger(n).handlers for n in ("", "weasyprint", "pypdf")]),
        "numpy": [numpy.geterr(), numpy.get_printoptions(), repr(numpy.random.get_state())],
        "random": random.getstate(),
        "Pillow": ImageFile.LOAD_TRUNCATED_IMAGES,
    }

def job(folder, n):
    spec = {"title": f"T{n}", "models": [{"file": f"{n}.csv"}], "date": f"200{n}-01-01"}
    report = reportgen.build(spec | {"sections": ["confusion", "performance"]})
    written = report.write(f"{folder}/{n}", "html,pdf,json,markdown")
    reportgen.load(written[1])

def differing(before, after):
    return {name for name in before if before[name] != after[name]}

first, changed = state(), set()
with ThreadPoolExecutor(3) as pool:
    jobs = [pool.submit(job, "many", n) for n in range(3)]
    watched = settings()
    while not all(j.done() for j in jobs):
        changed |= differing(watched, settings()) - {"csv"}
        threading.Event().wait(0.02)
    [j.result() for j in jobs]
# Importing scipy and WeasyPrint adds filters and a null handler of their own.
changed |= differing(first, state()) - {"warnings", "handlers"}
imported = state()
for n in range(3):
    job("one", n)
print(json.dumps(sorted(changed | differing(imported, state()))))
"""


def test_threads_write_what_one_thread_does_and_change_no_setting(python, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    for n in range(3):
        scored(300, seed=n).write_csv(f"{n}.csv")
    done = python(write("host.py", HOST))
    assert (done.returncode, done.stderr) == (0, "")
    many, one = (
        {p.relative_to(top): p.read_bytes() for p in Path(top).rglob("*.*")}
        for top in ("many", "one")
    )
    assert len(one) > 12
    assert [path for path in one if many[path] != one[path]] == []
    assert json.loads(done.stdout) == []


FIRST_SPECS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from reportgen import pipeline
from reportgen.spec.model import Spec

assert Spec.__pydantic_complete__  # a thread can meet the parent's validator while it is built
sys.setswitchinterval(1e-6)
spec = {"models": [{"counts": {"tp": 1, "fn": 2, "fp": 3, "tn": 4}}], "columns": {"truth": "y"}}
with ThreadPoolExecutor(16) as pool:
    print({loaded.spec.models[0].counts.tn for loaded in pool.map(pipeline.load_spec, [spec] * 64)})
"""


def test_threads_may_all_read_their_first_spec_at_once(python):
    done = python("-c", FIRST_SPECS)
    assert (done.stdout, done.stderr) == ("{4}\n", "")
