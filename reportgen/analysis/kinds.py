"""The kind of Evaluation that each kind of task has."""

from reportgen.analysis.evaluation import BinaryEvaluation, Evaluation, MulticlassEvaluation
from reportgen.analysis.multilabel import MultilabelEvaluation
from reportgen.analysis.ordinal import OrdinalEvaluation
from reportgen.data.sample import Dataset
from reportgen.results import Task
from reportgen.stats.intervals import Level

KINDS: dict[Task, type[Evaluation]] = {
    Task.BINARY: BinaryEvaluation,
    Task.MULTICLASS: MulticlassEvaluation,
    Task.ORDINAL: OrdinalEvaluation,
    Task.MULTILABEL: MultilabelEvaluation,
}


def evaluated(data: Dataset, level: Level) -> dict[str, Evaluation]:
    """Each model, on the cases that it answers."""
    kind, classes = KINDS[data.task], len(data.classes)
    return {name: kind(sample=s, classes=classes, level=level) for name, s in data.samples.items()}
