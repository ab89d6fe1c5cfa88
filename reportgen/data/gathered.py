"""What the two kinds of reading, of one label a case and of several, both come to."""

from dataclasses import dataclass, field

from reportgen.data.classes import Settled
from reportgen.data.plan import Plan
from reportgen.data.sample import OutsideReading, Pending, Questioned, Sample
from reportgen.results import DataNote, Task


@dataclass(frozen=True, kw_only=True)
class Gathered:
    """The fields are those of a Dataset. `hints` are notes that the console shows too."""

    plan: Plan
    task: Task
    settled: Settled
    samples: dict[str, Sample]
    outside: OutsideReading
    notes: list[DataNote]
    hints: list[DataNote] = field(default_factory=list)
    questioned: dict[str, Questioned] = field(default_factory=dict)
    references: dict[str, Sample] = field(default_factory=dict)
    beside: dict[str, dict[str, Sample | Pending]] = field(default_factory=dict)
    likely_task: Task | None = None
