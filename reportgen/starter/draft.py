"""A spec in the making, and its text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.spec.model import Stated
from reportgen.spec.yaml_text import as_yaml

OPENING = """\
# The columns were worked out from the files. Check them, then run `reportgen build` on this spec.
# Paths start from this file's folder.
title: Classifier review
"""
SUGGESTIONS = """
# Remove the # from what applies. `reportgen schema` lists every key.
# no_answer: [unsure]  # predictions that are no answer; a blank is then one too
# slices: {slices}  # results for each group
# deployment:
#   prevalence: 1%  # the positive class's share in real use
#   costs: {{false_positive: 1, false_negative: 20}}
# gates:
#   - {{severity: critical, max: 0}}  # exit with 1 on a critical finding
"""


@dataclass(frozen=True, kw_only=True)
class FileEntry:
    """`settings` are further lines of the entry, each with its comment."""

    file: str
    name: str | None = None
    header: bool | None = None
    columns: Mapping[str, Stated] = field(default_factory=dict)
    settings: Sequence[str] = ()

    def lines(self) -> Iterator[str]:
        if self.name:
            yield f"name: {as_yaml(self.name)}"
        yield f"file: {as_yaml(self.file)}"
        if self.header is not None:
            yield f"header: {str(self.header).lower()}  # guessed"
        if self.columns:
            yield "columns:"
            yield from (f"  {role}: {as_yaml(stated)}" for role, stated in self.columns.items())
        yield from self.settings


@dataclass(frozen=True, kw_only=True)
class Draft:
    """`columns` are for all files, and `settings` the other top-level lines, by their key."""

    models: Sequence[FileEntry]
    truth_file: FileEntry | None
    columns: Mapping[str, str]
    settings: Mapping[str, str]

    @property
    def text(self) -> str:
        lines = [f"{key}: {line}" for key, line in self.settings.items()]
        if self.columns:
            lines.append(f"columns: {as_yaml(self.columns)}")
        if self.truth_file:
            lines.append("truth_file:  # guessed to hold the true labels")
            lines += (f"  {line}" for line in self.truth_file.lines())
        lines.append("models:")
        for model in self.models:
            first, *rest = model.lines()
            lines += [f"  - {first}", *(f"    {line}" for line in rest)]
        return "\n".join(lines) + "\n"

    def commented(self, slices: Sequence[str]) -> str:
        return OPENING + self.text + SUGGESTIONS.format(slices=as_yaml(list(slices) or ["region"]))
