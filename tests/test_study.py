"""A small version of the simulation study. `make coverage` and `make study` run the whole."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom, bootstrap

from benchmarks import coverage, faults, segments, textbook
from benchmarks.kinds import Abstaining, Rated, Tagged
from benchmarks.populations import TenClasses, TwoClasses
from benchmarks.trial import coverage as on_real_data
from benchmarks.trial import sets
from reportgen.metrics import METRICS, margins
from reportgen.stats.confusion import Confusion
from reportgen.stats.design import Design
from reportgen.stats.intervals import Level

SETTINGS = [
    coverage.Setting(1000, TwoClasses(0.01, 4.5)),
    coverage.Setting(1000, TwoClasses(0.02, 2, "weighted", 1.3)),
    coverage.Setting(500, TwoClasses(0.2, 0.6, "clustered")),
    coverage.Setting(200, TenClasses(0.05, 2.2, size=20_000)),
    coverage.Setting(200, Rated((0.1, 0.05, 0.1, 0.2, 0.55), 0.15)),
    coverage.Setting(100, Tagged(5, 0.1, 2.5, size=20_000)),
    coverage.Setting(500, Abstaining((0.95, 0.05), 0.02, "weighted")),
]
RUNS = 200


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_intervals_cover(setting):
    covered, _ = coverage.measure(setting, RUNS)
    # So few runs cannot show 92%; they can show a method that is clearly short of it.
    assert {name: c.share for name, c in covered.items() if c.is_clearly_short(0.05)} == {}
    assert np.mean([c.share for c in covered.values()]) >= coverage.AVERAGE[0]


def test_the_textbook_bootstraps_agree_with_scipys(monkeypatch):
    monkeypatch.setattr(textbook, "RESAMPLES", 20_000)
    random, positive = np.random.default_rng(0), np.arange(60) < 15
    score = random.normal(2.0 * positive)

    def average_precision(positive, score, axis):
        above = score[..., None, :] >= score[..., None]
        precision = (above & (positive[..., None, :] > 0)).sum(-1) / above.sum(-1)
        return (precision * positive).sum(-1) / positive.sum(-1)

    def bca(data, statistic):
        found = bootstrap(data, statistic, paired=True, batch=1000, random_state=random)
        return pytest.approx(tuple(found.confidence_interval), rel=0.03)

    ours = textbook.bca_of_average_precision(positive, score, random)
    assert tuple(ours) == bca((positive, score), average_precision)
    assert tuple(textbook.abc_of_mean(score**2)) == bca((score**2,), np.mean)


def test_intervals_cover_with_real_predictions_as_the_population():
    (real,) = (real for real in sets.DEVELOPMENT if real.source == "mosaicData/Whickham")
    results = on_real_data.measure(real, runs=15).usual
    assert sum(r.covered for r in results) >= coverage.FLOOR * sum(r.runs for r in results)


@pytest.mark.parametrize(("covered", "is_met"), [(76, True), (60, False)])
def test_a_short_interval_misses_the_trials_target_and_is_listed(covered, is_met):
    result = on_real_data.Result("Set", "forest", 300, 2, "recall", 80, covered, 0, 80 - covered)
    held_out = {"Set": on_real_data.Measured([result], {})}
    ((*_, verdict),) = on_real_data.targets(held_out, {})
    assert (verdict == "met") == is_met
    assert ("Set, forest, 300 rows" in on_real_data.section(held_out, {})) != is_met


def test_averages_over_many_small_classes_cover():
    # Equal classes with evenly spread mistakes: every class's precision and recall is the accuracy.
    classes, rows, accuracy, runs = 100, 1000, 0.7, 100
    random, held = np.random.default_rng(0), Counter()
    ids = ("precision_macro", "precision_weighted", "f1_macro", "g_mean")
    for _ in range(runs):
        truth = random.integers(classes, size=rows)
        slips = random.integers(1, classes, rows) * (random.random(rows) > accuracy)
        confusion = Confusion.of(truth, (truth + slips) % classes, classes, Design())
        found = margins.estimate(map(METRICS.get, ids), confusion, Level())
        held.update(i for i, e in found.items() if e.low <= accuracy <= e.high)
    assert min(held[i] for i in ids) >= binom.ppf(0.05, runs, coverage.FLOOR)


@pytest.mark.parametrize("name", [name for name in faults.SOUND if "1,000,000" not in name])
def test_sound_data_seldom_raises_a_warning(name):
    assert sum(map(bool, faults.false_alarms(name, 12))) <= 1


def test_trivial_gaps_in_a_million_rows_raise_no_warning():
    assert faults.false_alarms("1,000,000 rows, trivial gaps", 1) == [set()]


@pytest.mark.parametrize("fault", faults.FAULTS, ids=lambda f: f"{f.check}: {f.size}")
def test_planted_faults_are_named(fault):
    assert faults.detection(fault, 5) >= 0.8


@pytest.mark.parametrize("model", segments.PLANTED_IN, ids=str)
def test_a_planted_segment_is_found_and_a_sound_model_has_none(model):
    assert segments.found_rate(model, "a category and a number", 2) == 1
    assert segments.alarm_rate(model, 2) == 0
