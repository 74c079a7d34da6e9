"""The report's tables, as text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nakmuay.brain.analysis import words
from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.analysis.words import NOTHING, percent, with_spread
from nakmuay.brain.events import SHOVE, TECHNIQUE, label
from nakmuay.brain.names import muscle_label


class Rows(NamedTuple):
    header: Sequence[str]
    body: Iterable[Sequence[object]]


def tables_of(results: Table) -> dict[str, Rows]:
    tables = {
        "shoves": _shoves(results),
        "lit": _lit(results),
        "force": _force(results),
        "layers": _layers(results),
        "post": _post(results["comparison"]),
    }
    if results["muscles"]:
        tables["muscles"] = _muscles(results)
    if study := results.get("silencing"):
        tables |= {"silencing": _silencing(study), "moves": _moves(study)}
    return tables


def _shoves(results: Table) -> Rows:
    names, shared = words.names_of(results, SHOVE), words.main_layer(results)["shared"]

    def overlap(first: str, second: str) -> str:
        mean, low, high = (words.cell(shared, first, second, table) for table in ("matrix", "min", "max"))
        return NOTHING if first == second else with_spread({"mean": mean, "min": low, "max": high})

    rows = (
        [
            words.side(name),
            *(overlap(name, other) for other in names),
            with_spread(results["segments"][name]["joints_at_limit"]),
        ]
        for name in names
    )
    return Rows(["From", *map(words.side, names), "Joints at 95 %"], rows)


def _lit(results: Table) -> Rows:
    lit = words.main_layer(results)["lit"]
    rows = (
        [
            label(name),
            *(with_spread(lit[name][moment]) for moment in ("first_tick", "early", "peak")),
            with_spread(segment["inputs_changed_at_event"]) if segment["kind"] == TECHNIQUE else NOTHING,
            segment["survive_takes"],
            words.times(segment["forecast_halves_seconds"]),
            segment["falls"],
        ]
        for name, segment in results["segments"].items()
    )
    return Rows(
        [
            "Segment",
            "First tick",
            "At 0.16 s",
            "Peak",
            "Inputs changed",
            "Survive mode",
            "Forecast halves",
            "Falls",
        ],
        rows,
    )


def _force(results: Table) -> Rows:
    rows = (
        [
            label(name),
            *(
                f"{joint['joint']} {percent(joint['share']['mean'])} ({joint['nm']:.0f} N·m)"
                for joint in results["segments"][name]["hardest_joints"]
            ),
        ]
        for name in words.names_of(results, TECHNIQUE)
    )
    return Rows(["Technique", "Hardest", "Second", "Third"], rows)


def _muscles(results: Table) -> Rows:
    rows = (
        [
            label(name),
            *(
                f"{muscle_label(muscle['muscle'])} ({percent(muscle['activation']['mean'])})"
                for muscle in segment["hardest_muscles"]
            ),
            percent(sum(segment["muscle_mean_activation"]), len(results["muscles"])),
            with_spread(segment["muscles_at_limit"]),
        ]
        for name, segment in results["segments"].items()
    )
    return Rows(["Segment", "Most active", "Second", "Third", "Mean of all", "Muscles at 95 %"], rows)


def _layers(results: Table) -> Rows:
    shoves, techniques = words.names_of(results, SHOVE), words.names_of(results, TECHNIQUE)
    columns = {"Shove, at 0.16 s": (shoves, "early"), "Shove, peak": (shoves, "peak")}
    if techniques:
        columns |= {"Press, first tick": (techniques, "first_tick"), "Press, peak": (techniques, "peak")}
    rows = (
        [
            words.layer_label(name),
            layer["width"],
            *(words.extent(words.lit_means(layer, *column)) for column in columns.values()),
            words.average_peak(layer),
            len(layer["core"]["neurons"]) if len(techniques) > 1 else NOTHING,
        ]
        for name, layer in results["layers"].items()
    )
    return Rows(["Layer", "Neurons", *columns, "Average peak", "Core"], rows)


def _conditions(scores: Table, study: Table) -> dict[str, Table]:
    """Those that were tried, by the neurons that they hold."""
    held = {"none": scores["baseline"]}
    for index, count in enumerate(study["counts"]):
        for key, title in (("own", "own top"), ("other", "another’s top"), ("random", "random")):
            held[f"{title} {count}"] = scores[key][index]
    held["all"] = scores["floor"]
    return {title: score for title, score in held.items() if score["trials"]}


def _silencing(study: Table) -> Rows:
    def share(part: int, whole: int) -> str:
        return f"{percent(part, whole)} ({part} of {whole})" if whole else NOTHING

    rows = (
        [
            title,
            share(score["successes"], score["trials"]),
            share(score["hits"], score["strikes"]),
            share(score["falls"], score["trials"]),
            *(NOTHING if score[key] is None else f"{score[key]:.1f}" for key in ("miss_cm", "speed_m_s")),
        ]
        for title, score in _conditions(study["pooled"], study).items()
    )
    return Rows(["Neurons held", "Successes", "Hits", "Falls", "Miss, cm", "Speed, m/s"], rows)


def _moves(study: Table) -> Rows:
    rows = (
        [label(name), *(f"{s['successes']}/{s['trials']}" for s in _conditions(move, study).values())]
        for name, move in study["moves"].items()
    )
    return Rows(["Move", *map(str.capitalize, _conditions(study["pooled"], study))], rows)


def _post(comparison: list[Table]) -> Rows:
    rows = (
        [row["measure"], row["post"], row["ours"], "yes" if row["agrees"] else "no"] for row in comparison
    )
    return Rows(["Finding", "The post’s", "Ours", "Agree?"], rows)
