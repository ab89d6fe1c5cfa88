"""Errors on roles, each with a setting that can be pasted."""

import shlex
from collections.abc import Sequence

from reportgen.errors import DataError, listing, printable
from reportgen.read.table import Table
from reportgen.spec.model import Stated
from reportgen.spec.yaml_text import as_yaml

FLAGGED_ROLES = ("truth", "prediction", "score", "confidence")
SPELT_OUT = 3  # with more choices, the setting is shown once
ANOTHER_FILE = (
    "If the true labels are in another file, `reportgen init` on both writes a spec that "
    "joins them."
)


def setting(**columns: Stated) -> str:
    """As in "`columns: {truth: y}` (or --truth y)"."""
    text = f"`columns: {as_yaml(columns)}`"
    if set(columns) <= set(FLAGGED_ROLES):
        flags = " ".join(f"--{role} {shlex.quote(str(name))}" for role, name in columns.items())
        text += f" (or {flags})"
    return printable(text)


def one_of(role: str, candidates: Sequence[str], **others: str) -> str:
    """The setting for each candidate, so that none is put forward."""
    if not 0 < len(candidates) <= SPELT_OUT:
        return setting(**{role: "NAME"}, **others)
    return ", or ".join(setting(**{role: name}, **others) for name in candidates)


def several_fit(table: Table, role: str, candidates: Sequence[str]) -> DataError:
    return DataError(
        f"{table.label}: {listing(candidates)} could each be the {role} column. "
        f"Choose one: {one_of(role, candidates)}."
    )


def not_found(table: Table, what: str, role: str, candidates: Sequence[str] = ()) -> DataError:
    if table.headless:
        columns = f"It has no header, so its columns go by position, from 1 to {len(table.names)}."
    else:
        columns = f"Its columns are {listing(table.names)}."
    message = (
        f"{table.label}: cannot tell which column holds {what}. {columns} Name it, as in "
        f"{one_of(role, candidates)}."
    )
    return DataError(f"{message} {ANOTHER_FILE}" if role == "truth" else message)
