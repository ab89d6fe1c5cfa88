"""A model's cases as another question sees them: one class against the rest, or at another mix."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.multilabel import MultilabelEvaluation
from reportgen.results import Task
from reportgen.stats.arrays import Array, ratio

Evaluations = Mapping[str, Evaluation]


def against_the_rest(evaluation: Evaluation, target: int) -> Evaluation:
    """Of two classes, the negative one is left without scores."""
    sample, score = evaluation.sample, evaluation.sample.score
    if isinstance(evaluation, MultilabelEvaluation):
        return Evaluation.of(evaluation.one_label(target), 2, evaluation.level)
    if score is not None and score.ndim > 1:
        score = np.ascontiguousarray(score[:, target])
    elif not target:
        score = None
    two_classes = replace(
        sample,
        truth=(sample.truth == target).view(np.uint8),
        predicted=(sample.predicted == target).view(np.uint8),
        score=score,
        confidence=None,
    )
    return Evaluation.of(two_classes, 2, evaluation.level)


def at_the_stated_mix(deployed: Evaluations, shares: Array | None) -> Evaluations:
    """Each class weighted to its share in deployment. Empty where that cannot be done."""
    found = {}
    for name, evaluation in deployed.items():
        if shares is None or evaluation.task is Task.MULTILABEL:
            return {}
        # No answer may be one more class, which has no cases.
        sample, sizes = evaluation.sample, evaluation.confusion.cells.positives[: len(shares)]
        if not np.array_equal(shares > 0, sizes > 0):
            return {}
        weight = ratio(shares * sizes.sum(), sizes)[sample.truth]
        weight = weight if sample.design.weight is None else weight * sample.design.weight
        found[name] = evaluation.on(sample.weighted(weight))
    return found
