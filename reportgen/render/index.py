"""How an index lists its reports."""

from collections.abc import Sequence

from reportgen.results import Results
from reportgen.wording import in_counting_order

Listed = tuple[str, Results]  # a report's address, and its record


def dated(results: Results) -> str:
    version = f", version {results.model_version}" if results.model_version else ""
    return f"{results.provenance.date}{version}"


def newest_first(reports: Sequence[Listed]) -> list[Listed]:
    """By date. On one date the titles keep their order, each with its latest version first."""
    titles = [results.title for _, results in reports]

    def recency(report: Listed) -> tuple[str, int, list[str]]:
        _, results = report
        version = in_counting_order(results.model_version or "")
        return results.provenance.date, -titles.index(results.title), version

    return sorted(reports, key=recency, reverse=True)
