"""Classifier reviews that a non-statistician can act on and an auditor can check."""

from typing import TYPE_CHECKING

from reportgen.errors import DataError, OutputError, ReportgenError, SpecError
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.api import build, evaluate, load
    from reportgen.report import Report

__version__ = VERSION
__all__ = [
    "DataError",
    "OutputError",
    "Report",
    "ReportgenError",
    "SpecError",
    "build",
    "evaluate",
    "load",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `reportgen --help` does not pay for numpy.
    if name in ("Report", "build", "evaluate", "load"):
        from reportgen import api

        return getattr(api, name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
