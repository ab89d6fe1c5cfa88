"""Simulate a loan scorecard over four samples, and store the first of its two reviews.

Everything here is simulated. From the first quarter on, loans sold by brokers default more often
than their scores say. In the second, one of the scorecard's inputs has gone stale as well. The
third has riskier borrowers, and no outcomes yet.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

import reportgen

EXAMPLES = Path(__file__).parents[1]
GRADE_TOPS = (0.015, 0.03, 0.06, 0.12, 0.25)

random = np.random.default_rng(0)


def sample(name, loans, *, broker_risk=0.0, input_holds=1.0, shift=0.0, has_outcomes=True):
    history, income, unseen = random.normal(size=(3, loans))
    channel = random.choice(["branch", "online", "broker"], loans, p=[0.4, 0.35, 0.25])
    history += shift
    stated = expit(-3 + history + 0.9 * income).round(4)
    true_income = input_holds * income + np.sqrt(1 - input_holds**2) * unseen
    chance = expit(-3 + history + 0.9 * true_income + broker_risk * (channel == "broker"))
    table = pl.DataFrame(
        {
            "pd": stated,
            "rating": np.array(list("ABCDEF"))[np.searchsorted(GRADE_TOPS, stated)],
            "channel": channel,
            "exposure": (100 * random.lognormal(4, 0.5, loans).round()).astype(int),
            "outcome": np.where(random.random(loans) < chance, "default", "repaid"),
        }
    )
    kept = table if has_outcomes else table.drop("outcome")
    kept.write_csv(EXAMPLES / "data" / f"scorecard_{name}.csv")


sample("dev", 6000)
sample("q1", 6000, broker_risk=0.9)
sample("q2", 6000, broker_risk=0.9, input_holds=0.3)
sample("q3", 3000, shift=0.55, has_outcomes=False)
with tempfile.TemporaryDirectory() as folder:
    (stored,) = reportgen.build(EXAMPLES / "scorecard-q1.yaml").write(folder, "json")
    shutil.copy(stored, EXAMPLES / "data" / "scorecard_q1_review.json")
