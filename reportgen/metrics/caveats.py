"""What a sample's intervals cannot allow for, said where the sample shows signs of it."""

from dataclasses import replace

from reportgen.metrics import METRICS
from reportgen.metrics.base import PER_CASE
from reportgen.results import Metrics
from reportgen.stats.arrays import tally
from reportgen.stats.confusion import Confusion
from reportgen.stats.tags import Tags
from reportgen.wording import plural

UNEVEN = 3  # weights that leave a true class under a third of its cases' worth
ENOUGH_CASES = 1000  # with so many effective cases in every class, a few heavy ones matter little
RARE_CLASS = 5  # beside a class with fewer cases, another may well have had none
# Besides the averages in which all classes count the same, these turn on how many classes occur.
OF_EVERY_PAIR = ("specificity_micro", "npv_micro", "roc_auc_micro", "average_precision_micro")


def with_caveats(metrics: Metrics, confusion: Confusion, *, has_scores: bool) -> Metrics:
    """The metrics of the sample that `confusion` counts, each with the caveats that concern it."""
    of_weights, of_classes = _of_weights(confusion), _of_classes(confusion, has_scores=has_scores)
    found = {}
    for i, estimate in metrics.items():
        turns_on_classes = METRICS[i].by_class or i in OF_EVERY_PAIR
        caveats = (*estimate.caveats, *of_weights, *(of_classes if turns_on_classes else ()))
        found[i] = replace(estimate, caveats=caveats) if estimate.defined else estimate
    return found


def with_label_caveats(metrics: Metrics, tags: Tags) -> Metrics:
    """The same for several labels a case."""
    absent, untagged = (
        int((tags.class_rows == 0).sum()),
        tags.design.cases(tags.by_row.sum(axis=0) == 0),
    )
    of_labels = (
        f"The macro averages leave out {plural(absent, 'label')} with no test cases. Over all "
        "labels, they could lie outside their intervals."
    )
    of_cases = (
        f"In the per-case averages, {plural(untagged, 'case')} that rightly got no label count as "
        "0, as in scikit-learn."
    )
    caveats = {"macro": of_labels if absent else "", PER_CASE: of_cases if untagged else ""}
    return {
        i: replace(found, caveats=(caveat,))
        if found.defined and (caveat := caveats.get(i.rpartition("_")[2]))
        else found
        for i, found in metrics.items()
    }


def _of_weights(confusion: Confusion) -> list[str]:
    """Where a few cases are very heavy, heavier ones may have been missed.

    Kish's size is taken cell by cell, since weights that only follow the truth or the prediction
    hold no such surprise.
    """
    occurs = confusion.class_rows > 0
    by_cell = confusion.mass**2 / confusion.squares
    effective = tally(confusion.actual, confusion.classes, by_cell)[occurs]
    is_uneven = (confusion.class_rows[occurs] > UNEVEN * effective).any()
    if is_uneven and effective.min() < ENOUGH_CASES:
        return ["A few cases carry much of the weight, so the intervals may be too narrow."]
    return []


def _of_classes(confusion: Confusion, *, has_scores: bool) -> list[str]:
    """Nothing in a sample says how a model does on a class that the sample lacks.

    Scores name every class that the model knows. Labels alone may not.
    """
    if confusion.classes == 2:
        return []
    if absent := int((confusion.class_rows == 0).sum()):
        return [
            "Balanced accuracy and the other averages over classes leave out "
            f"{plural(absent, 'class', 'classes')} with no test cases. Over all classes, they "
            "could lie outside their intervals."
        ]
    if not has_scores and confusion.class_rows.min() < RARE_CLASS:
        return [
            f"A class has fewer than {RARE_CLASS} test cases, so others as rare may have none. If "
            "so, balanced accuracy and the other averages over classes could lie outside their "
            "intervals."
        ]
    return []
