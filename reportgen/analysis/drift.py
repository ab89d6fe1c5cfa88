"""Results by period, and what changed: over time, and against earlier predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reportgen.analysis import calendar, reference, shifts
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.histories import Histories, histories
from reportgen.data.sample import Sample
from reportgen.metrics import METRICS, counts
from reportgen.results import (
    REFERENCE,
    Change,
    Drift,
    Forecast,
    OddPeriod,
    Outcomes,
    Period,
    Shift,
    Task,
    Unlabelled,
)
from reportgen.stats import significance
from reportgen.stats.arrays import Array, ratio
from reportgen.stats.strata import best_of_splits
from reportgen.stats.strays import stray_dates

WORTH_KEEPING = 0.5  # a split whose p-value is higher, after the search, shows nothing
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
    Task.ORDINAL: ("accuracy", "balanced_accuracy", "f1_macro", "kappa_quadratic", "within_one"),
}


@dataclass(frozen=True, kw_only=True)
class Split:
    """What moved between the periods before one boundary and those after it."""

    boundary: int  # the first later period
    prevalence: Shift
    rates: Shift
    outcomes: tuple[Outcomes, ...]  # the clearest first
    concept: Shift
    inputs: tuple[Shift, ...]

    @property
    def p_value(self) -> float:
        found: list[Shift | Outcomes] = [self.prevalence, self.rates, self.concept]
        return min(each.p_value for each in (*found, *self.outcomes, *self.inputs))


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """Cases in a row of periods: by date, or the reference and then the test."""

    evaluation: Evaluation
    period: Array
    labels: Sequence[str]
    histories: Histories

    @cached_property
    def splits(self) -> list[Split]:
        return [_split(self.histories, boundary) for boundary in range(1, len(self.labels))]

    def stretch(self, start: int, end: int, subject: str | None) -> Period:
        """Some periods as one, with the forecast for the class that is named."""
        rows = np.flatnonzero((self.period >= start) & (self.period < end))
        part, labels, forecast = self.evaluation.of_rows(rows), self.labels[start:end], None
        if followed := self.histories.followed.get(subject or ""):
            table, mass = part.confusion.against_rest(followed.code), self.histories.mass[start:end]
            (observed,) = counts.estimate([METRICS["prevalence"]], table, part.level).values()
            forecast = Forecast(
                subject=followed.name,
                observed=observed,
                expected=float(ratio(followed.expected[start:end].sum(), mass.sum())),
                stated=followed.stated,
            )
        return Period(
            label=_span(labels),
            rows=part.sample.cases,
            metrics=part.metrics(MEASURED[part.task]),
            forecast=forecast,
        )


def drift(
    evaluation: Evaluation,
    earlier: Sample | None,
    names: tuple[str, ...],
    *,
    trained_on: float | None,
) -> Drift | None:
    """`trained_on` is the share of the `earlier` cases that is known to be training data."""
    sample, unit, undated = evaluation.sample, None, 0
    by_date = by_file = None
    if evaluation.task is Task.MULTILABEL:
        return None
    if sample.time is not None:
        stray = stray_dates(sample.time, sample.design.count)
        dated, undated = evaluation.without(stray), sample.design.cases(stray)
        unit, codes, labels = calendar.periods(sample.time[~stray])
        found = histories(dated, codes, names, time=sample.time[~stray])
        by_date = Timeline(evaluation=dated, period=codes, labels=labels, histories=found)
    if earlier is not None:
        both = evaluation.on(reference.stacked(earlier, sample))
        codes = (np.arange(len(both.sample)) >= len(earlier)).astype(np.uint8)
        found = histories(both, codes, names, from_reference=True)
        if by_date:
            found = replace(found, of_the_date=by_date.histories.of_the_date)
        labels = [REFERENCE, "this test"]
        by_file = Timeline(evaluation=both, period=codes, labels=labels, histories=found)
    if not (every := [series for series in (by_file, by_date) if series]):
        return None
    subject = _clearest_class(every)
    changes: list[Change] = []
    periods: list[Period] = []
    if by_file:
        changes += [replace(change, trained_on=trained_on) for change in _changes(by_file, subject)]
    if by_date:
        changes += _changes(by_date, subject)
        periods += [by_date.stretch(p, p + 1, subject) for p in range(len(by_date.labels))]
    return Drift(
        unit=unit,
        periods=tuple(periods),
        changes=tuple(changes),
        stray_dates=undated,
        odd_period=_odd_period(by_date) if by_date else None,
    )


def _clearest_class(every: Sequence[Timeline]) -> str | None:
    """The class to show by period: the one whose outcomes moved most clearly."""
    found = [each for series in every for split in series.splits for each in split.outcomes]
    if found:
        return min(found, key=_doubt).subject
    return next(iter(every[0].histories.followed), None)


def _doubt(outcomes: Outcomes) -> tuple[float, float]:
    return outcomes.p_value, -abs(np.log(outcomes.odds)) / (outcomes.error or np.inf)


def _outcomes(histories: Histories, later: Array) -> list[Outcomes]:
    return [
        shifts.outcomes(*histories.halves(own.outputs, later), own.row, own.name)
        for own in histories.followed.values()
    ]


def _split(histories: Histories, boundary: int) -> Split:
    names, later = histories.names, histories.periods >= boundary
    correctness = histories.halves(histories.correctness, later)
    rates, outcomes = shifts.rates(*correctness, names), _outcomes(histories, later)
    if histories.precision is None:
        separations = [
            shifts.separation(*histories.halves(own.outputs, later), own.row, found)
            for own, found in zip(histories.followed.values(), outcomes, strict=True)
        ]
        clearest = min(separations, key=lambda shift: (shift.p_value, -shift.size))
        p_value = significance.bonferroni(clearest.p_value, len(separations))
        concept = replace(clearest, p_value=p_value)
    else:
        precision = shifts.rates(*histories.halves(histories.precision, later), names)
        concept = shifts.concept_several(rates, precision)
    return Split(
        boundary=boundary,
        prevalence=shifts.prevalence(*correctness, names),
        rates=rates,
        outcomes=tuple(sorted(outcomes, key=_doubt)),
        concept=concept,
        inputs=tuple(_input(histories, name, later) for name in histories.inputs),
    )


def _input(histories: Histories, name: str, later: Array) -> Shift:
    shift = shifts.inputs(name, *histories.halves(histories.inputs[name], later))
    return replace(shift, follows_date=name in histories.of_the_date)


def _changes(series: Timeline, subject: str | None) -> Iterator[Change]:
    """The change between halves, and for each cause at the boundary where it is clearest."""
    splits, sizes = series.splits, series.histories.sizes
    if not splits:
        return
    even = splits[int(np.abs(sizes.cumsum()[:-1] - sizes.sum() / 2).argmin())]
    clearest: list[tuple[Split, float]] = [
        _clearest(splits, lambda split: [split.prevalence]),
        _clearest(splits, lambda split: [split.concept]),
    ]
    if even.outcomes:
        split = min(splits, key=lambda split: _doubt(split.outcomes[0]))
        clearest.append((split, split.outcomes[0].p_value))
    if even.inputs:
        clearest.append(_clearest(splits, lambda split: split.inputs))
    kept = [split for split, p in clearest if best_of_splits(p, sizes) < WORTH_KEEPING]
    distinct = {split.boundary: split for split in (*kept, even)}.values()
    for split in sorted(distinct, key=lambda split: split.p_value):
        yield replace(_change(series, split, subject), even=split is even)


def _change(series: Timeline, split: Split, subject: str | None) -> Change:
    histories, cut, count = series.histories, split.boundary, len(series.labels)
    correctness = histories.halves(histories.correctness, histories.periods >= cut)

    def searched(shift: Shift) -> Shift:
        return replace(shift, p_value=best_of_splits(shift.p_value, histories.sizes))

    def of_any_class(found: Outcomes) -> Outcomes:
        p_value = best_of_splits(found.p_value, histories.sizes)
        return replace(found, p_value=significance.bonferroni(p_value, len(split.outcomes)))

    def at_any_boundary(shift: Shift) -> Shift:
        """For a chi-square, which the bound for neighbouring splits does not cover."""
        return replace(shift, p_value=significance.bonferroni(shift.p_value, count - 1))

    return Change(
        before=series.stretch(0, cut, subject),
        after=series.stretch(cut, count, subject),
        prevalence=searched(split.prevalence),
        rates=searched(split.rates),
        inputs=tuple(map(at_any_boundary, split.inputs)),
        concept=searched(split.concept),
        since=series.labels[cut],
        outcomes=tuple(map(of_any_class, split.outcomes)),
        shares=tuple(
            searched(shifts.share(*correctness, own.row, histories.names))
            for own in histories.followed.values()
        ),
        mean_recall=shifts.mean_recall(*correctness),
    )


def _clearest(
    splits: Sequence[Split], cause: Callable[[Split], Sequence[Shift]]
) -> tuple[Split, float]:
    """Among p-values too small to tell apart, a large and even split is the most telling."""

    def doubt(split: Split) -> tuple[float, float]:
        p_value = min(shift.p_value for shift in cause(split))
        size = max(abs(np.nan_to_num(shift.size, posinf=1)) for shift in cause(split))
        return p_value, -size * split.boundary * (len(splits) + 1 - split.boundary)

    split = min(splits, key=doubt)
    return split, doubt(split)[0]


def _odd_period(series: Timeline) -> OddPeriod | None:
    """A change that came and went shows poorly at any one boundary."""
    histories, labels = series.histories, series.labels
    if len(labels) < 3 or not histories.followed:
        return None
    singles = [
        (period, period + 1, outcomes)
        for period in range(len(labels))
        for outcomes in _outcomes(histories, histories.periods == period)
    ]
    # Runs are many, so they are tried for one class only, but paid for as if for all.
    own = histories.followed[min((found for *_, found in singles), key=_doubt).subject]
    runs = []
    for start, end in combinations(range(1, len(labels)), 2):
        if end - start > 1:
            within = (histories.periods >= start) & (histories.periods < end)
            tables = histories.halves(own.outputs, within)
            runs.append((start, end, shifts.outcomes(*tables, own.row, own.name)))
    start, end, outcomes = min((*singles, *runs), key=lambda found: _doubt(found[2]))
    looks = len(singles) + len(runs) * len(histories.followed)
    return OddPeriod(
        label=_span(labels[start:end]),
        periods=end - start,
        outcomes=replace(outcomes, p_value=significance.bonferroni(outcomes.p_value, looks)),
    )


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
