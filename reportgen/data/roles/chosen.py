"""The columns that were chosen for one model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.read.table import Ref, Request, Table, ValueKind
from reportgen.results import DataNote

VALUE_KINDS: dict[str, ValueKind] = {
    "id": "key",
    "truth": "label",
    "prediction": "label",
    "count": "number",
    "weight": "number",
    "time": "time",
    "run": "label",
    "cluster": "key",
    "grade": "label",
    "false_positive": "number",
    "false_negative": "number",
}


@dataclass(frozen=True, kw_only=True)
class ScoreColumns:
    """A model's scores come in one of four forms, or in none."""

    single: str | None = None
    confidence: str | None = None  # the probability of whichever class is predicted
    lists: str | None = None  # one column, with a list of scores in each cell
    by_class: dict[str, str] | list[str] | None = None  # keyed by class, or in class order

    @property
    def plain(self) -> list[str]:
        """The columns that hold one number a row."""
        if lone := self.single or self.confidence:
            return [lone]
        several = self.by_class or []
        return list(several.values() if isinstance(several, dict) else several)

    @property
    def names(self) -> list[str]:
        return [self.lists] if self.lists else self.plain

    def __bool__(self) -> bool:
        return bool(self.names)


@dataclass(frozen=True, kw_only=True)
class OneHot:
    """True labels written as a 1 among 0s: in a column for each class, or in one of lists."""

    columns: list[str]
    classes: list[str] | None  # None where they go by position

    @property
    def kind(self) -> ValueKind:
        return "list" if len(self.columns) == 1 else "number"


@dataclass(frozen=True, kw_only=True)
class TagColumns:
    """Several labels a case: named in one "cell", or as a 0 or 1 for each.

    Those are in a column each ("mark"), or in one column of lists ("marks").
    """

    table: Table
    columns: list[str]
    kind: ValueKind
    labels: list[str] | None = None  # None where cells name them, or they go by position

    @property
    def refs(self) -> list[Ref]:
        return [Ref(self.table, name) for name in self.columns]


@dataclass(frozen=True, kw_only=True)
class Doubts:
    """What the first rows leave open, for `confirm` to settle."""

    # The truth has a name such as "label", or none that tells, so it could be the prediction.
    truth: bool = False
    # Other columns with the truth's labels, and whether one of them agrees with it well.
    look_alikes: tuple[str, ...] = ()
    related: bool = False
    # The prediction has no usual name, so it counts only if the scores bear it out.
    prediction: bool = False
    # Columns that are not read as the prediction, though the score may be the confidence in them.
    confident_in: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Roles:
    """Where each of one model's columns is. Its scores are in its own `table`.

    `hints` are notes that the console shows too: what was guessed, or passed over.
    """

    table: Table
    truth_table: Table | None
    columns: Mapping[str, Ref]
    truth_id: Ref | None
    scores: ScoreColumns
    one_hot: OneHot | None = None  # the truth is then worked out, under its first column's name
    tags: Mapping[str, TagColumns] = field(default_factory=dict)  # the truth, and any prediction
    doubts: Doubts = Doubts()
    may_be_confidence: bool = True  # unless the spec says `confidence: none`
    hints: tuple[DataNote, ...] = ()

    @property
    def requests(self) -> list[Request]:
        wanted = [
            Request(ref, VALUE_KINDS[role])
            for role, ref in self.columns.items()
            if not (role == "truth" and self.one_hot) and role not in self.tags
        ]
        wanted += [Request(ref, own.kind) for own in self.tags.values() for ref in own.refs]
        if self.one_hot:
            home = self.columns["truth"].table
            wanted += [Request(Ref(home, name), self.one_hot.kind) for name in self.one_hot.columns]
        if self.truth_id:
            wanted.append(Request(self.truth_id, "key"))
        if self.scores.lists:
            wanted.append(Request(Ref(self.table, self.scores.lists), "list"))
        wanted += [Request(Ref(self.table, name), "number") for name in self.scores.plain]
        return wanted + [Request(Ref(self.table, n), "label") for n in self.doubts.confident_in]
