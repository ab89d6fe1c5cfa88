"""What every metric declares. `explain`, the glossary and the reference are made from it.

A metric has a form for each kind of task that it applies to. A form's class says what the metric
is computed from, and so which estimator gives it its interval.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import numpy as np

from reportgen.results import Estimate, Task
from reportgen.stats.arrays import ratio
from reportgen.stats.class_scores import ClassScores
from reportgen.stats.intervals import Level
from reportgen.stats.linearised import Linearised
from reportgen.stats.one_against_rest import OneAgainstRest
from reportgen.stats.probabilities import Probabilities
from reportgen.stats.ranking import Ranking
from reportgen.stats.ratings import Ratings
from reportgen.stats.tags import Blend, Tags
from reportgen.stats.two_by_two import Cells

Source = TypeVar("Source")

UNBOUNDED = (0, math.inf)
SIGNED = (-1, 1)
BOTH_CLASSES = ("tp fn", "fp tn")
BOTH_PREDICTIONS = ("tp fp", "fn tn")
AVERAGES = {
    "macro": "the plain mean over the classes, each against the rest",
    "weighted": "the mean over the classes, weighted by their number of cases",
    "micro": "computed once from all classes' counts added together",
}
PER_CASE, OF_EACH_CASE = (
    "samples",
    "computed from each case's own labels, and averaged over the cases",
)


@dataclass(frozen=True, kw_only=True)
class OfCounts:
    """From a two-by-two table: the `share` of some cells among others, or any `function`.

    `needs` lists the sums of cells whose being zero can leave it undefined.
    """

    share: tuple[str, str] | None = None
    function: Callable[[Cells], Any] | None = None
    needs: tuple[str, ...] = BOTH_CLASSES
    fixed_by_prevalence: bool = False  # the same at every prevalence

    def compute(self, cells: Cells) -> Any:
        if self.share:
            return ratio(cells.sum_of(self.share[0]), cells.sum_of(self.share[1]))
        assert self.function
        with np.errstate(invalid="ignore"):
            return self.function(cells)


@dataclass(frozen=True, kw_only=True)
class OfMargins:
    """From each class's table against the rest, with the classes along the cells' last axis."""

    compute: Callable[[Cells], Any]


@dataclass(frozen=True, kw_only=True)
class OfRanking:
    """From the order in which scores put the cases of two classes."""

    estimate: Callable[[Ranking, Level], Estimate]


@dataclass(frozen=True, kw_only=True)
class OfProbabilities:
    """From the probabilities given to one of two classes, or to the likeliest of several."""

    estimate: Callable[[Probabilities, Level], Estimate]


@dataclass(frozen=True, kw_only=True)
class OfClassScores:
    """From a score for each of several classes."""

    estimate: Callable[[ClassScores, Level], Estimate]
    needs_probabilities: bool = False


@dataclass(frozen=True, kw_only=True)
class OfEachRanking:
    """From how the scores rank each class or label against the rest."""

    estimate: Callable[[OneAgainstRest], Estimate]


@dataclass(frozen=True, kw_only=True)
class OfCases(Generic[Source]):
    """Case by case: from ordered classes, or from several labels a case."""

    compute: Callable[[Source], Linearised | None]
    method: str
    undefined: str = ""  # why `compute` can give nothing


@dataclass(frozen=True)
class OfAnswers:
    """From whether each case got an answer."""


OfLabels: TypeAlias = OfCounts | OfMargins | OfCases[Any] | OfAnswers
Form: TypeAlias = OfLabels | OfRanking | OfProbabilities | OfClassScores | OfEachRanking


@dataclass(frozen=True, kw_only=True)
class Metric:
    """With `averaged`, it also comes as `id_macro`, `id_weighted` and `id_micro`."""

    id: str
    name: str
    formula: str
    meaning: str
    source: str  # the definition that it follows, and that the tests compare it with
    range: tuple[float, float] = (0, 1)
    better: Literal["higher", "lower", "near 0", "near 1", "neither"] = "higher"
    percent: bool = True
    digits: int = 3  # decimals, if not a percentage
    synonyms: tuple[str, ...] = ()
    keeps_case: bool = False  # its name starts with a person's or an abbreviation
    by_class: bool = False  # of several classes, the smallest counts as much as the largest
    binary: Form | None = None
    multiclass: Form | None = None
    ordinal: OfCases[Ratings] | None = None  # ordered classes have the `multiclass` forms too
    multilabel: OfCases[Tags] | OfEachRanking | None = None
    blend: Blend | None = None  # with one, its averages are also taken over several labels a case
    averaged: "Callable[[Metric, str], Form] | None" = None  # (this, a kind of average) -> its form
    average_of: str | None = None  # for such an average, the metric that it is made from

    @property
    def is_best_at_one(self) -> bool:
        """Then a gap in it has a fixed scale, as one in a cost, a loss or a ratio has not."""
        return self.better == "higher" and self.range[1] == 1

    def form(self, task: Task) -> Form | None:
        return {
            Task.BINARY: self.binary,
            Task.MULTICLASS: self.multiclass,
            Task.ORDINAL: self.ordinal or self.multiclass,
            Task.MULTILABEL: self.multilabel,
        }[task]

    @property
    def is_of_labels(self) -> bool:
        """Whether it needs predictions only, and no scores."""
        form = self.binary or self.multiclass or self.ordinal or self.multilabel
        return isinstance(form, OfCounts | OfMargins | OfCases | OfAnswers)

    @property
    def needs_probabilities(self) -> bool:
        return isinstance(self.binary, OfProbabilities)

    @property
    def of_counts(self) -> OfCounts:
        """The two-class form of a metric of labels."""
        assert isinstance(self.binary, OfCounts)
        return self.binary

    @property
    def of_margins(self) -> OfMargins:
        """The several-class form of a metric of labels."""
        assert isinstance(self.multiclass, OfMargins)
        return self.multiclass
