from reportgen.checks import doubt
from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, NotApplicable, Passed
from reportgen.results import Limits, ModelResult
from reportgen.wording import joined, plural, quoted, rough_percent

FAR_AHEAD = 3  # the next feature makes this many times its errors
LUCK = 0.03  # how far the interval of a feature that is far ahead may reach below its limit
EASY, EASY_FEATURES = 0.85, 3  # a task is easy if this many features each reach that alone
CONFIRM = "Confirm that it is known when the prediction is made; if not, retrain without it."


def give_it_away(model: ModelResult, limits: Limits) -> dict[str, float]:
    """The features that all but reveal the label, with the balanced accuracy of each."""
    bar, margin = (limits[CHECK.id][name] for name in ("balanced_accuracy", "margin"))
    powers = {f.feature: f.balanced_accuracy for f in model.leakage.features}
    if sum(for_two_classes(model, p.value) >= EASY for p in powers.values()) >= EASY_FEATURES:
        margin = 0  # one of several strong features may well reach the bar by luck
    return {name: p.value for name, p in powers.items() if p.value >= bar and p.low >= bar - margin}


def for_two_classes(model: ModelResult, balanced_accuracy: float) -> float:
    """The figure that lies as far from guessing towards perfect where guessing gets 50%."""
    guessing = 1 / max(len(model.judged_classes), 2)
    return (1 + (balanced_accuracy - guessing) / (1 - guessing)) / 2


def run(given: CheckInput) -> Answer:
    model, bar = given.model, given.limits["balanced_accuracy"]
    if not model.leakage.features:
        return NotApplicable("needs features, and cases of two classes")
    if leaking := give_it_away(model, given.all_limits):
        return _gives_it_away(model, leaking)
    if fired := _stands_out(given):
        return fired
    best = model.leakage.features[0]
    power, name = best.balanced_accuracy, quoted(best.feature)
    seen = f"the most telling feature, {name}, reaches {rough_percent(power.value)} balanced "
    seen += "accuracy alone"
    if doubt.bounds(power, given.analysis.confidence)[1] < bar:
        return Passed(seen)
    unsure = f"{rough_percent(bar)} is not ruled out" if power.value < bar else "that could be luck"
    return doubt.near_the_limit(
        f"{seen}, and {unsure}",
        cases=model.distinct_cases,
        error=doubt.error_of(given, power.low, power.high),
        distance=bar - power.value,
    )


def _gives_it_away(model: ModelResult, leaking: dict[str, float]) -> Fired:
    strongest, power = next(iter(leaking.items()))
    names = joined(map(quoted, leaking), 2)
    return Fired(
        severity="warning",
        headline=f"{names} gives the answer away"
        if len(leaking) == 1
        else f"{names} give the answer away",
        detail=(
            f"{_sorts(model, strongest, power)} Such columns are often filled in after the "
            "outcome is known."
        ),
        advice=CONFIRM,
        evidence={"balanced_accuracy": leaking},
    )


def _stands_out(given: CheckInput) -> Fired | None:
    """An honest predictor can stand out too, so only a very strong one is more than a note."""
    model, limits = given.model, given.limits
    if len(model.leakage.features) < 2:
        return None
    best, second = model.leakage.features[:2]
    power, rival = best.balanced_accuracy, second.balanced_accuracy
    strength = for_two_classes(model, power.value)
    if strength < limits["stands_out"] or not power.low > rival.high:
        return None
    is_far_ahead = (
        strength >= limits["far_ahead"]
        and for_two_classes(model, power.low) >= limits["far_ahead"] - LUCK
        and 1 - rival.value >= FAR_AHEAD * (1 - power.value)
    )
    return Fired(
        severity="warning" if is_far_ahead else "note",
        headline=f"Is {quoted(best.feature)} known before the outcome?",
        detail=(
            f"{_sorts(model, best.feature, power.value)} The next best feature, "
            f"{quoted(second.feature)}, reaches {rough_percent(rival.value)}. A strong predictor "
            "can do that, and so can a column that is filled in afterwards."
        ),
        advice=CONFIRM,
        evidence={"balanced_accuracy": {best.feature: power.value}},
    )


def _sorts(model: ModelResult, feature: str, power: float) -> str:
    return (
        f"With no model at all, {quoted(feature)} sorts the "
        f"{plural(model.judged_rows, 'test case')} with {rough_percent(power)} balanced accuracy."
    )


CHECK = Check(
    id="feature-leaks-label",
    question="Does one feature alone all but reveal the label?",
    explanation=(
        "Each case is classified from the feature's value alone, using only the other cases, so "
        "a unique id earns nothing. A missing value counts as a value. A feature that falls "
        "short of that but clearly outdoes the rest is asked about. With several classes, the "
        "two limits for this lie equally far from guessing."
    ),
    limits={
        "balanced_accuracy": Limit(default=0.95, meaning="what the feature must reach alone"),
        "margin": Limit(
            default=0.05,
            meaning="how far below that its interval may reach, unless several features are strong",
        ),
        "stands_out": Limit(
            default=0.8, meaning="what a feature that clearly outdoes the rest needs for a note"
        ),
        "far_ahead": Limit(
            default=0.9, meaning="what it needs for a warning, at a third of the next's errors"
        ),
    },
    scope="data",
    section="leakage",
    step="Check that each input is known before the outcome, and retrain without any that is not.",
    run=run,
)
