"""The film: the chrome fighter, glowing with effort, and the panel running beside him."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageColor, ImageDraw, ImageFont

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.brain.analysis.analyse import rest_of
from nakmuay.brain.analysis.words import percent
from nakmuay.brain.joints import JOINTS
from nakmuay.brain.names import muscle_label
from nakmuay.brain.recording import Recording, Segment
from nakmuay.brain.report import style
from nakmuay.brain.report.frames import segment_cameras, segment_frames
from nakmuay.brain.report.panel import panel_figure, title_of
from nakmuay.control.modes import MODES
from nakmuay.render.chrome import ChromeRenderer
from nakmuay.render.fonts import USUAL_FAMILY, family_for
from nakmuay.render.video import FPS

_FPS = FPS[".mp4"]
_PANEL_INCHES = 7.2
_FUTURE_BRIGHTNESS = 0.3


def body_size(height: int) -> tuple[int, int]:
    """The fighter's part of a 16:9 picture. The panel is the square beside it."""
    return round(height * 7 / 9), height


def film_pictures(
    recording: Recording,
    segments: Sequence[Segment],
    layer: str,
    lit_above: float,
    renderer: ChromeRenderer,
    announce: Callable[[str], None] = lambda _: None,
) -> Iterator[Floats]:
    """Sixty pictures a second, of each segment's first take in turn."""
    height, rest = renderer.height, rest_of(recording, layer)
    detail = _font(USUAL_FAMILY, "normal", height / 45)
    for number, segment in enumerate(segments, start=1):
        announce(f"Filming {segment.event.label} ({number} of {len(segments)})")
        heading = _font(family_for(title_of(segment)), "bold", height / 25)
        panel = _RunningPanel(recording, segment, layer, lit_above, height)
        frames = segment_frames(segment, renderer.stage, _FPS)
        cameras = segment_cameras(frames, renderer.stage, 1.1 * renderer.width / height, _FPS)
        lit, shares = (rest.response(segment.neurons[layer][0]) > lit_above).sum(axis=1), segment.tick_share
        levels = segment.tick_activation if recording.muscles else None
        for index, (frame, camera) in enumerate(zip(frames, cameras, strict=True)):
            ticks = index / _FPS / TICK_SECONDS
            tick, body = int(ticks + 1e-6), Image.fromarray(renderer.draw(frame, camera))
            joint, margin, pen = shares[tick].argmax(), height / 36, ImageDraw.Draw(body)
            pen.text((margin, margin), style.short(title_of(segment), 28), style.INK, heading)
            state = f"{segment.seconds[0] + index / _FPS:+z.2f} s   {MODES[segment.mode[0, tick]]}"
            pen.text((margin, 2.8 * margin), state, style.DIM, detail)
            busiest = f"{JOINTS[joint]} {percent(shares[tick, joint])}"
            pen.text((margin, height - margin), busiest, style.YELLOW, detail, "ls")
            if levels is not None:
                muscle = levels[tick].argmax()
                tensest = f"{muscle_label(recording.muscles[muscle])} {percent(levels[tick, muscle])}"
                pen.text((margin, height - 2.2 * margin), tensest, style.RED, detail, "ls")
            pen.text(
                (body.width - margin, height - margin), f"{lit[tick]} neurons lit", style.BLUE, detail, "rs"
            )
            yield np.hstack([np.asarray(body), panel.at(ticks / len(lit))])


class _RunningPanel:
    """Drawn once, then uncovered from the left."""

    def __init__(
        self, recording: Recording, segment: Segment, layer: str, lit_above: float, side: int
    ) -> None:
        with style.chart_style([segment.event.label]):
            figure = panel_figure(recording, segment, layer, lit_above, (_PANEL_INCHES, _PANEL_INCHES))
            # Type cannot be set much smaller than this, so a small film shrinks a larger drawing.
            figure.set_dpi(max(side / _PANEL_INCHES, 60))
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
        drawn = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        self._past = np.asarray(drawn.resize((side, side), Image.Resampling.LANCZOS))
        dark = np.array(ImageColor.getrgb(style.WELL))
        self._future = (dark + _FUTURE_BRIGHTNESS * (self._past - dark)).astype(np.uint8)
        self._boxes = [
            (side * np.array(axes.get_position().extents)).round().astype(int) for axes in figure.axes
        ]

    def at(self, share: float) -> Floats:
        picture, side = self._past.copy(), len(self._past)
        for left, bottom, right, top in self._boxes:
            rows, now = slice(side - top, side - bottom), round(left + share * (right - left))
            picture[rows, now:right] = self._future[rows, now:right]
            picture[rows, now : now + max(1, side // 360)] = ImageColor.getrgb(style.INK)
        return picture


def _font(family: str, weight: str, pixels: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(findfont(FontProperties(family=[family], weight=weight)), max(pixels, 4))
