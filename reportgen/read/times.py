"""Read dates and timestamps as people write them. Times with a zone become UTC."""

import re
from datetime import UTC, date, datetime

import numpy as np
import polars as pl

from reportgen.errors import shown
from reportgen.read.numbers import Ambiguous
from reportgen.read.values import as_text, within_the_calendar
from reportgen.stats.arrays import Array

CLOCK = (
    r"(?i)^(?<day>.+?)(?:(?:T|,?\s+)(?<h>\d{1,2}):(?<m>\d\d)(?::(?<s>\d\d(?:\.\d+)?))?\s*(?<half>[ap]m)?"
    r"\s*(?:Z|UTC|GMT)?(?:(?<sign>[-+])(?<zh>\d\d):?(?<zm>\d\d)?)?)?$"
)
MONTHS = "january february march april may june july august september october november december"
MONTH_WORDS = {name[:size]: name[:3] for name in MONTHS.split() for size in range(3, 10)}
QUARTERS = {"q1": " 1", "q2": " 4", "q3": " 7", "q4": " 10"}
EXCEL_DAY_ZERO = date(1899, 12, 30)
# The shapes of a date, once its parts are joined by hyphens, and the format that reads each.
DAY, MONTH, YEAR = r"\d\d?", "[a-z]{3}", r"(?:1[89]\d\d|2[01]\d\d|2200)"
ISO_DAY = r"^(\d{4}-\d\d-\d\d)$"  # which may be a placeholder, such as 9999-12-31
EITHER_ORDER = {rf"{DAY}-{DAY}-\d\d": "{}-%y", rf"{DAY}-{DAY}-\d{{4}}": "{}-%Y"}
ONE_READING = {
    f"{YEAR}-{DAY}-{DAY}": "%Y-%m-%d",
    r"\d{4}-w\d\d-1": "%G-w%V-%u",
    rf"{DAY}-{MONTH}-\d\d": "%d-%b-%y",
    rf"{DAY}-{MONTH}-\d{{4}}": "%d-%b-%Y",
    rf"{MONTH}-{DAY}-\d\d": "%b-%d-%y",
    rf"{MONTH}-{DAY}-\d{{4}}": "%b-%d-%Y",
    rf"\d{{4}}-{MONTH}-{DAY}": "%Y-%b-%d",
    rf"\d{{4}}-{DAY}-{MONTH}": "%Y-%d-%b",
}


def _hyphenated(written: pl.Expr) -> pl.Expr:
    """A date's numbers and month name. A year, quarter, month or week stands for its first day."""
    words = (
        written.str.replace(r"^(\d{4})(\d\d)(?:(\d\d)(?:\d\d){0,3})?$", "$1 $2 $3")
        .str.replace_many(QUARTERS)
        .str.extract_all(r"w\d\d|\d+|[a-z]+")
    )
    word = pl.element()
    parts = words.list.eval(
        word.filter(word.str.contains(r"\d") | word.is_in(list(MONTH_WORDS))).replace(MONTH_WORDS)
    )
    text = parts.list.join("-")
    # Other words, such as weekdays, are passed over beside a month's name and refused elsewhere.
    readable = text.str.contains(MONTH) | written.str.contains(
        r"^\d[-/. \d年月日]*(q[1-4]|w\d\d)?$"
    )
    return (
        pl.when(readable)
        .then(text)
        .str.replace(r"^\d{4}$", "$0-1")
        .str.replace(rf"^({DAY}|{MONTH})-(\d{{4}})$", "$2-$1")
        .str.replace(r"^\d{4}-\w+$", "$0-1")
    )


def _readings(days: pl.Series) -> Array:
    """For each text, the date with the day first and with the month first, which may be one."""
    written = pl.col("day").str.to_lowercase()
    serial = written.str.extract(r"^([2-6]\d{4})(?:\.\d+)?$").cast(pl.Int32)
    prepared = pl.DataFrame({"day": days}).select(
        text=_hyphenated(written),
        from_excel=pl.lit(EXCEL_DAY_ZERO) + pl.duration(days=serial),
        of_any_year=written.str.extract(ISO_DAY).str.to_date("%Y-%m-%d", strict=False),
    )

    def dates(order: str) -> pl.Expr:
        formats = ONE_READING | {shape: form.format(order) for shape, form in EITHER_ORDER.items()}
        read = (
            pl.col("text").str.extract(f"^({shape})$").str.to_date(form, strict=False)
            for shape, form in formats.items()
        )
        return pl.coalesce("from_excel", *read, "of_any_year").cast(pl.Datetime("us")).alias(order)

    return prepared.select(dates("%d-%m"), dates("%m-%d")).to_numpy()


class TimeParser:
    """Parses one column batch by batch. Day and month are told apart once all is seen."""

    def __init__(self, time_format: str | None) -> None:
        self.format = time_format
        self.batches: list[tuple[Array, Array]] = []
        self._remarks: list[str] = []
        self._example = ""

    def add(self, column: pl.Series) -> None:
        if column.dtype in (pl.Date, pl.Datetime):
            column = within_the_calendar(column)
            if getattr(column.dtype, "time_zone", None):
                column = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            times = column.cast(pl.Datetime("us")).to_numpy()
            self.batches.append((times, times))
            return
        text = as_text(column).fill_null("").str.strip_chars()
        distinct = text.unique(maintain_order=True)
        codes = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
        day_first, month_first = self._inferred(distinct)
        if self.format:
            stated = np.array([self._stated(value) for value in distinct], "datetime64[us]")
            # What has only one reading, such as an ISO date in another file, needs no format.
            plain = np.isnat(stated) & distinct.str.contains(r"^\d{4}-(\d\d-|W)\d\d").to_numpy()
            day_first = month_first = np.where(plain, day_first, stated)
        if (
            not self._example
            and (differ := (day_first < month_first) | (day_first > month_first)).any()
        ):
            self._example = distinct[int(differ.argmax())]
        times = day_first[codes]
        self.batches.append((times, times if day_first is month_first else month_first[codes]))

    def _stated(self, text: str) -> datetime | None:
        try:
            time = datetime.strptime(text, self.format or "")
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
        except (ValueError, OverflowError, re.error):
            return None

    def _inferred(self, text: pl.Series) -> tuple[Array, Array]:
        parts = text.str.extract_groups(CLOCK).struct.unnest()

        def number(name: str) -> Array:
            return parts[name].cast(pl.Float64, strict=False).fill_null(0).to_numpy()

        half = parts["half"].str.to_lowercase().fill_null("")
        hours = np.where(
            (half == "").to_numpy(), number("h"), number("h") % 12 + 12 * (half == "pm").to_numpy()
        )
        zone = (number("zh") * 60 + number("zm")) * np.where(
            (parts["sign"].fill_null("") == "-").to_numpy(), -1, 1
        )
        clock = (((hours * 60 + number("m") - zone) * 60 + number("s")) * 1e6).astype(
            "timedelta64[us]"
        )
        clock[(hours > 24) | (number("m") > 59)] = np.timedelta64("NaT")
        # Unix time in seconds, milliseconds, microseconds or nanoseconds.
        unix = (
            text.str.extract(r"^((?:1\d{9}|\d{9})(?:\d{3}){0,3})(?:\.\d+)?$")
            .cast(pl.Float64)
            .to_numpy()
        )
        is_unix = ~np.isnan(unix)
        if is_unix.any() or text.str.contains(r"^\d{5}(\.\d+)?$").any():
            scheme = "Unix" if is_unix.any() else "Excel serial"
            self._remarks = [f"Dates are read as {scheme} times."]
        scale = 1000.0 ** (2 - np.maximum((np.log10(np.fmax(unix[is_unix], 1)) - 8) // 3, 0))
        days = parts["day"].fill_null("").zip_with(pl.Series(~is_unix), pl.Series([""]))
        distinct = days.unique()
        codes = days.cast(pl.Enum(distinct)).to_physical().to_numpy()
        readings = _readings(distinct)[codes] + clock[:, None]
        readings[is_unix] = (unix[is_unix] * scale).astype("datetime64[us]")[:, None]
        return readings[:, 0], readings[:, 1]

    def remarks(self, name: str) -> list[str]:
        return self._remarks

    def finish(self) -> Array:
        day_first, month_first = (
            np.concatenate(reading) for reading in zip(*self.batches, strict=True)
        )
        only_day = np.isnat(month_first) & ~np.isnat(day_first)
        only_month = np.isnat(day_first) & ~np.isnat(month_first)
        if only_day.any() and only_month.any():
            raise Ambiguous(
                int(max(only_day.argmax(), only_month.argmax())),
                "some dates put the day first and others the month. Write them all one way.",
            )
        if only_day.any() or only_month.any():
            first = "day" if only_day.any() else "month"
            self._remarks = [f"Dates put the {first} first."]
        elif self._example:
            mark = next(c for c in self._example if not c.isdigit())
            year = "%Y" if re.search(r"\d{4}", self._example) else "%y"
            tail = year + ("", " %H:%M", " %H:%M:%S")[min(self._example.count(":"), 2)]
            raise Ambiguous(
                int(((day_first < month_first) | (day_first > month_first)).argmax()),
                f"{shown(self._example)} could have the day or the month first. Write "
                f'`time_format: "%d{mark}%m{mark}{tail}"` or `time_format: '
                f'"%m{mark}%d{mark}{tail}"`.',
            )
        return month_first if only_month.any() else day_first
