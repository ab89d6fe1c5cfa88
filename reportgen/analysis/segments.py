"""What a model's mistakes have in common: rules found on some cases, and measured on others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis import halves, slices
from reportgen.analysis.conditions import Binned, binned, is_out_of_reach, meeting
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.rule_search import Rule, Searcher
from reportgen.data.sample import Dataset, Sample, label_totals
from reportgen.metrics import counts
from reportgen.read.factor import Factor
from reportgen.results import Condition, Estimate, Segment, SegmentSearch, Task
from reportgen.stats.arrays import Array, dot, groups, ratio, tally
from reportgen.stats.design import Design
from reportgen.stats.linearised import mean_of
from reportgen.stats.two_by_two import Rate
from reportgen.wording.groups import where

FEWEST_CASES = 100  # in each part
MORE_MISTAKES = 1.64  # standard errors
PLAIN, APART = 3.0, 2.0  # the surprise of a plain fault, and that needed of a rule without it
FAR_WORSE = 0.1  # than guessing, in informedness or accuracy
SORTS = 0.3  # the spread of the classes' log-odds over a feature's bins


@dataclass(frozen=True, kw_only=True)
class Searched:
    """Every rule that was tried. A check says which of them hold."""

    segments: tuple[Segment, ...]
    extent: SegmentSearch


def search(evaluation: Evaluation, data: Dataset, *, followed: int) -> Searched | None:
    """None without a feature that varies, or with too few cases."""
    sample = evaluation.sample
    if not sample.features:
        return None
    first, second = halves.dealt(sample, evaluation.level.seed)
    if min(first.cases, second.cases) < FEWEST_CASES:
        return None
    searched, held_out = evaluation.on(first), evaluation.on(second)
    offered = {
        name: binned(name, feature, first.design.count, is_text=name in data.texts)
        for name, feature in first.features.items()
    }
    features = list(filter(None, offered.values()))
    passed_over = [n for n, own in offered.items() if is_out_of_reach(first.features[n], own)]
    if not (features or passed_over):
        return None
    asked = slices.asked_of(
        held_out, data, followed=followed, gated=["informedness", "majority_baseline"]
    )
    asked = replace(asked, outcome=None)
    by_labels = asked.band_edges is None or not asked.scores_decide
    sorting = {own.column for own in features if by_labels and _sorts_classes(own, searched)}
    searcher = Searcher(searched)
    rules = searcher.distinct(
        list(searcher.rules(features)),
        is_only_hard=lambda rule: rule.is_on(sorting) and not _is_past_saving(searched, rule.rows),
    )
    measured = (
        _measured(conditions, sample, held_out, asked, sorts_classes=rule.is_on(sorting))
        for rule, conditions in _borne_out(rules, held_out)
    )
    extent = SegmentSearch(
        features=len(features),
        searched=first.cases,
        held_out=second.cases,
        tried=len(rules),
        passed_over=tuple(passed_over),
    )
    return Searched(segments=tuple(measured), extent=extent)


def _borne_out(
    rules: Sequence[Rule], held_out: Evaluation
) -> Iterator[tuple[Rule, list[Condition]]]:
    """Those with more mistakes than the rest, also without the cases of a plain fault before them.

    Such a fault shows in every rule that overlaps it, and shifts what counts as usual elsewhere.
    """
    sample, losses = held_out.sample, held_out.losses.astype(float)
    left, rest, judge = np.arange(len(sample)), held_out, None
    for rule in rules:
        conditions = [own.condition(position) for own, position in rule.parts]
        inside = meeting(sample, conditions)
        if not _is_higher(losses, inside, sample.design, by=0):
            continue
        judge = judge or Searcher(rest)
        strength, is_first = judge.strength(inside[left]), rest is held_out
        by = 0 if strength >= PLAIN and is_first else MORE_MISTAKES
        is_higher = _is_higher(losses[left], inside[left], rest.sample.design, by=by)
        if not (is_higher and (is_first or strength >= APART)):
            continue
        yield rule, conditions
        if strength >= PLAIN:
            left = left[~inside[left]]
            rest, judge = held_out.of_rows(left), None


def _is_past_saving(evaluation: Evaluation, rows: Array) -> bool:
    """Whether it does far worse there than guessing or, of several classes, than naming one."""
    sample = evaluation.sample
    if sample.truth.ndim > 1:
        return False
    count = rows * sample.row_cases
    sizes, hits = (
        tally(sample.truth, evaluation.classes, count * own) for own in (1, sample.is_right)
    )
    if evaluation.task is Task.BINARY:
        return bool(ratio(hits, sizes).sum() < 1 - FAR_WORSE)
    return bool(hits.sum() < sizes.max() - FAR_WORSE * sizes.sum())


def _sorts_classes(feature: Binned, evaluation: Evaluation) -> bool:
    """Whether both the truth and the prediction follow it, as they do a model's own input."""
    sample, k = evaluation.sample, evaluation.classes
    count = sample.row_cases
    bins = [rows for _, rows in groups(feature.codes, feature.size)]
    sizes = np.array([count[rows].sum() for rows in bins])

    def spread(labels: Array) -> float:
        """The variance of each class's log-odds, less what chance gives, averaged over cases."""
        totals = np.array([label_totals(labels[rows], k, count[rows]) for rows in bins])
        shares = totals.sum(axis=0) / sizes.sum()
        unit = shares * (1 - shares)
        between = ((totals - sizes[:, None] * shares) ** 2 / sizes[:, None]).sum(axis=0)
        each = np.nan_to_num(ratio(between - (len(bins) - 1) * unit, sizes.sum() * unit**2))
        return dot(each, shares) / (shares.sum() or 1)

    return min(spread(sample.truth), spread(sample.predicted)) >= SORTS**2


def _measured(
    conditions: Sequence[Condition],
    whole: Sample,
    held_out: Evaluation,
    asked: slices.Asked,
    *,
    sorts_classes: bool,
) -> Segment:
    sample, design = held_out.sample, held_out.sample.design
    inside = meeting(sample, conditions)
    parted = Factor(codes=inside.view(np.uint8), levels=("rest", "segment"))
    _, group = slices.measure(held_out.on(replace(sample, slices={"": parted})), ("",), asked)
    by, every = {own.column: own.words for own in conditions}, meeting(whole, conditions)
    is_wrong = (~sample.is_right).astype(float)
    return Segment(
        columns=tuple(by),
        rule=where(by).removeprefix("where "),
        conditions=tuple(conditions),
        rows=whole.design.cases(every),
        share=whole.design.total(every.astype(float)) / whole.design.total(np.ones(len(whole))),
        metrics=group.result.metrics,
        mistakes=_mistakes(held_out, inside),
        mistakes_elsewhere=_mistakes(held_out, ~inside),
        share_of_mistakes=design.total(is_wrong * inside) / design.total(is_wrong),
        sorts_classes=sorts_classes,
        held_out=replace(group.result, by=by),
    )


def _is_higher(losses: Array, inside: Array, design: Design, *, by: float) -> bool:
    """Inside than elsewhere, by so many standard errors."""
    if inside.all() or not inside.any():
        return False
    centred = (own - mean_of(own, design)[0] for own in (losses, inside.astype(float)))
    covariance, influence = mean_of(np.multiply(*centred), design)
    return bool(covariance > by * np.sqrt(design.variance(influence)))


def _mistakes(evaluation: Evaluation, rows: Array) -> Estimate:
    part = evaluation.of_rows(np.flatnonzero(rows))
    right = part.accuracy
    wrong = Rate(1 - right.value, right.cases)
    return counts.proportion(wrong, part.level, simple=part.sample.design.simple)
