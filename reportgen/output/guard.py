"""What may be replaced or removed."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from reportgen.output.atomic import UnwritableError, check_writable, unwritable
from reportgen.output.inputs import Inputs, check_not_inputs, identity
from reportgen.output.names import FORMATS
from reportgen.output.origin import origin

CHART_LINK = re.compile(r"\]\((report-charts/[\w-]+\.svg)\)")


def is_replaceable(path: Path) -> bool:
    """Whether nobody's work would be lost: there is no file, an empty one, or one of ours."""
    if not os.path.lexists(path):
        return True
    return (
        not path.is_symlink() and path.is_file() and (not path.stat().st_size or bool(origin(path)))
    )


def check_targets(targets: Collection[Path], inputs: Sequence[Inputs]) -> None:
    """Raises unless every one of the files may be written."""
    for folder in dict.fromkeys(target.parent for target in targets):
        check_writable(folder)
    check_not_inputs(targets, inputs)
    places: dict[str, Path] = {}
    for target in targets:
        if target.is_dir():
            raise unwritable(target, "a folder has this name")
        if not is_replaceable(target):
            raise UnwritableError(
                f"{target}: this file is not as reportgen wrote it, or is not reportgen's, so "
                "nothing was written. Move or delete it, or choose another folder with --out."
            )
        if (other := places.setdefault(os.path.realpath(target), target)) != target:
            raise unwritable(target, f"a link makes it the same file as {other}")


def already_beside(original: Path, files: Mapping[Path, bytes], folder: Path) -> list[Path]:
    """Those of a copy's files that the stored report's own folder holds, or that are the report.

    None may differ, since a copy may lack a logo or a signature.
    """
    at_home = identity(folder) == identity(original.parent)
    held = [p for p in files if p.is_file() and (at_home or identity(p) == identity(original))]
    for target in held:
        if target.read_bytes() != files[target]:
            raise unwritable(target, "the copy differs from this file of the stored report")
    return held


def outdated_charts(targets: Collection[Path], inputs: Sequence[Inputs]) -> list[Path]:
    """Charts of ours that only a report.md which is about to be replaced shows."""
    shown = [
        page.parent / link
        for page in targets
        if page.name == FORMATS["markdown"] and page.is_file()
        for link in CHART_LINK.findall(page.read_text("utf-8"))
    ]
    read = {identity(path) for own in inputs for path in own.paths()}
    return [p for p in shown if p not in targets and origin(p) and identity(p) not in read]
