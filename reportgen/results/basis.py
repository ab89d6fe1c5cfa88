"""The figure that chooses between the models."""

from dataclasses import dataclass, field

from reportgen.results.comparison import Comparison
from reportgen.results.estimate import Estimate

# The two bases that are no metric of the registry. A cost is for 1,000 cases.
AT_CAPACITY, COST = "recall_at_capacity", "cost"
PSI, IMPACT_RATIO = "psi", "impact_ratio"  # no metrics either, but gates take them
IN_DEPLOYMENT = "_in_deployment"  # ends the id of a metric that is taken at the stated class mix
ALL_CASES = "_all_cases"  # and of one for which no answer counts as a miss


@dataclass(frozen=True, kw_only=True)
class Basis:
    """`standings` and `comparisons` are empty where the models' own already hold the figure."""

    metric: str = "balanced_accuracy"
    stated: bool = False  # by the spec's `primary`
    target: str | None = None  # the class that the metric is of, where there are several
    standings: dict[str, Estimate] = field(default_factory=dict)  # by model
    comparisons: tuple[Comparison, ...] = ()
    among_challengers: tuple[Comparison, ...] = ()  # of a champion

    @property
    def plain(self) -> str:
        """The metric's own id, wherever it is taken, or "cost"."""
        if self.metric == AT_CAPACITY:
            return "recall"
        return self.metric.removesuffix(IN_DEPLOYMENT).removesuffix(ALL_CASES)
