"""Whether the data can give the metrics that `primary` and `headline` name."""

from collections.abc import Iterator, Mapping

from reportgen.decision.gate_scope import RANKED_BY_CLASS, Setting, nearest_metric, of_another_kind
from reportgen.errors import SpecError, listing, shown
from reportgen.metrics import METRICS
from reportgen.results import COST, Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import Spec

INFINITE_AT_BEST = ("lr_positive", "diagnostic_odds_ratio")


def refuse_unusable(
    loaded: LoadedSpec, setting: Setting, score_types: Mapping[str, str | None]
) -> None:
    """`score_types` gives each model's kind of score, or None where it has labels only."""
    spec, problems = loaded.spec, []
    if spec.primary and (problem := _of_primary(spec, setting, score_types)):
        problems.append(f"{loaded.where('primary')}: {problem}")
    for position, metric in enumerate(spec.headline or ()):
        problem = _of_task(metric, setting)
        lacking = list(_without(metric, score_types))
        if not problem and len(lacking) == len(score_types):
            problem = f"`{metric}` needs {_input_of(metric)}, and no model has them. Remove it."
        if problem:
            problems.append(f"{loaded.where('headline', position)}: {problem}")
    if problems:
        raise SpecError("\n".join(problems))


def _of_primary(spec: Spec, setting: Setting, score_types: Mapping[str, str | None]) -> str:
    if spec.primary == COST:
        return "" if spec.deployment.costs else "no costs are stated. Add `deployment.costs`."
    metric = METRICS[str(spec.primary)]
    if metric.better not in ("higher", "lower"):
        return (
            f"`{metric.id}` cannot choose a model, as neither more nor less of it is better. "
            "Write another, such as `roc_auc`, `brier` or `balanced_accuracy`."
        )
    if metric.id in INFINITE_AT_BEST:
        return (
            f"`{metric.id}` cannot choose a model, as one with no false alarm has no figure for "
            "it. Write another, such as `precision` or `specificity`."
        )
    has_class_figure = (
        metric.binary
        and not metric.multiclass
        and (metric.is_of_labels or metric.id in RANKED_BY_CLASS)
    )
    if (problem := _of_task(metric.id, setting)) and not (has_class_figure and spec.positive):
        return f"{problem} Or name one class under `positive`." if has_class_figure else problem
    if lacking := list(_without(metric.id, score_types)):
        return (
            f"`{metric.id}` needs {_input_of(metric.id)}, and {shown(lacking[0])} has none. Give "
            "it a score column, or write a metric of labels such as `balanced_accuracy`."
        )
    return ""


def _of_task(metric: str, setting: Setting) -> str:
    if problem := of_another_kind(METRICS[metric], setting):
        return problem
    task, classes = setting.task, setting.classes
    if METRICS[metric].form(task) is not None:
        return ""
    needs = "three or more classes" if task is Task.BINARY else "two classes"
    return (
        f"`{metric}` needs {needs}, and there are {len(classes):,}: "
        f"{listing(classes)}. Write `{nearest_metric(METRICS[metric])}`."
    )


def _input_of(metric: str) -> str:
    return "probabilities" if METRICS[metric].needs_probabilities else "scores"


def _without(metric: str, score_types: Mapping[str, str | None]) -> Iterator[str]:
    """The models that cannot have the metric."""
    if not METRICS[metric].is_of_labels:
        lacking = (None, "rank") if METRICS[metric].needs_probabilities else (None,)
        yield from (name for name, kind in score_types.items() if kind in lacking)
