"""Adds one button to a policy: a small teacher learns it, and the policy learns from him and from itself."""

import dataclasses
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nakmuay import schema
from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.errors import InputError
from nakmuay.files import write_together
from nakmuay.learn.algorithms.distill import distill
from nakmuay.learn.algorithms.distill_config import REFRESHING
from nakmuay.learn.drive_config import DriveConfig
from nakmuay.learn.recipe import Recipe, load_recipe
from nakmuay.learn.run.folder import RunFolder
from nakmuay.learn.run.train import Summary, train
from nakmuay.learn.run.trainer import Trainer
from nakmuay.measure.techniques import TechniqueResult, simulated_poses, technique_trials
from nakmuay.measure.tracking import Tracking, tracking
from nakmuay.measure.trial import AFTERMATH_SECONDS
from nakmuay.motion.mocap.preview import read_original
from nakmuay.motion.preview import strip_at, telling_frames
from nakmuay.motion.solve import Solution, solve
from nakmuay.motion.technique import Technique, load_technique, require_button_name
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.policy.policy import FIRST_BUTTON, Policy
from nakmuay.render.sketch import interleaved, png_bytes

FORMAT = 1
TEACHER_FOLDER, STUDENT_FOLDER = "teacher", "distilling"
RESULT_FILE, PICTURE_FILE = "taught.json", "learnt.png"

_EXAMINED_EVERY_STEPS, _EXAMINED_REPEATS = 100_000, 3
# The student copies him imperfectly, so the teacher has to pass with room to spare.
_PASSING_MISS_RADII, _PASSING_RMS_CM, _PASSING_FALL_RATE = 0.6, 7.5, 0.15


@dataclass(frozen=True)
class Taught:
    name: str
    replaced: bool
    teacher: Summary
    """It counts as solved if he passed his examination."""
    student: Summary
    trials: TechniqueResult
    tracking: Tracking
    format: int = FORMAT


def teach(
    technique_file: str | Path,
    out: Path,
    start_from: str | Path | None = None,
    seed: int = 0,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Taught | None:
    """Make `out`/policy.safetensors from the shipped student or `start_from`. None if it was interrupted.

    `steps` cuts each of the two stages short.
    """
    technique, source, folder = load_technique(technique_file), find_policy(start_from), RunFolder(out)
    require_button_name(technique.name)
    student, solution = load_policy(source), solve(technique)
    original = read_original(Path(technique_file), len(solution.middle))
    teacher_folder, student_folder = RunFolder(out / TEACHER_FOLDER), RunFolder(out / STUDENT_FOLDER)
    for own in (folder, teacher_folder, student_folder):
        if needed := [path for path in (source, Path(technique_file)) if own.holds(path)]:
            raise InputError(
                f"The run would write over {needed[0]}, which it starts from. Choose another --out."
            )
        if not (resume or overwrite):
            # Refused now, and not after the teacher's minutes.
            own.require_empty()
    recipe = _teacher_recipe(technique, str(technique_file), student, source, seed)
    if resume and teacher_folder.policy.exists():
        _require_same(load_policy(teacher_folder.policy), solution, technique_file)
        recipe = load_recipe(teacher_folder.recipe)

    announce(f"Training a teacher for {technique.name}")
    examiner = _Examiner(solution)
    teacher = train(recipe, teacher_folder.path, steps, resume, overwrite, threads, examiner.carry_on)
    if teacher.interrupted:
        return None

    announce("Distilling him into the student, who labels the old buttons himself")
    task = dataclasses.replace(
        REFRESHING.task,
        favoured=technique.name,
        walk_share=REFRESHING.task.walk_share * ("footwork" in student.skills),
        physics_hz=None if student.body in MUSCLE_BODIES else REFRESHING.task.physics_hz,
    )
    config = dataclasses.replace(REFRESHING, seed=recipe.seed, start_from=str(source), task=task)
    distilled = distill([source, teacher_folder.path], student_folder.path, config, steps, True, threads)
    if distilled.interrupted:
        return None

    announce("Measuring")
    learnt = load_policy(student_folder.policy)
    poses, target = simulated_poses(learnt, technique.name)
    taught = Taught(
        technique.name,
        technique.name in student.buttons,
        dataclasses.replace(teacher, solved=examiner.passed),
        distilled,
        technique_trials(learnt, technique.name, 1 if steps else 10, threads=threads),
        tracking(solution, poses),
    )
    frames = telling_frames(solution.middle, technique.strike)
    strips = [
        *([original.strip(frames)] if original else []),
        strip_at(solution.middle, frames, "as taught", technique.strike),
        strip_at(poses[: len(solution.middle)], frames, "as he throws it", technique.strike, target),
    ]
    # Only now is an earlier result replaced, and all of it at once.
    write_together(
        {out / path.name: path.read_bytes() for path in student_folder.path.glob("policy.*safetensors")}
        | {
            out / RESULT_FILE: json.dumps(schema.plain(taught), indent=2).encode(),
            out / PICTURE_FILE: png_bytes(interleaved(strips)),
        }
    )
    return taught


def _teacher_recipe(technique: Technique, file: str, student: Policy, source: Path, seed: int) -> Recipe:
    by_hand = technique.strike is not None and technique.strike.striker.endswith(("fist", "elbow"))
    recipe, drive = load_recipe("teach-hands" if by_hand else "teach-legs"), student.drive
    start_from, muscles = recipe.start_from, student.body in MUSCLE_BODIES
    # The shipped teachers have never met muscles, or other control settings.
    if muscles or load_policy(start_from).settings != student.settings:
        start_from = str(source.resolve())
    return dataclasses.replace(
        recipe,
        body=student.body,
        seed=seed,
        start_from=start_from,
        techniques=(str(Path(file).resolve()) if Path(file).is_file() else file,),
        task=dataclasses.replace(
            recipe.task,
            physics_hz=None if muscles else recipe.task.physics_hz,
            episode_seconds=max(recipe.task.episode_seconds, technique.seconds + AFTERMATH_SECONDS),
        ),
        drive=DriveConfig(
            drive.kind,
            strengths=drive.strengths,
            tone=drive.tone,
            reflex_gain=drive.reflex_gain,
            reflex_seconds=drive.reflex_seconds,
        ),
    )


def _require_same(teacher: Policy, solution: Solution, file: str | Path) -> None:
    before, now = teacher.clips[FIRST_BUTTON], solution.clip()
    if before.info != now.info or not np.allclose(before.rows, now.rows, atol=1e-2):
        raise InputError(f"{file} has changed since this run began. Start again with --overwrite.")


class _Examiner:
    """Ends the teacher's training once he throws it cleanly at 500 Hz."""

    def __init__(self, solution: Solution) -> None:
        self._solution, self.passed = solution, False

    def carry_on(self, trainer: Trainer, summary: Summary) -> bool:
        batch = trainer.recipe.ppo.worlds * trainer.recipe.ppo.horizon
        due = trainer.steps >= 2 * _EXAMINED_EVERY_STEPS and trainer.steps % _EXAMINED_EVERY_STEPS < batch
        if due and trainer.environment.coach.fall_rate[FIRST_BUTTON] < _PASSING_FALL_RATE:
            self.passed = self._passes(trainer.policy, summary.threads)
        return not self.passed

    def _passes(self, policy: Policy, threads: int) -> bool:
        name, strike = self._solution.technique.name, self._solution.technique.strike
        if max(tracking(self._solution, simulated_poses(policy, name)[0]).rms_cm.values()) > _PASSING_RMS_CM:
            return False
        # Seed 0 is kept for the figures that are reported.
        result = technique_trials(policy, name, _EXAMINED_REPEATS, seed=1, threads=threads)
        widest_cm = 100 * _PASSING_MISS_RADII * strike.radius if strike else 0
        return not result.falls and all(
            aim.hits == aim.trials and (aim.aim.on == "bag" or aim.miss_cm <= widest_cm)
            for aim in result.aims
        )
