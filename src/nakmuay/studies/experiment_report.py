"""The experiment's results as tables and a chart."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

from nakmuay.measure.text_table import TextTable
from nakmuay.studies.experiment import MILESTONES, Reached, Result

_TITLES = {"upright": "10 s upright", "rhythm": "The rhythm", "solved": "Solved"}
_COLOURS = {"servo": "#7a828e", "allocated": "#2a78d6", "direct": "#e8772e"}

# Heading -> (how to read it from a result, digits).
_MEASURES: dict[str, tuple[Callable[[Result], float | None], int]] = {
    "Ticks a second": (lambda run: run.ticks_a_second, 0),
    "Time to fold, s": (lambda run: run.seconds_to_fold, 2),
    "Pose score": (lambda run: run.standing and run.standing.pose_score, 2),
    "Reversals a second": (lambda run: run.standing and run.standing.reversals_a_second, 2),
    "Co-contraction": (lambda run: run.standing and run.standing.co_contraction, 2),
    "Untrained jab, m/s": (lambda run: run.jab_m_s, 1),
}


def _servo_reached(results: Sequence[Result], milestone: str) -> Reached | None:
    """The median over the servo body's seeds."""
    found = [
        run.milestones[milestone] for run in results if run.drive == "servo" and milestone in run.milestones
    ]
    if not found:
        return None
    return Reached(
        int(np.median([each.steps for each in found])), float(np.median([each.seconds for each in found]))
    )


def _milestone_cell(run: Result, milestone: str, servo: Reached | None) -> str:
    if milestone not in run.milestones:
        verb = "solved" if milestone == "solved" else "reached"
        return (
            f"not {verb} in {run.ended.steps / 1e6:.2f} M steps ({run.ended.seconds / 60:.0f} min)"
            if run.ended
            else "–"
        )
    reached = run.milestones[milestone]
    steps, minutes = f"{reached.steps / 1e6:.2f} M", f"{reached.seconds / 60:.1f} min"
    if servo is None or run.drive == "servo":
        return f"{steps}, {minutes}"
    return f"{steps} (×{reached.steps / servo.steps:.1f}), {minutes} (×{reached.seconds / servo.seconds:.1f})"


def tables(results: Sequence[Result]) -> list[TextTable]:
    def label(run: Result) -> tuple[str, ...]:
        return run.body, run.drive, str(run.seed)

    def cell(value: float | None, digits: int) -> str:
        return "–" if value is None else f"{value:,.{digits}f}"

    who = ("Body", "Drive", "Seed")
    made = [
        TextTable(
            "Steps and minutes to each milestone (× the servo body's median)",
            (*who, *_TITLES.values()),
            [
                (
                    *label(run),
                    *(_milestone_cell(run, name, _servo_reached(results, name)) for name in MILESTONES),
                )
                for run in results
            ],
        ),
        TextTable(
            "At the end of each run",
            (*who, *_MEASURES),
            [
                (*label(run), *(cell(read(run), digits) for read, digits in _MEASURES.values()))
                for run in results
            ],
        ),
        TextTable(
            "The jab, open loop: the fist's peak speed in m/s",
            (*who, "Opposing muscles off", "At half"),
            [
                (*label(run), *(cell(speed, 1) for speed in run.open_loop_jab_m_s))
                for run in results
                if run.open_loop_jab_m_s
            ],
        ),
    ]
    return [table for table in made if table.rows]


def chart(results: Sequence[Result]) -> bytes:
    """A panel for each milestone's steps and minutes, and for each measure. Hatched: not reached by then."""
    figure = Figure(figsize=(12, 4 * (0.9 + 0.2 * len(results))), dpi=100, layout="constrained")
    axes = iter(figure.subplots(4, 3, sharey=True).flat)
    colours = [_COLOURS[run.drive] for run in results]

    def panel(title: str, values: Sequence[float | None], digits: int, reached: Sequence[bool] = ()) -> None:
        axis = next(axes)
        bars = axis.barh(range(len(results)), [value or 0 for value in values], color=colours, height=0.7)
        labels = ["" if value is None else f"{value:,.{digits}f}" for value in values]
        for index in np.flatnonzero(np.logical_not(reached)):
            bars[index].set(facecolor="white", edgecolor=colours[index], hatch="////")
            labels[index] = f"> {labels[index]}"
        axis.bar_label(bars, labels, padding=3, fontsize=9)
        axis.set_title(title, loc="left", fontsize=11)
        axis.set_yticks(range(len(results)), [f"{run.name}, seed {run.seed}" for run in results])
        axis.set(xticks=[], ylim=(len(results) - 0.4, -0.6))
        axis.margins(x=0.22)
        axis.spines[["top", "right", "bottom"]].set_visible(False)

    for unit, amount, digits in (
        ("M steps", lambda at: at.steps / 1e6, 2),
        ("minutes", lambda at: at.seconds / 60, 1),
    ):
        for milestone, title in _TITLES.items():
            ats = [run.milestones.get(milestone, run.ended) for run in results]
            panel(
                f"{title}, {unit}",
                [at and amount(at) for at in ats],
                digits,
                [milestone in run.milestones for run in results],
            )
    for title, (read, digits) in _MEASURES.items():
        panel(title, [read(run) for run in results], digits)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
