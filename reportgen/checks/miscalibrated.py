from dataclasses import dataclass

from reportgen.checks import doubt, skill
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
from reportgen.checks.diagnosis import LOOKS, Diagnosis, gap
from reportgen.results import Calibration, ReliabilityBin, Severity, Task
from reportgen.wording import decimal, plural, quoted, rough_percent

A_SIGN = 0.05
IF_IT_MATTERS = "Recalibrate if the exact chances matter."
RECALIBRATE = "before reading the scores as chances. That leaves their ranking as it is."


@dataclass(frozen=True, kw_only=True)
class Words:
    given: CheckInput
    found: Calibration

    @property
    def subject(self) -> str:
        return "Its probabilities are" if self.given.analysis.positive else "Its confidence is"

    def _seen(self, share: float) -> str:
        weighted = "a weighted " if self.given.model.weighted_confusion else ""
        return f"{weighted}{rough_percent(share)}"

    @property
    def _event(self) -> str:
        positive = self.given.analysis.positive
        return f"were {quoted(positive)}" if positive else "were right"

    @property
    def average(self) -> str:
        said, seen = rough_percent(self.found.predicted), self._seen(self.found.observed)
        cases = plural(self.given.model.rows, "case")
        return f"On average it says {said}, yet {seen} of the {cases} {self._event}."

    @property
    def slope(self) -> str:
        return f"The calibration slope is {decimal(self.found.slope.value)}, where 1 is right."

    def band(self, band: ReliabilityBin) -> str:
        return (
            f"In one band of {plural(band.rows, 'case')} it says about {_said(band)}, and "
            f"{self._seen(band.observed.value)} {self._event}."
        )


def _near(band: ReliabilityBin) -> str:
    return f"too {'high' if gap(band) < 0 else 'low'} where it says {_said(band)}"


def _said(band: ReliabilityBin) -> str:
    return rough_percent(round(band.predicted, 4))


def run(given: CheckInput) -> Answer:
    model, found = given.model, given.model.calibration
    if found is None:
        return NotApplicable("needs probabilities or logits, and both outcomes")
    diagnosis, words = Diagnosis(given=given, found=found), Words(given=given, found=found)

    def fired(severity: Severity, fault: str, detail: str, advice: str) -> Fired:
        ranking = skill.of_ranking(model, given.all_limits)
        causes = ["inverted-scores"] if found.slope.value < 0 else []
        if ranking and ranking.is_absent and not diagnosis.level_matters:
            causes += ["no-skill", "accuracy-misleading"]  # scores that vary, and mean nothing
        return Fired(
            severity=severity,
            headline=f"{words.subject} {fault}",
            detail=detail,
            advice=advice,
            evidence={
                "predicted": found.predicted,
                "observed": found.observed,
                "intercept": found.intercept.value,
                "slope": found.slope.value,
            },
            in_short=fault if given.analysis.positive else f"its confidence is {fault}",
            same_cause=causes,
        )

    level = "too high" if found.intercept.value < 0 else "too low"
    tilt = "too extreme" if found.slope.value < 1 else "too timid"
    if diagnosis.tilted_bands and given.analysis.task is not Task.BINARY:
        tilt = _near(diagnosis.tilted_bands[0])  # a low confidence is not an extreme one
    tilted = (
        f"{words.band(diagnosis.tilted_bands[0])} {words.slope}" if diagnosis.tilted_bands else ""
    )
    recalibrate = f"Recalibrate {RECALIBRATE}"
    if diagnosis.level_matters and not diagnosis.suits_deployment:
        detail = f"{words.average} {words.slope}" if diagnosis.slope_matters else words.average
        advice = f"If the test set has the real class mix, recalibrate {RECALIBRATE}"
        return fired("warning", level, detail, advice)
    if diagnosis.slope_matters:
        return fired("warning", tilt, tilted, recalibrate)
    if diagnosis.level_is_off and diagnosis.suits_deployment:
        detail = (
            f"{words.average} The test set's class mix differs from that of deployment by about "
            "as much."
        )
        advice = "Do not recalibrate it on this test set."
        return fired("note", "suited to deployment, not to this test set", detail, advice)
    band = diagnosis.worst_band
    if band and diagnosis.matters_alone(band):
        return fired("warning", _near(band), words.band(band), recalibrate)

    if band and diagnosis.matters(band):
        return fired("note", _near(band), words.band(band), IF_IT_MATTERS)
    if tilted and diagnosis.slope_is_far_off:
        return fired("note", tilt, tilted, IF_IT_MATTERS)
    if diagnosis.level_is_off:
        small_fault, detail = f"a little {level}", words.average
    elif tilted:
        small_fault, detail = f"a little {tilt}", tilted
    elif band:
        small_fault, detail = f"a little {_near(band)}", words.band(band)
    elif diagnosis.slope_is_off:
        detail = f"{words.slope} The bands do not bear that out, so a few scores may be the cause."
        return fired("note", f"perhaps {tilt}", detail, IF_IT_MATTERS)
    else:
        return _without_a_clear_gap(given, diagnosis)
    if diagnosis.open_errors:
        return fired("note", small_fault, detail, IF_IT_MATTERS)
    return Passed(f"{words.subject.lower()} {small_fault}. {detail[:-1]}", small_gap=True)


def _without_a_clear_gap(given: CheckInput, diagnosis: Diagnosis) -> Answer:
    if not (errors := diagnosis.open_errors):
        where = "both in the level and in the slope"
        if not diagnosis.found.slope.defined:
            where = "in the level; no slope can be fitted"
        return Passed(f"an error that matters is ruled out {where}")
    needed = doubt.cases_to_settle(
        cases=given.model.distinct_cases,
        error=max(errors),
        size=1,
        z=doubt.z_to_fire(given, looks=LOOKS),
    )
    found = diagnosis.found
    if min(found.intercept_p_value, found.slope_p_value) < A_SIGN:  # as the table's intervals show
        return doubt.cannot_tell("there is a sign of an error, but it could be chance", needed)
    return doubt.cannot_tell("no error is shown, but one that matters is not ruled out", needed)


CHECK = Check(
    id="miscalibrated",
    question="Do the stated probabilities match what happened?",
    explanation=(
        "Tests the overall level, the slope, and each bin of the reliability diagram. A wrong "
        "slope is a warning only where the bins bear it out, and one is off by `gap` or by twice "
        "the odds. A clear but smaller error is stated as that. With several classes it tests the "
        "confidence in the top class, which may be too low by under `gap` without a warning. Rank "
        "scores are never tested."
    ),
    limits={
        "odds_factor": Limit(default=1.3, meaning="the factor by which the odds are off overall"),
        "slope": Limit(default=1.3, meaning="the slope, or its inverse, that counts as off"),
        "gap": Limit(default=0.1, meaning="the gap between stated and observed in one bin"),
        "alpha": SIGNIFICANCE,
    },
    explained_by=["inverted-scores", "no-skill", "accuracy-misleading"],
    section="calibration",
    step="Recalibrate the probabilities before anyone reads them as chances.",
    run=run,
)
