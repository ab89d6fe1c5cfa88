"""Reports on a change: sound ones, planted losses, and how often a change gate errs."""

import tempfile
import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy.special import ndtri

import reportgen

RECALL, SPECIFICITY, MARGIN = 0.8, 0.95, 0.03
AGREEMENT = 0.8  # the correlation of two models' evidence on a case


@cache
def _folder():
    return tempfile.TemporaryDirectory()


def results(spec):
    """The content of results.json. `previous` holds that review's spec, in place of its file."""
    if "previous" in spec:
        task = {key: spec[key] for key in ("classes", "positive") if key in spec}
        (path,) = reportgen.build(task | spec["previous"]).write(_folder().name, "json")
        spec = spec | {"previous": str(path)}
    return reportgen.build(spec).to_dict()


@dataclass(frozen=True)
class GateSetting:
    """A gate on recall with a margin of three points, and a test with so many positives."""

    against: str
    positives: int
    design: str = "plain"  # or "weighted", or "clustered": three cases for each subject

    def __str__(self):
        return f"`{self.against}`, {self.positives:,} positives, {self.design}"

    def cases(self, random, *recalls):
        """A column of labels for each recall, all on the same cases."""
        truth = np.arange(4 * self.positives) < self.positives
        subject = np.arange(len(truth)) // (3 if self.design == "clustered" else 1)

        def noise():
            of_subject = random.normal(size=subject[-1] + 1)[subject]
            return np.sqrt(0.5) * (of_subject + random.normal(size=len(truth)))

        shared, columns = noise(), {"truth": truth.astype(int), "subject": subject}
        for position, recall in enumerate(recalls):
            own = np.sqrt(AGREEMENT) * shared + np.sqrt(1 - AGREEMENT) * noise()
            is_right = own < ndtri(np.where(truth, recall, SPECIFICITY))
            columns[f"model {position}"] = (truth == is_right).astype(int)
        return pl.DataFrame(columns | {"weight": random.lognormal(0, 0.7, len(truth))})

    def spec(self, frame, names):
        columns = {"weighted": {"weight": "weight"}, "clustered": {"cluster": "subject"}}
        return {
            "models": [{"name": n, "data": frame, "columns": {"prediction": n}} for n in names],
            "columns": columns.get(self.design, {}),
        }

    def passes(self, random, loss):
        """Whether the gate passes on the estimate, and on the bound."""
        if self.against == "champion":
            frame = self.cases(random, RECALL, RECALL - loss)
            spec = self.spec(frame, ["model 0", "model 1"]) | {"champion": "model 0"}
        else:
            earlier = self.spec(self.cases(random, RECALL), ["model 0"])
            spec = self.spec(self.cases(random, RECALL - loss), ["model 0"]) | {"previous": earlier}
        gate = {"metric": "recall", "against": self.against, "worse_by": MARGIN}
        found = results(spec | {"gates": [gate, gate | {"use": "bound"}]})
        return [outcome["passed"] for outcome in found["gates"]]

    def pass_rates(self, loss, runs):
        random = np.random.default_rng(zlib.crc32(f"{self} {loss}".encode()))
        return np.mean([self.passes(random, loss) for _ in range(runs)], axis=0)


GATE_SETTINGS = [
    GateSetting("champion", 100),
    GateSetting("champion", 500),
    GateSetting("champion", 2000),
    GateSetting("champion", 2000, "weighted"),
    GateSetting("champion", 1500, "clustered"),
    GateSetting("previous", 500),
    GateSetting("previous", 5000),
]
