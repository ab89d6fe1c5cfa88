"""A chart's picture as HTML: inline for the screen, and as an image for the PDF."""

import base64
import html
import re

from markupsafe import Markup

from reportgen.charts.style import needs_shaping
from reportgen.charts.svg import Picture

SVG_TEXT = re.compile(r'<text x="([^"]*)" y="([^"]*)" style="([^"]*)">([^<]*)</text>')


def inline(picture: Picture, alt: str) -> Markup:
    role = Markup('role="img" aria-label="{}"').format(alt) if alt else Markup('aria-hidden="true"')
    return Markup('<svg viewBox="0 0 {:g} {:g}" {}>{}</svg>').format(
        picture.width, picture.height, role, Markup(picture.body)
    )


def as_image(picture: Picture, alt: str, *, font: str) -> Markup:
    """WeasyPrint sets SVG text letter by letter, which breaks Arabic, Hebrew and Indic scripts.

    Such labels are lifted out of the picture and laid over it as ordinary text.
    """
    lifted = []

    def lift(match: re.Match[str]) -> str:
        if not needs_shaping(match[4]):
            return match[0]
        x, y, width = float(match[1]), float(match[2]), picture.width
        anchor = re.search(r"text-anchor:(\w+)", match[3])
        start, align = {
            "start": (x, "left"),
            "middle": (x - width / 2, "center"),
            "end": (x - width, "right"),
        }[anchor[1] if anchor else "start"]
        style = f"left:{start:.1f}pt;top:{y - 8:.1f}pt;width:{width:g}pt;text-align:{align}"
        lifted.append(
            Markup('<span class="lifted" style="{}">{}</span>').format(
                style, html.unescape(match[4])
            )
        )
        return ""

    drawing = Picture(
        width=picture.width, height=picture.height, body=SVG_TEXT.sub(lift, picture.body)
    ).document(font)
    source = f"data:image/svg+xml;base64,{base64.b64encode(drawing.encode()).decode()}"
    return Markup('<img src="{}" alt="{}">').format(source, alt or "Key symbol") + Markup("").join(
        lifted
    )
