"""What a build prints."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reportgen.render import follow_up
from reportgen.render.gates import describe
from reportgen.results import Results
from reportgen.wording import findings_in_all, lowered


def failed_gates(results: Results) -> list[str]:
    return [f"Gate failed: {describe(gate)}" for gate in results.gates if not gate.passed]


def account(results: Results, *, remarks: Sequence[str]) -> Iterator[str]:
    """`remarks` are what the user should know of the reading, or of a stored report."""
    yield from ("", results.title)
    if drawn := results.conclusion:
        yield from (f"  {drawn.text}", f"  First: {lowered(drawn.next_step)}")
    if (review := results.presentation.review) and review.opinion:
        yield f"  The reviewer's opinion: {review.opinion}"
    yield ""
    for verdict in results.verdicts:
        yield f"  {verdict.model}: {verdict.summary} {verdict.text}"
        yield from (f"    {aspect.line}" for aspect in verdict.aspects)
    yield ""
    yield from (f"  {line}" for line in _findings_and_gates(results))
    if remarks:
        yield from ("", *remarks)
    yield ""


def wrote(paths: Sequence[Path]) -> list[str]:
    return [f"Wrote {path}" for path in paths if path.suffix != ".svg"]


def _findings_and_gates(results: Results) -> Iterator[str]:
    for f in (f for f in results.findings if not f.covered_by):
        label = "waived" if f.waiver else f.severity
        whose = f" ({f.model})" if f.model and len(results.models) > 1 else ""
        since = f" ({follow_up.standing(f)})" if f.since else ""
        yield f"{label:9}{f.headline}{whose} [{f.check}]{since}"
    yield findings_in_all(results.findings)
    for waiver in results.waivers:
        if not waiver.matched:
            yield f"No finding matches the waiver for {waiver.subject}."
    said = (follow_up.tally(results), follow_up.overdue(results), follow_up.unmatched(results))
    yield from filter(None, said)
    yield from failed_gates(results)
    if results.gates and results.passed:
        yield "Gates passed."
