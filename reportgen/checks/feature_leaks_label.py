from reportgen.checks.base import Answer, Check, CheckInput, Fired, Limit, NotApplicable, Passed
from reportgen.wording import joined, plural, quoted, rough_percent


def run(given: CheckInput) -> Answer:
    powers = {f.feature: f.balanced_accuracy for f in given.model.leakage.features}
    if not powers:
        return NotApplicable("needs features, and cases of two classes")
    bar = given.limits["balanced_accuracy"]
    leaking = {
        feature: power.value
        for feature, power in powers.items()
        if power.value >= bar and power.low >= bar - given.limits["margin"]
    }
    strongest = next(iter(leaking or powers))
    name, alone = quoted(strongest), rough_percent(powers[strongest].value)
    if not leaking:
        return Passed(f"the most telling feature, {name}, reaches {alone} balanced accuracy alone")
    names, cases = joined(map(quoted, leaking), 2), plural(given.model.judged_rows, "test case")
    return Fired(
        severity="warning",
        headline=f"{names} gives the answer away"
        if len(leaking) == 1
        else f"{names} give the answer away",
        detail=(
            f"With no model at all, {name} sorts the {cases} with {alone} balanced accuracy. Such "
            "columns are usually filled in after the outcome is known."
        ),
        advice="Confirm that it is known when the prediction is made; if not, retrain without it.",
        evidence={"balanced_accuracy": leaking},
    )


CHECK = Check(
    id="feature-leaks-label",
    question="Does one feature alone all but reveal the label?",
    explanation=(
        "Each case is classified from the feature's value alone, using only the other cases, so "
        "a unique id earns nothing. A missing value counts as a value."
    ),
    limits={
        "balanced_accuracy": Limit(default=0.95, meaning="what the feature must reach alone"),
        "margin": Limit(default=0.05, meaning="how far below that its interval may reach"),
    },
    scope="data",
    run=run,
)
