"""The folder that `nakmuay brain` writes. It may hold other files, and they are left alone."""

import json
import tempfile
from pathlib import Path

from nakmuay.brain.analysis.analyse import GENERATOR
from nakmuay.brain.analysis.comparison import compare, comparison_sentences
from nakmuay.brain.analysis.findings import summarise
from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.recording import Recording, encode_recording
from nakmuay.brain.report.charts import CHARTS, draw_charts
from nakmuay.brain.report.document import report_html
from nakmuay.errors import InputError
from nakmuay.files import write_atomically

INDEX, RESULTS, RECORDING, FILM = "index.html", "results.json", "brain-recording.npz", "brain-film.mp4"

_SIGNATURE_WITHIN_BYTES = 400


def _chart_file(name: str) -> str:
    return f"brain-{name}.png"


def prepare_folder(folder: Path) -> None:
    """Raise now, not after the long work, if writing would fail or would replace someone else's file."""
    try:
        for name in (INDEX, RESULTS, RECORDING, FILM, *map(_chart_file, CHARTS)):
            if (folder / name).is_dir():
                raise InputError(f"Cannot write {folder / name}: it is a folder.")
        for path in (folder / INDEX, folder / RESULTS):
            if path.is_file():
                with path.open("rb") as file:
                    if f'"{GENERATOR}"'.encode() not in file.read(_SIGNATURE_WITHIN_BYTES):
                        raise InputError(
                            f"{GENERATOR} did not write {path}. Move it, or choose another --out."
                        )
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"Cannot write into {folder}: {cause}.") from error


def with_findings(results: Table) -> Table:
    comparison = compare(results)
    summary = summarise(results) | {"post": comparison_sentences(comparison)}
    return results | {"summary": summary, "comparison": comparison}


def write_folder(folder: Path, recording: Recording, results: Table) -> None:
    """Everything is made before anything is written, so that a failure leaves an earlier report whole."""
    charts = draw_charts(recording, results)
    files = {
        RESULTS: json.dumps(results, allow_nan=False).encode(),
        INDEX: report_html(recording, results, charts).encode(),
        RECORDING: encode_recording(recording),
    } | {_chart_file(name): picture for name, picture in charts.items() if name in CHARTS}
    for name, content in files.items():
        write_atomically(folder / name, content)
    # A chart from an earlier run would pass for one of this run's.
    for name in set(CHARTS) - set(charts):
        (folder / _chart_file(name)).unlink(missing_ok=True)
