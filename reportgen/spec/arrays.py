"""The spec that a call of `evaluate` stands for."""

from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any

from reportgen.errors import DataError, SpecError, shown, unknown
from reportgen.spec.messages import path_text
from reportgen.spec.model import Columns, Model, Reading, Spec, StatedDeployment
from reportgen.spec.yaml_text import Location

OF_THE_MODEL = (Model.model_fields.keys() - Reading.model_fields.keys()) - {
    "file",
    "counts",
    "matrix",
}
OF_THE_REVIEW = (Spec.model_fields.keys() - Reading.model_fields.keys()) - {"models", "truth_file"}
KEYS = sorted({*OF_THE_MODEL, *OF_THE_REVIEW, "columns", "time_format", "decimal"})
OF_SCIKIT_LEARN = {
    "y_pred": "prediction=...",
    "y_score": "scores=...",
    "pos_label": "positive=...",
    "labels": "classes=...",
    "sample_weight": 'columns={"weight": ...}',
    "groups": 'columns={"cluster": ...}',
}
SNIFFED = 200  # cases
LIST_COLUMNS = ("slices", "protected", "features")  # each takes names, or the columns themselves


def as_argument(location: Location) -> str:
    """A place in that spec, as the caller knows it."""
    path = path_text(location[2:] if location[:1] == ("models",) else location)
    return f"evaluate(), `{path}`" if path else "evaluate()"


def spec_of_arrays(
    truth: Any, prediction: Any, scores: Any, keys: Mapping[str, Any]
) -> dict[str, Any]:
    """One model, whose `data` has a column for each argument, named after it."""
    _require_known(keys)
    spec, table = {key: value for key, value in keys.items() if value is not None}, _Table()
    if not isinstance(stated := spec.get("columns", {}), Mapping):
        raise SpecError('evaluate(): `columns` takes a mapping, as in {"weight": weights}.')
    if prediction is None and scores is None:
        raise SpecError("evaluate() needs `prediction`, `scores` or both.")
    roles = {"truth": table.add_outputs("truth", truth), "prediction": "none", "count": "none"}
    if prediction is not None:
        roles["prediction"] = table.add_outputs("prediction", prediction)
        _require_labels(prediction, truth)
    if scores is None:
        roles["score"] = "none"
    else:
        roles |= _score_roles(table, scores, is_multilabel=spec.get("task") == "multilabel")
        if "score" in roles and "positive" in spec and not spec.get("lower_is_positive"):
            _require_score_of(str(spec["positive"]), scores, truth)
        if roles.get("scores") == "scores" and "classes" not in spec:
            _require_plain_order(truth)
    for role, value in stated.items():
        roles[role] = table.add(role, value) if _is_array(value) else value
    for key in LIST_COLUMNS:
        if key in spec and not _are_names(spec[key]):
            own = _named_columns(spec[key], key)
            spec[key] = [table.add(name, column) for name, column in own.items()]
    others = _named_columns(spec.pop("data", {}), "data")
    data = table.columns | {name: own for name, own in others.items() if name not in table.columns}
    model = {key: spec.pop(key) for key in sorted(OF_THE_MODEL & spec.keys())}
    return spec | {"columns": roles, "models": [{"name": "Model", **model, "data": data}]}


def _require_known(keys: Iterable[str]) -> None:
    for key in (key for key in keys if key not in KEYS):
        if key in OF_SCIKIT_LEARN:
            raise SpecError(f"evaluate(): for `{key}`, write `{OF_SCIKIT_LEARN[key]}`.")
        if key == "models":
            raise SpecError("evaluate() reviews one model. For several, give `models` to build().")
        for block, fields in (("deployment", StatedDeployment), ("columns", Columns)):
            if key in fields.model_fields and key != "score":
                raise SpecError(f'evaluate(): `{key}` goes in `{block}={{"{key}": ...}}`.')
        raise SpecError(f"evaluate(): {unknown('argument', key, ['prediction', 'scores', *KEYS])}")


def _require_labels(prediction: Any, truth: Any) -> None:
    """Scores in second place are an easy slip, since scikit-learn's metrics take either there."""

    def fractions(value: Any) -> list[float]:
        if hasattr(value, "columns") or isinstance(value, Mapping):
            return []
        first = list(islice(value, SNIFFED))
        cells = (cell for row in first for cell in (row if _is_array(row) else [row]))
        numbers = (float(cell) for cell in cells if isinstance(cell, Real))
        return [number for number in numbers if 0 < number % 1 < 1]

    if (found := fractions(prediction)) and not fractions(truth):
        raise DataError(
            f"evaluate(): `prediction` holds fractions such as {found[0]:.3g}, and takes labels. "
            "If they are scores, write `scores=`; if they are ratings, round them."
        )


def _require_score_of(positive: str, scores: Any, truth: Any) -> None:
    name = next(iter(by_class(scores)), getattr(scores, "name", None))
    if isinstance(name, str) and name != positive and name in map(str, islice(truth, SNIFFED)):
        raise DataError(
            f"evaluate(): `scores` is named after the class {shown(name)}, but `positive` is "
            f"{shown(positive)}. Give the positive class's scores, or those of both classes."
        )


def _require_plain_order(truth: Any) -> None:
    """Numbers that are held as text are sorted as text by a model: "1", "10", "2"."""
    labels = truth if not hasattr(truth, "columns") and len(_shape(truth)) == 1 else ()
    if isinstance(next(iter(labels), None), str) and any(str(label) == "10" for label in labels):
        raise DataError(
            'evaluate(): the labels in `truth` are text, so the column of `scores` for "10" may '
            'come before that for "2". Give their order, as in `classes=model.classes_`.'
        )


class _Table:
    def __init__(self) -> None:
        self.columns: dict[str, Any] = {}

    def add(self, name: str, column: Any) -> str:
        if name in self.columns and not _is_the_same(self.columns[name], column):
            raise DataError(
                f"evaluate(): two different columns are named {shown(name)}. Rename one."
            )
        self.columns[name] = column
        return name

    def add_outputs(self, argument: str, value: Any) -> Any:
        """The column's name or, for a frame with a column for each class, each one's."""
        if not (_is_array(value) or isinstance(value, Mapping)):
            raise DataError(
                f"evaluate(): `{argument}` takes a list, an array or a series with an entry for "
                f"each case, not {type(value).__name__}. For a file or a frame, call build()."
            )
        self.add(argument, value)
        parts = by_class(value)
        if len(parts) == 1:
            return f"{argument}.{next(iter(parts))}"
        return {name: f"{argument}.{name}" for name in parts} or argument


def by_class(value: Any) -> dict[str, Any]:
    """A mapping's or a frame's columns, unless they go by what the library calls an array's."""
    names = getattr(value, "columns", [])
    by_default = [f"column_{position}" for position in range(len(names))]
    is_unnamed = getattr(names, "start", None) == 0 or list(names) == by_default
    return _named_columns(value, "") if isinstance(value, Mapping) or not is_unnamed else {}


def _are_names(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return not any(getattr(entry, "shape", ()) for entry in value)
    return isinstance(value, str) or hasattr(value, "get_loc")  # a pandas index


def _score_roles(table: _Table, scores: Any, *, is_multilabel: bool) -> dict[str, Any]:
    if is_multilabel and isinstance(scores, list) and scores and _shape(scores[0])[1:] == (2,):
        # scikit-learn's forests give the two probabilities of each label as an array of its own.
        scores = list(zip(*(own[:, 1] for own in scores), strict=True))
    named = table.add_outputs("scores", scores)
    is_single = isinstance(named, str) and (
        named != "scores" or _shape(table.columns[named])[1:] in ((), (1,))
    )
    return {"score" if is_single else "scores": named}


def _shape(value: Any) -> tuple[int, ...]:
    """Of lists, or of a series of them, as far as the first entry tells."""
    shape = tuple(getattr(value, "shape", ()))
    if len(shape) > 1 or not _is_array(value):
        return shape
    return (len(value), *_shape(next(iter(value), None)))


def _is_array(value: Any) -> bool:
    has_length = hasattr(value, "__len__") and getattr(value, "shape", None) != ()
    return has_length and not isinstance(value, str | bytes | Mapping)


def _is_the_same(one: Any, other: Any) -> bool:
    """As when a frame's column is given twice: each look-up makes a new series."""
    return one is other or bool(
        type(one) is type(other) and hasattr(one, "equals") and one.equals(other)
    )


def _named_columns(value: Any, argument: str) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {str(name): column for name, column in value.items()}
    if hasattr(value, "columns") and hasattr(value, "shape"):
        return {str(name): value[name] for name in value.columns}
    if isinstance(value, list | tuple) and all(hasattr(entry, "shape") for entry in value):
        return {k: v for entry in value for k, v in _named_columns(entry, argument).items()}
    if _is_array(value) and getattr(value, "name", None):
        return {str(value.name): value}
    raise SpecError(
        f"evaluate(): `{argument}` takes a frame, a named series or a mapping of arrays, as in "
        '{"region": regions}.'
    )
