"""Find each of a model's rows in the truth file."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.keys import match, paired_hash, repeated
from reportgen.data.roles.chosen import Roles
from reportgen.errors import DataError, shown
from reportgen.read.collectors import NO_KEY
from reportgen.read.contents import Column, Contents
from reportgen.results import DataNote
from reportgen.stats.arrays import Array
from reportgen.wording import plural, quoted


@dataclass(frozen=True, kw_only=True)
class Join:
    truth_id: Column
    partners: Array  # each row's place in the truth file
    unmatched: Array  # the rows that have none, whose `partners` mean nothing
    unpredicted: Array  # the truth file's rows that are nobody's partner


def join(roles: Roles, contents: Contents) -> tuple[Join | None, list[DataNote]]:
    """None where each row's truth is in the same place, of the same file or the other."""
    table, truth = roles.table, roles.truth_table
    if truth is None or truth is table:
        return None, []
    if "id" not in roles.columns or roles.truth_id is None:
        rows, truth_rows = contents.tables[table].rows, contents.tables[truth].rows
        if rows != truth_rows:
            raise DataError(
                f"{table.label} has {plural(rows, 'row')} and {truth.label} has "
                f"{truth_rows:,}, so they cannot be matched by line. Check for a header or a "
                "lost line, or give both an id column."
            )
        return None, [
            table.note(
                "inferred", f"Matched with {truth.label} by line, as they share no id column."
            )
        ]
    own, theirs = contents[roles.columns["id"]], contents[roles.truth_id]
    ids, truth_ids = own.array("key"), theirs.array("key")
    if (blank := truth_ids == NO_KEY).any():
        raise theirs.error(int(blank.argmax()), "the id is empty. Fill it in or remove the row.")
    run = roles.columns.get("run")
    _require_unique(theirs)
    _require_unique(own, runs=contents[run].labels.codes if run and run.table is table else None)
    notes = [table.note("read", f"Joined with {truth.label} on {quoted(own.name)}.")]
    if np.array_equal(ids, truth_ids):
        return None, notes
    partners = match(ids, truth_ids)
    unpredicted = np.ones(len(truth_ids), bool)
    unpredicted[partners[partners >= 0]] = False
    found = Join(
        truth_id=theirs,
        partners=np.maximum(partners, 0),
        unmatched=partners < 0,
        unpredicted=unpredicted,
    )
    return found, notes


def _require_unique(column: Column, *, runs: Array | None = None) -> None:
    ids = column.array("key")
    keys = ids if runs is None else paired_hash(ids, runs)
    twice = repeated(keys[ids != NO_KEY])
    if len(twice):
        first = int(np.isin(keys, twice).argmax())
        second = int(np.flatnonzero(keys == keys[first])[1])
        raise column.error(
            second,
            f"the id {shown(column.written([second])[0])} is also at "
            f"{column.loaded.where(first)}, so the files cannot be joined. Keep one row for "
            "each id, "
            "or name a `run` column if these are repeats.",
        )
