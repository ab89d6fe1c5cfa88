from dataclasses import asdict, replace

from reportgen.checks import doubt
from reportgen.checks.base import (
    ANY_TASK,
    SIGNIFICANCE,
    Answer,
    CannotTell,
    Check,
    CheckInput,
    Fired,
    Limit,
    NotApplicable,
    Passed,
)
from reportgen.checks.resemblance import LOOKS, Resemblance, copied, copied_error
from reportgen.metrics import in_prose, told_apart
from reportgen.results import (
    SEVERITIES,
    ClassMatches,
    FeatureMatches,
    Limits,
    Metrics,
    Repeats,
    Severity,
)
from reportgen.wording import plural, quoted, rough_percent, say

HOW_SHARED = {
    "id": "Of {cases}, {shared} an id that is in the training data.",
    "cluster": "Of {cases}, {shared} a subject who is in the training data.",
}
ALIKE = {"identical": "the same features as", "near": "the same or nearly the same features as"}
SPLIT_FIRST = (
    "If a class was oversampled, split first, oversample only the training data, and test again."
)
TRACE_THEM = (
    "Find out whether they are copies, or the same subjects. If so, split by subject and test "
    "again. If such repeats also come up in real use, waive this with that reason."
)


def beyond_chance(repeats: Repeats, limits: Limits) -> bool:
    return repeats.rows > limits[CHECK.id]["times_chance"] * repeats.chance


def readings(given: CheckInput) -> list[Resemblance]:
    return [Resemblance(given=given, found=found) for found in given.model.leakage.matches]


def without_them(metrics: Metrics, without: Metrics, them: str = "them") -> str:
    """What becomes of the figure that best shows skill. Empty where no figures are left."""
    for metric in ("roc_auc", "roc_auc_macro", "balanced_accuracy"):
        if metric in without and without[metric].defined:
            rest, whole = told_apart(metric, without[metric].value, metrics[metric].value)
            change = f"stays at {rest}" if rest == whole else f"is {rest} instead of {whole}"
            return f"Without {them}, {in_prose(metric)} {change}."
    return ""


def run(given: CheckInput) -> Answer:
    if not given.model.leakage.overlap:
        return NotApplicable(
            "needs a training_file that shares an id, a cluster or features with the test set"
        )
    alike = readings(given)
    proof, shared = _proof(given), max(map(_proven, given.model.leakage.overlap))
    # Matches that the shared ids account for are no further news.
    further = [r for r in alike if r.found.matched / r.found.cases > 2 * shared / given.model.rows]
    evidence = min(filter(None, map(_evidence, further)), key=_rank, default=None)
    if proof and evidence and evidence.severity != "note":
        also = plural(shared, "test case also has", "test cases also have")
        return replace(
            evidence,
            severity=min(proof, evidence, key=_rank).severity,
            detail=f"{evidence.detail} {also} an id or a subject that is in the training data.",
            evidence=evidence.evidence | {"overlap": [*map(_counts, given.model.leakage.overlap)]},
        )
    return proof or evidence or _without_a_finding(given, alike)


def _rank(fired: Fired) -> int:
    return SEVERITIES.index(fired.severity)


def _proven(repeats: Repeats) -> int:
    return 0 if repeats.key == "features" else repeats.rows


def _proof(given: CheckInput) -> Fired | None:
    model = given.model
    if not (shared := [r for r in model.leakage.overlap if _proven(r)]):
        return None
    worst = max(shared, key=lambda r: r.rows)
    cases, have = plural(model.rows, "test case"), plural(worst.rows, "has", "have")
    counted = say(HOW_SHARED[worst.key], cases=cases, shared=have)
    advice = "Remove them from the test set, splitting by subject, and test again."
    if worst.key == "id" and worst.rows == model.rows:
        advice += " If each file merely numbers its own rows, do not use that column as the id."
    effect = without_them(model.judged_metrics, worst.without)
    return Fired(
        severity="critical" if worst.rows >= given.limits["share"] * model.rows else "warning",
        headline=(
            f"{rough_percent(worst.rows / model.rows)} of the test cases were seen in training"
        ),
        detail=f"{counted} Remembering them can pass for skill. {effect}".rstrip(),
        advice=advice,
        evidence={"overlap": [_counts(r) for r in shared]},
    )


def _counts(repeats: Repeats) -> dict[str, object]:
    return {"key": repeats.key, "rows": repeats.rows, "chance": repeats.chance}


def _evidence(reading: Resemblance) -> Fired | None:
    if not reading.is_suspect:
        return None
    model, found = reading.given.model, reading.found
    share = rough_percent(found.matched / found.cases)
    headline = f"{share} of the test cases look like training cases"
    detail, advice = f"{_counted(reading)} {_effect(found)}", TRACE_THEM
    severity: Severity = "critical" if reading.flatters_greatly else "warning"
    if reading.one_sided:
        own, other = reading.one_sided
        headline = f"Many {quoted(own.label)} test cases look like copies of training cases"
        detail, advice = f"{_by_class(reading, own, other)} {_effect(found)}", SPLIT_FIRST
    elif reading.flatters:
        headline = f"{headline}, which flatters the result"
    elif reading.is_widespread:
        detail += " That they flatter the result is not ruled out."
    else:
        severity = "note"
        advice = "Unrelated cases can look alike. If these are copies, remove them from the test."
    time = model.leakage.time
    if time and time.test_start > time.training_end and not _is_inexplicable(reading):
        severity = "note"
        detail += " The test cases all came later, so real use may bring such repeats too."
    return Fired(
        severity=severity,
        headline=headline,
        detail=detail,
        advice=advice,
        evidence={
            "overlap": [_counts(r) for r in model.leakage.overlap if r.key == "features"],
            "likeness": found.likeness,
            "classes": [asdict(own) for own in found.classes],
        },
    )


def _is_inexplicable(reading: Resemblance) -> bool:
    """Recurring kinds of case would have recurred within the training data too."""
    return reading.found.likeness == "identical" and reading.is_unexplained


def _examined(reading: Resemblance) -> str:
    return "sampled" if reading.found.cases < reading.given.model.rows else "test"


def _counted(reading: Resemblance) -> str:
    model, found = reading.given.model, reading.found
    counted = (
        f"Of {found.cases:,} {_examined(reading)} cases, {found.matched:,} have "
        f"{ALIKE[found.likeness]} a training case"
    )
    if _is_inexplicable(reading):
        (whole,) = (r for r in model.leakage.overlap if r.key == "features")
        twins = rough_percent(whole.chance / model.rows)
        return f"{counted}, though at most {twins} of the training cases match one another."
    return f"{counted}; chance would give about {found.chance:,.0f}."


def _by_class(reading: Resemblance, own: ClassMatches, other: ClassMatches) -> str:
    cases = f"{_examined(reading)} cases"
    fewer = f"{other.matched:,}" if other.matched else "none"
    return (
        f"Of {own.cases:,} {quoted(own.label)} {cases}, {own.matched:,} have "
        f"{ALIKE[reading.found.likeness]} a training case, where chance would give about "
        f"{own.chance:,.0f}. That is so for {fewer} of the {other.cases:,} "
        f"{quoted(other.label)} ones. Oversampling before the split leaves this pattern."
    )


def _effect(found: FeatureMatches) -> str:
    are_all = found.set_aside == found.matched
    them = "them" if are_all else f"the {found.set_aside:,} that differ slightly"
    return without_them(found.metrics, found.without, them) or (
        "Every case of one class matches, so this test cannot show how it does on new ones."
    )


def _without_a_finding(given: CheckInput, alike: list[Resemblance]) -> Answer:
    if beyond := [reading for reading in alike if reading.is_beyond_chance]:
        return _of_an_excess(next((r for r in beyond if not r.is_harmless), beyond[-1]))
    if any(r.key != "features" for r in given.model.leakage.overlap):
        return Passed("no test case shares an id or a subject with the training data")
    if any(reading.is_coarse for reading in alike):
        return CannotTell(
            "the features are so coarse that many cases match a training case by chance, and "
            "copies could hide among them; an id column in both files would settle it"
        )
    limit = given.limits["widespread"]
    for found in (reading.found for reading in alike if not reading.is_too_rare):
        if copied(found) + doubt.Z_TO_PASS * copied_error(found) >= limit:
            needed = doubt.cases_to_settle(
                cases=found.cases,
                error=copied_error(found),
                size=limit,
                z=doubt.z_to_fire(given, looks=LOOKS),
            )
            return doubt.cannot_tell("copies of training cases are not ruled out", needed)
    if all(reading.is_too_rare for reading in alike):
        return Passed("few test cases, if any, have the features of a training case")
    return Passed("about as many test cases look like training cases as chance would give")


def _of_an_excess(reading: Resemblance) -> Answer:
    """More matches than the decoys have, which features that go together also bring about."""
    given, found = reading.given, reading.found
    share = rough_percent(found.matched / found.cases)
    seen = f"{share} of the test cases have {ALIKE[found.likeness]} a training case"
    if reading.is_harmless:
        return Passed(f"{seen}, which adds little or nothing to the result", small_gap=True)
    needed = doubt.cases_to_settle(
        cases=found.cases,
        error=found.gain_error,
        size=reading.gain_limit,
        z=doubt.z_to_fire(given, looks=LOOKS),
    )
    unsure = f"{seen}, and a flattering effect that matters is neither shown nor ruled out"
    if needed is None or found.cases < given.model.rows:
        return CannotTell(f"{unsure}; an id column in both files would show if they are copies")
    return doubt.cannot_tell(unsure, needed)


CHECK = Check(
    id="train-test-overlap",
    question="Were test cases also used in training?",
    explanation=(
        "An id or a subject that is in the training file is proof. Identical or nearly identical "
        "features are only evidence, because unrelated cases can match. They are a warning where "
        "they flatter the result, fall on one class, or are widespread and far beyond chance."
    ),
    limits={
        "share": Limit(
            default=0.01,
            meaning="the share of test cases from which proof is critical, and matches count",
        ),
        "times_chance": Limit(
            default=5, meaning="how many times the matches expected by chance are far beyond it"
        ),
        "gain": Limit(
            default=0.03,
            meaning="the gain in ROC AUC, or else in balanced accuracy, from which matches flatter",
        ),
        "critical_gain": Limit(
            default=0.05, meaning="the gain that its whole interval must reach to be critical"
        ),
        "class_share": Limit(
            default=0.4, meaning="the share of a class, beyond chance, that looks like oversampling"
        ),
        "widespread": Limit(
            default=0.2, meaning="the share of test cases from which matches are widespread"
        ),
        "alpha": SIGNIFICANCE,
    },
    scope="data",
    section="leakage",
    step="Take the cases that match the training data out of the test, and test again.",
    tasks=ANY_TASK,
    run=run,
)
