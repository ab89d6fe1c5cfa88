"""Train a champion and a release candidate on handwritten digits, and save their labels.

Source: scikit-learn's copy of the UCI optical digits data, by E. Alpaydin and C. Kaynak. The
candidate's fault is planted: most of its training sevens are relabelled as ones.
"""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

DATA = Path(__file__).parents[1] / "data"

images, digits = load_digits(return_X_y=True)
train, test = train_test_split(range(len(digits)), test_size=0.5, random_state=0)
is_lost = (digits[train] == 7) & (np.random.default_rng(0).random(len(train)) < 0.6)
champion = MultinomialNB().fit(images[train], digits[train])
candidate = SVC().fit(images[train], np.where(is_lost, 1, digits[train]))
pl.DataFrame(
    {
        "id": test,
        "label": digits[test],
        "v1": champion.predict(images[test]),
        "v2": candidate.predict(images[test]),
    }
).sort("id").write_csv(DATA / "release.csv")
