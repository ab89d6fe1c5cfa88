"""What a report was made from, and the short id that stands for it."""

import datetime
import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata

from reportgen.errors import SpecError, shown
from reportgen.results import Input, Provenance
from reportgen.spec.load import LoadedSpec
from reportgen.version import VERSION

# The libraries whose release can change a figure or a page.
LIBRARIES = ("numpy", "scipy", "polars", "matplotlib", "markdown", "weasyprint")
ID_LENGTH = 10


@cache
def versions() -> dict[str, str]:
    return {"reportgen": VERSION} | {name: metadata.version(name) for name in LIBRARIES}


def report_date(loaded: LoadedSpec) -> datetime.date:
    if loaded.spec.date:
        return loaded.spec.date
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.date.today()
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise SpecError(
            f"SOURCE_DATE_EPOCH is {shown(epoch)}. Set it to seconds since 1970, or unset it."
        ) from None


def report_id(
    spec_hash: str, inputs: Sequence[Input], made_with: Mapping[str, str], date: str
) -> str:
    """The same in every release, since `verify` works it out again for reports of any."""
    listed = [(i.path, i.sha256, i.bytes, i.rows) for i in inputs]
    identity = json.dumps([spec_hash, listed, made_with, date])
    return hashlib.sha256(identity.encode()).hexdigest()[:ID_LENGTH]


def provenance(loaded: LoadedSpec, inputs: Sequence[Input], date: datetime.date) -> Provenance:
    spec_hash = hashlib.sha256(loaded.text.encode()).hexdigest()
    return Provenance(
        report_id=report_id(spec_hash, inputs, versions(), date.isoformat()),
        inputs=tuple(inputs),
        spec=loaded.text,
        spec_sha256=spec_hash,
        versions=versions(),
        seed=loaded.spec.seed,
        date=date.isoformat(),
    )
