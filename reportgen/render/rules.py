"""The spec's gates, waivers, responses and limits, which show whatever sections are chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from reportgen.render.blocks import Block, Cell, TextTable
from reportgen.render.gates import condition, measured, room, whose
from reportgen.render.view import View
from reportgen.results import GateOutcome, ResponseOutcome
from reportgen.wording import number, plural

LISTED_CLASSES = 3  # that pass one gate
MATCHES = {
    "open": "The finding is open",
    "waived": "The finding is waived",
    "unsettled": "The finding is not shown to be closed",
    "closed": "The finding is closed",
    "nothing": "It matches no finding",
}


def rules(view: View) -> Iterator[Block]:
    results = view.results
    if gates := list(_gate_rows(results.gates)):
        yield TextTable(
            caption="The conditions set in the spec.",
            header=["Condition", "For", "Result", "Measured"],
            rows=gates,
            figures_from=4,
        )
    waivers = [
        [
            w.subject,
            w.model or "every model",
            w.reason,
            plural(w.matched, "finding") if w.matched else "nothing",
        ]
        for w in results.waivers
    ]
    if waivers:
        yield TextTable(
            caption="Waivers.",
            header=["Check", "For", "Reason", "Matches"],
            rows=waivers,
            figures_from=4,
        )
    if results.responses:
        yield TextTable(
            caption="Responses.",
            header=["Check", "Response", "Owner", "Due", "Standing"],
            rows=list(map(_response, results.responses)),
            figures_from=5,
        )
    limits = [
        [c.check, c.limit, number(c.default, 6), number(c.value, 6)] for c in results.changed_limits
    ]
    if limits:
        yield TextTable(
            caption="Limits that the spec changes.",
            header=["Check", "Limit", "Default", "Set to"],
            rows=limits,
            figures_from=2,
        )


def _gate_rows(gates: Sequence[GateOutcome]) -> Iterator[list[Cell | str]]:
    """Where many classes pass one gate, they share a row, with the nearest to failing."""

    def of_any_class(gate: GateOutcome) -> tuple[str, str, bool]:
        return condition(replace(gate, target=None)), whose(gate), gate.target is None

    for (rule, owner, _), run in groupby(gates, key=of_any_class):
        own = list(run)
        passed = [gate for gate in own if gate.passed and gate.target is not None]
        are_many = len(passed) > LISTED_CLASSES
        for g in own:
            if not (are_many and g.passed):
                result = Cell("Passed" if g.passed else "Failed", strong=not g.passed)
                yield [condition(g), whose(g), result, measured(g)]
        if are_many:
            classes = f"{len(passed):,} {'classes' if len(passed) == len(own) else 'other classes'}"
            nearest = min(passed, key=room)
            figure = f"at worst {measured(nearest).removeprefix('at worst ')}"
            yield [rule, f"{owner}, {classes}", "Passed", figure]


def _response(own: ResponseOutcome) -> list[Cell | str]:
    standing = Cell(MATCHES[own.matches], strong=own.matches == "nothing")
    return [
        f"{own.subject} ({own.model})" if own.model else own.subject,
        own.response,
        own.owner or "–",
        own.due or "–",
        Cell("Overdue", strong=True) if own.overdue else standing,
    ]
