"""What is gained by handing the least confident cases to people."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.sample import Questioned, Sample
from reportgen.metrics import counts
from reportgen.results import CutOff, Estimate, Referral
from reportgen.stats.arrays import Array, drawn
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Level
from reportgen.stats.scores import Scores

POINTS = 25
FEWEST_CASES = 20  # answered, for a point of the curve


def referral(
    asked: Questioned, classes: int, level: Level, capacity: float | None
) -> Referral | None:
    """None without a confidence. Cases of equal confidence stay together."""
    if asked.confidence is None:
        return None
    sample, is_offered = asked.sample, asked.offered < classes
    kept = _Kept(
        sample=sample,
        confidence=np.where(is_offered, asked.confidence, -1),
        is_right=asked.offered == sample.truth,
        level=level,
    )
    scores = Scores.of(np.ones(len(sample), bool), kept.confidence, sample.design)
    values, mass = scores.positive.values, scores.positive.mass
    referred = (np.cumsum(mass) - mass) / mass.sum()  # at each value as the cut-off
    usable = np.flatnonzero(values >= 0)
    spots = np.searchsorted(referred, np.linspace(referred[usable[0]], 1, POINTS, endpoint=False))
    enough = np.cumsum(scores.positive.rows[::-1])[::-1] >= FEWEST_CASES
    spots = np.unique([usable[0], *(s for s in spots if s < len(values) and enough[s])])
    points = [kept.at(values[spot]) for spot in spots[::-1]]
    fitting = usable[referred[usable] <= (capacity or -1) + 1e-12]
    return Referral(
        coverage=drawn([point.coverage.value for point in points]),
        accuracy=drawn([point.accuracy.value for point in points]),
        low=drawn([point.accuracy.low for point in points]),
        high=drawn([point.accuracy.high for point in points]),
        at_capacity=kept.at(scores.plain_threshold(values[fitting[-1]])) if len(fitting) else None,
    )


@dataclass(frozen=True, kw_only=True)
class _Kept:
    """`confidence` is below 0 where the model offers no answer."""

    sample: Sample
    confidence: Array
    is_right: Array
    level: Level

    def at(self, cut: float) -> CutOff:
        cut = max(float(cut), 0.0)
        sides = (own.view(np.uint8) for own in (self.is_right, self.confidence >= cut))
        table = Confusion.of(next(sides), next(sides), 2, self.sample.design).against_rest(1)

        def share(hits: str, among: str) -> Estimate:
            return counts.proportion(table.rate(hits, among), self.level, simple=table.simple)

        wrong = self.sample.design.total((~self.is_right & (self.confidence >= 0)).astype(float))
        return CutOff(
            confidence=cut,
            coverage=share("tp fp", "tp fn fp tn"),
            accuracy=share("tp", "tp fp"),
            mistakes_referred=max(1 - float(table.cells.fp) / wrong, 0) if wrong else None,
        )
