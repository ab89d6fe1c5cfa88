"""Put one model's loaded columns together as a Sample."""

from dataclasses import replace

import numpy as np

from reportgen.data import groups, scorecard
from reportgen.data.classes import Settled
from reportgen.data.dates import stray_date_notes
from reportgen.data.join import Join
from reportgen.data.keys import first_seen_codes, paired_hash, repeated
from reportgen.data.labels import LabelColumn
from reportgen.data.matching import Matched
from reportgen.data.outputs import Outputs, outputs
from reportgen.data.plan import SamplePlan
from reportgen.data.roles.chosen import Roles
from reportgen.data.sample import MISSING, Feature, Sample
from reportgen.data.screening import IGNORED, Screening
from reportgen.errors import DataError
from reportgen.read.collectors import NO_KEY
from reportgen.read.contents import Contents
from reportgen.read.factor import Factor
from reportgen.results import DataNote, Task
from reportgen.spec.values import MAX_COUNT
from reportgen.stats import arrays
from reportgen.stats.arrays import Array, code_type
from reportgen.stats.design import Design
from reportgen.wording import plural

WEIGHT_RANGE = (1e-30, 1e30)


def from_file(
    plan: SamplePlan, labels: Matched, contents: Contents, settled: Settled, *, exclude: bool
) -> tuple[Sample, list[DataNote]]:
    """Every usable row. Where there is no answer, the prediction is one past the last class."""
    roles, classes, k = plan.roles, settled.classes, len(settled.classes.names)
    label = roles.columns["truth"]
    rows = screening(roles, contents, join=labels.join, exclude=exclude)
    if labels.ignored is not None:
        rows.leave_out(label, labels.ignored, IGNORED)
    rows.screen_partners(labels.truth.ignored)
    output, output_notes = _answers(plan, labels.prediction, rows, settled)
    truth = rows.aligned(label, classes.codes(labels.truth))
    blank = truth == k  # or ignored
    rows.lacking(label, blank, "true label")
    screen_context(rows)
    grade, grade_notes = scorecard.grades(plan, rows, classes=k)
    prices = scorecard.prices(rows, truth) if classes.task is Task.BINARY else {}
    outcomes = Sample(
        truth=truth,
        predicted=output.predicted,
        score=output.score,
        score_type=None if output.score is None else plan.model.score_type,
        threshold=output.threshold,
        threshold_assumed=output.threshold_assumed,
        lower_is_positive=plan.model.lower_is_positive,
        confidence=output.confidence,
        gives_confidence=bool(roles.scores.confidence),
        grade=grade,
        prices=prices,
        outside=labels.prediction.outside if labels.prediction else None,
        unlabelled=_unlabelled(rows, blank, output) if classes.task is Task.BINARY else (0, 0),
    )
    sample, notes = with_context(outcomes, plan, rows)
    scorecard.refuse_free_mistakes(sample, roles)
    return sample, [
        *labels.notes,
        *output_notes,
        *classes.merges(contents[label]),
        *grade_notes,
        *notes,
    ]


def screening(roles: Roles, contents: Contents, *, join: Join | None, exclude: bool) -> Screening:
    rows = Screening(roles, contents, join=join, exclude=exclude)
    rows.count = _counts(rows)
    return rows


def with_context(
    outcomes: Sample, plan: SamplePlan, rows: Screening
) -> tuple[Sample, list[DataNote]]:
    """The rows that are kept, with their ids, weights, dates, groups and features."""
    roles, contents = plan.roles, rows.contents
    run, run_notes = _runs(rows)
    slices, features, attribute_notes = _attributes(plan, rows)
    ids = rows.values("id")
    sample = replace(
        outcomes,
        design=Design(count=rows.count, weight=rows.values("weight")),
        ids=contents[roles.truth_id].array("key") if ids is None and roles.truth_id else ids,
        cluster_keys=rows.values("cluster"),
        run=run,
        time=rows.values("time"),
        slices=slices,
        features=features,
        source=roles.table.label,
        exclusions=rows.exclusions,
    )
    if (kept := _kept_rows(rows)) is not None:
        sample = sample.take(kept)
    cluster, cluster_notes = _clusters(sample, roles, contents)
    notes = [*rows.notes, *run_notes, *attribute_notes, *cluster_notes]
    notes += stray_date_notes(roles.table.label, sample.time, sample.design.count)
    return replace(sample, design=replace(sample.design, cluster=cluster)), notes


def _answers(
    plan: SamplePlan, prediction: LabelColumn | None, rows: Screening, settled: Settled
) -> tuple[Outputs, list[DataNote]]:
    """A row with no answer needs no score."""
    unanswered = prediction.unanswered if prediction else None
    with rows.excusing(unanswered):
        output, notes = outputs(plan, prediction, rows, settled)
    if unanswered is None:
        return output, notes
    predicted = output.predicted.astype(code_type(len(settled.classes.names)))
    predicted[unanswered] = len(settled.classes.names)
    return replace(output, predicted=predicted), notes


def pending(
    plan: SamplePlan,
    prediction: LabelColumn | None,
    contents: Contents,
    settled: Settled,
    *,
    exclude: bool,
) -> tuple[Sample, list[DataNote]]:
    """The rows of a sample that has no outcomes. Its predictions stand in for the truth."""
    rows = screening(plan.roles, contents, join=None, exclude=exclude)
    output, notes = _answers(plan, prediction, rows, settled)
    screen_context(rows)
    kept = _kept_rows(rows)
    sample = Sample(
        truth=output.predicted,
        predicted=output.predicted,
        design=Design(
            count=rows.count, weight=rows.values("weight"), cluster=rows.values("cluster")
        ),
        score=output.score,
        score_type=plan.model.score_type,
        confidence=output.confidence,
    )
    return sample.take(np.arange(len(sample)) if kept is None else kept), [*notes, *rows.notes]


def _counts(rows: Screening) -> Array | None:
    count = rows.values("count")
    if count is not None:
        ref = rows.roles.columns["count"]
        rows.lacking(ref, ~np.isfinite(count), "usable count")
        rows.refuse(
            ref,
            (count < 0) | (count != np.floor(count)) | (count > MAX_COUNT),
            "the count is not a whole number of 0 or more",
            fix="Correct it. For sampling weights, use `columns.weight`; to ignore the column, "
            "write `columns: {count: none}`.",
        )
    return count


def screen_context(rows: Screening) -> None:
    refs = rows.roles.columns
    for role in ("id", "cluster"):
        if (keys := rows.values(role)) is not None:
            rows.lacking(refs[role], keys == NO_KEY, role)
    if (time := rows.values("time")) is not None:
        rows.lacking(
            refs["time"], np.isnat(time), "readable date", fix="Correct them, set `time_format`"
        )
    if (weight := rows.values("weight")) is not None:
        least, most = WEIGHT_RANGE
        wrong = (weight < 0) | (np.isfinite(weight) & (weight > most))
        rows.refuse(
            refs["weight"], wrong, "the weight is negative or absurdly large", fix="Correct it."
        )
        rows.lacking(refs["weight"], ~np.isfinite(weight), "usable weight")
        rows.leave_out(refs["weight"], weight <= least, "a weight of 0")


def _runs(rows: Screening) -> tuple[Factor | None, list[DataNote]]:
    if (ref := rows.roles.columns.get("run")) is None:
        return None, []
    run, notes = groups.merged(rows.contents[ref])
    run = rows.aligned(ref, run)
    if MISSING in run.levels:
        rows.lacking(ref, run.codes == run.levels.index(MISSING), "run")
    return run, notes


def _attributes(
    plan: SamplePlan, rows: Screening
) -> tuple[dict[str, Factor], dict[str, Feature], list[DataNote]]:
    """The slices and the features."""
    slices, features, notes = {}, {}, []
    for name, attribute in plan.slices.items():
        count = rows.count if attribute.ref.table is plan.roles.table else None
        factor, more = groups.slice_groups(attribute, rows.contents, count)
        slices[name] = rows.aligned(attribute.ref, factor)
        notes += more
    for name, attribute in plan.features.items():
        feature, more = groups.feature(attribute, rows.contents)
        features[name] = rows.aligned(attribute.ref, feature)
        notes += more
    return slices, features, notes


def _unlabelled(rows: Screening, blank: Array, output: Outputs) -> tuple[int, int]:
    """The cases that have an output but no truth: those not flagged, and those flagged."""
    unlabelled = blank if rows.join is None else blank | rows.join.unmatched
    if not unlabelled.any():
        return 0, 0
    if output.score is not None:
        unlabelled = unlabelled & np.isfinite(output.score)
    flagged = output.predicted == 1
    return rows.cases(unlabelled & (output.predicted == 0)), rows.cases(unlabelled & flagged)


def _kept_rows(screening: Screening) -> Array | None:
    """Those that were not left out, and that stand for some case. None if that is all of them."""
    dropped, count = screening.dropped, screening.count
    if count is not None and (count == 0).any():
        dropped = count == 0 if dropped is None else dropped | (count == 0)
    if dropped is None:
        return None
    if dropped.all():
        reasons = [f"{plural(n, 'row')} with {why}" for why, n in screening.exclusions.items()]
        raise DataError(
            f"{screening.roles.table.label}: no usable row is left "
            f"({'; '.join(reasons) or 'every count is 0'}). Check the columns named in the spec."
        )
    return np.flatnonzero(~dropped)


def _clusters(
    sample: Sample, roles: Roles, contents: Contents
) -> tuple[Array | None, list[DataNote]]:
    """The independent units: the stated clusters, or the cases that several runs repeat."""
    if sample.cluster_keys is not None:
        codes = first_seen_codes(sample.cluster_keys)
        if codes.max() == 0:
            raise contents[roles.columns["cluster"]].error(
                0,
                "every row is in one cluster, so no interval can be given. Name the column that "
                "tells subjects apart.",
            )
        return codes, []
    if sample.run is None:
        return None, []
    if sample.ids is not None:
        if len(repeated(sample.ids)) == len(repeated(paired_hash(sample.ids, sample.run.codes))):
            return None, []
        text = "Ids recur across runs, so a case's repeats count as one piece of evidence."
        return first_seen_codes(sample.ids), [roles.table.note("inferred", text)]
    runs = [rows for _, rows in arrays.groups(sample.run.codes, len(sample.run.levels))]
    if len(runs) < 2 or not all(
        np.array_equal(sample.truth[rows], sample.truth[runs[0]]) for rows in runs
    ):
        text = (
            "Runs are read as folds of different cases. If cases recur, add an id column, or the "
            "intervals are too narrow."
        )
        return None, [roles.table.note("inferred", text)]
    codes = np.empty(len(sample), int)
    for rows in runs:
        codes[rows] = np.arange(len(rows))
    text = "Every run lists the same true labels, so runs are read as repeats of the same cases."
    return codes, [roles.table.note("inferred", text)]


def from_matrix(cells: list[list[int]], order: list[int]) -> Sample:
    """`order` gives the class of each row and column."""
    matrix = np.array(cells, float)
    actual, predicted = np.nonzero(matrix)
    codes = np.array(order, np.uint16)
    return Sample(
        truth=codes[actual],
        predicted=codes[predicted],
        design=Design(count=matrix[actual, predicted]),
    )
