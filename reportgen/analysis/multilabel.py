"""The evaluation of several labels a case. Each label stands where a class does elsewhere."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.analysis.contrasts import ClassCases
from reportgen.analysis.evaluation import Evaluation
from reportgen.data.sample import Sample
from reportgen.metrics import METRICS, by_case, computed_from, ranking
from reportgen.metrics.base import OfCases, OfEachRanking
from reportgen.results import Estimate, Metrics, Tagging, Task
from reportgen.stats import bits, significance
from reportgen.stats.arrays import Array
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Level
from reportgen.stats.label_scores import LabelScores
from reportgen.stats.linearised import Linearised
from reportgen.stats.ranking import Ranking
from reportgen.stats.tags import Tags
from reportgen.stats.two_by_two import Cells, Rate


class MultilabelEvaluation(Evaluation):
    task = Task.MULTILABEL
    auc_id = "roc_auc_macro"

    @cached_property
    def tables(self) -> Tags:
        sample = self.sample
        return Tags(
            truth=sample.truth,
            predicted=sample.predicted,
            labels=self.classes,
            design=sample.design,
            level=self.level,
        )

    @cached_property
    def class_scores(self) -> LabelScores | None:
        sample = self.sample
        if sample.label_scores is None:
            return None
        return LabelScores(
            truth=sample.truth, scores=sample.label_scores, design=sample.design, level=self.level
        )

    @cached_property
    def strays(self) -> Array:
        """A long tail of rare labels is usual, so none is set aside."""
        return np.zeros(self.classes, bool)

    @property
    def accuracy(self) -> Rate:
        """Of the whole set of labels."""
        right = self.sample.is_right.view(np.uint8)
        table = Confusion.of(np.ones_like(right), right, 2, self.sample.design).against_rest(1)
        return table.rate("tp", "tp fn")

    @cached_property
    def subjects(self) -> list[int]:
        cluster, truth = self.sample.design.cluster, self.sample.truth
        assert cluster is not None
        together = bits.empty(self.sample.design.clusters, self.classes)
        np.bitwise_or.at(together, cluster, truth)
        return [int(count) for count in bits.by_label(together, self.classes, None)]

    @property
    def losses(self) -> Array:
        return np.asarray(self.tables.by_row[1:].sum(axis=0))

    def metrics(self, only: Collection[str] | None = None) -> Metrics:
        found = by_case.estimate(computed_from(OfCases, self.task, only), self.tables, self.task)
        for metric in computed_from(OfEachRanking, self.task, only):
            if isinstance(metric.multilabel, OfEachRanking) and self.class_scores:
                found[metric.id] = metric.multilabel.estimate(self.class_scores)
        return found

    def linearised(self, metric: str) -> Linearised | None:
        form = METRICS[metric].multilabel
        return form.compute(self.tables) if isinstance(form, OfCases) else None

    def value_of(self, metric: str) -> float | None:
        found = self.metrics([metric]).get(metric)
        return found.value if found else None

    def of_class(self, target: int) -> Metrics:
        ranked = ranking.each_class(self.class_scores, target) if self.class_scores else {}
        return super().of_class(target) | ranked

    def one_label(self, target: int) -> Sample:
        sample = self.sample
        return replace(
            sample,
            truth=bits.has(sample.truth, target),
            predicted=bits.has(sample.predicted, target),
            score=sample.label_scores.of(target) if sample.label_scores else None,
            label_scores=None,
        )

    def class_cases(self) -> dict[str, ClassCases]:
        tags, cells = self.tables, self.tables.cells
        among = {
            "recall": (tags.class_rows, cells.positives),
            "precision": (tags.flagged_rows, cells.tp + cells.fp),
        }
        found = {}
        for metric, (rows, mass) in among.items():
            blend = METRICS[metric].blend
            assert blend
            worth = tags.worth(blend)
            found[f"{metric}_micro"] = ClassCases(
                rows=rows, mass=mass, cases=mass * worth, right=cells.tp * worth
            )
        return found

    def tagging(self) -> Tagging:
        sample, cells = self.sample, self.tables.cells
        total = sample.design.total(np.ones(len(sample)))
        return Tagging(
            wrong_cases=sample.design.cases(~sample.is_right),
            true_labels=float(cells.positives.sum() / total),
            given_labels=float((cells.tp + cells.fp).sum() / total),
            untagged=sample.design.cases(bits.sizes(sample.truth) == 0),
            thresholds=sample.label_thresholds,
        )

    def baseline(self, also: Collection[str] = (), *, always: int | None = None) -> Metrics:
        """What giving no label at all would score."""
        never = Estimate.undefined("it never gives a label")
        return {i: e if e.defined else never for i, e in super().baseline(also).items()}

    def _without_a_model(self, always: int | None) -> Sample:
        truth = self.sample.truth
        return Sample(truth=truth, predicted=np.zeros_like(truth), design=self.sample.design)

    def _baseline_of_scores(self) -> dict[str, float]:
        return dict.fromkeys(("roc_auc_macro", "roc_auc_weighted"), 0.5)

    def majority_p_value(self) -> float:
        """That it gets more sets of labels right than giving none would."""
        sample, right = self.sample, self.accuracy
        untagged = sample.design.total((~sample.truth.any(axis=1)).astype(float))
        return significance.at_least(
            right.hits, right.cases, untagged / sample.design.total(np.ones(len(sample)))
        )

    def _informedness(self, level: Level) -> tuple[float, float, float]:
        found = (
            self.tables if level == self.level else replace(self.tables, level=level)
        ).informedness()
        return (found.value, *found.interval) if found else (math.nan, math.nan, math.nan)

    def ranking_of(self, target: int) -> Ranking | None:
        return self.class_scores.against_rest(target) if self.class_scores else None

    @property
    def auc_influence(self) -> Array:
        assert self.class_scores
        return self.class_scores.by_class.auc["macro"].influence

    # What follows needs one label a case.

    def at_mix(self, shares: Array) -> Metrics:
        return {}

    def values_of(self, metric: str, cells: Cells) -> None:
        return None

    def rate(self, metric: str) -> None:
        return None

    @property
    def probabilities(self) -> None:
        return None

    def _against_averages(self) -> None:
        return None
