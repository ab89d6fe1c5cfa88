"""Checks across keys. They run on the raw values, so they are reported with all other errors."""

from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.errors import listing, shown, unknown
from reportgen.spec.fields import Context, spelt_as_id, task_named
from reportgen.spec.model import model_names
from reportgen.spec.yaml_text import Location

Problems = Iterator[tuple[Location, str]]
# The checks whose findings can be about one slice column.
BY_SLICE = (
    "group-disparity",
    "simpsons-paradox",
    "unrepresentative-sample",
    "weak-slice",
    "worse-than-champion",
)


# By the block that they stand in.
ONE_LABEL_ONLY = {
    "": ("no_answer", "ignore_labels"),
    "models": (
        *("counts", "matrix", "abstain_below", "lower_is_positive"),
        *("reference_file", "samples"),
    ),
    "deployment": ("costs", "capacity"),
    "columns": ("confidence", "grade"),
}


def cross_check(raw: Mapping[str, Any], context: Context) -> Problems:
    yield from _model_references(raw)
    yield from _task_keys(raw)
    yield from _gate_inputs(raw)
    yield from _gate_baselines(raw)
    yield from _gate_margins(raw, context)
    yield from _finding_slices(raw, "waivers", context)
    if not raw.get("previous"):  # whose findings may be about columns that have since gone
        yield from _finding_slices(raw, "responses", context)
    for check, limits in _mapping(raw.get("limits")).items():
        known = context.vocabulary.limits.get(check)
        for name in _mapping(limits):
            if known is not None and name not in known:
                yield ("limits", check, name), unknown("limit", str(name), known)
    sliced = {column for columns in _slicings(raw) for column in columns}
    for column in _mapping(raw.get("bins")):
        if str(column) not in sliced:
            yield ("bins", column), f"{shown(column)} is not in `slices`. Add it there."


def _task_keys(raw: Mapping[str, Any]) -> Problems:
    """Keys that need several labels a case, or cannot go with them."""
    models = [(("models", i), model) for i, model in enumerate(_entries(raw, "models"))]
    files: list[tuple[Location, Mapping[str, Any]]] = [((), raw), *models]
    if task_named(raw.get("task")) != "multilabel":
        needs = "needs several labels a case. Write `task: multilabel`, or"
        if raw.get("tag_separator"):
            yield ("tag_separator",), f"this {needs} remove it."
        for place, entry in files:
            if isinstance(entry.get("threshold"), Mapping):
                yield (*place, "threshold"), f"one for each label {needs} give one number."
            if isinstance(_mapping(entry.get("columns")).get("prediction"), Mapping | list):
                yield (*place, "columns", "prediction"), f"a column for each {needs} name one."
        return
    deployment = _mapping(raw.get("deployment"))
    blocks = [
        *files,
        (("deployment",), deployment),
        *(((*place, "columns"), _mapping(entry.get("columns"))) for place, entry in files),
    ]
    for place, block in blocks:
        for key in ONE_LABEL_ONLY[next((p for p in reversed(place) if isinstance(p, str)), "")]:
            if block.get(key):
                yield (*place, key), f"`{key}` needs one label a case. Remove it."
    stated = deployment.get("prevalence")
    if stated and (isinstance(stated, Mapping) or raw.get("positive") is None):
        yield (
            ("deployment", "prevalence"),
            "with several labels a case, write one share, and name its label under `positive`.",
        )


def _model_references(raw: Mapping[str, Any]) -> Problems:
    models = _entries(raw, "models")
    names = model_names([(_text(m.get("name")), _text(m.get("file"))) for m in models])
    for position, name in enumerate(names):
        if name in names[:position]:
            yield ("models", position, "name"), f"two models are named {shown(name)}. Rename one."
    mentions: list[tuple[Location, Any]] = [(("champion",), raw.get("champion"))]
    for block in ("gates", "waivers") if raw.get("previous") else ("gates", "waivers", "responses"):
        mentions += [
            ((block, i, "model"), e.get("model")) for i, e in enumerate(_entries(raw, block))
        ]
    for location, name in mentions:
        if name is not None and names and str(name) not in names:
            yield location, unknown("model", str(name), names)


def _gate_inputs(raw: Mapping[str, Any]) -> Problems:
    deployment = _mapping(raw.get("deployment"))
    for position, gate in enumerate(_entries(raw, "gates")):
        if gate.get("slice") is not None and _columns(gate["slice"]) not in _slicings(raw):
            yield ("gates", position, "slice"), "this is not one of `slices`. Add it there."
        if gate.get("at") != "deployment":
            continue
        if gate.get("slice") is not None:
            yield (
                ("gates", position, "at"),
                "a slice's deployment prevalence is unknown. Remove `at`.",
            )
        elif not (deployment.get("prevalence") or deployment.get("shares")):
            yield ("gates", position, "at"), "no deployment is stated. Add `deployment.prevalence`."


def _gate_baselines(raw: Mapping[str, Any]) -> Problems:
    champion = _text(raw.get("champion"))
    for position, gate in enumerate(_entries(raw, "gates")):
        against, place = gate.get("against"), ("gates", position, "against")
        if against == "previous" and not raw.get("previous"):
            yield place, "no earlier review is named. Add `previous`, with its report.pdf."
        elif against != "champion":
            continue
        elif champion is None:
            yield place, "no model is the champion. Add `champion`, with its name."
        elif len(_entries(raw, "models")) < 2:
            yield place, "the champion is the only model. Add a challenger under `models`."
        elif _text(gate.get("model")) == champion:
            yield place, f"{shown(champion)} is the champion itself. Name a challenger, or none."


def _gate_margins(raw: Mapping[str, Any], context: Context) -> Problems:
    """Of a cost or a loss, 5% would be read as 0.05, and not as a twentieth of it."""
    vocabulary = context.vocabulary
    for position, gate in enumerate(_entries(raw, "gates")):
        written = spelt_as_id(str(gate.get("metric")))
        metric = vocabulary.metrics.get(written, written.removesuffix("s"))
        _, most = vocabulary.ranges.get(metric, (0, 1))
        if most > 1 and str(gate.get("worse_by")).strip().endswith("%"):
            yield (
                ("gates", position, "worse_by"),
                f"`{metric}` is no rate. Write the loss in its own units, without %.",
            )


def _finding_slices(raw: Mapping[str, Any], block: str, context: Context) -> Problems:
    slicings = _slicings(raw)
    shares = _mapping(_mapping(raw.get("deployment")).get("shares"))
    columns = sorted({*map(str, shares), *(column for own in slicings for column in own)})
    for position, entry in enumerate(_entries(raw, block)):
        stated, check = entry.get("slice"), str(entry.get("check"))
        if not stated or isinstance(stated, Mapping) or check not in context.vocabulary.limits:
            continue
        place, named = (block, position, "slice"), _columns(stated)
        if check not in BY_SLICE:
            yield place, f"only {listing(BY_SLICE)} have findings by column. Remove `slice`."
        elif not columns:
            yield place, "there are no `slices`. Add the column there, or remove `slice`."
        elif strangers := sorted(named - {*columns}):
            yield place, unknown("slice column", strangers[0], columns)
        elif len(named) > 1 and named not in slicings:
            yield (
                place,
                f"this intersection is not in `slices`. Write a {block[:-1]} for each column.",
            )


def _slicings(raw: Mapping[str, Any]) -> list[frozenset[str]]:
    lists = (raw.get("slices"), raw.get("protected"))
    return [_columns(entry) for own in lists if isinstance(own, list | tuple) for entry in own]


def _columns(entry: Any) -> frozenset[str]:
    return frozenset(map(str, entry if isinstance(entry, list | tuple) else [entry]))


def _entries(raw: Mapping[str, Any], name: str) -> list[Mapping[str, Any]]:
    value = raw.get(name)
    return [_mapping(entry) for entry in value] if isinstance(value, list | tuple) else []


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _text(value: Any) -> str | None:
    return None if value is None else str(value)
