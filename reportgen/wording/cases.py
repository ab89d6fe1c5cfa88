"""Counts of a model's cases in words. Under weights, rows would mislead, so rates are given."""

from reportgen.results import ModelResult
from reportgen.wording.names import plural, quoted
from reportgen.wording.numbers import rough_percent


def how_many(model: ModelResult, *, hits: int, cases: int, rate: float) -> str:
    """The "74" of "74 of the 100 cases", or "a weighted 31%"."""
    if model.weighted_confusion and cases:
        return f"a weighted {rough_percent(rate)}"
    return f"{hits:,}"


def cases_of(label: str, count: float) -> str:
    """As in "100 “fraud” cases"."""
    return plural(count, f"{quoted(label)} case")


def cases_found(model: ModelResult, label: str) -> str:
    """As in "74 of the 100 “fraud” cases"."""
    counts, recall = model.class_counts[label], model.per_class[label]["recall"].value
    found = how_many(model, hits=counts.tp, cases=counts.positives, rate=recall)
    return f"{found} of the {cases_of(label, counts.positives)}"


def kind_of_class(model: ModelResult) -> tuple[str, str]:
    """What one of the things that it tells apart is called, and what several are."""
    return ("label", "labels") if model.tagging else ("class", "classes")
