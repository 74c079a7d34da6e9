"""Shows how a run is going: a progress bar, TensorBoard curves, and a picture of them at the end."""

import io
import math
import time
from pathlib import Path
from types import TracebackType

import numpy as np
from matplotlib.figure import Figure
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from nakmuay.arrays import Floats
from nakmuay.files import write_atomically
from nakmuay.learn.run.events import EventLog

_PLAIN_LINE_SECONDS = 15
_PANELS_A_ROW = 5


class Reporter:
    def __init__(
        self, folder: Path, steps: int, last_step: int, history: dict[str, Floats] | None = None
    ) -> None:
        self.history = {name: list(values) for name, values in (history or {}).items()}
        self._events = EventLog(folder, steps)
        self._console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        columns = (BarColumn(20), TextColumn("{task.description}"), TimeRemainingColumn(), TextColumn("left"))
        self._bar = Progress(*columns, console=self._console, disable=not self._console.is_terminal)
        self._task = self._bar.add_task("starting", total=last_step, completed=steps)
        self._first_step, self._last_step = steps, last_step
        self._began = self._last_line = time.monotonic()

    def __enter__(self) -> "Reporter":
        self._bar.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._bar.stop()

    def say(self, text: str) -> None:
        self._console.print(text)

    def record(self, steps: int, stage: str, figures: dict[str, float]) -> None:
        for name, value in (figures | {"steps": steps}).items():
            self.history.setdefault(name, []).append(value)
        self._events.add(steps, {name: value for name, value in figures.items() if math.isfinite(value)})
        now = time.monotonic()
        rate = (steps - self._first_step) / max(now - self._began, 1e-3)
        falls = f"{figures['falls']:.0%}" if math.isfinite(figures["falls"]) else "-"
        text = f"{steps / 1e6:.2f} M  {stage}  reward {figures['reward']:.2f}  falls {falls}"
        text += f"  {rate:,.0f} steps/s"
        self._bar.update(self._task, completed=steps, description=text)
        if self._bar.disable and now - self._last_line > _PLAIN_LINE_SECONDS:
            self._last_line = now
            self.say(f"{text}  at most {max(self._last_step - steps, 0) / rate / 60:.1f} min left")

    def draw(self, path: Path) -> None:
        """One small panel for each figure that ever changed."""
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
        write_atomically(path, picture.getvalue())
