"""Time whole processes side by side, and write docs/speed.md. Linux only."""

import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl

from benchmarks import workloads
from benchmarks.pages import hardware, table, verdict
from benchmarks.timing import medians, once
from benchmarks.workloads import ROOT, WORK

PEERS = {
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "sklearn": ["pandas", "scikit-learn"],
    "spark": ["pyspark"],
}
RUNS, LONG_RUNS = 9, 3
WITH_PDF = "html,pdf,json"
LABEL_FORMS = {
    "lists": "lists in CSV",
    "csv": "a 0/1 and a score for each label, in CSV",
    "parquet": "the same in Parquet",
}
OUT = WORK / "out"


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


def last_model():
    return json.loads((OUT / "results.json").read_text())["models"][0]


def at_least(target, found, limit, unit="times"):
    return [f"{target}: at least {limit} {unit}", f"{found:.2f} {unit}", verdict(found >= limit)]


def at_most(target, found, limit, unit="times"):
    return [f"{target}: at most {limit} {unit}", f"{found:.2f} {unit}", verdict(found <= limit)]


def against_peers():
    rows, targets = [], []
    for count, factor in ((10**5, 4), (10**6, 6), (10**7, 20)):
        path = workloads.standard(count)
        spec = workloads.spec(path)
        evidently, script, floor, with_pdf, own = medians(
            peer("evidently", path, WORK / "evidently.html"),
            peer("sklearn", path),
            [sys.executable, "-P", ROOT / "benchmarks/polars_script.py", path],
            ours(spec, WITH_PDF),
            ours(spec),
            runs=LONG_RUNS if count > 10**5 else RUNS,
        )
        rows.append([f"{count:,}", own, with_pdf, evidently, script, floor])
        against = f"{count:,} rows, speed against Evidently"
        targets.append(at_least(against, evidently.seconds / own.seconds, factor))
        if count == 10**5:
            targets.append(
                at_least("The same with the PDF", evidently.seconds / with_pdf.seconds, 2)
            )
    most = f"{count:,} rows"
    targets += [
        at_least(f"{most}, speed against the scikit-learn script", script.seconds / own.seconds, 3),
        at_most(f"{most}, time against the polars script", own.seconds / floor.seconds, 2.5),
        at_most(f"{most}, memory", own.gigabytes, 0.7, "GB"),
    ]
    header = [
        "Rows",
        "reportgen",
        "With the PDF",
        "Evidently",
        "scikit-learn script",
        "polars script",
    ]
    return table(header, rows), targets


def growth():
    rows, targets = [], []

    def pair(work, specs, formats="html,json", limit=None):
        small, large = medians(*(ours(spec, formats) for spec in specs), runs=LONG_RUNS)
        rows.append([work, small, large])
        if limit:
            targets.append(at_most(f"{work}, time", large.seconds / small.seconds, limit))
        return small, large

    for cases in (10**5, 10**6):
        specs = [workloads.with_models(n, cases) for n in (5, 50)]
        pair(f"5 and 50 models, {cases:,} rows, with the PDF", specs, WITH_PDF, 4)
    specs = [workloads.with_slices(n) for n in (100, 1000)]
    pair("100 and 1,000 groups, 1,000,000 rows, with the PDF", specs, WITH_PDF, 3)
    specs = [workloads.with_classes(n) for n in (100, 1000)]
    pair("100 and 1,000 classes with scores, 20,000 rows, with the PDF", specs, WITH_PDF, 3)
    specs = [workloads.with_features(n, 10**5) for n in (20, 200)]
    pair("20 and 200 features, 100,000 rows", specs, limit=10)
    specs = [workloads.with_features(50, segments=wanted) for wanted in (False, True)]
    pair("Without and with the search for segments, 50 features, 1,000,000 rows", specs, limit=2)
    specs = [workloads.spec(workloads.standard(n, "parquet")) for n in (10**7, 10**8)]
    _, large = pair("10 and 100 million rows of Parquet", specs, limit=12)
    targets.append(at_most("100 million rows, memory", large.gigabytes, 6, "GB"))
    specs = [workloads.with_unused_columns(n) for n in (0, 200)]
    small, large = pair("0 and 200 unused columns, 1,000,000 rows", specs)
    more = large.gigabytes - small.gigabytes
    targets.append(at_most("200 unused columns, more memory", more, 0.1, "GB"))
    return table(["Work", "Smaller", "Larger"], rows), targets


def heavy_files():
    (records,) = medians(ours(workloads.spec(workloads.standard(10**6, "json"))), runs=LONG_RUNS)
    tagged = medians(*(ours(workloads.with_labels(form)) for form in LABEL_FORMS), runs=1)
    labels = "1,000 labels on 100,000 cases"
    rows = [
        ["1,000,000 records in a `.json` file", records],
        *(
            [f"{labels}: {form}", own]
            for form, own in zip(LABEL_FORMS.values(), tagged, strict=True)
        ),
    ]
    return table(["Work", "Time, memory"], rows), [
        at_most("1,000,000 rows of `.json`, memory", records.gigabytes, 0.5, "GB"),
        at_most(f"{labels}, memory", max(own.gigabytes for own in tagged), 2, "GB"),
    ]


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
    (peers, first), (scaling, second), (heavy, third) = against_peers(), growth(), heavy_files()
    (ROOT / "docs/speed.md").write_text(f"""# Speed

Written by `make bench`, on {hardware()}.

Each time is the median wall time of a whole program, with its fastest and slowest run: {RUNS} runs
against the peers at 100,000 rows, one for the labels, and otherwise {LONG_RUNS}. The programs take
turns, and bytecode is compiled. Memory is the sum of the peaks of a program's processes. reportgen
writes HTML and JSON unless the PDF is named, and replaces the report of the run before.

## Targets

{table(["Target", "Measured", "Result"], first + second + third)}

## Against peers

The work is one simulated CSV file (id, 0/1 truth with 1% positive, a score with 8 decimals, a
four-valued region) and one model. reportgen makes every metric, interval, chart and check, with
region as a slice, and hashes the file. Evidently 0.7.23 saves its `ClassificationPreset` as HTML.
One script prints seven scikit-learn results, and the other only reads two columns with polars,
sorts them and computes the ROC AUC. Each peer library has its own environment. Evidently's time at
ten million rows varies much from machine to machine, so take that ratio as rough.

{peers}

## Growth

{scaling}

{heavy}

## Where the time goes

Most of a small build is spent importing libraries. So with two cores or more, `reportgen build`
loads those that draw in a second process while it reads the data, and that process then sets the
pages. It takes 0.1 GB, and more for a long PDF. The output is the same on any number of cores.

The PDF's time is WeasyPrint's, and is over half of a small default build. It uses one core, and
cannot start until the results are known. It depends on the pages and not on the rows; that is one
reason why a PDF [prints at most 200 rows of a table](reading.md#the-sections).

In large files, reading takes about half of the time, as text is checked block by block before
polars parses it. Sorting and the calibration fits take most of the rest. A block with stray quotes,
padding or blank lines goes through Python's strict reader, which is many times slower.

Each model's rows are analysed in full, so with many rows the time grows with the number of models.
Every pair of models is compared too, unless there is a `champion`.

## Aggregated input

{aggregated()}
""")


if __name__ == "__main__":
    main()
