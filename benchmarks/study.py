"""Run the simulation study on all cores, and write docs/study.md."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks import changes, faults, segments
from benchmarks.pages import table, verdict

SOUND_RUNS, MILLION_RUNS, FAULT_RUNS = 100, 40, 100
FALSE_ALARMS, DETECTION = 0.05, 0.95
GATE_RUNS, FALSE_PASSES = 600, 0.04
SEGMENT_RUNS, SEGMENTS_FOUND = 30, 0.9
LOSSES = (0, changes.MARGIN, 2 * changes.MARGIN)


def _sound(name):
    return faults.false_alarms(name, MILLION_RUNS if "1,000,000" in name else SOUND_RUNS)


def _fault(position):
    return faults.detection(faults.FAULTS[position], FAULT_RUNS)


def _segments(model):
    """The share of sound reports that get the warning, and of runs that find each planted one."""
    planted = segments.PLANTED if model in segments.PLANTED_IN else ()
    found = [segments.found_rate(model, name, SEGMENT_RUNS) for name in planted]
    return segments.alarm_rate(model, SOUND_RUNS), found


def _segment_row(model, rates):
    alarms, found = rates
    return [model, f"{alarms:.0%}", *([f"{s:.0%}" for s in found] or ["–"] * len(segments.PLANTED))]


def _gate(setting):
    """For each loss, the share of runs that pass on the estimate and on the bound."""
    return [setting.pass_rates(loss, GATE_RUNS) for loss in LOSSES]


def _gate_row(setting, rates):
    unchanged, at_the_margin, beyond = rates
    errors = np.column_stack([1 - unchanged, at_the_margin, beyond])
    return [setting, *(f"{share:.1%}" for share in errors.ravel())]


def main():
    with ProcessPoolExecutor() as pool:
        jobs = (pool.map(_sound, faults.SOUND), pool.map(_fault, range(len(faults.FAULTS))))
        alarms, detected, gated = map(list, (*jobs, pool.map(_gate, changes.GATE_SETTINGS)))
        searched = list(pool.map(_segments, segments.SOUND))
    elsewhere = (np.mean(["weak-segment" in checks for checks in runs]) for runs in alarms)
    segment_alarms = max(*elsewhere, *(share for share, _ in searched))
    segments_found = min(share for _, found in searched for share in found)
    false_passes = max(at_the_margin[1] for _, at_the_margin, _ in gated)
    rates = [np.mean([bool(checks) for checks in runs]) for runs in alarms]
    targets = [
        [
            f"At most {FALSE_ALARMS:.0%} of sound reports carry a warning",
            f"highest {max(rates):.1%}",
            verdict(max(rates) <= FALSE_ALARMS),
        ],
        [
            f"Each fault is named in at least {DETECTION:.0%} of runs",
            f"lowest {min(detected):.0%}",
            verdict(min(detected) >= DETECTION),
        ],
        [
            f"A gate on the bound passes a loss of its margin in at most {FALSE_PASSES:.0%}",
            f"highest {false_passes:.1%}",
            verdict(false_passes <= FALSE_PASSES),
        ],
        [
            f"At most {FALSE_ALARMS:.0%} of sound reports get `weak-segment`",
            f"highest {segment_alarms:.0%}",
            verdict(segment_alarms <= FALSE_ALARMS),
        ],
        [
            f"Each planted segment is found in at least {SEGMENTS_FOUND:.0%} of runs",
            f"lowest {segments_found:.0%}",
            verdict(segments_found >= SEGMENTS_FOUND),
        ],
    ]
    sound = [
        [
            name,
            len(runs),
            f"{rate:.1%}",
            ", ".join(sorted(Counter(c for checks in runs for c in checks))) or "none",
        ]
        for name, runs, rate in zip(faults.SOUND, alarms, rates, strict=True)
    ]
    found = [
        [f"`{fault.check}`", fault.size, f"{share:.0%}"]
        for fault, share in zip(faults.FAULTS, detected, strict=True)
    ]
    segment_header = [
        "Model",
        "Sound, and warned",
        *(f"Found: {name}" for name in segments.PLANTED),
    ]
    errors = ("fails with no loss", "passes a loss of 3", "passes a loss of 6")
    gate_header = ["Against", *(f"{use} {e}" for use in ("Estimate", "Bound") for e in errors)]
    (Path(__file__).parents[1] / "docs/study.md").write_text(f"""# Simulation study

Written by `make study`. All data is simulated and seeded; `tests/test_study.py` runs a small
version. The intervals have [their own page](coverage.md).

{table(["Target", "Measured", "Result"], targets)}

## False alarms

Whole reports on calibrated models with no fault. The two-model reports have slices, dates,
features, training data, costs and population shares, so nearly every check runs. Any finding above
a note counts. In the million rows, recall differs by about a point between groups and prevalence
by a twentieth between periods: significant, and of no consequence.

{table(["Data", "Reports", "With a warning", "From"], sound)}

## Detection

{FAULT_RUNS} reports for each fault, on 10,000 rows with 10% positive and a ROC AUC of 0.92 unless
stated. The check must give more than a note. For drift, naming another cause counts as a miss.

{table(["Check", "Planted fault", "Named"], found)}

## Segments

Each report has {segments.ROWS:,} cases and 20 features, of which five are the model's inputs. The
model is the best possible one, so some cases are much harder than others, and none is served worse.
A planted segment holds 5% of the cases, and in {segments.SPOILT:.0%} of those each class gets the
output that was meant for the next. It is found if, of the cases that meet either it or a reported
rule, {segments.OVERLAP:.0%} meet both. There are {SOUND_RUNS} sound reports for each model, and
{SEGMENT_RUNS} for each planted segment.

{table(segment_header, map(_segment_row, segments.SOUND, searched))}

The last column is the hard one. From labels alone, a segment on an input cannot be told from
cases that are only hard, so it is [left open](errors.md#what-the-errors-have-in-common). With
scores it can be missed where its cases are easy ones: even with the fault, it then has few more
mistakes than the rest.

## Change gates

The gate is `{{metric: recall, against: …, worse_by: 3%}}`, on the estimate and with `use: bound`.
Recall is 80% before, and then 0, 3 or 6 points lower. A challenger's evidence on a case correlates
{changes.AGREEMENT} with the champion's; the last review has other cases. Each figure is of
{GATE_RUNS} runs. At a loss of exactly the margin, the estimate should pass half the time and the
bound 2.5%; the target allows for the noise of so many runs.

{table(gate_header, map(_gate_row, changes.GATE_SETTINGS, gated))}

With few positives the estimate errs both ways, and the bound fails most sound releases: it passes
only what the test can show to be no worse.
""")


if __name__ == "__main__":
    main()
