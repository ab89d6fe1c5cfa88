"""The evaluation of every case that a model was given, with no answer as a miss.

No answer is one more class, which is predicted and never true.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.evaluation import MulticlassEvaluation
from reportgen.analysis.ordinal import ratings_of
from reportgen.data.sample import Dataset
from reportgen.metrics import METRICS, OF_ALL_CASES, by_case, counts
from reportgen.results import ALL_CASES, Metrics, Task
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Level
from reportgen.stats.linearised import Linearised, share_of
from reportgen.stats.two_by_two import Cells, TwoByTwo

COMPARED = {
    Task.BINARY: ("coverage", "accuracy", "balanced_accuracy", "recall", "specificity", "f1"),
    Task.MULTICLASS: ("coverage", "accuracy", "balanced_accuracy", "f1_macro"),
    Task.ORDINAL: ("coverage", "kappa_quadratic", "within_one", "accuracy", "balanced_accuracy"),
}


def suffixed(metric: str) -> str:
    """Its id beside the figures on answered cases."""
    return metric if metric == "coverage" else metric + ALL_CASES


@dataclass(frozen=True, kw_only=True)
class AllCases(MulticlassEvaluation):
    kind: Task  # of the review

    @property
    def is_answered(self) -> Any:
        return self.sample.predicted < self.classes - 1

    @property
    def answers(self) -> TwoByTwo:
        """The answered cases as tp, and the others as fn."""
        given = self.is_answered.view(np.uint8)
        return Confusion.of(np.ones_like(given), given, 2, self.sample.design).against_rest(1)

    def _of_one_class(self, metric: str) -> tuple[str, int] | None:
        """Of two classes, specificity is the negative one's recall."""
        if self.kind is not Task.BINARY or METRICS[metric].multiclass:
            return None
        return ("recall", 0) if metric == "specificity" else (metric, 1)

    def metrics(self, only: Collection[str] | None = None) -> Metrics:
        wanted = [i for i in ("coverage", *OF_ALL_CASES[self.kind]) if only is None or i in only]
        found = super().metrics(wanted)
        for i in (i for i in wanted if i not in found):
            if i == "coverage":
                (found[i],) = counts.estimate(
                    [METRICS["recall"]], self.answers, self.level
                ).values()
            elif own := self._of_one_class(i):
                table = self.confusion.against_rest(own[1])
                (found[i],) = counts.estimate([METRICS[own[0]]], table, self.level).values()
            else:
                found |= by_case.estimate(
                    [METRICS[i]], ratings_of(self, self.classes - 1), self.kind
                )
        return {i: found[i] for i in wanted}

    def values_of(self, metric: str, cells: Cells) -> Any:
        if metric not in OF_ALL_CASES[self.kind]:
            return None
        if (own := self._of_one_class(metric)) is None:
            return super().values_of(metric, cells)
        return METRICS[own[0]].of_counts.compute(Cells(*(cell[..., own[1]] for cell in cells)))

    def linearised(self, metric: str) -> Linearised | None:
        if metric == "coverage":
            return share_of(self.is_answered.astype(float), self.sample.design, self.level)
        form = METRICS[metric].ordinal if metric in OF_ALL_CASES[self.kind] else None
        return form.compute(ratings_of(self, self.classes - 1)) if form else None

    def _baseline_of_scores(self) -> dict[str, float]:
        return {}


def on_all_cases(data: Dataset, level: Level) -> dict[str, AllCases]:
    """Empty unless a model may give no answer."""
    return {
        name: AllCases(
            sample=asked.sample,
            classes=len(data.classes) + 1,
            level=level,
            compared=COMPARED[data.task],
            kind=data.task,
        )
        for name, asked in data.questioned.items()
    }
