"""The report's charts, as PNG files."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap
from matplotlib.figure import Figure

from nakmuay.arrays import Floats
from nakmuay.brain.analysis.analyse import patterns_of, rest_of
from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.analysis.words import layer_label, main_layer, side
from nakmuay.brain.events import KNOCKDOWN, SHOVE, TECHNIQUE, label
from nakmuay.brain.recording import Recording, Segment
from nakmuay.brain.report import style
from nakmuay.brain.report.muscle_chart import muscles_figure
from nakmuay.brain.report.panel import panel_figure, title_of
from nakmuay.brain.report.silencing_chart import silencing_figure, success

CHARTS = (
    "network", "panel", "shoves", "knockdown", "lit", "similarity", "shared", "joints",
    "muscles", "silencing", "crossed",
)  # fmt: skip
NARROW_CHARTS = ("shoves", "knockdown", "lit", "silencing")
"""These are also drawn for a phone, under their name and "_narrow"."""

_WIDTH_IN, _NARROW_IN = 8.0, 4.6
_MOST_NUMBERED_COLUMNS = 25


def featured(recording: Recording, results: Table) -> Segment:
    """The move that lights the most neurons, among those that he stays up in if there are any."""
    lit = main_layer(results)["lit"]
    moves = recording.of_kind(TECHNIQUE) or recording.of_kind(SHOVE)
    return max(moves, key=lambda move: (not move.fell[0], lit[move.event.name]["peak"]["takes"][0]))


def draw_charts(recording: Recording, results: Table) -> dict[str, bytes]:
    """Those of `CHARTS` that there is something to show in."""
    with style.chart_style(segment.event.label for segment in recording.segments):
        figures = chart_figures(recording, results)
        charts = {name: style.png(figure) for name, figure in figures.items()}
        for name in figures.keys() & NARROW_CHARTS:
            figures[name].set_figwidth(_NARROW_IN)
            charts[f"{name}_narrow"] = style.png(figures[name])
    return charts


def chart_figures(recording: Recording, results: Table) -> dict[str, Figure]:
    layer, star, study = main_layer(results), featured(recording, results), results.get("silencing")
    panel = panel_figure(recording, star, results["layer"], results["lit_above"], (_WIDTH_IN, 8))
    panel.suptitle(title_of(star), fontsize=14, fontweight="bold")
    figures = {
        "network": _network(recording, star, results),
        "panel": panel,
        "shoves": _shoves(recording, results),
        "knockdown": _knockdown(recording, results["knockdown"]),
        "lit": _lit(layer),
        "similarity": _pairs(layer["similarity"], "Cosine between fingerprints", style.SIGNED, -1, 1),
        "shared": _pairs(layer["shared"], "Top neurons in common", style.RESPONSE, 0, layer["shared"]["top"]),
        "joints": _joints(results),
    }
    if recording.muscles:
        figures["muscles"] = muscles_figure(recording.body, star, style.short(title_of(star)), _WIDTH_IN)
    if study:
        figures["silencing"] = silencing_figure(study, _WIDTH_IN)
    if study and study["study"] == "full":
        figures["crossed"] = _crossed(study, layer["width"])
    return figures


def _labels(names: Sequence[str]) -> list[str]:
    return [style.short(label(name)) for name in names]


def _network(recording: Recording, segment: Segment, results: Table) -> Figure:
    lit_above = results["lit_above"]
    responses = {
        layer: rest_of(recording, layer).response(outputs[0])
        for layer, outputs in segment.neurons.items()
        if layer.startswith("actor")
    }
    tick = int((responses[results["layer"]] > lit_above).sum(axis=1).argmax())
    columns = [("inputs", np.abs(segment.inputs[0, tick]) / 3, style.EFFORT)]
    for layer, response in responses.items():
        title = f"neurons\n{layer_label(layer)}: {(response[tick] > lit_above).sum()} lit"
        columns.append((title, style.brightness(response[tick], lit_above), style.RESPONSE))
    columns.append(("commands", np.abs(segment.action[0, tick]), style.EFFORT))

    figure, random, last = Figure((_WIDTH_IN, 4.6)), np.random.default_rng(0), None
    axes = figure.subplots()
    for x, (title, levels, colours) in enumerate(columns):
        across = int(np.ceil(np.sqrt(len(levels) / 3.6)))
        row, column = np.divmod(np.arange(len(levels)), across)
        pitch = 1 / max(row.max() + 1, 28)
        dots = np.column_stack([x + (column - (across - 1) / 2) * pitch * 1.8, (row.max() / 2 - row) * pitch])
        shades = colours(0.1 + 0.9 * levels.astype(float))
        area = (175 * pitch) ** 2 * min(1, 4 / len(columns))
        axes.scatter(dots[:, 0], dots[:, 1], area, shades, linewidths=0, zorder=2)
        axes.text(x, -0.55, f"{len(levels)} {title}", ha="center", va="top", color=style.DIM)
        if last is not None:
            ends = [random.choice(edge, 90) for edge in (last, dots[column == 0])]
            axes.add_collection(LineCollection(list(np.stack(ends, axis=1)), colors=style.LINE, lw=0.4))
        last = dots[column == across - 1]
    axes.set(xlim=(-0.4, len(columns) - 0.65), ylim=(-0.68, 0.54))
    axes.set_title(f"The actor, {segment.seconds[tick]:.2f} s into the {style.short(segment.event.label)}")
    axes.set_axis_off()
    return figure


def _shoves(recording: Recording, results: Table) -> Figure:
    layer, groups = results["layer"], main_layer(results)["shove_groups"]
    patterns = patterns_of(recording.of_kind(SHOVE), layer, rest_of(recording, layer)).mean(axis=1)
    order = [neuron for group in groups.values() for neuron in group]
    figure = Figure((_WIDTH_IN, 3.0))
    axes = figure.subplots()
    image = axes.imshow(patterns[:, order], style.RESPONSE, vmin=0, vmax=np.percentile(patterns, 98))
    edges = np.cumsum([0, *map(len, groups.values())]) - 0.5
    # A narrow group has no room for its name. The rows give the order and the sizes.
    names = [side(name) if len(group) > len(order) / 8 else "" for name, group in groups.items()]
    axes.set_xticks((edges[1:] + edges[:-1]) / 2, names)
    axes.set_yticks(range(len(groups)), [f"{side(name)}\n({len(group)})" for name, group in groups.items()])
    axes.vlines(edges[1:-1], -0.5, len(groups) - 0.5, style.YELLOW, linewidth=1)
    axes.hlines(np.arange(1, len(groups)) - 0.5, edges[0], edges[-1], style.BACKGROUND, linewidth=5)
    axes.tick_params(length=0)
    axes.set_title("Neurons, by their favourite shove")
    figure.colorbar(image, label="mean response", extend="max", pad=0.01)
    return figure


def _knockdown(recording: Recording, knockdown: Table) -> Figure:
    figure = Figure((_WIDTH_IN, 4.6))
    forecast, height = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    (pushed,), shoved = recording.of_kind(KNOCKDOWN), recording.of_kind(SHOVE)[0]
    for segment, colour in ((shoved, style.BLUE), (pushed, style.RED)):
        lines = forecast.plot(segment.seconds, segment.forecast.T, color=colour, linewidth=1.3, alpha=0.85)
        lines[0].set_label(f"{segment.event.newtons:.0f} N from the front")
        height.plot(segment.seconds, segment.trunk_height_m.T, color=colour, linewidth=1.3, alpha=0.85)
    for key, axes, what in (
        ("forecast_halves_seconds", forecast, "halves after {ms:.0f} ms"),
        ("floor_seconds", height, "on the floor after {s:.2f} s"),
    ):
        axes.axvspan(0, pushed.event.seconds, color=style.LINE, alpha=0.6, linewidth=0)
        if (seconds := knockdown[key]["mean"]) is not None:
            axes.axvline(seconds, color=style.YELLOW, linewidth=1, linestyle="--")
            axes.set_title(
                what.format(s=seconds, ms=1000 * seconds),
                loc="right",
                color=style.YELLOW,
                size=10,
                weight=400,
            )
    figure.legend(loc="outside lower center", ncols=2)
    forecast.set_title("Forecast")
    forecast.set_ylabel("reward he expects")
    height.set_title("Head and trunk")
    height.set(xlabel="seconds since the push", ylabel="clearance, m")
    return figure


def _lit(layer: Table) -> Figure:
    names = list(layer["lit"])
    figure = Figure((_WIDTH_IN, 1.3 + 0.24 * len(names)))
    axes = figure.subplots()
    for moment, title, colour, shift in (
        ("first_tick", "first tick", style.YELLOW, -0.16),
        ("early", "at 0.16 s", style.BLUE, 0),
        ("peak", "peak", style.RED, 0.16),
    ):
        mean, low, high = ([layer["lit"][n][moment][key] for n in names] for key in ("mean", "min", "max"))
        rows = np.arange(len(names)) + shift
        axes.hlines(rows, low, high, colour, linewidth=2, alpha=0.55)
        axes.plot(mean, rows, "o", color=colour, markersize=5, label=title)
    axes.set_yticks(range(len(names)), _labels(names))
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"neurons lit, of {layer['width']}")
    axes.grid(alpha=0.45)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def _grid(
    axes: Axes,
    values: Floats,
    rows: list[str],
    columns: list[str],
    colours: Colormap,
    low: float,
    high: float,
) -> None:
    """A table of coloured cells, each with its number or, where that would be too small to read, a scale."""
    mesh = axes.pcolormesh(
        values, cmap=colours, vmin=low, vmax=high, edgecolors=style.BACKGROUND, linewidth=0.6
    )
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=50, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.invert_yaxis()
    axes.tick_params(length=0, labelsize=9.5)
    axes.spines[:].set_visible(False)
    if len(columns) > _MOST_NUMBERED_COLUMNS:
        axes.tick_params(labelsize=8)
        axes.figure.colorbar(mesh, ax=axes, pad=0.01, aspect=40)
        return
    size = min(11, 150 / len(columns))
    for (row, column), value in np.ndenumerate(values):
        bright = np.dot(colours((value - low) / (high - low))[:3], [0.3, 0.6, 0.1]) > 0.55
        text = f"{value:.0f}" if high > 1 else f"{value:z.2f}".replace("0.", ".").replace("1.00", "1")
        ink = style.BACKGROUND if bright else style.INK
        axes.text(
            column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=ink, in_layout=False
        )


def _grid_figure(rows: int, title: str) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH_IN, min(7.8, 2 + 0.4 * rows)))
    axes = figure.subplots()
    axes.set_title(title)
    return figure, axes


def _pairs(grid: Table, title: str, colours: Colormap, low: float, high: float) -> Figure:
    names = _labels(grid["names"])
    figure, axes = _grid_figure(len(names), title)
    _grid(axes, np.array(grid["matrix"]), names, names, colours, low, high)
    return figure


def _joints(results: Table) -> Figure:
    names = list(results["segments"])
    shares = 100 * np.array([segment["joint_mean_share"] for segment in results["segments"].values()])
    whose = "a servo’s" if results["muscles"] else "the"
    figure, axes = _grid_figure(
        len(names), f"Mean effort in the second after the event, % of {whose} maximum"
    )
    _grid(axes, shares, _labels(names), results["joints"], style.EFFORT, 0, 100)
    return figure


def _crossed(study: Table, width: int) -> Figure:
    """At the count where a move's own neurons and the others' differ most."""
    pooled, counts = study["pooled"], study["counts"]
    gaps = [abs(success(a) - success(b)) for a, b in zip(pooled["own"], pooled["other"], strict=True)]
    index = max(range(len(counts)), key=lambda index: (counts[index] < width, gaps[index], index))
    moves = study["moves"].values()
    rows = [[success(move["baseline"]) for move in moves], [success(move["random"][index]) for move in moves]]
    rows += [[success(scores[index]) for scores in move["on_each"].values()] for move in moves]
    names = _labels(list(study["moves"]))
    figure, axes = _grid_figure(len(rows), f"Success in %, with a move’s top {counts[index]} neurons held")
    # Where the cells have numbers and no scale, most are 100, and a sheet of white would hide the rest.
    palest = 100 if len(names) > _MOST_NUMBERED_COLUMNS else 140
    _grid(axes, np.array(rows), ["none", "random", *names], names, style.RESPONSE, 0, palest)
    axes.set(xlabel="the move that is tried", ylabel="whose neurons are held")
    return figure
