"""Back-test each grade: its rate against its probability, and against the safer grades' rates."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import MISSING
from reportgen.metrics import counts
from reportgen.results import Grade
from reportgen.stats import significance
from reportgen.stats.arrays import groups
from reportgen.stats.two_by_two import Rate

IN_AN_ORDER = re.compile(r"\d+|[A-Za-z]\d*")  # unlike AAA, AA and A, such names sort themselves


@dataclass(frozen=True, kw_only=True)
class Graded:
    result: Grade
    rate: Rate
    mean_score: float  # or, without scores, the share flagged


def grades(evaluation: Evaluation) -> tuple[Grade, ...]:
    """In the order of their mean scores, which no outcome goes into."""
    if (column := evaluation.sample.grade) is None:
        return ()
    found = [
        _graded(column.levels[code], evaluation.of_rows(rows))
        for code, rows in groups(column.codes, len(column.levels))
    ]
    ranked = [each for each in found if each.result.is_ranked]
    if evaluation.sample.score is not None:
        ranked.sort(key=lambda each: each.mean_score)
    elif not all(IN_AN_ORDER.fullmatch(each.result.grade) for each in ranked):
        return tuple(replace(each.result, is_ranked=False) for each in found)
    elif ranked and ranked[0].mean_score > ranked[-1].mean_score:
        ranked.reverse()  # flags only tell which end of the names is the safer
    pairs = math.comb(len(ranked), 2)
    results = [_against_safer(own, ranked[:place], pairs) for place, own in enumerate(ranked)]
    return (*results, *(each.result for each in found if not each.result.is_ranked))


def _graded(name: str, part: Evaluation) -> Graded:
    sample, rate = part.sample, part.rate("prevalence")
    assert rate is not None
    output = sample.predicted if sample.score is None else sample.score
    stated = None
    if probabilities := part.probabilities:
        stated = float(np.average(probabilities.chance(output), weights=sample.design.mass))
    result = Grade(
        grade=name,
        rows=sample.cases,
        events=part.counts(1).positives,
        observed=counts.proportion(rate, part.level, simple=sample.design.simple),
        mean_probability=stated,
        expected=None if stated is None else stated * sample.cases,
        p_value=None if stated is None else significance.jeffreys(rate.hits, rate.cases, stated),
        is_ranked=name != MISSING,
    )
    mean_score = float(np.average(output, weights=sample.design.mass))
    return Graded(result=result, rate=rate, mean_score=mean_score)


def _against_safer(own: Graded, safer: list[Graded], pairs: int) -> Grade:
    hits, cases = own.rate.hits, own.rate.cases
    higher = [
        (significance.fisher_lower(hits, cases, each.rate.hits, each.rate.cases), each.result.grade)
        for each in safer
        if each.rate.value > own.rate.value
    ]
    if not higher:
        return own.result
    p_value, name = min(higher)
    return replace(own.result, below=name, below_p_value=significance.bonferroni(p_value, pairs))
