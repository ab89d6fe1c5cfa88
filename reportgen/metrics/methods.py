"""The methods of the intervals: the names that estimates carry, and what a reader is told.

A name starts with "modified" unless its source alone gives the interval. docs/methods.md has the
formula under each name.
"""

# (weighted or clustered, within three cases of either end) -> the name
WILSON = {
    (False, False): "Wilson",
    (False, True): "modified Wilson (Poisson bound)",
    (True, False): "modified Wilson (effective sample size)",
    (True, True): "modified Wilson (effective sample size, Poisson bound)",
}
LARGEST_SHARE = "modified Wilson (largest share)"
DIRICHLET = "modified Bayesian bootstrap"
WEIGHTED_DIRICHLET = "modified Bayesian bootstrap (weights)"
CLUSTER_BOOTSTRAP = "modified Bayesian bootstrap (clusters)"
DELONG = "modified DeLong"
TEXTBOOK_DELONG = "DeLong"
INFLUENCE = "modified Wilson (influence function)"
NEWCOMBE = "modified Newcombe"
GAMMA = "modified mid-p gamma"
FOLDED_NORMAL = "modified test inversion (folded normal)"
WALD = "modified Wald"
BY_CASE = "modified Wilson (case by case)"
CASE_WALD = "modified Wald (case by case)"

# The names in reports that releases up to 1.2 stored.
EARLIER_NAMES = {
    "Wilson, Poisson bound": WILSON[False, True],
    "Wilson, effective sample size": WILSON[True, False],
    "Wilson, effective sample size, Poisson bound": WILSON[True, True],
    "Dirichlet draws": DIRICHLET,
    "weighted Dirichlet draws": WEIGHTED_DIRICHLET,
    "cluster Bayesian bootstrap": CLUSTER_BOOTSTRAP,
    "DeLong, score-type": DELONG,
    "influence function, Wilson-type": INFLUENCE,
    "Newcombe, bias-adjusted": NEWCOMBE,
    "mid-p gamma": GAMMA,
    "folded-normal test inversion": FOLDED_NORMAL,
    "Wald, sandwich variance": WALD,
}

DESCRIPTIONS = {
    (*WILSON.values(), LARGEST_SHARE): (
        "Wilson's score interval. Modified within three cases of 0 or 100%, for weights or "
        "clusters, and for the largest of near-equal classes."
    ),
    (DIRICHLET, WEIGHTED_DIRICHLET): (
        "Bayesian bootstrap, modified: seeded draws of the confusion matrix, with extra cases. "
        "This also gives the prevalence projections and their bands."
    ),
    (CLUSTER_BOOTSTRAP,): (
        "Bayesian bootstrap, modified: seeded draws that re-weight whole clusters, with extra "
        "cases."
    ),
    (DELONG,): (
        "DeLong, modified: a score-type interval, with Hanley and McNeil's variance blended in "
        "where few cases are misranked."
    ),
    (INFLUENCE,): (
        "Wilson, modified: each case's influence on the estimate gives its variance, and the "
        "lower end allows for bias."
    ),
    (BY_CASE,): (
        "Wilson, modified: each case is one unit, however many labels it has, and its influence "
        "on the estimate gives the variance. Averages over labels allow for the bias of rare ones."
    ),
    (CASE_WALD,): "Wald, modified: the variance of the cases' influences, and of one more case.",
    (NEWCOMBE,): (
        "Newcombe's interval for recall minus false positive rate, modified: moved down for "
        "having picked the best threshold."
    ),
    (GAMMA,): (
        "Fay and Kim's mid-p gamma interval, modified for a mean: it allows for one more large "
        "error than was seen."
    ),
    (FOLDED_NORMAL,): (
        "Test inversion, modified: the values that could give the error seen, which noise alone "
        "inflates."
    ),
    (WALD,): (
        "Wald, modified: the larger of two variances, and a slope's interval leans away from "
        "zero. Scores of exactly 0 or 1 are moved halfway to the nearest other score."
    ),
}


def current_name(method: str) -> str:
    return EARLIER_NAMES.get(method, method)
