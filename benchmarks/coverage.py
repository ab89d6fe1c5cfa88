"""How often each 95% interval holds the true value."""

import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.populations import DEPLOYED, TenClasses, TwoClasses
from reportgen.analysis.comparison import compare
from reportgen.analysis.evaluation import Evaluation
from reportgen.metrics import METRICS, MOVING, counts
from reportgen.stats.intervals import Level

FLOOR, AVERAGE = 0.92, (0.94, 0.97)
CLOSE = 0.94  # an interval that covers less than this gets more runs, so that noise does not decide
FEWEST_DEFINED = 0.25  # an interval given in fewer runs than this share is not scored there


@dataclass(frozen=True)
class Setting:
    rows: int
    population: TwoClasses | TenClasses

    def __str__(self):
        p = self.population
        mix = (
            f"{p.prevalence:.1%} positive"
            if isinstance(p, TwoClasses)
            else f"10 classes, rarest {p.rarest:.1%}"
        )
        return f"{self.rows:,} rows, {mix}, separation {p.separation}, {p.design}"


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


def _estimates(samples, level, only):
    binary = samples[0].score.ndim == 1
    first, *rival = (Evaluation.of(sample, 2 if binary else 10, level) for sample in samples)
    found = first.metrics(only)
    if binary and (only is None or any("deployment" in name for name in only)):
        projected = counts.estimate(
            map(METRICS.get, MOVING), first.table, level, prevalence=DEPLOYED
        )
        found |= {f"{i} in deployment": e for i, e in projected.items()}
    if binary and (only is None or any("difference" in name for name in only)):
        _, comparisons = compare({"a": first, "b": rival[0]}, None, ("0", "1"))
        found |= {f"difference in {c.metric}": c.difference for c in comparisons}
    return {name: e for name, e in found.items() if e.defined and (only is None or name in only)}


def measure(setting, runs, top_up):
    """For each interval, the shares of runs in which it lay below and above the truth."""
    random = np.random.default_rng(zlib.crc32(str(setting).encode()))
    truth, outcomes = setting.population.truth, defaultdict(list)

    def repeat(times, only):
        for _ in range(times):
            samples = setting.population.draw(setting.rows, random)
            for name, e in _estimates(samples, Level(), only).items():
                outcomes[name].append((e.high < truth[name] - 1e-9, e.low > truth[name] + 1e-9))

    repeat(runs, None)
    scored = [name for name, found in outcomes.items() if len(found) >= FEWEST_DEFINED * runs]
    if close := {name for name in scored if 1 - np.mean(outcomes[name], axis=0).sum() < CLOSE}:
        repeat(top_up, close)
    return {name: tuple(np.mean(outcomes[name], axis=0).tolist()) for name in scored}
