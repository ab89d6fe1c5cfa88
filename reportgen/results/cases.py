"""A case that is worth opening. It goes into cases.csv, and never into the record."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CaseToOpen:
    """The fields are the file's columns."""

    model: str
    reason: str
    id: str
    line: int
    truth: str
    prediction: str
    score: float | None
    detail: str
    file: str
