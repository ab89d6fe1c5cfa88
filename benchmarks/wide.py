"""Measure the builds with many labels and many features, and write docs/speed-wide.md."""

from benchmarks import workloads
from benchmarks.pages import hardware, table, verdict
from benchmarks.speed import medians, ours

RUNS = 3
FORMS = {
    "lists": "lists in CSV",
    "csv": "a 0/1 and a score for each label, in CSV",
    "parquet": "the same in Parquet",
}


def main():
    tagged = medians(*(ours(workloads.with_labels(form)) for form in FORMS), runs=1)
    specs = (workloads.with_features(segments=wanted) for wanted in (False, True))
    without, searched = medians(*map(ours, specs), runs=RUNS)
    memory, ratio = max(own.gigabytes for own in tagged), searched.seconds / without.seconds
    targets = [
        ["1,000 labels on 100,000 cases: in 2 GB", f"{memory:.2f} GB", verdict(memory <= 2)],
        [
            "The search for segments: at most twice the time",
            f"{ratio:.2f} times",
            verdict(ratio <= 2),
        ],
    ]
    rows = [
        *(
            [f"1,000 labels on 100,000 cases: {form}", own]
            for form, own in zip(FORMS.values(), tagged, strict=True)
        ),
        ["A million rows with 50 features, and `segments: false`", without],
        ["The same, with the search", searched],
    ]
    (workloads.ROOT / "docs/speed-wide.md").write_text(f"""# Many labels, and many features

Written by `make bench`, on {hardware()}.

Each figure is the wall time and peak memory of a whole process that builds HTML and JSON from
simulated data: one run for the labels, and the median of {RUNS} for the features.

{table(["Target", "Measured", "Result"], targets)}

{table(["Work", "Time, memory"], rows)}
""")


if __name__ == "__main__":
    main()
