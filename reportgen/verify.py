"""Check a PDF or results.json against its input files.

The report is untrusted: its spec may read only beneath the data folder, and its templates are
not run unless the caller asks.
"""

import datetime
import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen import pipeline
from reportgen.errors import DataError, OutputError, ReportgenError, shown
from reportgen.provenance import versions
from reportgen.read.loading import fingerprint
from reportgen.read.table import FRAME_PREFIX
from reportgen.render.theme import ThemeFiles
from reportgen.report import FORMATS, Progress, Report, silent
from reportgen.results import Provenance, store
from reportgen.spec.fields import Context
from reportgen.spec.folder import Folder
from reportgen.spec.load import load_text
from reportgen.stored.file import StoredFile, not_a_report, open_stored, pdf_reader
from reportgen.wording import joined, plural

LISTED_DIFFERENCES = 20
TOLERANCE = 1e-9
# What another release must reproduce. Wording, limits and interval methods may have changed.
STABLE = {
    "classes": True,
    "positive": True,
    "models": {
        **dict.fromkeys(("name", "rows", "excluded_rows", "confusion"), True),
        **dict.fromkeys(("metrics", "per_class", "at_deployment", "slices"), True),
    },
    "comparisons": {"a": True, "b": True, "metric": True, "difference": True},
}
UNSTABLE_KEYS = {"low", "high", "method", "reason", "small", "contrasts", "impact_p_value"}


@dataclass(kw_only=True)
class Verification:
    matched: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def passes(self, *, strict: bool) -> bool:
        return not (self.differs or (strict and self.unchecked))

    def account(self, *, strict: bool, quiet: bool) -> list[str]:
        """What the command prints."""
        if quiet and not (self.differs or self.unchecked):
            return []
        groups = {"Matches": self.matched, "Differs": self.differs, "Not checked": self.unchecked}
        lines = [f"{name}: {line}" for name, lines in groups.items() for line in lines]
        if not self.passes(strict=strict):
            return [*lines, "Verification failed."]
        outcome = "Verified, except for what was not checked." if self.unchecked else "Verified."
        return [*lines, outcome]


def verify(
    path: Path, data: Path, *, trust_templates: bool = False, progress: Progress = silent
) -> Verification:
    stored, found = open_stored(path), Verification()
    results = _with_provenance(stored)
    if not data.is_dir():
        raise DataError(f"{data}: no such folder. Give --data the folder that the spec was in.")
    recorded, folder = results["provenance"], Folder(root=data.absolute(), confined=True)
    text = recorded["spec"]
    spec = text.encode(errors="replace")
    if hashlib.sha256(spec).hexdigest() != recorded["spec_sha256"] or stored.attached_spec not in (
        None,
        spec,
    ):
        found.differs.append("The embedded spec does not match its recorded hash.")
    if not _check_inputs(recorded["inputs"], folder, found):
        found.unchecked.append("The results and the pages, for lack of the inputs.")
        return found
    try:
        loaded = load_text(
            text, "the embedded spec", Context(folder=folder, vocabulary=pipeline.vocabulary())
        )
        report = pipeline.review(
            loaded,
            progress,
            date=datetime.date.fromisoformat(recorded["date"]),
            run_templates=trust_templates,
        )
    except ReportgenError as error:
        found.differs.append(f"The results cannot be recomputed: {error}")
        return found
    same_versions = recorded["versions"] == versions()
    _compare_results(results, report.to_dict(), found, same_versions=same_versions)
    if stored.pdf is None:
        return found
    if not same_versions:
        found.unchecked.append("The pages, which other versions lay out differently.")
    elif loaded.spec.theme.templates and not trust_templates:
        found.unchecked.append(
            "The pages, which use custom templates. Add --trust-templates to run them."
        )
    else:
        progress("Comparing pages")
        try:
            _compare_pdf(stored.pdf, report, found)
        except OutputError as error:
            found.unchecked.append(f"The pages. {error}")
    return found


def _with_provenance(stored: StoredFile) -> dict[str, Any]:
    """The stored results as they are, since a value of the wrong type is a difference to name."""
    results = stored.parsed()
    try:
        store.from_plain(Provenance, results["provenance"])
        datetime.date.fromisoformat(results["provenance"]["date"])
    except (KeyError, ValueError):
        raise not_a_report(stored.path) from None
    return results


def _check_inputs(inputs: list[dict[str, Any]], folder: Folder, found: Verification) -> bool:
    """Whether all inputs are there, changed or not."""
    complete, same = True, 0
    for entry in inputs:
        name = entry["path"]
        try:
            if name.startswith(FRAME_PREFIX):
                raise ValueError("it was a data frame, not a file.")
            if not folder.path(name).is_file():
                raise ValueError(
                    "it is not in the data folder. Give --data the folder that the spec was in."
                )
            digest, _ = fingerprint(folder.path(name))
        except (ValueError, OSError) as error:
            found.differs.append(f"Input {shown(name)} cannot be checked: {error}")
            complete = False
            continue
        if digest == entry["sha256"]:
            same += 1
        else:
            found.differs.append(
                f"Input {shown(name)} has changed: its SHA-256 is {digest[:12]}…, not "
                f"{entry['sha256'][:12]}…."
            )
    if same:
        found.matched.append(f"The SHA-256 of {plural(same, 'input')}.")
    return complete


def _compare_results(
    stored: dict[str, Any], fresh: dict[str, Any], found: Verification, *, same_versions: bool
) -> None:
    if same_versions:
        differences = list(_differences(stored, fresh, "", scope=True, strict=True))
    else:
        differences = [f"{key} is missing" for key in STABLE if key not in stored]
        differences += _differences(stored, fresh, "", scope=STABLE, strict=False)
        if {i["path"] for i in stored["provenance"]["inputs"]} != {
            i["path"] for i in fresh["provenance"]["inputs"]
        }:
            differences.append("the spec reads other files than the report lists")
        made = joined(
            f"{name} {version}"
            for name, version in stored["provenance"]["versions"].items()
            if versions().get(name) != version
        )
        found.unchecked.append(
            "Intervals, findings, gates and wording, which can change between versions. To check "
            f"them, install {made or 'the recorded versions'}."
        )
    found.differs += [f"Result {line}." for line in differences[:LISTED_DIFFERENCES]]
    if len(differences) > LISTED_DIFFERENCES:
        found.differs.append(f"… and {len(differences) - LISTED_DIFFERENCES:,} more results.")
    if not differences:
        found.matched.append(
            "Every result, recomputed."
            if same_versions
            else "The counts and the metrics' values, recomputed."
        )


def _differences(stored: Any, fresh: Any, path: str, *, scope: Any, strict: bool) -> Iterator[str]:
    """`scope` is True for everything, or maps the keys to compare to their own scopes."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh if strict else stored:
            if (scope is True or key in scope) and (strict or key not in UNSTABLE_KEYS):
                inner = True if scope is True else scope[key]
                yield from _differences(
                    stored.get(key, "absent"),
                    fresh.get(key, "absent"),
                    f"{path}.{key}".lstrip("."),
                    scope=inner,
                    strict=strict,
                )
    elif isinstance(stored, list) and isinstance(fresh, list):
        if len(stored) != len(fresh):
            yield f"{path} has {len(stored)} entries in the report and {len(fresh)} recomputed"
        for position, (a, b) in enumerate(zip(stored, fresh, strict=False)):
            yield from _differences(a, b, f"{path}[{position}]", scope=scope, strict=strict)
    elif stored != fresh and not (
        isinstance(stored, float)
        and isinstance(fresh, float)
        and math.isclose(stored, fresh, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    ):
        yield f"{path} is {shown(stored)} in the report and {shown(fresh)} recomputed"


def _drawing(page: Any) -> list[bytes]:
    """The content streams of a page and of the pictures on it."""
    content, resources = page.get_contents(), page["/Resources"]
    objects = resources["/XObject"].get_object() if "/XObject" in resources else {}
    own = [content.get_data() if content is not None else b""]
    return own + [objects[name].get_object().get_data() for name in sorted(objects)]


def _compare_pdf(content: bytes, report: Report, found: Verification) -> None:
    rebuilt, copy = _pdf(report), Report(report._results, files=ThemeFiles())
    if content == rebuilt:
        found.matched.append("The PDF, byte for byte.")
    elif report._files != copy._files and content == _pdf(copy):
        found.matched.append("The PDF, byte for byte, as a copy that `reportgen render` drew.")
        found.unchecked.append("What the copy lacks, which it lists under “About this copy”.")
    else:
        _compare_pages(content, rebuilt, found)


def _pdf(report: Report) -> bytes:
    return report._render("pdf")[FORMATS["pdf"]]


def _compare_pages(content: bytes, rebuilt: bytes, found: Verification) -> None:
    stored, fresh = pdf_reader(content), pdf_reader(rebuilt)
    if len(stored.pages) != len(fresh.pages):
        found.differs.append(
            f"The PDF has {plural(len(stored.pages), 'page')}; rebuilt, it has {len(fresh.pages)}."
        )
        return
    same_engine = (stored.metadata or {}).get("/Creator") == fresh.metadata["/Creator"]
    before = len(found.differs)
    for number, (a, b) in enumerate(zip(stored.pages, fresh.pages, strict=True), 1):
        if "".join(a.extract_text().split()) != "".join(b.extract_text().split()):
            found.differs.append(f"The text of page {number} differs.")
        elif same_engine and _drawing(a) != _drawing(b):
            found.differs.append(f"The drawing of page {number} differs.")
        if len(a.get("/Annots", [])) != len(b.get("/Annots", [])):
            found.unchecked.append(
                f"Annotations added to page {number}, such as a signature or a comment. They can "
                "cover text."
            )
    if len(found.differs) == before:
        compared = "text and drawing" if same_engine else "text"
        found.matched.append(
            f"The {compared} of all {len(fresh.pages)} pages, though the "
            "file is not byte for byte the same."
        )
    if not same_engine:
        found.unchecked.append("The drawing of the pages, which another version of Pango laid out.")
