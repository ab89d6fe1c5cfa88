"""Array helpers whose memory use and results do not depend on the machine.

Sums avoid BLAS, whose rounding varies with the number of threads.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Interval: TypeAlias = tuple[float, float]
T = TypeVar("T")

CHUNK = 1 << 16  # rows at a time: temporaries stay in the processor's cache
THREADS = 4
DRAWN_DIGITS = 6
MASKED_GROUPS = 8  # up to here, a mask for each group is cheaper than sorting


def chunks(length: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, length, CHUNK)]


def map_chunks(work: Callable[[slice], T], length: int) -> list[T]:
    """`work` on each chunk, in order. Chunks are fixed, so threads never change a result."""
    parts = chunks(length)
    if len(parts) < 2 * THREADS:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, parts))


def dot(a: Array, b: Array) -> float:
    return float(np.einsum("i,i->", a, b))


def tally(keys: Array, size: int, weights: Array | None = None) -> Array:
    """The weight that falls on each key."""
    if size > CHUNK:
        return np.bincount(keys, weights, size).astype(float)
    total = np.zeros(size)
    if weights is None and size <= MASKED_GROUPS and keys.itemsize == 1 and len(keys) > CHUNK:
        return total + [np.count_nonzero(keys == key) for key in range(size)]
    for part in chunks(len(keys)):
        total += np.bincount(keys[part], None if weights is None else weights[part], size)
    return total


def code_type(size: int) -> Any:
    """The smallest type that holds the codes 0 to `size`."""
    return np.min_scalar_type(size) if size < 2**32 else np.int64


def combine(major: Array, major_size: int, minor: Array, minor_size: int) -> Array:
    """One code for each pair of codes."""
    codes = major.astype(code_type(major_size * minor_size))
    codes *= minor_size
    codes += minor.astype(codes.dtype, copy=False)
    return codes


def groups(codes: Array, size: int) -> Iterator[tuple[int, Array]]:
    """Each code that occurs, with the positions of its rows."""
    sizes = tally(codes, size).astype(int)
    order = np.argsort(codes, kind="stable") if size > MASKED_GROUPS else None
    for code, end in enumerate(np.cumsum(sizes)):
        if sizes[code]:
            yield (
                code,
                np.flatnonzero(codes == code) if order is None else order[end - sizes[code] : end],
            )


def range_sums(values: Array, cuts: Array) -> Array:
    """Sums of `values` before the first cut, between cuts, and after the last."""
    starts = np.concatenate([[0], cuts])
    filled = np.diff(starts, append=len(values)) > 0
    sums = np.zeros(len(starts))
    if filled.any():
        sums[filled] = np.add.reduceat(values, starts[filled])
    return sums


def sums_of_others(values: Array) -> Array:
    """For each entry of the first axis, the sum of the rest. Subtracting could cancel them."""
    nothing = np.zeros_like(values[:1])
    before = np.concatenate([nothing, values[:-1]]).cumsum(axis=0)
    after = np.concatenate([nothing, values[:0:-1]]).cumsum(axis=0)[::-1]
    return np.asarray(before + after)


def ratio(top: Any, bottom: Any) -> Any:
    """Division in which 0/0 is NaN and x/0 infinite, silently."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom)


def quantiles(values: Array, mass: Array | None, shares: Array) -> Array:
    """For each share, the smallest value with at least that share of the mass at or below it."""
    if mass is None:
        return np.asarray(np.quantile(values, shares, method="inverted_cdf"))
    return np.asarray(np.quantile(values, shares, method="inverted_cdf", weights=mass))


def series(values: Any) -> tuple[float, ...]:
    return tuple(np.asarray(values, dtype=float).tolist())


def drawn(values: Any) -> tuple[float, ...]:
    """A series that is only drawn, cut to the digits that a chart can show: it is stored too."""
    return tuple(float(f"{value:.{DRAWN_DIGITS}g}") for value in series(values))
