"""A record's figures and findings, in the shapes that Python code asks for."""

import math
from difflib import get_close_matches

import polars as pl

from reportgen.errors import SpecError, listing, shown, unknown
from reportgen.metrics import FIGURES, METRICS, spellings
from reportgen.render.metrics_csv import SCOPES, scopes
from reportgen.render.tables import with_basis
from reportgen.results import IN_DEPLOYMENT, ModelResult, Results

ESTIMATE = {
    "metric": pl.String,
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("method", "reason"), pl.String),
}
FINDING = {
    **dict.fromkeys(("check", "severity", "model", "headline", "detail", "advice"), pl.String),
    "needs_action": pl.Boolean,
    **dict.fromkeys(("waiver", "covered_by", "since", "id"), pl.String),
}


def value(results: Results, metric: str, model: str | None) -> float | None:
    names = {i: i for i in FIGURES} | spellings()
    if not isinstance(metric, str) or metric.lower() not in names:
        near = get_close_matches("_".join(reversed(str(metric).split("_"))), names, 1, 0.95)
        near = near or get_close_matches(str(metric), names, 4)
        hint = f"Near it: {listing(near)}" if near else "metrics() lists them"
        raise SpecError(f"value(): unknown `metric` {shown(metric)}. {hint}.")
    own, wanted = _model(results, model), names[metric.lower()]
    deployed = {i + IN_DEPLOYMENT: found for i, found in own.at_deployment.items()}
    if found := (deployed | with_basis(results, own)).get(wanted):
        return float(found.value) if found.defined else None
    if wanted not in METRICS or METRICS[wanted].form(results.task) is None:
        alike = [i for i in own.metrics if i.startswith(wanted)] or own.metrics
        raise SpecError(
            f"value(): this report has no `metric` {wanted}. Choose from {listing(alike)}."
        )
    return None


def _model(results: Results, name: str | None) -> ModelResult:
    models = {model.name: model for model in results.models}
    if name is None and len(models) > 1:
        raise SpecError(f"value(): say which `model`: {listing(models)}.")
    if name is not None and str(name) not in models:
        raise SpecError(f"value(): {unknown('model', str(name), models)}")
    return results.models[0] if name is None else models[str(name)]


def metrics(results: Results, scope: str) -> pl.DataFrame:
    if str(scope) not in SCOPES:
        raise SpecError(f"metrics(): {unknown('scope', str(scope), SCOPES)}")
    rows = [
        (model.name, group, i, *map(_number, e.with_ends), e.method or None, e.reason or None)
        for model in results.models
        for kind, group, estimates in scopes(model)
        if kind == scope
        for i, e in estimates.items()
    ]
    schema = {"model": pl.String, "group": pl.String, **ESTIMATE}
    table = pl.DataFrame(rows, schema=schema, orient="row")
    return table if SCOPES[scope] else table.drop("group")


def _number(figure: float) -> float | None:
    return None if math.isnan(figure) else float(figure)


def findings(results: Results) -> pl.DataFrame:
    return pl.DataFrame(
        {key: [getattr(finding, key) for finding in results.findings] for key in FINDING},
        schema=FINDING,
    )
