"""Folds and repeats: how much the metrics vary between them, and how they share their cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Sample, taken
from reportgen.results import Resampling, Spread
from reportgen.stats.arrays import Array, combine, groups, tally
from reportgen.stats.design import Design

ASSUMED_FOLDS = 5  # of the usual 5 and 10, the one that gives the wider interval
MOST_FOLDS = 10


@dataclass(frozen=True, kw_only=True)
class Runs:
    """The run of each row that two models share."""

    codes: Array  # from 0
    resampling: Resampling
    common: bool  # whether both models split the rows in this way
    are_passes: bool  # each run tests all the cases, or most of them
    has_subjects: bool  # the spec names clusters

    def take(self, rows: Array) -> "Runs":
        return replace(self, codes=self.codes[rows])

    def hold_every_class(self, evaluation: Evaluation) -> bool:
        """Strays aside, so that one odd label cannot change the method."""
        runs, k, judged = self.resampling.runs, evaluation.classes, evaluation.judged_classes
        if evaluation.sample.truth.ndim > 1:
            return True  # each run's averages are over the labels that it has
        if runs * len(judged) > len(self.codes):
            return False
        filled = tally(combine(self.codes, runs, evaluation.sample.truth, k), runs * k) > 0
        return bool(filled.reshape(runs, k)[:, judged].all())

    def values(self, evaluation: Evaluation, metrics: Sequence[str]) -> dict[str, Array]:
        """Each metric in each run, and NaN where it is undefined."""

        def value(run: Evaluation, metric: str) -> float:
            of_labels = run.value_of(metric)
            return run.metrics([metric])[metric].value if of_labels is None else of_labels

        each = (evaluation.of_rows(rows) for _, rows in groups(self.codes, self.resampling.runs))
        table = np.array([[value(run, metric) for metric in metrics] for run in each])
        return dict(zip(metrics, table.T, strict=True))

    def corrected(self, variance: float, *, apart: float) -> float:
        """The corrected test's variance, if each of k folds varies k times as much as a whole pass.

        `apart` is the variance under the design that `apart()` gives.
        """
        repeats, shared = self.resampling.repeats, self.resampling.test_to_training
        return max(repeats * apart, variance) * (1 / repeats + 1 + shared)

    def apart(self, design: Design) -> Design:
        """The design as if every run had cases of its own."""
        if design.cluster is None:
            return design
        keys = combine(design.cluster, design.clusters, self.codes, self.resampling.runs)
        return replace(design, cluster=np.unique(keys, return_inverse=True)[1])


def shared(a: Sample, b: Sample, rows: tuple[Array, Array] | None) -> Runs | None:
    """The runs of the rows that two samples share, if there are several. None is every row."""
    found = [
        _runs(sample, np.arange(len(sample)) if own is None else own)
        for sample, own in zip((a, b), rows or (None, None), strict=True)
        if sample.run is not None
    ]
    several = [runs for runs in found if runs]
    if not several:
        return None
    # Where the two were split differently, the split with the larger test sets decides.
    chosen = max(several, key=lambda runs: runs.resampling.test_to_training)
    count = chosen.resampling.runs
    common = all(
        other.resampling.runs == count
        and len(np.unique(combine(chosen.codes, count, other.codes, count))) == count
        for other in several
        if other is not chosen
    )
    return replace(chosen, common=common)


def _runs(sample: Sample, rows: Array) -> Runs | None:
    assert sample.run is not None
    names, codes = np.unique(sample.run.codes[rows], return_inverse=True)
    runs, repeats = len(names), 1.0
    if runs < 2:
        return None
    identity = taken(sample.design.cluster if sample.ids is None else sample.ids, rows)
    if identity is not None:
        cases, case = np.unique(identity, return_inverse=True)
        repeats = len(np.unique(combine(case, len(cases), codes, runs))) / len(cases)
    # No fold holds more than half the cases, so such a run is a whole pass over them.
    are_passes = repeats > runs / 2
    # Without ids nothing shows that cases recur, but so many folds are seldom one pass.
    hides_repeats = identity is None and MOST_FOLDS < runs < len(rows)
    if hides_repeats:
        repeats = runs / ASSUMED_FOLDS
    folds = ASSUMED_FOLDS if are_passes else runs / repeats
    resampling = Resampling(
        runs=runs,
        repeats=repeats,
        test_to_training=1 / (folds - 1),
        folds_assumed=are_passes or hides_repeats,
    )
    return Runs(
        codes=codes,
        resampling=resampling,
        common=True,
        are_passes=are_passes,
        has_subjects=sample.cluster_keys is not None,
    )


def repeats(sample: Sample) -> float:
    """How many runs test each case, as far as ids or clusters show it."""
    if sample.run is None or sample.design.cluster is None:
        return 1.0
    found = _runs(sample, np.arange(len(sample)))
    return found.resampling.repeats if found else 1.0


def spread(evaluation: Evaluation) -> dict[str, Spread]:
    run = evaluation.sample.run
    if run is None:
        return {}
    each = [evaluation.of_rows(rows).headline for _, rows in groups(run.codes, len(run.levels))]
    found = {}
    for metric in each[0]:
        values = [metrics[metric].value for metrics in each if metrics[metric].defined]
        if len(values) > 1:
            found[metric] = Spread(
                mean=float(np.mean(values)),
                standard_deviation=float(np.std(values, ddof=1)),
                runs=len(values),
            )
    return found
