"""What a gate's metric is of, given the classes: the whole model, one class, or nothing."""

from collections.abc import Sequence

from reportgen.errors import SpecError, listing
from reportgen.metrics import METRICS
from reportgen.metrics.base import Form, Metric, OfCounts, OfMargins, OfRanking
from reportgen.results import Task
from reportgen.spec.load import LoadedSpec
from reportgen.spec.model import Gate, Spec

RANKED_BY_CLASS = ("roc_auc", "average_precision")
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


def of_one_class(spec: Spec, classes: Sequence[str]) -> set[str]:
    """The gated metrics that are judged for the class that `positive` names."""
    if Task.of(len(classes)) is Task.BINARY or spec.positive is None:
        return set()
    return {
        str(gate.metric)
        for gate in spec.gates
        if needs_one_class(gate) and _has_class_figure(gate, spec)
    }


def refuse_hopeless(loaded: LoadedSpec, classes: Sequence[str]) -> None:
    """A gate that no data of these classes could pass is a mistake in the spec, not a failure."""
    problems = [
        f"{loaded.where('gates', position, 'metric')}: {problem}"
        for position, gate in enumerate(loaded.spec.gates)
        if gate.metric and (problem := _problem(gate, loaded.spec, classes))
    ]
    if problems:
        raise SpecError("\n".join(problems))


def needs_one_class(gate: Gate) -> bool:
    return gate.metric is not None and METRICS[gate.metric].form(Task.MULTICLASS) is None


def _has_class_figure(gate: Gate, spec: Spec) -> bool:
    of_labels = isinstance(METRICS[str(gate.metric)].binary, OfCounts)
    if gate.at == "test" or spec.deployment.prevalence is None:
        return of_labels or gate.metric in RANKED_BY_CLASS
    if isinstance(spec.deployment.prevalence, dict):
        return gate.metric in OF_OWN_CASES
    return of_labels


def _can_be_projected(metric_id: str, form: Form) -> bool:
    unmoved = isinstance(form, OfRanking) and metric_id != "average_precision"
    return unmoved or isinstance(form, OfCounts | OfMargins)


def nearest_metric(metric: Metric) -> str:
    """What to write in its place, for the kind of task that lacks it."""
    average = f"{metric.id}_macro" if metric.averaged else None
    return metric.average_of or average or COUNTERPARTS.get(metric.id, "balanced_accuracy")


def _problem(gate: Gate, spec: Spec, classes: Sequence[str]) -> str | None:
    metric, task = METRICS[str(gate.metric)], Task.of(len(classes))
    is_projected = gate.at == "deployment" and spec.deployment.prevalence is not None
    if (form := metric.form(task)) is not None:
        if is_projected and not _can_be_projected(metric.id, form):
            return f"`{metric.id}` cannot be projected to another prevalence. Remove `at`."
        return None
    there_are = f"there are {len(classes):,}: {listing(classes, LISTED_CLASSES)}"
    other = nearest_metric(metric)
    if task is Task.BINARY:
        return f"`{metric.id}` needs three or more classes, and {there_are}. Write `{other}`."
    if _has_class_figure(gate, spec):
        if spec.positive is not None:
            return None
        return (
            f"`{metric.id}` is of one class, and {there_are}. Write `{other}`, or name the class "
            "to judge under `positive`."
        )
    if is_projected:
        projected = other if isinstance(metric.binary, OfCounts) else "balanced_accuracy"
        return (
            f"`{metric.id}` cannot be projected to this deployment with several classes, and "
            f"{there_are}. Write `{projected}`."
        )
    return f"`{metric.id}` needs two classes, and {there_are}. Write `{other}`."
