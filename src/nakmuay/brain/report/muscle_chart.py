"""Heatmaps of muscle activation through a segment's first take."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import SIDES
from nakmuay.brain.legend import ACTIVATION_POWER
from nakmuay.brain.muscles import LIMB_PARTS, TRUNK_PARTS, muscle_groups, muscle_names
from nakmuay.brain.names import muscle_label
from nakmuay.brain.recording import Segment
from nakmuay.brain.report import style

_ROW_IN, _GROUP_IN = 0.115, 0.42


def draw_bands(axes: Axes, body: str, segment: Segment) -> None:
    """Every muscle, with only the groups named."""
    groups = muscle_groups(body)
    heights = [group.band_rows / len(group.muscles) for group in groups for _ in group.muscles]
    order = [muscle for group in groups for muscle in group.muscles]
    _draw_rows(axes, segment, order, np.cumsum([0, *heights]))
    edges = np.cumsum([0, *(group.band_rows for group in groups)])
    axes.set_yticks((edges[1:] + edges[:-1]) / 2, [group.label for group in groups], fontsize=8)
    for edge in edges[1:-1]:
        axes.axhline(edge, color=style.BACKGROUND, linewidth=1.5)


def muscles_figure(body: str, segment: Segment, title: str, width_in: float) -> Figure:
    """Every muscle by name, with his left beside his right."""
    groups, names = {group.label: group for group in muscle_groups(body)}, muscle_names(body)
    layout = [TRUNK_PARTS, *([f"{side} {part}" for side in SIDES] for part in LIMB_PARTS)]
    rows = [max(len(groups[label].muscles) for label in labels) for labels in layout]
    # Whole pixels, or the last line of them is left unpainted.
    figure = Figure((width_in, round(1.2 + _ROW_IN * sum(rows) + _GROUP_IN * len(rows), 1)))
    grid = figure.subplots(len(layout), 2, sharex=True, height_ratios=rows)
    for axes, label in zip(grid.flat, (label for labels in layout for label in labels), strict=True):
        muscles = list(groups[label].muscles)
        _draw_rows(axes, segment, muscles, np.arange(len(muscles) + 1))
        labels = [
            muscle_label(names[index]).removeprefix("left ").removeprefix("right ") for index in muscles
        ]
        axes.set_yticks(np.arange(len(muscles)) + 0.5, labels, fontsize=7.5)
        axes.set_title(label.capitalize(), fontsize=10)
        axes.tick_params(length=0)
        axes.axvline(0, color=style.INK, linewidth=0.8, linestyle=(0, (3, 3)))
    for axes in grid[-1]:
        axes.set_xlabel("seconds since the event")
    scale = ScalarMappable(PowerNorm(ACTIVATION_POWER, 0, 1), style.ACTIVATION)
    ticks, percent = [0, 0.05, 0.25, 0.5, 1], PercentFormatter(1, symbol=" %")
    figure.colorbar(
        scale,
        ax=grid,
        location="bottom",
        label="activation",
        ticks=ticks,
        format=percent,
        aspect=50,
        pad=0.01,
    )
    figure.suptitle(f"Every muscle: {title}", fontsize=14, fontweight="bold")
    return figure


def _draw_rows(axes: Axes, segment: Segment, muscles: list[int], edges: Floats) -> None:
    seconds = np.append(segment.seconds, segment.seconds[-1] + TICK_SECONDS)
    levels = segment.tick_activation[:, muscles].T
    axes.pcolormesh(seconds, edges, levels, cmap=style.ACTIVATION, norm=PowerNorm(ACTIVATION_POWER, 0, 1))
    axes.set_ylim(edges[-1], 0)
