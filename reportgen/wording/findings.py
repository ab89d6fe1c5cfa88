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
    counts = Counter(finding.kind for finding in findings)
    if not counts:
        return "No check raised a finding."
    return f"In all: {joined(plural(counts[k], noun) for k, noun in KINDS.items() if counts[k])}."
