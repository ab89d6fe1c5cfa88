"""The count of a report's findings, in the words that every page and the console share."""

from collections import Counter
from collections.abc import Iterable

from reportgen.results import Finding
from reportgen.wording.names import joined, plural

KINDS = {
    "critical": "critical finding",
    "warning": "warning",
    "note": "note",
    "related": "related finding",
    "waived": "waived finding",
}


def findings_in_all(findings: Iterable[Finding]) -> str:
    """One that shares its cause with another is "related", whatever its severity."""
    counts = Counter(
        "waived" if f.waiver else "related" if f.covered_by else f.severity for f in findings
    )
    if not counts:
        return "No check raised a finding."
    return f"In all: {joined(plural(counts[k], noun) for k, noun in KINDS.items() if counts[k])}."
