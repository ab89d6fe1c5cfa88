"""This review against earlier ones, of which only the stored figures are known.

The two tests are taken as independent samples, so each change's interval joins the two intervals.
"""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.analysis.costs import cost_of
from reportgen.analysis.evaluation import PER_CLASS
from reportgen.analysis.kinds import KINDS
from reportgen.analysis.rivals import OF_OWN_ROWS, unmeasured
from reportgen.data.sample import Sample
from reportgen.metrics import FIGURES, HEADLINE, METRICS
from reportgen.results import (
    ALL_CASES,
    COST,
    Analysis,
    Estimate,
    LastReview,
    Metrics,
    ModelChange,
    ModelResult,
    Movement,
    Results,
    Task,
    TrendPoint,
)
from reportgen.spec.model import Spec
from reportgen.stats import differences, significance
from reportgen.stats.arrays import Array, ratio
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level


def with_earlier(
    now: Analysis, reviews: Sequence[Results], spec: Spec, date: datetime.date
) -> Analysis:
    """`reviews` come oldest first, and `date` is that of this one."""
    if not reviews:
        return now
    version = spec.review.version if spec.review else None
    today = TrendPoint(position=len(reviews), date=date.isoformat(), version=version, metrics={})
    changes = _changes(now, reviews, headline=spec.headline or (), today=today)
    return replace(now, changes=(*now.changes, *changes), previous=_last_review(now, reviews))


def _matched_names(now: Analysis, then: Analysis) -> dict[str, str]:
    """Each model's earlier name, by its name now."""
    if len(now.models) == len(then.models) == 1:
        return {now.models[0].name: then.models[0].name}
    earlier = {model.name for model in then.models}
    return {model.name: model.name for model in now.models if model.name in earlier}


def are_comparable(now: Analysis, then: Analysis) -> bool:
    """Whether their figures are of the same question: one positive class, or shared classes."""
    is_alike = (now.positive, now.is_multilabel) == (then.positive, then.is_multilabel)
    return is_alike and bool({*now.classes} & {*then.classes})


def earlier_model(now: Analysis, then: Analysis, name: str) -> ModelResult | None:
    found = _matched_names(now, then).get(name)
    return then.model(found) if found is not None and are_comparable(now, then) else None


def earlier_label(now: Analysis, then: Analysis, label: str) -> str:
    """The negative class is whatever is not the positive one, however it was called."""
    return then.classes[now.classes.index(label)] if now.positive else label


def rescaled(found: Estimate, metric: str, *, then: float, now: float) -> Estimate:
    """An interval at one confidence level as one at another, within the metric's range."""
    if then == now or not found.defined:
        return found
    scale = Level(confidence=now).z / Level(confidence=then).z
    ends = found.value + scale * (np.array([found.low, found.high]) - found.value)
    low, high = ends.clip(*FIGURES[metric].range)
    return Estimate.of(found.value, (low, high), found.method)


def movement(metric: str, before: Estimate, after: Estimate, level: Level) -> Movement:
    """From two estimates whose intervals are both at `level`."""
    if not (before.defined and after.defined):
        reason = after.reason or f"it was undefined before, as {before.reason}"
        return replace(unmeasured(metric, reason), before=before.value, after=after.value)
    found = differences.mover(after.with_ends, before.with_ends, level)
    return Movement(
        metric=metric,
        before=before.value,
        after=after.value,
        change=Estimate.of(found.value, found.interval, differences.UNPAIRED),
        p_value=found.p_value,
    )


def _last_review(now: Analysis, reviews: Sequence[Results]) -> LastReview:
    *older, last = reviews
    names = _matched_names(now, last)
    return LastReview(
        title=last.title,
        date=last.provenance.date,
        report_id=last.provenance.report_id,
        version=last.model_version,
        software=last.provenance.versions.get("reportgen", "unknown"),
        classes=last.classes,
        positive=last.positive,
        names=names,
        gone=tuple(model.name for model in last.models if model.name not in names.values()),
        left_off_trend=tuple(
            then.provenance.date
            for then in older
            if not (_matched_names(now, then) and are_comparable(now, then))
        ),
    )


def _changes(
    now: Analysis, reviews: Sequence[Results], *, headline: Sequence[str], today: TrendPoint
) -> Iterator[ModelChange]:
    """`headline` are the spec's own metrics, and `today` dates this review."""
    then = reviews[-1]
    wanted = [now.basis.metric, *HEADLINE[now.task], "average_precision", "coverage", *headline]
    for model in now.models:
        if (earlier := earlier_model(now, then, model.name)) is None:
            continue
        after = _figures(now, model, wanted, like=now)
        overall = _moved(_figures(then, earlier, wanted, like=now), after, now)
        by_class = _by_class(now, then, model, earlier)
        labels = {earlier_label(now, then, label) for label in model.judged_classes}
        same_classes = labels == set(earlier.judged_classes)
        primary = overall.get(now.basis.metric)
        trend = [
            TrendPoint(
                position=position,
                date=review.provenance.date,
                version=review.model_version,
                metrics=_figures(review, own, wanted, like=now),
            )
            for position, review in enumerate(reviews)
            if (own := earlier_model(now, review, model.name))
        ]
        yield ModelChange(
            model=model.name,
            against="previous",
            other=earlier.name,
            per_class={
                label: {i: own[i].change for i in OF_OWN_ROWS} for label, own in by_class.items()
            },
            primary=replace(primary, target=now.basis.target)
            if primary and primary.change.defined
            else None,
            classes=tuple(o["recall"] for o in by_class.values() if o["recall"].change.defined),
            threshold_assumed=now.has_thresholds
            and (model.threshold_assumed or _was_assumed(earlier, then)),
            metrics=tuple(m for i, m in overall.items() if i in METRICS and i in model.metrics),
            at_same_mix=_at_same_mix(now, then, model, earlier, wanted=wanted)
            if same_classes and not now.is_multilabel
            else (),
            mix=_mix([own["prevalence"] for own in by_class.values()], now),
            same_classes=same_classes,
            missing_classes=tuple(c for c in earlier.judged_classes if c not in labels),
            earlier_threshold=earlier.threshold if _scale(earlier) == _scale(model) else None,
            had_fallen=any(
                (f.check, f.model) == ("worse-than-previous", earlier.name) and f.needs_action
                for f in then.findings
            ),
            earlier_rows=earlier.rows,
            trend=(*trend, replace(today, metrics=after)),
        )


def _scale(model: ModelResult) -> tuple[str | None, bool]:
    return model.score_type, model.lower_is_positive


def _was_assumed(earlier: ModelResult, then: Results) -> bool:
    """The first releases noted an assumed threshold, but kept no field for it."""
    return earlier.threshold_assumed or any(
        note.text.startswith(f"{earlier.name} has no threshold") for note in then.data
    )


def _figures(
    review: Analysis, model: ModelResult, wanted: Sequence[str], *, like: Analysis
) -> Metrics:
    """Those that mean in `review` what they mean in `like`, with intervals at its level."""
    found = {i: model.judged_metrics[i] for i in wanted if i in model.judged_metrics}
    basis, today = review.basis, like.basis
    is_alike = (basis.metric, basis.target) == (today.metric, today.target)
    if is_alike and review.deployment == like.deployment and model.name in basis.standings:
        found = {basis.metric: basis.standings[model.name]} | found
    elif today.metric.endswith(ALL_CASES) and not today.target:
        every = model.all_cases or model.judged_metrics  # the same, where all cases got an answer
        found = ({today.metric: every[today.plain]} if today.plain in every else {}) | found
    return _at_level(found, review, like)


def _at_level(metrics: Metrics, review: Analysis, like: Analysis) -> Metrics:
    levels = {"then": review.confidence, "now": like.confidence}
    return {i: rescaled(found, i, **levels) for i, found in metrics.items()}


def _moved(before: Metrics, after: Metrics, now: Analysis) -> dict[str, Movement]:
    level = Level(confidence=now.confidence)
    return {i: movement(i, before[i], found, level) for i, found in after.items() if i in before}


def _by_class(
    now: Analysis, then: Analysis, model: ModelResult, earlier: ModelResult
) -> dict[str, Mapping[str, Movement]]:
    found: dict[str, Mapping[str, Movement]] = {}
    for label, after in model.per_class.items():
        if before := earlier.per_class.get(earlier_label(now, then, label)):
            own = _moved(_at_level({i: before[i] for i in PER_CLASS}, then, now), after, now)
            cases = model.class_counts[label].positives
            found[label] = {i: replace(m, target=label, cases=cases) for i, m in own.items()}
    return found


def _mix(shares: Sequence[Movement], now: Analysis) -> Movement:
    """Its p-value allows for a look at every class."""
    if now.positive:
        return shares[-1]
    clearest = min(shares, key=lambda share: (share.p_value, -abs(share.change.value)))
    return replace(clearest, p_value=significance.bonferroni(clearest.p_value or 0, len(shares)))


def _at_same_mix(
    now: Analysis,
    then: Analysis,
    model: ModelResult,
    earlier: ModelResult,
    *,
    wanted: Sequence[str],
) -> tuple[Movement, ...]:
    """The metrics of labels and a cost, with each class at today's share on both sides."""
    labels, level = model.judged_classes, Level(confidence=now.confidence)
    if len(labels) < (2 if now.positive else 3):
        return ()
    shares = np.array([model.per_class[label]["prevalence"].value for label in labels])
    earlier_labels = [earlier_label(now, then, label) for label in labels]
    is_in_order = now.task is Task.ORDINAL and tuple(labels) == now.classes == then.classes
    at_the_mix = partial(
        _projected, shares=shares / shares.sum(), level=level, in_order=is_in_order
    )
    before, after = at_the_mix(earlier, earlier_labels), at_the_mix(model, labels)
    is_costed = COST in wanted and not (now.deployment.cost_columns or model.threshold_assumed)
    if is_costed and (costs := model.costs):
        before[COST], after[COST] = (cost_of(rates, costs) for rates in (before, after))
    found = _moved(before, {i: after[i] for i in wanted if i in after}, now)
    return tuple(replace(moved, is_projected=True) for moved in found.values())


def _projected(
    model: ModelResult, labels: Sequence[str], *, shares: Array, level: Level, in_order: bool
) -> Metrics:
    """From the stored confusion matrix, with as many cases as each class effectively has."""
    stored = np.array(model.weighted_confusion or model.confusion, float)
    codes = [list(model.per_class).index(label) for label in labels]
    rates = ratio(stored[codes], stored[codes].sum(axis=1, keepdims=True))
    if len(labels) < len(stored):  # one more class stands for every prediction of a stray
        others = np.delete(rates, codes, axis=1).sum(axis=1, keepdims=True)
        rates, shares = np.hstack([rates[:, codes], others]), np.append(shares, 0)
    else:
        rates = rates[:, codes]
    cells = rates * np.array([[model.effective_cases[label]] for label in labels])
    truth, predicted = np.nonzero(cells)
    sample = Sample(truth=truth, predicted=predicted, design=Design(count=cells[truth, predicted]))
    kind = KINDS[Task.ORDINAL if in_order else Task.of(len(shares))]
    return kind(sample=sample, classes=len(shares), level=level).at_mix(shares)
