"""What gates ask of the one class, among several, that `positive` names."""

from collections.abc import Collection

from reportgen.analysis import population
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.slices import crossed
from reportgen.data.sample import Dataset
from reportgen.metrics import computed_from, counts
from reportgen.metrics.base import OfCounts
from reportgen.results import Followed, Metrics, Task
from reportgen.spec.model import Spec, slicing
from reportgen.stats.intervals import Level


def followed(data: Dataset, spec: Spec, wanted: Collection[str]) -> dict[str, Followed]:
    """For each model, the class's `wanted` metrics against the rest, wherever a gate looks."""
    if not wanted or (target := data.target) is None:
        return {}
    level = Level(confidence=spec.confidence, seed=spec.seed)
    gates = [gate for gate in spec.gates if gate.metric in wanted]
    gated = {frozenset(slicing(gate.slice)) for gate in gates if gate.slice}
    of_labels = computed_from(OfCounts, Task.BINARY, wanted)

    def measured(evaluation: Evaluation) -> Metrics:
        """A figure that the report shows is taken as it stands there."""
        table = evaluation.confusion.against_rest(target)
        return counts.estimate(of_labels, table, level) | evaluation.of_class(target)

    def at_deployment(evaluation: Evaluation) -> Metrics:
        deployed = population.reweighted(evaluation, data.population)
        if data.class_shares is None:
            return {} if deployed is evaluation else measured(deployed)
        table, share = deployed.confusion.against_rest(target), float(data.class_shares[target])
        return counts.estimate(of_labels, table, level, prevalence=share)

    found = {}
    for name, sample in data.samples.items():
        evaluation = Evaluation.of(sample, len(data.classes), level)
        found[name] = Followed(
            target=data.classes[target],
            metrics=measured(evaluation),
            at_deployment=at_deployment(evaluation),
            slices={
                frozenset(by.items()): measured(evaluation.of_rows(rows))
                for columns in data.slicings
                if frozenset(columns) in gated and set(columns) <= sample.slices.keys()
                for by, rows in crossed(sample, columns)
            },
        )
    return found
