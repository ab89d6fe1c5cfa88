"""What was decided for the pages, which therefore decide nothing themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.results.changes import Against, ModelChange, Movement
from reportgen.results.judgement import Span
from reportgen.results.leakage import Likeness, RepeatKey

DETAILED = 4  # of more models than this, only the leaders and the champion are shown in full
Topic: TypeAlias = Literal[
    "comparison",
    "costs",
    "calibration",
    "groups",
    "leakage",
    "population",
    "drift",
    "samples",
    "grades",
    "champion",
    "previous",
    "answers",
    "segments",
    "direction",
]


@dataclass(frozen=True, kw_only=True)
class Lead:
    """One model is ahead of another on a metric by more than chance."""

    ahead: str
    behind: str
    metric: str


@dataclass(frozen=True, kw_only=True)
class ChanceRepeats:
    """A model's rows repeat a key, among themselves or in training, no more than chance allows."""

    model: str
    among: Literal["duplicates", "overlap"]
    key: RepeatKey


@dataclass(frozen=True, kw_only=True)
class ExcessMatches:
    """More of a model's test cases look like training cases than chance would give."""

    model: str
    likeness: Likeness


@dataclass(frozen=True, kw_only=True)
class Lost:
    """One of a model's movements that is a real and material loss."""

    model: str
    against: Against
    metric: str
    target: str | None
    by: dict[str, str]

    @classmethod
    def of(cls, change: ModelChange, moved: Movement) -> "Lost":
        return cls(
            model=change.model,
            against=change.against,
            metric=moved.metric,
            target=moved.target,
            by=moved.by,
        )


@dataclass(frozen=True, kw_only=True)
class Statement:
    """What the checks on one topic conclude, for one model or, without one, for them all."""

    topic: Topic
    model: str | None
    text: str
    raised: bool  # whether it tells of a finding
    names: tuple[Span, ...] = ()  # where `text` names a model


@dataclass(frozen=True, kw_only=True)
class Rulings:
    leader: str | None  # the model with the highest `basis`
    yardstick: str  # the model that many others are set against: the champion, or the leader
    leads: tuple[Lead, ...]
    lead_alpha: float  # the adjusted p-value below which a difference is a lead
    shift_from: float  # the stability index from which an input counts as shifted
    chance_repeats: tuple[ChanceRepeats, ...]
    excess_matches: tuple[ExcessMatches, ...] = ()
    real_reversals: tuple[int, ...]  # positions in `reversals`, the clearest first
    even_classes: bool  # whether the first model's classes are about equally common
    miscalibrated: tuple[str, ...]  # the models whose probabilities are clearly off
    worth_acting_on: tuple[str, ...]  # the models whose range of net benefit rests on real skill
    statements: tuple[Statement, ...]
    basis: str = "balanced_accuracy"  # the metric that chooses between the models
    order: tuple[str, ...] = ()  # the models as the conclusion places them, the best first
    champion: str | None = None
    losses: tuple[Lost, ...] = ()
    new_mix: tuple[str, ...] = ()  # the models whose class mix is not that of the last review

    def statement(self, topic: Topic, model: str | None = None) -> Statement | None:
        return next((s for s in self.statements if (s.topic, s.model) == (topic, model)), None)


def shown_in_full(ranked: Sequence[str], champion: str | None) -> list[str]:
    if len(ranked) <= DETAILED:
        return list(ranked)
    return [name for i, name in enumerate(ranked) if i < DETAILED - 1 or name == champion]
