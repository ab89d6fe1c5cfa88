from reportgen.checks import sample_gaps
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
from reportgen.checks.sample_gaps import Fall
from reportgen.metrics.changes import stated_gap
from reportgen.wording import capitalised, quoted, together


def run(given: CheckInput) -> Answer:
    trained = next((own for own in given.model.samples if own.training), None)
    if trained is None:
        return NotApplicable("needs a training sample among samples")
    each = (sample_gaps.fall(given, trained, own) for own in sample_gaps.unseen(given))
    if not (falls := list(filter(None, each))):
        return NotApplicable("needs the same classes in the training sample and another")
    # Overfitting shows on every unseen sample. A fall on only some of them is something else.
    if not (held := [fall for fall in falls if not fall.is_shown(given)]):
        return _fired(given, min(falls, key=lambda fall: fall.size.value), is_alone=len(falls) == 1)
    best, large = min(held, key=lambda fall: fall.at_most(given)), given.limits["large"]
    if best.at_most(given) >= large:
        return best.unsettled(given, size=large)
    size = stated_gap(best.metric, large)
    return Passed(f"{best.told(given)}, so overfitting of {size} or more is ruled out")


def _fired(given: CheckInput, least: Fall, *, is_alone: bool) -> Fired:
    """`is_alone` says that there is no other unseen sample."""
    trained = quoted(least.higher.name)
    why = f"The training file holds the cases of {trained}."
    if least.higher.training == "by its name":
        why = f"By its name, {trained} is taken for the data that the model was fitted on."
    cause = "Every unseen sample shows such a fall, as overfitting would give."
    if is_alone:
        cause = (
            "Overfitting alone gives such a gap, though the cases may have changed too. An unseen "
            "sample from the time of training would tell."
        )
    return Fired(
        severity="warning" if least.size.value >= given.limits["large"] else "note",
        headline="It does better on its training data than on unseen cases",
        detail=together(f"{capitalised(least.told(given))}.", why, cause),
        advice=f"Do not quote the figures of {trained}.",
        evidence={
            "metric": least.metric,
            "training": least.higher.name,
            "unseen": least.lower.name,
            "fall": least.size.value,
        },
    )


CHECK = Check(
    id="overfitting",
    question="Does the model do better on its training sample than on unseen cases?",
    explanation=(
        "Fires when ROC AUC, or else balanced accuracy, is clearly lower on every unseen sample "
        "than on the training sample. One of `samples` counts as that if `training_file` holds its "
        "cases or, where that cannot be told, if it has a name such as training or development."
    ),
    limits={
        "fall": Limit(default=0.02, meaning="the fall from which it is a note"),
        "large": Limit(default=0.05, meaning="and from which it is a warning"),
        "alpha": SIGNIFICANCE,
    },
    section="samples",
    step="Quote only the figures of unseen cases, and check whether the model is overfitted.",
    run=run,
)
