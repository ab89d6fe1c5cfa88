"""How often the search finds a planted segment, and how often it warns of one in a sound model."""

import zlib
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import softmax

from benchmarks.changes import results

ROWS, NUMBERS, INPUTS = 20_000, 14, 4
SPOILT = 0.3  # the share of a planted segment's cases whose output goes to the wrong classes
OVERLAP = 0.5  # the cases in both, among those in either, from which a rule is the planted one
SUBJECT_ROWS = 4
# Each is met by 5% of the cases. The model's inputs are x0 to x3, and c0.
PLANTED = {
    "one category": pl.col("c5") == "v0",
    "the top of a number": pl.col("x9") > 1.645,
    "a category and a number": (pl.col("c1") == "v2") & (pl.col("x7") < -0.842),
    "two numbers": (pl.col("x6") > 0.76) & (pl.col("x12") < -0.76),
    "the top of one of its inputs": pl.col("x1") > 1.645,
}


@dataclass(frozen=True)
class Model:
    """The best possible model of its inputs. Without `scores`, only its labels are given."""

    classes: int = 2
    scores: bool = True
    design: str = "simple"

    def __str__(self):
        design = "" if self.design == "simple" else f", {self.design}"
        return f"{self.classes} classes, {'scores' if self.scores else 'labels'}{design}"

    def _features(self, random):
        """Subjects keep their features from row to row."""
        repeats = SUBJECT_ROWS if self.design == "clustered" else 1
        rows = ROWS // repeats
        numbers = random.normal(size=(rows, NUMBERS))
        numbers[:, 4] = 0.7 * numbers[:, 0] + 0.7 * numbers[:, 4]
        columns = {f"x{i}": numbers[:, i].round(3) for i in range(NUMBERS)}
        for i, values in enumerate((3, 4, 2, 8, 12, 20)):
            columns[f"c{i}"] = np.char.add("v", random.integers(values, size=rows).astype(str))
        return pl.concat([pl.DataFrame(columns).with_row_index("subject")] * repeats)

    def _chances(self, frame):
        inputs = frame.select(*(f"x{i}" for i in range(INPUTS)), pl.col("c0") == "v0").to_numpy()
        slopes = np.random.default_rng(0).normal(0, 1.5, (INPUTS + 1, self.classes))
        return softmax(inputs @ slopes - np.linspace(0, 2, self.classes), axis=1)

    def review(self, random, planted=None):
        """The results, and the cases."""
        frame = self._features(random)
        chances, luck = self._chances(frame), random.random(ROWS)
        if self.design == "clustered":
            luck = np.where(random.random(ROWS) < 0.7, luck[frame["subject"]], luck)
        truth = (luck[:, None] > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
        if planted is not None:
            is_spoilt = frame.select(planted).to_series().to_numpy() & (
                random.random(ROWS) < SPOILT
            )
            chances = np.where(is_spoilt[:, None], np.roll(chances, 1, axis=1), chances)
        output = {f"p_{c}": chances[:, c] for c in range(self.classes)}
        output = output if self.scores else {"prediction": chances.argmax(axis=1)}
        roles = {"weighted": {"weight": "w"}, "clustered": {"cluster": "subject"}}
        spec = {
            "models": [
                {
                    "data": frame.with_columns(
                        truth=truth, w=random.lognormal(0, 0.5, ROWS), **output
                    )
                }
            ],
            "columns": roles.get(self.design, {}),
            "features": frame.columns[1:],
        }
        return results(spec), frame


PLANTED_IN = [Model(), Model(scores=False), Model(5), Model(5, scores=False)]
SOUND = [*PLANTED_IN, Model(design="weighted"), Model(design="clustered")]
SOUND += [Model(scores=False, design="clustered")]


def _meets(condition):
    column = pl.col(condition["column"])
    if condition["value"] is not None:
        return column == condition["value"]
    low, high = condition["low"], condition["high"]
    return column.is_between(
        -np.inf if low is None else low, np.inf if high is None else high, "left"
    )


def _is_planted(segment, planted, frame):
    rule = pl.all_horizontal(map(_meets, segment["conditions"]))
    return frame.select((rule & planted).sum() / (rule | planted).sum()).item() >= OVERLAP


def found_rate(model, name, runs):
    """The share of reports in which a reported rule is the planted one."""
    random, found = np.random.default_rng(zlib.crc32(f"{model}{name}".encode())), 0
    for _ in range(runs):
        report, frame = model.review(random, PLANTED[name])
        found += any(_is_planted(s, PLANTED[name], frame) for s in report["models"][0]["segments"])
    return found / runs


def alarm_rate(model, runs):
    random = np.random.default_rng(zlib.crc32(str(model).encode()))
    reports = (model.review(random)[0] for _ in range(runs))
    return sum(any(f["check"] == "weak-segment" for f in r["findings"]) for r in reports) / runs
