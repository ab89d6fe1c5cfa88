"""What the report decides, and what page one shows of it."""

from dataclasses import dataclass

from reportgen.results.judgement import Span


@dataclass(frozen=True, kw_only=True)
class Conclusion:
    """Which model to use and why, and the one thing to do first."""

    choice: str | None
    basis: str  # a metric's id, or "cost"
    text: str  # it starts with `headline`
    next_step: str
    headline: str
    contenders: tuple[str, ...]  # the choice, or the models that are too close to call
    section: str | None  # where the evidence for `next_step` is
    names_in_text: tuple[Span, ...] = ()
    names_in_step: tuple[Span, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Fates:
    """The numbers to expect from one model, among the cases of an `Illustration`."""

    model: str
    setting: str  # as in "at a threshold of 0.1"; empty for the model as it is used
    is_moved: bool  # from where the model's other figures are taken
    found: float
    missed: float
    false_alarms: float


@dataclass(frozen=True, kw_only=True)
class Illustration:
    """Page one's picture: the fate of some cases or, with several classes, the weakest ones."""

    caption: str
    models: tuple[str, ...]
    cases: int = 0
    fates: tuple[Fates, ...] = ()
    classes: tuple[str, ...] = ()  # with neither, it shows how many steps off the ratings are


@dataclass(frozen=True, kw_only=True)
class PageOne:
    """Each entry of `findings` holds positions in the report's findings.

    The first is the one to tell, and the rest are the same check's findings for other models.
    """

    findings: tuple[tuple[int, ...], ...]
    metrics: tuple[str, ...]
    illustration: Illustration | None = None
