"""What look-alikes do to the result: the classes they fall on, and the figures without them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis import features, lookalikes
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.lookalikes import Lookalikes
from reportgen.data.sample import Sample, Training, label_totals
from reportgen.results import ClassMatches, FeatureMatches, Metrics
from reportgen.stats.arrays import Array, dot, ratio, tally

RANKING = ("roc_auc", "roc_auc_macro")


def matches(
    evaluation: Evaluation, training: Training, labels: Sequence[str]
) -> Iterator[FeatureMatches]:
    sample = evaluation.sample
    shared = sample.features.keys() & training.features.keys()
    if not shared:
        return
    rows = lookalikes.examined(sample)
    examined = evaluation if len(rows) == len(sample) else evaluation.of_rows(rows)
    tested = {name: sample.features[name][rows] for name in shared}
    truth, design = examined.sample.truth, examined.sample.design
    # The rows of a subject, or else identical rows, match or fail to match together.
    units = features.row_keys(tested.values()) if design.cluster is None else design.cluster
    for found in lookalikes.in_training(tested, training.features, truth, design.count):
        yield _measured(examined, found, tuple(_by_class(examined.sample, found, units, labels)))


def headline_without(evaluation: Evaluation, unwanted: Array) -> Metrics:
    """Empty unless some rows go, and the rest have every class that the figures are judged by."""
    if not unwanted.any():
        return {}
    truth, strays = evaluation.sample.truth, evaluation.strays
    kept = ~unwanted & ~strays[truth] if strays.any() else ~unwanted
    left = label_totals(truth[kept], evaluation.classes, None)[evaluation.judged_classes]
    return evaluation.of_rows(np.flatnonzero(kept)).headline if left.all() else {}


def _by_class(
    sample: Sample, alike: Lookalikes, units: Array, labels: Sequence[str]
) -> Iterator[ClassMatches]:
    count = sample.row_cases
    matched, chance = count * alike.found[0], count * alike.found[1:].mean(axis=0)
    for label in np.unique(sample.truth):
        own = sample.truth == label
        distinct, unit = np.unique(units[own], return_inverse=True)
        excess = tally(unit, len(distinct), (matched - chance)[own])
        yield ClassMatches(
            label=labels[label],
            cases=int(count[own].sum()),
            matched=int(matched[own].sum()),
            chance=float(chance[own].sum()),
            error=math.sqrt(dot(excess, excess)),
        )


def _measured(
    evaluation: Evaluation, alike: Lookalikes, classes: tuple[ClassMatches, ...]
) -> FeatureMatches:
    judged = evaluation.without_strays
    metric = next(
        (i for i in RANKING if i in judged.headline and judged.headline[i].defined),
        "balanced_accuracy",
    )
    new = alike.newly_found[:, ~evaluation.strays[evaluation.sample.truth]]
    gain, error = _gain(judged, metric, new[0], new[1:].mean(axis=0))
    return FeatureMatches(
        likeness=alike.likeness,
        radius=alike.radius,
        classes=classes,
        metrics=judged.headline,
        set_aside=evaluation.sample.design.cases(alike.newly_found[0]),
        without=headline_without(evaluation, alike.newly_found[0]),
        metric=metric,
        gain=gain,
        gain_error=error,
    )


def _gain(
    evaluation: Evaluation, metric: str, matched: Array, chance: Array
) -> tuple[float, float]:
    """How far the metric falls without the matches, less how far without matches by chance.

    Both falls are taken to first order, as shifts of each class's mean influence. The second
    figure is the standard error.
    """
    sample, design = evaluation.sample, evaluation.sample.design
    truth, mass = sample.truth, 1 if design.mass is None else design.mass

    def by_class(values: Array) -> Array:
        return tally(truth, evaluation.classes, values * mass)

    sizes = by_class(np.ones(len(sample)))
    if np.count_nonzero(sizes) < 2:
        return math.nan, math.nan
    if metric in RANKING:
        credit = evaluation.auc_influence * sizes[truth]
    else:
        credit = (sample.predicted == truth) / np.count_nonzero(sizes)
    by_luck, left = (ratio(kept, by_class(kept)[truth]) for kept in (1 - chance, 1.0 - matched))
    shift = by_luck - left
    if not np.isfinite(shift).all():  # a class that matches throughout has nothing to compare with
        return math.nan, math.nan
    centred = credit - ratio(by_class(credit), sizes)[truth]
    return design.total(shift * centred), math.sqrt(design.variance(shift * centred))
