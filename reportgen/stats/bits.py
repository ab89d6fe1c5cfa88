"""Sets of labels as bits: a row for each case, and eight labels to a byte."""

from collections.abc import Iterator

import numpy as np

from reportgen.stats.arrays import Array

BYTES_AT_A_TIME = 1 << 20
OF_A_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(float)


def empty(rows: int, labels: int) -> Array:
    return np.zeros((rows, -(-labels // 8)), np.uint8)


def put(bits: Array, label: int, rows: Array) -> None:
    """Gives one label to the rows that a mask selects."""
    bits[:, label // 8] |= rows.view(np.uint8) << (7 - label % 8)


def put_pairs(bits: Array, rows: Array, labels: Array) -> None:
    np.bitwise_or.at(bits, (rows, labels // 8), (128 >> labels % 8).astype(np.uint8))


def has(bits: Array, label: int) -> Array:
    """For each row, 1 or 0."""
    return np.asarray((bits[:, label // 8] >> (7 - label % 8)) & 1)


def labels_of(row: Array) -> list[int]:
    return [int(label) for label in np.flatnonzero(np.unpackbits(row))]


def sizes(bits: Array) -> Array:
    """The number of labels in each row."""
    return np.asarray(np.bitwise_count(bits).sum(axis=1, dtype=np.uint16))


def _keyed(bits: Array) -> Iterator[tuple[slice, Array]]:
    """Some rows at a time, with each byte as a position among all values of all bytes."""
    width = bits.shape[1]
    step = max(BYTES_AT_A_TIME // width, 1)
    for start in range(0, len(bits), step):
        part = slice(start, start + step)
        yield part, bits[part] + 256 * np.arange(width)


def by_label(bits: Array, labels: int, weights: Array | None) -> Array:
    """The weight of the rows that have each label."""
    width = bits.shape[1]
    totals = np.zeros(256 * width)
    for part, keys in _keyed(bits):
        repeated = None if weights is None else np.repeat(weights[part], width)
        totals += np.bincount(keys.ravel(), repeated, len(totals))
    return np.asarray(np.einsum("wv,vb->wb", totals.reshape(-1, 256), OF_A_BYTE).ravel()[:labels])


def by_row(bits: Array, values: Array) -> Array:
    """The sum of a value for each label, over each row's labels."""
    padded = np.pad(values, (0, 8 * bits.shape[1] - len(values))).reshape(-1, 8)
    sums = np.einsum("wb,vb->wv", padded, OF_A_BYTE).ravel()
    return np.concatenate([sums[keys].sum(axis=1) for _, keys in _keyed(bits)])
