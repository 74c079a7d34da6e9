"""`nakmuay teach`: add a button to a policy, or replace one."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from nakmuay.cli.runs import RESUME, advising, announce
from nakmuay.errors import require_count
from nakmuay.learn.run.runtime import require_threads

if TYPE_CHECKING:
    from nakmuay.learn.teach import Taught


@dataclass(frozen=True)
class Teach:
    """Teach him one technique, and keep what he knows. A button of the same name is replaced."""

    technique: tyro.conf.Positional[str]
    """A technique file, imported or written by hand."""
    out: Path
    """The folder for policy.safetensors, learnt.png and taught.json."""
    start_from: Annotated[str | None, tyro.conf.arg(name="from")] = None
    """The policy to teach: a file, a run folder or a shipped name. Without it, the shipped student."""
    seed: int | None = None
    """0 unless given."""
    steps: int | None = None
    """Cut the teacher's training and the distillation short at this many steps each, to try it out."""
    resume: bool = False
    """Carry on with the lesson in the folder, with the policy and the seed that it began with."""
    overwrite: bool = False
    """Replace the lesson in the folder. Its result stays until the new one is finished."""
    threads: int = 0
    """0 uses every core."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Teach, args=arguments, prog="nakmuay teach")
    # Now, since the lesson is recorded in the folder before its first run begins.
    require_threads(command.threads)
    if command.steps is not None:
        require_count("steps", command.steps, 1)

    from nakmuay.learn.teach import PICTURE_FILE, teach

    with advising(RESUME, command.overwrite):
        taught = teach(
            command.technique, command.out, command.start_from, command.seed, command.steps,
            command.resume, command.overwrite, command.threads, announce,
        )  # fmt: skip
    print("\n".join(_lines(taught)))
    print(f"Picture: {command.out / PICTURE_FILE}\nPolicy: {command.out / 'policy.safetensors'}")
    if taught.shortfalls:
        print("`nakmuay technique preview` says what the technique asks of the body.")
    print(f"Not mastered: {'; '.join(taught.shortfalls)}." if taught.shortfalls else "Mastered.")


def _lines(taught: "Taught") -> list[str]:
    trials, followed = taught.trials, taught.tracking
    hits = f"{sum(aim.hits for aim in trials.aims)} hits and " if trials.aims else ""
    lines = [
        f"{'Replaced' if taught.replaced else 'Added'} the button {taught.name}, in "
        f"{(taught.teacher.seconds + taught.student.seconds) / 60:.1f} min of training.",
        f"{trials.trials} throws: {hits}{trials.falls} falls.",
        "From the motion taught, RMS: "
        + ", ".join(f"{name} {cm:.1f} cm" for name, cm in followed.rms_cm.items()),
    ]
    if aimed := taught.aimed:
        lines.insert(
            2, f"{aimed.trials} throws all over its reach: {aimed.hits} hits and {aimed.falls} falls."
        )
    if followed.peak_speed_m_s is not None:
        lines.append(
            f"Peak speed: {followed.peak_speed_m_s:.1f} m/s, of {followed.reference_peak_speed_m_s:.1f}."
        )
    return lines
