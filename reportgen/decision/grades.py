"""What the back-test of a model's grades concludes."""

from collections.abc import Sequence

from reportgen.results import GRADE_ALPHA, Grade
from reportgen.stats.significance import holm
from reportgen.wording import joined, plural, quoted, together


def _named(grades: Sequence[Grade]) -> str:
    noun = "grade" if len(grades) == 1 else "grades"
    return f"{noun} {joined((quoted(own.grade) for own in grades), 4)}"


def on_grades(grades: Sequence[Grade], positive: str) -> str:
    return together(_on_probabilities(grades, quoted(positive)), _on_order(grades))


def _on_probabilities(grades: Sequence[Grade], positive: str) -> str:
    p_values = {own: own.p_value for own in grades if own.p_value is not None}
    if not p_values:
        return "The model gives no probabilities to test the grades against."
    adjusted = zip(p_values, holm(list(p_values.values())), strict=True)
    clear = [own for own, p_value in adjusted if own.fails and p_value < GRADE_ALPHA]
    alone = [own for own in grades if own.fails and own not in clear]
    if not (clear or alone):
        return f"No grade has clearly more {positive} cases than its probability says."
    also = "also " if clear else ""
    return together(
        f"There are clearly more {positive} cases than the probabilities say in {_named(clear)}."
        if clear
        else "",
        f"The test {also}fails for {_named(alone)}, which could be chance among "
        f"{plural(len(p_values), 'test')}."
        if alone
        else "",
    )


def _on_order(grades: Sequence[Grade]) -> str:
    if sum(own.is_ranked for own in grades) < 2:
        return ""
    out_of_order = [own for own in grades if own.below is not None]
    if not out_of_order:
        return "The rates run in order: no grade's is below that of a safer one."
    clearest = min(out_of_order, key=lambda own: own.below_p_value or 0)
    pair = f"{quoted(clearest.grade)} is below that of the safer {quoted(str(clearest.below))}"
    if (clearest.below_p_value or 0) < GRADE_ALPHA:
        return f"The rates are clearly out of order: that of {pair}."
    return f"The rates are not quite in order, which could be chance: that of {pair}."
