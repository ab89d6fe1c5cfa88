"""In words: how findings stand since the last review, and the responses to them."""

from collections import Counter

from reportgen.results import Finding, Reply, Results
from reportgen.wording import closed, joined, shortened

NAMED_RESPONSES = 2
OWNER_LETTERS = 40
SEVERITY_NAMES = {"critical": "critical", "warning": "a warning", "note": "a note"}


def standing(finding: Finding) -> str:
    """Empty without an earlier review."""
    if finding.since == "open":
        was = finding.earlier_severity
        then = f", last time {SEVERITY_NAMES[was]}" if was and was != finding.severity else ""
        return f"open since {finding.first_raised}{then}"
    return finding.since or ""


def tally(results: Results) -> str:
    if results.previous is None:
        return ""
    counts = Counter(finding.since for finding in results.findings)
    fates = Counter(finding.fate for finding in results.closed_findings)
    parts = {
        "new": counts["new"],
        "still open": counts["open"],
        "closed": fates["closed"],
        "closed with a doubt": fates["presumed"],
        "not shown to be closed": len(results.unsettled_findings),
    }
    if told := joined(f"{count:,} {words}" for words, count in parts.items() if count):
        return f"Since the last review: {told}."
    return "The last review had none either."


def owed(reply: Reply) -> str:
    """As in "Credit risk, due 2027-03-31". It can be empty."""
    due = reply.due and f"due {reply.due}"
    return ", ".join(filter(None, (reply.owner and shortened(reply.owner, OWNER_LETTERS), due)))


def response(reply: Reply, *, letters: int) -> str:
    text, by = shortened(reply.response, letters), owed(reply)
    told = f"{text.removesuffix('.')} ({by})." if by else closed(text)
    return f"{told} It is overdue." if reply.overdue else told


def overdue(results: Results) -> str:
    late = [f"{own.subject} ({owed(own)})" for own in results.responses if own.overdue]
    if not late:
        return ""
    which = "A response is" if len(late) == 1 else f"{len(late):,} responses are"
    return f"{which} overdue: {joined(late, NAMED_RESPONSES)}."


def unmatched(results: Results) -> str:
    idle = [own.subject for own in results.responses if own.matches == "nothing"]
    return f"No finding matches the response for {joined(idle, 3)}." if idle else ""
