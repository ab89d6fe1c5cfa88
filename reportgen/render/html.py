"""HTML for the screen, for a host page, and for printing."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from reportgen.errors import OutputError
from reportgen.render import pictures
from reportgen.render.blocks import SHORT_WORD, Cell
from reportgen.render.document import Document
from reportgen.render.index import dated, newest_first
from reportgen.render.links import Linker
from reportgen.render.summary import DENSITIES, Density, conclusion, summary
from reportgen.render.theme import TEMPLATES, Medium, fonts, style_sheet
from reportgen.results import HouseStyle, Results
from reportgen.wording import findings_in_all, pieces

JOINT = re.compile(r"_(?=[^\W_])")
FITS_A_PHONE, FITS_A_HEADLINE = 34, 22  # letters


def _environment(overrides: Mapping[str, str]) -> jinja2.Environment:
    loaders = [jinja2.DictLoader(overrides), jinja2.FileSystemLoader(TEMPLATES)]
    environment = (SandboxedEnvironment if overrides else jinja2.Environment)(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "cell": _as_cell,
        "breakable": _breakable,
        "in_large_type": partial(_breakable, fitting=FITS_A_HEADLINE),
        "in_a_cell": partial(_breakable, fitting=SHORT_WORD),
    }
    return environment


@cache
def _usual_environment() -> jinja2.Environment:
    return _environment({})


def compile_templates() -> None:
    """For a process that has time to spare before its first page."""
    for template in TEMPLATES.glob("*.j2"):
        _usual_environment().get_template(template.name)


def _breakable(text: str, fitting: int = FITS_A_PHONE) -> Markup:
    """A name of more than `fitting` letters may wrap at its underscores, so it need not be cut."""

    def jointed(word: re.Match[str]) -> str:
        return JOINT.sub("_<wbr>", word[0]) if len(word[0]) > fitting else word[0]

    return Markup(re.sub(r"\w+", jointed, str(escape(text))))


def _prose(text: str, *, linker: Linker) -> Markup:
    """Sets in italics the models that a sentence names, and links its terms to the glossary."""
    return Markup("").join(
        Markup("<i>{}</i>").format(_breakable(piece)) if is_name else _linked(piece, linker=linker)
        for piece, is_name in pieces(text)
    )


def _linked(text: str, *, linker: Linker, is_heading: bool = False) -> Markup:
    parts = linker.in_heading(text) if is_heading else linker.in_text(text)
    fitting = SHORT_WORD if is_heading else FITS_A_PHONE
    link = Markup('<a class="term" href="#{}">{}</a>')
    return Markup("").join(
        link.format(anchor, part) if anchor else _breakable(part, fitting) for part, anchor in parts
    )


def _as_cell(value: Cell | str) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)


def page(
    document: Document,
    medium: Medium,
    *,
    density: Density = DENSITIES[0],
    first_page_only: bool = False,
    beside: Mapping[str, str] | None = None,
) -> str:
    """`beside` gives the address of each file that the page is to link to, by its name."""
    view, presentation = document.view, document.view.results.presentation
    first = document.first if density == DENSITIES[0] else summary(view, density)
    theme, templates = presentation.theme, view.files.templates
    environment = _environment(templates) if templates else _usual_environment()
    as_image = partial(pictures.as_image, font=fonts(theme, medium))
    contents, report_id = document.contents(first), view.results.provenance.report_id
    # A host page has ids of its own, and may hold other reports.
    prefix = f"report-{report_id}-" if medium == "fragment" else ""
    linker = Linker(document.glossary, prefix=prefix, results=view.results)
    context: dict[str, Any] = {
        "results": view.results,
        "review": presentation.review,
        "theme": theme,
        "medium": medium,
        "abridges": medium == "print" and view.abridges,
        "logo": view.files.logo,
        "css": Markup(style_sheet(theme, medium)),
        "summary": first,
        "sections": [] if first_page_only else [(s.number, s) for s in contents.sections],
        "contents": contents,
        "prefix": prefix,
        "beside": beside or {},
        "linker": linker,
        "prose": partial(_prose, linker=linker),
        "heading": partial(_linked, linker=linker, is_heading=True),
        "picture": as_image if medium == "print" else pictures.inline,
        "level": 2 if medium == "fragment" else 1,
    }
    try:
        return environment.get_template("report.html.j2").render(context)
    except Exception as error:
        if not templates:
            raise
        line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
        raise OutputError(
            f"theme.templates{line}: the template failed ({error}). Correct it, or remove "
            "`templates`."
        ) from None


def index(reports: Sequence[tuple[str, Results]]) -> str:
    """A page that links to several reports, given as (address, results)."""
    return (
        _usual_environment()
        .get_template("index.html.j2")
        .render(
            reports=newest_first(reports),
            dated=dated,
            conclusion=conclusion,
            counted=findings_in_all,
            css=Markup(style_sheet(HouseStyle(), "screen")),
        )
    )
