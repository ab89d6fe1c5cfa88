"""What only a model of several labels a case has."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Tagging:
    wrong_cases: int  # with any label missed or wrongly given
    true_labels: float  # for each case, on average
    given_labels: float
    untagged: int  # cases with no true label
    thresholds: dict[str, float]  # by label; empty unless the spec gives one for each
