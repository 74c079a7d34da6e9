"""The three kinds of run: training a fighter by PPO, distillation, and sparring."""

from collections.abc import Callable
from pathlib import Path

from nakmuay.errors import InputError
from nakmuay.learn.algorithms.distill import Distiller
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.assemble import require_trained_start, starting_policy, starting_student
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.workers import usual_count
from nakmuay.learn.provenance import input_files
from nakmuay.learn.recipe import AnyRecipe, Distillation, Recipe, Sparring
from nakmuay.learn.run.claim import Claim
from nakmuay.learn.run.folder import RunFolder, Summary
from nakmuay.learn.run.runner import run
from nakmuay.learn.run.runtime import limit_threads, require_memory
from nakmuay.learn.run.tactician import TacticsTrainer, starting_tactics
from nakmuay.learn.run.trainer import Trainer
from nakmuay.policy.file import load_policy

# From `benchmark`'s memory peaks. A world holds its last states, and a sample is copied several times.
_BYTES_A_WORLD, _BYTES_A_SAMPLE = 50_000, 12_000
_BYTES_REMEMBERED = 700


def train(
    recipe: Recipe,
    out: Path,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    watch: Callable[[Trainer, Summary], bool] = lambda *_: True,
    cluster: Cluster | None = None,
    workers: int = 0,
    stage_of: str | None = None,
) -> Summary:
    """Train into the folder `out`. `steps` only stops the run early; schedules come from the recipe.

    The worlds are shared out among `workers`, by default as many as suit `cluster`, or as the run had before.
    `stage_of` names the command that this run is a part of.
    """
    threads = limit_threads(threads, gpu=recipe.physics == "warp")
    require_room(recipe)
    if resume:
        workers = _workers_kept(RunFolder(out).latest, cluster, workers)
    else:
        require_trained_start(recipe)
        workers = workers or (usual_count(recipe, cluster) if cluster else 0)
    return run(
        recipe,
        _claim(recipe, out, "train", resume, overwrite, stage_of),
        lambda: starting_policy(recipe),
        lambda start: Trainer(recipe, start, threads, workers, cluster),
        steps,
        threads,
        watch,
    )


def distill(
    recipe: Distillation,
    out: Path,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    stage_of: str | None = None,
) -> Summary:
    """Make a student in the folder `out`. The arguments are those of `train`."""
    require_room(recipe)
    threads = limit_threads(threads)
    teachers = [load_policy(name) for name in recipe.teachers]
    faculty = Faculty(teachers, recipe.recovery_teacher, recipe.task.favoured)
    return run(
        recipe,
        _claim(recipe, out, "distill", resume, overwrite, stage_of),
        lambda: starting_student(recipe, faculty),
        lambda student: Distiller(student, faculty, recipe, threads),
        steps,
        threads,
    )


def spar(
    recipe: Sparring,
    out: Path,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    stage_of: str | None = None,
) -> Summary:
    """Train a tactician in the folder `out`. The arguments are those of `train`."""
    require_room(recipe)
    threads = limit_threads(threads)
    return run(
        recipe,
        _claim(recipe, out, "train", resume, overwrite, stage_of),
        lambda: starting_tactics(recipe),
        lambda start: TacticsTrainer(recipe, start, threads),
        steps,
        threads,
    )


def _claim(
    recipe: AnyRecipe, out: Path, command: str, resume: bool, overwrite: bool, stage_of: str | None
) -> Claim:
    inputs = [] if resume else input_files(recipe)
    return Claim(RunFolder(out), stage_of or command, resume, overwrite, inputs, stage=bool(stage_of))


def require_room(recipe: AnyRecipe) -> None:
    if isinstance(recipe, Sparring):
        batch, more, settings = recipe.ppo.for_learner(), 0, "ppo.rings or ppo.horizon"
    elif isinstance(recipe, Recipe):
        batch, more, settings = recipe.ppo, 0, "ppo.worlds or ppo.horizon"
    else:
        batch, settings = recipe, "memory, worlds or batch"
        more = recipe.memory * _BYTES_REMEMBERED + recipe.batch * _BYTES_A_SAMPLE
    rows = batch.worlds + 2 * batch.rings
    require_memory(rows * (_BYTES_A_WORLD + batch.horizon * _BYTES_A_SAMPLE) + more, settings)


def _workers_kept(saved: RunFolder, cluster: Cluster | None, asked: int) -> int:
    had = len(saved.facts().get("workers", ()))
    if cluster and not had:
        raise InputError(f"The run in {saved.path} was begun without workers. Resume it without --ray.")
    if asked not in (0, had):
        raise InputError(f"The run in {saved.path} has {had} workers, and must keep them. Drop --workers.")
    return had
