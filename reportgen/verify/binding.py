"""What a report of any release must share with today's results: counts, metrics and gates.

Wording, limits, intervals and the ways of searching the data may change between releases.
"""

import re

from reportgen.results import Results
from reportgen.verify.differences import Discrepancy

# Every release has computed these. A report without another metric may just be older, or have
# passed over a column of scores that is found today.
FIRST_METRICS = (
    "accuracy|balanced_accuracy|fpr|fnr|fdr|false_omission_rate|g_mean|mcc|kappa|informedness"
    "|markedness|lr_positive|lr_negative|diagnostic_odds_ratio|lift|prevalence|selection_rate"
    "|majority_baseline|(precision|recall|specificity|npv|f1|f2|f0_5|jaccard)"
    "(_macro|_weighted|_micro)?"
)
METRIC_SETS = r"(metrics|all_cases|baseline|at_deployment|per_class\..*|slices\[\]\.metrics)"
# Paths that must be on both sides, and equal.
REQUIRED = (
    r"title|classes\[\]|positive|confidence",
    r"models(\[\]\.(name|rows|excluded_rows|threshold|confusion\[\]\[\]))?",
    r"models\[\]\.slices\[\]\.(by\..*|rows)",
    r"models\[\]\.(class_counts\..*|slices\[\]\.counts)\.(tp|fn|fp|tn)",
    rf"models\[\]\.{METRIC_SETS}\.({FIRST_METRICS})\.value",
    r"gates\[\]\.(metric|severity|min|max|model|slice\..*|use|at|passed)",
    r"verdicts\[\]\.model",
    r"waivers\[\]\.(check|model|reason)",
    r"provenance\.(inputs\[\]\.(path|sha256|bytes|rows)|spec|spec_sha256|seed|date)",
)
# Paths that must be equal where both sides have them.
WHERE_STORED = (
    r"(deployment|presentation)\..*",
    rf"models\[\]\.{METRIC_SETS}\.\w+\.value",
    r"models\[\]\.(weighted_confusion\[\]\[\]|exclusions\..*|slices\[\]\.impact_ratio\.value)",
    r"models\[\]\.population\.(as_sampled|reweighted)\.\w+\.value",
    r"models\[\]\.drift\.periods\[\]\.(rows|metrics\.\w+\.value)",
    r"models\[\]\.sensitivity\[\]\.projections\[\]\.metrics\.\w+\.value",
    r"models\[\]\.(leakage\.(duplicates|overlap)\[\]\.rows|unlabelled\.(un)?flagged)",
    r"pairings\[\]\.(shared|only_a|only_b|disagreements)",
    r"comparisons\[\]\.difference\.value",
    r"task|gates\[\]\.(target|sample|against|worse_by|cases)",
    r"models\[\]\.answering\.((classes|groups)\[\]\.)?(cases|unanswered)",
    r"changes\[\]\.(broken|fixed|per_class\..*\.value)",
    r"models\[\]\.(samples\[\]\.(rows|metrics\.\w+\.value)|grades\[\]\.(rows|events))",
)


def binds_every_release(found: Discrepancy, fresh: Results) -> bool:
    if found.on_both_sides and _was_corrected(found, fresh):
        return False
    match found.route:
        case ("gates", int(position), "passed") if found.stored is False and found.on_both_sides:
            return fresh.gates[position].metric is not None  # a finding may since have been dropped
        case ("gates", int(position), "value") if found.on_both_sides:
            gate = fresh.gates[position]  # a count of findings, or an interval's end, may move
            return gate.metric is not None and gate.use == "estimate"
    patterns = (*REQUIRED, *WHERE_STORED) if found.on_both_sides else REQUIRED
    shape = re.sub(r"\[\d+\]", "[]", found.path)
    return any(re.fullmatch(pattern, shape, re.DOTALL) for pattern in patterns)


def _was_corrected(found: Discrepancy, fresh: Results) -> bool:
    """Whether an earlier release gave another value for such data. The data decides that."""
    match found.route:
        case ("models", int(position), *_, str(metric), "value") if metric.endswith("_micro"):
            counts = fresh.models[position].class_counts.values()
            return any(of_a_class.flagged and not of_a_class.positives for of_a_class in counts)
        case ("models", _, *_, "calibration_intercept", "value"):
            return found.fresh is None  # every score is 0, or every score is 1
        case ("comparisons", int(position), "difference", "value"):
            return bool(fresh.comparisons[position].without)
        case ("gates", int(position), "passed" | "value") if fresh.gates[position].target:
            return found.stored is None or found.stored is False  # it could only fail
    return False
