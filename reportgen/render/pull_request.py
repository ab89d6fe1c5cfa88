"""A screen of Markdown for a pull request: conclusion, gates, changes and open findings."""

from collections.abc import Iterator, Sequence

from reportgen.render import follow_up, movements
from reportgen.render.blocks import Cell, TextTable
from reportgen.render.gates import describe
from reportgen.render.index import dated
from reportgen.render.markdown import table_parts, text
from reportgen.render.stamp import stamped
from reportgen.render.summary import conclusion
from reportgen.render.view import View
from reportgen.results import Finding, ModelChange, Results
from reportgen.wording import closed, findings_in_all, plural, shortened, together

# What it holds at most, so that it stays one screen whatever the report's size.
GATES, FINDINGS, CHANGES, ROWS = 3, 4, 2, 6
OTHER = {"champion": "the champion", "previous": "the last review"}
LETTERS, NAME_LETTERS, CONCLUSION_LETTERS = 160, 60, 600


def render(view: View) -> str:
    results = view.results
    parts = [f"## {text(shortened(results.title, LETTERS))}"]
    parts += [
        f"**{text(shortened(p.lead, LETTERS))}** {text(shortened(p.text, CONCLUSION_LETTERS))}"
        for p in conclusion(results.conclusion)
    ]
    parts += [*_gates(results), *_changes(view), *_findings(view)]
    parts.append(
        text(f"Report {results.provenance.report_id} of {shortened(dated(results), LETTERS)}.")
    )
    return stamped("\n\n".join(parts), "summary", results)


def _bullets(lines: Sequence[str], most: int) -> str:
    most += len(lines) == most + 1  # the last takes no more room than a count of it
    shown = [text(shortened(line, LETTERS)) for line in lines[:most]]
    shown += [f"And {len(lines) - most:,} more."] if len(lines) > most else []
    return "\n".join(f"- {line}" for line in shown)


def _gates(results: Results) -> Iterator[str]:
    failed = [describe(gate) for gate in results.gates if not gate.passed]
    conditions = plural(len(results.gates), "condition")
    if failed:
        yield f"**Gates failed.** {len(failed):,} of {conditions} not met:"
        yield _bullets(failed, GATES)
    elif results.gates:
        yield f"**Gates passed.** {conditions} met."


def _changes(view: View) -> Iterator[str]:
    """One table for the best models' changes. Those with a real loss go first."""
    results = view.results
    order = [model.name for model in (*view.best_first, *view.ranked)]
    losing = {(lost.model, lost.against) for lost in results.rulings.losses}
    found = sorted(
        results.changes, key=lambda c: ((c.model, c.against) not in losing, order.index(c.model))
    )
    shown = found[:CHANGES]
    rows = [row for change in shown for row in _rows(view, change, ROWS // len(shown))]
    if not rows:
        return
    more = len(found) - len(shown)
    lines = [*map(_against, shown), *([f"The report has {more:,} more."] if more else [])]
    yield lines[0] if len(lines) == 1 else "\n".join(f"- {line}" for line in lines)
    header = ["Figure", "Before", "After", f"Change ({view.confidence} interval)"]
    note = "Rates change in points. Bold marks a real loss."
    yield from table_parts(TextTable(caption="", header=header, rows=rows, note=note))


def _against(change: ModelChange) -> str:
    lead = f"**{text(shortened(change.model, NAME_LETTERS))} against {OTHER[change.against]}.**"
    return (
        f"{lead} {text(movements.broken_and_fixed(change))}"
        if change.against == "champion"
        else lead
    )


def _rows(view: View, change: ModelChange, most: int) -> Iterator[list[Cell | str]]:
    results = view.results
    fallen = [moved for moved in change.metrics if movements.is_lost(results, change, moved)][:1]
    movers = movements.movers(results, change, most - 1 - len(fallen))
    for moved in movements.with_primary(results, change, [*fallen, *movers]):
        _, *figures = movements.row(results, change, moved)
        name = shortened(movements.name(results, moved), NAME_LETTERS)
        if len(results.changes) > 1:
            kinds = {each.against for each in results.changes}
            against = f", against {OTHER[change.against]}" if len(kinds) > 1 else ""
            name = f"{shortened(change.model, NAME_LETTERS)}{against}: {name}"
        yield [name, *figures]


def _findings(view: View) -> Iterator[str]:
    results = view.results

    def line(finding: Finding) -> str:
        label = ", ".join(
            filter(None, (finding.severity.capitalize(), follow_up.standing(finding)))
        )
        whose = f" ({finding.model})" if finding.model and view.several_models else ""
        return f"{label}: {closed(finding.headline + whose)}"

    urgent = [line(finding) for finding in results.findings if finding.needs_action]
    waived = [
        f"Waived: {closed(f.headline)} {closed(f.waiver)}" for f in results.findings if f.waiver
    ]
    count = together(
        findings_in_all(results.findings),
        follow_up.tally(results),
        follow_up.overdue(results),
        follow_up.unmatched(results),
    )
    yield f"**{'Open findings' if urgent else 'No open warning'}.** {text(count)}"
    if urgent or waived:
        yield _bullets([*urgent, *waived], FINDINGS)
