"""Numbers, names and lists as text."""

from reportgen.wording.cases import cases_found, cases_of, how_many, kind_of_class
from reportgen.wording.findings import findings_in_all
from reportgen.wording.groups import group_name
from reportgen.wording.names import (
    capitalised,
    closed,
    in_counting_order,
    joined,
    lowered,
    plural,
    quoted,
    shortened,
)
from reportgen.wording.numbers import (
    decimal,
    exact,
    expected,
    in_hundred,
    in_points,
    number,
    p_value,
    percent,
    points,
    rough_percent,
    two_figures,
)
from reportgen.wording.prose import Prose, model_name, names_in, pieces, say, together

__all__ = [
    "Prose",
    "capitalised",
    "cases_found",
    "cases_of",
    "closed",
    "decimal",
    "exact",
    "expected",
    "findings_in_all",
    "group_name",
    "how_many",
    "in_counting_order",
    "in_hundred",
    "in_points",
    "joined",
    "kind_of_class",
    "lowered",
    "model_name",
    "names_in",
    "number",
    "p_value",
    "percent",
    "pieces",
    "plural",
    "points",
    "quoted",
    "rough_percent",
    "say",
    "shortened",
    "together",
    "two_figures",
]
