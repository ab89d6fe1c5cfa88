"""Specs of simulated ratings, tags and missing answers: sound, or with a fault."""

import numpy as np
import polars as pl
from scipy.special import expit, logit

ROWS = 4000


def _two_models(truth, outputs, role, random, **keys):
    """With a slice and two features, none of which has to do with the mistakes."""
    context = {
        "group": random.integers(0, 4, ROWS),
        "age": random.integers(18, 80, ROWS),
        "amount": random.lognormal(4, 1, ROWS),
    }
    return {
        "models": [
            {"name": name, "data": pl.DataFrame(truth | own | context)} | role
            for name, own in zip("AB", outputs, strict=True)
        ],
        "champion": "A",
        "slices": ["group"],
        "features": ["age", "amount"],
    } | keys


def ratings(random, noise=0.4):
    """Five steps. `noise` is the challenger's, and the champion has 0.4."""
    quality, cuts = random.normal(size=ROWS), [-1, -0.3, 0.3, 1]
    rated = [{"prediction": np.searchsorted(cuts, random.normal(quality, s))} for s in (0.4, noise)]
    return _two_models({"truth": np.searchsorted(cuts, quality)}, rated, {}, random, task="ordinal")


def tags(random, threshold=0.5, lost=0.0):
    """Twenty labels. The challenger has `lost` a share of one label's cases."""
    shares = np.geomspace(0.3, 0.03, 20)
    truth = random.random((ROWS, 20)) < shares

    def scores(seen):
        evidence = random.normal(3.5 * seen, 0.8) + random.normal(0, 0.6, (ROWS, 1))
        chances = expit(logit(shares) + 3.5 * (evidence - 1.75)).clip(max=0.999)
        return {f"score_t{i}": chances[:, i] for i in range(20)}

    is_lost = (np.arange(20) == 5) & (random.random((ROWS, 1)) < lost)
    marks = {f"true_t{i}": truth[:, i] for i in range(20)}
    outputs = [scores(truth), scores(truth & ~is_lost)]
    return _two_models(marks, outputs, {"threshold": threshold}, random, task="multilabel")


def answers(random, missing=(0.02, 0.02), declared=True):
    """Two classes. `missing` is the share of each that gets free text for an answer."""
    truth = (random.random(ROWS) < 0.3).astype(int)

    def answered():
        said = np.array(["no", "yes"])[truth ^ (random.random(ROWS) < 0.1)]
        ramble = np.char.add("It depends on point ", random.integers(10**6, size=ROWS).astype(str))
        return {"prediction": np.where(random.random(ROWS) < np.take(missing, truth), ramble, said)}

    keys = {"no_answer": "other"} if declared else {}
    labels = {"truth": np.array(["no", "yes"])[truth]}
    return _two_models(labels, [answered(), answered()], {}, random, **keys)
