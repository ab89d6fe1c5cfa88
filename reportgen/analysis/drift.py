"""Results by period, and what changed: over time, and against earlier predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis import features, shifts
from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation
from reportgen.data.sample import Sample
from reportgen.results import REFERENCE, SCORES, Change, Drift, Period, Shift, Task, Unlabelled
from reportgen.stats import significance
from reportgen.stats.arrays import Array, combine, groups, ratio, tally
from reportgen.stats.design import Design
from reportgen.stats.strays import stray_dates

MOST_PERIODS = 24
SCORE_CUTS = np.arange(1, 8) / 8
FEATURE_BINS = 10
MEASURED = {
    Task.BINARY: (
        "prevalence",
        "selection_rate",
        "precision",
        "recall",
        "specificity",
        "accuracy",
        "balanced_accuracy",
        "roc_auc",
    ),
    Task.MULTICLASS: ("accuracy", "balanced_accuracy", "f1_macro"),
}


def drift(evaluation: Evaluation, reference: Sample | None, names: tuple[str, ...]) -> Drift | None:
    sample, unit, periods, undated = evaluation.sample, None, [], 0
    changes: list[Change] = []
    if reference is not None:
        both = evaluation.on(_stacked(reference, sample))
        stretch = (np.arange(len(both.sample)) >= len(reference)).astype(np.uint8)
        changes += _changes(both, stretch, [REFERENCE, "this test"], names)
    if sample.time is not None:
        stray = stray_dates(sample.time, sample.design.count)
        dated, undated = evaluation.without(stray), sample.design.cases(stray)
        unit, codes, labels = _periods(sample.time[~stray])
        periods = [_period(labels[code], dated, rows) for code, rows in groups(codes, len(labels))]
        changes += _changes(dated, codes, labels, names)
    return (
        Drift(unit=unit, periods=tuple(periods), changes=tuple(changes), stray_dates=undated)
        if periods or changes
        else None
    )


def _periods(time: Array) -> tuple[str, Array, list[str]]:
    """The finest calendar unit that gives a readable number of periods."""
    days = time.astype("datetime64[D]").astype(int)
    distinct, day = np.unique(days, return_inverse=True)
    months = distinct.astype("datetime64[D]").astype("datetime64[M]").astype(int)
    units: list[tuple[str, Array, Callable[[int], str]]] = [
        ("day", distinct, lambda n: str(np.datetime64(n, "D"))),
        ("week", (distinct + 3) // 7, lambda n: str(np.datetime64(7 * n - 3, "D"))),
        ("month", months, lambda n: str(np.datetime64(n, "M"))),
        ("quarter", months // 3, lambda n: f"{1970 + n // 4} Q{n % 4 + 1}"),
        ("year", months // 12, lambda n: str(1970 + n)),
    ]
    unit, numbers, label = next((u for u in units if np.ptp(u[1]) < MOST_PERIODS), units[-1])
    used, codes = np.unique(numbers, return_inverse=True)
    return unit, codes[day], [label(n) for n in used.tolist()]


def _period(label: str, evaluation: Evaluation, rows: Array) -> Period:
    part = evaluation.of_rows(rows)
    return Period(label=label, rows=part.sample.cases, metrics=part.metrics(MEASURED[part.task]))


def _stacked(first: Sample, second: Sample) -> Sample:
    def joined(a: Array | None, b: Array | None) -> Array | None:
        if a is None and b is None:
            return None
        return np.concatenate(
            [np.ones(len(first)) if a is None else a, np.ones(len(second)) if b is None else b]
        )

    clusters = None
    if first.design.cluster is not None or second.design.cluster is not None:
        a, b = (
            np.arange(len(s)) if s.design.cluster is None else s.design.cluster
            for s in (first, second)
        )
        clusters = np.concatenate([a, b + a.max() + 1])
    shared = {
        n: features.stacked(f, second.features[n])
        for n, f in first.features.items()
        if n in second.features
    }
    return Sample(
        truth=np.concatenate([first.truth, second.truth]),
        predicted=np.concatenate([first.predicted, second.predicted]),
        design=Design(
            count=joined(first.design.count, second.design.count),
            weight=joined(first.design.weight, second.design.weight),
            cluster=clusters,
        ),
        score=None
        if first.score is None or second.score is None
        else np.concatenate([first.score, second.score]),
        score_type=second.score_type,
        features={name: feature for name, feature in shared.items() if feature is not None},
    )


@dataclass(frozen=True, kw_only=True)
class Histories:
    """Mass over (period, class, bin), from which any two stretches can be compared."""

    names: tuple[str, ...]  # the classes that are tested
    mass: Array  # by period
    squares: Array  # by period: mass² ÷ its effective size
    correctness: Array  # by true class; the bins are wrong and right
    outputs: Array  # what shows whether the same outputs still mean the same outcomes
    inputs: dict[str, Array]  # by true class, for each feature and for the scores

    def effective_counts(self, table: Array, periods: slice) -> Array:
        """A stretch as a whole is scaled, so that its shares stay those that the report quotes."""
        scale = self.mass[periods].sum() / self.squares[periods].sum()
        return np.asarray(table[periods].sum(axis=0) * scale)


@dataclass(frozen=True, kw_only=True)
class Split:
    """What moved between the periods before one boundary and those after it."""

    boundary: int  # the first later period
    prevalence: Shift
    rates: Shift
    concept: Shift
    inputs: tuple[Shift, ...]

    @property
    def p_value(self) -> float:
        return min(s.p_value for s in (self.prevalence, self.rates, self.concept, *self.inputs))


def _changes(
    evaluation: Evaluation, period: Array, labels: Sequence[str], names: tuple[str, ...]
) -> Iterator[Change]:
    """For each cause, the change at the boundary between periods where it is clearest."""
    count = len(labels)
    if count < 2:
        return
    histories = _histories(evaluation, period, count, names)
    splits = [_split(histories, boundary) for boundary in range(1, count)]
    clearest = [
        _clearest(splits, lambda split: [split.prevalence]),
        _clearest(splits, lambda split: [split.concept]),
    ]
    if histories.inputs:
        clearest.append(_clearest(splits, lambda split: split.inputs))

    def searched(shift: Shift) -> Shift:
        return replace(shift, p_value=significance.bonferroni(shift.p_value, len(splits)))

    distinct = {split.boundary: split for split in clearest}.values()
    for split in sorted(distinct, key=lambda split: split.p_value):
        cut = split.boundary
        yield Change(
            before=_period(_span(labels[:cut]), evaluation, np.flatnonzero(period < cut)),
            after=_period(_span(labels[cut:]), evaluation, np.flatnonzero(period >= cut)),
            prevalence=searched(split.prevalence),
            rates=searched(split.rates),
            inputs=tuple(map(searched, split.inputs)),
            concept=searched(split.concept),
            since=labels[cut],
        )


def _histories(
    evaluation: Evaluation, period: Array, count: int, names: tuple[str, ...]
) -> Histories:
    sample, k = evaluation.sample, evaluation.classes
    design = sample.design
    # An unused or stray class is no further look, and leaves two classes to be tested as two.
    tested = evaluation.judged_classes if len(evaluation.judged_classes) > 1 else np.arange(k)
    # A cluster counts as one case in each period, which errs on the side of no finding.
    sizes = [design.take(rows).effective_size(len(rows)) for _, rows in groups(period, count)]
    mass = tally(period, count, design.mass)

    def tabulate(bins: Array, size: int, by: Array = sample.truth) -> Array:
        keys = combine(combine(period, count, by, k), count * k, bins, size)
        return tally(keys, count * k * size, design.mass).reshape(count, k, size)[:, tested]

    right = sample.truth == sample.predicted
    inputs = {
        name: tabulate(*features.coarse(*features.binned(feature, FEATURE_BINS, design.count)))
        for name, feature in sample.features.items()
    }
    if sample.score is not None:
        confidence = sample.score.reshape(len(sample), -1).max(axis=1)
        inputs[SCORES] = tabulate(*features.binned(confidence, FEATURE_BINS, design.count))
    if len(tested) > 2:
        outputs = tabulate(right, 2, by=sample.predicted)
    elif isinstance(evaluation, BinaryEvaluation) and (scores := evaluation.scores):
        cuts = scores.quantiles(SCORE_CUTS)
        outputs = tabulate(np.searchsorted(cuts, scores.score, "right"), len(cuts) + 1)
    else:
        outputs = tabulate(sample.predicted == tested[1], 2)
    return Histories(
        names=tuple(names[c] for c in tested),
        mass=mass,
        squares=mass * (mass / sizes),
        correctness=tabulate(right, 2),
        outputs=outputs,
        inputs=inputs,
    )


def _split(histories: Histories, boundary: int) -> Split:
    names = histories.names

    def halves(table: Array) -> tuple[Array, Array]:
        return (
            histories.effective_counts(table, slice(boundary)),
            histories.effective_counts(table, slice(boundary, None)),
        )

    rates = shifts.rates(*halves(histories.correctness), names)
    if len(names) == 2:
        concept = shifts.concept(*halves(histories.outputs))
    else:
        precision = shifts.rates(*halves(histories.outputs), names)
        concept = shifts.concept_several(rates, precision)
    return Split(
        boundary=boundary,
        prevalence=shifts.prevalence(*halves(histories.correctness), names),
        rates=rates,
        concept=concept,
        inputs=tuple(shifts.inputs(name, *halves(t)) for name, t in histories.inputs.items()),
    )


def _clearest(splits: Sequence[Split], cause: Callable[[Split], Sequence[Shift]]) -> Split:
    """Among p-values too small to tell apart, a large and even split is the most telling."""

    def doubt(split: Split) -> tuple[float, float]:
        p_value = min(shift.p_value for shift in cause(split))
        size = max(abs(np.nan_to_num(shift.size, posinf=1)) for shift in cause(split))
        return p_value, -size * split.boundary * (len(splits) + 1 - split.boundary)

    return min(splits, key=doubt)


def _span(labels: Sequence[str]) -> str:
    return labels[0] if len(labels) == 1 else f"{labels[0]} to {labels[-1]}"


def unlabelled(evaluation: Evaluation) -> Unlabelled | None:
    """Bounds on recall that hold whatever the missing labels are."""
    passed, flagged = evaluation.sample.unlabelled
    if not passed + flagged:
        return None
    c = evaluation.counts(1)
    p_value = significance.fisher(flagged, flagged + c.flagged, passed, passed + c.fn + c.tn)
    return Unlabelled(
        flagged=flagged,
        unflagged=passed,
        p_value=p_value,
        recall_low=float(ratio(c.tp, c.positives + passed)),
        recall_high=float(ratio(c.tp + flagged, c.positives + flagged)),
    )
