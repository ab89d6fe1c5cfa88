"""Questions that only pixels answer: what is hidden, what is covered, and what was painted."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from reportgen.verify.structure import Box
from reportgen.verify.viewer import Glyph, Mask, Raster, Viewer

# Shades run from 0 to 255, and lengths are in pixels.
UNSEEN_CHANGE = 2
FAINTEST_INK = 16
CLEAR_INK = 64
SLACK = 7  # the square within which another layout engine may put the same line
LEAST_CONTRAST = 0.25  # of black on white
LEAST_SHOWN = 0.9  # of a letter's ink
LEAST_SHOWN_IN_CHARTS = 0.5  # where a line may cross a label
SMALLEST_TYPE = 4  # points
RULE_LENGTH, RULE_WIDTH = 24, 4
CLEARANCE = 5  # the square around print that a stamp must leave free


def look_the_same(a: Raster, b: Raster) -> bool:
    return a.pixels.shape == b.pixels.shape and a.change_from(b).max() <= UNSEEN_CHANGE


def have_the_same_marks(a: Raster, b: Raster) -> bool:
    """Whether neither has clear ink where the other has none nearby."""

    def has_more(one: Raster, other: Raster) -> bool:
        nearby = ndimage.maximum_filter(other.darkness, SLACK)
        return bool((one.darkness - nearby > 2 * CLEAR_INK).any()) or bool(
            ((one.darkness > CLEAR_INK) & (nearby < FAINTEST_INK)).any()
        )

    return a.pixels.shape == b.pixels.shape and not (has_more(a, b) or has_more(b, a))


def hidden(viewer: Viewer, number: int) -> Iterator[Glyph]:
    """The letters that cannot be read: clear, white, tiny, covered or cut off."""
    alone = viewer.text_alone(number)
    ink, effect = alone.darkness, viewer.picture(number).change_from(viewer.without_text(number))
    shows = effect >= LEAST_CONTRAST * ink
    for glyph in viewer.glyphs(number):
        if not glyph.text.isprintable():
            continue
        area = alone.area(glyph.box)
        darkest = ink[area].max(initial=0)
        least = LEAST_SHOWN_IN_CHARTS if glyph.in_chart else LEAST_SHOWN
        is_faint = darkest < CLEAR_INK or glyph.size < SMALLEST_TYPE
        if is_faint or shows[area][ink[area] >= darkest // 2].mean() < least:
            yield glyph


def covered(viewer: Viewer, number: int, overlays: Sequence[Box]) -> list[Glyph] | None:
    """The letters that annotations lie on, or None if they lie on nothing but paper and rules.

    An annotation counts for its whole box, since another viewer may fill it, and for whatever it
    draws outside that.
    """
    bare = viewer.picture(number)
    taken = viewer.picture(number, annotations=True).change_from(bare) > UNSEEN_CHANGE
    for box in overlays:
        taken[bare.area(box)] = True
    if not taken.any():
        return None
    content = _other_than_rules(bare.darkness >= FAINTEST_INK)
    for box in viewer.figures(number):
        content[bare.area(box)] = True
    taken = ndimage.maximum_filter(taken, CLEARANCE)
    if not (taken & content).any():
        return None
    return [glyph for glyph in viewer.glyphs(number) if taken[bare.area(glyph.box)].any()]


def _other_than_rules(ink: Mask) -> Mask:
    """A signature may cross the thin, level lines of a table."""
    long = ndimage.binary_opening(ink, np.ones((1, RULE_LENGTH)))
    thick = ndimage.binary_opening(ink, np.ones((RULE_WIDTH + 1, 1)))
    rest: Mask = ink & (thick | ~long)
    return rest
