"""Facts about a model's skill that several checks, and its verdict, rest on.

Ranking and predictions are measured on one scale, from 0 for guessing to 1 for perfect, and are
held to one margin: the `useful_skill` of no-skill.
"""

import math
from dataclasses import dataclass

from reportgen.metrics import without_classes
from reportgen.results import Analysis, Limits, ModelResult, Task
from reportgen.wording import decimal, rough_percent

SIZES = {"weak": 0.0, "moderate": 0.3, "strong": 0.6}  # from the margin up, where each begins


@dataclass(frozen=True, kw_only=True)
class Measured:
    """Some skill, its 95% interval, and the margin below which it is slight."""

    value: float
    low: float
    high: float
    margin: float
    is_constant: bool  # it gives every case the same answer, which no further cases would change

    @property
    def is_defined(self) -> bool:
        return not math.isnan(self.value)

    @property
    def is_shown(self) -> bool:
        """Whether it beats guessing by more than chance."""
        return self.low > 0 and not self.is_constant

    @property
    def is_below_margin(self) -> bool:
        return self.high < self.margin or self.is_constant

    @property
    def is_useful(self) -> bool:
        """Whether skill is shown, and may reach the margin."""
        return self.is_shown and not self.is_below_margin

    @property
    def is_absent(self) -> bool:
        """Whether no skill is shown, and useful skill is ruled out."""
        return self.is_defined and self.is_below_margin and not self.is_shown

    @property
    def size(self) -> str:
        """For skill that is shown: one word, or the two that its interval runs between."""
        return " to ".join(dict.fromkeys(map(self._word, (self.low, self.high))))

    def _word(self, skill: float) -> str:
        if skill < self.margin:
            return "slight"
        return [word for word, start in SIZES.items() if skill >= start][-1]


def of_predictions(model: ModelResult, limits: Limits) -> Measured:
    """Informedness, or quadratic kappa."""
    return Measured(
        value=model.skill.value,
        low=model.skill.low,
        high=model.skill.high,
        margin=limits["no-skill"]["useful_skill"],
        is_constant=model.names_one_class,
    )


def of_ranking(model: ModelResult, limits: Limits) -> Measured | None:
    """Twice the ROC AUC, less 1. None without scores."""
    auc = model.skill.roc_auc
    if auc is None or not auc.defined:
        return None
    return Measured(
        value=2 * auc.value - 1,
        low=2 * auc.low - 1,
        high=2 * auc.high - 1,
        margin=limits["no-skill"]["useful_skill"],
        is_constant=auc.value == 0.5 and model.names_one_class,
    )


def goes_by_ranking(model: ModelResult) -> bool:
    """Ordered classes never do: the highest score is how such a model is used."""
    return model.threshold_assumed and model.skill.roc_auc is not None


def in_figures(analysis: Analysis, model: ModelResult) -> tuple[str, str, str]:
    """The name of the figure behind the skill of its predictions, its value, and guessing's."""
    if analysis.task is Task.ORDINAL:
        return "quadratic kappa", decimal(model.skill.value), "0"
    if analysis.is_multilabel:
        return "informedness", decimal(model.skill.value), "0"
    return (
        without_classes("balanced accuracy", model.stray_classes),
        rough_percent(model.judged_metrics["balanced_accuracy"].value),
        rough_percent(1 / len(model.judged_classes)),
    )


def that_counts(model: ModelResult, limits: Limits) -> Measured:
    """A model is not judged by a threshold that nobody chose.

    One that never flags is, unless its scores give some sign that another threshold would help.
    """
    ranking, predictions = of_ranking(model, limits), of_predictions(model, limits)
    if not (ranking and model.threshold_assumed):
        return predictions
    is_unpromising = ranking.low <= 0 <= ranking.high and ranking.value < ranking.margin
    return predictions if predictions.is_constant and is_unpromising else ranking


def is_spared(model: ModelResult, limits: Limits) -> bool:
    """Whether a fault of its predictions may be only the assumed threshold's."""
    return model.threshold_assumed and not that_counts(model, limits).is_absent


def rarest(model: ModelResult) -> str:
    """The rarest class that is judged; of equals the last, which is the positive one."""
    return min(reversed(model.judged_classes), key=lambda c: model.per_class[c]["prevalence"].value)


def runs_backwards(model: ModelResult, limits: Limits) -> bool:
    return that_counts(model, limits).high < -limits["no-skill"]["backwards"]


def scores_rank(model: ModelResult) -> bool:
    """Whether the scores beat guessing, whatever the threshold makes of them."""
    auc = model.skill.roc_auc or model.metrics.get("roc_auc")  # older records lack the first
    return auc is not None and auc.low > 0.5


def causes_of_poor_predictions(model: ModelResult, limits: Limits) -> list[str]:
    """The checks whose findings, if they have any, account for whatever its predictions lack."""
    own = of_predictions(model, limits)
    follows_scores = model.threshold is not None or model.threshold_assumed or own.value < 0
    causes = ["inverted-scores"] if follows_scores else []
    return [*causes, "no-skill", "accuracy-misleading"] if own.is_absent else causes
