"""The comment that ends a page, by which a later build knows it, whatever its template."""

import hashlib
import json
import re
from collections.abc import Iterable

from reportgen.results import Input, Results

STAMP = re.compile(r"<!-- reportgen (?P<kind>\w+) (?P<id>[0-9a-f]+) (?P<data>[0-9a-f]+) -->\s*\Z")
DIGEST_LENGTH = 8


def stamped(page: str, kind: str, results: Results) -> str:
    """`kind` is the format, so that a page which merely includes ours is not taken for it."""
    provenance = results.provenance
    data = digest(data_files(provenance.inputs))
    return f"{page.rstrip()}\n\n<!-- reportgen {kind} {provenance.report_id} {data} -->\n"


def data_files(inputs: Iterable[Input]) -> tuple[str, ...]:
    return tuple(entry.path for entry in inputs if entry.rows is not None)


def digest(names: Iterable[str]) -> str:
    """Tells one set of files from another without giving their names away."""
    return hashlib.sha256(json.dumps(sorted(names)).encode()).hexdigest()[:DIGEST_LENGTH]
