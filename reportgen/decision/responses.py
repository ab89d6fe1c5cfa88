"""Attach the spec's responses to findings, and say what each one matches."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.decision.findings import matches
from reportgen.results import Finding, Reply, ResponseOutcome
from reportgen.spec.model import slicing
from reportgen.spec.rules import Response


def _is_owed(finding: Finding) -> bool:
    """Whether something remains to be done: it is neither waived nor closed."""
    return not finding.waiver and not finding.is_closed


def _reply(response: Response, *, is_owed: bool, today: str) -> Reply:
    due = response.due.isoformat() if response.due else None
    overdue = is_owed and due is not None and due < today
    return Reply(response=response.response, owner=response.owner, due=due, overdue=overdue)


def answered(
    findings: Sequence[Finding], responses: Sequence[Response], today: str
) -> tuple[Finding, ...]:
    """A finding takes the response that names it most closely, and of equals the first."""
    closest = sorted(responses, key=lambda r: (r.model is None) + (r.slice is None))

    def with_reply(finding: Finding) -> Finding:
        own = next((response for response in closest if matches(response, finding)), None)
        reply = _reply(own, is_owed=_is_owed(finding), today=today) if own else None
        return replace(finding, response=reply)

    return tuple(map(with_reply, findings))


def outcomes(
    responses: Sequence[Response], findings: Sequence[Finding], today: str
) -> tuple[ResponseOutcome, ...]:
    """`findings` are today's, and the last review's that were not raised again."""

    def outcome(response: Response) -> ResponseOutcome:
        own = [finding for finding in findings if matches(response, finding)]
        raised, owed = [f for f in own if not f.fate], list(filter(_is_owed, own))
        found = ResponseOutcome(
            **vars(_reply(response, is_owed=bool(owed), today=today)),
            check=response.check,
            model=response.model,
            slice=slicing(response.slice) if response.slice else (),
            matches="closed" if own else "nothing",
        )
        if raised:
            return replace(found, matches="open" if any(map(_is_owed, raised)) else "waived")
        return replace(found, matches="unsettled") if owed else found

    return tuple(map(outcome, responses))
