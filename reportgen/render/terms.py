"""The report's terms: what each means, and where a text uses one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.metrics import base_metrics
from reportgen.metrics.base import AVERAGES, OF_EACH_CASE
from reportgen.render.view import View
from reportgen.wording import capitalised, closed, quoted

ANCHOR_PREFIX = "term-"
QUOTED = "“[^”]*”"  # a user's own words, in which no term is looked for
# name -> (the ways in which it is written, its meaning)
GENERAL = {
    "Baseline": (
        "baseline",
        "What always naming the most common class would score, or giving every case one score.",
    ),
    "Base rate": ("base rates?", "How common a class is, before anything is known of a case."),
    "Calibration": (
        r"(?:re|mis)?calibrat\w+",
        "Whether probabilities hold: of the cases given 20%, about 20% should turn out so.",
    ),
    "Capacity": ("capacity", "The share of cases that people can review."),
    "Champion": ("champion", "The model in use, which the others challenge."),
    "Class mix": ("class mix", "How common each class is among the cases."),
    "Decision curve": (
        "decision curves?",
        "The net benefit, for each risk at which you would act.",
    ),
    "Deployment": (
        "deployment",
        "Real use, as the spec describes it. It can differ from the test.",
    ),
    "Drift": ("drift", "A change over time in the cases, or in what the scores mean."),
    "False alarm": ("false alarms?", "A flag on a case that did not call for one."),
    "Finding": (
        "findings?|warnings?",
        "A check's result: critical, a warning (act on it) or a note (know of it). It is open "
        "unless it is waived, or related: another finding tells its cause.",
    ),
    "Gains": ("gains", "The share found, for each share of cases reviewed, highest scores first."),
    "Gate": ("gates?", "A condition set in the spec. If one is not met, the report fails."),
    "Grade": ("grades?", "A band of the score, such as a credit rating."),
    "Holm's correction": (
        "Holm's correction",
        "Raises p-values to allow for making many comparisons.",
    ),
    "Impact ratio": (
        "impact ratios?",
        "How often a group gets an outcome, over the highest group's rate. Under 0.8 is commonly "
        "taken as a gap to explain.",
    ),
    "Leak": ("leaks?|leakage", "The answers reached the model, so the test flatters it."),
    "Net benefit": (
        "net benefit",
        "Cases found less false alarms, with each false alarm weighed by the odds at which you "
        "would act.",
    ),
    "Odds": ("odds", "A chance over its opposite: 20% is odds of 1 to 4."),
    "Overfitting": (
        "overfitting",
        "Learning the accidents of the training cases, which new cases do not share.",
    ),
    "p-value": (
        "p-values?",
        "How often chance alone would give a gap at least this large. A small one speaks against "
        "chance.",
    ),
    "Protected": (
        "protected",
        "An attribute, such as sex or age, by which treatment must be fair.",
    ),
    "PSI": (
        "PSI|stability index",
        "Population stability index: how far a spread of values has moved. 0 is not at all.",
    ),
    "Score": (
        "(?:the|its|same|highest) scores?",
        "A model's number for a case; the higher, the likelier.",
    ),
    "Segment": ("segments?", "The cases that meet a rule on one or two of their features."),
    "Simpson's paradox": (
        "Simpson's paradox",
        "A pooled result that the groups within it contradict.",
    ),
    "Skill": ("skill", "How far a model is ahead of guessing: slight, weak, moderate or strong."),
    "Spec": ("spec", "The file of settings that this report was built from."),
    "Threshold": (
        "thresholds?",
        "The score from which a case is flagged. Raising it gives fewer false alarms and more "
        "misses.",
    ),
    "Waiver": (
        "waive[rd]s?|waiving",
        "The acceptance of a finding, with a reason. No gate counts it.",
    ),
}
OF_LOW_SCORES = {
    "Gains": "The share found, for each share of cases reviewed, the likeliest first.",
    "ROC AUC": "How often a positive case ranks ahead of a negative one; 0.5 is chance.",
    "Score": "A model's number for a case. On a scorecard, the lower, the likelier.",
    "Threshold": "The score at which flags begin. A stricter one gives fewer false alarms and "
    "more misses.",
}


@dataclass(frozen=True, kw_only=True)
class Term:
    name: str
    pattern: str
    meaning: str

    @property
    def anchor(self) -> str:
        return ANCHOR_PREFIX + re.sub(r"[^a-z0-9]+", "-", self.name.lower()).strip("-")


@dataclass(frozen=True)
class Glossary:
    terms: Sequence[Term]

    @cached_property
    def _longest_first(self) -> list[Term]:
        return sorted(self.terms, key=lambda term: -len(term.name))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        ways = "|".join(f"({term.pattern})" for term in self._longest_first)
        return re.compile(rf"{QUOTED}|(?<![\w.-])(?:{ways or '(?!)'})(?![\w-]|\.\w)", re.IGNORECASE)

    def uses(self, text: str) -> Iterator[tuple[re.Match[str], Term]]:
        for match in self._pattern.finditer(text):
            if match.lastindex:
                yield match, self._longest_first[match.lastindex - 1]

    def used_in(self, texts: Iterable[str]) -> "Glossary":
        """Those terms, and the ones that their meanings use in turn, in alphabetical order."""
        used = {term for _, term in self.uses("\n".join(set(texts)))}
        while more := {t for own in used for _, t in self.uses(own.meaning)} - used:
            used |= more
        return Glossary(sorted(used, key=lambda term: term.name.casefold()))


def every_term(view: View) -> Glossary:
    reworded = OF_LOW_SCORES if view.has_low_scores else {}
    if view.results.is_multilabel:
        reworded = {"Baseline": "What never giving any label would score."}
    terms = [
        Term(name=m.name, pattern=re.escape(m.name), meaning=reworded.get(m.name, m.meaning))
        for m in base_metrics()
    ]
    terms += [
        Term(name=name, pattern=pattern, meaning=reworded.get(name, meaning))
        for name, (pattern, meaning) in GENERAL.items()
    ]
    terms += [
        Term(
            name=capitalised(kind),
            pattern=rf"(?<=\(){kind}(?=\))|{kind}(?= average)",
            meaning=closed(capitalised(how)),
        )
        for kind, how in (AVERAGES | {"per case": OF_EACH_CASE}).items()
    ]
    interval = (
        f"The true values that fit the test's results. It holds the truth about {view.confidence} "
        "of the time."
    )
    flag = "To predict the class in question."
    sides = "The class in question is the positive one, and all the rest are negative."
    if view.results.positive:
        negative, positive = map(quoted, view.results.classes)
        flag, sides = (
            f"To predict {positive}.",
            f"Here {positive} is positive and {negative} negative.",
        )
    return Glossary(
        [
            *terms,
            Term(name="Interval", pattern="intervals?", meaning=interval),
            Term(name="Flag", pattern="(?:un)?flag(?:s|ged|ging)?", meaning=flag),
            Term(name="Positive and negative", pattern="positives?|negatives?", meaning=sides),
        ]
    )
