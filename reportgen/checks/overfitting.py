from dataclasses import dataclass

from reportgen.checks import doubt
from reportgen.checks.base import (
    SIGNIFICANCE,
    Answer,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.metrics import in_prose, told_apart
from reportgen.metrics.changes import stated_gap
from reportgen.results import Estimate, SampleResult
from reportgen.stats import differences
from reportgen.stats.intervals import Level
from reportgen.wording import capitalised, quoted, together

MEASURES = ("roc_auc", "balanced_accuracy")  # no class mix moves them


@dataclass(frozen=True, kw_only=True)
class Fall:
    """From the training sample to one that the model did not see."""

    metric: str
    trained: SampleResult
    unseen: SampleResult
    is_judged: bool  # whether `unseen` is the model's own test
    size: Estimate
    p_value: float

    @property
    def told(self) -> str:
        values = (own.metrics[self.metric].value for own in (self.trained, self.unseen))
        then, now = told_apart(self.metric, *values)
        where = "in this test" if self.is_judged else f"on {quoted(self.unseen.name)}"
        return f"{in_prose(self.metric)} is {then} on {quoted(self.trained.name)} and {now} {where}"


def _falls(given: CheckInput, trained: SampleResult) -> list[Fall]:
    """The smallest first, on the first measure that the training sample and the test both have."""
    judged, level = given.model.judged_sample, Level(confidence=given.analysis.confidence)
    assert judged

    def has(own: SampleResult, metric: str) -> bool:
        return metric in own.metrics and own.metrics[metric].defined

    if (metric := next((i for i in MEASURES if has(trained, i) and has(judged, i)), None)) is None:
        return []
    found = []
    for own in (*given.model.samples, judged):
        if has(own, metric) and not own.training:
            both = trained.metrics[metric], own.metrics[metric]
            then, now = ((e.value, e.low, e.high) for e in both)
            gap = differences.mover(then, now, level)
            found.append(
                Fall(
                    metric=metric,
                    trained=trained,
                    unseen=own,
                    is_judged=own is judged,
                    size=Estimate.of(gap.value, gap.interval, "MOVER, unpaired"),
                    p_value=gap.p_value,
                )
            )
    return sorted(found, key=lambda fall: fall.size.high)


def run(given: CheckInput) -> Answer:
    trained = next((own for own in given.model.samples if own.training), None)
    if trained is None:
        return NotApplicable(
            "needs one of samples that is named training or development, or is in the training_file"
        )
    if not (falls := _falls(given, trained)):
        return NotApplicable("needs cases of two classes in the training sample and the test")
    matters = given.limits["fall"]

    def is_shown(fall: Fall) -> bool:
        return fall.size.value >= matters and given.significant(fall.p_value / 2)

    # Overfitting shows on every unseen sample. A fall on only some of them is something else.
    least, own = falls[0], next(fall for fall in falls if fall.is_judged)
    if is_shown(least):
        return _fired(given, least, own, only_the_test=len(falls) == 1)
    later = ""
    if is_shown(own):
        (figure,) = told_apart(own.metric, own.unseen.metrics[own.metric].value)
        later = f"; it is {figure} in this test"
    most = doubt.bounds(least.size, given.analysis.confidence)[1]
    if most < given.limits["large"]:
        verdict = f"{later}, a fall that overfitting does not explain" if later else ""
        large = stated_gap(least.metric, given.limits["large"])
        return Passed(
            f"{least.told}, which rules out a gap of {large}{verdict}", small_gap=bool(later)
        )
    needed = doubt.cases_to_settle(
        cases=least.trained.rows + least.unseen.rows,
        error=doubt.error_of(given, least.size.low, least.size.high),
        size=given.limits["large"],
        z=doubt.z_to_fire(given),
    )
    unsure = f"{least.told}, which neither shows overfitting nor rules it out{later}"
    return doubt.cannot_tell(unsure, needed, of="cases in the two samples together")


def _fired(given: CheckInput, least: Fall, own: Fall, *, only_the_test: bool) -> Fired:
    trained = quoted(least.trained.name)
    why = f"The training file holds the cases of {trained}."
    if least.trained.training == "by its name":
        why = f"By its name, {trained} is taken for the data that the model was fitted on."
    cause = "A fall from the training data to unseen cases is overfitting, and no sign of drift."
    if only_the_test:
        cause = (
            "A fall from the training data is no sign of drift. To see whether there is drift too, "
            "add a sample from the same period that the model never saw."
        )
    elif own.size.low > least.size.high:
        cause += " This test is lower still, which overfitting does not explain."
    return Fired(
        severity="warning" if least.size.value >= given.limits["large"] else "note",
        headline="It does better on its training data than on unseen cases",
        detail=together(f"{capitalised(least.told)}.", why, cause),
        advice=f"Do not quote the figures of {trained}. A simpler model may lose less.",
        evidence={
            "metric": least.metric,
            "training": least.trained.name,
            "unseen": least.unseen.name,
            "fall": least.size.value,
        },
    )


CHECK = Check(
    id="overfitting",
    question="Does the model do better on its training sample than on unseen cases?",
    explanation=(
        "Compares ROC AUC, or else balanced accuracy, between the training sample and the unseen "
        "one on which a fall is least likely: if any held up, a fall on the others is no "
        "overfitting. One of `samples` counts as the training sample if `training_file` holds "
        "its cases or, where that cannot be told, if it has a name such as training or development."
    ),
    limits={
        "fall": Limit(default=0.02, meaning="the fall from which it is a note"),
        "large": Limit(default=0.05, meaning="and from which it is a warning"),
        "alpha": SIGNIFICANCE,
    },
    section="samples",
    step="Quote only the figures of unseen cases, and try a simpler model.",
    run=run,
)
