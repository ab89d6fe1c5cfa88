"""The training file: whichever ids, clusters, times and features it shares with the test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data import groups
from reportgen.data.dates import stray_date_notes
from reportgen.data.groups import Attribute
from reportgen.data.roles.chosen import VALUE_KINDS
from reportgen.data.roles.naming import Naming
from reportgen.data.sample import Training
from reportgen.errors import DataError, listing
from reportgen.read.collectors import NO_KEY
from reportgen.read.contents import Column, Contents
from reportgen.read.table import Ref, Request
from reportgen.results import DataNote
from reportgen.stats.arrays import Array
from reportgen.wording import joined, plural, quoted


@dataclass(frozen=True, kw_only=True)
class TrainingPlan:
    columns: Mapping[str, Ref]
    features: Mapping[str, Attribute]
    notes: Sequence[DataNote]

    @property
    def requests(self) -> list[Request]:
        wanted = [Request(ref, VALUE_KINDS[role]) for role, ref in self.columns.items()]
        return wanted + [attribute.request for attribute in self.features.values()]


def plan_training(naming: Naming, features: Sequence[str]) -> TrainingPlan:
    table = naming.table
    names = {role: _stated(naming, role) for role in ("id", "cluster", "time")}
    usual_id, notes = naming.usual("id")
    names["id"] = names["id"] or usual_id
    columns = {role: Ref(table, name) for role, name in names.items() if name}
    attributes = {f: Attribute(ref=Ref(table, name)) for f in features if (name := table.find(f))}
    if not columns and not attributes:
        raise DataError(
            f"{naming.loaded.where(*naming.location)}: {table.label} has no id, cluster, time or "
            "feature column to compare. "
            f"Its columns are {listing(table.names)}; name them under `columns` or `features`."
        )
    compared = joined(map(quoted, [*(ref.name for ref in columns.values()), *attributes]))
    notes.append(table.note("read", f"Training data, compared on {compared}."))
    return TrainingPlan(columns=columns, features=attributes, notes=notes)


def training(
    plan: TrainingPlan, contents: Contents, *, exclude: bool
) -> tuple[Training, list[DataNote]]:
    def keys(role: str) -> Array | None:
        if role not in plan.columns:
            return None
        found = contents[plan.columns[role]].array("key")
        return np.asarray(found[found != NO_KEY])

    dated = plan.columns.get("time")
    time, notes = _known_times(contents[dated], exclude=exclude) if dated else (None, [])
    notes += stray_date_notes(dated.table.label, time) if dated else []
    features = {}
    for name, attribute in plan.features.items():
        features[name], merges = groups.feature(attribute, contents)
        notes += merges
    return Training(
        ids=keys("id"), cluster_keys=keys("cluster"), time=time, features=features
    ), notes


def _known_times(column: Column, *, exclude: bool) -> tuple[Array, list[DataNote]]:
    time = column.array("time")
    unread = np.isnat(time)
    if not unread.any():
        return time, []
    if not exclude or unread.all():
        raise column.error(
            int(unread.argmax()),
            "the date is missing or unreadable. Correct it, set `time_format`, or write "
            "`missing: exclude`.",
        )
    text = f"The dates of {plural(unread.sum(), 'row')}, being unreadable."
    return time[~unread], [column.table.note("excluded", text)]


def _stated(naming: Naming, role: str) -> str | None:
    """Columns named for the test set are optional here; the training file's own are not."""
    if getattr(naming.own, role) is not None and naming.named(role):
        return naming.require(role)
    return naming.find(role)
