"""Match what the spec says of deployment with the classes and groups in the data."""

from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.data.classes import Settled
from reportgen.data.sample import Sample
from reportgen.data.spellings import spelling
from reportgen.errors import DataError, listing
from reportgen.results import Task
from reportgen.spec.load import LoadedSpec
from reportgen.stats.arrays import Array, tally


def class_shares(loaded: LoadedSpec, settled: Settled, first: Sample) -> Array | None:
    deployment, names = loaded.spec.deployment, settled.classes.names
    binary = settled.classes.task is Task.BINARY
    if not binary and deployment.costs is not None:
        raise DataError(
            f"{loaded.where('deployment', 'costs')}: `costs` needs two classes, and there are "
            f"{len(names)}. Remove it."
        )
    stated, place = deployment.prevalence, loaded.where("deployment", "prevalence")
    if stated is None:
        return None
    if isinstance(stated, dict):
        shares = np.zeros(len(names))
        for label, share in stated.items():
            shares[settled.classes.require(label, place)] += share
        if absent := [name for name, share in zip(names, shares, strict=True) if not share]:
            raise DataError(
                f"{place}: no share is given for {listing(absent, 8)}. Give one for every class."
            )
        return shares
    if settled.target is None:
        raise DataError(
            f"{place}: with several classes, write `{{class: share}}`, or name the class this "
            "share is for under `positive`."
        )
    if loaded.spec.is_multilabel:  # one label's share says nothing of another's
        return np.asarray(stated * (np.arange(len(names)) == settled.target))
    others = np.ones(2) if binary else tally(first.truth, len(names), first.design.mass)
    others[settled.target] = 0
    shares = others / (others.sum() or 1) * (1 - stated)
    shares[settled.target] = stated
    return np.asarray(shares)


def refuse_idle_capacity(loaded: LoadedSpec, classes: int, samples: Iterable[Sample]) -> None:
    """Where no model abstains, people can review only flags, or the least confident cases."""
    if loaded.spec.deployment.capacity and classes > 2 and all(s.sureness is None for s in samples):
        raise DataError(
            f"{loaded.where('deployment', 'capacity')}: `capacity` needs two classes, and there "
            f"are {classes}; or else probabilities, a confidence or `no_answer`. Remove it."
        )


def population(loaded: LoadedSpec, samples: Mapping[str, Sample]) -> dict[str, dict[str, float]]:
    """The stated shares, keyed by the values as the data spells them."""
    found = {}
    for column, shares in loaded.spec.deployment.shares.items():
        used = {
            factor.levels[code]
            for sample in samples.values()
            if (factor := sample.slices.get(column))
            for code in np.flatnonzero(tally(factor.codes, len(factor.levels)))
        }
        stated = {spelling(value): value for value in shares}
        if absent := sorted(value for value in used if spelling(value) not in stated):
            raise DataError(
                f"{loaded.where('deployment', 'shares', column)}: the data has "
                f"{listing(absent, 8)}, for which no share is given. Give one for every value."
            )
        names = {spelling(value): value for value in sorted(used)}
        found[column] = {names.get(key, value): shares[value] for key, value in stated.items()}
    return found
