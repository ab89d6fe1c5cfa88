"""The back-test of a model's grades."""

from dataclasses import dataclass

from reportgen.results.estimate import Estimate

GRADE_ALPHA = 0.05  # the customary level of a back-test


@dataclass(frozen=True, kw_only=True)
class Grade:
    """A model lists them from the safest to the riskiest. Three fields need probabilities."""

    grade: str
    rows: int
    events: int
    observed: Estimate
    mean_probability: float | None
    expected: float | None  # the number of events: `rows` times `mean_probability`
    p_value: float | None  # Jeffreys's one-sided test that the probability is not too low
    is_ranked: bool = True  # not so for cases with no grade, or where nothing gives the order
    below: str | None = None  # the safer grade whose rate most clearly exceeds this one's
    below_p_value: float | None = None  # of that, allowing for every pair of grades

    @property
    def fails(self) -> bool:
        """A tiny probability can fail Jeffreys's test with no event at all, which shows nothing."""
        if self.p_value is None or self.mean_probability is None:
            return False
        return self.p_value < GRADE_ALPHA and self.observed.value > self.mean_probability
