"""What the two checks on a change share: which losses are real and material, and their words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.checks import doubt
from reportgen.checks.base import CannotTell, CheckInput, Limit, Passed, first_of
from reportgen.checks.changes import CLEAR
from reportgen.metrics import FIGURES, sign_of
from reportgen.metrics.changes import gap, loss, stated_gap, subject, went
from reportgen.results import Analysis, ModelChange, Movement
from reportgen.wording import capitalised, cases_of, group_name, joined, plural, quoted, together

FEW_CASES = 30  # a class or group with fewer cannot rule a loss out, and is not asked to
OF_PARTS = {
    "loss": Limit(default=0.05, meaning="the loss that matters in one class or group"),
    "least": Limit(
        default=0.005, meaning="a loss from this size matters too, if it doubles the mistakes"
    ),
}


@dataclass(frozen=True, kw_only=True)
class Excuse:
    """Why a loss is only a note."""

    remark: str  # ends the headline
    sentence: str
    advice: str


ASSUMED = Excuse(
    remark="at an assumed threshold",
    sentence="Nobody chose that threshold, so the model is not judged by it.",
    advice="State each threshold in the spec, and compare again.",
)
TRADED = Excuse(
    remark="in return for finding more",
    sentence="Its recall is higher.",
    advice="Check that the added false alarms can be handled.",
)


@dataclass(frozen=True, kw_only=True)
class Weighed:
    """A movement, beside the loss that would matter."""

    moved: Movement
    matters: float
    is_real: bool  # it is a loss, and more than chance
    is_material: bool
    is_overall: bool = False
    must_hold: bool = True  # whether a pass needs a loss in it to be ruled out
    excuse: Excuse | None = None

    @property
    def counts(self) -> bool:
        return self.is_real and self.is_material

    def at_worst(self, analysis: Analysis) -> float:
        """The largest loss within the 95% interval."""
        low, high = doubt.bounds(self.moved.change, analysis.confidence)
        return -low if sign_of(self.moved.metric) > 0 else high


def is_clear(moved: Movement) -> bool:
    """Whether a change in either direction is beyond chance, if it is the only one looked at."""
    return moved.p_value is not None and moved.p_value < CLEAR


def is_a_real_loss(given: CheckInput, moved: Movement, *, looks: int) -> bool:
    """Only losses are looked for, so the test is one-sided."""
    p_value = moved.p_value
    return p_value is not None and loss(moved) > 0 and given.significant(p_value / 2, looks=looks)


def parts(given: CheckInput, change: ModelChange, *, looks: int) -> Iterator[Weighed]:
    """Each class and each group."""
    matters = given.limits["loss"]
    for moved in (*change.classes, *change.groups):
        doubling = max(1 - moved.before, given.limits["least"])
        needed = min(matters, doubling) if FIGURES[moved.metric].is_of_labels else matters
        yield excused(
            Weighed(
                moved=moved,
                matters=matters,
                is_real=is_a_real_loss(given, moved, looks=looks),
                is_material=loss(moved) >= needed - 1e-12,
                must_hold=moved.cases >= FEW_CASES,
            ),
            change,
        )


def excused(found: Weighed, change: ModelChange) -> Weighed:
    """A model is not judged by a threshold that nobody chose."""
    if change.threshold_assumed and FIGURES[found.moved.metric].is_of_labels:
        return replace(found, excuse=ASSUMED)
    return found


def with_trades(found: Sequence[Weighed], change: ModelChange, analysis: Analysis) -> list[Weighed]:
    """Excuses more false alarms that came with more finds; in a group, up to twice as many more."""
    by_class = {own.target: loss(own) for own in change.classes}
    if by_class.get(analysis.positive, 0) >= 0:
        return list(found)
    negative = analysis.classes[0]

    def is_traded(each: Weighed) -> bool:
        if each.is_overall:  # such as precision, which the same false alarms lower
            return not each.must_hold
        return each.moved.target == negative and loss(each.moved) <= 2 * by_class.get(negative, 0)

    return [replace(e, excuse=e.excuse or TRADED) if is_traded(e) else e for e in found]


def worst_first(found: Sequence[Weighed]) -> list[Weighed]:
    """Those that count: the unexcused first, and of them the one that best says where the loss is.

    That is a group that clearly lost more than all its class's cases did; else a class.
    """
    lost = [each for each in found if each.counts]
    of_all = {(e.moved.metric, e.moved.target): loss(e.moved) for e in found if not e.moved.by}
    of_any_class = max((loss(e.moved) for e in lost if not (e.moved.by or e.is_overall)), default=0)

    def place(each: Weighed) -> int:
        moved = each.moved
        if not moved.by:
            return 1 if not each.is_overall else 2 if each.must_hold else 4
        usual = of_all.get((moved.metric, moved.target), max(of_all.values(), default=0))
        return 0 if -moved.change.high > max(usual, of_any_class) else 3

    return sorted(lost, key=lambda each: (bool(each.excuse), place(each), -loss(each.moved)))


def headline(opening: str, first: Weighed, analysis: Analysis) -> str:
    remark = f", {first.excuse.remark}" if first.excuse else ""
    return f"{opening}: {went(first.moved, analysis)}{remark}"


def told(lost: Sequence[Weighed], analysis: Analysis) -> str:
    """The first loss with its interval, and then the next ones. An overall loss is among them."""
    first, *rest = (each for each in lost if bool(each.excuse) == bool(lost[0].excuse))
    moved, rest = first.moved, [each for each in rest if each.must_hold or not each.is_overall]
    rest.sort(key=lambda each: not each.is_overall)
    low, high = sorted(abs(end) for end in (moved.change.low, moved.change.high))
    among = ""
    if not first.is_overall:
        cases = cases_of(moved.target, moved.cases) if moved.target else plural(moved.cases, "case")
        among = f", on {cases}"
    size = (
        f"The loss is {gap(moved, loss(moved))}{among}; it could be anything from "
        f"{gap(moved, low).split()[0]} to {gap(moved, high)}."
    )
    if moved.change.low < 0 < moved.change.high:  # at a level of confidence above the test's
        size = f"The loss is {gap(moved, loss(moved))}{among}."
    others = (f"{capitalised(went(each.moved, analysis))}." for each in rest)
    return str(
        together(size, first_of(others, most=2), first.excuse.sentence if first.excuse else "")
    )


def evidence(lost: Sequence[Weighed]) -> list[dict[str, Any]]:
    return [
        {"metric": m.metric, "class": m.target, "by": m.by, "change": m.change.value}
        for m in (each.moved for each in lost)
    ]


def without_a_loss(
    given: CheckInput, change: ModelChange, found: Sequence[Weighed], *, looks: int
) -> Passed | CannotTell:
    """The answer where no loss counts. It passes only if none that matters can have been missed."""
    analysis = given.analysis
    missing = [*map(quoted, change.missing_classes), *map(group_name, change.missing_groups)]
    if missing:
        return CannotTell(f"no loss is shown, but {joined(missing, 3)} could not be compared")
    judged = [each for each in found if each.must_hold and not each.excuse]
    if not judged:
        return CannotTell("no loss is shown, but that needs more cases, or a chosen threshold")
    if unsettled := [each for each in judged if each.at_worst(analysis) >= each.matters]:
        worst = max(unsettled, key=lambda each: (each.is_overall, each.at_worst(analysis)))
        return _in_doubt(given, change, worst, looks=looks)
    if small := [each.moved for each in judged if each.is_real]:
        told = went(max(small, key=loss), analysis)
        return Passed(f"{told}, which is clear but too small to matter", small_gap=True)
    on = f", on the {plural(change.shared, 'case')} that both have" if change.shared else ""
    return Passed(f"a loss of {_sizes(given, judged, found)} is ruled out{on}")


def _in_doubt(given: CheckInput, change: ModelChange, worst: Weighed, *, looks: int) -> CannotTell:
    moved, cases = worst.moved, given.model.distinct_cases
    could = (
        f"no loss that matters is shown, but {subject(moved, given.analysis)} could be worse by "
        f"{gap(moved, worst.at_worst(given.analysis))}"
    )
    error = doubt.error_of(given, moved.change.low, moved.change.high)
    size, z = worst.matters, doubt.z_to_fire(given, looks=looks)
    if change.against == "previous":
        # The last review's part of the error stays, however many cases are tested now.
        stays = error**2 * cases / (cases + change.earlier_rows)
        if (room := size**2 - stays * (doubt.Z_TO_PASS + z) ** 2) <= 0:
            return CannotTell(
                f"{could}; the last review had too few cases to be sure of settling it"
            )
        error, size = math.sqrt(error**2 - stays), math.sqrt(room)
    return doubt.cannot_tell(could, doubt.cases_to_settle(cases=cases, error=error, size=size, z=z))


def _sizes(given: CheckInput, judged: Sequence[Weighed], found: Sequence[Weighed]) -> str:
    """As in "1 point in accuracy, or of 5 points in any class"."""
    claims = []
    if overall := next((each for each in judged if each.is_overall), None):
        size = stated_gap(overall.moved.metric, float(f"{overall.matters:.2g}"))
        claims.append(f"{size} in {subject(overall.moved, given.analysis)}")
    if each_part := [each.moved for each in judged if not each.is_overall]:
        kinds = dict.fromkeys("group" if moved.by else "class" for moved in each_part)
        has_small = any(not (each.must_hold or each.is_overall) for each in found)
        enough = f" of {FEW_CASES} cases or more" if has_small else ""
        size = stated_gap(each_part[0].metric, given.limits["loss"])
        claims.append(f"{size} in any {' or '.join(kinds)}{enough}")
    return ", or of ".join(claims)
