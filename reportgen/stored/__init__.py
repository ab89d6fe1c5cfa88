"""A stored report as a record again. The file is untrusted: it is checked, and only it is read."""

from pydantic import ValidationError

from reportgen.errors import ReportgenError, printable
from reportgen.results import Results, store
from reportgen.stored import first_release, without_conclusion
from reportgen.stored.file import StoredFile

MISFIT = "its parts do not fit together"


def results_of(file: StoredFile) -> Results:
    plain = file.parsed()
    try:
        results = store.from_plain(
            Results, first_release.completed(plain) if first_release.wrote(plain) else plain
        )
        if results.conclusion is None and _fits_together(results):
            results = without_conclusion.completed(results)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise file.damaged(printable(f"{place}: {first['msg']}")) from None
    except (ReportgenError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise file.damaged(MISFIT) from error
    if not _fits_together(results):
        raise file.damaged(MISFIT)
    return results


def _fits_together(results: Results) -> bool:
    """Whether it has a model, and page one points only at findings that are there."""
    known = set(range(len(results.findings)))
    entries = results.page_one.findings
    return bool(results.models) and all(entry and known.issuperset(entry) for entry in entries)
