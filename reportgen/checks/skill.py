"""Facts about a model's skill that several checks, and its verdict, rest on.

Each limit belongs to one check, and whatever else depends on it asks here.
"""

from reportgen.results import Limits, ModelResult


def rarest(model: ModelResult) -> str:
    """The rarest class that is judged; of equals the last, which is the positive one."""
    return min(reversed(model.judged_classes), key=lambda c: model.per_class[c]["prevalence"].value)


def is_shown(model: ModelResult) -> bool:
    """Whether the model beats guessing by more than chance."""
    return model.skill.low > 0


def is_slight(model: ModelResult, limits: Limits) -> bool:
    return model.skill.value < limits["accuracy-misleading"]["weak_skill"]


def is_ruled_out(model: ModelResult, limits: Limits) -> bool:
    """Whether the model cannot have useful skill: by its interval, or as it names one class."""
    classes_named = sum(model.class_counts[c].flagged > 0 for c in model.judged_classes)
    return model.skill.high < limits["no-skill"]["useful_skill"] or classes_named < 2


def runs_backwards(model: ModelResult, limits: Limits) -> bool:
    return model.skill.high < -limits["no-skill"]["backwards"]


def scores_rank(model: ModelResult) -> bool:
    """Whether the scores beat guessing, whatever the threshold makes of them."""
    auc = model.metrics.get("roc_auc")
    return auc is not None and auc.low > 0.5
