"""The metrics of classes that have an order. A step is the distance from one class to the next."""

import math
from functools import partial

from reportgen.metrics import methods
from reportgen.metrics.base import SIGNED, UNBOUNDED, Metric, OfCases
from reportgen.stats.ratings import Ratings

ONE_CLASS = "every label and every prediction is of one class"

DECLARED = (
    Metric(
        id="kappa_quadratic",
        name="Quadratic kappa",
        formula="1 − mean squared steps off / the same with the predictions dealt at random",
        meaning="Closeness to the truth, with far misses counting most: 0 is chance, 1 is perfect.",
        range=SIGNED,
        percent=False,
        synonyms=("qwk", "quadratic_kappa", "quadratic_weighted_kappa"),
        source="scikit-learn's cohen_kappa_score with quadratic weights, after Cohen (1968)",
        ordinal=OfCases(
            compute=partial(Ratings.kappa, power=2), method=methods.GAMMA, undefined=ONE_CLASS
        ),
    ),
    Metric(
        id="kappa_linear",
        name="Linear kappa",
        formula="1 − mean steps off / the same with the predictions dealt at random",
        meaning="Closeness to the truth, each step counting the same: 0 is chance, 1 is perfect.",
        range=SIGNED,
        percent=False,
        synonyms=("linear_kappa",),
        source="scikit-learn's cohen_kappa_score with linear weights, after Cohen (1968)",
        ordinal=OfCases(
            compute=partial(Ratings.kappa, power=1), method=methods.GAMMA, undefined=ONE_CLASS
        ),
    ),
    Metric(
        id="mae",
        name="Mean absolute error",
        formula="mean of |predicted − true|, in steps",
        meaning="How many steps of the scale a prediction is off, on average.",
        range=UNBOUNDED,
        better="lower",
        percent=False,
        digits=2,
        synonyms=("mean_absolute_error",),
        source="scikit-learn's mean_absolute_error of the classes' positions",
        ordinal=OfCases(compute=Ratings.mean_absolute_error, method=methods.GAMMA),
    ),
    Metric(
        id="within_one",
        name="Within-one accuracy",
        formula="share of cases with |predicted − true| ≤ 1 step",
        meaning="How often a prediction is right, or only one step off.",
        synonyms=("within_one_accuracy", "adjacent_accuracy"),
        source="its formula",
        ordinal=OfCases(compute=Ratings.within_one, method=methods.BY_CASE),
    ),
    Metric(
        id="mean_error",
        name="Mean error",
        formula="mean of predicted − true, in steps",
        meaning="Above 0, the model rates too high on average; below 0, too low.",
        range=(-math.inf, math.inf),
        better="near 0",
        percent=False,
        digits=2,
        source="its formula",
        ordinal=OfCases(compute=Ratings.mean_error, method=methods.CASE_WALD),
    ),
)
