"""`nakmuay brain`: look inside a policy."""

import contextlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro
from rich.console import Console
from rich.text import Text

from nakmuay.brain.analysis.analyse import LIT_ABOVE, analyse
from nakmuay.brain.analysis.silence import STUDIES, silence
from nakmuay.brain.events import SHOVE, TECHNIQUE, plan_events
from nakmuay.brain.record import record
from nakmuay.brain.recording import encode_recording
from nakmuay.brain.report import folder, replay
from nakmuay.brain.report.film import body_size, film_pictures
from nakmuay.destination import OutFolder
from nakmuay.errors import InputError, require_choice, require_count, require_number
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.render.chrome import ChromeRenderer
from nakmuay.render.video import check_video_path, encode_video

_NO_REPLAY = (
    "The report will have no replay, because the web page has not been built. To get one, install Node 20 or "
    "later, then install nakmuay again or, in a checkout, run `npm ci` and `npm run build` in web/."
)


@dataclass(frozen=True, kw_only=True)
class Brain:
    """Record a policy's neurons, joints and muscles, switch neurons off, and report. See docs/brain.md."""

    policy: tyro.conf.Positional[str | None] = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    out: Path
    """The folder for index.html, results.json, the recording and the charts."""
    overwrite: bool = False
    """Replace files in --out that this command did not write, or that have been changed since."""
    body: str | None = None
    techniques: str | None = None
    """Only these, with commas between: jab,cross. Otherwise every button."""
    takes: int = 5
    """How many starts each segment is recorded from."""
    layer: int | None = None
    """The actor's hidden layer to report on and to silence, from 1. Otherwise the last."""
    lit: float = LIT_ABOVE
    """A neuron is lit when its response is above this."""
    silencing: Literal["none", "quick", "full"] = "quick"
    """`full` tries every technique without every other's neurons, and takes minutes."""
    film: bool = False
    """Also write a 60 fps MP4."""
    segment: str | None = None
    """Film only this: a technique, stance, shove_front (or _behind, _left, _right), or knockdown."""
    film_height: int = 720
    """In pixels. The film is 16:9."""
    seed: int = 0
    threads: int = 0
    """0 uses every core."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Brain, args=arguments, prog="nakmuay brain")
    takes, seed = require_count("takes", command.takes, 1, 50), require_count("seed", command.seed, 0, 2**62)
    threads = limit_threads(command.threads)
    lit_above = require_number("lit", command.lit, 0.01, 1000)
    film_height = require_count("film-height", command.film_height, 72, 2160)
    policy = load_policy(command.policy, command.body)
    if not (depth := len(policy.actor.hidden_sizes)):
        raise InputError("This policy's actor has no hidden layer, so it has no neurons to look at.")
    layer = f"actor_{depth if command.layer is None else require_count('layer', command.layer, 1, depth)}"
    asked = policy.buttons if command.techniques is None else map(str.strip, command.techniques.split(","))
    techniques = dict.fromkeys(require_choice("technique", name, policy.buttons) for name in asked)
    events = plan_events(policy, tuple(techniques))
    if command.segment is not None:
        require_choice("segment", command.segment, [event.name for event in events])
    path = find_policy(command.policy, policy.body)
    name = path.resolve().parent.name if path.stem == "policy" else path.stem
    out = OutFolder(command.out, "brain", folder.NAMES, overwrite=command.overwrite, inputs=[path])

    with contextlib.ExitStack() as stack:
        renderer = None
        if command.film or command.segment is not None:
            check_video_path(command.out / folder.FILM)
            os.environ.setdefault("LP_NUM_THREADS", str(threads))
            renderer = stack.enter_context(ChromeRenderer(*body_size(film_height)))
        if not replay.is_built():
            print(_NO_REPLAY, file=sys.stderr)
        status = stack.enter_context(Console(stderr=True).status("Recording"))

        def announce(doing: str) -> None:
            status.update(Text(doing))

        recording = record(policy, name, events, takes, seed, threads, announce)
        results = analyse(recording, layer, lit_above) | {"silencing": None}
        if command.silencing != "none":
            moves = [event for event in events if event.kind == (TECHNIQUE if techniques else SHOVE)]
            results["silencing"] = silence(
                policy, moves, results, STUDIES[command.silencing], threads, announce
            )
        announce("Writing the report")
        results = folder.with_findings(results)
        files = {folder.RECORDING: encode_recording(recording)} | folder.report_files(recording, results)
        if renderer:
            chosen = [each for each in recording.segments if command.segment in (None, each.event.name)]
            pictures = film_pictures(recording, chosen, layer, lit_above, renderer, announce)
            files[folder.FILM] = encode_video(Path(folder.FILM), pictures, threads)
        out.write({command.out / file: content for file, content in files.items()})
    print("\n".join(sentences[0] for sentences in results["summary"].values()))
    print(f"Wrote {command.out / folder.INDEX}" + (f" and {command.out / folder.FILM}" if renderer else ""))
