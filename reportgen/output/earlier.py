"""What the user should know of the files that a folder held before a build."""

from collections.abc import Collection
from pathlib import Path

from reportgen.output.names import FORMATS
from reportgen.output.origin import Origin, origin
from reportgen.render import metrics_csv
from reportgen.render.stamp import data_files, digest
from reportgen.results import Results
from reportgen.wording import joined, quoted

LISTED_FILES = 3


def remarks(folder: Path, targets: Collection[Path], results: Results) -> list[str]:
    """Nothing on an ordinary rebuild. To be asked before the `targets` are written."""
    paths = [folder / name for name in FORMATS.values()]
    ours = {path: found for path in paths if (found := origin(path))}
    replaced = [found for path, found in ours.items() if path in targets]
    stale = [p for p, found in ours.items() if p not in targets and _is_stale(p, found, results)]
    # A record tells more of its report than a page does.
    told = [found for found in replaced if found.provenance] or replaced
    other = next((found for found in told if _is_of_another(found, results)), None)
    return [*([_replacement(folder, other)] if other else []), *left_behind(stale)]


def left_behind(paths: Collection[Path]) -> list[str]:
    return [f"Stale: {path} is from an earlier build, and was left as it is." for path in paths]


def _is_stale(path: Path, found: Origin, results: Results) -> bool:
    if path.name == FORMATS["csv"]:
        return path.read_bytes() != metrics_csv.render(results)
    return found.report_id != results.provenance.report_id


def _is_of_another(found: Origin, results: Results) -> bool:
    """Fresh rows, an edited setting or a further model leave it the same review."""
    if found.title is not None and found.title.split() != results.title.split():
        return True
    now = data_files(results.provenance.inputs)
    if found.provenance is None:
        return found.data_digest not in (None, digest(now))
    same_spec = found.provenance.spec_sha256 == results.provenance.spec_sha256
    return not (same_spec or set(data_files(found.provenance.inputs)) <= set(now))


def _replacement(folder: Path, found: Origin) -> str:
    files = data_files(found.provenance.inputs) if found.provenance else ()
    title = quoted(found.title) if found.title else "one"
    what = f"{title} of {joined(files, LISTED_FILES)}" if files else f"{title} of other input"
    return f"Replaced another report in {folder}: {what}. To keep both, give each its own --out."
