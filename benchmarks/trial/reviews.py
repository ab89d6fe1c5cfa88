"""The specs of the trial's reviews: honest ones, and ones with a fault put in.

Each gives scores only, with no threshold, as a first review usually does. No file has ids, so a
leak has to be seen in the features.
"""

import zlib

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression

from benchmarks.trial.learners import cross_validated, probabilities

TESTED = 0.3
TRAINED_IN_TIME = 0.4
FAULT_ROWS = 6000  # the most that a leak is put into, before any copies
JITTER = 0.01  # of a column's standard deviation
COPIED = 0.5
DERIVED_SEPARATION = 3.0  # standard deviations, which alone sorts 93% of cases
START, DAYS, CHANGED_FROM = pd.Timestamp("2024-01-01"), 366, 182  # the second half of a year


def random_for(real, *keys):
    return np.random.default_rng(zlib.crc32(repr((real.name, *keys)).encode()))


def scored(real, rows, scores):
    """The model's keys for some rows and their probabilities."""
    if real.positive:
        name = f"p {real.positive}"
        return {"data": rows.join(scores[real.positive].rename(name)), "columns": {"score": name}}
    named = {label: f"p {label}" for label in scores}
    return {"data": rows.join(scores.rename(columns=named)), "columns": {"scores": named}}


def spec(real, models, **keys):
    found = {"title": real.name, "models": models, "columns": {"truth": "truth", "id": "none"}}
    if real.positive:
        found["positive"] = real.positive
    if "when" in models[0]["data"]:
        found["columns"]["time"] = "when"
    return found | keys


def _reviewed(real, train, test, learners, features=None):
    features = features or real.features
    models = [
        {"name": learner} | scored(real, test, probabilities(learner, train, test, features))
        for learner in learners
    ]
    kept = [*features, *(["when"] if "when" in train else [])]
    return spec(
        real,
        models,
        slices=real.slices.split(),
        features=features,
        training_file={"data": train[kept]},
    )


def split(frame, random):
    frame = frame.drop(columns="when", errors="ignore").reset_index(drop=True)
    tested = random.permutation(len(frame)) < TESTED * len(frame)
    return frame[~tested], frame[tested]


def _some(real, random):
    return real.frame.sample(min(len(real.frame), FAULT_ROWS), random_state=random)


def usual_learners(real):
    """Logistic regression, and one of the two kinds of trees by the toss of a coin."""
    return ["logistic", ["boosting", "forest"][zlib.crc32(real.name.encode()) % 2]]


def honest(real, run=0):
    train, test = split(real.frame, random_for(real, "honest", run))
    return _reviewed(real, train, test, usual_learners(real))


def out_of_time(real):
    """Trained on the earliest cases, and tested on all that came later."""
    frame = real.frame.dropna(subset="when")
    early = frame["when"] <= frame["when"].quantile(TRAINED_IN_TIME, "lower")
    return _reviewed(real, frame[early], frame[~early], usual_learners(real)[1:])


def is_imbalanced(real):
    sizes = real.frame["truth"].value_counts()
    return sizes.min() <= sizes.max() / 2


def _jittered(rows, real, random):
    """A little noise on each feature that holds more than a few different numbers."""
    numbers = real.frame[real.features].select_dtypes("number")
    varied = numbers.loc[:, numbers.nunique() > 10]
    noise = random.normal(size=(len(rows), varied.shape[1])) * JITTER * varied.std().to_numpy()
    return rows.assign(**{c: rows[c] + noise[:, i] for i, c in enumerate(varied)})


def can_be_jittered(real):
    return bool((real.frame[real.features].select_dtypes("number").nunique() > 10).any())


def oversampled(real, learner, jitter=False):
    """The smaller classes are filled up with copies before the split."""
    random = random_for(real, "oversampled", learner, jitter)
    frame = _some(real, random)
    largest = frame["truth"].value_counts().max()
    copies = pd.concat(
        own.sample(largest - len(own), replace=True, random_state=random)
        for _, own in frame.groupby("truth")
    )
    both = pd.concat([frame, _jittered(copies, real, random) if jitter else copies])
    return _reviewed(real, *split(both, random), [learner])


def near_copies(real, learner):
    """Half the cases, of any class, are in the data twice, with a little noise."""
    random = random_for(real, "near copies", learner)
    frame = _some(real, random)
    copies = _jittered(frame.sample(frac=COPIED, random_state=random), real, random)
    return _reviewed(real, *split(pd.concat([frame, copies]), random), [learner])


def derived_feature(real):
    """A further feature is the outcome, blurred."""
    random = random_for(real, "derived")
    frame = _some(real, random)
    noted = random.normal(DERIVED_SEPARATION * pd.factorize(frame["truth"], sort=True)[0])
    parts = split(frame.assign(noted=noted.round(2)), random)
    return _reviewed(real, *parts, ["boosting"], [*real.features, "noted"])


def real_leak(real):
    """The data set's own column that is only known afterwards is used as a feature."""
    random = random_for(real, "leak")
    parts = split(_some(real, random), random)
    return _reviewed(real, *parts, ["boosting"], [*real.features, real.leak])


def class_weights(real):
    train, test = split(real.frame, random_for(real, "honest", 0))
    return _reviewed(real, train, test, ["balanced logistic"])


def predictions(real, learner="logistic"):
    """Every row's truth, and its probabilities from cross-validation."""
    return real.frame["truth"], cross_validated(learner, real.frame, real.features)


def moved_class(real):
    """The positive class, or else the second most common."""
    return real.positive or real.frame["truth"].value_counts().index[1]


def over_a_year(real, change, run=0, rows=None):
    """Real predictions, dealt at random over a year, in whose second half something changes.

    `change` is "odds" (the odds of one class double at every score), "mix" (half the cases of that
    class go) or "nothing". With `rows`, that many cases are drawn from the predictions.
    """
    random, label = random_for(real, "year", change, run, rows), moved_class(real)
    truth, scores = predictions(real)
    chance = IsotonicRegression().fit_transform(scores[label], truth == label)
    picked = np.arange(len(truth)) if rows is None else random.integers(len(truth), size=rows)
    truth, chance = truth.to_numpy()[picked], chance[picked]
    day, luck = random.integers(DAYS, size=len(truth)), random.random(len(truth))
    late, kept = day >= CHANGED_FROM, np.ones(len(truth), bool)
    if change == "odds":  # turning this share of the others into the class doubles its odds
        truth = np.where(late & (luck < chance / (1 + chance)), label, truth)
    elif change == "mix":
        kept = ~(late & (truth == label) & (luck < 0.5))
    cases = pd.DataFrame({"truth": truth, "when": START + pd.to_timedelta(day, "D")})
    model = scored(real, cases[kept], scores.iloc[picked].reset_index(drop=True)[kept])
    return spec(real, [{"name": "logistic"} | model])
