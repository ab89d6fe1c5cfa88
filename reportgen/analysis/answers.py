"""Which cases a model leaves unanswered, and what it writes in place of a class."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import contrasts, population
from reportgen.analysis.all_cases import AllCases
from reportgen.analysis.recast import at_the_stated_mix
from reportgen.analysis.slices import crossed
from reportgen.data.sample import Dataset, Sample
from reportgen.data.spellings import spelling
from reportgen.metrics import counts
from reportgen.results import Answering, AnswerRate, Metrics, Outside, OutsideAnswer
from reportgen.spec.model import Spec
from reportgen.stats import significance
from reportgen.stats.arrays import Array, groups, tally
from reportgen.wording import shortened

MOST_QUOTED, QUOTED_LETTERS = 3, 40
MOST_COMMON, COMMON_CASES, COMMON_SHARE = 5, 5, 0.1  # of the answers that are named in full
MOST_SPELLINGS = 20  # of the classes, which are named beyond those
LEAD_IN = re.compile(r"^(the )?(final )?(answer|label|class|category|sentiment)( is:?|:)")


def answering(name: str, every: AllCases, data: Dataset, spec: Spec) -> Answering:
    sample, k = every.sample, len(data.classes)
    is_missing = ~every.is_answered
    wanted = {*every.compared, *(gate.metric for gate in spec.gates if gate.slice and gate.metric)}
    by_class = list(groups(sample.truth, k))
    classes = (
        replace(rate, label=data.classes[code], all_cases=every.of_class(code))
        for (code, _), rate in zip(
            by_class, _rates(every, [r for _, r in by_class], ()), strict=True
        )
    )
    found: list[AnswerRate] = []
    for columns in data.slicings:
        parts = list(crossed(sample, columns))
        rates = _rates(every, [rows for _, rows in parts], wanted)
        found += (replace(rate, by=by) for (by, _), rate in zip(parts, rates, strict=True))
    return Answering(
        cases=sample.cases,
        unanswered=sample.design.cases(is_missing),
        held_back=sample.design.cases(is_missing & (data.questioned[name].offered < k)),
        abstain_below=spec.models[spec.model_names.index(name)].abstain_below,
        classes=tuple(classes),
        groups=tuple(found),
        at_deployment=_at_deployment(every, data),
    )


def _at_deployment(every: AllCases, data: Dataset) -> Metrics:
    deployed = population.reweighted(every, data.population)
    if data.class_shares is None:
        return deployed.metrics() if data.population else {}
    return next(
        (e.metrics() for e in at_the_stated_mix({"": deployed}, data.class_shares).values()), {}
    )


def _rates(
    every: AllCases, parts: Sequence[Array], wanted: Collection[str]
) -> Iterator[AnswerRate]:
    """Each of some sets of rows against the others."""
    each = [every.of_rows(rows) for rows in parts]
    tables = [part.answers for part in each]
    sides = contrasts.sides(tables, "tp", "tp fn") if tables else []
    for part, table, (own, rest) in zip(each, tables, sides, strict=True):
        coverage = counts.proportion(own, every.level, simple=table.simple)
        yield AnswerRate(
            cases=part.sample.cases,
            unanswered=int(table.rows[1]),
            coverage=coverage,
            elsewhere=counts.proportion(rest, every.level, simple=table.simple)
            if rest.cases
            else coverage,
            p_value=significance.fisher_lower(own.hits, own.cases, rest.hits, rest.cases),
            all_cases=part.metrics(wanted) if wanted else {},
        )


def outside(data: Dataset) -> dict[str, Outside]:
    """By model. However many models there are, the report quotes only a few rare answers."""
    found, quotes = {}, MOST_QUOTED
    for name, sample in data.samples.items():
        every = data.questioned[name].sample if data.questioned else sample
        if own := _outside(every, data, quotes):
            found[name], quotes = own, quotes - len(own.examples)
    return found


def _outside(sample: Sample, data: Dataset, quotes: int) -> Outside | None:
    if (given := sample.outside) is None:
        return None
    sizes = tally(given.codes, len(given.levels), sample.design.count)
    cases = {text: int(n) for text, n in zip(given.levels, sizes, strict=True) if text and n}
    if not (total := sum(cases.values())):
        return None
    named = {_bare(label): label for label in data.classes if label not in cases}

    def is_common(text: str) -> bool:
        is_frequent = cases[text] >= max(COMMON_CASES, COMMON_SHARE * total)
        is_a_spelling = _bare(text) in named and cases[text] > 1
        return len(text) <= QUOTED_LETTERS and (is_frequent or is_a_spelling)

    ranked = sorted(cases, key=lambda text: (-cases[text], text))
    if data.outside.are_classes:  # the report names them anyway
        common = ranked[:MOST_COMMON]
    else:
        recurring = list(filter(is_common, ranked))
        spelt = [text for text in recurring[MOST_COMMON:] if _bare(text) in named]
        common = recurring[:MOST_COMMON] + spelt[:MOST_SPELLINGS]
    others = [] if data.outside.are_classes else [text for text in ranked if text not in common]
    picked = np.linspace(0, len(others) - 1, min(quotes, len(others))).astype(int)
    return Outside(
        cases=total,
        distinct=len(cases),
        one_offs=sum(n == 1 for n in cases.values()),
        are_classes=data.outside.are_classes,
        may_be_rare_classes=data.outside.may_be_rare_classes,
        common=tuple(
            OutsideAnswer(text=text, cases=cases[text], spells=named.get(_bare(text)))
            for text in common
        ),
        examples=tuple(shortened(others[i], QUOTED_LETTERS) for i in picked),
    )


def _bare(text: str) -> str:
    """Without the lead-in and the punctuation that a language model puts around a word."""
    return re.sub(r"""^[\s*"'`(]+|[\s*"'`).!,:]+$""", "", LEAD_IN.sub("", spelling(text)))
