"""Shows how a run is going: progress and a verdict, TensorBoard curves, and a picture of them at the end."""

import contextlib
import io
import math
import multiprocessing
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from nakmuay.arrays import Floats
from nakmuay.learn.run.events import EventLog
from nakmuay.learn.run.outlook import Outlook, outlook, recent_falls

_PLAIN_LINE_SECONDS = (15, 120)
"""The wait between lines grows from the first to the second, so that hours of training stay readable."""
_PANELS_A_ROW = 5


class Reporter:
    def __init__(
        self, name: str, folder: Path, steps: int, last_step: int, history: dict[str, Floats]
    ) -> None:
        self.history = {figure: list(values) for figure, values in history.items()}
        self._name, self._events = name, EventLog(folder, steps)
        self._console = Console(stderr=True, highlight=False, markup=False)
        # Runs that go side by side share one terminal, so they print plain lines.
        alone = self._console.is_terminal and multiprocessing.parent_process() is None
        live = Live(Text("Starting"), console=self._console, auto_refresh=False, transient=True)
        self._live, self._latest = live if alone else None, ""
        self._first_step, self._last_step = steps, last_step
        self._began = time.monotonic()
        self._next_line, self._task = self._began + _PLAIN_LINE_SECONDS[0], None

    def __enter__(self) -> "Reporter":
        if self._live:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            with _while_anyone_reads():
                self._live.stop()
        if self._latest:
            self.say(self._latest)

    def say(self, text: str) -> None:
        with _while_anyone_reads():
            self._console.print(text, soft_wrap=True)

    def record(self, steps: int, stage: str, figures: dict[str, float], collapsed: bool = False) -> None:
        task = (stage, figures.get("shove_strength"), figures.get("speed_bar"))
        level = self.history.get("difficulty", [0])[-1] + (self._task not in (None, task))
        figures = figures | {"difficulty": level}
        self._task, earlier = task, len(self.history.get("steps", ()))
        for name, value in (figures | {"steps": steps}).items():
            self.history.setdefault(name, [math.nan] * earlier).append(value)
        self._events.add(steps, {name: value for name, value in figures.items() if math.isfinite(value)})

        now, verdict = time.monotonic(), Outlook.WORSE if collapsed else outlook(self.history)
        rate = (steps - self._first_step) / max(now - self._began, 1e-3)
        minutes = max(self._last_step - steps, 0) / rate / 60
        progress = f"{steps / 1e6:.2f} M steps, {rate:,.0f} a second, at most {minutes:.1f} min left"
        state = f"{_lesson(stage, figures)}reward {figures['reward']:.2f}, {recent_falls(self.history)}"
        state += f", rating {figures['rating']:.0f}" if "rating" in figures else ""
        self._latest = f"{self._name}: {state}. {verdict.value}"
        if self._live:
            lines = (Text(progress), Text(state), Text(verdict.value, "bold red" if verdict.bad else "green"))
            with _while_anyone_reads():
                self._live.update(Group(*lines, ProgressBar(self._last_step, steps, width=60)), refresh=True)
        elif now > self._next_line:
            self._next_line = now + float(np.clip((now - self._began) / 4, *_PLAIN_LINE_SECONDS))
            self.say(f"{self._name}: {progress}; {state}. {verdict.value}")

    def curves(self) -> bytes:
        """One small panel for each figure that ever changed, as a PNG."""
        curves = {name: np.array(values, float) for name, values in self.history.items()}
        millions = curves.pop("steps", np.zeros(0)) / 1e6
        curves = {name: curve for name, curve in curves.items() if len(set(curve[np.isfinite(curve)])) > 1}
        rows = max(1, math.ceil(len(curves) / _PANELS_A_ROW))
        figure = Figure(figsize=(2.8 * _PANELS_A_ROW, 1.9 * rows + 0.4), layout="constrained")
        for index, (name, curve) in enumerate(curves.items(), start=1):
            axes = figure.add_subplot(rows, _PANELS_A_ROW, index)
            axes.plot(millions, curve, linewidth=0.8)
            axes.set_title(name, fontsize=9, parse_math=False)
            axes.tick_params(labelsize=7)
        figure.supxlabel("million steps", fontsize=9)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=100)
        return picture.getvalue()


def _lesson(stage: str, figures: dict[str, float]) -> str:
    if stage == "shoves":
        return f"curriculum: shoves at {figures['shove_strength']:.0%}, "
    return f"curriculum: {stage}, " if stage not in ("full", "distilling", "league") else ""


def _while_anyone_reads() -> contextlib.suppress:
    """A closed terminal must not cost the run its last save. On a closed pipe, rich raises SystemExit."""
    return contextlib.suppress(OSError, SystemExit)
