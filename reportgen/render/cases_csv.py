"""cases.csv: the cases worth opening. It is the only output that holds rows of data."""

from collections.abc import Iterable
from dataclasses import astuple, fields

from reportgen.render.spreadsheet import as_csv
from reportgen.results import CaseToOpen

CSV_HEADER = tuple(field.name for field in fields(CaseToOpen))


def render(cases: Iterable[CaseToOpen]) -> bytes:
    return as_csv([CSV_HEADER, *map(astuple, cases)])
