"""Signs that the test is easier than real life: copies, overlap, the future, a tell-tale column."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from reportgen.analysis import features
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.keys import paired_hash, repeated
from reportgen.data.sample import Feature, Sample, Training
from reportgen.read.factor import Factor
from reportgen.results import FeaturePower, Leakage, Repeats, TimeOverlap
from reportgen.stats.arrays import Array, combine, ratio, tally
from reportgen.stats.strays import stray_dates

FEATURE_BINS = 40
USUAL_VALUE = 5  # a value that more rows share, such as 0, is no sign of copying


def leakage(evaluation: Evaluation, training: Training | None) -> Leakage:
    sample = evaluation.sample
    judged = evaluation.without_strays
    powers = (_power(judged, name, feature) for name, feature in judged.sample.features.items())
    return Leakage(
        duplicates=tuple(_duplicates(sample)),
        overlap=tuple(_overlap(sample, training)) if training else (),
        time=_time_overlap(sample, training) if training else None,
        features=tuple(
            sorted(filter(None, powers), key=lambda power: -power.balanced_accuracy.value)
        ),
    )


def _duplicates(sample: Sample) -> Iterator[Repeats]:
    """A stated count is no accident, and rows of one cluster may well share an id."""

    def within_run(keys: Array) -> Array:
        return keys if sample.run is None else paired_hash(keys, sample.run.codes)

    if sample.design.count is not None:
        return
    if sample.ids is not None and not (
        sample.cluster_keys is not None and np.array_equal(sample.ids, sample.cluster_keys)
    ):
        yield Repeats(key="id", rows=len(repeated(within_run(sample.ids))), chance=0)
    if sample.features and sample.cluster_keys is None:
        columns = list(sample.features.values())
        pairs = len(sample) ** 2 / 2
        yield Repeats(
            key="features",
            rows=len(repeated(within_run(_row_keys(columns)))),
            chance=min(pairs * _coincidence(columns), len(sample)),
        )


def _coincidence(columns: Sequence[Feature]) -> float:
    """The chance that two unrelated rows agree in every column.

    Columns are taken as independent, most varied first, but one that splits no rows the others
    had left together is redundant and adds nothing.
    """
    keys = [features.keys(column) for column in columns]
    pairs = max(len(keys[0]) * (len(keys[0]) - 1) / 2, 1)
    ranked = sorted(
        (_tied_pairs(np.unique(k, return_counts=True)[1]), i) for i, k in enumerate(keys)
    )
    chances, distinct, joint = [], 1, np.zeros(len(keys[0]), np.int64)
    for tied, position in ranked:
        joint = paired_hash(joint, keys[position])
        if (count := len(joint) - len(repeated(joint))) > distinct:
            chances.append((tied + 1) / pairs)
            distinct = count
    finest = columns[ranked[0][1]]
    if len(chances) == 1 < len(columns) and not isinstance(finest, Factor):
        # Its ties may all be copies. Chance ties are about as common as values one step apart.
        values, sizes = np.unique(finest, return_counts=True)
        gaps = np.diff(values[~np.isnan(values)])
        neighbours = np.count_nonzero(gaps <= 1.5 * gaps.min(initial=np.inf))
        return min(chances[0], (neighbours + _tied_pairs(sizes[sizes > USUAL_VALUE])) / pairs)
    return min(math.prod(chances), 1)


def _tied_pairs(sizes: Array) -> float:
    return float((sizes * (sizes - 1.0)).sum() / 2)


def _overlap(sample: Sample, training: Training) -> Iterator[Repeats]:
    if sample.ids is not None and training.ids is not None:
        yield Repeats(
            key="id", rows=sample.design.cases(np.isin(sample.ids, training.ids)), chance=0
        )
    if sample.cluster_keys is not None and training.cluster_keys is not None:
        yield Repeats(
            key="cluster",
            rows=sample.design.cases(np.isin(sample.cluster_keys, training.cluster_keys)),
            chance=0,
        )
    if shared := [name for name in sample.features if name in training.features]:
        yield _shared_features(sample, training, shared)


def _shared_features(sample: Sample, training: Training, shared: Sequence[str]) -> Repeats:
    """The test cases that equal some training row in every shared feature."""
    columns = [training.features[name] for name in shared]
    trained = _row_keys(columns)
    tested = _row_keys([sample.features[name] for name in shared])
    # How often a training row has a twin in training is how often an honest test row would.
    as_in_training = np.isin(trained, repeated(trained)).mean() + 1 / len(trained)
    by_coincidence = len(trained) * _coincidence(columns)
    return Repeats(
        key="features",
        rows=sample.design.cases(np.isin(tested, trained)),
        chance=float(sample.cases * min(as_in_training, by_coincidence, 1)),
    )


def _row_keys(columns: Sequence[Feature]) -> Array:
    return reduce(paired_hash, map(features.keys, columns))


def _time_overlap(sample: Sample, training: Training) -> TimeOverlap | None:
    if sample.time is None or training.time is None:
        return None
    stray = stray_dates(sample.time, sample.design.count)
    stray_in_training = stray_dates(training.time, None)
    end, start = training.time[~stray_in_training].max(), sample.time[~stray].min()
    return TimeOverlap(
        training_end=str(end)[:10],
        test_start=str(start)[:10],
        rows_before_training_end=sample.design.cases(~stray & (sample.time < end)),
        stray_dates=sample.design.cases(stray) + int(stray_in_training.sum()),
    )


def _power(evaluation: Evaluation, name: str, feature: Feature) -> FeaturePower | None:
    """How well the feature alone predicts the label."""
    sample = evaluation.sample
    sizes = tally(sample.truth, evaluation.classes, sample.design.count)
    if np.count_nonzero(sizes) < 2:
        return None
    guess = _guess_from(feature, sample, sizes)
    guessed = evaluation.on(Sample(truth=sample.truth, predicted=guess, design=sample.design))
    (power,) = guessed.metrics(["balanced_accuracy"]).values()
    return FeaturePower(feature=name, balanced_accuracy=power)


def _guess_from(feature: Feature, sample: Sample, sizes: Array) -> Array:
    """For each row, the class that has the largest part of its cases in the row's bin.

    The row itself, or its whole cluster, is not counted, so a unique value earns nothing.
    """
    classes, count = len(sizes), sample.design.count
    even_weights = ratio(1, sizes)[sample.truth] * (1 if count is None else count)
    codes, bins = features.binned(feature, FEATURE_BINS, even_weights)
    # A cell is the rows of one class in one bin.
    cells, cell = np.unique(combine(codes, bins, sample.truth, classes), return_inverse=True)
    bin_of, class_of = np.divmod(cells.astype(int), classes)
    cases = tally(cell, len(cells), count)
    share = cases / sizes[class_of]
    rival, has_rival = _strongest_rivals(bin_of, share)
    own_share = (cases[cell] - _left_out(sample, cell)) / sizes[sample.truth]
    rival_share = np.where(has_rival, share[rival], 0)[cell]
    rival_class = np.where(has_rival, class_of[rival], int(sizes.argmax()))[cell]
    return np.where(own_share > rival_share, sample.truth, rival_class)


def _strongest_rivals(bin_of: Array, share: Array) -> tuple[Array, Array]:
    """For each cell, the other cell of its bin with the largest share, and whether there is one."""
    itself = np.arange(len(share))
    order = np.lexsort((-share, bin_of))
    first = np.searchsorted(bin_of[order], bin_of)
    second = np.minimum(first + 1, len(share) - 1)
    rival = np.where(order[first] == itself, order[second], order[first])
    return rival, (bin_of[rival] == bin_of) & (rival != itself)


def _left_out(sample: Sample, cell: Array) -> Array:
    """How many cases of each row's cell go when the row, or its cluster, is left out."""
    if sample.design.cluster is None:
        return np.ones(len(sample))
    keys = paired_hash(sample.design.cluster, cell)
    _, unit, repeats = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(repeats[unit])
