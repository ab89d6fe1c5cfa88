"""What the spec says of one file's columns."""

from collections.abc import Collection
from dataclasses import dataclass

from reportgen.data.roles import advice, names
from reportgen.data.roles.survey import Survey
from reportgen.read.table import Table
from reportgen.results import DataNote
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import NOT_USED, Columns, Stated
from reportgen.spec.yaml_text import Location
from reportgen.wording import quoted

SCORES = ("score", "scores", "confidence")
OUTPUTS = ("prediction", *SCORES)


@dataclass(frozen=True, kw_only=True)
class Naming:
    """A file's `own` keys over the `shared` ones."""

    survey: Survey
    own: Columns
    shared: Columns
    loaded: LoadedSpec
    location: Location  # of the file's entry in the spec

    @property
    def table(self) -> Table:
        return self.survey.table

    def stated(self, role: str) -> Stated | None:
        own: Stated | None = getattr(self.own, role)
        shared: Stated | None = getattr(self.shared, role)
        has_own_scores = self.own.score or self.own.scores or self.own.confidence
        if own is not None or (role in SCORES and has_own_scores):
            return own
        # Names meant for other files cannot apply to one without a header.
        by_position = str(shared).isdecimal() or shared == NOT_USED
        return None if self.table.headless and not by_position else shared

    def unused(self, role: str) -> bool:
        return self.stated(role) == NOT_USED and NOT_USED not in self.table.names

    def find(self, role: str) -> str | None:
        name = self.stated(role)
        return self.table.find(name) if isinstance(name, str) and not self.unused(role) else None

    def require(self, role: str, name: str | None = None) -> str:
        name = name or str(self.stated(role))
        if (found := self.table.find(name)) is None:
            entry = () if getattr(self.own, role) is None else self.location
            raise self.table.no_column(name, self.loaded.where(*entry, "columns", role))
        return found

    def several(self, role: str) -> dict[str, str] | list[str] | None:
        """The columns, where the role is stated as one for each class."""
        stated = self.stated(role)
        if isinstance(stated, dict):
            return {label: self.require(role, name) for label, name in stated.items()}
        return [self.require(role, name) for name in stated] if isinstance(stated, list) else None

    def unpacked(self, role: str) -> dict[str, str] | None:
        """A column of scores by class is read as one for each, as `probs.cat` and `probs.dog`."""
        stated = self.stated(role)
        if role not in SCORES or not isinstance(stated, str) or self.find(role):
            return None
        inner = [name for name in self.table.names if name.startswith(f"{stated}.")]
        return {name.removeprefix(f"{stated}."): name for name in inner} if len(inner) > 1 else None

    def named(self, role: str) -> bool:
        return self.stated(role) is not None and not self.unused(role)

    def usual(self, role: str, taken: Collection[str] = ()) -> tuple[str | None, list[DataNote]]:
        """The one column with a usual name for the role, if the spec leaves the role open."""
        if self.stated(role) is not None:
            return None, []
        fits = [n for n in self.table.names if names.is_usual(n, role) and n not in taken]
        if len(fits) > 1:
            raise advice.several_fit(self.table, role, fits)
        return (fits[0], [self.by_name(role, fits[0])]) if fits else (None, [])

    def by_name(self, role: str, name: str) -> DataNote:
        return self.table.note("inferred", f"The {role} column is {quoted(name)}, by its name.")
