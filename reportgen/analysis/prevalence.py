"""How the metrics move with the class mix, if each class keeps being treated the same."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Dataset
from reportgen.metrics import FLAT, METRICS, MOVING, counts
from reportgen.results import (
    AS_TESTED,
    DEPLOYED,
    Band,
    Frequencies,
    Metrics,
    Projection,
    Sensitivity,
    Task,
)
from reportgen.stats import intervals
from reportgen.stats.arrays import Array, drawn, ratio, series
from reportgen.stats.intervals import Level
from reportgen.stats.two_by_two import Cells, TwoByTwo

ODDS = (1, 10, 100, 1000)
GRID_POINTS = 28
FOLLOWED_CLASSES = 2  # where there are more than two
ILLUSTRATED_PREVALENCE = 0.01
FEWEST_CASES = 30
RARE = 0.5  # of the average class's size


def at_deployment(evaluation: Evaluation, data: Dataset) -> Metrics:
    """`evaluation` already carries any weights from `deployment.shares`."""
    shares = data.class_shares
    if shares is None:
        return evaluation.metrics() if data.population else {}
    return evaluation.at_mix(shares)


def _projectable(evaluation: Evaluation) -> Array:
    """Each class's size, or 0 where there are no other cases."""
    cells = evaluation.tables.cells
    return np.asarray(cells.positives * (cells.negatives > 0))


def _candidates(evaluation: Evaluation) -> Array:
    """In a long tail of labels, the last has too few cases to show anything."""
    judged = evaluation.judged_classes
    judged = judged[_projectable(evaluation)[judged] > 0]
    if evaluation.task is not Task.MULTILABEL:
        return np.asarray(judged)
    tables = evaluation.tables
    telling = judged[(tables.class_rows[judged] >= FEWEST_CASES) & (tables.cells.tp[judged] > 0)]
    return np.asarray(telling if len(telling) else judged)


def _followed(evaluation: Evaluation, data: Dataset) -> list[int]:
    """The positive class and then the rarest; of equals, the one that the test overstates most."""
    sizes, candidates = _projectable(evaluation), _candidates(evaluation)
    shares = data.class_shares
    shares = sizes if shares is None or evaluation.task is Task.MULTILABEL else shares
    rarest = sorted(candidates.tolist(), key=lambda c: (shares[c], -sizes[c]))
    chosen = [data.target] if data.target is not None and sizes[data.target] else []
    most = 1 if evaluation.task is Task.BINARY else FOLLOWED_CLASSES
    return list(dict.fromkeys([*chosen, *rarest]))[:most]


def followed_class(evaluation: Evaluation, data: Dataset) -> int:
    """The first class that is projected, or else the last, which of two is the positive one."""
    return next(iter(_followed(evaluation, data)), evaluation.classes - 1)


def featured_classes(evaluations: Sequence[Evaluation], data: Dataset) -> list[int]:
    """The classes worth a chart: one that the spec singles out, the weakest, and a rare one."""
    first = evaluations[0]
    if not (followed := _followed(first, data)) or first.task is Task.BINARY:
        return followed
    judged, cells = _candidates(first), [e.tables.cells for e in evaluations]
    recalls = np.array([ratio(own.tp, own.positives)[judged] for own in cells])
    sizes = first.tables.cells.positives[judged]
    by_weakness = np.lexsort([-sizes, np.nanmean(recalls, axis=0), np.nanmin(recalls, axis=0)])
    weakest = int(judged[by_weakness[0]])
    rare = [int(judged[sizes.argmin()])] if sizes.min() < RARE * sizes.mean() else []
    is_stated = data.target is not None or data.class_shares is not None
    return list(dict.fromkeys([*(followed[:1] if is_stated else []), weakest, *rare]))[:2]


def sensitivities(
    evaluation: Evaluation, data: Dataset, featured: Sequence[int]
) -> tuple[Sensitivity, ...]:
    followed, sizes = _followed(evaluation, data), _projectable(evaluation)
    targets = dict.fromkeys([*followed, *(c for c in featured if followed and sizes[c])])
    return tuple(_sensitivity(evaluation, data, target) for target in targets)


def _sensitivity(evaluation: Evaluation, data: Dataset, target: int) -> Sensitivity:
    table, level = evaluation.tables.against_rest(target), evaluation.level
    tested = float(table.cells.positives / table.cells.total)
    # With several classes the rest change their mix too, which one-against-rest cannot show.
    deployed = None if data.class_shares is None else float(data.class_shares[target]) or None
    marks = [tested, *([deployed] if deployed else [])]
    grid = np.geomspace(max(0.5, *marks), min(1e-4, min(marks) / 2), GRID_POINTS)
    rows = [(f"1:{odds:,}", 1 / (1 + odds)) for odds in ODDS]
    rows += [(AS_TESTED, tested), *([(DEPLOYED, deployed)] if deployed else [])]
    shown = [METRICS[i] for i in (*MOVING, *FLAT)]
    projections = [
        Projection(
            label=label,
            prevalence=share,
            metrics=counts.estimate(
                shown, table, level, prevalence=None if label == AS_TESTED else share
            ),
        )
        for label, share in sorted(rows, key=lambda row: -row[1])
    ]
    cells, draws = (
        table.cells.at(grid),
        Cells(*(cell[:, None] for cell in table.draws(level))).at(grid),
    )
    bands = {}
    for metric_id in MOVING:
        compute = METRICS[metric_id].of_counts.compute
        value = compute(cells)
        if not np.isnan(value).any():
            low, high = intervals.percentiles(compute(draws), level)
            bands[metric_id] = _band(value, np.fmin(low, value), np.fmax(high, value))
    for metric_id in FLAT:
        flat = projections[0].metrics[metric_id]
        bands[metric_id] = _band(
            *(np.full(GRID_POINTS, v) for v in (flat.value, flat.low, flat.high))
        )
    example = deployed or (tested if tested < ILLUSTRATED_PREVALENCE else ILLUSTRATED_PREVALENCE)
    return Sensitivity(
        target=data.classes[target],
        test_prevalence=tested,
        deployment_prevalence=deployed,
        projections=tuple(projections),
        frequencies=_frequencies(table, example, level),
        prevalences=series(grid),
        bands=bands,
    )


def _band(value: Array, low: Array, high: Array) -> Band:
    return Band(value=drawn(value), low=drawn(low), high=drawn(high))


def _frequencies(table: TwoByTwo, prevalence: float, level: Level) -> Frequencies:
    """Among a round number of cases, large enough to hold ten positives."""
    cases = int(max(10_000, 10 ** np.ceil(np.log10(10 / prevalence) - 1e-9)))
    cells, draws = table.cells.at(prevalence), table.draws(level).at(prevalence)
    most = intervals.percentiles(draws.tp + draws.fp, level)[1]
    return Frequencies(
        cases=cases,
        positives=cases * prevalence,
        flagged=float(cases * (cells.tp + cells.fp)),
        found=float(cases * cells.tp),
        most_flagged=float(cases * most),
    )
