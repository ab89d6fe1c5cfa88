"""Every check: its result, and why."""

from collections.abc import Iterator, Sequence

from reportgen.render.blocks import Block, Cell, Paragraph, TableRows, TextTable
from reportgen.render.view import View
from reportgen.results import CheckOutcome
from reportgen.wording import capitalised, closed, joined, model_name, together

ORDER = {
    "fired": "Fired",
    "waived": "Waived",
    "inconclusive": "Can't tell",
    "passed": "Passed",
    "not_applicable": "Not applicable",
}
MOST_REASONS = 3


def blocks(view: View) -> Iterator[Block]:
    grouped: dict[tuple[str, str], dict[str, list[str | None]]] = {}
    for outcome in sorted(view.results.checks, key=lambda c: list(ORDER).index(_result(c))):
        reasons = grouped.setdefault((_result(outcome), outcome.check), {})
        reasons.setdefault(outcome.reason, []).append(outcome.model)
    rows: TableRows = []
    applied = {check for status, check in grouped if status != "not_applicable"}
    idle: dict[str, list[str]] = {}
    for (status, check), reasons in grouped.items():
        if status == "not_applicable":
            for reason, models in () if check in applied else reasons.items():
                idle.setdefault(_reason(view, reason, models), []).append(check)
            continue
        said = [_reason(view, reason, models) for reason, models in reasons.items()]
        if len(said) > MOST_REASONS:
            said[MOST_REASONS:] = [f"And {len(said) - MOST_REASONS} more; see results.json."]
        rows.append([check, Cell(ORDER[status], strong=status == "fired"), " ".join(said)])
    yield TextTable(
        caption="Every check that applies, with its result.",
        header=["Check", "Result", "Why"],
        rows=rows,
        figures_from=3,
        kind="checks dense",
    )
    if idle:
        lacking = (
            f"{why.removesuffix('.')} ({', '.join(checks)})." for why, checks in idle.items()
        )
        yield Paragraph(together(*lacking), lead="Did not apply.", small=True)


def _result(outcome: CheckOutcome) -> str:
    return "inconclusive" if outcome.inconclusive else outcome.status


def _reason(view: View, reason: str, models: Sequence[str | None]) -> str:
    """A reason that holds for only some of the models names them."""
    named = [model_name(name) for name in models if name]
    if 0 < len(named) < len(view.ranked):
        return closed(f"{joined(named, 3)}: {reason}")
    return closed(capitalised(reason))
