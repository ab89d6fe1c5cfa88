"""Whole reports on sound data, which should raise no warning, and on data with a planted fault."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.special import expit, logit, softmax

from benchmarks import other_kinds
from benchmarks.changes import results

START = np.datetime64("2025-01-01")


@dataclass
class World:
    """Cases with an honest, calibrated model. A fault changes `evidence`, `truth` or a column."""

    random: np.random.Generator
    rows: int = 10_000
    prevalence: float = 0.1
    separation: float = 2.0
    columns: dict = field(default_factory=dict)

    def __post_init__(self):
        self.day = self.random.integers(0, 365, self.rows)
        self.late = self.day >= 243  # September on
        self.group = self.random.integers(0, 4, self.rows)
        self.relabel(self.prevalence)

    def relabel(self, risk):
        self.truth = self.random.random(self.rows) < risk
        self.evidence = self.random.normal(self.separation * self.truth)

    def chance(self, evidence, prior=None):
        base = logit(self.prevalence if prior is None else prior)
        return expit(base + self.separation * (evidence - self.separation / 2))

    def frame(self, **changes):
        columns = {
            "id": np.arange(self.rows),
            "truth": self.truth.astype(int),
            "score": self.chance(self.evidence),
            "date": START + self.day,
            "group": self.group,
            "amount": np.round(self.random.lognormal(4 + 0.2 * self.evidence), 2),
            "age": self.random.integers(18, 80, self.rows),
        }
        return pl.DataFrame(columns | changes)

    def training(self, **changes):
        earlier = World(self.random, min(self.rows, 20_000), self.prevalence)
        return earlier.frame(
            **{"id": -1 - np.arange(earlier.rows), "date": START - 1 - earlier.day} | changes
        )


def spec(frame, threshold=0.3, model=None, **keys):
    return {
        "models": [{"name": "A", "data": frame, "threshold": threshold} | (model or {})],
        **keys,
    }


TIMED = {"columns": {"time": "date"}}


def sound(world, slices=4, weighted=False, clustered=False):
    """Two equally good models, with everything switched on that a check can look at."""
    random, rows = world.random, world.rows
    extra = {"group": random.integers(0, slices, rows), "sex": random.integers(0, 2, rows)}
    rival = (
        0.7 * world.evidence
        + 0.3 * world.separation * world.truth
        + np.sqrt(0.51) * random.normal(size=rows)
    )
    frame = world.frame(rival=world.chance(rival), weight=random.lognormal(0, 0.5, rows), **extra)
    columns = {"time": "date"} | ({"weight": "weight"} if weighted else {})
    if clustered:  # every subject is seen three times, with the same result
        frame = pl.concat([frame] * 3).with_columns(subject="id", id=np.arange(3 * rows))
        columns["cluster"] = "subject"
    return {
        "models": [
            {"name": n, "data": frame, "columns": {"score": n}, "threshold": 0.3}
            for n in ("score", "rival")
        ],
        "columns": columns,
        "slices": ["group", "sex"],
        "bins": {"group": "none"},
        "features": ["amount", "age"],
        "training_file": {"data": world.training()},
        "deployment": {
            "prevalence": world.prevalence,
            "costs": {"false_positive": 3, "false_negative": 7},  # cheapest at a threshold of 0.3
            "shares": {"sex": {"0": 0.5, "1": 0.5}},
        },
    }


def sound_with_trivial_gaps(random):
    """A million rows, with gaps that are significant and of no consequence."""
    world = World(random, 1_000_000)
    world.relabel(np.where(world.late, 0.105, 0.1))
    world.evidence += 0.04 * (world.group == 0) + 0.03 * world.late + 0.02
    return spec(
        world.frame(),
        **TIMED,
        slices=["group"],
        features=["age"],
        deployment={"costs": {"false_positive": 3, "false_negative": 8}},
    )


def sound_with_unlike_groups(random):
    """The best possible model, for groups that differ in base rate and in spread of risk."""
    group = random.integers(0, 4, 20_000)
    log_odds = random.normal(np.array([-3, -2, -1, 0])[group], np.array([2, 0.7, 1.5, 2])[group])
    truth = (random.random(len(group)) < expit(log_odds)).astype(int)
    frame = pl.DataFrame({"truth": truth, "score": expit(log_odds), "group": group})
    return spec(frame.with_columns(grade=log_odds.clip(-4, 2).round()), slices=["group", "grade"])


def ten_classes(random, weak=False, rows=3000):
    truth = random.choice(10, rows, p=np.linspace(0.05, 0.15, 10))
    evidence = (
        random.normal(size=(rows, 10))
        + np.eye(10)[truth] * np.where(weak & (truth == 3), 1.2, 2.8)[:, None]
    )
    scores = softmax(2.8 * evidence + np.log(np.linspace(0.05, 0.15, 10)), axis=1)
    columns = {
        "truth": truth,
        "group": random.integers(0, 8, rows),
        "date": START + random.integers(0, 365, rows),
    }
    return spec(
        pl.DataFrame(columns | {f"p_{c}": scores[:, c] for c in range(10)}),
        None,
        **TIMED,
        slices=["group"],
    )


def sound_with_a_history(random):
    """The same with a champion, two other samples, and a last review with more positives."""
    earlier, found = World(random, 3000), sound(World(random, 3000))
    earlier.relabel(0.2)
    samples = {
        name: {"data": sound(World(random, 3000))["models"][0]["data"]}
        for name in ("development", "validation")
    }
    return found | {
        "models": [model | {"samples": samples} for model in found["models"]],
        "champion": "score",
        "previous": {"models": sound(earlier)["models"]},
    }


def ten_classes_twice(random, broken=0.0):
    """Two equally good models, of which the second may lose a share of one class."""
    truth, shared = random.integers(0, 10, 3000), random.normal(size=(3000, 10))
    labels = {
        name: (3 * np.eye(10)[truth] + 0.9 * shared + random.normal(0, 0.45, shared.shape)).argmax(
            1
        )
        for name in ("old", "new")
    }
    labels["new"][(truth == 3) & (random.random(3000) < broken)] = 4
    frame = pl.DataFrame({"truth": truth, "group": random.integers(0, 8, 3000)} | labels)
    models = [{"name": name, "data": frame, "columns": {"prediction": name}} for name in labels]
    return {"models": models, "champion": "old", "slices": ["group"]}


SOUND: dict[str, Callable] = {
    "1,000 rows, 2 models": lambda r: sound(World(r, 1000)),
    "10,000 rows, 2 models": lambda r: sound(World(r)),
    "10,000 rows, 2 models, 40 slices": lambda r: sound(World(r), slices=40),
    "10,000 rows, 1% positive, 2 models": lambda r: sound(
        World(r, prevalence=0.01, separation=3.2)
    ),
    "5,000 weighted rows, 2 models": lambda r: sound(World(r, 5000), weighted=True),
    "6,000 rows of 2,000 subjects, 2 models": lambda r: sound(World(r, 2000), clustered=True),
    "20,000 rows, groups with unlike risks": sound_with_unlike_groups,
    "3,000 rows, 10 classes": ten_classes,
    "3,000 rows, 2 models, champion, last review and samples": sound_with_a_history,
    "3,000 rows, 10 classes, champion": ten_classes_twice,
    "4,000 rows, 2 models, 5 ordered classes": other_kinds.ratings,
    "4,000 rows, 2 models, 20 labels": other_kinds.tags,
    "4,000 rows, 2 models, 2% unanswered": other_kinds.answers,
    "1,000,000 rows, trivial gaps": sound_with_trivial_gaps,
}


def _weak_slice(w):
    w.evidence -= 0.7 * (w.truth & (w.group == 0))
    return spec(w.frame(), slices=["group"])


def _disparity(w):
    w.evidence -= 0.4 * (w.group == 0)
    return spec(w.frame(), protected=["group"])


def _group_understated(w):
    """One group's odds are two and a half times as high, which the model does not know."""
    w.relabel(expit(logit(w.prevalence) + np.log(2.5) * (w.group == 0)))
    return spec(w.frame(), slices=["group"])


def _weak_slice_of_labels(w):
    w.evidence -= 0.7 * (w.truth & (w.group == 0))
    frame = w.frame(prediction=(w.chance(w.evidence) >= 0.3).astype(int)).drop("score")
    return {"models": [{"name": "A", "data": frame}], "slices": ["group"]}


def _simpson_models(w):
    frames = []
    for hard_share, bonus in ((0.8, 0.3), (0.2, 0)):
        hard = w.random.random(w.rows) < hard_share
        evidence = w.random.normal((np.where(hard, 1, 3) + bonus * 2) * (w.truth - 0.5) + 1)
        frames.append(pl.DataFrame({"truth": w.truth, "prediction": evidence > 1, "hard": hard}))
    return {
        "models": [{"name": n, "data": f} for n, f in zip("AB", frames, strict=True)],
        "slices": ["hard"],
    }


def _simpson_groups(w):
    online = w.random.random(w.rows) < 0.5
    large = w.random.random(w.rows) < np.where(online, 0.8, 0.2)
    w.relabel(risk := np.where(large, 0.26, 0.08) * np.where(online, 0.7, 1.1))
    return spec(
        w.frame(online=online, large=large, score=w.chance(w.evidence, risk)),
        slices=["online", "large"],
    )


def _simpson_auc(w):
    w.relabel(risk := np.array([0.02, 0.05, 0.1, 0.3])[w.group])
    return spec(
        w.frame(score=expit(logit(risk) + w.random.normal(0, 0.7, w.rows))), 0.2, slices=["group"]
    )


def _copies(w, with_ids):
    frame = w.frame(amount=w.random.lognormal(4, 1, w.rows))
    frame = pl.concat([frame, frame.head(w.rows * (3 if with_ids else 15) // 100)])
    return spec(frame if with_ids else frame.drop("id"), features=["amount", "age"])


def _overlap(w, columns, share=0.03, remembered=False):
    copies = np.arange(w.rows) < share * w.rows
    if remembered:
        w.evidence = w.evidence + copies * (4 * w.truth - 2)
    frame = w.frame(amount=w.random.lognormal(4, 1, w.rows))
    training = pl.concat(
        [w.training(amount=w.random.lognormal(4, 1, w.rows)), frame.filter(copies)]
    )
    return spec(frame, features=["amount", "age"], training_file={"data": training.select(columns)})


def _prevalence_shift(w):
    w.relabel(np.where(w.late, 0.05, 0.1))
    return spec(w.frame(), **TIMED, features=["amount"])


def _covariate_shift(w):
    """The inputs narrow to harder cases, and the chance of the outcome at each stays as it was."""
    x = w.random.normal(0.5 * w.late, np.where(w.late, 0.5, 1))
    chance = expit(-3 + 1.6 * x)
    w.truth = w.random.random(w.rows) < chance
    return spec(w.frame(score=chance, x=x), **TIMED, features=["x"])


def _concept_drift(w, against_reference=False):
    w.evidence -= w.separation * (w.truth & w.late & (w.random.random(w.rows) < 0.4))
    frame = w.frame()
    if against_reference:
        return spec(frame.filter(w.late), model={"reference_file": {"data": frame.filter(~w.late)}})
    return spec(frame, **TIMED)


def _new_odds(w):
    """The scores stay as they were, and the odds of the outcome double at each of them."""
    chance = w.chance(w.evidence)
    w.truth |= w.late & (w.random.random(w.rows) < chance / (1 + chance))
    return spec(w.frame(), **TIMED)


def _selective_labels(w):
    frame = w.frame()
    unknown = pl.Series((frame["score"].to_numpy() < 0.3) & (w.random.random(w.rows) < 0.6))
    return spec(frame.with_columns(truth=pl.when(~unknown).then("truth")), missing="exclude")


def _unrepresentative(w):
    hard = w.random.random(w.rows) < 0.2
    w.evidence -= 0.7 * (hard & w.truth)
    return spec(
        w.frame(hard=hard.astype(int)), deployment={"shares": {"hard": {"0": 0.5, "1": 0.5}}}
    )


def _two_models(w, other):
    frame = w.frame(other=other)
    return {
        "models": [
            {"name": n, "data": frame, "columns": {"score": n}, "threshold": 0.2}
            for n in ("score", "other")
        ]
    }


def _challenger(w, evidence):
    return _two_models(w, w.chance(evidence)) | {"champion": "score", "slices": ["group"]}


def _weaker(w):
    """The same cases with noise added, which takes the ROC AUC from 0.92 to 0.87."""
    return 1 + (w.evidence - 1 + w.random.normal(0, 0.75, w.rows)) / 1.5625


def _since_the_last_review(w, evidence):
    return spec(w.frame(score=w.chance(evidence)), previous=spec(World(w.random).frame()))


def _beside_a_better_sample(w, name="training"):
    seen = World(w.random, separation=3.3).frame()
    return spec(w.frame(), model={"samples": {name: {"data": seen}}})


@dataclass(frozen=True)
class Fault:
    """`not_as` lists checks that would name the wrong cause, if they led a finding."""

    check: str
    size: str
    plant: Callable[[World], dict]
    not_as: tuple[str, ...] = ()


OF_ONE_LABEL = [
    Fault("accuracy-misleading", "nothing is flagged", lambda w: spec(w.frame(), 1)),
    Fault("no-skill", "scores are noise", lambda w: spec(w.frame(score=w.random.random(w.rows)))),
    Fault(
        "inverted-scores",
        "the other class's score",
        lambda w: spec(w.frame(score=1 - w.chance(w.evidence))),
    ),
    Fault(
        "lopsided-precision-recall", "recall 20%, precision 93%", lambda w: spec(w.frame(), 0.82)
    ),
    Fault(
        "weak-class",
        "one of ten classes at half the others' recall, 3,000 rows",
        lambda w: ten_classes(w.random, True),
    ),
    Fault(
        "precision-drops-in-deployment",
        "10% positive tested, 2% deployed",
        lambda w: spec(w.frame(), deployment={"prevalence": 0.02}),
    ),
    Fault(
        "accuracy-ranks-wrongly",
        "a timid rival with half the recall",
        lambda w: _two_models(w, expit(logit(w.chance(w.evidence)) - 1.7)),
    ),
    Fault(
        "costly-threshold",
        "threshold 0.3 where a miss costs 15 false alarms",
        lambda w: spec(
            w.frame(), deployment={"costs": {"false_positive": 1, "false_negative": 15}}
        ),
    ),
    Fault(
        "over-capacity",
        "10% of cases flagged, and a capacity of 8%",
        lambda w: spec(w.frame(), deployment={"capacity": 0.08}),
    ),
    Fault(
        "miscalibrated",
        "odds 1.6 times too high",
        lambda w: spec(w.frame(score=expit(logit(w.chance(w.evidence)) + np.log(1.6)))),
    ),
    Fault(
        "miscalibrated",
        "log-odds 1.5 times too extreme",
        lambda w: spec(w.frame(score=expit(1.5 * logit(w.chance(w.evidence))))),
    ),
    Fault("weak-slice", "ROC AUC 0.82 against 0.92 in one of four groups", _weak_slice),
    Fault("weak-slice", "the same, from labels alone", _weak_slice_of_labels),
    Fault("weak-slice", "odds 2.5 times those stated in one of four groups", _group_understated),
    Fault("group-disparity", "impact ratio 0.6 in one of four protected groups", _disparity),
    Fault("simpsons-paradox", "two models on 80% and 20% hard cases", _simpson_models),
    Fault("simpsons-paradox", "two groups with 80% and 20% large cases", _simpson_groups),
    Fault("simpsons-paradox", "scores are the group's base rate and noise", _simpson_auc),
    Fault(
        "too-good-to-be-true",
        "the label is an input",
        lambda w: spec(w.frame(score=expit(w.evidence + 4 * w.truth - 3))),
    ),
    Fault("duplicate-rows", "3% copies, with ids", lambda w: _copies(w, True)),
    Fault("duplicate-rows", "15% copies, features only", lambda w: _copies(w, False)),
    Fault("train-test-overlap", "3% of ids", lambda w: _overlap(w, ["id"])),
    Fault(
        "train-test-overlap",
        "40% of feature rows, which the model remembers",
        lambda w: _overlap(w, ["amount", "age"], share=0.4, remembered=True),
    ),
    Fault(
        "time-leak",
        "training runs a month into the test",
        lambda w: spec(
            w.frame(), **TIMED, training_file={"data": w.training(date=START + 30 - w.day)}
        ),
    ),
    Fault(
        "feature-leaks-label",
        "a column agrees with the label 98% of the time",
        lambda w: spec(
            w.frame(note=w.truth ^ (w.random.random(w.rows) < 0.02)), features=["note", "age"]
        ),
    ),
    Fault(
        "unrepresentative-sample",
        "a harder group is 20% of the test and 50% of the population",
        _unrepresentative,
    ),
    Fault(
        "prevalence-shift",
        "10% to 5% for the last four months",
        _prevalence_shift,
        ("covariate-shift", "concept-drift"),
    ),
    Fault(
        "covariate-shift",
        "a feature narrows to the harder cases",
        _covariate_shift,
        ("prevalence-shift", "concept-drift"),
    ),
    Fault(
        "concept-drift",
        "40% of positives come to look negative",
        _concept_drift,
        ("prevalence-shift", "covariate-shift"),
    ),
    Fault(
        "concept-drift",
        "the same, against a reference file",
        lambda w: _concept_drift(w, True),
        ("prevalence-shift", "covariate-shift"),
    ),
    Fault(
        "concept-drift",
        "the odds double at unchanged scores",
        _new_odds,
        ("prevalence-shift", "covariate-shift"),
    ),
    Fault("selective-labels", "60% of unflagged cases have no label", _selective_labels),
    Fault("worse-than-champion", "ROC AUC 0.87 against 0.92", lambda w: _challenger(w, _weaker(w))),
    Fault(
        "worse-than-champion",
        "recall 15 points lower in one of four groups",
        lambda w: _challenger(w, w.evidence - 0.45 * (w.truth & (w.group == 0))),
    ),
    Fault(
        "worse-than-champion",
        "one of ten classes loses a fifth of its cases, 3,000 rows",
        lambda w: ten_classes_twice(w.random, broken=0.2),
    ),
    Fault(
        "worse-than-previous",
        "ROC AUC 0.87, and 0.92 at the last review",
        lambda w: _since_the_last_review(w, _weaker(w)),
    ),
    Fault("overfitting", "ROC AUC 0.99 on the training sample", _beside_a_better_sample),
    Fault(
        "worse-than-sample",
        "ROC AUC 0.92, and 0.99 on a validation sample",
        lambda w: _beside_a_better_sample(w, "validation"),
    ),
]
OF_OTHER_KINDS = [
    Fault(
        "worse-than-champion",
        "ratings with noise of 0.6 against 0.4, 4,000 rows",
        lambda w: other_kinds.ratings(w.random, 0.6),
    ),
    Fault(
        "worse-than-champion",
        "one of 20 labels loses a third of its cases, 4,000 rows",
        lambda w: other_kinds.tags(w.random, lost=1 / 3),
    ),
    Fault(
        "accuracy-misleading",
        "none of 20 labels is ever given, 4,000 rows",
        lambda w: other_kinds.tags(w.random, threshold=1),
    ),
    Fault(
        "low-coverage",
        "8% of 4,000 cases get no answer",
        lambda w: other_kinds.answers(w.random, (0.08, 0.08)),
    ),
    Fault(
        "low-coverage",
        "1% of one class gets no answer, and 9% of the other",
        lambda w: other_kinds.answers(w.random, (0.01, 0.09)),
    ),
    Fault(
        "answers-outside-classes",
        "2% of 4,000 answers are undeclared free text",
        lambda w: other_kinds.answers(w.random, declared=False),
    ),
]
FAULTS = [*OF_ONE_LABEL, *OF_OTHER_KINDS]


def _findings(name, make, runs):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    return [results(make(random))["findings"] for _ in range(runs)]


def false_alarms(name, runs):
    """For each report on sound data, the checks that gave more than a note."""
    return [
        {f["check"] for f in found if f["severity"] != "note"}
        for found in _findings(name, SOUND[name], runs)
    ]


def detection(fault, runs):
    """The share of reports that name the fault, and no wrong cause for it."""

    def named(found):
        wrong = any(f["check"] in fault.not_as and not f["covered_by"] for f in found)
        return not wrong and any(
            f["check"] == fault.check and f["severity"] != "note" for f in found
        )

    reports = _findings(fault.check + fault.size, lambda random: fault.plant(World(random)), runs)
    return sum(map(named, reports)) / runs
