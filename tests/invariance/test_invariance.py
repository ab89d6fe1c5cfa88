"""An unused class, a stray label or date, and the order of rows or classes change no conclusion.

Whatever is in a registry is compared, so a new metric or check needs at most a scenario.
"""

import zlib

import numpy as np
import pytest

from benchmarks import changes
from reportgen.checks import catalogue
from reportgen.metrics import HEADLINE, METRICS
from reportgen.metrics.margins import OF_NEGATIVES
from reportgen.results import Task
from tests.invariance import edits
from tests.invariance.scenarios import OF_OTHER_KINDS, SCENARIOS

NAMES = list("bcdefghijk")
OTHERS = ["zebra", "10", "Mid", "9", "apple", "é", "B 2", "x", "-1", "a"]
STRAY = "a stray"
# The one finding that a stray true label should add: it tells the reader of that label.
TELLS_OF_THE_STRAY = "few-positives"
ONE_ROW = 0.002  # the most that it moves a share of a class in these samples
BOTH_TASKS = {Task.BINARY, Task.MULTICLASS}
OF_BOTH_TASKS = {*HEADLINE[Task.BINARY]} & {*HEADLINE[Task.MULTICLASS]}
# These need the figures of two classes, which a third class takes away.
NEEDS_TWO_CLASSES = {"costly-threshold"}


def analysed(spec, names):
    """The figures and the conclusions of a report, with each class under its number."""
    results = changes.results(spec)
    codes = {name: code for code, name in enumerate(names)}
    return {
        "results": results,
        "losses": [
            (lost["model"], lost["metric"], codes.get(lost["target"]), lost["by"])
            for lost in results["rulings"]["losses"]
        ],
        "estimates": dict(_estimates(results, codes)),
        "comparisons": {(c["a"], c["b"], c["metric"]): c for c in results["comparisons"]},
        "findings": {(f["check"], f["model"]): f for f in results["findings"]},
        # Any after these two is the weakest class, and one row can settle a tie for that.
        "followed": [
            [codes.get(s["target"]) for s in m["sensitivity"][:2]] for m in results["models"]
        ],
    }


def _estimates(results, codes):
    for model in results["models"]:
        sets = {"tested": model["metrics"], "deployed": model["at_deployment"]}
        sets["judged"] = model["metrics"] | model["without_strays"]
        sets |= {f"class {codes[c]}": own for c, own in model["per_class"].items() if c in codes}
        sets |= {f"group {part['by']}": part["metrics"] for part in model["slices"]}
        periods = model["drift"]["periods"] if model["drift"] else []
        sets |= {f"period {period['label']}": period["metrics"] for period in periods}
        for where, metrics in sets.items():
            for metric, estimate in metrics.items():
                yield (model["name"], where, metric), estimate


def _is_near(before, after, *, exactly):
    """Other draws may move an interval's ends by a little of its width, and one row by more."""
    if before["value"] is None and not exactly:
        return True  # one row can give a figure its first case
    if None in (before["value"], after["value"], before.get("high"), after.get("high")):
        return before["value"] == pytest.approx(after["value"])
    width, moved = before["high"] - before["low"], abs(after["value"] - before["value"])
    ends = max(abs(after[end] - before[end]) for end in ("low", "high"))
    if exactly:
        return moved <= 1e-9 and ends <= ONE_ROW / 10 + width / 8
    widened = abs(after["high"] - after["low"] - width)
    return max(moved, ends) <= ONE_ROW + width / 3 and widened <= ONE_ROW + width / 5


def moved_estimates(before, after, *, exactly, but=lambda where, metric: False):
    compared = {key: own for key, own in before["estimates"].items() if not but(*key[1:])}
    pairs = [(key, own, after["estimates"][key]) for key, own in compared.items()]
    return [(key, *two) for key, *two in pairs if not _is_near(*two, exactly=exactly)]


def moved_comparisons(before, after, *, exactly):
    def z(comparison):
        """Roughly. One row moves it little, however small the p-value is."""
        return np.sqrt(-2 * np.log(max(comparison["p_adjusted"] or 0, 1e-300)))

    pairs = [(c, after["comparisons"][key]) for key, c in before["comparisons"].items()]
    return [
        (own, other)
        for own, other in pairs
        if not _is_near(own["difference"], other["difference"], exactly=exactly)
        or z(own) != pytest.approx(z(other), rel=0.06, abs=0.001 if exactly else 0.5)
    ]


def conclusions(report, *, ignoring=()):
    results = report["results"]
    rulings, findings = results["rulings"], report["findings"]
    return rulings | {
        "statements": [(s["topic"], s["model"]) for s in rulings["statements"] if s["raised"]],
        "findings": {
            key: (f["severity"], f["covered_by"])
            for key, f in findings.items()
            if f["severity"] != "note" and f["check"] not in ignoring
        },
        "verdicts": [v["summary"] for v in results["verdicts"]],
        "conclusion": [results["conclusion"][key] for key in ("choice", "basis", "contenders")],
        "followed": report["followed"],
        "losses": sorted(report["losses"], key=str),
    }


def with_a_warning(concluded):
    """The same conclusions, had there been one more warning."""
    clean, warned = "and no open warning.", "but see the warnings."
    return concluded | {"verdicts": [v.replace(clean, warned) for v in concluded["verdicts"]]}


def assert_same(before, after, *, exactly):
    assert conclusions(after) == conclusions(before)
    assert moved_comparisons(before, after, exactly=exactly) == []
    assert moved_estimates(before, after, exactly=exactly) == []


def made(scenario):
    # One row can carry a figure across any limit, so these samples lie clear of every limit.
    return scenario.make(np.random.default_rng([1, zlib.crc32(scenario.name.encode())]))


def moves_with_a_true_class(where, metric):
    """By definition, with the number of classes or with a probability of 0 for what happened."""
    if where == "judged" and metric in HEADLINE[Task.MULTICLASS]:
        return False
    of_negatives = [f"{base}_micro" for base in (*OF_NEGATIVES, "roc_auc")]
    return METRICS[metric].by_class or metric in (*of_negatives, "majority_baseline", "log_loss")


def further_class_changes_nothing(spec, names, before):
    assert_same(before, analysed(edits.with_unused_class(spec, names, STRAY), names), exactly=True)
    if any(model["threshold_assumed"] for model in before["results"]["models"]):
        spec = edits.with_predictions(spec)
        before = analysed(spec, names)
    predicted = analysed(edits.with_stray_label(spec, "prediction", STRAY), names)
    assert_same(before, predicted, exactly=False)

    true = analysed(edits.with_stray_label(spec, "truth", STRAY), names)
    assert STRAY in true["findings"][TELLS_OF_THE_STRAY, None]["headline"]
    then, now = (conclusions(report, ignoring=[TELLS_OF_THE_STRAY]) for report in (before, true))
    assert now == with_a_warning(then)
    assert moved_comparisons(before, true, exactly=False) == []
    assert moved_estimates(before, true, exactly=False, but=moves_with_a_true_class) == []


def each(scenarios):
    return pytest.mark.parametrize("scenario", list(scenarios), ids=lambda scenario: scenario.name)


@each(SCENARIOS)
def test_no_edit_changes_a_conclusion(scenario):
    coded, names, others = made(scenario), NAMES[: scenario.classes], OTHERS[: scenario.classes]
    spec = edits.named(coded, names)
    before = analysed(spec, names)
    assert {check for check, _ in before["findings"]} >= {*scenario.fires}
    assert_same(before, analysed(edits.shuffled(edits.named(coded, others)), others), exactly=True)
    if "time" in spec.get("columns", {}):
        assert_same(before, analysed(edits.with_stray_dates(spec), names), exactly=False)
    if scenario.classes > 2:
        further_class_changes_nothing(spec, names, before)


@each(OF_OTHER_KINDS)
def test_the_order_of_rows_changes_no_conclusion_on_ratings_tags_or_answers(scenario):
    spec = made(scenario)
    names = changes.results(spec)["classes"]
    before = analysed(spec, names)
    assert {check for check, _ in before["findings"]} >= {*scenario.fires}
    assert_same(before, analysed(edits.shuffled(spec), names), exactly=True)


def in_both_tasks(report):
    """What two classes and several both conclude. Which warning a verdict points to may differ."""
    one_task = [check.id for check in catalogue().values() if not {*check.tasks} >= BOTH_TASKS]
    found = conclusions(report, ignoring=[*one_task, TELLS_OF_THE_STRAY])
    return {
        "findings": {key: severity for key, (severity, _) in found["findings"].items()},
        "verdicts": [v.partition(",")[0] for v in found["verdicts"]],
        "leader": found["leader"],
        "leads": [lead for lead in found["leads"] if lead["metric"] in OF_BOTH_TASKS],
    }


@each(s for s in SCENARIOS if s.classes == 2 and s.holds_with_a_third_class)
def test_a_third_class_leaves_what_both_tasks_conclude(scenario):
    def of_one_task(where, metric):
        return not (where.startswith("class") or (where == "judged" and metric in OF_BOTH_TASKS))

    names = NAMES[:2]
    spec = edits.named(edits.as_labels(made(scenario)), names)
    before = analysed(spec, names)
    for edited in (
        edits.with_unused_class(spec, names, STRAY),
        edits.with_stray_label(spec, "prediction", STRAY),
        edits.with_stray_label(spec, "truth", STRAY),
    ):
        after = analysed(edited, names)
        assert after["results"]["task"] == Task.MULTICLASS
        assert in_both_tasks(after) == in_both_tasks(before)
        assert moved_estimates(before, after, exactly=False, but=of_one_task) == []


def test_every_check_fires_in_some_scenario():
    of_answers = {check for s in OF_OTHER_KINDS for check in s.fires}
    assert {check for s in SCENARIOS for check in s.fires} | of_answers == catalogue().keys()
    of_several = {c.id for c in catalogue().values() if Task.MULTICLASS in c.tasks}
    fired = {check for s in SCENARIOS if s.classes > 2 for check in s.fires}
    need_unusable_answers = {"low-coverage", "answers-outside-classes", "over-capacity"}
    assert fired == of_several - NEEDS_TWO_CLASSES - need_unusable_answers


@each(s for s in SCENARIOS if s.name in ("two sound models", "three classes, everything"))
def test_every_metric_is_measured_in_some_scenario(scenario):
    names, task = NAMES[: scenario.classes], Task.of(scenario.classes)
    report = analysed(edits.named(made(scenario), names), names)
    measured = {i for i, e in report["results"]["models"][0]["metrics"].items() if e["value"]}
    assert measured == {m.id for m in METRICS.values() if m.form(task)} - {"coverage"}
    assert {i for _, _, i in report["comparisons"]} == {*HEADLINE[task]} - {"top_2_accuracy"}
