"""Part a model's cases into those that it answers, and all that it was given."""

from dataclasses import replace

import numpy as np

from reportgen.data.plan import SamplePlan
from reportgen.data.sample import Questioned, Sample
from reportgen.errors import DataError
from reportgen.results import DataNote
from reportgen.stats.arrays import code_type
from reportgen.wording import plural


def questioned(sample: Sample, classes: int, plan: SamplePlan | None = None) -> Questioned:
    """`plan` is None for typed counts."""
    offered, confidence = sample.predicted, sample.sureness
    predicted = offered.astype(code_type(classes))
    if plan and plan.model.abstain_below is not None:
        if confidence is None:
            raise DataError(
                f"{plan.place}: `abstain_below` needs probabilities or a confidence. Name the "
                "column under `columns.confidence`, or remove the key."
            )
        predicted[confidence < plan.model.abstain_below] = classes
    every = replace(sample, predicted=predicted, score=None, score_type=None, confidence=None)
    return Questioned(sample=every, offered=offered, confidence=confidence)


def answered(
    sample: Sample, asked: Questioned, classes: int, plan: SamplePlan
) -> tuple[Sample, list[DataNote]]:
    is_answered = asked.sample.predicted < classes
    if is_answered.all():
        return sample, []
    if not is_answered.any():
        raise DataError(
            f"{plan.place}: no case gets an answer. Lower `abstain_below`, or check `no_answer`."
        )
    cases = plural(sample.design.cases(~is_answered), "case has", "cases have")
    whose = f" from {plan.model.name}" if plan.model.name else ""
    note = plan.roles.table.note("read", f"{cases} no answer{whose}.")
    return sample.take(np.flatnonzero(is_answered)), [note]
