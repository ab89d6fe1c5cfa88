"""The speed benchmark's simulated files, made once and kept in .bench/."""

from pathlib import Path

import numpy as np
import polars as pl
import yaml
from scipy.special import expit, logit

ROOT = Path(__file__).parents[1]
WORK = ROOT / ".bench"
BATCH = 2_000_000


def _cases(start, rows, regions=4):
    random = np.random.default_rng(start)
    truth = random.random(rows) < 0.01
    score = expit(logit(0.01) + 2.5 * (random.normal(2.5 * truth) - 1.25)).round(8)
    names = (
        ["north", "south", "east", "west"] if regions == 4 else [f"r{i}" for i in range(regions)]
    )
    region = pl.Series(names).gather(random.integers(0, regions, rows))
    return pl.DataFrame(
        {
            "id": np.arange(start, start + rows),
            "truth": truth.astype(np.int8),
            "score": score,
            "region": region,
        }
    )


def _file(name, make):
    path = WORK / name
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        table, partial = make().lazy(), WORK / "partial"
        if path.suffix == ".parquet":
            table.sink_parquet(partial)
        elif path.suffix == ".json":
            table.collect().write_json(partial)
        else:
            table.sink_csv(partial, float_precision=8)
        partial.rename(path)
    return path


def spec(path, models=None, name=None, **keys):
    target = WORK / f"{name or path.name}.yaml"
    target.write_text(
        yaml.safe_dump({"models": models or [{"file": path.name}], "slices": ["region"]} | keys)
    )
    return target


def standard(rows, kind="csv"):
    return _file(
        f"rows-{rows}.{kind}",
        lambda: pl.concat(
            [_cases(start, min(BATCH, rows - start)) for start in range(0, rows, BATCH)]
        ),
    )


def with_models(count, rows=1_000_000):
    def make():
        cases, random = _cases(0, rows), np.random.default_rng(1)
        odds = logit(cases["score"].to_numpy().clip(1e-9))
        return cases.with_columns(
            **{f"m{i}": expit(odds + random.normal(0, 0.1 * i, rows)) for i in range(count)}
        )

    path = _file(f"models-{count}-{rows}.csv", make)
    return spec(
        path,
        [{"name": f"m{i}", "file": path.name, "columns": {"score": f"m{i}"}} for i in range(count)],
    )


def with_slices(count, rows=1_000_000):
    return spec(_file(f"slices-{count}-{rows}.csv", lambda: _cases(0, rows, count)))


def with_classes(count, rows=20_000):
    def make():
        random = np.random.default_rng(0)
        truth = random.permutation(rows) % count
        scores = random.normal(size=(rows, count))
        scores[np.arange(rows), truth] += 4
        return pl.DataFrame({"truth": truth} | {f"logit_{c}": scores[:, c] for c in range(count)})

    path = _file(f"classes-{count}.parquet", make)
    return spec(path, [{"file": path.name, "score_type": "logit"}], slices=[])


def with_unused_columns(count, rows=1_000_000):
    return spec(
        _file(
            f"unused-{count}.csv",
            lambda: _cases(0, rows).with_columns(
                **{f"x{i}": pl.col("id") % (1000 + i) for i in range(count)}
            ),
        )
    )


def with_labels(form, count=1000, rows=100_000):
    """Several labels a case: as "lists" in a cell, or a 0/1 and a score in "csv" or "parquet"."""

    def make():
        random, shares = np.random.default_rng(0), np.geomspace(0.05, 0.0005, count)
        truth = random.random((count, rows), np.float32) < shares[:, None]
        scores = expit(3 * (random.standard_normal((count, rows), np.float32) + 5 * truth - 3.3))
        if form != "lists":
            marks = {f"true_t{i}": own.view(np.int8) for i, own in enumerate(truth)}
            return pl.DataFrame(marks | {f"score_t{i}": own for i, own in enumerate(scores)})
        sides = {"truth": truth, "prediction": scores >= 0.5}
        return pl.DataFrame(
            {
                role: [str([f"t{i}" for i in np.flatnonzero(row)]) for row in own.T]
                for role, own in sides.items()
            }
        )

    name = f"labels-{form}.{'parquet' if form == 'parquet' else 'csv'}"
    return spec(_file(name, make), task="multilabel", slices=[])


def with_features(count, rows=1_000_000, *, segments=True):
    """A fifth of the features are categories. In 5% of the cases the scores are noise."""

    def make():
        cases, random = _cases(0, rows), np.random.default_rng(2)
        numbers = {f"x{i}": random.normal(size=rows).round(3) for i in range(count)}
        kinds = (
            pl.format("v{}", pl.col(f"x{i}").round()).alias(f"x{i}") for i in range(0, count, 5)
        )
        noise = pl.when(pl.col("x1") > 1.645).then(pl.col("score").reverse()).otherwise("score")
        return cases.with_columns(**numbers).with_columns(*kinds, score=noise)

    path, features = _file(f"features-{count}-{rows}.csv", make), [f"x{i}" for i in range(count)]
    return spec(path, name=f"{path.stem}-{segments}", features=features, segments=segments)
