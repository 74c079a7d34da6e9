"""The files that `nakmuay brain` writes."""

import json

from nakmuay.brain.analysis.comparison import compare, comparison_sentences
from nakmuay.brain.analysis.findings import summarise
from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.recording import Recording
from nakmuay.brain.report.charts import CHARTS, draw_charts
from nakmuay.brain.report.document import report_html

INDEX, RESULTS, RECORDING, FILM = "index.html", "results.json", "brain-recording.npz", "brain-film.mp4"
_CHART_FILES = {name: f"brain-{name}.png" for name in CHARTS}
NAMES = (INDEX, RESULTS, RECORDING, FILM, *_CHART_FILES.values())


def with_findings(results: Table) -> Table:
    comparison = compare(results)
    summary = summarise(results) | {"post": comparison_sentences(comparison)}
    return results | {"summary": summary, "comparison": comparison}


def report_files(recording: Recording, results: Table) -> dict[str, bytes]:
    """Name -> content, of the charts, the results and the report. `results` must have their findings."""
    charts = draw_charts(recording, results)
    return {file: charts[name] for name, file in _CHART_FILES.items() if name in charts} | {
        RESULTS: json.dumps(results, allow_nan=False).encode(),
        INDEX: report_html(recording, results, charts).encode(),
    }
