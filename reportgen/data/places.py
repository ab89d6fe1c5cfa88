"""Where a model's rows stand in its file, for the few cases that someone is to open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.data.roles.chosen import Roles
from reportgen.read.contents import Column, Contents, LoadedTable, line_of


@dataclass(frozen=True, kw_only=True)
class Places:
    """It holds no values, so that a finished report does not keep them alive."""

    loaded: LoadedTable
    ids: Column | None

    @classmethod
    def of(cls, roles: Roles, contents: Contents) -> "Places":
        emptied = Contents({t: replace(own, values={}) for t, own in contents.tables.items()})
        # Without ids of its own, a file is matched with the truth by line.
        ref = roles.columns.get("id") or roles.truth_id
        return cls(loaded=emptied.tables[roles.table], ids=emptied[ref] if ref else None)

    def line(self, row: int) -> tuple[str, int]:
        """The file, and the line or row in it."""
        part, line = line_of(row, self.loaded.stretches)
        return part.label, line

    def ids_of(self, rows: Sequence[int]) -> dict[int, str]:
        """As they are written. This reads the column again."""
        rising = sorted(set(rows))
        if self.ids is None or not rising:
            return {}
        return dict(zip(rising, self.ids.written(rising), strict=True))
