"""What a gate's metric is of, given the classes: the whole model, one class, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import SpecError, listing, shown
from reportgen.metrics import METRICS
from reportgen.metrics.base import Form, Metric, OfAnswers, OfCases, OfCounts, OfMargins, OfRanking
from reportgen.results import COST, IMPACT_RATIO, PSI, Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import Spec
from reportgen.spec.rules import Gate

RANKED_BY_CLASS = ("roc_auc", "average_precision")
STORED_BY_CLASS = ("recall", "precision", "f1", "specificity", "npv", *RANKED_BY_CLASS)
# The only figures of one class that hold however the other classes are mixed.
OF_OWN_CASES = ("recall", "fnr")
# The nearest metric that the other kind of task has, where it is not a matter of averaging.
COUNTERPARTS = {
    "roc_auc_ovo": "roc_auc",
    "gini": "roc_auc_macro",
    "ks": "roc_auc_macro",
    "calibration_slope": "ece",
    "calibration_intercept": "ece",
    "observed_expected": "ece",
}
LISTED_CLASSES = 6


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What the data shows a review to be."""

    task: Task
    classes: Sequence[str]
    may_abstain: bool


def of_positive(spec: Spec, task: Task) -> set[int]:
    """The positions of the gates that judge the class, among several, that `positive` names."""
    if task is Task.BINARY or spec.positive is None:
        return set()
    return {
        position
        for position, gate in enumerate(spec.gates)
        if _needs_one_class(gate) and _has_class_figure(gate, spec)
    }


def refuse_hopeless(loaded: LoadedSpec, setting: Setting) -> None:
    """A gate that no data of these classes could pass is a mistake in the spec, not a failure."""
    problems = [
        f"{loaded.where('gates', position, 'metric')}: {problem}"
        for position, gate in enumerate(loaded.spec.gates)
        if gate.metric and (problem := _problem(gate, loaded.spec, setting))
    ]
    if problems:
        raise SpecError("\n".join(problems))


def _needs_one_class(gate: Gate) -> bool:
    metric = METRICS.get(str(gate.metric))
    return bool(metric and metric.binary and not metric.multiclass)


def _has_class_figure(gate: Gate, spec: Spec) -> bool:
    of_labels = isinstance(METRICS[str(gate.metric)].binary, OfCounts)
    if gate.at == "test" or spec.deployment.prevalence is None:
        return of_labels or gate.metric in RANKED_BY_CLASS
    is_mixed = isinstance(spec.deployment.prevalence, dict) or gate.label is not None
    if is_mixed and not spec.is_multilabel:
        return gate.metric in OF_OWN_CASES
    return of_labels


def _can_be_projected(metric_id: str, form: Form) -> bool:
    unmoved = isinstance(form, OfRanking) and metric_id != "average_precision"
    return unmoved or isinstance(form, OfCounts | OfMargins | OfCases | OfAnswers)


def nearest_metric(metric: Metric) -> str:
    """What to write in its place, for the kind of task that lacks it."""
    average = f"{metric.id}_macro" if metric.averaged else None
    return metric.average_of or average or COUNTERPARTS.get(metric.id, "balanced_accuracy")


def of_another_kind(metric: Metric, setting: Setting) -> str:
    """Says so if the metric needs another task, or something else that the spec must state."""
    if metric.id == "coverage":
        needs = (
            "`coverage` needs a model that may give no answer. Add `no_answer` or `abstain_below`."
        )
        return "" if setting.may_abstain else needs
    is_of_one_class = metric.binary and not metric.multiclass
    if metric.form(setting.task) or is_of_one_class:
        return ""
    if not metric.multiclass:
        return f"`{metric.id}` needs `task: {Task.ORDINAL if metric.ordinal else Task.MULTILABEL}`."
    if setting.task is Task.MULTILABEL:
        others = (
            "`subset_accuracy` or `hamming_loss`"
            if metric.id == "accuracy"
            else "`f1_micro` or `f1_macro`"
        )
        return f"`{metric.id}` needs one label a case. Write {others}."
    return ""


def _problem(gate: Gate, spec: Spec, setting: Setting) -> str | None:
    if gate.metric not in METRICS:
        return _of_other_figure(gate, spec, setting)
    return (
        _of_class(gate, spec, setting) or _of_task(gate, spec, setting) or _of_change(gate, setting)
    )


def _of_other_figure(gate: Gate, spec: Spec, setting: Setting) -> str | None:
    """For `psi`, `impact_ratio` and `cost`."""
    stated = {
        "class": gate.label is not None,
        "slice": gate.slice and gate.metric != IMPACT_RATIO,
        "at": gate.at != "test" and gate.metric == PSI,
        "against": gate.against and gate.metric == PSI,
    }
    if key := next((key for key, is_stated in stated.items() if is_stated), None):
        return f"a gate on `{gate.metric}` takes no `{key}`. Remove it."
    if gate.metric == COST:
        return None if spec.deployment.costs else "no costs are stated. Add `deployment.costs`."
    if gate.metric == IMPACT_RATIO:
        if gate.slice is None:
            return "an impact ratio is between groups. Add `slice`, with one of `slices`."
        if setting.task is not Task.BINARY and spec.favourable is None:
            return "with several classes, an impact ratio is of one of them. Add `favourable`."
        return None
    for name, model in zip(spec.model_names, spec.models, strict=True):
        if gate.model in (None, name) and not (model.samples or model.reference_file):
            return (
                f"`psi` needs other cases to set the scores against, and {shown(name)} has none. "
                "Give it `samples` or a `reference_file`, or name another `model`."
            )
    return None


def _of_class(gate: Gate, spec: Spec, setting: Setting) -> str | None:
    metric = METRICS[str(gate.metric)]
    if gate.label is None:
        return None
    if (
        metric.multiclass
        or not metric.binary
        or not (metric.is_of_labels or metric.id in RANKED_BY_CLASS)
    ):
        own = metric.average_of or "recall"
        return f"`{metric.id}` is of all classes together. Remove `class`, or write `{own}`."
    if setting.task is Task.BINARY and not metric.is_of_labels:
        return f"with two classes, `{metric.id}` is of the positive one. Remove `class`."
    return None


def _of_change(gate: Gate, setting: Setting) -> str | None:
    metric = METRICS[str(gate.metric)]
    if gate.against and metric.better not in ("higher", "lower"):
        return (
            f"neither more nor less of `{metric.id}` is better, so it cannot be worse by some "
            "amount. Limit its level with `min` and `max`."
        )
    is_of_a_class = gate.label is not None or (
        setting.task is not Task.BINARY and _needs_one_class(gate)
    )
    if gate.against != "previous" or not is_of_a_class:
        return None
    if gate.slice or gate.at != "test":
        return (
            "a stored review has a class's figures only as tested, and not by group. "
            "Remove `slice` and `at`."
        )
    if metric.id not in STORED_BY_CLASS:
        stored = listing(STORED_BY_CLASS, 8)
        return f"a stored review has only {stored} for each class. Write one of them."
    return None


def _of_task(gate: Gate, spec: Spec, setting: Setting) -> str | None:
    metric, task, classes = METRICS[str(gate.metric)], setting.task, setting.classes
    if problem := of_another_kind(metric, setting):
        return problem
    is_projected = gate.at == "deployment" and spec.deployment.prevalence is not None
    if (form := metric.form(task)) is not None:
        if is_projected and (task is Task.MULTILABEL or not _can_be_projected(metric.id, form)):
            return f"`{metric.id}` cannot be projected to another prevalence. Remove `at`."
        return None
    there_are = f"there are {len(classes):,}: {listing(classes, LISTED_CLASSES)}"
    other = nearest_metric(metric)
    if task is Task.BINARY:
        return f"`{metric.id}` needs three or more classes, and {there_are}. Write `{other}`."
    if _has_class_figure(gate, spec):
        if spec.positive is not None or gate.label is not None:
            return None
        return (
            f"`{metric.id}` is of one class, and {there_are}. Write `{other}`, or name the class "
            "to judge under `positive`. A gate also takes `class`."
        )
    if is_projected:
        projected = other if isinstance(metric.binary, OfCounts) else "balanced_accuracy"
        return (
            f"`{metric.id}` cannot be projected to this deployment with several classes, and "
            f"{there_are}. Write `{projected}`."
        )
    return f"`{metric.id}` needs two classes, and {there_are}. Write `{other}`."
