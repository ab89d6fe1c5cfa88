"""Measure how often each 95% interval holds the true value, and write docs/coverage*.md."""

import sys
import zlib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from benchmarks import textbook
from benchmarks.kinds import Abstaining, Rated, RatedInPart, Tagged
from benchmarks.pages import table, verdict
from benchmarks.populations import DEPLOYED, TenClasses, TwoClasses
from reportgen.analysis.comparison import compare
from reportgen.metrics import METRICS, MOVING, counts
from reportgen.results import Task

RUNS, LARGE_RUNS, KIND_RUNS = 250, 100, 500
LARGE = 100_000  # rows
NOMINAL, FLOOR, AVERAGE = 0.95, 0.92, (0.94, 0.97)
FEWEST_DEFINED = 0.25  # an interval given in fewer runs than this share is not scored there
SHORT_RISK = 0.01  # of calling an interval short that does reach the floor
ROUNDING = 1e-9


class Coverage(NamedTuple):
    covered: int
    runs: int

    @property
    def share(self):
        return self.covered / self.runs

    @property
    def noise(self):
        """How far chance moves the share, 19 times in 20, if the interval covers as it says."""
        return textbook.Z * np.sqrt(NOMINAL * (1 - NOMINAL) / self.runs)

    @property
    def chance_below_floor(self):
        """How often so many runs put an interval that covers as it says below the floor."""
        return binom.cdf(np.ceil(FLOOR * self.runs - ROUNDING) - 1, self.runs, NOMINAL)

    def is_clearly_short(self, risk=SHORT_RISK):
        """Whether an interval that reaches the floor would do so badly less often than `risk`."""
        return binom.cdf(self.covered, self.runs, FLOOR) < risk


def holds(low, high, truth):
    return bool(low - ROUNDING <= truth <= high + ROUNDING)


@dataclass(frozen=True)
class Setting:
    rows: int
    population: TwoClasses | TenClasses | Rated | Tagged | Abstaining | RatedInPart

    @property
    def runs(self):
        if not isinstance(self.population, TwoClasses | TenClasses):
            return KIND_RUNS
        return LARGE_RUNS if self.rows >= LARGE else RUNS

    def __str__(self):
        return f"{self.rows:,} rows, {self.population}"


def settings():
    """Every setting expects at least ten cases of its rarest class."""
    simple = [
        (100, 0.1),
        (100, 0.5),
        (1000, 0.01),
        (1000, 0.2),
        (2000, 0.005),
        (10_000, 0.02),
        (100_000, 0.005),
        (100_000, 0.5),
    ]
    others = [(100, 0.1), (1000, 0.02), (1000, 0.5), (10_000, 0.05)]
    found = [
        Setting(rows, TwoClasses(prevalence, separation, design, overconfidence))
        for design, sizes in (("simple", simple), ("weighted", others), ("clustered", others))
        for rows, prevalence in sizes
        for separation, overconfidence in ((0.6, 1), (2, 1.3), (4.5, 1))
    ]
    several = [
        (100, 0.1, "simple"),
        (1000, 0.1, "simple"),
        (2000, 0.005, "simple"),
        (10_000, 0.02, "simple"),
        (1000, 0.05, "weighted"),
        (1000, 0.05, "clustered"),
    ]
    found += [
        Setting(rows, TenClasses(rarest, separation, design))
        for rows, rarest, design in several
        for separation in (0.8, 2.2, 4.5)
    ]
    return [*found, Setting(100_000, TenClasses(0.005, 2.2))]


def settings_of_other_kinds():
    even, stars, marks = (0.2,) * 5, (0.1, 0.05, 0.1, 0.2, 0.55), (0.05, *(0.1125,) * 8, 0.05)
    designs = [(1000, "simple"), (1000, "weighted"), (1000, "clustered")]
    ratings = [(50, even, "simple"), (200, stars, "simple"), (200, marks, "simple")]
    ratings += [(rows, stars, design) for rows, design in (*designs, (10_000, "simple"))]
    tags = [(100, 5, 0.1, "simple"), (500, 28, 0.02, "simple"), (1000, 20, 0.01, "simple")]
    tags += [(500, 60, 0.02, "simple"), *((rows, 12, 0.03, design) for rows, design in designs)]
    answers = [(100, (0.5, 0.5), "simple"), (100, (0.4, 0.3, 0.2, 0.1), "simple")]
    answers += [(n, mix, design) for n, design in designs for mix in ((0.95, 0.05), stars)]
    return [
        *(Setting(n, Rated(mix, noise, by)) for n, mix, by in ratings for noise in (0.15, 0.6, 2)),
        *(Setting(n, Tagged(k, rare, s, by)) for n, k, rare, by in tags for s in (1.2, 2.5, 4.5)),
        *(Setting(n, Abstaining(mix, s, by)) for n, mix, by in answers for s in (0.02, 0.3)),
        *(
            Setting(n, RatedInPart(Rated(stars, noise, by), share))
            for n, by in ((200, "simple"), *designs)
            for noise, share in ((0.15, 0.02), (0.6, 0.3))
        ),
    ]


def _estimates(first, rivals, known):
    found = first.metrics(known)
    if first.task is Task.BINARY:
        moving = map(METRICS.get, MOVING)
        projected = counts.estimate(moving, first.table, first.level, prevalence=DEPLOYED)
        found |= {f"{i} in deployment": e for i, e in projected.items()}
    for rival in rivals:
        _, comparisons = compare({"a": first, "b": rival}, None, [*map(str, range(first.classes))])
        found |= {f"difference in {c.metric}": c.difference for c in comparisons}
    return found


def measure(setting, runs):
    """The Coverage of each of our intervals, and that of the textbook ones that apply."""
    random = np.random.default_rng(zlib.crc32(str(setting).encode()))
    resampling = np.random.default_rng(0)
    population, ours, published = setting.population, defaultdict(list), defaultdict(list)
    for _ in range(runs):
        first, *rivals = population.evaluations(setting.rows, random)
        estimates = _estimates(first, rivals, population.truth)
        for name, e in estimates.items():
            if e.defined and name in population.truth:
                ours[name].append(holds(e.low, e.high, population.truth[name]))
        if isinstance(population, TwoClasses):
            few = setting.rows * population.prevalence <= textbook.MOST_POSITIVES
            found = textbook.intervals(first.sample, estimates, resampling, bootstrap=few)
            for name, ends in found.items():
                published[name].append(holds(*ends, population.truth[name]))
    return tuple(
        {
            name: Coverage(sum(held), len(held))
            for name, held in outcomes.items()
            if len(held) >= FEWEST_DEFINED * runs
        }
        for outcomes in (ours, published)
    )


def _by_interval(measured, kind):
    """For each interval, its share and the setting's name in every setting of one kind."""
    found = defaultdict(list)
    for setting, (ours, _) in measured.items():
        if isinstance(setting.population, kind):
            for name, coverage in ours.items():
                found[name].append((coverage.share, str(setting)))
    return found


def _mean(found):
    return np.mean([share for share, _ in found])


def _intervals_table(by_interval):
    rows = [
        [f"`{name}`", f"{_mean(found):.1%}", f"{min(found)[0]:.1%}", min(found)[1]]
        for name, found in by_interval.items()
    ]
    return table(["Interval", "Mean", "Lowest", "Where lowest"], rows)


def _targets_table(results, means):
    below, by_chance = (
        sum(c.share < FLOOR for c in results),
        sum(c.chance_below_floor for c in results),
    )
    clearly = sum(c.is_clearly_short() for c in results)
    overall, (low, high) = np.mean([c.share for c in results]), AVERAGE
    rows = [
        [
            f"No more results below {FLOOR:.0%} than chance alone gives",
            f"{below} of {len(results):,}, against {by_chance:.0f}; "
            f"lowest {min(c.share for c in results):.1%}",
            verdict(below <= by_chance),
        ],
        [f"No result clearly below {FLOOR:.0%}", clearly or "none", verdict(not clearly)],
        [
            f"Coverage of {low:.0%} to {high:.0%} on average",
            f"{overall:.1%}",
            verdict(low <= overall <= high),
        ],
        [
            "The same for each interval's own average",
            f"{min(means):.1%} to {max(means):.1%}; {sum(m > high for m in means)} of "
            f"{len(means)} above",
            verdict(low <= min(means) and max(means) <= high),
        ],
    ]
    return table(["Target", "Measured", "Result"], rows)


def _textbook_table(measured):
    rows = []
    for name, source in textbook.SOURCES.items():
        pairs = [(a[name].share, b[name].share) for a, b in measured.values() if name in b]
        cells = (f"{np.mean(own):.1%}, {min(own):.1%}" for own in zip(*pairs, strict=True))
        rows.append([f"`{name}`", source, *cells])
    return table(["Metric", "Textbook interval", "Ours: mean, lowest", "Textbook: the same"], rows)


def _summary(measured, kinds):
    """The table of targets, and a section for each kind of population."""
    found = {title: _by_interval(measured, kind) for title, kind in kinds.items()}
    results = [coverage for ours, _ in measured.values() for coverage in ours.values()]
    means = [_mean(each) for own in found.values() for each in own.values()]
    sections = (f"## {title}\n\n{_intervals_table(own)}" for title, own in found.items())
    return _targets_table(results, means), "\n\n".join(sections)


def page(measured):
    """`measured` has what `measure` gave for each setting."""
    targets, tables = _summary(measured, {"Two classes": TwoClasses, "Ten classes": TenClasses})
    sizes, full = [setting.rows for setting in measured], Coverage(RUNS, RUNS)
    return f"""# Coverage of 95% intervals

Written by `make coverage`. All data is simulated and seeded; `tests/test_study.py` runs a small
version. [Methods](methods.md) has the formulas.

{targets}

A result is one interval in one setting. A setting has {RUNS} runs, or {LARGE_RUNS} if it has
{LARGE:,} rows, and none is run again. {RUNS} runs leave {100 * full.noise:.1f} points of noise
either way, so one result cannot show that an interval reaches {FLOOR:.0%}: one that covers exactly
{NOMINAL:.0%} comes out below that in {full.chance_below_floor:.1%} of results. The first target
counts on that rate. Results in a setting share their samples, so low ones come in groups. A result
is clearly below if an interval that covers {FLOOR:.0%} would do so badly less than one time in
{1 / SHORT_RISK:.0f}.

There are {len(measured)} settings: {min(sizes):,} to {max(sizes):,} rows; 0.5% to 50% positive,
with at least ten expected in the rarest class; simple, weighted and clustered samples (five rows a
cluster, correlation 0.4). Separation is the distance between the classes' evidence in standard
deviations: for two classes, 0.6, 2 and 4.5 give a ROC AUC of 0.66, 0.92 and 0.999. True values come
from scikit-learn and statsmodels on the whole population. Runs in which a metric is undefined are
left out, and so is a setting where that is over {1 - FEWEST_DEFINED:.0%} of them. The methods'
constants were chosen on these same kinds of population.

## Beside the textbook

The same samples, in the settings with two classes and no weights or clusters. The textbook
intervals do well until errors are few, as they are for a strong model or a rare class.

{_textbook_table(measured)}

{tables}
"""


def page_of_other_kinds(measured):
    kinds = {
        "Ordered classes": Rated,
        "Several labels a case": Tagged,
        "All cases": Abstaining,
        "All cases, in order": RatedInPart,
    }
    targets, tables = _summary(measured, kinds)
    return f"""# Coverage for ratings, labels and missing answers

Written by `make coverage`, in the same way as [the page on one label a case](coverage.md), which
says how to read the targets. All data is simulated and seeded.

{targets}

There are {len(measured)} settings of {KIND_RUNS} runs: simple, weighted and clustered samples that
expect at least ten cases of the rarest class or label. Ratings have 5 or 10 steps, cut from a
number that the model sees with noise of 0.15 to 2 standard deviations, and one in a hundred is a
guess. Cases with several labels have 5 to 60 to choose from; a case's labels go together, and so
do its mistakes. Where answers can be missing, about 2% or 30% are. True values come from
scikit-learn on the whole population. The methods' constants were chosen on these same populations.

{tables}
"""


PAGES = {
    "coverage": (settings, page),
    "coverage-kinds": (settings_of_other_kinds, page_of_other_kinds),
}


def main():
    """The arguments name the pages to write. Default: all."""
    for name in sys.argv[1:] or PAGES:
        listed, written = PAGES[name]
        with ProcessPoolExecutor() as pool:
            jobs = {setting: pool.submit(measure, setting, setting.runs) for setting in listed()}
            measured = {setting: job.result() for setting, job in jobs.items()}
        (Path(__file__).parents[1] / f"docs/{name}.md").write_text(written(measured), "utf-8")


if __name__ == "__main__":
    main()
