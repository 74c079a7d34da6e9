"""The report: one page, with its styles, charts and replay inside it."""

import base64
import re
from pathlib import Path

import jinja2

from nakmuay.brain.analysis import words
from nakmuay.brain.analysis.comparison import POST
from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.events import TECHNIQUE
from nakmuay.brain.recording import Recording
from nakmuay.brain.report import replay
from nakmuay.brain.report.charts import featured
from nakmuay.brain.report.tables import tables_of


def _tie_units(value: object) -> object:
    """Keep a number on one line with its unit. HTML is a subclass of str, and is left alone."""
    return re.sub(r"(?<=\d) (?=(N|ms|s|cm|m)\b|%)", "\u00a0", value) if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[2] / "assets" / "brain"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_tie_units,
)
_TEMPLATES.filters["counted"] = words.counted


def report_html(recording: Recording, results: Table, charts: dict[str, bytes]) -> str:
    """Where web/ has not been built, it has no replay, and says so."""
    player = None
    if replay.is_built():
        player = {kind: (replay.BUILT / f"replay.{kind}").read_text("utf-8") for kind in ("js", "css")}
        player["licences"] = (replay.BUILT / "licences.md").read_text("utf-8")
        first = featured(recording, results)
        player |= {"data": replay.replay_data(recording, results["layer"], results["lit_above"], first)}
    return _TEMPLATES.get_template("report.html").render(
        results=results,
        summary=results["summary"],
        study=results.get("silencing"),
        layer=words.main_layer(results),
        layer_label=words.layer_label(results["layer"]),
        widths=[width for name, width in recording.widths.items() if name.startswith("actor")],
        techniques=words.names_of(results, TECHNIQUE),
        post_title=POST,
        tables=tables_of(results),
        charts={name: base64.b64encode(png).decode() for name, png in charts.items()},
        replay=player,
    )
