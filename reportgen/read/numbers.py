"""Read numbers as people write them: decimal commas, thousands, percent signs."""

import numpy as np
import polars as pl

from reportgen.errors import shown
from reportgen.read.values import NARROW_FLOATS, as_text
from reportgen.stats.arrays import Array

NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat", "-", ".", "?", "\\n")
# "1.234" or "1,234": a decimal, or thousands.
UNCLEAR = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
EVIDENCE = {
    ".": r"^[-+]?((\d*|\d{1,3}(,\d{3})+)\.\d+([eE][-+]?\d+)?%?|[1-9]\d{0,2}(,\d{3}){2,})$",
    ",": r"^[-+]?((\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?%?|[1-9]\d{0,2}(\.\d{3}){2,})$",
}


class Ambiguous(Exception):
    """The value at `row` of the batch can be read in two ways."""

    def __init__(self, row: int, message: str) -> None:
        self.row, self.message = row, message


def _tidy(text: pl.Series) -> pl.Series:
    # Weka marks the predicted class's probability with a star.
    text = text.str.strip_chars().str.strip_prefix("*").str.replace("−", "-", literal=True)
    # A lone value in brackets, as Keras and PyTorch print it, or an amount of money.
    text = text.str.replace(r"^(?:tensor)?[\[(]+([^,]*?\.\d+(?:e-?\d+)?)[\])]+$", "$1").str.replace(
        r"\s?[$€£¥]\s?", ""
    )
    return (
        text.str.replace_all(r"(\d)[\s'’](\d{3})", "$1$2")
        .str.replace_all(r"(\d)[\s'’](\d{3})", "$1$2")
        .str.replace(r"\s+%$", "%")
    )


def decimal_marks(text: pl.Series) -> set[str]:
    """The decimal marks that some value can only be read with."""
    text = _tidy(text)
    clear = text.filter(~text.str.contains(UNCLEAR))
    return {mark for mark, pattern in EVIDENCE.items() if clear.str.contains(pattern).any()}


class NumberParser:
    """Parses one column batch by batch, and keeps to the decimal mark it first finds.

    `usual` is the mark to assume where the column itself does not tell, or None to ask.
    """

    def __init__(self, stated: str | None, usual: str | None) -> None:
        self.stated, self.mark, self.usual = stated, stated, usual

    def __call__(self, column: pl.Series) -> Array:
        """NaN where a value is missing or unreadable."""
        if column.dtype.is_numeric() and column.dtype not in NARROW_FLOATS:
            return column.cast(pl.Float64).to_numpy()
        # A narrow float goes through its shortest decimal, so 0.7 still meets a threshold of 0.7.
        text = as_text(column)
        if column.dtype in NARROW_FLOATS:
            return text.cast(pl.Float64, strict=False).to_numpy()
        if (self.mark or self.usual) == ".":
            values = text.cast(pl.Float64, strict=False)
            if values.null_count() == text.null_count():
                return values.to_numpy()
        return self._careful(_tidy(text))

    def _careful(self, text: pl.Series) -> Array:
        if self.mark is None:
            marks = decimal_marks(text)
            self.mark = marks.pop() if len(marks) == 1 else None
            unclear = text.str.contains(UNCLEAR).arg_true()
            if self.mark is None and self.usual is None and len(unclear):
                raise Ambiguous(
                    unclear[0],
                    f"{shown(text[unclear[0]])} could be a decimal or a number in thousands. "
                    'Write `decimal: "."` or `decimal: ","`.',
                )
        mark = self.mark or self.usual or "."
        other = "," if mark == "." else "."
        grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?$")
        text = text.str.replace_all(other, "", literal=True).zip_with(
            grouped.fill_null(value=False), text
        )
        if mark == ",":
            text = text.str.replace_all(".", "?", literal=True).str.replace(",", ".", literal=True)
        return text.str.replace("%$", "e-2").cast(pl.Float64, strict=False).to_numpy()


def parse_lists(column: pl.Series, parser: NumberParser, width: int | None) -> Array:
    """Cells such as "[0.1, 0.9]" as the rows of a matrix; NaN rows where the length is wrong."""
    if isinstance(column.dtype, pl.Struct) and "values" in column.struct.fields:  # a Spark vector
        column = column.struct.field("values")
    if isinstance(column.dtype, pl.Array):
        column = column.arr.to_list()
    if not isinstance(column.dtype, pl.List):
        inner = as_text(column).str.replace_all(r"(np\.float\d+|tensor|array)\(|[\[\](){}\"']", "")
        spaced = inner.str.replace_all(";" if inner.str.contains(";").any() else r"[,|]", " ")
        column = spaced.str.extract_all(r"\S+")
    lengths = column.list.len().fill_null(0).to_numpy()
    width = width or max(int(np.bincount(lengths[lengths > 0], minlength=1).argmax()), 1)
    values = np.full((len(column), width), np.nan)
    if (whole := lengths == width).any():
        values[whole] = parser(column.filter(pl.Series(whole)).explode()).reshape(-1, width)
    return values
