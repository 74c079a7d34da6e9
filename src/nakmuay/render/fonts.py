"""Finds a font for a user's text, since matplotlib's own has no Thai or Chinese."""

import contextlib
import functools

from matplotlib.font_manager import fontManager, get_font

USUAL_FAMILY = "DejaVu Sans"


@functools.cache
def family_for(text: str) -> str:
    """The usual family if it has all the letters, or if no installed one has."""
    letters = {ord(letter) for letter in text}
    for font in sorted(fontManager.ttflist, key=lambda font: (font.name != USUAL_FAMILY, font.name)):
        # The list is cached and may name a font that has gone. Last Resort has a box for every letter.
        with contextlib.suppress(OSError, RuntimeError):
            if (
                not font.name.startswith("Last Resort")
                and letters <= get_font(font.fname).get_charmap().keys()
            ):
                return font.name
    return USUAL_FAMILY
