"""Tell the reader of dates that lie far from all the others."""

import numpy as np

from reportgen.results import DataNote
from reportgen.stats.arrays import Array
from reportgen.stats.design import Design
from reportgen.stats.strays import stray_dates
from reportgen.wording import joined, plural

NAMED_DATES = 3


def stray_date_notes(source: str, time: Array | None, count: Array | None = None) -> list[DataNote]:
    """The analysis sets these dates aside by the same rule."""
    if time is None or not (stray := stray_dates(time, count)).any():
        return []
    dated = plural(Design(count=count).cases(stray), "case is", "cases are")
    days = joined(map(str, np.unique(time[stray].astype("datetime64[D]"))), NAMED_DATES)
    first, last = np.datetime_as_string([time[~stray].min(), time[~stray].max()], "D")
    others = f"all {first}" if first == last else f"{first} to {last}"
    text = (
        f"{dated} dated {days}, far from the other dates ({others}). A case with a stray date "
        "is kept, but is in no period and is not checked for a leak in time."
    )
    return [DataNote(source=source, kind="inferred", text=text)]
