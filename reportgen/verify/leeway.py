"""Why honest pages may not be identical to the rebuilt ones."""

import re
from dataclasses import dataclass

from reportgen.provenance import versions
from reportgen.render.theme import ThemeFiles
from reportgen.results import Results
from reportgen.verify.edition import Edition
from reportgen.verify.origins import is_of_another_release
from reportgen.version import VERSION

MAKER = re.compile(r"reportgen with Pango \d+.*")
COPIED_BY = re.compile(r"andversion([\w.+]+?)drewthiscopy")  # in squashed text
DRAWING_LIBRARIES = ("matplotlib", "markdown", "weasyprint")


@dataclass(frozen=True, kw_only=True)
class Leeway:
    """With none, any difference is a fault. With some, a fault must be seen on the pages."""

    release: bool  # another reportgen drew them
    templates: bool  # that were not run
    libraries: bool
    markdown: bool
    fonts: bool  # the spec chooses one, which this machine or the other may lack
    system_fonts: bool

    @property
    def fixes_the_wording(self) -> bool:
        return not (self.release or self.templates)

    @property
    def reason(self) -> str:
        """Empty where there is no leeway."""
        if self.templates:
            return "The report uses custom templates. Add --trust-templates to run them."
        if self.release:
            return "The report says that another version of reportgen drew it."
        if self.libraries:
            return "The report says that other versions of the libraries or of Pango drew it."
        if self.fonts or self.system_fonts:
            return "The report uses fonts of the system, which differ between machines."
        return ""


def leeway_for(
    shown: Edition, rebuilt: Edition, record: Results, files: ThemeFiles, *, is_copy: bool
) -> Leeway:
    claimed, theme, maker = record.provenance, record.presentation.theme, shown.structure.creator
    release = is_of_another_release(claimed)
    if is_copy and (copier := COPIED_BY.search(shown.text(min(2, len(shown.viewer.numbers))))):
        release = copier[1] != VERSION
    other_engine = bool(MAKER.fullmatch(maker)) and maker != rebuilt.structure.creator
    other = {name for name in DRAWING_LIBRARIES if claimed.versions.get(name) != versions()[name]}
    return Leeway(
        release=release,
        templates=bool(theme.templates) and not (files.templates or is_copy),
        libraries=other_engine or bool(other),
        markdown="markdown" in other,
        fonts=bool(theme.font) or "font" in (theme.css or ""),
        system_fonts=any(
            not glyph.is_in_own_font
            for page in rebuilt.viewer.numbers
            for glyph in rebuilt.viewer.glyphs(page)
        ),
    )
