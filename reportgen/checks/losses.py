"""What the two checks on a change share: which losses are real and material, and their words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.checks import doubt
from reportgen.checks.base import CannotTell, CheckInput, Limit, first_of
from reportgen.checks.changes import CLEAR
from reportgen.metrics import FIGURES, sign_of
from reportgen.metrics.changes import gap, loss, stated_gap, subject, went
from reportgen.results import Analysis, ModelChange, Movement
from reportgen.wording import capitalised, cases_of, plural, together

FEW_CASES = 30  # a class or group with fewer cannot rule a loss out, and is not asked to
OF_PARTS = {
    "loss": Limit(default=0.05, meaning="the loss that matters in one class or group"),
    "least": Limit(
        default=0.005, meaning="a loss from this size matters too, if it doubles the mistakes"
    ),
}


@dataclass(frozen=True, kw_only=True)
class Weighed:
    """A movement, beside the loss that would matter."""

    moved: Movement
    matters: float
    is_real: bool  # it is a loss, and more than chance
    is_material: bool
    is_overall: bool = False
    excuse: str = ""  # why such a loss is only a note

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
            ),
            change,
        )


def excused(found: Weighed, change: ModelChange) -> Weighed:
    """A model is not judged by a threshold that nobody chose."""
    if change.threshold_assumed and FIGURES[found.moved.metric].is_of_labels:
        return replace(found, excuse="This is at a threshold that was assumed, not chosen.")
    return found


def with_trades(
    found: Sequence[Weighed], change: ModelChange, analysis: Analysis, *, excuse: str
) -> list[Weighed]:
    """Excuses more false alarms that came with more finds; in a group, up to twice as many more."""
    by_class = {own.target: loss(own) for own in change.classes}
    if by_class.get(analysis.positive, 0) >= 0:
        return list(found)
    negative = analysis.classes[0]

    def is_traded(each: Weighed) -> bool:
        return each.moved.target == negative and loss(each.moved) <= 2 * by_class.get(negative, 0)

    return [replace(e, excuse=e.excuse or excuse) if is_traded(e) else e for e in found]


def worst_first(found: Sequence[Weighed]) -> list[Weighed]:
    """Those that count: first the ones without an excuse, and classes before groups."""
    return sorted(
        (each for each in found if each.counts),
        key=lambda e: (bool(e.excuse), bool(e.moved.by), e.is_overall, -loss(e.moved)),
    )


def told(lost: Sequence[Weighed], analysis: Analysis) -> str:
    """The first loss with its interval, and then the next ones. An overall loss is among them."""
    first, *rest = (each for each in lost if bool(each.excuse) == bool(lost[0].excuse))
    moved, rest = first.moved, sorted(rest, key=lambda each: not each.is_overall)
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
    return str(together(size, first_of(others, most=2), first.excuse))


def evidence(lost: Sequence[Weighed]) -> list[dict[str, Any]]:
    return [
        {"metric": m.metric, "class": m.target, "by": m.by, "change": m.change.value}
        for m in (each.moved for each in lost)
    ]


def in_doubt(given: CheckInput, found: Sequence[Weighed], *, looks: int) -> CannotTell | None:
    """None if no interval reaches a loss that matters."""
    analysis = given.analysis
    judged = [e for e in found if not e.excuse and (e.is_overall or e.moved.cases >= FEW_CASES)]
    judged = judged or list(found)
    open_ones = [each for each in judged if each.at_worst(analysis) >= each.matters]
    if not open_ones:
        return None
    worst = max(open_ones, key=lambda e: (e.is_overall, e.at_worst(analysis)))
    moved = worst.moved
    could = (
        "no loss is shown that is both real and large enough to matter, but "
        f"{subject(moved, analysis)} could be worse by {gap(moved, worst.at_worst(analysis))}"
    )
    needed = doubt.cases_to_settle(
        cases=given.model.distinct_cases,
        error=doubt.error_of(given, moved.change.low, moved.change.high),
        size=worst.matters,
        z=doubt.z_to_fire(given, looks=looks),
    )
    return doubt.cannot_tell(could, needed)


def ruled_out(given: CheckInput, found: Sequence[Weighed]) -> str:
    """What a check that passes may claim."""
    claims = []
    if overall := next((each for each in found if each.is_overall and not each.excuse), None):
        size = stated_gap(overall.moved.metric, float(f"{overall.matters:.2g}"))
        claims.append(f"{size} in {subject(overall.moved, given.analysis)}")
    judged = [each.moved for each in found if not each.is_overall and not each.excuse]
    if sizeable := [moved for moved in judged if moved.cases >= FEW_CASES]:
        kinds = dict.fromkeys("group" if moved.by else "class" for moved in sizeable)
        enough = f" of {FEW_CASES} cases or more" if len(sizeable) < len(judged) else ""
        size = stated_gap(sizeable[0].metric, given.limits["loss"])
        claims.append(f"{size} in any {' or '.join(kinds)}{enough}")
    return f"a loss of {', or of '.join(claims) or 'a size that matters'} is ruled out"
