"""Check a PDF or results.json against its input files.

The report is untrusted: its spec may read only beneath the data folder, its templates are not run
unless the caller asks, and what it says of itself never takes a comparison away.
"""

import datetime
from pathlib import Path

from reportgen import pipeline
from reportgen.errors import DataError, ReportgenError
from reportgen.report import Progress, Report, silent
from reportgen.results import Provenance
from reportgen.spec.fields import Context
from reportgen.spec.folder import Folder
from reportgen.spec.load import load_text
from reportgen.stored.file import open_stored
from reportgen.verify import origins, record
from reportgen.verify.account import Verification, outcome


def verify(
    path: Path, data: Path, *, trust_templates: bool = False, progress: Progress = silent
) -> Verification:
    stored, found = open_stored(path), Verification()
    claimed = origins.provenance_of(stored)
    if not data.is_dir():
        raise DataError(f"{data}: no such folder. Give --data the folder that the spec was in.")
    folder = Folder(root=data.absolute(), confined=True)
    origins.check_inputs(claimed, folder, found)
    origins.check_identity(stored, claimed, found)
    try:
        fresh = _recomputed(claimed, folder, progress, run_templates=trust_templates)
    except ReportgenError as error:
        if not found.causes:
            found.differs += f"The results cannot be recomputed: {error}".splitlines()
            found.advice += origins.how_to_check(claimed)
        found.unchecked.append("The results, gates and pages, as nothing could be recomputed.")
        return found
    found.recomputed += outcome(fresh._results)
    origins.check_inputs_read(claimed, fresh._results.provenance, found)
    to_draw = record.compare(stored, claimed, fresh, found)
    if stored.pdf is not None and to_draw is None:
        found.unchecked.append("The pages, which cannot be rebuilt until that is put right.")
    elif stored.pdf is not None and to_draw is not None:
        from reportgen.verify import pages

        progress("Comparing pages")
        pages.compare(stored.pdf, stored, to_draw, found, files=fresh._files)
    if not (found.causes or found.passes(strict=True)):
        found.advice += origins.how_to_check(claimed)
    return found


def _recomputed(
    claimed: Provenance, folder: Folder, progress: Progress, *, run_templates: bool
) -> Report:
    context = Context(folder=folder, vocabulary=pipeline.vocabulary())
    loaded = load_text(claimed.spec, "the embedded spec", context)
    date = loaded.spec.date or datetime.date.fromisoformat(claimed.date)
    return pipeline.review(loaded, progress, date=date, run_templates=run_templates)
