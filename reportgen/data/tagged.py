"""Put a model's columns together as a Sample, where a case can have several labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.data import answers, assemble, labels
from reportgen.data.classes import Settled
from reportgen.data.gathered import Gathered
from reportgen.data.join import join
from reportgen.data.labels import Classes
from reportgen.data.outputs import DEFAULT_THRESHOLDS, LARGEST_SCORE, screened_scores
from reportgen.data.plan import Plan, SamplePlan
from reportgen.data.sample import OutsideReading, Sample
from reportgen.data.screening import Screening
from reportgen.data.spellings import commonest, natural_order, spelling, unwrapped
from reportgen.data.tag_sets import Named, from_marks, in_label_order, named_in
from reportgen.errors import DataError, listing
from reportgen.read.contents import Contents
from reportgen.read.table import Ref
from reportgen.results import DataNote, Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import MAX_CLASSES
from reportgen.stats import bits
from reportgen.stats.arrays import Array
from reportgen.stats.label_scores import ScoresByLabel
from reportgen.wording import number

UNSCORED = -LARGEST_SCORE  # below any usable score
POOLED = "(other answers)"  # the one label that stands for all free text


@dataclass(frozen=True, kw_only=True)
class Tagset:
    """The review's labels, and the columns whose cells name some."""

    classes: Classes
    cells: Mapping[Ref, Named]
    strays: frozenset[str]  # given, but never true nor declared
    outside: OutsideReading
    is_positional: bool  # whether columns that go by position can be told their labels


def gathered(loaded: LoadedSpec, plan: Plan, contents: Contents) -> Gathered:
    spec, known = loaded.spec, _tagset(loaded, plan.samples, contents)
    samples, notes = {}, []
    for name, own in plan.models.items():
        samples[name], more = _from_file(own, contents, known, exclude=spec.missing == "exclude")
        notes += more
    target = (
        known.classes.require(spec.positive, loaded.where("positive")) if spec.positive else None
    )
    return Gathered(
        plan=plan,
        task=Task.MULTILABEL,
        settled=Settled(classes=known.classes, listed=None, target=target),
        samples=samples,
        outside=known.outside,
        notes=notes,
    )


def _tagset(loaded: LoadedSpec, plans: Sequence[SamplePlan], contents: Contents) -> Tagset:
    spec, sides = loaded.spec, [(role, own) for p in plans for role, own in p.roles.tags.items()]
    roles = {own.refs[0]: role for role, own in sides if own.kind == "cell"}
    cells = {ref: named_in(contents[ref], spec.tag_separator) for ref in roles}
    true_uses = sum((cells[ref].uses for ref in roles if roles[ref] == "truth"), Counter[str]())
    by_label = (plan.roles.scores.by_class for plan in plans)
    uses = true_uses + Counter(label for _, own in sides for label in own.labels or ())
    uses += Counter(label for own in by_label if isinstance(own, dict) for label in own)
    positions = [] if uses or spec.classes else _positions(plans[0], contents)
    known = labels.declared(spec.classes or positions or _commonest_spellings(uses))
    spelt, given = answers.spellings(loaded, known), Counter[str]()
    for ref in (ref for ref in roles if roles[ref] == "prediction"):
        cells[ref] = cells[ref].respelt(spelt)
        given += cells[ref].uses
    strays = {label: rows for label, rows in given.items() if known.find(label) is None}
    if strays and len(strays) == len(given) and not spec.classes:
        raise DataError(
            f"{plans[0].place}: the predicted labels ({listing(given, 6)}) share none with the "
            f"truth ({listing(known.names, 6)}). Say which is which under `classes` or `answers`."
        )
    reading = answers.reading_of(strays, true_uses or dict.fromkeys(known.names, 2), strict=False)
    if not reading.are_classes:
        pooled = known.aliases | dict.fromkeys([*strays, POOLED], POOLED)
        known = Classes(names=(*known.names, POOLED), aliases=pooled)
    elif not spec.classes:
        known = labels.declared([*known.names, *_commonest_spellings(strays)])
    if not 2 <= len(known.names) <= MAX_CLASSES:
        raise DataError(
            f"{plans[0].roles.table.label}: the data holds {len(known.names):,} labels, and a "
            f"review needs 2 to {MAX_CLASSES:,}. Check the columns, and `tag_separator`."
        )
    return Tagset(
        classes=known,
        cells=cells,
        strays=frozenset(strays),
        outside=reading,
        is_positional=bool(spec.classes or positions),
    )


def _commonest_spellings(uses: Mapping[str, int]) -> list[str]:
    alike: dict[str, dict[str, float]] = {}
    for label, rows in uses.items():
        alike.setdefault(unwrapped(label), {})[label] = rows
    return sorted(map(commonest, alike.values()), key=natural_order)


def _positions(plan: SamplePlan, contents: Contents) -> list[str]:
    """Where nothing names the labels: the truth's columns, or else numbers from 0."""
    truth = plan.roles.tags["truth"]
    if truth.kind != "marks":
        return truth.columns if truth.kind == "mark" else []
    return list(map(str, range(contents[truth.refs[0]].array("marks").shape[1])))


def _from_file(
    plan: SamplePlan, contents: Contents, known: Tagset, *, exclude: bool
) -> tuple[Sample, list[DataNote]]:
    roles = plan.roles
    partners, notes = join(roles, contents)
    rows = assemble.screening(roles, contents, join=partners, exclude=exclude)
    rows.screen_partners(None)
    truth, more = _sets(plan, "truth", rows, known)
    scores, score_notes = _scores(plan, rows, known)
    outcomes = Sample(
        truth=truth,
        predicted=truth,
        label_scores=scores,
        score_type=plan.model.score_type if scores else None,
    )
    if "prediction" in roles.tags and plan.model.threshold is None:
        predicted, output_notes = _sets(plan, "prediction", rows, known)
        cells = known.cells.get(roles.columns["prediction"])
        outside = cells.first_among(known.strays) if cells and known.strays else None
        outcomes = replace(outcomes, predicted=predicted, outside=outside)
    else:
        outcomes, output_notes = _at_thresholds(outcomes, plan, known.classes)
    assemble.screen_context(rows)
    sample, context_notes = assemble.with_context(outcomes, plan, rows)
    if not sample.truth.any():
        raise DataError(
            f"{roles.columns['truth'].table.label}: no case has a true label. Check the columns."
        )
    return sample, [*notes, *more, *score_notes, *output_notes, *context_notes]


def _sets(
    plan: SamplePlan, role: str, rows: Screening, known: Tagset
) -> tuple[Array, list[DataNote]]:
    """The truth or the prediction as bits, in the model's row order."""
    own, what = plan.roles.tags[role], "true labels" if role == "truth" else "prediction"
    if own.kind != "cell":
        order_of = partial(_order, plan, known, own.labels)
        return from_marks(own, rows, what, order_of, labels=len(known.classes.names)), []
    ref = own.refs[0]
    cells = known.cells[ref]
    rows.lacking(
        ref, rows.aligned(ref, cells.is_missing), what, fix="Write [] for a case with no label"
    )
    return rows.aligned(ref, cells.as_bits(known.classes)), cells.notes(known.classes)


def _order(plan: SamplePlan, known: Tagset, named: Sequence[str] | None, width: int) -> list[int]:
    """The label of each of some columns."""
    classes = known.classes
    wanted = [name for name in classes.names if name != POOLED and name not in known.strays]
    if named is not None:
        return in_label_order(named, classes, wanted=wanted, place=plan.place)
    if width != len(wanted):
        raise DataError(
            f"{plan.place}: there are {width:,} values for {len(wanted):,} labels "
            f"({listing(wanted, 8)}). List every label under `classes`, in the values' order."
        )
    if known.is_positional:
        return list(range(width))
    if {*map(spelling, wanted)} != {*map(str, range(width))}:
        raise DataError(
            f"{plan.place}: a list of values does not say which label each belongs to. List "
            f"{listing(wanted, 8)} under `classes`, in the values' order."
        )
    return [classes.require(str(place), plan.place) for place in range(width)]


def _scores(
    plan: SamplePlan, rows: Screening, known: Tagset
) -> tuple[ScoresByLabel | None, list[DataNote]]:
    if not (stated := plan.roles.scores):
        return None, []
    columns, notes = screened_scores(plan, rows)
    named = list(stated.by_class) if isinstance(stated.by_class, dict) else None
    by_label = dict(zip(_order(plan, known, named, len(columns)), columns, strict=True))
    never = np.full(len(columns[0][1]), UNSCORED)  # for a label that only another model gives
    each = [by_label[c][1] if c in by_label else never for c in range(len(known.classes.names))]
    return ScoresByLabel(columns=each), notes


def _at_thresholds(
    sample: Sample, plan: SamplePlan, classes: Classes
) -> tuple[Sample, list[DataNote]]:
    stated, scores, notes = plan.model.threshold, sample.label_scores, []
    if scores is None:
        raise DataError(
            f"{plan.place}: `threshold` needs scores. Remove it, or name them under "
            "`columns.scores`."
        )
    if stated is None:
        if plan.model.score_type == "rank":
            raise DataError(f"{plan.place}: rank scores have no natural cut-off. Add `threshold`.")
        stated = DEFAULT_THRESHOLDS[plan.model.score_type]
        text = (
            f"{plan.model.name} has no threshold, so it gives a label when its score is "
            f"{number(stated)} or more."
        )
        notes.append(plan.roles.table.note("inferred", text))
    scored = [c for c, column in enumerate(scores.columns) if column[0] != UNSCORED]
    if isinstance(stated, dict):
        wanted = [classes.names[c] for c in scored]
        order = in_label_order(
            list(stated), classes, wanted=wanted, place=f"{plan.place}, `threshold`"
        )
        cuts = dict(sorted(zip(order, stated.values(), strict=True)))
        sample = replace(sample, label_thresholds={classes.names[c]: t for c, t in cuts.items()})
    else:
        cuts = dict.fromkeys(scored, stated)
        sample = replace(sample, threshold=stated, threshold_assumed=plan.model.threshold is None)
    predicted = bits.empty(len(sample), len(classes.names))
    for label, cut in cuts.items():
        bits.put(predicted, label, scores.of(label) >= cut)
    return replace(sample, predicted=predicted), notes
