"""The metrics of several labels a case."""

from collections.abc import Callable
from functools import partial

from reportgen.metrics import methods
from reportgen.metrics.base import Metric, OfCases
from reportgen.stats.linearised import Linearised
from reportgen.stats.tags import Blend, Tags


def average(blend: Blend, kind: str) -> OfCases[Tags]:
    """The micro, macro, weighted or per-case average of a metric."""
    forms: dict[str, Callable[[Tags, Blend], Linearised | None]] = {
        "micro": Tags.micro,
        "macro": partial(Tags.mean, weighted=False),
        "weighted": partial(Tags.mean, weighted=True),
        "samples": Tags.per_case,
    }
    undefined = "no case has a true label"
    if not blend.misses:
        undefined = "no label is ever given" if kind == "micro" else "no true label is ever given"
    return OfCases(
        compute=lambda tags: forms[kind](tags, blend), method=methods.BY_CASE, undefined=undefined
    )


DECLARED = (
    Metric(
        id="subset_accuracy",
        name="Exact match",
        formula="share of cases whose labels are all right",
        meaning="How often a case gets all its labels, and no other.",
        synonyms=("exact_match", "exact_match_ratio"),
        source="scikit-learn's accuracy_score",
        multilabel=OfCases(compute=Tags.exact_match, method=methods.BY_CASE),
    ),
    Metric(
        id="hamming_loss",
        name="Hamming loss",
        formula="(FN + FP) / (cases × labels)",
        meaning="The share of wrong decisions, one for each case and label. It flatters when "
        "labels are rare.",
        better="lower",
        synonyms=("hamming",),
        source="scikit-learn's hamming_loss",
        keeps_case=True,
        multilabel=OfCases(compute=Tags.hamming_loss, method=methods.BY_CASE),
    ),
)
