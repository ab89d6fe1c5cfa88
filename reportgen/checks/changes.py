"""What the checks on drift share: their words, and how they read a change."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scipy.special import ndtri

from reportgen.checks.base import CheckInput
from reportgen.checks.doubt import Z_TO_PASS
from reportgen.results import (
    EVERY_CLASS,
    NOT_TRAINING_DATA,
    TRAINING_DATA,
    Analysis,
    Change,
    Estimate,
    Forecast,
    ModelResult,
    Outcomes,
    Shift,
    Task,
)
from reportgen.stats.significance import two_sided
from reportgen.wording import decimal, joined, plural, quoted, rough_percent

NEEDS_HISTORY = "needs a time column with several periods, or a reference_file"
CLEAR = 0.05  # the p-value for a second question about a change that has been shown
Z_FOR_THE_MIX = 2.81  # p = 0.005: the answer that reassures needs the stronger evidence
OVERFITTED = 0.02  # the least fall in ROC AUC, or else in mean recall, that is put down to it
NOT_THE_MIX = "A mere change in the mix of classes would not look like this."
MAY_BE_OVERFITTING = (
    "It is drift if the model never saw the reference, and may be overfitting if it was trained "
    "on it."
)
CHECK_THE_REFERENCE = (
    "Check that the model never saw the reference. If it did not, go by this test's results and "
    "find out what changed."
)

Cause: TypeAlias = Literal["mix", "not the mix", "unknown"]


@dataclass(frozen=True, kw_only=True)
class SkillMove:
    """How the model's power to tell the classes apart changed."""

    fall: float
    p_value: float
    told: str

    @property
    def fell(self) -> bool:
        return self.fall > 0 and self.p_value < CLEAR


def series(model: ModelResult) -> int:
    """Whether a change is looked for over time, against the reference, or in both ways."""
    return len({change.against_reference for change in model.changes})


def halves(model: ModelResult) -> list[Change]:
    """The changes that can rule a fault out, as their boundary was not chosen for its result."""
    return [change for change in model.changes if change.even]


def cases(change: Change) -> int:
    return change.before.rows + change.after.rows


def cases_of(change: Change) -> str:
    """What `cases` counts."""
    return "cases in the two files together" if change.against_reference else "cases"


def share_of(odds: float) -> float:
    """How far the lower of two odds is below the higher, from their ratio."""
    return 1 - math.exp(-abs(math.log(odds)))


def cause(found: Outcomes) -> Cause:
    """Whether a new class mix is why the odds at the same outputs moved.

    It alone would take the outputs the whole of `mix_move`, and changed outcomes none of it. The
    nearer of the two is named only where the other is ruled out.
    """
    way = math.copysign(1, math.log(found.odds))
    implied, shortfall = way * found.mix_move, -way * found.further_move
    margin = Z_TO_PASS * found.move_error
    # Outputs that no mix would move say nothing by staying, or by a trifling move of their own.
    is_telling = abs(implied) > found.move_error / 2 or (
        way * math.log(found.odds_at_same_mix) > way * math.log(found.odds) / 2
    )
    if is_telling and shortfall > max(margin, abs(implied) / 2, 1e-12):
        return "not the mix"
    has_moved = implied - shortfall > Z_FOR_THE_MIX * found.move_error
    is_near = -max(margin, implied / 2) <= shortfall < implied / 2
    return "mix" if has_moved and is_near else "unknown"


def skill(given: CheckInput, change: Change) -> SkillMove | None:
    """By ROC AUC, or else by the mean recall. A new class mix moves neither."""
    then, now = (period.metrics.get("roc_auc") for period in (change.before, change.after))
    if then and now and then.defined and now.defined:
        z = -ndtri((1 - given.analysis.confidence) / 2)
        fall = then.value - now.value
        higher, lower = (then, now) if fall > 0 else (now, then)
        error = math.hypot(higher.value - higher.low, lower.high - lower.value) / z
        told = _went("ROC AUC", decimal(then.value), decimal(now.value))
        return SkillMove(fall=fall, p_value=two_sided(fall, error**2), told=told)
    if (recall := change.mean_recall) is None:
        return None
    before, after = rough_percent(recall.before or 0), rough_percent(recall.after or 0)
    told = _went("the mean recall of the classes", before, after)
    return SkillMove(fall=-recall.size, p_value=recall.p_value, told=told)


def _went(subject: str, before: str, after: str) -> str:
    if before == after:
        return f"{subject} is {after} both before and after"
    return f"{subject} went from {before} to {after}"


def is_flattered(given: CheckInput, change: Change) -> bool:
    """Whether the earlier cases are training data, on which the model does better."""
    return (change.trained_on or 0) >= TRAINING_DATA and _fell_by_much(given, change)


def may_be_flattered(given: CheckInput, change: Change) -> bool:
    """Whether the model does better on a reference that it is not known to have been kept from."""
    is_unseen = change.trained_on is not None and change.trained_on < NOT_TRAINING_DATA
    return change.against_reference and not is_unseen and _fell_by_much(given, change)


def _fell_by_much(given: CheckInput, change: Change) -> bool:
    found = skill(given, change)
    return found is not None and found.fell and found.fall >= OVERFITTED


def outputs(model: ModelResult) -> str:
    return "scores" if model.score_type else "predictions"


def last_period(model: ModelResult, change: Change, subject: str) -> tuple[str, Forecast] | None:
    """Its name, and what became of a class in it, where the change is one over time."""
    if change.against_reference or not model.drift:
        return None
    last = model.drift.periods[-1]
    return (
        (last.label, last.forecast) if last.forecast and last.forecast.subject == subject else None
    )


def came_back(label: str, share: Estimate, *, halfway: float, had_fallen: bool) -> str:
    """Says so if a period's share is clearly nearer the earlier level than the later one."""
    if share.low > halfway if had_fallen else share.high < halfway:
        return f"By {label} it was back at {rough_percent(share.value)}."
    return ""


def comparing(change: Change) -> str:
    """The opening of a sentence on what changed."""
    later, earlier = plural(change.after.rows, "case"), change.before.rows
    if change.against_reference:
        return f"Comparing these {later} with the {earlier:,} of the reference"
    return f"Comparing the {later} from {change.since} on with the {earlier:,} before"


def when(change: Change) -> str:
    return "since the reference" if change.against_reference else f"from {change.since} on"


def between(model: ModelResult) -> str:
    """Where a fault was ruled out."""
    return joined(
        when(change)
        if change.against_reference
        else f"between the cases before {change.since} and the later ones"
        for change in halves(model)
    )


def from_to(before: float | None, after: float | None) -> str:
    return f"from {rough_percent(before or 0)} to {rough_percent(after or 0)}"


def rate_moved(analysis: Analysis, shift: Shift) -> str:
    """What became of the rate of recognition that changed most clearly."""
    if analysis.task is Task.BINARY:
        rate = "recall" if shift.subject == analysis.positive else "specificity"
    elif shift.subject == EVERY_CLASS:
        rate = "balanced accuracy"
    else:
        rate = f"the recall of {quoted(shift.subject)}"
    return f"{rate} went {from_to(shift.before, shift.after)}"
