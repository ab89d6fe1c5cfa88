"""A model's samples side by side. Nothing here goes into its own figures."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import expit

from reportgen.analysis import reference
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Pending, Sample, Training, mirrored
from reportgen.metrics import METRICS
from reportgen.results import (
    NOT_TRAINING_DATA,
    PSI_BANDS,
    TRAINING_DATA,
    Estimate,
    Outlook,
    SampleResult,
    Stability,
    Task,
)
from reportgen.stats.arrays import Array, dot, ratio, tally
from reportgen.stats.design import Design
from reportgen.stats.stability import deciles, stability_index, stability_interval

AnySample: TypeAlias = Sample | Pending
JUDGED = "this test"
MEASURED = {
    Task.BINARY: (
        "prevalence",
        "selection_rate",
        "roc_auc",
        "gini",
        "ks",
        "observed_expected",
        "calibration_slope",
        "recall",
        "precision",
        "balanced_accuracy",
    ),
    Task.MULTICLASS: (
        "accuracy",
        "balanced_accuracy",
        "precision_macro",
        "f1_macro",
        "roc_auc_macro",
        "calibration_slope",
        "ece",
    ),
}
MEASURED[Task.ORDINAL] = (
    "kappa_quadratic",
    "mae",
    "within_one",
    "mean_error",
    "accuracy",
    "balanced_accuracy",
)
BANDS: tuple[Literal["small", "moderate", "large"], ...] = ("small", "moderate", "large")
OF_TRAINING = (
    re.compile(r"\b(train(ing|ed)?|fit(ting|ted)?|in sample)\b"),
    re.compile(r"\b(dev(elopment)?|build)\b"),
)
NOT_OF_TRAINING = re.compile(r"\b(test|val\w*|hold ?out|held|out|oo[ts]|not|non|post|after)\b")


def side_by_side(
    judged: Evaluation,
    others: Mapping[str, AnySample],
    training: Training | None,
    labels: Sequence[str],
) -> tuple[tuple[SampleResult, ...], SampleResult | None]:
    """The other samples, and the judged one on the same terms."""
    if not others:
        return (), None
    base = next(iter(others.values()))

    def result(name: str, own: AnySample) -> SampleResult:
        if isinstance(own, Pending):
            found = _without_outcomes(name, own, judged)
        else:
            found = _with_outcomes(name, judged if own is judged.sample else judged.on(own), labels)
        found = replace(found, is_weighted=own.design.weight is not None)
        if own is base:
            return found
        stability = _stability(base, own, judged)
        return replace(found, psi=stability.index.value, stability=stability)

    named = _named_as_training(others)
    return tuple(
        replace(
            result(name, own),
            training=_training_sign(own, judged.sample, training, is_named=name in named),
        )
        for name, own in others.items()
    ), result(JUDGED if JUDGED not in others else "the judged file", judged.sample)


def _named_as_training(names: Iterable[str]) -> list[str]:
    """Beside a training sample, a development sample is one that was held out."""
    words = {name: " ".join(re.findall(r"[a-z]+", name.lower())) for name in names}
    possible = [name for name in words if not NOT_OF_TRAINING.search(words[name])]
    found = ([name for name in possible if kind.search(words[name])] for kind in OF_TRAINING)
    return next(filter(None, found), [])


def _training_sign(
    own: AnySample, judged: Sample, training: Training | None, *, is_named: bool
) -> Literal["by its cases", "by its name"] | None:
    """Why a sample counts as what the model was fitted on. A `training_file` outweighs its name."""
    if isinstance(own, Pending):
        return None
    seen = reference.trained_on(own, judged, training)
    if seen is not None and not NOT_TRAINING_DATA <= seen < TRAINING_DATA:
        return "by its cases" if seen >= TRAINING_DATA else None
    return "by its name" if is_named else None


def _bins(base: AnySample, other: AnySample, judged: Evaluation) -> tuple[Array, Array, int] | None:
    """Each row's decile of the base's scores, on their own scale. A decile holds its top end."""
    if judged.task is not Task.BINARY or base.score is None or other.score is None:
        return None
    first, second = base.score, other.score
    if judged.sample.lower_is_positive:
        first, second = (mirrored(own, judged.sample.score_type) for own in (first, second))
    cuts = deciles(first, base.design.mass, base.cases)
    return np.searchsorted(cuts, first), np.searchsorted(cuts, second), len(cuts) + 1


def _stability(base: AnySample, other: AnySample, judged: Evaluation) -> Stability:
    by_score = _bins(base, other, judged)
    first, second, size = by_score or (base.predicted, other.predicted, judged.classes)
    before, after = _cases_in(first, size, base), _cases_in(second, size, other)
    index, freedom = stability_index(before, after), int(np.count_nonzero(before + after)) - 1
    unit = _unit(first, before, base.design) + _unit(second, after, other.design)
    interval = stability_interval(index, unit=unit, freedom=freedom, level=judged.level)
    return Stability(
        index=Estimate.of(index, interval, "noncentral chi-square"),
        by_chance=freedom * unit,
        of="deciles" if by_score else "predictions",
        band=BANDS[bisect_right(PSI_BANDS, index)],
    )


def _unit(bins: Array, cases: Array, design: Design) -> float:
    """One over the effective number of cases. Clusters count as Rao and Scott (1981) have it."""
    unit = 1 / replace(design, cluster=None).effective_size(len(bins))
    shares, total = cases / cases.sum(), design.total(np.ones(len(bins)))
    if design.cluster is None or len(used := np.flatnonzero(shares)) < 2:
        return unit
    spreads = (design.variance(((bins == b) - shares[b]) / total) / shares[b] for b in used)
    return max(unit, float(sum(spreads)) / (len(used) - 1))


def _cases_in(bins: Array, size: int, own: AnySample) -> Array:
    mass = tally(bins, size, own.design.mass)
    return np.asarray(mass * (own.cases / mass.sum()))


def _with_outcomes(name: str, own: Evaluation, labels: Sequence[str]) -> SampleResult:
    metrics, judged = own.metrics(MEASURED[own.task]), own.judged_classes
    if own.strays.any():
        metrics |= own.without_strays.metrics([i for i in metrics if METRICS[i].by_class])
    return SampleResult(
        name=name,
        rows=own.sample.cases,
        metrics=metrics,
        psi=None,
        strays=tuple(compress(labels, own.strays)),
        absent=tuple(label for code, label in enumerate(labels) if code not in judged),
    )


def _without_outcomes(name: str, own: Pending, judged: Evaluation) -> SampleResult:
    # The share flagged needs no truth, so the predictions can stand in for it.
    flags = Sample(truth=own.predicted, predicted=own.predicted, design=own.design)
    stated = _stated_chances(own, judged)
    chance = _chances_as_judged(own, judged) if stated is None else stated
    mass = np.ones(len(chance)) if own.design.mass is None else own.design.mass
    share, flagged = dot(chance, mass) / float(mass.sum()), mass * (own.predicted == 1)
    has_flags = judged.task is Task.BINARY and flagged.any()
    return SampleResult(
        name=name,
        rows=own.cases,
        metrics=judged.on(flags).metrics(["selection_rate"]),
        psi=None,
        outlook=Outlook(
            share=share,
            cases=share * own.cases,
            precision=dot(chance, flagged) / float(flagged.sum()) if has_flags else None,
            goes_by="rates" if stated is None else "probabilities",
        ),
    )


def _stated_chances(own: Pending, judged: Evaluation) -> Array | None:
    """Of being positive or, with several classes, of being labelled correctly."""
    score_type = judged.sample.score_type
    if own.score is None or score_type in (None, "rank"):
        return None if judged.task is Task.BINARY else own.confidence
    if judged.task is not Task.BINARY:
        return np.asarray(own.score[np.arange(len(own.score)), own.predicted])
    return np.asarray(expit(own.score)) if score_type == "logit" else own.score


def _chances_as_judged(own: Pending, judged: Evaluation) -> Array:
    """The same, as often as it was so among judged cases of that decile and prediction."""
    sample, k = judged.sample, judged.classes
    then, now, size = _bins(sample, own, judged) or (np.intp(0), np.intp(0), 1)
    then, now = then * k + sample.predicted, now * k + own.predicted
    event = sample.truth == (1 if judged.task is Task.BINARY else sample.predicted)
    mass = np.ones(len(sample)) if sample.design.mass is None else sample.design.mass
    rates = ratio(tally(then, size * k, mass * event), tally(then, size * k, mass))
    return np.asarray(np.nan_to_num(rates, nan=dot(event, mass) / mass.sum())[now])
