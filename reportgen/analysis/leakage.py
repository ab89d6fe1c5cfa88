"""Signs that the test is easier than real life: copies, overlap, the future, a tell-tale column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import features, lookalikes
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.matches import headline_without, matches
from reportgen.data.keys import paired_hash, repeated
from reportgen.data.sample import Feature, Sample, Training
from reportgen.results import FeaturePower, Leakage, RepeatKey, Repeats, Task, TimeOverlap
from reportgen.stats.arrays import Array, combine, ratio, tally
from reportgen.stats.strays import stray_dates

FEATURE_BINS = 40  # at most, though each class has two
CASES_A_BIN = 5  # of a class, where a feature sets it apart
# A bin that holds this share of a class, in this many independent cases, is no accident of one row.
LARGE_SHARE, LARGE_UNITS = 0.1, 5


def leakage(evaluation: Evaluation, training: Training | None, labels: Sequence[str]) -> Leakage:
    if evaluation.task is Task.MULTILABEL:  # features are weighed against one label a case
        evaluation = evaluation.on(replace(evaluation.sample, features={}))
    sample, judged = evaluation.sample, evaluation.without_strays
    powers = (_power(judged, name, feature) for name, feature in judged.sample.features.items())
    seen = dict(_seen(sample, training)) if training else {}
    return Leakage(
        duplicates=tuple(_duplicates(evaluation)),
        overlap=tuple(_overlap(evaluation, training, seen)) if training else (),
        time=_time_overlap(sample, training, seen) if training else None,
        features=tuple(
            sorted(filter(None, powers), key=lambda power: -power.balanced_accuracy.value)
        ),
        matches=tuple(matches(evaluation, training, labels)) if training else (),
    )


def _duplicates(evaluation: Evaluation) -> Iterator[Repeats]:
    """A stated count is no accident, and rows of one cluster may well share an id."""
    sample = evaluation.sample

    def within_run(keys: Array) -> Array:
        return keys if sample.run is None else paired_hash(keys, sample.run.codes)

    if sample.design.count is not None:
        return
    if sample.ids is not None and not (
        sample.cluster_keys is not None and np.array_equal(sample.ids, sample.cluster_keys)
    ):
        yield Repeats(key="id", rows=len(repeated(within_run(sample.ids))), chance=0)
    if sample.features and sample.cluster_keys is None:
        keys = within_run(features.row_keys(sample.features.values()))
        yield _repeated_features(evaluation, keys)


def _repeated_features(evaluation: Evaluation, keys: Array) -> Repeats:
    sample = evaluation.sample
    if not (rows := len(repeated(keys))):
        return Repeats(key="features", rows=0, chance=0)
    by_chance = lookalikes.twins_by_chance(sample)
    if by_chance >= 1 / 2:  # mostly coincidence, which is not worth a second set of figures
        return Repeats(key="features", rows=rows, chance=min(rows * by_chance, len(sample)))
    return Repeats(
        key="features",
        rows=rows,
        chance=rows * by_chance,
        without=headline_without(evaluation, _later_copies(sample, keys)),
        other_label=_other_label(keys, sample.truth),
    )


def _later_copies(sample: Sample, keys: Array) -> Array:
    """All but one of the rows that share a key. Their order does not decide which one stays."""
    scores = [] if sample.score is None else list(sample.score.reshape(len(sample), -1).T)
    outcome = features.row_keys([keys % 2**32, sample.truth, sample.predicted, *scores])
    order = np.argsort(lookalikes.scrambled(outcome, 0))
    later = np.ones(len(sample), bool)
    later[order[np.unique(keys[order], return_index=True)[1]]] = False
    return later


def _other_label(keys: Array, truth: Array) -> float:
    """The chance that a row with twins differs in its label from one of them, drawn at random."""

    def twins(among: Array) -> Array:
        _, kind, sizes = np.unique(among, return_inverse=True, return_counts=True)
        return np.asarray(sizes[kind] - 1)

    every, alike = twins(keys), twins(paired_hash(keys, truth))
    return float(1 - np.mean(alike[every > 0] / every[every > 0]))


def _seen(sample: Sample, training: Training) -> Iterator[tuple[RepeatKey, Array]]:
    """For ids and for subjects, whether each test row's is in training."""
    if sample.ids is not None and training.ids is not None:
        yield "id", np.isin(sample.ids, training.ids)
    if sample.cluster_keys is not None and training.cluster_keys is not None:
        yield "cluster", np.isin(sample.cluster_keys, training.cluster_keys)


def _overlap(
    evaluation: Evaluation, training: Training, seen: dict[RepeatKey, Array]
) -> Iterator[Repeats]:
    sample = evaluation.sample
    for key, rows in seen.items():
        without = headline_without(evaluation, rows)
        yield Repeats(key=key, rows=sample.design.cases(rows), chance=0, without=without)
    if shared := [name for name in sample.features if name in training.features]:
        yield _shared_features(sample, training, shared)


def _shared_features(sample: Sample, training: Training, shared: Sequence[str]) -> Repeats:
    """The test cases that equal some training row in every shared feature."""
    trained = features.row_keys(training.features[name] for name in shared)
    tested = features.row_keys(sample.features[name] for name in shared)
    # How often a training row has a twin in training is how often an honest test row would.
    as_in_training = np.isin(trained, repeated(trained)).mean() + 1 / len(trained)
    return Repeats(
        key="features",
        rows=sample.design.cases(np.isin(tested, trained)),
        chance=float(sample.cases * min(as_in_training, 1)),
    )


def _time_overlap(
    sample: Sample, training: Training, seen: dict[RepeatKey, Array]
) -> TimeOverlap | None:
    if sample.time is None or training.time is None:
        return None
    stray = stray_dates(sample.time, sample.design.count)
    stray_in_training = stray_dates(training.time, None)
    end, start = training.time[~stray_in_training].max(), sample.time[~stray].min()
    early = ~stray & (sample.time < end)
    return TimeOverlap(
        training_end=str(end)[:10],
        test_start=str(start)[:10],
        rows_before_training_end=sample.design.cases(early),
        stray_dates=sample.design.cases(stray) + int(stray_in_training.sum()),
        also_in_training=sample.design.cases(early & np.any([*seen.values()], axis=0)),
    )


def _power(evaluation: Evaluation, name: str, feature: Feature) -> FeaturePower | None:
    """How well the feature alone predicts the label."""
    sample = evaluation.sample
    sizes = tally(sample.truth, evaluation.classes, sample.design.count)
    if np.count_nonzero(sizes) < 2:
        return None
    guess = _guess_from(feature, sample, sizes)
    right = tally(sample.truth, evaluation.classes, (guess == sample.truth) * _mass(sample))
    if np.nansum(ratio(right, evaluation.confusion.cells.positives)) < 1:
        guess = np.full_like(guess, sizes.argmax())  # ignoring the feature does better
    guessed = evaluation.on(Sample(truth=sample.truth, predicted=guess, design=sample.design))
    (power,) = guessed.metrics(["balanced_accuracy"]).values()
    return FeaturePower(feature=name, balanced_accuracy=power)


def _mass(sample: Sample) -> Array | float:
    return 1.0 if sample.design.mass is None else sample.design.mass


def _guess_from(feature: Feature, sample: Sample, sizes: Array) -> Array:
    """For each row, the class that has the largest part of its cases in the row's bin.

    The row itself, or its whole cluster, is not counted, so a unique value earns nothing. In a
    large cell it is: leaving it out of a close contest would make every row of that bin lose.
    """
    classes, count = len(sizes), sample.design.count
    even_weights = ratio(1, sizes)[sample.truth] * (1 if count is None else count)
    codes, bins = features.binned(feature, _bins_for(sizes), even_weights)
    # A cell is the rows of one class in one bin.
    cells, cell = np.unique(combine(codes, bins, sample.truth, classes), return_inverse=True)
    bin_of, class_of = np.divmod(cells.astype(int), classes)
    cases = tally(cell, len(cells), count)
    share = cases / sizes[class_of]
    rival, has_rival = _strongest_rivals(bin_of, share)
    left_out = _left_out(sample, cell)
    units = tally(cell, len(cells), (1 if count is None else count) / left_out)
    is_large = (share >= LARGE_SHARE) & (units.round(6) >= LARGE_UNITS)
    own_share = (cases[cell] - np.where(is_large[cell], 0, left_out)) / sizes[sample.truth]
    rival_share = np.where(has_rival, share[rival], 0)[cell]
    rival_class = np.where(has_rival, class_of[rival], int(sizes.argmax()))[cell]
    # In an exact tie of two large cells, the rows of each would lose to the other.
    wins_a_tie = (is_large & (class_of < class_of[rival]))[cell] & (own_share == rival_share)
    return np.where((own_share > rival_share) | wins_a_tie, sample.truth, rival_class)


def _bins_for(sizes: Array) -> int:
    """Fewer for small classes, whose cases would each have a bin to themselves and earn nothing."""
    present = np.sort(sizes[sizes > 0])
    usual = present[(len(present) - 1) // 2]
    return len(present) * max(min(int(usual) // CASES_A_BIN, FEATURE_BINS // len(present)), 2)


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
