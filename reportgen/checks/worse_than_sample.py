from itertools import permutations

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
from reportgen.metrics import in_prose, told_apart
from reportgen.metrics.changes import stated_gap


def run(given: CheckInput) -> Answer:
    pairs = permutations(sample_gaps.unseen(given), 2)
    if not (falls := list(filter(None, (sample_gaps.fall(given, *pair) for pair in pairs)))):
        return NotApplicable("needs samples, one of them unseen and of the same classes")
    if shown := [fall for fall in falls if fall.is_shown(given, looks=len(falls))]:
        judged = given.model.judged_sample
        return _fired(given, max(shown, key=lambda fall: (fall.lower is judged, fall.size.value)))
    widest, matters = max(falls, key=lambda fall: fall.at_most(given)), given.limits["fall"]
    if widest.at_most(given) >= matters:
        return widest.unsettled(given, size=matters)
    return Passed(
        f"a gap of {stated_gap(widest.metric, matters)} between unseen samples is ruled out"
    )


def _fired(given: CheckInput, fall: Fall) -> Fired:
    lower, higher = (sample_gaps.on(own, given) for own in (fall.lower, fall.higher))
    then, now = (own.metrics[fall.metric].value for own in (fall.higher, fall.lower))
    # The last review may have been of that very sample.
    change = given.analysis.change(given.model.name, "previous")
    figures = [(m.metric, m.before, m.after) for m in change.metrics] if change else []
    (high, low), metric = told_apart(fall.metric, then, now), in_prose(fall.metric)
    return Fired(
        severity="warning" if fall.lower is given.model.judged_sample else "note",
        headline=f"It does worse {lower} than {higher}: {metric} {low} against {high}",
        detail=(
            "Neither counts as training data, so overfitting does not explain it, and nor does a "
            "change of class mix."
        ),
        same_cause=["worse-than-previous"] if (fall.metric, then, now) in figures else [],
        advice="Find out how the two samples differ, and which is more like real use.",
        evidence={
            "metric": fall.metric,
            "higher": fall.higher.name,
            "lower": fall.lower.name,
            "fall": fall.size.value,
        },
    )


CHECK = Check(
    id="worse-than-sample",
    question="Does the model do worse on one unseen sample than on another?",
    explanation=(
        "Compares ROC AUC, or else balanced accuracy, between the test and each of `samples` that "
        "has outcomes and is not the training sample. A warning where the test is the lower, as "
        "when an out-of-time sample falls below validation, and otherwise a note."
    ),
    limits={"fall": Limit(default=0.05, meaning="the gap that matters"), "alpha": SIGNIFICANCE},
    explained_by=["worse-than-previous"],
    section="samples",
    step="Find out how the samples differ.",
    run=run,
)
