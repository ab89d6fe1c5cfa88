"""`reportgen init`: a first spec, tried on the data before it is written.

The columns are read exactly as a build reads them. Where a build would stop to ask, as for a file
with several models, a guess is written down for the user to check.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from reportgen.errors import SpecError
from reportgen.spec.folder import Folder
from reportgen.spec.yaml_text import as_yaml
from reportgen.starter.draft import Draft
from reportgen.starter.files import entries
from reportgen.starter.trial import completed


def write_starter(
    files: Sequence[Path], out: Path, *, columns: Mapping[str, str], keys: Mapping[str, str]
) -> list[str]:
    """`columns` and the top-level `keys` are from the flags. Returns what the user should check."""
    if os.path.lexists(out):
        raise SpecError(
            f"{out} already exists and is left as it is. Choose another name with --out."
        )
    if any(file.as_posix() == "-" or file.is_fifo() for file in files):
        raise SpecError("a pipe can be read only once. Save it to a file, and run init on that.")
    folder = Folder(root=out.absolute().parent)
    if not folder.root.is_dir():
        raise SpecError(f"{out}: its folder does not exist. Create it first.")
    names = [_path_from(folder.root, file) for file in dict.fromkeys(files)]
    models, truth_file = entries(names, folder)
    settings = {key: as_yaml(value) for key, value in keys.items()}
    draft = Draft(models=models, truth_file=truth_file, columns=columns, settings=settings)
    text, notices = completed(draft, folder, name=str(out))
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise SpecError(
            f"{out}: cannot be written ({error.strerror}). Choose another place with --out."
        ) from None
    return notices


def _path_from(folder: Path, file: Path) -> str:
    if file.absolute().anchor != folder.anchor:  # on another drive
        return file.absolute().as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()
