from collections.abc import Iterator

from reportgen.checks import doubt, feature_leaks_label
from reportgen.checks.base import (
    ANY_TASK,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.metrics import in_prose, shown_figure, without_classes
from reportgen.results import Metrics, ModelResult
from reportgen.wording import joined, plural, quoted

LOOK_FOR_LEAKS = (
    "Check that no input reveals the answer and that no test case was used in training."
)
STRONG = 0.75  # the balanced accuracy of a strong feature alone, as if of two classes
BY_LUCK = 300  # in fewer cases, a model that errs once in a hundred may well make no mistake


def run(given: CheckInput) -> Answer:
    model, bound = given.model, given.limits["lower_bound"]
    candidates = _candidates(model.judged_metrics)
    if not candidates:
        return NotApplicable("needs cases of at least two classes")
    if model.mistakes == 0 and model.rows >= given.limits["flawless_cases"]:
        return _fired(
            given,
            f"The prediction equals the true label in all {plural(model.rows, 'case')}.",
            doubted=(
                "That also happens when a model's own output is taken for the true labels, or when "
                "the answers leak."
            ),
            advice=f"Check that the true labels did not come from the model. {LOOK_FOR_LEAKS}",
            evidence={i: e.value for i, e in candidates.items()},
        )
    if not (perfect := _near_perfect(given, candidates)):
        return Passed("the results are not near perfect")
    metric = max(perfect, key=lambda i: perfect[i].low >= bound)
    found, name = perfect[metric], without_classes(in_prose(metric), model.stray_classes)
    mistakes, cases = plural(model.mistakes, "mistake"), plural(model.rows, "case")
    seen = f"{name} is {shown_figure(metric, found)}, with {mistakes} in {cases}"
    if found.low < bound:
        # This near a perfect score, the interval's reach shrinks in step with the cases.
        times = (1 - found.low) / (1 - bound) if bound < 1 else None
        needed = doubt.rounded_up(model.distinct_cases * max(times, 1.5)) if times else None
        return doubt.cannot_tell(f"its {seen}, which could be luck", needed)
    return _fired(
        given,
        f"Its {seen}.",
        doubted="Unless the task is an easy one, results like this point to a leak.",
        advice=LOOK_FOR_LEAKS,
        evidence={metric: found.value},
    )


def _candidates(metrics: Metrics) -> Metrics:
    wanted = ("balanced_accuracy", "roc_auc") if "balanced_accuracy" in metrics else ("f1_micro",)
    return {i: metrics[i] for i in wanted if i in metrics and metrics[i].defined}


def _near_perfect(given: CheckInput, metrics: Metrics) -> Metrics:
    limits = {**given.limits, "f1_micro": given.limits["balanced_accuracy"]}
    return {i: e for i, e in _candidates(metrics).items() if e.value >= limits[i]}


def _fired(
    given: CheckInput, seen: str, *, doubted: str, advice: str, evidence: dict[str, float]
) -> Fired:
    model = given.model
    strong = _strong_features(model)
    is_easy = len(strong) >= 2 and (model.mistakes > 0 or model.rows < BY_LUCK)
    is_easy &= not feature_leaks_label.give_it_away(model, given.all_limits)
    if is_easy:
        names = joined(map(quoted, strong), 3)
        doubted = f"The task may simply be easy: {names} each tell much of the answer alone."
    return Fired(
        severity="note" if is_easy else "warning",
        headline="Too good to be true?",
        detail=f"{seen} {doubted}",
        advice=advice,
        evidence=evidence | {"mistakes": model.mistakes},
        same_cause=tuple(_causes(given)),
    )


def _strong_features(model: ModelResult) -> list[str]:
    return [
        power.feature
        for power in model.leakage.features
        if feature_leaks_label.for_two_classes(model, power.balanced_accuracy.value) >= STRONG
    ]


def _causes(given: CheckInput) -> Iterator[str]:
    """A feature that does nearly as well alone, or shared cases that the result rests on."""
    model, found = given.model, given.model.leakage
    if feature_leaks_label.give_it_away(model, given.all_limits):
        yield "feature-leaks-label"
    shared = [(r.rows, r.without) for r in found.overlap if r.key != "features"]
    shared += [(matches.set_aside, matches.without) for matches in found.matches]
    if any(rows and not _near_perfect(given, without) for rows, without in shared):
        yield "train-test-overlap"


CHECK = Check(
    id="too-good-to-be-true",
    question="Are the results suspiciously close to perfect?",
    explanation=(
        "Some tasks really are easy. It is a note where several features are strong alone and none "
        "gives the answer away; otherwise waive the finding, with the reason, if this is one."
    ),
    limits={
        "roc_auc": Limit(default=0.999, meaning="the ROC AUC that counts as near perfect"),
        "balanced_accuracy": Limit(
            default=0.995, meaning="the balanced accuracy, or micro F1, that does"
        ),
        "lower_bound": Limit(
            default=0.99,
            meaning="the least that its interval must reach down to, so that it is not luck",
        ),
        "flawless_cases": Limit(
            default=30, meaning="the cases from which having no mistake at all is doubted"
        ),
    },
    explained_by=["feature-leaks-label", "train-test-overlap"],
    section="leakage",
    step="Look for a leak of the answers into the model.",
    tasks=ANY_TASK,
    run=run,
)
