"""A challenger against the champion: overall, in each class and in each group."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from reportgen.analysis import runs
from reportgen.analysis.comparison import differences_on
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.paired import Side
from reportgen.analysis.pairing import pair
from reportgen.analysis.recast import Evaluations, against_the_rest
from reportgen.analysis.runs import Runs
from reportgen.analysis.slices import crossed
from reportgen.data.sample import Sample
from reportgen.results import Analysis, Estimate, ModelChange, Movement, Pairing, Task
from reportgen.stats.arrays import Array, groups

# These rest only on the cases that are of a class or are given it, which are few of all the rows.
OF_OWN_ROWS = ("recall", "precision", "f1")
COMPLEMENTS = {
    "fnr": "recall",
    "fpr": "specificity",
    "fdr": "precision",
    "false_omission_rate": "npv",
}
OF_A_GROUP = {
    Task.MULTICLASS: ["accuracy"],
    Task.ORDINAL: ["accuracy", "within_one"],
    Task.MULTILABEL: ["f1_micro"],
}
NO_ROWS = np.zeros(0, int)
UNAVAILABLE = "this metric is not available for both models"


@dataclass(frozen=True, kw_only=True)
class Rivals:
    """Two models on the cases that they share, in step; or on their own, if they share none."""

    pairing: Pairing
    challenger: Evaluation
    champion: Evaluation
    split: Runs | None
    whole: tuple[Sample, Sample]  # all the challenger's cases, and all the champion's

    @classmethod
    def of(cls, models: Evaluations, *, challenger: str, champion: str) -> "Rivals":
        a, b = models[challenger], models[champion]
        found = pair((challenger, champion), a.sample, b.sample, a.classes)
        whole = a.sample, b.sample
        if not found.pairing.by:
            return cls(pairing=found.pairing, challenger=a, champion=b, split=None, whole=whole)
        split = runs.shared(a.sample, b.sample, found.rows)
        slices = b.sample.slices | a.sample.slices  # one file's columns can group the cases of both
        if found.rows:
            own, other = found.rows
            slices = {n: f[own if n in a.sample.slices else other] for n, f in slices.items()}
            a, b = a.of_rows(own), b.of_rows(other)
        a, b = (side.on(replace(side.sample, slices=slices)) for side in (a, b))
        return cls(pairing=found.pairing, challenger=a, champion=b, split=split, whole=whole)

    def _among(self, own: Array, other: Array) -> "Rivals":
        return replace(
            self,
            challenger=self.challenger.of_rows(own),
            champion=self.champion.of_rows(other),
            split=self.split and self.split.take(own),
        )

    def in_groups(self, columns: tuple[str, ...]) -> Iterator[tuple[dict[str, str], "Rivals"]]:
        """Each group that both models were tested on."""
        samples = self.challenger.sample, self.champion.sample
        others = {tuple(by.values()): rows for by, rows in crossed(samples[1], columns)}
        for by, rows in crossed(samples[0], columns):
            if (other := others.get(tuple(by.values()))) is not None:
                yield by, self._among(rows, other)

    def groups_left_out(self, columns: tuple[str, ...]) -> list[dict[str, str]]:
        """The groups that either model was tested on, and in which the two cannot be compared."""
        if self.pairing.by and self.pairing.same_test_set:
            return []

        def groups_of(sample: Sample) -> dict[tuple[str, ...], dict[str, str]]:
            return {tuple(by.values()): by for by, _ in crossed(sample, columns)}

        compared = groups_of(self.challenger.sample).keys() & groups_of(self.champion.sample)
        every = groups_of(self.whole[0]) | groups_of(self.whole[1])
        return [by for values, by in every.items() if values not in compared]

    @property
    def shared(self) -> int | None:
        """How many cases are compared, where that is not all of both tests."""
        return self.pairing.shared if self.pairing.is_partial else None

    @cached_property
    def _rows_by_label(self) -> list[dict[int, Array]]:
        """The challenger's rows by truth and by prediction, and then the champion's."""
        samples, k = (self.challenger.sample, self.champion.sample), self.challenger.classes
        return [dict(groups(labels, k)) for s in samples for labels in (s.truth, s.predicted)]

    def of_class(self, target: int, metrics: Collection[str]) -> "Rivals":
        """One class against the rest, on the rows that `metrics` need."""
        narrowed = self
        has_several = self.challenger.task.unordered is Task.MULTICLASS
        if has_several and set(metrics) <= set(OF_OWN_ROWS):
            rows = [found.get(target, NO_ROWS) for found in self._rows_by_label]
            parts = (rows, rows) if self.pairing.by else (rows[:2], rows[2:])
            own, other = (reduce(np.union1d, part) for part in parts)
            narrowed = self._among(own, other) if len(own) and len(other) else self
        return replace(
            narrowed,
            challenger=against_the_rest(narrowed.challenger, target),
            champion=against_the_rest(narrowed.champion, target),
        )

    def movements(self, metrics: Sequence[str]) -> dict[str, Movement]:
        """One for each metric. The change is undefined where either model's figure is."""
        a, b = (replace(e, compared=tuple(metrics)) for e in (self.challenger, self.champion))
        shared = [metric for metric in metrics if metric in a.headline and metric in b.headline]
        found = {metric: unmeasured(metric, UNAVAILABLE) for metric in metrics}
        sides = Side(evaluation=a), Side(evaluation=b)
        for c in differences_on(self.pairing, *sides, shared, split=self.split):
            found[c.metric] = Movement(
                metric=c.metric,
                cases=a.sample.cases,
                before=b.headline[c.metric].value,
                after=a.headline[c.metric].value,
                change=c.difference,
                p_value=c.p_value,
            )
        return found

    def movement(self, metric: str) -> Movement:
        """A rate of mistakes gets the interval of the rate that it is the rest of."""
        if metric not in COMPLEMENTS:
            return self.movements([metric])[metric]
        other = self.movement(COMPLEMENTS[metric])
        before, after, change = 1 - other.before, 1 - other.after, other.change.negated()
        return replace(other, metric=metric, before=before, after=after, change=change)

    def cases_of(self, target: int) -> int:
        return int(self.challenger.tables.class_rows[target])

    def broken_and_fixed(self) -> tuple[int, int] | tuple[None, None]:
        if not self.pairing.by:
            return None, None
        own, other = self.challenger.sample, self.champion.sample
        is_right, was_right = own.is_right, other.is_right
        return own.design.cases(was_right & ~is_right), own.design.cases(is_right & ~was_right)


def unmeasured(metric: str, reason: str) -> Movement:
    change = Estimate.undefined(reason)
    return Movement(metric=metric, before=math.nan, after=math.nan, change=change, p_value=None)


def against_champion(
    analysis: Analysis, models: Evaluations, *, champion: str, slicings: Sequence[tuple[str, ...]]
) -> Iterator[ModelChange]:
    for name in (name for name in models if name != champion):
        rivals = Rivals.of(models, challenger=name, champion=champion)
        is_assumed = analysis.has_thresholds and any(
            models[each].sample.threshold_assumed for each in (name, champion)
        )
        # A label can be lost to false alarms without any other label's recall showing it.
        of_a_class = "f1" if analysis.is_multilabel else "recall"
        by_class = {
            label: rivals.of_class(code, OF_OWN_ROWS).movements(OF_OWN_ROWS)
            for code, label in enumerate(analysis.classes)
        }
        recalls = (
            replace(own[of_a_class], target=label, cases=rivals.cases_of(code))
            for code, (label, own) in enumerate(by_class.items())
        )
        in_groups = (
            replace(moved, by=by)
            for columns in slicings
            for by, part in rivals.in_groups(columns)
            for moved in _in_a_group(analysis, part, with_ranking=is_assumed)
        )
        broken, fixed = rivals.broken_and_fixed()
        yield ModelChange(
            model=name,
            against="champion",
            other=champion,
            broken=broken,
            fixed=fixed,
            per_class={
                label: {metric: moved.change for metric, moved in own.items()}
                for label, own in by_class.items()
            },
            primary=_primary(analysis, name, champion),
            classes=tuple(moved for moved in recalls if moved.change.defined and moved.cases),
            groups=tuple(moved for moved in in_groups if moved.change.defined),
            threshold_assumed=is_assumed,
            shared=rivals.shared,
            missing_classes=tuple(
                label
                for label in analysis.model(champion).judged_classes
                if not by_class[label]["recall"].change.defined
            ),
            missing_groups=tuple(by for own in slicings for by in rivals.groups_left_out(own)),
        )


def _in_a_group(analysis: Analysis, part: Rivals, *, with_ranking: bool) -> Iterator[Movement]:
    if not analysis.positive:
        yield from part.movements(OF_A_GROUP[analysis.task]).values()
        return
    found = part.movements(["specificity", "recall", *(["roc_auc"] if with_ranking else [])])
    for code, moved in enumerate([found.pop("specificity"), found.pop("recall")]):
        label = analysis.classes[code]
        yield replace(moved, metric="recall", target=label, cases=part.cases_of(code))
    yield from found.values()


def _primary(analysis: Analysis, name: str, champion: str) -> Movement | None:
    """The comparison that the conclusion goes by."""
    metric = analysis.basis.metric
    compared = analysis.comparison(metric, name, champion)
    after, before = (analysis.figure(metric, analysis.model(each)) for each in (name, champion))
    if not (compared and compared.difference.defined and after and before):
        return None
    pairing = analysis.pairing(name, champion)
    return Movement(
        metric=metric,
        target=analysis.basis.target,
        cases=pairing.shared or analysis.model(name).rows,
        before=math.nan if pairing.is_partial else before.value,
        after=math.nan if pairing.is_partial else after.value,
        change=compared.lead_of(name),
        p_value=compared.p_value,
    )
