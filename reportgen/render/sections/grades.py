"""The back-test of each grade."""

from collections.abc import Iterator

from reportgen.render.blocks import Block, Cell, TextTable
from reportgen.render.tables import cell
from reportgen.render.view import View
from reportgen.results import GRADE_ALPHA, Grade, ModelResult
from reportgen.wording import p_value, percent, quoted, together

OF_THE_TEST = (
    "The p-value is that of the one-sided Jeffreys test: a small one says that the probability is "
    f"too low. Bold marks one below {GRADE_ALPHA}, for that grade alone, where the rate is higher."
)
OF_WEIGHTS = "Rates and tests allow for the weights and clusters; the counts are of rows."


def blocks(view: View) -> Iterator[Block]:
    for model in (model for model in view.models if model.grades):
        is_tested = any(grade.p_value is not None for grade in model.grades)
        positive = quoted(view.results.classes[1])
        yield TextTable(
            caption=view.titled(model, view.statement("grades", model)),
            header=[
                *("Grade", "Cases", f"{positive} cases", "Observed rate"),
                *(("Mean probability", "p-value") if is_tested else ()),
            ],
            rows=list(map(_row, model.grades)),
            note=together(_on_order(model), OF_THE_TEST if is_tested else "", _on_weights(model)),
            confidence=view.confidence,
        )


def _row(grade: Grade) -> list[Cell | str]:
    row: list[Cell | str] = [grade.grade, f"{grade.rows:,}", f"{grade.events:,}"]
    row.append(cell("prevalence", grade.observed))
    if grade.p_value is not None and grade.mean_probability is not None:
        row.append(percent(grade.mean_probability))
        row.append(Cell(p_value(grade.p_value), strong=grade.fails))
    return row


def _on_order(model: ModelResult) -> str:
    if not any(grade.is_ranked for grade in model.grades):
        return "Without scores, the order of these grades is not known."
    by = "their mean score" if model.score_type else "their names"
    return f"Grades run from the safest to the riskiest, by {by}."


def _on_weights(model: ModelResult) -> str:
    return OF_WEIGHTS if model.weighted_confusion or model.subjects else ""
