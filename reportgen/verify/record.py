"""Compare all the stored results with the recomputed ones, whichever release wrote them."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import DataError
from reportgen.report import Report
from reportgen.results import Provenance, Results
from reportgen.stored import results_of
from reportgen.stored.file import StoredFile
from reportgen.verify import telling
from reportgen.verify.account import Verification
from reportgen.verify.binding import binds_every_release
from reportgen.verify.differences import ABSENT, Discrepancy, discrepancies
from reportgen.verify.origins import is_of_another_release
from reportgen.wording import plural

# These tell of the machine that made the report. `origins` checks that they fit together.
OF_THE_MAKER = (("provenance", "versions"), ("provenance", "report_id"))


def compare(
    stored: StoredFile, claimed: Provenance, fresh: Report, found: Verification
) -> Results | None:
    """Returns the record that the pages must show, or None if there is none to go by."""
    results = fresh._results
    try:
        every = list(discrepancies(stored.parsed(), fresh.to_dict()))
    except RecursionError:
        raise stored.damaged("it is nested too deeply") from None
    differing = [d for d in every if d.route[:2] not in OF_THE_MAKER]
    if found.causes:
        if following := [d for d in differing if d.route[0] not in ("provenance", "presentation")]:
            found.differs += telling.consequences(following, results)
        else:
            found.matched.append("Every figure, finding, verdict and gate, recomputed.")
        return None
    lenient = is_of_another_release(claimed)
    wrong: list[Discrepancy] = []
    unconfirmed: list[Discrepancy] = []
    for discrepancy in differing:
        is_excused = lenient and not binds_every_release(discrepancy, results)
        (unconfirmed if is_excused else wrong).append(discrepancy)
    # Gates and verdicts go before all else, even before an id that does not fit.
    found.differs[:0] = telling.sentences(wrong, results)
    _list_unconfirmed(unconfirmed, results, found)
    if not differing:
        found.matched.append("Every result, recomputed.")
    elif not wrong:
        found.matched.append("The counts, the metrics' values and the gates' outcomes, recomputed.")
    try:
        as_stored = results_of(stored)
    except DataError:
        found.differs.append("The report's results are incomplete, or not in reportgen's form.")
        return None
    of_models = [d for d in differing if d.route[0] == "models"]
    if of_models and all(map(_is_only_newer, of_models)):
        as_stored = replace(as_stored, models=results.models)  # an old record has no curves
    return replace(as_stored, presentation=results.presentation)


def _is_only_newer(found: Discrepancy) -> bool:
    """Whether the report merely lacks it. A finding that it lacks is more than that."""
    is_a_finding = found.route[0] == "findings" and found.route[-1] == "headline"
    return found.stored is ABSENT and not is_a_finding


def _list_unconfirmed(
    unconfirmed: Sequence[Discrepancy], fresh: Results, found: Verification
) -> None:
    """What another release may honestly have put otherwise, and so may a forger."""
    other = [d for d in unconfirmed if not _is_only_newer(d)]
    if other:
        found.unchecked += [
            f"Not confirmed by this version: {line}" for line in telling.sentences(other, fresh)
        ]
    if lacking := len(unconfirmed) - len(other):
        found.unchecked.append(
            f"{plural(lacking, 'recomputed value')} that the report does not store, as a "
            "report of an earlier version may not."
        )
    if any(d.route[0] in ("findings", "verdicts") for d in other):
        found.recomputed += [
            f"Finding ({finding.severity}){f' on {finding.model}' if finding.model else ''}: "
            f"{finding.headline}"
            for finding in fresh.findings
            if finding.is_open
        ]
