"""A sample's metrics, with each reduction of its rows made once and only when needed.

Each kind of task has its own kind of Evaluation. Other modules ask it, and need not know which.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from reportgen.analysis.contrasts import ClassCases
from reportgen.data.sample import Sample
from reportgen.metrics import HEADLINE, METRICS, computed_from, counts, margins, ranking
from reportgen.metrics.base import (
    OfClassScores,
    OfCounts,
    OfEachRanking,
    OfMargins,
    OfProbabilities,
    OfRanking,
)
from reportgen.results import Alternative, Counts, Estimate, Metrics, Skill, Task
from reportgen.stats import intervals, significance
from reportgen.stats.arrays import Array, combine, ratio, series, tally
from reportgen.stats.class_scores import ClassScores
from reportgen.stats.confusion import ClassTables, Confusion
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level
from reportgen.stats.linearised import Linearised
from reportgen.stats.probabilities import Probabilities
from reportgen.stats.ranking import Ranking
from reportgen.stats.scores import Scores
from reportgen.stats.strays import stray_classes
from reportgen.stats.two_by_two import Cells, Rate, TwoByTwo

PER_CLASS = ("precision", "recall", "specificity", "npv", "f1", "prevalence")
SKILL_CONFIDENCE = 0.95  # whether a model beats guessing does not turn on the report's level
OF_AN_ALTERNATIVE = ("accuracy", "balanced_accuracy", "precision", "recall")


def _rounded_chance(chance: float) -> float:
    """To two significant figures of its distance from 0 or 1, whichever is nearer."""
    return float(f"{chance:.2g}") if chance <= 0.5 else round(1 - float(f"{1 - chance:.2g}"), 12)


@dataclass(frozen=True, kw_only=True)
class Evaluation(ABC):
    task: ClassVar[Task]
    auc_id: ClassVar[str]
    sample: Sample
    classes: int
    level: Level
    compared: tuple[str, ...] = ()  # the metrics to compare models on, if not the usual ones

    @staticmethod
    def of(sample: Sample, classes: int, level: Level) -> "Evaluation":
        kinds = {Task.BINARY: BinaryEvaluation, Task.MULTICLASS: MulticlassEvaluation}
        return kinds[Task.of(classes)](sample=sample, classes=classes, level=level)

    def on(self, sample: Sample) -> Self:
        """The same task and level, on other cases."""
        return replace(self, sample=sample)

    def of_rows(self, rows: Array) -> Self:
        return self.on(self.sample.outcomes(rows))

    def without(self, unwanted: Array) -> Self:
        """The rows that a mask does not select, with their features."""
        if not unwanted.any():
            return self
        rows = np.flatnonzero(~unwanted)
        features = {name: feature[rows] for name, feature in self.sample.features.items()}
        return self.on(replace(self.sample.outcomes(rows), features=features))

    @abstractmethod
    def metrics(self, only: Collection[str] | None = None) -> Metrics:
        """Every metric that the sample allows, or just those among `only`."""

    @abstractmethod
    def at_mix(self, shares: Array) -> Metrics:
        """The metrics that can be projected to another class mix."""

    @abstractmethod
    def values_of(self, metric: str, cells: Cells) -> Any:
        """A metric of labels from each class's cells, along their last axis; None for any other."""

    @abstractmethod
    def rate(self, metric: str) -> Rate | None:
        """The metric as a proportion of some cases, if it is one."""

    @abstractmethod
    def ranking_of(self, target: int) -> Ranking | None:
        """How the scores order one class against the rest."""

    @property
    @abstractmethod
    def probabilities(self) -> Probabilities | None:
        """The probabilities that calibration is judged on."""

    @property
    @abstractmethod
    def auc_influence(self) -> Array:
        """Each row's influence on the headline ROC AUC."""

    @abstractmethod
    def _informedness(self, level: Level) -> tuple[float, float, float]:
        """Its value and its interval, without stray classes."""

    @abstractmethod
    def _against_averages(self) -> tuple[Array, float | None] | None:
        """The predictions of the `Alternative`, and its threshold. It needs probabilities."""

    @abstractmethod
    def _baseline_of_scores(self) -> dict[str, float]:
        """The metrics of scores that only know the class sizes."""

    @property
    def ranking(self) -> Ranking | None:
        """The order of the cases by one score, which only two classes have."""
        return None

    @cached_property
    def confusion(self) -> Confusion:
        sample = self.sample
        return Confusion.of(sample.truth, sample.predicted, self.classes, sample.design)

    @property
    def tables(self) -> ClassTables:
        return self.confusion

    def linearised(self, metric: str) -> Linearised | None:
        """A metric that is made case by case, with each row's influence on it."""
        return None

    @property
    def losses(self) -> Array:
        """How far wrong each row is."""
        return np.asarray(~self.sample.is_right)

    def class_cases(self) -> dict[str, ClassCases]:
        """For each rate that a group is held to, its cases and hits by class."""
        cells = self.confusion.cells
        scale = self.accuracy.cases / cells.positives.sum()
        found = ClassCases(
            rows=self.confusion.class_rows,
            mass=cells.positives,
            cases=cells.positives * scale,
            right=cells.tp * scale,
        )
        return {"accuracy": found}

    @cached_property
    def headline(self) -> Metrics:
        return self.metrics(self.compared or HEADLINE[self.task])

    @cached_property
    def strays(self) -> Array:
        """Whether each class is too small to count as the others' equal."""
        confusion, design = self.confusion, self.sample.design
        cases = confusion.class_rows if design.cluster is None else np.array(self.subjects)
        return stray_classes(cases, confusion.cells.positives)

    @property
    def judged_classes(self) -> Array:
        """The classes that occur and are no strays."""
        return np.flatnonzero((self.tables.class_rows > 0) & ~self.strays)

    @cached_property
    def without_strays(self) -> Self:
        return self.without(self.strays[self.sample.truth]) if self.strays.any() else self

    @property
    def accuracy(self) -> Rate:
        return self.confusion.correctness().rate("tp", "tp fn")

    def of_class(self, target: int) -> Metrics:
        """One class's metrics against the rest."""
        table = self.tables.against_rest(target)
        return counts.estimate((METRICS[i] for i in PER_CLASS), table, self.level)

    def counts(self, target: int) -> Counts:
        tp, fn, fp, tn = map(int, self.tables.against_rest(target).rows)
        return Counts(tp=tp, fn=fn, fp=fp, tn=tn)

    def effective_cases(self, target: int) -> float:
        """How many independent cases of the class there are."""
        return self.tables.against_rest(target).rate("tp", "tp fn").cases

    @cached_property
    def subjects(self) -> list[int]:
        """For each class, the number of clusters in which it occurs."""
        design = self.sample.design
        assert design.cluster is not None
        pairs = np.unique(combine(design.cluster, design.clusters, self.sample.truth, self.classes))
        return [int(count) for count in tally(pairs % self.classes, self.classes)]

    def value_of(self, metric: str) -> float | None:
        """A metric of labels without its interval; None for any other."""
        if found := self.linearised(metric):
            return found.value
        value = self.values_of(metric, self.tables.cells)
        return None if value is None else float(value)

    def _without_a_model(self, always: int | None) -> Sample:
        sizes = self.confusion.cells.positives
        present = np.flatnonzero(sizes)
        predicted = np.full(len(present), sizes.argmax() if always is None else always)
        return Sample(truth=present, predicted=predicted, design=Design(count=sizes[present]))

    def baseline(self, also: Collection[str] = (), *, always: int | None = None) -> Metrics:
        """What always naming one class would score, by default the most common."""
        naive, known = self.on(self._without_a_model(always)), self._baseline_of_scores()
        wanted = [*(self.compared or HEADLINE[self.task]), *also]
        values = {i: known[i] if i in known else naive.value_of(i) for i in wanted}
        undefined = Estimate.undefined("it never names the other class")
        return {
            i: undefined if np.isnan(value) else Estimate.exactly(value, "on this test set")
            for i, value in values.items()
            if value is not None
        }

    def skill(self) -> Skill:
        level = replace(self.level, confidence=SKILL_CONFIDENCE)
        value, low, high = self._informedness(level)
        judged = self.without_strays if self.task is Task.MULTICLASS else self
        at_level = judged if level == self.level else replace(judged, level=level)
        return Skill(
            value=value,
            low=low,
            high=high,
            roc_auc=at_level.metrics([self.auc_id]).get(self.auc_id),
            alternative=judged.alternative() if self.sample.threshold_assumed else None,
        )

    def alternative(self) -> Alternative | None:
        if (found := self._against_averages()) is None:
            return None
        predicted, threshold = found
        other = self.on(replace(self.sample, predicted=predicted))
        cells = other.confusion.cells
        return Alternative(
            threshold=threshold,
            metrics=other.metrics(OF_AN_ALTERNATIVE),
            recalls=series(ratio(cells.tp, cells.positives)),
        )

    def majority_p_value(self) -> float:
        """The exact one-sided test that accuracy beats the majority baseline."""
        right, sizes = self.accuracy, self.confusion.cells.positives
        baseline = float(ratio(sizes.max(), sizes.sum()))
        return significance.at_least(right.hits, right.cases, baseline)


class BinaryEvaluation(Evaluation):
    """Two classes, of which the second is the positive one."""

    task = Task.BINARY
    auc_id = "roc_auc"

    @cached_property
    def table(self) -> TwoByTwo:
        return self.confusion.against_rest(1)

    @cached_property
    def scores(self) -> Scores | None:
        if self.sample.score is None:
            return None
        return Scores.of(self.sample.truth == 1, self.sample.score, self.sample.design)

    @cached_property
    def ranking(self) -> Ranking | None:
        return Ranking.of(self.scores) if self.scores and self.scores.both_classes else None

    def ranking_of(self, target: int) -> Ranking | None:
        return self.ranking

    @cached_property
    def probabilities(self) -> Probabilities | None:
        if self.sample.score_type == "rank" or self.scores is None:
            return None
        return Probabilities(scores=self.scores, logits=self.sample.score_type == "logit")

    def metrics(self, only: Collection[str] | None = None) -> Metrics:
        found = counts.estimate(computed_from(OfCounts, self.task, only), self.table, self.level)
        for metric in (m for m in METRICS.values() if only is None or m.id in only):
            match metric.binary:
                case OfRanking(estimate=estimate) if self.ranking:
                    found[metric.id] = estimate(self.ranking, self.level)
                case OfRanking() if self.scores:
                    found[metric.id] = ranking.without_both_classes(self.scores.positive.total)
                case OfProbabilities(estimate=estimate) if self.probabilities:
                    found[metric.id] = estimate(self.probabilities, self.level)
        return found

    def at_mix(self, shares: Array) -> Metrics:
        of_labels = computed_from(OfCounts, self.task)
        found = counts.estimate(of_labels, self.table, self.level, prevalence=float(shares[1]))
        # Of the metrics of ranking, only average precision depends on the class mix.
        unmoved = {metric.id for metric in computed_from(OfRanking, self.task)}
        return found | self.metrics(unmoved - {"average_precision"})

    def values_of(self, metric: str, cells: Cells) -> Any:
        if not isinstance(form := METRICS[metric].binary, OfCounts):
            return None
        tp, fn = cells.tp, cells.fn
        return form.compute(Cells(tp=tp[..., 1], fn=fn[..., 1], fp=fn[..., 0], tn=tp[..., 0]))

    def rate(self, metric: str) -> Rate | None:
        form = METRICS[metric].binary
        return self.table.rate(*form.share) if isinstance(form, OfCounts) and form.share else None

    @cached_property
    def auc_influence(self) -> Array:
        steps = self.ranking
        assert steps
        influence = steps.auc.influence
        if self.sample.design.cluster is None:
            # DeLong's variance divides by n - 1 within each class.
            influence = influence * np.sqrt(steps.sizes / np.maximum(steps.sizes - 1, 1))[:, None]
        return np.asarray(influence.ravel()[steps.locate(steps.scores.outcome, steps.scores.score)])

    def _informedness(self, level: Level) -> tuple[float, float, float]:
        found, alarms = self.table.rate("tp", "tp fn"), self.table.rate("fp", "fp tn")
        if not (found.cases and alarms.cases):
            return np.nan, np.nan, np.nan
        found_range = intervals.proportion(found.hits, found.cases, level)
        alarm_range = intervals.proportion(alarms.hits, alarms.cases, level)
        low, high = intervals.difference(found.value, found_range, alarms.value, alarm_range)
        # Newcombe's interval is too eager with a handful of flags; Fisher's test is not.
        p_value = significance.fisher_lower(alarms.hits, alarms.cases, found.hits, found.cases)
        if low > 0 and p_value > 2 * level.tail:
            low = 0.0
        return found.value - alarms.value, low, high

    def _against_averages(self) -> tuple[Array, float | None] | None:
        if not (self.ranking and (p := self.probabilities)):
            return None
        _, _, _, average = p.losses[0]
        threshold = (
            round(float(p.score_of(average)), 1) if p.logits else float(_rounded_chance(average))
        )
        return (p.scores.score >= threshold).view(np.uint8), threshold

    def _baseline_of_scores(self) -> dict[str, float]:
        cells = self.table.cells
        share = float(cells.positives / cells.total)
        return {"roc_auc": 0.5, "average_precision": share, "gini": 0, "ks": 0, "brier_skill": 0}


class MulticlassEvaluation(Evaluation):
    """Three or more classes in no order."""

    task = Task.MULTICLASS
    auc_id = "roc_auc_macro"

    @cached_property
    def class_scores(self) -> ClassScores | None:
        sample = self.sample
        if sample.score is None:
            return None
        return ClassScores(
            truth=sample.truth, scores=sample.score, design=sample.design, level=self.level
        )

    def ranking_of(self, target: int) -> Ranking | None:
        return self.class_scores.against_rest(target) if self.class_scores else None

    @cached_property
    def probabilities(self) -> Probabilities | None:
        sample = self.sample
        if sample.confidence is not None:
            right = sample.predicted == sample.truth
            return Probabilities(scores=Scores.of(right, sample.confidence, sample.design))
        if sample.score_type == "rank" or self.class_scores is None:
            return None
        return self.class_scores.top_label

    def metrics(self, only: Collection[str] | None = None) -> Metrics:
        of_labels = computed_from(OfMargins, self.task, only)
        found = margins.estimate(of_labels, self.confusion, self.level)
        for metric in (m for m in METRICS.values() if only is None or m.id in only):
            match metric.multiclass:
                case OfEachRanking() as ranks if self.class_scores:
                    found[metric.id] = ranks.estimate(self.class_scores)
                case OfClassScores() as form if self.class_scores:
                    if not form.needs_probabilities or self.probabilities:
                        found[metric.id] = form.estimate(self.class_scores, self.level)
                case OfProbabilities(estimate=estimate) if self.probabilities:
                    found[metric.id] = estimate(self.probabilities, self.level)
        return found

    def at_mix(self, shares: Array) -> Metrics:
        of_labels = computed_from(OfMargins, self.task)
        return margins.estimate(of_labels, self.confusion, self.level, shares=shares)

    def of_class(self, target: int) -> Metrics:
        ranked = ranking.each_class(self.class_scores, target) if self.class_scores else {}
        return super().of_class(target) | ranked

    def values_of(self, metric: str, cells: Cells) -> Any:
        form = METRICS[metric].multiclass
        return form.compute(cells) if isinstance(form, OfMargins) else None

    def rate(self, metric: str) -> Rate | None:
        return self.accuracy if metric == "accuracy" else None

    @property
    def auc_influence(self) -> Array:
        assert self.class_scores
        return self.class_scores.by_class.auc["macro"].influence

    def _informedness(self, level: Level) -> tuple[float, float, float]:
        confusion = self.without_strays.confusion
        (found,) = margins.estimate([METRICS["informedness"]], confusion, level).values()
        return found.value, found.low, found.high

    def _against_averages(self) -> tuple[Array, float | None] | None:
        sample = self.sample
        if sample.score is None or sample.score_type == "rank":
            return None
        averages = np.average(sample.score, axis=0, weights=sample.design.mass)
        best, predicted = np.full(len(sample), -1.0), np.zeros_like(sample.predicted)
        for target in self.judged_classes:  # a column at a time, to spare the memory
            lift = sample.score[:, target] / (_rounded_chance(averages[target]) or 1)
            predicted[lift > best] = target
            np.maximum(best, lift, out=best)
        return predicted, None

    def _baseline_of_scores(self) -> dict[str, float]:
        sizes = self.confusion.cells.positives
        guessing = dict.fromkeys(("roc_auc_macro", "roc_auc_weighted", "roc_auc_ovo"), 0.5)
        top_two = np.sort(sizes)[-2:].sum() / sizes.sum()
        return guessing | {"top_2_accuracy": top_two, "brier_skill": 0}
