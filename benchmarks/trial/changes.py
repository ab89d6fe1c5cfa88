"""The checks on a change, on real data. Writes docs/trial-changes.md."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks import changes
from benchmarks.pages import table, verdict
from benchmarks.trial import reviews, sets
from benchmarks.trial.learners import probabilities

EVERY_SET = (*sets.HELD_OUT, *sets.DEVELOPMENT)
RETRAINED_ON, MISLABELLED, RUNS, FALSE_ALARMS = 0.9, 0.7, 3, 0.05


def _model(real, name, rows, scores):
    """With two classes, a case is flagged if its risk is above the base rate."""
    model = {"name": name} | reviews.scored(real, rows, scores)
    if real.positive:
        model["threshold"] = float(f"{(real.frame['truth'] == real.positive).mean():.2g}")
    return model


def _release(real, run, spoil=lambda train, _: train):
    """One learner, fitted twice on most of the training rows."""
    random = reviews.random_for(real, "release", run)
    train, test = reviews.split(real.frame, random)
    old, new = (train.sample(frac=RETRAINED_ON, random_state=random) for _ in range(2))
    models = [
        _model(real, name, test, probabilities("logistic", rows, test, real.features))
        for name, rows in (("old", old), ("new", spoil(new, random)))
    ]
    return reviews.spec(real, models, champion="old", slices=real.slices.split())


def retrained(real, run):
    return _release(real, run)


def _mislabelled(real, rows, random):
    label = reviews.moved_class(real)
    other = next(name for name in rows["truth"].value_counts().index if name != label)
    is_lost = (rows["truth"] == label) & (random.random(len(rows)) < MISLABELLED)
    return rows.assign(truth=rows["truth"].mask(is_lost, other))


def broken_class(real, run):
    return _release(real, run, lambda train, random: _mislabelled(real, train, random))


def _halves(real, run, change=lambda rows, _: rows):
    """The specs of two reviews, each of half the cross-validated predictions."""
    random = reviews.random_for(real, "halves", run)
    truth, scores = reviews.predictions(real)
    rows, is_later = pd.DataFrame({"truth": truth}), random.random(len(truth)) < 0.5
    halves = rows[~is_later], change(rows[is_later], random)
    return [reviews.spec(real, [_model(real, "model", half, scores)]) for half in halves]


def _in_turn(earlier, later):
    return later | {"previous": earlier}


def next_review(real, run):
    return _in_turn(*_halves(real, run))


def new_mix(real, run):
    def thinned(rows, random):
        is_moved = rows["truth"] == reviews.moved_class(real)
        return rows[~(is_moved & (random.random(len(rows)) < 0.5))]

    return _in_turn(*_halves(real, run, thinned))


def _shuffled(rows, random):
    truth, picked = rows["truth"].to_numpy(copy=True), random.random(len(rows)) < 1 / 3
    truth[picked] = random.permutation(truth[picked])
    return rows.assign(truth=truth)


def lost_skill(real, run):
    return _in_turn(*_halves(real, run, _shuffled))


def like_samples(real, run):
    return _side_by_side(*_halves(real, run))


def unlike_samples(real, run):
    return _side_by_side(*_halves(real, run, _shuffled))


def _side_by_side(earlier, later):
    (other,), (model,) = earlier["models"], later["models"]
    sample = {key: other[key] for key in ("data", "columns")}
    return later | {"models": [model | {"samples": {"validation": sample}}]}


def _with_training_sample(real, run, learner):
    train, test = reviews.split(real.frame, reviews.random_for(real, "release", run))
    scores = probabilities(learner, train, pd.concat([train, test]), real.features)
    samples = {"training": reviews.scored(real, train, scores)}
    return reviews.spec(real, [_model(real, learner, test, scores) | {"samples": samples}])


def simple_model(real, run):
    return _with_training_sample(real, run, "logistic")


def deep_trees(real, run):
    return _with_training_sample(real, run, "forest")


# check, what was done, its spec, and whether that is a fault
SCENES = [
    (
        "worse-than-champion",
        "Logistic regression, fitted twice on 90% of the training rows",
        retrained,
        False,
    ),
    ("worse-than-previous", "Two random halves of one model's predictions", next_review, False),
    (
        "worse-than-previous",
        "The same, with half of one class gone from the second",
        new_mix,
        False,
    ),
    ("overfitting", "Logistic regression, beside its training rows", simple_model, False),
    ("worse-than-sample", "Two random halves, side by side", like_samples, False),
    (
        "worse-than-champion",
        "70% of one class mislabelled in the second training",
        broken_class,
        True,
    ),
    ("worse-than-previous", "A third of the second half's outcomes shuffled", lost_skill, True),
    ("overfitting", "A forest of full-grown trees, beside its training rows", deep_trees, True),
    ("worse-than-sample", "A third of the judged half's outcomes shuffled", unlike_samples, True),
]


def answer(spec, check):
    """The check's severity or status for the last model, and its words."""
    results = changes.results(spec)
    for found in (f for f in results["findings"] if f["check"] == check):
        return found["severity"], f"{found['headline']}. {found['detail']}"
    outcome = [c for c in results["checks"] if c["check"] == check][-1]
    return "can't tell" if outcome["inconclusive"] else outcome["status"], outcome["reason"]


def _measure(position):
    real = EVERY_SET[position]
    return [
        [answer(make(real, run), check) for run in range(1 if is_fault else RUNS)]
        for check, _, make, is_fault in SCENES
    ]


def main():
    with ProcessPoolExecutor() as pool:
        measured = list(pool.map(_measure, range(len(EVERY_SET))))
    rows, alarms, rates = {False: [], True: []}, [], []
    for position, (check, done, _, is_fault) in enumerate(SCENES):
        every = [
            (real, *run)
            for real, own in zip(EVERY_SET, measured, strict=True)
            for run in own[position]
        ]
        counts = Counter(result for _, result, _ in every)
        results = (counts[kind] for kind in ("warning", "note", "can't tell", "passed"))
        rows[is_fault].append([f"`{check}`", done, len(every), *results])
        if not is_fault:
            rates.append(counts["warning"] / len(every))
            alarms += [[r.name, words] for r, result, words in every if result == "warning"]
    header = ["Check", "What was done", "Reports", "Warning", "Note", "Can't tell", "Passed"]
    target = [
        f"Each check warns in at most {FALSE_ALARMS:.0%} of sound reports",
        f"highest {max(rates):.1%}",
        verdict(max(rates) <= FALSE_ALARMS),
    ]
    (Path(__file__).parents[2] / "docs/trial-changes.md").write_text(
        f"""# Changes, on real data

Written by `make trial`, on the {len(EVERY_SET)} data sets of [the trial](trial.md). With two
classes, the threshold is the base rate. The sets have from a few hundred to 30,000 rows.
No set was held out from the work on these checks.

{table(["Target", "Measured", "Result"], [target])}

## With no fault put in

{RUNS} reports for each set. A model that is fitted again is another model, and logistic
regression can overfit, so a warning here need not be false.

{table(header, rows[False])}

{table(["Set", "The warning"], alarms)}

## With a fault

{table(header, rows[True])}
""",
        "utf-8",
    )


if __name__ == "__main__":
    main()
