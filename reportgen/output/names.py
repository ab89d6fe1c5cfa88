"""What the files and folders of a build are called."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from reportgen.results.store import RESULTS_NAME

# format -> its main file
FORMATS = {
    "html": "report.html",
    "pdf": "report.pdf",
    "json": RESULTS_NAME,
    "markdown": "report.md",
    "fragment": "fragment.html",
    "csv": "metrics.csv",
    "summary": "summary.md",
    "cases": "cases.csv",
}
HTML_INDEX, MARKDOWN_INDEX = INDEXES = ("index.html", "index.md")


def data_folder_name(file: Path) -> str:
    """The folder of a report that is built without a spec."""
    if str(file) == "-":
        return "stdin"
    return file.absolute().name.split(".")[0].replace("*", "") or "report"


def folder_names(specs: Iterable[Path]) -> dict[str, Path]:
    """A folder for each spec, of a name that no file system takes for another's."""
    taken, named = {"", *INDEXES}, {}
    for position, spec in enumerate(dict.fromkeys(specs), 1):
        name = spec.stem
        while _as_compared(name) in taken:
            name = f"{name}-{position}"
        taken.add(_as_compared(name))
        named[name] = spec
    return named


def _as_compared(name: str) -> str:
    """macOS and Windows ignore case, macOS how accents are composed, and Windows a final dot."""
    return unicodedata.normalize("NFD", name).casefold().rstrip(". ")
