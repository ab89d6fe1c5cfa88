"""Folders in which a log or an index says which files hold the table.

Delta, Iceberg and Hudi keep the files of deleted rows, and Hugging Face keeps caches beside the
data. To read every file of such a folder would count rows that are not in the table.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.errors import DataError, shown
from reportgen.spec.folder import Folder, Matches
from reportgen.wording import plural, quoted

DELTA_LOG = "_delta_log"
DATA_SUFFIXES = (".parquet", ".orc", ".avro", ".arrow")
# The features of Delta that leave a data file's rows as they stand, or that are looked for below.
KNOWN_DELTA_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantType",
}
EXPORT_IN_SPARK = 'Spark\'s `spark.read.format("{}").load(TABLE).write.parquet("rows")`'


class NeedsExport(Exception):
    """The table's rows cannot be told from its files. The message says why, and what to do."""


@dataclass(frozen=True, kw_only=True)
class Index:
    kind: str
    live: frozenset[Path]


@dataclass(frozen=True, kw_only=True)
class Selection:
    parts: list[Path]
    remarks: tuple[str, ...] = ()


def current_parts(folder: Folder, name: str) -> Selection:
    """The files that hold the rows of what the spec calls `name`."""
    matches = folder.search(name)
    if matches.parts == [folder.path(name)]:
        return Selection(parts=matches.parts)  # a file that is named is read wherever it lies
    try:
        return _select(matches, folder)
    except NeedsExport as error:
        raise DataError(f"{folder.label(name)}: {error}") from None


def _select(matches: Matches, folder: Folder) -> Selection:
    @cache
    def index_over(place: Path) -> Index | None:
        if not folder.allows(place) or place == place.parent:
            return None
        return _index_in(place, folder.allows) or index_over(place.parent)

    # Links among the files are left alone: the log names the link.
    places = {part: part.parent.resolve() / part.name for part in matches.parts}
    data = [place for place in places.values() if place.suffix in DATA_SUFFIXES]
    indexes = list(dict.fromkeys(filter(None, (index_over(place.parent) for place in data))))
    if not indexes:
        return Selection(parts=matches.parts, remarks=_hidden_remarks(matches))
    if matches.base / "dataset_dict.json" in matches.parts:
        raise NeedsExport("this holds the splits of a Hugging Face dataset. Name one's folder.")
    base = matches.base.resolve()
    for file in sorted(file for index in indexes for file in index.live):
        if file.is_relative_to(base) and not file.exists():
            raise NeedsExport(
                f"the table lists the part {shown(file.name)}, which is not there. Copy the whole "
                "table again."
            )
    parts = [
        part
        for part, place in places.items()
        if (index := index_over(place.parent)) is None or place in index.live
    ]
    if not parts:
        raise NeedsExport(
            f"none of these files is part of {indexes[0].kind} as it now stands. Name the table's "
            "own folder, and check that it has rows."
        )
    remarks = [f"Read as {index.kind}." for index in indexes]
    if others := len(matches.parts) - len(parts):
        remarks.append(f"Passed over {plural(others, 'file')} that the table does not list.")
    return Selection(parts=parts, remarks=tuple(remarks))


def _hidden_remarks(matches: Matches) -> tuple[str, ...]:
    """Markers and checksums need no word; what could hold rows does."""
    suffixes = {part.suffix for part in matches.parts} - {""}
    alike = [file for file in matches.hidden if file.suffix in suffixes]
    if not alike:
        return ()
    first = quoted(alike[0].relative_to(matches.base).as_posix())
    return (f"Passed over {plural(len(alike), 'hidden or unfinished file')}, as in {first}.",)


def _index_in(place: Path, allows: Callable[[Path], bool]) -> Index | None:
    if (place / DELTA_LOG).is_dir():
        return _delta_index(place, allows)
    if (place / ".hoodie").is_dir():
        raise _not_read("a Hudi table", EXPORT_IN_SPARK.format("hudi"))
    if any(place.glob("metadata/*.metadata.json*")):
        export = 'PyIceberg\'s `table.scan().to_pandas().to_parquet("rows.parquet")`'
        raise _not_read("an Iceberg table", export)
    state = place / "state.json"
    if state.is_file() and (place / "dataset_info.json").is_file() and allows(state):
        try:
            names = [entry["filename"] for entry in json.loads(state.read_bytes())["_data_files"]]
            return Index(kind="a Hugging Face dataset", live=frozenset(place / n for n in names))
        except (ValueError, LookupError, TypeError, RecursionError):
            raise NeedsExport("the dataset's state.json is damaged. Save it again.") from None
    return None


def _not_read(what: str, export: str) -> NeedsExport:
    return NeedsExport(
        f"this is {what}, whose files do not show which rows are current. Export the rows, as "
        f"with {export}, and name the export."
    )


def _delta_index(table: Path, allows: Callable[[Path], bool]) -> Index:
    def refusal(trait: str) -> NeedsExport:
        return _not_read(f"a Delta table {trait}", EXPORT_IN_SPARK.format("delta"))

    added: dict[str, dict[str, Any]] = {}
    settings: dict[str, str] = {}
    features: set[str] = set()
    try:
        version, logs = _delta_logs(table / DELTA_LOG)
        if not all(map(allows, logs)):
            raise refusal("with its log in another folder")
        for log in logs:
            # Within one commit, a file may be removed and added again, in any order.
            for action in sorted(_actions(log), key=lambda action: not action.get("remove")):
                if entry := action.get("remove"):
                    added.pop(unquote(entry["path"]), None)
                elif entry := action.get("add"):
                    added[unquote(entry["path"])] = entry
                elif entry := action.get("metaData"):
                    settings = dict(entry.get("configuration") or {})
                elif entry := action.get("protocol"):
                    features = set(entry.get("readerFeatures") or ())
                elif action.get("sidecar"):
                    raise refusal("with its checkpoint in several files")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError):
        raise refusal("with a log that is incomplete or cannot be read") from None
    if any(entry.get("deletionVector") for entry in added.values()):
        raise refusal("with deletion vectors")
    if settings.get("delta.columnMapping.mode", "none") != "none":
        raise refusal("with column mapping")
    if any(path.startswith("/") or ":/" in path for path in added):
        raise refusal("with parts in other places")
    if unknown := sorted(features - KNOWN_DELTA_FEATURES):
        raise refusal(f"with the feature {shown(unknown[0])}")
    live = frozenset(table / path for path in added)
    return Index(kind=f"version {version} of a Delta table", live=live)


def _delta_logs(log: Path) -> tuple[int, list[Path]]:
    """The latest version, and the files that lead to it: every commit, or a checkpoint and on."""
    commits, checkpoints = (
        {int(path.name[:20]): path for path in log.iterdir() if re.fullmatch(name, path.name)}
        for name in (r"\d{20}\.json", r"\d{20}\.checkpoint\.parquet")
    )
    latest = max([*commits, *checkpoints])
    if len(commits) == latest + 1:
        return latest, [commits[version] for version in range(latest + 1)]
    start = max(checkpoints)
    return latest, [checkpoints[start], *(commits[v] for v in range(start + 1, latest + 1))]


def _actions(log: Path) -> Iterator[dict[str, Any]]:
    with log.open("rb") as file:
        if log.suffix == ".json":
            yield from (json.loads(line) for line in file if line.strip())
            return
        from pyarrow.parquet import ParquetFile  # slow to import

        wanted = ["add.path", "add.deletionVector", "metaData", "protocol", "sidecar"]
        yield from ParquetFile(file).read(wanted, use_threads=False).to_pylist()
