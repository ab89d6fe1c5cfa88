"""The forms in which tools write classes beside their scores, as in `{"cat": 0.9, "dog": 0.1}`.

Each form turns cells into a long table, with one `label` and `score` for each class of each `row`.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import polars as pl

from reportgen.read.literals import QUOTED, unquoted
from reportgen.read.values import as_text

ScoreForm: TypeAlias = Callable[[Sequence[pl.Series]], pl.DataFrame]

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
WRAPPED_NUMBER = rf"""['"]?(?:[\w.]+\()?({NUMBER})"""  # as in '0.9' and np.float32(0.9)
LABEL_KEY = r"""['"](?:label|class|key)['"]\s*:\s*"""
SCORE_KEY = r"""['"](?:score|prob|probability|confidence|value)['"]\s*:\s*"""
KEYED_LISTS = [
    rf"""['"]{key}['"]\s*:\s*\[((?:{QUOTED}|[^\]'"])*)\]""" for key in ("labels", "scores")
]


def _pieces(cells: pl.Series, pattern: str) -> pl.DataFrame:
    found = pl.DataFrame({"piece": as_text(cells).str.extract_all(pattern)}).with_row_index("row")
    return found.filter(pl.col("piece").list.len() > 0).explode("piece")


def _split(pieces: pl.DataFrame, *, label: str, score: str) -> pl.DataFrame:
    piece = pl.col("piece").str
    return _plain(pieces.select("row", label=piece.extract(label), score=piece.extract(score)))


def _plain(pairs: pl.DataFrame) -> pl.DataFrame:
    labels = {text: unquoted(text.strip()) for text in pairs["label"].drop_nulls().unique()}
    return pairs.with_columns(
        pl.col("label").replace(labels), pl.col("score").cast(pl.Float64, strict=False)
    )


def in_records(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """`[{"label": "cat", "score": 0.9}, ...]`, in one cell or spread over several."""
    pieces = pl.concat([_pieces(cells, r"\{[^{}]*\}") for cells in columns])
    return _split(pieces, label=rf"{LABEL_KEY}({QUOTED}|[^,}}]+)", score=SCORE_KEY + WRAPPED_NUMBER)


def in_mapping(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """`{"cat": 0.9, "dog": 0.1}`"""
    key = rf"{QUOTED}|[^\s,{{:]+"
    pieces = _pieces(columns[0], rf"(?:{key})\s*:\s*[^,}}]*")
    return _split(pieces, label=rf"^({key})", score=rf"^(?:{key})\s*:\s*{WRAPPED_NUMBER}")


def in_two_lists(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """`["cat", "dog"]` beside `[0.9, 0.1]`. Rows whose lists differ in length get no scores."""
    labels, scores = map(as_text, columns)
    lists = pl.DataFrame(
        {
            "label": labels.str.extract_all(rf"""{QUOTED}|[^,\[\]()'"\s][^,\[\]]*"""),
            "score": scores.str.replace_all(r"[\w.]+\(", "").str.extract_all(NUMBER),
        }
    ).with_row_index("row")
    length = pl.col("label").list.len()
    whole = lists.filter(length > 0, length == pl.col("score").list.len())
    return _plain(whole.explode("label", "score"))


def in_keyed_lists(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """`{"labels": ["cat", "dog"], "scores": [0.9, 0.1]}`"""
    cells = as_text(columns[0])
    return in_two_lists([cells.str.extract(pattern) for pattern in KEYED_LISTS])


def with_colons(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Vowpal Wabbit's `1:0.9 2:0.1`."""
    return _split(_pieces(columns[0], r"\S+:\S+"), label=r"^(.+):", score=r":([^:]+)$")


def after_label_marks(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """fastText's `__label__cat 0.9 __label__dog 0.1`."""
    pieces = _pieces(columns[0], r"__label__\S+\s+\S+")
    return _split(pieces, label=r"^(\S+)", score=r"(\S+)$")
