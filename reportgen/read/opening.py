"""Open each source once: a frame, a file, or a folder or glob of parts."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

import polars as pl

from reportgen.read.arrays import open_arrays
from reportgen.read.formats import open_file
from reportgen.read.frames import open_frame
from reportgen.read.indexed import current_parts
from reportgen.read.origin import InputOrigin, input_file
from reportgen.read.part import Batch, Batches, Part, empty_file
from reportgen.read.table import ARRAYS_PREFIX, FRAME_PREFIX, Table
from reportgen.read.unpacking import packed_columns, unpacked
from reportgen.spec.folder import Folder
from reportgen.spec.model import Reading, Source
from reportgen.wording import quoted

READING_KEYS = [key for key in Reading.model_fields if key != "columns"]
K = TypeVar("K")


def open_tables(
    sources: Mapping[K, tuple[Source, str]], folder: Folder, *, usual: Reading, known: set[str]
) -> dict[K, Table]:
    """Each source comes with the name that a frame goes by, and takes unset keys from `usual`.

    The same file, read the same way, is the same table.
    """
    opened: dict[Hashable, Table] = {}
    tables = {}
    for key, (source, owner) in sources.items():
        inherited = {k: getattr(usual, k) for k in READING_KEYS if getattr(source, k) is None}
        source = source.model_copy(update=inherited)
        origin = folder.path(source.file).resolve() if source.file else id(source.data)
        identity = (origin, *(getattr(source, k) for k in READING_KEYS))
        if identity not in opened:
            opened[identity] = open_table(source, folder, known=known, owner=owner)
        tables[key] = opened[identity]
    return tables


def open_table(source: Source, folder: Folder, *, known: set[str], owner: str) -> Table:
    if source.file is None:
        is_arrays = isinstance(source.data, Mapping)
        label = f"{ARRAYS_PREFIX if is_arrays else FRAME_PREFIX} {owner}"
        parts = [(open_arrays if is_arrays else open_frame)(source.data, label)]
        table = Table(label=label, parts=parts, origin=InputOrigin(label=label), reading=source)
        return _with_scores_unpacked(table, known)
    name = source.file
    label, root, found = folder.label(name), folder.path(name), current_parts(folder, name)

    def same_parts() -> bool:
        try:
            return current_parts(folder, name).parts == found.parts
        except ValueError:
            return False

    files = [input_file(folder, name, path) for path in dict.fromkeys(found.parts)]
    origin = InputOrigin(label=label, files=files, same_parts=same_parts)
    with origin.reading():
        # Spark writes an empty part for each empty partition.
        filled = [file for file in files if file.size]
        parts = [open_file(file, source, known) for file in filled]
    if not parts:
        raise empty_file(label)
    if root.is_dir() or len(files) > 1:
        parts = [
            _with_partitions(part, file.path.relative_to(root) if root.is_dir() else file.path)
            for part, file in zip(parts, filled, strict=True)
        ]
    # The label tells tables apart, and two sheets of one workbook hold different rows.
    if source.sheet and parts[0].sheet:
        label += f", sheet {quoted(parts[0].sheet)}"
    table = Table(label=label, parts=parts, origin=origin, reading=source, remarks=found.remarks)
    return _with_scores_unpacked(table, known)


def _with_scores_unpacked(table: Table, known: set[str]) -> Table:
    for packed in packed_columns(table.head, known):
        table = replace(table, parts=[unpacked(part, packed) for part in table.parts])
    return table


def _with_partitions(part: Part, path: Path) -> Part:
    """Folders named `column=value`, as Spark's partitionBy writes them, become columns."""
    pairs = (folder.split("=", 1) for folder in path.parent.parts if "=" in folder)
    values = {
        name: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")
        for name, value in pairs
        if name and name not in part.names
    }
    if not values:
        return part
    constants = [pl.lit(value).alias(name) for name, value in values.items()]

    def batches(names: Sequence[str]) -> Batches:
        for item in part.batches([name for name in names if name in part.names] or part.names[:1]):
            yield (
                item._replace(frame=item.frame.with_columns(constants))
                if isinstance(item, Batch)
                else item
            )

    def head() -> pl.DataFrame:
        return part.head().with_columns(constants)

    return replace(
        part, names=[*part.names, *values], head=head, batches=batches, with_empty_rows=None
    )
