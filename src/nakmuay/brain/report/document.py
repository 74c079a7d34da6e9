"""The report: one page, with its styles, scripts, charts and replay inside it."""

import base64
import json
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from nakmuay.body.skeleton import HINGE_ANGLES
from nakmuay.brain.analysis import words
from nakmuay.brain.analysis.analyse import GENERATOR
from nakmuay.brain.analysis.comparison import POST
from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.analysis.words import NOTHING, percent, with_spread
from nakmuay.brain.events import KNOCKDOWN, SHOVE, TECHNIQUE, label
from nakmuay.brain.muscles import muscle_label
from nakmuay.brain.recording import STEPS_PER_TICK, Recording, Segment
from nakmuay.brain.report.charts import CHARTS, NARROW_CHARTS, featured
from nakmuay.brain.report.replay import replay_data
from nakmuay.geometry import length

ASSETS = Path(__file__).parents[2] / "assets" / "brain"
_SCRIPTS = ("data.js", "body.js", "panel.js", "replay.js")
_TOPICS = (
    "stance",
    "shoves",
    "knockdown",
    "press",
    "fingerprints",
    "force",
    "muscles",
    "layers",
    "silencing",
    "post",
)


def report_html(recording: Recording, results: Table, charts: dict[str, bytes]) -> str:
    summary, layer, study = results["summary"], words.main_layer(results), results.get("silencing")
    star, names = featured(recording, results), list(results["segments"])
    widths = [str(size) for name, size in recording.widths.items() if name.startswith("actor")]
    text = {
        "generator": GENERATOR,
        "policy": results["policy"],
        "takes": words.counted(results["takes"], "take"),
        "techniques": words.counted(len(words.names_of(results, TECHNIQUE)), "technique"),
        "shape": " → ".join([f"{results['inputs']} inputs", *widths, f"{results['outputs']} commands"]),
        "layer": words.layer_label(results["layer"]),
        "width": layer["width"],
        "lit_above": f"{results['lit_above']:g}",
        "top": layer["shared"]["top"],
        "seed": results["seed"],
        "commanded": "muscles’ excitations"
        if results["outputs"] == len(recording.muscles)
        else "joints’ target angles",
        "post_title": POST,
        "star": names.index(star.event.name),
        "star_seconds": _climax_seconds(star),
        "knockdown_segment": names.index(words.names_of(results, KNOCKDOWN)[0]),
        "silencing_trials": f"{study['trials']:,}" if study else "",
        "silencing_starts": study["starts"] if study else "",
    } | {topic: " ".join(summary.get(topic, [])) for topic in _TOPICS}
    text["silencing"] = " ".join(summary.get("silencing", [])[:2])
    headlines = [lines[0] for topic, lines in summary.items() if topic != "layers"]
    data = replay_data(recording, results["layer"], results["lit_above"])
    fields = {key: _typeset(value) for key, value in text.items()} | {
        "style": (ASSETS / "report.css").read_text("utf-8"),
        "script": "\n".join((ASSETS / name).read_text("utf-8") for name in _SCRIPTS),
        # With no "<" in it, no name can close the script element.
        "data": json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        "headlines": _items(headlines),
        "verdicts": _items(summary.get("silencing", [])[2:]),
        "shove_table": _shove_table(results),
        "lit_table": _lit_table(results),
        "force_table": _force_table(results),
        "muscle_table": _muscle_table(results) if recording.muscles else "",
        "layer_table": _layer_table(results),
        "silencing_table": _silencing_table(study) if study else "",
        "move_table": _move_table(study) if study else "",
        "post_table": _post_table(results["comparison"]),
    }
    for name in (*CHARTS, *(f"{name}_narrow" for name in NARROW_CHARTS)):
        encoded = base64.b64encode(charts.get(name, b"")).decode()
        fields[f"{name}_png"] = encoded and f"data:image/png;base64,{encoded}"
    return fill((ASSETS / "report.html").read_text("utf-8"), fields)


def fill(template: str, fields: dict[str, str]) -> str:
    """Replace each {{name}}, and keep what lies between {{#name}} and {{/name}} only if it is not empty.

    What is put in is never searched again, so a technique called {{data}} stays text.
    """
    section = re.compile(r"\{\{#(\w+)\}\}(.*?)\{\{/\1\}\}", re.DOTALL)
    while section.search(template):
        template = section.sub(lambda match: match[2] if fields[match[1]] else "", template)
    return re.sub(r"\{\{(\w+)\}\}", lambda match: fields[match[1]], template)


def _climax_seconds(segment: Segment) -> float:
    """When his pose is furthest from the stance, which makes the best first picture."""
    angles = segment.pose[::STEPS_PER_TICK, HINGE_ANGLES]
    return round(float(segment.seconds[length(angles - angles[0]).argmax()]), 2)


def _typeset(value: object) -> str:
    """As HTML, with each number tied to its unit."""
    return re.sub(r"(?<=\d) (?=(N|ms|s|cm|m)\b|%)", "&nbsp;", escape(str(value)))


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{_typeset(line)}</li>" for line in lines)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], kind: str = "numbers") -> str:
    def cell(value: object) -> str:
        figure, bracket, spread = _typeset(value).partition(" (")
        return f"<td>{figure} <small>({spread}</small></td>" if bracket else f"<td>{figure}</td>"

    head = "".join(f'<th scope="col">{_typeset(title)}</th>' for title in header)
    body = "".join(
        f'<tr><th scope="row">{escape(str(first))}</th>{"".join(map(cell, rest))}</tr>'
        for first, *rest in rows
    )
    table = f'<table class="{kind}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="scrolls" tabindex="0">{table}</div>'


def _shove_table(results: Table) -> str:
    names, shared = words.names_of(results, SHOVE), words.main_layer(results)["shared"]
    sides = [words.side(name) for name in names]

    def overlap(first: str, second: str) -> str:
        mean, low, high = (words.cell(shared, first, second, table) for table in ("matrix", "min", "max"))
        return NOTHING if first == second else with_spread({"mean": mean, "min": low, "max": high})

    rows = (
        [side, *(overlap(name, other) for other in names), with_spread(segment["joints_at_limit"], ".0f")]
        for side, name, segment in zip(sides, names, map(results["segments"].get, names), strict=True)
    )
    return _table(["From", *sides, "Joints at 95 %"], rows)


def _lit_table(results: Table) -> str:
    rows = (
        [
            label(name),
            *(with_spread(lit[moment]) for moment in ("first_tick", "early", "peak")),
            results["segments"][name]["survive_takes"],
            results["segments"][name]["falls"],
        ]
        for name, lit in words.main_layer(results)["lit"].items()
    )
    return _table(["Segment", "First tick", "At 0.16 s", "Peak", "Takes in survive mode", "Falls"], rows)


def _force_table(results: Table) -> str:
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
    return _table(["Technique", "Hardest", "Second", "Third"], rows, "words")


def _muscle_table(results: Table) -> str:
    rows = (
        [
            label(name),
            *(
                f"{muscle_label(muscle['muscle'])} ({percent(muscle['activation']['mean'])})"
                for muscle in segment["hardest_muscles"]
            ),
        ]
        for name, segment in results["segments"].items()
    )
    return _table(["Segment", "Most active", "Second", "Third"], rows, "words")


def _layer_table(results: Table) -> str:
    shoves, techniques = words.names_of(results, SHOVE), words.names_of(results, TECHNIQUE)
    columns = {"Shove, at 0.16 s": (shoves, "early"), "Shove, peak": (shoves, "peak")}
    if techniques:
        columns |= {"Press, first tick": (techniques, "first_tick"), "Press, peak": (techniques, "peak")}
    rows = (
        [
            words.layer_label(name),
            layer["width"],
            *(words.extent(words.lit_means(layer, *column)) for column in columns.values()),
            len(layer["core"]["neurons"]) if len(techniques) > 1 else NOTHING,
        ]
        for name, layer in results["layers"].items()
    )
    return _table(["Layer", "Neurons", *columns, "Core"], rows)


def _silencing_table(study: Table) -> str:
    pooled = study["pooled"]
    scores = {"none": pooled["baseline"]}
    for index, count in enumerate(study["counts"]):
        for key, title in (("own", "its own top"), ("other", "another’s top"), ("random", "a random")):
            scores[f"{title} {count}"] = pooled[key][index]
    scores["all: the floor"] = pooled["floor"]
    rows = (
        [
            title,
            score["trials"],
            percent(score["hits"], score["strikes"]),
            *(NOTHING if score[key] is None else f"{score[key]:.1f}" for key in ("miss_cm", "speed_m_s")),
            percent(score["falls"], score["trials"]),
        ]
        for title, score in scores.items()
        if score["trials"]
    )
    return _table(["Neurons held", "Trials", "Hits", "Miss, cm", "Speed, m/s", "Falls"], rows)


def _move_table(study: Table) -> str:
    def both(score: Table) -> str:
        return f"{score['hits'] if score['strikes'] else NOTHING} / {score['falls']}"

    steps = [(key, index) for index in range(len(study["counts"])) for key in ("own", "random")]
    rows = (
        [label(name), both(move["baseline"]), *(both(move[key][i]) for key, i in steps), both(move["floor"])]
        for name, move in study["moves"].items()
    )
    return _table(["Move", "None", *(f"{key.title()} {study['counts'][i]}" for key, i in steps), "All"], rows)


def _post_table(comparison: list[Table]) -> str:
    rows = (
        [row["measure"], row["post"], row["ours"], "yes" if row["agrees"] else "no"] for row in comparison
    )
    return _table(["Finding", "The post’s", "Ours", "Agree?"], rows, "words")
