"""The colours and the matplotlib settings that the charts, the film and the report share."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from nakmuay.arrays import Floats
from nakmuay.body.look import GLOW_COLOUR
from nakmuay.brain.legend import COLOURS
from nakmuay.render.fonts import USUAL_FAMILY, family_for
from nakmuay.render.staging import BACKGROUND

INK, DIM, LINE, WELL = "#eef1f7", "#a3adc2", "#2b3345", "#121724"
YELLOW, BLUE, RED, GREEN, PURPLE = GLOW_COLOUR, "#4cb8ff", "#ff5d6c", "#3ddc97", "#a877ff"

EFFORT, ACTIVATION, RESPONSE = (
    LinearSegmentedColormap.from_list(name, COLOURS[name]) for name in ("effort", "activation", "response")
)
SIGNED = LinearSegmentedColormap.from_list("signed", [BLUE, "#1f4a7c", WELL, "#9c3340", "#ffb089"])

_SETTINGS: dict[Any, Any] = {
    # Technique names come from the policy, and a pair of $ in one must stay text.
    "text.parse_math": False,
    "font.size": 10.5, "text.color": INK, "figure.facecolor": BACKGROUND, "figure.dpi": 150,
    "figure.constrained_layout.use": True, "axes.facecolor": BACKGROUND, "axes.edgecolor": LINE,
    "figure.constrained_layout.h_pad": 0.07, "figure.constrained_layout.w_pad": 0.08,
    "axes.labelcolor": DIM, "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "axes.titlelocation": "left", "axes.titlesize": 11.5, "axes.titleweight": "bold", "grid.color": LINE,
    "xtick.color": LINE, "ytick.color": LINE, "xtick.labelcolor": DIM, "ytick.labelcolor": DIM,
    "legend.frameon": False, "image.aspect": "auto", "image.interpolation": "nearest",
}  # fmt: skip


@contextmanager
def chart_style(names: Iterable[str]) -> Iterator[None]:
    """Both make and draw figures inside this, since matplotlib creates some of its text only as it draws."""
    fonts: dict[Any, Any] = {"font.family": [*dict.fromkeys([USUAL_FAMILY, *map(family_for, names)])]}
    with matplotlib.style.context(["default", _SETTINGS, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def png(figure: Figure) -> bytes:
    """With a palette, which a chart does not show and which makes it a third of the size."""
    canvas, content = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(content, "PNG")
    return content.getvalue()


def brightness(response: Floats, lit_above: float) -> Floats:
    """From 0 to 1, and 0.45 at the threshold. It flattens, since a fall is ten times as loud as a jab."""
    return np.minimum(1.125 * response / (response + 1.5 * lit_above), 1)


def short(text: str, letters: int = 22) -> str:
    """A long name would squeeze a chart's axes to nothing."""
    return text if len(text) <= letters else f"{text[: letters - 1]}…"
