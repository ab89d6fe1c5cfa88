"""What a lone model is good for. A use is claimed only where its own interval bears it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.checks import skill
from reportgen.decision.ratings import is_nearer_than_any_one_rating
from reportgen.results import Analysis, Finding, Limits, Task

OF_POOR_FLAGS = ("precision-drops-in-deployment", "lopsided-precision-recall")


@dataclass(frozen=True, kw_only=True)
class Uses:
    """Of "ranking", "flagging", "labelling" and "rating"."""

    good: Sequence[str]
    limited: Sequence[str]
    useless: Sequence[str]

    @property
    def earn_a_tick(self) -> bool:
        """A poor threshold can be moved, but several classes' labels are what the model is for."""
        return bool(self.good) and "labelling" not in self.useless


def uses(analysis: Analysis, findings: Sequence[Finding], limits: Limits) -> Uses:
    (model,) = analysis.models
    ranking, labels = skill.of_ranking(model, limits), skill.of_predictions(model, limits)
    judged = ({} if labels.is_useful else {"ranking": ranking}) | {"labelling": labels}
    if analysis.task is Task.ORDINAL:
        judged = {"rating": labels}
    elif analysis.has_thresholds:
        only_ranks = model.threshold_assumed and ranking and ranking.is_useful
        judged = {"ranking": ranking} | (
            {} if only_ranks else {"flagging" if analysis.positive else "labelling": labels}
        )
    useful = {use: found for use, found in judged.items() if found and found.is_useful}
    has_poor_flags = any(f.check in OF_POOR_FLAGS and f.is_at_least("warning") for f in findings)
    has_poor_ratings = analysis.task is Task.ORDINAL and not is_nearer_than_any_one_rating(model)
    is_poor = {"flagging": has_poor_flags, "rating": has_poor_ratings}
    good = [
        use
        for use, found in useful.items()
        if found.low >= skill.SIZES["moderate"] and not is_poor.get(use)
    ]
    return Uses(
        good=good,
        limited=[use for use in useful if use not in good],
        useless=[use for use, found in judged.items() if found and use not in useful],
    )
