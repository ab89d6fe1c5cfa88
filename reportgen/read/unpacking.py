"""Turn cells that name classes beside their scores into ordinary columns.

Where every row scores the same classes, each class gets a column. Where rows give only their
likeliest classes, the best becomes a prediction and its score a confidence.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.errors import DataError, listing, shown
from reportgen.read import score_cells
from reportgen.read.header import folded
from reportgen.read.part import Batch, Batches, Part
from reportgen.read.score_cells import LABEL_KEY, SCORE_KEY, ScoreForm
from reportgen.stats.arrays import Array
from reportgen.wording import joined, quoted

LIST_OF_LABELS = re.compile(r"(.*?)(labels|classes|displaynames)")
LISTS_OF_SCORES = ("scores", "probs", "probabilities", "confidences")
SUM_TOLERANCE, NEXT_TO_NOTHING = 0.05, 0.001
USUAL_SHARE = 0.9  # of the first rows, that must show a form; the rest are refused by line
ODD_SHARE = 0.01  # with more rows that score other classes, rows give only their best
PREDICTED, CONFIDENCE = "predicted class", "confidence"


class Suspect(NamedTuple):
    """Columns whose first cells look like a form. New columns would be named after the `stem`."""

    form: ScoreForm
    sources: list[str]
    stem: str


@dataclass(frozen=True, kw_only=True)
class Packed:
    """One model's `sources`, and the `names` of the columns that take their place."""

    sources: list[str]
    form: ScoreForm
    classes: list[str] | None  # None where rows give only some
    names: list[str]

    @property
    def remark(self) -> str:
        sources = joined(map(quoted, self.sources), 3)
        if self.classes:
            return f"The scores in {sources} are read by the class named beside each."
        return (
            f"Rows do not score every class in {sources}, so the best is read as "
            f"{quoted(self.names[0])} and its score as {quoted(self.names[1])}."
        )


def packed_as(suspect: Suspect, head: pl.DataFrame, *, alone: bool) -> Packed | None:
    """None unless the first rows bear it out. `alone` says that the table has no other model."""
    form, sources, stem = suspect
    pairs = form([head[name] for name in sources]).drop_nulls()
    rows = pairs["row"].n_unique()
    repeats = pairs.select("row", "label").is_duplicated().any()
    if not rows or repeats or rows < USUAL_SHARE * _filled(head[sources[0]]):
        return None
    if classes := _scored_throughout(pairs, rows):
        names = [f"{stem}.{label}" for label in classes]
        return Packed(sources=sources, form=form, classes=classes, names=names)
    names = [name if alone else f"{stem} {name}" for name in (PREDICTED, CONFIDENCE)]
    return Packed(sources=sources, form=form, classes=None, names=names)


def _filled(cells: pl.Series) -> int:
    return cells.replace("", None).count()


def _scored_throughout(pairs: pl.DataFrame, rows: int) -> list[str]:
    """The classes, if rows leave out none that has a chance, but for a few odd rows."""
    uses = pairs.group_by("label", maintain_order=True).len()
    totals = pairs.group_by("row").agg(pl.sum("score"))["score"].to_numpy()
    if pairs.height > rows and _is_all_the_chance(totals).all():
        return uses["label"].to_list()
    usual = uses.filter(pl.col("len") > USUAL_SHARE * rows)
    odd_rows = pairs.join(usual, on="label", how="anti")["row"].n_unique()
    return usual["label"].to_list() if usual.height > 1 and odd_rows <= ODD_SHARE * rows else []


def _is_all_the_chance(totals: Array) -> Array:
    """fastText leaves out the classes whose probability is next to nothing."""
    return np.asarray(np.abs(totals - 1) <= NEXT_TO_NOTHING)


def packed_columns(head: pl.DataFrame, known: set[str]) -> list[Packed]:
    """`known` holds the folded names that are usual, or that the spec states."""
    firsts = {column.name: _first_cell(column) for column in head}
    found = [*_records(firsts), *_two_lists(firsts)]
    found += [
        Suspect(form=score_cells.in_keyed_lists, sources=[name], stem=name)
        for name, cell in firsts.items()
        if cell.startswith("{") and all(re.search(key, cell) for key in score_cells.KEYED_LISTS)
    ]
    taken = {name for suspect in found for name in suspect.sources}
    found += [
        Suspect(form=score_cells.in_mapping, sources=[name], stem=name)
        for name, cell in firsts.items()
        if name not in taken and cell.startswith("{") and _maps_to_scores(head[name], known)
    ]
    alone = len(found) == 1 and not {PREDICTED, CONFIDENCE} & set(head.columns)
    every = (packed_as(suspect, head, alone=alone) for suspect in found)
    return [packed for packed in every if packed and set(packed.names).isdisjoint(head.columns)]


def _first_cell(column: pl.Series) -> str:
    return next(filter(None, column.head(10)), "")


def _records(firsts: dict[str, str]) -> Iterator[Suspect]:
    """pandas spreads each row's list of records over columns that it numbers."""
    names = [
        name
        for name, cell in firsts.items()
        if cell.startswith(("[", "{")) and re.search(LABEL_KEY, cell) and re.search(SCORE_KEY, cell)
    ]
    if len(names) > 1 and all(map(str.isdecimal, names)):
        yield Suspect(form=score_cells.in_records, sources=names, stem="score")
    else:
        yield from (Suspect(form=score_cells.in_records, sources=[n], stem=n) for n in names)


def _two_lists(firsts: dict[str, str]) -> Iterator[Suspect]:
    """Lists of only 0 and 1 are one-hot true labels."""
    lists = {folded(name): name for name, cell in firsts.items() if cell.startswith(("[", "("))}
    for key, name in lists.items():
        if (labels := LIST_OF_LABELS.fullmatch(key)) and re.search(r"[^\W01_]", firsts[name]):
            partners = (lists.get(labels[1] + ending) for ending in LISTS_OF_SCORES)
            if scores := next(filter(None, partners), None):
                yield Suspect(form=score_cells.in_two_lists, sources=[name, scores], stem=scores)


def _maps_to_scores(column: pl.Series, known: set[str]) -> bool:
    """Features are kept in mappings too, so the name or the sum must tell."""
    pairs = score_cells.in_mapping([column])
    if pairs.height < 2 * pairs["row"].n_unique() or pairs["score"].null_count():
        return False
    misses = (pairs.group_by("row").agg(pl.sum("score"))["score"] - 1).abs().to_numpy()
    is_named = folded(column.name) in known
    return bool(len(misses)) and (is_named or bool(np.median(misses) <= SUM_TOLERANCE))


def unpacked(part: Part, packed: Packed) -> Part:
    if not set(packed.sources) <= set(part.names):
        return part  # which is refused if it is asked for the columns
    start = part.names.index(packed.sources[0])
    before, after = (
        [name for name in side if name not in packed.sources]
        for side in (part.names[:start], part.names[start:])
    )
    names = [*before, *packed.names, *after]

    def head() -> pl.DataFrame:
        frame = part.head()
        return frame.with_columns(_columns(packed, _pairs(packed, frame), frame.height))[names]

    def batches(wanted: Sequence[str]) -> Batches:
        plain = [name for name in wanted if name not in packed.names]
        if len(plain) == len(wanted):
            yield from part.batches(wanted)
            return
        for item in part.batches([*plain, *packed.sources]):
            yield _unpacked_batch(item, packed, part) if isinstance(item, Batch) else item

    by_class = (dict(zip(packed.classes, packed.names, strict=True)),) if packed.classes else ()
    return replace(
        part,
        score_sets=(*part.score_sets, *by_class),
        names=names,
        positions=part.positions or tuple(part.names),
        head=head,
        batches=batches,
        with_empty_rows=None,
        headless=False,
        remarks=(*part.remarks, packed.remark),
    )


def _pairs(packed: Packed, frame: pl.DataFrame) -> pl.DataFrame:
    return packed.form([frame[name] for name in packed.sources]).drop_nulls("label")


def _unpacked_batch(batch: Batch, packed: Packed, part: Part) -> Batch:
    pairs = _pairs(packed, batch.frame)
    if packed.classes:
        is_odd = ~pl.col("label").is_in(packed.classes) | pl.struct("row", "label").is_duplicated()
        for row, label, _ in pairs.filter(is_odd).head(1).rows():
            line = batch.lines + row if isinstance(batch.lines, int) else batch.lines[row]
            raise DataError(
                f"{part.label}, {part.unit} {line}: {shown(label)} is scored twice here, or is "
                f"none of {listing(packed.classes, 8)}, which other rows score. Export every class "
                "in every row, or only the best."
            )
    columns = _columns(packed, pairs, batch.frame.height)
    return Batch(batch.frame.with_columns(columns), batch.lines)


def _columns(packed: Packed, pairs: pl.DataFrame, rows: int) -> list[pl.Series]:
    """Null where a row lacks a score that the others do not imply."""
    if packed.classes is None:
        ranked = pairs.drop_nulls().sort("score", descending=True, maintain_order=True)
        best = ranked.unique("row", keep="first").sort("row")
        return [
            best[own].clear(rows).scatter(best["row"], best[own]).alias(name)
            for own, name in zip(("label", "score"), packed.names, strict=True)
        ]
    pairs = pairs.filter(pl.col("label").is_in(packed.classes))
    places = pairs["label"].cast(pl.Enum(packed.classes)).to_physical().to_numpy()
    scores = np.full((len(packed.classes), rows), np.nan)
    at, given = pairs["row"].to_numpy(), pairs["score"].to_numpy()
    scores[:, _is_all_the_chance(np.bincount(at, given, minlength=rows))] = 0
    scores[places, at] = given
    return [
        pl.Series(name, own, nan_to_null=True)
        for name, own in zip(packed.names, scores, strict=True)
    ]
