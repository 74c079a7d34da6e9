"""Figures as words, and the look-ups in results.json that the sentences share."""

import itertools
from collections.abc import Iterable, Sequence

from nakmuay.brain.analysis.signals import Table

NOTHING = "–"


def listed(items: Iterable[str]) -> str:
    *most, last = list(items) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def layer_label(layer: str) -> str:
    return layer.replace("_", " layer ")


def side(shove: str) -> str:
    return shove.removeprefix("shove_").rstrip("*")


def extent(values: Iterable[float], style: str = ".0f") -> str:
    """The least and the greatest, or one number if they read the same."""
    ordered = sorted(values)
    return "–".join(dict.fromkeys(format(value, style) for value in (ordered[0], ordered[-1])))


def with_spread(figure: Table, style: str = ".0f", unit: str = "", scale: float = 1) -> str:
    """A mean over takes, and their range in brackets if they differ."""
    if figure["mean"] is None:
        return NOTHING
    mean, ends = (
        format(scale * figure["mean"], style),
        extent((scale * figure[k] for k in ("min", "max")), style),
    )
    return f"{mean}{unit}" if mean == ends else f"{mean}{unit} ({ends})"


def percent(part: float, whole: float = 1) -> str:
    return f"{100 * part / whole:.0f} %" if whole else NOTHING


def names_of(results: Table, kind: str, *families: str) -> list[str]:
    return [
        name
        for name, segment in results["segments"].items()
        if segment["kind"] == kind and (not families or segment["family"] in families)
    ]


def main_layer(results: Table) -> Table:
    return results["layers"][results["layer"]]


def lit_means(layer: Table, names: Sequence[str], moment: str) -> list[float]:
    return [layer["lit"][name][moment]["mean"] for name in names]


def average_peak(layer: Table) -> str:
    """The share of a layer that the average move lights at its peak."""
    peaks = lit_means(layer, layer["similarity"]["names"], "peak")
    return percent(sum(peaks) / len(peaks), layer["width"])


def times(figure: Table) -> int:
    """In how many takes it happened."""
    return sum(value is not None for value in figure["takes"])


def cell(grid: Table, first: str, second: str, table: str = "matrix") -> float:
    return grid[table][grid["names"].index(first)][grid["names"].index(second)]


def ranked_pairs(grid: Table, names: Sequence[str]) -> list[tuple[str, str]]:
    """The highest first."""
    return sorted(itertools.combinations(names, 2), key=lambda pair: -cell(grid, *pair))
