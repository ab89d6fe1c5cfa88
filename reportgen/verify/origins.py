"""Check what a report says that it was made from: its inputs, its spec and its versions."""

import datetime
import hashlib

from reportgen.errors import shown
from reportgen.provenance import report_id, versions
from reportgen.read.loading import fingerprint
from reportgen.read.table import NOT_A_FILE
from reportgen.results import Input, Provenance, store
from reportgen.spec.folder import Folder
from reportgen.stored.file import StoredFile, not_a_report
from reportgen.verify.account import Verification
from reportgen.version import VERSION
from reportgen.wording import joined, plural, shortened

SHOWN_DIGITS = 12  # of a hash
VERSION_LENGTH = 24
HOW_IT_CAME = dict(
    zip(
        NOT_A_FILE,
        (
            "it was a data frame",
            "it was given as arrays",
            "it came from standard input",
            "it came through a pipe",
        ),
        strict=True,
    )
)


def provenance_of(stored: StoredFile) -> Provenance:
    plain = stored.parsed()
    try:
        claimed = store.from_plain(Provenance, plain["provenance"])
        datetime.date.fromisoformat(claimed.date)
        claimed.spec.encode()
    except (KeyError, ValueError):
        raise not_a_report(stored.path) from None
    return claimed


def check_inputs(claimed: Provenance, folder: Folder, found: Verification) -> None:
    faults = [fault for entry in claimed.inputs if (fault := _fault(entry, folder))]
    found.causes += faults
    if same := len(claimed.inputs) - len(faults):
        found.matched.append(f"The SHA-256 of {plural(same, 'input')}.")


def _fault(entry: Input, folder: Folder) -> str:
    name = shown(entry.path)
    for prefix, how in HOW_IT_CAME.items():
        if entry.path.startswith(prefix):
            return (
                f"Input {name} cannot be checked: {how}. Save the data to a file, and build the "
                "report from that."
            )
    try:
        path = folder.path(entry.path)
        if not path.is_file():
            return (
                f"Input {name} is not in the data folder. Give --data the folder that the spec "
                "was in."
            )
        digest, _ = fingerprint(path)
    except (ValueError, OSError, RuntimeError) as error:  # the last is a loop of links
        return f"Input {name} cannot be checked: {error}"
    if digest == entry.sha256:
        return ""
    return (
        f"Input {name} has changed since the report was made: its SHA-256 is "
        f"{digest[:SHOWN_DIGITS]}…, not {entry.sha256[:SHOWN_DIGITS]}…."
    )


def check_inputs_read(claimed: Provenance, fresh: Provenance, found: Verification) -> None:
    """The spec decides which files count, not the report's list."""
    listed = {entry.path for entry in claimed.inputs}
    found.causes += [
        f"Input {shown(entry.path)} is read by the spec, but the report does not list it."
        for entry in fresh.inputs
        if entry.path not in listed
    ]


def check_identity(stored: StoredFile, claimed: Provenance, found: Verification) -> None:
    spec = claimed.spec.encode()
    same_hash = hashlib.sha256(spec).hexdigest() == claimed.spec_sha256
    if not same_hash or stored.attached_spec not in (None, spec):
        found.differs.append("The embedded spec does not match its recorded hash.")
    due = report_id(claimed.spec_sha256, claimed.inputs, claimed.versions, claimed.date)
    if claimed.report_id != due:
        found.differs.append(
            f"The report's id, {claimed.report_id}, does not follow from the spec, inputs, "
            "versions and date that it lists, so one of them was edited."
        )


def is_of_another_release(claimed: Provenance) -> bool:
    return claimed.versions.get("reportgen") != VERSION


def how_to_check(claimed: Provenance) -> list[str]:
    """A line on the versions that the report names and that are not installed, if there are any."""
    installed = versions()
    other = {
        name: shortened(version, VERSION_LENGTH)
        for name, version in claimed.versions.items()
        if installed.get(name, version) != version
    }
    if not other:
        return []
    then = joined(f"{name} {version}" for name, version in other.items())
    now = joined(f"{name} {installed[name]}" for name in other)
    return [
        f"The report says that it was made with {then}; this check used {now}. Versions can "
        f"differ in layout and method, and later ones correct errors. To check it as it was made, "
        f"install {then} in a new environment and run verify there."
    ]
