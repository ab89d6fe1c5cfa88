"""Large samples in which, between them, every metric is measured and every check fires.

Classes are the codes 0, 1, ... in `truth` and `prediction`, with scores in `score` or `p_CODE`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import softmax

from benchmarks import faults
from benchmarks.faults import START, TIMED, World
from tests.support import labelled, spec_of

ROWS = 4000
OF_A_CHANGE = ("worse-than-champion", "worse-than-previous", "worse-than-sample", "overfitting")
MIX = (0.5, 0.3, 0.2)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    name: str
    make: Callable[[np.random.Generator], dict]
    fires: tuple[str, ...] = ()  # checks that it is made to fire
    classes: int = 2
    holds_with_a_third_class: bool = True


def three(random, *, mix=MIX, strength=2.0, lean=(0, 0, 0), truth=None):
    """Cases of three classes, and a model that is calibrated at a `strength` of 2."""
    truth = random.choice(3, ROWS, p=mix) if truth is None else truth
    signal = np.eye(3)[truth] * np.reshape(strength, (-1, 1))
    scores = softmax(2 * random.normal(signal) + np.log(mix) + lean, axis=1)
    return pl.DataFrame(
        {
            "id": np.arange(len(truth)),
            "truth": truth,
            "prediction": scores.argmax(axis=1),
            "date": START + np.arange(len(truth)) * 180 // len(truth),
            "group": np.arange(len(truth)) % 4,
            "amount": random.lognormal(4, 1, len(truth)),
            "age": random.integers(18, 80, len(truth)),
        }
        | {f"p_{code}": scores[:, code] for code in range(3)}
    )


def unscored(frame):
    return frame.drop(pl.selectors.starts_with("p_"))


def _rivals(random, **second):
    first = three(random)
    return first, three(random, truth=first["truth"].to_numpy(), **second)


def _everything(random, **columns):
    """A good model and a poor one, with all that can be switched on."""
    extra = {
        "weight": random.lognormal(0, 0.4, ROWS),
        "subject": np.arange(ROWS) // 2,
        "fold": np.arange(ROWS) % 3,
    }
    good, poor = (frame.with_columns(**extra) for frame in _rivals(random, strength=0.9))
    return spec_of(
        {"data": good, "reference_file": {"data": three(random).with_columns(**extra)}},
        poor,
        columns={"time": "date"} | columns,
        slices=["group"],
        features=["age"],
        positive=2,
        deployment={"prevalence": 0.02},
    )


def _later(random, **changes):
    late = three(random, **changes).with_columns(
        pl.col("id") + ROWS, pl.col("date") + pl.duration(days=180)
    )
    return pl.concat([three(random), late])


def _leaky(random):
    frame = three(random, strength=6, mix=(0.3, 0.34, 0.36)).with_columns(tell="truth")
    frame = pl.concat([frame, frame.head(200)])
    return spec_of(frame, features=["tell"], training_file={"data": frame.head(900)}, **TIMED)


def _weak_group(random):
    frame = three(random, strength=np.where(np.arange(ROWS) % 4, 2.5, 0.8))
    shares = {"group": {"0": 0.55, "1": 0.15, "2": 0.15, "3": 0.15}}
    return spec_of(frame, slices=["group"], deployment={"shares": shares})


def _weak_segment(random):
    frame = three(random, strength=np.where(np.arange(ROWS) % 4, 2.5, 0.5))
    return spec_of(frame, features=["group", "age"])


def _passed_over(random):
    frame = three(random, lean=np.outer(np.arange(ROWS) % 4 == 0, (-3, 0, 0)))
    return spec_of(frame, protected=["group"], favourable=0)


def _unlike_test_sets(random):
    frames = []
    for hard_share, bonus in ((0.8, 0.5), (0.2, 0)):
        hard = random.random(ROWS) < hard_share
        frame = three(random, strength=np.where(hard, 0.6, 2.4) + bonus)
        frames.append(frame.drop("id").with_columns(hard=hard))
    return spec_of(*frames, slices=["hard"])


def _timid_rival(random):
    mix = (0.88, 0.07, 0.05)
    timid = three(random, mix=mix, strength=1.5)
    bold = three(random, mix=mix, strength=1.5, lean=-np.log(mix), truth=timid["truth"].to_numpy())
    return spec_of(unscored(timid), unscored(bold))


def _level(random):
    good, poor = map(unscored, _rivals(random))
    nearly = pl.when(pl.col("id") < 40).then(poor["prediction"]).otherwise("prediction")
    return spec_of(good, good.with_columns(prediction=nearly))


def _incomplete(random):
    truth = pl.when(pl.col("id") % 20 != 7).then("truth")
    frame = three(random, mix=np.ones(3) / 3, truth=np.arange(ROWS) % 301 % 3)
    return spec_of(frame.with_columns(truth=truth), missing="exclude")


def _worse_than_before(random):
    good, poor = _rivals(random, lean=(0, 0, -2.5))
    earlier = spec_of({"name": "B", "data": three(random)})
    return spec_of(good, poor, champion="A", previous=earlier)


def _worse_than_elsewhere(random):
    samples = {"training": three(random, strength=3.5), "validation": three(random)}
    return spec_of({"data": three(random, strength=1.2), "samples": samples})


def _of_three(name, make, *fires):
    return Scenario(name=f"three classes, {name}", make=make, fires=fires, classes=3)


def _sound(name, **design):
    def make(random):
        return faults.sound(World(random, 600 if "clustered" in design else ROWS), **design)

    return Scenario(name=name, make=make)


def _planted(fault):
    return Scenario(
        name=f"{fault.check}, {fault.size}",
        make=lambda random: fault.plant(World(random)),
        fires=(fault.check,),
        classes=10 if fault.check == "weak-class" else 2,
        # Several classes have no flag rate for these to rest on.
        holds_with_a_third_class=fault.check not in ("selective-labels", "over-capacity")
        # These are planted in the scores, which a third class takes away.
        and fault.check not in OF_A_CHANGE
        and "two groups" not in fault.size,
    )


def _typed(name, cells, *fires):
    def make(_):
        return spec_of(*(labelled(*own) for own in cells))

    return Scenario(name=name, make=make, fires=fires)


OF_OTHER_KINDS = list(map(_planted, faults.OF_OTHER_KINDS))
SCENARIOS = [
    *(_planted(fault) for fault in faults.OF_ONE_LABEL if "loses a fifth" not in fault.size),
    _sound("two sound models"),
    _sound("two sound models, weights", weighted=True),
    _sound("two sound models, clusters", clustered=True),
    _typed("nothing flagged", [(0, 900, 0, 2100)], "class-never-predicted"),
    _typed("mostly positive", [(2500, 200, 60, 240)], "positive-is-majority"),
    _typed("twenty positives", [(16, 4, 10, 2970)], "few-positives"),
    _of_three("everything", _everything, "miscalibrated", "precision-drops-in-deployment"),
    _of_three("weights and runs", lambda r: _everything(r, weight="weight", run="fold")),
    _of_three("clusters", lambda r: _everything(r, cluster="subject")),
    _of_three("level models", _level, "difference-not-significant"),
    _of_three(
        "a timid rival", _timid_rival, "accuracy-ranks-wrongly", "accuracy-misleading", "weak-class"
    ),
    _of_three("unlike test sets", _unlike_test_sets, "different-test-sets", "simpsons-paradox"),
    _of_three("a weak group", _weak_group, "weak-slice", "unrepresentative-sample"),
    _of_three("a weak segment", _weak_segment, "weak-segment"),
    _of_three("a group passed over", _passed_over, "group-disparity"),
    _of_three("a lost class", _worse_than_before, *OF_A_CHANGE[:2]),
    _of_three("other samples", _worse_than_elsewhere, *OF_A_CHANGE[2:]),
    _of_three("no skill", lambda r: spec_of(three(r, strength=0)), "no-skill"),
    _of_three("slight skill", lambda r: spec_of(three(r, strength=0.4))),
    _of_three("backwards", lambda r: spec_of(three(r, strength=-0.5)), "inverted-scores"),
    _of_three(
        "a class never named",
        lambda r: spec_of(*_rivals(r, lean=(0, 0, -30))),
        "class-never-predicted",
    ),
    _of_three(
        "a rare class",
        lambda r: spec_of(three(r, truth=r.permutation(np.repeat([0, 1, 2], [2000, 1980, 20])))),
        "few-positives",
    ),
    _of_three("evened out, with gaps", _incomplete, "balanced-test-set", "rows-excluded"),
    _of_three(
        "leaks",
        _leaky,
        "too-good-to-be-true",
        "feature-leaks-label",
        "duplicate-rows",
        "train-test-overlap",
        "time-leak",
    ),
    _of_three(
        "a new class mix",
        lambda r: spec_of(
            unscored(_later(r, truth=r.choice(3, ROWS, p=(0.6, 0.35, 0.05)))), **TIMED
        ),
        "prevalence-shift",
    ),
    _of_three(
        "a model that fades",
        lambda r: spec_of(_later(r, strength=0.8), **TIMED),
        "concept-drift",
        "covariate-shift",
    ),
]
