"""The earlier reviews that a spec names under `previous`."""

import hashlib
from dataclasses import dataclass
from itertools import pairwise

from reportgen.errors import DataError, SpecError, shown
from reportgen.results import Input, Results
from reportgen.spec.load import LoadedSpec
from reportgen.stored import results_of
from reportgen.stored.file import open_stored


@dataclass(frozen=True, kw_only=True)
class EarlierReview:
    results: Results
    input: Input


def earlier_reviews(loaded: LoadedSpec) -> list[EarlierReview]:
    """The oldest first. What one wildcard matches is put in the order of its dates."""
    is_a_list, found = isinstance(loaded.spec.previous, list), []
    for position, name in enumerate(loaded.spec.previous_files):
        place = loaded.where("previous", *([position] if is_a_list else []))
        try:
            found += sorted(_opened(loaded, name), key=lambda own: own.results.provenance.date)
        except (DataError, ValueError) as error:
            raise DataError(f"{place}: {error}") from None
    _check_order(loaded, found)
    return found


def _opened(loaded: LoadedSpec, name: str) -> list[EarlierReview]:
    folder, found = loaded.folder, []
    if folder.is_pipe(name):
        raise ValueError(f"{shown(name)} stands for a pipe. Save the report to a file.")
    for path in [folder.path(name)] if folder.path(name).is_dir() else folder.files(name):
        label = folder.label(name, path)
        try:
            file = open_stored(path)
            results = results_of(file)
        except DataError as error:
            raise DataError(str(error).replace(str(path), label, 1)) from None
        content = file.pdf or file.results_json
        digest = hashlib.sha256(content).hexdigest()
        hashed = Input(path=label, sha256=digest, bytes=len(content), rows=None)
        found.append(EarlierReview(results=results, input=hashed))
    return found


def _check_order(loaded: LoadedSpec, reviews: list[EarlierReview]) -> None:
    for first, second in pairwise(reviews):
        paths = shown(first.input.path), shown(second.input.path)
        one, other = first.results.provenance, second.results.provenance
        if one.report_id == other.report_id:
            problem = f"{paths[0]} and {paths[1]} are one report. Keep one."
        elif one.date > other.date:
            problem = (
                f"{paths[0]} is of {one.date}, but it stands before {paths[1]} of {other.date}. "
                "List the oldest first."
            )
        else:
            continue
        raise SpecError(f"{loaded.where('previous')}: {problem}")
