"""What a copy drawn from a stored report lacks, beside the report as it was built."""

from collections.abc import Iterator

from reportgen.render import notes
from reportgen.render.theme import ThemeFiles, is_self_contained
from reportgen.results import Results
from reportgen.version import VERSION
from reportgen.wording import joined, quoted


def absences(results: Results, files: ThemeFiles) -> Iterator[str]:
    """A sentence on each; none for a report that has just been built."""
    presentation, theme = results.presentation, results.presentation.theme
    made_by = results.provenance.versions.get("reportgen")
    if made_by != VERSION:
        yield (
            f"Version {made_by} of reportgen made this report, and version {VERSION} drew this "
            "copy. The figures, findings, verdicts and gates are as they were stored. The "
            "sections are worded afresh from them, by the limits that the report used."
        )
    if results.conclusion is None:
        yield "That version drew no conclusion, so page one has none. Build it again to get one."
    if any(not found.bands for model in results.models for found in model.sensitivity):
        yield (
            "The stored report has no curves, so any chart of them is left out: ROC, "
            "precision-recall, gains, net benefit, the spread of scores, and metrics or costs "
            "by prevalence or threshold."
        )
    if theme.logo and not files.logo:
        yield f"The logo, {quoted(theme.logo)}, is not in the stored report and is left out."
    if theme.templates and not files.templates:
        yield (
            f"The templates in {quoted(theme.templates)} are not in the stored report, so this "
            "copy has the usual layout and lacks whatever they added."
        )
    if theme.css and not is_self_contained(theme.css):
        yield "The stored CSS is left out, as it is not self-contained."
    for name in presentation.not_stored:
        yield f"The text of {quoted(name)} is not in the stored report and is left out."
    shown = notes.image_addresses(presentation.notes) if presentation.notes else []
    if missing := [quoted(address) for address in shown if address not in files.images]:
        yield (
            f"Images in the notes are not in the stored report and are left out: {joined(missing)}."
        )
