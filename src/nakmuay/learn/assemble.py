"""The policy that a run begins with: fresh networks or another policy's, fitted to the run's clips."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Mask
from nakmuay.body.anatomy import ANATOMIES
from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.observation import standard_blocks, typical_magnitudes
from nakmuay.errors import InputError
from nakmuay.learn.algorithms.faculty import Faculty, input_columns
from nakmuay.learn.algorithms.initial import random_network
from nakmuay.learn.drive_config import DriveConfig
from nakmuay.learn.fitting import solve_for
from nakmuay.learn.provenance import provenance
from nakmuay.learn.recipe import AnyRecipe, Distillation, Recipe, recorded
from nakmuay.learn.recipe import shipped_names as shipped_recipes
from nakmuay.learn.resting import resting_excitations
from nakmuay.motion.clip import FOOTWORK, RISING, STANCE, Clip
from nakmuay.motion.footwork import solve_footwork
from nakmuay.motion.rising import solve_rising
from nakmuay.motion.solve import Solution, solve
from nakmuay.motion.technique import Technique, load_technique
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.file import load_policy
from nakmuay.policy.file import shipped_names as shipped_policies
from nakmuay.policy.network import Network
from nakmuay.policy.policy import FIRST_BUTTON, Policy
from nakmuay.policy.settings import ControlSettings, FlowSettings
from nakmuay.task.config import TaskConfig

# In the stance these are zero or nearly so. Their weights start at zero too, so that a policy which is
# later given techniques is not thrown by inputs that it has never seen move.
_DORMANT_BLOCKS = (
    "correction", "planned_velocity", "reference_points", "reference_spin",
    "technique_clock", "target", "aim", "striker_error", "drift", "buttons", "activations",
)  # fmt: skip


def require_trained_start(recipe: Recipe) -> None:
    if recipe.start_from in set(shipped_recipes()) - set(shipped_policies()):
        raise InputError(f"Train {recipe.start_from} first, and give its folder as --start-from.")


def starting_policy(recipe: Recipe) -> Policy:
    techniques = [load_technique(name) for name in recipe.techniques]
    names = [STANCE, FOOTWORK, *(technique.name for technique in techniques)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"The name {repeated[0]!r} is already taken; each button needs its own.")
    if techniques and not recipe.task.technique_share:
        raise InputError(
            "The recipe lists techniques, but task.technique_share is 0, so none would be thrown."
        )
    direct = recipe.drive.kind == "direct"
    source = load_start(recipe.start_from, recipe.body, direct) if recipe.start_from else None
    buttons = [solved(technique, recipe.body, source, recipe.eased).clip() for technique in techniques]
    if source is None:
        clips = [solve(load_technique(STANCE)).clip(), solve_footwork(), *buttons]
        policy = fresh_policy(recipe.body, clips, recipe.hidden, recipe.hidden, recipe.seed)
        allocated = dataclasses.replace(recipe.drive.settings(recipe.body), kind="allocated")
        policy = dataclasses.replace(policy, drive=allocated)
        if direct:
            drive = recipe.drive.settings(recipe.body, resting_excitations(recipe.drive, policy))
            policy = fresh_policy(recipe.body, clips, recipe.hidden, recipe.hidden, recipe.seed, drive)
    else:
        # With no techniques listed, he keeps the very clips that he was trained on.
        policy = with_clips(source, [*source.clips[:FIRST_BUTTON], *buttons]) if buttons else source
        if buttons:
            policy = _only_moving(policy, recipe.ppo.noise_shares(policy, throwing=True) > 0)
    if recipe.task.flow and not policy.settings.flow:
        policy = with_clips(policy, policy.clips, dataclasses.replace(policy.settings, flow=FlowSettings()))
    usual = FlowSettings()
    for name in ("spares_limits", "dashes", "striking_speed"):
        if (value := getattr(recipe.task, name)) == getattr(usual, name):
            continue
        if not policy.settings.flow:
            raise InputError(f"task.{name} needs task.flow.")
        flow = dataclasses.replace(policy.settings.flow, **{name: value})
        policy = dataclasses.replace(policy, settings=dataclasses.replace(policy.settings, flow=flow))
    if not recipe.task.gets_up:
        policy = dataclasses.replace(policy, rising=None)
    real_legs = recipe.body in ANATOMIES
    if recipe.task.rise_share and (not policy.rising or (real_legs and recipe.eased)):
        if not policy.settings.flow:
            raise InputError("task.rise_share needs task.flow.")
        policy = dataclasses.replace(policy, rising=solve_rising(hips_raised=real_legs))
    drive = recipe.drive.settings(recipe.body, policy.drive.resting, policy.drive.reflex_gain)
    if source and source.body == recipe.body:
        # A policy is only right in the muscles that he learnt in.
        kept_muscles = {name: getattr(source.drive, name) for name in ("refitted_fibres", "glides")}
        drive = dataclasses.replace(drive, **kept_muscles)
    policy, lag = dataclasses.replace(policy, body=recipe.body, drive=drive), recipe.drive.filter_seconds
    if lag is None and direct and source is None:
        lag = 0  # Muscles have a lag of their own.
    if lag is not None:
        settings = dataclasses.replace(policy.settings, action_filter=TICK_SECONDS / (TICK_SECONDS + lag))
        policy = dataclasses.replace(policy, settings=settings)
    kept = tuple(skill for skill in policy.skills if skill not in recipe.task.lead_ins)
    policy = dataclasses.replace(policy, skills=kept)
    return _labelled(policy.with_skills(*_practised(recipe.task, policy)), recipe)


def solved(technique: Technique, body: str, start: Policy | None, eases: bool) -> Solution:
    """For a run in `body`. A policy whose fibres were never refitted has all its clips as keyframed."""
    unfitted = start and start.body == body and not start.drive.refitted_fibres
    return solve(technique) if unfitted else solve_for(body, technique, eases)


def starting_student(recipe: Distillation, faculty: Faculty) -> Policy:
    first = faculty.teachers[0]
    drive, settings = first.drive, faculty.settings
    if recipe.direct:
        if len(faculty.teachers) > 1 or first.drive.direct or first.body not in MUSCLE_BODIES:
            raise InputError(
                "A student with direct drive needs one teacher, with muscles and allocated drive."
            )
        config = DriveConfig("direct", strengths=drive.strengths)
        drive = config.settings(first.body, resting_excitations(config, first))
        # Muscles have a lag of their own.
        settings = dataclasses.replace(settings, action_filter=1.0)
    if recipe.start_from:
        student = load_start(recipe.start_from, first.body, drive.direct)
    else:
        hidden = recipe.hidden, recipe.critic_hidden
        student = fresh_policy(first.body, faculty.clips, *hidden, recipe.seed, drive)
    student = with_clips(student, faculty.clips, settings)
    # Under direct drive he can do only what he has practised, however well his teacher gets up.
    gets_up = recipe.task.rise_share > 0 if recipe.direct else recipe.task.gets_up
    rising = faculty.rising if gets_up else None
    student = dataclasses.replace(student, body=first.body, drive=drive, rising=rising)
    shown = {skill for teacher in faculty.teachers for skill in teacher.skills}
    return _labelled(student.with_skills(*shown & _practised(recipe.task, student)), recipe)


def _only_moving(policy: Policy, learning: Mask) -> Policy:
    """Nothing corrects an action that does not learn, so it would drift as the hidden layers change."""
    *hidden, (weights, bias) = policy.actor.layers
    return dataclasses.replace(policy, actor=Network((*hidden, (weights * learning, bias * learning))))


def _practised(task: TaskConfig, policy: Policy) -> set[str]:
    pressed = (task.practised or policy.buttons) if task.technique_share else ()
    others = {FOOTWORK: task.walk_share, RISING: task.rise_share}
    return {*pressed, *(name for name, share in others.items() if share)} - {*task.lead_ins}


def _labelled(policy: Policy, recipe: AnyRecipe) -> Policy:
    told = recorded(recipe)
    return dataclasses.replace(policy, recipe=told, seed=recipe.seed, steps=0, provenance=provenance(recipe))


def load_start(name: str, body: str, direct: bool) -> Policy:
    """Joint targets mean the same on every body, but excitations only on their own."""
    source = load_policy(name, body if direct else None)
    if source.drive.direct != direct:
        gives = "excitations" if source.drive.direct else "joint targets"
        raise InputError(f"{name} gives {gives}, so a run with the other drive cannot start from it.")
    return source


def fresh_policy(
    body: str,
    clips: Sequence[Clip],
    actor_hidden: Sequence[int],
    critic_hidden: Sequence[int],
    seed: int,
    drive: DriveSettings | None = None,
) -> Policy:
    """Networks whose outputs start near zero, so that he begins by following the reference."""
    drive = drive or DriveSettings()
    blocks, random = (
        standard_blocks(len(clips) - FIRST_BUTTON, len(drive.resting)),
        np.random.default_rng(seed),
    )
    live = np.concatenate([np.full(block.size, block.name not in _DORMANT_BLOCKS) for block in blocks])

    def network(*sizes: int) -> Network:
        fresh = random_network(sizes, random)
        fresh.layers[0][0][~live] = 0
        return fresh

    spread = typical_magnitudes(blocks)
    actor = network(len(spread), *actor_hidden, len(drive.action_regions(body)))
    critic = network(len(spread), *critic_hidden, 1)
    # Joints that a recipe leaves out of training then stay exactly on the reference.
    actor.layers[-1][0][:] = 0
    return Policy(body, blocks, tuple(clips), np.zeros_like(spread), spread, actor, critic, drive=drive)


def with_clips(source: Policy, clips: Sequence[Clip], settings: ControlSettings | None = None) -> Policy:
    """The same networks with other clips and settings. A new input starts with no influence."""
    settings = settings or source.settings
    blocks = standard_blocks(len(clips) - FIRST_BUTTON, len(source.drive.resting), settings.flow is not None)
    spread = typical_magnitudes(blocks)
    policy = dataclasses.replace(
        source, blocks=blocks, clips=tuple(clips), settings=settings, mean=0 * spread, spread=spread
    )
    columns = input_columns(policy, source)
    known = columns >= 0
    policy.mean[known], policy.spread[known] = source.mean[columns[known]], source.spread[columns[known]]

    def rewired(network: Network) -> Network:
        weights, bias = network.layers[0]
        return Network(((weights[columns] * known[:, None], bias), *network.layers[1:]))

    return dataclasses.replace(policy, actor=rewired(source.actor), critic=rewired(source.critic))
