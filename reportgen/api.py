"""The calls that make a Report from Python."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from reportgen import pipeline
from reportgen.errors import SpecError
from reportgen.report import Report
from reportgen.spec.arrays import as_argument, spec_of_arrays
from reportgen.spec.files import holds_a_spec, is_named_as_a_spec
from reportgen.spec.load import LoadedSpec, load_mapping


class DataFrame(Protocol):
    """A pandas or polars frame."""

    @property
    def columns(self) -> Any: ...


class Values(Protocol):
    """A list, an array, a series or a frame, with an entry for each case."""

    def __len__(self) -> int: ...


def build(spec: str | os.PathLike[str] | Mapping[str, Any] | DataFrame) -> Report:
    """Review the models in `spec`. Writes nothing, and raises SpecError or DataError on bad input.

    `spec` is the path of a YAML file, or a mapping with the same keys. In a mapping, paths start
    from the working folder, and `data` may stand for `file`: a pandas or polars frame, or a mapping
    of column names to arrays. A frame or the path of a prediction file is one model, whose columns
    are found by their names.
    """
    return _reviewed(pipeline.load_spec(_as_spec(spec)))


def evaluate(
    truth: Values, prediction: Values | None = None, scores: Values | None = None, **spec_keys: Any
) -> Report:
    """Review one model from its outputs, which go together by position.

    `truth` holds the true labels and `prediction` the predicted ones. `scores` holds the positive
    class's score, or a row of scores for each case, as `predict_proba` gives them; unless the
    labels are 0, 1, 2 and so on, add `classes=model.classes_`. Give `prediction`, `scores` or both.

    `spec_keys` are those of a spec and of its model, such as `positive`, `threshold` and `name`.
    In place of names, `slices`, `protected` and `features` take a frame, a named series or a
    mapping of arrays, and each entry of `columns` takes an array: `columns={"run": folds}`.
    """
    spec = spec_of_arrays(truth, prediction, scores, spec_keys)
    return _reviewed(load_mapping(spec, pipeline.vocabulary(), as_argument))


def load(path: str | os.PathLike[str]) -> Report:
    """The report stored in a results.json or a PDF, of this release or an earlier one.

    No other file is read. Raises DataError if it is not a report, or is damaged.
    """
    if not isinstance(path, str | os.PathLike):
        raise SpecError("load() takes the path of a results.json or a PDF.")
    return pipeline.load(Path(path))


def _as_spec(given: Any) -> Path | Mapping[str, Any]:
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        is_spec = is_named_as_a_spec(path) or holds_a_spec(path)
        return path if is_spec else {"models": [{"file": path.as_posix()}]}
    if isinstance(given, Mapping):
        if "models" not in given and any(hasattr(value, "shape") for value in given.values()):
            raise SpecError(
                "build(): this `spec` has no `models`. For a mapping of arrays, write "
                '{"models": [{"data": arrays}]}, or call evaluate().'
            )
        return given
    if hasattr(type(given), "columns"):
        return {"models": [{"data": given}]}
    raise SpecError(
        "build(): `spec` takes the path of a spec or of predictions, a frame, or a mapping such as "
        '{"models": [{"data": frame}]}. For arrays, call evaluate().'
    )


def _reviewed(spec: LoadedSpec) -> Report:
    return pipeline.review(spec, vet_gates=True, with_cases=True)
