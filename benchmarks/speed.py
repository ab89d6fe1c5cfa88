"""Time whole processes side by side, and write docs/speed.md. Linux only."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks import workloads
from benchmarks.pages import hardware, table, verdict
from benchmarks.workloads import ROOT, WORK

PEERS = {
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "sklearn": ["pandas", "scikit-learn"],
    "spark": ["pyspark"],
}
RUNS, LONG_RUNS = 5, 3
OUT = WORK / "out"


class Timing(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def peer(name, *arguments):
    python = WORK / name / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        # pip compiles bytecode as it installs.
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
    return [python, ROOT / f"benchmarks/{name}_script.py", *arguments]


def ours(spec, formats="html,json"):
    return [
        Path(sys.executable).with_name("reportgen"),
        "build",
        spec,
        "--format",
        formats,
        "--out",
        OUT,
        "--quiet",
    ]


def once(command):
    """Through GNU time, since a child of this process would start with its peak memory."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", usage.name, *command],
            capture_output=True,
            text=True,
            env=os.environ | {"DO_NOT_TRACK": "1", "SPARK_LOCAL_IP": "127.0.0.1"},
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
        return Timing(seconds, int(usage.read()) * 1024 / 1e9)


def medians(*commands, runs=RUNS):
    """The commands take turns, so that a slow spell on the machine hits all alike."""
    rounds = [[once(command) for command in commands] for _ in range(runs)]
    found = [
        Timing(*map(statistics.median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)
    ]
    print(*found, sep=" | ", flush=True)
    return found


def last_model():
    return json.loads((OUT / "results.json").read_text())["models"][0]


def against_peers():
    rows, targets = [], []
    for count, factor in ((10**5, 2.5), (10**6, 5), (10**7, 12)):
        path = workloads.standard(count)
        spec = workloads.spec(path)
        evidently, script, with_pdf, own = medians(
            peer("evidently", path, WORK / "evidently.html"),
            peer("sklearn", path),
            ours(spec, "html,json,pdf"),
            ours(spec),
            runs=LONG_RUNS if count > 10**5 else RUNS,
        )
        rows.append(
            [
                f"{count:,}",
                own,
                with_pdf,
                evidently,
                script,
                f"{(OUT / 'report.html').stat().st_size / 1000:.0f} kB",
            ]
        )
        ratio = evidently.seconds / own.seconds
        targets.append(
            [
                f"{count:,} rows: {factor} times as fast as Evidently",
                f"{ratio:.1f} times",
                verdict(ratio >= factor),
            ]
        )
        if count == 10**5:
            targets.append(
                [
                    "100,000 rows with the PDF: no slower than Evidently",
                    f"{evidently.seconds / with_pdf.seconds:.2f} times as fast",
                    verdict(with_pdf.seconds <= evidently.seconds),
                ]
            )
    ratio = script.seconds / own.seconds
    targets.append(
        [
            "10,000,000 rows: 3 times as fast as the script",
            f"{ratio:.1f} times",
            verdict(ratio >= 3),
        ]
    )
    targets.append(
        ["10,000,000 rows: in 1.2 GB", f"{own.gigabytes:.2f} GB", verdict(own.gigabytes <= 1.2)]
    )
    return table(
        [
            "Rows",
            "reportgen, HTML + JSON",
            "With the PDF",
            "Evidently",
            "scikit-learn script",
            "HTML size",
        ],
        rows,
    ), targets


def growth():
    cases = {
        "10 and 100 million rows of Parquet": [
            workloads.spec(workloads.standard(n, "parquet")) for n in (10**7, 10**8)
        ],
        "2 and 20 models in one file, a million rows": [workloads.with_models(n) for n in (2, 20)],
        "20 and 200 slice values, a million rows": [workloads.with_slices(n) for n in (20, 200)],
        "100 and 1,000 classes with scores, 20,000 rows": [
            workloads.with_classes(n) for n in (100, 1000)
        ],
        "0 and 200 unused columns, a million rows": [
            workloads.with_unused_columns(n) for n in (0, 200)
        ],
    }
    found = {name: medians(*map(ours, specs), runs=LONG_RUNS) for name, specs in cases.items()}
    ratios = {name: large.seconds / small.seconds for name, (small, large) in found.items()}
    rows, *tenfold, unused = found
    extra = found[unused][1].gigabytes - found[unused][0].gigabytes
    targets = [
        [
            "100 million rows: at most 12 times the time of 10 million",
            f"{ratios[rows]:.1f} times",
            verdict(ratios[rows] <= 12),
        ],
        [
            "100 million rows: in 6 GB",
            f"{found[rows][1].gigabytes:.2f} GB",
            verdict(found[rows][1].gigabytes <= 6),
        ],
        *(
            [
                f"{name}: at most 10 times the time",
                f"{ratios[name]:.1f} times",
                verdict(ratios[name] <= 10),
            ]
            for name in tenfold
        ),
        ["200 unused columns: under 0.1 GB more", f"{extra:+.2f} GB", verdict(extra < 0.1)],
    ]
    return table(
        ["Work", "Smaller", "Larger"], [[name, *pair] for name, pair in found.items()]
    ), targets


def aggregated():
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/scale.md").read_text(), re.DOTALL)[1]
    path, parts, huge = workloads.standard(10**7), WORK / "spark-parts", WORK / "ten-billion.csv"
    spark = once(peer("spark", path, query, parts))
    grouped = pl.read_csv(parts / "*.csv")
    grouped.with_columns(pl.col("count") * 1000).write_csv(huge)
    rows = []
    for name, source in (
        ("Every row", path),
        (f"Spark's {grouped.height:,} grouped rows", parts),
        ("The same, each count times 1,000", huge),
    ):
        (timing,), found = medians(ours(workloads.spec(source)), runs=LONG_RUNS), last_model()
        rows.append(
            [
                name,
                f"{found['rows']:,}",
                timing,
                *(
                    f"{found['metrics'][i]['value']:.6f}"
                    for i in ("recall", "precision", "roc_auc", "average_precision", "log_loss")
                ),
            ]
        )
    header = [
        "Input",
        "Cases",
        "Time, memory",
        "Recall",
        "Precision",
        "ROC AUC",
        "Average precision",
        "Log loss",
    ]
    return (
        "The query in [Beyond one machine](scale.md), run once on local PySpark, took "
        f"{spark.seconds:.0f} s.\n\n{table(header, rows)}"
    )


def main():
    subprocess.run([sys.executable, "-m", "compileall", "-q", ROOT / "reportgen"], check=True)
    once(ours(workloads.spec(workloads.standard(10**5)), "html,pdf"))  # fills the font caches
    (peers, first), (scaling, second) = against_peers(), growth()
    (ROOT / "docs/speed.md").write_text(f"""# Speed

Written by `make bench`, on {hardware()}.

Each figure is the median wall time and peak memory of a whole process, over {LONG_RUNS} runs
({RUNS} at 100,000 rows), with the programs taking turns and bytecode compiled. The work is one
simulated CSV file (id, 0/1 truth with 1% positive, a score with 8 decimals, a four-valued region)
and one model. reportgen makes every metric, interval, chart and check, with region as a slice,
and hashes the file. Evidently 0.7.23 saves its `ClassificationPreset` as HTML. The script prints
seven scikit-learn results. Each peer has its own environment.
[Where the time goes](scale.md#where-the-time-goes).

## Targets

{table(["Target", "Measured", "Result"], first + second)}

## Against peers

{peers}

## Growth

{scaling}

## Aggregated input

{aggregated()}
""")


if __name__ == "__main__":
    main()
