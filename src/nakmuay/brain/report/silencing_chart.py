"""What happens as more neurons are held at rest: successes as bars, and their causes as lines."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.report import style

_HELD = {
    "own": ("its own top neurons", style.RED),
    "other": ("another move’s", style.YELLOW),
    "random": ("random neurons", style.BLUE),
}
_ENDS = {"baseline": ("none held", style.GREEN, "--"), "floor": ("all held", style.DIM, ":")}
_BAR = 0.3


def success(score: Table) -> float:
    return 100 * score["successes"] / max(score["trials"], 1)


def silencing_figure(study: Table, width_in: float) -> Figure:
    pooled, steps = study["pooled"], np.arange(len(study["counts"]))
    held = {key: look for key, look in _HELD.items() if pooled[key][0]["trials"]}
    measures: dict[str, Callable[[Table], float]] = {
        "Hits, %": lambda score: 100 * score["hits"] / max(score["strikes"], 1),
        "Falls, %": lambda score: 100 * score["falls"] / score["trials"],
        "Miss, cm": lambda score: score["miss_cm"],
        "Speed, m/s": lambda score: score["speed_m_s"],
    }
    # With no strikes, a success is just the lack of a fall.
    titles = np.reshape(list(measures), (2, 2)).tolist() if pooled["baseline"]["strikes"] else []
    figure = Figure((width_in, 3.4 + 2 * len(titles)))
    grid = figure.subplot_mosaic([["bars", "bars"], *titles], height_ratios=[1.4] + [1] * len(titles))
    bars = grid.pop("bars")
    _successes(bars, study, held)
    for title, axes in grid.items():
        measure = measures[title]
        # Each line is shifted a little, so that equal ones do not hide one another.
        for shift, (key, (_, colour)) in enumerate(held.items(), start=-1):
            axes.plot(steps + 0.04 * shift, list(map(measure, pooled[key])), "o-", color=colour)
        for key, (_, colour, dashes) in _ENDS.items():
            axes.axhline(measure(pooled[key]), color=colour, ls=dashes, zorder=1)
        axes.set_xticks(steps, map(str, study["counts"]))
        top = 104 if title.endswith("%") else 1.1 * axes.get_ylim()[1]
        axes.set(title=title, xlabel="neurons held at rest", ylim=(-0.04 * top, top))
    figure.legend(*bars.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _successes(axes: Axes, study: Table, held: dict[str, tuple[str, str]]) -> None:
    pooled, steps = study["pooled"], np.arange(len(study["counts"]))
    ends = (-0.8, steps[-1] + 0.8)
    for place, (key, (name, colour)) in enumerate(held.items()):
        at = steps + _BAR * (place - (len(held) - 1) / 2)
        axes.bar_label(
            axes.bar(at, list(map(success, pooled[key])), _BAR, color=colour, label=name), fmt="%.0f", size=9
        )
    for at, (key, (name, colour, _)) in zip(ends, _ENDS.items(), strict=True):
        axes.bar_label(axes.bar(at, success(pooled[key]), _BAR, color=colour, label=name), fmt="%.0f", size=9)
    axes.set_xticks(np.hstack([ends[0], steps, ends[1]]), ["none", *map(str, study["counts"]), "all"])
    axes.set(title="Successes, %", xlabel="neurons held at rest", ylim=(0, 112))
