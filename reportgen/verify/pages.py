"""Compare a PDF's pages with those that its results give."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.errors import OutputError
from reportgen.render.blocks import TextTable
from reportgen.render.document import Document
from reportgen.render.engine import WITHOUT_PDF, load_weasyprint
from reportgen.render.tables import THE_REST
from reportgen.render.theme import ThemeFiles
from reportgen.report import FORMATS, Report
from reportgen.results import Results
from reportgen.stored import results_of
from reportgen.stored.file import StoredFile
from reportgen.verify import additions, evidence, ink, page_one, wording
from reportgen.verify.account import Verification, first_few, page_list
from reportgen.verify.edition import Edition
from reportgen.verify.leeway import Leeway, leeway_for
from reportgen.verify.structure import Geometry, UnreadablePdfError, structure_of
from reportgen.verify.viewer import viewing
from reportgen.verify.words import align, spelt, squashed
from reportgen.version import VERSION
from reportgen.wording import joined, plural

MOST_PAGES = 2000
COPY_NOTICE = re.compile(squashed("This is a copy of a stored report"))


def compare(
    pdf: bytes, stored: StoredFile, record: Results, found: Verification, *, files: ThemeFiles
) -> None:
    try:
        structure = structure_of(pdf)
        additions.check_attachments(stored, structure, found)
        if structure.changeable:
            found.differs.append(
                f"The PDF has {joined(structure.changeable)}, so what it shows can change from "
                "one viewer to the next. reportgen writes no such thing."
            )
            return
        with viewing(pdf) as viewer:
            if not 0 < len(viewer.numbers) == len(structure.geometry) <= MOST_PAGES:
                raise UnreadablePdfError(f"its list of pages is damaged, or over {MOST_PAGES:,}")
            shown = Edition(content=pdf, viewer=viewer, structure=structure)
            # A copy is held to what `render` draws, and as closely as an original.
            is_copy = bool(COPY_NOTICE.search(squashed(spelt(viewer.glyphs(1)))))
            if is_copy:
                report = Report(results_of(stored), files=ThemeFiles(), stored=stored)
            else:
                report = Report(_as_of_this_release(record), files=files, stored=stored)
            if _has_long_tables_whole(shown, report._document):
                report._document = Document(replace(report._document.view, abridges=False))
            _compare(shown, report, record, found, is_copy=is_copy)
    except UnreadablePdfError as error:
        found.differs.append(f"The PDF cannot be compared with the results: {error}.")


def _has_long_tables_whole(shown: Edition, document: Document) -> bool:
    """As earlier releases printed them. Then every row is compared."""
    blocks = (block for own in document.blocks.values() for block in own)
    if not any(isinstance(block, TextTable) and block.in_print for block in blocks):
        return False
    return not any(squashed(THE_REST) in shown.text(page) for page in shown.viewer.numbers)


def _as_of_this_release(record: Results) -> Results:
    """Under another release's number, the pages would be marked as a copy."""
    made_with = record.provenance.versions | {"reportgen": VERSION}
    return replace(record, provenance=replace(record.provenance, versions=made_with))


def _compare(
    shown: Edition, report: Report, record: Results, found: Verification, *, is_copy: bool
) -> None:
    if lacking := _lacking_engine():
        found.unchecked.append(f"The pages as a whole, which cannot be rebuilt here. {lacking}")
        _check_alone(shown, report._results, found)
        return
    try:
        content = report._render("pdf")[FORMATS["pdf"]]
    except OutputError as error:
        # A report can bring this about, with a letter that no font has, so it must not pass.
        if found.passes(strict=False):
            raise OutputError(
                f"The pages cannot be rebuilt here to compare them. {error}"
            ) from None
        found.unchecked.append("The pages, which cannot be rebuilt here.")
        return
    structure = structure_of(content)
    if faults := list(_altered_sheets(shown.structure.geometry, structure.geometry)):
        found.differs += first_few(faults, "page")
        return
    with viewing(content) as viewer:
        rebuilt = Edition(content=content, viewer=viewer, structure=structure)
        if shown.content == rebuilt.content:
            as_a_copy = ", as a copy that `reportgen render` drew" if is_copy else ""
            found.matched.append(f"The PDF, byte for byte{as_a_copy}.")
        else:
            additions.check_overlays(shown.viewer, shown.structure, found)
            leeway = leeway_for(shown, rebuilt, record, report._files, is_copy=is_copy)
            _compare_pages(shown, rebuilt, report, leeway, found=found)
        _check_house_style(record, rebuilt, report._files, found)
    if is_copy:
        found.unchecked.append("What the copy lacks, which it lists under “About this copy”.")


def _lacking_engine() -> str:
    """What to install, if this machine can make no PDF at all."""
    try:
        load_weasyprint()
    except OutputError as error:
        return str(error).removesuffix(WITHOUT_PDF).strip()
    return ""


def _check_house_style(
    record: Results, rebuilt: Edition, files: ThemeFiles, found: Verification
) -> None:
    """The spec comes with the report, so its CSS could hide what page one must say."""
    theme = record.presentation.theme
    if not (theme.css or files.templates) or not (unseen := page_one.unseen(record, rebuilt)):
        return
    told = f"The spec's own CSS or templates keep page one from showing {joined(unseen)}."
    # Trusted templates may say it in words of their own.
    hides_a_failure = page_one.GATES_FAILED in unseen and not files.templates
    (found.differs if hides_a_failure else found.unchecked).append(told)


def _altered_sheets(shown: Sequence[Geometry], due: Sequence[Geometry]) -> Iterator[str]:
    for number, sheet in enumerate(shown, 1):
        if sheet in due:
            continue
        if sheet.rotation:
            yield f"Page {number} was turned."
        elif sheet.unit == 1 and sheet.boxes[0] in (other.boxes[0] for other in due):
            yield f"Page {number} was cropped, so part of it may be out of sight."
        else:
            yield f"Page {number} was cut or resized."


def _compare_pages(
    shown: Edition, rebuilt: Edition, report: Report, leeway: Leeway, *, found: Verification
) -> None:
    count, due = len(shown.viewer.numbers), len(rebuilt.viewer.numbers)
    is_numbered = evidence.has_footers(shown if leeway.templates else rebuilt)
    report_id = report._results.provenance.report_id
    if is_numbered and (fault := evidence.out_of_sequence(shown, report_id)):
        found.differs.append(fault)
        return
    unlike = [page for page in shown.viewer.numbers if not _is_the_same(shown, rebuilt, page)]
    if not unlike and count == due:
        found.matched.append(
            f"The look and the text of {'the one page' if count == 1 else f'all {count} pages'}, "
            "though the file is not byte for byte the same."
        )
        return
    faults = list(dict.fromkeys(_faults(shown, rebuilt, report, unlike, leeway=leeway)))
    if not leeway.reason and count != due:
        faults.append(f"The PDF has {plural(count, 'page')}; rebuilt, it has {due}.")
    elif not (leeway.reason or faults):
        faults.append(f"The look of {page_list(unlike)} differs from what the results give.")
    found.differs += first_few(faults, "fault")
    if faults and leeway.templates:
        found.advice.append(leeway.reason)
    elif not faults:
        found.matched.append(
            "Page one shows the report's gate outcome, verdicts, findings and headline figures. "
            "No text is hidden, and no figure differs where the wording is the same."
        )
        pages = page_list(unlike) if unlike else "the end of the report"
        found.unchecked.append(f"The exact wording and drawing of {pages}. {leeway.reason}")


def _is_the_same(shown: Edition, rebuilt: Edition, page: int) -> bool:
    """To the eye, and to a screen reader or a search."""
    if page not in rebuilt.viewer.numbers:
        return False
    texts = {squashed(spelt(edition.viewer.glyphs(page))) for edition in (shown, rebuilt)}
    return len(texts) == 1 and ink.look_the_same(
        shown.viewer.picture(page), rebuilt.viewer.picture(page)
    )


def _faults(
    shown: Edition, rebuilt: Edition, report: Report, pages: Sequence[int], *, leeway: Leeway
) -> Iterator[str]:
    """What is wrong with the pages, whichever versions drew them."""
    results = report._results
    prose, labels = align(shown.prose, rebuilt.prose), align(shown.labels, rebuilt.labels)
    yield from page_one.faults(results, shown, rebuilt.lines(1))
    hidden = list(evidence.hidden_text(shown, pages, rebuilt=rebuilt))
    yield from hidden
    for aligned in (prose, labels):
        yield from wording.changed_figures(aligned, rebuilt)
        if not leeway.fonts:
            yield from evidence.false_letters(aligned, rebuilt)
    if leeway.fixes_the_wording and not page_one.has_another_density(report, shown, rebuilt):
        yield from wording.changed_prose(prose, shown, rebuilt, notes_may_differ=leeway.markdown)
        yield from wording.changed_labels(labels, rebuilt)
        yield from wording.changed_margins(shown, rebuilt)
    if not (hidden or leeway.templates):
        yield from evidence.drawn_on_page_one(shown, rebuilt)
        comparable = [p for p in pages if p == 1 or not (leeway.release and rebuilt.has_chart(p))]
        yield from evidence.painted(shown, rebuilt, comparable)


def _check_alone(shown: Edition, results: Results, found: Verification) -> None:
    """All that can be seen with no rebuilt PDF to hold the pages against."""
    sheets = shown.structure.geometry
    whole = [Geometry(boxes=(s.boxes[0],) * len(s.boxes), rotation=0, unit=1) for s in sheets]
    faults = list(_altered_sheets(sheets, whole))
    if not faults:
        additions.check_overlays(shown.viewer, shown.structure, found)
        faults += filter(None, [evidence.out_of_sequence(shown, results.provenance.report_id)])
        faults += page_one.faults(results, shown, page_one.usual_lines(results))
        faults += evidence.hidden_text(shown, shown.viewer.numbers, rebuilt=None)
    found.differs += first_few(faults, "fault")
