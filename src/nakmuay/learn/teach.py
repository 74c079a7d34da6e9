"""Adds one button to a policy: a small teacher learns it, and the policy learns from him and from itself."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nakmuay import schema
from nakmuay.body.anatomy import ANATOMIES
from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.destination import OutFolder
from nakmuay.errors import InputError, require_count
from nakmuay.learn.algorithms.distill_config import REFRESHING
from nakmuay.learn.assemble import solved
from nakmuay.learn.drive_config import DriveConfig
from nakmuay.learn.provenance import digest
from nakmuay.learn.recipe import Distillation, Recipe, load_recipe
from nakmuay.learn.run.claim import Claim
from nakmuay.learn.run.folder import FULL_POLICY, POLICY, RunFolder, Summary, encode_json, read_json
from nakmuay.learn.run.runner import disagreement
from nakmuay.learn.run.runtime import require_threads
from nakmuay.learn.run.train import distill, train
from nakmuay.learn.run.trainer import Trainer
from nakmuay.measure.flow import Thrown, aim_trials
from nakmuay.measure.techniques import TechniqueResult, simulated_poses, technique_trials
from nakmuay.measure.tracking import Tracking, tracking
from nakmuay.measure.trial import AFTERMATH_SECONDS
from nakmuay.motion.clip import FOOTWORK, RISING, STANCE
from nakmuay.motion.mocap.preview import read_original
from nakmuay.motion.preview import strip_at, telling_frames
from nakmuay.motion.solve import Solution
from nakmuay.motion.technique import Technique, load_technique, require_button_name, technique_path
from nakmuay.policy.file import encode_policy, find_policy, load_policy
from nakmuay.policy.policy import FIRST_BUTTON, Policy
from nakmuay.render.sketch import interleaved, png_bytes
from nakmuay.task.config import TaskConfig

FORMAT = 1
LESSON_FILE, RESULT_FILE, PICTURE_FILE = "lesson.json", "taught.json", "learnt.png"

_COMMAND, _TEACHER_FOLDER, _STUDENT_FOLDER = "teach", "teacher", "distilling"
_SPECIALIST_FILE = "specialist.safetensors"
_RESULTS = (POLICY, FULL_POLICY, RESULT_FILE, PICTURE_FILE)
_MASTERED_HIT_SHARE, _MASTERED_FALL_SHARE = 0.8, 0.05
_EXAMINED_EVERY_STEPS, _EXAMINED_REPEATS = 100_000, 3
# The student copies him imperfectly, so the teacher has to pass with room to spare.
_PASSING_MISS_RADII, _PASSING_RMS_CM, _PASSING_FALL_RATE = 0.6, 7.5, 0.15
_AIMED_THROWS, _EXAMINED_AIMED_THROWS = 40, 20
_FLOW_REHEARSAL = {
    "aimed_share": 0.7, "combination_share": 0.5, "blocked_share": 0.1, "blow_share": 0.3, "prop_share": 0.3,
    "walk_seconds": (0.3, 2.2),
}  # fmt: skip
_RISE_SHARE = 0.2


@dataclass(frozen=True)
class Taught:
    name: str
    replaced: bool
    teacher: Summary
    """It counts as solved if he passed his examination."""
    student: Summary
    trials: TechniqueResult
    tracking: Tracking
    aimed: Thrown | None = None
    """At points drawn evenly over its reach. None for a defence, and for a policy that does not flow."""
    format: int = FORMAT

    @property
    def shortfalls(self) -> list[str]:
        """Why the lesson is not mastered. Empty if it is."""
        aims, falls = self.trials.aims, self.trials.falls / self.trials.trials
        hits = sum(aim.hits for aim in aims) / sum(aim.trials for aim in aims) if aims else 1.0
        strays_cm = max(self.tracking.rms_cm.values())
        faults = {
            f"he hits in only {hits:.0%} of throws": hits < _MASTERED_HIT_SHARE,
            f"he falls in {falls:.0%} of throws": falls > _MASTERED_FALL_SHARE,
            f"the teacher had not passed after {self.teacher.steps:,} steps": not self.teacher.solved,
            f"he strays from the motion by {strays_cm:.0f} cm RMS": (
                not self.teacher.solved and strays_cm > _PASSING_RMS_CM
            ),
        }
        if self.aimed:
            share = self.aimed.hits / self.aimed.trials
            faults[f"he hits only {share:.0%} of targets over its reach"] = share < _MASTERED_HIT_SHARE
        return [fault for fault, found in faults.items() if found]


@dataclass(frozen=True)
class _Lesson:
    """The settings that a lesson began with, and is resumed with."""

    source: str
    source_digest: str
    teacher: Recipe
    student: Distillation
    format: int = FORMAT


def teach(
    technique_file: str | Path,
    out: Path,
    start_from: str | Path | None = None,
    seed: int | None = None,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Taught:
    """Make `out`/policy.safetensors from the shipped student or `start_from`.

    `steps` cuts each of the two stages short.
    """
    require_threads(threads)
    if steps is not None:
        require_count("steps", steps, 1)
    technique = load_technique(technique_file)
    teaching, distilling = RunFolder(out / _TEACHER_FOLDER), RunFolder(out / _STUDENT_FOLDER)
    require_button_name(technique.name)
    if resume:
        lesson = _resumed(out, technique, str(technique_file), start_from, seed)
    else:
        lesson = _planned(technique, str(technique_file), find_policy(start_from), seed or 0)
    solution = solved(technique, lesson.teacher.body, load_policy(lesson.source), lesson.teacher.eased)
    original = read_original(Path(technique_file), len(solution.middle))
    carrying_on = resume and teaching.resumable and teaching.latest.recipe(Recipe) == lesson.teacher
    if carrying_on and teaching.latest.policy.exists():
        _require_same(load_policy(teaching.latest.policy), solution, technique_file)

    # Everything is checked now, and not after the teacher's minutes. The first release kept no record.
    taking_over = overwrite or (resume and not (out / LESSON_FILE).exists())
    given = [Path(lesson.source), technique_path(technique_file)]
    Claim(teaching, _COMMAND, carrying_on, overwrite, given, stage=resume).check()
    if not resume:
        Claim(RunFolder(out), _COMMAND, False, overwrite, given).check()
    last = Claim(distilling, _COMMAND, False, taking_over, given, stage=resume)
    last.check()
    names = (LESSON_FILE, *_RESULTS, *[_SPECIALIST_FILE] * lesson.teacher.task.flow)
    guard = OutFolder(out, _COMMAND, names, overwrite=taking_over, inputs=given)
    with RunFolder(out).locked():
        kept = {out / name: (out / name).read_bytes() for name in _RESULTS if (out / name).is_file()}
        guard.update(kept | {out / LESSON_FILE: encode_json(dataclasses.asdict(lesson))})
        if taking_over:
            last.take()

        announce(f"Training a teacher for {technique.name}")
        examiner = _Examiner(solution)
        teacher = train(
            lesson.teacher, teaching.path, steps, carrying_on, overwrite, threads, examiner.carry_on,
            stage_of=_COMMAND,
        )  # fmt: skip

        announce("Distilling him into the student, who labels the old buttons himself")
        newcomer = teaching.path
        if lesson.teacher.task.flow:
            # He inherits skills that he has not kept up, such as footwork, and would be asked to teach them.
            specialist = dataclasses.replace(load_policy(teaching.policy), skills=(STANCE, technique.name))
            guard.update({(newcomer := out / _SPECIALIST_FILE): encode_policy(specialist)})
        teachers = (lesson.source, str(newcomer.resolve()))
        recipe = dataclasses.replace(lesson.student, start_from=lesson.source, teachers=teachers)
        carrying_on = resume and distilling.latest.follows(recipe)
        student = distill(recipe, distilling.path, steps, carrying_on, False, threads, _COMMAND)

        announce("Measuring")
        learnt = load_policy(distilling.policy)
        poses, target = simulated_poses(learnt, technique.name)
        taught = Taught(
            technique.name,
            technique.name in load_policy(lesson.source).buttons,
            dataclasses.replace(teacher, solved=examiner.passed),
            student,
            technique_trials(learnt, technique.name, 1 if steps else 10, threads=threads),
            tracking(solution, poses),
            _aimed(learnt, technique, 2 if steps else _AIMED_THROWS, 0, threads),
        )
        frames = telling_frames(solution.middle, strike := solution.technique.strike)
        strips = [
            *([original.strip(frames)] if original else []),
            strip_at(solution.middle, frames, "as taught", strike),
            strip_at(poses[: len(solution.middle)], frames, "as he throws it", strike, target),
        ]
        # Only now is an earlier result replaced, and all of it at once.
        results = {name: (distilling.path / name).read_bytes() for name in (POLICY, FULL_POLICY)}
        results[RESULT_FILE] = encode_json(schema.plain(taught) | {"mastered": not taught.shortfalls})
        results[PICTURE_FILE] = png_bytes(interleaved(strips))
        guard.update({out / name: content for name, content in results.items()})
    return taught


def _planned(technique: Technique, file: str, source: Path, seed: int) -> _Lesson:
    student = load_policy(source)
    task = _rehearsal(student, technique.name)
    return _Lesson(
        str(source.resolve()),
        digest("start_from", str(source)),
        _teacher_recipe(technique, file, student, source, seed),
        Distillation(**vars(REFRESHING) | {"seed": seed, "task": task}),
    )


def _rehearsal(student: Policy, name: str) -> TaskConfig:
    """What he goes over while he learns the button `name`. He would lose whatever it left out."""
    task = dataclasses.replace(
        REFRESHING.task,
        favoured=name,
        walk_share=REFRESHING.task.walk_share * (FOOTWORK in student.skills),
        physics_hz=None if student.body in MUSCLE_BODIES else REFRESHING.task.physics_hz,
    )
    if student.settings.flow:
        task = dataclasses.replace(task, flow=True, **_FLOW_REHEARSAL)
    if RISING in student.skills:
        task = dataclasses.replace(task, rise_share=_RISE_SHARE, complete_scene=True)
    return task


def _aimed(policy: Policy, technique: Technique, count: int, seed: int, threads: int) -> Thrown | None:
    if policy.settings.flow and technique.strike:
        return aim_trials(policy, technique.name, count, seed, threads)
    return None


def _resumed(
    out: Path, technique: Technique, file: str, start_from: str | Path | None, seed: int | None
) -> _Lesson:
    if (out / LESSON_FILE).is_file():
        lesson = read_json(_Lesson, out / LESSON_FILE)
    else:
        teacher = RunFolder(out / _TEACHER_FOLDER).recipe(Recipe)
        if start_from is None:
            raise InputError(
                f"The lesson in {out} did not record the policy that it began from. "
                "Name it with --from. The shipped student is `servo`."
            )
        lesson = dataclasses.replace(
            _planned(technique, file, find_policy(start_from), teacher.seed), teacher=teacher
        )
    if seed not in (None, lesson.teacher.seed):
        raise disagreement(out, {"--seed": (lesson.teacher.seed, seed)})
    if technique.name != lesson.student.task.favoured:
        raise InputError(f"The lesson in {out} teaches {lesson.student.task.favoured}, not {technique.name}.")
    # The policy may have been moved, and is known by what it holds.
    source = str(find_policy(start_from or lesson.source).resolve())
    if digest("start_from", source) == lesson.source_digest:
        return dataclasses.replace(lesson, source=source)
    if source != lesson.source:
        raise disagreement(out, {"--from": (lesson.source, str(start_from))})
    raise InputError(f"{source} has changed since this lesson began. Start again with --overwrite.")


def _recipe_name(technique: Technique, flows: bool) -> str:
    if technique.strike:
        by_hand = technique.strike.striker.endswith(("fist", "elbow"))
    else:
        by_hand = flows and not any(channel.endswith("_free") for key in technique.key for channel in key)
    return f"teach-{'flow-' * flows}{'hands' if by_hand else 'legs'}"


def _teacher_recipe(technique: Technique, file: str, student: Policy, source: Path, seed: int) -> Recipe:
    recipe, drive = load_recipe(_recipe_name(technique, student.settings.flow is not None)), student.drive
    # A lead-in that the student lacks would be added to his buttons.
    lead_ins = tuple(name for name in recipe.task.lead_ins if name in {*student.buttons} - {technique.name})
    start_from, muscles = recipe.start_from, student.body in MUSCLE_BODIES
    # The shipped teachers have never met muscles, or other control settings.
    if muscles or load_policy(start_from).settings != student.settings:
        start_from = str(source.resolve())
    return dataclasses.replace(
        recipe,
        body=student.body,
        seed=seed,
        start_from=start_from,
        eased=student.body in ANATOMIES,
        techniques=(str(Path(file).resolve()) if Path(file).is_file() else file, *lead_ins),
        task=dataclasses.replace(
            recipe.task,
            lead_ins=lead_ins,
            physics_hz=None if muscles else recipe.task.physics_hz,
            episode_seconds=max(recipe.task.episode_seconds, technique.seconds + AFTERMATH_SECONDS),
        ),
        drive=DriveConfig(
            drive.kind,
            strengths=drive.strengths,
            tone=drive.tone,
            effort_cost=drive.effort_cost,
            strain_cost=drive.strain_cost,
            reflex_gain=drive.reflex_gain,
            reflex_seconds=drive.reflex_seconds,
        ),
    )


def _require_same(teacher: Policy, solution: Solution, file: str | Path) -> None:
    before, now = teacher.clips[FIRST_BUTTON], solution.clip()
    if before.info != now.info or not np.allclose(before.rows, now.rows, atol=1e-2):
        raise InputError(f"{file} has changed since this run began. Start again with --overwrite.")


class _Examiner:
    """Ends the teacher's training once he throws it cleanly at 500 Hz, over all the reach that he has."""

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
        if result.falls or any(
            aim.hits < aim.trials or (aim.aim.on == "air" and aim.miss_cm > widest_cm) for aim in result.aims
        ):
            return False
        aimed = _aimed(policy, self._solution.technique, _EXAMINED_AIMED_THROWS, 1, threads)
        return not aimed or (not aimed.falls and aimed.hits > _MASTERED_HIT_SHARE * aimed.trials)
