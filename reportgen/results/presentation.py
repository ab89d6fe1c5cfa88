"""How the spec asks for the pages to look. Images and templates are named here, not held."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

DEFAULT_ACCENT = "#1f4e79"
FONT_NAME = r"^[\w .-]+$"


@dataclass(frozen=True, kw_only=True)
class ModelCard:
    owner: str | None = None
    version: str | None = None
    intended_use: str | None = None
    out_of_scope_use: str | None = None
    data_source: str | None = None
    data_dates: str | None = None
    why_these_metrics: str | None = None
    limitations: str | None = None
    opinion: str | None = None
    signers: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class HouseStyle:
    """The accent, the font and the paper go into a style sheet, so their form is checked."""

    logo: str | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")] = DEFAULT_ACCENT
    font: Annotated[str, Field(pattern=FONT_NAME)] | None = None
    paper: Literal["a4", "letter"] = "a4"
    footer: str | None = None
    css: str | None = None  # the CSS itself
    templates: str | None = None


@dataclass(frozen=True, kw_only=True)
class Presentation:
    sections: tuple[str, ...] | None  # None: all, in their usual order
    review: ModelCard | None
    theme: HouseStyle
    notes: str | None  # Markdown
    not_stored: tuple[str, ...] = ()  # files of notes or CSS whose text the record lacks
