"""What a verification found, in the order in which a reader needs it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from reportgen.render.gates import describe
from reportgen.results import Results
from reportgen.wording import joined, plural

LISTED = 5  # lines of one kind


@dataclass(kw_only=True)
class Verification:
    """`causes` are differences in the inputs, from which any number of others follow."""

    causes: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    matched: list[str] = field(default_factory=list)
    recomputed: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    def passes(self, *, strict: bool) -> bool:
        return not (self.causes or self.differs or (strict and self.unchecked))

    def account(self, *, strict: bool, quiet: bool) -> list[str]:
        """What the command prints. Only a report that is confirmed whole is passed in silence."""
        if quiet and self.passes(strict=True):
            return []
        groups = {
            "Differs": [*first_few(self.causes, "input"), *self.differs],
            "Added": self.added,
            "Not checked": self.unchecked,
            "Matches": [] if quiet else self.matched,
            "Recomputed": self.recomputed,
        }
        lines = [f"{name}: {line}" for name, lines in groups.items() for line in lines]
        return [*lines, *self.advice, self._conclusion(strict=strict)]

    def _conclusion(self, *, strict: bool) -> str:
        if not self.passes(strict=False):
            return "Verification failed."
        if not self.unchecked:
            return "Verified."
        if strict:
            return "Verification failed: nothing differs, but --strict leaves nothing unchecked."
        return "Verified, except for what was not checked."


def outcome(results: Results) -> Iterator[str]:
    """The gates and verdicts that the inputs give, whatever the report says."""
    if failed := [describe(gate) for gate in results.gates if not gate.passed]:
        yield from first_few([f"Gate failed: {gate}." for gate in failed], "failed gate")
    else:
        yield "Gates passed." if results.gates else "The report's spec sets no gates."
    yield from (f"Verdict on {v.model}: {v.summary}" for v in results.verdicts)


def first_few(lines: Sequence[str], noun: str) -> list[str]:
    if len(lines) <= LISTED + 1:
        return list(lines)
    return [*lines[:LISTED], f"… and {plural(len(lines) - LISTED, f'more {noun}')}."]


def page_list(numbers: Iterable[int]) -> str:
    """As in "page 3" or "pages 1, 2 and 5"."""
    listed = [str(number) for number in sorted(set(numbers))]
    return f"page {listed[0]}" if len(listed) == 1 else f"pages {joined(listed, 12)}"
