"""Tell which of some files holds the true labels for the others."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from reportgen.data.roles import names
from reportgen.data.roles.models import Output, Search, outputs_in
from reportgen.data.roles.survey import Survey
from reportgen.data.roles.truth import one_hot_names
from reportgen.errors import DataError, listing
from reportgen.read.header import UnclearHeader
from reportgen.read.opening import open_table
from reportgen.spec.folder import Folder
from reportgen.spec.model import Source
from reportgen.starter.draft import FileEntry

TRUTH_FILE = re.compile("tru|label|gold|actual|test|valid|solution", re.IGNORECASE)
MODEL_FILE = re.compile("pred|prob|score|output|submission", re.IGNORECASE)


def entries(files: Sequence[str], folder: Folder) -> tuple[list[FileEntry], FileEntry | None]:
    """An entry for each file of predictions, and one for the truth file if there is one."""
    opened = {file: _open(file, folder) for file in files}
    surveys = {file: survey for file, (survey, _) in opened.items()}
    found = {file: FileEntry(file=file, header=header) for file, (_, header) in opened.items()}
    truth = _truth_file(surveys) if len(files) > 1 else None
    return [found[file] for file in files if file != truth], found[truth] if truth else None


def _open(file: str, folder: Folder) -> tuple[Survey, bool | None]:
    """The file, and a guess at `header` where a build would ask."""

    def surveyed(*, header: bool | None) -> Survey:
        source = Source.model_construct(file=file, header=header)
        try:
            return Survey(open_table(source, folder, known=names.header_names(), owner=file))
        except ValueError as error:
            raise DataError(str(error)) from None

    try:
        return surveyed(header=None), None
    except UnclearHeader:
        header = _has_header(surveyed(header=False))
        return surveyed(header=header), header


def _has_header(survey: Survey) -> bool:
    """A lone column's first line, being unlike the rest; or pandas' 0, 1, 2 above scores."""
    columns = survey.table.head.iter_columns()
    numbered = [column for column in columns if column[0]]  # not the index, which has no name
    return len(survey.table.names) == 1 or all(
        column[0] == str(place) and column.name not in survey.label_columns
        for place, column in enumerate(numbered)
    )


def _truth_file(surveys: Mapping[str, Survey]) -> str | None:
    """One of the files that show no sign of a model. Their names decide between several."""
    vocabularies = [s.meanings(name) for s in surveys.values() for name in s.label_columns]
    vocabularies += [names for survey in surveys.values() for names in one_hot_names(survey)]
    outputs = {file: _outputs(survey, vocabularies) for file, survey in surveys.items()}
    names_of = {file: survey.table.names for file, survey in surveys.items()}
    if all(outputs[file] and any(map(_only_truth_has_it, names_of[file])) for file in surveys):
        return None
    bare = [file for file in surveys if not any(output.sure for output in outputs[file])]
    labelled = [f for f in surveys if any(names.is_usual(n, "truth") for n in names_of[f])]
    if bare == labelled == list(surveys) and all(outputs.values()):
        return None  # each has labels, and columns that may be models
    narrowings: list[Callable[[str], object]] = [
        lambda file: not MODEL_FILE.search(PurePosixPath(file).name),
        lambda file: TRUTH_FILE.search(PurePosixPath(file).name),
        lambda file: any(map(_only_truth_has_it, names_of[file])),
        lambda file: not outputs[file],
    ]
    for keep in narrowings:
        bare = list(filter(keep, bare)) or bare
    if len(bare) > 1:
        raise DataError(
            f'{listing(bare)} could each hold the true labels. Put "truth" in the name of the '
            "file that does, or write a spec with it as `truth_file` and the others under `models`."
        )
    return bare[0] if bare else None


def _only_truth_has_it(name: str) -> bool:
    called_truth = names.is_usual(name, "truth") or names.plain_role(name, ()) == "truth"
    return called_truth and not names.is_two_faced(name)


def _outputs(survey: Survey, vocabularies: Sequence[set[str]]) -> list[Output]:
    """What the file gives besides any true labels. Columns of only 0 and 1 may be one-hot truth."""
    free = [name for name in survey.table.names if not names.is_usual(name, "truth")]
    search = Search(survey=survey, free=free, truth=(), vocabularies=vocabularies)
    return [
        output
        for output in outputs_in(search, Output(), open_roles=("prediction", "score"))
        if output.prediction or any(map(search.holds_scores, output.scores.names))
    ]
