"""One segment's panel: joints or muscles, the raster of neurons and the forecast, on one time axis."""

import numpy as np
from matplotlib.figure import Figure

from nakmuay.body.scene import TICK_SECONDS
from nakmuay.brain.analysis import signals
from nakmuay.brain.analysis.signals import Rest
from nakmuay.brain.analysis.words import layer_label
from nakmuay.brain.events import STANCE, TECHNIQUE
from nakmuay.brain.joints import JOINTS
from nakmuay.brain.recording import Recording, Segment
from nakmuay.brain.report import style
from nakmuay.brain.report.muscle_chart import draw_bands
from nakmuay.control.modes import SURVIVE_MODE

_NOTE: signals.Table = {"fontsize": 9, "fontweight": "normal", "color": style.DIM}


def title_of(segment: Segment) -> str:
    event = segment.event
    return f"{event.label}, {event.newtons:.0f} N" if event.newtons else event.label


def forecast_range(recording: Recording) -> tuple[float, float]:
    """One scale for every segment, so that a wobble does not look like a collapse."""
    values = np.concatenate([[0], *(segment.forecast[0] for segment in recording.segments)])
    margin = 0.1 * float(np.ptp(values)) or 1.0
    return float(values.min()) - margin, float(values.max()) + margin


def panel_figure(
    recording: Recording, segment: Segment, layer: str, lit_above: float, inches: tuple[float, float]
) -> Figure:
    """Of the first take. Its three axes are in the figure's `axes`, from the top."""
    figure = Figure(inches)
    heights = [4.2, 2, 1] if recording.muscles else [3.3, 2.9, 1]
    body, raster, forecast = figure.subplots(3, sharex=True, height_ratios=heights)
    seconds = segment.seconds
    span = (seconds[0], seconds[-1] + TICK_SECONDS)

    if recording.muscles:
        draw_bands(body, recording.body, segment)
        body.set_title(f"Activation of {len(recording.muscles)} muscles")
        body.set_title("bright is fully on", loc="right", **_NOTE)
    else:
        body.imshow(segment.tick_share.T, style.EFFORT, vmin=0, vmax=1, extent=(*span, len(JOINTS), 0))
        body.set_yticks(np.arange(len(JOINTS)) + 0.5, JOINTS, fontsize=8)
        body.set_title("Joint effort")
        body.set_title("bright is at its limit", loc="right", **_NOTE)

    response = Rest.of(recording.stance.neurons[layer]).response(segment.neurons[layer][0])
    width = response.shape[1]
    raster.imshow(
        style.brightness(response[:, signals.peak_order(response)].T, lit_above), style.RESPONSE,
        vmin=0, vmax=1, extent=(*span, width, 0), interpolation="auto",
    )  # fmt: skip
    raster.set_yticks([])
    raster.set_ylabel(f"{width} neurons,\nin order of their peaks", fontsize=9)
    raster.set_title(layer_label(layer).capitalize())
    raster.set_title("bright is far from rest", loc="right", **_NOTE)

    forecast.plot(seconds, segment.forecast[0], color=style.GREEN, linewidth=2)
    survived = signals.spans(segment.mode[0] == SURVIVE_MODE)
    for start, stop in survived:
        forecast.axvspan(
            *(span[0] + TICK_SECONDS * np.array([start, stop])), color=style.PURPLE, alpha=0.3, lw=0
        )
    forecast.set(xlim=span, ylim=forecast_range(recording), facecolor=style.WELL)
    forecast.set_title("Forecast")
    forecast.set_title("purple is survive mode" if survived else "", loc="right", **_NOTE)
    since = {STANCE: "", TECHNIQUE: " since the press"}.get(segment.event.kind, " since the push")
    forecast.set_xlabel(f"seconds{since}")
    for axes in (body, raster, forecast):
        axes.tick_params(length=0)
        if since:
            axes.axvline(0, color=style.INK, linewidth=1, linestyle=(0, (3, 3)))
    return figure
